"""Taking an object and leaving it: the grasps that its shape allows, and the way down to each and up
again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import grasps as geometry
from robolab_ros.manipulation.bodies import MeasuredObject, level_axis
from robolab_ros.manipulation.reach import CLOSE_M, ArmReach, InTheWayError, Load, Stance, Stances
from robolab_ros.manipulation.segments import CAREFUL_M_S, Script
from robolab_ros.models.cell import Gripper
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose

HOVER_M = 0.055
"""On an arm of the built-in size."""

# An object may twist a little on the way. Pressed down on one corner, it would spin.
_DROPS_M = (0.002, 0.0035, 0.005)
_BACK_OFF_M, _TIGHT_M = 0.002, 0.003
_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Grasp:
    pose: Pose
    width_m: float
    """Of the object, between the fingers."""


@dataclass(frozen=True, eq=False)
class Visit:
    """A checked way down to a pose."""

    rise: Floats
    """Rows from the pose straight up into the open."""
    opening: float
    """Wide enough for the object, and narrow enough for its neighbours."""
    load: Load


def grasps(body: MeasuredObject, gripper: Gripper, now: Pose) -> list[Grasp]:
    """From above, across each pair of upright sides that fits: the narrowest first, then the least turn."""
    if body.fixed:
        raise RefusedError(f"{body.name} is fixed in place")
    shape = body.kind if body.kind in ("cylinder", "sphere") else "cube"
    size_m, rotation = body.size_m, body.rotation
    if body.kind == "cylinder" and body.rolls:
        # However it has rolled, it is taken as a box that lies flat.
        axis = rotation[:, 2]
        across = np.cross(_UP, axis) / np.linalg.norm(np.cross(_UP, axis))
        shape, rotation = "cube", np.column_stack([across, np.cross(axis, across), axis])
    pose = Pose.from_matrix(body.centre_m, rotation)
    item = SceneObject(body.name, shape, "", (0, 0, 0, 1), tuple(size_m), pose.position_m, pose.orientation)
    found = (
        [] if body.kind == "container" else [Grasp(*each) for each in geometry.grasps(item, (), gripper, now)]
    )
    if not found:
        widest = f"the gripper's {1000 * gripper.widest_m:.0f} mm"
        raise RefusedError(f"{body.name} cannot be grasped: it has no upright sides less than {widest} apart")
    return found


def end_grasp(
    body: MeasuredObject, grasp: Grasp, towards_m: Floats, lean_rad: float, inset_m: float
) -> Grasp:
    """At the end of a long object that is nearer to a point, and leaning out over that end."""
    along = level_axis(body.length_heading_rad)
    along *= math.copysign(1.0, float(along @ (towards_m - body.centre_m)))
    shift_m = (body.length_m / 2 - inset_m) * along + 0.003 * _UP
    return Grasp(grasp.pose.moved(shift_m, lean_rad * np.cross(_UP, along)), grasp.width_m)


def taking(reach: ArmReach, stances: Stances, body: MeasuredObject, grasp: Grasp, thorough: bool) -> Visit:
    error, widest_m = None, reach.gripper.widest_m
    # A swinging jaw dips below the fingertips on its way, and must clear the table too.
    for raised_m in (0.0, 0.04 * widest_m, 0.08 * widest_m):
        pose = grasp.pose.moved(raised_m * _UP)
        rise = _rise(reach, reach.solve(pose, body.name, thorough), body)
        for opening in _openings(reach.gripper, grasp.width_m):
            try:
                reach.check(rise, {**stances, reach.side: Stance(rise[0], opening)}, CLOSE_M, [body.name])
                return Visit(rise, opening, Load.of(body, pose))
            except RefusedError as found:
                error = found
        if "table" not in str(error):
            break
    message = f"to grasp {body.name}, {error}"
    raise InTheWayError(message, error.name) if isinstance(error, InTheWayError) else RefusedError(message)


def leaving(
    reach: ArmReach, stances: Stances, load: Load, placed: MeasuredObject, what: str, thorough: bool
) -> Visit:
    pose, error = load.tool_for(placed), None
    if len(reach.model.lower) < 6 or placed.rolls:
        # Such an arm cannot undo a slant that the object has in its fingers, and a ball has none. The object
        # comes down on an edge, and rights itself when it is let go.
        rotation = geometry.straight_down(pose)
        slanted = load.carried(np.zeros(3), rotation)
        at_m = slanted.standing(placed.centre_m, placed.bottom_m).centre_m - slanted.centre_m
        pose = Pose.from_matrix(at_m, rotation)
    # If the object has slid up in the fingers, they would reach the surface first.
    for drop_m in _DROPS_M:
        rise = _rise(reach, reach.solve(pose.moved(drop_m * _UP), what, thorough), placed)
        for opening in _openings(reach.gripper, 2 * placed.radius_m(pose.rotation[:, 0])):
            try:
                reach.check(rise, {**stances, reach.side: Stance(rise[0], opening, load)}, CLOSE_M)
                return Visit(rise, opening, load)
            except RefusedError as found:
                error = found
        if "table" not in str(error):
            break
    raise RefusedError(f"to reach {what}, {error}")


def take(script: Script, reach: ArmReach, visit: Visit, lift: bool = True) -> None:
    side, name = reach.side, visit.load.body.name
    # The fingers change their opening on the way, so the way is checked with the wider of the two.
    wider = Stance(script.stances[side].angles, max(script.stances[side].opening, visit.opening))
    try:
        route = reach.route({**script.stances, side: wider}, visit.rise[-1])
    except RefusedError:
        route = reach.route({**script.stances, side: replace(wider, opening=visit.opening)}, visit.rise[-1])
    script.travel(side, route, f"Move over {name}", visit.opening)
    script.follow(side, visit.rise[::-1], f"Come down around {name}", CAREFUL_M_S)
    script.grip(side, 0.0, f"Close on {name}")
    if lift:
        script.follow(side, visit.rise, f"Lift {name}", CAREFUL_M_S)


def leave(script: Script, reach: ArmReach, visit: Visit, where: str) -> None:
    side, name = reach.side, visit.load.body.name
    script.travel(side, reach.route(script.stances, visit.rise[-1]), f"Carry {name}")
    script.follow(side, visit.rise[::-1], f"Set {name} {where}", CAREFUL_M_S)
    script.grip(side, visit.opening, f"Let go of {name}")
    rise = visit.rise
    if (jaw_m := reach.gripper.fixed_jaw_m) is not None:
        # That jaw still touches the object, and would drag it up.
        aside_m = math.copysign(_BACK_OFF_M, jaw_m) * reach.model.tool_pose(rise[0]).rotation[:, 0]
        script.follow(side, aside := reach.line(rise[0], aside_m, exact=False), "", CAREFUL_M_S)
        rise = rise + (aside[-1] - rise[0])
    script.follow(side, rise, "Lift clear", CAREFUL_M_S)


def _rise(reach: ArmReach, angles: Floats, body: MeasuredObject) -> Floats:
    """Until the fingertips are clear of the object's top, and if the arm can, as far as it hovers."""
    tool_m = reach.model.tool_pose(angles).position_m[2]
    clear_m = body.top_m - tool_m + reach.gripper.fingertip_m + 0.012 * reach.scale
    rows = reach.line(angles, max(clear_m, HOVER_M * reach.scale) * _UP, exact=False)
    if reach.model.tool_pose(rows[-1]).position_m[2] < tool_m + clear_m - 0.008 * reach.scale:
        raise RefusedError(f"{reach.name} cannot rise clear of {body.name} there")
    return rows


def _openings(gripper: Gripper, width_m: float) -> Iterator[float]:
    for room_m in (geometry.room_m(gripper), _TIGHT_M):
        yield gripper.opening_for(width_m + 2 * room_m)
