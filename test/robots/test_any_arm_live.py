"""An arm from a file on a live graph, through the client."""

import re

import numpy as np
import pytest

from harness import urdfs
from harness.live import Live
from harness.viewer import Viewer
from harness.waiting import TIMEOUT_S
from robolab_ros.client import Arms
from robolab_ros.errors import RefusedError
from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.pose_messages import pose_message
from robolab_ros.models import mesh_store


def test_a_single_five_axis_arm_keeps_its_names_and_does_all_that_the_client_asks(live, tmp_path):
    urdfs.save_box(tmp_path / "shelf/kit/base.stl", (0.1, 0.1, 0.04))
    text = urdfs.arm(5, urdfs.swinging_jaw, '<mesh filename="package://kit/base.stl"/>')
    options = ("--robot", urdfs.save(tmp_path / "a/b/arm.urdf", text), "--package-path", tmp_path / "shelf")
    live.start("teleop", *map(str, options), "--camera", "none", "--without", "bridge,hand_tracker,teleop")
    live.set_parameter("physics_sim", common.TIME_SCALE, 3.0)
    with Arms(live.domain, timeout_s=TIMEOUT_S) as arms:
        assert list(arms.joints) == ["joint1", "joint2", "joint3", "joint4", "joint5", "last"]
        start, home = arms.right.pose, arms.right.description.home
        assert arms.right.move_to(start.moved((0.05, 0.2, 0.0))).reached
        leaning = arms.right.move_to(start.moved(turn_rad=(0.4, 0, 0)))
        assert not leaning.reached and "nearest orientation" in leaning.message
        assert arms.right.grip(0.3) == pytest.approx(0.3, abs=0.02)
        assert arms.right.move_joints(np.add(home, -0.1), 0.3).reached
        arms.home()
        assert arms.right.angles_rad == pytest.approx(home, abs=1e-3)
        with pytest.raises(RefusedError, match="no left arm"):
            arms.left.move_to(start)
    assert "no left arm" in str(live.refusal(topics.TARGET_POSE["left"], pose_message(start)))


def test_a_world_is_reset_and_edited_and_its_meshes_alone_are_served_live_and_from_a_bag(
    tmp_path, repository, monkeypatch
):
    def fetch_all(graph):
        with Viewer(graph.port, "/live") as visitor:
            urdf, scene = visitor.subscribe("/robot_description"), visitor.subscribe("/scene")
            graph.until(lambda: urdf and scene)
            assert "assets" in visitor.info["capabilities"] and str(tmp_path).encode() not in urdf[0]
            uris = sorted({uri.decode() for uri in re.findall(rb"package://[\w/.]+", urdf[0] + scene[0])})
            others = (unused, f"file://{mesh}", f"{uris[0]}/../../../../arm.urdf", "package://kit/base.stl")
            assert all("serves only" in answer for answer in visitor.fetch(*others[1:]))
            if graph is live:
                assert "serves only" in visitor.fetch(unused)[0]
            return dict(zip((uri.rpartition("/")[2] for uri in uris), visitor.fetch(*uris), strict=True))

    monkeypatch.setenv("ROBOLAB_CACHE_DIR", str(tmp_path / "cache"))
    mesh = urdfs.save_box(tmp_path / "base.stl", (0.1, 0.1, 0.04))
    robot = urdfs.save(
        tmp_path / "arm.urdf", urdfs.arm(6, urdfs.sliding_fingers, '<mesh filename="base.stl"/>')
    )
    unused = mesh_store.share("other.stl", b"from an earlier run")
    options = ("--robot", robot, "--world", repository / "examples/world.yaml", "--seed", 3)
    with Live() as live:
        live.start("teleop", *options, "--record", tmp_path / "bag", "--without", "hand_tracker,teleop")
        served = fetch_all(live)
        assert served.keys() == {"base.stl", "wedge.stl"} and served["base.stl"] == mesh.read_bytes()
        with Arms(live.domain, timeout_s=TIMEOUT_S) as arms:
            first = arms.objects["die"].position_m
            arms.set_object_pose("die", (-0.12, -0.24, 0.825))
            assert arms.objects["die"].position_m == pytest.approx((-0.12, -0.24, 0.825), abs=1e-3)
            with pytest.raises(RefusedError, match="inside the table"):
                arms.set_object_pose("die", (0.0, 0.0, 0.8))
            arms.reset_scene(4)
            assert arms.objects["die"].position_m != pytest.approx(first, abs=0.01)
            arms.reset_scene(3)
            assert arms.objects["die"].position_m == pytest.approx(first, abs=1e-3)
        assert live.stop() == 0
    monkeypatch.setenv("ROBOLAB_CACHE_DIR", str(tmp_path / "another machine"))
    mesh.unlink()
    with Live() as replay:
        replay.start("replay", tmp_path / "bag", "--paused", wait=False)
        replay.until(lambda: "The page is at" in replay.output)
        assert fetch_all(replay) == served
