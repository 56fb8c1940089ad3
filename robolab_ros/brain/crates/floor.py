"""Where on the floor there is room for another crate."""

from collections.abc import Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.models.crates import CRATE_SIDE_M

INNER_RING_M = 1.13
# Two rings, a crate's depth and a gap apart, pack the reachable floor best.
_RINGS_M = (INNER_RING_M, 1.49)
_BEARINGS_RAD = np.radians(np.arange(-180.0, 180.0))
_RADIAL_ROOM_M = CRATE_SIDE_M + 0.04
# Side by side, each of two crates must leave room for an open fork on the other.
_SIDE_ROOM_M = CRATE_SIDE_M + 0.085


def free_spots(world: CrateWorld, near_m: Floats, reserved_m: Sequence[Floats] = ()) -> list[Floats]:
    """Distinct points of free floor, the nearest to `near_m` first. None crowds a `reserved_m` point."""
    taken = np.array([item.position_m[:2] for item in world.unheld.values()] + [at[:2] for at in reserved_m])
    taken = taken.reshape(-1, 2)
    radii_m, bearings = (grid.ravel() for grid in np.meshgrid(_RINGS_M, _BEARINGS_RAD))
    taken_radii_m = np.hypot(taken[:, 0], taken[:, 1])
    apart = np.abs((bearings[:, None] - np.arctan2(taken[:, 1], taken[:, 0]) + np.pi) % (2 * np.pi) - np.pi)
    inner_edge_m = np.minimum(radii_m[:, None], taken_radii_m) - CRATE_SIDE_M / 2
    crowded = (np.abs(radii_m[:, None] - taken_radii_m) < _RADIAL_ROOM_M) & (
        apart * inner_edge_m < _SIDE_ROOM_M
    )
    points = np.column_stack([radii_m * np.cos(bearings), radii_m * np.sin(bearings)])[~crowded.any(axis=1)]
    points = points[np.argsort(np.linalg.norm(points - near_m[:2], axis=1), kind="stable")]
    spots = []
    while len(points):
        spots.append(points[0])
        points = points[np.linalg.norm(points - points[0], axis=1) > CRATE_SIDE_M]
    return spots
