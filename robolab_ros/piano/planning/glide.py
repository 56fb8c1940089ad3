"""The sideways motion of every wrist and fingertip.

Each note fences in all positions: tightly while it is played, and further off by as far as a hand can
travel in the time between. An easy path is pushed inside those fences, and its corners are then rounded
by rolling a parabola along each side (Lasry-Lions regularisation). These steps commute with the bounds of
`HandReach`, so the result keeps them at all times, stays on every key, and has bounded acceleration.

A fingertip and its wrist could still part faster than a finger can turn. So a wrist is kept slow while
its hand is on the keys, and a last pass spreads steep motion within the hand over more time.
"""

import math

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.compiled import compiled, inlined
from robolab_ros.piano.planning.envelopes import (
    SLOPE_MARGIN,
    fenced,
    under_parabolas,
    under_slopes,
    widened,
)
from robolab_ros.piano.planning.reach import (
    ACCELERATION_M_S2,
    FINGER_SPEED_M_S,
    PER_HAND,
    SPEED_M_S,
    HandReach,
)

GRID_S = 0.004
# With time to spare, fingers spread towards their keys at this easier pace.
_EASY_SPEED_M_S, _EASY_ACCELERATION_M_S2 = 0.8, 10.0
_ON_KEY_WRIST_SPEED_M_S = 0.6
_FINGER_STEP_M = FINGER_SPEED_M_S * GRID_S
_ROLL = math.ceil(SPEED_M_S / ACCELERATION_M_S2 / GRID_S)
MARGIN = 2 * SLOPE_MARGIN + 4 * _ROLL
"""Instants at each end that `Glide.bend` uses up."""

_INNER = slice(SLOPE_MARGIN, -SLOPE_MARGIN)
_NEVER_S = 1e9


class Glide:
    def __init__(self, reach: HandReach, stays: list[Floats]) -> None:
        """`stays[digit]` has a row for each time on the keys: arrival, clearing, and its position at both."""
        self._reach, self._wrists = reach, range(0, len(reach.most_m), PER_HAND)
        first, last = (-_NEVER_S, -_NEVER_S, 0, 0), (_NEVER_S, _NEVER_S, 0, 0)
        self._stays = [np.vstack([first, own, last]) for own in stays]

    def bend(self, path_m: Floats, times_s: Floats) -> Floats:
        """The glide that keeps nearest to an easy path, which is used up. Both are `[position, instant]`."""
        reach, wrists = self._reach, self._wrists
        own_m = np.empty((4, reach.digits, len(times_s)))
        on_key, sliding = np.zeros((2, reach.digits, len(times_s)), dtype=np.bool_)
        for digit, stays in enumerate(self._stays):
            coming = stays[stays[:, 0].searchsorted(times_s[0]) - 1 :]
            _own_fences(coming, times_s, on_key[digit], sliding[digit], *own_m[:, digit])
        low_m, high_m = self._fences(own_m[0], own_m[1])
        _push_inside(path_m, *self._fences(own_m[2], own_m[3]), low_m, high_m)

        on_key, sliding = (flags.reshape(len(wrists), 5, -1) for flags in (on_key, sliding))
        keeps_slow = np.asarray(on_key.any(axis=1) & ~sliding.any(axis=1))
        sums_m = path_m.reshape(len(wrists), PER_HAND, -1).sum(axis=1)
        liked_m = (sums_m - reach.relaxed_m.reshape(-1, PER_HAND).sum(axis=1, keepdims=True)) / PER_HAND
        wanted_m = map(_wrist_m, liked_m, low_m[::PER_HAND], high_m[::PER_HAND], keeps_slow)
        path_m = _rounded(path_m, reach.parted(np.array(list(wanted_m))), reach.most_m)

        used = SLOPE_MARGIN + 4 * _ROLL
        for wrist, down in zip(wrists, on_key[..., used:-used], strict=True):
            tips = slice(wrist + 1, wrist + PER_HAND)
            _spread(path_m[tips], path_m[wrist], down, reach.most_m[tips, tips].copy())
        return path_m[:, _INNER]

    def _fences(self, low_m: Floats, high_m: Floats) -> tuple[Floats, Floats]:
        """The lowest and highest that each position can be, given those of each digit."""
        reach = self._reach
        lowest_m, highest_m = np.empty((2, len(reach.most_m), low_m.shape[1]))
        lowest_m[:], highest_m[:] = reach.lowest_m[:, None], reach.highest_m[:, None]
        for place, wrist in enumerate(self._wrists):
            digits = slice(5 * place, 5 * place + 5)
            _tighten(lowest_m, highest_m, low_m[digits], high_m[digits], reach.most_m, wrist + 1)
        return lowest_m, highest_m


@compiled
def _tighten(
    lowest_m: Floats, highest_m: Floats, low_m: Floats, high_m: Floats, most_m: Floats, thumb: int
) -> None:
    """Narrows every position's fences by those of five fingertips, which begin at position `thumb`."""
    for position in range(len(most_m)):
        floor_m, ceiling_m = lowest_m[position], highest_m[position]
        below_m, above_m = most_m[position, thumb:], most_m[thumb:, position]
        # In a tuple they stay in registers, where no store can change them.
        below = (below_m[0], below_m[1], below_m[2], below_m[3], below_m[4])
        above = (above_m[0], above_m[1], above_m[2], above_m[3], above_m[4])
        for i in range(len(floor_m)):
            floor, ceiling = floor_m[i], ceiling_m[i]
            for finger in range(5):
                floor = max(floor, low_m[finger, i] - below[finger])
                ceiling = min(ceiling, high_m[finger, i] + above[finger])
            floor_m[i], ceiling_m[i] = floor, ceiling


@compiled
def _own_fences(
    stays: Floats,
    times_s: Floats,
    on_key: Bools,
    sliding: Bools,
    low_m: Floats,
    high_m: Floats,
    easy_low_m: Floats,
    easy_high_m: Floats,
) -> None:
    """Fills in where one digit can be, between its last key and its next. The first stay has begun."""
    stay = 0
    for i, time_s in enumerate(times_s):
        while stays[stay + 1, 0] < time_s:
            stay += 1
        arrive_s, clear_s, from_m, last_m = stays[stay, 0], stays[stay, 1], stays[stay, 2], stays[stay, 3]
        since_s, until_s, next_m = max(time_s - clear_s, 0.0), stays[stay + 1, 0] - time_s, stays[stay + 1, 2]
        on_key[i] = since_s == 0
        if on_key[i] and from_m != last_m:
            sliding[i] = True
            last_m = next_m = from_m + (time_s - arrive_s) / (clear_s - arrive_s) * (last_m - from_m)
        keys = (last_m, since_s, next_m, until_s)
        low_m[i], high_m[i] = _within_reach(keys, SPEED_M_S, ACCELERATION_M_S2)
        easy_low_m[i], easy_high_m[i] = _within_reach(keys, _EASY_SPEED_M_S, _EASY_ACCELERATION_M_S2)


@inlined
def _within_reach(keys: tuple[float, ...], speed_m_s: float, acceleration_m_s2: float) -> tuple[float, float]:
    last_m, since_s, next_m, until_s = keys
    back_m = _distance_m(since_s, speed_m_s, acceleration_m_s2)
    ahead_m = _distance_m(until_s, speed_m_s, acceleration_m_s2)
    return max(last_m - back_m, next_m - ahead_m), min(last_m + back_m, next_m + ahead_m)


@inlined
def _distance_m(time_s: float, speed_m_s: float, acceleration_m_s2: float) -> float:
    """How far something gets from rest."""
    speeding_s = min(time_s, speed_m_s / acceleration_m_s2)
    return speeding_s * acceleration_m_s2 * (time_s - speeding_s / 2)


@compiled
def _push_inside(
    paths_m: Floats, easy_low_m: Floats, easy_high_m: Floats, low_m: Floats, high_m: Floats
) -> None:
    for row in range(len(paths_m)):
        for i in range(paths_m.shape[1]):
            easy_m = fenced(paths_m[row, i], easy_low_m[row, i], easy_high_m[row, i])
            paths_m[row, i] = min(max(easy_m, low_m[row, i]), high_m[row, i])


@compiled
def _wrist_m(liked_m: Floats, low_m: Floats, high_m: Floats, keeps_slow: Bools) -> Floats:
    """A wrist goes with its fingers, and does its fast travelling between notes."""
    paths_m, ramp_m, total_m = np.empty((4, len(liked_m))), np.empty(len(liked_m)), 0.0
    for i in range(len(liked_m)):
        paths_m[0, i], paths_m[1, i], paths_m[2, i], paths_m[3, i] = (
            liked_m[i],
            -liked_m[i],
            high_m[i],
            -low_m[i],
        )
        ramp_m[i] = total_m = total_m + GRID_S * (_ON_KEY_WRIST_SPEED_M_S if keeps_slow[i] else SPEED_M_S)
    slow_m = under_slopes(paths_m, ramp_m)
    wrist_m = np.empty(slow_m.shape[1])
    for i in range(len(wrist_m)):
        under_m, over_m, slow_high_m, slow_low_m = slow_m[0, i], -slow_m[1, i], slow_m[2, i], -slow_m[3, i]
        easy_m = fenced((under_m + over_m) / 2, slow_low_m, slow_high_m)
        wrist_m[i] = fenced(easy_m, low_m[i + SLOPE_MARGIN], high_m[i + SLOPE_MARGIN])
    return wrist_m


@compiled
def _rounded(paths_m: Floats, wrists_m: Floats, most_m: Floats) -> Floats:
    """The paths within reach of the wrists, which are shorter by `SLOPE_MARGIN`, and with round corners."""
    rise_m, count = ACCELERATION_M_S2 * GRID_S**2 / 2, wrists_m.shape[1]
    held_m, lowered_m, raised_m = np.empty(count), np.empty(count - 2 * _ROLL), np.empty(count - 6 * _ROLL)
    rounded_m = np.empty((len(paths_m), count - 8 * _ROLL))
    # With one hand, both are its wrist.
    left_m, right_m, right = wrists_m[0], wrists_m[-1], len(paths_m) - PER_HAND
    for row in range(len(paths_m)):
        below_m, above_m = (most_m[row, 0], most_m[row, right]), (most_m[0, row], most_m[right, row])
        for i in range(count):
            low_m = max(left_m[i] - below_m[0], right_m[i] - below_m[1])
            high_m = min(left_m[i] + above_m[0], right_m[i] + above_m[1])
            held_m[i] = fenced(paths_m[row, i + SLOPE_MARGIN], low_m, high_m)
        under_parabolas(held_m, rise_m, _ROLL, lowered_m)
        under_parabolas(lowered_m, -rise_m / 2, 2 * _ROLL, raised_m)
        under_parabolas(raised_m, rise_m, _ROLL, rounded_m[row])
    return rounded_m


def _spread(tips_m: Floats, wrist_m: Floats, on_key: Bools, most_m: Floats) -> None:
    """Slows one hand's fingertips, as seen from its wrist, to a finger's speed between their keys."""
    if not (steep := _too_steep(tips_m, wrist_m)).any():
        return
    # A steep step changes only the instants near it, and those depend only on the instants near them.
    changed = widened(steep, SLOPE_MARGIN, SLOPE_MARGIN)
    changed[:SLOPE_MARGIN] = changed[-SLOPE_MARGIN:] = False
    needed = widened(changed, SLOPE_MARGIN, SLOPE_MARGIN)
    eased_m = _eased(
        tips_m.compress(needed, axis=1) - wrist_m[needed], on_key.compress(needed, axis=1), most_m
    )
    tips_m[:, changed] = wrist_m[changed] + eased_m[:, changed[needed][_INNER]]


@compiled
def _too_steep(tips_m: Floats, wrist_m: Floats) -> Bools:
    steep = np.zeros(len(wrist_m), dtype=np.bool_)
    for tip_m in tips_m:
        for i in range(len(steep) - 1):
            steep[i + 1] |= abs((tip_m[i + 1] - wrist_m[i + 1]) - (tip_m[i] - wrist_m[i])) > _FINGER_STEP_M
    return steep


def _eased(tips_m: Floats, on_key: Bools, most_m: Floats) -> Floats:
    paths_m = np.vstack(
        [tips_m, -tips_m, np.where(on_key, tips_m, np.inf), np.where(on_key, -tips_m, np.inf)]
    )
    ramp_m = _FINGER_STEP_M * np.arange(tips_m.shape[1], dtype=np.float64)
    under_m, over_m, own_high_m, own_low_m = under_slopes(paths_m, ramp_m).reshape(4, 5, -1)
    low_m, high_m = -own_low_m, own_high_m.copy()
    _tighten(low_m, high_m, -own_low_m, own_high_m, most_m, 0)
    # The fences cross where no gentle path exists, and there the quick one is kept as far as it must be.
    tips_m = tips_m[:, _INNER]
    between_m = np.clip(tips_m, np.minimum(low_m, high_m), np.maximum(low_m, high_m))
    eased_m = np.clip((under_m - over_m) / 2, np.minimum(low_m, between_m), np.maximum(high_m, between_m))
    return np.where(on_key[:, _INNER], tips_m, eased_m)
