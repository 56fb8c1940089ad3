"""Taking an object and leaving it: a checked way down to a grasp or a placement, and up again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import UP, MeasuredObject
from robolab_ros.manipulation.grasps import JAW_CLEARANCE_M, Grasp
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.reach import ArmReach, InTheWayError, Stance, Stances
from robolab_ros.manipulation.routes import CLOSE_M, solve_leaning
from robolab_ros.models.cell import Gripper
from robolab_ros.motion.pose import Pose

HOVER_M = 0.055
"""On an arm of the built-in size."""

# An object may twist a little on the way. Pressed down on one corner, it would spin.
_DROPS_M = (0.002, 0.0035, 0.005)
# What the open fingers leave on each side of an object: as a share of their widest gap, and at the least.
_ROOM, _TIGHT_M = 0.12, 0.003


class Effort(Enum):
    """How hard to look for the angles of a pose. Try every pose with one effort before any with the next."""

    FROM_HOME = auto()
    ANY_CONFIGURATION = auto()
    LEANING = auto()
    """The tool may lean or turn, as it must on an arm with few axes or short travels."""


@dataclass(frozen=True, eq=False)
class Approach:
    rise: Floats
    """Rows from the pose at which the fingers close or open, straight up into the open."""
    opening: float
    """Wide enough for the object, and narrow enough for its neighbours."""
    load: Load


def taking(
    reach: ArmReach, stances: Stances, body: MeasuredObject, grasp: Grasp, effort: Effort, room: float = _ROOM
) -> Approach:
    """Raises RefusedError: InTheWayError if another object is the cause."""
    error, widest_m = None, reach.gripper.widest_m
    if effort is Effort.LEANING:
        rotation = _nearest_rotation(reach, grasp.pose, body.name)
        grip_m = rotation @ Load.of(body, grasp.pose).centre_m
        grasp = Grasp(Pose.from_matrix(body.centre_m - grip_m, rotation), 2 * body.radius_m(rotation[:, 0]))
    # A swinging jaw dips below the fingertips on its way, and must clear the table too.
    for raised_m in (0.0, 0.04 * widest_m, 0.08 * widest_m, 0.12 * widest_m):
        pose = grasp.pose.moved(raised_m * UP)
        rise = _rise(reach, _solve(reach, pose, body.name, effort), pose.position_m[2], body)
        for opening in _openings(reach.gripper, grasp.width_m, room):
            try:
                reach.check(rise, {**stances, reach.side: Stance(rise[0], opening)}, CLOSE_M, [body.name])
                return Approach(rise, opening, Load.of(body, pose))
            except RefusedError as found:
                error = found
        if "table" not in str(error):
            break
    message = f"to grasp {body.name}, {error}"
    raise InTheWayError(message, error.name) if isinstance(error, InTheWayError) else RefusedError(message)


def leaving(
    reach: ArmReach,
    stances: Stances,
    load: Load,
    placed: MeasuredObject,
    what: str,
    effort: Effort,
    room: float = _ROOM,
) -> Approach:
    """Raises RefusedError."""
    # An arm with few axes cannot undo a slant that the object has in its fingers, and a ball has none.
    as_it_is = len(reach.model.lower) < 6 or placed.rolls
    pose, error = load.upright_tool_for(placed) if as_it_is else load.tool_for(placed), None
    if effort is Effort.LEANING:
        pose = load.turned_tool_for(placed, _nearest_rotation(reach, pose, what))
    # If the object has slid up in the fingers, they would reach the surface first.
    for drop_m in _DROPS_M:
        angles = _solve(reach, pose.moved(drop_m * UP), what, effort)
        rise = _rise(reach, angles, pose.position_m[2] + drop_m, placed)
        for opening in _openings(reach.gripper, 2 * placed.radius_m(pose.rotation[:, 0]), room):
            try:
                reach.check(rise, {**stances, reach.side: Stance(rise[0], opening, load)}, CLOSE_M)
                return Approach(rise, opening, load)
            except RefusedError as found:
                error = found
        if "table" not in str(error):
            break
    raise RefusedError(f"to reach {what}, {error}")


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


def _rise(reach: ArmReach, angles: Floats, tool_m: float, body: MeasuredObject) -> Floats:
    """Until the fingertips are clear of the object's top, and if the arm can, as far as it hovers."""
    clear_m = body.top_m - tool_m + reach.gripper.fingertip_m
    rows = reach.line(angles, max(clear_m + 0.018 * reach.scale, HOVER_M * reach.scale) * UP, exact=False)
    if reach.model.jacobian(rows[-1])[0][2] < tool_m + clear_m + 0.004 * reach.scale:
        raise RefusedError(f"{reach.name} cannot rise clear of {body.name} there")
    return rows


def _openings(gripper: Gripper, width_m: float, room: float) -> Iterator[float]:
    for room_m in dict.fromkeys((room * gripper.widest_m, _ROOM * gripper.widest_m, _TIGHT_M)):
        yield gripper.opening_for(width_m + 2 * room_m)
