"""What the arms at the table do about skills: their designs, their segments, and their rehearsal."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from robolab_ros.brain import skills as skill
from robolab_ros.brain.designs import Design, check_members, design_of, sides_of, with_openings
from robolab_ros.brain.sequence import Aim
from robolab_ros.brain.table import structures
from robolab_ros.brain.table.rehearsal import Rehearsal
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.goals import Midway
from robolab_ros.manipulation.grasps import prepare_grasps
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.planner import offers
from robolab_ros.manipulation.segments import Segment
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.physics.planning_scene import PlanningScene
from robolab_ros.robots.model import ArmModel

_DESIGNS_TRIED = 3
_PYRAMIDS = {3: 2, 6: 3, 10: 4}


class TableMotions:
    def __init__(self, solids: PlanningScene, models: Mapping[Side, ArmModel]) -> None:
        self._models, self._rehearsal = models, Rehearsal(solids, models)
        for model in models.values():
            prepare_grasps(model)
        self.span_m = solids.cell.arms["right"].gripper.widest_m

    def designs(self, world: Snapshot, step: skill.Skill) -> Iterator[Design]:
        match step:
            case skill.Tower():
                moves = Moves(world, self._models, 1.0, (), lambda: None)
                yield from structures.towers(moves, step.objects, design_of(world, step))
            case skill.Row() | skill.Wall() | skill.Pyramid():
                check_members(world, step.objects, step.skill)
                along = step.along if isinstance(step, skill.Row) else "any"
                yield from itertools.islice(structures.courses(world, _courses(step), along), _DESIGNS_TRIED)
            case skill.PlaceBetween():
                anywhere = design_of(world, step)
                yield Design((Midway(step.object, step.first, step.second),))
                yield replace(anywhere, remark=f"{step.object} could not be set exactly halfway")
            case skill.Grip():
                yield Design(tuple(acts.Fingers(side, step.closed) for side in sides_of(world, step.arm)))
            case skill.Gesture():
                yield Design((acts.Shown("right", step.name, step.times),))
            case skill.Home():
                yield Design(tuple(map(acts.AtHome, world.cell.arms)))
            case _:
                yield from with_openings(world, design_of(world, step))

    def segments(self, world: Snapshot, aim: Aim, checkpoint: Callable[[], None]) -> Iterator[Segment]:
        return offers(Moves(world, self._models, aim.speed, aim.reserved, checkpoint), aim.goal)

    def rehearse(self, world: Snapshot, segment: Segment, checkpoint: Callable[[], None]) -> Snapshot:
        return self._rehearsal.run(world, segment, checkpoint)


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
