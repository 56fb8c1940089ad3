"""Fingers RoboPianist's piano roll with the lab's own search."""

from dataclasses import replace

import numpy as np

from robolab_ros.arrays import Bools, Ints
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.costs import Costs
from robolab_ros.piano.planning.demands import demands_of
from robolab_ros.piano.planning.fingering import finger
from robolab_ros.piano.planning.search import DROPPED
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.shadow.aims import FREE

# Frames are what is scored, so one costs the same whether it is lost by a drop, a late start or a short hold.
_PER_FRAME = 10.0
_PER_METRE_MOVED = 20.0


def fingering(roll: Bools, abilities: Abilities, step_s: float) -> Ints:
    """For `[frame, key]`, the key that each digit holds down, as `[frame, digit]`."""
    edges = np.diff(roll.T.astype(int), prepend=0, append=0)
    (keys, starts), ends = (edges > 0).nonzero(), (edges < 0).nonzero()[1]
    order = np.lexsort((keys, starts))
    keys, starts, ends = keys[order], starts[order], ends[order]
    notes = tuple(
        Note(start * step_s, abilities.pitches[key], (end - start) * step_s, 64)
        for key, start, end in zip(keys.tolist(), starts.tolist(), ends.tolist(), strict=True)
    )
    demands = demands_of(Score(notes), abilities)
    # The search prices a cut by importance too. A tiny one leaves it to price drops alone.
    tiny, per_second = 1e-6, _PER_FRAME / step_s
    demands = replace(demands, importance=tiny * (ends - starts)[demands.score_index])
    costs = Costs(
        drop=_PER_FRAME / tiny,
        per_second_unheard=2 * per_second,
        most_unheard=np.inf,
        per_second_off_key=0.0,
        shift=_PER_FRAME,
        noticed_shift_s=step_s,
        per_second_shifted=per_second,
        per_metre_moved=_PER_METRE_MOVED,
        pianist=0.0,
    )
    timing = finger(demands, abilities, costs)

    pressed = np.full((len(roll), abilities.digits), FREE)
    for row in np.flatnonzero(timing.digit != DROPPED):
        note = demands.score_index[row]
        start = starts[note] + max(round(timing.shift_s[row] / step_s), 0)
        end = min(ends[note], round(timing.clear_s[row] / step_s))
        pressed[start : max(start, end), timing.digit[row]] = keys[note]
    return pressed
