"""Turns a fingering into exact times.

The search remembers one note a digit. This pass checks each note against every note near it, so that what
leaves here can be played whatever the search overlooked.
"""

from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.piano._planning.demands import MOST_SHIFT_S, Demands
from robolab_ros.piano._planning.fingering import DROPPED
from robolab_ros.piano._planning.reach import Reach

NOBODY = -1
# Longer than any journey along the keyboard, with the slowest stroke and the greatest shift.
_HORIZON_S = 0.75


@dataclass(frozen=True)
class Schedule:
    """In the order of the demands."""

    digit: Ints
    touch: Ints
    shift_s: Floats
    clear_s: Floats
    cut_by: Ints
    """The note for which each one is released early, or `NOBODY`."""


def schedule(demands: Demands, digits: Ints, reach: Reach) -> Schedule:
    digit = digits.copy()
    touch = (demands.pitch - reach.instrument.lowest_pitch) * reach.digits + np.maximum(digits, 0)
    touches, arrive_s, soonest_s = touch.tolist(), demands.arrive_s.tolist(), demands.soonest_clear_s.tolist()
    shift_s, slack_s = [0.0] * len(touches), [0.0] * len(touches)
    conflicts: list[tuple[int, int, float]] = []
    recent: list[int] = []
    gone_by_s = (demands.full_clear_s + MOST_SHIFT_S).tolist()
    for note in np.flatnonzero(digits != DROPPED).tolist():
        gaps_s = reach.gap_s[touches[note]].take([touches[other] for other in recent]).tolist()
        in_way = [(other, gap_s) for other, gap_s in zip(recent, gaps_s, strict=True) if gap_s > -np.inf]
        overruns_s = [soonest_s[other] + shift_s[other] + gap_s - arrive_s[note] for other, gap_s in in_way]
        delay_s = max([0.0, *(s - slack_s[other] for (other, _), s in zip(in_way, overruns_s, strict=True))])
        if delay_s > MOST_SHIFT_S + 1e-9:
            digit[note] = DROPPED
            continue
        for (other, gap_s), overrun_s in zip(in_way, overruns_s, strict=True):
            if arrive_s[note] - MOST_SHIFT_S - gap_s < gone_by_s[other]:
                conflicts.append((other, note, gap_s))
                gone_by_s[other] = min(gone_by_s[other], arrive_s[note] + delay_s - gap_s)
            if overrun_s > delay_s:
                shift_s[other] -= overrun_s - delay_s
                slack_s[other] -= overrun_s - delay_s
        shift_s[note], slack_s[note] = delay_s, max(0.0, min([MOST_SHIFT_S, *(-s for s in overruns_s)]))
        recent = [*(other for other in recent if gone_by_s[other] > arrive_s[note] - _HORIZON_S), note]
    return _with_releases(demands, digit, touch, np.array(shift_s), conflicts)


def _with_releases(
    demands: Demands, digit: Ints, touch: Ints, shift_s: Floats, conflicts: list[tuple[int, int, float]]
) -> Schedule:
    clear_s = np.maximum(demands.full_clear_s, demands.soonest_clear_s + shift_s).tolist()
    arrive_s, cut_by = (demands.arrive_s + shift_s).tolist(), [NOBODY] * len(clear_s)
    for earlier, later, gap_s in conflicts:
        if arrive_s[later] - gap_s < clear_s[earlier]:
            clear_s[earlier], cut_by[earlier] = arrive_s[later] - gap_s, later
    return Schedule(digit, touch, shift_s, np.array(clear_s), np.array(cut_by, dtype=np.int64))
