"""Differential inverse kinematics: one small step towards a pose, as a quadratic programme.

minimise |W (J step - error)|² + damping |step|², within the joint limits, and closing no gap by more than
half of what is left of it above the margin. An arm that meets an obstacle therefore slides along it.
"""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.robots.model import MARGIN_M, ArmModel

# Lengths are for an arm of the built-in size.
_RAD_PER_M = 5.0
_LONGEST_STEP_RAD = 0.08
_WATCHED_GAP_M = 0.06
# Position counts for most in the open. Against an obstacle, that would tip the gripper over to get nearer.
_GAPS_M, _TURN_WEIGHTS_M = (0.01, 0.04), (0.4, 0.1)
_SLOWEST = 0.08


def track(
    model: ArmModel, angles: Floats, target: Pose, other: Floats | None, speed_m_s: float, step_s: float
) -> tuple[Floats, float]:
    """The next angles, and the error in metres before the step."""
    scale, identity = model.scale, np.eye(len(angles))
    tool_m, rotation, jacobian = model.jacobian(angles)
    shift_m, turn_rad = target.position_m - tool_m, rotation_vector(target.rotation @ rotation.T)
    gaps_m, slopes, nearest_m = model.distances(angles, other, _WATCHED_GAP_M * scale)
    weight_m = scale * float(np.interp(nearest_m / scale, _GAPS_M, _TURN_WEIGHTS_M))
    length_m = max(math.hypot(*shift_m) / scale, math.hypot(*turn_rad) / _RAD_PER_M)
    error = np.concatenate([shift_m, weight_m * turn_rad])
    wanted = error * min(1.0, speed_m_s * step_s / (length_m + 1e-12))
    jacobian[3:] *= weight_m
    hessian = jacobian.T @ jacobian + (1e-8 + 0.1 * scale * math.hypot(*wanted)) * identity

    freedom = model.freedom(angles)
    longest = np.where(
        freedom < 1, model.speed * step_s * np.maximum(freedom**2, _SLOWEST), _LONGEST_STEP_RAD
    )
    normals = np.vstack([identity, -identity, slopes])
    floors = np.concatenate(
        [
            np.maximum(model.lower - angles, -longest),
            np.maximum(angles - model.upper, -longest),
            (MARGIN_M - gaps_m) / 2,
        ]
    )
    step = _solve(hessian, wanted @ jacobian, normals, floors)
    if step is None:
        # Wedged inside the margin with no way to widen every gap: it is enough to narrow none.
        step = _solve(hessian, wanted @ jacobian, normals, np.minimum(floors, 0.0))
    if step is not None:
        angles = np.clip(angles + step, model.lower, model.upper)
    return angles, math.hypot(*error)


def prepare_tracking(model: ArmModel) -> None:
    """Load all that `track` needs."""
    home = np.array(model.arm.home)
    far = model.tool_pose(home).moved((0, 0, -1))
    model.is_clear(model.inverse(far, home), None, MARGIN_M)
    _solve(np.eye(1), np.zeros(1), np.eye(1), np.ones(1))
    track(model, home, far, None, math.inf, 0.1)


def solve(model: ArmModel, angles: Floats, target: Pose) -> Floats:
    """The angles for a pose nearby, by a few of those steps: within the limits, and clear."""
    before_m = math.inf
    for _ in range(8):
        angles, error_m = track(model, angles, target, None, math.inf, 0.1)
        if error_m < 0.004 * model.scale or error_m > 0.9 * before_m:
            break
        before_m = error_m
    return angles


def _solve(hessian: Floats, pull: Floats, normals: Floats, floors: Floats) -> Floats | None:
    """The x that minimises x·hessian·x / 2 - pull·x with normals·x ≥ floors, or None if there is none."""
    free = np.asarray(np.linalg.solve(hessian, pull), np.float64)
    shortfall = floors - normals @ free
    if (shortfall <= 0).all():
        return free
    # SciPy takes long to import, and is needed only against an obstacle or a limit.
    from scipy.optimize import nnls

    # Whitened, this is a least-distance problem, whose dual is non-negative least squares.
    unwhiten = np.linalg.inv(np.linalg.cholesky(hessian)).T
    system, unit = np.vstack([(normals @ unwhiten).T, shortfall]), np.eye(len(pull) + 1)[-1]
    try:
        residual = system @ nnls(system, unit, maxiter=500)[0] - unit
    except (RuntimeError, np.linalg.LinAlgError):
        return None
    if residual[-1] > -1e-6:
        return None
    bound: Floats = free - unwhiten @ residual[:-1] / residual[-1]
    return bound
