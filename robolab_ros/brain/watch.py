"""Following a live arm: whether it is at rest, and what it did during a motion."""

import math

import numpy as np

from robolab_ros.brain.crates.rig import WATCH_AFTER_S
from robolab_ros.brain.crates.sequence import MotionSequence
from robolab_ros.brain.crates.world import CrateWorld

# The controller answers within a tick, so this much simulated silence means that it refused the goal.
_ANSWER_WITHIN_S = 10.0


def at_rest(earlier: CrateWorld, now: CrateWorld) -> bool:
    """Whether nothing has moved between two looks."""
    shifts_m = (
        math.dist(item.position_m, earlier.crates[name].position_m) for name, item in now.crates.items()
    )
    return bool(np.abs(now.pose - earlier.pose).max() < 5e-4) and max(shifts_m, default=0.0) < 5e-4


class Watch:
    """One motion, from when it is sent until everything has had time to settle.

    It serves programs that follow `arm/goal`. The brain itself follows its goal's id on `goals`.
    """

    def __init__(self, sequence: MotionSequence, sent_s: float) -> None:
        self.trace = [sequence.start]
        self._sequence, self._sent_s = sequence, sent_s
        self._start_s: float | None = None

    def claims(self, start_s: float, end_s: float, points: int) -> bool:
        """Whether a goal that the controller has taken is this motion. Any other has replaced it."""
        same = (
            points == len(self._sequence.times_s) and abs(end_s - start_s - self._sequence.duration_s) < 1e-4
        )
        if same and self._start_s is None:
            self._start_s = start_s
            return True
        return False

    def progress(self, now_s: float) -> float:
        if self._start_s is None:
            return 0.0
        return min(1.0, max(0.0, (now_s - self._start_s) / max(self._sequence.duration_s, 1e-6)))

    def unanswered(self, now_s: float) -> bool:
        return self._start_s is None and now_s > self._sent_s + _ANSWER_WITHIN_S

    def over(self, measured_s: float) -> bool:
        return (
            self._start_s is not None
            and measured_s >= self._start_s + self._sequence.duration_s + WATCH_AFTER_S
        )
