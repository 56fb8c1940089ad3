"""Each skill as goals, for any robot. A new skill is a class in `skills`, and a case here."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from robolab_ros.brain import skills as skill
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts, goals
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.relations import Relations
from robolab_ros.models.dual_arms import Side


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


def _goals(world: Relations, step: skill.Skill) -> Iterator[Goal]:
    match step:
        case skill.MoveTo():
            carrying = tuple(side for side in sides_of(world, step.arm) if world.held[side])
            yield acts.ToolAt(carrying or sides_of(world, step.arm), np.array([step.x_m, step.y_m, step.z_m]))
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
            if step.yaw_deg is not None:
                raise RefusedError("a yaw needs an exact place: give a within_m of 0")
            yield goals.Free(name, np.array([step.x_m, step.y_m]), step.within_m, ground=world.ground)
        case skill.Place():
            yaw_rad = None if step.yaw_deg is None else math.radians(step.yaw_deg)
            yield goals.At(name, np.array([step.x_m, step.y_m]), yaw_rad)
        case skill.PutDown():
            yield goals.Free(name, here_m, ground=world.ground)
        case skill.PlaceOn():
            is_container = world.body(step.on).kind == "container"
            yield goals.In(name, step.on) if is_container else goals.On(name, step.on)
        case skill.PlaceIn():
            yield goals.In(name, step.container)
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
