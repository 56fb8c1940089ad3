"""From what the words mean to skills. Each is rehearsed as it is added, so a later clause sees the world that
the earlier ones leave."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any, TypeVar

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain import skills as skill
from robolab_ros.brain.conversation import Earlier
from robolab_ros.brain.designs import check_members, design_of
from robolab_ros.brain.language.finder import Finder
from robolab_ros.brain.language.grammar import Roles
from robolab_ros.brain.language.phrases import PlacePhrase
from robolab_ros.brain.sentences import spoken
from robolab_ros.brain.sequence import W
from robolab_ros.brain.skills import MAX_STEPS, Skill, objects_named
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import placements
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import PLACED_WITHIN_M, TURNED_WITHIN_RAD, At, Goal
from robolab_ros.manipulation.joints import measured_joints
from robolab_ros.manipulation.relations import RESTING_M, Relations
from robolab_ros.text import point_text

Deed = Callable[[Any, Roles], object]
"""What a pattern means. It gets the scene's reader, and gives the answer if the pattern is a question."""
Patterns = list[tuple[str, Deed]]
_Deed = TypeVar("_Deed", bound=Deed)

_SPOTS_TRIED = 5
_SAME_SHARE = 0.08
_WAYS = {
    "left": ("left", "west"),
    "right": ("right", "east"),
    "back": ("forward", "ahead", "farther", "further", "north", "to you", "away from me", "away from us"),
    "front": ("back", "backward", "closer", "nearer", "south", "to me", "to us", "away from you"),
}


def meaning(table: Patterns, *patterns: str) -> Callable[[_Deed], _Deed]:
    def register(deed: _Deed) -> _Deed:
        table.extend((pattern, deed) for pattern in patterns)
        return deed

    return register


def place_step(name: str, place_m: Floats, within_m: float = 0.0) -> skill.Place:
    x_m, y_m = _within_reach(place_m[:2])
    return skill.Place(object=name, x_m=x_m, y_m=y_m, within_m=within_m)


def _within_reach(point_m: Iterable[float]) -> list[float]:
    if max(map(abs, point_m)) > 50:
        raise RefusedError(f"{point_text(point_m)} is out of reach")
    return [round(float(each), 4) + 0.0 for each in point_m]


class Reader(Finder[W]):
    """A scene fills in what differs: its words, its sizes, and where it has room."""

    examples: tuple[str, ...]
    """Commands that it understands. {a} and {b} are two of its objects. `sayings` has the other keys."""
    shapes: tuple[str, ...]
    """What it can build."""
    patterns: Sequence[tuple[str, Deed]] = ()
    """The clauses that only this scene understands."""
    hover_m: float
    """How far above an object the gripper stays."""
    apart_m: float
    """How much more room "away from" asks for."""

    @abstractmethod
    def free_spots(self, name: str, reserved: Sequence[MeasuredObject] = ()) -> Iterable[Floats]:
        """Bare ground that has room for the object, the nearest to it first."""

    @abstractmethod
    def choose_steps(self, name: str, place: PlacePhrase) -> Iterable[Skill]:
        """For a place that leaves a choice, the best first."""

    @abstractmethod
    def arrange(self, shape: str, names: list[str], place: PlacePhrase | None, detail: str) -> None:
        """Build a row, a wall or a pyramid."""

    @abstractmethod
    def material(self, shape: str, count: int | None) -> list[str]:
        """What to build it from, where the words do not say."""

    @abstractmethod
    def gesture(self, name: str, times: int | None) -> None: ...

    @abstractmethod
    def shift(self, way: str, length_m: float | None, slightly: bool, arm: str) -> None:
        """Move the gripper from where it is."""

    def lesson(self) -> str:
        """What there is to learn from the plan so far, where that is particular to this robot."""
        return ""

    def sayings(self, about: Sequence[str] = ()) -> list[str]:
        """The examples, with these objects in them as far as they go."""
        others = [name for name in self.names if self.is_loose(name) and name not in about]
        others.sort(key=lambda name: self.world.body(name).kind != "box")
        kinds: dict[str, Callable[[str], object]] = {
            "empty": lambda name: self.world.body(name).is_vessel and not self.world.contents(name),
            "container": self.is_container,
            "full": lambda name: self.is_loose(name) and self.world.contents(name),
            "fallen": lambda name: self.world.body(name).posture != "upright",
            "opens": self.opens,
        }
        words = dict(zip("ab", [*map(spoken, [*about, *others]), "it", "it"], strict=False))
        words |= {key: spoken(name) for key, fits in kinds.items() for name in self.names[::-1] if fits(name)}
        possible = (each for each in self.examples if words.keys() >= set(re.findall(r"{(\w+)}", each)))
        return [each.format(**words) for each in possible]

    def last_opened(self) -> str | None:
        """The drawer or lid that "close it" means: one that was just used, unless the gripper was since."""
        names = [name for turn in self.conversation.turns[-1:] for name in turn.about]
        for step in self.sequence.steps:
            names = [] if isinstance(step, skill.Grip) else [*names, *objects_named([step])]
        worlds = (self.world, self.sequence.start)
        around = (
            each for name in reversed(names) for world in worlds for each in (name, world.container_of(name))
        )
        return next((name for name in around if name and self.opens(name)), None)

    # Adding steps

    def add(self, *steps: Skill) -> None:
        for step in steps:
            if len(self.sequence.steps) == MAX_STEPS:
                raise RefusedError(f"that takes more than {MAX_STEPS} steps; ask for it in parts")
            self.sequence = self.sequence.applied(step)
        self.topic = objects_named(steps) or self.topic

    def add_first(self, steps: Iterable[Skill], otherwise: str) -> None:
        """The first of them that works."""
        errors = []
        for step in islice(steps, _SPOTS_TRIED):
            try:
                return self.add(step)
            except RefusedError as error:
                errors.append(error)
        raise errors[0] if errors else RefusedError(otherwise)

    def remark(self, remark: str) -> None:
        self.sequence = self.sequence.remarking(remark)

    # The gripper's own moves

    def go_to(self, point_m: Sequence[float], arm: str = "any") -> None:
        """With no height, it hovers over whatever is there."""
        if len(point_m := _within_reach(point_m)) == 2:
            tops_m = [body.top_m for body in self.world.standing.values() if body.covers(np.array(point_m))]
            loads_m = [self.world.body(name).height_m for name in self.held]
            top_m = max(tops_m, default=self.world.ground_m + self.hover_m)
            point_m = _within_reach((*point_m, top_m + self.hover_m + max(loads_m, default=0.0)))
        fields = dict(zip(("x_m", "y_m", "z_m"), point_m, strict=True))
        self.add(skill.MoveTo.model_validate({**fields, "arm": arm}))

    def hover(self, name: str, facing: bool) -> None:
        self.go_to(self.world.position(name)[:2].tolist())

    # Putting objects somewhere

    def put(self, names: list[str], place: PlacePhrase, pushing: bool = False) -> None:
        """The place's anchors have been found."""
        world = self.world
        if place.kind in ("on", "top") and not (place.names and world.body(place.names[0]).is_vessel):
            support = place.names[0] if place.names else self.tower()[-1]
            is_wide = all(world.body(support).width_m > 2.5 * world.body(name).width_m for name in names)
            for below, name in pairwise([support, *names]):
                self.add(skill.PlaceOn(object=name, on=support if is_wide else below))
            return

        side = self.side_of(place.side) if place.is_relative else ""

        def turn(name: str) -> tuple[bool, float, float, float]:
            """What is held goes first, then what is on top, then what leads the way, and then what is long,
            while there is room for it."""
            body = world.body(name)
            lead_m = body.centre_m[:2] @ self.direction(names[0], side) if side else 0.0
            return name not in self.held, -round(body.bottom_m, 2), -round(float(lead_m), 2), -body.length_m

        for name in sorted(names, key=turn):
            if place.kind == "down" and name not in self.held and self.lies(name, PlacePhrase("floor")):
                raise RefusedError(f"{name} is not held, and is on the {world.ground} already")
            self.put_one(name, place, pushing)
        self.topic = tuple(names)

    def put_one(self, name: str, place: PlacePhrase, pushing: bool) -> None:
        self.add_first(self.steps_to(name, place), f"there is no room for {name} there")
        if len(place.point_m) == 3:
            self.sequence = self.sequence.claiming(*self.claims(name, place) or ())

    def side_of(self, way: str) -> str:
        """The side of an object towards which a direction takes it."""
        return next(side for side, ways in _WAYS.items() if way in ways)

    def steps_to(self, name: str, place: PlacePhrase) -> Iterable[Skill]:
        body = self.world.body(name)
        if step := self.exact_step(name, place):
            return [step]
        if place.kind == "aside":
            return (place_step(name, at) for at in self.spots_aside(body))
        if place.kind == "apart":
            others = [self.world.body(other) for other in place.names]
            least_m = placements.clearances_m(body, body.centre_m[None], others)[0] + self.apart_m
            return (
                place_step(name, at)
                for at in self.free_spots(name)
                if placements.clearances_m(body, at[None], others)[0] > least_m
            )
        return self.choose_steps(name, place)

    def spots_aside(self, body: MeasuredObject) -> Iterator[Floats]:
        """Not where it is, and first those that no other object may want back."""
        wanted = [
            replace(body.standing(was.position(name), 0.0), name="") for name, was in self.began().items()
        ]
        for reserved in (wanted, []):
            yield from islice(self.free_spots(body.name, [replace(body, name=""), *reserved]), 2)

    def length_m(self, name: str, place: PlacePhrase) -> float | None:
        length_m = place.length_m if place.widths is None else place.widths * self.world.body(name).width_m
        if length_m is not None and not abs(length_m) <= 3:
            raise RefusedError(f"{length_m:g} m is out of reach")
        return length_m

    def exact_step(self, name: str, place: PlacePhrase) -> Skill | None:
        """None for a place that leaves a choice."""
        if place.kind == "on":
            return skill.PlaceOn(object=name, on=place.names[0])
        if place.kind != "point":
            return None
        step = self.step_to(name, self._centre_m(place))
        for other in self.world.above(step.on) if isinstance(step, skill.PlaceOn) else ():
            if other != name:
                raise RefusedError(f"{name} cannot be set at {point_text(place.point_m)}: {other} is there")
        return step

    def step_to(self, name: str, placing: Floats) -> Skill:
        """To x and y, and perhaps a height and a yaw."""
        world, body = self.world, self.world.body(name)
        rest_m = placements.grounded(world, body.levelled(), placing).centre_m
        has_yaw = len(placing) == 4
        if len(placing) == 2 or abs(placing[2] - rest_m[2]) <= PLACED_WITHIN_M + RESTING_M * has_yaw:
            turns = has_yaw and not (body.is_round or body.rolls)
            yaw_deg = round(math.degrees(placing[3]), 2) if turns else None
            return place_step(name, placing).model_copy(update={"yaw_deg": yaw_deg})
        for base in world.standing.values():
            is_level = abs(base.top_m + body.height_m / 2 - placing[2]) <= PLACED_WITHIN_M
            if (
                base.name != name
                and is_level
                and math.dist(base.centre_m[:2], placing[:2]) <= PLACED_WITHIN_M
            ):
                return skill.PlaceOn(object=name, on=base.name)
        raise RefusedError(
            f"there is nothing at {point_text(placing[:3], 3)} for {name} to stand squarely on"
        )

    def claims(self, name: str, place: PlacePhrase) -> list[Goal] | None:
        """What must be true once it is put there. None if that leaves a choice."""
        if place.kind == "point":
            return [self.claim_at(name, self._centre_m(place))]
        step = self.exact_step(name, place)
        return list(design_of(self.world, step).goals) if step else None

    def claim_at(self, name: str, placing: Floats) -> Goal:
        level_m = placing[2] - self.world.body(name).height_m / 2 if len(placing) > 2 else None
        return At(name, placing[:2], level_m=level_m)

    @staticmethod
    def _centre_m(place: PlacePhrase) -> Floats:
        """A point is where an object's centre is to be. One at height 0 is the ground under it."""
        point_m = np.array(_within_reach(place.point_m))
        return point_m if point_m[2:].any() else point_m[:2]

    def build(self, shape: str, names: list[str], place: PlacePhrase | None, detail: str = "") -> None:
        check_members(self.world, names, shape)
        if shape != "stack":
            self.arrange(shape, names, place, detail)
            return
        # A tower that was asked for by its height starts on the ground.
        if place or (detail == "new" and self.world.below(names[0])):
            self.put(names[:1], place or PlacePhrase("floor"))
        self.add(skill.Tower(objects=tuple(names)))

    # Putting objects back

    def put_back(self, earlier: Earlier) -> None:
        """Each object where it was, and the same way up. Drawers and lids are last, to shut nothing out."""
        first = len(self.sequence.steps)
        for name, was in earlier.items():
            if self._was_tipped(name, was) and was.body(name).posture == "upright":
                self.add(skill.Stand(object=name))
        self.restore(exact := self.exact_placings(earlier))
        others = [name for name in earlier if name not in exact]
        for name in sorted(others, key=lambda name: (self.opens(name), earlier[name].body(name).bottom_m)):
            if steps := self._steps_back(name, earlier[name]):
                self.add_first(steps, "")
        self.topic = objects_named(self.sequence.steps[first:]) or self.topic

    def exact_placings(self, earlier: Earlier) -> dict[str, Floats]:
        """Of those objects for which a position and a yaw say all."""
        return {
            name: was.placing(name)
            for name, was in earlier.items()
            if not (self.opens(name) or self._was_tipped(name, was) or self._carrier(name, was))
        }

    def _was_tipped(self, name: str, was: Relations) -> bool:
        then, now = was.body(name).levelled(), self.world.body(name).levelled()
        is_turned = then.posture != now.posture or abs(then.height_m - now.height_m) > 2 * RESTING_M
        return is_turned and not (self.opens(name) or self._carrier(name, was))

    def _carrier(self, name: str, was: Relations) -> str | None:
        """What it was in or on, if it is enough to be there again: a marble has no one place in a cup."""
        if not (base := was.below(name) or was.container_of(name)):
            return None
        is_loose = was.body(name).rolls or self.world.shift_m(was, base) > PLACED_WITHIN_M
        return base if was.body(base).kind == "mesh" or (was.body(base).is_vessel and is_loose) else None

    def _steps_back(self, name: str, was: Relations) -> list[Skill]:
        """Any one of them will do."""
        world = self.world
        if self.opens(name):
            for then, now in zip(measured_joints(was, name), measured_joints(world, name), strict=True):
                if then.link == name and abs(then.share - now.share) > _SAME_SHARE:
                    share = min(round(then.share, 2), 1.0)
                    return [
                        skill.Open(object=name, fraction=share)
                        if share > _SAME_SHARE
                        else skill.Close(object=name)
                    ]
            return []
        if not (base := self._carrier(name, was)):
            orientation = tuple(round(each, 4) for each in was.pose(name).orientation)
            return [place_step(name, was.position(name)).model_copy(update={"orientation": orientation})]
        if base in (world.below(name), around := world.container_of(name)):
            return []
        # It may be poured back, unless that would bring along what was not there.
        may_pour = around and all(was.is_in(each, base) for each in world.contents(around))
        return [
            skill.PlaceOn(object=name, on=base),
            *[skill.PourInto(object=name, into=base)] * bool(may_pour),
        ]

    def restore(self, placings: Mapping[str, Floats]) -> None:
        """The lowest first. What stands in a place that is needed is set aside, if it is one of these."""

        def away() -> list[str]:
            names = [name for name, at in placings.items() if name in self.held or not self.is_at(name, at)]
            return sorted(names, key=lambda name: (round(placings[name][2], 2), name not in self.held))

        def blockers(name: str) -> list[str]:
            others = placements.in_the_way(self.world, self.resting(name, placings[name]))
            return [each.name for each in others if each.name in away()]

        earlier = len(self.sequence.steps)
        for _ in range(3 * len(placings)):
            if not (names := away()):
                break
            lowest = [name for name in names if placings[name][2] < placings[names[0]][2] + 0.02]
            if name := next((name for name in lowest if not blockers(name)), None):
                at = placings[name]
                # In a swap of unlike objects, what counts is the place and not the height.
                is_flat = len(at) == 3 and at[2] < self.world.body(name).height_m + self.world.ground_m
                self.add(self.step_to(name, at[:2] if is_flat else at))
            else:
                name = blockers(lowest[0])[0]
                needed = [replace(self.resting(each, at), name="") for each, at in placings.items()]
                steps = (self.step_to(name, at) for at in self.free_spots(name, needed))
                self.add_first(steps, f"there is no free {self.world.ground}")
        if left := away():
            raise RefusedError(f"{left[0]} cannot go back to {point_text(placings[left[0]][:3], 3)}")
        self.topic = objects_named(self.sequence.steps[earlier:]) or self.topic

    def resting(self, name: str, placing: Floats) -> MeasuredObject:
        body = self.world.body(name).levelled()
        turned = body.turned(placing[3] - body.yaw_rad if len(placing) == 4 else 0.0)
        return turned.standing(placing, placing[2] - body.height_m / 2)

    def is_at(self, name: str, placing: Floats) -> bool:
        now, body = self.world.placing(name), self.world.body(name)
        if body.kind == "container":
            return math.dist(now[:2], placing[:2]) <= 2 * PLACED_WITHIN_M
        turn_matters = len(placing) == 4 and not (body.is_round or body.rolls or self.world.below(name))
        is_turned = turn_matters and abs(math.remainder(now[3] - placing[3], math.tau)) > TURNED_WITHIN_RAD
        is_level = abs(now[2] - placing[2]) < body.height_m / 2
        return math.dist(now[:2], placing[:2]) <= PLACED_WITHIN_M and is_level and not is_turned
