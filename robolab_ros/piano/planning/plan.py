"""What the planner decided: a hand, a finger and times for each note, and the motion that plays them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.instrument import STEP_S
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.piano.score.notes import Note

Departure = Literal["", "hand", "finger", "pin"]


@dataclass(frozen=True)
class PlannedNote:
    """A dropped note has no hand, finger or link, and keeps its written times."""

    note: Note
    hand: str | None
    finger: int | None
    """1 is the thumb and 5 the little finger."""
    link: str | None
    onset_s: float
    release_s: float
    status: Literal["played", "shortened", "dropped"]
    reason: str
    """Why the note is dropped, shortened, moved in time or not fingered as asked; otherwise empty."""
    departs: Departure = ""
    """What could not be kept: the hand of its staff or track, its written finger, or its pin."""


@dataclass(frozen=True, eq=False)
class PerformancePlan:
    """On the score's time axis. The hands hover at `start_s` and at `end_s`."""

    notes: tuple[PlannedNote, ...]
    """One for each note of the score, in its order."""
    start_s: float
    end_s: float
    joint_names: tuple[str, ...]
    _rows: Callable[[int, int], Floats] = field(repr=False)

    def trajectory(self, from_s: float, to_s: float) -> Trajectory:
        """The steps that cover this stretch. They are worked out on demand, so memory stays flat."""
        first = math.floor(from_s / STEP_S + 1e-3)
        last = max(first, math.ceil(to_s / STEP_S - 1e-3))
        return Trajectory(
            self.joint_names, STEP_S * np.arange(first, last + 1, dtype=np.float64), self._rows(first, last)
        )
