"""The buffer of a servo drive: time-stamped setpoints in, a position for every physics step out."""

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.motion.trajectory import Trajectory


class SetpointQueue:
    """Interpolates its setpoints at each step. When they run out, it brakes at `deceleration` and holds."""

    def __init__(
        self, joint_names: tuple[str, ...], positions: Floats, deceleration: Floats, step_s: float
    ) -> None:
        self.joint_names = joint_names
        self._deceleration = deceleration
        self._step_s = step_s
        self.reset(positions)

    def reset(self, positions: Floats) -> None:
        """Forget what is queued, and hold `positions`."""
        self._queued: Trajectory | None = None
        self.positions = np.array(positions, dtype=np.float64)
        self._velocities = np.zeros_like(self.positions)

    def feed(self, setpoints: Trajectory) -> None:
        """Queue `setpoints`, in place of any that are queued from their first time on."""
        setpoints.check(self.joint_names)
        times_s, rows = setpoints.times_s, setpoints.positions.copy()
        if setpoints.joint_names != self.joint_names:
            if missing := [name for name in self.joint_names if name not in setpoints.joint_names]:
                raise RefusedError(f"the setpoints leave out joint {missing[0]!r}")
            rows = rows[:, [setpoints.joint_names.index(name) for name in self.joint_names]]
        if self._queued is not None:
            kept = self._queued.times_s < times_s[0]
            times_s = np.concatenate([self._queued.times_s[kept], times_s])
            rows = np.concatenate([self._queued.positions[kept], rows])
        self._queued = Trajectory(self.joint_names, times_s, rows)

    def take(self, now_s: float, steps: int) -> Floats:
        """`steps` + 1 rows: where the joints should be now, and at the end of each of the next steps."""
        times_s = now_s + self._step_s * np.arange(1, steps + 1)
        rows = np.empty((steps + 1, len(self.joint_names)))
        rows[0] = self.positions
        covered = 0
        if (ahead := self._ahead_of(now_s)) is not None:
            covered = int(np.searchsorted(times_s, ahead.end_s + 1e-3 * self._step_s))
            rows[1 : covered + 1] = ahead.at(times_s[:covered])
        if covered:
            self._velocities = (rows[covered] - rows[covered - 1]) / self._step_s
        if covered < steps:
            rows[covered + 1 :] = rows[covered] + self._brake(steps - covered)
        self.positions = rows[-1].copy()
        return rows

    def replace(self, setpoints: Floats) -> Floats:
        """As `take`, with one row of `setpoints` for the end of each step in place of what is queued."""
        rows = np.concatenate([self.positions[None], setpoints])
        self._queued, self.positions = None, rows[-1]
        self._velocities = (rows[-1] - rows[-2]) / self._step_s
        return rows

    def _ahead_of(self, now_s: float) -> Trajectory | None:
        """The setpoints still to come, led in from the present one so that a gap is never a jump."""
        if self._queued is None:
            return None
        first = int(np.searchsorted(self._queued.times_s, now_s + 1e-3 * self._step_s))
        times_s, rows = self._queued.times_s[first:], self._queued.positions[first:]
        if not len(times_s):
            self._queued = None
            return None
        self._queued = Trajectory(self.joint_names, times_s, rows)
        return Trajectory(self.joint_names, np.append(now_s, times_s), np.vstack([self.positions, rows]))

    def _brake(self, steps: int) -> Floats:
        """How far each joint has coasted after each step."""
        lost = self._deceleration * self._step_s * np.arange(1, steps + 1)[:, None]
        velocities = np.sign(self._velocities) * np.maximum(np.abs(self._velocities) - lost, 0.0)
        self._velocities = velocities[-1]
        coasted: Floats = np.cumsum(velocities, axis=0) * self._step_s
        return coasted
