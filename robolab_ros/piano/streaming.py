"""One take's motion, cut into pieces on the simulation clock."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.instrument import Instrument
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.piano.planner import Plan
from robolab_ros.piano.transit import transit

_PIECE_S = 1.0
_ROW_S = 0.002


class Stream:
    """From `from_clock_s`, carries the hands from `positions` to the plan's start, then plays it."""

    def __init__(self, instrument: Instrument, plan: Plan, positions: Floats, from_clock_s: float) -> None:
        self._plan = plan
        self._next_s = min(plan.start_s + _PIECE_S, plan.end_s)
        first = plan.trajectory(plan.start_s, self._next_s)
        approach = transit(instrument, positions, first.positions[0], from_clock_s)
        # A whole number of steps, so that the physics meets the same setpoints as it does offline.
        self.offset_s = round(_ROW_S * (math.ceil((approach.end_s - first.times_s[0]) / _ROW_S) + 1), 6)
        self.until_clock_s = plan.end_s + self.offset_s
        self.sent_until_clock_s = from_clock_s
        self._opening: Trajectory | None = Trajectory(
            first.joint_names,
            np.concatenate([approach.times_s, first.times_s + self.offset_s]),
            np.concatenate([approach.positions, first.positions]),
        )

    @property
    def exhausted(self) -> bool:
        return self._opening is None and self._next_s >= self._plan.end_s

    def next_piece(self) -> Trajectory:
        if self._opening is not None:
            piece, self._opening = self._opening, None
        else:
            from_s, self._next_s = self._next_s, min(self._next_s + _PIECE_S, self._plan.end_s)
            piece = self._plan.trajectory(from_s, self._next_s).shifted(self.offset_s)
        self.sent_until_clock_s = piece.end_s
        return piece
