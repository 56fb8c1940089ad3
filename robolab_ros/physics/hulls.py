"""Convex hulls as corners, planes and triangles. SciPy is slow to import, and blocks need none of it."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from robolab_ros.arrays import Bools, Floats

_MOST_INSET = 0.85
"""Of the radius of the largest ball in a piece."""


def box_corners(size_m: Sequence[float] | Floats) -> Floats:
    corners_m: Floats = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * size_m
    return corners_m


def directions(count: int) -> Floats:
    """That many unit vectors, spread evenly on a Fibonacci spiral, and the 26 of a cube."""
    turns, heights = np.arange(count) * np.pi * (3 - np.sqrt(5)), np.linspace(-1, 1, count)
    radii = np.sqrt(1 - heights**2)
    around = np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])
    cube = np.array([each for each in itertools.product((-1, 0, 1), repeat=3) if any(each)])
    return np.vstack([around, cube / np.linalg.norm(cube, axis=1)[:, None]])


def outline(points_m: Floats, count: int) -> Floats:
    """The outermost points in about `count` directions: a hull that is cheap to collide with."""
    outline_m: Floats = points_m[np.unique([(points_m @ each).argmax() for each in directions(count)])]
    return outline_m


def frame_about(axis: Floats) -> Floats:
    """A rotation whose third row is the unit vector `axis`."""
    across = np.cross(np.eye(3)[np.abs(axis).round(3).argmin()], axis)
    across /= np.linalg.norm(across)
    return np.array([across, np.cross(axis, across), axis])


def hull_planes(corners_m: Floats) -> Floats:
    """A row (n, d) for each face, where n·p + d is how far a point p is outside it."""
    planes: Floats = _hull(corners_m).equations
    return planes[np.unique(planes.round(6) + 0.0, axis=0, return_index=True)[1]]


def hull_triangles(corners_m: Floats) -> Floats:
    """Anticlockwise from outside."""
    hull = _hull(corners_m)
    triangles_m = corners_m[hull.simplices]
    inwards = (area_vectors(triangles_m) * hull.equations[:, :3]).sum(axis=1) < 0
    areas_m2: Floats = np.where(inwards[:, None, None], triangles_m[:, ::-1], triangles_m)
    return areas_m2


def area_vectors(triangles_m: Floats) -> Floats:
    """Each triangle's normal times its area."""
    return np.cross(triangles_m[:, 1] - triangles_m[:, 0], (triangles_m[:, 2] - triangles_m[:, 0]) / 2)


def within(planes: Floats, points_m: Floats, margin_m: float = 0.0) -> Bools:
    return np.asarray((planes[:, :3] @ points_m.T + planes[:, 3:]).max(axis=0) <= margin_m)


def ray_spans_m(planes: Floats, starts_m: Floats, ways: Floats) -> tuple[Floats, Floats]:
    """How far along each line it enters the hull, and leaves it. A line that misses leaves first."""
    outside_m, rates = starts_m @ planes[:, :3].T + planes[:, 3], ways @ planes[:, :3].T
    rates = np.where(np.abs(rates) < 1e-12, 1e-12, rates)
    crossings_m = -outside_m / rates
    return (
        np.where(rates < 0, crossings_m, -np.inf).max(axis=-1),
        np.where(rates > 0, crossings_m, np.inf).min(axis=-1),
    )


def inset(corners_m: Floats, by_m: float) -> Floats:
    """With each face moved in by that much, or by what a thin piece can spare."""
    from scipy.optimize import linprog
    from scipy.spatial import HalfspaceIntersection

    from robolab_ros.robots.solids import hull_corners

    planes = hull_planes(corners_m)
    limits = np.column_stack([planes[:, :3], np.ones(len(planes))])
    *centre_m, radius_m = linprog((0, 0, 0, -1), limits, -planes[:, 3], bounds=(None, None)).x
    planes[:, 3] += min(by_m, _MOST_INSET * radius_m)
    inner_m = HalfspaceIntersection(planes, np.array(centre_m), qhull_options="Q12").intersections
    inner_m = np.unique(inner_m.round(6), axis=0)
    # A corner of a scan where many faces meet has become many corners.
    return inner_m if len(inner_m) < 1.5 * len(corners_m) else hull_corners(inner_m)


def _hull(corners_m: Floats) -> Any:
    from scipy.spatial import ConvexHull

    return ConvexHull(corners_m, qhull_options="Q12")
