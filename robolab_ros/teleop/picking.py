"""Pick and place by friction alone, as the brain's skills do it, but with no words and no rehearsal."""

from contextlib import suppress

import numpy as np

from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.manipulation.goals import At, Free, In, On, Resting
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.planner import SEGMENTS_A_GOAL, offers
from robolab_ros.manipulation.relations import REST_S, RestWatch
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.teleop.station import Station

_LONGEST_SETTLING_S = 4.0


def pick_and_place(station: Station, name: str, target: str | tuple[float, float]) -> None:
    """Pick up the object `name`, and put it in a container, on another object, or at x and y on the table.

    It takes the nearest arm that reaches both, or else hands the object over. Raises RefusedError if there is
    no way, and another RobolabError if the way failed. Whatever it then holds, it sets down first.
    """
    now = Snapshot.of(station.world)
    now.body(name)
    if target == name:
        raise RefusedError(f"{name} cannot be put on itself")
    if isinstance(target, str):
        goal: Resting = (In if now.body(target).is_container else On)(name, target)
    else:
        goal = At(name, np.array(target, float))
    try:
        _meet(station, goal)
    except RobolabError:
        after = Snapshot.of(station.world)
        for held in filter(None, after.held.values()):
            if not now.holder(held):
                with suppress(RobolabError):
                    _meet(station, Free(held, after.position(held)[:2]))
        raise


def _meet(station: Station, goal: Resting) -> None:
    """Each segment is planned from what was just measured."""
    now = Snapshot.of(station.world)
    for _ in range(SEGMENTS_A_GOAL):
        if goal.holds(now):
            return
        segment = next(offers(Moves(now, station.controller.models), goal))
        station.follow(segment.trajectory)
        now = _at_rest(station)
        if fault := segment.fault(now):
            raise RobolabError(fault)
    raise RobolabError(f"{goal.found(now)}, but was to be {goal.wanted()}")


def _at_rest(station: Station) -> Snapshot:
    """Raises RobolabError if what was let go does not come to rest."""
    watch, now = RestWatch(), Snapshot.of(station.world)
    end_s = now.time_s + _LONGEST_SETTLING_S
    while not any(now.held.values()):
        watch.see(now)
        if not watch.moving:
            break
        if now.time_s > end_s:
            raise RobolabError(f"{watch.moving[0]} has not come to rest")
        station.wait(REST_S / 5)
        now = Snapshot.of(station.world)
    return now
