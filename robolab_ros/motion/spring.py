"""A controller that pulls each joint towards its keyframes with a spring and a damper."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.urdf import Limit
from robolab_ros.motion.trajectory import JointSample, Trajectory

_AT_REST = 1e-7


@dataclass(frozen=True)
class Spring:
    """acceleration = stiffness · (target − position) − damping · velocity, up to `max_acceleration`."""

    stiffness: float
    damping: float
    max_acceleration: float

    @property
    def damping_ratio(self) -> float:
        return self.damping / (2 * math.sqrt(self.stiffness))


class SpringController:
    """A Controller. A goal may name only some of the joints: the others keep their present target."""

    def __init__(self, limits: Mapping[str, Limit], springs: Mapping[str, Spring], step_s: float) -> None:
        self._names = tuple(limits)
        self._joints = [(limit, springs[name]) for name, limit in limits.items()]
        self._lower = np.array([limit.lower for limit in limits.values()])
        self._upper = np.array([limit.upper for limit in limits.values()])
        self._step_s = step_s
        zeros = np.zeros(len(limits))
        self.reset(JointSample(0.0, self._names, zeros, zeros, zeros))

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self._names

    def reset(self, measured: JointSample) -> None:
        columns = [measured.joint_names.index(name) for name in self._names]
        self._time_s = measured.time_s
        self._positions = np.clip(measured.positions[columns], self._lower, self._upper)
        top_speeds = np.array([limit.velocity for limit, _ in self._joints])
        self._velocities = np.clip(measured.real_velocities[columns], -top_speeds, top_speeds)
        self.stop()

    def accept(self, goal: Trajectory) -> None:
        self._goal = self._spliced(goal)

    def stop(self) -> None:
        # Each joint's target becomes the nearest point at which its spring rests without turning back.
        lead_s = np.array([spring.damping / spring.stiffness / 2 for _, spring in self._joints])
        limit = np.array([spring.max_acceleration for _, spring in self._joints])
        speeds = np.abs(self._velocities)
        self._hold(self._positions + self._velocities * (lead_s + speeds / (2 * limit)))

    def setpoints(self, until_s: float) -> Trajectory | None:
        steps = math.floor((until_s - self._time_s) / self._step_s + 1e-6)
        if steps <= 0:
            return None
        times_s = self._time_s + self._step_s * np.arange(steps + 1)
        targets = np.clip(self._goal.at(times_s), self._lower, self._upper)
        rows = np.array([self._follow(joint, column) for joint, column in enumerate(targets.T.tolist())]).T
        self._time_s = float(times_s[-1])
        return Trajectory(self._names, times_s[1:], rows)

    def _hold(self, positions: Floats) -> None:
        self._goal = Trajectory(self._names, np.array([self._time_s]), np.array([positions]))

    def _spliced(self, goal: Trajectory) -> Trajectory:
        """`goal` for every joint, led in from the present. Points that are already past are left out."""
        goal.check(self._names)
        now = np.array([self._time_s])
        times_s = np.append(now, goal.times_s[goal.times_s > self._time_s + 1e-9])
        rows = np.repeat(self._goal.at(now), len(times_s), axis=0)
        columns = [self._names.index(name) for name in goal.joint_names]
        first = 0 if goal.times_s[0] <= self._time_s + 1e-9 else 1
        rows[first:, columns] = goal.at(times_s[first:])
        return Trajectory(self._names, times_s, np.clip(rows, self._lower, self._upper))

    def _follow(self, joint: int, targets: list[float]) -> list[float]:
        """Integrate one joint. Plain floats are several times faster than arrays this small."""
        limit, spring = self._joints[joint]
        position, velocity = float(self._positions[joint]), float(self._velocities[joint])
        step_s, most = self._step_s, spring.max_acceleration
        pull, lower, upper = spring.stiffness / spring.damping, limit.lower, limit.upper
        if abs(velocity) < _AT_REST and max(targets) - _AT_REST < position < min(targets) + _AT_REST:
            self._velocities[joint] = 0.0
            return [position] * (len(targets) - 1)
        previous, positions, gentle = targets[0], [], most / pull**2
        for target in targets[1:]:
            # The spring, written as the velocity that it asks for. That is capped at one from which the
            # joint can still stop, since a spring whose acceleration saturates would overshoot.
            error = target - position
            wanted = pull * error
            if abs(error) > gentle or abs(wanted) > limit.velocity:
                cap = min(limit.velocity, math.sqrt(most * abs(error)) + abs(target - previous) / step_s)
                wanted = max(-cap, min(cap, wanted))
            if wanted * wanted > most * (room := upper - position if wanted > 0 else position - lower):
                wanted = math.copysign(math.sqrt(most * room), wanted)
            acceleration = spring.damping * (wanted - velocity)
            velocity += (
                acceleration if abs(acceleration) < most else math.copysign(most, acceleration)
            ) * step_s
            position += velocity * step_s
            if not lower <= position <= upper:
                position, velocity = max(lower, min(upper, position)), 0.0
            positions.append(position)
            previous = target
        self._positions[joint], self._velocities[joint] = position, velocity
        return positions
