"""Shape casts: how far convex shapes can slide along a line before they meet a solid.

By conservative advancement. GJK gives the gap and the plane that parts two convex shapes, and nothing can
touch before that plane is reached.
"""

import math
from typing import NamedTuple

import numpy as np

from robolab_ros.arrays import Floats, Ints, Vector3
from robolab_ros.compiled import compiled
from robolab_ros.manipulation.obstacles import PackedShapes
from robolab_ros.robots.convex import separation
from robolab_ros.robots.kinematics import column, dot, minus, moved, plus, times, vector

# A cast stops this far off, where GJK still gives a normal.
_TOUCH_M, _PRECISION_M = 2e-4, 2e-5
_MOST_STEPS = 12
# A probe starts from this many places, ever farther out, until it starts outside the solid.
_STARTS = 12


class CastShapes(NamedTuple):
    """Packed shapes, with a ball around each: its centre and its radius."""

    layout: Ints
    radii_m: Floats
    corners_m: Floats
    balls_m: Floats

    @staticmethod
    def of(shapes: PackedShapes) -> "CastShapes":
        starts, corners_m = shapes.layout[:, 1], shapes.corners_m
        low_m, high_m = np.minimum.reduceat(corners_m, starts), np.maximum.reduceat(corners_m, starts)
        radii_m = np.linalg.norm(high_m - low_m, axis=1) / 2 + shapes.radii_m
        balls_m = np.column_stack([(low_m + high_m) / 2, radii_m])
        return CastShapes(shapes.layout, shapes.radii_m, corners_m, balls_m)


@compiled
def cast(
    frame: Floats, way: Vector3, length_m: float, gap_m: float, moving: CastShapes, solid: CastShapes
) -> tuple[float, Vector3]:
    """How far `moving`, given in `frame`, goes until it is within `gap_m` of `solid`, and the normal there.

    That is `length_m` if it meets nothing, and 0 if it starts so near.
    """
    here, still, normal = frame.copy(), np.eye(4), (0.0, 0.0, 0.0)
    for a in range(len(moving.layout)):
        first = moving.corners_m[moving.layout[a, 1] : moving.layout[a, 2]]
        centre_m = moved(frame, vector(moving.balls_m[a]))
        for b in range(len(solid.layout)):
            line_m = minus(vector(solid.balls_m[b]), centre_m)
            aside_m = minus(line_m, times(min(max(dot(line_m, way), 0.0), length_m), way))
            if dot(aside_m, aside_m) > (moving.balls_m[a, 3] + solid.balls_m[b, 3] + gap_m) ** 2:
                continue
            second, gone_m = solid.corners_m[solid.layout[b, 1] : solid.layout[b, 2]], 0.0
            for step in range(_MOST_STEPS):
                for axis in range(3):
                    here[axis, 3] = frame[axis, 3] + gone_m * way[axis]
                apart_m, outward, _ = separation(first, here, second, still, math.inf)
                left_m, closing = apart_m - moving.radii_m[a] - solid.radii_m[b] - gap_m, -dot(outward, way)
                if left_m < _PRECISION_M or step == _MOST_STEPS - 1:
                    length_m, normal = gone_m, outward
                    break
                if left_m >= closing * (length_m - gone_m):
                    break
                gone_m += left_m / closing
            if length_m == 0.0:
                return 0.0, normal
    return length_m, normal


@compiled
def opposite_faces(frames: Floats, reach_m: float, probe: CastShapes, solid: CastShapes) -> Floats:
    """Where a probe meets the solid as it closes in along each frame's x, from either side.

    For each frame and side, -x and then +x: the x of the contact, and its normal. It is the nearest surface
    that faces away from the frame's origin, or NaN if none is within `reach_m`.
    """
    faces, step_m = np.full((len(frames), 2, 4), np.nan), reach_m / _STARTS
    for index in range(len(frames)):
        start, origin_m = frames[index].copy(), column(frames[index], 3)
        for side in range(2):
            sign = 2.0 * side - 1
            out = times(sign, column(start, 0))
            for count in range(1, _STARTS + 1):
                start[0, 3], start[1, 3], start[2, 3] = plus(origin_m, times(count * step_m, out))
                length_m = 2 * step_m
                gone_m, normal = cast(start, times(-1.0, out), length_m, _TOUCH_M, probe, solid)
                if 0 < gone_m < length_m:
                    faces[index, side, 0] = sign * (count * step_m - gone_m - _TOUCH_M)
                    faces[index, side, 1], faces[index, side, 2], faces[index, side, 3] = normal
                    break
    return faces
