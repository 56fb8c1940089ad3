"""The hollow of a solid: the room that its walls enclose on every side, and that is open at one end.

The solid is cut into slices across a trial axis. What cannot be reached from the edge of a slice is enclosed.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.physics.hulls import box_corners, frame_about, hull_planes, outline, ray_spans_m, within

_CELLS = 56
_AROUND = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.linspace(0, math.tau, 48, endpoint=False)])
_Z = np.array([0.0, 0.0, 1.0])
_LEAST_DEPTH_M, _LEAST_OPENING_M = 0.003, 0.005
# A hollow is a good share of the solid's bounding box, or a bore that is deep against both its own width and
# the solid. Anything less is a dent.
_LEAST_SHARE, _BORE_DEPTH, _BORE_SHARE = 0.06, 0.5, 0.15


@dataclass(frozen=True, eq=False)
class Hollow:
    floor_m: Floats
    """The point of its floor that is under the middle of its mouth."""
    rim_m: Floats
    """The middle of its mouth, at the level where it would overflow."""
    lip_m: Floats
    """Points round the inside of its mouth."""
    room_m: Floats
    """The corners of a hull round the room inside."""
    planes: Floats
    """Of that hull."""
    volume_m3: float
    is_through: bool = False
    """It has no floor, and `floor_m` is its other mouth."""

    @cached_property
    def depth_m(self) -> float:
        return math.dist(self.rim_m, self.floor_m)

    @cached_property
    def axis(self) -> Floats:
        """Out of its mouth."""
        return (self.rim_m - self.floor_m) / self.depth_m

    @cached_property
    def opening_m(self) -> float:
        """The diameter of the widest circle about the middle of its mouth."""
        return 2 * float(np.linalg.norm(self.lip_m - self.rim_m, axis=1).min())

    def holds(self, points_m: Floats) -> Bools:
        return within(self.planes, points_m)

    def moved(self, rotation: Floats, shift_m: Floats) -> "Hollow":
        normals = self.planes[:, :3] @ rotation.T
        return replace(
            self,
            floor_m=rotation @ self.floor_m + shift_m,
            rim_m=rotation @ self.rim_m + shift_m,
            lip_m=self.lip_m @ rotation.T + shift_m,
            room_m=self.room_m @ rotation.T + shift_m,
            planes=np.column_stack([normals, self.planes[:, 3] - normals @ shift_m]),
        )


def box_hollow(size_m: Floats, wall_m: float) -> Hollow:
    """Of an open box, about its middle."""
    inner_m, middle_m = size_m - wall_m * np.array([2, 2, 1]), wall_m / 2 * _Z
    rim_m, faces = size_m / 2 * _Z, np.vstack([np.eye(3), -np.eye(3)])
    lip_m = rim_m + _AROUND / (2 * np.abs(_AROUND) / inner_m).max(axis=1, keepdims=True)
    planes = np.column_stack([faces, -np.abs(faces) @ inner_m / 2 - faces @ middle_m])
    room_m = box_corners(inner_m) + middle_m
    return Hollow(rim_m - inner_m * _Z, rim_m, lip_m, room_m, planes, float(inner_m.prod()))


def find_hollow(
    pieces_m: Sequence[Floats], resting_ups: Floats, are_outside: Callable[[Floats], Bools]
) -> Hollow | None:
    """The largest that opens along an axis of the frame, or up or down as the solid rests.

    Pieces cover a mesh's surface, and may leave a void deep inside it. `are_outside` tells that from air.
    """
    planes, axes = [hull_planes(each) for each in pieces_m], list[Floats]()
    for axis in (*np.eye(3)[::-1], *resting_ups):
        if all(abs(axis @ other) < 0.999 for other in axes):
            axes.append(axis)
    found = []
    for frame in (frame_about(sign * axis) for axis in axes for sign in (1, -1)):
        if hollow := _opening_along(frame, pieces_m, planes, are_outside):
            # Volumes are rough, and a vessel is made to stand.
            stands = (resting_ups @ frame[2]).max() > 0.999
            found.append((hollow.volume_m3 * (1.15 if stands else 1.0), hollow.moved(frame.T, 0 * _Z)))
    largest_m3 = max((volume_m3 for volume_m3, _ in found), default=0.0)
    return next((hollow for volume_m3, hollow in found if volume_m3 > 0.98 * largest_m3), None)


def _opening_along(
    frame: Floats,
    pieces_m: Sequence[Floats],
    planes: Sequence[Floats],
    are_outside: Callable[[Floats], Bools],
) -> Hollow | None:
    """In that frame, towards its z."""
    from scipy import ndimage

    pieces_m = [each @ frame.T for each in pieces_m]
    planes = [np.column_stack([each[:, :3] @ frame.T, each[:, 3]]) for each in planes]
    low_m, high_m = np.min(corners_m := np.vstack(pieces_m), axis=0), np.max(corners_m, axis=0)
    cell_m = (high_m - low_m) / _CELLS
    centres_m = low_m + (np.arange(_CELLS)[:, None] + 0.5) * cell_m
    empty = np.pad(~_filled(pieces_m, planes, centres_m, cell_m), ((1, 1), (1, 1), (0, 0)), constant_values=1)
    in_slice = ndimage.generate_binary_structure(3, 1) & (np.arange(3) == 1)
    slices = ndimage.label(empty, in_slice)[0]
    regions, count = ndimage.label((empty & (slices != slices[0, 0]))[1:-1, 1:-1])
    is_air = are_outside((low_m + (np.argwhere(regions) + 0.5) * cell_m) @ frame)
    sizes = np.bincount(regions[regions > 0][is_air], minlength=count + 1)[1:]
    if not sizes.any():
        return None
    main = regions == sizes.argmax() + 1
    top = int(np.flatnonzero(main.any(axis=(0, 1)))[-1])
    # The top slice may graze an uneven rim.
    level = top - 1 if top and main[..., top - 1].any() else top
    room_m = ndimage.distance_transform_edt(main[..., level], cell_m[:2])
    widest = np.argwhere(room_m > 0.9 * room_m.max())
    x, y = widest[np.linalg.norm(widest - widest.mean(axis=0), axis=1).argmin()]
    middle_m, lip_m = _mouth(planes, centres_m[(x, y, level), (0, 1, 2)])
    above_m, below_m = _ranges_m(planes, middle_m, np.array([_Z, -_Z])).tolist()
    if above_m < math.inf:
        return None
    floor_m, rim_m = max(middle_m[2] - below_m, low_m[2]), centres_m[top, 2] + cell_m[2] / 2
    # A tray's other compartments are part of its room.
    compartments = [
        each for each in np.unique(regions[..., level]) if each and sizes[each - 1] > sizes.max() / 10
    ]
    cells = np.isin(regions, compartments)
    edge_m = low_m + (np.argwhere(cells & ~ndimage.binary_erosion(cells)) + 0.5) * cell_m
    corners_m = outline((outline(edge_m, 100)[:, None] + box_corners(2 * cell_m)).reshape(-1, 3), 100)
    corners_m[:, 2] = corners_m[:, 2].clip(max=rim_m)
    hollow = Hollow(
        np.append(middle_m[:2], floor_m),
        np.append(middle_m[:2], rim_m),
        lip_m + (rim_m - middle_m[2]) * _Z,
        corners_m,
        hull_planes(corners_m),
        float(ndimage.binary_dilation(cells, in_slice).sum() + cells.sum()) / 2 * float(cell_m.prod()),
        below_m == math.inf,
    )
    is_bore = hollow.depth_m > max(_BORE_DEPTH * hollow.opening_m, _BORE_SHARE * (high_m[2] - low_m[2]))
    is_roomy = cells.mean() > _LEAST_SHARE or is_bore
    return (
        hollow
        if is_roomy and hollow.depth_m > _LEAST_DEPTH_M and hollow.opening_m > _LEAST_OPENING_M
        else None
    )


def _filled(pieces_m: Sequence[Floats], planes: Sequence[Floats], centres_m: Floats, cell_m: Floats) -> Bools:
    """The cells that a piece so much as touches, so that a thin wall has no gaps."""
    filled = np.zeros((_CELLS,) * 3, bool)
    for corners_m, faces in zip(pieces_m, planes, strict=True):
        near = (centres_m > corners_m.min(axis=0) - cell_m / 2) & (
            centres_m < corners_m.max(axis=0) + cell_m / 2
        )
        x, y, z = (np.flatnonzero(each) for each in near.T)
        columns_m = np.stack(np.broadcast_arrays(centres_m[x, :1], centres_m[y, 1], 0.0), axis=-1)
        grown = faces - np.outer(np.abs(faces[:, :3]) @ cell_m / 2, (0, 0, 0, 1))
        bottoms_m, tops_m = ray_spans_m(grown, columns_m, _Z)
        heights_m = centres_m[z, 2]
        filled[np.ix_(x, y, z)] |= (bottoms_m[..., None] <= heights_m) & (heights_m <= tops_m[..., None])
    return filled


def _mouth(planes: Sequence[Floats], start_m: Floats) -> tuple[Floats, Floats]:
    """Its middle and its lip, by level rays from a point in it: they are exact, and the cells are not."""

    def lip_m(middle_m: Floats) -> Floats:
        ranges_m = _ranges_m(planes, middle_m, _AROUND)
        hits = np.isfinite(ranges_m)
        ranges_m = np.where(hits, ranges_m, np.median(ranges_m[hits]) if hits.any() else 0.0)
        return np.asarray(middle_m + ranges_m[:, None] * _AROUND)

    # Even rays from a point in a circle end, on average, half-way from it to the centre.
    middle_m = 2 * lip_m(start_m).mean(axis=0) - start_m
    return middle_m, lip_m(middle_m)


def _ranges_m(planes: Sequence[Floats], start_m: Floats, ways: Floats) -> Floats:
    """To the first piece along each ray."""
    entries_m, exits_m = np.array([ray_spans_m(each, start_m, ways) for each in planes]).swapaxes(0, 1)
    ranges_m: Floats = np.where((entries_m <= exits_m) & (exits_m > 0), entries_m.clip(0), np.inf).min(axis=0)
    return ranges_m
