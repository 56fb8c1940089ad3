"""Whether the arm, and a crate in its jaws, would touch the room or a crate. Many poses are tried at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from robolab_ros.arrays import Bools, Floats, Vector3
from robolab_ros.models.arm import ROOM_HEIGHT_M, SHOULDER_HEIGHT_M, arm_robot
from robolab_ros.models.crates import CRATE_SIDE_M
from robolab_ros.models.scene import Quaternion, SceneObject
from robolab_ros.models.shapes import Box, Cylinder, Shape
from robolab_ros.robots.crate_arm.kinematics import link_frames

_MOVING_LINKS = ("upper_arm", "forearm", "palm", "left_fork", "right_fork")
_PEDESTAL = "the arm's own base"
# No point of the arm moves more than about 3 cm between two poses that are tried.
_RESOLUTION_RAD = 0.015


@dataclass(frozen=True, eq=False)
class _Solid:
    """A box that moves with a link."""

    label: str
    link: str
    centre_m: Floats
    half_m: Floats


def rotation_matrix(orientation: Quaternion) -> Floats:
    x, y, z, w = orientation
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], dtype=np.float64)
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def densified(path: Floats) -> Floats:
    """Poses along the straight lines that join the rows of `path`, close enough to miss no collision."""
    lengths = np.append(0.0, np.cumsum(np.abs(np.diff(path, axis=0)).max(axis=1)))
    along = np.union1d(lengths, np.arange(0.0, lengths[-1], _RESOLUTION_RAD))
    return np.column_stack([np.interp(along, lengths, column) for column in path.T])


def _bounds_m(shape: Shape) -> Vector3:
    if isinstance(shape, Box):
        return shape.size_m
    width_m = 2 * shape.radius_m
    return width_m, width_m, shape.length_m if isinstance(shape, Cylinder) else width_m


@cache
def _arm_solids() -> tuple[_Solid, ...]:
    solids = []
    for link in arm_robot().links:
        for part in link.parts if link.name in _MOVING_LINKS else ():
            if part.collides:
                half_m = np.abs(part.origin.rotation()) @ np.array(_bounds_m(part.shape)) / 2
                label = f"the {link.name.replace('_', ' ')}"
                solids.append(_Solid(label, link.name, np.array(part.origin.xyz_m), half_m))
    return tuple(solids)


class Obstacles:
    """The floor, the ceiling, the arm's own base and `crates`. The walls are out of the arm's reach."""

    def __init__(self, crates: Sequence[SceneObject] = (), held: tuple[str, Floats] | None = None) -> None:
        """`held` is the name of the crate in the jaws, and its centre in the palm's frame."""
        self._solids = list(_arm_solids())
        if held is not None:
            self._solids.append(_Solid(held[0], "palm", held[1], np.full(3, CRATE_SIDE_M / 2)))
        self._names = [_PEDESTAL, *(crate.name for crate in crates)]
        self._centres_m = np.array([(0, 0, SHOULDER_HEIGHT_M / 2), *(crate.position_m for crate in crates)])
        self._halves_m = np.array([(0.48, 0.48, SHOULDER_HEIGHT_M), *(crate.size_m for crate in crates)]) / 2
        self._rotations = np.array([np.eye(3), *(rotation_matrix(crate.orientation) for crate in crates)])

    def first_hit(self, path: Floats, margin_m: float) -> str | None:
        """In words, what first comes within `margin_m` of what along `path`; None if the way is clear."""
        frames = link_frames(densified(path))
        hits: list[tuple[int, str, str]] = []
        for solid in self._solids:
            rotations, origins = frames[solid.link]
            centres_m, half_m = origins + rotations @ solid.centre_m, solid.half_m + margin_m
            extents_m = np.abs(rotations) @ half_m
            below = centres_m[:, 2] < extents_m[:, 2]
            above = centres_m[:, 2] + extents_m[:, 2] > ROOM_HEIGHT_M
            for name, touching in (("the floor", below), ("the ceiling", above)):
                if touching.any():
                    hits.append((int(touching.argmax()), solid.label, name))
            hits += self._box_hits(solid, centres_m, rotations, half_m, extents_m)
        return "{1} would hit {2}".format(*min(hits)) if hits else None

    def _box_hits(
        self, solid: _Solid, centres_m: Floats, rotations: Floats, half_m: Floats, extents_m: Floats
    ) -> list[tuple[int, str, str]]:
        own_extents_m = np.einsum("kij,kj->ki", np.abs(self._rotations), self._halves_m)
        lowest_m, highest_m = (centres_m - extents_m).min(axis=0), (centres_m + extents_m).max(axis=0)
        swept = (
            (self._centres_m + own_extents_m > lowest_m) & (self._centres_m - own_extents_m < highest_m)
        ).all(1)
        swept[0] &= solid.link != "upper_arm"
        if not len(boxes := np.flatnonzero(swept)):
            return []
        apart_m = self._centres_m[boxes] - centres_m[:, None]
        poses, near = np.nonzero((np.abs(apart_m) < extents_m[:, None] + own_extents_m[boxes]).all(axis=2))
        if not len(poses):
            return []
        into_solid = rotations[poses].transpose(0, 2, 1)
        touching = _boxes_overlap(
            half_m,
            self._halves_m[boxes[near]],
            into_solid @ self._rotations[boxes[near]],
            np.einsum("nij,nj->ni", into_solid, apart_m[poses, near]),
        )
        first = int(touching.argmax())
        return [(int(poses[first]), solid.label, self._names[boxes[near[first]]])] if touching[first] else []


def _boxes_overlap(half_a: Floats, halves_b: Floats, rotations: Floats, offsets: Floats) -> Bools:
    """The separating-axis test of one box against many, whose poses are given in the first one's frame."""
    count = len(offsets)
    axes_a, axes_b = np.broadcast_to(np.eye(3), (count, 3, 3)), rotations.transpose(0, 2, 1)
    crossed = np.cross(axes_a[:, :, None], axes_b[:, None]).reshape(count, 9, 3)
    axes = np.concatenate([axes_a, axes_b, crossed], axis=1)
    reach = np.abs(axes) @ half_a + np.einsum("nkj,nj->nk", np.abs(axes @ rotations), halves_b)
    overlap: Bools = (np.abs(np.einsum("nkj,nj->nk", axes, offsets)) <= reach + 1e-9).all(axis=1)
    return overlap
