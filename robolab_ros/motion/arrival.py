"""Judges: they decide from the measured joints, and from nothing else, how a goal has ended."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.motion.goals import Ending, JointGroup
from robolab_ros.motion.limits import JointLimits
from robolab_ros.motion.trajectory import JointSample, Trajectory

ARRIVED_RAD, ARRIVED_M = 0.002, 0.0005
STOPPED_PER_S = 0.01
STALL_S = 0.5
"""Joints that stand still for this long are getting no farther."""

_STIR = 2e-4
_NO_PROGRESS_S = 5.0
_AT_REST_S = 0.1


@dataclass(frozen=True)
class Tolerances:
    """By joint: (position, velocity). None leaves the default, and infinity checks nothing."""

    path: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)
    goal: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)
    goal_time_s: float = math.inf
    """How long after the last point the joints may arrive."""


def measured_state(sample: JointSample, names: Sequence[str]) -> Floats:
    """Two rows: positions and velocities. A joint that is not measured is NaN, and never arrives."""
    table = np.full((2, len(sample.joint_names) + 1), np.nan)
    table[0, :-1], table[1, :-1] = sample.positions, sample.velocities
    return table.take(_columns(tuple(sample.joint_names), tuple(names)), axis=1)


@lru_cache(maxsize=64)
def _columns(measured: tuple[str, ...], names: tuple[str, ...]) -> list[int]:
    return [measured.index(name) if name in measured else -1 for name in names]


def desired_state(path: Trajectory, time_s: float) -> Floats:
    """Two rows: positions and velocities."""
    half_s = 0.005
    before, now, after = path.at(np.array([time_s - half_s, time_s, time_s + half_s]))
    return np.array([now, (after - before) / (2 * half_s)])


class Stillness:
    """Goes by positions, because the measured velocity of a joint that presses on something trembles."""

    def __init__(self, stir: float = _STIR) -> None:
        self._stir, self._since_s = stir, 0.0
        self._anchor: Sequence[float] | Floats = ()

    def seconds(self, time_s: float, positions: Sequence[float] | Floats) -> float:
        """For how long they have stood still, of those given so far."""
        if not len(self._anchor) or any(
            abs(now - then) > self._stir for now, then in zip(positions, self._anchor, strict=True)
        ):
            self._anchor, self._since_s = positions, time_s
        return time_s - self._since_s + 1e-9


class _JointsStill:
    """A gripper of `groups` is still when its gap is: a load may go on swaying between its fingers."""

    def __init__(self, names: Sequence[str], groups: Sequence[JointGroup]) -> None:
        self._names, self._watched, self._stillness = names, np.eye(len(names)), Stillness()
        for group in groups:
            if len(fingers := np.flatnonzero(widening := _widening(names, [group]))):
                self._watched[fingers] = widening / len(fingers)

    def seconds(self, sample: JointSample) -> float:
        positions = measured_state(sample, self._names)[0]
        positions[np.isnan(positions)] = 0.0
        return self._stillness.seconds(sample.time_s, (self._watched @ positions).tolist())


class Rest:
    """The judge of a stop."""

    def __init__(self, names: Sequence[str], start_s: float, groups: Sequence[JointGroup] = ()) -> None:
        self._stillness, self._give_up_s = _JointsStill(names, groups), start_s + 6 * _NO_PROGRESS_S

    def __call__(self, sample: JointSample) -> Ending | None:
        if self._stillness.seconds(sample) >= _AT_REST_S:
            return Ending("arrived", "the robot is at rest")
        return Ending("not_reached", "the robot is still moving") if sample.time_s > self._give_up_s else None


class Arrival:
    """The judge of a trajectory. `path` is what was asked for, before any limit was applied to it.

    A robot that is late, as when the goal is faster than its limits, has as long as it keeps getting nearer.
    `obstacle` says what the controller knows to be in the way.
    """

    def __init__(
        self,
        path: Trajectory,
        limits: JointLimits,
        groups: Sequence[JointGroup] = (),
        tolerances: Tolerances | None = None,
        obstacle: Callable[[Sequence[str]], str] | None = None,
    ) -> None:
        names, given = path.joint_names, tolerances or Tolerances()
        self.path = path
        self._limits, self._obstacle, self._late_s = limits, obstacle, path.end_s + given.goal_time_s
        arrived = [ARRIVED_M if name in limits.prismatic else ARRIVED_RAD for name in names]
        self._at_goal = _table(names, given.goal, np.array([arrived, [STOPPED_PER_S] * len(names)]))
        self._on_path = _table(names, given.path, np.full((2, len(names)), np.inf))
        self._widening = _widening(names, groups)
        self._stillness = _JointsStill(names, groups)
        lower, upper, speed = limits.of(names)
        self._strokes_s = np.where(np.isfinite(upper - lower), upper - lower, 0.0) / speed
        self._least, self._nearer_s = np.full(len(names), np.inf), path.end_s

    @property
    def watches_path(self) -> bool:
        return bool(np.isfinite(self._on_path).any())

    def __call__(self, sample: JointSample) -> Ending | None:
        state, now_s = measured_state(sample, self.path.joint_names), sample.time_s
        if now_s < self.path.end_s - 1e-6:
            return self._along(state, now_s)
        errors = state - [self.path.positions[-1], np.zeros(len(state[0]))]
        outside = ~(np.abs(errors) <= self._at_goal)
        if (np.abs(errors[0]) < self._least - _STIR).any():
            self._least, self._nearer_s = np.minimum(self._least, np.abs(errors[0])), now_s
        # Fingers that squeeze something stand still until their setpoint has come back out to them.
        unwinding_s = self._strokes_s[outside[0] & (errors[0] * self._widening < 0)].max(initial=0.0)
        stuck = self._stillness.seconds(sample) >= STALL_S + unwinding_s
        stuck = stuck or now_s - self._nearer_s > _NO_PROGRESS_S + unwinding_s
        if not outside[0].any() and (stuck or not outside[1].any()):
            return Ending("arrived", "the joints are at the goal")
        if stuck:
            return self._short(errors[0], outside[0])
        if now_s > self._late_s:
            miss = self._miss(errors, self._at_goal)
            return Ending("not_reached", f"the time allowed is over, and {miss}")
        return None

    def _along(self, state: Floats, now_s: float) -> Ending | None:
        errors = state - desired_state(self.path, now_s)
        if (np.abs(errors) > self._on_path).any():
            return Ending("off_path", f"on the way, {self._miss(errors, self._on_path)}")
        return None

    def _short(self, errors: Floats, outside: Bools) -> Ending:
        names, target = self.path.joint_names, self.path.positions[-1]
        lower, upper, _ = self._limits.of(names)
        # A gripper that is wider than it was told to be has something between its fingers.
        wider = errors + target - np.clip(target, lower, upper)
        gripping = wider * self._widening > self._at_goal[0]
        if not (outside & ~gripping).any():
            return Ending("stalled", "the gripper has closed on something")
        column = int(np.where(gripping, 0.0, np.abs(errors) / self._at_goal[0]).argmax())
        name, unit = names[column], self._unit(names[column])
        if np.isnan(errors[column]):
            return Ending("not_reached", f"{name} is not in joint_states")
        cause = (self._obstacle and self._obstacle(names)) or "something is in its way"
        if not lower[column] <= target[column] <= upper[column]:
            cause = f"its limits are {lower[column]:g} and {upper[column]:g} {unit}"
        return Ending(
            "not_reached", f"{name} stopped {abs(errors[column]):.3g} {unit} from {target[column]:g}: {cause}"
        )

    def _miss(self, errors: Floats, allowed: Floats) -> str:
        row, column = divmod(int((np.abs(errors) / allowed).argmax()), errors.shape[1])
        name = self.path.joint_names[column]
        unit = self._unit(name) + ("", "/s")[row]
        error, most = abs(errors[row, column]), allowed[row, column]
        return f"{name} is {error:.3g} {unit} off, with a tolerance of {most:.3g}"

    def _unit(self, name: str) -> str:
        return "m" if name in self._limits.prismatic else "rad"


class Passing(Arrival):
    """For a robot that leaves its last point at once: one of the two samples around the end must be there."""

    _ending = Ending("not_reached", "")

    def __call__(self, sample: JointSample) -> Ending | None:
        state, end_s = measured_state(sample, self.path.joint_names), self.path.end_s
        errors = state[:1] - self.path.positions[-1]
        # Drives that are still moving trail their setpoints.
        allowed = 5 * self._at_goal[:1] + (0.02 + abs(sample.time_s - end_s)) * np.abs(state[1])
        if (np.abs(errors) <= allowed).all():
            self._ending = Ending("arrived", "the joints reached the goal")
        elif sample.time_s <= end_s + 1e-6 or self._ending.code != "arrived":
            self._ending = Ending("not_reached", f"at the end, {self._miss(errors, allowed)}")
        return self._ending if sample.time_s >= end_s - 1e-6 else self._along(state, sample.time_s)


def _widening(names: Sequence[str], groups: Sequence[JointGroup]) -> Floats:
    """For each joint: 1 or -1, the way in which it opens its gripper; 0 if it is no finger."""
    travel = {
        name: opened - closed
        for group in groups
        if group.closed
        for name, closed, opened in zip(group.joints, group.closed, group.opened, strict=True)
    }
    signs: Floats = np.sign([travel.get(name, 0.0) for name in names])
    return signs


def _table(
    names: Sequence[str], given: Mapping[str, tuple[float | None, float | None]], defaults: Floats
) -> Floats:
    values = np.array([given.get(name, (None, None)) for name in names], dtype=np.float64).T
    return np.where(np.isnan(values), defaults, values)
