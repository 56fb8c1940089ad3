"""What is to be true of an object, and the poses that would make it so.

A goal names other objects, not their positions. So it is met, and judged, wherever those are measured to be.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import placements
from robolab_ros.manipulation.bodies import MeasuredObject, level_axis
from robolab_ros.manipulation.relations import RESTING_M, Relations
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.text import point_text

PLACED_WITHIN_M = 0.005
TURNED_WITHIN_RAD = math.radians(4)
SIDES = {
    "left": (0, 1), "right": (0, -1), "front": (-1, 0), "behind": (1, 0),
    "front_left": (-1, 1), "front_right": (-1, -1), "behind_left": (1, 1), "behind_right": (1, -1),
}  # fmt: skip

_QUARTERS = (0.0, math.pi / 2, -math.pi / 2, math.pi)
_POSES_IN = 32


class Goal(ABC):
    subject: str
    """An object's name, or "" for a goal of the arm's own."""

    @abstractmethod
    def holds(self, world: Relations) -> bool: ...

    @abstractmethod
    def wanted(self) -> str:
        """Completes "red_block was to be ..."."""

    @property
    def anchors(self) -> tuple[str, ...]:
        """The other objects that it speaks of."""
        return ()

    def error_m(self, world: Relations) -> float | None:
        """How far it is from its target. None for a goal that has no one point as its target."""
        return None

    def found(self, world: Relations) -> str:
        """What was measured."""
        is_touched = self.subject in world.touched and not world.holder(self.subject)
        return world.whereabouts(self.subject) + ", touching an arm" * is_touched

    def fault(self, world: Relations) -> str:
        """Nothing, if it holds."""
        return "" if self.holds(world) else f"{self.found(world)}, but was to be {self.wanted()}"


class Resting(Goal):
    """The object is to be set down somewhere."""

    @abstractmethod
    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        """The level `body` as it could rest, the best first. Raises RefusedError if the reason is plain."""

    def blockers(self, world: Relations) -> list[str]:
        """What must be set aside first."""
        return []


def _squared(body: MeasuredObject, heading_rad: float) -> list[MeasuredObject]:
    """Its four ways to stand square to a heading, the least turn first."""
    least_rad = math.remainder(heading_rad - body.yaw_rad, math.pi / 2)
    return [body.turned(least_rad + quarter) for quarter in _QUARTERS]


def _any_way(body: MeasuredObject) -> list[MeasuredObject]:
    return [body.turned(quarter) for quarter in _QUARTERS]


def with_room(world: Snapshot, placings: Iterable[MeasuredObject]) -> Iterator[MeasuredObject]:
    for placed in placings:
        with suppress(RefusedError):
            yield placements.checked(world, placed)


def _is_down(world: Relations, name: str) -> bool:
    """On the table or on a container's floor."""
    return world.is_let_go(name) and not (world.supports(name) or world.has_fallen(name))


def _off_target(miss_m: float) -> str:
    return f", {miss_m * 1000:.{1 if miss_m < 0.01 else 0}f} mm from its target"


def _check_top(base: MeasuredObject, name: str) -> None:
    if base.rolls or (base.tilt_rad > math.radians(5) and base.kind != "mesh"):
        raise RefusedError(f"{name} cannot rest on {base.name}, which has no level top")


@dataclass(frozen=True, eq=False)
class At(Resting):
    subject: str
    place_m: Floats
    yaw_rad: float | None = None
    period_rad: float = math.tau
    """Yaws this far apart are as good as each other."""
    level_m: float | None = None
    """The height of its bottom, where that is not the table's or a container's."""
    may_clear: tuple[str, ...] = ()

    def holds(self, world: Relations) -> bool:
        body = world.body(self.subject)
        rests = _is_down(world, self.subject)
        if self.level_m is not None:
            rests = not world.holder(self.subject) and abs(body.bottom_m - self.level_m) < RESTING_M
        return rests and self.error_m(world) <= PLACED_WITHIN_M and self._miss_rad(body) <= TURNED_WITHIN_RAD

    def wanted(self) -> str:
        turn = "" if self.yaw_rad is None else f", at a yaw of {_degrees(self.yaw_rad)}"
        return f"at {point_text(self.place_m, 3)}{turn}"

    def found(self, world: Relations) -> str:
        body = world.body(self.subject)
        matters = self.yaw_rad is not None and self.period_rad > 6
        turn = f", at a yaw of {_degrees(body.yaw_rad)}" * (
            matters or self._miss_rad(body) > TURNED_WITHIN_RAD
        )
        return world.whereabouts(self.subject) + turn + _off_target(self.error_m(world))

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        placings = self._placings(world, body)
        if not (fitting := list(with_room(world, placings))):
            placements.checked(world, placings[0])
        return iter(fitting)

    def blockers(self, world: Relations) -> list[str]:
        placed = self._placings(world, world.body(self.subject).levelled())[0]
        return [other.name for other in placements.in_the_way(world, placed) if other.name in self.may_clear]

    def _placings(self, world: Relations, body: MeasuredObject) -> list[MeasuredObject]:
        ways = _any_way(body)
        if self.yaw_rad is not None:
            least_rad = math.remainder(self.yaw_rad - body.yaw_rad, self.period_rad)
            turns = [turn for turn in _QUARTERS if abs(math.remainder(turn, self.period_rad)) < 1e-6]
            ways = [body.turned(least_rad + turn) for turn in turns]
        if self.level_m is not None:
            return [way.standing(self.place_m, self.level_m) for way in ways]
        return [placements.grounded(world, way, self.place_m) for way in ways]

    def error_m(self, world: Relations) -> float:
        return math.dist(world.position(self.subject)[:2], self.place_m)

    def _miss_rad(self, body: MeasuredObject) -> float:
        wanted_rad = body.yaw_rad if self.yaw_rad is None else self.yaw_rad
        return abs(math.remainder(body.yaw_rad - wanted_rad, self.period_rad))


def _degrees(angle_rad: float) -> str:
    return f"{round(math.degrees(math.remainder(angle_rad, math.tau)))}°"


@dataclass(frozen=True, eq=False)
class Free(Resting):
    """On the bare table, as near to a point as there is room. With `shared`, where both arms reach."""

    subject: str
    near_m: Floats
    within_m: float = math.inf
    shared: bool = False
    ground: str = "table"

    def holds(self, world: Relations) -> bool:
        near = math.dist(world.position(self.subject)[:2], self.near_m) <= self.within_m + PLACED_WITHIN_M
        return near and world.is_on_table(self.subject)

    def wanted(self) -> str:
        near = f" within {self.within_m:.2f} m of {point_text(self.near_m)}" * (self.within_m < 3)
        return f"on the {self.ground}{near}"

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        for place_m in placements.free_spots(world, body, self.near_m, reserved, self.shared):
            if math.dist(place_m, self.near_m) <= self.within_m:
                yield from with_room(
                    world, (placements.grounded(world, way, place_m) for way in _any_way(body))
                )


@dataclass(frozen=True)
class In(Resting):
    subject: str
    container: str

    @property
    def anchors(self) -> tuple[str, ...]:
        return (self.container,)

    def holds(self, world: Relations) -> bool:
        return world.is_let_go(self.subject) and world.is_in(self.subject, self.container)

    def wanted(self) -> str:
        return f"in {self.container}"

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        base = world.body(self.container)
        if not base.hollow:
            raise RefusedError(f"{base.name} is not a container")
        if not base.opens_upwards:
            raise RefusedError(f"{base.name} is not upright")
        diagonal_rad = math.atan2(base.span_m(base.sides[1]), base.span_m(base.sides[0]))
        for ways in (
            _squared(body, base.yaw_rad),
            [way for turn in (diagonal_rad, -diagonal_rad) for way in _squared(body, base.yaw_rad + turn)],
            body.on_end(),
        ):
            if best := list(itertools.islice(placements.upon(world, ways, base), _POSES_IN)):
                break
        yield from best[:12]
        # Where the hand does not fit in, it lets go from higher up, and then further from the walls.
        middle_m = np.mean([placed.centre_m for placed in best] or [base.centre_m], axis=0)
        inner = sorted(best, key=lambda placed: math.dist(placed.centre_m, middle_m))
        for spots, share in ((best, 0.4), (best, 0.8), (inner, 0.8), (inner, 1.2)):
            for placed in spots[:2]:
                drop_m = share * (base.hollow.rim_m[2] - placed.bottom_m)
                yield placed.standing(placed.centre_m, placed.bottom_m + drop_m)
        yield from best[12:]


@dataclass(frozen=True)
class On(Resting):
    """In the middle of a small top, and anywhere on a wide one."""

    subject: str
    support: str

    @property
    def anchors(self) -> tuple[str, ...]:
        return (self.support,)

    def holds(self, world: Relations) -> bool:
        return world.is_on(self.subject, self.support) and (self.error_m(world) or 0.0) <= PLACED_WITHIN_M

    def wanted(self) -> str:
        return f"on {self.support}"

    def found(self, world: Relations) -> str:
        error_m = self.error_m(world) if self.support in world.supports(self.subject) else None
        return world.whereabouts(self.subject) + ("" if error_m is None else _off_target(error_m))

    def blockers(self, world: Relations) -> list[str]:
        if world.holder(self.support) or self.support in world.above(self.subject):
            return [self.support]
        return (
            []
            if self._is_wide(world)
            else [each for each in world.above(self.support) if each != self.subject]
        )

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        base = world.body(self.support)
        if base.is_vessel and body.length_m < base.width_m:
            yield from In(self.subject, self.support).poses(world, body, reserved)
            return
        _check_top(base, self.subject)
        ways = _squared(body, base.yaw_rad)
        ways.sort(key=lambda way: round(abs(math.sin(way.length_heading_rad - base.length_heading_rad))))
        ways = _squared(body, base.yaw_rad) if body.length_m < 1.2 * body.width_m else ways
        middle_m = base.hollow.rim_m if base.hollow and base.opens_upwards else base.centre_m
        placings = (placements.lowered(way, middle_m, base) for way in ways)
        yield from (placed for placed in placings if not placements.in_the_way(world, placed, base))
        if self._is_wide(world):
            yield from placements.upon(world, ways, base)

    def _is_wide(self, world: Relations) -> bool:
        base = world.body(self.support)
        return base.opens_upwards or base.width_m > 2.5 * world.body(self.subject).width_m

    def error_m(self, world: Relations) -> float | None:
        error_m = math.dist(world.position(self.subject)[:2], world.position(self.support)[:2])
        return None if self._is_wide(world) else error_m


@dataclass(frozen=True)
class Beside(Resting):
    subject: str
    anchor: str
    side: str = "any"
    gap_m: float | None = None

    @property
    def anchors(self) -> tuple[str, ...]:
        return (self.anchor,)

    def holds(self, world: Relations) -> bool:
        body, anchor = world.body(self.subject), world.body(self.anchor)
        offset_m = body.centre_m - anchor.centre_m
        if not _is_down(world, self.subject) or world.holder(self.anchor) or body.gap_m(anchor) < -RESTING_M:
            return False
        if self.side == "any":
            gap_m = body.gap_m(anchor)
        else:
            axis = self._axes(world, body)[0]
            if abs(np.cross(axis, offset_m)[2]) > 0.3 * body.width_m:
                return False
            gap_m = float(axis @ offset_m) - body.radius_m(axis) - anchor.radius_m(axis)
        if self.gap_m is not None:
            return abs(gap_m - self.gap_m) <= PLACED_WITHIN_M
        assert isinstance(world, Snapshot)
        return -body.width_m / 2 < gap_m <= placements.finger_room_m(world) + 2 * PLACED_WITHIN_M

    def wanted(self) -> str:
        way = {"any": "beside", "front": "in front of", "behind": "behind"}.get(self.side)
        apart = "" if self.gap_m is None else f"{self.gap_m * 100:.3g} cm "
        return (
            f"{apart}{way or f'to the {self.side} of'.replace('behind', 'back').replace('_', ' ')} "
            f"{self.anchor}"
        )

    def found(self, world: Relations) -> str:
        gap_m = max(0.0, world.body(self.subject).gap_m(world.body(self.anchor)))
        relation = Beside(self.subject, self.anchor, self.side).wanted() if self.holds(world) else ""
        return f"{world.whereabouts(self.subject)}, {gap_m * 1000:.0f} mm {relation or f'from {self.anchor}'}"

    def blockers(self, world: Relations) -> list[str]:
        return [self.anchor] if world.holder(self.anchor) or self.anchor in world.above(self.subject) else []

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        anchor, room_m = world.body(self.anchor), placements.finger_room_m(world)
        placings = [
            placements.grounded(
                world, way, anchor.centre_m + (way.radius_m(axis) + anchor.radius_m(axis) + gap_m) * axis
            )
            for gap_m in ((0.3 * room_m, room_m) if self.gap_m is None else (max(self.gap_m, 0.003),))
            for axis in self._axes(world, body)
            for way in _squared(body, math.atan2(axis[1], axis[0]))
        ]
        fitting = with_room(world, placings)
        if (first := next(fitting, None)) is None:
            others = placements.in_the_way(world, placings[0])
            cause = f"{others[0].name} is there" if others else "the table ends there"
            raise RefusedError(f"there is no room for {self.subject} {self.wanted()}: {cause}")
        yield first
        yield from fitting

    def _axes(self, world: Relations, body: MeasuredObject) -> list[Floats]:
        if self.side != "any":
            return [level_axis(math.atan2(*SIDES[self.side][::-1]))]
        anchor = world.body(self.anchor)
        faces = [level_axis(anchor.yaw_rad + quarter) for quarter in _QUARTERS]
        return sorted(faces, key=lambda axis: -float(axis @ (body.centre_m - anchor.centre_m)))


@dataclass(frozen=True)
class Between(Resting):
    subject: str
    first: str
    second: str
    shares: ClassVar[tuple[float, ...]] = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74)
    """The places to try, on the way from the first to the second."""

    @property
    def anchors(self) -> tuple[str, ...]:
        return self.first, self.second

    def holds(self, world: Relations) -> bool:
        start_m, span_m = self._line_m(world)
        offset_m, length_m = world.position(self.subject)[:2] - start_m, max(math.hypot(*span_m), 1e-6)
        across_m = abs(float(span_m[0] * offset_m[1] - span_m[1] * offset_m[0])) / length_m
        on_line = across_m < 0.3 * world.body(self.subject).width_m
        return (
            _is_down(world, self.subject) and on_line and 0.2 < float(offset_m @ span_m) / length_m**2 < 0.8
        )

    def wanted(self) -> str:
        return f"between {self.first} and {self.second}"

    def found(self, world: Relations) -> str:
        return world.whereabouts(self.subject) + f", {self.wanted()}" * self.holds(world)

    def blockers(self, world: Relations) -> list[str]:
        return [name for name in self.anchors if world.holder(name) or name in world.above(self.subject)]

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        start_m, span_m = self._line_m(world)
        ways = _squared(body, math.atan2(span_m[1], span_m[0]))
        for share in self.shares:
            yield from with_room(
                world, (placements.grounded(world, way, start_m + share * span_m) for way in ways)
            )

    def _line_m(self, world: Relations) -> tuple[Floats, Floats]:
        return (start_m := world.position(self.first)[:2]), world.position(self.second)[:2] - start_m


@dataclass(frozen=True)
class Midway(Between):
    shares = (0.5,)

    def holds(self, world: Relations) -> bool:
        return _is_down(world, self.subject) and self.error_m(world) <= PLACED_WITHIN_M

    def error_m(self, world: Relations) -> float:
        start_m, span_m = self._line_m(world)
        return math.dist(world.position(self.subject)[:2], start_m + span_m / 2)


@dataclass(frozen=True)
class Across(Between):
    def holds(self, world: Relations) -> bool:
        return set(self.anchors) <= set(world.supports(self.subject))

    def wanted(self) -> str:
        return f"across {self.first} and {self.second}"

    def found(self, world: Relations) -> str:
        return world.whereabouts(self.subject)

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        first, second = map(world.body, self.anchors)
        for base in (first, second):
            _check_top(base, self.subject)
        if abs(first.top_m - second.top_m) > RESTING_M / 2:
            raise RefusedError(f"{self.subject} cannot lie {self.wanted()}: their tops are not level")
        start_m, span_m = self._line_m(world)
        axis = level_axis(heading_rad := math.atan2(span_m[1], span_m[0]))
        near_m, far_m = first.radius_m(axis), math.hypot(*span_m) - second.radius_m(axis)
        if body.length_m < far_m - near_m + 2 * RESTING_M:
            raise RefusedError(
                f"{self.subject} is {body.length_m * 100:.1f} cm long, too short to lie {self.wanted()}, "
                f"which are {(far_m - near_m) * 100:.1f} cm apart"
            )
        for way in _squared(body, heading_rad):
            if 2 * way.radius_m(axis) > 0.9 * body.length_m:
                middle_m = start_m + (near_m + far_m) / 2 * axis[:2]
                yield placements.checked(world, way.standing(middle_m, max(first.top_m, second.top_m)))
