"""The smallest Simulation: one robot on its servos."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models.urdf import Limit
from robolab_ros.motion.setpoints import SetpointQueue
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics.engine import load_engine
from robolab_ros.physics.engine.protocol import Motor, Solver

if TYPE_CHECKING:
    from robolab_ros.physics.servos import ImperfectServos

STEP_S = 0.005
"""How long a step of physics is, unless a simulation is given another."""

# The share of a position error that a drive takes out in one step. The velocity is fed forward whole.
_POSITION_GAIN = 0.2
# With no setpoints left, a drive comes to rest from its top speed in this time.
_BRAKING_S = 0.2
_BOUNDS = ("lower", "upper", "velocity")


class RobotSimulation:
    """A URDF with its root fixed, and a servo on each joint of `limits`, which starts at `positions` or 0.

    Put things around the robot with `engine.add`, before the first step.
    """

    _servos: "ImperfectServos | None" = None

    def __init__(
        self,
        urdf: str,
        limits: Mapping[str, Limit],
        positions: Sequence[float] | None = None,
        step_s: float = STEP_S,
        self_collision: bool = False,
        engine: str = "pybullet",
        solver: Solver | None = None,
        drives: Mapping[str, Motor] | None = None,
    ) -> None:
        self._urdf, self.step_s, self.engine_name, self._steps = urdf, step_s, engine, 0
        self.engine = load_engine(engine)(step_s, solver or Solver())
        try:
            self.engine.load(urdf, self_collision)
        except BaseException:
            self.engine.close()
            raise
        usual = {name: Motor(limit.effort, _POSITION_GAIN, limit.velocity) for name, limit in limits.items()}
        self._motors = usual | dict(drives or {})
        self.engine.add_drives(self._motors)
        self._joint_names = tuple(limits)
        self._bounds = np.array([[getattr(each, key) for each in limits.values()] for key in _BOUNDS], float)
        self._queue = SetpointQueue(self._joint_names, self._bounds[0], self._bounds[2] / _BRAKING_S, step_s)
        self.place_joints([0.0] * len(limits) if positions is None else positions)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def urdf(self) -> str:
        return self._urdf

    @property
    def time_s(self) -> float:
        return self._steps * self.step_s

    @property
    def setpoint(self) -> Floats:
        """Where the drives are now told to be. A jaw that squeezes is short of its setpoint."""
        return np.clip(self._queue.positions, self._bounds[0], self._bounds[1])

    def place_joints(self, positions: Sequence[float] | Floats) -> None:
        """Put the joints there, at rest. For setting a world up, never for moving in one."""
        self.engine.place_joints(dict(zip(self._joint_names, map(float, positions), strict=True)))
        self._queue.reset(np.array(positions, dtype=np.float64))
        self._forget()

    def set_clock(self, time_s: float) -> None:
        """For a simulation that takes another's place, where time must not go back."""
        self._steps = round(time_s / self.step_s)

    def feed(self, setpoints: Trajectory) -> None:
        self._queue.feed(setpoints)

    def advance(self, steps: int) -> None:
        self._run(self._queue.take(self.time_s, steps))

    def follow(self, setpoints: Floats) -> None:
        """Take a step to each row of setpoints, in the order of `limits`, in place of any that are queued."""
        self._run(self._queue.replace(setpoints))

    def joint_sample(self) -> JointSample:
        return JointSample(self.time_s, self._joint_names, *self.engine.joints(), self.engine.efforts())

    def close(self) -> None:
        self.engine.close()

    def _run(self, rows: Floats, as_given: Bools | bool = False) -> None:
        """`as_given` marks the joints that are under torque, where no servo lags."""
        if self._servos:
            rows = np.where(as_given, rows, self._servos.follow(rows, self.step_s))
        self.engine.follow(rows, self._bounds)
        self._steps += len(rows) - 1
        self._forget()

    def _forget(self) -> None:
        """Something has moved: a subclass drops what it has measured."""
