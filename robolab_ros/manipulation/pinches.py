"""Antipodal pairs of points on an object's surface: where two fingers could press against each other.

A line through a point of the solid meets its surface twice. It is turned to the normal at one end, and then
to the mean of both. Where the line then lies within both friction cones, a pinch holds (Nguyen, 1988).
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.casts import CastShapes, opposite_faces
from robolab_ros.manipulation.obstacles import packed
from robolab_ros.physics.geometry import Geometry

_LINES, _LINES_A_PIECE, _THROUGH_THE_MASS = (200, 1600), 12, 120
# Pinches count as one within this share of the gripper's widest gap, and about this angle.
_APART, _APART_RAD = 0.15, 0.25
_STEEPEST_RAD = 0.7
_POINT = CastShapes.of(packed([(0, np.zeros((1, 3)), 0.0, 0)]))


class Pinches(NamedTuple):
    """A row for each, in the object's own frame."""

    centres_m: Floats
    axes: Floats
    widths_m: Floats
    slants_rad: Floats
    """Between the line and the normal, at the worse of its ends."""


@lru_cache(maxsize=128)
def pinches(geometry: Geometry, widest_m: float) -> Pinches:
    """Those no wider than `widest_m`. They are the same for each call."""
    solid = CastShapes.of(packed([(0, corners_m, radius_m, 0) for corners_m, radius_m in geometry.pieces]))
    random = np.random.default_rng(0)
    points_m = _inner_points(geometry, solid, widest_m, random)
    axes = unit(random.normal(size=points_m.shape))
    for turn in range(3):
        faces = opposite_faces(frames_along(points_m, axes), widest_m, _POINT, solid)
        ends_m, normals = faces[..., 0], np.nan_to_num(faces[..., 1:]) * [[-1], [1]]
        if turn < 2:
            nearer = np.abs(np.nan_to_num(ends_m, nan=np.inf)).argmin(axis=1)
            wanted = normals.sum(axis=1) if turn else normals[np.arange(len(axes)), nearer]
            points_m, axes = points_m[wanted.any(axis=1)], unit(wanted[wanted.any(axis=1)])
    slants_rad = np.arccos((normals * axes[:, None]).sum(axis=2).min(axis=1).clip(-1, 1))
    widths_m = ends_m[:, 1] - ends_m[:, 0]
    found = Pinches(points_m + ends_m.mean(axis=1)[:, None] * axes, axes, widths_m, slants_rad)
    kept = np.flatnonzero((slants_rad < _STEEPEST_RAD) & (widths_m > 0) & (widths_m < widest_m))
    offsets = (found.centres_m - geometry.mass_centre_m) / widest_m
    kept = kept[np.argsort((slants_rad + np.linalg.norm(offsets, axis=1))[kept], kind="stable")]
    signs = np.sign(axes @ (0.9, 0.4, 0.1))[:, None]
    cells = np.hstack([offsets / _APART, signs * axes / _APART_RAD])[kept].round().astype(int)
    kept = kept[np.unique(cells, axis=0, return_index=True)[1]]
    return Pinches(*(each[kept] for each in found))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def frames_along(points_m: Floats, axes: Floats) -> Floats:
    """A point has no need of a frame's other axes."""
    frames = np.zeros((len(axes), 4, 4))
    frames[:, :3, 0], frames[:, :3, 3] = axes, points_m
    return frames


def _inner_points(
    geometry: Geometry, solid: CastShapes, widest_m: float, random: np.random.Generator
) -> Floats:
    """The centre of mass, each piece's middle, and points all over each piece: so a small handle has some."""
    areas = (solid.balls_m[:, 3] / (_APART * widest_m)) ** 2
    counts = _LINES_A_PIECE + np.clip(8 * areas.sum(), *_LINES) * areas / areas.sum()
    points_m = [np.tile(geometry.mass_centre_m, (_THROUGH_THE_MASS, 1))]
    for (corners_m, _), count in zip(geometry.pieces, counts.astype(int), strict=True):
        shares = random.dirichlet((1, 1, 1), count)[..., None]
        within_m = (shares * random.choice(corners_m, (count, 3))).sum(axis=1)
        middle_m = corners_m.mean(axis=0)
        within_m[: _LINES_A_PIECE // 2] = middle_m
        points_m.append(middle_m + 0.9 * (within_m - middle_m))
    return np.vstack(points_m)
