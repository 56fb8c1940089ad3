"""What only trying an arm can tell: which links always touch, a home pose, and where it can work."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.models.cell import WorkArea
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.model import MARGIN_M, ArmModel
from robolab_ros.robots.tree import Tree

_SAMPLES = 1000
_ALWAYS = 0.9
# Where the gripper waits, pointing down, as shares of the reach: out from the base, and over the table.
_HOME_SPOTS = (
    *((0.47, 0.26), (0.47, 0.2), (0.4, 0.17), (0.6, 0.2), (0.47, 0.13), (0.3, 0.2)),
    # For an arm that points down only near the table.
    *((0.6, 0.13), (0.7, 0.13), (0.47, 0.08), (0.6, 0.08)),
)
_HOME_ROOM = 0.03
_HOME_GAP_M = 1.2 * MARGIN_M
# The corners of the part of the table that layouts use, ahead of the base and to its left, at a scale of 1.
_LAYOUT_M = tuple(itertools.product((0.32, 0.51), (-0.28, 0.0, 0.3)))
_LAYOUT_MIDDLE_M, _LAYOUT_NEAREST_M = 0.42, 0.25
# A layout of half the size is as bad as a gripper that leans by 7° more.
_UPRIGHT_RAD, _COST_PER_RAD = 0.05, 4.0


@dataclass(frozen=True)
class HomePose:
    angles: Floats
    heading_rad: float = 0.0
    """Which way the arm faces, from the way that it was tried."""
    flipped: bool = False
    """Whether the wrist is better centred with the tool frame turned half a turn."""
    points_down: bool = False


def draw(model: ArmModel, count: int = _SAMPLES) -> Floats:
    return np.random.default_rng(1).uniform(model.lower, model.upper, (count, len(model.lower)))


def reach_m(model: ArmModel) -> float:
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


def always_touching(tree: Tree, model: ArmModel) -> list[tuple[str, str]]:
    """Pairs nearly always within the margin, and those two joints apart that only graze or that nest."""
    pairs, rows = [], np.vstack([(model.lower + model.upper) / 2, draw(model)])
    for pair, gaps_m in model.link_gaps_m(rows, _HOME_GAP_M).items():
        paths = ({joint.name for joint in tree.above(link) if joint.moves} for link in pair)
        is_close_kin, near = len(set.symmetric_difference(*paths)) <= 2, gaps_m < _HOME_GAP_M
        always = near.mean() >= _ALWAYS and (pair[1] != "table" or is_close_kin)
        # A hull fills the fork of a wrist, so what turns in it seems to touch, even in mid range.
        nests = pair[1] != "table" and near[0] and near.mean() > 0.5
        if always or (is_close_kin and (nests or (near.any() and gaps_m.min() > 0))):
            pairs.append(pair)
    return pairs


def find_home(model: ArmModel, may_flip: bool) -> HomePose:
    """Elbow up and the joints near the middle of their ranges, with the gripper pointing down if it can."""
    middle, half = (model.lower + model.upper) / 2, np.minimum((model.upper - model.lower) / 2, math.pi)
    reach, mount_m = model.scale * 0.975, np.array(model.arm.mount_m)
    # An arm with no roll at its wrist may hold its fingers only across its own plane.
    turns = [0.0, *[math.pi] * may_flip, *(math.pi / 2, -math.pi / 2) * (len(middle) < 6)]
    nearly: list[tuple[float, HomePose]] = []
    for out, up in _HOME_SPOTS:
        found = []
        for heading, turn in itertools.product((0.0, math.pi / 2, -math.pi / 2, math.pi), turns):
            way = -np.array((math.cos(heading), math.sin(heading), 0.0))
            pose = Pose(tuple(mount_m + reach * (out * way + (0, 0, up)))).moved(
                turn_rad=(0.0, 0.0, heading + turn)
            )
            rows = np.vstack([model.inverse(pose, middle, attempt) for attempt in range(2)])
            rows = rows[model.is_clear(rows, None, _HOME_GAP_M)]
            heights_m = model.frames(rows)[:, 1:-1, 2, 3].mean(axis=1) - mount_m[2]
            # A base that carries a box or a plate leaves no room on that side.
            aside = 1.5 * bool(heading) + 50 * max(
                _base_extent_m(model, way) / model.scale - _LAYOUT_NEAREST_M, 0
            )
            aside += 0.01 if turn == math.pi else 3 * bool(turn)
            for row, height_m, error_m in zip(rows, heights_m, model.pose_errors_m(rows, pose), strict=True):
                off, tool = (row - middle) / half, model.tool_pose(row)
                cost, tilt = (
                    off @ off + 2 * off[0] ** 2 - 20 * height_m / reach + aside,
                    1 + tool.rotation[2, 2],
                )
                home = HomePose(row, heading, turn == math.pi, tilt < 0.01)
                roomy = (np.minimum(row - model.lower, model.upper - row) > _HOME_ROOM * half).all()
                if roomy and tool.is_near(pose, 1e-4, 0.01):
                    found.append((cost, home))
                elif error_m < 0.05 * reach:
                    nearly.append((cost + 20 * tilt, home))
        if found:
            return min(found, key=lambda each: each[0])[1]
    if nearly:
        return min(nearly, key=lambda each: each[0])[1]
    rows = draw(model)
    for row in rows[np.argsort((((rows - middle) / half) ** 2).sum(axis=1))]:
        if not model.obstacle(row[None], None, _HOME_GAP_M):
            return HomePose(row)
    touched = collision(model, middle, _HOME_GAP_M)
    raise InputError(f"it touches {touched} in every pose; if they may touch, list them under `touching`")


def _base_extent_m(model: ArmModel, way: Floats) -> float:
    corners_m = [shape.corners_m - model.arm.mount_m for shape in model.shapes() if not shape.frame]
    return max((float((each @ way).max()) for each in corners_m), default=0.0)


def work_area(model: ArmModel) -> WorkArea:
    """Where layouts go: as usual, or else smaller or shifted, to where the gripper can point down."""
    (x_m, y_m, z_m), home = model.arm.mount_m, np.array(model.arm.home)
    base_m = _base_extent_m(model, np.array((-1.0, 0.0, 0.0)))
    low_m = model.arm.gripper.fingertip_m + 2 * MARGIN_M

    def lean_rad(ahead_m: float, left_m: float, up_m: float) -> float:
        """The least that the gripper leans there. An arm with no roll at its wrist holds only one heading."""
        spot = Pose((x_m - ahead_m, y_m - left_m, z_m + up_m))
        headings_rad = math.atan2(left_m, ahead_m) + np.array((0, math.pi / 2, -math.pi / 2))
        rows = np.vstack([model.inverse(spot.moved(turn_rad=(0, 0, turn)), home) for turn in headings_rad])
        positions_m, rotations = model.tool_frames(rows)
        there = np.linalg.norm(positions_m - spot.position_m, axis=1) < 1e-3
        downs = -rotations[there, 2, 2][model.is_clear(rows[there], None, MARGIN_M / 2)]
        return math.acos(min(downs.max(initial=-1.0), 1.0))

    def worst_lean_rad(area: WorkArea, enough_rad: float) -> float:
        worst_rad = 0.0
        for up_m, corner in itertools.product((0.0, 0.08 * model.scale), _LAYOUT_M):
            ahead_m, left_m = np.multiply(area.spot_m(*corner), model.scale)
            # A hand that leans as it lifts can still grasp.
            worst_rad = max(worst_rad, lean_rad(ahead_m, left_m, low_m + up_m) * (0.5 if up_m else 1.0))
            if worst_rad > enough_rad:
                break
        return worst_rad

    best, least = WorkArea(), math.inf
    for cost, area in _work_areas():
        if cost < least and area.spot_m(_LAYOUT_NEAREST_M, 0.0)[0] * model.scale > base_m:
            worst_rad = worst_lean_rad(area, _UPRIGHT_RAD + (least - cost) / _COST_PER_RAD)
            cost += _COST_PER_RAD * max(worst_rad - _UPRIGHT_RAD, 0.0)
            best, least = (area, cost) if cost < least else (best, least)
    return best


def _work_areas() -> list[tuple[float, WorkArea]]:
    """The nearest to the usual one first."""
    areas = [
        (1 - share + abs(shift_m), WorkArea(share, round(shift_m + (1 - share) * _LAYOUT_MIDDLE_M, 3)))
        for share in (1.0, 0.85, 0.7, 0.55, 0.4)
        for shift_m in (np.arange(-6, 18) * 0.03).tolist()
    ]
    return sorted(areas, key=lambda each: each[0])


def collision(model: ArmModel, angles: Floats, within_m: float = MARGIN_M / 2) -> str:
    """The two links that are nearest, if they are that near."""
    gaps_m = model.link_gaps_m(angles[None], within_m)
    nearest = min(gaps_m, key=lambda pair: gaps_m[pair][0])
    return " with ".join(nearest) if gaps_m[nearest][0] < within_m else ""
