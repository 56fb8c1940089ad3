"""What the offline planner's words mean at the table. Directions are the user's: left is +y, forward +x."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain import skills as skill
from robolab_ros.brain.conversation import Conversation
from robolab_ros.brain.designs import design_of
from robolab_ros.brain.language.body import DIRECTIONS
from robolab_ros.brain.language.finder import NoSuchObjectError
from robolab_ros.brain.language.lexicon import name_words, vocabulary_of
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.reader import Reader, place_step
from robolab_ros.brain.sequence import MotionSequence
from robolab_ros.brain.table.household import HOUSEHOLD
from robolab_ros.brain.table.motions import push_targets
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import placements
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import Resting
from robolab_ros.manipulation.joints import measured_joints
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.scenery import COLORS
from robolab_ros.text import listed

_KINDS = {
    "box": "block box cube brick crate square",
    "cylinder": "cylinder can round cylindrical",
    "sphere": "ball sphere round",
    "container": "container tray bin box basket bowl",
    "mesh": "",
}
_ADJECTIVES = frozenset((*COLORS, "round", "square", "cylindrical", "rectangular", "fallen"))
_ANYTHING, _LONG = ("object", "thing", "item"), ("bar", "beam", "plank", "rod", "stick", "rectangular")
_PARTS = ("drawer", "door", "lid")
_NOUNS = frozenset((*" ".join(_KINDS.values()).split(), *_ANYTHING, *_LONG, *_PARTS)) - _ADJECTIVES
# How many of its widths an object goes when only a direction is given: the first that there is room for.
_SHIFTS, _SLIGHT_SHIFTS = (2.4, 1.6, 3.5, 1.0, 5.0), (0.9, 0.5)


def _is_long(body: MeasuredObject) -> bool:
    return bool(body.kind != "container" and body.size_m.max() > 1.8 * np.median(body.size_m))


def shape_of(world: Snapshot, name: str) -> str:
    """As the world file has it, such as `mug`. A part that moves is called by the way that it does."""
    body = world.body(name)
    for joint in (joint for joint in measured_joints(world, name) if joint.link == name):
        if joint.kind == "prismatic":
            return "drawer" if body.is_container else "door"
        return "knob" if not joint.ends else "door" if abs(joint.axis[2]) > 0.7 else "lid"
    return body.spec.shape if body.spec else body.kind


def _traits(world: Snapshot, name: str) -> set[str]:
    body = world.body(name)
    return {
        *name_words(name),
        body.color,
        *_KINDS[body.kind].split(),
        shape_of(world, name),
        *(("container",) * body.is_container),
        *(("fallen",) * (body.posture != "upright")),
        *_ANYTHING,
        *(_LONG * _is_long(body)),
    }


def _by(kind: type[skill.MoveBy] | type[skill.Push], name: str, shift_m: Floats) -> skill.Skill:
    return kind(object=name, x_m=round(shift_m[0], 4) + 0.0, y_m=round(shift_m[1], 4) + 0.0)


class TableReader(Reader[Snapshot]):
    noun, shapes = "object", ("stack", "row", "wall", "pyramid")
    patterns = HOUSEHOLD
    examples = (
        "pick up {a}",
        "put {a} in {container}",
        "put {a} on {b}",
        "put {a} to the left of {b}",
        "move {a} 5 cm to the right",
        "push {a} a bit to the left",
        "turn {a} 45 degrees clockwise",
        "stand {fallen} up",
        "pour {full} into {empty}",
        "open {opens}",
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

    def __init__(self, sequence: MotionSequence[Snapshot], conversation: Conversation) -> None:
        super().__init__(sequence, conversation)
        shapes = {shape_of(self.world, name) for name in self.names}
        self.vocabulary = vocabulary_of(self.names, _NOUNS | shapes, _ADJECTIVES)
        self.hover_m = 0.06 * self.world.cell.scale
        self.apart_m = 2 * placements.finger_room_m(self.world)

    # Which object

    def fitting(self, thing: Described) -> list[str]:
        words = (*thing.traits, *(() if thing.number is None else (str(thing.number),)))
        bodies = self.world.bodies
        names = [name for name in bodies if _traits(self.world, name).issuperset(words)]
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

    def viewpoint_m(self, whose: str) -> Floats:
        cell, tools = self.world.cell, self.world.tools
        bases_m: Floats = np.mean([arm.mount_m for arm in cell.arms.values()], axis=0)
        if whose in ("me", "centre"):
            return np.array([-cell.table_size_m[0] * (whose == "me"), 0.0, bases_m[2]])
        return bases_m if whose == "base" else np.mean([tool.position_m for tool in tools.values()], axis=0)

    def behind(self, name: str) -> Floats:
        return np.array([1.0, 0.0])

    def material(self, shape: str, count: int | None) -> list[str]:
        """Blocks, if there are enough. A tower has its widest lowest, and the other shapes the most alike."""
        loose = [body for name, body in self.world.bodies.items() if self.is_loose(name) and not body.rolls]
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
                bool(self.world.above(body.name)),
                _is_long(body),
            )
        )
        widest_first = sorted(bodies[:count], key=lambda body: -round(body.length_m * body.width_m, 5))
        return self.choose([body.name for body in widest_first], [body.name for body in bodies])

    # Where to

    def free_spots(self, name: str, reserved: Sequence[MeasuredObject] = ()) -> Iterable[Floats]:
        return placements.free_spots(self.world, self.world.body(name), self.world.position(name), reserved)

    def put_one(self, name: str, place: PlacePhrase, pushing: bool) -> None:
        if not (pushing and self._pushed(name, place)):
            super().put_one(name, place, pushing)
            if pushing:
                self.remark(f"{name} could not be pushed straight there, so it was carried")

    def exact_step(self, name: str, place: PlacePhrase) -> skill.Skill | None:
        anchor, length_m = next(iter(place.names), ""), self.length_m(name, place)
        match place.kind:
            case "on" | "in" | "to" if place.kind == "in" or self.world.body(anchor).is_vessel:
                return skill.PlaceIn(object=name, container=anchor)
            case "beside" | "to":
                side = place.side.replace("back", "behind").replace(" ", "_") or "any"
                gap_m = None if length_m is None else abs(length_m)
                return skill.PlaceBeside.model_validate(
                    {"object": name, "beside": anchor, "side": side, "gap_m": gap_m}
                )
            case "between":
                return skill.PlaceBetween(object=name, first=anchor, second=place.names[1])
            case "across":
                return skill.PlaceAcross(object=name, first=anchor, second=place.names[1])
            case "shift" if length_m is not None:
                return _by(skill.MoveBy, name, length_m * self.direction(name, self.side_of(place.side)))
        return super().exact_step(name, place)

    def step_to(self, name: str, placing: Floats) -> skill.Skill:
        if self.world.body(name).kind == "container":
            return _by(skill.Push, name, placing[:2] - self.world.position(name)[:2])
        return super().step_to(name, placing)

    def choose_steps(self, name: str, place: PlacePhrase) -> Iterator[skill.Skill]:
        world, body = self.world, self.world.body(name)
        if place.kind in ("floor", "down"):
            yield skill.PutDown(object=name)
        elif place.kind == "shift":
            width_m = min(body.width_m, 0.05 * world.cell.scale)
            stride_m = width_m * self.direction(name, self.side_of(place.side))
            for share in _SLIGHT_SHIFTS if place.slightly else _SHIFTS:
                yield place_step(name, body.centre_m[:2] + share * stride_m)
        elif place.kind == "region":
            # The parts of the table are those of what the arms reach.
            grid_m, words = (
                placements.table_grid(world),
                [] if place.detail == "ahead" else place.side.split(),
            )
            way = np.array([("back" in words) - ("front" in words), ("left" in words) - ("right" in words)])
            middle_m, halves_m = (grid_m.max(axis=0) + grid_m.min(axis=0)) / 2, np.ptp(grid_m, axis=0) / 2
            for at_m in placements.free_spots(world, body, middle_m + 0.75 * way * halves_m):
                offset = (at_m - middle_m) / halves_m
                if np.where(way, offset * way > 0.25, np.abs(offset) < 0.6).all():
                    yield place_step(name, at_m)

    def _pushed(self, name: str, place: PlacePhrase) -> bool:
        """Whether a straight push could do it. If so, it has been added."""
        sequence, shifts_m = self.sequence, []
        with suppress(RefusedError):
            shifts_m = list(islice(self._pushes_m(name, place), 4))
        for shift_m in shifts_m:
            with suppress(RefusedError):
                self.add(_by(skill.Push, name, shift_m))
                claims = self.claims(name, place) if place.names else None
                if all(claim.holds(self.world) for claim in claims or ()):
                    return True
            self.sequence = sequence
        return False

    def _pushes_m(self, name: str, place: PlacePhrase) -> Iterator[Floats]:
        world, body = self.world, self.world.body(name)
        for step in self.steps_to(name, place):
            if isinstance(step, skill.MoveBy | skill.Push):
                yield np.array([step.x_m, step.y_m])
            elif isinstance(step, skill.Place):
                yield np.array([step.x_m, step.y_m]) - body.centre_m[:2]
            elif isinstance(step, skill.PlaceBeside | skill.PlaceBetween):
                (goal,) = design_of(world, step).goals
                assert isinstance(goal, Resting)
                yield from (place_m - body.centre_m[:2] for place_m in push_targets(world, goal))

    def arrange(self, shape: str, names: list[str], place: PlacePhrase | None, detail: str) -> None:
        if place and place.kind != "floor":
            raise RefusedError(f"a {shape} is built where there is room for it; leave out the place")
        if shape == "row":
            along = {"horizontal": "y", "vertical": "x"}.get(detail, "any")
            self.add(skill.Row.model_validate({"objects": names, "along": along}))
        elif shape == "wall":
            if not 2 <= (courses := int(detail.split()[0]) if detail.endswith("courses") else 2) <= 10:
                raise RefusedError("a wall has from 2 to 10 courses")
            self.add(skill.Wall(objects=tuple(names), courses=courses))
        else:
            self.add(skill.Pyramid(objects=tuple(names)))

    # The arms' own moves

    def gesture(self, name: str, times: int | None) -> None:
        self.add(skill.Gesture.model_validate({"name": name, "times": times or 2}))

    def shift(self, way: str, length_m: float | None, slightly: bool, arm: str) -> None:
        world = self.world
        wanted = world.holder(self.held[0]) if arm == "any" and len(self.held) == 1 else arm
        if len(sides := [side for side in world.held if wanted in (side, "any")]) != 1:
            raise RefusedError('say which arm, as in "move the right arm up"')
        length_m = (0.03 if slightly else 0.08) * world.cell.scale if length_m is None else length_m
        along = np.array(DIRECTIONS[{"extend": "back", "retract": "forward"}.get(way, way)])
        self.go_to((world.tools[sides[0]].position_m + length_m * along).tolist(), sides[0])
