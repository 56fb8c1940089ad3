"""What is particular to the lab's own arms. test_arm_models.py holds them to the seam's contract."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from robolab_ros.models import dual_arms
from robolab_ros.motion.pose import Pose
from robolab_ros.robots import arm_models, load_robot

both_sides = pytest.mark.parametrize("side", dual_arms.SIDES)


@pytest.fixture(scope="module")
def arms():
    return arm_models(load_robot())


def draw(arm, count):
    return np.random.default_rng(0).uniform(arm.lower, arm.upper, (count, 6))


def test_the_arms_stand_mirrored_on_the_table_in_their_colours(arms):
    links = {link.name: link for link in dual_arms.dual_arms().links}
    for side, y_m, color in (("left", 0.4, "blue"), ("right", -0.4, "orange")):
        assert arms[side].frames(np.zeros((1, 6)))[0, 1, :3, 3] == pytest.approx((0.3, y_m, 1.0))
        assert f"{color}_paint" in {part.material.name for part in links[f"{side}_upper_arm"].parts}
    for angles in draw(arms["left"], 20):
        left, right = (arm.tool_pose(angles) for arm in arms.values())
        assert np.multiply(left.position_m, (1, -1, 1)) == pytest.approx(right.position_m, abs=1e-6)
        assert left.rotation[:, 2] * (1, -1, 1) == pytest.approx(right.rotation[:, 2], abs=1e-6)


@both_sides
def test_the_inverse_finds_the_angles_that_a_pose_came_from(arms, side):
    arm = arms[side]
    for angles in draw(arm, 300):
        assert np.abs(arm.inverse(arm.tool_pose(angles), np.zeros(6)) - angles).max(axis=1).min() < 1e-6


def test_at_a_singularity_the_inverse_keeps_the_free_joint(arms):
    arm, angles = arms["right"], np.array([0.2, 0.5, 1.0, 0.7, 0.0, -0.4])
    assert np.abs(arm.inverse(arm.tool_pose(angles), angles) - angles).max(axis=1).min() < 1e-6


@both_sides
def test_over_the_table_the_wrist_gives_most_orientations_and_all_that_point_down(arms, side):
    arm, turns = arms[side], Rotation.random(200, np.random.default_rng(1)).as_quat()
    poses = [Pose((-0.05, 0.15 * dual_arms.MIRROR[side], 1.1), tuple(turn)) for turn in turns]
    held = [arm.pose_errors_m(arm.inverse(pose, np.zeros(6)), pose).min() < 1e-6 for pose in poses]
    assert np.mean(held) > 0.65
    assert all(ok for ok, pose in zip(held, poses, strict=True) if pose.rotation[2, 2] < -0.5)
