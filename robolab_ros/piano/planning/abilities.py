"""What a pair of hands can do on a keyboard, as data: all that fingering needs to know of a robot."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robolab_ros.arrays import Bools, Floats

MOST_SHIFT_S = 0.045
"""A note may sound this much early or late, which keeps it inside the usual 50 ms onset window."""


@dataclass(frozen=True, eq=False)
class Abilities:
    """A digit is one finger of one hand: `5 * place + finger`. A touch is `digits * key + digit`."""

    pitches: range
    sides: tuple[str, ...]
    """One or two of "left" and "right", from the bass."""
    gap_s: Floats
    """`[later, earlier]`: from one touch clearing the keys to another's descent; -inf if both fit at once."""
    possible: Bools
    """For each touch."""
    wrist_m: Floats
    """Where each touch would like its wrist, towards the treble."""
    descent_s: Floats | float
    """From the last sideways motion to the sounding point, as `[pitch, velocity]` or one for all."""
    ascent_s: Floats | float
    """From the start of the lift to the first sideways motion, as `[pitch]` or one for all."""
    shortest_hold_s: float
    lift_to_silence_s: float
    most_shift_s: float = MOST_SHIFT_S
    awkwardness: Floats | float = 0.0
    """Each touch's own cost."""

    @property
    def digits(self) -> int:
        return 5 * len(self.sides)

    @cached_property
    def longest_gap_s(self) -> float:
        return float(self.gap_s.max(initial=0.0, where=np.isfinite(self.gap_s)))
