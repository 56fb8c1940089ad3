"""The smallest Simulation: one robot on its servos."""

from collections.abc import Mapping, Sequence
from typing import Self

from robolab_ros.models.urdf import Limit
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics.engine import Engine
from robolab_ros.physics.servo import Servos

STEP_S = 0.005
"""The period of physics, and of the setpoints that it follows."""


class RobotSimulation:
    """A URDF with its root fixed, and a servo on each joint of `limits`, which starts at `positions` or 0.

    Subclass it to put things around the robot, with `engine.add`.
    """

    def __init__(
        self,
        urdf: str,
        limits: Mapping[str, Limit],
        positions: Sequence[float] | None = None,
        step_s: float = STEP_S,
        self_collision: bool = False,
    ) -> None:
        self.urdf, self.step_s, self._steps = urdf, step_s, 0
        self.engine = Engine(step_s, solver_iterations=80)
        try:
            self.body = self.engine.load(urdf, self_collision=self_collision)
        except BaseException:
            self.engine.close()
            raise
        start = [0.0] * len(limits) if positions is None else positions
        self.servos = Servos(self.engine, self.body, limits, start, step_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def time_s(self) -> float:
        return self._steps * self.step_s

    def set_clock(self, time_s: float) -> None:
        """For a simulation that takes another's place, where time must not go back."""
        self._steps = round(time_s / self.step_s)

    def feed(self, setpoints: Trajectory) -> None:
        self.servos.feed(setpoints)

    def advance(self, steps: int) -> None:
        self.servos.run(self.time_s, steps)
        self._steps += steps

    def joint_sample(self) -> JointSample:
        return self.servos.sample(self.time_s)

    def close(self) -> None:
        self.engine.close()
