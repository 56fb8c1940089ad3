"""The buffer of a servo drive: time-stamped setpoints in, a position for every physics step out."""

from functools import lru_cache

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.errors import RefusedError
from robolab_ros.motion.trajectory import Trajectory

_FEW_ROWS = 12
# Times are rounded to a millionth of a step, so that one tick is like the next.
_PARTS = 1_000_000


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
        self._before = self.positions
        """The setpoint of the step before, which gives the speed to brake from."""

    def go_on_from(self, joints: Bools, positions: Floats, velocities: Floats) -> None:
        """For those of the joints that something else has moved."""
        self.positions = np.where(joints, positions, self.positions)
        self._before = np.where(joints, positions - velocities * self._step_s, self._before)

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
        if (rows := self._take_few(now_s, steps)) is not None:
            return rows
        times_s = now_s + self._step_s * np.arange(1, steps + 1)
        rows = np.empty((steps + 1, len(self.joint_names)))
        rows[0] = self.positions
        covered = 0
        if (ahead := self._ahead_of(now_s)) is not None:
            covered = int(np.searchsorted(times_s, ahead.end_s + 1e-3 * self._step_s))
            rows[1 : covered + 1] = ahead.at(times_s[:covered])
        if covered < steps:
            before = rows[covered - 1] if covered else self._before
            rows[covered + 1 :] = rows[covered] + self._brake(rows[covered] - before, steps - covered)
        if steps:
            self._before, self.positions = rows[-2:].copy()
        return rows

    def replace(self, setpoints: Floats) -> Floats:
        """As `take`, with one row of `setpoints` for the end of each step in place of what is queued."""
        rows = np.concatenate([self.positions[None], setpoints])
        self._queued, self._before, self.positions = None, rows[-2], rows[-1]
        return rows

    def _take_few(self, now_s: float, steps: int) -> Floats | None:
        """`take` as one product, for a controller that sends a few rows at the same times in every tick."""
        if (queued := self._queued) is None or len(queued.times_s) > _FEW_ROWS or not steps:
            return None
        parts_per_s = _PARTS / self._step_s
        ahead = tuple([round((time_s - now_s) * parts_per_s) for time_s in queued.times_s.tolist()])
        if ahead[0] <= 0 or ahead[-1] < steps * _PARTS:
            return None
        weights, used = _weights(ahead, steps)
        rows: Floats = weights.dot(np.concatenate((self.positions[None], queued.positions)))
        left = used < len(ahead)
        self._queued = (
            Trajectory(self.joint_names, queued.times_s[used:], queued.positions[used:]) if left else None
        )
        self._before, self.positions = rows[-2], rows[-1]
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

    def _brake(self, stride: Floats, steps: int) -> Floats:
        """How far each joint has coasted after each step, when the last step took it `stride`."""
        lost = self._deceleration * self._step_s**2 * np.arange(1, steps + 1)[:, None]
        coasted: Floats = np.cumsum(np.sign(stride) * np.maximum(np.abs(stride) - lost, 0.0), axis=0)
        return coasted


@lru_cache(maxsize=64)
def _weights(ahead: tuple[int, ...], steps: int) -> tuple[Floats, int]:
    """How each step blends the present setpoint with those that far ahead, and how many it uses up."""
    blends = Trajectory((), np.array((0, *ahead)) / _PARTS, np.eye(len(ahead) + 1))
    return blends.at(np.arange(steps + 1.0)), sum(each <= steps * _PARTS for each in ahead)
