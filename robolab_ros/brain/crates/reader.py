"""What the offline planner's words mean among the crates. Sides are as the arm sees them, from its base."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain import skills as skill
from robolab_ros.brain.crates import gestures
from robolab_ros.brain.crates.skills import Keyframes
from robolab_ros.brain.crates.wording import PATTERNS
from robolab_ros.brain.crates.world import CrateWorld, free_spots
from robolab_ros.brain.language.body import DIRECTIONS
from robolab_ros.brain.language.finder import NoSuchObjectError
from robolab_ros.brain.language.grammar import Vocabulary
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.reader import Reader, place_step
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.relations import Relations
from robolab_ros.models.crates import CRATE_SIDE_M
from robolab_ros.physics.arm import CRATE_WEIGHT_N
from robolab_ros.robots.crate_arm.kinematics import nearest_turn, pose_at
from robolab_ros.text import point_text

_NOUNS = "crate box cube block container carton package parcel object thing item"
_ANYWHERE_M, _NOTICEABLE_M = 5.0, 0.05
# How far a crate goes when only a direction is given: the first of these that there is room for.
_SHIFTS_M, _SLIGHT_SHIFTS_M = (0.3, 0.2, 0.1), (0.1, 0.06)
_ROOM_SIDES = {"left": (0, 1), "right": (0, -1), "front": (1, 0), "back": (-1, 0)}
_WAYS = {
    "left": "to the left of",
    "right": "to the right of",
    "back": "farther out than",
    "front": "nearer than",
}


@dataclass(frozen=True, eq=False)
class Shifted(Goal):
    """A crate has gone from `from_m` more along `way` than across it."""

    subject: str
    from_m: Floats
    side: str
    way: Floats

    def allows(self, point_m: Floats) -> bool:
        shift_m = point_m[:2] - self.from_m
        along_m = float(shift_m @ self.way)
        if self.side in ("back", "front"):
            # A crate that goes far enough round the base also crosses towards it, and comes no nearer.
            farther_m = math.hypot(*point_m[:2]) - math.hypot(*self.from_m)
            along_m = min(along_m, farther_m if self.side == "back" else -farther_m)
        return bool(along_m >= max(_NOTICEABLE_M, np.linalg.norm(shift_m) / math.sqrt(2)))

    def holds(self, world: Relations) -> bool:
        return not world.holder(self.subject) and self.allows(world.position(self.subject))

    def wanted(self) -> str:
        return f"{_WAYS[self.side]} {point_text(self.from_m)}, as seen from the base"


class CrateReader(Reader[CrateWorld]):
    noun, shapes, patterns = "crate", ("stack", "row"), PATTERNS
    vocabulary = Vocabulary(frozenset(_NOUNS.split()), frozenset(("wooden", "wood", "brown")))
    hover_m, apart_m = 0.22, CRATE_SIDE_M
    examples = (
        "pick up {a}",
        "put {a} on {b}",
        "put {a} next to {b}",
        "move {a} a bit to the left",
        "put it down",
        "put everything back",
        "stack the three nearest crates",
        "unstack the crates",
        "swap {a} and {b}",
        "where is {a}?",
        "what is on {a}?",
        "how many crates are there?",
        "what are you holding?",
        "turn left 45 degrees",
        "wave",
        "go home",
    )

    # Which crate

    def fitting(self, thing: Described) -> list[str]:
        if thing.number is None:
            return self.names
        try:
            self.world.position(name := f"crate_{thing.number}")
        except RefusedError as error:
            raise NoSuchObjectError(*error.args) from None
        return [name]

    def viewpoint_m(self, whose: str) -> Floats:
        return np.zeros(3) if whose in ("base", "centre") else self.world.gripper_m

    def behind(self, name: str) -> Floats:
        at_m: Floats = self.world.position(name)[:2]
        return at_m / max(math.hypot(*at_m), 1e-9)

    def depth_m(self, name: str) -> float:
        return math.dist(self.world.position(name), (1.0, 0.0, 0.3))

    def choose_top(self, tops: list[str]) -> str:
        """Crates differ only by number, so of stacks that are alike the nearest will do."""
        if len(tops) > 1:
            self.remark(f"of {len(tops)} such stacks, the nearest was taken")
        return self.ranked(Described(extreme="nearest"), tops)[0]

    def plural(self, thing: Described, names: list[str], spoken: list[str]) -> list[str]:
        """ "The crates" are those last spoken of: nobody means all 25."""
        if thing.where or thing.extreme:
            return super().plural(thing, names, spoken)
        if len(spoken) < 2:
            raise self.which_ones()
        return spoken

    def material(self, shape: str, count: int | None) -> list[str]:
        return self.find_all(Described(count=3 if count is None else count))

    # Where to

    def side_of(self, way: str) -> str:
        return {"to you": "front", "away from you": "back"}.get(way) or super().side_of(way)

    def free_spots(self, name: str, reserved: Sequence[MeasuredObject] = ()) -> list[Floats]:
        return free_spots(self.world, self.world.position(name), [body.centre_m for body in reserved])

    def resting(self, name: str, placing: Floats) -> MeasuredObject:
        """A crate always faces the base."""
        return super().resting(name, np.append(placing, math.atan2(placing[1], placing[0])))

    def put_one(self, name: str, place: PlacePhrase, pushing: bool) -> None:
        anchor = next(iter(place.names), "")
        if place.kind in ("beside", "to") and anchor in (self.world.load, *self.world.above(name)):
            # Fetching a crate may move the one that it is to stand beside.
            self.add(skill.Pick(object=name))
        super().put_one(name, place, pushing)
        is_sided = place.kind == "beside" and place.side in _WAYS and self.length_m(name, place) is None
        if is_sided and not self.lies(name, place):
            raise RefusedError(f"there is no room for {name} {self.place_text(place)}")
        if pushing:
            self.remark("this arm does not push, so it lifted and carried")

    def exact_step(self, name: str, place: PlacePhrase) -> skill.Skill | None:
        length_m = self.length_m(name, place)
        if place.kind == "shift" and length_m is not None:
            way = self.direction(name, self.side_of(place.side))
            return place_step(name, self.world.position(name)[:2] + length_m * way)
        if place.kind == "beside" and place.side and length_m:
            way = self.direction(place.names[0], place.side)
            return place_step(name, self.world.position(place.names[0])[:2] + (length_m + CRATE_SIDE_M) * way)
        return super().exact_step(name, place)

    def claims(self, name: str, place: PlacePhrase) -> list[Goal] | None:
        return super().claims(name, place) or ([self._shifted(name, place)] if place.is_relative else None)

    def choose_steps(self, name: str, place: PlacePhrase) -> Iterable[skill.Skill]:
        match place.kind:
            case "floor" | "down":
                return [place_step(name, self.world.position(name), _ANYWHERE_M)]
            case "beside" | "to":
                return [self._beside(name, place)]
            case "between":
                return (place_step(name, at) for at in self._between(name, place))
            case "shift":
                return (place_step(name, at) for at in self._along(name, place))
            case "region" if place.side != "centre" and place.detail != "base":
                way = np.sum([_ROOM_SIDES[word] for word in place.side.split()], axis=0)
                return [place_step(name, 1.3 * way / math.hypot(*way), 0.9)]
            case "region":
                raise RefusedError("the middle of the room is where the arm stands")
        raise RefusedError(
            f"a crate cannot go {place.kind} {'another' if place.kind == 'in' else 'two others'}"
        )

    def _beside(self, name: str, place: PlacePhrase) -> skill.Skill:
        if place.names[0] == name:
            raise RefusedError(f"{name} cannot be put beside itself")
        if place.length_m == 0:
            raise RefusedError("the jaws need room on both sides of a crate, so it cannot touch another")
        at_m, words = self.world.position(place.names[0]), place.side.split()
        if not words:
            return place_step(name, at_m, 2.3 * CRATE_SIDE_M)
        radius_m = math.hypot(*at_m[:2]) + 0.36 * (("back" in words) - ("front" in words))
        bearing = (
            math.atan2(at_m[1], at_m[0]) + 0.43 * (("left" in words) - ("right" in words)) * 1.13 / radius_m
        )
        return place_step(name, radius_m * np.array([math.cos(bearing), math.sin(bearing)]), CRATE_SIDE_M)

    def _between(self, name: str, place: PlacePhrase) -> Iterator[Floats]:
        """Half way round their arc, since the middle of a long chord is out of reach, or else near either."""
        if len({name, *place.names}) < 3:
            raise RefusedError("that needs three different crates")
        ends_m = np.array([self.world.position(each)[:2] for each in place.names])
        chord_m = ends_m.mean(axis=0)
        arc_m = chord_m / max(math.hypot(*chord_m), 1e-9) * np.linalg.norm(ends_m, axis=1).mean()
        for at_m in (arc_m, *free_spots(self.world.without(name), arc_m)):
            if min(math.dist(at_m, arc_m), math.dist(at_m, chord_m)) < 0.3 * math.dist(*ends_m):
                yield at_m

    def _along(self, name: str, place: PlacePhrase) -> Iterator[Floats]:
        """A short way if there is room, and else, unless it was to be slight, the nearest free floor."""
        wanted = self._shifted(name, place)
        steps_m = [
            wanted.from_m + each * wanted.way for each in (_SLIGHT_SHIFTS_M if place.slightly else _SHIFTS_M)
        ]
        yield from steps_m
        if not place.slightly:
            yield from filter(wanted.allows, free_spots(self.world, steps_m[0]))

    def _shifted(self, name: str, place: PlacePhrase) -> Shifted:
        side = self.side_of(place.side)
        return Shifted(name, self.world.position(name)[:2], side, self.direction(name, side))

    def arrange(self, shape: str, names: list[str], place: PlacePhrase | None, detail: str) -> None:
        """A row goes round the base, since a crate always faces it."""
        if place:
            self.put(names[:1], place)
        sequence, others, errors = self.sequence, self.world.without(*names), list[RefusedError]()
        here_m = self.world.position(names[0])[:2]
        for first_m in [here_m, *([] if place else free_spots(others, here_m))]:
            radius_m, bearing = math.hypot(*first_m), math.atan2(first_m[1], first_m[0])
            for way in (-1, 1):
                bearings = bearing + way * np.arange(len(names)) * 0.38 / (radius_m - CRATE_SIDE_M / 2)
                spots_m = radius_m * np.column_stack([np.cos(bearings), np.sin(bearings)])
                gaps_m = (math.dist(at, each) for at in spots_m[1:] for each in free_spots(others, at)[:1])
                if len(errors) < 4 and all(gap_m < 0.04 for gap_m in gaps_m):
                    centres_m = (np.append(at, CRATE_SIDE_M / 2) for at in spots_m)
                    try:
                        self.restore(dict(zip(names, centres_m, strict=True)))
                        self.topic = tuple(names)
                        return
                    except RefusedError as error:
                        self.sequence = sequence
                        errors.append(error)
        raise errors[0] if errors else RefusedError(f"there is no free floor for a row of {len(names)}")

    # The arm's own moves

    def hover(self, name: str, facing: bool) -> None:
        if not facing:
            super().hover(name, facing)
            return
        x_m, y_m, _ = self.world.position(name)
        base_rad = nearest_turn(math.atan2(y_m, x_m), self.world.joints[0])
        self.add(gestures.pose(f"face {name}", base=base_rad, **gestures.DRAWN_IN))

    def gesture(self, name: str, times: int | None) -> None:
        base_rad = float(self.world.joints[0])
        self.add(gestures.clap(times) if name == "clap" else gestures.figure(name, base_rad, times))

    def shift(self, way: str, length_m: float | None, slightly: bool, arm: str) -> None:
        """Forward and back are along the arm, and left and right across it."""
        ahead, left, up = DIRECTIONS[{"extend": "forward", "retract": "back"}.get(way, way)]
        length_m = (0.1 if slightly else 0.25) if length_m is None else length_m
        cosine, sine = math.cos(self.world.joints[0]), math.sin(self.world.joints[0])
        along = np.array([ahead * cosine - left * sine, ahead * sine + left * cosine, up])
        goal_m, outward = self.world.gripper_m + length_m * along, np.array([cosine, sine, 0.0])
        # The space that the arm reaches is a shell, so a change of height may need a change of reach.
        for out_m in sorted(np.arange(-0.5, 0.55, 0.05), key=abs) if up else ():
            with suppress(RefusedError):
                pose_at(goal_m + out_m * outward, self.world.joints, may_tilt=True)
                goal_m = goal_m + out_m * outward
                if abs(out_m) > 0.01:
                    moved = f"{abs(out_m) * 100:.0f} cm {'outwards' if out_m > 0 else 'inwards'}"
                    self.remark(f"the gripper was moved {moved} to reach that height")
                break
        self.go_to(goal_m.tolist(), arm)

    def lesson(self) -> str:
        steps = self.sequence.steps
        if any(isinstance(step, skill.Tower | skill.PlaceOn) for step in steps):
            return (
                "A tower stands while the centre of mass above each crate lies over that crate's top. The "
                "arm has no wrist roll, so each crate turns with the base, and a tower comes out square."
            )
        if any(goal.subject for goal in self.sequence.goals):
            return (
                f"Only friction holds a crate. It weighs {CRATE_WEIGHT_N:.1f} N, so the two jaws must "
                "squeeze hard enough for their friction to carry that, and more while the arm accelerates."
            )
        notes = (gestures.gesture_note(step.name) for step in steps if isinstance(step, Keyframes))
        base, shoulder, elbow, wrist = (f"{round(math.degrees(angle))}°" for angle in self.world.joints[:4])
        return next(notes, "") or (
            f"Kinematics ties joint angles to positions: base {base}, shoulder {shoulder}, elbow {elbow} and "
            f"wrist {wrist} put the gripper at {point_text(self.world.gripper_m)}."
        )
