"""Pouring: a container is tilted about its lip, over another, and then stood up again.

The fingers hold it throughout. What is in it leaves by gravity alone, and is judged by where it ends.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.approaches import Approach
from robolab_ros.manipulation.bodies import UP, MeasuredObject, level_axis
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.grasps import Purpose
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.manipulation.reach import ArmReach, Stance, stances_in
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.routes import CLOSE_M
from robolab_ros.manipulation.segments import CAREFUL_M_S, FAST_M_S, Script, Segment
from robolab_ros.manipulation.turning import Stood, require_axes, solve_nearly, turn
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import rotation_matrix

# From the target's rim to the lowest point of the container, on an arm of the built-in size.
_CLEARANCES_M = (0.01, 0.035, 0.07)
# Of the stream, from the direction away from the arm's base.
_HEADINGS_RAD = np.radians(np.arange(0, 360, 45))
# The stream leaves with some speed, so the lip is this share of the target's opening short of its middle.
_SHORT = 0.2
# How far the wall is tilted past the slope at which its contents begin to slide or roll.
_BEYOND_RAD, _MOST_TILT_RAD = math.radians(12), math.radians(170)
_STEP_RAD, _WITHIN_RAD = math.radians(8), 0.15
_TILT_S, _DRAIN_S = 2.0, 0.5
_WAYS_TRIED = 16
# The stream takes this much of the lip to each side of its middle.
_STREAM = math.cos(math.radians(25))
# Where its contents pass the lip, in their own widths: outwards, and out of the mouth.
_OUTFLOW = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.0, 1.0), (1.0, 1.0), (2.0, 1.5)])


@dataclass(frozen=True, eq=False)
class Poured(Goal):
    """The contents are in the target, and the container that held them stands upright again."""

    subject: str
    target: str
    contents: tuple[str, ...]
    back_m: Floats
    """Where the container stood."""

    @staticmethod
    def of(world: Relations, source: str, target: str) -> "Poured":
        """Of all that is in `source` now. Raises RefusedError."""
        if source == target:
            raise RefusedError(f"{source} cannot be poured into itself")
        for body in map(world.body, (source, target)):
            if not body.hollow:
                raise RefusedError(f"{body.name} has no hollow, so it holds nothing")
        if not (contents := tuple(world.contents(source))):
            raise RefusedError(f"there is nothing in {source} to pour")
        if target in contents:
            raise RefusedError(f"{target} is in {source}")
        return Poured(source, target, contents, world.position(source)[:2])

    @property
    def anchors(self) -> tuple[str, ...]:
        return (self.target,)

    def holds(self, world: Relations) -> bool:
        return not self.missing(world) and Stood(self.subject).holds(world)

    def wanted(self) -> str:
        return f"poured into {self.target} and stood up again"

    def found(self, world: Relations) -> str:
        return "; ".join([*map(world.whereabouts, self.missing(world)), Stood(self.subject).found(world)])

    def missing(self, world: Relations) -> list[str]:
        """The contents that are not in the target, or are so only because their container is."""
        return [
            name
            for name in self.contents
            if world.is_in(name, self.subject)
            or not (world.is_in(name, self.target) or world.is_on(name, self.target))
        ]


def pour(moves: Moves, goal: Poured) -> Iterator[Segment]:
    world, name = moves.world, goal.subject
    if not (missing := goal.missing(world)):
        yield from turn(moves, Stood(name, goal.back_m))
        return
    if spilt := [each for each in missing if not world.is_in(each, name)]:
        raise RefusedError(f"{spilt[0]} was spilt: {world.whereabouts(spilt[0])}")
    body, target = world.body(name), world.body(goal.target)
    if target.posture != "upright":
        raise RefusedError(f"{target.name} is {target.posture}, so nothing can be poured into it")
    if world.holder(target.name):
        yield from moves.aside(target.name, "to be poured into")
    elif side := world.holder(name):
        yield from _pour_held(moves, side, goal)
        if any(_grasps_to_pour(moves, body.stood().standing(goal.back_m, world.ground_m), target)):
            yield from moves.aside(name, "to be grasped another way")
    elif cover := moves.cover(name):
        yield from moves.aside(cover, f"to uncover {name}", [body])
    else:
        for side, approach in _grasps_to_pour(moves, body, target):
            yield from moves.pick(side, approach)
    require_axes(moves, f"tilt {name} over {target.name}")


def _grasps_to_pour(
    moves: Moves, body: MeasuredObject, target: MeasuredObject
) -> Iterator[tuple[Side, Approach]]:
    """A tool that starts leaning one way and ends leaning the other is never far from pointing down."""
    purposes = {
        side: Purpose(along=(level_axis(reach.model.arm.bearing_rad(body.centre_m)) - UP) / math.sqrt(2))
        for side, reach in moves.reaches.items()
    }
    for _ in moves.rounds():
        for side in moves.nearest_first(target.centre_m):
            for approach in moves.takings(side, body, purposes[side]):
                if any(map(len, _tilts(moves, side, approach.load, approach.opening, target))):
                    yield side, approach


def _pour_held(moves: Moves, side: Side, goal: Poured) -> Iterator[Segment]:
    world, reach, name = moves.world, moves.reaches[side], goal.subject
    load = stances_in(world)[side].load
    assert load

    def fault(after: Relations) -> str:
        if missing := goal.missing(after):
            return f"{after.whereabouts(missing[0])}, and not in {goal.target}"
        return "" if after.holder(name) else f"{name} slipped out of the fingers"

    def write(rows: Floats, script: Script) -> None:
        reach.check(rows, script.stances, CLOSE_M, reach.world.bodies)
        script.travel(side, reach.route(script.stances, rows[0]), f"Carry {name} over {goal.target}")
        script.follow(side, rows, f"Tilt {name}", CAREFUL_M_S, least_s=_TILT_S)
        script.wait(_DRAIN_S)
        script.stances[side] = replace(script.stances[side], load=replace(load, riders=()))
        script.follow(side, rows[::-1], f"Turn {name} upright", FAST_M_S)

    for rows in _tilts(moves, side, load, world.openings[side], world.body(goal.target)):
        with moves.trying():
            yield moves.scripted(side, partial(write, rows)).segment([name, *load.riders], fault)


def _tilts(moves: Moves, side: Side, load: Load, opening: float, target: MeasuredObject) -> Iterator[Floats]:
    """Paths from upright to tipped, the lowest over the target first."""
    reach, mouth = moves.reaches[side], target.hollow
    assert mouth
    stances = {**moves.alone, side: Stance(reach.world.angles[side], opening, load)}
    ways = _ways_to_tilt(reach, load, opening, target)
    for clearance_m, way in itertools.product(_CLEARANCES_M, ways):
        over_m = mouth.rim_m - _SHORT * mouth.opening_m * way.stream
        level_m = target.top_m + clearance_m * reach.scale
        first, *later = (load.tool_for(each) for each in way.poses(over_m, level_m))
        with moves.trying():
            angles = solve_nearly(reach, first, f"the place to pour into {target.name}")
            rows = reach.through(angles, later, _WITHIN_RAD)
            reach.check(rows, stances, 2 * CLOSE_M)
            yield rows


@dataclass(frozen=True, eq=False)
class _Tilt:
    upright: MeasuredObject
    stream: Floats
    """The level direction in which its contents leave."""
    lip_m: Floats
    """Where they do, in its own frame."""
    angle_rad: float

    def poses(self, over_m: Floats, level_m: float) -> Iterator[MeasuredObject]:
        """With the lip over that point all the way, and the lowest point at that height."""
        for angle_rad in np.linspace(0, self.angle_rad, math.ceil(self.angle_rad / _STEP_RAD) + 1):
            rotation = self.rotation(angle_rad)
            yield replace(self.upright, rotation=rotation).standing(over_m - rotation @ self.lip_m, level_m)

    def rotation(self, angle_rad: float) -> Floats:
        return rotation_matrix(angle_rad * np.cross(UP, self.stream)) @ self.upright.rotation


def _ways_to_tilt(reach: ArmReach, load: Load, opening: float, target: MeasuredObject) -> list[_Tilt]:
    """Over each side of the lip that the fingers leave free, in each heading, the least awkward first."""
    body, bearing_rad = load.body.stood(), reach.model.arm.bearing_rad(target.centre_m)
    tool, mouth, found = load.tool_for(body), body.hollow, []
    assert mouth
    x, y, _ = tool.rotation[:, int(abs(tool.rotation[2, 0]) > 0.7)]
    for side_rad in math.atan2(y, x) + np.arange(4) * math.pi / 2:
        offsets_m, out = mouth.lip_m - mouth.rim_m, level_axis(side_rad)
        facing = offsets_m @ out / np.linalg.norm(offsets_m, axis=1)
        if not _is_in_the_stream(reach, load, opening, body, mouth.lip_m[facing > _STREAM][::2], out):
            own_m = (mouth.lip_m[facing.argmax()] - body.centre_m) @ body.rotation
            angle_rad = _tilt_rad(reach.world, load, body, out)
            found += [
                _Tilt(body.turned(heading_rad - side_rad), level_axis(heading_rad), own_m, angle_rad)
                for heading_rad in bearing_rad + _HEADINGS_RAD
            ]

    def awkwardness(way: _Tilt) -> float:
        ends = np.array([way.rotation(each) @ load.rotation[2] for each in (0.0, way.angle_rad)])
        return float((ends[:, 2] - 0.5 * np.minimum(ends @ level_axis(bearing_rad), 0)).max())

    return sorted(found, key=awkwardness)[:_WAYS_TRIED]


def _is_in_the_stream(
    reach: ArmReach, load: Load, opening: float, upright: MeasuredObject, lip_m: Floats, out: Floats
) -> bool:
    """Whether the hand would stop the contents, each taken as a ball, as they leave over those points."""
    width_m = max(float(np.median(reach.world.body(name).size_m)) for name in load.riders)
    points_m = (lip_m[:, None] + width_m * _OUTFLOW @ np.array([out, UP])).reshape(-1, 3)
    # The hand has the same shape in any pose, so the stream is brought to where it is now.
    then, now = load.tool_for(upright), reach.world.tools[reach.side]
    points_m = (points_m - then.position_m) @ then.rotation @ now.rotation.T + now.position_m
    balls = [MeasuredObject("", "sphere", "", np.full(3, width_m), at_m, np.eye(3)) for at_m in points_m]
    gaps_m = Surroundings(reach.model, balls, opening).gaps_m(reach.world.angles[reach.side][None], CLOSE_M)
    return bool(gaps_m.min() <= 0)


def _tilt_rad(world: Relations, load: Load, upright: MeasuredObject, out: Floats) -> float:
    """At which the contents slide over the steepest part of the wall on that side."""
    geometry, own_out = upright.geometry, out @ upright.rotation
    points_m, normals = geometry.surface
    assert geometry.hollow
    is_wall = geometry.hollow.holds(points_m + 0.002 * normals) & (normals @ own_out < 0)
    is_wall &= np.abs(normals @ np.cross(geometry.up, own_out)) < 0.3
    slopes_rad = np.arccos(np.clip(normals[is_wall] @ geometry.up, -1, 1))
    # A jar's shoulder is a small part of its wall, but the very steepest may be a flaw in a scan.
    steep_rad = np.quantile(slopes_rad, 0.97) if is_wall.any() else math.pi / 2
    frictions = [each.friction for each in map(world.body, load.riders) if each.kind != "sphere"]
    sliding_rad = math.atan(upright.friction * max(frictions, default=0.0))
    return min(float(steep_rad) + sliding_rad + _BEYOND_RAD, _MOST_TILT_RAD)
