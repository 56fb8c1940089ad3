"""What has been said and done so far, which "it", "back" and "the red one" refer to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from robolab_ros.brain.sentences import which_of
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.relations import Relations

Earlier = Mapping[str, Relations]
"""For each object, the world as it was at some earlier time."""

_TURNS_KEPT = 6


@dataclass(frozen=True)
class Unclear:
    """A command that waits to be told which object it meant."""

    text: str
    words: str
    """Those that fit more than one."""
    names: tuple[str, ...]
    choices: tuple[tuple[str, str], ...] = ()
    """The words that were unclear before, each with its answer."""


class AmbiguousError(RefusedError):
    """The words fit several objects. The message asks which, and the next command can say."""

    def __init__(self, reason: str, words: str, names: tuple[str, ...]) -> None:
        super().__init__(f"{reason}. {which_of(names)}")
        self.words, self.names = words, names


@dataclass(frozen=True)
class PastCommand:
    """An earlier command, and what was measured of it."""

    text: str
    ok: bool
    message: str
    about: tuple[str, ...] = ()
    was_run: bool = False
    """Not so for a question, or for what was refused."""
    moved_from: Earlier = field(default_factory=dict)


@dataclass
class Conversation:
    began: Earlier = field(default_factory=dict)
    """Where each object stood at the start, or after the last reset."""
    origins: dict[str, Relations] = field(default_factory=dict)
    """Where each object stood before it was last picked up."""
    turns: list[PastCommand] = field(default_factory=list)
    unclear: Unclear | None = None
    """It waits until it is answered or dropped, or another command is understood."""

    def add(self, turn: PastCommand) -> None:
        """However many questions follow a motion, "undo" and "what did you move?" still find it."""
        self.origins |= turn.moved_from
        self.unclear = None if turn.was_run else self.unclear
        self.turns.append(turn)
        if len(self.turns) > _TURNS_KEPT:
            is_last_run = self.turns[0].was_run and not any(each.was_run for each in self.turns[1:])
            del self.turns[int(is_last_run)]
