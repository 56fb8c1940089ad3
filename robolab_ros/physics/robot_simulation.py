"""The smallest Simulation: one robot on its servos."""

from collections.abc import Mapping, Sequence
from typing import Self

from robolab_ros.arrays import Floats
from robolab_ros.models.urdf import Limit
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics.engine import load_engine
from robolab_ros.physics.engine.protocol import Drive, Solver
from robolab_ros.physics.servo import Servos

STEP_S = 0.005
"""How long a step of physics is, unless a simulation is given another."""


class RobotSimulation:
    """A URDF with its root fixed, and a servo on each joint of `limits`, which starts at `positions` or 0.

    Put things around the robot with `engine.add`, before the first step.
    """

    def __init__(
        self,
        urdf: str,
        limits: Mapping[str, Limit],
        positions: Sequence[float] | None = None,
        step_s: float = STEP_S,
        self_collision: bool = False,
        engine: str = "pybullet",
        solver: Solver | None = None,
        drives: Mapping[str, Drive] | None = None,
    ) -> None:
        self.urdf, self.step_s, self.engine_name, self._steps = urdf, step_s, engine, 0
        self.engine = load_engine(engine)(step_s, solver or Solver())
        try:
            self.engine.load(urdf, self_collision)
        except BaseException:
            self.engine.close()
            raise
        start = [0.0] * len(limits) if positions is None else positions
        self.servos = Servos(self.engine, limits, start, step_s, drives)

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
        self.servos.queue.feed(setpoints)

    def advance(self, steps: int) -> None:
        self._run(self.servos.queue.take(self.time_s, steps))

    def follow(self, setpoints: Floats) -> None:
        """Take a step to each row of setpoints, in the order of `limits`, in place of any that are queued."""
        self._run(self.servos.queue.replace(setpoints))

    def joint_sample(self) -> JointSample:
        return JointSample(self.time_s, self.servos.joint_names, *self.engine.joints(), self.engine.efforts())

    def close(self) -> None:
        self.engine.close()

    def _run(self, rows: Floats) -> None:
        self.servos.run(rows)
        self._steps += len(rows) - 1
