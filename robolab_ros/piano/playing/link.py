"""The transport's link to the controller and the clock. A take is one goal, and so is the stop before it."""

import math
import time
from collections.abc import Mapping
from typing import Literal, Protocol

from robolab_ros.arrays import Floats
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.motion.goals import Ending, GoalStatus, new_goal_id
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.piano.messages import LiveNotes, PianoPlan, PianoResult

_INSPECTION_TIME_SCALE = 0.1
_RETRY_S = 1.0
_STOP_RETRY_S = 5.0
_REFUSALS = ("refused", "invalid_joints")


class Graph(Protocol):
    """The rest of the demo: the ROS graph for `piano_planner`, and a `Runner` in tests."""

    def clock_s(self) -> float:
        """The newest reading of the simulation clock."""

    def measured(self) -> JointSample | None:
        """The joints at that reading."""

    def reaches_controller(self) -> bool:
        """False while a goal would be lost: at first, or after this process has stalled for long."""

    def send_goal(self, goal_id: str, goal: Trajectory | None) -> None:
        """None is a stop. It goes the same way as the motion, which it therefore cannot overtake."""

    def send_clock(self, values: Mapping[str, bool | float]) -> bool:
        """Set physics's `paused` or `time_scale`. False if it could not be asked."""

    def send_keys(self, keys: int) -> None: ...

    def announce(self, news: PianoPlan | LiveNotes | PianoResult) -> None: ...


class PhysicsNews(Protocol):
    session: str
    paused: bool
    time_scale: float
    controller: str


class ControllerNews(Protocol):
    session: str
    ready: bool


class ControllerLink:
    """Call `insist` often: a request is repeated until it acts."""

    def __init__(self, graph: Graph) -> None:
        self.paused = False
        """Whether the clock stands, or has been asked to."""
        self.restarted = False
        """Set when physics or the controller begins anew, and so has forgotten the take."""
        self.coming_keys = 0
        """The keyboard that physics has been asked to change to, until the hands have begun to play on it."""
        self._graph, self._keys = graph, 0
        self._physics: PhysicsNews | None = None
        self._controller: ControllerNews | None = None
        self._sender = new_goal_id("piano")
        self._take_id, self._take_end_s = "", -math.inf
        self._stop: Literal["", "sent", "accepted", "done"] = ""
        self._stop_id, self._stop_wall_s = "", 0.0
        self._wanted: dict[str, bool | float] = {}
        self._asked_wall_s = 0.0
        self._usual_time_scale: float | None = None
        """While the clock is slowed."""

    @property
    def missing(self) -> str:
        """The node that is not ready to be played through, if any."""
        physics, controller = self._physics, self._controller
        if physics is None:
            return "physics_sim"
        joined = controller and controller.ready and controller.session == physics.controller
        return "" if joined else "motor_controller"

    def ask_keys(self, keys: int) -> None:
        if keys != self._keys:
            self.coming_keys, self._keys = keys if self._keys else 0, keys
            self._graph.send_keys(keys)

    def resting_positions(self, piano: Instrument) -> Floats | None:
        """Stops the hands. Gives their driven joints once the controller has found them at rest."""
        sample = self._graph.measured()
        if sample is None or set(sample.joint_names) != set(piano.robot.limits()):
            # Physics still has the other keyboard.
            self._stop = "sent" if self._stop == "sent" else ""
        elif not self._stop:
            self._send_stop()
        elif self._stop == "done":
            return sample.positions[[sample.joint_names.index(name) for name in piano.driven_joints]]
        return None

    def move(self, goal: Trajectory) -> None:
        if not self._take_id or goal.times_s[0] > self._take_end_s + 2 * STEP_S:
            self._take_id = new_goal_id(self._sender)
        self._take_end_s, self._stop, self.coming_keys = goal.end_s, "", 0
        self._graph.send_goal(self._take_id, goal)

    def end_take(self) -> None:
        """Stops the hands, unless the take is over already: they may be another node's by now."""
        if self._take_id:
            self._send_stop()

    def hold_clock(self, paused: bool) -> None:
        self.paused = paused
        self._ask_clock("paused", paused)

    def slow_clock(self, slow: bool) -> None:
        if slow and self._physics and self._usual_time_scale is None:
            self._usual_time_scale = self._wanted.get("time_scale", self._physics.time_scale)
            self._ask_clock("time_scale", min(self._usual_time_scale, _INSPECTION_TIME_SCALE))
        elif not slow and self._usual_time_scale is not None:
            self._ask_clock("time_scale", self._usual_time_scale)
            self._usual_time_scale = None

    def hear_physics(self, news: PhysicsNews) -> None:
        before, self._physics = self._physics, news
        if before is None or before.session != news.session:
            self._begin_session()
        self._wanted = {name: value for name, value in self._wanted.items() if getattr(news, name) != value}
        if not self._wanted:
            # Anyone may set the clock's own parameter.
            self.paused = news.paused

    def hear_controller(self, news: ControllerNews) -> None:
        before, self._controller = self._controller, news
        if before is None or before.session != news.session:
            self._begin_session()

    def hear_goal(self, status: GoalStatus) -> GoalStatus | None:
        """The result that ends the music, if another node has taken the hands or the motion was refused."""
        if self.missing or not self._controller or status.session != self._controller.session:
            return None
        if status.id == self._stop_id and self._stop:
            # Hands that tremble against something must not hold up the music for ever.
            at_rest = status.code in ("arrived", "not_reached")
            self._stop = "done" if at_rest else "" if status.done else "accepted"
            return status if status.state == "preempted" else None
        if status.id == self._take_id and status.done:
            self._take_id = ""
            # The clock tells of a stall, and the report of a missed note.
            return status if status.state == "preempted" or status.code in _REFUSALS else None
        if self._stop == "done" and not status.done and not status.id.startswith(self._sender):
            self._stop = ""
            return status.ended(Ending("replaced", f"the goal {status.id!r} took over"), status.time_s)
        return None

    def insist(self) -> None:
        wall_s, stopping = time.monotonic(), self._stop == "sent" and not self.missing
        if stopping and wall_s - self._stop_wall_s > _STOP_RETRY_S:
            self._send_stop()
        # A clock that ran on before the stop had arrived would play on from the old place.
        held_back = stopping and self._wanted.get("paused") is False
        due = self._wanted and not held_back and wall_s - self._asked_wall_s > _RETRY_S
        if due and self._graph.send_clock(self._wanted):
            self._asked_wall_s = wall_s

    def _begin_session(self) -> None:
        self.restarted, self._take_id, self._stop = True, "", ""
        if self.paused:
            self.hold_clock(True)

    def _send_stop(self) -> None:
        self._stop, self._stop_id, self._stop_wall_s = "sent", new_goal_id(self._sender), time.monotonic()
        self._take_id = ""
        self._graph.send_goal(self._stop_id, None)

    def _ask_clock(self, name: str, value: bool | float) -> None:
        self._wanted[name], self._asked_wall_s = value, -math.inf
