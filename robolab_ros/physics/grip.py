"""The sandbox's hand: a servo of limited force and torque on one loose body.

Each step it asks for the velocity that closes the error, and applies, in the world's frame,

    F = m·((v_wanted - v)/Δt + g)        τ = R·I·Rᵀ·(ω_wanted - ω)/Δt

each scaled down to the hand's strength. Only the engine changes the body's motion.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models.scene import Quaternion
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.physics.solids import Solid

FORCE_N, TORQUE_N_M = 100e3, 100e3
"""Just enough to lift the largest cube that the default settings allow, which weighs 63 kN."""

# A light object gets less than full strength, or it would be squeezed through its neighbours.
_HARDEST_M_S2, _HARDEST_RAD_S2 = 300.0, 1200.0
_FASTEST_M_S, _FASTEST_RAD_S = 60.0, 30.0
_FOLLOW_S = 0.025


def pull(body: Solid, position_m: Vector3, orientation: Quaternion, step_s: float) -> None:
    """One step's push and turn towards a pose."""
    now_m, turned = body.pose()
    mass_kg, moments_kg_m2 = body.engine.inertia(body.name)
    # Gravity takes its share when the hand brakes a descent.
    braking_m_s2 = max(min(FORCE_N / mass_kg, _HARDEST_M_S2) - GRAVITY_M_S2, 1.0)
    braking_rad_s2 = min(TORQUE_N_M / max(moments_kg_m2), _HARDEST_RAD_S2)
    turn_rad = rotation_vector(_axes(orientation) @ _axes(turned).T)
    velocity_m_s = _closing(np.subtract(position_m, now_m), braking_m_s2)
    drive(body, velocity_m_s, _closing(turn_rad, braking_rad_s2), step_s)


def drive(body: Solid, velocity_m_s: ArrayLike, spin_rad_s: ArrayLike, step_s: float) -> bool:
    """One step's push towards a motion. True if the hand is strong enough to reach it in this step."""
    mass_kg, moments_kg_m2 = body.engine.inertia(body.name)
    linear, angular = body.engine.velocity(body.name)
    axes = _axes(body.pose()[1])
    force_n = mass_kg * ((_at_most(velocity_m_s, _FASTEST_M_S) - linear) / step_s + (0, 0, GRAVITY_M_S2))
    torque_n_m = (axes * moments_kg_m2) @ axes.T @ (_at_most(spin_rad_s, _FASTEST_RAD_S) - angular) / step_s
    most_n = min(FORCE_N, mass_kg * _HARDEST_M_S2)
    most_n_m = min(TORQUE_N_M, max(moments_kg_m2) * _HARDEST_RAD_S2)
    body.engine.push(body.name, _at_most(force_n, most_n).tolist(), _at_most(torque_n_m, most_n_m).tolist())
    return math.hypot(*force_n) <= most_n and math.hypot(*torque_n_m) <= most_n_m


def _axes(orientation: Quaternion) -> Floats:
    return Pose((0.0, 0.0, 0.0), orientation).rotation


def _closing(error: Floats, braking: float) -> Floats:
    """The rate that closes an error, and no faster than half the braking can stop again."""
    return _at_most(error / _FOLLOW_S, math.sqrt(braking * math.hypot(*error)))


def _at_most(vector: ArrayLike, length: float) -> Floats:
    values: Floats = np.asarray(vector, float)
    return values * min(1.0, length / max(math.hypot(*values), 1e-9))
