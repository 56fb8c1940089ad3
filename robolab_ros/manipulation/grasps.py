"""The grasps that an object's shape allows.

So far every grasp is from above, across two sides of the object's bounding box. Whether an arm can take one
is for `approaches` to say.
"""

import math
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import UP, MeasuredObject, level_axis
from robolab_ros.models.cell import Gripper
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.model import MARGIN_M

JAW_CLEARANCE_M = 0.002

# The deepest grip, as a share of the gripper's widest gap.
_DEPTH = 0.4
_LEVEL = math.sin(math.radians(12))
_TIP_CLEARANCE_M = MARGIN_M + 0.002
_ROUND_HEADINGS_RAD = np.radians(np.arange(-180, 180, 30)).tolist()


@dataclass(frozen=True, eq=False)
class Grasp:
    pose: Pose
    """Of the tool frame, as the fingers close."""
    width_m: float
    """Of the object, between the fingers."""


def grasps(
    body: MeasuredObject, gripper: Gripper, now: Pose, jaw_room_m: float = JAW_CLEARANCE_M
) -> list[Grasp]:
    """The narrowest first, then the least turn from `now`. Raises RefusedError if there is none.

    Where only one jaw moves, it pushes the object to the other. So that one comes down `jaw_room_m` beside
    it.
    """
    if body.fixed:
        raise RefusedError(f"{body.name} is fixed in place")
    x_m, y_m, z_m = body.centre_m.tolist()
    z_m = max(
        z_m, body.bottom_m + gripper.fingertip_m + _TIP_CLEARANCE_M, body.top_m - _DEPTH * gripper.widest_m
    )
    now_rad, found = math.atan2(now.rotation[1, 0], now.rotation[0, 0]), []
    for heading_rad, width_m in sorted(
        _ways_across(body),
        key=lambda way: (round(way[1], 3), abs(math.remainder(way[0] - now_rad, math.tau))),
    ):
        if width_m < gripper.widest_m - JAW_CLEARANCE_M:
            jaw_m = gripper.fixed_jaw_m
            aside_m = 0.0 if jaw_m is None else math.copysign(width_m / 2 + jaw_room_m, jaw_m) - jaw_m
            at_m = x_m + aside_m * math.cos(heading_rad), y_m + aside_m * math.sin(heading_rad), z_m
            found.append(Grasp(_pointing_down(at_m, heading_rad), width_m))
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
    shift_m = (body.length_m / 2 - inset_m) * along + 0.003 * UP
    return Grasp(grasp.pose.moved(shift_m, lean_rad * np.cross(UP, along)), grasp.width_m)


def _ways_across(body: MeasuredObject) -> list[tuple[float, float]]:
    """Each heading along which the fingers could close, with the object's width that way."""
    sizes_m, axes = body.size_m.tolist(), body.rotation.T.tolist()
    if body.kind == "container":
        return []
    if body.is_round:
        return [(heading_rad, sizes_m[0]) for heading_rad in _ROUND_HEADINGS_RAD]
    if body.rolls:
        # However it has rolled, it is taken as a box that lies flat.
        sizes_m, axes = sizes_m[1:], [[-axes[2][1], axes[2][0], 0.0], axes[2]]
    # A mesh may rest at any slant to its box, and is then wider than the box's side.
    level = math.sin(math.radians(45)) if body.kind == "mesh" else _LEVEL
    return [
        (heading_rad + turn_rad, size_m if abs(z) < _LEVEL else 2 * body.radius_m(level_axis(heading_rad)))
        for (x, y, z), size_m in zip(axes, sizes_m, strict=True)
        if abs(z) < level
        for heading_rad in [math.atan2(y, x)]
        for turn_rad in (0.0, math.pi)
    ]


def _pointing_down(position_m: tuple[float, float, float], heading_rad: float) -> Pose:
    return Pose(position_m, (math.cos(heading_rad / 2), math.sin(heading_rad / 2), 0.0, 0.0))
