"""What the brain asks of a planner, and what it tells it."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Protocol

from typing_extensions import TypeVar

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.brain.memory import Movement
from robolab_ros.brain.plan import Plan
from robolab_ros.errors import RefusedError

if TYPE_CHECKING:
    from robolab_ros.brain.embodiment import Embodiment

_W = TypeVar("_W", default=CrateWorld)


class PlannerUnavailableError(RefusedError):
    """The planner could not be asked at all, so other words would not help, and another planner might."""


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

    def __init__(self, message: str, words: str, names: tuple[str, ...]) -> None:
        super().__init__(message)
        self.words, self.names = words, names
        self.unclear: Unclear | None = None


@dataclass(frozen=True)
class Answer:
    """What a planner gives for a question, in place of a plan."""

    text: str
    about: tuple[str, ...] = ()


@dataclass(frozen=True)
class PastCommand:
    """An earlier command, and what was measured of it."""

    text: str
    ok: bool
    message: str
    crates: tuple[str, ...] = ()
    """The crates that it was about."""
    plan: Plan | None = None
    moved_from: Mapping[str, Floats] = field(default_factory=dict)
    unclear: Unclear | None = None


@dataclass
class Usage:
    """Requests to a model and their tokens. `input_tokens` leaves out those read from or put in the cache."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Request(Generic[_W]):
    text: str
    world: _W
    turns: tuple[PastCommand, ...] = ()
    origins: Mapping[str, Floats] = field(default_factory=dict)
    """Where each crate stood before it was last picked up."""
    similar: tuple[Movement, ...] = ()
    usage: Usage = field(default_factory=Usage)
    """The planner adds to this, so that a failure's cost is known too."""
    checkpoint: Callable[[], None] = lambda: None
    """To be called often. It raises CancelledError once the command is no longer wanted."""
    began: Mapping[str, Floats] = field(default_factory=dict)
    """Where each crate stood at the start, or after the last reset."""
    embodiment: "Embodiment[_W] | None" = None
    """None is the crate arm."""
    rehearsing: Callable[[], None] = lambda: None
    """As `checkpoint`, for a planner that rehearses as it goes."""
    meant: list[str] = field(default_factory=list)
    """The planner puts here the earlier command that this one completes, if it does."""


class TryOut(Protocol):
    def __call__(self, plan: Plan, composed: Any = None) -> None:
        """Rehearse a plan, whose steps the planner may have composed already. Raises RefusedError."""


class Planner(Protocol):
    """Turns a command and the measured world into a plan."""

    @property
    def label(self) -> str:
        """`offline`, or the name of the model."""

    def plan(self, request: Request[Any], try_out: TryOut) -> Answer | None:
        """Offer plans to `try_out` until one passes, or answer a question. Raises RobolabError."""
