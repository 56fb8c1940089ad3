"""The slow part of a hand's motion: where its wrist would like to be, and how far into the keys."""

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.models.hand_dimensions import PAD_RADIUS_M, THUMB_SETBACK_M
from robolab_ros.models.keyboard import BLACK_FRONT_X_M
from robolab_ros.piano.planning import stroke

GRID_S = 0.02
_DRIFT_M_S = 2.0
# In a rest, a hand stands still until this long before its next note. Physics then has nothing to do.
_APPROACH_S = 0.6
_WRIST_SMOOTHING = 9
_DEPTH_SMOOTHING = 10
# A hand stays among the black keys through this many grid points each side, so that it does not fidget.
_LINGER = 25

DRAW_BACK_S = 0.08
"""How long a hand takes between the black keys and a glissando."""
_FINE_GRID_S = 0.002

FRONT_X_M = 0.040
_ON_BLACK_X_M = BLACK_FRONT_X_M + 2 * PAD_RADIUS_M


def wrist_m(times_s: Floats, arrive_s: Floats, clear_s: Floats, liked_m: Floats) -> Floats:
    """The mean of what the notes being played would like, carried smoothly through the rests."""
    first, last = _places(times_s, arrive_s, clear_s)
    count, total_m = (_sum_over(first, last, weights, len(times_s)) for weights in (liked_m * 0 + 1, liked_m))
    busy = count > 0.5
    busy_s, mean_m = times_s[busy], total_m[busy] / count[busy]
    late = np.flatnonzero(np.diff(busy_s) > _APPROACH_S + GRID_S / 2) + 1
    busy_s, mean_m = (
        np.insert(busy_s, late, busy_s[late] - _APPROACH_S),
        np.insert(mean_m, late, mean_m[late - 1]),
    )
    path_m = _smoothed(np.interp(times_s, busy_s, mean_m), _WRIST_SMOOTHING)
    ramp_m = _DRIFT_M_S * (times_s - times_s[0])
    return (_no_steeper(path_m, ramp_m) - _no_steeper(-path_m, ramp_m)) / 2


def depth_m(times_s: Floats, arrive_s: Floats, clear_s: Floats, pitches: Ints, fingers: Ints) -> Floats:
    """The fingertips' x. White keys can be played at any depth, so only black ones have a say."""
    first, last = _places(times_s, arrive_s, clear_s)
    first, last = np.maximum(first - _LINGER, 0), np.minimum(last + _LINGER, len(times_s))
    black = stroke.IS_BLACK[pitches].astype(np.float64)
    path_m = np.full(len(times_s), FRONT_X_M)
    for needs, x_m in ((black, _ON_BLACK_X_M), (black * (fingers == 0), _ON_BLACK_X_M + THUMB_SETBACK_M)):
        path_m[_sum_over(first, last, needs, len(times_s)) > 0.5] = x_m
    return _smoothed(path_m, _DEPTH_SMOOTHING)


def drawn_back(times_s: Floats, depth_m: Floats, arrive_s: Floats, clear_s: Floats) -> tuple[Floats, Floats]:
    """The times and depths again, with the fingertips short of the black keys for these glissando notes."""
    if not len(arrive_s):
        return times_s, depth_m
    arrive_s, clear_s = np.sort(arrive_s), np.sort(clear_s)
    firsts = np.flatnonzero(np.append(True, arrive_s[1:] > clear_s[:-1]))
    spans_s = np.column_stack([arrive_s[firsts], clear_s[np.roll(firsts, -1) - 1]])
    finer_s = [np.arange(from_s - DRAW_BACK_S, to_s + DRAW_BACK_S, _FINE_GRID_S) for from_s, to_s in spans_s]
    all_s = np.sort(np.concatenate([times_s, *finer_s]))
    beyond_m = np.interp(all_s, times_s, depth_m) - FRONT_X_M
    for from_s, to_s in spans_s:
        near = slice(*np.searchsorted(all_s, (from_s - DRAW_BACK_S, to_s + DRAW_BACK_S)))
        away = np.maximum(np.maximum(from_s - all_s[near], all_s[near] - to_s) / DRAW_BACK_S, 0.0)
        beyond_m[near] *= away**2 * (3 - 2 * away)
    return all_s, FRONT_X_M + beyond_m


def _places(times_s: Floats, arrive_s: Floats, clear_s: Floats) -> tuple[Ints, Ints]:
    return np.searchsorted(times_s, arrive_s) - 1, np.searchsorted(times_s, clear_s)


def _sum_over(first: Ints, last: Ints, weights: Floats, length: int) -> Floats:
    steps = np.bincount(first, weights, length + 1) - np.bincount(last, weights, length + 1)
    return np.cumsum(steps[:length], dtype=np.float64)


def _smoothed(path_m: Floats, half_width: int) -> Floats:
    window = np.hanning(2 * half_width + 1)
    padded_m = np.pad(path_m, half_width, mode="edge")
    smooth_m = np.convolve(padded_m, window / window.sum(), mode="valid").astype(np.float64)
    # Rounding makes a still hand exactly still, so that its drives need no new commands.
    return np.round(smooth_m, 9)


def _no_steeper(path_m: Floats, ramp_m: Floats) -> Floats:
    """The highest path under this one that is nowhere steeper than the ramp."""
    forward_m = np.minimum.accumulate(path_m - ramp_m) + ramp_m
    backward_m: Floats = np.minimum.accumulate((forward_m + ramp_m)[::-1])[::-1] - ramp_m
    return backward_m
