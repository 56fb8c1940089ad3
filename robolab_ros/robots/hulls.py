"""Convex hulls with few corners, and spheres that cover them."""

import itertools

import numpy as np
from scipy.spatial import ConvexHull

from robolab_ros.arrays import Floats

_TOLERANCE_M = 2e-4
_DIRECTIONS = np.array([each for each in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(each)])
_SPECK_M = 1e-5 * np.vstack([np.eye(3), -np.eye(3)])


def hull_corners(points_m: Floats) -> Floats:
    """Few of the points, such that no other stands over 0.2 mm out of any face of their hull."""
    if len(points_m) < 4 or np.linalg.svd(points_m - points_m[0], compute_uv=False)[-1] < 1e-5:
        # A flat shape has no hull until it is given some thickness.
        points_m = (points_m[:, None] + _SPECK_M).reshape(-1, 3)
    axes = np.linalg.svd(points_m - points_m.mean(axis=0), full_matrices=False)[2]
    chosen = np.unique((points_m @ (_DIRECTIONS @ axes).T).argmax(axis=0))
    while True:
        hull = ConvexHull(points_m[chosen], qhull_options="QJ")
        heights_m = points_m @ hull.equations[:, :3].T + hull.equations[:, 3]
        outside = np.setdiff1d(heights_m.argmax(axis=0)[heights_m.max(axis=0) > _TOLERANCE_M], chosen)
        if not len(outside):
            corners: Floats = points_m[chosen[np.sort(hull.vertices)]]
            return corners
        chosen = np.union1d(chosen, outside)


def covering_balls(hulls: list[Floats], cell_m: float) -> tuple[Floats, Floats]:
    """Centres and radii: a sphere around the hulls' surface in each cube of a grid."""
    spacing_m, samples = cell_m / 5, []
    for corners in hulls:
        triangles = corners[ConvexHull(corners, qhull_options="QJ").simplices]
        longest_m = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2).max(axis=1)
        steps = np.ceil(longest_m / spacing_m).astype(int).clip(1)
        for count in np.unique(steps).tolist():
            shares = [(a, b, count - a - b) for a in range(count + 1) for b in range(count + 1 - a)]
            samples.append((np.array(shares) / count @ triangles[steps == count]).reshape(-1, 3))
    points_m = np.vstack(samples)
    least_m, size_m = points_m.min(axis=0), np.ptp(points_m, axis=0) + 1e-9
    counts = np.ceil(size_m / cell_m)
    cubes = ((points_m - least_m) / size_m * counts).astype(int) @ (1, 1000, 1000_000)
    groups = [points_m[cubes == cube] for cube in np.unique(cubes)]
    centres_m = np.array([(group.min(axis=0) + group.max(axis=0)) / 2 for group in groups])
    radii_m = [np.linalg.norm(group - at, axis=1).max() for group, at in zip(groups, centres_m, strict=True)]
    return centres_m, np.array(radii_m) + spacing_m / 4
