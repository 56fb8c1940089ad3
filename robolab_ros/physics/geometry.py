"""An object's shape in its own frame, at the middle of its bounding box, and what follows from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.physics import hulls
from robolab_ros.physics.hollows import Hollow, box_hollow, find_hollow

UP = np.array([0.0, 0.0, 1.0])
WOOD_KG_M3 = 600.0

_PRISM_SIDES = 24
_SURFACE_POINTS = 3000
_BURIED_M = 0.002
_NUDGE_RAD = math.radians(10)
_SAME_REST = math.cos(math.radians(25))


@dataclass(frozen=True, eq=False)
class Geometry:
    pieces: list[tuple[Floats, float]]
    """Its solid is all that lies within a radius of the hull of each piece's corners."""
    hull_m: Floats
    """The corners of its convex hull."""
    volume_m3: float
    mass_centre_m: Floats
    up: Floats
    """The direction that points up when it is upright."""
    hollow: Hollow | None = None
    mesh_m: Floats | None = None
    """The triangles of a mesh."""

    @cached_property
    def triangles_m(self) -> Floats:
        """N × 3 corners, anticlockwise from outside."""
        if self.mesh_m is not None:
            return self.mesh_m
        return np.concatenate([hulls.hull_triangles(each) for each in self._solids_m])

    @cached_property
    def surface(self) -> tuple[Floats, Floats]:
        """Points spread evenly over all of it that can be touched, and their outward normals."""
        points_m, normals = scattered(self.triangles_m, _SURFACE_POINTS)
        front, back = (self.contains(points_m + sign * _BURIED_M * normals) for sign in (1, -1))
        return points_m[~(front & back)], np.where(front[:, None], -normals, normals)[~(front & back)]

    @cached_property
    def resting_ups(self) -> Floats:
        """What points up in each of its stable poses, the lowest centre of mass first."""
        return _resting_ups(self.hull_m - self.mass_centre_m)

    def contains(self, points_m: Floats, margin_m: float = 0.0) -> Bools:
        inside = np.zeros(len(points_m), bool)
        near = (np.abs(points_m - self._boxes_m[:, :1]) - self._boxes_m[:, 1:]).max(axis=2) <= margin_m
        for index in np.flatnonzero(near.any(axis=1)):
            inside[near[index]] |= hulls.within(self._planes[index], points_m[near[index]], margin_m)
        return inside

    @cached_property
    def _solids_m(self) -> list[Floats]:
        """A ball's one piece has no faces, and a cylinder's lies outside it."""
        return [self.hull_m] if len(self.pieces) == 1 else [corners_m for corners_m, _ in self.pieces]

    @cached_property
    def _planes(self) -> list[Floats]:
        return [hulls.hull_planes(each) for each in self._solids_m]

    @cached_property
    def _boxes_m(self) -> Floats:
        """Each piece's middle and half sides."""
        return np.array(
            [((each.max(0) + each.min(0)) / 2, np.ptp(each, axis=0) / 2) for each in self._solids_m]
        )


@lru_cache(maxsize=256)
def plain_geometry(kind: str, sides_m: tuple[float, ...], wall_m: float = 0.0) -> Geometry:
    """Of a sphere, a cylinder, a container or else a box, with that bounding box."""
    size_m, box_m3 = np.array(sides_m), math.prod(sides_m)
    if kind == "sphere":
        hull_m = hulls.directions(400) * size_m / 2
        return Geometry([(np.zeros((1, 3)), sides_m[0] / 2)], hull_m, box_m3 * math.pi / 6, 0 * UP, UP)
    if kind == "cylinder":
        prism_m = _prism_m(size_m, _PRISM_SIDES, 1 / math.cos(math.pi / _PRISM_SIDES))
        return Geometry([(prism_m, 0.0)], _prism_m(size_m, 72, 1.0), box_m3 * math.pi / 4, 0 * UP, UP)
    hull_m = hulls.box_corners(size_m)
    if kind != "container":
        return Geometry([(hull_m, 0.0)], hull_m, box_m3, 0 * UP, UP)
    # The floor and the four walls, each against one face of the bounding box.
    pieces = [
        (hulls.box_corners(np.where(face, wall_m, size_m)) + face * (size_m - wall_m) / 2, 0.0)
        for face in (-UP, *np.eye(3)[:2], *-np.eye(3)[:2])
    ]
    hollow = box_hollow(size_m, wall_m)
    # Physics has its weight in the middle of its floor.
    return Geometry(pieces, hull_m, box_m3 - hollow.volume_m3, (wall_m - size_m) / 2 * UP, UP, hollow)


def mesh_geometry(
    triangles_m: Floats,
    pieces_m: list[Floats],
    hull_m: Floats,
    volume_m3: float,
    mass_centre_m: Floats,
    are_outside: Callable[[Floats], Bools],
) -> Geometry:
    """A file's z may be anything. So a vessel is upright when it opens upwards, and the rest by `_up`."""
    ups = _resting_ups(hull_m - mass_centre_m)
    hollow = find_hollow(pieces_m, ups, are_outside)
    up = _up(hull_m - mass_centre_m, ups)
    # A hole through a bottle's handle says nothing of which way up it goes.
    if hollow and hollow.is_through and abs(hollow.axis @ up) < _SAME_REST:
        hollow = (
            hollow if hollow.volume_m3 > volume_m3 / 10 or hollow.depth_m > hollow.opening_m * 2 else None
        )
    pieces = [(each, 0.0) for each in pieces_m]
    return Geometry(
        pieces, hull_m, volume_m3, mass_centre_m, hollow.axis if hollow else up, hollow, triangles_m
    )


def scattered(triangles_m: Floats, count: int) -> tuple[Floats, Floats]:
    """That many points, shared out by area and the same every time, and the normals of their triangles."""
    areas = hulls.area_vectors(triangles_m)
    sizes_m2 = np.linalg.norm(areas, axis=1)
    faces = np.searchsorted(sizes_m2.cumsum(), (np.arange(count) + 0.5) / count * sizes_m2.sum())
    # The R2 sequence covers a square evenly, and its far half is folded onto the triangle.
    shares = np.outer(np.arange(1, count + 1), (0.7548776662, 0.5698402910)) % 1
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    first_m, second_m, third_m = triangles_m[faces].swapaxes(0, 1)
    points_m = first_m + shares[:, :1] * (second_m - first_m) + shares[:, 1:] * (third_m - first_m)
    return points_m, areas[faces] / sizes_m2[faces, None]


def tilted_heights_m(corners_m: Floats, up: Floats, tilt_rad: float, count: int = 12) -> Floats:
    """How high the origin is over the lowest corner, tilted by that much in each of `count` directions."""
    ups = math.cos(tilt_rad) * up + math.sin(tilt_rad) * _ring(up, count)
    heights_m: Floats = -(corners_m @ ups.T).min(axis=0)
    return heights_m


def _resting_ups(corners_m: Floats) -> Floats:
    """A face of the hull is stable if no nudge lowers the centre of mass, which is at the origin."""
    planes, ups = hulls.hull_planes(corners_m), list[Floats]()
    for *normal, offset_m in planes[np.argsort(-planes[:, 3].round(5), kind="stable")]:
        up = -np.array(normal)
        is_new = not ups or (np.array(ups) @ up).max() < _SAME_REST
        if is_new and (not ups or tilted_heights_m(corners_m, up, _NUDGE_RAD).min() > -0.995 * offset_m):
            ups.append(up)
    return np.array(ups)


def _up(corners_m: Floats, ups: Floats) -> Floats:
    """A long thing that can stand on an end is upright on its heavier end. Any other is as it lies lowest.

    Shape cannot tell a carton, which stands, from a book, which lies. There the file's z decides.
    """
    spans_m = np.ptp(corners_m @ ups.T, axis=0)
    for up, span_m in zip(ups, spans_m.tolist(), strict=True):
        height_m = -(corners_m @ up).min()
        is_firm = tilted_heights_m(corners_m, up, _NUDGE_RAD).min() > 1.003 * height_m
        widths_m = np.ptp(corners_m @ _ring(up, 12).T, axis=0)
        if is_firm and span_m > max(0.9 * spans_m.max(), 1.15 * spans_m[0], 0.85 * widths_m.max()):
            is_slab = widths_m.max() > 1.6 * widths_m.min() and abs(height_m / span_m - 0.5) < 0.03
            return np.array(ups[ups[:, 2].argmax()] if is_slab and ups[:, 2].max() > _SAME_REST else up)
    lowest: Floats = ups[0] if ups[0, 2] > -_SAME_REST else ups[ups[:, 2].argmax()]
    return lowest


def _ring(axis: Floats, count: int) -> Floats:
    """Unit vectors all round it."""
    turns = np.linspace(0, math.tau, count, endpoint=False)
    ring: Floats = np.column_stack([np.cos(turns), np.sin(turns)]) @ hulls.frame_about(axis)[:2]
    return ring


def _prism_m(size_m: Floats, sides: int, widening: float) -> Floats:
    turns = np.linspace(0, math.tau, sides, endpoint=False)
    rim = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]) * widening
    corners_m: Floats = np.vstack([rim + UP, rim - UP]) * size_m / 2
    return corners_m
