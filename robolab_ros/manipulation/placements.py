"""Where an object fits: on the table, in a container, or on another object."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.text import point_text

LEAST_GAP_M = 0.0015

# Shares of an arm's reach. Every arm that we tried points straight down between these.
EASY_REACH = 0.27, 0.66
_GRID = 45


def finger_room_m(world: Snapshot) -> float:
    """What an open finger needs beside an object."""
    return 0.4 * max(arm.gripper.widest_m for arm in world.cell.arms.values())


def awkwardness_m(world: Snapshot, places_m: Floats, every_arm: bool = False) -> Floats:
    """How far each place is outside the easy reach of the best placed arm, or of the worst."""
    inner_m, outer_m = (share * world.cell.reach_m for share in EASY_REACH)
    offsets_m = places_m[:, None, :2] - np.array([arm.mount_m[:2] for arm in world.cell.arms.values()])
    radii_m = np.linalg.norm(offsets_m, axis=2)
    # The arms face -x, and few can turn all the way round.
    outside_m = np.maximum(np.maximum(inner_m - radii_m, radii_m - outer_m), offsets_m[..., 0]).clip(0)
    worst_m: Floats = outside_m.max(axis=1) if every_arm else outside_m.min(axis=1)
    return worst_m


def table_grid(world: Snapshot) -> Floats:
    """Points all over the table that are in easy reach."""
    x_m, y_m = (np.linspace(-side_m / 2, side_m / 2, _GRID) for side_m in world.cell.table_size_m)
    points_m: Floats = np.column_stack([each.ravel() for each in np.meshgrid(x_m, y_m)])
    return np.asarray(points_m[awkwardness_m(world, points_m) == 0])


def is_over_table(world: Snapshot, body: MeasuredObject, places_m: Floats) -> Bools:
    edges_m = np.abs(places_m[:, :2]) + body.radii_m(np.eye(3)[:2])
    return np.asarray((2 * edges_m <= world.cell.table_size_m).all(axis=1))


def clearances_m(body: MeasuredObject, places_m: Floats, others: Iterable[MeasuredObject]) -> Floats:
    gaps_m = np.full(len(places_m), math.inf)
    for other in others:
        if other.name != body.name:
            gaps_m = np.minimum(gaps_m, body.gaps_m(other, places_m))
    return gaps_m


def spread(places_m: Floats, apart_m: float) -> Iterator[Floats]:
    """In order, leaving out each that is near an earlier one: what fails at one fails at its neighbour."""
    while len(places_m):
        yield places_m[0]
        places_m = places_m[np.linalg.norm(places_m - places_m[0], axis=1) > apart_m]


def free_spots(
    world: Snapshot,
    body: MeasuredObject,
    near_m: Floats,
    reserved: Sequence[MeasuredObject] = (),
    shared: bool = False,
) -> Iterator[Floats]:
    """Bare table with room for the fingers, nearest first. With `shared`, where both arms reach."""
    places_m = np.vstack([near_m[:2], table_grid(world)])
    gaps_m = clearances_m(body, places_m, [*world.standing.values(), *reserved])
    fits = is_over_table(world, body, places_m) & (gaps_m > 0.3 * finger_room_m(world))
    costs_m = np.linalg.norm(places_m - near_m[:2], axis=1) + 8 * (2.2 * finger_room_m(world) - gaps_m).clip(
        0
    )
    costs_m += 10 * awkwardness_m(world, places_m, every_arm=True) if shared else 0.0
    return spread(places_m[fits][np.argsort(costs_m[fits], kind="stable")], 0.8 * body.width_m)


def spots_upon(world: Snapshot, body: MeasuredObject, base: MeasuredObject) -> Iterator[Floats]:
    """On a container's floor or a wide top. The roomy come first, and of those the ones that leave most
    room."""
    shares = np.linspace(-0.5, 0.5, 17)
    local_m = np.array([(x, y, 0.0) for x in shares for y in shares]) * base.size_m
    places_m: Floats = (base.centre_m + local_m @ base.rotation.T)[:, :2]
    room_m, walls_m = finger_room_m(world), body.rooms_m(base, places_m)
    gaps_m = clearances_m(body, places_m, (world.bodies[name] for name in world.above(base.name)))
    fits = np.minimum(walls_m, gaps_m) > 2 * LEAST_GAP_M
    lack_m = (room_m - gaps_m).clip(0) + (0.7 * room_m - walls_m).clip(0)
    off_centre_m = np.linalg.norm(places_m - base.centre_m[:2], axis=1)
    # The middle of a small container would leave no room for a second object.
    outwards = base.kind == "container" and base.width_m > 3 * body.width_m
    costs_m = lack_m + (-0.01 if outwards else 0.01) * off_centre_m
    return spread(places_m[fits][np.argsort(costs_m[fits], kind="stable")], 0.5 * body.width_m)


def in_the_way(world: Relations, placed: MeasuredObject) -> list[MeasuredObject]:
    """What it would be inside. A container is in the way of what is not wholly within its walls."""
    return [
        other
        for other in world.standing.values()
        if other.name != placed.name
        and other.top_m > placed.bottom_m + 0.002
        and placed.gap_m(other) < LEAST_GAP_M / 3
        and not (other.kind == "container" and placed.rooms_m(other, placed.centre_m[None])[0] > LEAST_GAP_M)
    ]


def grounded(world: Relations, body: MeasuredObject, place_m: Floats) -> MeasuredObject:
    """Over (x, y), on the table or on the floor of a container that is there."""
    floors_m = [
        other.bottom_m + other.wall_m
        for other in world.standing.values()
        if other.kind == "container" and other.name != body.name and other.covers(place_m)
    ]
    return body.standing(place_m, max([world.ground_m, *floors_m]))


def checked(world: Snapshot, placed: MeasuredObject) -> MeasuredObject:
    """Raises RefusedError unless there is room for it there."""
    where = f"{placed.name} cannot be set down at {point_text(placed.centre_m[:2], 3)}"
    if not is_over_table(world, placed, placed.centre_m[None])[0]:
        x_m, y_m = np.divide(world.cell.table_size_m, 2)
        raise RefusedError(f"{where}: the table ends at x = ±{x_m:.2f} m and y = ±{y_m:.2f} m")
    if others := in_the_way(world, placed):
        raise RefusedError(f"{where}: {others[0].name} is there")
    return placed
