"""What `motor_controller` needs from a robot's controller."""

from typing import Protocol

from robolab_ros.motion.trajectory import JointSample, Trajectory


class Controller(Protocol):
    """Turns goals into setpoints that respect the robot's limits. Times are on the simulation clock."""

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The driven joints, in the order of the setpoints' columns."""

    def reset(self, measured: JointSample) -> None:
        """Forget every goal, and brake from where the robot is, at the speed that it has."""

    def accept(self, goal: Trajectory) -> None:
        """Follow `goal`, in place of any earlier one from its first time on. Raises RefusedError."""

    def stop(self) -> None:
        """Give up the goal, brake within the limits and hold."""

    def setpoints(self, until_s: float) -> Trajectory | None:
        """The setpoints not yet given out, up to `until_s`; None when there are none."""
