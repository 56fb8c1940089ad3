"""Taking an object and leaving it: checked ways in and out, for the fingers and for their load."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import UP, MeasuredObject
from robolab_ros.manipulation.fingers import DEPTH, JAW_CLEARANCE_M, ROOM, Grasp, frame_of
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.reach import ArmReach, InTheWayError, Stance, Stances
from robolab_ros.manipulation.routes import CLOSE_M, solve_leaning
from robolab_ros.motion.pose import Pose

HOVER_M = 0.055
"""On an arm of the built-in size."""

# An object may twist a little on the way. Pressed down on one corner, it would spin.
_DROPS_M = (0.002, 0.0035, 0.005, 0.012)
_FROM_ABOVE, _PLUMB = math.cos(math.radians(28)), math.cos(math.radians(2))
_SQUARE = math.sin(math.radians(5))


class Effort(Enum):
    """How hard to look for the angles of a pose. Try every pose with one effort before any with the next."""

    FROM_HOME = auto()
    ANY_CONFIGURATION = auto()
    LEANING = auto()
    """The tool may lean or turn, as it must on an arm with few axes or short travels."""


@dataclass(frozen=True, eq=False)
class Approach:
    """Both of its paths start at the angles at which the fingers close or open."""

    rise: Floats
    """The way of the load: straight up into the open."""
    retreat: Floats
    """The way of the open fingers: back along the tool's axis."""
    opening: float
    """Wide enough for the object, and narrow enough for its neighbours."""
    load: Load


def taking(
    reach: ArmReach,
    stances: Stances,
    body: MeasuredObject,
    grasp: Grasp,
    effort: Effort,
    carried: bool = True,
) -> Approach:
    """Raises RefusedError: InTheWayError if another object is the cause."""
    if effort is Effort.LEANING:
        grasp = _as_it_can(reach, body, grasp)
    angles = _solve(reach, grasp.pose, body.name, effort)
    load, retreat = (
        Load.of(body, grasp.pose, reach.world.contents(body.name), grasp.width_m),
        retreating(reach, angles, body),
    )
    rise = _rise(reach, retreat, body, _hanging_m(reach, load)) if carried else angles[None]
    there = {**stances, reach.side: Stance(angles, grasp.opening)}
    try:
        reach.check(retreat, there, CLOSE_M, [body.name])
        # An open finger may be beyond a wall, which it would meet as it closes.
        holding = {**stances, reach.side: Stance(angles, reach.gripper.opening_for(load.width_m))}
        reach.check(angles[None] if rise is retreat else rise, holding, CLOSE_M, [body.name, *load.riders])
    except RefusedError as error:
        message = f"to grasp {body.name}, {error}"
        raise (
            InTheWayError(message, error.name) if isinstance(error, InTheWayError) else RefusedError(message)
        ) from None
    return Approach(rise, retreat, grasp.opening, load)


def leaving(
    reach: ArmReach,
    stances: Stances,
    load: Load,
    placed: MeasuredObject,
    what: str,
    effort: Effort,
    room: float = ROOM,
) -> Approach:
    """Raises RefusedError."""
    pose, error = load.tool_for(placed), None
    # An arm with few axes cannot undo a slant that the object has in its fingers, and a roll is no slant.
    is_rolled = placed.kind == "sphere" or (placed.rolls and abs(pose.rotation[:, 2] @ placed.up) < _SQUARE)
    if (len(reach.model.lower) < 6 or is_rolled) and -pose.rotation[2, 2] > _FROM_ABOVE and not load.riders:
        pose = load.upright_tool_for(placed)
    if effort is Effort.LEANING:
        pose = load.turned_tool_for(placed, _nearest_rotation(reach, pose, what))
    # If the object has slid up or turned in the fingers, they would reach the surface first.
    for drop_m in _DROPS_M:
        angles = _solve(reach, pose.moved(drop_m * UP), what, effort)
        retreat = retreating(reach, angles, placed)
        rise = _rise(reach, retreat, placed)
        holding = {**stances, reach.side: Stance(angles, reach.gripper.opening_for(load.width_m), load)}
        for opening in reach.shape.openings_round(load, room):
            try:
                opened = {**stances, reach.side: Stance(angles, opening)}
                reach.check(retreat, opened, CLOSE_M, [placed.name, *load.riders])
                reach.check(rise, holding, CLOSE_M)
                return Approach(rise, retreat, opening, load)
            except RefusedError as found:
                error = found
        if "table" not in str(error):
            break
    raise RefusedError(f"to reach {what}, {error}")


def retreating(reach: ArmReach, angles: Floats, body: MeasuredObject) -> Floats:
    """Back along the tool's axis until the fingertips are clear of the object, and if it can, to a hover."""
    at_m, rotation, _ = reach.model.jacobian(angles)
    back, gripper = -rotation[:, 2], reach.gripper
    behind_m = float((body.centre_m - at_m) @ back) + body.radius_m(back)
    clear_m = min(behind_m, 1.5 * DEPTH * gripper.widest_m) + gripper.fingertip_m
    rows = reach.line(angles, max(clear_m + 0.018 * reach.scale, HOVER_M * reach.scale) * back, exact=False)
    if (reach.model.jacobian(rows[-1])[0] - at_m) @ back < clear_m + 0.004 * reach.scale:
        raise RefusedError(f"{reach.name} cannot back clear of {body.name} there")
    return rows


def backing_off(reach: ArmReach, angles: Floats, by_m: float = JAW_CLEARANCE_M) -> Floats:
    """A jaw that is fixed still touches what it has let go, and would drag it up. These rows take it away."""
    if (jaw_m := reach.gripper.fixed_jaw_m) is None:
        return angles[None]
    return reach.line(angles, math.copysign(by_m, jaw_m) * reach.model.jacobian(angles)[1][:, 0], exact=False)


def _solve(reach: ArmReach, pose: Pose, what: str, effort: Effort) -> Floats:
    if effort is Effort.LEANING and (angles := solve_leaning(reach.model, pose)) is not None:
        return angles
    return reach.solve(pose, what, effort is Effort.ANY_CONFIGURATION)


def _nearest_rotation(reach: ArmReach, pose: Pose, what: str) -> Floats:
    return reach.model.jacobian(_solve(reach, pose, what, Effort.LEANING))[1]


def _as_it_can(reach: ArmReach, body: MeasuredObject, grasp: Grasp) -> Grasp:
    """The same pinch, with the tool turned as nearly that way as the arm can."""
    frame = frame_of(grasp.pose)
    frame[:3, :3], frame[:3, 3] = _nearest_rotation(reach, grasp.pose, body.name), grasp.pinch_m
    if (fitted := reach.shape.fitted(body, None, frame)) is None:
        raise RefusedError(f"{reach.name} cannot turn its gripper to {body.name} there")
    return replace(fitted, cost=grasp.cost)


def _hanging_m(reach: ArmReach, load: Load) -> float:
    """How high to lift it so that it is off the ground even if it swings down between the pads."""
    if not load.may_swing:
        return 0.0
    body = load.body
    corners_m = body.geometry.hull_m @ load.rotation.T + load.centre_m
    above_m = load.tool_for(body).position_m[2] - body.bottom_m
    return float(np.linalg.norm(corners_m[:, 1:], axis=1).max()) - above_m + HOVER_M * reach.scale / 3


def _rise(reach: ArmReach, retreat: Floats, body: MeasuredObject, least_m: float = 0.0) -> Floats:
    """To a hover, or as near to one as the arm can. From above, that is the retreat."""
    at_m, rotation, _ = reach.model.jacobian(retreat[0])
    if -rotation[2, 2] > _PLUMB and least_m < HOVER_M * reach.scale:
        return retreat
    rows = reach.line(retreat[0], max(least_m, HOVER_M * reach.scale) * UP, exact=False)
    if reach.model.jacobian(rows[-1])[0][2] < at_m[2] + HOVER_M * reach.scale / 3:
        raise RefusedError(f"{reach.name} cannot lift {body.name} there")
    return rows
