"""The one collision check with objects: the gaps from an arm, and from what it holds, to each of them.

All shapes are convex, and GJK measures those whose bounding boxes are near. `ArmModel` has the arm's gaps to
the table, itself and the other arm.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.compiled import compiled, jitable
from robolab_ros.manipulation.bodies import UP, MeasuredObject
from robolab_ros.manipulation.loads import Load
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.physics.hulls import box_corners
from robolab_ros.robots.convex import separation
from robolab_ros.robots.distances import require_finite
from robolab_ros.robots.kinematics import Records, column, dot, minus, moved, place, vector
from robolab_ros.robots.model import ArmModel

# GJK cannot measure an overlap. So a load is made this much smaller, and rounded back to its size.
_SKIN_M = 0.002
# The fingers' corners are worked out at this many steps of the opening, and interpolated between them.
_OPENINGS = 12
_FRAME, _START, _STOP, _OWNER = range(4)


class PackedShapes(NamedTuple):
    """Convex shapes, packed for compiled code. Each is all that lies within a radius of its corners' hull."""

    layout: Ints
    """For each: the arm's frame that carries it, where its corners start and stop, and its column of gaps."""
    radii_m: Floats
    corners_m: Floats


class Surroundings:
    """The objects around one arm, whose fingers are at `opening`, or with None fill their whole travel.

    A `load` is also kept from the table and from the arms: its own, and `others` at their angles.
    """

    def __init__(
        self,
        model: ArmModel,
        bodies: Iterable[MeasuredObject],
        opening: float | None = None,
        load: Load | None = None,
        others: Sequence[tuple[ArmModel, Floats]] = (),
    ) -> None:
        self._model, self.bodies, self.load = model, tuple(bodies), load
        self.names = [body.name for body in self.bodies]
        self._arm, self._objects = _arm_at(model, opening), in_the_world(self.bodies)
        self._others = others
        if load:
            self._load = _carried(load, len(model.chain))

    def gaps_m(self, rows: Floats, within_m: float) -> Floats:
        """From the arm to each object, for each row. At most `within_m`, and 0 or less on overlap."""
        gaps_m = np.full((len(rows), len(self.names)), within_m)
        self._measure(rows, self._arm, self._objects, gaps_m)
        return gaps_m

    def load_gaps_m(self, rows: Floats, within_m: float) -> Floats:
        """From the load to each object, and then to the table and the arms. A slight overlap is negative."""
        gaps_m, beyond_m = np.full((len(rows), len(self.names)), within_m), np.full((len(rows), 2), within_m)
        self._measure(rows, self._load, self._objects, gaps_m)
        self._measure(rows, self._load, _beyond_the_hand(self._model), beyond_m)
        for model, angles in self._others:
            self._measure(rows, self._load, _standing(model, angles), beyond_m)
        return np.hstack([gaps_m, beyond_m])

    def all_gaps_m(self, rows: Floats, within_m: float) -> Floats:
        """The arm's, and then the load's if there is one."""
        gaps_m = self.gaps_m(rows, within_m)
        return np.hstack([gaps_m, self.load_gaps_m(rows, within_m)]) if self.load else gaps_m

    def collision(self, index: int, arm: str) -> str:
        """In words, for a column of `all_gaps_m`."""
        mover = self.load.body.name if self.load and index >= len(self.names) else arm
        return f"{mover} would hit {[*self.names, *self.names, 'the table', 'an arm'][index]}"

    def _measure(self, rows: Floats, first: PackedShapes, second: PackedShapes, gaps_m: Floats) -> None:
        _gaps(self._model.chain, np.array(rows, float, order="C"), *first, *second, gaps_m)


def left_behind(bodies: Iterable[MeasuredObject], load: Load | None) -> list[MeasuredObject]:
    """All but the load and what is in it."""
    return [each for each in bodies if not (load and (each is load.body or load.body.holds(each)))]


def packed(shapes: Sequence[tuple[int, Floats, float, int]]) -> PackedShapes:
    """From each shape's frame, corners, radius and column."""
    layout, stop = [], 0
    for frame, corners_m, _, owner in shapes:
        layout.append((frame, stop, stop := stop + len(corners_m), owner))
    corners_m = np.concatenate([np.empty((0, 3)), *(shape[1] for shape in shapes)])
    radii_m = np.array([shape[2] for shape in shapes], float)
    return PackedShapes(np.array(layout, np.int64).reshape(-1, 4), radii_m, np.ascontiguousarray(corners_m))


@lru_cache(maxsize=8)
def in_the_world(bodies: tuple[MeasuredObject, ...]) -> PackedShapes:
    return packed(
        [
            (0, corners_m @ body.rotation.T + body.centre_m, radius_m, owner)
            for owner, body in enumerate(bodies)
            for corners_m, radius_m in body.pieces
        ]
    )


def _carried(load: Load, tool_frame: int) -> PackedShapes:
    shapes = []
    for corners_m, radius_m in load.body.pieces:
        offsets_m = corners_m - corners_m.mean(axis=0)
        halves_m = np.abs(offsets_m).max(axis=0)
        skin_m = min(_SKIN_M, halves_m.min())
        inner_m = corners_m - skin_m * offsets_m / np.maximum(halves_m, 1e-9)
        shapes.append((tool_frame, inner_m @ load.rotation.T + load.centre_m, radius_m + skin_m, 0))
    return packed(shapes)


@lru_cache(maxsize=8)
def _arm_shapes(model: ArmModel) -> dict[float | None, PackedShapes]:
    return {
        opening: packed([(each.frame, each.corners_m, each.radius_m, 1) for each in model.shapes(opening)])
        for opening in (None, *(step / _OPENINGS for step in range(_OPENINGS + 1)))
    }


def _arm_at(model: ArmModel, opening: float | None) -> PackedShapes:
    shapes = _arm_shapes(model)
    if opening is None:
        return shapes[None]
    step = min(int(opening * _OPENINGS), _OPENINGS - 1)
    below, above, share = shapes[step / _OPENINGS], shapes[(step + 1) / _OPENINGS], opening * _OPENINGS - step
    return below._replace(corners_m=below.corners_m + share * (above.corners_m - below.corners_m))


@lru_cache(maxsize=8)
def _beyond_the_hand(model: ArmModel) -> PackedShapes:
    """The table, and the links that are neither the gripper nor its wrist."""
    wrist = model.chain[model.chain[-1]["parent"] - 1]["parent"]
    links = [(each.frame, each.corners_m, each.radius_m, 1) for each in model.shapes() if each.frame < wrist]
    return packed([(0, box_corners((20.0, 20.0, 2.0)) + (TABLE_HEIGHT_M - 1) * UP, 0.0, 0), *links])


def _standing(model: ArmModel, angles: Floats) -> PackedShapes:
    """The other arm, in the world's frame."""
    arm, frames = _arm_at(model, None), model.frames(angles[None])[0]
    corners_m = [
        arm.corners_m[start:stop] @ frames[frame, :3, :3].T + frames[frame, :3, 3]
        for frame, start, stop, _ in arm.layout.tolist()
    ]
    return PackedShapes(arm.layout * (0, 1, 1, 1), arm.radii_m, np.concatenate(corners_m))


@compiled
def _gaps(
    chain: Records,
    rows: Floats,
    layout_a: Ints,
    radii_a: Floats,
    corners_a: Floats,
    layout_b: Ints,
    radii_b: Floats,
    corners_b: Floats,
    gaps_m: Floats,
) -> None:
    """Lower each row's gaps to those from any shape a to the shapes b that own each column."""
    require_finite(rows)
    frames = np.empty((len(chain) + 1, 4, 4))
    boxes_a, boxes_b = bounding_boxes(layout_a, corners_a), bounding_boxes(layout_b, corners_b)
    for row in range(len(rows)):
        place(chain, rows[row], frames)
        for a in range(len(layout_a)):
            frame_a = frames[layout_a[a, _FRAME]]
            for b in range(len(layout_b)):
                frame_b, radii_m = frames[layout_b[b, _FRAME]], radii_a[a] + radii_b[b]
                enough_m = gaps_m[row, layout_b[b, _OWNER]] + radii_m
                if _are_apart(boxes_b[b], frame_b, boxes_a[a], frame_a, enough_m):
                    continue
                if _are_apart(boxes_a[a], frame_a, boxes_b[b], frame_b, enough_m):
                    continue
                first = corners_a[layout_a[a, _START] : layout_a[a, _STOP]]
                second = corners_b[layout_b[b, _START] : layout_b[b, _STOP]]
                apart_m = separation(first, frame_a, second, frame_b, enough_m)[0]
                if apart_m < enough_m:
                    gaps_m[row, layout_b[b, _OWNER]] = apart_m - radii_m


@jitable
def bounding_boxes(layout: Ints, corners_m: Floats) -> Floats:
    """For each shape, the centre and the half sides of its bounding box."""
    boxes_m = np.empty((len(layout), 6))
    for shape in range(len(layout)):
        for axis in range(3):
            low_m, high_m = math.inf, -math.inf
            for corner in range(layout[shape, _START], layout[shape, _STOP]):
                low_m, high_m = min(low_m, corners_m[corner, axis]), max(high_m, corners_m[corner, axis])
            boxes_m[shape, axis], boxes_m[shape, 3 + axis] = (low_m + high_m) / 2, (high_m - low_m) / 2
    return boxes_m


@jitable
def _are_apart(box_m: Floats, frame: Floats, other_m: Floats, other_frame: Floats, gap_m: float) -> bool:
    """Whether one of the first box's own axes shows the two to be farther apart than `gap_m`."""
    line_m = minus(moved(other_frame, vector(other_m)), moved(frame, vector(box_m)))
    for axis in range(3):
        direction = column(frame, axis)
        apart_m = abs(dot(line_m, direction)) - box_m[3 + axis]
        for other in range(3):
            apart_m -= other_m[3 + other] * abs(dot(direction, column(other_frame, other)))
        if apart_m > gap_m:
            return True
    return False
