"""Finding a segment that works: each that `Moves` offers is tried in a second simulation, and judged."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts, strokes
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import Goal, Resting
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.relations import Relations, RestWatch
from robolab_ros.manipulation.segments import Segment
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.physics.planning_scene import PlanningScene
from robolab_ros.robots.model import ArmModel

UNDISTURBED_WITHIN_M = 0.006
WATCH_AFTER_S = 0.2

_SEGMENTS_TRIED, _CHUNK_STEPS, _LONGEST_SETTLING_S = 3, 48, 3.0


def disturbed(segment: Segment, world: Snapshot) -> list[str]:
    """The objects that have moved, though the segment was not to move them."""
    return [
        name
        for name in world.bodies
        if name not in segment.handled
        and not segment.start.holder(name)
        and world.shift_m(segment.start, name) > UNDISTURBED_WITHIN_M
    ]


class Rehearsal:
    def __init__(self, solids: PlanningScene, models: Mapping[Side, ArmModel]) -> None:
        self._solids, self._models = solids, models

    def next_segment(
        self,
        world: Snapshot,
        goal: Goal,
        speed: float,
        reserved: Sequence[MeasuredObject],
        checkpoint: Callable[[], None],
    ) -> tuple[Segment, Snapshot]:
        """The segment, and the world that it left in rehearsal. Raises RefusedError."""
        moves, fault = Moves(world, self._models, speed, reserved, checkpoint), ""
        self._set_out(world)
        try:
            for segment in itertools.islice(_offers(moves, goal), _SEGMENTS_TRIED):
                self._run(segment, checkpoint)
                end, moving = self._settled(segment)
                knocked = [
                    f"{name} was knocked {end.shift_m(world, name) * 100:.1f} cm"
                    for name in disturbed(segment, end)
                ]
                restless = [f"{name} did not come to rest" for name in moving]
                if not (found := segment.fault(end) or next(iter(knocked + restless), "")):
                    return segment, end
                fault = fault or f"in rehearsal, {found}"
                self._set_out(world)
        except RefusedError as error:
            raise RefusedError(fault or str(error)) from None
        raise RefusedError(
            fault or str(moves.error or f"no way was found for {goal.subject} to be {goal.wanted()}")
        )

    def _set_out(self, world: Relations) -> None:
        for name, body in world.bodies.items():
            self._solids.stand(name, body.pose)

    def _run(self, segment: Segment, checkpoint: Callable[[], None]) -> None:
        """The drives get the path itself. Its speeds are within what the controller passes unchanged."""
        solids, world = self._solids, segment.start
        self._set_out(world)
        holds = any(world.held.values())
        solids.pose_joints(world.joints if holds else segment.essence.positions[0])
        solids.feed(segment.essence.shifted(solids.time_s + solids.step_s))
        end_s = solids.time_s + segment.essence.end_s
        while solids.time_s < end_s:
            checkpoint()
            solids.advance(min(_CHUNK_STEPS, math.ceil((end_s - solids.time_s) / solids.step_s)))

    def _settled(self, segment: Segment) -> tuple[Snapshot, list[str]]:
        """The world once it is at rest, or else what still moves. What can roll may begin to very slowly."""
        solids, watch, began_s = self._solids, RestWatch(), self._solids.time_s
        while True:
            end = Snapshot.measured(
                solids.cell, solids.spec, self._models, solids.joint_sample(), solids.objects()
            )
            watch.see(end)
            moving = [
                name
                for name, body in end.standing.items()
                if not solids.is_at_rest(name)
                or (body.rolls and name in segment.handled and name in watch.moving)
            ]
            if not moving or solids.time_s > began_s + _LONGEST_SETTLING_S:
                return end, moving
            solids.advance(_CHUNK_STEPS // 4)


def _offers(moves: Moves, goal: Goal) -> Iterator[Segment]:
    if goal.subject and moves.world.has_fallen(goal.subject):
        raise RefusedError(moves.world.whereabouts(goal.subject))
    match goal:
        case Resting():
            return moves.put(goal)
        case acts.Held():
            return moves.hold(goal)
        case acts.Pushed():
            return strokes.push(moves, goal)
        case acts.ToolAt():
            return strokes.go_to(moves, goal)
        case acts.AtHome():
            return strokes.go_home(moves, goal)
        case acts.Fingers():
            return strokes.move_fingers(moves, goal)
    assert isinstance(goal, acts.Shown)
    return strokes.show(moves, goal)
