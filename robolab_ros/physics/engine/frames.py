"""Poses in other frames, as plain tuples. A quaternion is x, y, z, w."""

import math

from robolab_ros.arrays import Vector3
from robolab_ros.models.scene import Quaternion

ORIGIN: Vector3 = (0.0, 0.0, 0.0)
UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)


def compose(
    parent: tuple[Vector3, Quaternion], position_m: Vector3, orientation: Quaternion = UPRIGHT
) -> tuple[Vector3, Quaternion]:
    """A pose that is given in the frame `parent`, in the frame that `parent` is given in."""
    (x_m, y_m, z_m), turn = parent
    dx_m, dy_m, dz_m, _ = _product(_product(turn, (*position_m, 0.0)), _inverse(turn))
    return (x_m + dx_m, y_m + dy_m, z_m + dz_m), _product(turn, orientation)


def relative(
    frame: tuple[Vector3, Quaternion], position_m: Vector3, orientation: Quaternion = UPRIGHT
) -> tuple[Vector3, Quaternion]:
    """A pose as `frame` sees it: the inverse of `compose`."""
    x_m, y_m, z_m = (at_m - from_m for at_m, from_m in zip(position_m, frame[0], strict=True))
    return compose((ORIGIN, _inverse(frame[1])), (x_m, y_m, z_m), orientation)


def euler_rad(orientation: Quaternion) -> Vector3:
    """Roll, pitch and yaw, as URDF has them. This form stays exact at a pitch of 90°."""
    x, y, z, w = orientation
    mean, half_difference = math.atan2(z + x, w - y), math.atan2(z - x, w + y)
    pitch = 2 * math.atan2(math.hypot(w + y, z - x), math.hypot(w - y, z + x)) - math.pi / 2
    roll, yaw = (math.remainder(mean + sign * half_difference, math.tau) for sign in (-1, 1))
    return roll, pitch, yaw


def from_euler(rpy_rad: Vector3) -> Quaternion:
    (cr, sr), (cp, sp), (cy, sy) = ((math.cos(angle / 2), math.sin(angle / 2)) for angle in rpy_rad)
    return _product(_product((0.0, 0.0, sy, cy), (0.0, sp, 0.0, cp)), (sr, 0.0, 0.0, cr))


def _product(first: Quaternion, second: Quaternion) -> Quaternion:
    (a, b, c, d), (x, y, z, w) = first, second
    return (
        d * x + a * w + b * z - c * y,
        d * y + b * w + c * x - a * z,
        d * z + c * w + a * y - b * x,
        d * w - a * x - b * y - c * z,
    )


def _inverse(turn: Quaternion) -> Quaternion:
    return -turn[0], -turn[1], -turn[2], turn[3]
