"""The transport's hold on the controller and on the clock, by goals with ids. It needs no ROS."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Protocol

from robolab_ros.models.instrument import STEP_S
from robolab_ros.motion.goals import GoalStatus, new_goal_id
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.piano.playing.documents import Json
from robolab_ros.piano.playing.messages import PianoPlan

_INSPECTION_TIME_SCALE = 0.1
_RETRY_S = 1.0
_STOP_RETRY_S = 5.0


class PhysicsNews(Protocol):
    session: str
    paused: bool
    time_scale: float
    controller: str


class ControllerNews(Protocol):
    session: str
    ready: bool


class GoalDriver(ABC):
    """A `Driver`, less the sending. One take is one goal, and a request is repeated until it acts."""

    def __init__(self) -> None:
        self.physics_news: PhysicsNews | None = None
        self.controller_news: ControllerNews | None = None
        self.coming_keys = 0
        """The keyboard that physics has been asked to change to, until the hands have begun to play on it."""
        self._keys = 0
        self._sender = new_goal_id("piano")
        self._take_id, self._take_end_s = "", -math.inf
        self._yielding = False
        self._stop_id, self._stop_wall_s = "", 0.0
        self._wanted: dict[str, bool | float] = {}
        self._asked_wall_s = 0.0
        self._time_scale_before = 1.0

    @abstractmethod
    def clock_s(self) -> float: ...

    @abstractmethod
    def measured(self) -> JointSample | None:
        """The joints at the last reading of the clock."""

    @abstractmethod
    def send_plan(self, plan: PianoPlan) -> None: ...

    @abstractmethod
    def send_keys(self, keys: int) -> None: ...

    @abstractmethod
    def send_goal(self, goal_id: str, goal: Trajectory | None) -> None:
        """None is a stop. It goes the same way as the motion, which it therefore cannot overtake."""

    @abstractmethod
    def send_clock(self, values: Mapping[str, bool | float]) -> bool:
        """Set physics's `paused` or `time_scale`. False if it could not be asked."""

    @property
    def missing(self) -> str:
        """The node that is not ready to be played through, if any."""
        physics, controller = self.physics_news, self.controller_news
        if physics is None:
            return "physics_sim"
        joined = controller and controller.ready and controller.session == physics.controller
        return "" if joined else "motor_controller"

    @property
    def cut_off(self) -> bool:
        """The nodes are there, but nothing sent now would reach them."""
        return False

    @property
    def stopping(self) -> bool:
        """The controller has not yet answered the last stop."""
        return bool(self._stop_id)

    @property
    def clock_settled(self) -> bool:
        return not self._wanted

    def show_plan(self, plan: Json) -> None:
        shown = PianoPlan.model_validate(plan)
        self.ask_keys(shown.keys)
        self.send_plan(shown)

    def ask_keys(self, keys: int) -> None:
        if keys != self._keys:
            self.coming_keys, self._keys = keys if self._keys else 0, keys
            self.send_keys(keys)

    def move(self, goal: Trajectory) -> None:
        if not self._take_id or goal.times_s[0] > self._take_end_s + 2 * STEP_S:
            self._take_id = new_goal_id(self._sender)
        self._take_end_s, self._yielding, self.coming_keys = goal.end_s, False, 0
        self.send_goal(self._take_id, goal)

    def stop_hands(self) -> None:
        self._take_id = ""
        # Once another goal has the hands, a stop would end that one.
        if not self._yielding:
            self._stop_id, self._stop_wall_s = new_goal_id(self._sender), time.monotonic()
            self.send_goal(self._stop_id, None)
        self._yielding = False

    def hold_clock(self, paused: bool) -> None:
        self._ask_clock("paused", paused)

    def slow_clock(self, slow: bool) -> None:
        if slow and self.physics_news:
            self._time_scale_before = self._wanted.get("time_scale", self.physics_news.time_scale)
        before = self._time_scale_before
        self._ask_clock("time_scale", min(before, _INSPECTION_TIME_SCALE) if slow else before)

    def hear_physics(self, news: PhysicsNews) -> None:
        self.physics_news = news
        self._wanted = {name: value for name, value in self._wanted.items() if getattr(news, name) != value}

    def hear_controller(self, news: ControllerNews) -> None:
        if self.controller_news is None or self.controller_news.session != news.session:
            self._stop_id = ""
        self.controller_news = news

    def hear_goal(self, status: GoalStatus) -> bool:
        """True if this ends the running take, and not at the transport's own wish."""
        if status.id == self._stop_id:
            self._stop_id = ""
        if status.id != self._take_id or not status.done:
            return False
        self._yielding = status.code == "replaced"
        # `controller/state` tells of a restart, the clock of a stall, and the report of a missed note.
        joined = not self.missing and self.controller_news and self.controller_news.session == status.session
        return status.state == "preempted" or bool(joined and status.code in ("refused", "invalid_joints"))

    def insist(self) -> None:
        """Send what has not been asked yet, or has gone unanswered."""
        wall_s = time.monotonic()
        if self.stopping and wall_s - self._stop_wall_s > _STOP_RETRY_S:
            self.stop_hands()
        # A clock that ran on before the stop had arrived would play on from the old place.
        held_back = self.stopping and not self.missing and self._wanted.get("paused") is False
        due = self._wanted and not held_back and wall_s - self._asked_wall_s > _RETRY_S
        if due and self.send_clock(self._wanted):
            self._asked_wall_s = wall_s

    def _ask_clock(self, name: str, value: bool | float) -> None:
        self._wanted[name], self._asked_wall_s = value, -math.inf
        self.insist()
