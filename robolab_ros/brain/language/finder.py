"""Which objects a noun phrase means: by colour, shape, size, relation, or what was said before."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Generic

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain import sentences
from robolab_ros.brain.conversation import AmbiguousError, Conversation, Earlier
from robolab_ros.brain.designs import receptacle
from robolab_ros.brain.language.grammar import Vocabulary
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.sequence import MotionSequence, W
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.joints import measured_joints
from robolab_ros.text import listed

_SIZES = ("biggest", "smallest", "longest", "shortest", "tallest")


class NoSuchObjectError(RefusedError):
    """The words fit nothing, so another reading of them may be the one that was meant."""


class Finder(ABC, Generic[W]):
    """In the world as the clauses so far leave it."""

    noun: str
    """What the scene calls its objects."""
    vocabulary: Vocabulary

    def __init__(self, sequence: MotionSequence[W], conversation: Conversation) -> None:
        self.sequence, self.conversation = sequence, conversation
        self.names = list(sequence.world.bodies)
        self.topic = next((turn.about for turn in reversed(conversation.turns) if turn.about), ())
        """The objects last spoken of. "It" is the last of them."""
        self.before_clauses: list[Earlier] = []
        """Where each object that was not held stood, as each clause so far found it."""
        self.choices: Sequence[tuple[str, str]] = ()
        """For a command that is read again after a question: the words that were unclear, and the answer."""

    @abstractmethod
    def fitting(self, thing: Described) -> list[str]:
        """The objects that its traits and its number fit. Raises NoSuchObjectError."""

    @abstractmethod
    def viewpoint_m(self, whose: str) -> Floats:
        """Of "gripper", "base", "me" or "centre"."""

    @abstractmethod
    def behind(self, name: str) -> Floats:
        """The unit vector (x, y) from that object to behind it."""

    # What is known

    @property
    def world(self) -> W:
        return self.sequence.world

    @property
    def held(self) -> list[str]:
        return [name for name in self.world.held.values() if name]

    def is_container(self, name: str) -> bool:
        return self.world.body(receptacle(self.world, name)).is_container

    def opens(self, name: str) -> bool:
        return bool(measured_joints(self.world, name))

    def is_loose(self, name: str) -> bool:
        """ "Everything" and "any object" leave out the rest."""
        return not (self.world.body(name).kind == "container" or self.world.body(name).fixed)

    def lies(self, name: str, place: PlacePhrase) -> bool:
        """Whether the object is there now. The place's anchors have been found."""
        here_m, width_m = self.world.position(name)[:2], float(self.world.body(name).size_m[:2].max())
        if name in place.names or name in self.held:
            return False
        anchor = next(iter(place.names), "")
        match place.kind:
            case "floor":
                return not (self.world.below(name) or self.world.container_of(name))
            case "top":
                return bool(self.world.below(name)) and not self.world.above(name)
            case "in":
                return self.world.is_in(name, receptacle(self.world, anchor))
            case "on" if any(joint.link == name for joint in measured_joints(self.world, anchor)):
                return False
            case "on":
                is_inside = self.world.body(anchor).is_vessel and self.world.is_in(name, anchor)
                return is_inside or self.world.below(name) == anchor
            case "under":
                return self.world.below(anchor) == name
            case "across":
                return all(name in self.world.above(each) for each in place.names)
            case "between":
                start_m, end_m = (self.world.position(each)[:2] for each in place.names)
                way_m = math.dist(start_m, here_m) + math.dist(here_m, end_m)
                return way_m < 1.15 * math.dist(start_m, end_m) and name not in [
                    *map(self.world.below, place.names)
                ]
            case "beside" if not self.world.below(name) and name not in self.pile(anchor):
                offset_m = here_m - self.world.position(anchor)[:2]
                if not place.side:
                    return (
                        math.hypot(*offset_m)
                        < 2 * width_m + float(self.world.body(anchor).size_m[:2].max()) / 2
                    )
                way = self.direction(anchor, place.side)
                return bool(offset_m @ way > math.hypot(*offset_m) / math.sqrt(2))
        return False

    def direction(self, name: str, side: str) -> Floats:
        behind = self.behind(name)
        left = np.array([-behind[1], behind[0]])
        way: Floats = np.sum(
            [{"left": left, "right": -left, "back": behind, "front": -behind}[word] for word in side.split()],
            axis=0,
        )
        return way / math.hypot(*way)

    def pile(self, name: str) -> list[str]:
        """All that is stacked with it, bottom first."""
        while below := self.world.below(name):
            name = below
        return [name, *self.world.above(name)]

    def piles(self) -> list[list[str]]:
        return [
            self.pile(name)
            for name in self.names
            if not (self.world.below(name) or self.world.body(name).is_vessel) and self.world.above(name)
        ]

    def origins(self) -> Earlier:
        return {**self.conversation.origins, **self.sequence.picked_from}

    def began(self) -> Earlier:
        return {**self.origins(), **self.conversation.began}

    def last_moved(self) -> list[str]:
        turns = (turn for turn in reversed(self.conversation.turns) if turn.was_run)
        return list(self.sequence.picked_from) or next(
            (
                moved
                for turn in turns
                if (moved := list(turn.moved_from) or [n for n in turn.about if n in self.origins()])
            ),
            [],
        )

    # Which objects are meant

    def find(
        self,
        thing: Described | None,
        besides: Collection[str] = (),
        prefer: Callable[[str], bool] | None = None,
        among: Collection[str] = (),
    ) -> str:
        """The one object that is meant. With no words, it is the one that is held."""
        if thing is None or thing.pronoun == "held":
            if not (names := [name for name in self.held if thing is None or name in self.fitting(thing)]):
                raise RefusedError(
                    f"the gripper is not holding {self._a(self.noun if self.held == [] else 'such object')}"
                )
            return self._the_one(thing or Described("held"), names)
        if thing.by_order and self.sequence.steps:
            raise RefusedError(
                f"here, {self._a(self.noun)} named by its order could be either of two; give its number"
            )
        names = self._candidates(thing)
        names = [name for name in names if name in among] or names
        if thing.number is None and len(names) > 1:
            names = [name for name in names if name not in besides] or names
            names = [name for name in names if (prefer or self.is_loose)(name)] or names
        if thing.pronoun == "moved":
            if not (names := [name for name in self.last_moved() if name in names]):
                raise RefusedError(f"no such {self.noun} has been moved")
            return names[-1]
        if thing.extreme:
            return self._extreme(thing, names, besides)
        if thing.quantifier in ("any", "another", "other"):
            others = [name for name in names if name not in (*self.topic[-1:], *self.held)]
            if thing.quantifier == "other":
                return self._the_one(
                    thing, [name for name in others if name not in self.topic] or others or names
                )
            ranked = self.ranked(
                Described(extreme="nearest"), (others if thing.quantifier == "another" else []) or names
            )
            choice = min(ranked or names, key=lambda name: bool(self.world.above(name)))
            return self.choose([choice], names)[0]
        if len(names) > 1 or thing.pronoun:
            # "The block" is the one last spoken of.
            known = [name for name in (*self.topic, *self.held) if name in names and name not in besides]
            if known and not thing.where and (thing.pronoun or len(set(known)) == 1 or self.held):
                return known[-1]
        return self._the_one(thing, names)

    def find_all(self, thing: Described, besides: Collection[str] = ()) -> list[str]:
        if not thing.is_several and thing.count is None:
            return [self.find(thing, besides)]
        if thing.members:
            names: list[str] = []
            # In "the red and green blocks", the noun is both's.
            nouns = self.vocabulary.nouns.intersection(thing.members[-1].traits)
            for member in thing.members:
                if member.traits and self.vocabulary.nouns.isdisjoint(member.traits):
                    shared = replace(member, traits=(*member.traits, *nouns))
                    with suppress(NoSuchObjectError):
                        member = shared if self.fitting(shared) else member
                names.append(self.find(member, [*besides, *names]))
            return names
        if thing.number is not None and thing.last is not None:
            self.fitting(replace(thing, number=thing.last))
            way = 1 if thing.last >= thing.number else -1
            return [
                self.find(replace(thing, number=each, last=None))
                for each in range(thing.number, thing.last + way, way)
            ]
        names = self._candidates(thing)
        names = [name for name in names if self.is_loose(name)] or names
        if thing.quantifier == "other":
            return [name for name in names if name not in (*besides, *self.topic[-1:])]
        spoken = [name for name in self.topic if name in names]
        if thing.quantifier == "all" and thing.count in (None, len(names)):
            return [name for name in names if name not in besides]
        if thing.pronoun or thing.quantifier == "all":
            if thing.traits and thing.count == len(names):
                return names
            if len(spoken) < 2 or thing.count not in (None, len(spoken)):
                raise self.which_ones()
            return spoken
        if thing.count is None:
            return self.plural(thing, [name for name in names if name not in besides], spoken)
        if thing.quantifier != "first":
            names = self.ranked(replace(thing, extreme=thing.extreme or "nearest"), names)
        if not 1 <= thing.count <= len(names := [name for name in names if name not in besides]):
            raise RefusedError(
                f"there are {len(names)} {self._noun(thing)}s to choose from, not {thing.count}"
            )
        is_free = thing.quantifier != "first" and not thing.extreme
        return self.choose(names[: thing.count], names) if is_free else names[: thing.count]

    def choose(self, chosen: list[str], among: Collection[str]) -> list[str]:
        """The result will say that these were the planner's choice, if it had one."""
        if len(chosen) < len(among):
            self.sequence = replace(self.sequence, chosen=(*self.sequence.chosen, *chosen))
        return chosen

    def located(self, place: PlacePhrase, besides: Collection[str] = ()) -> PlacePhrase:
        """With its anchors found."""
        prefer = self.is_container if place.kind == "in" else None
        names = [
            name
            for anchor in place.anchors
            for name in (
                self.find_all(anchor, besides) if anchor.is_several else [self.find(anchor, besides, prefer)]
            )
        ]
        if place.kind in ("between", "across") and len(names) != 2:
            raise RefusedError(f"{place.kind} takes two {self.noun}s, not {len(names)}")
        return replace(place, names=tuple(names))

    def spoken_pile(self) -> list[str] | None:
        for name in reversed(self.topic):
            if name in self.held and name in (origins := self.origins()):
                width_m = float(self.world.body(name).size_m.min())
                piles = [
                    pile
                    for pile in self.piles()
                    if math.dist(self.world.position(pile[0])[:2], origins[name].position(name)[:2])
                    < 0.9 * width_m
                ]
            else:
                piles = [pile for pile in self.piles() if name in pile]
            if piles:
                return piles[0]
        return None

    def tower(self) -> list[str]:
        """The pile that "the stack" means, bottom first: the one last spoken of, or else the tallest."""
        if pile := self.spoken_pile():
            return pile
        if not (piles := self.piles()):
            raise NoSuchObjectError("nothing is stacked")
        tallest = [pile for pile in piles if len(pile) == max(map(len, piles))]
        return self.pile(self.choose_top([pile[-1] for pile in tallest]))

    def choose_top(self, tops: list[str]) -> str:
        return self._the_one(Described("stack", ("stack",)), tops)

    def ranked(self, thing: Described, names: list[str]) -> list[str]:
        keys = self._keys(thing, names)
        return sorted(keys, key=keys.__getitem__)

    def _keys(self, thing: Described, names: list[str]) -> dict[str, tuple[float, ...]]:
        """Distances are from the gripper, unless the words name the base or an object."""
        anchor = self.find(thing.anchor) if isinstance(thing.anchor, Described) else None
        from_m = (
            self.world.position(anchor)
            if anchor
            else self.viewpoint_m(str(thing.anchor or "gripper").lower())
        )
        middle_m = np.mean([self.world.position(name)[:2] for name in names], axis=0)

        def key(name: str) -> tuple[float, ...]:
            (x_m, y_m, z_m), size_m = self.world.position(name), self.world.body(name).size_m
            near_m, side_m = math.dist((x_m, y_m, z_m), from_m), float(np.prod(size_m)) ** (1 / 3)
            value_m = {
                "nearest": near_m, "leftmost": -y_m, "rightmost": y_m, "highest": -z_m, "lowest": z_m,
                # Over the floor, or the lower crate of a far pile would come before the upper.
                "farthest": -math.dist((x_m, y_m), from_m[:2]), "middle": math.dist((x_m, y_m), middle_m),
                "frontmost": self.depth_m(name), "backmost": -self.depth_m(name),
                "biggest": -side_m, "smallest": side_m, "longest": -size_m.max(), "shortest": size_m.max(),
                "top": -z_m, "bottom": z_m, "tallest": -self.world.body(name).upright_height_m,
            }[thing.extreme]  # fmt: skip
            coarse = thing.extreme not in ("nearest", *_SIZES)
            return round(value_m, 2 if coarse else 3), -round(z_m, 2) * coarse, round(near_m, 3)

        by_size = thing.extreme in _SIZES
        return {name: key(name) for name in names if name != anchor and (by_size or name not in self.held)}

    def depth_m(self, name: str) -> float:
        """How far it is from the front."""
        return float(self.world.position(name)[0])

    def _candidates(self, thing: Described) -> list[str]:
        names = self.fitting(thing)
        if not (where := thing.where):
            return names
        if where.kind == "region":
            extreme = {"left": "leftmost", "right": "rightmost", "front": "frontmost", "centre": "middle"}[
                where.side
            ]
            loose = [name for name in names if self.is_loose(name)] or names
            if thing.is_several:
                return [
                    name
                    for name in loose
                    if self.world.position(name)[1] * {"left": 1, "right": -1}.get(where.side, 0) > 0
                ]
            return self.ranked(Described(extreme=extreme), loose)[:1]
        if where.kind == "top" and not thing.is_several:
            found = (
                [name for name in self.tower()[-1:] if name in names]
                if len(names) > 1
                else [n for n in names if self.world.below(n)]
            )
        elif where.kind == "on" and where.anchors[0].quantifier in ("any", "another", "other"):
            found = [name for name in names if self.world.below(name) in self.fitting(where.anchors[0])]
        else:
            where = self.located(where, names if len(names) == 1 else ())
            found = [name for name in names if self.lies(name, where)]
            if where.kind == "beside" and found and not thing.is_several:
                # Of those on that side, it is the nearest, unless another is about as near.
                gaps_m = {
                    name: math.dist(self.world.position(name), self.world.position(where.names[0]))
                    for name in found
                }
                found = [name for name in found if gaps_m[name] < 1.2 * min(gaps_m.values())]
        if not found:
            subject = f"{names[0]} is not" if len(names) == 1 else f"there is no {self._noun(thing)}"
            raise NoSuchObjectError(f"{subject} {self.place_text(where)}")
        return found

    def place_text(self, place: PlacePhrase) -> str:
        words = {"floor": f"on the {self.world.ground}", "top": "on a stack"}.get(place.kind, place.kind)
        if place.kind == "beside" and place.side:
            words = {"front": "in front of", "back": "behind"}.get(place.side, f"to the {place.side} of")
        return f"{words} {listed(place.names)}" if place.names else words + " another" * (place.kind == "on")

    def _extreme(self, thing: Described, names: list[str], besides: Collection[str]) -> str:
        if thing.extreme in ("top", "bottom") and thing.rank is None and not all(map(self.opens, names)):
            piles = [
                pile
                for pile in self.piles()
                if set(pile) <= set(names) or pile[-1 if thing.extreme == "top" else 0] in names
            ]
            pile = piles[0] if len(piles) == 1 else self.tower()
            if (name := pile[-1 if thing.extreme == "top" else 0]) not in names:
                raise NoSuchObjectError(f"there is no {self._noun(thing)} at the {thing.extreme} of a stack")
            return name
        passed_over = [] if thing.rank else [*besides, *(self.topic if thing.rank == 0 else ())]
        keys = self._keys(thing, self._candidates(thing) if thing.rank and besides else names)
        ranked = [name for name in sorted(keys, key=keys.__getitem__) if name not in passed_over]
        place = thing.rank or (2 if thing.rank == 0 and not passed_over else 1)
        if not 1 <= place <= len(ranked):
            raise RefusedError(f"there are only {len(ranked)} {self._noun(thing)}s to choose from")
        if thing.extreme in _SIZES and thing.quantifier != "any":
            return self._the_one(
                thing, [name for name in ranked if keys[name][0] == keys[ranked[place - 1]][0]]
            )
        return ranked[place - 1]

    def plural(self, thing: Described, names: list[str], spoken: list[str]) -> list[str]:
        """ "The blocks" are all of them, where they are few enough to tell apart."""
        if thing.extreme in _SIZES:
            keys = self._keys(thing, names)
            sizes = sorted({key[0] for key in keys.values()})
            return [name for name in names if keys[name][0] <= (sizes[0] + sizes[-1]) / 2]
        if thing.extreme == "top":
            return [name for name in names if self.world.below(name)]
        if thing.extreme:
            raise self.which_ones()
        return names

    def _the_one(self, thing: Described, names: list[str]) -> str:
        answered = [name for words, name in self.choices if words == thing.words and name in names]
        if len(names) == 1 or answered:
            return (answered or names)[0]
        if not names:
            raise NoSuchObjectError(f"there is no other {self._noun(thing)}")
        raise AmbiguousError(f"the command does not say which {self._noun(thing)}", thing.words, tuple(names))

    def which_ones(self) -> RefusedError:
        example = listed(map(sentences.spoken, self.names[:3]))
        return RefusedError(f'the command does not say which {self.noun}s; name them, as in "{example}"')

    def _noun(self, thing: Described) -> str:
        return " ".join(thing.traits) or self.noun

    @staticmethod
    def _a(noun: str) -> str:
        return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
