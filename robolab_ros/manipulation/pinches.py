"""Antipodal pairs of points on an object's surface: where two fingers could press against each other.

A line through a point of the solid meets its surface twice. It is turned to the normal at one end, and then
to the mean of both. Where the line then lies within both friction cones, a pinch holds (Nguyen, 1988).

Nearly all such lines through a flat thing end on its two faces, one of which lies on the table. So a second
set is kept level, and is met by the upright edge of a pad and not by a point: that finds the outline.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.casts import CastShapes, opposite_faces
from robolab_ros.manipulation.obstacles import packed
from robolab_ros.physics.geometry import Geometry

_LINES, _LINES_A_PIECE, _THROUGH_THE_MASS = (200, 1600), 12, 120
# Pinches count as one within this share of the gripper's widest gap, and about this angle.
_APART, _APART_RAD = 0.15, 0.25
_STEEPEST_RAD = 0.7
_LEVEL_LINES = 500
# A pad's half side, as a share of the widest gap; and how far a surface may fall away and still touch it.
_PAD, _GIVE_M = 0.1, 0.0002


class Pinches(NamedTuple):
    """A row for each, in the object's own frame."""

    centres_m: Floats
    axes: Floats
    widths_m: Floats
    slants_rad: Floats
    """Between the line and the normal, at the worse of its ends."""
    flatness: Floats
    """The share of a pad's width that touches. Held at two points, an object swings as on a hinge."""


def pinches(body: MeasuredObject, widest_m: float) -> Pinches:
    """Those no wider than `widest_m`. They are the same for each call."""
    found = _sampled(body.geometry, widest_m, (0.0, 0.0, 0.0))
    if not body.mesh:
        return found
    level = _sampled(body.geometry, widest_m, tuple(body.rotation[2].round(2).tolist()))
    return Pinches(*map(np.concatenate, zip(level, found, strict=True)))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


@lru_cache(maxsize=256)
def _sampled(geometry: Geometry, widest_m: float, square_to: tuple[float, ...]) -> Pinches:
    """In every direction if `square_to` is zero."""
    solid = CastShapes.of(packed([(0, corners_m, radius_m, 0) for corners_m, radius_m in geometry.pieces]))
    random, up = np.random.default_rng(0), unit(np.array(square_to))
    points_m, flat = _inner_points(geometry, solid, widest_m, random), np.eye(3) - np.outer(up, up)
    ends = [-1, 1] if up.any() else [0]
    probe = CastShapes.of(packed([(0, np.outer(ends, (0, 0, _PAD * widest_m)), 0.0, 0)]))
    points_m = points_m[:: 1 + len(points_m) // _LEVEL_LINES] if up.any() else points_m
    axes = unit(random.normal(size=points_m.shape) @ flat)

    def meet(points_m: Floats, axes: Floats) -> Floats:
        frames = np.zeros((len(axes), 4, 4))
        frames[:, :3, 0], frames[:, :3, 2], frames[:, :3, 3] = axes, up, points_m
        return opposite_faces(frames, widest_m, probe, solid)

    for turn in range(3):
        faces = meet(points_m, axes)
        ends_m, normals = faces[..., 0], np.nan_to_num(faces[..., 1:]) * [[-1], [1]]
        if turn < 2:
            nearer = np.abs(np.nan_to_num(ends_m, nan=np.inf)).argmin(axis=1)
            wanted = normals.sum(axis=1) if turn else normals[np.arange(len(axes)), nearer]
            points_m, axes = points_m[wanted.any(axis=1)], unit(wanted[wanted.any(axis=1)] @ flat)
    slants_rad = np.arccos((normals * axes[:, None]).sum(axis=2).min(axis=1).clip(-1, 1))
    widths_m = ends_m[:, 1] - ends_m[:, 0]
    centres_m = points_m + ends_m.mean(axis=1)[:, None] * axes
    kept = np.flatnonzero((slants_rad < _STEEPEST_RAD) & (widths_m > 0) & (widths_m < widest_m))
    offsets = (centres_m - geometry.mass_centre_m) / widest_m
    kept = kept[np.argsort((slants_rad + np.linalg.norm(offsets, axis=1))[kept], kind="stable")]
    signs = np.sign(axes @ (0.9, 0.4, 0.1))[:, None]
    cells = np.hstack([offsets / _APART, signs * axes / _APART_RAD])[kept].round().astype(int)
    kept = kept[np.unique(cells, axis=0, return_index=True)[1]]
    centres_m, axes, widths_m = centres_m[kept], axes[kept], widths_m[kept]
    flatness = np.ones(len(kept))
    if geometry.mesh_m is not None and len(kept):
        first = unit(np.cross(axes, up if up.any() else (0.3, 0.5, 0.8)))
        sags_m = np.full((len(kept), 2), np.inf)
        for turn_rad in np.arange(1 if up.any() else 4) * np.pi / 4:
            aside_m = (
                0.8 * _PAD * widest_m * (np.cos(turn_rad) * first + np.sin(turn_rad) * np.cross(axes, first))
            )
            beside_m = (meet(centres_m + aside_m, axes) + meet(centres_m - aside_m, axes))[..., 0] / 2
            sags_m = np.fmin(sags_m, widths_m[:, None] / 2 - beside_m * (-1, 1))
        flatness = np.sqrt(_GIVE_M / sags_m.clip(_GIVE_M)).mean(axis=1)
    return Pinches(centres_m, axes, widths_m, slants_rad[kept], flatness)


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
