"""One object's shape and pose, and the plane geometry of where it stands.

A body's shadow on a level axis a is centre·a ± radius(a). Two convex bodies are apart by the widest gap
between their shadows on any axis: the separating axis theorem, over a fan of axes and the bodies' own.
"""

import itertools
import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import WALLS, ObjectSpec
from robolab_ros.motion.pose import Pose, rotation_matrix
from robolab_ros.physics.meshes import convex_pieces_m

Kind = Literal["box", "cylinder", "sphere", "container", "mesh"]

UP = np.array([0.0, 0.0, 1.0])

_PRISM_SIDES = 24
_ALONG = np.linspace(-0.5, 0.5, 45)
_KINDS: dict[str, Kind] = {"cylinder": "cylinder", "sphere": "sphere"}
_FAN = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.linspace(0, math.pi, 24, endpoint=False)])
_LEVEL = math.cos(math.radians(20))


def level_axis(heading_rad: float) -> Floats:
    return np.array([math.cos(heading_rad), math.sin(heading_rad), 0.0])


@dataclass(frozen=True, eq=False)
class MeasuredObject:
    name: str
    kind: Kind
    color: str
    size_m: Floats
    """The sides of its bounding box, a container's walls included."""
    centre_m: Floats
    rotation: Floats
    """A ball has none, however it has rolled."""
    fixed: bool = False
    wall_m: float = 0.0
    spec: ObjectSpec | None = None
    """Without it, a mesh counts as its bounding box."""

    @property
    def pose(self) -> Pose:
        """Of its frame in the simulation, which for a container is in its floor."""
        lowered_m = (self.size_m[2] - self.wall_m) / 2 if self.kind == "container" else 0.0
        return Pose.from_matrix(self.centre_m - lowered_m * self.rotation[:, 2], self.rotation)

    @cached_property
    def height_m(self) -> float:
        return 2 * self.radius_m(UP)

    @cached_property
    def bottom_m(self) -> float:
        return float(self.centre_m[2]) - self.height_m / 2

    @cached_property
    def top_m(self) -> float:
        return float(self.centre_m[2]) + self.height_m / 2

    @cached_property
    def _level_axes(self) -> list[int]:
        """Its two most nearly level axes, the longer first."""
        upright = int(np.abs(self.rotation[2]).argmax())
        return sorted((axis for axis in range(3) if axis != upright), key=lambda axis: -self.size_m[axis])

    @property
    def length_m(self) -> float:
        return float(self.size_m[self._level_axes[0]])

    @property
    def width_m(self) -> float:
        return float(self.size_m[self._level_axes[1]])

    @cached_property
    def yaw_rad(self) -> float:
        """The heading of its first level axis, which is x while it stands upright."""
        x, y, _ = self.rotation[:, min(self._level_axes)]
        return math.atan2(y, x)

    @property
    def length_heading_rad(self) -> float:
        x, y, _ = self.rotation[:, self._level_axes[0]]
        return math.atan2(y, x)

    @property
    def tilt_rad(self) -> float:
        """How far it is from lying on a face. A cylinder on its side lies level however it has rolled."""
        if self.kind == "cylinder":
            slope = min(1.0, abs(float(self.rotation[2, 2])))
            return min(math.acos(slope), math.asin(slope))
        return math.acos(min(1.0, float(np.abs(self.rotation[2]).max())))

    @property
    def is_round(self) -> bool:
        """Whether it looks the same from above however it is turned."""
        return self.kind == "sphere" or (self.kind == "cylinder" and abs(self.rotation[2, 2]) > _LEVEL)

    @property
    def rolls(self) -> bool:
        return self.kind == "sphere" or (self.kind == "cylinder" and not self.is_round)

    @property
    def pieces(self) -> list[tuple[Floats, float]]:
        """Its solid, about its centre: all that lies within a radius of the hull of each piece's corners."""
        if self.spec and self.spec.file:
            return [(corners_m, 0.0) for corners_m in convex_pieces_m(self.spec.file, self.spec.scale)]
        return _pieces(self.kind, tuple(self.size_m.tolist()), self.wall_m)

    def radii_m(self, axes: Floats) -> Floats:
        """How far it reaches from its centre along each unit vector."""
        local, halves_m = np.abs(axes @ self.rotation), self.size_m / 2
        if self.kind == "sphere":
            return np.full(len(axes), halves_m[0])
        radii_m: Floats = (
            local[:, 2] * halves_m[2] + np.hypot(local[:, 0], local[:, 1]) * halves_m[0]
            if self.kind == "cylinder"
            else local @ halves_m
        )
        return radii_m

    def radius_m(self, axis: Floats) -> float:
        return float(self.radii_m(axis[None])[0])

    def gaps_m(self, other: "MeasuredObject", places_m: Floats) -> Floats:
        """Seen from above, from `other` to this body at each of N places (x, y). Negative is overlap."""
        own = [level_axis(each.yaw_rad + turn) for each in (self, other) for turn in (0, math.pi / 2)]
        axes = np.vstack([_FAN, own])
        apart_m = np.abs((places_m[:, :2] - other.centre_m[:2]) @ axes[:, :2].T)
        gaps_m: Floats = (apart_m - self.radii_m(axes) - other.radii_m(axes)).max(axis=1)
        return gaps_m

    def gap_m(self, other: "MeasuredObject") -> float:
        return float(self.gaps_m(other, self.centre_m[None])[0])

    def rooms_m(self, container: "MeasuredObject", places_m: Floats) -> Floats:
        """From this body at each place to the nearest wall of the container. Negative is not within it."""
        axes = container.rotation.T[:2]
        offsets_m = np.abs((places_m[:, :2] - container.centre_m[:2]) @ axes[:, :2].T)
        inner_m = container.size_m[:2] / 2 - container.wall_m
        rooms_m: Floats = (inner_m - offsets_m - self.radii_m(axes)).min(axis=1)
        return rooms_m

    def width_between_m(self, tool: Pose, span_m: float, margin_m: float) -> float:
        """How much of the line between a tool's fingers lies within `margin_m` of its bounding box."""
        if math.dist(self.centre_m, tool.position_m) > span_m + math.hypot(*self.size_m):
            return 0.0
        line_m = tool.position_m + _ALONG[:, None] * span_m * tool.rotation[:, 0]
        inside = np.abs((line_m - self.centre_m) @ self.rotation) <= self.size_m / 2 + margin_m
        return span_m * np.count_nonzero(inside.all(axis=1)) / (len(_ALONG) - 1)

    def covers(self, point_m: Floats) -> bool:
        """Seen from above."""
        axes = np.array([level_axis(self.yaw_rad + turn) for turn in (0, math.pi / 2)])
        return bool((np.abs(axes[:, :2] @ (point_m[:2] - self.centre_m[:2])) < self.radii_m(axes)).all())

    def turned(self, by_rad: float) -> "MeasuredObject":
        return replace(self, rotation=rotation_matrix((0, 0, by_rad)) @ self.rotation)

    def levelled(self) -> "MeasuredObject":
        """Square to the table, if it nearly is. A mesh may rest at any slant to its box."""
        axis = self.rotation[:, np.abs(self.rotation[2]).argmax()]
        if self.kind == "mesh" or self.rolls or abs(axis[2]) < _LEVEL:
            return self
        x, y, _ = (axis * np.sign(axis[2])).tolist()
        return replace(self, rotation=rotation_matrix((y, -x, 0.0)) @ self.rotation)

    def standing(self, place_m: Floats, level_m: float) -> "MeasuredObject":
        """Over (x, y), with its bottom at that height."""
        return replace(self, centre_m=np.append(place_m[:2], level_m + self.height_m / 2))


def box_corners(size_m: Sequence[float] | Floats) -> Floats:
    corners_m: Floats = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * size_m
    return corners_m


@lru_cache(maxsize=256)
def _pieces(kind: Kind, size_m: tuple[float, ...], wall_m: float) -> list[tuple[Floats, float]]:
    if kind == "sphere":
        return [(np.zeros((1, 3)), size_m[0] / 2)]
    if kind == "cylinder":
        turns = np.linspace(0, math.tau, _PRISM_SIDES, endpoint=False)
        rim = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]) / math.cos(math.pi / _PRISM_SIDES)
        return [(np.vstack([rim + UP, rim - UP]) * size_m / 2, 0.0)]
    if kind != "container":
        return [(box_corners(size_m), 0.0)]
    # The floor and the four walls, each against one face of the bounding box.
    faces = [-UP, *np.eye(3)[:2], *-np.eye(3)[:2]]
    return [
        (box_corners(np.where(face, wall_m, size_m)) + face * np.subtract(size_m, wall_m) / 2, 0.0)
        for face in faces
    ]


def measured_objects(
    objects: Mapping[str, SceneObject], fixed: Set[str], specs: Mapping[str, ObjectSpec]
) -> dict[str, MeasuredObject]:
    """The scene's objects, with each container's floor and walls made one."""
    containers = [name for name in objects if all(f"{name}_{wall}" in objects for wall in WALLS)]
    walls = {f"{name}_{wall}" for name in containers for wall in WALLS}
    bodies = {}
    for name, item in objects.items():
        if name in walls:
            continue
        kind: Kind = "mesh" if item.mesh else _KINDS.get(item.shape, "box")
        size_m, centre_m, wall_m = np.array(item.size_m), np.array(item.position_m), 0.0
        rotation = np.eye(3) if kind == "sphere" else Pose(item.position_m, item.orientation).rotation
        if name in containers:
            kind, wall_m, rim_m = "container", item.size_m[2], objects[f"{name}_{WALLS[0]}"].size_m[2]
            size_m[2] += rim_m
            centre_m += rim_m / 2 * rotation[:, 2]
        bodies[name] = MeasuredObject(
            name, kind, item.color, size_m, centre_m, rotation, name in fixed, wall_m, specs.get(name)
        )
    return bodies
