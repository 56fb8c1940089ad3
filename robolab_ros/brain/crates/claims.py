"""What a command asked for, as claims about the world that it leaves.

A motion is only the planner's way to get there. Each claim is checked three times: against the world that the
plan expects, against the rehearsal, and against the world as measured afterwards.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.world import CrateWorld, point_text

PLACED_WITHIN_M = 0.005
GRIPPER = "gripper"
_NOTICEABLE_M = 0.05

Way = Literal["left", "right", "outward", "inward"]
"""A direction on the floor, for someone who looks at a crate from the arm's base."""


class Claim(Protocol):
    @property
    def subject(self) -> str:
        """A crate's name, or GRIPPER."""

    def holds(self, world: CrateWorld) -> bool: ...

    def wanted(self) -> str:
        """Completes "crate_1 was to be ..."."""

    def found(self, world: CrateWorld) -> str:
        """How what was measured compares with it, to follow `whereabouts`."""


def whereabouts(world: CrateWorld, subject: str) -> str:
    if subject == GRIPPER:
        return f"the gripper is at {point_text(world.gripper_m)}"
    if subject == world.held:
        return f"{subject} is held at {point_text(world.position(subject))}"
    if below := world.below(subject):
        return f"{subject} stands on {below}"
    return f"{subject} stands at {point_text(world.position(subject)[:2])}"


def first_unmet(claims: Iterable[Claim], world: CrateWorld) -> str:
    """The first claim that does not hold, in words. Empty if they all hold."""
    for claim in claims:
        if not claim.holds(world):
            found = whereabouts(world, claim.subject) + claim.found(world)
            return f"{found}, but was to be {claim.wanted()}"
    return ""


def _off_target(miss_m: float) -> str:
    return f", {miss_m * 1000:.{1 if miss_m < 0.01 else 0}f} mm from its target"


@dataclass(frozen=True, eq=False)
class At:
    """A standing crate's centre, or the grasp point, is at x, y and, if it is given, z."""

    subject: str
    point_m: Floats

    def holds(self, world: CrateWorld) -> bool:
        return self.subject != world.held and self._miss_m(world) <= PLACED_WITHIN_M

    def wanted(self) -> str:
        return f"at ({', '.join(f'{round(value, 3) + 0.0:g}' for value in self.point_m)})"

    def found(self, world: CrateWorld) -> str:
        return _off_target(self._miss_m(world))

    def _miss_m(self, world: CrateWorld) -> float:
        here_m = world.gripper_m if self.subject == GRIPPER else world.position(self.subject)
        return math.dist(here_m[: len(self.point_m)], self.point_m)


@dataclass(frozen=True, eq=False)
class Near:
    """A crate is on the floor, no farther from a point than `within_m`."""

    subject: str
    point_m: Floats
    within_m: float

    def holds(self, world: CrateWorld) -> bool:
        on_floor = self.subject != world.held and world.below(self.subject) is None
        return on_floor and self._distance_m(world) <= self.within_m + PLACED_WITHIN_M

    def wanted(self) -> str:
        return f"on the floor near {point_text(self.point_m)}"

    def found(self, world: CrateWorld) -> str:
        if (distance_m := self._distance_m(world)) <= PLACED_WITHIN_M:
            return _off_target(distance_m)
        return f", on free floor {distance_m:.2f} m from {point_text(self.point_m)}"

    def _distance_m(self, world: CrateWorld) -> float:
        return math.dist(world.position(self.subject)[:2], self.point_m)


@dataclass(frozen=True)
class On:
    subject: str
    support: str

    def holds(self, world: CrateWorld) -> bool:
        return world.below(self.subject) == self.support and self._miss_m(world) <= PLACED_WITHIN_M

    def wanted(self) -> str:
        return f"squarely on {self.support}"

    def found(self, world: CrateWorld) -> str:
        return _off_target(self._miss_m(world)) if world.below(self.subject) == self.support else ""

    def _miss_m(self, world: CrateWorld) -> float:
        return math.dist(world.position(self.subject)[:2], world.position(self.support)[:2])


@dataclass(frozen=True)
class Held:
    subject: str

    def holds(self, world: CrateWorld) -> bool:
        return world.held == self.subject

    def wanted(self) -> str:
        return "in the jaws"

    def found(self, world: CrateWorld) -> str:
        return ""


def heading(from_m: Floats, way: Way) -> Floats:
    """The unit vector (x, y) that is `way` for a crate at `from_m`."""
    x, y = from_m[:2] / max(math.hypot(*from_m[:2]), 1e-9)
    return np.array({"outward": (x, y), "inward": (-x, -y), "left": (-y, x), "right": (y, -x)}[way])


@dataclass(frozen=True, eq=False)
class Moved:
    """A crate has gone from `from_m` more in one direction than across it."""

    subject: str
    from_m: Floats
    way: Way

    def allows(self, point_m: Floats) -> bool:
        shift_m = point_m[:2] - self.from_m[:2]
        along_m = float(shift_m @ heading(self.from_m, self.way))
        if self.way in ("outward", "inward"):
            # A crate that goes far enough round the base also crosses towards it, and comes no nearer.
            farther_m = math.hypot(*point_m[:2]) - math.hypot(*self.from_m[:2])
            along_m = min(along_m, farther_m if self.way == "outward" else -farther_m)
        return bool(along_m >= max(_NOTICEABLE_M, np.linalg.norm(shift_m) / math.sqrt(2)))

    def holds(self, world: CrateWorld) -> bool:
        return self.subject != world.held and self.allows(world.position(self.subject))

    def wanted(self) -> str:
        return f"{self._side()} {point_text(self.from_m[:2])}, as seen from the base"

    def found(self, world: CrateWorld) -> str:
        if not self.holds(world):
            return ""
        along_m = (world.position(self.subject) - self.from_m)[:2] @ heading(self.from_m, self.way)
        return f", {along_m:.2f} m {self._side()} where it was, as seen from the base"

    def _side(self) -> str:
        return {"outward": "farther out than", "inward": "nearer than"}.get(self.way, f"to the {self.way} of")


@dataclass(frozen=True)
class Between:
    """A crate is on the floor between two others: on the line that joins them, or on their arc round the
    base."""

    subject: str
    first: str
    second: str

    def middle_m(self, world: CrateWorld) -> Floats:
        """Half way round the arc, since the middle of a long chord is out of reach."""
        ends_m = np.array([world.position(name)[:2] for name in (self.first, self.second)])
        way = ends_m.sum(axis=0) / max(math.hypot(*ends_m.sum(axis=0)), 1e-9)
        middle_m: Floats = way * np.linalg.norm(ends_m, axis=1).mean()
        return middle_m

    def allows(self, world: CrateWorld, point_m: Floats) -> bool:
        start_m, end_m = (world.position(name)[:2] for name in (self.first, self.second))
        nearer_m = min(math.dist(point_m[:2], at_m) for at_m in (self.middle_m(world), (start_m + end_m) / 2))
        return nearer_m < 0.3 * math.dist(start_m, end_m)

    def holds(self, world: CrateWorld) -> bool:
        on_floor = self.subject != world.held and world.below(self.subject) is None
        return on_floor and self.allows(world, world.position(self.subject))

    def wanted(self) -> str:
        return f"between {self.first} and {self.second}"

    def found(self, world: CrateWorld) -> str:
        return f", {self.wanted()}" * self.holds(world)
