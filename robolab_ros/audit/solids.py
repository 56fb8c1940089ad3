"""Distances between boxes, cylinders and spheres, many pairs at a time.

A size is five numbers: a box's three half sides, then the radii of a disc (in xy) and of a ball that are
swept over that box. Each URDF primitive is one such solid, so one formula serves them all.
"""

import numpy as np

from robolab_ros.arrays import Bools, Floats

TOUCH_M = 5e-5
_MAX_ITERATIONS = 300


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("...i,...i->...", first, second)
    return products


def _length(vectors: Floats) -> Floats:
    return np.sqrt(_dot(vectors, vectors))


def _into(poses: Floats, directions: Floats) -> Floats:
    turned: Floats = np.einsum("...ji,...j->...i", poses[..., :3, :3], directions)
    return turned


def _nearest(poses: Floats, sizes: Floats, points_m: Floats) -> Floats:
    """The nearest point of each solid, leaving its ball aside."""
    local = _into(poses, points_m - poses[..., :3, 3])
    inside = np.clip(local, -sizes[..., :3], sizes[..., :3])
    beyond = (local - inside)[..., :2]
    inside[..., :2] += beyond * np.minimum(1, sizes[..., 3] / np.maximum(_length(beyond), 1e-12))[..., None]
    nearest: Floats = np.einsum("...ij,...j->...i", poses[..., :3, :3], inside) + poses[..., :3, 3]
    return nearest


def _reach(sizes: Floats, local_directions: Floats) -> Floats:
    """How far a solid extends from its centre along unit directions given in its own frame."""
    flat = np.hypot(local_directions[..., 0], local_directions[..., 1])
    return _dot(np.abs(local_directions), sizes[..., :3]) + sizes[..., 3] * flat + sizes[..., 4]


def half_extents(poses: Floats, sizes: Floats) -> Floats:
    """Of the smallest world-aligned box around each solid."""
    return _reach(sizes[..., None, :], poses[..., :3, :3])


def distance_to_point(poses: Floats, sizes: Floats, points_m: Floats) -> Floats:
    return _length(points_m - _nearest(poses, sizes, points_m)) - sizes[..., 4]


def shrunk(sizes: Floats, by_m: float) -> Floats:
    return np.maximum(sizes - by_m, 0.0)


def touching(poses_a: Floats, sizes_a: Floats, poses_b: Floats, sizes_b: Floats) -> Bools:
    """Whether each pair is within TOUCH_M, by accelerated alternating projection.

    A pair is settled by a proof: two points that are close enough, or a plane that lies between the solids.
    """
    result = np.zeros(len(poses_a), bool)
    rows = np.arange(len(poses_a))
    guess = previous = poses_a[:, :3, 3]
    for iteration in range(_MAX_ITERATIONS):
        if not len(rows):
            break
        on_b = _nearest(poses_b, sizes_b, guess)
        on_a = _nearest(poses_a, sizes_a, on_b)
        apart_m = _length(on_b - on_a)
        close = apart_m - sizes_a[:, 4] - sizes_b[:, 4] <= TOUCH_M
        result[rows[close]] = True
        normal = (on_b - on_a) / np.maximum(apart_m, 1e-12)[:, None]
        clear_m = _dot(normal, poses_b[:, :3, 3] - poses_a[:, :3, 3])
        clear_m -= _reach(sizes_a, _into(poses_a, normal)) + _reach(sizes_b, _into(poses_b, normal))
        guess = on_a + iteration / (iteration + 3) * (on_a - previous)
        left = ~close & (clear_m <= 0)
        rows, guess, previous = rows[left], guess[left], on_a[left]
        poses_a, sizes_a, poses_b, sizes_b = poses_a[left], sizes_a[left], poses_b[left], sizes_b[left]
    # No gap could be shown for these, and an audit gives no benefit of the doubt.
    result[rows] = True
    return result


def within(poses_a: Floats, sizes_a: Floats, poses_b: Floats, sizes_b: Floats, gap_m: float) -> Bools:
    """Whether each solid of `a` is that near to any of `b`."""
    radii_a, radii_b = (_length(sizes[:, :3]) + sizes[:, 3] + sizes[:, 4] for sizes in (sizes_a, sizes_b))
    apart_m = _length(poses_a[:, None, :3, 3] - poses_b[:, :3, 3]) - radii_a[:, None] - radii_b
    a, b = np.nonzero(apart_m <= gap_m)
    near = np.zeros(len(poses_a), bool)
    near[a[touching(poses_a[a], sizes_a[a] + (0, 0, 0, 0, gap_m), poses_b[b], sizes_b[b])]] = True
    return near
