"""What is true of measured objects: held, let go, on, in and at rest."""

import math
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.config import suggestion
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import MeasuredObject, measured_objects
from robolab_ros.manipulation.lowering import clearance_below_m
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import ObjectSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.text import point_text

RESTING_M = 0.004
"""What is this near above a surface rests on it."""
REST_S = 0.5
"""An object is at rest when it has stayed where it is for this long."""

# A ball on a slight slope starts slowly, so a loose object may hardly stir. A held one sways with the arm.
_STIR_M, _SWAY_M = 0.0004, 0.003
_THINNEST_M = 0.0005


class Relations:
    """The objects at one instant, whatever the robot. A subclass measures the attributes below."""

    ground: ClassVar[str] = "table"
    ground_m: ClassVar[float] = TABLE_HEIGHT_M

    time_s: float
    joints: Floats
    angles: Mapping[Side, Floats]
    tools: Mapping[Side, Pose]
    objects: Mapping[str, SceneObject]
    held: Mapping[Side, str | None]
    touched: Set[str] = frozenset()
    fixed: Set[str] = frozenset()
    specs: Mapping[str, ObjectSpec] = MappingProxyType({})

    # Where things are

    @cached_property
    def bodies(self) -> dict[str, MeasuredObject]:
        """Each object whole: a container with its walls."""
        return measured_objects(self.objects, self.fixed, self.specs)

    @cached_property
    def standing(self) -> dict[str, MeasuredObject]:
        """All but what is held, and what is carried in that."""
        held = [name for name in self.held.values() if name in self.bodies]
        carried = {*held, *(each for name in held if self.bodies[name].hollow for each in self.above(name))}
        return {name: body for name, body in self.bodies.items() if name not in carried}

    def body(self, name: str) -> MeasuredObject:
        """Raises RefusedError for an unknown name."""
        if name not in self.bodies:
            known = suggestion(name, self.bodies) if self.bodies else "this world has none"
            raise RefusedError(f"there is no object {name[:60]!r}; {known}")
        return self.bodies[name]

    def pose(self, name: str) -> Pose:
        return Pose(self.objects[name].position_m, self.objects[name].orientation)

    def position(self, name: str) -> Floats:
        return self.body(name).centre_m

    def placing(self, name: str) -> Floats:
        """x, y, z and yaw: all that it takes to put the object back."""
        return np.append(self.position(name), self.body(name).yaw_rad)

    def heights_m(self, name: str) -> tuple[float, float]:
        """Of its lowest and its highest point. For a container, of its floor."""
        if (item := self.objects[name]).mesh:
            body = self.bodies[name]
            if body.hollow and body.is_vessel:
                return body.bottom_m, float(body.hollow.floor_m[2])
            return body.bottom_m, body.top_m
        (x, y, z, w), (depth_m, width_m, height_m) = item.orientation, item.size_m
        rises = 2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)
        if item.shape == "cylinder":
            height_m = math.hypot(*rises[:2]) * width_m + abs(rises[2]) * height_m
        elif item.shape != "sphere":
            height_m = abs(rises[0]) * depth_m + abs(rises[1]) * width_m + abs(rises[2]) * height_m
        return item.position_m[2] - height_m / 2, item.position_m[2] + height_m / 2

    # Relations

    def holders(self, name: str) -> list[Side]:
        return [side for side, held in self.held.items() if held == name]

    def holder(self, name: str) -> Side | None:
        return next(iter(self.holders(name)), None)

    def is_let_go(self, name: str) -> bool:
        """No arm holds it, or so much as touches it."""
        return name not in self.touched and name not in self.held.values()

    def is_on(self, name: str, base: str) -> bool:
        """Whether it is let go, and stands on `base` with its middle over it.

        On a container means in it, for all that fits in.
        """
        item, under = self.objects[name], self.objects[base]
        apart_m = math.dist(item.position_m[:2], under.position_m[:2])
        if not self.is_let_go(name) or 2 * apart_m > math.hypot(*under.size_m):
            return False
        if base not in self.bodies or name not in self.bodies:
            return False
        body, below = self.bodies[name], self.bodies[base]
        if below.is_vessel and self.is_in(name, base):
            return True
        if below.is_vessel and body.length_m < below.width_m:
            return False
        return base in self.supports(name) and below.covers(body.mass_centre_m)

    def is_in(self, name: str, container: str) -> bool:
        """Whether it is in that hollow: itself, in a pile or inside something else. It may be touched."""
        around, base = self.container_of(name), self.body(container)
        while around and around != container:
            around = self.container_of(around)
        if around or base.is_container or self.holder(name):
            return bool(around)
        return _level_m(base) < _level_m(self.bodies[name]) and base.holds(self.bodies[name])

    def contents(self, name: str) -> list[str]:
        """All that is in it, lowest first."""
        inside = [each for each in self.bodies if self.is_in(each, name)] if self.body(name).hollow else []
        return self._lowest_first(inside)

    def supports(self, name: str) -> tuple[str, ...]:
        """What it rests on top of. That is nothing on the table, or on a container's floor."""
        if name not in self._supports:
            self._supports[name] = self._find_supports(self.body(name))
        return self._supports[name]

    def below(self, name: str) -> str | None:
        return next(iter(self.supports(name)), None)

    def above(self, name: str) -> list[str]:
        """All that it carries, a container's contents too, lowest first."""
        level_m, found = _level_m(self.body(name)), {name}
        for other in self._lowest_first(self.bodies):
            if _level_m(self.bodies[other]) > level_m and (
                self.container_of(other) in found or found.intersection(self.supports(other))
            ):
                found.add(other)
        return self._lowest_first(found - {name})

    def container_of(self, name: str) -> str | None:
        """The innermost container that it is in, itself or as part of a pile. That may be held."""
        part: str | None = name
        while part and not self.holder(part):
            if around := self._around(self.body(part)):
                return around[-1]
            part = self.below(part)
        return None

    def is_on_table(self, name: str) -> bool:
        is_level = abs(self.body(name).bottom_m - self.ground_m) < RESTING_M
        return is_level and not (self.holder(name) or self.supports(name) or self.container_of(name))

    def has_fallen(self, name: str) -> bool:
        return float(self.body(name).centre_m[2]) < self.ground_m - RESTING_M

    # Against another instant

    def shift_m(self, other: "Relations", name: str) -> float:
        """How far the object's rim is from where it is in the other snapshot."""
        here, there = self.objects[name], other.objects[name]
        shift_m = math.dist(here.position_m, there.position_m)
        if here.orientation == there.orientation or (here.shape != "cube" and self.bodies[name].rolls):
            return shift_m
        alike = abs(sum(a * b for a, b in zip(here.orientation, there.orientation, strict=True)))
        return max(shift_m, math.acos(min(alike, 1.0)) * max(here.size_m))

    def is_like(self, other: "Relations", within_m: float, within_rad: float) -> bool:
        return (
            self.objects.keys() == other.objects.keys()
            and self.held == other.held
            and all(np.abs(at - other.angles[side]).max() < within_rad for side, at in self.angles.items())
            and all(self.shift_m(other, name) < within_m for name in self.bodies)
        )

    # In words

    def arm_text(self, side: Side, part: str = "arm") -> str:
        return f"the {side} {part}" if len(self.held) > 1 else f"the {part}"

    def situation(self, name: str) -> str:
        rests = "stands" if self.body(name).posture == "upright" else "lies"
        if side := self.holder(name):
            return f"{name} is held by {self.arm_text(side, 'gripper')}"
        if self.has_fallen(name):
            return f"{name} has fallen off the {self.ground}, and is on the floor"
        if supports := self.supports(name):
            return f"{name} {rests} on {' and '.join(supports)}"
        if container := self.container_of(name):
            return f"{name} is in {container}"
        return f"{name} {rests} on the {self.ground}"

    def whereabouts(self, name: str) -> str:
        at_m = self.position(name) if self.holder(name) else self.position(name)[:2]
        return f"{self.situation(name)} at {point_text(at_m, 3)}"

    @cached_property
    def _supports(self) -> dict[str, tuple[str, ...]]:
        return {}

    def _lowest_first(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: (_level_m(self.bodies[name]), name))

    def _around(self, body: MeasuredObject) -> list[str]:
        """The containers that hold it, the outermost first."""
        level_m = _level_m(body)
        return self._lowest_first(
            name
            for name, other in self.bodies.items()
            if other.is_container and _level_m(other) < level_m and other.holds(body)
        )

    def _find_supports(self, body: MeasuredObject) -> tuple[str, ...]:
        raised_m = body.bottom_m - self.ground_m
        if self.holder(body.name) or raised_m < _THINNEST_M:
            return ()
        around = self._around(body)
        lower = [
            other
            for other in self.bodies.values()
            if _level_m(other) < _level_m(body) - _THINNEST_M
            and other.top_m > body.bottom_m - RESTING_M
            and other.name not in around
            and (other.hollow or not self.holder(other.name))
            and body.gap_m(other) < -1e-3
        ]
        # Only a plain shape's top is at one height. A plate's floor may be lower than `RESTING_M`.
        shaped = [other for other in lower if other.mesh or body.mesh]
        near_m = min(RESTING_M, raised_m - _THINNEST_M / 2)
        under = [other for other in shaped if clearance_below_m(body, other, RESTING_M) < near_m]
        plain = [
            other for other in lower if other not in shaped and raised_m >= min(RESTING_M, body.height_m / 2)
        ]
        flush = [other for other in plain if other.top_m < body.bottom_m + RESTING_M]
        # On a ramp, or leaning on a neighbour, it is lower than the top of what carries it.
        return tuple(other.name for other in under + flush or [each for each in plain if not each.hollow])


def _level_m(body: MeasuredObject) -> float:
    """A thing is only ever on or in what is lower by this, so no chain of relations comes back to its start.

    A ring stands on the same table as what is in it.
    """
    hollow = body.geometry.hollow
    return body.bottom_m - (2 * _THINNEST_M if hollow and hollow.is_through else 0.0)


class RestWatch:
    """Tells which objects are at rest. Show it each snapshot in turn, ten a second or more.

    It goes by where they are, so a ball that has only begun to roll counts as moving.
    """

    def __init__(self) -> None:
        self._since: dict[str, Relations] = {}
        self._now_s = 0.0

    def see(self, now: Relations) -> None:
        self._now_s = now.time_s
        for name in now.objects:
            since = self._since.setdefault(name, now)
            if since.objects[name] is not now.objects[name]:
                within_m = _SWAY_M if name in now.held.values() else _STIR_M
                if now.shift_m(since, name) > within_m:
                    self._since[name] = now

    def still_s(self, name: str) -> float:
        """For how long it has been seen to stay where it is."""
        return self._now_s - self._since[name].time_s

    @property
    def moving(self) -> list[str]:
        """The objects that have not yet stayed where they are for `REST_S`."""
        return [name for name in self._since if self.still_s(name) < REST_S - 1e-6]
