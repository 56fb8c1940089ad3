"""All of the actions that lies beneath control_msgs."""

import math

import numpy as np
import pytest

from harness.goals import Bench, path
from robolab_ros.errors import RefusedError
from robolab_ros.motion.actions import GroupAction, error_code, read_tolerances
from robolab_ros.motion.arrival import Tolerances
from robolab_ros.motion.executive import Waypoints
from robolab_ros.physics.arm import ArmSimulation
from robolab_ros.robots.crate_arm.controller import CrateArmController, CrateArmDrive


@pytest.fixture
def bench():
    drive = CrateArmDrive()
    drive.controller = CrateArmController()
    with Bench(ArmSimulation(), drive) as bench:
        bench.finished = []
        bench.arm, bench.gripper = (
            GroupAction(bench.goals, group, bench.finished.append) for group in drive.groups
        )
        yield bench


def turn(bench, to_rad, in_s, tolerances=None):
    waypoints = Waypoints(path([in_s], base=[to_rad]), velocities=np.zeros((1, 1)))
    return bench.arm.follow(lambda: waypoints, tolerances or Tolerances())


def test_the_actions_have_ros2_controllers_names(bench):
    assert bench.arm.name == "arm_controller/follow_joint_trajectory"
    assert bench.gripper.name == "gripper_controller/gripper_cmd"


def test_a_goal_gives_feedback_and_each_ending_its_error_code(bench):
    first = turn(bench, 1.0, 2.0)
    bench.run(1.0)
    desired, actual = bench.arm.progress(bench.simulation.joint_sample())
    assert desired[:, 0] == pytest.approx([0.5, 0.75], abs=1e-3) and actual == pytest.approx(
        desired, abs=0.02
    )
    bench.goals.cancel(second := turn(bench, 0.0, 2.0))
    bench.result(late := turn(bench, 3.0, 0.2, Tolerances(goal_time_s=0.1)))
    bench.result(last := turn(bench, 1.0, 1.0))
    codes = [(each.id, error_code(each)) for each in bench.finished]
    assert codes == [(first, -1), (second, 0), (late, -5), (last, 0)]


def test_an_arm_that_leaves_its_path_is_held_and_the_gripper_carries_on(bench):
    opening = bench.gripper.grip([0.6])
    rush = turn(bench, 3.0, 0.5, Tolerances(path={"base": (0.05, None)}))
    assert error_code(bench.result(rush)) == -4 and "base is" in bench.result(rush).reason
    state = bench.gripper.gripper_state(bench.simulation.joint_sample(), bench.result(opening).code)
    bench.run(1.0)
    assert state.reached_goal and not state.stalled
    assert bench.at("base") < 0.5 and bench.at("right_finger") == pytest.approx(-0.6, abs=0.002)


def test_a_gripper_told_to_pass_its_limit_has_not_closed_on_anything(bench):
    assert bench.result(bench.gripper.grip([-0.2])).state == "aborted"
    with pytest.raises(RefusedError, match="must be a number"):
        bench.gripper.grip([math.nan])


@pytest.mark.parametrize(
    ("waypoints", "words"),
    [
        (Waypoints(path([1], left_finger=[0.1])), "no joint of arm"),
        (Waypoints(path([1], base=[0.1]), velocities=np.ones((1, 1))), "velocities must be zero"),
        (Waypoints(path([], base=[])), "no points"),
        (Waypoints(path([1], base=[0.1]), 1.8e9), "use_sim_time"),
    ],
)
def test_an_invalid_goal_is_rejected_and_preempts_nothing(bench, waypoints, words):
    running = turn(bench, 0.2, 0.5)
    with pytest.raises(RefusedError, match=words):
        bench.arm.follow(lambda: waypoints, Tolerances())
    assert bench.result(running).state == "succeeded" and len(bench.finished) == 1


def test_a_tolerance_of_zero_is_the_default_and_of_minus_one_is_none():
    arm = CrateArmDrive.groups[0]
    read = read_tolerances([("base", 0.1, 0.0)], [("elbow", -1.0, 0.2)], 0.0, arm)
    assert read == Tolerances({"base": (0.1, None)}, {"elbow": (math.inf, 0.2)}, math.inf)
    for bad in (("base", -0.5, 0.0), ("base", math.nan, 0.0), ("knee", 0.1, 0.0)):
        with pytest.raises(RefusedError, match="tolerance"):
            read_tolerances([bad], [], 0.0, arm)
