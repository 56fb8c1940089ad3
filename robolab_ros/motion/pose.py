"""A gripper's pose, and the rotation algebra of the control loop, for which SciPy's is ten times too slow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import RefusedError
from robolab_ros.models.scene import Quaternion

DOWN: Quaternion = (1.0, 0.0, 0.0, 0.0)
"""The gripper points at the table, and its fingers close along the world's x."""

FARTHEST_M = 1000.0


@dataclass(frozen=True)
class Pose:
    """The tool frame in the world frame."""

    position_m: Vector3
    orientation: Quaternion = DOWN
    """x, y, z, w. Any length but zero will do."""

    def __post_init__(self) -> None:
        if len(self.position_m) != 3 or len(self.orientation) != 4:
            raise RefusedError("a pose needs a position of 3 numbers and a quaternion of 4")
        if not all(map(math.isfinite, (*self.position_m, *self.orientation))):
            raise RefusedError("the pose holds NaN or an infinite value")
        if math.hypot(*self.position_m) > FARTHEST_M:
            raise RefusedError(f"the position is over {FARTHEST_M:.0f} m away; positions are in metres")
        if not 1e-6 < math.hypot(*self.orientation) < 1e6:
            raise RefusedError("the orientation is not a rotation: its quaternion needs a length near 1")

    @classmethod
    def from_matrix(cls, position_m: Floats | Sequence[float], rotation: Floats) -> "Pose":
        x, y, z = map(float, position_m)
        return cls((x, y, z), _quaternion(rotation))

    @cached_property
    def rotation(self) -> Floats:
        """The columns are the tool's axes."""
        return _matrix(self.orientation)

    def moved(self, by_m: Floats | Vector3 = (0, 0, 0), turn_rad: Floats | Vector3 = (0, 0, 0)) -> "Pose":
        """Shifted, and turned on the spot by a rotation vector; both along the world's axes."""
        x, y, z = np.add(self.position_m, by_m, dtype=float).tolist()
        if not any(turn_rad):
            return Pose((x, y, z), self.orientation)
        return Pose.from_matrix((x, y, z), rotation_matrix(turn_rad) @ self.rotation)

    def distance_to(self, other: "Pose") -> tuple[float, float]:
        """In metres and in radians."""
        turn_rad = rotation_vector(other.rotation @ self.rotation.T)
        return math.dist(self.position_m, other.position_m), math.hypot(*turn_rad)

    def is_near(self, other: "Pose", within_m: float, within_rad: float) -> bool:
        distance_m, angle_rad = self.distance_to(other)
        return distance_m <= within_m and angle_rad <= within_rad


def rotation_matrix(turn_rad: Floats | Vector3) -> Floats:
    (x, y, z), angle_rad = map(float, turn_rad), math.hypot(*turn_rad)
    scale = math.sin(angle_rad / 2) / (angle_rad or 1.0)
    return _matrix((scale * x, scale * y, scale * z, math.cos(angle_rad / 2)))


def _matrix(orientation: Quaternion) -> Floats:
    x, y, z, w = orientation
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
        ]
    )


def rotation_vector(rotation: Floats) -> Floats:
    """The axis times the angle, which is at most half a turn."""
    *axis, w = _quaternion(rotation)
    sine = math.hypot(*axis)
    scale = math.copysign(2 * math.atan2(sine, abs(w)), w) / sine if sine else 0.0
    return np.array([scale * part for part in axis])


def _quaternion(rotation: Floats) -> Quaternion:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    # Each row is the quaternion times one of its own parts. The longest is the best conditioned.
    rows = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    x, y, z, w = rows[max(range(4), key=lambda part: rows[part][part])]
    length = math.hypot(x, y, z, w)
    return x / length, y / length, z / length, w / length
