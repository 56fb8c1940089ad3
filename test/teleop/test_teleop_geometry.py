"""Kinematics and clearances against PyBullet, which reads the same URDF by other means."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from robolab_ros.errors import RefusedError
from robolab_ros.models import dual_arms as model
from robolab_ros.motion.pose import Pose, rotation_matrix, rotation_vector
from robolab_ros.physics.engine import Engine, bullet
from robolab_ros.robots.table_arm import clearance, kinematics
from robolab_ros.robots.table_arm.kinematics import LOWER_RAD, UPPER_RAD, skeleton, tool_pose
from robolab_ros.robots.table_arm.model import BuiltinArm

both_sides = pytest.mark.parametrize("side", model.SIDES)


def draw(count, seed=0):
    return np.random.default_rng(seed).uniform(LOWER_RAD, UPPER_RAD, (count, 6))


class Posed:
    def __init__(self):
        self.engine = Engine(0.005, 10)
        self.body = self.engine.load(model.dual_arms().to_urdf(), flags=bullet.URDF_USE_SELF_COLLISION)
        self.world = {"physicsClientId": self.engine.client}

    def put(self, side, angles_rad, travel_m=0.04):
        for name, position in zip(model.joint_names(side), (*angles_rad, travel_m, travel_m), strict=True):
            bullet.resetJointState(self.body.id, self.body.joints[name], position, **self.world)

    def frame(self, link):
        state = bullet.getLinkState(
            self.body.id, self.body.links[link], computeForwardKinematics=1, **self.world
        )
        return Pose(*state[4:6])

    def touching(self):
        bullet.performCollisionDetection(**self.world)
        names = {index: name for name, index in self.body.links.items()}
        pairs = [(names[p[3]], names[p[4]]) for p in bullet.getContactPoints(**self.world) if p[8] < -1e-4]
        return [
            pair for pair in pairs if not all("finger" in name for name in pair) or pair[0][0] != pair[1][0]
        ]


@pytest.fixture(scope="module")
def posed():
    world = Posed()
    yield world
    world.engine.close()


def test_the_arms_stand_mirrored_on_the_table_in_their_colours(posed):
    assert posed.frame("left_base").position_m == pytest.approx((0.3, 0.4, 0.8))
    assert posed.frame("right_base").position_m == pytest.approx((0.3, -0.4, 0.8))
    links = {link.name: link for link in model.dual_arms().links}
    for side, color in (("left", "blue"), ("right", "orange")):
        assert f"{color}_paint" in {part.material.name for part in links[f"{side}_upper_arm"].parts}
    for angles in draw(20):
        left, right = (tool_pose(side, angles) for side in model.SIDES)
        assert np.multiply(left.position_m, (1, -1, 1)) == pytest.approx(right.position_m)
        assert left.rotation[:, 2] * (1, -1, 1) == pytest.approx(right.rotation[:, 2])


@both_sides
def test_forward_kinematics_agree_with_the_urdf(posed, side):
    for angles in draw(50):
        posed.put(side, angles)
        assert tool_pose(side, angles).is_near(posed.frame(f"{side}_tool"), 1e-5, 1e-5)


@both_sides
def test_the_inverse_finds_the_angles_that_a_pose_came_from(side):
    for angles in draw(300):
        ways = kinematics.inverse(side, tool_pose(side, angles), np.zeros(6))
        assert np.abs(ways - angles).max(axis=1).min() < 1e-6


def test_at_a_singularity_the_inverse_keeps_the_free_joint():
    angles = np.array([0.2, 0.5, 1.0, 0.7, 0.0, -0.4])
    ways = kinematics.inverse("right", tool_pose("right", angles), angles)
    assert np.abs(ways - angles).max(axis=1).min() < 1e-6


@both_sides
def test_over_the_table_the_wrist_gives_most_orientations_and_all_that_point_down(side):
    turns = Rotation.random(200, np.random.default_rng(1)).as_quat()
    poses = [Pose((-0.05, 0.15 * model.MIRROR[side], 1.1), tuple(turn)) for turn in turns]
    held = [
        BuiltinArm(side).pose_errors_m(kinematics.inverse(side, pose, np.zeros(6)), pose).min() < 1e-6
        for pose in poses
    ]
    assert np.mean(held) > 0.65
    assert all(ok for ok, pose in zip(held, poses, strict=True) if pose.rotation[2, 2] < -0.5)


def test_whatever_the_capsules_call_clear_is_clear(posed):
    """Near poses are drawn on purpose, so that many of them do collide."""
    rng, seen = np.random.default_rng(2), {True: 0, False: 0}
    for left, right in zip(draw(1500, 3), draw(1500, 4), strict=True):
        if rng.random() < 0.7:
            left[:3], right[:3] = rng.normal((1.5, 0.2, 2.0), 0.15, (2, 3))
        rows = skeleton("left", left), skeleton("right", right)
        clear = bool(min(clearance.gaps_m(*rows).min(), clearance.gaps_m(*rows[::-1]).min()) > 0)
        posed.put("left", left, rng.uniform(0, 0.04))
        posed.put("right", right, rng.uniform(0, 0.04))
        touching = posed.touching()
        assert not (clear and touching), touching
        seen[clear] += clear or bool(touching)
    assert min(seen.values()) > 200


def test_the_slopes_of_the_gaps_match_finite_differences():
    other = skeleton("right", np.array([1.4, 0.3, 1.9, 0.3, 0.5, 0.2]))
    for angles in draw(10):
        gaps_m, slopes, _ = clearance.gaps_and_slopes("left", skeleton("left", angles), other, math.inf)
        nudged_m = clearance.gaps_m(skeleton("left", angles + 1e-7 * np.eye(6)), other)
        assert slopes == pytest.approx((nudged_m - gaps_m).T / 1e-7, abs=1e-3)


def test_rotation_vectors_agree_with_scipy():
    for turn in (*Rotation.random(50, np.random.default_rng(0)), Rotation.from_rotvec((0, math.pi, 0))):
        assert rotation_matrix(turn.as_rotvec()) == pytest.approx(turn.as_matrix(), abs=1e-9)
        assert rotation_matrix(rotation_vector(turn.as_matrix())) == pytest.approx(turn.as_matrix(), abs=1e-9)
        assert Pose((0, 0, 0), tuple(3 * turn.as_quat())).rotation == pytest.approx(
            turn.as_matrix(), abs=1e-9
        )


@pytest.mark.parametrize(
    ("position", "orientation", "reason"),
    [
        ((math.nan, 0, 1), (1, 0, 0, 0), "NaN"),
        ((0, 0, 1), (0, 0, 0, 0), "not a rotation"),
        ((0, 0, 1e200), (1, 0, 0, 0), "in metres"),
        ((0, 0), (1, 0, 0, 0), "3 numbers"),
    ],
)
def test_a_malformed_pose_is_refused(position, orientation, reason):
    with pytest.raises(RefusedError, match=reason):
        Pose(position, orientation)
