"""Motion within limits of speed, acceleration and jerk, a tick at a time, with a known way to stop.

The axes come in groups, such as an arm or a gripper. Each group has a lead point, which heads straight for
its aim at the greatest speed from which it can still stop there. The axes are at the mean of the lead's last
N positions. A moving average keeps straight lines straight and all bounds on speed and acceleration, and it
bounds the jerk by 2 · acceleration / (N · tick).
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.compiled import compiled, inlined

TICK_S = 0.01

STILL, MOVING, PAST_A_LIMIT = range(3)
_LOWER, _UPPER, _STEP, _CHANGE, _AVERAGED = range(5)
_SLACK = 1e-9


class Course(NamedTuple):
    """Some ticks of motion, and then braking."""

    positions: Floats
    """A row for the present, and one for each coming tick. The last is at rest."""
    leads: Floats
    kinds: Ints
    """For each group: STILL, MOVING or PAST_A_LIMIT."""


class Profile:
    """`propose` a course, and `advance` along it. Braking is always the rest of the last course taken.

    `limits` has five rows for each group: lower, upper, speed, acceleration and jerk.
    """

    def __init__(self, limits: Sequence[Floats], positions: Floats) -> None:
        self._starts = np.cumsum([0, *(each.shape[1] for each in limits)])
        self.columns = [slice(*ends) for ends in pairwise(self._starts.tolist())]
        """Of each group."""
        lower, upper, speed, acceleration, jerk = np.hstack(limits)
        ramps = np.ceil(2 * acceleration / jerk / TICK_S - 1e-6)
        averaged = np.concatenate([np.full_like(ramps[at], ramps[at].max()) for at in self.columns])
        self._limits = np.array([lower, upper, speed * TICK_S, acceleration * TICK_S**2, averaged])
        self.positions, self.resting = positions, positions
        """Where the axes are, and where they will come to rest if they brake now."""
        self._leads = np.tile(positions, (max(int(averaged.max()), 2) + 1, 1))

    def is_still(self, group: int) -> bool:
        leads = self._leads[:, self.columns[group]]
        return not np.count_nonzero(leads != leads[-1])

    def is_at(self, group: int, aim: Floats) -> bool:
        return self.is_still(group) and math.dist(aim, self.positions[self.columns[group]]) < 1e-7

    def put(self, axes: slice, positions: Floats, velocities: Floats) -> None:
        """For axes that are found there, and moving. `advance` by no ticks then updates the rest."""
        lower, upper, most, _, averaged = self._limits[:, axes]
        ticks = np.arange(1 - len(self._leads), 1)[:, None] + (averaged - 1) / 2
        self._leads = self._leads.copy()
        self._leads[:, axes] = (
            np.clip(positions, lower, upper) + np.clip(velocities * TICK_S, -most, most) * ticks
        )

    def aim_for(self, group: int, speeds: Floats) -> Floats:
        """The aim that keeps the group's lead at these speeds: as far ahead as it needs to stop."""
        at, steps = self.columns[group], speeds * TICK_S
        changes = max(1.0, float(np.abs(steps / self._limits[_CHANGE, at]).max()))
        count = math.ceil(changes)
        aim: Floats = self._leads[-1, at] + count * (1 - (count - 1) / (2 * changes)) * steps
        return aim

    def propose(self, aims: Floats, paces: Floats) -> Course:
        """A tick for each row of `aims`. A group's pace is the share of its speed to use, or 0 to brake."""
        return Course(*_course(self._leads, self._limits, self._starts, aims, paces))

    def advance(self, course: Course, ticks: int) -> None:
        self._leads = course.leads[ticks : ticks + len(self._leads)]
        self.positions, self.resting = course.positions[ticks], course.positions[-1]


@compiled
def _course(
    history: Floats, limits: Floats, starts: Ints, aims: Floats, paces: Floats
) -> tuple[Floats, Floats, Ints]:
    (known, axes), ticks = history.shape, len(aims)
    longest = 0
    for axis in range(axes):
        longest = max(longest, math.ceil(limits[_STEP, axis] / limits[_CHANGE, axis]))
    leads = np.empty((2 * known + ticks + longest + 1, axes))
    for row in range(known):
        for axis in range(axes):
            leads[row, axis] = history[row, axis]
    count, last_moved = known, known - 1
    while count < len(leads) and (count < known + ticks or count < last_moved + known - 1):
        for group in range(len(paces)):
            pace = paces[group] if count < known + ticks else 0.0
            if _lead(leads, count, aims, count - known, limits, starts[group], starts[group + 1], pace):
                last_moved = count
        count += 1
    positions, kinds = np.empty((count - known + 1, axes)), np.zeros(len(paces), np.int64)
    for group in range(len(paces)):
        for axis in range(starts[group], starts[group + 1]):
            averaged = int(limits[_AVERAGED, axis])
            for row in range(len(positions)):
                # As offsets from the newest, so that an axis at rest is exactly at its lead.
                newest, behind = leads[known - 1 + row, axis], 0.0
                for back in range(1, averaged):
                    behind += leads[known - 1 + row - back, axis] - newest
                positions[row, axis] = at = newest + behind / averaged
                if not limits[_LOWER, axis] - _SLACK <= at <= limits[_UPPER, axis] + _SLACK:
                    kinds[group] = PAST_A_LIMIT
                elif at != positions[0, axis]:
                    kinds[group] = max(kinds[group], MOVING)
    return positions, leads, kinds


@inlined
def _lead(
    leads: Floats, row: int, aims: Floats, tick: int, limits: Floats, first: int, end: int, pace: float
) -> bool:
    """Fill in one group's part of `leads[row]`. Returns whether it has moved."""
    share = _share(leads[row - 1], aims[tick], limits, first, end, pace) if pace > 0 else 0.0
    most = (pace * pace if pace > 0 else 1.0) * (1 + _SLACK)
    # All axes make the same share of the change that they want, which keeps the direction.
    allowed = 1.0
    for axis in range(first, end):
        at = leads[row - 1, axis]
        leads[row, axis] = at
        if share > 0:
            leads[row, axis] = aims[tick, axis] - (1 - share) * (aims[tick, axis] - at)
        needed = abs(leads[row, axis] - at - (at - leads[row - 2, axis]))
        if allowed * needed > most * limits[_CHANGE, axis]:
            allowed = most * limits[_CHANGE, axis] / needed
    moved = False
    for axis in range(first, end):
        if allowed < 1:
            coasted = 2 * leads[row - 1, axis] - leads[row - 2, axis]
            leads[row, axis] = coasted + allowed * (leads[row, axis] - coasted)
        moved = moved or leads[row, axis] != leads[row - 1, axis]
    return moved


@inlined
def _share(lead: Floats, aim: Floats, limits: Floats, first: int, end: int, pace: float) -> float:
    """The longest step from which the lead can still stop at its aim, as a share of the way there."""
    # The way, in steps at top speed and in the changes of a step that the acceleration allows.
    steps, changes = 1.0, 1.0
    for axis in range(first, end):
        way = abs(aim[axis] - lead[axis])
        steps = max(steps, way / (pace * limits[_STEP, axis]))
        changes = max(changes, way / (pace * pace * limits[_CHANGE, axis]))
    # It stops in n steps, each one change shorter than the last.
    count = math.ceil((math.sqrt(1 + 8 * changes) - 1) / 2)
    return min(1 / steps, 1 / count + (count - 1) / (2 * changes))


@compiled
def sampled(times_s: Floats, rows: Floats, start_s: float, ticks: int, previews_s: Floats) -> Floats:
    """A path's rows at the ticks after `start_s`, with each axis looking ahead by its own time."""
    aims = np.empty((ticks, len(previews_s)))
    for tick in range(ticks):
        for axis in range(len(previews_s)):
            aims[tick, axis] = _at(times_s, rows, axis, start_s + (tick + 1) * TICK_S + previews_s[axis])
    return aims


@compiled
def spliced(
    old_s: Floats, old: Floats, new_s: Floats, new: Floats, now_s: float, resting: Floats, takeover: Floats
) -> tuple[Floats, Floats]:
    """The times and rows from `now_s` on of an old path, where a new one takes some of its axes over.

    `takeover` has a column for each axis: its weight on each column of `new`, then an offset, its two limits,
    and 1 if it follows the new path, -1 if it is to rest, or 0 if it keeps to the old path.
    """
    given, axes, keeps = new.shape[1], len(resting), False
    for axis in range(axes):
        keeps = keeps or takeover[-1, axis] == 0
    times_s, rows = np.empty(1 + len(new_s) + len(old_s)), np.empty((1 + len(new_s) + len(old_s), axes))
    count, time_s, next_old, next_new = 0, now_s, 0 if keeps else len(old_s), 0
    while time_s < math.inf:
        for axis in range(axes):
            if takeover[-1, axis] == 0:
                rows[count, axis] = _at(old_s, old, axis, time_s)
                continue
            at = resting[axis]
            if takeover[-1, axis] > 0:
                wanted = takeover[given, axis]
                for column in range(given):
                    if takeover[column, axis]:
                        wanted += takeover[column, axis] * _at(new_s, new, column, time_s)
                wanted = min(max(wanted, takeover[given + 1, axis]), takeover[given + 2, axis])
                # A path that starts later is led in from where the axis would come to rest.
                is_early = time_s < new_s[0] - _SLACK
                at = at + (wanted - at) * (time_s - now_s) / (new_s[0] - now_s) if is_early else wanted
            rows[count, axis] = at
        times_s[count], count = time_s, count + 1
        while next_old < len(old_s) and old_s[next_old] <= time_s + _SLACK:
            next_old += 1
        while next_new < len(new_s) and new_s[next_new] <= time_s + _SLACK:
            next_new += 1
        time_s = min(
            old_s[next_old] if next_old < len(old_s) else math.inf,
            new_s[next_new] if next_new < len(new_s) else math.inf,
        )
    return times_s[:count], rows[:count]


@inlined
def _at(times_s: Floats, rows: Floats, column: int, time_s: float) -> float:
    low, high = 0, len(times_s) - 1
    if not times_s[low] < time_s < times_s[high]:
        return float(rows[high if time_s >= times_s[high] else low, column])
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if times_s[middle] <= time_s else (low, middle)
    share = (time_s - times_s[low]) / (times_s[high] - times_s[low])
    return float(rows[low, column] + share * (rows[high, column] - rows[low, column]))
