"""How far one body can go straight down before it meets another, by conservative advancement.

Two convex pieces that are `gap` apart along a normal n cannot meet within a fall of gap / n_z. So the upper
one falls that far and is measured again, until they touch or it is passing by.
"""

import math
from collections.abc import Sequence

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.compiled import compiled
from robolab_ros.manipulation.bodies import UP, MeasuredObject
from robolab_ros.manipulation.obstacles import PackedShapes, bounding_boxes, in_the_world, packed
from robolab_ros.robots.convex import separation

_TOUCHING_M = 1e-4
_MOST_STEPS = 20
# A steeper face is a wall that it slides down, and no support.
_LEAST_SLOPE = 0.25


def clearance_below_m(body: MeasuredObject, other: MeasuredObject, sunk_m: float) -> float:
    """Negative if it has sunk in, by up to `sunk_m`. Infinite if the other is not under it."""
    falls_m = _falls_m(in_the_world((body,)), (other,), sunk_m * UP[None], _LEAST_SLOPE)
    return float(falls_m[0, 0]) - sunk_m


def landings_m(
    body: MeasuredObject, places_m: Floats, others: Sequence[MeasuredObject], gap_m: float
) -> Floats:
    """The height of its bottom when it is lowered onto each other at each place, or -inf if it misses.

    It counts as its hull, and keeps `gap_m` from what it passes.
    """
    corners_m, radius_m = body.pieces[0] if len(body.pieces) == 1 else (body.geometry.hull_m, 0.0)
    start_m = max(other.top_m for other in others) + gap_m + 0.01
    shape = packed([(0, corners_m @ body.rotation.T + body.radius_m(-UP) * UP, radius_m + gap_m, 0)])
    shifts_m = np.column_stack([places_m[:, :2], np.full(len(places_m), start_m)])
    return start_m - gap_m - _falls_m(shape, tuple(others), shifts_m, 0.0)


def surface_heights_m(places_m: Floats, others: Sequence[MeasuredObject]) -> Floats:
    """Of the highest of them over each place, or -inf."""
    start_m = max(other.top_m for other in others) + 0.01
    shifts_m = np.column_stack([places_m[:, :2], np.full(len(places_m), start_m)])
    point = packed([(0, np.zeros((1, 3)), 0.0, 0)])
    heights_m: Floats = start_m - _falls_m(point, tuple(others), shifts_m, 0.0).min(axis=1)
    return heights_m


def warm_up() -> None:
    _falls_m(packed([]), (), np.empty((0, 3)), 0.0)


def _falls_m(
    shapes: PackedShapes, others: tuple[MeasuredObject, ...], shifts_m: Floats, least_slope: float
) -> Floats:
    falls_m = np.full((len(shifts_m), len(others)), math.inf)
    _fall(*shapes, *in_the_world(others), np.ascontiguousarray(shifts_m), least_slope, falls_m)
    return falls_m


@compiled
def _fall(
    layout_a: Ints,
    radii_a: Floats,
    corners_a: Floats,
    layout_b: Ints,
    radii_b: Floats,
    corners_b: Floats,
    shifts_m: Floats,
    least_slope: float,
    falls_m: Floats,
) -> None:
    """Lower each shift's falls to those of any shape a onto the shapes b that own each column.

    Two shapes that overlap at the start are side by side, and do not count.
    """
    boxes_a, boxes_b = bounding_boxes(layout_a, corners_a), bounding_boxes(layout_b, corners_b)
    moving, still = np.eye(4), np.eye(4)
    for row in range(len(shifts_m)):
        x_m, y_m, z_m = shifts_m[row, 0], shifts_m[row, 1], shifts_m[row, 2]
        moving[0, 3], moving[1, 3] = x_m, y_m
        for a in range(len(layout_a)):
            for b in range(len(layout_b)):
                radii_m, owner = radii_a[a] + radii_b[b], layout_b[b, 3]
                aside_m = max(
                    abs(boxes_a[a, 0] + x_m - boxes_b[b, 0]) - boxes_a[a, 3] - boxes_b[b, 3],
                    abs(boxes_a[a, 1] + y_m - boxes_b[b, 1]) - boxes_a[a, 4] - boxes_b[b, 4],
                )
                above_m = boxes_a[a, 2] + z_m - boxes_b[b, 2] - boxes_a[a, 5] - boxes_b[b, 5]
                fall_m = max(0.0, above_m - radii_m - _TOUCHING_M / 2)
                for _ in range(_MOST_STEPS * (aside_m < radii_m)):
                    if fall_m >= falls_m[row, owner] - _TOUCHING_M:
                        break
                    moving[2, 3] = z_m - fall_m
                    first, second = (
                        corners_a[layout_a[a, 1] : layout_a[a, 2]],
                        corners_b[layout_b[b, 1] : layout_b[b, 2]],
                    )
                    apart_m, normal, _ = separation(first, moving, second, still, math.inf)
                    gap_m = apart_m - radii_m
                    if normal[2] < 1e-6 or (gap_m < 0 and not fall_m):
                        break
                    if gap_m < _TOUCHING_M:
                        if normal[2] > least_slope:
                            falls_m[row, owner] = fall_m + gap_m
                        break
                    fall_m += (gap_m - _TOUCHING_M / 2) / normal[2]
