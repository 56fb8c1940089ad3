"""One take's motion, cut into pieces on the simulation clock."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.piano.planning.plan import PerformancePlan
from robolab_ros.piano.playing.transit import transit

_PIECE_S = 1.0
_AHEAD_S = 4.0
# After a stall the first readings of the clock are old ones, and what is sent on their word may be too late.
_DOUBTFUL_READINGS = 5


class Stream:
    """From `from_clock_s`, carries the hands from `positions` to the plan's start, then plays it."""

    def __init__(
        self, instrument: Instrument, plan: PerformancePlan, positions: Floats, from_clock_s: float
    ) -> None:
        self._plan = plan
        self._next_s = min(plan.start_s + _PIECE_S, plan.end_s)
        first = plan.trajectory(plan.start_s, self._next_s)
        # A plan opens with the hands at rest, and a listener need not wait through that.
        resting = int(np.argmax(np.abs(first.positions - first.positions[0]).max(axis=1) > 1e-9))
        opening = slice(max(0, resting - 1), None)
        first = Trajectory(first.joint_names, first.times_s[opening], first.positions[opening])
        approach = transit(instrument, positions, first.positions[0], from_clock_s)
        # A whole number of steps, so that the physics meets the same setpoints as it does offline.
        self.offset_s = round(STEP_S * (math.ceil((approach.end_s - first.times_s[0]) / STEP_S) + 1), 6)
        # The score goes on to its end even if its last notes were dropped.
        self.until_clock_s = max(plan.end_s, *(one.note.end_s for one in plan.notes)) + self.offset_s
        self._sent_until_clock_s = from_clock_s
        self._clock_s = -math.inf
        self._sent_by_reading: deque[float] = deque(maxlen=_DOUBTFUL_READINGS)
        self._opening: Trajectory | None = Trajectory(
            first.joint_names,
            np.concatenate([approach.times_s, first.times_s + self.offset_s]),
            np.concatenate([approach.positions, first.positions]),
        )

    @property
    def sure_until_clock_s(self) -> float:
        """Up to here the motion is known to have been sent in time."""
        return self._sent_by_reading[0] if self._sent_by_reading else self._sent_until_clock_s

    def pieces_due(self, clock_s: float, clock_jump_s: float) -> Iterator[Trajectory]:
        """What to send now, given how far the clock may move between two readings."""
        ahead_s = _AHEAD_S + _DOUBTFUL_READINGS * min(clock_jump_s, 1.0)
        while self._sent_until_clock_s < clock_s + ahead_s:
            yield self.next_piece()
        if clock_s != self._clock_s:
            self._clock_s = clock_s
            self._sent_by_reading.append(self._sent_until_clock_s)

    def next_piece(self) -> Trajectory:
        if self._opening is not None:
            piece, self._opening = self._opening, None
        else:
            from_s, self._next_s = self._next_s, min(self._next_s + _PIECE_S, self._plan.end_s)
            piece = self._plan.trajectory(from_s, self._next_s).shifted(self.offset_s)
        self._sent_until_clock_s = math.inf if self._next_s >= self._plan.end_s else piece.end_s
        return piece
