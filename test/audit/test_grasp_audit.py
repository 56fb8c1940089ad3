"""The audit of grasps, on bags of real simulations and on bags that were tampered with."""

from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

pytest.importorskip("rclpy")

from rclpy.serialization import serialize_message
from std_msgs.msg import String

from robolab_ros.bags.analysis import analyze, describe
from robolab_ros.bags.format import Recorded
from robolab_ros.bags.meshes import MeshRecorder
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.writer import BagWriter
from robolab_ros.graph import common
from robolab_ros.graph.definitions import message_definition
from robolab_ros.graph.messages import joint_state_message
from robolab_ros.graph.scene import scene_to_bytes
from robolab_ros.graph.world_topics import SCENE_STATUS, SceneStatus
from robolab_ros.models import ObjectSpec, WorldSpec
from robolab_ros.teleop.picking import pick_and_place
from robolab_ros.teleop.station import Station

BOTH = pytest.mark.parametrize("setup", [("", "pybullet"), ("so101", "mujoco")], ids=["built-in", "so101"])


@cache
def recorded(robot, engine):
    """The URDF, and the joints and the objects at each tick of a pick and place and then a drop."""
    for module in ("trimesh", "mujoco") if robot else ():
        pytest.importorskip(module)
    with Station(robot, 1, seed=1, engine=engine) as station:
        world, ticks = station.world, []
        station.watch = lambda: ticks.append((world.joint_sample(), world.objects()))
        pick_and_place(station, "red_block", "tray")
        x_m, y_m, z_m = world.pose("green_block")[0]
        placed_s = world.time_s
        world.set_pose("green_block", (x_m, y_m, z_m + 0.15), (0.3, 0.2, 0.0, 1.0))
        station.wait(0.8)
        return world.urdf, ticks, placed_s


@cache
def carried_bowl():
    """The same of a bowl that is carried by its rim, with a marble in it."""
    pytest.importorskip("trimesh")
    objects = {
        "bowl": ObjectSpec(shape="bowl", position_m=(-0.1, 0.1)),
        "marble": ObjectSpec(shape="sphere", radius_m=0.008, relative_to="bowl", position_m=(0, 0, -0.01)),
    }
    with Station(arms=1, world=WorldSpec(objects=objects)) as station:
        world, ticks = station.world, []
        station.watch = lambda: ticks.append((world.joint_sample(), world.objects()))
        station.wait(0.5)
        pick_and_place(station, "bowl", (-0.1, -0.1))
        return world.urdf, ticks, -1.0


def with_open_fingers(run):
    urdf, ticks, placed_s = run
    names, opened = ticks[0][0].joint_names, ticks[0][0].positions
    is_finger = ["finger" in name or name == "gripper" for name in names]
    ticks = [(replace(s, positions=np.where(is_finger, opened, s.positions)), seen) for s, seen in ticks]
    return urdf, ticks, placed_s


def audit_of(folder, run, tamper=lambda time_s, item: item, declared=("green_block",), joints_lost=(0, 0)):
    urdf, ticks, placed_s = run
    writer = BagWriter(folder / "bag", "teleop")
    meshes = MeshRecorder(writer)

    def write(topic, data, time_s):
        writer.add_topic(f"/{topic.name}", topic.type, message_definition(topic.type), topic.qos)
        at_ns = 10**18 + round(time_s * 1e9)
        writer.write(message := Recorded(f"/{topic.name}", data, at_ns, at_ns))
        meshes.notice(message)

    write(common.ROBOT_DESCRIPTION, serialize_message(String(data=urdf)), 0.0)
    status = SceneStatus(seed=1, request="", refusal="", time_s=placed_s, placed=declared)
    for sample, objects in ticks:
        time_s = sample.time_s
        if not joints_lost[0] < time_s < joints_lost[1]:
            write(common.JOINT_STATES, serialize_message(joint_state_message(sample)), time_s)
        write(common.SCENE, scene_to_bytes([tamper(time_s, item) for item in objects], time_s), time_s)
        if time_s == placed_s:
            write(SCENE_STATUS, serialize_message(String(data=SCENE_STATUS.document.encode(status))), time_s)
    meshes.flush()
    writer.close()
    with closing(Bag(folder / "bag")) as bag:
        report = analyze(bag)
    return report["audit"], describe(report)


def shifted(name, by_m):
    return lambda time_s, item: (
        replace(item, position_m=tuple(np.add(item.position_m, by_m(time_s)))) if item.name == name else item
    )


@BOTH
def test_a_real_grasp_a_declared_pose_and_a_bounce_pass(tmp_path, setup):
    audit, text = audit_of(tmp_path, recorded(*setup))
    assert audit["ok"], text
    assert audit["grasps"]["checked"] > 5 and audit["grasps"]["unchecked"] == 0


@pytest.mark.parametrize(
    ("changes", "kind", "name"),
    [
        ({"declared": ("red_block",)}, "teleport", "green_block"),
        ({"tamper": shifted("yellow_block", lambda s: (0.03 * (s > 0.2), 0, 0))}, "teleport", "yellow_block"),
        (
            {"tamper": shifted("purple_block", lambda s: (0, 0, 0.004 * s))},
            "rise_without_grip",
            "purple_block",
        ),
        (
            {"tamper": shifted("purple_block", lambda s: (0.01 * max(s - 0.5, 0), 0, 0))},
            "teleport",
            "purple_block",
        ),
    ],
    ids=["another was declared", "jump", "levitation", "slide"],
)
def test_an_object_that_moves_by_itself_fails(tmp_path, changes, kind, name):
    audit, text = audit_of(tmp_path, recorded("", "pybullet"), **changes)
    assert not audit["ok"] and f"FAILED: 1 {kind}" in text
    assert [example["message"].split()[0] for example in audit["examples"]] == [name]


@BOTH
def test_a_block_that_follows_an_open_gripper_fails(tmp_path, setup):
    audit, _ = audit_of(tmp_path, with_open_fingers(recorded(*setup)))
    assert audit["violations"]["rise_without_grip"] and "red_block rose" in audit["examples"][0]["message"]


def test_a_bowl_that_is_carried_with_a_marble_in_it_passes(tmp_path):
    audit, text = audit_of(tmp_path, carried_bowl())
    assert audit["ok"] and audit["grasps"]["checked"] > 5 and audit["grasps"]["carried"] > 5, text


def test_fingers_in_the_hollow_of_a_bowl_do_not_hold_it(tmp_path):
    urdf, ticks, placed_s = with_open_fingers(carried_bowl())
    alone = [(sample, seen[:1]) for sample, seen in ticks]
    audit, _ = audit_of(tmp_path, (urdf, alone, placed_s))
    assert "bowl rose" in audit["examples"][0]["message"]


def test_a_marble_that_floats_in_a_carried_bowl_fails(tmp_path):
    run = carried_bowl()
    lifted_s = next(
        s.time_s for s, seen in run[1] if seen[0].position_m[2] > run[1][0][1][0].position_m[2] + 0.005
    )
    audit, _ = audit_of(
        tmp_path, run, shifted("marble", lambda s: (0, 0, np.clip(0.1 * (s - lifted_s), 0, 0.015)))
    )
    assert "marble rose" in audit["examples"][0]["message"]


def test_moves_while_the_joints_were_not_recorded_are_unchecked(tmp_path):
    audit, text = audit_of(tmp_path, recorded("", "pybullet"), joints_lost=(1.0, 2.5))
    assert audit["ok"] and audit["grasps"]["unchecked"] > 5, text
