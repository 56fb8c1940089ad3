from dataclasses import replace

import numpy as np
import pytest

from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import HOME, JOINTS, arm_robot
from robolab_ros.motion.setpoints import SetpointQueue
from robolab_ros.motion.spring import SpringController
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.robots.crate_arm.controller import SPRINGS, STEP_S, CrateArmController
from robolab_ros.robots.crate_arm.kinematics import LOWER, UPPER

AT_HOME = JointSample(0.0, JOINTS, np.array(HOME), np.zeros(6), np.zeros(6))


def goal(joint, times_s, positions):
    return Trajectory((joint,), np.array(times_s, dtype=float), np.array(positions, dtype=float)[:, None])


@pytest.fixture
def controller():
    made = CrateArmController()
    made.reset(AT_HOME)
    return made


def test_keyframes_are_joined_by_lines_and_the_last_pose_is_held(controller):
    controller.accept(goal("base", [2, 4], [1, 1.5]))
    setpoints = controller.setpoints(8.0)
    # A critically damped spring trails a ramp by damping / stiffness.
    assert setpoints.at(np.array([1.1, 3.1, 6, 8]))[:, 0] == pytest.approx([0.5, 1.25, 1.5, 1.5], abs=0.006)
    assert setpoints.positions[-1, 1:] == pytest.approx(HOME[1:])
    assert controller.setpoints(8.0) is None


def test_a_new_goal_takes_over(controller):
    controller.accept(goal("base", [3], [3]))
    controller.setpoints(1.0)
    controller.accept(goal("elbow", [2], [1]))
    assert controller.setpoints(5.0).positions[-1, [0, 2]] == pytest.approx([1, 1], abs=1e-3)


def test_the_jaws_are_overdamped_and_never_overshoot(controller):
    assert SPRINGS["left_finger"].damping_ratio > 1 and SPRINGS["right_finger"].damping_ratio > 1
    controller.accept(goal("left_finger", [0], [0.5]))
    angles = controller.setpoints(2.0).positions[:, 4]
    assert (np.diff(angles) >= 0).all() and angles[-1] == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_wild_goals_and_stops_break_no_limit(seed):
    chance, limits = np.random.default_rng(seed), arm_robot().limits()
    controller, rows, now_s = SpringController(limits, SPRINGS, STEP_S), [], 0.0
    controller.reset(AT_HOME)
    for _ in range(40):
        if chance.random() < 0.3:
            controller.stop()
        else:
            times_s = now_s + np.cumsum(chance.uniform(0.001, 0.6, 3))
            controller.accept(Trajectory(JOINTS, times_s, chance.uniform(LOWER - 1, UPPER + 1, (3, 6))))
        rows.append(controller.setpoints(now_s := now_s + chance.uniform(0.05, 1.5)).positions)
    positions = np.vstack(rows)
    assert (positions >= LOWER).all() and (positions <= UPPER).all()
    assert (
        np.abs(np.diff(positions, axis=0)) / STEP_S <= [each.velocity + 1e-9 for each in limits.values()]
    ).all()
    most = [SPRINGS[name].max_acceleration + 1e-6 for name in JOINTS]
    assert (np.abs(np.diff(positions, 2, axis=0)) / STEP_S**2 <= most).all()


def test_stop_brakes_from_top_speed_without_turning_back(controller):
    controller.accept(goal("base", [0], [10]))
    at_stop = controller.setpoints(1.0).positions[-1, 0]
    controller.stop()
    angles = controller.setpoints(3.0).positions[:, 0]
    assert (np.diff(angles) >= -1e-9).all() and angles[-1] - at_stop < 0.4
    assert angles[-1] - angles[round(0.6 / STEP_S)] < 0.005


def test_a_controller_that_finds_the_arm_moving_brakes_within_the_limit(controller):
    controller.reset(replace(AT_HOME, velocities=np.array([1.0, 0, 0, 0, 0, 0])))
    speeds = np.diff(controller.setpoints(2.0).positions[:, 0], prepend=HOME[0]) / STEP_S
    assert np.abs(np.diff(speeds, prepend=1.0)).max() <= SPRINGS["base"].max_acceleration * STEP_S + 1e-9
    assert speeds.min() > -1e-6 and speeds[-1] < 1e-4


def test_a_goal_through_the_floor_is_refused_and_the_old_one_goes_on(controller):
    controller.accept(goal("base", [1], [1]))
    with pytest.raises(RefusedError, match="would hit the floor"):
        controller.accept(Trajectory(JOINTS[1:4], np.array([1.0]), np.array([[1.4, 1.7, 0.0]])))
    with pytest.raises(RefusedError, match="more than 600 s"):
        controller.accept(goal("base", [1e6], [1]))
    assert controller.setpoints(3.0).positions[-1, :2] == pytest.approx([1, 0], abs=1e-4)


def test_a_jog_runs_out_by_itself_and_does_not_push_on_a_blocked_joint(controller):
    controller.jog({"base": 1.0}, AT_HOME)
    assert controller.setpoints(5.0).positions[-1, 0] == pytest.approx(0.21)
    with pytest.raises(RefusedError, match="base joint is blocked"):
        controller.jog({"base": 1.0}, AT_HOME)
    controller.jog({"base": -1.0}, AT_HOME)


def test_a_restart_keeps_squeezing_a_crate(controller):
    controller.reset(replace(AT_HOME, positions=np.array([*HOME[:4], 0.005, -0.005])))
    assert not controller.setpoints(1.0).positions[-1, 4:].any()


def test_a_drive_interpolates_its_setpoints_then_brakes_and_holds():
    queue = SetpointQueue(("base",), np.zeros(1), deceleration=np.array([10.0]), step_s=0.001)
    queue.feed(goal("base", [0.1, 0.2], [0.1, 5.0]))
    queue.feed(goal("base", [0.2, 0.3], [0.2, 0.3]))
    assert queue.take(0.0, 300)[:, 0] == pytest.approx(np.arange(301) / 1000)
    coasting = queue.take(0.3, 500)[:, 0]
    assert coasting[100:] == pytest.approx(0.35, abs=1e-3) and (np.diff(coasting) >= 0).all()
    with pytest.raises(RefusedError, match="unknown joint"):
        queue.feed(goal("knee", [1], [0]))
