"""Cartesian impedance control: the tool behaves as a mass on a damped spring, and keeps its orientation.

    τ = g(q) + Jᵀ F + τ₀,    F = clip(K (x* − x) + D (v* − v), ±limit)

At rest, F is the force on what the tool touches. τ₀ holds the elbow of an arm with a spare axis. The wrist's
servos stay on, and turn against the other joints. A URDF has no rotor inertia, so a free wrist is so light
that friction at the tool would make it chatter.
"""

from typing import NamedTuple

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.motion.interfaces import Compliance
from robolab_ros.motion.pose import rotation_vector
from robolab_ros.robots.model import ArmModel

# Natural frequencies and rates. Efforts change every 5 ms, so together the rates must stay well under
# 2 / 5 ms. Where the tool is too light for the stiffness that was asked for, it is softer.
_MOST_RAD_S, _ELBOW_RAD_S = 100.0, 20.0
_MOST_DAMPING_1_S, _TURNING_1_S = 140.0, 40.0
_HEAVIEST_KG = 200.0
_NEARLY_SINGULAR = 0.2

State = tuple[Floats, Floats]
"""The joints' angles and speeds."""


class ImpedanceCommand(NamedTuple):
    efforts: Floats
    wrist_speeds: Floats
    """For the servos of the last three joints, or of the last alone if the arm has fewer than six."""


def impedance(
    model: ArmModel, compliance: Compliance, now: State, setpoint: State, holding: Floats
) -> ImpedanceCommand:
    """`holding` is what each joint's servo has lately applied, besides the efforts."""
    (angles, speeds), (aim_angles, aim_speeds) = now, setpoint
    at_m, rotation, jacobian = model.jacobian(angles)
    aim_m, aim, aim_jacobian = model.jacobian(aim_angles)
    gravity, mass_matrix = model.dynamics(angles)
    twist_error = aim_jacobian @ aim_speeds - jacobian @ speeds

    # `following` gives all the joints' speeds from those before the wrist, while the tool does not turn.
    count = len(angles) - (3 if len(angles) > 5 else 1)
    turning = _damped_inverse(jacobian[3:, count:])
    following = np.vstack([np.eye(count), -turning @ jacobian[3:, :count]])
    moving, masses = jacobian[:3] @ following, following.T @ mass_matrix @ following
    yielding = np.linalg.solve(masses, moving.T).T
    mobility = yielding @ moving.T

    force_n = _spring(compliance, mobility, aim_m - at_m, twist_error[:3], aim)
    pull = _ELBOW_RAD_S * (_ELBOW_RAD_S * (aim_angles - angles) + 2 * (aim_speeds - speeds))
    posture = masses @ pull[:count]
    posture -= moving.T @ np.linalg.lstsq(mobility, yielding @ posture, rcond=1e-9)[0]
    efforts = gravity + jacobian[:3].T @ force_n
    # The other joints bear their share of a moment at the tool, or it would show as an error in F.
    efforts[:count] += posture - following[count:].T @ holding[count:]
    turn = twist_error[3:] + _TURNING_1_S * rotation_vector(aim @ rotation.T)
    # Where two of its axes line up, the tool's turn does not say what each does, so the setpoint says.
    planned = (aim_speeds - speeds + _TURNING_1_S * (aim_angles - angles))[count:]
    change = planned + turning @ (turn - jacobian[3:, count:] @ planned)
    return ImpedanceCommand(efforts, speeds[count:] + change)


def _damped_inverse(matrix: Floats) -> Floats:
    """It fades out near a singularity. One that was cut off there would jerk the wrist as it came back."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    inverse: Floats = right.T * (values / np.maximum(values, _NEARLY_SINGULAR) ** 2) @ left.T
    return inverse


def _spring(
    compliance: Compliance, mobility: Floats, error_m: Floats, error_m_s: Floats, rotation: Floats
) -> Floats:
    """F, damped critically along each axis of the tool's inertia."""
    per_kg, axes = np.linalg.eigh(mobility)
    masses_kg, limit_n = 1 / np.maximum(per_kg, 1 / _HEAVIEST_KG), compliance.force_limit_n
    stiffnesses = np.minimum(compliance.stiffness_n_m, masses_kg * _MOST_RAD_S**2)
    dampings = np.minimum(2 * np.sqrt(stiffnesses * masses_kg), _MOST_DAMPING_1_S * masses_kg)
    # The spring has a bound of its own, or a tool that was held far back would return too fast to stop.
    spring_n = _within(axes @ (stiffnesses * (error_m @ axes)), rotation, 2 * limit_n)
    return _within(spring_n + axes @ (dampings * (error_m_s @ axes)), rotation, limit_n)


def _within(force_n: Floats, rotation: Floats, limit_n: float) -> Floats:
    """Along each axis of that rotation, so that friction across a surface takes nothing from the pressing."""
    clipped: Floats = rotation @ np.clip(force_n @ rotation, -limit_n, limit_n)
    return clipped
