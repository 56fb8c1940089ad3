"""What one arm aims at next, given its goal: a pose, a joint trajectory, or nothing.

A pose close to the last one is tracked by differential steps alone, so a stream of poses never makes the arm
change its configuration. A pose that is farther away, or behind an object, may: the arm then takes a planned
route.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.manipulation.routes import RoutePlanner
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.model import MARGIN_M, ArmModel, Reason
from robolab_ros.teleop.profile import TICK_S, Profile
from robolab_ros.teleop.targets import CLEAR_M, allows_line, best_ways, is_filled, surroundings, ways_to_hold
from robolab_ros.teleop.tracking import track

# In metres and radians: a small step, a move made in a straight line, and a target that is reached. The first
# two, and the speeds, are for an arm of the built-in size.
_NUDGE, _STRAIGHT, _REACHED = (0.05, 0.35), (0.3, 0.8), (5e-4, math.radians(0.5))
_STREAM_GAP_S = 0.3
_STREAM_SPEED_M_S, _LINE_SPEED_M_S, _PRESSING_SPEED_M_S = 2.0, 0.35, 0.05
_ROUTE_PACE = 0.6
# The tracked angles wait for the arm when they are this far ahead, so that it cuts no corners.
_LEASH_RAD = 0.17
_PATIENCE_TICKS = 15
_SEARCHES = 8
# Joint space bends a straight way out, so the arm stops at every few of its rows.
_ROWS_A_CORNER = 3

_REASONS = {
    "reach": "the target is out of reach",
    "table": "the table is in the way",
    "itself": "the arm's own links are in the way",
    "other_arm": "the other arm is in the way",
    "joint_limit": "a joint is at its limit",
    "orientation": "there are too few axes for that orientation",
    "object": "an object is in the way",
}

_OUTCOMES = {"orientation": "took the nearest orientation that it can", "object": "stopped short"}

_Mode = Literal["holding", "joints", "tracking", "settled", "waiting", "routing"]


@dataclass(frozen=True)
class PilotStatus:
    state: Literal["idle", "moving", "arrived", "limited"]
    reason: Reason = ""
    """What keeps the arm from its target."""
    target: Pose | None = None

    @property
    def message(self) -> str:
        if not self.reason:
            return ""
        outcome = "went to the nearest pose that it can reach" if self.target else "stopped short"
        if self.reason in _OUTCOMES:
            outcome = _OUTCOMES[self.reason]
        return (
            f"{_REASONS[self.reason]}; the arm {outcome}"
            if self.state == "limited"
            else _REASONS[self.reason]
        )


class Pilot:
    """For the arm that is `group` of the profile. `look` gives the objects and the commanded opening."""

    def __init__(
        self,
        model: ArmModel,
        profile: Profile,
        group: int,
        look: Callable[[], tuple[Sequence[SceneObject], float]],
    ) -> None:
        self.model, self.group, self._profile, self._look = model, group, profile, look
        self._columns = profile.columns[group]
        self.other: Pilot | None = None
        self.refused_ticks = 0
        """For how long the collision guard has kept the arm standing, and `refusal` is why."""
        self.refusal: Reason = ""
        self._mode: _Mode = "holding"
        self._aim, self._path_end_s = self._positions, 0.0
        self._target: Pose | None = None
        self._nearest = Pose((0, 0, 0))
        self._clipped_by: Reason = ""
        self._target_s, self._speed_m_s = -math.inf, _LINE_SPEED_M_S
        self._least_error_m, self._stalled_ticks, self._waited_ticks = math.inf, 0, 0
        self._searches_left, self._giving_way = 0, False
        self._only_way: Floats | None = None
        self._route: list[Floats] = []
        self._other_at_rest = self._other_at_search = self._positions
        self._outcome = PilotStatus("idle")

    @property
    def pace(self) -> float:
        return _ROUTE_PACE if self._mode == "routing" else 1.0

    @property
    def is_on_path(self) -> bool:
        """Whether the arm is to follow the controller's joint trajectory."""
        return self._mode == "joints"

    @property
    def has_pose(self) -> bool:
        """Whether its aims depend on how the arms get on, so that it must be asked at every tick."""
        return self._target is not None

    def hold(self) -> None:
        self._mode, self._target, self._outcome = "holding", None, PilotStatus("idle")

    def follow(self, end_s: float) -> None:
        if self._mode != "joints":
            self.refused_ticks = 0
        self._mode, self._path_end_s, self._target = "joints", end_s, None

    def note_arrival(self, now_s: float, last_row: Floats) -> None:
        if self.is_on_path and now_s >= self._path_end_s and self._is_at(last_row[self._columns]):
            self._mode, self._outcome = "holding", PilotStatus("arrived")

    def go_to(self, target: Pose, now_s: float) -> None:
        last, streaming, self._target_s = self._target, now_s - self._target_s < _STREAM_GAP_S, now_s
        if target == last and not (self._is_behind_object and not streaming):
            return
        follows = last is not None and self._near(last, target, _STRAIGHT if streaming else _NUDGE)
        # A target that an object has just kept the arm from needs a new plan, however near it is.
        again = follows and self._is_behind_object
        self._target, self._only_way = target, None
        self._speed_m_s = _STREAM_SPEED_M_S if streaming else _LINE_SPEED_M_S
        angles = self._positions
        if self.model.sunk_m:
            self._nearest, self._clipped_by = self.model.nearest(target, angles, anywhere=False)
            self._speed_m_s = self._speed_m_s if streaming else _PRESSING_SPEED_M_S
            self._track(searches=0)
            return
        if follows and not again:
            local = self._mode in ("tracking", "settled")
            self._nearest, self._clipped_by = self.model.nearest(target, angles, anywhere=not local)
            if local:
                self._track(searches=0)
            return
        here, self._giving_way = self.model.tool_pose(angles), False
        self._nearest, self._clipped_by = self.model.nearest(target, angles)
        if self._near(here, self._nearest, _NUDGE) and not again:
            self._track(searches=0)
        elif self._near(here, self._nearest, _STRAIGHT) and self._has_clear_line():
            self._track(_SEARCHES)
        else:
            self._mode, self._searches_left = "waiting", _SEARCHES

    def go_to_angles(self, angles_rad: Floats) -> None:
        """By a planned route, to this one of the ways to hold its pose."""
        self._target = self._nearest = self.model.tool_pose(angles_rad)
        self._only_way, self._clipped_by, self._giving_way = angles_rad[None], "", False
        self._mode, self._searches_left, self._speed_m_s = "waiting", _SEARCHES, _LINE_SPEED_M_S

    def aim(self) -> Floats | None:
        """The angles to head for in this tick, on the way to a pose; or None."""
        if self.other and self._mode == "settled" and self._outcome.state == "limited":
            self._reconsider(self.other)
        if self._mode == "waiting":
            self._wait(self.other)
        if self._mode == "routing":
            return self._on_route()
        return self._step(self.other) if self._mode == "tracking" else None

    def status(self) -> PilotStatus:
        if self._mode in ("holding", "settled") and self._is_still:
            return self._outcome
        if self.is_on_path and self.refused_ticks >= _PATIENCE_TICKS:
            return PilotStatus("limited", self.refusal)
        return PilotStatus(
            "moving", self._obstacle(self.other) if self._mode == "tracking" else "", self._target
        )

    @property
    def _positions(self) -> Floats:
        return self._profile.positions[self._columns]

    @property
    def _is_still(self) -> bool:
        return self._profile.is_still(self.group)

    def _is_at(self, angles: Floats) -> bool:
        return self._profile.is_at(self.group, angles)

    def _track(self, searches: int) -> None:
        if self._mode != "tracking":
            self._aim = self._profile.resting[self._columns]
        self._mode, self._searches_left = "tracking", searches
        self._least_error_m, self._stalled_ticks = math.inf, 0

    def _step(self, other: "Pilot | None") -> Floats:
        if self.refused_ticks > 1:
            self._aim, self.refused_ticks = self._positions, 0
        if self._stalled_ticks >= _PATIENCE_TICKS:
            if self._is_at(self._aim):
                self._settle(other)
        elif np.abs(self._aim - self._positions).max() < _LEASH_RAD:
            self._aim, error_m = track(
                self.model,
                self._aim,
                self._nearest,
                other._angles() if other else None,
                self._speed_m_s,
                TICK_S,
            )
            if error_m < 2e-5:
                self._stalled_ticks = _PATIENCE_TICKS
            elif error_m < self._least_error_m - 2e-6 - 1e-4 * error_m:
                self._least_error_m, self._stalled_ticks = error_m, 0
            else:
                self._stalled_ticks += 1
        return self._aim

    def _settle(self, other: "Pilot | None") -> None:
        reason = self._obstacle(other, at_rest=True)
        self._mode, self._other_at_rest = "settled", (other or self)._positions
        self._outcome = PilotStatus("limited" if reason else "arrived", reason, self._target)
        if self._searches_left == _SEARCHES and not self._holds(self._nearest):
            self._mode = "waiting"

    def _reconsider(self, other: "Pilot") -> None:
        """Try again for a target that the other arm may have been keeping this one from."""
        there = other._positions
        if self._outcome.reason != "other_arm" and (self._holds(self._nearest) or not self._searches_left):
            return
        if self._searches_left and other._is_idle() and np.abs(there - self._other_at_search).max() > 0.1:
            self._mode = "waiting"
        elif self._outcome.reason == "other_arm" and np.abs(there - self._other_at_rest).max() > 0.01:
            self._track(self._searches_left)

    def _wait(self, other: "Pilot | None") -> None:
        """The first search is around where the other arm is going. Later ones let it finish first."""
        self._waited_ticks += 1
        first = self._searches_left == _SEARCHES or not other
        patience = _PATIENCE_TICKS if self._giving_way else 0
        turn_has_come = other and other._is_idle() and self._waited_ticks > patience
        if not self._searches_left:
            self._go_straight()
        elif self._is_still and (first or turn_has_come or self._waited_ticks > 500):
            self._searches_left, self._waited_ticks = self._searches_left - 1, 0
            if other:
                self._other_at_search = other._route[-1] if other._mode == "routing" else other._positions
            if route := self._plan(other):
                self._mode, self._route, self.refused_ticks = "routing", route, 0
            else:
                self._go_straight()

    def _plan(self, other: "Pilot | None") -> list[Floats]:
        """The corners of a route to the target, or else out of the other arm's way."""
        model, start, there = self.model, self._positions, self._other_at_search if other else None
        planner, tried = RoutePlanner(model, self._surroundings(), there), 0
        for every in (False, True):
            ways = (
                ways_to_hold(model, self._nearest, start, there, every)
                if self._only_way is None
                else self._only_way
            )
            goals = best_ways(model, ways, self._nearest, start, there)
            if len(goals) > tried and (paths := planner.route(start, goals, self._searches_left + every)):
                self._giving_way = False
                return _corners(paths, self._only_way is None)
            if not (tried := len(goals)):
                break
        if other and not self._giving_way and self._must_swap(ways, other):
            self._giving_way = True
            return _corners(planner.route(start, np.array([model.arm.home])) or [], False)
        return []

    def _must_swap(self, ways: Floats, other: "Pilot") -> bool:
        """Whether the other arm is stuck too, though there is room for both at their targets."""
        stuck = other._stalled_ticks if other._mode == "tracking" else other._mode in ("waiting", "settled")
        if not stuck or not other._searches_left or other._holds(other._nearest):
            return False
        theirs = other.model.inverse(other._nearest, other._aim)
        return any(self.model.is_clear(ways, row, CLEAR_M).any() for row in theirs)

    def _go_straight(self) -> None:
        """With no route, the arm slides as near as it can, unless that would plough through an object."""
        if self._has_clear_line():
            self._track(self._searches_left)
        else:
            self._stop_short()

    def _stop_short(self) -> None:
        self._mode, self._outcome = "settled", PilotStatus("limited", "object", self._target)

    def _on_route(self) -> Floats | None:
        if self._is_at(self._route[0]):
            self._route = self._route[1:]
        if self._route and self.refused_ticks < _PATIENCE_TICKS:
            return self._route[0]
        if self._route or self._giving_way:
            self._mode = "waiting"
        elif not self._holds(self._nearest) and is_filled(self.model, self._surroundings(), self._nearest):
            self._searches_left = 0
            self._stop_short()
        else:
            self._track(self._searches_left)
        return None

    @property
    def _is_behind_object(self) -> bool:
        return self._mode == "settled" and self._outcome.reason == "object"

    def _surroundings(self) -> Surroundings:
        others = [(self.other.model, self.other._positions)] if self.other else []
        return surroundings(self.model, self._positions, *self._look(), others)

    def _has_clear_line(self) -> bool:
        return allows_line(self.model, self._surroundings(), self._positions, self._nearest)

    def _is_idle(self) -> bool:
        return self._mode in ("holding", "settled", "waiting") and self._is_still

    def _angles(self) -> Floats:
        return self._aim if self._mode == "tracking" else self._positions

    def _near(self, first: Pose, second: Pose, within: tuple[float, float]) -> bool:
        return first.is_near(second, within[0] * self.model.scale, within[1])

    def _holds(self, pose: Pose) -> bool:
        return self.model.tool_pose(self._positions).is_near(pose, *_REACHED)

    def _obstacle(self, other: "Pilot | None", at_rest: bool = False) -> Reason:
        model = self.model
        if model.tool_pose(self._aim).is_near(self._nearest, *_REACHED):
            return self._clipped_by
        touched = model.obstacle(self._aim[None], other._angles() if other else None, 1.5 * MARGIN_M)
        room = np.minimum(self._aim - model.lower, model.upper - self._aim).min()
        if touched and (at_rest or touched != "table"):
            return touched
        return self._clipped_by or ("joint_limit" if at_rest or room < 1e-6 else "")


def _corners(paths: list[Floats], tracks_in: bool) -> list[Floats]:
    """With `tracks_in`, they end where a straight line of the tool leads in to the goal."""
    if tracks_in and len(paths[-1]) > 2:
        paths = paths[:-1]
    return [row for path in paths for row in (*path[_ROWS_A_CORNER:-1:_ROWS_A_CORNER], path[-1])]
