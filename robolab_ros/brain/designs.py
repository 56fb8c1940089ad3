"""Each skill as goals, for any robot. A new skill is a class in `skills`, and a case here."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from robolab_ros.brain import skills as skill
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts, goals
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.joints import measured_joints
from robolab_ros.manipulation.opening import Opened
from robolab_ros.manipulation.pouring import Poured
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.turning import Posed, Stood
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose
from robolab_ros.text import listed

_AJAR, _WIDE_OPEN = 0.3, 0.85


@dataclass(frozen=True)
class Design:
    """The goals of one way to do a skill, in order, and the ground that they need."""

    goals: tuple[Goal, ...]
    reserved: tuple[MeasuredObject, ...] = ()
    remark: str = ""


def design_of(world: Relations, step: skill.Skill) -> Design:
    """For the skills that every robot does in the same way. Raises RefusedError."""
    wanted = tuple(_goals(world, step))
    for goal in wanted:
        for name in goal.anchors:
            world.body(name)
        if len({goal.subject, *goal.anchors}) <= len(goal.anchors):
            raise RefusedError(f"{goal.subject} cannot be put {goal.wanted()}: an object is named twice")
    return Design(wanted)


def check_members(world: Relations, names: Sequence[str], what: str) -> None:
    if len(set(names)) != len(names) or len(names) < 2:
        raise RefusedError(f"a {what} needs two or more different objects")
    for name in names:
        world.body(name)


def sides_of(world: Relations, arm: str) -> tuple[Side, ...]:
    if not (sides := tuple(side for side in world.held if arm in (side, "any"))):
        raise RefusedError(f"there is no {arm} arm: the only arm is `right`")
    return sides


def receptacle(world: Relations, name: str) -> str:
    """What is put "in the chest" goes in its drawer, if it has just one."""
    links = (world.body(joint.link) for joint in measured_joints(world, name))
    drawers = [link.name for link in links if link.is_vessel]
    return drawers[0] if len(drawers) == 1 else name


def with_openings(world: Relations, design: Design) -> Iterator[Design]:
    """The ways to do it, if a drawer or a lid is in the way: as that is, unless it is shut, and opened."""
    containers = [goal.container for goal in design.goals if isinstance(goal, goals.In)]
    containers += [goal.target for goal in design.goals if isinstance(goal, Poured)]
    handled = (goal.subject for goal in design.goals if goal.subject and not isinstance(goal, Opened))
    containers += filter(None, map(world.container_of, handled))
    each = (measured_joints(world, name) for name in containers)
    shares = {joints[0].link: joints[0].share for joints in each if len(joints) == 1 and joints[0].ends}
    if all(share > _AJAR for share in shares.values()) or all(goal.holds(world) for goal in design.goals):
        yield design
    if shut := [link for link, share in shares.items() if share < _WIDE_OPEN]:
        first = tuple(Opened.of(world, link) for link in shut)
        remarks = filter(None, (f"{listed(shut)} was opened first", design.remark))
        yield replace(design, goals=first + design.goals, remark="; ".join(remarks))


def _turned(orientation: Sequence[float]) -> Pose:
    """Raises RefusedError for what is no rotation."""
    x, y, z, w = orientation
    return Pose((0.0, 0.0, 0.0), (x, y, z, w))


def _goals(world: Relations, step: skill.Skill) -> Iterator[Goal]:
    match step:
        case skill.MoveTo():
            carrying = tuple(side for side in sides_of(world, step.arm) if world.held[side])
            point_m = np.array([step.x_m, step.y_m, step.z_m])
            turned = _turned(step.orientation).orientation if step.orientation else None
            yield acts.ToolAt(carrying or sides_of(world, step.arm), point_m, turned)
        case skill.Tower():
            check_members(world, step.objects, "stack")
            yield from (goals.On(name, support) for support, name in pairwise(step.objects))
        case skill.ObjectSkill():
            yield from _object_goals(world, step)


def _object_goals(world: Relations, step: skill.ObjectSkill) -> Iterator[Goal]:
    body = world.body(name := step.object)
    here_m = body.centre_m[:2]
    match step:
        case skill.Pick():
            yield acts.Held(name, None if step.arm == "any" else sides_of(world, step.arm)[0])
        case skill.HandOver():
            if len(world.held) == 1:
                raise RefusedError("a hand-over needs two arms, and there is one")
            if not world.holder(name):
                yield acts.Passable(name, "left" if step.to == "right" else "right")
            yield acts.Held(name, step.to)
        case skill.Place() if step.within_m:
            if step.yaw_deg is not None or step.orientation:
                raise RefusedError("a yaw or an orientation needs an exact place: give a within_m of 0")
            yield goals.Free(name, np.array([step.x_m, step.y_m]), step.within_m, ground=world.ground)
        case skill.Place() if step.orientation:
            if step.yaw_deg is not None:
                raise RefusedError("an orientation includes the yaw: give one of the two")
            yield Posed(name, np.array([step.x_m, step.y_m]), _turned(step.orientation).rotation)
        case skill.Place():
            yaw_rad = None if step.yaw_deg is None else math.radians(step.yaw_deg)
            yield goals.At(name, np.array([step.x_m, step.y_m]), yaw_rad)
        case skill.PutDown():
            yield goals.Free(name, here_m, ground=world.ground)
        case skill.PlaceOn():
            yield goals.In(name, step.on) if world.body(step.on).is_vessel else goals.On(name, step.on)
        case skill.PlaceIn():
            yield goals.In(name, receptacle(world, step.container))
        case skill.PlaceBeside():
            yield goals.Beside(name, step.beside, step.side, step.gap_m)
        case skill.PlaceBetween():
            yield goals.Between(name, step.first, step.second)
        case skill.PlaceAcross():
            yield goals.Across(name, step.first, step.second)
        case skill.MoveBy():
            yield goals.At(name, here_m + np.array([step.x_m, step.y_m]))
        case skill.Push():
            within_m = max(0.2 * min(body.width_m, math.hypot(step.x_m, step.y_m)), goals.PLACED_WITHIN_M)
            yield acts.Pushed(name, here_m + np.array([step.x_m, step.y_m]), min(within_m, 0.01))
        case skill.Stand():
            yield Stood(name)
        case skill.PourInto():
            into, around = receptacle(world, step.into), world.container_of(name)
            if around == into and not world.contents(name):
                yield goals.In(name, into)
            else:
                yield Poured.of(world, around if around and not body.is_container else name, into)
        case skill.Open():
            yield Opened.of(world, name, step.fraction)
        case skill.Close():
            yield Opened.of(world, name, 0.0)
        case skill.Turn():
            if body.kind == "sphere":
                raise RefusedError(f"{name} is a ball, and looks the same however it is turned")
            level_m = body.bottom_m if world.supports(name) else None
            # More than half a turn in one go would be done the short way round.
            parts = 1 if abs(step.degrees) <= 180 else 3
            for part in range(1, parts + 1):
                yield goals.At(
                    name, here_m, body.yaw_rad + math.radians(step.degrees) * part / parts, level_m=level_m
                )
