"""Differential inverse kinematics: one small step towards a pose, as a quadratic programme.

minimise |W (J step - error)|² + damping |step|², within the joint limits, and closing no gap by more than
half of what is left of it above the margin. An arm that meets an obstacle therefore slides along it.
"""

import math

import numpy as np
from scipy.optimize import nnls

from robolab_ros.arrays import Floats
from robolab_ros.models.dual_arms import Side
from robolab_ros.teleop import clearance, kinematics
from robolab_ros.teleop.kinematics import LOWER_RAD, TOOL, TOOL_X, TOOL_Z, TOP_SPEED_RAD_S, UPPER_RAD
from robolab_ros.teleop.pose import Pose, rotation_vector

_RAD_PER_M = 5.0
_LONGEST_STEP_RAD = 0.08
_WATCHED_GAP_M = 0.06
# Position counts for most in the open. Against an obstacle, that would tip the gripper over to get nearer.
_GAPS_M, _TURN_WEIGHTS_M = (0.01, 0.04), (0.4, 0.1)
# Exact tracking near a singularity would spin a joint half a turn in no time. Inside these zones that joint
# is slowed instead, so the arm passes through with a brief error and comes out unflipped.
_WRIST_ZONE_RAD, _BASE_ZONE_M, _SLOWEST = 0.4, 0.15, 0.08


def step_towards(
    side: Side, angles_rad: Floats, target: Pose, other_arm: Floats, speed_m_s: float, step_s: float
) -> tuple[Floats, float]:
    """The next angles, and the error in metres before the step. `other_arm` is a skeleton."""
    rows = kinematics.skeleton(side, angles_rad)
    tool_m = TOOL @ rows
    shift_m, turn_rad = (
        target.position_m - tool_m,
        rotation_vector(target.rotation @ rows[TOOL_X : TOOL_Z + 1]),
    )
    gaps_m, slopes, nearest_m = clearance.gaps_and_slopes(side, rows, other_arm, _WATCHED_GAP_M)
    weight_m = float(np.interp(nearest_m, _GAPS_M, _TURN_WEIGHTS_M))
    length_m = max(math.hypot(*shift_m), math.hypot(*turn_rad) / _RAD_PER_M)
    error = np.concatenate([shift_m, weight_m * turn_rad])
    wanted = error * min(1.0, speed_m_s * step_s / (length_m + 1e-12))
    linear = kinematics.point_velocities(side, rows, tool_m[None])[0]
    jacobian_t = np.hstack([linear, weight_m * kinematics.joint_axes(side, rows)])
    hessian = jacobian_t @ jacobian_t.T + (1e-8 + 0.1 * math.hypot(*wanted)) * np.eye(6)

    longest_rad = _longest_steps_rad(rows, angles_rad, step_s)
    normals = np.vstack([np.eye(6), -np.eye(6), slopes])
    floors = np.concatenate(
        [
            np.maximum(LOWER_RAD - angles_rad, -longest_rad),
            np.maximum(angles_rad - UPPER_RAD, -longest_rad),
            (clearance.MARGIN_M - gaps_m) / 2,
        ]
    )
    step_rad = _solve(hessian, jacobian_t @ wanted, normals, floors)
    if step_rad is None:
        # Wedged inside the margin with no way to widen every gap: it is enough to narrow none.
        step_rad = _solve(hessian, jacobian_t @ wanted, normals, np.minimum(floors, 0.0))
    if step_rad is not None:
        angles_rad = np.clip(angles_rad + step_rad, LOWER_RAD, UPPER_RAD)
    return angles_rad, math.hypot(*error)


def _longest_steps_rad(rows: Floats, angles_rad: Floats, step_s: float) -> Floats:
    longest_rad = np.full(6, _LONGEST_STEP_RAD)
    off_axis_m = math.hypot(*(kinematics.WRIST @ rows - rows[kinematics.SHOULDER])[:2])
    for joint, freedom in ((0, off_axis_m / _BASE_ZONE_M), (3, abs(angles_rad[4]) / _WRIST_ZONE_RAD)):
        if freedom < 1:
            longest_rad[joint] = TOP_SPEED_RAD_S[joint] * step_s * max(freedom**2, _SLOWEST)
    return longest_rad


def _solve(hessian: Floats, pull: Floats, normals: Floats, floors: Floats) -> Floats | None:
    """The x that minimises x·hessian·x / 2 - pull·x with normals·x ≥ floors, or None if there is none."""
    free = np.asarray(np.linalg.solve(hessian, pull), np.float64)
    shortfall = floors - normals @ free
    if (shortfall <= 0).all():
        return free
    # Whitened, this is a least-distance problem, whose dual is non-negative least squares.
    unwhiten = np.linalg.inv(np.linalg.cholesky(hessian)).T
    system, unit = np.vstack([(normals @ unwhiten).T, shortfall]), np.eye(7)[6]
    try:
        residual = system @ nnls(system, unit, maxiter=500)[0] - unit
    except (RuntimeError, np.linalg.LinAlgError):
        return None
    if residual[6] > -1e-6:
        return None
    bound: Floats = free - unwhiten @ residual[:6] / residual[6]
    return bound
