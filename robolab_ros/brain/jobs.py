"""What the dispatcher works with: a command on its way, and the port to the outside."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from robolab_ros.brain.brain import Prepared, Skills
from robolab_ros.brain.documents import (
    ArmPlan,
    ArmResult,
    ArmStatus,
    CommandState,
    ResultState,
)
from robolab_ros.brain.memory import Movement
from robolab_ros.brain.planner import Planner, Usage
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.motion.trajectory import Trajectory

_T = TypeVar("_T")
Ending = tuple[ResultState, str]


class Port(Protocol):
    """All that the dispatcher does to the outside."""

    def send_goal(self, goal_id: str, motion: Trajectory | None) -> None:
        """Start a motion now or, with None, stop the arm."""

    def cancel_goal(self, goal_id: str) -> None:
        """Brake that motion alone. Unlike a stop, this is no order to anyone else."""

    def announce(self, document: ArmStatus | ArmPlan | ArmResult) -> None: ...

    def in_background(self, work: Callable[[], _T], then: Callable[[Future[_T]], object]) -> None:
        """One worker does all `work` in order, so the brain needs no lock. `then` runs on the main thread."""

    def post(self, callback: Callable[[], object]) -> None:
        """Run `callback` on the main thread."""


@dataclass(eq=False)
class Job:
    id: str
    text: str
    stored: Movement | Skills | None = None
    planner: Planner | None = None
    state: CommandState = "waiting"
    since_s: float | None = None
    """When it began to wait for rest, and later when its goal was sent."""
    ending: Ending | None = None
    """Set if it is cut short."""
    prepared: Prepared | None = None
    goal_id: str = ""
    goal: GoalStatus | None = None
    trace: list[Any] = field(default_factory=list)
    """Of the present motion."""
    settling_s: float | None = None
    """Since when that motion has been over, or was given up because the world had changed."""
    usage: Usage = field(default_factory=Usage)
    progress: float = 0.0
    choices: list[str] | None = None
