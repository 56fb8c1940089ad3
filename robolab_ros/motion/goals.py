"""Goals with ids and results: what a goal's sender hears, and the state machine behind it.

    accepted ─► active ─► succeeded | aborted | preempted

Every goal ends exactly once. One that is refused is aborted without having been accepted.
"""

import uuid
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from robolab_ros.motion.trajectory import JointSample
from robolab_ros.records import Record

GoalKind = Literal["trajectory", "pose", "gripper", "jog", "home", "stop", "effort", "velocity"]
GoalState = Literal["accepted", "active", "succeeded", "aborted", "preempted"]
GoalCode = Literal[
    "",
    "arrived",
    "stalled",
    "replaced",
    "stopped",
    "cancelled",
    "refused",
    "not_ready",
    "invalid_joints",
    "old_stamp",
    "not_reached",
    "off_path",
    "controller_restarted",
    "world_changed",
]

_STATE_OF: dict[GoalCode, GoalState] = {
    "arrived": "succeeded",
    "stalled": "succeeded",
    "replaced": "preempted",
    "stopped": "preempted",
    "cancelled": "preempted",
}


def new_goal_id(sender: str) -> str:
    """An id that no other goal has, and that says who sent it."""
    return f"{sender}-{uuid.uuid4().hex[:8]}"


@dataclass(frozen=True)
class JointGroup:
    """An arm or a gripper. Goals for different groups run side by side."""

    name: str
    joints: tuple[str, ...]
    closed: tuple[float, ...] = ()
    """For a gripper, each joint's position when it is closed; `opened`, when it is fully open."""
    opened: tuple[float, ...] = ()


@dataclass(frozen=True)
class Ending:
    code: GoalCode
    reason: str
    by: str = ""


Judge = Callable[[JointSample], Ending | None]
"""Gets each measured sample in turn, and answers when the goal is over."""


class GoalStatus(Record):
    """A goal's state. Times are on the simulation clock."""

    id: str
    kind: GoalKind
    state: GoalState
    done: bool = False
    """Whether this is the goal's result."""
    code: GoalCode = ""
    reason: str = ""
    by: str = ""
    """The id of the goal that pre-empted this one."""
    joints: tuple[str, ...] = ()
    start_s: float = 0.0
    end_s: float = 0.0
    """When the motion was planned to end."""
    time_s: float = 0.0
    session: str = ""
    """The controller's session, as on `controller/state`."""

    def ended(self, ending: Ending, time_s: float) -> "GoalStatus":
        state = _STATE_OF.get(ending.code, "aborted")
        return self.model_copy(update={"state": state, "done": True, "time_s": time_s, **vars(ending)})


@dataclass(eq=False)
class OpenGoal:
    status: GoalStatus
    judge: Judge
    judge_from_s: float
    """The judge sees nothing earlier, so that a long motion costs no decoding of joint states."""
    claims: Collection[str]
    """The joints that no other goal may have meanwhile."""


class GoalTracker:
    """Keeps the open goals, and gives each change of state to `announce`."""

    def __init__(self, announce: Callable[[GoalStatus], object]) -> None:
        self.open: list[OpenGoal] = []
        self.now_s = 0.0
        self._announce = announce

    def begin(self, goal: OpenGoal) -> None:
        """Pre-empts every goal that claims one of the same joints."""
        new = goal.status
        if new.kind == "stop":
            ending = Ending("stopped", "the robot was told to stop", new.id)
        else:
            ending = Ending("replaced", f"the goal {new.id!r} took over", new.id)
        for other in [other for other in self.open if set(other.claims) & set(goal.claims)]:
            self.end(other, ending)
        self.open.append(goal)
        self.change(goal)

    def change(self, goal: OpenGoal, **fields: object) -> None:
        goal.status = goal.status.model_copy(update={"time_s": self.now_s, **fields})
        self._announce(goal.status)

    def end(self, goal: OpenGoal, ending: Ending) -> None:
        self.open.remove(goal)
        goal.status = goal.status.ended(ending, self.now_s)
        self._announce(goal.status)

    def update(self, now_s: float, measure: Callable[[], JointSample]) -> None:
        """Call with each reading of the clock. `measure` is called only if a goal needs it."""
        self.now_s, sample = now_s, None
        for goal in list(self.open):
            if goal.status.state == "accepted" and now_s >= goal.status.start_s - 1e-6:
                self.change(goal, state="active")
            if goal.status.state == "active" and now_s >= goal.judge_from_s:
                sample = sample or measure()
                if ending := goal.judge(sample):
                    self.end(goal, ending)


class GoalLedger:
    """Follows the announcements from outside, so that the goals of a dead controller still get a result."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str, tuple[str, ...]], GoalStatus] = {}

    def note(self, status: GoalStatus) -> None:
        key = status.session, status.id, status.joints
        if status.done:
            self._open.pop(key, None)
        else:
            self._open[key] = status

    def abandon(self, living_session: str, time_s: float) -> list[GoalStatus]:
        """The results of the open goals of every other controller session."""
        ending = Ending("controller_restarted", "motor_controller stopped answering, or was restarted")
        lost = [key for key in self._open if key[0] != living_session]
        return [self._open.pop(key).ended(ending, time_s) for key in lost]
