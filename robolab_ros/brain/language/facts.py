"""What a scene must know of its objects, and the relations that follow from that."""

import math
from abc import ABC, abstractmethod

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.language.grammar import Vocabulary
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.errors import RefusedError


class NoSuchObjectError(RefusedError):
    """The words fit nothing, so another reading of them may be the one that was meant."""


class Facts(ABC):
    """Of the world as the clauses so far leave it."""

    noun: str
    """What the scene calls its objects."""
    ground: str

    @property
    @abstractmethod
    def names(self) -> list[str]: ...

    @property
    @abstractmethod
    def held(self) -> list[str]: ...

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary: ...

    @abstractmethod
    def fitting(self, thing: Described) -> list[str]:
        """The objects that its traits and its number fit. Raises NoSuchObjectError."""

    @abstractmethod
    def position(self, name: str) -> Floats: ...

    def placing(self, name: str) -> Floats:
        """What `restore` needs to put it back: its position, and perhaps more."""
        return self.position(name)

    @abstractmethod
    def size_m(self, name: str) -> Floats: ...

    @abstractmethod
    def color(self, name: str) -> str: ...

    @abstractmethod
    def viewpoint_m(self, whose: str) -> Floats:
        """Of "gripper", "base", "me" or "centre"."""

    @abstractmethod
    def axes(self, name: str) -> tuple[Floats, Floats]:
        """The unit vectors (x, y) to the left of that object, and to behind it."""

    @abstractmethod
    def below(self, name: str) -> str | None: ...

    @abstractmethod
    def above(self, name: str) -> list[str]: ...

    def container_of(self, name: str) -> str | None:
        return None

    def is_container(self, name: str) -> bool:
        return False

    def is_furniture(self, name: str) -> bool:
        """What "everything" and "any object" leave out."""
        return False

    @abstractmethod
    def whereabouts(self, name: str) -> str: ...

    @abstractmethod
    def grippers_text(self) -> str:
        """Where they are."""

    def lies(self, name: str, place: PlacePhrase) -> bool:
        """Whether the object is there now. The place's anchors have been found."""
        here_m, width_m = self.position(name)[:2], float(self.size_m(name)[:2].max())
        if name in place.names or name in self.held:
            return False
        anchor = next(iter(place.names), "")
        match place.kind:
            case "floor":
                return not (self.below(name) or self.container_of(name))
            case "top":
                return bool(self.below(name)) and not self.above(name)
            case "on" | "in":
                return self.container_of(name) == anchor or (
                    place.kind == "on" and self.below(name) == anchor
                )
            case "under":
                return self.below(anchor) == name
            case "across":
                return all(name in self.above(each) for each in place.names)
            case "between":
                start_m, end_m = (self.position(each)[:2] for each in place.names)
                way_m = math.dist(start_m, here_m) + math.dist(here_m, end_m)
                return way_m < 1.15 * math.dist(start_m, end_m) and name not in [
                    *map(self.below, place.names)
                ]
            case "beside" if not self.below(name) and name not in self.pile(anchor):
                offset_m = here_m - self.position(anchor)[:2]
                if not place.side:
                    return math.hypot(*offset_m) < 2 * width_m + float(self.size_m(anchor)[:2].max()) / 2
                way = self.direction(anchor, place.side)
                return bool(offset_m @ way > math.hypot(*offset_m) / math.sqrt(2))
        return False

    def direction(self, name: str, side: str) -> Floats:
        left, behind = self.axes(name)
        way: Floats = np.sum(
            [{"left": left, "right": -left, "back": behind, "front": -behind}[word] for word in side.split()],
            axis=0,
        )
        return way / math.hypot(*way)

    def pile(self, name: str) -> list[str]:
        """All that is stacked with it, bottom first."""
        while below := self.below(name):
            name = below
        return [name, *self.above(name)]

    def _is_loose(self, name: str) -> bool:
        return not self.is_furniture(name)

    def piles(self) -> list[list[str]]:
        return [
            self.pile(name)
            for name in self.names
            if not (self.below(name) or self.is_container(name)) and self.above(name)
        ]
