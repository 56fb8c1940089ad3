"""`robolab mcp`, over stdio, by the SDK's own client."""

import asyncio
import base64
import io
import itertools
import math
import os
import sys
from contextlib import closing

import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from harness.live import Live
from robolab_ros.brain import Table
from robolab_ros.cli.mcp.views import view
from robolab_ros.client import Arms
from robolab_ros.physics.cameras import intrinsics, optical_pose

TOWER = [{"skill": "stack", "objects": ["red_block", "green_block", "yellow_block"]}]
IN_TRAY = [{"skill": "place_in", "object": "purple_block", "container": "tray"}]


def served(*words, env=os.environ):
    command = ["-m", "robolab_ros", "mcp", *words]
    return Client(StdioServerParameters(command=sys.executable, args=command, env=dict(env)))


async def places(client):
    return {each["name"]: each for each in (await client.call_tool("observe")).structured_content["objects"]}


async def picture(client, **arguments):
    return Image.open(
        io.BytesIO(base64.b64decode((await client.call_tool("look", arguments)).content[0].data))
    )


async def under_way(client, skills):
    moving = asyncio.Event()

    async def on_progress(done, total, phase):
        if done > 3:
            moving.set()

    call = asyncio.ensure_future(
        client.call_tool("run_skills", {"skills": skills}, progress_callback=on_progress)
    )
    await asyncio.wait([call, asyncio.ensure_future(moving.wait())], return_when=asyncio.FIRST_COMPLETED)
    return call


def test_an_agent_builds_a_tower_is_refused_an_unsafe_move_and_stops_a_motion(tmp_path):
    async def agent():
        env = {**os.environ, "ROBOLAB_DATA_DIR": str(tmp_path)}
        async with served("--alone", "--robot", "so101", "--time-scale", "4", env=env) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert set(tools) == {"observe", "look", "run_skills", "stop", "reset"}
            assert "PlaceAcross" in tools["run_skills"].input_schema["$defs"]
            assert len(client.instructions.encode()) < 2000
            assert tools["run_skills"].annotations.destructive_hint
            assert "x points away" in (await client.call_tool("observe")).structured_content["conventions"]
            start = await places(client)
            assert set(start) == {"red_block", "green_block", "yellow_block", "purple_block", "tray"}

            from_above = np.array(await picture(client, camera="top", width=160))
            aside = {"skill": "move_to", "x_m": -0.03, "y_m": 0.05, "z_m": 0.86}
            assert not (await client.call_tool("run_skills", {"skills": [aside]})).is_error
            assert np.array_equal(await picture(client, camera="top", width=160), from_above)

            built = await client.call_tool("run_skills", {"skills": TOWER})
            assert not built.is_error and (await places(client))["yellow_block"]["on"] == ["green_block"]
            assert (await picture(client)).size == (640, 480)
            assert (await picture(client, camera="top", width=101, height=200)).size == (101, 200)
            assert (await client.call_tool("look", {"width": 100_000})).is_error

            inside = dict(
                zip(("x_m", "y_m", "z_m"), (await places(client))["green_block"]["position"], strict=True)
            )
            unsafe = await client.call_tool("run_skills", {"skills": [{"skill": "move_to", **inside}]})
            assert unsafe.is_error and not unsafe.structured_content["moved"]
            assert "would hit" in unsafe.structured_content["message"]

            slowly = [{"skill": "speed", "fraction": 0.25}, *IN_TRAY]
            call = await under_way(client, slowly)
            await client.call_tool("stop")
            assert (await call).structured_content["state"] == "cancelled"
            (await under_way(client, slowly)).cancel()
            await asyncio.sleep(0.5)
            assert (await places(client))["purple_block"]["in"] is None
            await client.call_tool("reset")
            assert await places(client) == start

    asyncio.run(agent())


@pytest.mark.parametrize("robot", ["", "so101"])
def test_look_fills_a_picture_of_any_shape_with_the_whole_table(robot):
    with closing(Table(robot)) as table:
        cameras, (x_m, y_m) = table.cameras(), np.divide(table.cell.table_size_m, 2)
        corners_m = np.array(list(itertools.product((-x_m, x_m), (-y_m, y_m), [0.8])))
        for name, size in itertools.product(("scene", "top"), ((640, 480), (300, 900), (1920, 400))):
            pose = optical_pose(camera := view(table, cameras, name, *size))
            rays = (corners_m - pose.position_m) @ pose.rotation @ intrinsics(camera).T
            shares = rays[:, :2] / rays[:, 2:] / size
            assert shares.min() > 0 and shares.max() < 1 and np.ptp(shares, axis=0).max() > 0.55


def test_it_joins_a_demo_whose_brain_copes_with_a_moved_block_and_serves_the_client_too():
    async def agent(live, arms):
        async with served(env=live.env) as client:
            assert (
                "the demo on ROS domain" in (await client.call_tool("observe")).structured_content["source"]
            )
            assert (await picture(client, camera="top", width=200)).size == (200, 150)
            call = await under_way(client, IN_TRAY)
            arms.set_object_pose("purple_block", (-0.03, -0.01, 0.8113))
            result = (await call).structured_content
            assert result["ok"] and "planned again" in result["message"], result["message"]
            call = await under_way(client, TOWER)
            await client.call_tool("stop")
            assert (await call).structured_content["state"] == "cancelled"

    with Live() as live:
        live.start("teleop", "--robot", "so101", "--without", "hand_tracker,voice,teleop,bridge")
        with Arms(live.domain, timeout_s=120) as arms:
            asyncio.run(agent(live, arms))
            assert math.dist(*(arms.objects[name].position_m for name in ("purple_block", "tray"))) < 0.06
            answer = arms.do("what is in the tray?").result(120)
            assert (answer.ok, answer.moved, answer.message) == (
                True,
                False,
                "The purple block is in the tray.",
            )
            assert "invalid at skills.0" in arms.run_skills([{"skill": "fly"}]).result(120).message
