"""What the arms at the table do about skills: their designs, their segments, and their rehearsal."""

import itertools
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from robolab_ros.brain import skills as skill
from robolab_ros.brain.designs import Design, check_members, design_of, sides_of
from robolab_ros.brain.sequence import Aim
from robolab_ros.brain.table import structures
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts, strokes
from robolab_ros.manipulation.goals import Goal, Resting
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.relations import RestWatch
from robolab_ros.manipulation.segments import Segment
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.planning_scene import PlanningScene
from robolab_ros.physics.runner import Runner
from robolab_ros.robots.model import ArmModel
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.drive import ArmsDrive

_DESIGNS_TRIED, _TICK_S, _LONGEST_SETTLING_S = 3, 0.06, 3.0
_PYRAMIDS = {3: 2, 6: 3, 10: 4}


class TableMotions:
    def __init__(self, solids: PlanningScene, models: Mapping[Side, ArmModel]) -> None:
        self._solids, self._models = solids, models
        self._runner = Runner(solids, ArmsDrive(ArmController(solids.cell)), _TICK_S)
        self.span_m = solids.cell.arms["right"].gripper.widest_m

    def designs(self, world: Snapshot, step: skill.Skill) -> Iterator[Design]:
        match step:
            case skill.Stack():
                upper = design_of(world, step).goals
                yield from structures.towers(world, step.objects[0], upper)
            case skill.Row() | skill.Wall() | skill.Pyramid():
                check_members(world, step.objects, step.skill)
                along = step.along if isinstance(step, skill.Row) else "any"
                yield from itertools.islice(structures.courses(world, _courses(step), along), _DESIGNS_TRIED)
            case skill.Grip():
                yield Design(tuple(acts.Fingers(side, step.closed) for side in sides_of(world, step.arm)))
            case skill.Gesture():
                yield Design((acts.Shown("right", step.name, step.times),))
            case skill.Home():
                yield Design(tuple(map(acts.AtHome, world.cell.arms)))
            case _:
                yield design_of(world, step)

    def segments(self, world: Snapshot, aim: Aim, checkpoint: Callable[[], None]) -> Iterator[Segment]:
        moves = Moves(world, self._models, aim.speed, aim.reserved, checkpoint)
        yield from _offers(moves, aim.goal)
        if moves.error:
            raise moves.error

    def rehearse(self, world: Snapshot, segment: Segment, checkpoint: Callable[[], None]) -> Snapshot:
        solids, goals, path = self._solids, self._runner.goals, segment.trajectory
        for name, body in world.bodies.items():
            solids.stand(name, body.pose)
        start = path.at(np.array([segment.rehearse_from_s]))[0]
        solids.pose_joints(world.joints if any(world.held.values()) else start)
        # Fingers that hold something are told to be closed, wherever they are.
        goals.start(JointSample(solids.time_s, path.joint_names, start, 0 * start, 0 * start))
        goals.steer(path.shifted(solids.time_s - segment.rehearse_from_s))
        self._runner.run(path.end_s - segment.rehearse_from_s, checkpoint)
        return self._settled(segment)

    def _settled(self, segment: Segment) -> Snapshot:
        """The world once it is at rest. What can roll may begin to very slowly."""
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
            if not moving:
                return end
            if solids.time_s > began_s + _LONGEST_SETTLING_S:
                raise RefusedError(f"{moving[0]} did not come to rest")
            self._runner.tick()


def _courses(step: skill.Row | skill.Wall | skill.Pyramid) -> list[tuple[str, ...]]:
    """Its objects, course by course from the bottom."""
    lengths = [count := len(step.objects)]
    if isinstance(step, skill.Wall):
        if count % step.courses or count < 2 * step.courses:
            raise RefusedError(f"{count} objects do not make {step.courses} equal courses of two or more")
        lengths = [count // step.courses] * step.courses
    elif isinstance(step, skill.Pyramid):
        if count not in _PYRAMIDS:
            raise RefusedError(f"a pyramid takes 3, 6 or 10 objects, not {count}")
        lengths = list(range(_PYRAMIDS[count], 0, -1))
    names = iter(step.objects)
    return [tuple(itertools.islice(names, length)) for length in lengths]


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
