"""One object's shape and pose, and the plane geometry of where it stands.

A body's shadow on a level axis a is from centre·a − radius(−a) to centre·a + radius(a). Two hulls are
apart by the widest gap between their shadows on any axis: the separating axis theorem, over a fan of axes and
the bodies' own.
"""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import WALLS, ObjectSpec
from robolab_ros.motion.pose import Pose, rotation_matrix
from robolab_ros.physics.geometry import WOOD_KG_M3, Geometry, plain_geometry, tilted_heights_m
from robolab_ros.physics.hollows import Hollow
from robolab_ros.physics.meshes import shown_geometry

Kind = Literal["box", "cylinder", "sphere", "container", "mesh"]
Posture = Literal["upright", "fallen", "upside down"]

UP = np.array([0.0, 0.0, 1.0])

_ALONG = np.linspace(-0.5, 0.5, 45)
_KINDS: dict[str, Kind] = {"cylinder": "cylinder", "sphere": "sphere"}
_FAN = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.linspace(0, math.tau, 48, endpoint=False)])
_LEVEL = math.cos(math.radians(20))
_FOOT_M = 0.002
_DEEP = 0.2
"""Of its opening: the least depth of a hollow that things are in, and not on."""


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
    mesh: str = ""
    """The URI by which the scene names it."""

    @cached_property
    def geometry(self) -> Geometry:
        """In its own frame, about `centre_m`. A mesh that was never prepared counts as its bounding box."""
        x_m, y_m, z_m = self.size_m.tolist()
        shown = shown_geometry(self.mesh, (x_m, y_m, z_m)) if self.mesh else None
        return shown or plain_geometry(self.kind, (x_m, y_m, z_m), self.wall_m)

    @property
    def pose(self) -> Pose:
        """Of its frame in the simulation, which for a container is in its floor."""
        lowered_m = (self.size_m[2] - self.wall_m) / 2 if self.kind == "container" else 0.0
        return Pose.from_matrix(self.centre_m - lowered_m * self.rotation[:, 2], self.rotation)

    @property
    def mass_kg(self) -> float:
        return (self.spec and self.spec.mass_kg) or WOOD_KG_M3 * self.geometry.volume_m3

    @property
    def friction(self) -> float:
        return self.spec.friction if self.spec else float(ObjectSpec.model_fields["friction"].default)

    @cached_property
    def mass_centre_m(self) -> Floats:
        return self.centre_m + self.rotation @ self.geometry.mass_centre_m

    @cached_property
    def hollow(self) -> Hollow | None:
        """In the world's frame."""
        return self.geometry.hollow and self.geometry.hollow.moved(self.rotation, self.centre_m)

    @property
    def is_container(self) -> bool:
        """Whether things are in it, as in a bowl, and not on it, as on a plate."""
        hollow = self.geometry.hollow
        return bool(hollow and (self.kind == "container" or hollow.depth_m > _DEEP * hollow.opening_m))

    @property
    def opens_upwards(self) -> bool:
        """Whether it has a hollow that things can be lowered into."""
        hollow = self.geometry.hollow
        return bool(hollow and hollow.axis @ self.rotation[2] > _LEVEL)

    @property
    def is_vessel(self) -> bool:
        """Whether what is put on it goes into it, as with a tray, and not with a chest."""
        return self.is_container and self.opens_upwards

    def holds(self, other: "MeasuredObject") -> bool:
        """Whether the other's foot is well down in its hollow, as a spoon's is in a cup."""
        hollow = self.geometry.hollow
        if not hollow or 2 * math.dist(self.centre_m, other._foot_m) > math.hypot(*self.size_m):
            return False
        # What is wider than the vessel only dips into its mouth, as a lid does.
        if sorted(other.size_m)[1] > 1.1 * self.size_m.max():
            return False
        point_m = other._foot_m + min(other.height_m / 4, hollow.depth_m / 2) * UP
        return bool(hollow.holds((point_m - self.centre_m)[None] @ self.rotation)[0])

    @cached_property
    def _foot_m(self) -> Floats:
        """The middle of its underside."""
        corners_m = self.geometry.hull_m @ self.rotation.T
        lowest_m = corners_m[corners_m[:, 2] < corners_m[:, 2].min() + _FOOT_M, :2]
        return np.append(self.centre_m[:2] + (lowest_m.min(axis=0) + lowest_m.max(axis=0)) / 2, self.bottom_m)

    @cached_property
    def height_m(self) -> float:
        return self.top_m - self.bottom_m

    @cached_property
    def bottom_m(self) -> float:
        return float(self.centre_m[2]) - self.radius_m(-UP)

    @cached_property
    def top_m(self) -> float:
        return float(self.centre_m[2]) + self.radius_m(UP)

    @property
    def up(self) -> Floats:
        """Where its top points."""
        return self.rotation @ self.geometry.up

    @property
    def upright_height_m(self) -> float:
        """Its height if it stood upright."""
        return self.span_m(self.up)

    @cached_property
    def posture(self) -> Posture:
        """A cube on any face is upright, and so is a can on either end."""
        slope, hollow = float(self.up[2]), self.geometry.hollow
        if self.fixed or slope > _LEVEL:
            return "upright"
        if hollow or self.kind == "cylinder":
            has_top = hollow and not hollow.is_through
            return "fallen" if slope > -_LEVEL else "upside down" if has_top else "upright"
        stood = self.stood()
        shares = [(each.mass_centre_m[2] - each.bottom_m) / each.height_m for each in (self, stood)]
        is_alike = abs(self.height_m / stood.height_m - 1) < 0.15 and abs(shares[0] - shares[1]) < 0.05
        if is_alike or self.size_m.max() < 1.2 * self.size_m.min():
            return "upright"
        return "upside down" if slope < -_LEVEL else "fallen"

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
        if self.kind == "mesh":
            return math.acos(min(1.0, float((self.geometry.resting_ups @ self.rotation[2]).max())))
        return math.acos(min(1.0, float(np.abs(self.rotation[2]).max())))

    @cached_property
    def is_round(self) -> bool:
        """Whether it looks the same from above however it is turned."""
        if self.kind == "mesh":
            radii_m = self.radii_m(_FAN)
            return bool(radii_m.max() < 1.04 * radii_m.min())
        return self.kind == "sphere" or (self.kind == "cylinder" and abs(self.rotation[2, 2]) > _LEVEL)

    @cached_property
    def rolls(self) -> bool:
        """Whether it can turn over, one way and the other, with its weight staying at the same height."""
        if self.kind != "mesh" or self.fixed:
            return self.kind == "sphere" or (self.kind == "cylinder" and not self.is_round)
        corners_m = self.geometry.hull_m - self.geometry.mass_centre_m
        heights_m = np.array(
            [tilted_heights_m(corners_m, self.rotation[2], turn, 360) for turn in (0, 0.25, 0.5, 0.75, 1.0)]
        )
        is_even = np.ptp(heights_m, axis=0) < 0.08 * heights_m[0]
        return bool(is_even.reshape(2, -1).all(axis=0).any())

    @property
    def pieces(self) -> list[tuple[Floats, float]]:
        """Its solid, about its centre: all that lies within a radius of the hull of each piece's corners."""
        return self.geometry.pieces

    def radii_m(self, axes: Floats) -> Floats:
        """How far it reaches from its centre along each unit vector."""
        if self.kind == "mesh":
            return np.asarray((axes @ self.rotation @ self.geometry.hull_m.T).max(axis=1))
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

    def span_m(self, axis: Floats) -> float:
        """Its width along a unit vector."""
        return float(self.radii_m(np.array([axis, -axis])).sum())

    @cached_property
    def sides(self) -> Floats:
        """The four level directions that are square to it."""
        x, y = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        return np.array([(x, y, 0.0), (-y, x, 0.0), (-x, -y, 0.0), (y, -x, 0.0)])

    def gaps_m(self, other: "MeasuredObject", places_m: Floats) -> Floats:
        """Seen from above, from `other` to this body at each of N places (x, y). Negative is overlap."""
        axes = np.vstack([_FAN, self.sides, other.sides])
        apart_m = axes[:, :2] @ (places_m[:, :2] - other.centre_m[:2]).T
        apart_m -= (self.radii_m(-axes) + other.radii_m(axes))[:, None]
        gaps_m: Floats = apart_m.max(axis=0)
        return gaps_m

    def gap_m(self, other: "MeasuredObject") -> float:
        return float(self.gaps_m(other, self.centre_m[None])[0])

    def fills_m(self, tool: Pose, span_m: float, margin_m: float) -> float:
        """How much of the line between a tool's fingers lies within `margin_m` of it."""
        return len(self._between_fingers(tool, span_m, margin_m)) * span_m / (len(_ALONG) - 1)

    def width_between_m(self, tool: Pose, span_m: float, margin_m: float) -> float:
        """From the first point of that line that does, to the last."""
        steps = self._between_fingers(tool, span_m, margin_m)
        return (steps[-1] - steps[0] + 1) * span_m / (len(_ALONG) - 1) if steps else 0.0

    def _between_fingers(self, tool: Pose, span_m: float, margin_m: float) -> list[int]:
        if math.dist(self.centre_m, tool.position_m) > span_m + math.hypot(*self.size_m):
            return []
        line_m = (
            tool.position_m + _ALONG[:, None] * span_m * tool.rotation[:, 0] - self.centre_m
        ) @ self.rotation
        inside = np.abs(line_m) <= self.size_m / 2 + margin_m
        steps = np.flatnonzero(inside.all(axis=1))
        if len(steps) and self.kind in ("mesh", "container"):
            steps = steps[self.geometry.contains(line_m[steps], margin_m)]
        return list(steps.tolist())

    def covers(self, point_m: Floats) -> bool:
        """Seen from above."""
        axes = np.vstack([_FAN, self.sides])
        return bool((axes[:, :2] @ (point_m[:2] - self.centre_m[:2]) < self.radii_m(axes)).all())

    def turned(self, by_rad: float) -> "MeasuredObject":
        return replace(self, rotation=rotation_matrix((0, 0, by_rad)) @ self.rotation)

    def levelled(self) -> "MeasuredObject":
        """Square to the table, if it nearly is. A mesh may rest at any slant to its box."""
        axis = self.rotation[:, np.abs(self.rotation[2]).argmax()]
        if self.kind == "mesh" or self.rolls or abs(axis[2]) < _LEVEL:
            return self
        x, y, _ = (axis * np.sign(axis[2])).tolist()
        return replace(self, rotation=rotation_matrix((y, -x, 0.0)) @ self.rotation)

    def stood(self) -> "MeasuredObject":
        """Upright, by the least turn."""
        return self._resting(self.up)

    def rests(self) -> list["MeasuredObject"]:
        """Turned into each of its stable poses, the steadiest first."""
        return [self._resting(self.rotation @ up) for up in self.geometry.resting_ups]

    def on_end(self) -> list["MeasuredObject"]:
        """With the longest side of its box vertical, one way up and the other."""
        axis = self.rotation[:, self.size_m.argmax()]
        return [self._resting(axis), self._resting(-axis)]

    def standing(self, place_m: Floats, level_m: float) -> "MeasuredObject":
        """Over (x, y), with its bottom at that height."""
        return replace(self, centre_m=np.append(place_m[:2], level_m + self.radius_m(-UP)))

    def _resting(self, up: Floats) -> "MeasuredObject":
        x, y, z = up.tolist()
        sine = math.hypot(x, y)
        axis = np.array([y, -x, 0.0]) / sine if sine > 1e-9 else level_axis(self.length_heading_rad)
        return replace(self, rotation=rotation_matrix(axis * math.atan2(sine, z)) @ self.rotation)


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
            name,
            kind,
            item.color,
            size_m,
            centre_m,
            rotation,
            name in fixed,
            wall_m,
            specs.get(name),
            item.mesh,
        )
    return bodies
