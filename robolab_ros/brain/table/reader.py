"""The table's side of the offline planner: the words for its objects, and which skills do each verb."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.language.body import DIRECTIONS
from robolab_ros.brain.language.facts import NoSuchObjectError
from robolab_ros.brain.language.grammar import Vocabulary
from robolab_ros.brain.language.lexicon import name_words, vocabulary_of
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.plan import Plan
from robolab_ros.brain.planner import Request
from robolab_ros.brain.table import places
from robolab_ros.brain.table import skills as skill
from robolab_ros.brain.table.designs import designs
from robolab_ros.brain.table.narration import narrated
from robolab_ros.brain.table.sequence import TableSequence
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import At, Goal
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.world_file import COLORS
from robolab_ros.text import listed, point_text

_KINDS = {
    "box": "block box cube brick crate square",
    "cylinder": "cylinder can round cylindrical",
    "sphere": "ball sphere round",
    "container": "container tray bin box basket bowl",
    "mesh": "",
}
_ADJECTIVES = frozenset((*COLORS, "round", "square", "cylindrical", "rectangular"))
_ANYTHING, _LONG = ("object", "thing", "item"), ("bar", "beam", "plank", "rod", "stick", "rectangular")
_NOUNS = frozenset((*" ".join(_KINDS.values()).split(), *_ANYTHING, *_LONG)) - _ADJECTIVES


def _is_long(body: MeasuredObject) -> bool:
    return bool(body.kind != "container" and body.size_m.max() > 1.8 * np.median(body.size_m))


def _traits(body: MeasuredObject) -> set[str]:
    return {
        *name_words(body.name),
        body.color,
        *_KINDS[body.kind].split(),
        *_ANYTHING,
        *(_LONG * _is_long(body)),
    }


class TableReader(Reader):
    noun, ground, shapes = "object", "table", ("stack", "row", "wall", "pyramid")
    examples = (
        "pick up {a}",
        "put {a} in {c}",
        "put {a} on {b}",
        "put {a} to the left of {b}",
        "move {a} 5 cm to the right",
        "push {a} a bit to the left",
        "turn {a} 45 degrees clockwise",
        "put it down",
        "put everything back",
        "build a tower",
        "put the blocks in a row",
        "build a pyramid",
        "unstack the blocks",
        "swap {a} and {b}",
        "where is {a}?",
        "what is on {a}?",
        "how many blocks are there?",
        "what are you holding?",
        "go home",
    )

    def __init__(self, request: Request[Snapshot], sequence: TableSequence) -> None:
        super().__init__(request)
        self.patterns = []
        self.sequence: TableSequence = sequence

    @property
    def world(self) -> Snapshot:
        return self.sequence.world

    @property
    def names(self) -> list[str]:
        return list(self.world.bodies)

    @property
    def held(self) -> list[str]:
        return [name for name in self.world.held.values() if name]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.names, _NOUNS, _ADJECTIVES)

    def fitting(self, thing: Described) -> list[str]:
        words = (*thing.traits, *(() if thing.number is None else (str(thing.number),)))
        bodies = self.world.bodies
        names = [name for name, body in bodies.items() if _traits(body).issuperset(words)]
        if not names:
            known = f"the objects are {listed(bodies)}" if 0 < len(bodies) <= 12 else 'ask "what is there?"'
            raise NoSuchObjectError(f"there is no {' '.join(words) or 'object'}: {known}")
        if "cube" in words:
            names = [name for name in names if not _is_long(bodies[name])] or names
        # An object's own name means that object, and "the cans" are those called so, if any are.
        exact = [name for name in names if name_words(name) == words and not thing.is_several]
        loose = {"block", "box", "cube", *_ANYTHING}.issuperset(set(words) - _ADJECTIVES)
        return (
            exact
            or [name for name in names if not loose and set(name_words(name)).issuperset(words)]
            or names
        )

    def position(self, name: str) -> Floats:
        return self.world.position(name)

    def placing(self, name: str) -> Floats:
        return self.world.placing(name)

    def size_m(self, name: str) -> Floats:
        return self.world.body(name).size_m

    def color(self, name: str) -> str:
        return self.world.body(name).color

    def viewpoint_m(self, whose: str) -> Floats:
        cell, tools = self.world.cell, self.world.tools
        bases_m: Floats = np.mean([arm.mount_m for arm in cell.arms.values()], axis=0)
        if whose in ("me", "centre"):
            return np.array([-cell.table_size_m[0] * (whose == "me"), 0.0, bases_m[2]])
        return bases_m if whose == "base" else np.mean([tool.position_m for tool in tools.values()], axis=0)

    def axes(self, name: str) -> tuple[Floats, Floats]:
        """As the user sees them."""
        return np.array([0.0, 1.0]), np.array([1.0, 0.0])

    def below(self, name: str) -> str | None:
        return self.world.below(name)

    def above(self, name: str) -> list[str]:
        return self.world.above(name)

    def container_of(self, name: str) -> str | None:
        return self.world.container_of(name)

    def is_container(self, name: str) -> bool:
        return self.world.body(name).kind == "container"

    def is_furniture(self, name: str) -> bool:
        return self.is_container(name) or self.world.body(name).fixed

    def whereabouts(self, name: str) -> str:
        return self.world.whereabouts(name)

    def grippers_text(self) -> str:
        world = self.world
        return "; ".join(
            f"{world.arm_text(side, 'gripper')} is at {point_text(tool.position_m, 3)}"
            for side, tool in world.tools.items()
        )

    def spoken(self, name: str) -> str:
        return name if name == "it" else "the " * (not name[-1].isdigit()) + super().spoken(name)

    def applied(self, step: skill.TableStep) -> TableSequence:
        return self.sequence.applied(step, self.request.rehearsing)

    def narrated(self) -> Plan:
        return narrated(self.steps, self.sequence)

    def pick(self, name: str, arm: str) -> None:
        self.add(skill.Pick.model_validate({"object": name, "arm": arm}))

    def put(self, names: list[str], place: PlacePhrase, pushing: bool = False) -> None:
        places.put(self, names, place, pushing)

    def build(self, shape: str, names: list[str], place: PlacePhrase | None, detail: str = "") -> None:
        if shape == "stack":
            if place or (detail == "new" and self.below(names[0])):
                self.put(names[:1], place or PlacePhrase("floor"))
            self.add(skill.Stack(objects=tuple(names)))
        elif place and place.kind != "floor":
            raise RefusedError(f"a {shape} is built where there is room for it; leave out the place")
        elif shape == "row":
            along = {"horizontal": "y", "vertical": "x"}.get(detail, "any")
            self.add(skill.Row.model_validate({"objects": names, "along": along}))
        elif shape == "wall":
            if not 2 <= (courses := int(detail.split()[0]) if detail.endswith("courses") else 2) <= 10:
                raise RefusedError("a wall has from 2 to 10 courses")
            self.add(skill.Wall(objects=tuple(names), courses=courses))
        else:
            self.add(skill.Pyramid(objects=tuple(names)))

    def material(self, shape: str, count: int | None) -> list[str]:
        """Blocks, if there are enough. A tower has its widest lowest, and the other shapes the most alike."""
        loose = [
            body for name, body in self.world.bodies.items() if not (self.is_furniture(name) or body.rolls)
        ]
        blocks = [body for body in loose if body.kind == "box"]
        if count is None:
            most = len(blocks) if len(blocks) > 1 else len(loose)
            count = {"stack": min(most, 3), "row": min(most, 6), "wall": max(4, min(most, 6) // 2 * 2)}.get(
                shape, 6 if most >= 6 else 3
            )
        bodies = blocks if len(blocks) >= count else loose
        if not 1 <= count <= len(bodies):
            raise RefusedError(
                f"that {shape} takes {count} objects, and there are {len(bodies)} to build with"
            )
        heights_m = [round(body.height_m, 3) for body in bodies]
        bodies.sort(
            key=lambda body: (
                -heights_m.count(round(body.height_m, 3)),
                bool(self.above(body.name)),
                _is_long(body),
            )
        )
        return [
            body.name
            for body in sorted(bodies[:count], key=lambda body: -round(body.length_m * body.width_m, 5))
        ]

    def restore(self, placings: Mapping[str, Floats]) -> None:
        places.restore(self, placings)

    def hover(self, name: str, facing: bool) -> None:
        body, cell = self.world.body([name, *self.above(name)][-1]), self.world.cell
        x_m, y_m = self.position(name)[:2].round(4).tolist()
        loads_m = [self.world.body(each).height_m for each in self.held]
        self.add(
            skill.MoveTo(
                x_m=x_m, y_m=y_m, z_m=round(body.top_m + 0.06 * cell.scale + max(loads_m, default=0), 4)
            )
        )

    def turn(self, name: str, angle_rad: float) -> None:
        if abs(angle_rad) > math.tau + 1e-9:
            raise RefusedError("an object can be turned by up to 360° at a time")
        self.add(skill.Turn(object=name, degrees=round(math.degrees(angle_rad), 3)))

    def hand_over(self, name: str, arm: str) -> None:
        if arm == "other":
            giver = self.world.holder(name) or ("left" if self.position(name)[1] > 0 else "right")
            arm = "right" if giver == "left" else "left"
        self.add(skill.HandOver.model_validate({"object": name, "to": arm}))

    def grip(self, closed: bool, arm: str) -> None:
        self.add(skill.Grip.model_validate({"closed": closed, "arm": arm}))

    def gesture(self, name: str, times: int | None) -> None:
        self.add(skill.Gesture.model_validate({"name": name, "times": times or 2}))

    def go_to(self, point_m: Sequence[float], arm: str) -> None:
        if max(map(abs, point_m)) > 50:
            raise RefusedError(f"{point_text(point_m)} is out of reach")
        if len(point_m) == 2:
            tops_m = [body.top_m for body in self.world.standing.values() if body.covers(np.array(point_m))]
            point_m = (*point_m, max([TABLE_HEIGHT_M, *tops_m]) + 0.12 * self.world.cell.scale)
        x_m, y_m, z_m = np.round(point_m, 4).tolist()
        self.add(skill.MoveTo.model_validate({"x_m": x_m, "y_m": y_m, "z_m": z_m, "arm": arm}))

    def shift(self, way: str, length_m: float | None, slightly: bool, arm: str) -> None:
        world = self.world
        wanted = world.holder(self.held[0]) if arm == "any" and len(self.held) == 1 else arm
        if len(sides := [side for side in world.held if wanted in (side, "any")]) != 1:
            raise RefusedError('say which arm, as in "move the right arm up"')
        length_m = (0.03 if slightly else 0.08) * world.cell.scale if length_m is None else length_m
        along = np.array(DIRECTIONS[{"extend": "back", "retract": "forward"}.get(way, way)])
        self.go_to((world.tools[sides[0]].position_m + length_m * along).tolist(), sides[0])

    def claims(self, name: str, place: PlacePhrase | None) -> list[Goal] | None:
        if place is None:
            return [acts.Held(name)]
        step = places.exact_step(self, name, place)
        return list(next(designs(self.world, step)).goals) if step else None

    def claims_back(self, placings: Mapping[str, Floats]) -> list[Goal]:
        bodies = self.world.bodies
        return [At(name, at[:2], level_m=at[2] - bodies[name].height_m / 2) for name, at in placings.items()]
