"""Each ArmModel against PyBullet, which reads the same URDF by other means."""

import itertools

import numpy as np
import pybullet as bullet
import pytest
from scipy.optimize import nnls

from robolab_ros.errors import InputError
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.robots import arm_models, load_robot
from robolab_ros.robots.convex import separation


@pytest.fixture(scope="module", params=[5, 6, 7, "so101", "panda", "ur5", "built-in"])
def cell(request, cells):
    return cells.get(request.param) or load_robot(request.param.replace("built-in", ""))


@pytest.fixture(scope="module")
def model(cell):
    return arm_models(cell)["right"]


class Posed:
    def __init__(self, cell, path):
        path.write_text(cell.urdf)
        self.cell, self.on = cell, {"physicsClientId": bullet.connect(bullet.DIRECT)}
        flags = bullet.URDF_IGNORE_VISUAL_SHAPES | bullet.URDF_USE_IMPLICIT_CYLINDER
        flags |= bullet.URDF_USE_INERTIA_FROM_FILE
        self.body = bullet.loadURDF(str(path), useFixedBase=True, flags=flags, **self.on)
        infos = [
            bullet.getJointInfo(self.body, n, **self.on)
            for n in range(bullet.getNumJoints(self.body, **self.on))
        ]
        self.moving = [info[1].decode() for info in infos if info[2] != bullet.JOINT_FIXED]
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


def test_gravity_and_the_mass_matrix_agree_with_pybullet(model, posed):
    own = [posed.moving.index(name) for name in model.arm.joints]
    bullet.setGravity(0, 0, -9.81, **posed.on)
    for angles in draw(model, 3):
        posed.put(model.arm, angles)
        at = [bullet.getJointState(posed.body, posed.joints[name], **posed.on)[0] for name in posed.moving]
        still = [0.0] * len(at)
        efforts = np.array(bullet.calculateInverseDynamics(posed.body, at, still, still, **posed.on))
        matrix = np.array(bullet.calculateMassMatrix(posed.body, at, **posed.on))
        assert model.gravity(angles) == pytest.approx(efforts[own], abs=1e-4)
        assert model.mass_matrix(angles) == pytest.approx(matrix[np.ix_(own, own)], abs=1e-4)


def test_the_slopes_of_the_gaps_match_finite_differences(cell, model):
    rows, other = draw(model, 30), np.array(model.arm.home) if len(cell.arms) > 1 else None
    for angles in rows[model.is_clear(rows, other, 0.005)][:4]:
        gaps_m, slopes, _ = model.distances(angles, other, 5.0)
        nudged_m = [model.distances(row, other, 5.0)[0] for row in angles + 1e-4 * np.eye(len(angles))]
        # Between parallel faces a gap has a kink, and no one slope.
        assert (np.abs(slopes - (nudged_m - gaps_m).T / 1e-4) < 0.03).mean() > 0.97


def test_whatever_the_model_calls_clear_is_clear(cell, model, posed):
    """Along paths, so that the bounds which spare most of the exact distances are at work."""
    rows = np.vstack([np.linspace(*ends, 8) for ends in draw(model, 24).reshape(12, 2, -1)])
    others = None
    if len(cell.arms) > 1:
        # Drawn near to each other on purpose, so that they often meet.
        rows[::2, :3], others = (
            np.random.default_rng(3).normal((1.5, 0.2, 2.0), 0.15, (48, 3)),
            draw(model, 96, 1),
        )
        others[::2, :3] = rows[::2, :3]
    clear, rng, touched = model.is_clear(rows, others, 0.0025), np.random.default_rng(2), 0
    pairs = list(model.link_gaps_m(rows[:1], 0.0))
    for index, angles in enumerate(rows):
        other = None if others is None else others[index]
        assert clear[index] == (not model.obstacle(angles[None], other, 0.0025))
        posed.put(model.arm, angles, rng.random())
        if other is not None:
            posed.put(cell.arms["left"], other)
        least_m = min(posed.gap_m(*pair) for pair in pairs)
        assert not clear[index] or least_m > 0
        touched += least_m <= 0
    assert touched > 5 and clear.sum() > 5


def test_no_answer_depends_on_what_was_asked_before(cell, model):
    path = np.linspace(*draw(model, 2, 5), 40)
    other = path[::-1] if len(cell.arms) > 1 else None
    along = model.is_clear(path, other, 0.03)
    for index in np.random.default_rng(0).permutation(40)[:6]:
        fresh, beside = arm_models(cell)["right"], None if other is None else other[index]
        assert fresh.is_clear(path[index, None], beside, 0.03) == along[index]
        answers = (each.distances(path[index], beside, 0.06) for each in (model, fresh))
        assert all(map(np.array_equal, *answers))


def test_angles_of_the_wrong_shape_are_refused(model):
    for ask in (
        model.jacobian,
        model.gravity,
        model.tool_frames,
        lambda row: model.is_clear(row[None], None, 0),
    ):
        with pytest.raises(InputError, match=f"{len(model.lower)} angles"):
            ask(np.zeros(3))


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_an_angle_that_is_not_finite_is_refused_and_never_clear(model, bad):
    home = np.array(model.arm.home)
    wrong = np.append(home[:-1], bad)
    rows = np.array([home, wrong])
    for ask in (
        lambda: model.is_clear(rows, None, 0),
        lambda: model.is_clear(home[None], wrong, 0),
        lambda: model.obstacle(rows, None, 0, leaving=True),
        lambda: model.link_gaps_m(rows, 0.1),
        lambda: model.distances(wrong, None, 0.1),
        lambda: Surroundings(model, ()).gaps_m(rows, 0.1),
    ):
        with pytest.raises(InputError, match="NaN or infinite"):
            ask()
    assert model.is_clear(home[None], None, 0).all()


def test_gjk_agrees_with_least_squares():
    """Boxes, flat and thin shapes among them, since those make its simplices degenerate."""
    rng, here = np.random.default_rng(0), np.eye(4)
    box = np.array(list(itertools.product((-0.1, 0.1), repeat=3)))
    for _ in range(150):
        a, b = (
            (box if rng.random() < 0.5 else rng.normal(0, 0.1, (rng.integers(1, 9), 3)))
            * (rng.random(3) > 0.2)
            + rng.integers(-3, 4, 3) * 0.05
            for _ in "ab"
        )
        differences = (a[:, None] - b).reshape(-1, 3)
        # The last row holds the weights to a sum of one.
        weights = nnls(np.vstack([differences.T, np.ones(len(differences))]), np.eye(4)[3], maxiter=9999)[0]
        gap_m = np.linalg.norm(weights @ differences) / weights.sum()
        with np.errstate(all="ignore"):
            assert separation(a, here, b, here, np.inf)[0] == pytest.approx(gap_m, abs=1e-6)
