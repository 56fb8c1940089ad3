"""The sideways motion of every wrist and fingertip.

Each note fences in all positions: tightly while it is played, and further off by as far as a hand can
travel in the time between. An easy path is pushed inside those fences, and its corners are then rounded
by rolling a parabola along each side (Lasry-Lions regularisation). These steps commute with the bounds of
`HandReach`, so the result keeps them at all times, stays on every key, and has bounded acceleration.

A fingertip and its wrist could still part faster than a finger can turn. So a wrist is kept slow while
its hand is on the keys, and a last pass spreads steep motion within the hand over more time.
The loops are `native/glide.c`.
"""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.piano.planning.compiled import call
from robolab_ros.piano.planning.reach import ACCELERATION_M_S2, FINGER_SPEED_M_S, SPEED_M_S, HandReach

GRID_S = 0.004
# With time to spare, fingers spread towards their keys at this easier pace.
_EASY_SPEED_M_S, _EASY_ACCELERATION_M_S2 = 0.8, 10.0
_ON_KEY_WRIST_SPEED_M_S = 0.6
_PACE = np.array(
    [
        *(GRID_S, SPEED_M_S, ACCELERATION_M_S2, _EASY_SPEED_M_S, _EASY_ACCELERATION_M_S2),
        *(_ON_KEY_WRIST_SPEED_M_S, FINGER_SPEED_M_S),
    ]
)
_ROLL = math.ceil(SPEED_M_S / ACCELERATION_M_S2 / GRID_S)
_SLOPE_MARGIN = 31
MARGIN = 2 * _SLOPE_MARGIN + 4 * _ROLL
"""Grid points at each end that `Glide.bend` leaves unusable."""

_NEVER_S = 1e9


class Glide:
    def __init__(self, reach: HandReach, stays: list[Floats]) -> None:
        """`stays[digit]` has a row for each time on the keys: arrival, clearing, and its position at both."""
        self._reach = reach
        padded = [np.vstack([(-_NEVER_S, -_NEVER_S, 0, 0), own, (_NEVER_S, _NEVER_S, 0, 0)]) for own in stays]
        self._arrivals_s = [own[:, 0].copy() for own in padded]
        self._stays, self._firsts = np.vstack(padded), np.cumsum([0, *map(len, padded[:-1])])

    def bend(self, easy_m: Floats, first: int) -> None:
        """Makes the glide of an easy path, `[position, instant]`, that begins at `first * GRID_S`."""
        reach = self._reach
        present = self._firsts + [times_s.searchsorted(GRID_S * first) - 1 for times_s in self._arrivals_s]
        bounds = (reach.most_m, reach.relaxed_m, reach.lowest_m, reach.highest_m)
        call(
            "glide", easy_m, len(easy_m), first, easy_m.shape[1], self._stays, present, *bounds, _PACE, _ROLL
        )
