"""The teleop demo on a live graph."""

import itertools
import math
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from std_msgs.msg import Float64

from harness.live import ROBOLAB, Live
from harness.teleop_rig import frames, rests_in_tray
from harness.waiting import TIMEOUT_S
from robolab_ros.client import Arms, Pose
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.demos.teleop import SCALE
from robolab_ros.graph.hand_messages import hands_to_message
from robolab_ros.graph.inputs import HANDS
from robolab_ros.graph.messages import to_seconds
from robolab_ros.graph.pose_messages import pose_message, read_pose
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.hands.recording import read_recording
from robolab_ros.hands.synthetic import HandPose
from robolab_ros.paths import fixtures_dir

ENGAGING_FRAMES = 20


@pytest.fixture(scope="module")
def graph():
    with Live() as graph:
        graph.start("teleop", "--camera", "none", "--without", "bridge,hand_tracker")
        graph.set_parameter("physics_sim", common.TIME_SCALE, 2.0)
        yield graph


@pytest.fixture(scope="module")
def client(graph):
    with Arms(graph.domain, timeout_s=TIMEOUT_S) as arms:
        yield arms


@pytest.fixture
def arms(client):
    client.home()
    client.reset_scene()
    return client


def hold_until_answered(graph, frame, targets):
    """A target that is sent before the nodes and this probe have found each other would never be counted."""
    before, stamps_s = len(targets), itertools.count(1.0, 0.03)

    def answered():
        graph.publish(HANDS, hands_to_message(replace(frame, stamp_s=next(stamps_s))))
        return len(targets) > before

    graph.until(answered, "the first target")
    graph.let_pass(0.3)


def hold(graph, message, condition, what):
    """Wait, and repeat the frame if that takes long. A repeat moves nothing, but silence loses the hands."""
    repeat_s = time.monotonic() + 0.5

    def met():
        if time.monotonic() > repeat_s:
            graph.publish(HANDS, message)
        return condition()

    graph.until(met, what)


def show(graph, shown, driving=None):
    """Publish frames no faster than the simulation's clock runs, nor than the arm `driving` gets targets."""
    targets = graph.watch(topics.TARGET_POSE[driving]) if driving else []
    if driving:
        hold_until_answered(graph, shown[0], targets)
    clock, due_s = graph.watch(common.CLOCK), graph.now_s()
    stamp_s, answered = 100.0 * len(clock), len(targets) - ENGAGING_FRAMES
    for count, frame in enumerate(shown, 1):
        message = hands_to_message(replace(frame, stamp_s=stamp_s + frame.stamp_s))
        graph.publish(HANDS, message)
        if count % 3 == 0:
            hold(graph, message, lambda n=count: not driving or len(targets) >= answered + n, "a target")
            due_s = max(due_s + 0.1, to_seconds(clock[-1].clock))
            hold(graph, message, lambda due_s=due_s: to_seconds(clock[-1].clock) >= due_s, "the clock")


def test_the_recorded_hands_pass_a_block_between_the_arms_and_into_the_tray(graph, arms):
    scenes, left, right = (
        graph.watch(t) for t in (common.SCENE, topics.GRIPPER["left"], topics.GRIPPER["right"])
    )
    since = len(scenes)
    show(graph, read_recording(fixtures_dir() / "hands/teleop-handover.jsonl.gz"), driving="left")
    objects = arms.objects
    assert rests_in_tray(objects["red_block"], objects["tray"])
    path_m = np.array([scene_from_markers(scene)[0].position_m for scene in scenes[since:]])
    crossing_m = path_m[np.abs(path_m[:, 1]) < 0.1]
    assert crossing_m[:, 2].min() > 0.9, "the block crossed the middle in the air"
    for openings in (left, right):
        assert min(message.data for message in openings) == pytest.approx(0.5, abs=0.03), "each held it"


def test_the_example_does_the_same_through_the_client(graph, arms, repository):
    example = graph.spawn(sys.executable, repository / "examples/teleop_handover.py")
    assert example.wait(4 * TIMEOUT_S) == 0
    objects = arms.objects
    assert rests_in_tray(objects["red_block"], objects["tray"])


def test_the_client_says_what_was_reached(arms):
    target = Pose((-0.2, -0.1, 1.1)).moved(turn_rad=(0.3, 0.2, 0))
    assert arms.right.move_to(target, opening=0.25).reached
    assert arms.right.pose.is_near(target, 0.001, math.radians(1))
    assert arms.right.opening == pytest.approx(0.25, abs=0.01)
    far = arms.right.move_to((-2.0, -0.4, 1.0))
    assert not far.reached
    assert "out of reach" in far.message
    assert arms.left.move_joints(goal := (-0.4, 0.1, 1.2, 0.3, 0.9, 0.5), duration_s=0.5).reached
    assert arms.left.angles_rad == pytest.approx(goal, abs=0.002)
    with pytest.raises(RefusedError, match="elbow_pitch goes from"):
        arms.left.move_joints((0, 0, 0, 0, 0, 0))


def test_bad_input_is_refused_with_the_reason(graph, arms):
    target = topics.TARGET_POSE["left"]
    elsewhere, broken, unturned = (pose_message(Pose((0, 0, 1))) for _ in range(3))
    elsewhere.header.frame_id, broken.pose.position.x, unturned.pose.orientation.x = "map", math.nan, 0.0
    assert "'map'" in graph.refusal(target, elsewhere)
    assert "NaN" in graph.refusal(target, broken)
    assert "not a rotation" in graph.refusal(target, unturned)
    assert "from 0 (closed) to 1" in graph.refusal(topics.TARGET_GRIPPER["left"], Float64(data=50.0))
    assert not graph.set_parameter("teleop", SCALE, 40.0).successful
    assert arms.left.move_to((-0.1, 0.2, 1.0)).reached


def test_a_stop_presses_the_clutch(graph, arms):
    start = arms.right.pose
    rising = frames(lambda time_s: [HandPose(wrist_m=(-0.55, 0, -0.1 + 0.1 * max(time_s - 1, 0)))], 1.6)
    arms.stop()
    graph.wait_for(topics.STATUS, lambda status: status["clutch"])
    show(graph, rising)
    graph.wait_for(topics.STATUS, lambda status: status["right"]["state"] == "clutched")
    assert arms.right.pose.is_near(start, 1e-4, 1e-3)
    assert graph.call(topics.CLUTCH, data=False).success
    show(graph, rising, driving="right")
    graph.until(lambda: arms.right.pose.position_m[2] > start.position_m[2] + 0.06)


def test_a_held_block_outlasts_the_controller_and_the_teleop_node(graph, arms):
    block = Pose(arms.objects["red_block"].position_m)
    for height_m, opening in ((0.1, 1.0), (0.0, 0.0), (0.1, 0.0)):
        arms.left.move_to(block.moved((0, 0, height_m)))
        arms.left.grip(opening)
    for name, pid in [(name, graph.kill(name)) for name in ("motor_controller", "teleop")]:
        graph.wait_rejoined(name, pid)

    def engaged():
        show(graph, frames(lambda _: [HandPose("left")], 1.0))
        return graph.watch(topics.STATUS)[-1]["left"] == {"state": "engaged", "has_grip": False}

    graph.wait_for(topics.STATUS)
    graph.until(engaged)
    assert arms.objects["red_block"].position_m == pytest.approx(
        block.moved((0, 0, 0.1)).position_m, abs=0.005
    )


def test_without_a_demo_the_client_says_what_it_waited_for(live):
    with pytest.raises(RobolabError, match=f"`robolab teleop` on ROS domain {live.domain}"):
        Arms(live.domain, timeout_s=0.2)


def test_replayed_inputs_bring_the_arm_to_the_same_pose(tmp_path):
    def at_rest(graph):
        graph.let_pass(0.5)
        return read_pose(graph.wait_for(topics.POSE["right"]))

    unused, bag = "bridge,hand_tracker", tmp_path / "bag"
    with Live() as first:
        first.start("teleop", "--without", unused, "--record", bag)
        start = at_rest(first)
        rising = frames(
            lambda time_s: [HandPose(wrist_m=(-0.55, 0, np.interp(time_s, (1, 1.5), (-0.1, 0))))], 2
        )
        show(first, rising, driving="right")
        recorded = at_rest(first)
    assert recorded.position_m[2] > start.position_m[2] + 0.1
    with Live() as second:
        second.start("teleop", "--without", unused)
        assert second.spawn(*ROBOLAB, "replay", bag, "--inputs").wait(2 * TIMEOUT_S) == 0
        second.until(lambda: at_rest(second).is_near(recorded, 0.005, 0.05), "the recorded pose")
