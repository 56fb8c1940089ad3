"""A rehearsed task as it is carried out: judged after each segment, and planned again if the world has
changed."""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.judge import Verdict
from robolab_ros.brain.table.rehearsal import UNDISTURBED_WITHIN_M, disturbed
from robolab_ros.brain.table.sequence import SEGMENTS_A_GOAL, TableSequence, first_unmet, standing_goals
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.segments import Segment, chores
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.motion.trajectory import Trajectory

MAX_SETBACKS = 5

# A rehearsed segment is still good for a world this like the one that it was planned in.
_SAME_M, _SAME_RAD = 0.0012, 0.004
_PASSED_WITHIN_RAD = 0.2


class TableExecution:
    def __init__(self, sequence: TableSequence) -> None:
        self._sequence, self._rehearsed = sequence, deque(sequence.segments)
        self._met, self._segments_run, self._done_s = 0, 0, 0.0
        self._setbacks: list[str] = []
        self._segments_done: list[Segment] = []
        self._goal: Goal | None = None
        self._segment: Segment | None = None
        self.moved_from: dict[str, Floats] = {}
        self.verdict = self._go_on(sequence.start, lambda: None)

    @property
    def motion(self) -> Trajectory | None:
        return self._segment.trajectory if self._segment else None

    def progress(self, share: float) -> float:
        now_s = self._segment.trajectory.end_s if self._segment else 0.0
        left_s = sum(segment.trajectory.end_s for _, segment in self._rehearsed)
        return (self._done_s + share * now_s) / max(self._done_s + now_s + left_s, 1e-6)

    def is_upset(self, world: Snapshot) -> bool:
        return bool(
            self._segment and (disturbed(self._segment, world) or self._has_strayed(self._segment, world))
        )

    def note(self, trace: Sequence[Snapshot]) -> None:
        if segment := self._segment:
            for name in segment.handled[:1]:
                if not self._sequence.start.holder(name) and any(
                    world.shift_m(segment.start, name) > UNDISTURBED_WITHIN_M for world in trace
                ):
                    self.moved_from.setdefault(name, segment.start.placing(name))

    def advance(self, trace: Sequence[Snapshot], checkpoint: Callable[[], None]) -> None:
        segment, end = self._segment, trace[-1]
        if segment is None:
            return
        self.note(trace)
        self._segment, self._done_s = None, self._done_s + segment.trajectory.end_s
        if knocked := next(
            filter(None, (_knock(segment, trace, name) for name in disturbed(segment, end))), ""
        ):
            self.verdict = Verdict(False, "; ".join([knocked, *self._setbacks]))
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
        missed = _missed_milestone(segment, trace) if isinstance(self._goal, acts.Shown) else ""
        if setback := ", and ".join(moved) or segment.fault(end) or missed:
            self._setbacks.append(setback)
        else:
            self._segments_done.append(segment)
            self._met += isinstance(self._goal, acts.Shown)
        self.verdict = self._go_on(end, checkpoint)

    def _go_on(self, world: Snapshot, checkpoint: Callable[[], None]) -> Verdict | None:
        """Choose the next segment: for the first goal that has come undone, or else for the next."""
        aims, goals = self._sequence.aims, self._sequence.goals
        while self._met < len(goals) and goals[self._met].holds(world):
            self._met += 1
        # The goal in hand counts too, since it may have taken an earlier one back.
        if (
            goal := first_unmet(goals[: self._met + 1], world) or next(iter(goals[self._met :]), None)
        ) is None:
            return Verdict(True, self._account(world))
        if not self._setbacks and self._met < len(goals):
            # The rehearsal has shown that what a chore undoes on the way is done again.
            goal = goals[self._met]
        self._segments_run += 1
        try:
            if len(self._setbacks) > MAX_SETBACKS or self._segments_run > SEGMENTS_A_GOAL * len(goals):
                raise RefusedError(f"the arm gave up, and {goal.found(world)}, but was to be {goal.wanted()}")
            while self._rehearsed and goals.index(self._rehearsed[0][0]) < goals.index(goal):
                self._rehearsed.popleft()
            self._goal = goal
            if self._rehearsed and self._rehearsed[0][0] is goal:
                segment = self._rehearsed.popleft()[1]
                if world.is_like(segment.start, _SAME_M, _SAME_RAD):
                    self._segment = segment
                    return None
            aim = next(aim for aim in aims if aim.goal is goal)
            self._segment, _ = self._sequence.rehearsal.next_segment(
                world, goal, aim.speed, aim.reserved, checkpoint
            )
        except RefusedError as error:
            return Verdict(False, f"{'; '.join(self._setbacks)}{', and then ' * bool(self._setbacks)}{error}")
        return None

    def _has_strayed(self, segment: Segment, world: Snapshot) -> bool:
        """Whether the object is neither where it was, nor with a gripper, nor where it is to be."""
        for name in segment.handled[:1]:
            body = world.bodies[name]
            reach_m = math.hypot(*body.size_m) / 2 + world.cell.arms["right"].gripper.widest_m
            at_hand = any(
                math.dist(tool.position_m, body.centre_m) < reach_m for tool in world.tools.values()
            )
            return (
                not at_hand
                and world.shift_m(segment.start, name) > UNDISTURBED_WITHIN_M
                and bool(segment.fault(world))
            )
        return False

    def _account(self, world: Snapshot) -> str:
        goals = self._sequence.goals
        facts = [
            goal.found(world)
            for goal in goals
            if isinstance(goal, acts.Shown) or goal in standing_goals(goals)
        ]
        facts += ["nothing had to move"] * (not self._segments_run)
        setbacks = [f"{setback}, so the arm planned again" for setback in self._setbacks]
        return "; ".join(
            dict.fromkeys([*facts, *chores(self._segments_done), *self._sequence.notes, *setbacks])
        )


def _knock(segment: Segment, trace: Sequence[Snapshot], name: str) -> str:
    """An object that creeps off with a gripper beside it was knocked. One that leaps was moved by someone."""
    worlds: list[Relations] = [segment.start, *trace]
    first = next(
        index
        for index, world in enumerate(worlds)
        if world.shift_m(segment.start, name) > UNDISTURBED_WITHIN_M
    )
    before, after, widest_m = (
        worlds[first - 1],
        worlds[first],
        trace[-1].cell.arms["right"].gripper.widest_m,
    )
    body = before.bodies[name]
    gap_m = min(
        np.linalg.norm((np.abs((tool.position_m - body.centre_m) @ body.rotation) - body.size_m / 2).clip(0))
        for tool in after.tools.values()
    )
    # A pile that loses its foot falls by itself.
    fell = any(after.shift_m(before, support) > 0.25 * widest_m for support in before.supports(name))
    if gap_m < 0.7 * widest_m and after.shift_m(before, name) < 0.25 * widest_m and not fell:
        return f"{name} was knocked {trace[-1].shift_m(segment.start, name) * 100:.1f} cm"
    return ""


def _missed_milestone(segment: Segment, trace: Sequence[Snapshot]) -> str:
    joints = np.array([world.joints for world in trace])
    for milestone in segment.milestones:
        if np.abs(joints - milestone.pose).max(axis=1).min() > _PASSED_WITHIN_RAD:
            return f"the arm missed the keyframe at {milestone.time_s:.1f} s ({milestone.label})"
    return ""
