"""The position and velocity limits of a URDF, held for any controller."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.motion.trajectory import JointSample, Trajectory

# A URDF's numbers are rounded, and a controller that keeps to the exact ones must be left untouched.
_SLACK = 1e-6
_CATCH_UP_STEP_S = 0.002
_FREE = (-math.inf, math.inf, math.inf)


class JointLimits:
    """A joint that the URDF does not have, or gives no limit, is free."""

    def __init__(self, urdf: str = "<robot/>") -> None:
        try:
            joints = ElementTree.fromstring(urdf).findall("joint")
            self._limits = {joint.get("name", ""): _read_limit(joint) for joint in joints}
        except (ElementTree.ParseError, ValueError) as error:
            raise InputError(f"robot_description is not a URDF: {error}") from None
        self.prismatic = {joint.get("name", "") for joint in joints if joint.get("type") == "prismatic"}
        self._tables: dict[tuple[str, ...], Floats] = {}

    def of(self, names: tuple[str, ...]) -> Floats:
        """Three rows, with a column for each name: lower limit, upper limit and top speed."""
        if names not in self._tables:
            self._tables = {names: np.array([self._limits.get(name, _FREE) for name in names]).T.copy()}
        return self._tables[names]

    def clamped(self, goal: Trajectory) -> Trajectory:
        lower, upper, _ = self.of(goal.joint_names)
        within = np.clip(goal.positions, lower, upper)
        far = np.abs(within - goal.positions) > _SLACK
        return replace(goal, positions=np.where(far, within, goal.positions))


def _read_limit(joint: ElementTree.Element) -> tuple[float, float, float]:
    if (limit := joint.find("limit")) is None:
        return _FREE
    lower, upper, speed = (float(limit.get(name, 0)) for name in ("lower", "upper", "velocity"))
    # Exporters write zeros for a limit that nobody filled in.
    ranged = joint.get("type") != "continuous" and lower < upper
    return *((lower, upper) if ranged else _FREE[:2]), speed if speed > 0 else math.inf


class SetpointGuard:
    """The last check before the drives. Setpoints within the limits pass unchanged.

    Others become q[k] = clip(clip(wanted[k], lower, upper), q[k-1] ± top speed · dt).
    """

    def __init__(self) -> None:
        self.limits = JointLimits()
        self.reset(JointSample(0.0, (), *np.empty((3, 0))))

    def reset(self, measured: JointSample) -> None:
        self.behind: Trajectory | None = None
        """What the controller last asked for, while the setpoints have not caught up with it."""
        self._found = dict(zip(measured.joint_names, measured.positions.tolist(), strict=True))
        self._is_running = False
        self._last: Trajectory | None = None
        self._before: Trajectory | None = None

    def state(self, names: Sequence[str]) -> Floats:
        """Two rows: the last setpoint, and its velocity."""
        positions, velocities = self._found, {}
        if last := self._last:
            positions = positions | dict(zip(last.joint_names, last.positions[-1].tolist(), strict=True))
            earlier, row = (last, -2) if len(last.times_s) > 1 else (self._before, -1)
            if earlier and self._is_running and earlier.joint_names == last.joint_names:
                step_s = max(last.end_s - earlier.times_s[row], 1e-9)
                speeds = (last.positions[-1] - earlier.positions[row]) / step_s
                velocities = dict(zip(last.joint_names, speeds.tolist(), strict=True))
        return np.array([[each.get(name, 0.0) for name in names] for each in (positions, velocities)])

    def is_current(self, time_s: float) -> bool:
        """Whether the last setpoint is for that time. A controller with no goal may give none."""
        return self._last is not None and time_s <= self._last.end_s + 1e-9

    def note(self, sent: Trajectory) -> None:
        self._before, self._last, self._is_running = self._last, sent, True

    def passed(
        self, wanted: Trajectory | None, from_s: float, until_s: float, measure: Callable[[], JointSample]
    ) -> Trajectory | None:
        """The setpoints to send after those that reach to `from_s`."""
        if wanted is None and self.behind is not None:
            times_s = np.arange(from_s + _CATCH_UP_STEP_S, until_s + 1e-9, _CATCH_UP_STEP_S)
            wanted = replace(self.behind, times_s=times_s, positions=self.behind.at(times_s))
        if wanted is None or not len(wanted.times_s):
            self._is_running = False
            return None
        names, times_s = wanted.joint_names, wanted.times_s
        last = self._last
        start = last.positions[-1] if last and last.joint_names == names else self.state(names)[0]
        if not self.is_current(from_s):
            # With no setpoints the drives brake by themselves, so a joint may lie anywhere up to where it is.
            sample = measure()
            measured = dict(zip(sample.joint_names, sample.positions.tolist(), strict=True))
            there = np.array([measured.get(name, at) for name, at in zip(names, start, strict=True)])
            start = np.clip(wanted.positions[0], np.minimum(start, there), np.maximum(start, there))
        rows, steps_s = np.concatenate((start[None], wanted.positions)), times_s.copy()
        steps_s[0] -= from_s
        steps_s[1:] -= times_s[:-1]
        limits = self.limits.of(names)
        reaches = np.maximum(steps_s, 1e-9)[:, None] * limits[2]
        within = np.minimum(np.maximum(wanted.positions, limits[0]), limits[1])
        excess = np.maximum(np.abs(rows[1:] - rows[:-1]) - 1.001 * reaches, np.abs(within - wanted.positions))
        self.behind = None
        if np.count_nonzero(excess > _SLACK):
            for index, reach in enumerate(reaches):
                rows[index + 1] = np.clip(within[index], rows[index] - reach, rows[index] + reach)
            if (rows[-1] != within[-1]).any():
                self.behind = Trajectory(names, times_s[-1:], within[-1:])
            wanted = Trajectory(names, times_s, rows[1:])
        self.note(wanted)
        return wanted
