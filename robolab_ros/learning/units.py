"""LeRobot's files name no unit, so it is inferred from the least and greatest values that they hold."""

import math
from typing import Any

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.tasks.motors import Motors, Units

EARLIER_TYPES = {
    "so100_follower": "so_follower",
    "so101_follower": "so_follower",
    "bi_so100_follower": "bi_so_follower",
}
"""What LeRobot called them while -100 to 100 was its default."""

_MOST_RADIANS, _SERVO_TICKS = 2 * math.tau, 4095


def are_radians(ends: Floats) -> bool:
    return bool(np.abs(ends).max(initial=0) <= _MOST_RADIANS)


def units_of(motors: Motors, ends: Floats, robot_type: str | None, is_ours: bool) -> Units:
    """`ends` has rows of least and greatest values: the two of the states, and then any of the actions.

    A real servo reads whole ticks, so the states show what the ticks were divided by.
    """
    if are_radians(ends):
        return "radians"
    ends = ends[:, [not motor.is_gripper for motor in motors.motors]]
    farthest, measured = np.abs(ends).max(axis=0), ends[:2]
    # Degrees count from the middle of a range, which may lie between two ticks.
    if is_ours or farthest.max() > 100 or _are_whole(measured * _SERVO_TICKS / 180).all():
        return "degrees"
    ticks = (measured[..., None] + 100) / 200 * np.arange(_SERVO_TICKS // 4, _SERVO_TICKS + 1)
    signs = (
        # Rounded numbers would fit some number of ticks too.
        _are_whole(ticks).all(axis=0).any(axis=1).all() and not _are_whole(100 * measured).all(),
        # At rest the arm is folded against two end stops.
        farthest.max() == 100 or (farthest > 98).sum() > 1,
        robot_type in EARLIER_TYPES,
    )
    return "normalized" if any(signs) else "degrees"


def _are_whole(values: Floats) -> Any:
    """To the precision of the float32 that they came from."""
    return np.abs(values - values.round()) < 5e-4
