"""Glissandi: runs along the white keys that are too quick to finger, and that one finger slides through.

The wrist carries the finger along. Its pad stays on the key tops, and sinks into each key as it passes.
A second finger may slide beside it, as in thirds or octaves.
"""

from dataclasses import replace

import numpy as np

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.models.keyboard import WHITE_PITCH_M, Keyboard
from robolab_ros.piano.planning import posture, stroke
from robolab_ros.piano.planning.demands import ANY, Demands

FEWEST_KEYS = 8
SLOWEST_MEAN_S = 0.045
"""From key to key. Slower runs are fingered."""

_QUICKEST_S, _SLOWEST_S = 0.012, 0.075
# How far a second finger may be from the first, in white keys; and how far that may vary.
_NEAREST, _FARTHEST, _WANDER = 1.7, 7.6, 0.85
_WIDEST_FOR_2_AND_4 = 4.2

_IS_WHITE = ~stroke.IS_BLACK
_WHITE_NUMBER = np.cumsum(_IS_WHITE)
_EVERY_KEY = Keyboard(0, 127)
_HEAD_FROM_LANE_M = np.array(
    [
        _EVERY_KEY.width_m / -2 + WHITE_PITCH_M * (_WHITE_NUMBER[p] - 0.5) + _EVERY_KEY.lane_y_m(p)
        for p in range(128)
    ]
)


def with_glissandi(demands: Demands, barred: Bools) -> Demands:
    """Marks each glissando, and gives its notes their fingers and times. `barred` notes are in none."""
    free = _IS_WHITE[demands.pitch] & ~barred
    if not (runs := _runs(demands, free)):
        return demands
    fields = (
        "glissando",
        "sliding_fingers",
        "most_shift_s",
        "arrive_s",
        "soonest_clear_s",
        "heard_clear_s",
        "full_clear_s",
    )
    new = replace(demands, **{name: getattr(demands, name).copy() for name in fields})
    for number, run in enumerate(runs):
        if not free[run].all():
            continue
        free[run] = False
        second, apart = _second_voice(demands, free, run)
        voices = [run] if not len(second) else [run, second] if apart > 0 else [second, run]
        if fingers := _fingers(demands, voices, abs(apart)):
            free[second] = False
            for voice, pair in zip(voices, fingers, strict=True):
                _slide(new, voice, number, pair)
    to_black_s = np.where(_IS_WHITE[demands.pitch], 0.0, posture.DRAW_BACK_S)
    return replace(new, glissando_gap_s=to_black_s)


def _runs(demands: Demands, free: Bools) -> list[Ints]:
    """The places of the notes of each quick run from white key to white key, the longest first."""
    white = np.flatnonzero(free)
    white = white[np.lexsort((demands.pitch[white], demands.onset_s[white]))]
    onsets_s = demands.onset_s[white]
    within_s = (FEWEST_KEYS - 1) * SLOWEST_MEAN_S
    if not (onsets_s[FEWEST_KEYS - 1 :] - onsets_s[: 1 - FEWEST_KEYS] <= within_s).any():
        return []
    runs: list[list[tuple[int, int, float]]] = []
    going: list[list[tuple[int, int, float]]] = []
    keys = _WHITE_NUMBER[demands.pitch[white]]
    for place, key, onset_s in zip(white.tolist(), keys.tolist(), onsets_s.tolist(), strict=True):
        going = [run for run in going if onset_s - run[-1][2] <= _SLOWEST_S]
        beside = [run for run in going if abs(key - run[-1][1]) == 1 and onset_s - run[-1][2] >= _QUICKEST_S]
        fits = [(_onward(run, key), len(run), -at) for at, run in enumerate(beside) if _may_go(run, key)]
        if fits:
            beside[-max(fits)[2]].append((place, key, onset_s))
        else:
            going.append([(place, key, onset_s)])
            runs.append(going[-1])
    quick = [
        np.array([place for place, _, _ in run])
        for run in runs
        if len(run) >= FEWEST_KEYS and run[-1][2] - run[0][2] <= SLOWEST_MEAN_S * (len(run) - 1)
    ]
    return sorted(quick, key=len, reverse=True)


def _onward(run: list[tuple[int, int, float]], key: int) -> bool:
    return len(run) > 1 and key != run[-2][1]


def _may_go(run: list[tuple[int, int, float]], key: int) -> bool:
    """A run that has just set out, or just turned, cannot turn."""
    return len(run) == 1 or _onward(run, key) or (len(run) > 4 and abs(run[-1][1] - run[-5][1]) == 4)


def _second_voice(demands: Demands, free: Bools, run: Ints) -> tuple[Ints, float]:
    """The notes that keep beside a run, though they may skip keys; and how many keys above it they are."""
    times_s, keys = demands.onset_s[run], _WHITE_NUMBER[demands.pitch[run]]
    slack_s = _QUICKEST_S + np.diff(times_s)[[0, -1]]
    near = free & (demands.onset_s > times_s[0] - slack_s[0]) & (demands.onset_s < times_s[-1] + slack_s[1])
    near = np.flatnonzero(near & np.isin(demands.hand, (ANY, demands.hand[run[0]])))
    apart = _WHITE_NUMBER[demands.pitch[near]] - np.interp(demands.onset_s[near], times_s, keys)
    alike = (np.abs(apart[:, None] - apart) <= _WANDER) & (np.abs(apart) >= _NEAREST - _WANDER / 2)
    votes = alike.sum(axis=1) * (np.abs(apart) >= _NEAREST) * (np.abs(apart) <= _FARTHEST)
    if votes.max(initial=0) < 3:
        return near[:0], 0.0
    voice: list[int] = []
    for place in near[alike[votes.argmax()]].tolist():
        if voice:
            moved = abs(_WHITE_NUMBER[demands.pitch[place]] - _WHITE_NUMBER[demands.pitch[voice[-1]]])
            if not moved or demands.onset_s[place] - demands.onset_s[voice[-1]] < moved * _QUICKEST_S:
                continue
        voice.append(place)
    return np.array(voice), float(apart[votes.argmax()])


def _fingers(demands: Demands, voices: list[Ints], keys_apart: float) -> list[tuple[int, int]]:
    """Each hand's finger for each voice, from the lower; none, if the run is fingered note by note."""
    usual = [2] if len(voices) == 1 else [1, 3] if keys_apart <= _WIDEST_FOR_2_AND_4 else [0, 4]
    asked = [set(demands.finger[voice].tolist()) - {ANY} for voice in voices]
    if any(len(fingers) > 1 for fingers in asked):
        return []
    if len(voices) == 1 and asked[0]:
        return [(min(asked[0]), min(asked[0]))]
    return [(4 - finger, finger) for finger in usual]


def _slide(demands: Demands, voice: Ints, number: int, fingers: tuple[int, int]) -> None:
    """A note keeps its finger from the note before to the next, as the pad is between their keys."""
    onsets_s = demands.onset_s[voice]
    demands.glissando[voice], demands.most_shift_s[voice] = number, 0.0
    demands.sliding_fingers[voice] = fingers
    demands.arrive_s[voice[1:]] = onsets_s[:-1]
    for clear_s in (demands.soonest_clear_s, demands.heard_clear_s, demands.full_clear_s):
        clear_s[voice[:-1]] = onsets_s[1:]


def pace_s(glissando: Ints, pitches: Ints, onsets_s: Floats) -> Floats:
    """For one finger's notes: its time over each key as it slides on to the next, or infinity."""
    slides = (glissando[:-1] != ANY) & (glissando[:-1] == glissando[1:])
    keys = np.maximum(np.abs(np.diff(_WHITE_NUMBER[pitches])), 1)
    return np.append(np.where(slides, np.diff(onsets_s) / keys, np.inf), np.inf)[: len(pitches)]


def stays(
    arrive_s: Floats, onset_s: Floats, clear_s: Floats, pitches: Ints, lanes_m: Floats, pace_s: Floats
) -> Floats:
    """One finger's stays, for `Glide`. In a glissando it passes the middle of each key as that sounds."""
    goes_on = np.isfinite(pace_s)
    came, middles_m = np.roll(goes_on, 1), lanes_m + _HEAD_FROM_LANE_M[pitches]
    slid = came | goes_on
    before = np.column_stack(
        [arrive_s, np.where(slid, onset_s, clear_s), lanes_m, np.where(slid, middles_m, lanes_m)]
    )
    until_s = np.where(goes_on, np.roll(onset_s, -1), clear_s)
    after = np.column_stack([onset_s, until_s, middles_m, np.where(goes_on, np.roll(middles_m, -1), lanes_m)])
    return np.asarray(np.stack([before, after], axis=1)[np.column_stack([~came, slid])], float)
