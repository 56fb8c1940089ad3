"""Moves the hands from one pose to another without touching a key."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.hand import WRIST_Y, WRIST_Z
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.robots.piano_hand.governor import LIFTED_Z_M

_LIFT_S = 0.08
_SHORTEST_TRAVEL_S = 0.2
_MEAN_SPEED_M_S = 1.0
_SETTLE_S = 0.12


def transit(
    instrument: Instrument, from_positions: Floats, to_positions: Floats, start_s: float
) -> Trajectory:
    """Lift, travel and settle. Both poses are in the order of `driven_joints`."""
    wrists = np.array([instrument.columns(place).start for place in range(len(instrument.hands))])
    lifted, arrived = from_positions.copy(), to_positions.copy()
    for pose in (lifted, arrived):
        pose[wrists + WRIST_Z] = np.maximum(pose[wrists + WRIST_Z], LIFTED_Z_M)
    distance_m = np.abs(arrived - lifted)[wrists + WRIST_Y].max()
    rows = [from_positions[None]]
    for pose, duration_s in (
        (lifted, _LIFT_S),
        (arrived, max(_SHORTEST_TRAVEL_S, distance_m / _MEAN_SPEED_M_S)),
        (to_positions, _SETTLE_S),
    ):
        share = np.linspace(0, 1, math.ceil(duration_s / STEP_S) + 1)[1:, None]
        rows.append(rows[-1][-1] + (pose - rows[-1][-1]) * share**2 * (3 - 2 * share))
    positions = np.vstack(rows)
    return Trajectory(instrument.driven_joints, start_s + STEP_S * np.arange(len(positions)), positions)
