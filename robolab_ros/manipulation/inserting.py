"""Putting a peg in a hole that it only just fits.

A grip never ends quite as planned. So each step is planned from how the peg is measured to lie in the
fingers: over the hole, down into it, and only then let go.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.approaches import Approach
from robolab_ros.manipulation.bodies import UP, MeasuredObject, level_axis
from robolab_ros.manipulation.fingers import ROOM
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.grasps import Purpose
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.placements import spread
from robolab_ros.manipulation.reach import Stance, stances_in
from robolab_ros.manipulation.relations import RESTING_M, Relations
from robolab_ros.manipulation.routes import CLOSE_M
from robolab_ros.manipulation.segments import Script, Segment
from robolab_ros.manipulation.turning import Stood, require_axes, solve_nearly, tipped, turn
from robolab_ros.models.dual_arms import Side
from robolab_ros.physics.hollows import Hollow

# An object with less room than this round it is inserted, and not just set down.
_SNUG_M = 0.004
# The peg waits this far above the hole, and is let go this far short of its bottom.
_ABOVE_M, _SHORT_M = 0.004, 0.002
_DEPTHS = (1.0, 0.6, 0.3)
_NEAR_M, _NEAR_RAD, _AS_GOOD_M = 0.003, 0.1, 0.0001
_PLUMB = math.cos(math.radians(2))
_DOWN_M_S = 0.08
_AROUND_RAD, _YAWS_RAD = np.radians(np.arange(0, 360, 7.5)), np.radians(sorted(range(-179, 181), key=abs))


@dataclass(frozen=True)
class Inserted(Goal):
    """Down on the bottom of the hole."""

    subject: str
    socket: str

    @property
    def anchors(self) -> tuple[str, ...]:
        return (self.socket,)

    def holds(self, world: Relations) -> bool:
        mouth = world.body(self.socket).hollow
        return bool(
            mouth and self.depth_m(world) > mouth.depth_m - RESTING_M and world.is_let_go(self.subject)
        )

    def wanted(self) -> str:
        return f"in {self.socket}"

    def found(self, world: Relations) -> str:
        depth_m = self.depth_m(world)
        return world.whereabouts(self.subject) + f", {1000 * depth_m:.0f} mm into {self.socket}" * (
            depth_m > 0
        )

    def depth_m(self, world: Relations) -> float:
        """How far its lower end is down the hole, or 0."""
        body, mouth = world.body(self.subject), world.body(self.socket).hollow
        if not mouth or math.dist(body.centre_m[:2], mouth.rim_m[:2]) > mouth.opening_m / 2:
            return 0.0
        return max(float(mouth.rim_m[2]) - body.bottom_m, 0.0)


def is_snug(world: Relations, name: str, socket: str) -> bool:
    """Whether it fits, but with too little room to be set down in the usual way."""
    body, mouth = world.body(name), world.body(socket).hollow
    if not mouth or mouth.opening_m > math.hypot(*body.size_m) + 2 * _SNUG_M or body.kind == "sphere":
        return False
    return any(_gaps_m(seat, mouth, [0.0]).mean() < _SNUG_M for seat in _seats(body, mouth)[:1])


def insert(moves: Moves, goal: Inserted) -> Iterator[Segment]:
    world, name = moves.world, goal.subject
    body, socket = world.body(name), world.body(goal.socket)
    if not (mouth := socket.hollow):
        raise RefusedError(f"{socket.name} has no hole")
    if mouth.axis[2] < _PLUMB:
        raise RefusedError(f"the hole in {socket.name} does not open straight upwards")
    if not (seats := _seats(body, mouth)):
        raise RefusedError(
            f"{name} does not fit in {socket.name}, which opens {1000 * mouth.opening_m:.1f} mm"
        )
    if cover := [each for each in (*world.above(socket.name), *world.above(name)) if each != name]:
        yield from moves.aside(cover[-1], f"to insert {name}", [world.body(cover[-1])])
    elif world.holder(socket.name):
        yield from moves.aside(socket.name, f"to take {name}")
    elif side := world.holder(name):
        yield from _insert_held(moves, side, goal, seats, mouth)
        if any(_grasps_to_insert(moves, seats[0].standing(body.centre_m, world.ground_m), seats, mouth)):
            yield from moves.aside(name, "to be grasped another way")
    else:
        for side, approach in _grasps_to_insert(moves, body, seats, mouth):
            yield from moves.pick(side, approach)
        if body.posture != "upright":
            yield from turn(moves, Stood(name))
    require_axes(moves, f"hold {name} straight over {socket.name}")


def _grasps_to_insert(
    moves: Moves, body: MeasuredObject, seats: list[MeasuredObject], mouth: Hollow
) -> Iterator[tuple[Side, Approach]]:
    """By the part that stays above the hole."""
    up, seat = body.rotation @ seats[0].rotation[2], seats[0].standing(mouth.rim_m, mouth.rim_m[2])
    out_m = min((seat.height_m + mouth.depth_m) / 2, 0.9 * seat.height_m) - seat.radius_m(-UP)
    purpose = Purpose(later=[seat] * bool(up[2] < 0.9), near_m=body.centre_m + out_m * up)
    for _ in moves.rounds():
        for side in moves.nearest_first(mouth.rim_m):
            for approach in moves.takings(side, body, purpose):
                if any(map(len, _ways_down(moves, side, approach.load, approach.opening, seats, mouth))):
                    yield side, approach


def _insert_held(
    moves: Moves, side: Side, goal: Inserted, seats: list[MeasuredObject], mouth: Hollow
) -> Iterator[Segment]:
    world, reach, name = moves.world, moves.reaches[side], goal.subject
    load = stances_in(world)[side].load
    assert load

    def is_held(after: Relations) -> str:
        return "" if after.holder(name) else f"{name} slipped out of the fingers"

    def is_at(angles: Floats) -> bool:
        return world.tools[side].is_near(reach.model.tool_pose(angles), _NEAR_M, _NEAR_RAD)

    def write(rows: Floats, script: Script) -> None:
        if is_at(rows[-1]):
            gap_m = reach.gripper.gap_m(world.openings[side]) + 2 * ROOM * reach.gripper.widest_m
            script.release(reach, reach.gripper.opening_for(gap_m), name)
        elif is_at(rows[0]) or goal.depth_m(world):
            # One that has jammed comes up, and tries again.
            line = reach.through(world.angles[side], [reach.model.tool_pose(rows[0])])
            script.follow(side, line, f"Line {name} up", _DOWN_M_S)
            script.follow(side, rows, f"Insert {name}", _DOWN_M_S)
        else:
            script.travel(side, reach.route(script.stances, rows[0]), f"Carry {name}")

    for rows in _ways_down(moves, side, load, world.openings[side], seats, mouth):
        with moves.trying():
            script = moves.scripted(side, partial(write, rows))
            yield script.segment([name], goal.fault if is_at(rows[-1]) else is_held)


def _ways_down(
    moves: Moves, side: Side, load: Load, opening: float, seats: list[MeasuredObject], mouth: Hollow
) -> Iterator[Floats]:
    """From just above the hole to its bottom, or else for as far as the fingers can follow."""
    reach = moves.reaches[side]
    stances = {**moves.alone, side: Stance(reach.world.angles[side], opening, load)}
    for share, seat in itertools.product(_DEPTHS, seats):
        above = seat.standing(mouth.rim_m, mouth.rim_m[2] + _ABOVE_M)
        with moves.trying():
            angles = solve_nearly(reach, pose := load.tool_for(above), f"the hole for {seat.name}")
            # An arm with few axes cannot undo a slant, and then it is the tip that must meet the hole.
            tip_m = mouth.rim_m + _ABOVE_M * UP
            at_m, rotation, _ = reach.model.jacobian(angles)
            miss_m = tip_m - at_m - rotation @ pose.rotation.T @ (tip_m - pose.position_m)
            rows = reach.line(
                reach.line(angles, miss_m)[-1], (_SHORT_M - _ABOVE_M - share * mouth.depth_m) * UP
            )
            reach.check(rows, stances, CLOSE_M)
            yield rows


def _seats(body: MeasuredObject, mouth: Hollow) -> list[MeasuredObject]:
    """The ways in which it passes the mouth, after the least tipping. The least turn comes first."""
    ups = [body.geometry.up, *np.eye(3), *-np.eye(3)]
    for on_end in (
        tipped(body, up) for up in sorted(ups, key=lambda up: -round(float(body.rotation[2] @ up)))
    ):
        rooms_m = _gaps_m(on_end, mouth, _YAWS_RAD).min(axis=1)
        if rooms_m.max() > 0:
            yaws_rad = _YAWS_RAD[rooms_m > rooms_m.max() - _AS_GOOD_M, None]
            return [on_end.turned(yaw_rad) for (yaw_rad,) in spread(yaws_rad, math.pi / 4)]
    return []


def _gaps_m(body: MeasuredObject, mouth: Hollow, yaws_rad: Floats | list[float]) -> Floats:
    """Seen from above, from the body in the middle of the mouth to each point of the lip: [yaw, point]."""
    headings_rad = body.yaw_rad + _AROUND_RAD
    radii_m = body.radii_m(np.array([level_axis(each) for each in headings_rad]))
    axes = np.exp(-1j * np.add.outer(yaws_rad, headings_rad))
    lip_m = (mouth.lip_m - mouth.rim_m) @ (1, 1j, 0)
    gaps_m: Floats = ((axes[:, None] * lip_m[:, None]).real - radii_m).max(axis=2)
    return gaps_m
