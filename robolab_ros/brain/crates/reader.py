"""The crate arm's side of the offline planner: what is known of the crates, and which skills do each verb."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates import gestures, places
from robolab_ros.brain.crates.claims import At, Claim, Held, On, heading, whereabouts
from robolab_ros.brain.crates.narration import narrated
from robolab_ros.brain.crates.sequence import MotionSequence
from robolab_ros.brain.crates.skills import applied, check_stack
from robolab_ros.brain.crates.wording import PATTERNS
from robolab_ros.brain.crates.world import CrateWorld, point_text
from robolab_ros.brain.language.body import DIRECTIONS
from robolab_ros.brain.language.facts import NoSuchObjectError
from robolab_ros.brain.language.grammar import Vocabulary
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.plan import Grip, MoveTo, Pick, PlaceOn, Plan, Stack, Step
from robolab_ros.brain.planner import Request
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import HOME
from robolab_ros.robots.crate_arm.kinematics import nearest_turn, pose_at

_HOVER_M = 0.36
_NOUNS = "crate box cube block container carton package parcel object thing item"
_VOCABULARY = Vocabulary(frozenset(_NOUNS.split()), frozenset(("wooden", "wood", "brown")))


class Context(Reader):
    """Each step is composed as it is added, so a later clause sees the world that the earlier ones leave."""

    noun, ground = "crate", "floor"
    patterns = PATTERNS
    shapes = ("stack", "row")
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

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.request: Request = request
        self.sequence: MotionSequence = MotionSequence.starting(request.world)
        self.steps: list[Step] = []
        self.topic: tuple[str, ...] = self.topic

    @property
    def world(self) -> CrateWorld:
        return self.sequence.world

    def add(self, *steps: Step) -> None:
        super().add(*steps)

    def claim(self, *claims: Claim) -> None:
        """Say what the words asked for, where the steps alone do not. Raises RefusedError if it is not so."""
        self.sequence = self.sequence.claiming(*claims)

    # What is known

    @property
    def names(self) -> list[str]:
        return list(self.world.crates)

    @property
    def held(self) -> list[str]:
        return [self.world.held] if self.world.held else []

    @property
    def vocabulary(self) -> Vocabulary:
        return _VOCABULARY

    def fitting(self, thing: Described) -> list[str]:
        if thing.number is None:
            return self.names
        try:
            self.world.position(name := f"crate_{thing.number}")
        except RefusedError as error:
            raise NoSuchObjectError(*error.args) from None
        return [name]

    def position(self, name: str) -> Floats:
        return self.world.position(name)

    def size_m(self, name: str) -> Floats:
        return np.array(self.world.crates[name].size_m)

    def color(self, name: str) -> str:
        return self.world.crates[name].color

    def viewpoint_m(self, whose: str) -> Floats:
        return np.zeros(3) if whose in ("base", "centre") else self.world.gripper_m

    def axes(self, name: str) -> tuple[Floats, Floats]:
        """As the arm sees them, looking out from its base."""
        return heading(self.position(name), "left"), heading(self.position(name), "outward")

    def depth_m(self, name: str) -> float:
        return math.dist(self.position(name), (1.0, 0.0, 0.3))

    def below(self, name: str) -> str | None:
        return self.world.below(name)

    def above(self, name: str) -> list[str]:
        return self.world.above(name)

    def whereabouts(self, name: str) -> str:
        where = f" at {point_text(self.position(name)[:2])}" * bool(self.below(name))
        return whereabouts(self.world, name) + where

    def grippers_text(self) -> str:
        return f"the gripper is at {point_text(self.world.gripper_m)}"

    def choose_top(self, tops: list[str]) -> str:
        """Crates differ only by number, so of stacks that are alike the nearest will do."""
        top = self.ranked(Described("", extreme="nearest"), tops)[0]
        if (
            len(tops) > 1
            and (remark := f"of {len(tops)} such stacks, the nearest was taken") not in self.sequence.remarks
        ):
            self.remark(remark)
        return top

    def _plural(self, thing: Described, names: list[str], spoken: list[str]) -> list[str]:
        """ "The crates" are those last spoken of: nobody means all 25."""
        if thing.where or thing.extreme:
            return super()._plural(thing, names, spoken)
        if len(spoken) < 2:
            raise self._which_ones()
        return spoken

    # What is done

    def applied(self, step: Step) -> MotionSequence:
        return applied(self.sequence, step)

    def narrated(self) -> Plan:
        return narrated(self.steps, self.sequence)

    def pick(self, name: str, arm: str) -> None:
        if arm != "any":
            raise RefusedError(f"there is no {arm} arm: there is only one")
        self.add(Pick(crate=name))

    def put(self, names: list[str], place: PlacePhrase, pushing: bool = False) -> None:
        places.put(self, names, place)
        if pushing:
            self.remark("this arm does not push, so it lifted and carried")

    def build(self, shape: str, names: list[str], place: PlacePhrase | None, detail: str = "") -> None:
        if shape == "row":
            places.row(self, names, place)
            return
        check_stack(names)
        if detail == "new" and not place and self.below(names[0]):
            # A tower that was asked for by its height starts on the floor.
            places.put(self, names[:1], PlacePhrase("floor"))
        if place:
            places.put(self, names[:1], place)
            self.add(*(PlaceOn(crate=name, on=support) for support, name in pairwise(names)))
            self.topic = tuple(names)
        else:
            self.add(Stack(crates=tuple(names)))

    def material(self, shape: str, count: int | None) -> list[str]:
        return self.find_all(Described("", count=3 if count is None else count))

    def restore(self, placings: Mapping[str, Floats]) -> None:
        places.restore(self, placings)

    def hover(self, name: str, facing: bool) -> None:
        x_m, y_m, z_m = self.position([name, *self.above(name)][-1]).round(4).tolist()
        if facing:
            base_rad = nearest_turn(math.atan2(y_m, x_m), self.world.pose[0])
            self.add(
                gestures.pose(f"face {name}", base=base_rad, shoulder=HOME[1], elbow=HOME[2], wrist=HOME[3])
            )
        else:
            self.add(MoveTo(x_m=x_m, y_m=y_m, z_m=round(z_m + _HOVER_M, 4)))

    def claims(self, name: str, place: PlacePhrase | None) -> list[Claim] | None:
        if place is None:
            return [Held(name)]
        match place.kind:
            case "on":
                return [On(name, place.names[0])]
            case "point":
                return [At(name, places.centre_m(place.point_m))]
            case "shift":
                return [places.shifted(self, name, place)]
        return None

    def claims_back(self, placings: Mapping[str, Floats]) -> list[Claim]:
        return [At(name, at_m) for name, at_m in placings.items()]

    def grip(self, closed: bool, arm: str) -> None:
        self.add(Grip(closed=closed))

    def gesture(self, name: str, times: int | None) -> None:
        base_rad = float(self.world.pose[0])
        self.add(gestures.clap(times) if name == "clap" else gestures.figure(name, base_rad, times))

    def go_to(self, point_m: Sequence[float], arm: str) -> None:
        if max(map(abs, point_m)) > 50:
            raise RefusedError(f"{point_text(point_m)} is out of reach")
        if len(point_m) == 2:
            pile = self.world.pile_at(np.array(point_m))
            point_m = (*point_m, (self.position(pile[-1])[2] if pile else 0.14) + _HOVER_M)
        x_m, y_m, z_m = np.round(point_m, 4).tolist()
        self.add(MoveTo(x_m=x_m, y_m=y_m, z_m=z_m))

    def shift(self, way: str, length_m: float | None, slightly: bool, arm: str) -> None:
        """Forward and back are along the arm, and left and right across it."""
        ahead, left, up = DIRECTIONS[{"extend": "forward", "retract": "back"}.get(way, way)]
        length_m = (0.1 if slightly else 0.25) if length_m is None else length_m
        cosine, sine = math.cos(self.world.pose[0]), math.sin(self.world.pose[0])
        along = np.array([ahead * cosine - left * sine, ahead * sine + left * cosine, up])
        goal_m, outward = self.world.gripper_m + length_m * along, np.array([cosine, sine, 0.0])
        # The space that the arm reaches is a shell, so a change of height may need a change of reach.
        for out_m in sorted(np.arange(-0.5, 0.55, 0.05), key=abs) if up else ():
            with suppress(RefusedError):
                pose_at(goal_m + out_m * outward, self.world.pose, may_tilt=True)
                goal_m = goal_m + out_m * outward
                if abs(out_m) > 0.01:
                    moved = f"{abs(out_m) * 100:.0f} cm {'outwards' if out_m > 0 else 'inwards'}"
                    self.remark(f"the gripper was moved {moved} to reach that height")
                break
        self.go_to(goal_m.tolist(), arm)
