"""physics_sim, motor_controller and diagnostics, live, around a one-joint robot."""

import signal

import numpy as np
import pytest
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from harness.live import Live
from robolab_ros.graph import common
from robolab_ros.graph.messages import read_joint_state, trajectory_message
from robolab_ros.motion.trajectory import Trajectory

LABEL = 'é "a": [1, #2] \\ 007'


@pytest.fixture(scope="module")
def graph():
    with Live() as live:
        live.watch(common.GOALS)
        yield live.start("harness.slider:DEMO", "--without", "bridge", "--label", LABEL)


def goal(times_s, positions, name="slide", from_now=True, goal_id=""):
    rows = np.array(positions, dtype=float)[:, None]
    return trajectory_message(Trajectory((name,), np.array(times_s, dtype=float), rows), from_now, goal_id)


def move_to(graph, position):
    graph.publish(common.JOINT_TRAJECTORY, goal([0, 0.2], [graph.joints().positions[0], position]))
    graph.wait_for(common.JOINT_STATES, lambda state: abs(state.position[0] - position) < 1e-4)


def start_gliding(graph, goal_id=""):
    start = graph.joints().positions[0]
    graph.publish(common.JOINT_TRAJECTORY, goal([0, 400], [start, start + 40], goal_id=goal_id))
    graph.wait_for(common.JOINT_STATES, lambda state: state.position[0] > start + 0.02)


def result_of(graph, goal_id):
    return graph.wait_for(common.GOALS, lambda status: status["id"] == goal_id and status["done"], since=0)


def wait_still(graph):
    graph.wait_for(common.JOINT_STATES, lambda state: abs(state.velocity[0]) < 1e-6)


def test_a_zero_stamp_means_now(graph):
    move_to(graph, 0.3)
    assert 'name="slider"' in graph.wait_for(common.ROBOT_DESCRIPTION).data


def test_an_option_reaches_its_node_unchanged(graph):
    assert graph.get_parameter("physics_sim", "label") == LABEL


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (goal([0, 1], [0, np.nan]), "NaN"),
        (goal([0, 1], [0, 1], name="elbow"), "unknown joint 'elbow'"),
        (goal([1, 0.5], [0, 1]), "times must increase"),
        (JointTrajectory(points=[JointTrajectoryPoint()]), "no joints"),
        (JointTrajectory(joint_names=["slide"], points=[JointTrajectoryPoint()]), "0 positions for 1 joints"),
        (b"\x00\x01\x00\x00" + b"\x07" * 12, "not a valid trajectory_msgs"),
    ],
)
def test_a_malformed_goal_is_refused_with_the_reason(graph, message, reason):
    assert reason in graph.refusal(common.JOINT_TRAJECTORY, message)


@pytest.mark.parametrize("value", [0.0, 0, 99.0, float("nan"), "fast", True])
def test_a_bad_parameter_is_refused_with_the_reason(graph, value):
    result = graph.set_parameter("physics_sim", common.TIME_SCALE, value)
    assert not result.successful
    assert "time_scale" in result.reason


def test_stop_holds_the_robot(graph):
    start_gliding(graph, "stopped")
    assert graph.call(common.STOP).success
    assert result_of(graph, result_of(graph, "stopped")["by"])["state"] == "succeeded"
    wait_still(graph)
    assert graph.wait_for(common.CONTROLLER_STATE)["ready"]


def test_pause_holds_the_clock_and_slow_motion_slows_it(graph):
    assert graph.set_parameter("physics_sim", common.PAUSED, True).successful
    paused_s = graph.wait_for(common.PHYSICS_STATE, lambda state: state["paused"])["time_s"]
    assert (
        graph.wait_for(common.PHYSICS_STATE, lambda state: not state["real_time_factor"])["time_s"]
        == paused_s
    )
    graph.set_parameter("physics_sim", common.TIME_SCALE, 0.25)
    graph.set_parameter("physics_sim", common.PAUSED, False)
    assert (
        graph.wait_for(common.PHYSICS_STATE, lambda state: state["real_time_factor"])["real_time_factor"]
        < 0.3
    )
    assert graph.set_parameter("physics_sim", common.TIME_SCALE, 1).successful


def test_a_late_controller_slows_the_clock_and_changes_nothing_else(graph):
    graph.set_parameter("physics_sim", common.CONTROLLER_TIMEOUT, 60.0)
    start_gliding(graph)
    session, since = graph.wait_for(common.CONTROLLER_STATE)["session"], len(graph.watch(common.JOINT_STATES))
    graph.kill("motor_controller", signal.SIGSTOP)
    try:
        graph.health_of("physics_sim", lambda node: "slowed to 0.00" in node["message"])
    finally:
        graph.kill("motor_controller", signal.SIGCONT)
    graph.let_pass(0.3)
    speeds = [read_joint_state(state).velocities[0] for state in graph.watch(common.JOINT_STATES)[since:]]
    assert speeds == pytest.approx([0.1] * len(speeds), abs=1e-4)
    assert graph.wait_for(common.CONTROLLER_STATE)["session"] == session
    graph.set_parameter("physics_sim", common.CONTROLLER_TIMEOUT, 2.0)


def test_a_hung_controller_is_named_the_robot_brakes_and_it_rejoins(graph):
    start_gliding(graph, "orphan")
    session = graph.wait_for(common.CONTROLLER_STATE)["session"]
    graph.kill("motor_controller", signal.SIGSTOP)
    try:
        wait_still(graph)
        assert result_of(graph, "orphan")["code"] == "controller_restarted"
        down = graph.health_of("motor_controller", lambda node: node["state"] == "down")
        assert down["message"] == "motor_controller is down"
        graph.wait_for(common.DIAGNOSTICS, lambda array: down["message"] in [s.message for s in array.status])
    finally:
        graph.kill("motor_controller", signal.SIGCONT)
    graph.wait_for(common.CONTROLLER_STATE, lambda state: state["ready"] and state["session"] != session)
    move_to(graph, 0.1)
    assert sum(each["done"] for each in graph.watch(common.GOALS) if each["id"] == "orphan") == 1


def test_the_controller_rejoins_a_restarted_physics(graph):
    since, session = len(graph.watch(common.JOINT_STATES)), graph.wait_for(common.CONTROLLER_STATE)["session"]
    start_gliding(graph, "lost")
    graph.wait_rejoined("physics_sim", graph.kill("physics_sim"))
    assert result_of(graph, "lost")["code"] == "world_changed"
    graph.wait_for(common.CONTROLLER_STATE, lambda state: state["ready"] and state["session"] != session)
    move_to(graph, -0.2)
    assert (
        np.diff([read_joint_state(s).time_s for s in graph.watch(common.JOINT_STATES)[since - 1 :]]).min() < 0
    )
    assert graph.health_of("physics_sim")["restarts"] == 1


def test_a_named_goal_is_held_to_the_limits_and_gets_its_result(graph):
    since = len(graph.watch(common.JOINT_STATES))
    graph.publish(common.JOINT_TRAJECTORY, goal([0], [3.0], goal_id="leap"))
    assert result_of(graph, "leap")["state"] == "succeeded"
    samples = [read_joint_state(state) for state in graph.watch(common.JOINT_STATES)[since:]]
    assert 5 < max(sample.velocities[0] for sample in samples) < 10.1


def test_a_trajectory_past_the_limit_is_refused_unread(graph):
    point = JointTrajectoryPoint(positions=[0.0])
    message = JointTrajectory(joint_names=["slide"], points=[point] * 20_001)
    message.header.frame_id = "long"
    assert "at most 20000 points, not 20001" in graph.refusal(common.JOINT_TRAJECTORY, message)
    assert result_of(graph, "long")["state"] == "aborted"
