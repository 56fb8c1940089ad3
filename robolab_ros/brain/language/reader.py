"""The plan so far, and the skills that a scene supplies for each verb."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from robolab_ros.arrays import Floats
from robolab_ros.brain.language.grammar import Roles
from robolab_ros.brain.language.objects import Finder
from robolab_ros.brain.language.phrases import PlacePhrase
from robolab_ros.brain.plan import MAX_STEPS, Home, Plan, crates_named
from robolab_ros.errors import RefusedError

Deed = Callable[[Any, Roles], object]
"""What a pattern means. It gets the scene's reader, and gives the answer if the pattern is a question."""
Patterns = list[tuple[str, Deed]]
_Deed = TypeVar("_Deed", bound=Deed)


def meaning(table: Patterns, *patterns: str) -> Callable[[_Deed], _Deed]:
    def register(deed: _Deed) -> _Deed:
        table.extend((pattern, deed) for pattern in patterns)
        return deed

    return register


class Reader(Finder):
    """Each step is composed as it is added, so a later clause sees the world that the earlier ones leave."""

    examples: tuple[str, ...]
    """Commands that it understands. {a} and {b} are two of its objects, and {c} a container."""
    shapes: tuple[str, ...]
    """What it can build."""

    patterns: Patterns
    """The clauses that only this scene understands."""

    def home(self) -> None:
        self.add(Home())

    @abstractmethod
    def grip(self, closed: bool, arm: str) -> None: ...

    @abstractmethod
    def gesture(self, name: str, times: int | None) -> None: ...

    @abstractmethod
    def go_to(self, point_m: Sequence[float], arm: str) -> None: ...

    @abstractmethod
    def shift(self, way: str, length_m: float | None, slightly: bool, arm: str) -> None: ...

    @abstractmethod
    def applied(self, step: Any) -> Any:
        """The sequence with one more step."""

    @abstractmethod
    def narrated(self) -> Plan: ...

    @abstractmethod
    def pick(self, name: str, arm: str) -> None: ...

    @abstractmethod
    def put(self, names: list[str], place: PlacePhrase, pushing: bool = False) -> None:
        """The place's anchors have been found."""

    @abstractmethod
    def build(self, shape: str, names: list[str], place: PlacePhrase | None, detail: str = "") -> None:
        """A stack, row, wall or pyramid."""

    @abstractmethod
    def material(self, shape: str, count: int | None) -> list[str]:
        """What to build it from, where the words do not say."""

    @abstractmethod
    def restore(self, placings: Mapping[str, Floats]) -> None: ...

    @abstractmethod
    def hover(self, name: str, facing: bool) -> None: ...

    def turn(self, name: str, angle_rad: float) -> None:
        raise RefusedError(f"this arm has no wrist roll, so it cannot turn {name}")

    def hand_over(self, name: str, arm: str) -> None:
        raise RefusedError("a hand-over needs two arms, and there is one")

    @abstractmethod
    def claims(self, name: str, place: PlacePhrase | None) -> list[Any] | None:
        """What must be true if it is put there or, with no place, picked up. None if that leaves a choice."""

    @abstractmethod
    def claims_back(self, placings: Mapping[str, Floats]) -> list[Any]: ...

    def add(self, *steps: Any) -> None:
        for step in steps:
            if len(self.steps) == MAX_STEPS:
                raise RefusedError(f"that takes more than {MAX_STEPS} steps; ask for it in parts")
            self.request.checkpoint()
            self.sequence = self.applied(step)
            self.steps.append(step)
        self.topic = crates_named(steps) or self.topic

    def remark(self, remark: str) -> None:
        self.sequence = self.sequence.remarking(remark)

    def sayings(self, about: Sequence[str] = ()) -> list[str]:
        """The examples, with these objects in them as far as they go."""
        loose = [
            *about,
            *(name for name in self.names if self._is_loose(name) and name not in about),
            "it",
            "it",
        ]
        containers = [*filter(self.is_container, self.names)]
        words = {
            key: self.spoken(name) for key, name in zip("abc", [*loose[:2], *containers[:1]], strict=False)
        }
        return [each.format(**words) for each in self.examples if containers or "{c}" not in each]
