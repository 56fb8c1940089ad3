"""Fades the hands' place over the keys from one plan's into another's, and keeps the second's strokes."""

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.hand import FINGER_COLUMNS, WRIST_X, WRIST_Y
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.models.keyboard import PIVOT_X_M
from robolab_ros.robots.piano_hand.kinematics import finger_angles, fingertips

_HASTENED = np.array([1.0, 0.7, 0.5, 0.35, 0.25, 0.15])[:, None]
_OF_THE_LIMITS = 0.88


def shares(instrument: Instrument, old: Floats, new: Floats, longest_s: float) -> Floats:
    """The new plan's share at each step: the slowest fade that the wrists can follow, or else the nearest.

    Where the new plan leaps at full speed, a slow fade would hold it back and then have to outrun it.
    """
    gone = np.minimum(STEP_S * np.arange(len(new)) / (longest_s * _HASTENED), 1.0)
    fades: Floats = gone**2 * (3 - 2 * gone)
    wrists = [instrument.columns(place).start + WRIST_Y for place in range(len(instrument.hands))]
    paths_m = old[:, wrists] + (new - old)[:, wrists] * fades[..., None]
    speed, acceleration = (
        np.abs(np.diff(paths_m, order, axis=1)).max(axis=(1, 2), initial=0.0) / STEP_S**order / limit
        for order, limit in ((1, size.MAX_WRIST_SPEED_M_S), (2, size.MAX_WRIST_ACCELERATION_M_S2))
    )
    # Too much acceleration is soon made up for, and too much speed is not.
    strain = np.maximum(speed, _OF_THE_LIMITS) + np.maximum(acceleration, _OF_THE_LIMITS) / 4
    return np.asarray(fades[strain.argmin()])


def faded(instrument: Instrument, old: Floats, new: Floats, share: Floats, tops_m: Floats) -> Floats:
    """Rows of joints. `share` is the new plan's at each step, and `tops_m[digit, step]` the height of the key
    that a finger is on.

    Fingertips are mixed, and not angles, so one that both plans have on a key stays on it.
    """
    rows = new.copy()
    for place, hand in enumerate(instrument.hands):
        before, after = (joints.T[instrument.columns(place)] for joints in (old, rows))
        old_tips, (forward_m, across_m, up_m) = (
            fingertips(own[FINGER_COLUMNS].reshape(5, 4, -1), hand.y_per_across) for own in (before, after)
        )
        behind_m = (before[[WRIST_X, WRIST_Y]] - after[[WRIST_X, WRIST_Y]]) * (1 - share)
        # A key is a lever: the further in a finger presses it, the less far it goes down.
        sunk_m = np.maximum(
            tops_m[5 * place : 5 * place + 5] - (up_m + size.PALM_Z_M - size.PAD_RADIUS_M), 0.0
        )
        up_m += sunk_m * behind_m[0] / (PIVOT_X_M - after[WRIST_X] - forward_m)
        across_m += (old_tips[1] - across_m) * (1 - share)
        after[[WRIST_X, WRIST_Y]] += behind_m
        after[FINGER_COLUMNS] = finger_angles(forward_m, across_m, up_m, hand.y_per_across).reshape(20, -1)
    return rows
