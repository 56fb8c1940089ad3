"""Collision-free routes through joint space, for a goal that differential steps would not reach."""

import itertools
import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.obstacles import Objects, straight_line
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.rrt import Search, connect
from robolab_ros.robots.model import MARGIN_M, ArmModel

CLEAR_M = MARGIN_M - 1e-5
EXACT_M = 1e-4

# In metres at the farthest point of an arm of the built-in size.
_RESOLUTION_M, _STRIDE_M = 0.025, 2.2
_ROUNDS = 250
_STRAIGHT_TRIES, _WAYS_IN = 3, 8
_LIFTS_M = (0.06, 0.12, 0.2, 0.3)
# Joint space bends a straight way out, so the arm stops at every few of its rows.
_ROWS_A_CORNER = 4


@dataclass(frozen=True)
class RoutePlanner:
    """For one arm that rests at `start`, with the other standing still at `other`."""

    model: ArmModel
    start: Floats
    other: Floats | None = None
    objects: Objects | None = None

    def ways_to_hold(self, pose: Pose, every: bool = False) -> Generator[None, None, tuple[Floats, Floats]]:
        """Rows that hold `pose` or come close, and their errors: infinite for those that collide.

        It stops at the first attempt of the inverse that succeeds, unless `every` way is wanted.
        """
        ways, errors_m = np.empty((0, len(self.start))), np.empty(0)
        for attempt in itertools.count():
            if not len(found := self.model.inverse(pose, self.start, attempt)):
                break
            firsts = np.sort(np.unique(np.vstack([ways, found]).round(2), axis=0, return_index=True)[1])
            if not len(found := found[firsts[firsts >= len(ways)] - len(ways)]):
                continue
            ways, errors_m = np.vstack([ways, found]), np.append(errors_m, self.errors_m(found, pose))
            if errors_m.min() < self._exact_m and not every:
                break
            yield
        return ways, errors_m

    def errors_m(self, ways: Floats, pose: Pose) -> Floats:
        return np.where(
            self.model.is_clear(ways, self.other, CLEAR_M), self.model.pose_errors_m(ways, pose), math.inf
        )

    @property
    def _exact_m(self) -> float:
        return EXACT_M * min(1.0, 10 * self.model.turn_weight_m / self.model.scale)

    def best(self, ways: Floats, errors_m: Floats, pose: Pose) -> Floats:
        """The ways worth going to: the exact ones, or else those much nearer than the start."""
        least_m, now_m = errors_m.min(), self.model.pose_errors_m(self.start[None], pose)[0]
        worth_it = least_m < EXACT_M or least_m < now_m - 0.02 * self.model.scale
        best: Floats = ways[(errors_m < least_m + self._exact_m) & worth_it]
        return best

    def route(self, goals: Floats, seed: int) -> Search:
        """The corners after `start`, up to one of the goals: the quickest if a straight line leads to it.

        Among objects it ends short, where a straight line of the tool leads in to the goal.
        """
        travel_s = np.abs(goals - self.start) / self.model.speed
        ends, first = list(goals[np.argsort(travel_s.max(axis=1) + 0.2 * travel_s.sum(axis=1))]), [self.start]
        if self.objects:
            if (out := self.objects.way_out(self.start, self.other)) is None:
                self.objects.excuse(self.start)
            else:
                first = [*out[:-1:_ROWS_A_CORNER], out[-1]]
        open_ends: list[Floats] = []
        for goal in ends[: _WAYS_IN if self.objects else None]:
            if (way_in := self.objects.way_out(goal, self.other) if self.objects else goal[None]) is None:
                yield
                continue
            open_ends.append(way_in[-1])
            for stops in (
                self._usual_stops(first[-1], way_in[-1]) if len(open_ends) <= _STRAIGHT_TRIES else ()
            ):
                corners = [first[-1], *stops, way_in[-1]]
                if all(itertools.starmap(self._joins, itertools.pairwise(corners))):
                    return [*first[1:], *corners[1:]]
                yield
        if not open_ends:
            return None
        # A joint that turns twice round has no need of its whole range.
        known, model = np.array([first[-1], *open_ends]), self.model
        lower = np.maximum(model.lower, np.minimum(known.min(axis=0), np.subtract(model.arm.home, math.pi)))
        upper = np.minimum(model.upper, np.maximum(known.max(axis=0), np.add(model.arm.home, math.pi)))
        stride_m = _STRIDE_M * model.scale
        found = yield from connect(
            first[-1], open_ends, self._joins, (lower, upper), model.levers_m, stride_m, _ROUNDS, seed
        )
        return found and [*first[1:], *found]

    def _usual_stops(self, first: Floats, last: Floats) -> Iterator[list[Floats]]:
        """Straight there, then over the objects. A search would find a way too, but might upend the load."""
        yield []
        poses = [self.model.tool_pose(end) for end in (first, last)]
        lowest_m = min(pose.position_m[2] for pose in poses)
        for lift_m in _LIFTS_M if self.objects and self._is_free_of_arms(first, last) else ():
            rises_m = [lowest_m + lift_m * self.model.scale - pose.position_m[2] for pose in poses]
            ends = zip((first, last), poses, rises_m, strict=True)
            if stops := [
                straight_line(self.model, end, pose.moved((0, 0, up_m)))[-1]
                for end, pose, up_m in ends
                if up_m > 0
            ]:
                yield stops

    def _is_free_of_arms(self, first: Floats, last: Floats) -> bool:
        """Whether rising could help, because neither arm is what blocks the straight way."""
        return self.model.obstacle(np.linspace(first, last, 8), self.other, 0.0) in ("", "table")

    def _joins(self, first: Floats, second: Floats) -> bool:
        length_m = float(np.abs(second - first) @ self.model.levers_m)
        line = np.linspace(first, second, math.ceil(length_m / (_RESOLUTION_M * self.model.scale)) + 1)
        # Most edges that fail do so at many points, so a sparse look saves the close one.
        return not any(
            self.model.obstacle(rows, self.other, MARGIN_M - 5e-4, leaving=True)
            or (self.objects and self.objects.hits(rows).any())
            for rows in (np.vstack([first, line[::-8]]), line)
        )
