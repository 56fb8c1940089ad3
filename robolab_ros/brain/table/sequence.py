"""A task as it is being composed: its goals so far, the rehearsed segments that meet them, and the world they
leave."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from robolab_ros.arrays import Floats
from robolab_ros.brain.plan import Speed
from robolab_ros.brain.table.designs import designs
from robolab_ros.brain.table.rehearsal import Rehearsal
from robolab_ros.brain.table.skills import TableStep
from robolab_ros.brain.table.structures import Design
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import Across, Goal, On
from robolab_ros.manipulation.segments import Milestone, Segment, chores
from robolab_ros.manipulation.snapshot import Snapshot

MAX_MOTION_S = 300.0
SEGMENTS_A_GOAL = 24

_DESIGNS_TRIED = 3


@dataclass(frozen=True, eq=False)
class Aim:
    """A goal, with how it is to be gone about."""

    goal: Goal
    speed: float
    reserved: tuple[MeasuredObject, ...]


def standing_goals(goals: Sequence[Goal]) -> list[Goal]:
    """Those of a task's goals so far that no later one has taken back."""

    def is_overruled(goal: Goal, later: Goal) -> bool:
        if not goal.subject:
            return bool(later.subject) or (type(later) is type(goal)) <= (
                vars(later).get("side") == vars(goal).get("side")
            )
        if isinstance(goal, acts.Held):
            return bool(later.subject) or (isinstance(later, acts.Fingers) and not later.closed)
        # To carry off what something was put on would undo that, and is refused unless it is only a pick.
        frees = isinstance(later, acts.Held | acts.Pushed) or not isinstance(goal, On | Across)
        return later.subject == goal.subject or (frees and later.subject in goal.anchors)

    return [
        goal
        for index, goal in enumerate(goals)
        if not any(is_overruled(goal, later) for later in goals[index + 1 :])
    ]


def first_unmet(goals: Sequence[Goal], world: Snapshot) -> Goal | None:
    lasting = (goal for goal in standing_goals(goals) if not isinstance(goal, acts.Shown))
    return next((goal for goal in lasting if not goal.holds(world)), None)


@dataclass(frozen=True, eq=False)
class TableSequence:
    """`applied` returns a longer sequence and leaves this one as it is, so a dead end costs no undoing."""

    rehearsal: Rehearsal
    start: Snapshot
    world: Snapshot
    aims: tuple[Aim, ...] = ()
    segments: tuple[tuple[Goal, Segment], ...] = ()
    notes: tuple[str, ...] = ()
    speed: float = 1.0

    @property
    def goals(self) -> list[Goal]:
        return [aim.goal for aim in self.aims]

    @property
    def duration_s(self) -> float:
        return sum(segment.trajectory.end_s for _, segment in self.segments)

    @property
    def milestones(self) -> tuple[Milestone, ...]:
        starts_s = itertools.accumulate(
            (segment.trajectory.end_s for _, segment in self.segments), initial=0.0
        )
        return tuple(
            replace(each, time_s=start_s + each.time_s)
            for start_s, (_, segment) in zip(starts_s, self.segments, strict=False)
            for each in segment.milestones
        )

    @property
    def remarks(self) -> tuple[str, ...]:
        """What is done without having been asked for."""
        return tuple(dict.fromkeys([*chores([segment for _, segment in self.segments]), *self.notes]))

    @property
    def picked_from(self) -> Mapping[str, Floats]:
        """Each object that is handled, and where it stood before."""
        return {
            name: segment.start.placing(name)
            for _, segment in reversed(self.segments)
            for name in segment.handled[:1]
            if not self.start.holder(name)
        }

    def remarking(self, remark: str) -> "TableSequence":
        return replace(self, notes=(*self.notes, remark))

    def applied(self, step: TableStep, checkpoint: Callable[[], None]) -> "TableSequence":
        """Raises RefusedError, also if the step would undo what an earlier one did."""
        if isinstance(step, Speed):
            return replace(self, speed=step.fraction)
        errors = []
        for design in itertools.islice(designs(self.world, step), _DESIGNS_TRIED):
            try:
                return self._built(design, checkpoint)
            except RefusedError as error:
                errors.append(error)
        raise errors[0]

    def _built(self, design: Design, checkpoint: Callable[[], None]) -> "TableSequence":
        sequence = self.remarking(design.remark) if design.remark else self
        for goal in design.goals:
            sequence = sequence._meeting(Aim(goal, self.speed, design.reserved), checkpoint)
            if broken := first_unmet(sequence.goals, sequence.world):
                said = "; ".join([broken.fault(sequence.world), *sequence.remarks])
                raise RefusedError(f"that would not end as asked: {said}")
            if sequence.duration_s > MAX_MOTION_S:
                raise RefusedError(
                    f"the motion would take more than {MAX_MOTION_S:.0f} s; ask for it in parts"
                )
        return sequence

    def _meeting(self, aim: Aim, checkpoint: Callable[[], None]) -> "TableSequence":
        world, goal, segments = self.world, aim.goal, list[Segment]()
        while not (goal.holds(world) or (segments and isinstance(goal, acts.Shown))):
            # The same chore twice means that the segments go round in a circle.
            if len(segments) == SEGMENTS_A_GOAL or len(set(chores(segments))) < len(chores(segments)) - 1:
                raise RefusedError(f"no way was found for {goal.subject} to be {goal.wanted()}")
            segment, world = self.rehearsal.next_segment(world, goal, aim.speed, aim.reserved, checkpoint)
            segments.append(segment)
        return replace(
            self,
            world=world,
            aims=(*self.aims, aim),
            segments=(*self.segments, *((goal, segment) for segment in segments)),
        )
