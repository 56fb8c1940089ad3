"""Servo drives: motors that follow time-stamped setpoints within the URDF's limits."""

from collections.abc import Mapping, Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.urdf import Limit
from robolab_ros.motion.setpoints import SetpointQueue
from robolab_ros.physics.engine.protocol import Drive, Engine

# The share of a position error that a drive takes out in one step. The velocity is fed forward whole.
_POSITION_GAIN = 0.2
# With no setpoints left, a drive comes to rest from its top speed in this time.
_BRAKING_S = 0.2


class Servos:
    """The drives of one robot's joints, in the order of `limits`. They start out holding `positions`."""

    def __init__(
        self,
        engine: Engine,
        limits: Mapping[str, Limit],
        positions: Sequence[float] | Floats,
        step_s: float,
        special: Mapping[str, Drive] | None = None,
    ) -> None:
        self.joint_names, self._engine, self._step_s = tuple(limits), engine, step_s
        drives = {name: Drive(limit.effort, _POSITION_GAIN, limit.velocity) for name, limit in limits.items()}
        engine.add_drives(drives | dict(special or {}))
        self._lower = np.array([limit.lower for limit in limits.values()])
        self._upper = np.array([limit.upper for limit in limits.values()])
        self._top_speeds = np.array([limit.velocity for limit in limits.values()])
        self._least_speeds = -self._top_speeds
        self.queue = SetpointQueue(self.joint_names, self._lower, self._top_speeds / _BRAKING_S, step_s)
        self.place(positions)

    @property
    def setpoint(self) -> Floats:
        """Where the drives are now told to be. A jaw that squeezes is short of its setpoint."""
        return np.clip(self.queue.positions, self._lower, self._upper)

    def place(self, positions: Sequence[float] | Floats) -> None:
        """Put the joints at `positions`, at rest. For setting a world up, never for moving in one."""
        self._engine.place_joints(dict(zip(self.joint_names, map(float, positions), strict=True)))
        self.queue.reset(np.array(positions, dtype=np.float64))

    def run(self, rows: Floats) -> None:
        """Step the whole world, with the drives going from each row of setpoints to the next."""
        rows = np.minimum(np.maximum(rows, self._lower), self._upper)
        speeds = (rows[1:] - rows[:-1]) / self._step_s
        speeds = np.minimum(np.maximum(speeds, self._least_speeds), self._top_speeds)
        self._engine.follow(rows[:-1], speeds)
