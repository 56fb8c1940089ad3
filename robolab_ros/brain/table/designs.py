"""Each skill as goals. Where there are several ways to do it, they come best first."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from robolab_ros.brain.plan import Home
from robolab_ros.brain.table import skills as skill
from robolab_ros.brain.table import structures
from robolab_ros.brain.table.structures import Design
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts, goals
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side

_PYRAMIDS = {3: 2, 6: 3, 10: 4}


def designs(world: Snapshot, step: skill.TableStep) -> Iterator[Design]:
    """Raises RefusedError."""
    match step:
        case skill.Stack():
            yield from structures.towers(world, step.objects)
        case skill.Row():
            structures.check_members(world, step.objects, "row")
            yield from structures.courses(world, [step.objects], step.along)
        case skill.Wall():
            structures.check_members(world, step.objects, "wall")
            length, left = divmod(len(step.objects), step.courses)
            if left or length < 2:
                raise RefusedError(
                    f"{len(step.objects)} objects do not make {step.courses} equal courses of two or more"
                )
            yield from structures.courses(world, _cut(step.objects, [length] * step.courses), "any")
        case skill.Pyramid():
            structures.check_members(world, step.objects, "pyramid")
            if not (base := _PYRAMIDS.get(len(step.objects))):
                raise RefusedError(f"a pyramid takes 3, 6 or 10 objects, not {len(step.objects)}")
            yield from structures.courses(world, _cut(step.objects, list(range(base, 0, -1))), "any")
        case _:
            wanted = tuple(_goals(world, step))
            for goal in wanted:
                for name in goal.anchors:
                    world.body(name)
                if len({goal.subject, *goal.anchors}) <= len(goal.anchors):
                    raise RefusedError(
                        f"{goal.subject} cannot be put {goal.wanted()}: an object is named twice"
                    )
            yield Design(wanted)


def _cut(names: tuple[str, ...], lengths: list[int]) -> list[tuple[str, ...]]:
    return [
        names[end - length : end] for end, length in zip(itertools.accumulate(lengths), lengths, strict=True)
    ]


def _sides(world: Snapshot, arm: str) -> tuple[Side, ...]:
    if not (sides := tuple(side for side in world.cell.arms if arm in (side, "any"))):
        raise RefusedError(f"there is no {arm} arm: the only arm is `right`")
    return sides


def _goals(world: Snapshot, step: skill.TableStep) -> Iterator[Goal]:
    match step:
        case skill.MoveTo():
            carrying = tuple(side for side in _sides(world, step.arm) if world.held[side])
            yield acts.ToolAt(carrying or _sides(world, step.arm), np.array([step.x_m, step.y_m, step.z_m]))
        case skill.Grip():
            yield from (acts.Fingers(side, step.closed) for side in _sides(world, step.arm))
        case skill.Gesture():
            yield acts.Shown("right", step.name, step.times)
        case Home():
            yield from map(acts.AtHome, world.cell.arms)
        case _:
            yield from _object_goals(world, step)


def _object_goals(world: Snapshot, step: skill.TableStep) -> Iterator[Goal]:
    body = world.body(name := getattr(step, "object"))  # noqa: B009
    here_m = body.centre_m[:2]
    match step:
        case skill.Pick():
            yield acts.Held(name, None if step.arm == "any" else _sides(world, step.arm)[0])
        case skill.HandOver():
            if len(world.cell.arms) == 1:
                raise RefusedError("a hand-over needs two arms, and this table has one")
            if not world.holder(name):
                yield acts.Passable(name, "left" if step.to == "right" else "right")
            yield acts.Held(name, step.to)
        case skill.Place() if step.within_m:
            if step.yaw_deg is not None:
                raise RefusedError("a yaw needs an exact place: give a within_m of 0")
            yield goals.Free(name, np.array([step.x_m, step.y_m]), step.within_m)
        case skill.Place():
            yaw_rad = None if step.yaw_deg is None else math.radians(step.yaw_deg)
            yield goals.At(name, np.array([step.x_m, step.y_m]), yaw_rad)
        case skill.PutDown():
            yield goals.Free(name, here_m)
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
