"""The sideways motion of every wrist and fingertip.

Each note fences in all positions: tightly while it is played, and further off by as far as a hand can
travel in the time between. An easy path is pushed inside those fences, and its corners are then rounded
by rolling a parabola along each side (Lasry-Lions regularisation). Every step commutes with the bounds of
`Reach`, so the result keeps them at all times, stays on every key, and has bounded acceleration.
"""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.piano._planning.reach import ACCELERATION_M_S2, SPEED_M_S, Reach, distance_m

GRID_S = 0.004
# With time to spare, fingers spread towards their keys at this easier pace.
_EASY_SPEED_M_S, _EASY_ACCELERATION_M_S2 = 1.0, 10.0
_ROLL = math.ceil(SPEED_M_S / ACCELERATION_M_S2 / GRID_S)
MARGIN = 4 * _ROLL
"""Grid points at each end that `glide` uses up."""


def glide(reach: Reach, stays: list[Floats], easy_m: Floats, times_s: Floats) -> Floats:
    """Positions as `[position, instant]`, for all of `times_s` but its margins.

    `stays[digit]` has rows of arrival time, clearing time and position, with a distant stay at each end.
    """
    since_s, until_s, last_m, next_m = np.empty((4, reach.digits, len(times_s)))
    for digit, (arrive_s, clear_s, position_m) in enumerate(stays):
        coming = np.searchsorted(arrive_s, times_s)
        since_s[digit], until_s[digit] = times_s - clear_s[coming - 1], arrive_s[coming] - times_s
        last_m[digit], next_m[digit] = position_m[coming - 1], position_m[coming]
    np.maximum(since_s, 0.0, out=since_s)

    def fences(speed_m_s: float, acceleration_m_s2: float) -> tuple[Floats, Floats]:
        gone_m, to_go_m = (distance_m(s, speed_m_s, acceleration_m_s2) for s in (since_s, until_s))
        tips_low_m = np.maximum(last_m - gone_m, next_m - to_go_m)
        tips_high_m = np.minimum(last_m + gone_m, next_m + to_go_m)
        low_m, high_m = (
            np.repeat(end[:, None], len(times_s), 1) for end in (reach.lowest_m, reach.highest_m)
        )
        for digit, position in enumerate(reach.position_of):
            np.maximum(low_m, tips_low_m[digit] - reach.most_m[:, position, None], out=low_m)
            np.minimum(high_m, tips_high_m[digit] + reach.most_m[position, :, None], out=high_m)
        return low_m, high_m

    # Where the easy pace is not enough its fences cross, and the path takes the middle.
    low_m, high_m = fences(_EASY_SPEED_M_S, _EASY_ACCELERATION_M_S2)
    middle_m = (low_m + high_m) / 2
    path_m = np.minimum(np.maximum(easy_m, np.minimum(low_m, middle_m)), np.maximum(high_m, middle_m))
    low_m, high_m = fences(SPEED_M_S, ACCELERATION_M_S2)
    path_m = np.minimum(np.maximum(path_m, low_m), high_m)
    return _eroded(-_eroded(-_eroded(path_m, 1), 2), 1)


def _eroded(path_m: Floats, width: int) -> Floats:
    """The lower envelope of parabolas set on the path, `width` times as wide as the sharpest turn."""
    rise_m = ACCELERATION_M_S2 * GRID_S**2 / (2 * width)
    for step in range(width * _ROLL):
        beside_m = np.minimum(path_m[:, :-2], path_m[:, 2:])
        beside_m += (2 * step + 1) * rise_m
        path_m = np.minimum(path_m[:, 1:-1], beside_m, out=beside_m)
    return path_m
