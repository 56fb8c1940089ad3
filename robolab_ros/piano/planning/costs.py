"""What the fingering search weighs: the price of each note's faults, and the links between notes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats, Ints
from robolab_ros.compiled import inlined
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.demands import ANY, Demands

Records = NDArray[Any]
Row = Any
"""One item of `Records`. Compiled code reads and writes its fields as attributes."""

NOTE = np.dtype(
    [("first_touch", np.int64), ("glissando", np.int64)]
    + [(name, np.float64) for name in ("glissando_gap_s", "most_shift_s")]
    + [(name, np.float64) for name in ("arrive_s", "soonest_clear_s", "heard_clear_s", "full_clear_s")]
    + [(name, np.float64) for name in ("per_second_unheard", "per_second_off_key", "drop_cost")]
)
"""A note's `Demands` and prices. `first_touch` is that of digit 0 on its key."""
LINK = np.dtype(
    [(name, np.int64) for name in ("note", "earlier", "row")]
    + [(name, np.float64) for name in ("weight", "apart_cost")]
)
"""A cost between a note's finger and an earlier note's. `apart_cost` stands in if their hands differ."""


class Costs(NamedTuple):
    """On a scale where an awkward pair of fingers costs about 1."""

    drop: float = 80_000.0
    """Times the note's importance."""
    pin: float = 2400.0
    written_finger: float = 800.0
    other_hand: float = 20.0
    per_second_unheard: float = 70.0
    most_unheard: float = 700.0
    brief_s: float = 0.0
    brief_share: float = 0.6
    """The first `brief_s` of sound that a note loses cost only this share."""
    per_second_off_key: float = 0.5
    most_off_key: float = 0.5
    shift: float = 30.0
    """For a shift of `noticed_shift_s`. A smaller one costs in proportion."""
    noticed_shift_s: float = 0.008
    per_second_shifted: float = 400.0
    per_metre_moved: float = 8.0
    """By a wrist. It stands in for the pianist's costs until each note has a hand."""
    pianist: float = 1.0
    """Times the pianist's costs. At 0 the fingering is whatever suits the robot."""


def links(note: Ints, earlier: Ints, row: Ints | int, weight: Floats | float, apart: float = 0.0) -> Records:
    made = np.empty(len(note), LINK)
    made["note"], made["earlier"], made["row"], made["weight"] = note, earlier, row, weight
    made["apart_cost"] = apart
    return made


def priced_notes(demands: Demands, abilities: Abilities, costs: Costs) -> Records:
    notes = np.empty(len(demands.pitch), NOTE)
    for name in set(NOTE.names or ()) & vars(demands).keys():
        notes[name] = getattr(demands, name)
    notes["first_touch"] = (demands.pitch - abilities.pitches[0]) * abilities.digits
    heard_s = np.maximum(demands.heard_clear_s - demands.soonest_clear_s, 1e-3)
    held_s = np.maximum(demands.full_clear_s - demands.soonest_clear_s, 1e-3)
    unheard = np.minimum(costs.per_second_unheard * (heard_s + demands.pedal_tail_s), costs.most_unheard)
    notes["per_second_unheard"] = unheard * (1 + np.minimum(demands.importance, 3.0)) / 2 / heard_s
    notes["per_second_off_key"] = np.minimum(costs.per_second_off_key, costs.most_off_key / held_s)
    notes["drop_cost"] = costs.drop * demands.importance
    return notes


@inlined
def gap_between_s(earlier: Row, later: Row, same_hand: bool, table_s: float) -> float:
    """The least time from one note clearing the keys to another's descent, given that of `Abilities.gap_s`.

    The notes of one glissando fit by construction, and its hand plays nothing else meanwhile.
    """
    if earlier.glissando == later.glissando:
        return table_s if later.glissando == ANY else -np.inf
    return max(table_s, earlier.glissando_gap_s, later.glissando_gap_s) if same_hand else table_s
