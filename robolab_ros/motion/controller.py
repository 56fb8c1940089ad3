"""What `motor_controller` needs from a robot's controller."""

from collections.abc import Sequence
from typing import Any, Protocol

from robolab_ros.motion.goals import JointGroup
from robolab_ros.motion.trajectory import JointSample, Trajectory


class Controller(Protocol):
    """Turns goals into setpoints. Times are on the simulation clock."""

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


class Drive:
    """A controller, and what `motor_controller` must know of its robot. The defaults suit any controller."""

    controller: Controller
    goals: Any
    """The Executive that has taken it."""
    groups: tuple[JointGroup, ...] = ()
    """The arms and grippers, if a goal for one leaves the others running. With none, all joints are one."""
    holds_last_point = True
    """False for a robot that goes to a rest pose when its goal is over."""
    keeps_limits = False
    """True if the controller itself holds its setpoints to the URDF's limits. They then pass unchecked."""
    lag_s = 0.0
    """How far the setpoints trail a moving goal. A spline is handed over this much early."""

    def __init__(self, controller: Controller | None = None) -> None:
        if controller:
            self.controller = controller

    @property
    def is_in_step(self) -> bool:
        """True while its setpoints answer what is measured, and so must not be given out ahead of time."""
        return False

    def reset(self, measured: JointSample) -> None:
        """At the start of each session. The sample has every joint of the world, driven or not."""
        self.controller.reset(measured)

    def stop(self) -> None:
        self.controller.stop()

    def hold(self, joints: Sequence[str]) -> None:
        """Brake these joints, which are whole groups. Override it so that the other groups carry on."""
        self.stop()

    def obstacle(self, joints: Sequence[str]) -> str:
        """In words, what keeps these joints from their goal, if the controller knows."""
        return ""

    def setpoints(self, until_s: float) -> Trajectory | None:
        return self.controller.setpoints(until_s)
