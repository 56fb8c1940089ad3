"""Setting an object down another way up. Where no one grasp serves both ways, it rests in between."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import placements
from robolab_ros.manipulation.bodies import UP, MeasuredObject, level_axis
from robolab_ros.manipulation.goals import TURNED_WITHIN_RAD, At, Resting, with_room
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.reach import ArmReach
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.routes import solve_leaning
from robolab_ros.manipulation.segments import Segment
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.cell import MountedArm
from robolab_ros.motion.pose import Pose, rotation_matrix, rotation_vector

# From the heading at which the tool points away from the arm's base, as every arm can.
_YAWS_RAD = np.radians((0, 180, 45, -45, 90, -90, 135, -135)).tolist()
# An object may settle this far from the orientation that was asked for, as a tapered cup does on its side.
_SETTLING_RAD = math.radians(20)
_TOUCHING_M = 0.001
# A share of the arm's reach.
_LEVEL_REACH = 0.75
_RESTS_TRIED = 4
_AROUND = np.array([level_axis(heading) for heading in np.linspace(0, math.tau, 24, endpoint=False)])


class Turned(Resting):
    """The object is to be set down with a given side up."""

    def up(self, body: MeasuredObject) -> Floats:
        """The direction that is to point up, in its own frame."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Stood(Turned):
    """Upright. If it is not, it goes on the table, as near as it can to `near_m` or to where it lies."""

    subject: str
    near_m: Floats | None = None

    def holds(self, world: Relations) -> bool:
        is_down = world.is_let_go(self.subject) and not world.has_fallen(self.subject)
        return is_down and world.body(self.subject).posture == "upright"

    def wanted(self) -> str:
        return "upright"

    def found(self, world: Relations) -> str:
        is_touched = not (world.is_let_go(self.subject) or world.holder(self.subject))
        touch = ", and an arm touches it" if is_touched else ""
        return f"{world.whereabouts(self.subject)}, {world.body(self.subject).posture}{touch}"

    def up(self, body: MeasuredObject) -> Floats:
        return body.up @ body.rotation

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        body = tipped(body, self.up(body))
        near_m = body.centre_m if self.near_m is None else self.near_m
        far_m = level_reach_m(world, body.name, near_m)
        spots = (placements.free_spots(world, body, each_m, reserved) for each_m in (near_m, far_m))
        given_m = [] if self.near_m is None else [self.near_m]
        for place_m in itertools.chain(given_m, itertools.chain.from_iterable(zip(*spots, strict=False))):
            ways = [body.turned(_outwards_rad(world, body, place_m) + yaw_rad) for yaw_rad in _YAWS_RAD]
            yield from with_room(world, (placements.grounded(world, way, place_m) for way in ways))


@dataclass(frozen=True, eq=False)
class Resettled(Stood):
    """On the table in one of its other resting poses, on the way to the one that is wanted."""

    own_up: Floats = field(kw_only=True)

    def holds(self, world: Relations) -> bool:
        rises = world.body(self.subject).rotation[2] @ self.own_up
        return world.is_let_go(self.subject) and bool(rises > math.cos(2 * _SETTLING_RAD))

    def wanted(self) -> str:
        return "on another side"

    def up(self, body: MeasuredObject) -> Floats:
        return self.own_up


@dataclass(frozen=True, eq=False)
class Posed(Turned):
    """At a place, with the rotation of its frame that is given, or in the resting pose nearest to that."""

    subject: str
    place_m: Floats
    rotation: Floats

    def holds(self, world: Relations) -> bool:
        return At(self.subject, self.place_m).holds(world) and self._miss_rad(world) <= TURNED_WITHIN_RAD

    def wanted(self) -> str:
        return f"{At(self.subject, self.place_m).wanted()}, in that orientation"

    def found(self, world: Relations) -> str:
        turn = f" and {math.degrees(self._miss_rad(world)):.0f}° from its orientation"
        return At(self.subject, self.place_m).found(world) + turn

    def error_m(self, world: Relations) -> float | None:
        return At(self.subject, self.place_m).error_m(world)

    def up(self, body: MeasuredObject) -> Floats:
        return np.asarray(self._settled(body).rotation[2])

    def poses(
        self, world: Snapshot, body: MeasuredObject, reserved: Sequence[MeasuredObject]
    ) -> Iterator[MeasuredObject]:
        yield placements.checked(world, placements.grounded(world, self._settled(body), self.place_m))

    def _settled(self, body: MeasuredObject) -> MeasuredObject:
        """Raises RefusedError if it would fall over."""
        if body.kind == "sphere":
            raise RefusedError(f"{body.name} is a ball, and looks the same however it is turned")
        if _is_balanced(asked := replace(body, rotation=self.rotation)):
            return asked
        own_up = max((rest.rotation[2] for rest in body.rests()), key=lambda up: float(up @ self.rotation[2]))
        if own_up @ self.rotation[2] < math.cos(_SETTLING_RAD):
            raise RefusedError(f"{body.name} cannot rest in that orientation: it would fall over")
        return tipped(asked, own_up)

    def _miss_rad(self, world: Relations) -> float:
        body = world.body(self.subject)
        wanted = self._settled(body).rotation
        if body.kind == "cylinder":
            return math.acos(min(abs(float(body.rotation[:, 2] @ wanted[:, 2])), 1.0))
        if body.rolls:
            # How far it has rolled about its own axis does not show, and is not for the arm to decide.
            return _angle_rad(body.up, wanted @ body.geometry.up)
        return math.hypot(*rotation_vector(wanted @ body.rotation.T))


def turn(moves: Moves, goal: Turned) -> Iterator[Segment]:
    """In one go, or else by way of a resting pose that is nearer to the goal, best of all half-way."""
    body = moves.world.body(name := goal.subject)
    now, wanted = body.rotation[2], goal.up(body)
    whole_rad = _angle_rad(now, wanted)

    def longer_rad(own_up: Floats) -> float:
        return max(_angle_rad(now, own_up), _angle_rad(own_up, wanted))

    ups = sorted((rest.rotation[2] for rest in body.rests()), key=lambda up: round(longer_rad(up), 1))
    between = [up for up in ups if longer_rad(up) < whole_rad - _SETTLING_RAD][:_RESTS_TRIED]
    direct = moves.put(goal)
    if between and moves.world.holder(name):
        # It may have been picked up to be laid down. To set it aside as it was would undo that.
        direct = itertools.takewhile(lambda segment: not segment.remark, direct)
    yield from direct
    for own_up in between:
        yield from moves.put(
            Resettled(name, own_up=own_up), f"{name} was laid down to be grasped another way"
        )
    if whole_rad > _SETTLING_RAD:
        require_axes(moves, f"turn {name} that way there")


def require_axes(moves: Moves, what: str) -> None:
    """After a search has failed: raises RefusedError, with that cause, for an arm with few axes."""
    reach = moves.reaches["right"]
    if (axes := len(reach.model.lower)) < 6:
        nearest = f": {moves.error}" if moves.error else ""
        raise RefusedError(f"with only {axes} axes, {reach.name} finds no way to {what}{nearest}")


def solve_nearly(reach: ArmReach, pose: Pose, what: str) -> Floats:
    """With fewer than six axes, the tool may be turned a little off. Raises RefusedError."""
    if len(reach.model.lower) < 6 and (angles := solve_leaning(reach.model, pose)) is not None:
        return angles
    return reach.solve(pose, what)


def _angle_rad(first: Floats, second: Floats) -> float:
    return math.atan2(math.hypot(*np.cross(first, second)), float(first @ second))


def tipped(body: MeasuredObject, own_up: Floats) -> MeasuredObject:
    """By the least turn that points that direction of its own up."""
    now = body.rotation @ own_up
    axis = level_axis(math.atan2(now[1], now[0]) - math.pi / 2)
    return replace(body, rotation=rotation_matrix(_angle_rad(now, UP) * axis) @ body.rotation)


def _outwards_rad(world: Snapshot, placed: MeasuredObject, place_m: Floats) -> float:
    """The yaw after which the tool that holds it, or takes it from above, leans away from the base."""
    side = world.holder(placed.name)
    approach = world.tools[side].rotation[:, 2] if side else -UP
    x, y, _ = placed.rotation @ world.body(placed.name).rotation.T @ approach
    bearing_rad = _arm_for(world, placed.name, place_m).bearing_rad(place_m)
    return bearing_rad - math.atan2(y, x) if math.hypot(x, y) > 0.1 else 0.0


def level_reach_m(world: Snapshot, name: str, place_m: Floats) -> Floats:
    """Beyond a place, where there is room for a level hand between the arm's base and the object."""
    arm = _arm_for(world, name, place_m)
    return np.asarray(arm.mount_m + _LEVEL_REACH * world.cell.reach_m * level_axis(arm.bearing_rad(place_m)))


def _arm_for(world: Snapshot, name: str, place_m: Floats) -> MountedArm:
    """The one that holds it, or else the nearest."""
    if side := world.holder(name):
        return world.cell.arms[side]
    return min(world.cell.arms.values(), key=lambda arm: math.dist(arm.mount_m[:2], place_m[:2]))


def _is_balanced(body: MeasuredObject) -> bool:
    """Whether its centre of mass is over what would touch the table."""
    corners_m = (body.geometry.hull_m - body.geometry.mass_centre_m) @ body.rotation.T
    feet_m = corners_m[corners_m[:, 2] < corners_m[:, 2].min() + _TOUCHING_M]
    return bool((feet_m @ _AROUND.T).max(axis=0).min() > -_TOUCHING_M)
