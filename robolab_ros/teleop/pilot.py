"""What one arm aims at next, given its goal: a pose, a joint trajectory, or nothing.

A pose close to the last one is tracked by differential steps alone, so a stream of poses never makes the arm
change its configuration. A pose that is farther away may: the arm then takes a planned route.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.dual_arms import HOME_RAD, Side
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.teleop import clearance, kinematics
from robolab_ros.teleop.pose import Pose
from robolab_ros.teleop.profile import TICK_S, Profile
from robolab_ros.teleop.routes import Search, Space, find_route, pose_error_m
from robolab_ros.teleop.tracking import step_towards

MAX_ACCELERATION_RAD_S2 = np.array([20.0, 20.0, 25.0, 40.0, 40.0, 50.0])
MAX_JERK_RAD_S3 = 25 * MAX_ACCELERATION_RAD_S2

# In metres and radians: a small step, a move made in a straight line, and a target that is reached.
_NUDGE, _STRAIGHT, _REACHED = (0.05, 0.35), (0.3, 0.8), (5e-4, math.radians(0.5))
_STREAM_GAP_S = 0.3
_STREAM_SPEED_M_S, _LINE_SPEED_M_S = 2.0, 0.35
_ROUTE_PACE = 0.6
# The tracked angles wait for the arm when they are this far ahead, so that it cuts no corners.
_LEASH_RAD = 0.15
# A jerk-limited follower trails a moving aim by about this long.
_PREVIEW_S = 0.04
_PATIENCE_TICKS = 15
_SEARCHES = 8
_EDGES_PER_TICK = 2

_REASONS = {
    "reach": "the target is out of reach",
    "table": "the table is in the way",
    "itself": "the arm's own links are in the way",
    "other_arm": "the other arm is in the way",
    "joint_limit": "a joint is at its limit",
}

_Mode = Literal["holding", "joints", "tracking", "settled", "waiting", "searching", "routing"]


@dataclass(frozen=True)
class ArmStatus:
    state: Literal["idle", "moving", "arrived", "limited"]
    reason: str = ""
    """What keeps the arm from its target: reach, table, itself, other_arm or joint_limit."""
    target: Pose | None = None

    @property
    def message(self) -> str:
        if not self.reason:
            return ""
        outcome = "went to the nearest pose that it can reach" if self.target else "stopped short"
        return (
            f"{_REASONS[self.reason]}; the arm {outcome}"
            if self.state == "limited"
            else _REASONS[self.reason]
        )


class Pilot:
    def __init__(self, side: Side, angles_rad: Floats) -> None:
        self.side = side
        self.motion = Profile(
            kinematics.TOP_SPEED_RAD_S, MAX_ACCELERATION_RAD_S2, MAX_JERK_RAD_S3, angles_rad
        )
        self.refused_ticks = 0
        """For how long the collision guard has kept the arm standing, and `refusal` is why."""
        self.refusal = ""
        self._mode: _Mode = "holding"
        self._aim: Floats = angles_rad
        self._path: Trajectory | None = None
        self._target: Pose | None = None
        self._nearest, self._clipped_by = kinematics.tool_pose(side, angles_rad), ""
        self._target_s, self._speed_m_s = -math.inf, _LINE_SPEED_M_S
        self._least_error_m, self._stalled_ticks, self._waited_ticks = math.inf, 0, 0
        self._searches_left, self._giving_way = 0, False
        self._search: Search | None = None
        self._only_way: Floats | None = None
        self._route: list[Floats] = []
        self._other_at_rest = self._other_at_search = angles_rad
        self._outcome = ArmStatus("idle")

    @property
    def pace(self) -> float:
        return _ROUTE_PACE if self._mode == "routing" else 1.0

    def hold(self) -> None:
        self._mode, self._target, self._outcome = "holding", None, ArmStatus("idle")

    def follow(self, path: Trajectory) -> None:
        self._mode, self._path, self._target, self.refused_ticks = "joints", path, None, 0

    def go_to(self, target: Pose, now_s: float) -> None:
        last, streaming, self._target_s = self._target, now_s - self._target_s < _STREAM_GAP_S, now_s
        if target == last:
            return
        self._target = target
        self._nearest, self._clipped_by = clearance.nearest_in_reach(self.side, target)
        self._speed_m_s = _STREAM_SPEED_M_S if streaming else _LINE_SPEED_M_S
        self._only_way = None
        if last is not None and last.is_near(target, *(_STRAIGHT if streaming else _NUDGE)):
            if self._mode in ("tracking", "settled"):
                self._track(searches=0)
            return
        here = kinematics.tool_pose(self.side, self.motion.positions)
        self._giving_way = False
        if here.is_near(self._nearest, *_STRAIGHT):
            self._track(searches=0 if here.is_near(self._nearest, *_NUDGE) else _SEARCHES)
        else:
            self._mode, self._searches_left = "waiting", _SEARCHES

    def go_to_angles(self, angles_rad: Floats) -> None:
        """By a planned route, to this one of the ways to hold its pose."""
        self._target = self._nearest = kinematics.tool_pose(self.side, angles_rad)
        self._only_way, self._clipped_by, self._giving_way = angles_rad[None], "", False
        self._mode, self._searches_left = "waiting", _SEARCHES

    def aim(self, now_s: float, other: "Pilot") -> Floats | None:
        """The angles to head for in this tick, or None to brake."""
        if self._mode == "joints" and self._path is not None:
            return self._on_path(self._path, now_s)
        if self._mode == "settled" and self._outcome.state == "limited":
            self._reconsider(other)
        if self._mode == "waiting":
            self._wait(other)
        if self._mode == "searching" and self._search is not None:
            self._think(self._search)
        if self._mode == "routing":
            return self._on_route()
        return self._step(other) if self._mode == "tracking" else None

    def status(self, other: "Pilot") -> ArmStatus:
        if self._mode in ("holding", "settled") and self.motion.is_still:
            return self._outcome
        if self._mode == "joints" and self.refused_ticks >= _PATIENCE_TICKS:
            return ArmStatus("limited", self.refusal)
        reason = self._obstacle(other) if self._mode == "tracking" else ""
        return ArmStatus("moving", reason, self._target)

    def _on_path(self, path: Trajectory, now_s: float) -> Floats:
        self._aim = path.at(np.array([now_s + _PREVIEW_S])).ravel()
        if now_s >= path.end_s and self.motion.is_at(self._aim):
            self._mode, self._outcome = "holding", ArmStatus("arrived")
        return self._aim

    def _track(self, searches: int) -> None:
        if self._mode != "tracking":
            self._aim = self.motion.braking.positions[-1]
        self._mode, self._searches_left = "tracking", searches
        self._least_error_m, self._stalled_ticks = math.inf, 0

    def _step(self, other: "Pilot") -> Floats:
        if self.refused_ticks > 1:
            self._aim, self.refused_ticks = self.motion.positions, 0
        if self._stalled_ticks >= _PATIENCE_TICKS:
            if self.motion.is_at(self._aim):
                self._settle(other)
        elif np.abs(self._aim - self.motion.positions).max() < _LEASH_RAD:
            self._aim, error_m = step_towards(
                self.side, self._aim, self._nearest, other._skeleton(), self._speed_m_s, TICK_S
            )
            if error_m < 2e-5:
                self._stalled_ticks = _PATIENCE_TICKS
            elif error_m < self._least_error_m - 2e-6 - 1e-4 * error_m:
                self._least_error_m, self._stalled_ticks = error_m, 0
            else:
                self._stalled_ticks += 1
        return self._aim

    def _settle(self, other: "Pilot") -> None:
        reason = self._obstacle(other, at_rest=True)
        self._mode, self._other_at_rest = "settled", other.motion.positions
        self._outcome = ArmStatus("limited" if reason else "arrived", reason, self._target)
        if self._searches_left == _SEARCHES and not self._holds(self._nearest):
            self._mode = "waiting"

    def _reconsider(self, other: "Pilot") -> None:
        """Try again for a target that the other arm may have been keeping this one from."""
        there = other.motion.positions
        if self._outcome.reason != "other_arm" and (self._holds(self._nearest) or not self._searches_left):
            return
        if self._searches_left and other._is_idle() and np.abs(there - self._other_at_search).max() > 0.1:
            self._mode = "waiting"
        elif self._outcome.reason == "other_arm" and np.abs(there - self._other_at_rest).max() > 0.01:
            self._track(self._searches_left)

    def _wait(self, other: "Pilot") -> None:
        """The first search is around where the other arm is going. Later ones let it finish first."""
        self._waited_ticks += 1
        first = self._searches_left == _SEARCHES
        turn_has_come = other._is_idle() and self._waited_ticks > (_PATIENCE_TICKS if self._giving_way else 0)
        if not self._searches_left:
            self._track(0)
        elif self.motion.is_still and (first or turn_has_come or self._waited_ticks > 500):
            self._searches_left, self._waited_ticks = self._searches_left - 1, 0
            self._other_at_search = other._route[-1] if other._mode == "routing" else other.motion.positions
            space = Space(self.side, kinematics.skeleton(other.side, self._other_at_search))
            self._mode, self._search = "searching", self._plan(space, other)

    def _plan(self, space: Space, other: "Pilot") -> Search:
        start_rad = self.motion.positions
        ways = kinematics.inverse(self.side, self._nearest, start_rad)
        ways = ways if self._only_way is None else self._only_way
        errors_m = np.where(space.is_clear(ways), pose_error_m(self.side, ways, self._nearest), math.inf)
        least_m, now_m = errors_m.min(), pose_error_m(self.side, start_rad[None], self._nearest)[0]
        if least_m < 1e-4 or least_m < now_m - 0.02:
            route = yield from find_route(
                space, start_rad, ways[errors_m < least_m + 1e-4], self._searches_left
            )
            if route is not None:
                self._giving_way = False
                return route
        if not self._giving_way and self._must_swap(ways, other):
            self._giving_way = True
            return (yield from find_route(space, start_rad, np.array([HOME_RAD]), 0))
        return None

    def _must_swap(self, ways: Floats, other: "Pilot") -> bool:
        """Whether the other arm is stuck too, though there is room for both at their targets."""
        if (
            other._mode not in ("waiting", "settled")
            or not other._searches_left
            or other._holds(other._nearest)
        ):
            return False
        theirs = kinematics.skeleton(other.side, kinematics.inverse(other.side, other._nearest, other._aim))
        return any(Space(self.side, rows).is_clear(ways).any() for rows in theirs)

    def _think(self, search: Search) -> None:
        try:
            for _ in range(_EDGES_PER_TICK):
                next(search)
        except StopIteration as finished:
            if finished.value is None:
                self._track(self._searches_left)
            else:
                self._mode, self._route, self.refused_ticks = "routing", finished.value, 0

    def _on_route(self) -> Floats | None:
        if self.motion.is_at(self._route[0]):
            self._route = self._route[1:]
        if self._route and self.refused_ticks < _PATIENCE_TICKS:
            return self._route[0]
        if self._route or self._giving_way:
            self._mode = "waiting"
        else:
            self._track(self._searches_left)
        return None

    def _is_idle(self) -> bool:
        return self._mode in ("holding", "settled", "waiting") and self.motion.is_still

    def _skeleton(self) -> Floats:
        return kinematics.skeleton(
            self.side, self._aim if self._mode == "tracking" else self.motion.positions
        )

    def _holds(self, pose: Pose) -> bool:
        return kinematics.tool_pose(self.side, self.motion.positions).is_near(pose, *_REACHED)

    def _obstacle(self, other: "Pilot", at_rest: bool = False) -> str:
        if kinematics.tool_pose(self.side, self._aim).is_near(self._nearest, *_REACHED):
            return self._clipped_by
        touched = clearance.obstacle(
            Space(self.side, other._skeleton()).gaps_m(self._aim), 1.5 * clearance.MARGIN_M
        )
        room_rad = np.minimum(self._aim - kinematics.LOWER_RAD, kinematics.UPPER_RAD - self._aim).min()
        if touched and (at_rest or touched != "table"):
            return touched
        return self._clipped_by or ("joint_limit" if at_rest or room_rad < 1e-6 else "")
