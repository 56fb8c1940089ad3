"""What `physics_sim` needs from a simulated world."""

from typing import Protocol

from robolab_ros.motion.trajectory import JointSample, Trajectory


class Simulation(Protocol):
    """A world that steps at a fixed rate, with servo drives that follow time-stamped setpoints."""

    @property
    def urdf(self) -> str:
        """The description of everything in `joint_sample`."""

    @property
    def step_s(self) -> float: ...

    @property
    def time_s(self) -> float: ...

    def feed(self, setpoints: Trajectory) -> None:
        """Queue setpoints for every driven joint. When they run out, the robot brakes and holds."""

    def advance(self, steps: int) -> None: ...

    def joint_sample(self) -> JointSample: ...

    def close(self) -> None: ...
