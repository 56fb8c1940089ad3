"""What the arms at the table do about skills: their designs, their segments, and their rehearsal."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from robolab_ros.arrays import Floats
from robolab_ros.brain import skills as skill
from robolab_ros.brain.designs import Design, check_members, design_of, sides_of, with_openings
from robolab_ros.brain.sequence import Aim
from robolab_ros.brain.table import structures
from robolab_ros.brain.table.rehearsal import Rehearsal
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.goals import PLACED_WITHIN_M, At, Beside, Between, Goal, In, Midway, Resting
from robolab_ros.manipulation.grasps import Purpose, prepare_grasps
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.planner import offers
from robolab_ros.manipulation.pouring import Poured
from robolab_ros.manipulation.reach import ArmReach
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
                yield from with_openings(world, design := design_of(world, step))
                with suppress(RefusedError):
                    yield from self._by_pushing(world, design.goals[-1])
                    yield from _by_pouring(world, design.goals[-1])

    def segments(self, world: Snapshot, aim: Aim, checkpoint: Callable[[], None]) -> Iterator[Segment]:
        return offers(Moves(world, self._models, aim.speed, aim.reserved, checkpoint), aim.goal)

    def rehearse(self, world: Snapshot, segment: Segment, checkpoint: Callable[[], None]) -> Snapshot:
        return self._rehearsal.run(world, segment, checkpoint)

    def _by_pushing(self, world: Snapshot, goal: Goal) -> Iterator[Design]:
        """For a tray, and for what the fingers cannot get round, such as a flat plate."""
        if not (isinstance(goal, At | Beside | Between) and world.is_on_table(name := goal.subject)):
            return
        reach, body = ArmReach(world, "right", self._models), world.body(name)
        with suppress(RefusedError):
            if body.kind != "container" and any(reach.grasps(body, Purpose(carried=False), alone=True)):
                return
        for place_m in push_targets(world, goal):
            pushed = acts.Pushed(name, place_m, PLACED_WITHIN_M)
            yield Design((pushed, goal), remark=f"{name} could not be lifted, so it was pushed")


def _by_pouring(world: Snapshot, goal: Goal) -> Iterator[Design]:
    """For what lies alone in a cup, out of the fingers' reach."""
    if not (isinstance(goal, In) and (source := world.container_of(name := goal.subject))):
        return
    if world.contents(source) == [name] and world.body(source).kind == "mesh":
        remark = f"{name} could not be lifted out of {source}, so it was poured"
        yield from with_openings(world, Design((Poured.of(world, source, goal.container), goal), (), remark))


def push_targets(world: Snapshot, goal: Resting) -> Iterator[Floats]:
    """A goal's poses come in fours, which differ only in their yaw."""
    poses = goal.poses(world, world.body(goal.subject), ())
    return (placed.centre_m[:2] for placed in itertools.islice(poses, 0, 16, 4))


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
