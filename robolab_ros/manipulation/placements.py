"""Where an object fits: on the table, in a container, or on another object."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.lowering import landings_m, surface_heights_m
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.physics.hulls import directions
from robolab_ros.text import point_text

LEAST_GAP_M = 0.0015

# Shares of an arm's reach. Every arm that we tried points straight down between these.
EASY_REACH = 0.27, 0.66
_GRID, _SPOTS_ACROSS = 45, 15
_COMPASS = np.vstack([np.eye(3)[:2], -np.eye(3)[:2]])
_ALL_ROUND = directions(30)
_SUNK_M, _WALL_GAP_M = 0.002, 0.0045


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
    edges_m = places_m[:, :2] @ _COMPASS[:, :2].T + body.radii_m(_COMPASS)
    return np.asarray((2 * edges_m <= np.tile(world.cell.table_size_m, 2)).all(axis=1))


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


def upon(world: Snapshot, ways: Sequence[MeasuredObject], base: MeasuredObject) -> Iterator[MeasuredObject]:
    """In a hollow or on a wide top: the best spot for each way of turning it, then the next best of each."""
    # A block is the same shape after a half turn, and has the same spots.
    shapes = [way.radii_m(_ALL_ROUND).round(5).tobytes() for way in ways]
    spots = {shape: _spots(world, way, base) for shape, way in dict(zip(shapes, ways, strict=True)).items()}

    def placings(way: MeasuredObject, spots_m: Floats) -> Iterator[MeasuredObject]:
        return (way.standing(spot_m, spot_m[2]) for spot_m in spread(spots_m, 0.5 * way.width_m))

    ranked = sorted(zip(ways, shapes, strict=True), key=lambda each: round(spots[each[1]][0], 2))
    turns = itertools.zip_longest(*(placings(way, spots[shape][1]) for way, shape in ranked))
    return filter(None, itertools.chain.from_iterable(turns))


def _spots(world: Snapshot, body: MeasuredObject, base: MeasuredObject) -> tuple[float, Floats]:
    """The least cost, and each x, y and level: low before piled, roomy before tight, and then outermost."""
    hollow, sides, room_m = base.hollow if base.opens_upwards else None, base.sides, finger_room_m(world)
    middle_m = hollow.rim_m if hollow else base.centre_m
    walls_m = ((hollow.room_m - middle_m) @ sides.T).max(axis=0) if hollow else base.radii_m(sides)
    free_m = walls_m - body.radii_m(sides)
    play_m = ((free_m[:2] + free_m[2:]) / 2 - _WALL_GAP_M).clip(0)
    shares = np.linspace(-1, 1, _SPOTS_ACROSS)
    steps_m = np.unique([(x, y) for x in shares * play_m[0] for y in shares * play_m[1]], axis=0)
    places_m = middle_m[:2] + (steps_m + (free_m[:2] - free_m[2:]) / 2) @ sides[:2, :2]

    near = [
        each
        for each in world.standing.values()
        if each.name not in (body.name, base.name) and each.gap_m(base) < 0
    ]
    levels_m = landings_m(body, places_m, [base, *near], LEAST_GAP_M)
    bottoms_m = levels_m.max(axis=1).clip(base.bottom_m)
    weights_m = places_m + (body.mass_centre_m - body.centre_m)[:2]
    # Only a container's contents are piled on, and only while its walls keep the pile together.
    contents = world.contents(base.name) if base.is_container and hollow else []
    bears = np.array([True, *(each.name in contents for each in near)])
    fits = levels_m[:, ~bears].max(axis=1, initial=-math.inf) < bottoms_m - LEAST_GAP_M / 3
    if hollow and base.is_container:
        feet_m = bottoms_m + min(body.height_m / 4, hollow.depth_m / 2)
        fits &= hollow.holds(np.column_stack([weights_m, np.minimum(feet_m, bottoms_m + _SUNK_M * 5)]))
        fits &= (feet_m < hollow.rim_m[2]) | (levels_m[:, 0] < bottoms_m - _SUNK_M)
    if not fits.any():
        return math.inf, np.empty((0, 3))
    places_m, bottoms_m = places_m[fits], bottoms_m[fits]
    overhangs_m = (bottoms_m - surface_heights_m(weights_m[fits], [base, *near]).clip(base.bottom_m)).clip(0)

    gaps_m = np.full(len(places_m), math.inf)
    for other in near:
        beside = (other.top_m > bottoms_m + _SUNK_M) & (other.bottom_m > base.bottom_m)
        gaps_m = np.where(beside, np.minimum(gaps_m, body.gaps_m(other, places_m)), gaps_m)
    to_walls_m = free_m - (places_m - middle_m[:2]) @ sides[:, :2].T
    wanted_m = _wall_room_m(body, sides, free_m, room_m) if base.is_container else 0.7 * room_m
    lack_m = (room_m - gaps_m.clip(0)).clip(0) + (wanted_m - to_walls_m).max(axis=1).clip(0)
    # The middle of a container would leave no room for a second object.
    outwards = base.is_container and base.length_m > 1.8 * body.width_m
    costs_m = lack_m + (-0.01 if outwards else 0.01) * np.linalg.norm(places_m - middle_m[:2], axis=1)
    costs_m += 1.5 * (bottoms_m - base.bottom_m) + overhangs_m
    return costs_m.min(), np.column_stack([places_m, bottoms_m])[np.argsort(costs_m.round(5), kind="stable")]


def _wall_room_m(body: MeasuredObject, sides: Floats, free_m: Floats, room_m: float) -> Floats:
    """What to leave for the fingers at each of a container's four walls.

    Where space is short, that is only across the body's width, and no more than a full row would leave.
    """
    plays_m, spans_m = free_m[:2] + free_m[2:], body.radii_m(sides).reshape(2, 2).sum(axis=0)
    if plays_m.min() > body.width_m + 0.7 * room_m + 3 * _WALL_GAP_M:
        return np.full(4, 0.7 * room_m)
    spares_m = (plays_m - 2 * _WALL_GAP_M).clip(0) % (spans_m + 2 * _WALL_GAP_M)
    is_across = np.arange(2) == int(spans_m[1] < spans_m[0] + 1e-3)
    return np.tile(np.minimum(0.7 * room_m, spares_m) * is_across, 2)


def lowered(body: MeasuredObject, place_m: Floats, base: MeasuredObject) -> MeasuredObject:
    """Over (x, y), and let down until it touches `base`."""
    if not (base.mesh or base.hollow):
        return body.standing(place_m, base.top_m)
    level_m = landings_m(body, place_m[None], [base], LEAST_GAP_M)[0, 0]
    return body.standing(place_m, max(float(level_m), base.bottom_m))


def in_the_way(
    world: Relations, placed: MeasuredObject, base: MeasuredObject | None = None
) -> list[MeasuredObject]:
    """What it would meet if it were let down to there, but for the `base` that it is to rest on."""
    return [
        other
        for other in world.standing.values()
        if other.name != placed.name
        and other is not base
        and other.top_m > placed.bottom_m + _SUNK_M
        and placed.gap_m(other) < LEAST_GAP_M / 3
        and not (other.hollow and _passes(placed, other))
    ]


def _passes(placed: MeasuredObject, other: MeasuredObject) -> bool:
    return bool(
        landings_m(placed, placed.centre_m[None], [other], LEAST_GAP_M)[0, 0] < placed.bottom_m + _SUNK_M
    )


def grounded(world: Relations, body: MeasuredObject, place_m: Floats) -> MeasuredObject:
    """Over (x, y), on the table or in a container that is there."""
    level_m = world.ground_m
    for other in world.standing.values():
        is_there = other.is_container and other.name != body.name and other.covers(place_m)
        if is_there and other.holds(inside := lowered(body, place_m, other)):
            level_m = max(level_m, inside.bottom_m)
    return body.standing(place_m, level_m)


def checked(world: Snapshot, placed: MeasuredObject) -> MeasuredObject:
    """Raises RefusedError unless there is room for it there."""
    where = f"{placed.name} cannot be set down at {point_text(placed.centre_m[:2], 3)}"
    if not is_over_table(world, placed, placed.centre_m[None])[0]:
        x_m, y_m = np.divide(world.cell.table_size_m, 2)
        raise RefusedError(f"{where}: the table ends at x = ±{x_m:.2f} m and y = ±{y_m:.2f} m")
    if others := in_the_way(world, placed):
        raise RefusedError(f"{where}: {others[0].name} is there")
    return placed
