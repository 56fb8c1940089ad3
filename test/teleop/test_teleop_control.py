"""The controller, judged by what the simulated arms were measured to do."""

import math

import numpy as np
import pytest

from harness.teleop_rig import ARM_COLUMNS, Rig, hostile_pair, reachable_pair
from robolab_ros.errors import RefusedError
from robolab_ros.models.dual_arms import HOME_RAD, SIDES, TABLE_HEIGHT_M, joint_names
from robolab_ros.models.tabletop import RED_BLOCK
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.robots.builtin_arm import LONGEST_SPAN_M, BuiltinArm

REACHED = (0.001, math.radians(1))


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig
        assert not rig.contacts
        assert not rig.broken_limits()


def angles(rig, side):
    return np.array([sample.positions[ARM_COLUMNS[side]] for sample in rig.measured])


def send_angles(rig, side, goal_rad, within_s):
    times_s = np.array([rig.world.time_s + within_s])
    rig.controller.accept(Trajectory(joint_names(side)[:6], times_s, np.array([goal_rad], float)))


def test_seeded_reachable_poses_are_reached(rig):
    rng = np.random.default_rng(11)
    for _ in range(10):
        rig.move(**(targets := reachable_pair(rng)))
        for side, target in targets.items():
            assert rig.pose(side).is_near(target, *REACHED)
            assert rig.controller.status(side).state == "arrived"


def test_a_controller_that_finds_an_arm_moving_brakes_within_the_limits(rig):
    send_angles(rig, "left", np.add(HOME_RAD, [1.2, 0, 0, 0, 0, 0]), 1.0)
    rig.run(0.5)
    found = rig.world.joint_sample()
    # The setpoints that were sent ahead of the clock are replaced.
    del rig.setpoints[len(rig.measured) :]
    rig.runner.restart()
    rig.run(1.0)
    column = ARM_COLUMNS["left"].start
    speed = found.velocities[column]
    assert speed > 1.0 and angles(rig, "left")[-1, 0] - found.positions[column] > speed**2 / (2 * 20)
    assert rig.controller.status("left").state == "idle"


def test_hostile_targets_cause_no_contact_and_break_no_limit(rig):
    rng, reasons = np.random.default_rng(12), set()
    for _ in range(12):
        for side, target in hostile_pair(rng).items():
            rig.controller.set_pose(side, target)
        rig.run(rng.uniform(0.2, 2.5))
        reasons |= {rig.controller.status(side).reason for side in SIDES}
    assert {"other_arm", "table"} & reasons


def test_a_near_goal_is_reached_in_a_straight_line(rig):
    start, strays_m = rig.pose("left"), []
    rig.controller.set_pose("left", start.moved((0, 0, -0.2)))
    for _ in range(100):
        rig.tick()
        strays_m.append(math.dist(rig.pose("left").position_m[:2], start.position_m[:2]))
    assert rig.pose("left").is_near(start.moved((0, 0, -0.2)), *REACHED)
    assert max(strays_m) < 0.002


def test_a_target_out_of_reach_gives_the_nearest_pose_and_says_so(rig):
    target = Pose((-2.0, 0.8, 1.0))
    rig.move(left=target)
    status, pose = rig.controller.status("left"), rig.pose("left")
    assert (status.state, status.reason) == ("limited", "reach")
    assert "out of reach" in status.message
    beyond_m = math.hypot(*BuiltinArm("left").wrist_from_shoulder_m(target)) - LONGEST_SPAN_M
    assert pose.distance_to(target) == pytest.approx((beyond_m, 0), abs=0.001)


def test_a_target_under_the_table_stops_above_it(rig):
    rig.move(right=Pose((-0.1, -0.2, 0.5)))
    assert rig.controller.status("right").reason == "table"
    assert rig.pose("right").is_near(Pose((-0.1, -0.2, TABLE_HEIGHT_M + 0.015)), *REACHED)


def test_an_arm_waits_for_the_other_to_leave_its_target(rig):
    spot = Pose((-0.1, 0.0, 1.0))
    rig.move(right=spot)
    rig.move(left=spot)
    assert rig.controller.status("left").reason == "other_arm"
    assert rig.pose("left").distance_to(spot)[0] < 0.09
    assert rig.pose("right").is_near(spot, *REACHED)
    rig.move(right=Pose((-0.1, -0.3, 1.0)))
    assert rig.pose("left").is_near(spot, *REACHED)


def test_the_arms_can_swap_places(rig):
    near, far = Pose((-0.15, 0.0, 0.9)), Pose((0.15, 0.0, 0.9))
    for targets in ({"left": near, "right": far}, {"left": far, "right": near}):
        rig.move(**targets)
        assert all(rig.pose(side).is_near(target, *REACHED) for side, target in targets.items())


@pytest.mark.parametrize("miss_rad", [0.0, 0.01, 0.05])
def test_a_stream_passes_the_wrist_singularity_without_a_flip(rig, miss_rad):
    """Exact inverse kinematics would turn the wrist's roll by half a turn here."""
    straight = np.array([0.0, 0.3, 1.3, 0.0, 0.0, 0.0])
    send_angles(rig, "left", (*straight[:4], 0.5, 0), 1.0)
    rig.settle()
    for pitch_rad in np.linspace(0.5, -0.5, 50):
        target = BuiltinArm("left").tool_pose(np.array([*straight[:4], pitch_rad, 0]))
        rig.controller.set_pose("left", target := target.moved(turn_rad=(0, 0, miss_rad)))
        rig.run(0.03)
    rig.settle()
    assert np.abs(angles(rig, "left")[:, 3]).max() < 0.8
    assert rig.pose("left").is_near(target, *REACHED)


def test_a_stream_passes_over_the_base_without_a_flip(rig):
    send_angles(rig, "left", (0, -0.2, 1.2, 0, -1.0, 0), 1.5)
    rig.settle()
    over = Pose((0.1, 0.405, rig.pose("left").position_m[2]), rig.pose("left").orientation)
    rig.move(left=over)
    for ahead_m in np.linspace(0, 0.4, 50):
        rig.controller.set_pose("left", target := over.moved((ahead_m, 0, 0)))
        rig.run(0.03)
    rig.settle()
    assert np.abs(angles(rig, "left")[:, 0]).max() < 0.8
    assert rig.pose("left").is_near(target, *REACHED)


def test_a_stream_stops_at_a_joint_limit_instead_of_unwinding(rig):
    start = rig.pose("left")
    for turn_rad in np.arange(0, 6, 0.1):
        rig.controller.set_pose("left", start.moved(turn_rad=(0, 0, turn_rad)))
        rig.run(0.04)
    rig.settle()
    assert rig.controller.status("left").reason == "joint_limit"
    assert np.diff(angles(rig, "left")[:, 5]).max() < 1e-3


def test_joint_angles_are_followed_and_the_other_arm_is_left_alone(rig):
    send_angles(rig, "right", goal := (-0.5, 0.2, 1.2, 0.4, 0.8, -1.0), 2.0)
    rig.run(1.0)
    assert angles(rig, "right")[-1] == pytest.approx(np.add(HOME_RAD, goal) / 2, abs=0.03)
    rig.settle()
    assert angles(rig, "right")[-1] == pytest.approx(goal, abs=1e-3)
    assert np.ptp(angles(rig, "left"), axis=0).max() < 1e-3


def test_joint_angles_that_would_collide_stop_short(rig):
    send_angles(rig, "left", (0, 1.6, 1.5, 0, 0, 0), 0.0)
    rig.settle()
    assert (rig.controller.status("left").state, rig.controller.status("left").reason) == ("limited", "table")
    for side in SIDES:
        send_angles(rig, side, (math.pi / 2, 0.2, 1.4, 0, 0, 0), 0.0)
    rig.settle()
    assert {rig.controller.status(side).reason for side in SIDES} == {"other_arm"}


def test_stop_brakes_and_holds_and_home_goes_back(rig):
    rig.controller.set_pose("left", Pose((0.6, 0.8, 1.2)))
    rig.run(0.4)
    rig.controller.stop()
    rig.run(0.3)
    stopped = rig.pose("left")
    rig.run(0.5)
    assert rig.pose("left").is_near(stopped, 1e-4, 1e-3)
    assert not stopped.is_near(BuiltinArm("left").tool_pose(np.array(HOME_RAD)), 0.05, 3)
    rig.controller.go_home()
    rig.settle()
    assert angles(rig, "left")[-1] == pytest.approx(HOME_RAD, abs=1e-3)


def test_the_gripper_opens_in_proportion(rig):
    for opening in (0.0, 0.3, 1.0):
        rig.controller.set_gripper("right", opening)
        rig.run(0.5)
        assert rig.world.opening("right") == pytest.approx(opening, abs=0.005)
    for bad in (-0.1, 1.1, math.nan):
        with pytest.raises(RefusedError, match="from 0"):
            rig.controller.set_gripper("right", bad)


@pytest.mark.parametrize(("opening", "lifted_m"), [(0.0, 0.15), (0.55, 0.0)])
def test_a_block_rises_only_if_it_is_squeezed_and_a_new_controller_keeps_the_grip(opening, lifted_m):
    with Rig(with_objects=True) as rig:
        block = Pose(RED_BLOCK.position_m)
        rig.move(left=block.moved((0, 0, 0.1)))
        rig.move(left=block)
        rig.controller.set_gripper("left", opening)
        rig.run(0.5)
        rig.move(left=block.moved((0, 0, 0.15)))
        rig.runner.restart()
        rig.run(1.0)
        assert rig.thing("red_block").position_m == pytest.approx(
            block.moved((0, 0, lifted_m)).position_m, abs=0.002
        )
