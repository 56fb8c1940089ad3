"""Each kind of place as the table's skills. Directions are the user's: left is +y, and forward is +x."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.language.phrases import PlacePhrase
from robolab_ros.brain.plan import crates_named
from robolab_ros.brain.table import skills as skill
from robolab_ros.brain.table.designs import designs
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import placements
from robolab_ros.manipulation.goals import PLACED_WITHIN_M, TURNED_WITHIN_RAD, Goal, Resting
from robolab_ros.manipulation.relations import RESTING_M
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.text import point_text

if TYPE_CHECKING:
    from robolab_ros.brain.table.reader import TableReader

_WAYS = {
    **dict.fromkeys(("left", "west"), (0, 1)),
    **dict.fromkeys(("right", "east"), (0, -1)),
    **dict.fromkeys(
        ("forward", "ahead", "farther", "further", "north", "to you", "away from me", "away from us"), (1, 0)
    ),
    **dict.fromkeys(
        ("back", "backward", "closer", "nearer", "south", "to me", "to us", "away from you"), (-1, 0)
    ),
}
# How many of its widths an object goes when only a direction is given: the first that there is room for.
_SHIFTS, _SLIGHT_SHIFTS = (2.4, 1.6, 3.5, 1.0, 5.0), (0.9, 0.5)


def put(reader: "TableReader", names: list[str], place: PlacePhrase, pushing: bool) -> None:
    if place.kind in ("on", "top") and not (place.names and reader.is_container(place.names[0])):
        support = place.names[0] if place.names else reader.tower()[-1]
        is_wide = all(
            reader.world.body(support).width_m > 2.5 * reader.world.body(name).width_m for name in names
        )
        for below, name in pairwise([support, *names]):
            reader.add(skill.PlaceOn(object=name, on=support if is_wide else below))
        return
    # What is held goes first, then what is on top, and then what is long, while there is room for it.
    world = reader.world
    for name in sorted(
        names,
        key=lambda name: (
            name not in reader.held,
            -round(world.body(name).bottom_m, 2),
            -world.body(name).length_m,
        ),
    ):
        if place.kind == "down" and name not in reader.held and reader.lies(name, PlacePhrase("floor")):
            raise RefusedError(f"{name} is not held, and is on the table already")
        if not (pushing and _pushed(reader, name, place)):
            _first_that_works(reader, _steps(reader, name, place), f"there is no room for {name} there")
            if pushing:
                reader.remark(f"{name} could not be pushed straight there, so it was carried")


def exact_step(reader: "TableReader", name: str, place: PlacePhrase) -> skill.TableStep | None:
    """None for a place that leaves a choice."""
    anchor = next(iter(place.names), "")
    length_m = place.length_m if place.widths is None else place.widths * reader.world.body(name).width_m
    if length_m is not None and not abs(length_m) <= 3:
        raise RefusedError(f"{length_m:g} m is out of reach")
    match place.kind:
        case "on" | "in" | "to" if place.kind == "in" or reader.is_container(anchor):
            return skill.PlaceIn(object=name, container=anchor)
        case "on":
            return skill.PlaceOn(object=name, on=anchor)
        case "beside" | "to":
            side = place.side.replace("back", "behind").replace(" ", "_") or "any"
            gap_m = None if length_m is None else abs(length_m)
            return skill.PlaceBeside.model_validate(
                {"object": name, "beside": anchor, "side": side, "gap_m": gap_m}
            )
        case "between":
            return skill.PlaceBetween(object=name, first=anchor, second=place.names[1])
        case "across":
            return skill.PlaceAcross(object=name, first=anchor, second=place.names[1])
        case "shift" if length_m is not None:
            return _by(skill.MoveBy, name, length_m * np.array(_WAYS[place.side]))
        case "point":
            if np.abs(point_m := np.array(place.point_m)).max() > 50:
                raise RefusedError(f"{point_text(point_m)} is out of reach")
            return _step_to(reader, name, point_m if len(point_m) == 3 and point_m[2] else point_m[:2])
    return None


def _step_to(reader: "TableReader", name: str, placing: Floats) -> skill.TableStep:
    """To x and y, and perhaps a height and a yaw."""
    world, body = reader.world, reader.world.body(name)
    rest_m = placements.grounded(world, body.levelled(), placing).centre_m
    if len(placing) == 2 or abs(placing[2] - rest_m[2]) <= PLACED_WITHIN_M + RESTING_M * (len(placing) == 4):
        yaw_deg = (
            round(math.degrees(placing[3]), 2)
            if len(placing) == 4 and not (body.is_round or body.rolls)
            else None
        )
        return skill.Place(object=name, x_m=round(placing[0], 4), y_m=round(placing[1], 4), yaw_deg=yaw_deg)
    level_m = placing[2] - body.height_m / 2
    under = [
        each
        for each in world.standing.values()
        if each.name != name and abs(each.top_m - level_m) <= PLACED_WITHIN_M
    ]
    for base in under:
        if math.dist(base.centre_m[:2], placing[:2]) <= PLACED_WITHIN_M:
            return skill.PlaceOn(object=name, on=base.name)
    raise RefusedError(f"there is nothing at {point_text(placing[:3], 3)} for {name} to stand squarely on")


def _by(kind: type[skill.MoveBy] | type[skill.Push], name: str, shift_m: Floats) -> skill.TableStep:
    return kind(object=name, x_m=round(shift_m[0], 4) + 0.0, y_m=round(shift_m[1], 4) + 0.0)


def _steps(reader: "TableReader", name: str, place: PlacePhrase) -> Iterator[skill.TableStep]:
    if step := exact_step(reader, name, place):
        yield step
    elif place.kind in ("floor", "down"):
        yield skill.PutDown(object=name)
    else:
        for place_m in islice(_targets_m(reader, name, place), 5):
            yield skill.Place(object=name, x_m=round(place_m[0], 4), y_m=round(place_m[1], 4))


def _targets_m(reader: "TableReader", name: str, place: PlacePhrase) -> Iterator[Floats]:
    """For a place that leaves a choice."""
    world = reader.world
    body, here_m, room_m = world.body(name), world.position(name)[:2], placements.finger_room_m(world)
    if place.kind == "shift":
        way, width_m = np.array(_WAYS[place.side]), min(body.width_m, 0.05 * world.cell.scale)
        yield from (
            here_m + share * width_m * way for share in (_SLIGHT_SHIFTS if place.slightly else _SHIFTS)
        )
    elif place.kind == "aside":
        yield from placements.free_spots(world, body, here_m, [replace(body, name="")])
    elif place.kind == "apart":
        others = [world.body(other) for other in place.names if other != name]
        wanted_m = float(placements.clearances_m(body, here_m[None], others)[0]) + 2 * room_m
        yield from (
            at
            for at in placements.free_spots(world, body, here_m)
            if placements.clearances_m(body, at[None], others)[0] > wanted_m
        )
    elif place.kind == "region":
        # The parts of the table are those of what the arms reach.
        grid_m, words = placements.table_grid(world), place.side.split()
        way = np.array([("back" in words) - ("front" in words), ("left" in words) - ("right" in words)])
        if place.detail == "ahead":
            way = np.zeros(2)
        middle_m, halves_m = (grid_m.max(axis=0) + grid_m.min(axis=0)) / 2, np.ptp(grid_m, axis=0) / 2
        for at in placements.free_spots(world, body, middle_m + 0.75 * way * halves_m):
            offset = (at - middle_m) / halves_m
            if (np.where(way, offset * way > 0.25, np.abs(offset) < 0.6)).all():
                yield at


def _pushed(reader: "TableReader", name: str, place: PlacePhrase) -> bool:
    """Whether a straight push could do it. If so, it has been added."""
    world, here_m = reader.world, reader.position(name)[:2]
    try:
        step = exact_step(reader, name, place)
        if isinstance(step, skill.MoveBy):
            targets_m = [here_m + np.array([step.x_m, step.y_m])]
        elif step is None:
            targets_m = list(islice(_targets_m(reader, name, place), 3))
        elif isinstance(step, skill.PlaceBeside | skill.PlaceBetween | skill.Place):
            (goal,) = next(designs(world, step)).goals
            assert isinstance(goal, Resting)
            targets_m = [
                each.centre_m[:2] for each in islice(goal.poses(world, world.body(name), ()), 0, 16, 4)
            ]
        else:
            return False
    except RefusedError:
        return False
    sequence, steps = reader.sequence, list(reader.steps)
    for target_m in targets_m:
        try:
            reader.add(_by(skill.Push, name, target_m - here_m))
            if all(claim.holds(reader.world) for claim in _relations(reader, name, place)):
                return True
        except RefusedError:
            pass
        reader.sequence, reader.steps = sequence, list(steps)
    return False


def _relations(reader: "TableReader", name: str, place: PlacePhrase) -> list[Goal]:
    return (reader.claims(name, place) or []) if place.names else []


def _first_that_works(reader: "TableReader", steps: Iterable[skill.TableStep], otherwise: str) -> None:
    errors = []
    for step in steps:
        try:
            reader.add(step)
            return
        except RefusedError as error:
            errors.append(error)
    raise errors[0] if errors else RefusedError(otherwise)


def restore(reader: "TableReader", placings: Mapping[str, Floats]) -> None:
    """The lowest first. What stands in a place that is needed is set aside, if it is one of these."""

    def away() -> list[str]:
        names = [name for name, at in placings.items() if name in reader.held or not _is_at(reader, name, at)]
        return sorted(names, key=lambda name: (round(placings[name][2], 2), name not in reader.held))

    def blockers(name: str) -> list[str]:
        body, at = reader.world.body(name).levelled(), placings[name]
        placed = body.turned(at[3] - body.yaw_rad if len(at) == 4 else 0.0).standing(
            at, at[2] - body.height_m / 2
        )
        return [each.name for each in placements.in_the_way(reader.world, placed) if each.name in away()]

    earlier_steps = len(reader.steps)
    for _ in range(3 * len(placings)):
        if not (names := away()):
            break
        lowest = [name for name in names if placings[name][2] < placings[names[0]][2] + 0.02]
        if name := next((name for name in lowest if not blockers(name)), None):
            at = placings[name]
            # In a swap of unlike objects, what counts is the place and not the height.
            flat = len(at) == 3 and at[2] < reader.world.body(name).height_m + TABLE_HEIGHT_M
            step = _step_to(reader, name, at[:2] if flat else at)
            if isinstance(step, skill.Place) and reader.is_container(name):
                step = _by(skill.Push, name, at[:2] - reader.position(name)[:2])
            reader.add(step)
        else:
            body = reader.world.body(blockers(lowest[0])[0])
            needed = [
                replace(reader.world.body(each).standing(at, 0.0), name="") for each, at in placings.items()
            ]
            free_m = islice(placements.free_spots(reader.world, body, body.centre_m, needed), 3)
            _first_that_works(
                reader, (_step_to(reader, body.name, at) for at in free_m), "there is no free table"
            )
    if left := away():
        raise RefusedError(f"{left[0]} cannot go back to {point_text(placings[left[0]][:3], 3)}")
    reader.topic = crates_named(reader.steps[earlier_steps:]) or reader.topic


def _is_at(reader: "TableReader", name: str, placing: Floats) -> bool:
    now, body = reader.placing(name), reader.world.body(name)
    if reader.is_container(name):
        return math.dist(now[:2], placing[:2]) <= 2 * PLACED_WITHIN_M
    turn_matters = len(placing) == 4 and not (body.is_round or body.rolls or reader.below(name))
    is_turned = turn_matters and abs(math.remainder(now[3] - placing[3], math.tau)) > TURNED_WITHIN_RAD
    is_level = abs(now[2] - placing[2]) < body.height_m / 2
    return math.dist(now[:2], placing[:2]) <= PLACED_WITHIN_M and is_level and not is_turned
