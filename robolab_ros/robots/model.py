"""The robot seam: all that a controller or a planner may ask about an arm."""

from abc import abstractmethod
from typing import Literal, Protocol

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models.cell import Cell, MountedArm
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose

MARGIN_M = 0.005
"""What goals and routes keep clear."""

Reason = Literal["", "reach", "orientation", "joint_limit", "table", "itself", "other_arm", "object"]
"""What keeps an arm from a pose."""

_JERK_PER_ACCELERATION_1_S = 25.0


class ArmModel(Protocol):
    """One arm of a cell, in the world frame.

    `angles` are its n joints from the base out, in radians (metres for one that slides), and `rows` are N × n
    of those. `other` is the same for the cell's other arm, or None to leave that arm out. The fingers count
    as filling their whole travel, because a gripper that squeezes something is not where it was told to be.
    """

    side: Side
    arm: MountedArm
    scale: float
    """Its size against the built-in arms'."""
    lower: Floats
    upper: Floats
    speed: Floats
    acceleration: Floats
    jerk: Floats
    levers_m: Floats
    """For each joint, a bound on how far any point of the arm moves for one unit of it."""
    turn_weight_m: float
    """The distance that counts the same as a radian, when a pose cannot be met."""

    def _describe(self, cell: Cell, side: Side) -> None:
        self.side, self.arm, self.scale = side, cell.arms[side], cell.scale
        limits = [cell.limits[name] for name in self.arm.joints]
        self.lower, self.upper, self.speed = np.array([(at.lower, at.upper, at.velocity) for at in limits]).T
        self.acceleration = np.array(self.arm.accelerations)
        self.jerk = _JERK_PER_ACCELERATION_1_S * self.acceleration

    @abstractmethod
    def tool_frames(self, rows: Floats) -> tuple[Floats, Floats]:
        """The tool frame's positions, N × 3, and rotations, N × 3 × 3."""

    @abstractmethod
    def jacobian(self, angles: Floats) -> tuple[Floats, Floats, Floats]:
        """The tool frame's position and rotation, and J, 6 × n: (velocity, spin) = J · joint speeds."""

    @abstractmethod
    def inverse(self, pose: Pose, near: Floats, attempt: int = 0) -> Floats:
        """Rows within the limits that hold `pose` or come close to it; `pose_errors_m` tells which.

        Collisions are not considered. A later attempt gives other rows, or none if there are no more.
        """

    @abstractmethod
    def nearest(self, target: Pose, near: Floats, anywhere: bool = True) -> tuple[Pose, Reason]:
        """`target` and "", or else the nearest pose that the arm and the table allow, and why.

        Unless `anywhere`, it need only look in the configuration of `near`, which is quicker.
        """

    @abstractmethod
    def obstacle(self, rows: Floats, other: Floats | None, margin_m: float, leaving: bool = False) -> Reason:
        """What comes within `margin_m` of the arm in any row: "table", "itself", "other_arm" or "".

        `other` has one row, or as many as `rows`. With `leaving`, what is that near in the first row already
        counts only if it gets nearer.
        """

    @abstractmethod
    def is_clear(self, rows: Floats, other: Floats | None, margin_m: float) -> Bools:
        """For each row, whether everything is farther off than `margin_m`."""

    @abstractmethod
    def distances(
        self, angles: Floats, other: Floats | None, within_m: float
    ) -> tuple[Floats, Floats, float]:
        """The G gaps under `within_m`, their derivatives by the joints, G × n, and the gap to the other arm.

        The last may be the gap to the arm's own links where that is less, and need not be exact past
        `within_m`.
        """

    @abstractmethod
    def balls(self, rows: Floats) -> tuple[Floats, Floats]:
        """K spheres that cover the surface of the moving links: centres, N × K × 3, and radii."""

    def freedom(self, angles: Floats) -> Floats:
        """For each joint, 1, or less where a singularity is near that would make it spin."""
        return np.ones(len(angles))

    def tool_pose(self, angles: Floats) -> Pose:
        position_m, rotation, _ = self.jacobian(angles)
        return Pose.from_matrix(position_m, rotation)

    def pose_errors_m(self, rows: Floats, pose: Pose) -> Floats:
        """For each row, √(distance² + (turn_weight_m × the turn's chord)²) from the tool to `pose`."""
        positions_m, rotations = self.tool_frames(rows)
        chords = ((rotations - pose.rotation) ** 2).sum(axis=(1, 2)) / 2
        errors_m: Floats = np.sqrt(
            ((positions_m - pose.position_m) ** 2).sum(axis=1) + self.turn_weight_m**2 * chords
        )
        return errors_m
