"""Rows, walls and pyramids as goals: a site for the bottom course, and each other object upon those below."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice, pairwise

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.designs import Design
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import placements
from robolab_ros.manipulation.approaches import Effort, leaving
from robolab_ros.manipulation.bodies import MeasuredObject, level_axis
from robolab_ros.manipulation.goals import Across, At, Goal, On
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M

# It allows for an error in placing, and leaves most of a pyramid's blocks to stand on.
_JOINT_M, _JOINT_SHARE = 0.005, 0.18
_LOW_TOWER = 5
_HEADINGS_RAD = {"y": (-math.pi / 2,), "x": (0.0,), "any": (-math.pi / 2, 0.0)}


def towers(moves: Moves, names: Sequence[str], upper: Design) -> Iterator[Design]:
    """Where its first object stands, or else where an arm reaches highest."""
    world, most = moves.world, 0
    body, remark = world.body(names[0]), f"{names[0]} was moved to where the tower can be built"
    sites = [(body.centre_m, body.bottom_m, upper)]
    # An arm points down highest about a third of the way out.
    for arm in world.cell.arms.values() if not body.fixed else ():
        near_m = arm.mount_m - np.array([0.38 * world.cell.reach_m, 0.3 * arm.mount_m[1], 0.0])
        for place_m in islice(placements.free_spots(world, body, near_m), 1):
            design = Design((At(body.name, place_m), *upper.goals), (), remark)
            sites.append((place_m, TABLE_HEIGHT_M, design))
    for place_m, level_m, design in sites:
        count = len(names) if len(names) <= _LOW_TOWER else _within_reach(moves, names, place_m, level_m)
        most = max(most, count)
        if count == len(names):
            yield design
    if most < len(names):
        raise RefusedError(
            f"a stack of {len(names)} is too tall: at most {most} of them could be stacked within reach"
        )


def _within_reach(moves: Moves, names: Sequence[str], place_m: Floats, level_m: float) -> int:
    """How many of a tower's objects an arm can set down. Rehearsing the lower ones would take far longer."""
    bodies = [moves.world.body(name).levelled() for name in names]
    levels_m = list(accumulate((body.height_m for body in bodies), initial=level_m))

    def is_too_high(index: int) -> bool:
        placed = bodies[index].standing(place_m, levels_m[index])
        for reach in moves.reaches.values():
            for grasp in islice(reach.grasps(placed, alone=True), 4):
                with suppress(RefusedError):
                    leaving(
                        reach, moves.alone, Load.of(placed, grasp.pose), placed, "", Effort.ANY_CONFIGURATION
                    )
                    return False
        return True

    return bisect_left(range(len(names)), True, lo=1, key=is_too_high)


def courses(world: Snapshot, rows: Sequence[Sequence[str]], along: str) -> Iterator[Design]:
    """`rows` are the courses, bottom first. One that is shorter than the one below lies across its joints."""
    upper: list[Goal] = []
    for below, row in pairwise(rows):
        for index, name in enumerate(row):
            upper.append(
                On(name, below[index]) if len(row) == len(below) else Across(name, *below[index : index + 2])
            )
    members = tuple(name for row in rows for name in row)
    sites = [
        site for heading_rad in _HEADINGS_RAD[along] for site in _sites(world, rows[0], members, heading_rad)
    ]
    if not sites:
        raise RefusedError(f"there is no free table within reach for a row of {len(rows[0])}")
    for _, slots in sorted(sites, key=lambda site: site[0]):
        bottom = [
            At(
                slot.name,
                slot.centre_m[:2],
                None if slot.is_round else slot.yaw_rad,
                math.pi / 2 if slot.length_m < 1.02 * slot.width_m else math.pi,
                may_clear=members,
            )
            for slot in slots
        ]
        yield Design((*bottom, *upper), tuple(slots))


def _sites(
    world: Snapshot, names: Sequence[str], members: Sequence[str], heading_rad: float
) -> Iterator[tuple[float, list[MeasuredObject]]]:
    """The best few places for a row, each with its cost. Long objects lie end to end, to be gripped
    across."""
    axis, room_m = level_axis(heading_rad), placements.finger_room_m(world)
    bodies = [world.body(name).levelled() for name in names]
    bodies = [body.turned(heading_rad - body.length_heading_rad) for body in bodies]
    ends_m = np.cumsum([body.length_m + max(_JOINT_M, _JOINT_SHARE * body.width_m) for body in bodies])
    offsets_m = [end_m - (body.length_m + ends_m[-1]) / 2 for end_m, body in zip(ends_m, bodies, strict=True)]
    middles_m: Floats = placements.table_grid(world)
    costs_m = 0.3 * np.linalg.norm(
        middles_m - np.mean([body.centre_m[:2] for body in bodies], axis=0), axis=1
    )
    costs_m += 0.1 * (heading_rad == 0.0)
    strangers = [body for name, body in world.standing.items() if name not in members]
    own = [body for name, body in world.standing.items() if name in members]
    for body, offset_m in zip(bodies, offsets_m, strict=True):
        places_m = middles_m + offset_m * axis[:2]
        apart_m = placements.clearances_m(body, places_m, strangers)
        costs_m += 30 * placements.awkwardness_m(world, places_m) + 20 * (1.3 * room_m - apart_m).clip(0)
        costs_m += 10 * (1.3 * room_m - placements.clearances_m(body, places_m, own)).clip(0, 1.3 * room_m)
        costs_m[~placements.is_over_table(world, body, places_m) | (apart_m < 2 * placements.LEAST_GAP_M)] = (
            math.inf
        )
    order = np.argsort(costs_m, kind="stable")[: np.isfinite(costs_m).sum()]
    for middle_m, _ in zip(placements.spread(middles_m[order], 2 * room_m), range(2), strict=False):
        cost_m = float(costs_m[np.linalg.norm(middles_m - middle_m, axis=1).argmin()])
        places = zip(bodies, offsets_m, strict=True)
        yield (
            cost_m,
            [body.standing(middle_m + offset_m * axis[:2], TABLE_HEIGHT_M) for body, offset_m in places],
        )
