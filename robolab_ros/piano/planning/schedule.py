"""Turns a fingering into exact times.

The search remembers one note a digit. This pass checks each note against every note near it, so that what
leaves here can be played whatever the search overlooked. The loop itself is `native/schedule.c`.
"""

from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.compiled import call
from robolab_ros.piano.planning.search import Records

NOBODY = -1
# Notes come in order of onset, and a slow stroke arrives up to this much before a quick one.
_SLOWEST_STROKE_S = 0.2


@dataclass(frozen=True)
class Schedule:
    """In the order of the demands."""

    digit: Ints
    touch: Ints
    shift_s: Floats
    clear_s: Floats
    cut_by: Ints
    """The note for which each one is released early, or `NOBODY`."""


def schedule(notes: Records, digits: Ints, abilities: Abilities) -> Schedule:
    count, digit = len(notes), digits.copy()
    shift_s, clear_s, slack_s = np.zeros((3, count))
    cut_by, recent = np.zeros((2, count), dtype=np.int64)
    horizon_s = abilities.longest_gap_s + abilities.most_shift_s + _SLOWEST_STROKE_S
    table = (abilities.gap_s, len(abilities.gap_s), horizon_s)
    call("schedule", notes, count, *table, digit, shift_s, clear_s, cut_by, recent, slack_s)
    return Schedule(digit, notes["first_touch"] + np.maximum(digit, 0), shift_s, clear_s, cut_by)
