"""Pouring: a container is tilted about its lip, over another, and then stood up again.

The fingers hold it throughout. What is in it leaves by gravity alone, and is judged by where it ends.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.approaches import Approach, Effort
from robolab_ros.manipulation.bodies import UP, MeasuredObject, level_axis
from robolab_ros.manipulation.goals import PLACED_WITHIN_M, Free, Goal
from robolab_ros.manipulation.grasps import Purpose
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.manipulation.pinches import unit
from robolab_ros.manipulation.placements import free_spots
from robolab_ros.manipulation.reach import ArmReach, Stance, stances_in
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.routes import CLOSE_M, line
from robolab_ros.manipulation.segments import CAREFUL_M_S, FAST_M_S, Script, Segment
from robolab_ros.manipulation.turning import Stood, level_reach_m, require_axes, turn
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import rotation_matrix, rotation_vector

# From the target's rim to the lowest point of the container, on an arm of the built-in size.
_CLEARANCES_M = (0.01, 0.035, 0.07)
# Of the tool, from the direction away from the arm's base.
_HEADINGS_RAD = np.radians(np.arange(0, 360, 45))
# The stream leaves with some speed, so the lip is this share of the target's opening short of its middle.
_SHORT = 0.2
# How far the wall is tilted past the slope at which its contents begin to slide or roll.
_BEYOND_RAD, _MOST_TILT_RAD = math.radians(12), math.radians(170)
_STEP_RAD, _WITHIN_RAD = math.radians(8), 0.15
# A joint that goes farther than this in a step makes up for another's limit, and the lip would stray.
_MOST_STEP_RAD = 0.15
_TILT_S, _DRAIN_S = 2.0, 0.5
_WAYS_TRIED, _SPOTS_TRIED = 16, 3
# What it costs to swing the tool round by a radian, where one that points straight up costs 1.
_SWINGING = 0.2
_LEAN_RAD, _PLUMB = math.radians(60), math.cos(math.radians(10))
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
    elif not world.holder(name) and (cover := moves.cover(name)):
        yield from moves.aside(cover, f"to uncover {name}", [body])
    else:
        for pivoting in (False, True):
            if side := world.holder(name):
                yield from _pour_held(moves, side, goal, pivoting)
            else:
                for side, approach in _grasps_to_pour(moves, body, target, pivoting):
                    yield from moves.pick(side, approach)
            yield from _move_into_the_open(moves, body, target, pivoting)
    require_axes(moves, f"tilt {name} over {target.name}")


def _move_into_the_open(
    moves: Moves, body: MeasuredObject, target: MeasuredObject, pivoting: bool
) -> Iterator[Segment]:
    """Among other things, or near the arm's base, a container can only be grasped from above."""
    world, upright = moves.world, body.stood()
    for place_m in itertools.islice(
        free_spots(world, upright, level_reach_m(world, body.name, body.centre_m)), _SPOTS_TRIED
    ):
        if any(_grasps_to_pour(moves, upright.standing(place_m, world.ground_m), target, pivoting)):
            remark = f"{body.name} was moved to where it could be grasped for pouring"
            with moves.trying():
                yield from moves.put(Free(body.name, place_m, PLACED_WITHIN_M), remark)


def _grasps_to_pour(
    moves: Moves, body: MeasuredObject, target: MeasuredObject, pivoting: bool
) -> Iterator[tuple[Side, Approach]]:
    """Best from the side, which leaves the mouth free, and lets a roll of the wrist tip it."""
    outwards = {
        side: level_axis(arm.bearing_rad(body.centre_m)) for side, arm in moves.world.cell.arms.items()
    }
    purposes = {
        side: Purpose(along=math.sin(_LEAN_RAD) * outward - math.cos(_LEAN_RAD) * UP)
        for side, outward in outwards.items()
    }
    for _, effort in zip(moves.rounds(), itertools.cycle(Effort)):
        # A grasp that is not quite square holds a container upright, but not tipped.
        if effort is Effort.LEANING and len(moves.reaches["right"].model.lower) >= 6:
            continue
        for side in moves.nearest_first(target.centre_m):
            for approach in moves.takings(side, body, purposes[side]):
                lifted = Stance(approach.rise[-1], approach.opening, approach.load)
                if any(map(len, _tilts(moves, side, lifted, target, pivoting))):
                    yield side, approach


def _pour_held(moves: Moves, side: Side, goal: Poured, pivoting: bool) -> Iterator[Segment]:
    world, reach, name = moves.world, moves.reaches[side], goal.subject
    load = (stance := stances_in(world)[side]).load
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

    for rows in _tilts(moves, side, stance, world.body(goal.target), pivoting):
        with moves.trying():
            yield moves.scripted(side, partial(write, rows)).segment([name, *load.riders], fault)


def _tilts(
    moves: Moves, side: Side, held: Stance, target: MeasuredObject, pivoting: bool
) -> Iterator[Floats]:
    """Paths from upright to tipped, the lowest over the target first.

    A `pivoting` one is about the line between the pads, so the container may swing back like a bucket.
    """
    reach, mouth, load = moves.reaches[side], target.hollow, held.load
    assert mouth and load
    stances, start = {**moves.alone, side: held}, reach.model.tool_pose(held.angles)
    ways = _ways_to_tilt(reach, held, target, pivoting)
    for clearance_m, way in itertools.product(_CLEARANCES_M, ways):
        over_m = mouth.rim_m - _SHORT * mouth.opening_m * way.stream
        level_m = target.top_m + clearance_m * reach.scale
        poses = map(load.tool_for, way.poses(over_m, level_m))
        with moves.trying():
            # On from the angles that it has. To change to another configuration, it would tip the container.
            shift_m = np.subtract((first := next(poses)).position_m, start.position_m)
            turn_rad = rotation_vector(first.rotation @ start.rotation.T)
            carried, errors = line(reach.model, held.angles, shift_m, turn_rad)
            if (errors[-1] > (CLOSE_M, _WITHIN_RAD)).any():
                raise RefusedError(f"the place to pour into {target.name} is out of {reach.name}'s reach")
            rows = reach.through(carried[-1], poses, _WITHIN_RAD)
            if np.abs(np.diff(rows, axis=0)).max() > _MOST_STEP_RAD:
                raise RefusedError(
                    f"to tilt {load.body.name}, {reach.name}'s wrist is at the end of its reach"
                )
            reach.check(rows, stances, 2 * CLOSE_M)
            yield rows


@dataclass(frozen=True, eq=False)
class _Tilt:
    upright: MeasuredObject
    turn_rad: Floats
    """The rotation vector that tips it."""

    @cached_property
    def stream(self) -> Floats:
        """The level direction in which its contents leave."""
        x, y, _ = self.rotation(1.0) @ self.upright.geometry.up
        return level_axis(math.atan2(y, x))

    @cached_property
    def out(self) -> Floats:
        """While it is upright, the direction of the side that ends lowest."""
        x, y, _ = -UP @ rotation_matrix(self.turn_rad)
        return level_axis(math.atan2(y, x))

    def lip_m(self) -> Floats:
        """The points of the upright lip that the stream passes, its middle first."""
        mouth = self.upright.hollow
        assert mouth
        facing = unit(mouth.lip_m - mouth.rim_m) @ self.out
        return mouth.lip_m[np.argsort(-facing)[: max(np.count_nonzero(facing > _STREAM), 1)]]

    def poses(self, over_m: Floats, level_m: float) -> Iterator[MeasuredObject]:
        """With the lip over that point all the way, and the lowest point at that height."""
        own_m = (self.lip_m()[0] - self.upright.centre_m) @ self.upright.rotation
        for share in np.linspace(0, 1, math.ceil(math.hypot(*self.turn_rad) / _STEP_RAD) + 1):
            rotation = self.rotation(share)
            yield replace(self.upright, rotation=rotation).standing(over_m - rotation @ own_m, level_m)

    def rotation(self, share: float) -> Floats:
        return rotation_matrix(share * self.turn_rad) @ self.upright.rotation

    def turned(self, by_rad: float) -> "_Tilt":
        return _Tilt(self.upright.turned(by_rad), rotation_matrix((0, 0, by_rad)) @ self.turn_rad)


def _ways_to_tilt(reach: ArmReach, held: Stance, target: MeasuredObject, pivoting: bool) -> list[_Tilt]:
    """Those that the hand is not in the way of, in each heading, the least awkward first."""
    load, start = held.load, reach.model.tool_pose(held.angles)
    assert load
    body, outward = load.body.stood(), level_axis(reach.model.arm.bearing_rad(target.centre_m))
    tool = load.tool_for(body).rotation
    x, y, _ = tool[:, 2 if abs(tool[2, 2]) < _PLUMB else 0]
    heading_rad, found = math.atan2(y, x), list[_Tilt]()
    for way in _tippings(reach.world, load, body, heading_rad):
        pivots = abs(tool[:, 0] @ way.turn_rad) > math.hypot(*way.turn_rad) / 2
        if pivots == pivoting and not _is_in_the_stream(reach, load, held.opening, way):
            found += map(way.turned, math.atan2(outward[1], outward[0]) - heading_rad + _HEADINGS_RAD)
    approaches = {way: np.array([way.rotation(at) @ load.rotation[2] for at in (0, 0.5, 1)]) for way in found}
    if len(reach.model.lower) < 6:
        # The tool of such an arm stays in the upright plane through its base.
        found = [way for way in found if np.abs(approaches[way] @ np.cross(UP, outward)).max() < _WITHIN_RAD]

    def awkwardness(way: _Tilt) -> float:
        up_or_back = (approaches[way][:, 2] - 0.5 * np.minimum(approaches[way] @ outward, 0)).max()
        return float(up_or_back + _SWINGING * start.distance_to(load.tool_for(way.upright))[1])

    return sorted(found, key=awkwardness)[:_WAYS_TRIED]


def _tippings(world: Relations, load: Load, upright: MeasuredObject, heading_rad: float) -> Iterator[_Tilt]:
    """To four sides about a level axis, and to two by rolling the wrist, if the tool is level enough."""
    approach = load.tool_for(upright).rotation[:, 2]
    for quarter in range(4):
        out = level_axis(heading_rad + quarter * math.pi / 2)
        tilt_rad, axis = _tilt_rad(world, load, upright, out), np.cross(UP, out)
        yield _Tilt(upright, tilt_rad * axis)
        # About an axis that rises by z, the top goes round a cone: cos tilt = z² + (1 − z²) · cos roll.
        if quarter % 2 and math.cos(tilt_rad) > 2 * (rise := approach[2] ** 2) - 1:
            roll_rad = math.acos((math.cos(tilt_rad) - rise) / (1 - rise))
            yield _Tilt(upright, math.copysign(roll_rad, approach @ axis) * approach)


def _is_in_the_stream(reach: ArmReach, load: Load, opening: float, way: _Tilt) -> bool:
    """Whether the hand would stop the contents, each taken as a ball, as they leave."""
    width_m = max(float(np.median(reach.world.body(name).size_m)) for name in load.riders)
    points_m = (way.lip_m()[:, None] + width_m * _OUTFLOW @ np.array([way.out, UP])).reshape(-1, 3)
    # The hand has the same shape in any pose, so the stream is brought to where it is now.
    then, now = load.tool_for(way.upright), reach.world.tools[reach.side]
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
