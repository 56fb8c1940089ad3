"""What the crate arm does about skills: its designs, the next segment towards a goal, and its rehearsal."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain import skills as skill
from robolab_ros.brain.crates import gestures
from robolab_ros.brain.crates.script import CrateScript, lifted, set_down
from robolab_ros.brain.crates.skills import MAX_TOWER, Keyframes
from robolab_ros.brain.crates.world import INNER_RING_M, CrateWorld, free_spots, level_of
from robolab_ros.brain.designs import Design, design_of, sides_of
from robolab_ros.brain.embodiment import LOOK_S, Rig
from robolab_ros.brain.sequence import Aim
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.goals import At, Free, Goal, On
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.segments import Segment
from robolab_ros.models.arm import GRIP_FORCE_N, HOME, JOINTS
from robolab_ros.models.crates import CRATE_SIDE_M
from robolab_ros.physics.arm import ArmSimulation
from robolab_ros.physics.runner import Runner
from robolab_ros.robots.crate_arm.controller import CrateArmController, CrateArmDrive
from robolab_ros.robots.crate_arm.kinematics import pose_at
from robolab_ros.text import point_text

_SPOTS_TRIED = 6
_WIDE_OPEN_RAD = 0.5
# After its last keyframe, the springs catch up and whatever is going to fall has fallen.
_WATCH_AFTER_S = 0.4


@dataclass(frozen=True)
class Gestured(acts.Shown):
    """The arm passes these keyframes."""

    figure: Keyframes

    def found(self, world: Relations) -> str:
        return gestures.done(self.figure)


class CrateRig(Rig[CrateWorld]):
    def __init__(self, layout: int = 0, grip_force_n: float = GRIP_FORCE_N) -> None:
        self._room = room = ArmSimulation(layout, grip_force_n)
        runner = Runner(room, CrateArmDrive(CrateArmController()), LOOK_S)
        super().__init__(
            runner, lambda: CrateWorld.measured(room.joint_sample(), room.objects()), self._reset
        )

    def restore(self, world: CrateWorld) -> None:
        self._room.restore(world.joints, list(world.objects.values()))
        self.runner.restart()

    def _reset(self) -> None:
        self._room.reset()
        self.runner.restart()


class CrateMotions:
    span_m = CRATE_SIDE_M

    def __init__(self, rig: CrateRig) -> None:
        self._rig = rig

    def designs(self, world: CrateWorld, step: skill.Skill) -> Iterator[Design]:
        match step:
            case Keyframes():
                yield _posed(step)
            case skill.Home():
                yield _posed(gestures.pose("go home", **dict(zip(JOINTS, HOME, strict=True))))
            case skill.Grip():
                sides_of(world, step.arm)
                opening_rad, name = (
                    (0.0, "close the jaws") if step.closed else (_WIDE_OPEN_RAD, "open the jaws")
                )
                if world.load and not step.closed:
                    yield Design((Free(world.load, world.gripper_m[:2], ground=world.ground),))
                else:
                    yield _posed(gestures.pose(name, left_finger=opening_rad, right_finger=-opening_rad))
            case skill.Turn():
                raise RefusedError(f"this arm has no wrist roll, so it cannot turn {step.object}")
            case skill.Tower():
                yield from _towers(world, step)
            case _:
                yield design_of(world, step)

    def segments(self, world: CrateWorld, aim: Aim, checkpoint: Callable[[], None]) -> Iterator[Segment]:
        goal, script = aim.goal, CrateScript.starting(world, aim.speed)
        match goal:
            case Gestured():
                yield script.gestured(goal.figure).segment()
            case acts.ToolAt():
                pose = pose_at(goal.point_m, script.pose, may_tilt=True)
                yield script.travelled(pose, f"Move to {point_text(goal.point_m)}").segment()
            case acts.Held() | At() | Free() | On():
                yield from _handling(script, goal)
            case _:
                raise RefusedError(goal.fault(world))

    def rehearse(self, world: CrateWorld, segment: Segment, checkpoint: Callable[[], None]) -> CrateWorld:
        self._rig.restore(world)
        self._rig.follow(segment.trajectory)
        self._rig.runner.run(segment.trajectory.end_s + _WATCH_AFTER_S, checkpoint)
        return self._rig.world()


def _posed(figure: Keyframes) -> Design:
    return Design((Gestured("right", figure.name, 1, figure),))


def _towers(world: CrateWorld, step: skill.Tower) -> Iterator[Design]:
    upper, first = design_of(world, step), step.objects[0]
    if len(step.objects) > MAX_TOWER:
        raise RefusedError(
            f"a stack of {len(step.objects)} is too tall: the arm builds no higher than {MAX_TOWER} crates"
        )
    yield upper
    # The arm reaches highest on the inner ring, and a tower elsewhere may no longer be in its own way.
    inner = [
        spot for spot in free_spots(world, world.position(first)) if math.hypot(*spot) < INNER_RING_M + 0.01
    ]
    for spot_m in inner[:_SPOTS_TRIED]:
        yield Design(
            (At(first, spot_m), *upper.goals), (), f"{first} was moved to where the tower can be built"
        )


def _handling(script: CrateScript, goal: Goal) -> Iterator[Segment]:
    """Free the jaws, uncover the crate and its place, lift the crate, and set it down."""
    world, name = script.world, goal.subject
    covers = world.above(name)
    blockers = goal.blockers(world) if isinstance(goal, On) else []
    if world.load and (world.load != name or blockers):
        reserved_m = [world.position(name), *([goal.place_m] if isinstance(goal, At) else [])]
        spots_m = free_spots(world, world.gripper_m, reserved_m)
        yield from _onto_floor(script, spots_m, f"{world.load} was set aside to free the gripper")
    elif covers or blockers:
        top, buried = (
            world.pile_at(world.position((covers or blockers)[-1]))[-1],
            name if covers else goal.anchors[0],
        )
        yield lifted(script, top).segment(f"{top} was set aside to uncover {buried}")
    elif isinstance(goal, At | On):
        # What cannot be set there is refused before it is lifted.
        centre_m, where = _place(world, goal)
        yield (set_down(script, centre_m, where) if world.load else lifted(script, name)).segment()
    elif isinstance(goal, Free) and world.load:
        spots_m = [] if world.pile_at(goal.near_m) else [goal.near_m]
        spots_m += [
            at for at in free_spots(world, goal.near_m) if math.dist(at, goal.near_m) <= goal.within_m
        ]
        yield from _onto_floor(script, spots_m, within=goal.wanted().removeprefix("on the floor"))
    else:
        yield lifted(script, name).segment()


def _place(world: CrateWorld, goal: At | On) -> tuple[Floats, str]:
    """The crate's centre there, and the place in words."""
    name = goal.subject
    if isinstance(goal, On):
        centre_m, where = world.position(goal.support) + np.array([0, 0, CRATE_SIDE_M]), goal.wanted()
    else:
        centre_m = np.append(goal.place_m, (goal.level_m or 0.0) + CRATE_SIDE_M / 2)
        where = f"down at {point_text(goal.place_m)}"
    others = [each for each in world.pile_at(centre_m)[level_of(centre_m[2]) :] if each != name]
    try:
        if others:
            raise RefusedError(f"{others[0]} is there")
        if level_of(centre_m[2]) >= MAX_TOWER:
            raise RefusedError(f"the arm builds no higher than {MAX_TOWER} crates")
        pose_at(centre_m, world.joints)
    except RefusedError as error:
        raise RefusedError(f"{name} cannot be set {where}: {error}") from None
    return centre_m, where


def _onto_floor(
    script: CrateScript, spots_m: Sequence[Floats], remark: str = "", within: str = ""
) -> Iterator[Segment]:
    errors = []
    for spot_m in spots_m[: _SPOTS_TRIED + 1]:
        try:
            down = set_down(script, np.append(spot_m, CRATE_SIDE_M / 2), f"down at {point_text(spot_m)}")
        except RefusedError as error:
            errors.append(error)
        else:
            yield down.segment(remark)
    raise errors[-1] if errors and len(spots_m) > 1 else RefusedError(f"there is no free floor{within}")
