"""The arm demo's wiring, on one real graph. The brain's rules are tested in test/brain, with no ROS."""

import math
import sys
import time

import numpy as np
import pytest
from rosbags.rosbag2 import Reader
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from harness.claude_mock import KEY, ClaudeMock, tool_call
from harness.live import Live
from harness.waiting import TIMEOUT_S
from robolab_ros.client import CrateArm
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.graph import arm_topics as arm
from robolab_ros.graph import common
from robolab_ros.graph.inputs import TRANSCRIPT
from robolab_ros.graph.messages import read_joint_state, to_seconds, trajectory_message
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.motion.trajectory import Trajectory

MOTION_S = 240


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with ClaudeMock() as api, Live(env=api.env) as graph:
        graph.api, graph.bag = api, tmp_path_factory.mktemp("arm") / "bag"
        for topic in (arm.RESULT, arm.STATUS, arm.MEMORY, arm.PLAN, common.CONTROLLER_STATE):
            graph.watch(topic)
        yield graph.start("arm", "--without", "bridge", "--planner", "offline", "--record", graph.bag)
        assert graph.stop() == 0 and not api.violations and KEY not in graph.output
    with Reader(graph.bag) as bag:
        assert not any(KEY.encode() in bytes(data) for _, _, data in bag.messages())


@pytest.fixture
def graph(running):
    assert running.set_parameter("physics_sim", common.TIME_SCALE, 4.0).successful
    reset(running)
    return running


def reset(graph):
    session = graph.wait_for(common.CONTROLLER_STATE, lambda state: state["ready"])["session"]
    assert graph.call(arm.RESET).success
    graph.wait_for(common.CONTROLLER_STATE, lambda state: state["ready"] and state["session"] != session)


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
        arm.STATUS,
        lambda status: (status["text"], status["state"]) == (text, "moving") and status["progress"] > 0.02,
        timeout_s=MOTION_S,
    )
    return result


def position(graph, name):
    return next(
        item.position_m for item in scene_from_markers(graph.wait_for(common.SCENE)) if item.name == name
    )


def assert_still(graph, since_s=0.0):
    """By the joints' own stamps: one topic can reach the probe well behind another."""

    def joints_from(time_s):
        state = graph.wait_for(common.JOINT_STATES, lambda state: to_seconds(state.header.stamp) >= time_s)
        return read_joint_state(state)

    before = joints_from(max(since_s, graph.now_s()) + 1.5)
    assert joints_from(before.time_s + 0.5).positions == pytest.approx(before.positions, abs=1e-3)
    return before.positions


def goal(names, times_s, rows):
    return trajectory_message(
        Trajectory(names, np.array(times_s, float), np.array(rows, float)), from_now=True
    )


def commands_queue_up(graph):
    since = len(graph.watch(arm.STATUS))
    first = under_way(graph, "put crate 2 on crate 1")
    second, third = send(graph, "juggle"), send(graph, "Now put it back.", TRANSCRIPT)
    assert first()["ok"] and first()["planner"] == "offline"
    assert not second()["ok"] and not second()["moved"]
    assert third()["ok"]
    assert max(status["queued"] for status in graph.watch(arm.STATUS)[since:])
    assert [frame["label"] for frame in graph.wait_for(arm.PLAN)["keyframes"]].count("Grip crate_2") == 1
    assert math.dist(position(graph, "crate_2"), (1.006, 0.469, 0.14)) < 0.005
    # The list is sent five times a second, so the newest may be from before the arm had stopped.
    crates = graph.wait_for(arm.NEAREST, since=len(graph.watch(arm.NEAREST)) + 1)["crates"]
    assert len(crates) == 8 and crates[0]["name"] == "crate_2"
    assert crates[0]["distance_m"] == pytest.approx(0.26, abs=0.01)


def memory_is_served(graph):
    assert send(graph, "turn to 30 degrees")()["ok"] and send(graph, "go home")()["ok"]
    listing = graph.wait_for(arm.MEMORY, lambda memory: memory["movements"][0]["command"] == "go home")
    stored = listing["movements"][1]["id"]
    assert send(graph, stored, arm.REPLAY_MEMORY)()["planner"] == "memory"
    assert graph.joints().positions[0] == pytest.approx(math.radians(30), abs=0.01)
    graph.publish(arm.DELETE_MEMORY, String(data=stored))
    graph.wait_for(arm.MEMORY, lambda memory: stored not in [each["id"] for each in memory["movements"]])
    assert "no movement" in graph.refusal(arm.REPLAY_MEMORY, String(data=stored))


def claude_plans(graph):
    graph.api.answers += [None, tool_call([{"skill": "home"}])]
    assert graph.set_parameter(arm.BRAIN, arm.PLANNER, "claude").successful
    silent = send(graph, "think it over")
    graph.until(lambda: graph.api.requests, "a request")
    graph.call(common.STOP)
    assert silent()["message"] == "stopped"
    result = send(graph, "relax")()
    assert result["ok"] and result["planner"] == graph.get_parameter(arm.BRAIN, arm.MODEL)
    graph.wait_for(arm.STATUS, lambda status: status["usage"]["requests"] == 2)
    assert graph.set_parameter(arm.BRAIN, arm.PLANNER, "offline").successful


def a_stop_ends_the_queue(graph):
    for reason, interrupt in (
        ("stopped", lambda: graph.publish(TRANSCRIPT, String(data="Go home, no, stop!"))),
        ("another goal", lambda: graph.publish(common.JOINT_TRAJECTORY, goal(("base",), [0.5], [[-0.7]]))),
        ("reset", lambda: reset(graph)),
    ):
        results = [under_way(graph, "dance ten times"), send(graph, "bow")]
        graph.wait_for(arm.STATUS, lambda status: status["queued"] == ["bow"])
        interrupt()
        assert all(each()["state"] == "cancelled" and reason in each()["message"] for each in results)
        assert_still(graph)
    graph.wait_for(arm.RESULT, lambda result: result["text"] == "(speech)", since=0)


def bad_input_is_refused(graph):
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


def a_jog_ends_with_its_messages(graph):
    since = len(graph.watch(arm.GOAL))
    graph.publish(arm.JOG, JointState(name=["base", "gripper"], velocity=[1.0, 1.0]))
    began_s = graph.wait_for(arm.GOAL, since=since)["start_s"]
    assert assert_still(graph, began_s)[[0, 4, 5]] == pytest.approx([0.21, 0.24, -0.24], abs=0.005)


def a_stop_ends_a_jog_that_is_still_held(graph):
    jog, before_rad = JointState(name=["base"], velocity=[1.0]), assert_still(graph)[0]
    for count in range(30):
        graph.publish(arm.JOG, jog)
        if count == 1:
            graph.publish(common.JOINT_TRAJECTORY, JointTrajectory())
        time.sleep(0.02)
    assert assert_still(graph)[0] - before_rad < 0.5


def the_tutorials_node_picks_up_a_crate(graph, client, repository):
    assert graph.spawn(sys.executable, repository / "examples/pick_a_crate.py").wait(4 * TIMEOUT_S) == 0
    assert graph.output.count(" succeeded: ") == 4
    assert "lower succeeded: the joints are at the goal. The gripper is 0.14 m up" in graph.output
    assert "lift succeeded: the gripper has closed on something. The gripper is 0.54 m up" in graph.output
    assert client.objects["crate_2"].position_m == pytest.approx(client.pose.position_m, abs=0.01)


def the_client_gives_handles(client):
    reach, opening = client.move_to((1.1, 0.3, 0.8)), client.grip(0.5)
    assert [reach.result().state, opening.result().state] == ["succeeded", "succeeded"] and reach.done
    assert client.pose.position_m == pytest.approx((1.1, 0.3, 0.8), abs=0.005)
    slow = client.move_joints({"base": 2.0}, duration_s=300.0)
    with pytest.raises(RobolabError, match="for the result"):
        slow.result(0.1)
    slow.cancel()
    assert slow.result().code == "cancelled"
    assert client.move_joints({"knee": 1.0}).result().code == "invalid_joints"
    with pytest.raises(RefusedError, match="out of reach"):
        client.move_to((3.0, 0.0, 0.2))
    nonsense, home = client.do("knit a scarf"), client.do("go home")
    assert [home.result().state, nonsense.result().state] == ["succeeded", "refused"]


def test_smoke(graph, repository):
    commands_queue_up(graph)
    memory_is_served(graph)
    claude_plans(graph)
    a_stop_ends_the_queue(graph)
    bad_input_is_refused(graph)
    a_jog_ends_with_its_messages(graph)
    a_stop_ends_a_jog_that_is_still_held(graph)
    with CrateArm(graph.domain, timeout_s=TIMEOUT_S) as client:
        client.reset()
        the_tutorials_node_picks_up_a_crate(graph, client, repository)
        client.reset()
        the_client_gives_handles(client)


def test_the_tutorial_prints_its_node_whole(repository):
    node = (repository / "examples/pick_a_crate.py").read_text()
    assert f"```python\n{node}```" in (repository / "docs/tutorial.md").read_text()
    assert "robolab_ros" not in node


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
    with CrateArm(graph.domain, timeout_s=TIMEOUT_S) as client:
        slow = client.move_joints({"base": 2.0}, duration_s=300.0)
        graph.kill("motor_controller")
        assert slow.result().code == "controller_restarted"
        assert client.move_joints({"base": 0.2}, duration_s=0.5).result().state == "succeeded"
