"""Forward and closed-form inverse kinematics of one arm. Angles are the six joints from the base out."""

import itertools
import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models import dual_arms as model
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose, rotation_matrix

LOWER_RAD = np.array([limit.lower for limit in model.ARM_LIMITS.values()])
UPPER_RAD = np.array([limit.upper for limit in model.ARM_LIMITS.values()])
TOP_SPEED_RAD_S = np.array([limit.velocity for limit in model.ARM_LIMITS.values()])

# The rows of a skeleton: the shoulder's position, then unit vectors. A point is a fixed mix of them.
SHOULDER, UP, UPPER_ARM, FOREARM, TOOL_X, TOOL_Y, TOOL_Z, _PITCH_AXIS, _WRIST_AXIS = range(9)


def mix(up: float = 0.0, upper_arm: float = 0.0, forearm: float = 0.0) -> Floats:
    """The weights of the point that lies these lengths from the shoulder, along those directions."""
    return np.array([1.0, up, upper_arm, forearm, 0.0, 0.0, 0.0, 0.0, 0.0])


def on_gripper(x_m: float, y_m: float, z_m: float) -> Floats:
    """The weights of a point given from the wrist's centre, along the tool's axes."""
    weights = mix(0.0, model.UPPER_ARM_M, model.FOREARM_M)
    weights[TOOL_X : TOOL_Z + 1] = x_m, y_m, z_m
    return weights


ELBOW, WRIST, TOOL = mix(0.0, model.UPPER_ARM_M), on_gripper(0, 0, 0), on_gripper(0, 0, model.TOOL_M)
_PIVOTS = np.array([mix(), mix(), ELBOW, WRIST, WRIST, WRIST])
_AXES = [UP, _PITCH_AXIS, _PITCH_AXIS, FOREARM, _WRIST_AXIS, TOOL_Z]
_SIGNS = {side: np.array([sign, 1.0, 1.0, sign, 1.0, sign]) for side, sign in model.MIRROR.items()}
SHOULDERS_M = {side: np.add(at, (0, 0, model.SHOULDER_HEIGHT_M)) for side, at in model.MOUNTS_M.items()}


def _span_m(elbow_rad: float) -> float:
    upper_m, fore_m = model.UPPER_ARM_M, model.FOREARM_M
    return math.sqrt(upper_m**2 + fore_m**2 + 2 * upper_m * fore_m * math.cos(elbow_rad))


SHORTEST_SPAN_M, LONGEST_SPAN_M = _span_m(UPPER_RAD[2]), _span_m(LOWER_RAD[2])
"""From the shoulder to the wrist's centre."""


def skeleton(side: Side, angles_rad: Floats) -> Floats:
    """9 × 3 for one set of angles, or N × 9 × 3 for N."""
    turns = angles_rad * _SIGNS[side]
    turns[..., 2] += turns[..., 1]
    c0, c1, c2, c3, c4, c5 = np.cos(turns).T[..., None]
    s0, s1, s2, s3, s4, s5 = np.sin(turns).T[..., None]
    x, y, up = _WORLD_AXES
    # The arms face the operator, along -x.
    ahead, across = -c0 * x - s0 * y, s0 * x - c0 * y
    forearm, under = s2 * ahead + c2 * up, c2 * ahead - s2 * up
    bend, wrist_axis = c3 * under + s3 * across, c3 * across - s3 * under
    flange_x = c4 * bend - s4 * forearm
    rows = np.empty((*angles_rad.shape[:-1], 9, 3))
    rows[..., SHOULDER, :], rows[..., UP, :] = SHOULDERS_M[side], up
    rows[..., UPPER_ARM, :], rows[..., FOREARM, :] = s1 * ahead + c1 * up, forearm
    rows[..., TOOL_X, :] = c5 * flange_x + s5 * wrist_axis
    rows[..., TOOL_Y, :] = c5 * wrist_axis - s5 * flange_x
    rows[..., TOOL_Z, :] = s4 * bend + c4 * forearm
    rows[..., _PITCH_AXIS, :], rows[..., _WRIST_AXIS, :] = across, wrist_axis
    return rows


_WORLD_AXES = np.eye(3)


def tool_pose(side: Side, angles_rad: Floats) -> Pose:
    rows = skeleton(side, angles_rad)
    return Pose.from_matrix(TOOL @ rows, rows[TOOL_X : TOOL_Z + 1].T)


def joint_axes(side: Side, rows: Floats) -> Floats:
    """6 × 3: the angular velocity that each joint gives to what it carries."""
    axes: Floats = rows[_AXES] * _SIGNS[side][:, None]
    return axes


def point_velocities(side: Side, rows: Floats, points_m: Floats) -> Floats:
    """P × 6 × 3: the velocity that each joint would give to each point, if it carried that point."""
    axes, levers_m = joint_axes(side, rows), points_m[:, None] - _PIVOTS @ rows
    ahead, behind = [1, 2, 0], [2, 0, 1]
    crossed: Floats = axes[:, ahead] * levers_m[..., behind] - axes[:, behind] * levers_m[..., ahead]
    return crossed


def wrist_centre_m(pose: Pose) -> Floats:
    centre_m: Floats = np.array(pose.position_m) - model.TOOL_M * pose.rotation[:, 2]
    return centre_m


def inverse(side: Side, pose: Pose, near_rad: Floats) -> Floats:
    """N × 6: every way to hold `pose`, clipped to the joint limits, so that some rows may only come close.

    Where a singularity leaves a joint free, it keeps its angle in `near_rad`.
    """
    near = near_rad * _SIGNS[side]
    x, y, z = wrist_centre_m(pose) - SHOULDERS_M[side]
    upper_m, fore_m, out_m = model.UPPER_ARM_M, model.FOREARM_M, math.hypot(x, y)
    elbow = math.acos(
        min(1.0, max(-1.0, (out_m**2 + z**2 - upper_m**2 - fore_m**2) / (2 * upper_m * fore_m)))
    )
    elbow_share = math.atan2(fore_m * math.sin(elbow), upper_m + fore_m * math.cos(elbow))
    heading = math.atan2(-y, -x) if out_m > 1e-9 else near[0]
    ways: list[tuple[float, ...]] = []
    for yaw, ahead_m in ((heading, out_m), (heading - math.copysign(math.pi, heading), -out_m)):
        shoulder = min(UPPER_RAD[1], max(LOWER_RAD[1], math.atan2(ahead_m, z) - elbow_share))
        forearm = rotation_matrix((0, 0, math.pi + yaw)) @ rotation_matrix((0, shoulder + elbow, 0))
        wrist = forearm.T @ pose.rotation
        tilt = math.hypot(wrist[0, 2], wrist[1, 2])
        lean = math.atan2(wrist[1, 2], wrist[0, 2]) if tilt > 1e-7 else near[3]
        for roll, sine in ((lean, tilt), (lean + math.pi, -tilt)):
            across = -math.sin(roll) * wrist[0] + math.cos(roll) * wrist[1]
            pitch, twist = math.atan2(sine, wrist[2, 2]), math.atan2(across[0], across[1])
            ways += itertools.product(
                [yaw], [shoulder], [elbow], _windings(roll, 3), [pitch], _windings(twist, 5)
            )
    clipped: Floats = np.clip(np.array(ways) * _SIGNS[side], LOWER_RAD, UPPER_RAD)
    return clipped


def _windings(angle_rad: float, joint: int) -> list[float]:
    turns = (angle_rad + whole * math.tau for whole in (-1, 0, 1))
    return [turn for turn in turns if abs(turn) <= UPPER_RAD[joint] + 1e-9]
