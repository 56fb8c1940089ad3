"""The timing of one keystroke, and a fingertip's height through a series of them.

A fingertip drops from its hover at full speed, slows just above the key to the speed that the note's
velocity asks for, and keeps that speed through the sounding point. Heights are of the pad's underside.
"""

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.models.keyboard import BLACK_TOP_Z_M, DIP_M, is_black
from robolab_ros.physics.key_action import NOTE_ON_TRAVEL, travel_per_s

HOVER_Z_M = BLACK_TOP_Z_M + 0.006
SHORTEST_HOLD_S = 0.005
"""From the sounding point to the start of the lift."""
LIFT_TO_SILENCE_S = 0.014
"""The key's own spring sets this: the finger leaves faster than the key can follow."""

_CLEAR_Z_M = BLACK_TOP_Z_M + 0.001
_AIR_SPEED_M_S = 1.0
_SLOW_FROM_M = 0.001
_HELD_TRAVEL = 0.95
_RISE_S = _HELD_TRAVEL * DIP_M / _AIR_SPEED_M_S
_KEY_RETURN_S = 0.018
# In a glissando, the shares of a key's time that go to each part of its stroke, and their limits.
_SLID_FALL, _SLID_HOLD, _SLID_RISE = 0.55, 0.14, 0.28
_SLID_HOLD_S, _SLID_RISE_S = (0.001, SHORTEST_HOLD_S), 0.006
IS_BLACK = np.array([is_black(pitch) for pitch in range(128)])


def _air_s(pitches: Ints) -> Floats:
    top_m: Floats = BLACK_TOP_Z_M * IS_BLACK[pitches]
    return (_CLEAR_Z_M - top_m - _SLOW_FROM_M) / _AIR_SPEED_M_S


def _slow_s(velocities: Floats) -> Floats:
    return (NOTE_ON_TRAVEL + _SLOW_FROM_M / DIP_M) / travel_per_s(velocities)


def descent_s(pitches: Ints, velocities: Floats) -> Floats:
    """From the last moment at which the fingertip may move sideways, to the sounding point."""
    return _air_s(pitches) + _slow_s(velocities)


def ascent_s(pitches: Ints) -> Floats:
    """From the start of the lift, to the first moment at which the fingertip may move sideways."""
    return _RISE_S + _SLOW_FROM_M / _AIR_SPEED_M_S + _air_s(pitches)


def repeat_gap_s(pitches: Ints) -> Floats:
    """From one ascent's end to the next descent on the same key. Negative where they may overlap."""
    return _KEY_RETURN_S - ascent_s(pitches) - _air_s(pitches)


def profile(pitches: Ints, velocities: Floats, onsets_s: Floats, lifts_s: Floats, pace_s: Floats) -> Floats:
    """Corners of one fingertip's path: rows of time, height over resting keys, and the key's travel.

    Where `pace_s` is finite the finger slides on to its next note, and has that long to sink into a key and
    rise to the tops again. A soft note that would take longer is played louder.
    """
    top_m, slides = BLACK_TOP_Z_M * IS_BLACK[pitches], np.isfinite(pace_s)
    hold_s, rise_s = (
        np.clip(_SLID_HOLD * pace_s, *_SLID_HOLD_S),
        np.clip(_SLID_RISE * pace_s, _SLID_RISE_S, _RISE_S),
    )
    longest_fall_s = np.roll(np.minimum(_SLID_FALL * pace_s, pace_s - hold_s - rise_s - 1e-5), 1)
    rate = np.maximum(travel_per_s(velocities), NOTE_ON_TRAVEL / longest_fall_s)
    above_m = _SLOW_FROM_M * ~np.roll(slides, 1)
    slow_from_s, slow_z_m = onsets_s - (NOTE_ON_TRAVEL + above_m / DIP_M) / rate, top_m + above_m
    lifts_s = np.where(slides, onsets_s + hold_s, lifts_s)
    deepest_s = np.minimum(onsets_s + (_HELD_TRAVEL - NOTE_ON_TRAVEL) / rate, lifts_s - 1e-6)
    deepest = NOTE_ON_TRAVEL + (deepest_s - onsets_s) * rate
    risen_s = lifts_s + rise_s
    # Between close notes the fingertip turns round below its hover.
    turn_m = (top_m[:-1] + slow_z_m[1:] + _AIR_SPEED_M_S * (slow_from_s[1:] - risen_s[:-1])) / 2
    turn_m = np.where(slides[:-1], top_m[:-1], np.minimum(turn_m - 1e-6, HOVER_Z_M))
    from_m, to_m = np.append(HOVER_Z_M, turn_m), np.append(turn_m, HOVER_Z_M)
    up = np.zeros(len(pitches))
    corners = [
        (slow_from_s - (from_m - slow_z_m) / _AIR_SPEED_M_S, from_m, up),
        (slow_from_s, slow_z_m, up),
        (onsets_s - NOTE_ON_TRAVEL / rate, top_m, up),
        (deepest_s, top_m, deepest),
        (lifts_s, top_m, deepest),
        (risen_s, top_m, up),
        (risen_s + (to_m - top_m) / _AIR_SPEED_M_S, to_m, up),
    ]
    return np.array(corners).transpose(1, 2, 0).reshape(3, -1)
