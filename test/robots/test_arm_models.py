"""Each ArmModel against PyBullet, which reads the same URDF by other means."""

import numpy as np
import pytest

from robolab_ros.models.cell import builtin_cell
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.physics.engine import bullet
from robolab_ros.robots import load_robot
from robolab_ros.robots.table_arm.model import arm_models

FROM_FILES = (5, 6, 7, "so101", "panda", "ur5")


@pytest.fixture(scope="module", params=[*FROM_FILES, "built-in"])
def cell(request, cells):
    return (
        builtin_cell(1)
        if request.param == "built-in"
        else cells.get(request.param) or load_robot(request.param)
    )


@pytest.fixture(scope="module")
def model(cell):
    return arm_models(cell)["right"]


class Posed:
    def __init__(self, cell, path):
        path.write_text(cell.urdf)
        self.cell, self.on = cell, {"physicsClientId": bullet.connect(bullet.DIRECT)}
        flags = bullet.URDF_IGNORE_VISUAL_SHAPES | bullet.URDF_USE_IMPLICIT_CYLINDER
        self.body = bullet.loadURDF(str(path), useFixedBase=True, flags=flags, **self.on)
        infos = [
            bullet.getJointInfo(self.body, n, **self.on)
            for n in range(bullet.getNumJoints(self.body, **self.on))
        ]
        self.joints, self.links = ({info[at].decode(): info[0] for info in infos} for at in (1, 12))

    def put(self, arm, angles, opening=1.0):
        for name, value in zip(
            arm.joints + arm.gripper.joints, [*angles, *arm.gripper.positions(opening)], strict=True
        ):
            bullet.resetJointState(self.body, self.joints[name], value, **self.on)

    def pose(self, link):
        return Pose(
            *bullet.getLinkState(self.body, self.links[link], computeForwardKinematics=1, **self.on)[4:6]
        )

    def gap_m(self, first, second):
        points = bullet.getClosestPoints(
            self.body, self.body, 0.05, self.links[first], self.links[second], **self.on
        )
        return min((point[8] for point in points), default=0.05)


@pytest.fixture(scope="module")
def posed(cell, tmp_path_factory):
    world = Posed(cell, tmp_path_factory.mktemp("posed") / "cell.urdf")
    yield world
    bullet.disconnect(**world.on)


def draw(model, count, seed=0):
    return np.random.default_rng(seed).uniform(model.lower, model.upper, (count, len(model.lower)))


def test_forward_kinematics_agree_with_pybullet(model, posed):
    rows = draw(model, 50)
    for angles, position_m, rotation in zip(rows, *model.tool_frames(rows), strict=True):
        posed.put(model.arm, angles)
        for pose in (model.tool_pose(angles), Pose.from_matrix(position_m, rotation)):
            assert pose.is_near(posed.pose(model.arm.tool_link), 1e-5, 1e-5)


def test_the_jacobian_matches_finite_differences(model):
    for angles in draw(model, 5):
        position_m, rotation, jacobian = model.jacobian(angles)
        positions_m, rotations = model.tool_frames(angles + 1e-7 * np.eye(len(angles)))
        moves = np.hstack(
            [positions_m - position_m, [rotation_vector(each @ rotation.T) for each in rotations]]
        )
        assert jacobian == pytest.approx(moves.T / 1e-7, abs=1e-5)


def test_the_inverse_holds_the_pose_that_it_was_given(model):
    for angles in draw(model, 20):
        pose, home = model.tool_pose(angles), np.array(model.arm.home)
        ways = np.vstack([model.inverse(pose, home, attempt) for attempt in range(2)])
        assert (ways >= model.lower).all() and (ways <= model.upper).all()
        assert model.tool_pose(ways[model.pose_errors_m(ways, pose).argmin()]).is_near(pose, 1e-4, 2e-3)


def test_the_slopes_of_the_gaps_match_finite_differences(model):
    rows = draw(model, 30)
    for angles in rows[model.is_clear(rows, None, 0.005)][:4]:
        gaps_m, slopes, _ = model.distances(angles, None, 5.0)
        nudged_m = np.array(
            [model.distances(row, None, 5.0)[0] for row in angles + 1e-4 * np.eye(len(angles))]
        )
        # Between parallel faces a gap has a kink, and no one slope.
        assert (np.abs(slopes - (nudged_m - gaps_m).T / 1e-4) < 0.03).mean() > 0.97


@pytest.mark.parametrize("cell", FROM_FILES, indirect=True, scope="module")
def test_whatever_the_model_calls_clear_is_clear(cell, model, posed):
    """Along paths, so that the bounds which spare most of the exact distances are at work."""
    rows = np.vstack([np.linspace(*ends, 12) for ends in draw(model, 24).reshape(12, 2, -1)])
    others = draw(model, len(rows), 1) if len(cell.arms) > 1 else None
    clear, rng, touched = model.is_clear(rows, others, 0.0025), np.random.default_rng(2), 0
    for index, angles in enumerate(rows):
        other = None if others is None else others[index]
        assert clear[index] == (not model.obstacle(angles[None], other, 0.0025))
        posed.put(model.arm, angles, rng.random())
        if other is not None:
            posed.put(cell.arms["left"], other)
        least_m = min(posed.gap_m(*pair) for pair in set(model.gaps.links))
        assert not clear[index] or least_m > 0
        touched += least_m <= 0
    assert touched > 5 and clear.sum() > 5
