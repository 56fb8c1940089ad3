"""The piano's motor controller: any goal in, setpoints within the hands' limits out."""

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.models.hand_dimensions import MAX_SPAN_M
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.robots.piano_hand.governor import Governor, spans_m


class PianoController:
    """A `Controller`. Without a goal, or past its end, the hands wait above the keys."""

    def __init__(self, instrument: Instrument) -> None:
        self._instrument = instrument
        self._goal: Trajectory | None = None
        self._begin(0.0, instrument.rest_positions, None)

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self._instrument.driven_joints

    def reset(self, measured: JointSample) -> None:
        if missing := [name for name in self.joint_names if name not in measured.joint_names]:
            raise RefusedError(f"the measured joints leave out {missing[0]!r}")
        columns = [measured.joint_names.index(name) for name in self.joint_names]
        self._begin(measured.time_s, measured.positions[columns], measured.velocities[columns])

    def accept(self, goal: Trajectory) -> None:
        """The first point is reached from where the hands then are. Joints left out stay there."""
        goal.check(self.joint_names)
        earlier = self._goal or Trajectory(
            self.joint_names, np.array([self._given_s]), self._governor.positions[None]
        )
        rows = np.repeat(earlier.at(goal.times_s[:1]), len(goal.times_s), axis=0)
        rows[:, [self.joint_names.index(name) for name in goal.joint_names]] = goal.positions
        if (span_m := spans_m(self._instrument, rows).max()) > MAX_SPAN_M:
            raise RefusedError(f"the goal spreads a hand over {span_m:.3f} m, and its span is {MAX_SPAN_M} m")
        first = max(0, int(np.searchsorted(earlier.times_s, self._given_s)) - 1)
        kept = slice(first, int(np.searchsorted(earlier.times_s, goal.times_s[0] - 1e-7)))
        times_s = np.concatenate([earlier.times_s[kept], goal.times_s])
        self._goal = Trajectory(self.joint_names, times_s, np.vstack([earlier.positions[kept], rows]))

    def stop(self) -> None:
        self._goal = None
        self._safe_pose = self._governor.safe_pose()

    def setpoints(self, until_s: float) -> Trajectory | None:
        steps = int((until_s - self._given_s) / STEP_S + 1e-3)
        if steps <= 0:
            return None
        times_s = self._start_s + STEP_S * np.arange(self._steps + 1, self._steps + steps + 1)
        self._steps += steps
        parts = []
        followed = int(np.searchsorted(times_s, self._goal.end_s + 1e-7)) if self._goal else 0
        if self._goal and followed:
            parts.append(self._governor.govern(self._goal.at(times_s[:followed])))
        if followed < steps:
            if self._goal:
                self.stop()
            parts.append(self._governor.govern(np.tile(self._safe_pose, (steps - followed, 1))))
        return Trajectory(self.joint_names, times_s, np.vstack(parts))

    @property
    def _given_s(self) -> float:
        return self._start_s + STEP_S * self._steps

    def _begin(self, time_s: float, positions: Floats, velocities: Floats | None) -> None:
        self._start_s, self._steps = time_s, 0
        self._governor = Governor(self._instrument, positions, velocities)
        self.stop()
