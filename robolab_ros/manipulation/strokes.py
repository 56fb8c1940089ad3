"""Pushing, and the arm's own moves. Like `Moves`, each function offers segments, the best first."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import placements
from robolab_ros.manipulation.acts import AtHome, Fingers, Pushed, Shown, ToolAt
from robolab_ros.manipulation.approaches import HOVER_M
from robolab_ros.manipulation.bodies import UP, MeasuredObject
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.reach import ArmReach, Stance, stances_in
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.routes import CLOSE_M
from robolab_ros.manipulation.segments import CAREFUL_M_S, FAST_M_S, Script, Segment
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.manipulation.turning import require_axes
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.model import MARGIN_M
from robolab_ros.text import point_text

# On an arm of the built-in size. An object pushed farther in one go would slide off the fingers.
_PUSH_M_S, _LONGEST_PUSH_M, _RUN_UP_M = 0.2, 0.2, 0.008
_GESTURES = {
    "wave": ((0, 0.1, 0.03), (0, -0.1, 0.03)),
    "nod": ((0, 0, -0.05), (0, 0, 0.02)),
    "shake": ((0, 0.04, 0), (0, -0.04, 0)),
}


def push(moves: Moves, goal: Pushed) -> Iterator[Segment]:
    """Two fingertips, a little apart, push low down. A face comes square to them, and a corner is caught."""
    world, name = moves.world, goal.subject
    body, riders = world.body(name), world.above(name)
    if body.fixed:
        raise RefusedError(f"{name} is fixed in place")
    if body.rolls:
        raise RefusedError(f"{name} would roll on if it were pushed")
    if world.holder(name) or world.supports(name):
        raise RefusedError(f"{world.whereabouts(name)}, and only what stands on the table can be pushed")
    shift_m = np.append(goal.place_m - body.centre_m[:2], 0.0)
    for share in np.linspace(1, 0, 20, endpoint=False):
        placed = body.standing(body.centre_m + share * shift_m, body.bottom_m)
        if others := [each.name for each in placements.in_the_way(world, placed) if each.name not in riders]:
            raise RefusedError(
                f"{name} cannot be pushed to {point_text(goal.place_m, 3)}: {others[0]} is in the way"
            )
    if not placements.is_over_table(world, body, goal.place_m[None])[0]:
        raise RefusedError(f"{name} would be pushed off the table")
    length_m = math.hypot(*shift_m)
    shift_m /= math.ceil(length_m / (_LONGEST_PUSH_M * world.cell.scale))

    def fault(after: Relations) -> str:
        return "" if goal.error_m(after) < length_m - 0.002 else f"{name} did not follow the push"

    for side in moves.nearest_first(body.centre_m):
        for flip in (1, -1):
            with moves.trying():
                write = _pushing(moves, moves.reaches[side], body, shift_m, flip, [name, *riders])
                if held := world.held[side]:
                    yield from moves.aside(
                        held, "to free the gripper", [body, body.standing(goal.place_m, 0)]
                    )
                else:
                    yield moves.scripted(side, write).segment([name, *riders], fault)


def _pushing(
    moves: Moves, reach: ArmReach, body: MeasuredObject, shift_m: Floats, flip: int, moved: list[str]
) -> Callable[[Script], None]:
    gripper, way = reach.gripper, shift_m / math.hypot(*shift_m)
    across = flip * np.cross(UP, way)
    gap_m = min(0.35 * body.width_m, 0.8 * gripper.widest_m)
    opening, jaw_m = gripper.opening_for(gap_m), gripper.fixed_jaw_m
    stances = {**moves.alone, reach.side: Stance(reach.world.angles[reach.side], opening)}
    middle_m = body.centre_m - (0.0 if jaw_m is None else jaw_m - math.copysign(gap_m / 2, jaw_m)) * across
    middle_m[2] = (
        body.bottom_m + gripper.fingertip_m + MARGIN_M + 0.002 + 0.04 * gripper.widest_m * (jaw_m is not None)
    )
    rotation = np.column_stack([across, np.cross(-UP, across), -UP])

    def behind(distance_m: float) -> Floats:
        return reach.solve(
            Pose.from_matrix(middle_m - distance_m * way, rotation), f"the far side of {body.name}"
        )

    # Bisection finds where the fingers first touch it.
    near_m, far_m = 0.0, body.radius_m(way) + gripper.widest_m
    for _ in range(7):
        half_m = (near_m + far_m) / 2
        near_m, far_m = (
            (half_m, far_m) if reach.touches(behind(half_m), opening, body.name) else (near_m, half_m)
        )
    run_up_m = _RUN_UP_M * reach.scale + 0.002
    start, lift_m = (
        behind(far_m + run_up_m),
        max(HOVER_M * reach.scale, body.height_m + 0.012 * reach.scale),
    )
    down = reach.line(start, lift_m * UP, exact=False)[::-1]
    stroke = reach.line(start, shift_m + run_up_m * way)
    back = reach.line(stroke[-1], -run_up_m * way)
    up = reach.line(back[-1], lift_m * UP, exact=False)
    try:
        reach.check(down, stances, CLOSE_M)
        reach.check(np.vstack([stroke, up]), stances, CLOSE_M, moved)
    except RefusedError as error:
        raise RefusedError(f"to push {body.name}, {error}") from None

    def write(script: Script) -> None:
        script.travel(reach.side, reach.route(script.stances, down[0]), f"Move behind {body.name}", opening)
        reach.check(stroke, script.stances, CLOSE_M, reach.world.bodies)
        script.follow(reach.side, down, "Come down", CAREFUL_M_S)
        script.follow(reach.side, stroke, f"Push {body.name}", _PUSH_M_S)
        script.follow(reach.side, back, "", CAREFUL_M_S)
        script.follow(reach.side, up, "Lift clear", CAREFUL_M_S)

    return write


def go_to(moves: Moves, goal: ToolAt) -> Iterator[Segment]:
    world, what = moves.world, point_text(goal.point_m, 3)
    if goal.point_m[2] < TABLE_HEIGHT_M:
        raise RefusedError(f"{what} is below the table's top, which is at z = {TABLE_HEIGHT_M:g} m")
    for side in sorted(goal.sides, key=lambda side: math.dist(world.tools[side].position_m, goal.point_m)):
        reach, now = moves.reaches[side], world.tools[side]
        x, y, _ = now.rotation[:, 0]
        down = Pose(tuple(goal.point_m)).moved(turn_rad=(0, 0, math.atan2(y, x)))
        pose = Pose(down.position_m, goal.orientation or (now if world.held[side] else down).orientation)
        # Turned with the arm's base, the tool can lean as it does now, even with five axes.
        swing_rad = reach.model.arm.bearing_rad(goal.point_m) - reach.model.arm.bearing_rad(now.position_m)
        for turn_rad in (0.0,) if goal.orientation else (0.0, swing_rad, math.pi / 2, -math.pi / 2):
            with moves.trying():
                turned = pose.moved(turn_rad=(0, 0, turn_rad))
                angles = reach.solve(turned, what, thorough=True)
                write = partial(_travel, reach, angles, f"Move to {what}")
                yield moves.scripted(side, write).segment(_carried(world, reach), goal.fault)
    if goal.orientation:
        require_axes(moves, f"hold its gripper that way at {what}")


def go_home(moves: Moves, goal: AtHome) -> Iterator[Segment]:
    reach = moves.reaches[goal.side]
    if held := _would_spill(moves.world, reach):
        yield from moves.aside(held, "so that nothing was spilt")
        return
    write = partial(_travel, reach, np.array(reach.model.arm.home), "Go home")
    yield moves.scripted(goal.side, write).segment(_carried(moves.world, reach), goal.fault)


def move_fingers(moves: Moves, goal: Fingers) -> Iterator[Segment]:
    world, reach = moves.world, moves.reaches[goal.side]
    if held := world.held[goal.side]:
        yield from moves.aside(held, "before the fingers opened")
        return

    def write(script: Script) -> None:
        wide = {**script.stances, goal.side: Stance(script.stances[goal.side].angles, 1.0)}
        script.travel(goal.side, [reach.way_out(wide)], "Lift clear")
        script.grip(goal.side, float(not goal.closed), f"{'Close' if goal.closed else 'Open'} the fingers")

    yield moves.scripted(goal.side, write).segment((), goal.fault)


def show(moves: Moves, goal: Shown) -> Iterator[Segment]:
    side, reach = goal.side, moves.reaches[goal.side]
    home, label = np.array(reach.model.arm.home), goal.name.capitalize()
    if goal.name == "clap" and (held := moves.world.held[side]):
        raise RefusedError(f"moving the fingers would drop {held}; put it down first")
    if held := _would_spill(moves.world, reach):
        raise RefusedError(f"a {goal.name} would spill what is in {held}; put it down first")

    def write(script: Script) -> None:
        _travel(reach, home, "Go home", script)
        shifts_m = np.array(_GESTURES.get(goal.name, ())) * reach.scale
        for end in [reach.line(home, shift_m, exact=False)[-1] for shift_m in shifts_m] * goal.times:
            path = np.linspace(script.stances[side].angles, end, 8)
            reach.check(path, script.stances, 2 * CLOSE_M)
            script.follow(side, path, label, FAST_M_S)
        for opening in (0.0, 1.0) * goal.times if goal.name == "clap" else ():
            script.grip(side, opening, label)
        _travel(reach, home, "Go home", script)

    yield moves.scripted(side, write).segment(_carried(moves.world, reach), lambda world: "")


def _travel(reach: ArmReach, angles: Floats, label: str, script: Script) -> None:
    try:
        reach.check(angles[None], script.stances, CLOSE_M)
    except RefusedError as error:
        raise RefusedError(f"there, {error}") from None
    script.travel(reach.side, reach.route(script.stances, angles), label)


def _carried(world: Snapshot, reach: ArmReach) -> list[str]:
    return [held, *world.contents(held)] if (held := world.held[reach.side]) else []


def _would_spill(world: Snapshot, reach: ArmReach) -> str | None:
    """The container in its fingers, if it has contents and would be tipped at home."""
    load, home = stances_in(world)[reach.side].load, reach.model.tool_pose(np.array(reach.model.arm.home))
    if (
        load
        and load.riders
        and replace(load.body, rotation=home.rotation @ load.rotation).posture != "upright"
    ):
        return load.body.name
    return None
