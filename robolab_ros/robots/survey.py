"""What only trying an arm can tell: which links always touch, a home pose, and how hard it can accelerate."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.model import MARGIN_M
from robolab_ros.robots.tree import Tree
from robolab_ros.robots.urdf_arm import UrdfArm

_SAMPLES = 1000
_ALWAYS = 0.9
# Where the gripper waits, pointing down, as shares of the reach: out from the base, and over the table.
_HOME_SPOTS = ((0.47, 0.26), (0.47, 0.2), (0.4, 0.17), (0.6, 0.2), (0.47, 0.13), (0.3, 0.2))
_HOME_ROOM = 0.03


@dataclass(frozen=True)
class HomePose:
    angles: Floats
    heading_rad: float = 0.0
    """Which way the arm faces, from the way that it was tried."""
    flipped: bool = False
    """Whether the wrist is better centred with the tool frame turned half a turn."""
    points_down: bool = False


def draw(model: UrdfArm, count: int = _SAMPLES) -> Floats:
    return np.random.default_rng(1).uniform(model.lower, model.upper, (count, len(model.lower)))


def reach_m(model: UrdfArm) -> float:
    """The farthest that the tool gets from the first axis, by climbing from the best of some samples."""

    def radii_m(rows: Floats) -> Floats:
        out_m: Floats = np.linalg.norm((model.tool_frames(rows)[0] - model.arm.mount_m)[:, :2], axis=1)
        return out_m

    rows, rng = draw(model), np.random.default_rng(2)
    for spread in np.geomspace(0.8, 0.003, 30):
        best = rows[radii_m(rows).argmax()]
        rows = np.clip(
            best + spread * rng.normal(size=(200, len(best))) * (np.arange(200) > 0)[:, None],
            model.lower,
            model.upper,
        )
    return round(float(radii_m(rows).max()), 4)


def neighbours(tree: Tree, solid: list[str], palm: str) -> list[tuple[str, str]]:
    """The pairs of `solid` links parted by one joint at most, by the gripper's, or by a bare link."""
    solid_bodies = {_body_of(tree, link) for link in solid}
    pairs = []
    for pair in itertools.combinations(solid, 2):
        first, second = ([j.child for j in tree.above(link) if j.moves] for link in pair)
        shared = [body for body in first if body in second]
        between = {*first[len(shared) :], *second[len(shared) :], (shared or [tree.root])[-1]}
        between -= {_body_of(tree, link) for link in pair}
        if palm in shared or (not between & solid_bodies and len(between) <= 1):
            pairs.append(pair)
    return pairs


def _body_of(tree: Tree, link: str) -> str:
    return next((joint.child for joint in reversed(tree.above(link)) if joint.moves), tree.root)


def always_touching(tree: Tree, model: UrdfArm) -> list[tuple[str, str]]:
    """Pairs nearly always within the margin, and those two joints apart that graze but never meet."""
    pairs = []
    for pair, least_m in model.link_gaps_m(draw(model), MARGIN_M).items():
        paths = ({joint.name for joint in tree.above(link) if joint.moves} for link in pair)
        joints = len(set.symmetric_difference(*paths))
        near = (least_m < MARGIN_M).mean()
        if (near >= _ALWAYS and (pair[1] != "table" or joints <= 2)) or (
            near and joints <= 2 and least_m.min() > 0
        ):
            pairs.append(pair)
    return pairs


def find_home(model: UrdfArm, may_flip: bool) -> HomePose:
    """Elbow up and the joints near the middle of their ranges, with the gripper pointing down if it can."""
    middle, half = (model.lower + model.upper) / 2, np.minimum((model.upper - model.lower) / 2, math.pi)
    reach, (x_m, y_m, z_m) = model.scale * 0.975, model.arm.mount_m
    nearly: list[tuple[float, HomePose]] = []
    for out, up in _HOME_SPOTS:
        found = []
        for quarter, flipped in itertools.product((0, 1, -1, 2), (False, True)[: 1 + may_flip]):
            heading = quarter * math.pi / 2
            spot = (
                x_m - out * reach * math.cos(heading),
                y_m - out * reach * math.sin(heading),
                z_m + up * reach,
            )
            pose = Pose(spot).moved(turn_rad=(0.0, 0.0, heading + math.pi * flipped))
            rows = np.vstack([model.inverse(pose, middle, attempt) for attempt in range(2)])
            heights_m = model.frames(rows)[:, 1:-1, 2, 3].mean(axis=1) - z_m
            for row, height_m, error_m in zip(rows, heights_m, model.pose_errors_m(rows, pose), strict=True):
                if model.obstacle(row[None], None, 1.2 * MARGIN_M):
                    continue
                off = (row - middle) / half
                cost = (
                    off @ off + 2 * off[0] ** 2 - 20 * height_m / reach + 1.5 * bool(quarter) + 0.01 * flipped
                )
                roomy = (np.minimum(row - model.lower, model.upper - row) > _HOME_ROOM * half).all()
                if roomy and model.tool_pose(row).is_near(pose, 1e-4, 0.01):
                    found.append((cost, HomePose(row, heading, flipped, True)))
                elif error_m < 0.05 * reach:
                    tilt = 1 + model.tool_pose(row).rotation[2, 2]
                    nearly.append((cost + 20 * tilt, HomePose(row, heading, flipped, tilt < 0.01)))
        if found:
            return min(found, key=lambda each: each[0])[1]
    if nearly:
        return min(nearly, key=lambda each: each[0])[1]
    rows = draw(model)
    for row in rows[np.argsort((((rows - middle) / half) ** 2).sum(axis=1))]:
        if not model.obstacle(row[None], None, 1.2 * MARGIN_M):
            return HomePose(row)
    raise InputError(
        f"it touches {collision(model, middle)} in every pose; if they may touch, list them under `touching`"
    )


def collision(model: UrdfArm, angles: Floats) -> str:
    """The two links that are nearest, if they are within half the margin."""
    gaps_m = model.link_gaps_m(angles[None], MARGIN_M / 2)
    nearest = min(gaps_m, key=lambda pair: gaps_m[pair][0])
    return " with ".join(nearest) if gaps_m[nearest][0] < MARGIN_M / 2 else ""


def loads(model: UrdfArm) -> tuple[Floats, Floats]:
    """The most effort that each joint needs against gravity, and for a unit acceleration of all."""
    rows = draw(model, 300)
    weights = np.abs([model.gravity(angles) for angles in rows])
    inertias = np.abs([model.mass_matrix(angles) for angles in rows]).sum(axis=2)
    return weights.max(axis=0), inertias.max(axis=0)
