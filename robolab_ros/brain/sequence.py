"""A task as it is being composed: its goals so far, and the rehearsed segments that meet them.

    skills ─► goals ─► segments ─► joint trajectory

A skill becomes goals, such as "red_block is in the tray". A segment, such as a pick, is a motion towards a
goal, planned from the world as it is then. The same loop picks the segments in rehearsal and in the real run.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, Protocol, Self

from typing_extensions import TypeVar

from robolab_ros.brain.designs import Design
from robolab_ros.brain.skills import Skill, Speed
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import Across, Goal, On
from robolab_ros.manipulation.planner import SEGMENTS_A_GOAL, no_way
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.segments import Milestone, Segment, chores

W = TypeVar("W", bound=Relations, default=Relations)
Checkpoint = Callable[[int, int], None]
"""It is called often, with how many of the goals so far have been rehearsed. It may raise CancelledError."""

MAX_MOTION_S = 300.0
UNDISTURBED_WITHIN_M = 0.006

_SEGMENTS_TRIED = 3


@dataclass(frozen=True, eq=False)
class Aim:
    """A goal, with how it is to be gone about."""

    goal: Goal
    speed: float = 1.0
    reserved: tuple[MeasuredObject, ...] = ()
    """The places that later goals need."""
    step: Skill | None = None
    """None for a claim: the words asked for it, and the skills only happen to meet it."""


class _RehearsalError(RefusedError):
    """The planner had a way, and physics refuted it."""


class Motions(Protocol[W]):
    """What a robot does about skills. Each method raises RefusedError, with the reason."""

    span_m: float
    """The widest gap between its fingers."""

    def designs(self, world: W, step: Skill) -> Iterator[Design]:
        """The ways to do a skill, the best first."""

    def segments(self, world: W, aim: Aim, checkpoint: Callable[[], None]) -> Iterator[Segment]:
        """The motions that could come next on the way to a goal, the best first."""

    def rehearse(self, world: W, segment: Segment, checkpoint: Callable[[], None]) -> W:
        """The world that the segment leaves in a second simulation, once that is at rest."""


def disturbed(segment: Segment, world: Relations) -> list[str]:
    """The objects that have moved, though the segment was not to move them. A ball may roll in its bin."""

    def rolls_about(name: str) -> bool:
        around = segment.start.container_of(name)
        return bool(around and segment.start.bodies[name].rolls and world.container_of(name) == around)

    return [
        name
        for name in segment.start.bodies
        if name not in segment.handled
        and not segment.start.holder(name)
        and world.shift_m(segment.start, name) > UNDISTURBED_WITHIN_M
        and not rolls_about(name)
    ]


def next_segment(
    motions: Motions[W], world: W, aim: Aim, checkpoint: Callable[[], None]
) -> tuple[Segment, W]:
    """The first segment that works in rehearsal, and the world that it left. Raises RefusedError."""
    return next(_working_segments(motions, world, aim, checkpoint))


def _working_segments(
    motions: Motions[W], world: W, aim: Aim, checkpoint: Callable[[], None]
) -> Iterator[tuple[Segment, W]]:
    """Each with the world that it left. When there are no more, it raises the first that went wrong."""
    errors: list[RefusedError] = []
    try:
        for segment in itertools.islice(motions.segments(world, aim, checkpoint), _SEGMENTS_TRIED):
            try:
                yield segment, _rehearsed(motions, world, segment, checkpoint)
            except RefusedError as error:
                errors.append(_RehearsalError(f"in rehearsal, {error}"))
    except RefusedError as error:
        errors.append(error)
    raise errors[0] if errors else no_way(aim.goal)


def _rehearsed(motions: Motions[W], world: W, segment: Segment, checkpoint: Callable[[], None]) -> W:
    end = motions.rehearse(world, segment, checkpoint)
    if fault := segment.fault(end):
        raise RefusedError(fault)
    if knocked := disturbed(segment, end):
        raise RefusedError(f"{knocked[0]} was knocked {end.shift_m(world, knocked[0]) * 100:.1f} cm")
    return end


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


def first_unmet(goals: Sequence[Goal], world: Relations) -> Goal | None:
    lasting = (goal for goal in standing_goals(goals) if not isinstance(goal, acts.Shown))
    return next((goal for goal in lasting if not goal.holds(world)), None)


@dataclass(frozen=True, eq=False)
class MotionSequence(Generic[W]):
    """`applied` returns a longer sequence and leaves this one as it is, so a dead end costs no undoing."""

    motions: Motions[W]
    start: W
    world: W
    """As the rehearsal so far leaves it."""
    checkpoint: Checkpoint
    steps: tuple[Skill, ...] = ()
    aims: tuple[Aim, ...] = ()
    segments: tuple[tuple[Goal, Segment], ...] = ()
    notes: tuple[str, ...] = ()
    speed: float = 1.0
    chosen: tuple[str, ...] = ()
    """The objects that the words left to the planner, as "a block" does."""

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
    def picked_from(self) -> Mapping[str, Relations]:
        """Each object that is handled, and the world before that."""
        return {
            name: segment.start
            for _, segment in reversed(self.segments)
            for name in reversed(segment.handled)
            if not self.start.holder(name)
        }

    def remarking(self, remark: str) -> Self:
        return replace(self, notes=(*self.notes, remark))

    def claiming(self, *claims: Goal) -> Self:
        """With what the words asked for, beyond what the steps say. Raises RefusedError unless it is so."""
        for claim in claims:
            self._require(claim)
        return replace(self, aims=(*self.aims, *map(Aim, claims)))

    def applied(self, step: Skill) -> Self:
        """Raises RefusedError, also if the step would undo what an earlier one did."""
        # A copy, so that a step that is given twice can be told from one step with two goals.
        longer, errors = replace(self, steps=(*self.steps, step.model_copy())), []
        if isinstance(step, Speed):
            return replace(longer, speed=step.fraction)
        for design in self.motions.designs(self.world, step):
            try:
                return longer._built(design)
            except RefusedError as error:
                errors.append(error)
        raise errors[0]

    def _require(self, goal: Goal) -> None:
        if fault := goal.fault(self.world):
            raise RefusedError(f"that would not end as asked: {'; '.join([fault, *self.remarks])}")

    def _built(self, design: Design) -> Self:
        sequence = self.remarking(design.remark) if design.remark else self
        for goal in design.goals:
            checkpoint = partial(self.checkpoint, len(sequence.aims), len(self.aims) + len(design.goals))
            try:
                sequence = sequence._meeting(
                    Aim(goal, self.speed, design.reserved, self.steps[-1]), checkpoint
                )
            except RefusedError as error:
                met = design.goals[: len(sequence.aims) - len(self.aims)]
                placed = {name for each in met for name in (each.subject, *each.anchors)}
                raise RefusedError(
                    str(error) + f"; the first {len(placed)} could be placed" * (len(placed) > 2)
                ) from None
            if broken := first_unmet(sequence.goals, sequence.world):
                sequence._require(broken)
            if sequence.duration_s > MAX_MOTION_S:
                raise RefusedError(
                    f"the motion would take more than {MAX_MOTION_S:.0f} s; ask for it in parts"
                )
        return sequence

    def _meeting(self, aim: Aim, checkpoint: Callable[[], None]) -> Self:
        segments, world = self._way(aim, checkpoint, [], self.world)
        return replace(
            self,
            world=world,
            aims=(*self.aims, aim),
            segments=(*self.segments, *((aim.goal, segment) for segment in segments)),
        )

    def _way(
        self, aim: Aim, checkpoint: Callable[[], None], done: list[Segment], world: W
    ) -> tuple[list[Segment], W]:
        """The segments that meet the goal, beginning with those that are `done`, and the world after them."""
        if aim.goal.holds(world) or (done and isinstance(aim.goal, acts.Shown)):
            return done, world
        # The same chore twice means that the segments go round in a circle.
        if len(done) == SEGMENTS_A_GOAL or len(set(chores(done))) < len(chores(done)) - 1:
            raise no_way(aim.goal)
        options = _working_segments(self.motions, world, aim, checkpoint)
        segment, after = next(options)
        try:
            return self._way(aim, checkpoint, [*done, segment], after)
        except _RehearsalError as error:
            # A grasp that lifts a thing may still not let go of it, as when a finger catches in a loop.
            while after.holder(aim.goal.subject):
                try:
                    segment, after = next(options)
                except RefusedError:
                    break
                with suppress(RefusedError):
                    return self._way(aim, checkpoint, [*done, segment], after)
            raise RefusedError(str(error)) from None
