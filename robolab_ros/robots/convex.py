"""The distance between two convex hulls, by the Gilbert–Johnson–Keerthi (GJK) algorithm.

Two hulls are as far apart as the set of differences of their points is from the origin. GJK keeps a simplex
of up to three such differences, and at each step adds the one that lies farthest towards the origin.
"""

import math

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.compiled import inlined, jitable
from robolab_ros.robots.kinematics import column, cross, dot, minus, moved, plus, times, vector

PRECISION_M = 1e-7

_MOST_STEPS = 50
# A lower bound that is this share of the true distance is worth no more steps.
_GOOD_BOUND = 0.7


@inlined
def farthest(corners_m: Floats, frame: Floats, direction: Vector3) -> Vector3:
    """The corner that lies farthest in a direction. Both are in the world, and the corners in `frame`."""
    local = (
        dot(column(frame, 0), direction),
        dot(column(frame, 1), direction),
        dot(column(frame, 2), direction),
    )
    best, best_m = 0, -math.inf
    for index in range(len(corners_m)):
        height_m = dot(local, (corners_m[index, 0], corners_m[index, 1], corners_m[index, 2]))
        if height_m > best_m:
            best, best_m = index, height_m
    return moved(frame, vector(corners_m[best]))


@jitable
def separation(
    corners_a: Floats, frame_a: Floats, corners_b: Floats, frame_b: Floats, enough_m: float
) -> tuple[float, Vector3, Vector3]:
    """The gap, the direction from b to a, and the nearest point of a. Hulls that overlap have a gap of 0.

    The gap is never too large. Past `enough_m` it may be too small.
    """
    # Each row is a difference, and then the point of a that it came from.
    simplex, count = np.empty((4, 6)), 0
    point_m = moved(frame_a, vector(corners_a[0]))
    line_m = minus(point_m, moved(frame_b, vector(corners_b[0])))
    gap_m, normal = 0.0, (0.0, 0.0, 0.0)
    for _ in range(_MOST_STEPS):
        length_m = math.sqrt(dot(line_m, line_m))
        if length_m < PRECISION_M:
            return 0.0, (0.0, 0.0, 0.0), point_m
        normal = times(1 / length_m, line_m)
        on_a = farthest(corners_a, frame_a, times(-1.0, normal))
        difference = minus(on_a, farthest(corners_b, frame_b, normal))
        gap_m = max(gap_m, dot(difference, normal))
        if length_m - gap_m < PRECISION_M or gap_m > max(enough_m, _GOOD_BOUND * length_m):
            break
        for axis in range(3):
            simplex[count, axis], simplex[count, axis + 3] = difference[axis], on_a[axis]
        if count == 3 and _holds_origin(simplex):
            return 0.0, (0.0, 0.0, 0.0), point_m
        count, line_m, point_m = _reduce(simplex, count)
    return gap_m, normal, point_m


@jitable
def _holds_origin(simplex: Floats) -> bool:
    a, b, c, d = vector(simplex[0]), vector(simplex[1]), vector(simplex[2]), vector(simplex[3])
    volumes = dot(b, cross(c, d)), dot(a, cross(d, c)), dot(a, cross(b, d)), dot(a, cross(c, b))
    # Rounding gives the volumes of a flat simplex any sign.
    return min(volumes) > 1e-18 or max(volumes) < -1e-18


@jitable
def _blend(points: Floats, newest: int, a: int, share_a: float, b: int, share_b: float) -> Vector3:
    others = plus(times(share_a, vector(points[a])), times(share_b, vector(points[b])))
    return plus(times(1 - share_a - share_b, vector(points[newest])), others)


@jitable
def _reduce(simplex: Floats, newest: int) -> tuple[int, Vector3, Vector3]:
    """Keep only the corner, edge or face that is nearest to the origin, which has the newest corner in it.

    Returns how many rows that is, its nearest point, and the point of a that goes with it.
    """
    tip = vector(simplex[newest])
    best, best_m2 = (newest, 0.0, newest, 0.0), dot(tip, tip)
    for a in range(newest):
        edge = minus(vector(simplex[a]), tip)
        for b in range(a, newest):
            if a == b:
                share_a, share_b = -dot(tip, edge) / dot(edge, edge), 0.0
            else:
                other = minus(vector(simplex[b]), tip)
                normal = cross(edge, other)
                share_a = dot(normal, cross(other, tip)) / dot(normal, normal)
                share_b = dot(normal, cross(tip, edge)) / dot(normal, normal)
            if share_a > 0 and (a == b or share_b > 0) and share_a + share_b < 1:
                nearest = _blend(simplex, newest, a, share_a, b, share_b)
                if dot(nearest, nearest) < best_m2:
                    best, best_m2 = (a, share_a, b, share_b), dot(nearest, nearest)
    a, share_a, b, share_b = best
    line_m = _blend(simplex, newest, a, share_a, b, share_b)
    point_m = _blend(simplex[:, 3:], newest, a, share_a, b, share_b)
    count = 0
    for row in range(newest + 1):
        if row in (a, b, newest):
            for index in range(6):
                simplex[count, index] = simplex[row, index]
            count += 1
    return count, line_m, point_m
