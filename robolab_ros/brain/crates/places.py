"""Each kind of place as the crate arm's skills."""

import math
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain import plan
from robolab_ros.brain.crates.claims import PLACED_WITHIN_M, At, Between, Moved, Way, heading
from robolab_ros.brain.crates.floor import free_spots
from robolab_ros.brain.crates.skills import check_standing
from robolab_ros.brain.crates.world import level_of, point_text
from robolab_ros.brain.language.phrases import PlacePhrase
from robolab_ros.brain.plan import Pick, PlaceOn, Step, crates_named
from robolab_ros.errors import RefusedError
from robolab_ros.models.crates import CRATE_SIDE_M

if TYPE_CHECKING:
    from robolab_ros.brain.crates.reader import Context

_ANYWHERE_M = 5.0
# How far a crate goes when only a direction is given: the first of these that there is room for.
_SHIFTS_M, _SLIGHT_SHIFTS_M = (0.3, 0.2, 0.1), (0.1, 0.06)
_WAYS: dict[str, Way] = {
    **dict.fromkeys(("left", "west"), "left"),
    **dict.fromkeys(("right", "east"), "right"),
    **dict.fromkeys(("forward", "ahead", "farther", "further", "north", "away"), "outward"),
    **dict.fromkeys(("back", "backward", "closer", "nearer", "south", "to"), "inward"),
}
_ROOM_SIDES = {"left": (0, 1), "right": (0, -1), "front": (1, 0), "back": (-1, 0)}


def put(context: "Context", names: list[str], place: PlacePhrase) -> None:
    world = context.world
    match place.kind:
        case "floor" | "down":
            down = [name for name in names if name != world.held and world.below(name) is None]
            if down and place.kind == "down":
                raise RefusedError(f"{down[0]} is not held, and is on the floor already")
            _each(context, [name for name in names if name not in down], None, _ANYWHERE_M)
        case "on" | "top":
            support = context.tower()[-1] if place.kind == "top" else place.names[0]
            context.add(*(PlaceOn(crate=name, on=below) for below, name in pairwise([support, *names])))
            check_standing(context.world, [support, *names])
        case "aside":
            for name in names:
                _aside(context, name)
        case "beside" | "to":
            _beside(context, names, place)
        case "between":
            for name in names:
                _between(context, Between(name, *place.names))
        case "apart":
            for name in names:
                _apart(context, name, [other for other in place.names if other != name])
        case "shift":
            _along(context, names, place)
        case "region" if place.side != "centre" and place.detail != "base":
            way = np.sum([_ROOM_SIDES[word] for word in place.side.split()], axis=0)
            _each(context, names, 1.3 * way / math.hypot(*way), 0.9)
        case "point":
            for name in names:
                _at(context, name, centre_m(place.point_m))
        case "region":
            raise RefusedError("the middle of the room is where the arm stands")
        case _:
            raise RefusedError(
                f"a crate cannot go {place.kind} {'another' if place.kind == 'in' else 'two others'}"
            )


def row(context: "Context", names: list[str], place: PlacePhrase | None) -> None:
    """Side by side round the base, since a crate always faces it."""
    if len(set(names)) != len(names) or len(names) < 2:
        raise RefusedError("a row needs two or more different crates")
    if place:
        put(context, names[:1], place)
    world, sequence, steps = context.world, context.sequence, list(context.steps)
    others = type(world)(world.pose, {name: item for name, item in world.crates.items() if name not in names})
    errors: list[RefusedError] = []
    for first_m in [
        world.position(names[0])[:2],
        *([] if place else free_spots(others, world.position(names[0]))),
    ]:
        radius_m, bearing = math.hypot(*first_m), math.atan2(first_m[1], first_m[0])
        for way in (-1, 1):
            bearings = bearing + way * np.arange(len(names)) * 0.38 / (radius_m - CRATE_SIDE_M / 2)
            spots_m = radius_m * np.column_stack([np.cos(bearings), np.sin(bearings)])
            if len(errors) < 4 and all(math.dist(free_spots(others, at)[0], at) < 0.04 for at in spots_m[1:]):
                try:
                    restore(
                        context,
                        {
                            name: np.append(at, CRATE_SIDE_M / 2)
                            for name, at in zip(names, spots_m, strict=True)
                        },
                    )
                    context.topic = tuple(names)
                    return
                except RefusedError as error:
                    context.sequence, context.steps = sequence, list(steps)
                    errors.append(error)
    raise errors[0] if errors else RefusedError(f"there is no free floor for a row of {len(names)}")


def _near(name: str, spot_m: Floats, within_m: float) -> plan.Place:
    if np.abs(spot_m).max() > 50:
        raise RefusedError(f"{point_text(spot_m)} is out of reach")
    return plan.Place(crate=name, x_m=round(spot_m[0], 4), y_m=round(spot_m[1], 4), within_m=within_m)


def _each(context: "Context", names: list[str], spot_m: Floats | None, within_m: float) -> None:
    """Put each crate near a spot, or near where it is. Those on top go first."""
    for name in sorted(
        names, key=lambda name: (name != context.world.held, -level_of(context.world.position(name)[2]))
    ):
        context.add(_near(name, context.world.position(name) if spot_m is None else spot_m, within_m))
    context.topic = tuple(names)


def _first_free(context: "Context", name: str, spots_m: list[Floats], otherwise: str) -> None:
    for spot_m in spots_m:
        with suppress(RefusedError):
            context.add(_near(name, spot_m, 0.0))
            return
    # If the crate cannot even be picked up, that is the reason to give.
    context.add(Pick(crate=name))
    raise RefusedError(f"{name} has no free floor within reach {otherwise}")


def _beside(context: "Context", names: list[str], place: PlacePhrase) -> None:
    if (by := place.names[0]) in names:
        raise RefusedError(f"{by} cannot be put beside itself")
    if place.length_m == 0:
        raise RefusedError(
            "the jaws need room on both sides of a crate, so it cannot be set to touch another"
        )
    for name in names:
        # Fetching a crate may move the one that it is to stand beside.
        if by == context.world.held or by in context.world.above(name):
            context.add(Pick(crate=name))
    at_m = context.world.position(by)
    gap_m = place.length_m or (place.widths or 0.0) * CRATE_SIDE_M
    if not place.side:
        _each(context, names, at_m, 2.3 * CRATE_SIDE_M)
    elif gap_m:
        for name in names:
            _at(context, name, at_m[:2] + (gap_m + CRATE_SIDE_M) * context.direction(by, place.side))
    else:
        # Sides of a crate are as the arm sees them, looking out from its base.
        radius_m, bearing, words = math.hypot(*at_m[:2]), math.atan2(at_m[1], at_m[0]), place.side.split()
        radius_m += 0.36 * (("back" in words) - ("front" in words))
        bearing += 0.43 * (("left" in words) - ("right" in words)) * 1.13 / radius_m
        _each(context, names, radius_m * np.array([math.cos(bearing), math.sin(bearing)]), CRATE_SIDE_M)
        for name in names if len(words) == 1 else ():
            if not context.lies(name, place):
                raise RefusedError(f"there is no room for {name} {context.place_text(place)}")


def _between(context: "Context", wanted: Between) -> None:
    if len({wanted.subject, wanted.first, wanted.second}) < 3:
        raise RefusedError("that needs three different crates")
    world = context.world
    if not wanted.holds(world):
        others = type(world)(
            world.pose, {name: item for name, item in world.crates.items() if name != wanted.subject}
        )
        middle_m = wanted.middle_m(world)
        spots_m = [spot for spot in free_spots(others, middle_m) if wanted.allows(world, spot)]
        _first_free(context, wanted.subject, [middle_m, *spots_m], wanted.wanted())
    context.claim(wanted)


def _apart(context: "Context", name: str, others: list[str]) -> None:
    def room_m(at_m: Floats) -> float:
        return min((math.dist(at_m[:2], context.position(other)[:2]) for other in others), default=math.inf)

    here_m = context.position(name)
    spots_m = [
        spot for spot in free_spots(context.world, here_m) if room_m(spot) > room_m(here_m) + CRATE_SIDE_M
    ]
    _first_free(context, name, spots_m, "that is farther from there")


def _along(context: "Context", names: list[str], place: PlacePhrase) -> None:
    world, way = context.world, _WAYS[place.side.split()[0]]
    # All are worked out first: moving one crate may set another aside.
    wanted = {name: shifted(context, name, place) for name in names}
    middle_m = np.mean([world.position(name) for name in names], axis=0)

    def turn(name: str) -> tuple[bool, int, float]:
        """A crate in the lead goes before those that would run into it."""
        here_m = world.position(name)
        return name != world.held, -level_of(here_m[2]), -float(here_m[:2] @ heading(middle_m, way))

    for name in sorted(names, key=turn):
        if isinstance(claim := wanted[name], At):
            context.add(_near(name, claim.point_m, 0.0))
        else:
            # A short way if there is room, and else, unless it was to be slight, the nearest free floor that
            # way.
            from_m = claim.from_m[:2]
            steps_m = [
                from_m + each * heading(from_m, way)
                for each in (_SLIGHT_SHIFTS_M if place.slightly else _SHIFTS_M)
            ]
            farther_m = [] if place.slightly else filter(claim.allows, free_spots(context.world, steps_m[0]))
            _first_free(context, name, [*steps_m, *farther_m], claim.wanted())
        context.claim(claim)


def shifted(context: "Context", name: str, place: PlacePhrase) -> At | Moved:
    here_m, way = context.world.position(name), _WAYS[place.side.split()[0]]
    length_m = place.length_m if place.widths is None else place.widths * CRATE_SIDE_M
    return (
        Moved(name, here_m, way)
        if length_m is None
        else At(name, here_m[:2] + length_m * heading(here_m, way))
    )


def _at(context: "Context", name: str, point_m: Floats) -> None:
    if len(point_m) == 2 or level_of(point_m[2]) == 0:
        step: Step = _near(name, point_m, 0.0)
        rest_m, where = np.append(point_m[:2], CRATE_SIDE_M / 2), "on the floor"
    elif (support := context.world.support_at(point_m)) and support != name:
        if others := [other for other in context.world.above(support) if other != name]:
            raise RefusedError(f"{name} cannot be set at {point_text(point_m)}: {others[0]} is there")
        step, where = PlaceOn(crate=name, on=support), f"squarely on {support}"
        rest_m = context.world.position(support) + np.array([0, 0, CRATE_SIDE_M])
    else:
        raise RefusedError(f"there is nothing at {point_text(point_m)} for {name} to stand on")
    if math.dist(rest_m[: len(point_m)], point_m) > PLACED_WITHIN_M:
        raise RefusedError(
            f"{name} cannot be set {At(name, point_m).wanted()}: "
            f"{where}, its centre would be {At(name, rest_m).wanted()}"
        )
    context.add(step)
    context.claim(At(name, point_m))


def centre_m(point: tuple[float, ...]) -> Floats:
    """A point is where a crate's centre is to be. One at height 0 is the floor under it."""
    point_m = np.array(point)
    return np.append(point_m[:2], CRATE_SIDE_M / 2) if len(point_m) == 3 and point_m[2] == 0 else point_m


def restore(context: "Context", origins: Mapping[str, Floats]) -> None:
    def step_for(name: str) -> Step | None:
        """None while the place is taken, or has nothing under it."""
        origin_m, world = origins[name], context.world
        if level_of(origin_m[2]) == 0:
            return None if set(world.pile_at(origin_m)) - {name} else _near(name, origin_m, 0.0)
        support = world.support_at(origin_m)
        if support is None or support in away() or set(world.above(support)) - {name}:
            return None
        return PlaceOn(crate=name, on=support)

    def away() -> list[str]:
        world = context.world
        names = [
            name
            for name in origins
            if name == world.held or math.dist(world.position(name), origins[name]) > PLACED_WITHIN_M
        ]
        return sorted(names, key=lambda name: (name != world.held, -world.position(name)[2]))

    earlier_steps = len(context.steps)
    for _ in range(3 * len(origins)):
        if step := next(filter(None, map(step_for, away())), None):
            context.add(step)
        elif blocking := [
            name
            for name in away()
            if any(name in context.world.pile_at(origins[other]) for other in away() if other != name)
        ]:
            _aside(context, blocking[0])
    if left := away():
        raise RefusedError(
            f"{left[0]} cannot go back to {point_text(origins[left[0]])}: that place is taken or has "
            "nothing under it"
        )
    context.claim(*(At(name, origin_m) for name, origin_m in origins.items()))
    context.topic = crates_named(context.steps[earlier_steps:]) or context.topic


def _aside(context: "Context", name: str) -> None:
    """To free floor that is not where the crate is now."""
    here_m = context.world.position(name)
    spots = free_spots(
        context.world, here_m, [here_m, *context.origins().values(), *context.began().values()]
    ) or free_spots(context.world, here_m, [here_m])
    if not spots:
        raise RefusedError("there is no free floor")
    context.add(_near(name, spots[0], 0.0))
