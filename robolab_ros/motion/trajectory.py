"""Joint positions over time: what planners send to a controller, and a controller to the drives."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError

_TREMOR_PER_S = 0.01
_FEW_VALUES = 200


@dataclass(eq=False, slots=True)
class Trajectory:
    """`positions[i, j]` is joint j at `times_s[i]` on the simulation clock; straight lines join the rows."""

    joint_names: tuple[str, ...]
    times_s: Floats
    positions: Floats

    @property
    def end_s(self) -> float:
        return float(self.times_s.item(-1))

    def shifted(self, by_s: float) -> "Trajectory":
        return Trajectory(self.joint_names, self.times_s + by_s, self.positions)

    def at(self, times_s: Floats) -> Floats:
        """One row for each time. The first row holds before the start, and the last after the end."""
        place = np.interp(times_s, self.times_s, np.arange(len(self.times_s)))
        before = place.astype(np.int64)
        after = np.minimum(before + 1, len(self.times_s) - 1)
        rows: Floats = self.positions[before]
        rows += (place - before)[:, None] * (self.positions[after] - rows)
        return rows

    def check(self, known_joints: Collection[str]) -> None:
        """Refuse, with the reason, a trajectory that no controller could follow."""
        # This runs at every step of an environment, where each call into NumPy counts.
        names, times_s, rows = self.joint_names, self.times_s.tolist(), self.positions
        _check_names(tuple(names), tuple(known_joints))
        if not names or not times_s:
            raise RefusedError("the trajectory has no joints or no points")
        if rows.shape != (len(times_s), len(names)):
            raise RefusedError(f"each point needs {len(names)} positions, one for each joint named")
        is_finite = rows.size < _FEW_VALUES and math.isfinite(sum(rows.ravel().tolist() + times_s))
        if not (is_finite or (np.isfinite(rows).all() and np.isfinite(times_s).all())):
            raise RefusedError("the trajectory holds NaN or an infinite value")
        for point in range(1, len(times_s)):
            if times_s[point] <= times_s[point - 1]:
                raise RefusedError(f"times must increase, and point {point} is not after the one before")


@lru_cache(maxsize=64)
def _check_names(names: tuple[str, ...], known: tuple[str, ...]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise RefusedError(f"unknown joint {unknown[0]!r}; the joints are {', '.join(known)}")
    if len(set(names)) < len(names):
        raise RefusedError(f"joint {next(name for name in names if names.count(name) > 1)!r} is named twice")


@dataclass(frozen=True, eq=False)
class JointSample:
    """Measured joints at one instant. An effort is what the joint's drive applied."""

    time_s: float
    joint_names: tuple[str, ...]
    positions: Floats
    velocities: Floats
    efforts: Floats

    def of(self, names: tuple[str, ...]) -> "JointSample":
        """Only these joints, in this order."""
        at = list(map(self.joint_names.index, names))
        return JointSample(self.time_s, names, self.positions[at], self.velocities[at], self.efforts[at])

    @property
    def real_velocities(self) -> Floats:
        """Zero for a joint that only trembles as its drive holds it."""
        return np.where(np.abs(self.velocities) > _TREMOR_PER_S, self.velocities, 0.0)
