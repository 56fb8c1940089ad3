"""What the brain asks of a planner, and what it tells it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from robolab_ros.brain.conversation import Conversation
from robolab_ros.brain.documents import TokenUsage
from robolab_ros.brain.embodiment import Embodiment
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.memory import Movement
from robolab_ros.brain.sequence import Checkpoint, MotionSequence
from robolab_ros.brain.skills import Plan
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.relations import Relations


class PlannerUnavailableError(RefusedError):
    """The planner could not be asked at all, so other words would not help, and another planner might."""


@dataclass(frozen=True)
class Answer:
    """What a planner gives for a question, in place of a plan."""

    text: str
    about: tuple[str, ...] = ()


@dataclass
class Request:
    text: str
    """A planner puts here the earlier command that this one completes, if it does."""
    world: Relations
    embodiment: Embodiment[Any]
    conversation: Conversation = field(default_factory=Conversation)
    similar: tuple[Movement, ...] = ()
    usage: TokenUsage = field(default_factory=TokenUsage)
    """The planner adds to this, so that a failure's cost is known too."""
    checkpoint: Callable[[], None] = lambda: None
    """To be called often. It raises CancelledError once the command is no longer wanted."""
    rehearsing: Checkpoint = lambda done, total: None

    def sequence(self) -> MotionSequence[Any]:
        return MotionSequence(self.embodiment.motions, self.world, self.world, self.rehearsing)

    def reader(self) -> Reader[Any]:
        return self.embodiment.reader(self.sequence(), self.conversation)


class TryOut(Protocol):
    def __call__(self, plan: Plan, rehearsed: MotionSequence[Any] | None = None) -> None:
        """Rehearse a plan, unless the planner has done so as it went. Raises RefusedError."""


class Planner(Protocol):
    """Turns a command and the measured world into a plan."""

    @property
    def label(self) -> str:
        """`offline`, or the name of the model."""

    def plan(self, request: Request, try_out: TryOut) -> Answer | None:
        """Offer plans to `try_out` until one passes, or answer a question. Raises RobolabError."""
