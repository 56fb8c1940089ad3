"""What setpoints say besides positions, when an arm is not to be a stiff position servo.

Each is one more column of the setpoints, named as ros2_control names a command interface: `elbow/effort`.
So a change of mode reaches physics with the very setpoint that it belongs to, and is in the recording.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

from robolab_ros.errors import RefusedError
from robolab_ros.motion.trajectory import Trajectory

_MOST = {"stiffness_n_m": 100_000, "force_limit_n": 10_000}


@dataclass(frozen=True)
class Compliance:
    """A spring pulls the tool to where it was told to be. Raises RefusedError."""

    stiffness_n_m: float
    force_limit_n: float
    """Along each axis of the tool."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value <= _MOST[name]:
                raise RefusedError(f"{name} must be above 0, and at most {_MOST[name]}, not {value:g}")


def effort_columns(joints: Sequence[str]) -> list[str]:
    return [f"{joint}/effort" for joint in joints]


def compliance_columns(side: str) -> list[str]:
    return [f"{side}/{field.name}" for field in fields(Compliance)]


def with_columns(setpoints: Trajectory, values: Mapping[str, float]) -> Trajectory:
    added = np.tile(list(values.values()), (len(setpoints.times_s), 1))
    names = (*setpoints.joint_names, *values)
    return Trajectory(names, setpoints.times_s, np.hstack([setpoints.positions, added]))


def split_columns(setpoints: Trajectory, joints: int) -> tuple[Trajectory, dict[str, float]]:
    """Undoes `with_columns`, for a robot with that many joints."""
    names, rows = setpoints.joint_names, setpoints.positions
    values = dict(zip(names[joints:], rows[-1, joints:].tolist(), strict=True))
    return Trajectory(names[:joints], setpoints.times_s, rows[:, :joints]), values
