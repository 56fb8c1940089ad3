"""Poses in other frames. A quaternion is x, y, z, w."""

from robolab_ros.arrays import Vector3
from robolab_ros.models.scene import Quaternion
from robolab_ros.physics.engine.bullet import bullet

UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)


def compose(
    parent: tuple[Vector3, Quaternion], position_m: Vector3, orientation: Quaternion = UPRIGHT
) -> tuple[Vector3, Quaternion]:
    """A pose that is given in the frame `parent`, in the frame that `parent` is given in."""
    at_m, turn = bullet.multiplyTransforms(*parent, position_m, orientation)
    return at_m, turn


def relative(
    frame: tuple[Vector3, Quaternion], position_m: Vector3, orientation: Quaternion = UPRIGHT
) -> tuple[Vector3, Quaternion]:
    """A pose as `frame` sees it: the inverse of `compose`."""
    return compose(bullet.invertTransform(*frame), position_m, orientation)


def euler_rad(orientation: Quaternion) -> Vector3:
    """Roll, pitch and yaw, as URDF has them."""
    angles_rad: Vector3 = bullet.getEulerFromQuaternion(orientation)
    return angles_rad


def from_euler(rpy_rad: Vector3) -> Quaternion:
    orientation: Quaternion = bullet.getQuaternionFromEuler(rpy_rad)
    return orientation
