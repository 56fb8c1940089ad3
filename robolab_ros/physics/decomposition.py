"""A mesh as few convex pieces, which may overlap, and which fill no hollow by more than `TOLERANCE_M`.

Guard points stand that far off the surface, wherever it is concave. From a seed on the surface, a convex
region is bounded by a plane at the nearest guard that is still in it, until none is (as in IRIS, Deits and
Tedrake 2014). Of thousands of such regions, a set cover picks few that hold the whole surface between them.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.compiled import compiled
from robolab_ros.imports import load_object
from robolab_ros.physics import hulls
from robolab_ros.physics.geometry import scattered
from robolab_ros.physics.voxels import Voxels
from robolab_ros.robots.kinematics import dot, minus, times, vector
from robolab_ros.robots.solids import hull_corners

TOLERANCE_M = 0.0015
MOST_PIECES = 200

# A guard stands half as far off in a narrow hollow, so that its whole width is kept within the tolerance.
# If the pieces allow, it stands a quarter as far off, and a peg fits a bore that is 1 mm wider.
_GUARD_M, _NARROW_M = 0.00135, 0.032
_PLANE_SHARE = 0.85
"""How far a region's plane is from the surface, as a share of how far its guard is."""
_SHORT_M = 0.0004
"""How far the pieces may stop short of the surface."""
_THINNEST_M = 0.001
_SPACING_M, _SAMPLES = 0.0012, (5_000, 70_000)
_TARGETS, _SEEDS, _SWAPS_A_PIECE = 6000, 2400, 25


class Fault(NamedTuple):
    """The place where the pieces stand farthest out from the mesh."""

    depth_m: float
    place_m: Floats


class _Guards(NamedTuple):
    points_m: Floats
    normals: Floats
    distances_m: Floats


def decompose(triangles_m: Floats, voxels: Voxels, progress: Callable[[float], object]) -> list[Floats]:
    """The corners of each piece. A mesh that would take over `MOST_PIECES` is given a wider tolerance."""
    points_m, normals = _outer_surface(triangles_m, voxels)
    hull = hulls.hull_planes(hull_corners(triangles_m.reshape(-1, 3)))
    # A coarse grid cannot tell a nearer guard from the surface.
    guard_m, is_narrow = max(_GUARD_M, voxels.cell_m), _are_narrow(points_m, normals, voxels)
    narrow_m, regions = guard_m / (4 if is_narrow.any() else 2), None
    while regions is None:
        guards = _guards(points_m, normals, np.where(is_narrow, narrow_m, guard_m), hull, voxels)
        regions = _cover(points_m, guards, progress)
        guard_m *= 1.0 if narrow_m < guard_m / 2 else 1.6
        narrow_m = guard_m / 2
    # A region may hold points that are just outside it, and none of the surface.
    surfaces_m = (_surface_within(triangles_m, planes) for planes in _tightened(regions, points_m))
    return [thickened(corners_m) for corners_m in surfaces_m if len(corners_m)]


def worst_fault(pieces_m: list[Floats], voxels: Voxels) -> Fault:
    points_m = scattered(np.concatenate([hulls.hull_triangles(each) for each in pieces_m]), 200_000)[0]
    points_m = points_m[voxels.are_outside(points_m)]
    if not len(points_m):
        return Fault(0.0, np.zeros(3))
    # The nearest point that the grid has of the surface is not straight below, but up to a cell aside.
    depths_m = np.sqrt((voxels.distances_m(points_m) ** 2 - voxels.cell_m**2 / 2).clip(0))
    return Fault(float(depths_m.max()), points_m[depths_m.argmax()])


def warm_up() -> None:
    tray_m = hulls.box_corners((0.01, 0.01, 0.004))
    triangles_m = np.concatenate([hulls.hull_triangles(each) for each in (tray_m, tray_m[:, ::-1] + 0.003)])
    decompose(triangles_m, Voxels(triangles_m), float)


def _outer_surface(triangles_m: Floats, voxels: Voxels) -> tuple[Floats, Floats]:
    """Points in a random order, with normals that face outside. A sheet has points on both its sides."""
    points_m, normals = scattered(triangles_m, int(np.clip(voxels.area_m2 / _SPACING_M**2, *_SAMPLES)))
    points_m, normals = np.vstack([points_m, points_m]), np.vstack([normals, -normals])
    faces_out = voxels.are_outside(points_m + 1.75 * voxels.cell_m * normals)
    # From the back of a thin wall, the step to the outside has gone through its front.
    faces_out &= voxels.distances_m(points_m + 1.75 * voxels.cell_m * normals) > 1.5 * voxels.cell_m
    order = np.random.default_rng(0).permutation(np.flatnonzero(faces_out))
    return points_m[order], normals[order]


def _are_narrow(points_m: Floats, normals: Floats, voxels: Voxels) -> Bools:
    is_narrow = np.zeros(len(points_m), bool)
    for reach_m in np.arange(3 * voxels.cell_m, _NARROW_M, voxels.cell_m):
        is_narrow |= ~voxels.are_outside(points_m + reach_m * normals)
    return is_narrow


def _guards(points_m: Floats, normals: Floats, distances_m: Floats, hull: Floats, voxels: Voxels) -> _Guards:
    """No piece leaves the mesh's own hull, so there are none outside it."""
    guards_m = points_m + distances_m[:, None] * normals
    needed = _inside(hull, guards_m, 0.0)
    # One that stands far off may be at the opposite wall, and then a wider tolerance would need more pieces.
    if (is_far := needed & (distances_m > max(_GUARD_M, voxels.cell_m))).any():
        far_m = guards_m[is_far]
        needed[is_far] = voxels.are_outside(far_m) & (voxels.distances_m(far_m) > 0.8 * distances_m[is_far])
    return _Guards(guards_m[needed], normals[needed], distances_m[needed])


def _cover(points_m: Floats, guards: _Guards, progress: Callable[[float], object]) -> list[Floats] | None:
    """Regions that hold every point, or None if that takes too many.

    The cover is found for some of the points. Any others that it misses are added for the next try.
    """
    rng, regions, chosen = np.random.default_rng(0), list[Floats](), list[int]()
    covers, seeds = np.empty((0, 0), bool), min(_SEEDS, 50 + len(guards.points_m) // 5)
    targets_m, missed, turn = np.empty((0, 3)), np.arange(len(points_m)), 0
    is_given_up = np.zeros(len(points_m), bool)
    while len(missed):
        new_m = points_m[missed[: _TARGETS // (1 + 2 * turn) + 1]]
        seeds_m = new_m[: seeds // (1 + 3 * turn) + 1]
        covers = np.hstack([covers, _covers(regions, new_m)])
        targets_m, known = np.vstack([targets_m, new_m]), len(regions)
        regions += [_region(*guards, seed_m, index % 3 == 2) for index, seed_m in enumerate(seeds_m)]
        covers = np.vstack([covers, _covers(regions[known:], targets_m)])
        chosen = _set_cover(covers, chosen, rng, _SWAPS_A_PIECE // (1 + turn) if turn < 5 else 0)
        if len(chosen) > MOST_PIECES:
            return None
        # Where a scan folds, a guard may stand on a point, and even the point's own region leaves it out.
        lost = np.flatnonzero(~covers[:, -len(new_m) :][:, : len(seeds_m)].any(axis=0))
        owed = ~_covers([regions[each] for each in chosen], points_m, _SHORT_M).any(axis=0)
        is_given_up[missed[lost]] = True
        missed = np.flatnonzero(owed & ~is_given_up)
        progress(1 - 0.6 ** (turn := turn + 1))
    return [regions[each] for each in chosen]


def _covers(regions: list[Floats], points_m: Floats, margin_m: float = _SHORT_M / 2) -> Bools:
    rows = [_inside(planes, points_m, margin_m) for planes in regions]
    return np.array(rows, bool).reshape(len(regions), len(points_m))


def _set_cover(covers: Bools, start: list[int], rng: np.random.Generator, swaps_a_row: int) -> list[int]:
    """Few rows that between them have every column that any has: weighted local search (Gao et al. 2015).

    Each time a row goes and another comes, the columns that are left bare gain weight.
    """
    by_column, weights = np.ascontiguousarray(covers.T), np.ones(covers.shape[1])
    chosen, best, swaps = list(start), None, 0
    counts = covers[chosen].sum(axis=0) + 2 * ~covers.any(axis=0)
    # Where one row has a column, the sum of the rows' numbers names it.
    owners = np.array(chosen, int) @ covers[chosen]

    def change(row: int, by: int) -> None:
        counts[covers[row]] += by
        owners[covers[row]] += by * row

    def drop(among: list[int]) -> None:
        alone = counts == 1
        chosen.remove(row := among[np.bincount(owners[alone], weights[alone], len(covers))[among].argmin()])
        change(row, -1)

    while best is None or swaps < swaps_a_row * min(len(best), MOST_PIECES // 2):
        if counts.all():
            if len(best := list(chosen)) == 1:
                break
            drop(chosen)
            continue
        if best is not None:
            drop(chosen[:-1] or chosen)
            swaps += 1
        bare = np.flatnonzero(counts == 0)
        rows = np.flatnonzero(by_column[rng.choice(bare)])
        some = bare[:: len(bare) // 200 + 1]
        chosen.append(int(rows[(weights[some] @ by_column[some][:, rows]).argmax()]))
        change(chosen[-1], 1)
        weights[counts == 0] += best is not None
    return best


def _tightened(regions: list[Floats], points_m: Floats) -> list[Floats]:
    """Each plane drawn back towards the surface as far as the cover allows, so a flat floor is exact."""
    counts = _covers(regions, points_m, _SHORT_M).sum(axis=0)
    for planes in regions:
        had = _inside(planes, points_m, _SHORT_M)
        outside_m = points_m[had & (counts == 1)] @ planes[:, :3].T + planes[:, 3]
        planes[:, 3] += (_SHORT_M / 2 - outside_m.max(axis=0, initial=-math.inf)).clip(0, planes[:, 4])
        counts -= had & ~_inside(planes, points_m, _SHORT_M)
    return regions


def _surface_within(triangles_m: Floats, planes: Floats) -> Floats:
    """The corners of all the surface in a region."""
    cut: Any = load_object("trimesh.intersections:slice_faces_plane")

    corners_m, faces = triangles_m.reshape(-1, 3), np.arange(3 * len(triangles_m)).reshape(-1, 3)
    for plane in planes:
        corners_m, faces = cut(corners_m, faces, -plane[:3], (2e-5 - plane[3]) * plane[:3])[:2]
    return corners_m


def thickened(points_m: Floats) -> Floats:
    """The corners of their hull, which an engine cannot use if it is flat."""
    for axis in np.linalg.eigh(np.cov(points_m.T))[1].T:
        if (lack_m := _THINNEST_M - np.ptp(points_m @ axis)) > _THINNEST_M / 10:
            points_m = np.vstack([points_m - lack_m / 2 * axis, points_m + lack_m / 2 * axis])
    return hull_corners(points_m)


@compiled
def _region(
    guards_m: Floats, normals: Floats, distances_m: Floats, seed_m: Floats, faces_seed: bool
) -> Floats:
    """Planes that leave the seed in and every guard out, each with how far it is from the surface.

    A plane lies along the surface at its guard. If that would cut off the seed, it faces the seed. With
    `faces_seed`, all but the first do.
    """
    seed, planes, count = vector(seed_m), np.empty((len(guards_m), 5)), 0
    left, remaining = np.arange(len(guards_m)), len(guards_m)
    normal, offset_m = (0.0, 0.0, 0.0), 0.0
    while True:
        kept, nearest, nearest_m2 = 0, -1, math.inf
        for index in left[:remaining]:
            guard_m = guards_m[index, 0], guards_m[index, 1], guards_m[index, 2]
            if dot(normal, guard_m) + offset_m <= 0:
                left[kept], kept, line_m = index, kept + 1, minus(guard_m, seed)
                if dot(line_m, line_m) < nearest_m2:
                    nearest, nearest_m2 = index, dot(line_m, line_m)
        if not (remaining := kept):
            return planes[:count].copy()
        guard_m, normal = vector(guards_m[nearest]), vector(normals[nearest])
        line_m, slack_m = minus(guard_m, seed), _PLANE_SHARE * distances_m[nearest]
        if (faces_seed and count) or dot(normal, line_m) < distances_m[nearest] - slack_m:
            normal, slack_m = times(1 / math.sqrt(nearest_m2), line_m), 0.0
        offset_m = (1 - _PLANE_SHARE) * distances_m[nearest] - dot(normal, guard_m)
        for axis in range(3):
            planes[count, axis] = normal[axis]
        planes[count, 3], planes[count, 4], count = offset_m, slack_m, count + 1


@compiled
def _inside(planes: Floats, points_m: Floats, margin_m: float) -> Bools:
    inside = np.ones(len(points_m), np.bool_)
    for point in range(len(points_m)):
        x, y, z = points_m[point, 0], points_m[point, 1], points_m[point, 2]
        for plane in range(len(planes)):
            if (
                planes[plane, 0] * x + planes[plane, 1] * y + planes[plane, 2] * z + planes[plane, 3]
                > margin_m
            ):
                inside[point] = False
                break
    return inside
