"""The arm demo on a real graph."""

import math

import numpy as np
import pytest
from rosbags.rosbag2 import Reader
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from harness.claude_mock import KEY, ClaudeMock, tool_call
from harness.live import ROBOLAB, Live
from robolab_ros.graph import arm_topics as arm
from robolab_ros.graph import common
from robolab_ros.graph.inputs import TRANSCRIPT
from robolab_ros.graph.messages import trajectory_message
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.motion.trajectory import Trajectory

MOTION_S = 240


def start(graph, *options):
    for topic in (arm.RESULT, arm.STATUS, arm.MEMORY, arm.PLAN, common.CONTROLLER_STATE):
        graph.watch(topic)
    return graph.start("arm", *options)


@pytest.fixture(scope="module")
def running():
    with Live() as graph:
        yield start(graph, "--without", "bridge")


@pytest.fixture
def graph(running):
    session = running.wait_for(common.CONTROLLER_STATE, lambda state: state["ready"])["session"]
    assert running.call(arm.RESET).success
    running.wait_for(common.CONTROLLER_STATE, lambda state: state["ready"] and state["session"] != session)
    assert running.set_parameter("physics_sim", common.TIME_SCALE, 4.0).successful
    running.let_pass(0.5)
    return running


def send(graph, text, topic=arm.COMMAND):
    """Returns a function that waits for the command's result."""
    since = len(graph.watch(arm.RESULT))
    graph.publish(topic, String(data=text))

    def mine(result):
        return topic is arm.REPLAY_MEMORY or result["text"] == text[:500]

    return lambda: graph.wait_for(arm.RESULT, mine, since, MOTION_S)


def under_way(graph, text):
    result = send(graph, text)
    graph.wait_for(
        arm.STATUS, lambda status: status["text"] == text and status["progress"] > 0.02, timeout_s=MOTION_S
    )
    return result


def position(graph, name):
    return next(
        item.position_m for item in scene_from_markers(graph.wait_for(common.SCENE)) if item.name == name
    )


def assert_still(graph):
    graph.let_pass(1.5)
    before = graph.joints().positions
    graph.let_pass(0.5)
    assert graph.joints().positions == pytest.approx(before, abs=1e-3)
    return before


def goal(names, times_s, rows):
    return trajectory_message(
        Trajectory(names, np.array(times_s, float), np.array(rows, float)), from_now=True
    )


def test_commands_typed_and_spoken_queue_up_and_move_crates(graph):
    since = len(graph.watch(arm.STATUS))
    first = under_way(graph, "put crate 2 on crate 1")
    second, third = send(graph, "juggle"), send(graph, "Now put it back.", TRANSCRIPT)
    assert first()["ok"] and first()["planner"] == "offline"
    assert not second()["ok"] and not second()["moved"]
    assert third()["ok"]
    assert max(status["queued"] for status in graph.watch(arm.STATUS)[since:])
    assert {"planning", "rehearsing", "moving"} <= {
        status["state"] for status in graph.watch(arm.STATUS)[since:]
    }
    assert [frame["label"] for frame in graph.wait_for(arm.PLAN)["keyframes"]].count("Grip crate_2") == 1
    assert math.dist(position(graph, "crate_2"), (1.006, 0.469, 0.14)) < 0.005
    nearest = graph.wait_for(arm.NEAREST, lambda nearest: nearest["crates"][0]["name"] == "crate_2")
    assert len(nearest["crates"]) == 8 and nearest["crates"][0]["distance_m"] == pytest.approx(0.26, abs=0.01)


def test_memory_is_listed_replayed_and_deleted(graph):
    assert send(graph, "turn left 30 degrees")()["ok"] and send(graph, "go home")()["ok"]
    listing = graph.wait_for(arm.MEMORY, lambda memory: memory["movements"][0]["command"] == "go home")
    stored = listing["movements"][1]["id"]
    assert send(graph, stored, arm.REPLAY_MEMORY)()["planner"] == "memory"
    assert graph.joints().positions[0] == pytest.approx(math.radians(30), abs=0.01)
    graph.publish(arm.DELETE_MEMORY, String(data=stored))
    graph.wait_for(arm.MEMORY, lambda memory: stored not in [each["id"] for each in memory["movements"]])
    assert "no movement" in graph.refusal(arm.REPLAY_MEMORY, String(data=stored))


@pytest.mark.parametrize("how", ["service", "speech", "goal", "reset"])
def test_an_interrupted_command_fails_and_so_does_the_one_behind_it(graph, how):
    results = [under_way(graph, "dance ten times"), send(graph, "bow")]
    graph.wait_for(arm.STATUS, lambda status: status["queued"] == ["bow"])
    if how == "speech":
        graph.publish(TRANSCRIPT, String(data="Go home, no, stop!"))
        said = graph.wait_for(arm.RESULT, lambda result: result["text"] == "(speech)", since=0)
        assert said["state"] == "cancelled"
    elif how == "goal":
        graph.publish(common.JOINT_TRAJECTORY, goal(("base",), [0.5], [[-0.7]]))
    else:
        graph.call(common.STOP if how == "service" else arm.RESET)
    reason = {"goal": "another goal", "reset": "reset"}.get(how, "stopped")
    assert all(
        result()["state"] == "cancelled" and not result()["ok"] and reason in result()["message"]
        for result in results
    )
    resting = assert_still(graph)
    assert how != "goal" or resting[0] == pytest.approx(-0.7, abs=1e-3)
    assert not {"dance ten times", "bow"} & {
        each["command"] for each in graph.wait_for(arm.MEMORY)["movements"]
    }


def test_bad_input_is_refused_with_the_reason(graph):
    for topic, message, reason in (
        (common.JOINT_TRAJECTORY, goal(("base",), [1], [[math.nan]]), "NaN"),
        (common.JOINT_TRAJECTORY, goal(("knee",), [1], [[0]]), "unknown joint 'knee'"),
        (common.JOINT_TRAJECTORY, goal(("base",), [2, 1], [[0], [1]]), "times must increase"),
        (common.JOINT_TRAJECTORY, goal(("shoulder", "wrist"), [1], [[1.4, 0]]), "would hit the floor"),
        (arm.JOG, JointState(name=["base"], velocity=[math.nan]), "from -1 to 1"),
        (arm.JOG, JointState(name=["base"]), "one velocity for each"),
    ):
        assert reason in graph.refusal(topic, message)
    assert "at most 500" in send(graph, "wave " * 10_000)()["message"]
    assert "empty" in send(graph, " ")()["message"]
    assert not graph.set_parameter(arm.BRAIN, arm.API_TIMEOUT, -1.0).successful
    assert assert_still(graph)[:2] == pytest.approx([0, 0], abs=1e-3)


def test_a_jog_stops_when_its_messages_stop(graph):
    since = len(graph.watch(arm.GOAL))
    graph.publish(arm.JOG, JointState(name=["base", "gripper"], velocity=[1.0, 1.0]))
    graph.wait_for(arm.GOAL, since=since)
    assert assert_still(graph)[[0, 4, 5]] == pytest.approx([0.21, 0.24, -0.24], abs=0.005)


def test_the_grip_survives_the_death_of_the_controller_and_of_the_brain(graph):
    assert send(graph, "pick up crate 1")()["ok"]
    assert graph.set_parameter("physics_sim", common.TIME_SCALE, 1.0).successful
    result = under_way(graph, "dance ten times")
    graph.wait_rejoined("motor_controller", graph.kill("motor_controller"))
    assert "motor_controller" in result()["message"] and "restarted" in result()["message"]

    result, since = under_way(graph, "dance ten times, then dance ten times"), len(graph.watch(arm.RESULT))
    graph.publish(arm.COMMAND, String(data='{"id": "mine", "text": "bow"}'))
    graph.wait_for(arm.STATUS, lambda status: status["queued"] == ["bow"])
    graph.wait_rejoined(arm.BRAIN, graph.kill(arm.BRAIN))
    assert "brain_planner went down" in result()["message"] and result()["moved"]
    assert graph.wait_for(arm.RESULT, lambda each: each["id"] == "mine", since)["state"] == "failed"
    assert graph.set_parameter("physics_sim", common.TIME_SCALE, 4.0).successful
    assert_still(graph)
    assert graph.wait_for(arm.NEAREST)["held"] == "crate_1"
    placed = send(graph, "put it on crate 2")()
    assert placed["ok"], placed["message"]


def test_claude_plans_live_and_its_recording_holds_the_motion_but_not_the_key(graph, tmp_path):
    carry = {"skill": "place_on", "crate": "crate_2", "on": "crate_1"}
    with ClaudeMock() as api, Live(env=api.env) as recorded:
        start(recorded, "--without", "bridge", "--record", tmp_path / "bag")
        api.answers += [None, tool_call([{"skill": "home"}]), tool_call([carry])]
        silent = send(recorded, "think it over")
        recorded.until(lambda: api.requests, "a request")
        recorded.call(common.STOP)
        assert silent()["message"] == "stopped"
        assert send(recorded, "relax")()["ok"]
        assert recorded.set_parameter("physics_sim", common.TIME_SCALE, 4.0).successful
        result = send(recorded, "two on one")()
        assert result["ok"] and result["usage"]["cache_read_tokens"] > 1024
        assert result["planner"] == recorded.get_parameter(arm.BRAIN, arm.MODEL)
        recorded.wait_for(arm.STATUS, lambda status: status["usage"]["requests"] == 3)
        assert recorded.stop() == 0 and not api.violations and KEY not in recorded.output
    with Reader(tmp_path / "bag") as bag:
        contents = b"".join(bytes(data) for _, _, data in bag.messages())
    assert b"two on one" in contents and KEY.encode() not in contents

    assert graph.spawn(*ROBOLAB, "replay", tmp_path / "bag", "--inputs").wait(MOTION_S) == 0
    assert_still(graph)
    assert math.dist(position(graph, "crate_2"), (1.1, 0, 0.42)) < 0.005
