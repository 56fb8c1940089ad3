"""The teleop demo on a live graph: its wiring, and a crash. Its rules are tested on a Runner."""

import math
import sys

import numpy as np
import pytest
from std_msgs.msg import Float64

from harness.live import Live
from harness.teleop_rig import rests_in_tray
from harness.waiting import TIMEOUT_S
from robolab_ros.client import Arms, Pose
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.demos.teleop import SCALE
from robolab_ros.graph.pose_messages import pose_message
from robolab_ros.graph.scene import scene_from_markers


def named(scene):
    return {item.name: item for item in scene_from_markers(scene)}


@pytest.fixture(scope="module")
def graph():
    """After the recorded hands have played."""
    with Live() as graph:
        scenes, statuses = graph.watch(common.SCENE), graph.watch(topics.STATUS)
        graph.start("teleop", "--camera", "demo", "--without", "bridge")
        graph.set_parameter("physics_sim", common.TIME_SCALE, 2.0)

        def has_ended():
            in_tray = scenes and rests_in_tray(*map(named(scenes[-1]).get, ("red_block", "tray")))
            return in_tray and statuses[-1]["right"]["state"] == "absent"

        graph.until(has_ended, "the block in the tray, and the hands gone", 4 * TIMEOUT_S)
        yield graph


@pytest.fixture(scope="module")
def arms(graph):
    with Arms(graph.domain, timeout_s=TIMEOUT_S) as arms:
        yield arms


def test_recorded_hands_the_example_and_the_client_drive_the_arms(graph, arms, repository):
    path_m = np.array([named(scene)["red_block"].position_m for scene in graph.watch(common.SCENE)])
    assert path_m[np.abs(path_m[:, 1]) < 0.1, 2].min() > 0.9, "the block crossed the middle in the air"

    arms.reset_scene()
    assert graph.spawn(sys.executable, repository / "examples/teleop_handover.py").wait(4 * TIMEOUT_S) == 0
    assert rests_in_tray(arms.objects["red_block"], arms.objects["tray"])

    target = Pose((-0.2, -0.1, 1.1)).moved(turn_rad=(0.3, 0.2, 0))
    assert arms.right.move_to(target, opening=0.25).reached
    assert arms.right.pose.is_near(target, 0.001, math.radians(1))
    assert arms.right.opening == pytest.approx(0.25, abs=0.01)
    far = arms.right.move_to((-2.0, -0.4, 1.0))
    assert not far.reached and "out of reach" in far.message
    assert arms.left.move_joints(goal := (-0.4, 0.1, 1.2, 0.3, 0.9, 0.5), duration_s=0.5).reached
    assert arms.left.angles_rad == pytest.approx(goal, abs=0.002)
    arms.stop()
    graph.wait_for(topics.STATUS, lambda status: status["clutch"])


def test_a_reset_leaves_an_arm_alone_unless_it_is_in_the_way(arms):
    arms.home()
    arms.reset_scene()
    home, block_m = arms.left.pose, arms.objects["red_block"].position_m
    arms.left.move_to(above := Pose(block_m).moved((0, 0, 0.15)))
    arms.reset_scene()
    assert arms.left.pose.is_near(above, 0.002, 0.02)
    arms.set_object_pose("red_block", (0.0, 0.0, 0.85))
    assert arms.left.move_to(Pose(block_m), opening=0.0).reached
    arms.reset_scene()
    assert arms.left.pose.is_near(home, 0.002, 0.02)
    arms.home()
    assert arms.objects["red_block"].position_m == pytest.approx(block_m, abs=1e-3)


def test_a_held_block_outlasts_bad_input_the_controller_and_the_teleop_node(graph, arms):
    arms.home()
    arms.reset_scene()
    block = Pose(arms.objects["red_block"].position_m)
    arms.left.move_to(block)
    arms.left.grip(0.0)
    down = arms.left.angles_rad
    arms.left.move_to(block.moved((0, 0, 0.1)))
    clear = arms.left.collision_checker().is_clear(np.array([arms.left.angles_rad, down]), 0.002)
    assert clear.tolist() == [True, False], "the held block would be on the table"

    target = topics.TARGET_POSE["left"]
    elsewhere, broken, unturned = (pose_message(Pose((0, 0, 1))) for _ in range(3))
    elsewhere.header.frame_id, broken.pose.position.x, unturned.pose.orientation.x = "map", math.nan, 0.0
    assert "'map'" in graph.refusal(target, elsewhere)
    assert "NaN" in graph.refusal(target, broken)
    assert "not a rotation" in graph.refusal(target, unturned)
    assert "from 0 (closed) to 1" in graph.refusal(topics.TARGET_GRIPPER["left"], Float64(data=50.0))
    assert not graph.set_parameter("teleop", SCALE, 40.0).successful
    with pytest.raises(RefusedError, match="elbow_pitch goes from"):
        arms.left.move_joints((0, 0, 0, 0, 0, 0))

    for name, pid in [(name, graph.kill(name)) for name in ("motor_controller", "teleop")]:
        graph.wait_rejoined(name, pid)
    assert arms.left.move_to(higher := block.moved((0, 0, 0.12))).reached
    assert arms.objects["red_block"].position_m == pytest.approx(higher.position_m, abs=0.005)


def test_without_a_demo_the_client_says_what_it_waited_for(live):
    with pytest.raises(RobolabError, match=f"`robolab teleop` on ROS domain {live.domain}"):
        Arms(live.domain, timeout_s=0.2)
