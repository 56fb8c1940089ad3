"""One pass of the fingering search: a beam search, which is a dynamic programme that keeps its best states.

A state is the last key of every digit, with the time at which that digit can and will leave it, and the
choices for the last 32 notes. A note extends each state by each digit, or is dropped. That costs

    own[note, digit] + Σ weight · pair_costs[row, earlier finger, finger] + sound cut short + timing bent

where the sum is over the note's links to earlier notes. States with the same future are merged.
The loop itself is `native/search.c`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats, Ints
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.compiled import call
from robolab_ros.piano.planning.demands import Demands

DROPPED = -1
Records = NDArray[Any]

NOTE = np.dtype(
    [("first_touch", np.int64), ("glissando", np.int64)]
    + [(name, np.float64) for name in ("glissando_gap_s", "most_shift_s")]
    + [(name, np.float64) for name in ("arrive_s", "soonest_clear_s", "heard_clear_s", "full_clear_s")]
    + [(name, np.float64) for name in ("per_second_unheard", "per_second_off_key", "drop_cost")]
)
LINK = np.dtype(
    [(name, np.int64) for name in ("note", "earlier", "row")]
    + [(name, np.float64) for name in ("weight", "apart_cost")]
)
"""A cost between a note's finger and an earlier note's. `apart_cost` stands in if their hands differ."""

# Choices further back than this are too many to keep states apart for.
_NEAR_LINK = 8


@dataclass(frozen=True)
class Costs:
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


def search(
    notes: Records,
    own: Floats,
    linked: Records,
    pair_costs: Floats,
    abilities: Abilities,
    costs: Costs,
    widths: Ints | int,
    margin: float = np.inf,
) -> tuple[Ints, float]:
    """The digit of each note, or `DROPPED`; and the cost of that fingering.

    After each note it keeps `widths` states, or fewer if the others cost `margin` more than the best.
    """
    count = len(notes)
    linked = linked.take(np.argsort(linked["note"], kind="stable"))
    near = linked[linked["note"] - linked["earlier"] <= _NEAR_LINK]
    last_asked = np.zeros(count, dtype=np.int64)
    np.maximum.at(last_asked, near["earlier"], near["note"])
    prices = (costs.shift, costs.noticed_shift_s, costs.per_second_shifted, costs.per_metre_moved)
    digits, total = np.empty(count, dtype=np.int64), np.zeros(1)
    call(
        "search",
        *(notes, count, abilities.digits, own, abilities.gap_s, abilities.wrist_m, len(abilities.wrist_m)),
        *(linked, len(linked), pair_costs, last_asked, np.full(count, widths)),
        *(
            np.array([*prices, costs.brief_s, costs.brief_share, margin, abilities.longest_gap_s]),
            digits,
            total,
        ),
    )
    return np.where(digits == abilities.digits, DROPPED, digits), float(total[0])
