"""Turns a fingering into exact times.

The search remembers one note a digit. This pass checks each note against every note near it, so that what
leaves here can be played whatever the search overlooked.
"""

from typing import NamedTuple

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.compiled import compiled, inlined
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.costs import Records, gap_between_s
from robolab_ros.piano.planning.search import DROPPED

NOBODY = -1
# Notes come in order of onset, and a slow stroke arrives up to this much before a quick one.
_SLOWEST_STROKE_S = 0.2


class Schedule(NamedTuple):
    """In the order of the demands."""

    digit: Ints
    touch: Ints
    shift_s: Floats
    clear_s: Floats
    cut_by: Ints
    """The note for which each one is released early, or `NOBODY`."""


def schedule(notes: Records, digits: Ints, abilities: Abilities) -> Schedule:
    """A note that cannot be played after all is `DROPPED`."""
    shift_s, clear_s = np.zeros((2, len(notes)))
    timing = Schedule(
        digits.copy(), notes["first_touch"] + digits, shift_s, clear_s, np.full(len(notes), NOBODY)
    )
    horizon_s = abilities.longest_gap_s + abilities.most_shift_s + _SLOWEST_STROKE_S
    _fix_onsets(notes, abilities.gap_s, horizon_s, timing)
    clear_s[:] = np.maximum(notes["full_clear_s"], notes["soonest_clear_s"] + shift_s)
    _fix_releases(notes, abilities.gap_s, horizon_s, timing)
    return timing._replace(touch=notes["first_touch"] + np.maximum(timing.digit, 0))


@compiled
def _fix_onsets(notes: Records, gap_s: Floats, horizon_s: float, timing: Schedule) -> None:
    """Plays what is in a note's way earlier, as far as it has slack, and the note later by the rest.

    Meanwhile `clear_s` is only the time by which each note is surely gone.
    """
    shift_s, clear_s, slack_s = timing.shift_s, timing.clear_s, np.zeros(len(notes))
    recent, count = np.empty(len(notes), dtype=np.int64), 0
    for at, note in enumerate(notes):
        if timing.digit[at] == DROPPED:
            continue
        delay_s = 0.0
        for other in recent[:count]:
            ready_s = notes[other].soonest_clear_s + shift_s[other] + _gap_s(notes, gap_s, timing, other, at)
            delay_s = max(delay_s, ready_s - note.arrive_s - slack_s[other])
        if delay_s > note.most_shift_s + 1e-9:
            timing.digit[at] = DROPPED
            continue
        shift_s[at], slack_s[at], clear_s[at] = delay_s, note.most_shift_s, note.full_clear_s + delay_s
        for other in recent[:count]:
            deadline_s = note.arrive_s - _gap_s(notes, gap_s, timing, other, at)
            overrun_s = notes[other].soonest_clear_s + shift_s[other] - deadline_s
            advance_s = max(overrun_s - delay_s, 0.0)
            clear_s[other] = min(clear_s[other], deadline_s + delay_s)
            shift_s[other] -= advance_s
            slack_s[other] -= advance_s
            slack_s[at] = min(slack_s[at], max(-overrun_s, 0.0))
        count = _remember(recent, count, at, clear_s, note.arrive_s - horizon_s)


@compiled
def _fix_releases(notes: Records, gap_s: Floats, horizon_s: float, timing: Schedule) -> None:
    recent, count = np.empty(len(notes), dtype=np.int64), 0
    for at, note in enumerate(notes):
        if timing.digit[at] == DROPPED:
            continue
        for other in recent[:count]:
            deadline_s = note.arrive_s + timing.shift_s[at] - _gap_s(notes, gap_s, timing, other, at)
            if deadline_s < timing.clear_s[other]:
                timing.clear_s[other], timing.cut_by[other] = deadline_s, at
        count = _remember(recent, count, at, timing.clear_s, note.arrive_s - horizon_s)


@inlined
def _gap_s(notes: Records, gap_s: Floats, timing: Schedule, earlier: int, later: int) -> float:
    same_hand = timing.digit[earlier] // 5 == timing.digit[later] // 5
    return gap_between_s(
        notes[earlier], notes[later], same_hand, gap_s[timing.touch[later], timing.touch[earlier]]
    )


@inlined
def _remember(recent: Ints, count: int, new: int, clear_s: Floats, since_s: float) -> int:
    """Adds a note to the first `count` of `recent`, forgets those that are gone, and gives the new count."""
    left = 0
    for other in recent[:count]:
        if clear_s[other] > since_s:
            recent[left] = other
            left += 1
    recent[left] = new
    return left + 1
