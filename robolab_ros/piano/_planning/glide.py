"""The sideways motion of every wrist and fingertip.

Each note fences in all positions: tightly while it is played, and further off by as far as a hand can
travel in the time between. An easy path is pushed inside those fences, and its corners are then rounded
by rolling a parabola along each side (Lasry-Lions regularisation). These steps commute with the bounds of
`Reach`, so the result keeps them at all times, stays on every key, and has bounded acceleration.

A fingertip and its wrist could still part faster than a finger can turn. So a wrist is kept slow while
its hand is on the keys, and a last pass spreads steep motion within the hand over more time.
"""

import math

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.piano._planning.envelopes import SLOPE_MARGIN, fenced, under_parabolas, under_slopes
from robolab_ros.piano._planning.reach import (
    ACCELERATION_M_S2,
    FINGER_SPEED_M_S,
    PER_HAND,
    SPEED_M_S,
    Reach,
    distance_m,
)

GRID_S = 0.004
# With time to spare, fingers spread towards their keys at this easier pace.
_EASY_SPEED_M_S, _EASY_ACCELERATION_M_S2 = 0.8, 10.0
_ON_KEY_WRIST_SPEED_M_S = 0.6
_FINGER_STEP_M = FINGER_SPEED_M_S * GRID_S
_ROLL = math.ceil(SPEED_M_S / ACCELERATION_M_S2 / GRID_S)
MARGIN = 2 * SLOPE_MARGIN + 4 * _ROLL
"""Grid points at each end that `glide` uses up."""

_INNER = slice(SLOPE_MARGIN, -SLOPE_MARGIN)


def glide(reach: Reach, stays: list[Floats], easy_m: Floats, times_s: Floats) -> Floats:
    """Positions as `[position, instant]`, for all of `times_s` but its margins.

    `stays[digit]` has rows of arrival time, clearing time and position, with a distant stay at each end.
    """
    around = np.empty((reach.digits, 4, len(times_s)))
    for digit, (arrive_s, clear_s, position_m) in enumerate(stays):
        coming = np.searchsorted(arrive_s, times_s)
        since_s = np.maximum(times_s - clear_s[coming - 1], 0.0)
        around[digit] = since_s, arrive_s[coming] - times_s, position_m[coming - 1], position_m[coming]
    on_key = (around[:, 0] == 0).reshape(-1, 5, len(times_s))

    low_m, high_m = _fences(reach, around, SPEED_M_S, ACCELERATION_M_S2)
    path_m = fenced(easy_m, *_fences(reach, around, _EASY_SPEED_M_S, _EASY_ACCELERATION_M_S2))
    path_m = np.minimum(np.maximum(path_m, low_m), high_m)
    wrists_m = _wrists(reach, path_m, low_m[::PER_HAND], high_m[::PER_HAND], on_key.any(axis=1))
    path_m = _rounded(fenced(path_m[:, _INNER], *reach.allowed_by_wrists(wrists_m)))

    used = SLOPE_MARGIN + 4 * _ROLL
    glide_m = path_m[:, _INNER].copy()
    for place, wrist in enumerate(range(0, len(path_m), PER_HAND)):
        tips = slice(wrist + 1, wrist + PER_HAND)
        within_m = _spread(
            path_m[tips] - path_m[wrist], on_key[place, :, used:-used], reach.most_m[tips, tips]
        )
        glide_m[tips] = glide_m[wrist] + within_m
    return glide_m


def _fences(
    reach: Reach, around: Floats, speed_m_s: float, acceleration_m_s2: float
) -> tuple[Floats, Floats]:
    """The lowest and highest that each position can be, given each digit's last and next key."""
    low_m, high_m = (np.repeat(end[:, None], around.shape[2], 1) for end in (reach.lowest_m, reach.highest_m))
    for digit, position in enumerate(reach.position_of):
        travel_m, keys_m = distance_m(around[digit, :2], speed_m_s, acceleration_m_s2), around[digit, 2:]
        np.maximum(low_m, np.maximum(*(keys_m - travel_m)) - reach.most_m[:, position, None], out=low_m)
        np.minimum(high_m, np.minimum(*(keys_m + travel_m)) + reach.most_m[position, :, None], out=high_m)
    return low_m, high_m


def _wrists(reach: Reach, path_m: Floats, low_m: Floats, high_m: Floats, playing: Bools) -> Floats:
    """Each wrist goes with its fingers, and does its fast travelling between notes."""
    liked_m = (path_m - reach.relaxed_m[:, None]).reshape(-1, PER_HAND, path_m.shape[1]).mean(axis=1)
    ramp_m = GRID_S * np.cumsum(np.where(playing, _ON_KEY_WRIST_SPEED_M_S, SPEED_M_S), axis=1)
    under_m, over_m, slow_high_m, slow_low_m = under_slopes(
        np.array([liked_m, -liked_m, high_m, -low_m]), ramp_m
    )
    slow_m = fenced((under_m - over_m) / 2, -slow_low_m, slow_high_m)
    return reach.parted(fenced(slow_m, low_m[:, _INNER], high_m[:, _INNER]))


def _rounded(path_m: Floats) -> Floats:
    rise_m = ACCELERATION_M_S2 * GRID_S**2 / 2
    raised_m = -under_parabolas(-under_parabolas(path_m, rise_m, _ROLL), rise_m / 2, 2 * _ROLL)
    return under_parabolas(raised_m, rise_m, _ROLL)


def _spread(tips_m: Floats, on_key: Bools, most_m: Floats) -> Floats:
    """One hand's fingertips, measured from its wrist, slowed to a finger's speed between their keys."""
    steep = (np.abs(np.diff(tips_m, prepend=tips_m[:, :1])) > _FINGER_STEP_M).any(axis=0)
    # A steep step changes only the points near it, and those depend only on the points near them.
    changed = _widened(np.asarray(steep))
    changed[:SLOPE_MARGIN] = changed[-SLOPE_MARGIN:] = False
    if changed.any():
        needed = _widened(changed)
        eased_m = _eased(tips_m.compress(needed, axis=1), on_key.compress(needed, axis=1), most_m)
        tips_m[:, changed] = eased_m[:, changed[needed][_INNER]]
    return tips_m[:, _INNER]


def _widened(flags: Bools) -> Bools:
    counts = np.concatenate([np.zeros(SLOPE_MARGIN + 1), flags, np.zeros(SLOPE_MARGIN)]).cumsum()
    return counts[2 * SLOPE_MARGIN + 1 :] > counts[: len(flags)]


def _eased(tips_m: Floats, on_key: Bools, most_m: Floats) -> Floats:
    paths_m = np.array([tips_m, -tips_m, np.where(on_key, tips_m, np.inf), np.where(on_key, -tips_m, np.inf)])
    under_m, over_m, high_m, low_m = under_slopes(
        paths_m, _FINGER_STEP_M * np.arange(tips_m.shape[1], dtype=np.float64)
    )
    high_m = (high_m[:, None] + most_m[..., None]).min(axis=0)
    low_m = -(low_m[None] + most_m[..., None]).min(axis=1)
    # The fences cross where no gentle path exists, and there the quick one is kept as far as it must be.
    tips_m = tips_m[:, _INNER]
    between_m = np.clip(tips_m, np.minimum(low_m, high_m), np.maximum(low_m, high_m))
    eased_m = np.clip((under_m - over_m) / 2, np.minimum(low_m, between_m), np.maximum(high_m, between_m))
    return np.where(on_key[:, _INNER], tips_m, eased_m)
