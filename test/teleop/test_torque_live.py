"""Efforts, velocities, the wrench and a camera's pose, on a live graph that waits for each command."""

import time

import numpy as np
import pytest
from std_msgs.msg import Float64MultiArray

from harness.live import Live
from harness.waiting import TIMEOUT_S
from robolab_ros.client import Arms, Compliance, Pose
from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.pose_messages import read_pose
from robolab_ros.graph.specs import Qos, Topic
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.physics.cameras import camera_specs, optical_pose
from robolab_ros.robots import arm_models, load_robot


@pytest.fixture(scope="module")
def graph():
    with Live() as graph:
        nodes = "physics_sim,motor_controller,diagnostics,cameras"
        yield graph.start("teleop", "--arms", "1", "--lockstep", "--cameras", "wrist", "--only", nodes)


@pytest.fixture
def arm(graph):
    with Arms(graph.domain, timeout_s=TIMEOUT_S) as arms:
        yield arms.right
        arms.home()


def test_the_clock_takes_one_tick_for_each_effort_command(graph, arm):
    model, start_m = arm_models(load_robot("", 1))["right"], np.array(arm.pose.position_m)
    angles, times_s = np.array(arm.angles_rad), []
    for step in range(60):
        joints = arm.apply_efforts(model.gravity(angles) * (step < 40))
        angles = joints.positions
        times_s.append(joints.time_s)
        # Far longer than a tick, as on a slow machine.
        time.sleep(0.05 * (step % 10 == 5))
        if step == 39:
            assert np.linalg.norm(model.tool_pose(angles).position_m - start_m) < 0.001
    assert np.diff(times_s[5:]) == pytest.approx(0.01, abs=1e-6)
    assert model.tool_pose(angles).position_m[2] < start_m[2] - 0.05
    assert arm.move_to(Pose(tuple(start_m))).reached


def test_the_arm_holds_when_velocity_commands_stop(graph, arm):
    for _ in range(40):
        joints = arm.apply_velocities([0.3, 0, 0, 0, 0, 0])
    assert joints.velocities[0] == pytest.approx(0.3, abs=0.01)
    graph.let_pass(1.0)
    assert not graph.joints().real_velocities.any()


def test_a_compliant_arm_presses_with_its_limit(graph, arm):
    arm.grip(0)
    arm.set_compliance(Compliance(1000, 5))
    assert not arm.move_to(Pose((0.05, 0.0, TABLE_HEIGHT_M - 0.01))).reached
    assert arm.wrench[2] == pytest.approx(-5, abs=0.2)
    assert graph.wait_for(topics.WRENCH["right"]).header.frame_id == "right_tool"


def test_bad_commands_are_refused(graph):
    assert "6 numbers" in graph.refusal(topics.EFFORTS["right"], Float64MultiArray(data=[0.0]))
    assert "no left arm" in graph.refusal(topics.VELOCITIES["left"], Float64MultiArray(data=[0.0] * 6))
    assert "above 0" in graph.refusal(topics.COMPLIANCE["right"], Float64MultiArray(data=[-1.0, 5.0]))
    assert graph.watch(common.HEALTH)[-1]["ready"]


def test_a_camera_says_where_it_is(graph, arm):
    topic = Topic("cameras/wrist/pose", "geometry_msgs/msg/PoseStamped", "", Qos(2))
    tool, mounted = arm.pose, optical_pose(camera_specs(load_robot("", 1), None)["wrist"])
    pose = read_pose(graph.wait_for(topic))
    assert pose.position_m == pytest.approx(tool.position_m + tool.rotation @ mounted.position_m, abs=1e-3)
    assert pose.rotation == pytest.approx(tool.rotation @ mounted.rotation, abs=1e-3)
