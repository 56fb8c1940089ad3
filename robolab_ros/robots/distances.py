"""Gaps between an arm's convex shapes and the table, its own links and the other arm, as compiled loops.

A control step asks about hundreds of pairs at dozens of configurations. GJK runs only where two cheap lower
bounds both fail: a gap that is already known less the most that the joints can have closed it since
(conservative advancement), and the gap between bounding spheres. The bounds change no answer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.compiled import compiled, inlined, jitable
from robolab_ros.errors import InputError
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.robots.convex import PRECISION_M, farthest, separation
from robolab_ros.robots.kinematics import (
    Records,
    add_jacobian,
    column,
    dot,
    minus,
    moved,
    place,
    times,
    vector,
)

Obstacle = Literal["", "other_arm", "itself", "table"]
OBSTACLES: tuple[Obstacle, ...] = get_args(Obstacle)

_OTHER_ARM, _ITSELF, _TABLE = range(1, 4)
# Where a bound leaves less than this to spare, a better one now saves many rows later.
_SPARE_M = 0.01
_SHAPE = np.dtype(
    [("frame", int), ("start", int), ("stop", int), ("centre_m", float, (3,)), ("bound_m", float)], align=True
)
_PAIR = np.dtype(
    [
        ("obstacle", int),
        ("first", int),
        ("second", int),
        ("radii_m", float),
        # A lower bound on the gap at `Pairs.known_at`, and where GJK last found the first shape nearest.
        ("known_m", float),
        ("normal", float, (3,)),
        ("point_m", float, (3,)),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Shape:
    """All that lies within `radius_m` of the hull of some corners. So two corners make a capsule."""

    link: str
    frame: int
    """Which of the arm's frames carries it, and holds its corners."""
    corners_m: Floats
    radius_m: float = 0.0

    def ball(self) -> tuple[Floats, float]:
        """The centre and radius of a sphere around it."""
        centre_m = (self.corners_m.min(axis=0) + self.corners_m.max(axis=0)) / 2
        return centre_m, float(np.linalg.norm(self.corners_m - centre_m, axis=1).max()) + self.radius_m


class Pairs(NamedTuple):
    """The pairs of shapes that must keep apart, and their known gaps. It is for one thread at a time."""

    chain: Records
    """This arm's joints, then the other's."""
    shapes: Records
    corners_m: Floats
    pairs: Records
    closing_m: Floats
    """For each pair, the most that one unit of each angle can close its gap."""
    known_at: Floats


def make_pairs(
    chain: Records,
    shapes: Sequence[Shape],
    levers_m: Floats,
    pairs: Sequence[tuple[Obstacle, int, int]],
    padding_m: float,
) -> Pairs:
    """`levers_m` is how far each joint moves each shape.

    The pairs with the other arm come first. A pair with the table names its shape twice.
    """
    packed, start = np.zeros(len(shapes), _SHAPE), 0
    for index, shape in enumerate(shapes):
        centre_m, ball_m = shape.ball()
        packed[index] = shape.frame, start, start + len(shape.corners_m), centre_m, ball_m - shape.radius_m
        start += len(shape.corners_m)
    records = np.zeros(len(pairs), _PAIR)
    records["obstacle"], records["first"], records["second"] = np.transpose(
        [(OBSTACLES.index(obstacle), first, second) for obstacle, first, second in pairs]
    )
    first, second, both = records["first"], records["second"], records["obstacle"] != _TABLE
    radii_m = np.array([shape.radius_m for shape in shapes])
    records["radii_m"], records["known_m"] = radii_m[first] + both * radii_m[second] + padding_m, -math.inf
    mine_m, theirs_m = levers_m[first], both[:, None] * levers_m[second]
    # A joint that carries both shapes of a pair cannot change their gap.
    closing_m = np.where((mine_m > 0) & (theirs_m > 0), 0.0, mine_m + theirs_m) @ gearing(chain)
    corners_m = np.ascontiguousarray(np.vstack([shape.corners_m for shape in shapes]), float)
    return Pairs(chain, packed, corners_m, records, closing_m, np.zeros(closing_m.shape[1]))


def gearing(chain: Records) -> Floats:
    """How far each joint moves for one unit of each angle."""
    matrix: Floats = np.abs(chain["multiplier"])[:, None] * np.eye(chain["column"].max() + 1)[chain["column"]]
    return matrix


@jitable
def require_finite(rows: Floats) -> None:
    """A gap of NaN is under no margin, so it would read as clear."""
    for row in range(rows.shape[0]):
        for angle in range(rows.shape[1]):
            if not math.isfinite(rows[row, angle]):
                raise InputError("a joint's angle is NaN or infinite")


@inlined
def _sphere_gap_m(obstacle: int, first: Records, second: Records, frames: Floats) -> float:
    centre_m = moved(frames[first["frame"]], vector(first["centre_m"]))
    if obstacle == _TABLE:
        return float(centre_m[2] - TABLE_HEIGHT_M - first["bound_m"])
    line_m = minus(centre_m, moved(frames[second["frame"]], vector(second["centre_m"])))
    return float(math.sqrt(dot(line_m, line_m)) - first["bound_m"] - second["bound_m"])


@jitable
def _hull_gap_m(
    pair: Records, first: Records, second: Records, corners_m: Floats, frames: Floats, enough_m: float
) -> float:
    """Exact under `enough_m`, and a lower bound above it."""
    frame_a, corners_a = frames[first["frame"]], corners_m[first["start"] : first["stop"]]
    frame_b, corners_b = frames[second["frame"]], corners_m[second["start"] : second["stop"]]
    normal = (0.0, 0.0, 1.0) if pair["obstacle"] == _TABLE else vector(pair["normal"])
    point_m = farthest(corners_a, frame_a, times(-1.0, normal))
    gap_m = point_m[2] - TABLE_HEIGHT_M
    if pair["obstacle"] != _TABLE:
        # The plane that parted them the last time mostly still does.
        gap_m = dot(normal, minus(point_m, farthest(corners_b, frame_b, normal)))
        if gap_m <= enough_m:
            gap_m, normal, point_m = separation(corners_a, frame_a, corners_b, frame_b, enough_m + _SPARE_M)
    for axis in range(3):
        pair["normal"][axis], pair["point_m"][axis] = normal[axis], point_m[axis]
    return gap_m


@jitable
def _joined(known_at: Floats, rows: Floats, other: Floats) -> Floats:
    """Both arms' angles side by side, after those at which the gaps are known. An absent arm stays there."""
    path, count = np.empty((len(rows) + 1, len(known_at))), rows.shape[1]
    for row in range(len(path)):
        for angle in range(len(known_at)):
            path[row, angle] = known_at[angle]
            if row and angle < count:
                path[row, angle] = rows[row - 1, angle]
            elif row and len(other):
                path[row, angle] = other[min(row, len(other)) - 1, angle - count]
    return path


@jitable
def _advance(
    pairs: Pairs, rows: Floats, other: Floats, within_m: float, leaving: bool, gaps_m: Floats
) -> tuple[int, Floats]:
    """The first obstacle within `within_m` of any row, and the frames of the rows that had to be placed.

    If `gaps_m` has rows, it goes on past obstacles, and writes each such gap there.
    """
    require_finite(rows)
    require_finite(other)
    chain, shapes, corners_m, records, closing_m, known_at = pairs
    path = _joined(known_at, rows, other)
    frames, placed = np.empty((len(path), len(chain) + 1, 4, 4)), np.zeros(len(path))
    if not len(rows):
        return 0, frames
    shifts, spans, own = np.empty(len(known_at)), np.zeros(len(known_at)), 0
    for joint in chain:
        own += joint["column"] < rows.shape[1]
    for angle in range(len(known_at)):
        shifts[angle], known_at[angle] = abs(path[1, angle] - known_at[angle]), path[1, angle]
        for row in range(2, len(path)):
            spans[angle] = max(spans[angle], abs(path[row, angle] - path[1, angle]))
    found = 0
    for index in range(len(records)):
        pair, lost_m, most_m = records[index], 0.0, 0.0
        for angle in range(len(known_at)):
            lost_m += closing_m[index, angle] * shifts[angle]
            most_m += closing_m[index, angle] * spans[angle]
        pair["known_m"] -= lost_m
        if (
            found
            or pair["known_m"] - most_m >= within_m
            or (pair["obstacle"] == _OTHER_ARM and not len(other))
        ):
            continue
        first, second = shapes[pair["first"]], shapes[pair["second"]]
        # The first row is always measured. A fresh gap there spares this pair in the calls that follow.
        gap_m, since, floor_m = -math.inf, 1, within_m
        for row in range(1, len(path)):
            lost_m = 0.0
            for angle in range(len(known_at)):
                lost_m += closing_m[index, angle] * abs(path[row, angle] - path[since, angle])
            if gap_m - lost_m >= floor_m:
                continue
            if not placed[row]:
                # Only the pairs with the other arm need its frames, and they come first.
                place(chain if pair["obstacle"] == _OTHER_ARM else chain[:own], path[row], frames[row])
                placed[row] = 1.0
            gap_m, enough_m = (
                _sphere_gap_m(pair["obstacle"], first, second, frames[row]),
                within_m + pair["radii_m"],
            )
            if gap_m < enough_m + _SPARE_M:
                gap_m = _hull_gap_m(pair, first, second, corners_m, frames[row], enough_m)
            gap_m, since = gap_m - pair["radii_m"], row
            if row == 1:
                pair["known_m"] = gap_m
                floor_m = min(within_m, gap_m - 3 * PRECISION_M) if leaving else within_m
            if gap_m < floor_m:
                if not len(gaps_m):
                    found = pair["obstacle"]
                    break
                gaps_m[row - 1, index] = gap_m
    return found, frames[1:]


@compiled
def first_obstacle(pairs: Pairs, rows: Floats, other: Floats, margin_m: float, leaving: bool) -> int:
    """An index into OBSTACLES. `other` has no row, one, or as many as `rows`."""
    return _advance(pairs, rows, other, margin_m, leaving, np.empty((0, 0)))[0]


@compiled
def gaps(pairs: Pairs, rows: Floats, other: Floats, within_m: float) -> tuple[Floats, Floats]:
    """Each pair's gap in each row, or `within_m` if that is less, and the frames of the rows with a gap."""
    gaps_m = np.full((len(rows), len(pairs.pairs)), within_m)
    return gaps_m, _advance(pairs, rows, other, within_m, False, gaps_m)[1]


@compiled
def slopes(pairs: Pairs, angles: Floats, other: Floats, within_m: float) -> tuple[Floats, Floats, float]:
    """The gaps under `within_m`, their derivatives by the angles, and the gap to the other arm."""
    every_m, frames = gaps(pairs, angles.reshape(1, -1), other, within_m)
    gaps_m, rates = np.empty(len(pairs.pairs)), np.empty((len(pairs.pairs), len(angles)))
    count, apart_m = 0, within_m
    for index in range(len(pairs.pairs)):
        pair, gap_m = pairs.pairs[index], every_m[0, index]
        normal, point_m = vector(pair["normal"]), vector(pair["point_m"])
        if pair["obstacle"] == _OTHER_ARM:
            apart_m = min(apart_m, gap_m)
        # Shapes that overlap have no normal.
        if gap_m < within_m and dot(normal, normal):
            mine, theirs = np.zeros((6, len(angles))), np.zeros((6, len(angles)))
            add_jacobian(pairs.chain, frames[0], pairs.shapes[pair["first"]]["frame"], point_m, mine)
            if pair["obstacle"] == _ITSELF:
                add_jacobian(pairs.chain, frames[0], pairs.shapes[pair["second"]]["frame"], point_m, theirs)
            for angle in range(len(angles)):
                rates[count, angle] = dot(normal, minus(column(mine, angle), column(theirs, angle)))
            gaps_m[count] = gap_m
            count += 1
    return gaps_m[:count], rates[:count], apart_m
