"""The crate arm's kinematics, in closed form. A pose is the six joints in the order of `JOINTS`."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import FOREARM_M, GRIPPER_M, SHOULDER_HEIGHT_M, UPPER_ARM_M, arm_robot

LOWER = np.array([limit.lower for limit in arm_robot().limits().values()])
UPPER = np.array([limit.upper for limit in arm_robot().limits().values()])
# A planned pose keeps this far inside the limits, where the controller does not have to brake for them.
_LIMIT_MARGIN_RAD = 0.005


def link_frames(poses: Floats) -> dict[str, tuple[Floats, Floats]]:
    """For each link, its rotations (n, 3, 3) and origins (n, 3) in the world at `poses` (n, 6)."""
    count = len(poses)
    frames = {"world": (np.broadcast_to(np.eye(3), (count, 3, 3)), np.zeros((count, 3)))}
    angles = iter(poses.T)
    for joint in arm_robot().joints:
        rotations, origins = frames[joint.parent]
        origins = origins + rotations @ np.array(joint.origin.xyz_m)
        if joint.limit is not None:
            x, y, z = joint.axis
            cross, angle = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), next(angles)[:, None, None]
            rotations = rotations @ (
                np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)
            )
        frames[joint.child] = rotations, origins
    return frames


def grasp_point(pose: Floats) -> Floats:
    """The point midway between the pads, in the world."""
    pitches = np.cumsum(pose[1:4])
    lengths_m = np.array([UPPER_ARM_M, FOREARM_M, GRIPPER_M])
    reach_m, rise_m = lengths_m @ np.sin(pitches), lengths_m @ np.cos(pitches)
    return np.array([reach_m * math.cos(pose[0]), reach_m * math.sin(pose[0]), SHOULDER_HEIGHT_M + rise_m])


def pitch_joints(radius_m: float, height_m: float, pitch_rad: float = math.pi) -> Floats | None:
    """Shoulder, elbow and wrist that put the grasp point there, or None. A pitch of π points down."""
    out_m = radius_m - GRIPPER_M * math.sin(pitch_rad)
    up_m = height_m - GRIPPER_M * math.cos(pitch_rad) - SHOULDER_HEIGHT_M
    cosine = (out_m * out_m + up_m * up_m - UPPER_ARM_M**2 - FOREARM_M**2) / (2 * UPPER_ARM_M * FOREARM_M)
    if not abs(cosine) <= 1:
        return None
    elbow = math.acos(cosine)
    shoulder = math.atan2(out_m, up_m) - math.atan2(
        FOREARM_M * math.sin(elbow), UPPER_ARM_M + FOREARM_M * cosine
    )
    angles = np.array([shoulder, elbow, pitch_rad - shoulder - elbow])
    inside = (angles >= LOWER[1:4] + _LIMIT_MARGIN_RAD) & (angles <= UPPER[1:4] - _LIMIT_MARGIN_RAD)
    return angles if inside.all() else None


def reach_range(height_m: float) -> tuple[float, float] | None:
    """How near and how far, to the centimetre, the gripper can point down at that height."""
    radii_m = [cm / 100 for cm in range(50, 180) if pitch_joints(cm / 100, height_m) is not None]
    return (radii_m[0], radii_m[-1]) if radii_m else None


def nearest_turn(bearing_rad: float, base_rad: float) -> float:
    """The base angle that faces `bearing_rad` after the least turning from `base_rad`."""
    angle = base_rad + math.remainder(bearing_rad - base_rad, math.tau)
    return angle - math.copysign(math.tau, angle) if abs(angle) > UPPER[0] - 0.1 else angle


def pose_at(point_m: Floats, near: Floats, *, may_tilt: bool = False) -> Floats:
    """The pose, with the jaws of `near`, whose gripper points down at `point_m`. Raises RefusedError.

    With `may_tilt`, the gripper leans as little as it must to get there.
    """
    x_m, y_m, z_m = map(float, point_m)
    radius_m = math.hypot(x_m, y_m)
    tilts_rad = sorted(np.radians(np.arange(-180, 92, 2)), key=abs) if may_tilt else [0.0]
    for tilt_rad in tilts_rad:
        if (angles := pitch_joints(radius_m, z_m, math.pi + tilt_rad)) is not None:
            return np.array([nearest_turn(math.atan2(y_m, x_m), float(near[0])), *angles, *near[4:]])
    reason = f"({x_m:.2f}, {y_m:.2f}, {z_m:.2f}) is out of reach"
    if not may_tilt and (span := reach_range(z_m)):
        reason += f": it is {radius_m:.2f} m from the base, and at that height the gripper works"
        reason += f" from {span[0]:.2f} to {span[1]:.2f} m"
    raise RefusedError(reason)
