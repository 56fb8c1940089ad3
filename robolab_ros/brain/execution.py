"""A rehearsed task as it is carried out: judged after each segment, and planned again if the world has
changed."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic

import numpy as np

from robolab_ros.brain.documents import MeasuredPlace
from robolab_ros.brain.narration import account, measurements, summary
from robolab_ros.brain.sequence import (
    UNDISTURBED_WITHIN_M,
    Aim,
    MotionSequence,
    W,
    disturbed,
    first_unmet,
    next_segment,
)
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.goals import Free, Goal
from robolab_ros.manipulation.planner import SEGMENTS_A_GOAL
from robolab_ros.manipulation.relations import Relations, RestWatch
from robolab_ros.manipulation.segments import Segment, chores
from robolab_ros.motion.trajectory import Trajectory

MAX_SETBACKS = 5
WATCH_AFTER_S = 0.2
LONGEST_WAIT_S = 4.0
"""Something that has not come to rest by now never will."""

# A rehearsed segment is still good for a world this like the one that it was planned in.
_SAME_M, _SAME_RAD = 0.0012, 0.004
_PASSED_WITHIN_RAD = 0.2


@dataclass(frozen=True)
class Verdict:
    ok: bool
    message: str
    measured: list[MeasuredPlace] | None = None
    notes: list[str] | None = None


def is_still(earlier: Relations, now: Relations) -> bool:
    """Whether nothing has moved between two looks."""
    return now.is_like(earlier, 5e-4, 5e-4)


class Execution(Generic[W]):
    """It moves nothing itself. Run each `motion` and show it the world until that `has_settled`; then
    `advance`, until there is a `verdict`."""

    def __init__(self, sequence: MotionSequence[W]) -> None:
        self._sequence, self._rehearsed = sequence, deque(sequence.segments)
        self._met, self._segments_run, self._done_s = 0, 0, 0.0
        self._setbacks: list[str] = []
        self._segments_done: list[Segment] = []
        self._worked_on: list[Goal] = []
        self._segment: Segment | None = None
        self._failure = ""
        """Why the task has failed, while what it picked up is being set down."""
        self._trace, self._watch = [sequence.start], RestWatch()
        self.moved_from: dict[str, Relations] = {}
        """Each object that was measured to be moved, and the world before that."""
        self.verdict = self._go_on(sequence.start, lambda: None)

    @property
    def motion(self) -> Trajectory | None:
        """To be run now, with times that count from its start. None once the task is over."""
        return self._segment.trajectory if self._segment else None

    @property
    def measured(self) -> list[MeasuredPlace]:
        return measurements(self._sequence.goals, self._trace[-1])

    @property
    def summary(self) -> str:
        return summary(self._sequence, self._trace[-1], self._worked_on)

    @property
    def notes(self) -> list[str]:
        replanned = [f"{setback}, so the arm planned again" for setback in self._setbacks]
        return list(dict.fromkeys([*replanned, *chores(self._segments_done), *self._sequence.notes]))

    def progress(self, share: float) -> float:
        """Of the whole, from 0 to 1, when that share of the present motion is done."""
        now_s = self._segment.trajectory.end_s if self._segment else 0.0
        left_s = sum(segment.trajectory.end_s for _, segment in self._rehearsed)
        return (self._done_s + share * now_s) / max(self._done_s + now_s + left_s, 1e-6)

    def see(self, world: W) -> None:
        self._trace.append(world)
        self._watch.see(world)
        if segment := self._segment:
            for name in reversed(segment.handled):
                has_left = world.shift_m(segment.start, name) > UNDISTURBED_WITHIN_M
                if has_left and not self._sequence.start.holder(name):
                    self.moved_from.setdefault(name, segment.start)

    def is_upset(self) -> bool:
        """Whether the world has so changed that the motion should end early."""
        segment, world = self._segment, self._trace[-1]
        return bool(segment and (disturbed(segment, world) or self._has_strayed(segment, world)))

    def has_settled(self, waited_s: float) -> bool:
        """Whether to judge a motion that ended so long ago."""
        is_quiet = is_still(*self._trace[-2:]) and not self._restless()
        return waited_s > LONGEST_WAIT_S or (waited_s > WATCH_AFTER_S - 1e-6 and is_quiet)

    def advance(self, checkpoint: Callable[[], None]) -> None:
        """Judge the motion from what was seen, and then plan the next, or give the verdict."""
        segment, trace, end = self._segment, self._trace, self._trace[-1]
        assert segment
        self._segment, self._done_s = None, self._done_s + segment.trajectory.end_s
        if self._failure:
            self.verdict = Verdict(False, f"{self._failure}; {end.situation(segment.handled[0])}")
            return
        faults = [self._knock(segment, name) for name in disturbed(segment, end)]
        faults += [f"{name} did not come to rest" for name in self._restless() if name in segment.handled]
        if fault := next(filter(None, faults), ""):
            self.verdict = self._fail(", and then ".join([*self._setbacks[-1:], fault]), end, checkpoint)
            return
        strayed = segment.handled[:1] if any(self._has_strayed(segment, world) for world in trace) else ()
        moved = [
            f"{name} moved {end.shift_m(segment.start, name) * 100:.0f} cm unexpectedly"
            for name in disturbed(segment, end)
        ]
        moved += [
            f"{name} {'left the fingers' if segment.start.holder(name) else 'moved unexpectedly'}"
            for name in strayed
        ]
        is_gesture = isinstance(self._worked_on[-1], acts.Shown)
        missed = _missed_milestone(segment, trace) if is_gesture else ""
        if setback := ", and ".join(moved) or self._mishap(segment, end) or missed:
            self._setbacks.append(setback)
        else:
            self._segments_done.append(segment)
            self._met += is_gesture
        self._trace = [end]
        self.verdict = self._go_on(end, checkpoint)

    def _go_on(self, world: W, checkpoint: Callable[[], None]) -> Verdict | None:
        """Choose the next segment: for the first goal that has come undone, or else for the next."""
        sequence, goals = self._sequence, self._sequence.goals
        while self._met < len(goals) and goals[self._met].holds(world):
            self._met += 1
        # The goal in hand counts too, since it may have taken an earlier one back.
        goal = first_unmet(goals[: self._met + 1], world) or next(iter(goals[self._met :]), None)
        if goal is None:
            if restless := [each.subject for each in goals if each.subject in self._restless()]:
                return Verdict(False, f"{restless[0]} did not come to rest")
            return Verdict(True, account(sequence, world, self._worked_on, self.notes))
        if not self._setbacks and self._met < len(goals):
            # The rehearsal has shown that what a chore undoes on the way is done again.
            goal = goals[self._met]
        self._segments_run += 1
        try:
            if len(self._setbacks) > MAX_SETBACKS or self._segments_run > SEGMENTS_A_GOAL * len(goals):
                raise RefusedError("the arm gave up" + f": {goal.fault(world)}" * bool(goal.subject))
            index = next(index for index, each in enumerate(goals) if each is goal)
            while self._rehearsed and any(self._rehearsed[0][0] is each for each in goals[:index]):
                self._rehearsed.popleft()
            self._worked_on.append(goal)
            if self._rehearsed and self._rehearsed[0][0] is goal:
                segment = self._rehearsed.popleft()[1]
                if world.is_like(segment.start, _SAME_M, _SAME_RAD):
                    self._segment = segment
                    return None
            self._segment, _ = next_segment(sequence.motions, world, sequence.aims[index], checkpoint)
        except RefusedError as error:
            begun = ["the task was begun"] * bool(self._segments_done)
            reason = ", and then ".join([*(self._setbacks[-1:] or begun), str(error)])
            return self._fail(reason, world, checkpoint)
        return None

    def _fail(self, reason: str, world: W, checkpoint: Callable[[], None]) -> Verdict | None:
        """What the task has picked up is first set down, if it can be."""
        for name in world.held.values():
            if name and not self._sequence.start.holder(name):
                aim = Aim(Free(name, world.position(name)[:2], ground=world.ground))
                with suppress(RefusedError):
                    self._segment, _ = next_segment(self._sequence.motions, world, aim, checkpoint)
                    self._failure, self._trace = reason, [world]
                    self._rehearsed.clear()
                    return None
        return Verdict(False, reason)

    def _mishap(self, segment: Segment, end: W) -> str:
        """It is told when the task is over, so it must not say where a thing is now."""
        fault, goal = segment.fault(end), self._worked_on[-1]
        astray = [name for name in segment.handled if end.whereabouts(name) in fault]
        astray += [goal.subject or "the arm"] * bool(fault and fault == goal.fault(end))
        return f"{astray[0]} did not end where it should" if astray else fault

    def _restless(self) -> list[str]:
        """What is carried may stir, as a marble does in a cup that is held a little askew."""
        world = self._trace[-1]
        carried = world.bodies.keys() - world.standing.keys()
        return [name for name in self._watch.moving if name not in carried]

    def _has_strayed(self, segment: Segment, world: W) -> bool:
        """Whether the object is neither where it was, nor with a gripper, nor where it is to be."""
        for name in segment.handled[:1]:
            reach_m = math.hypot(*segment.start.bodies[name].size_m) / 2 + self._sequence.motions.span_m
            centre_m = world.position(name)
            return (
                all(math.dist(tool.position_m, centre_m) >= reach_m for tool in world.tools.values())
                and world.shift_m(segment.start, name) > UNDISTURBED_WITHIN_M
                and bool(segment.fault(world))
            )
        return False

    def _knock(self, segment: Segment, name: str) -> str:
        """An object that creeps off beside a gripper was knocked. One that leaps was moved by someone."""
        worlds: list[Relations] = [segment.start, *self._trace]
        span_m = self._sequence.motions.span_m
        shifts_m = [world.shift_m(segment.start, name) for world in worlds]
        first = next(index for index, shift_m in enumerate(shifts_m) if shift_m > UNDISTURBED_WITHIN_M)
        before, after = worlds[first - 1 : first + 1]
        body = before.bodies[name]
        offsets_m = [(tool.position_m - body.centre_m) @ body.rotation for tool in after.tools.values()]
        gap_m = np.linalg.norm((np.abs(offsets_m) - body.size_m / 2).clip(0), axis=1).min()
        # A pile that loses its foot falls by itself.
        leapt = any(after.shift_m(before, each) > 0.25 * span_m for each in (name, *before.supports(name)))
        return f"{name} was knocked {shifts_m[-1] * 100:.1f} cm" if gap_m < 0.7 * span_m and not leapt else ""


def _missed_milestone(segment: Segment, trace: Sequence[Relations]) -> str:
    """The measured path, with its samples joined by straight lines, must pass the milestones in order."""
    joints = np.array([world.joints for world in trace])
    starts, moves = joints[:-1], np.diff(joints, axis=0)
    lengths = np.maximum((moves**2).sum(axis=1), 1e-12)
    reached = 0
    for milestone in segment.milestones:
        along = np.clip(((milestone.pose - starts) * moves).sum(axis=1) / lengths, 0, 1)
        gaps = np.abs(starts + along[:, None] * moves - milestone.pose).max(axis=1)
        if not len(passes := np.flatnonzero(gaps[reached:] < _PASSED_WITHIN_RAD)):
            return f"the arm missed the keyframe at {milestone.time_s:.1f} s ({milestone.label})"
        reached += int(passes[0])
    return ""
