"""Arms that are driven by torque: by effort commands, or as a spring at the tool.

Such a joint's servo is turned into its friction. It aims at rest, with no more effort than the URDF's
friction and damping give, so it can never push a light link back and forth as an explicit damper would.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from xml.etree import ElementTree

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.interfaces import Compliance, compliance_columns, effort_columns, split_columns
from robolab_ros.motion.setpoints import SetpointQueue
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics.engine.forms import urdf_vector
from robolab_ros.physics.engine.protocol import Engine, Motor
from robolab_ros.robots import ArmModel, arm_models
from robolab_ros.robots.impedance import impedance

_SMOOTHING_S = 0.05


@dataclass(frozen=True)
class Modes:
    """What the last setpoints asked for."""

    efforts: dict[Side, Floats]
    compliance: dict[Side, Compliance]
    until_s: float
    """Efforts end with their setpoints, so that an arm whose controller dies is held."""
    applied: Floats
    """In the last step, or NaN for a joint that was a servo."""
    holding: Floats
    """What the servos have added to that, smoothed."""


class TorqueDrives:
    def __init__(self, cell: Cell, engine: Engine, motors: Iterable[Motor], step_s: float) -> None:
        self._cell, self._engine, self._step_s = cell, engine, step_s
        self._servos = np.transpose([(motor.effort, motor.gain) for motor in motors])
        names = list(cell.limits)
        self._columns = {side: list(map(names.index, arm.joints)) for side, arm in cell.arms.items()}
        self._top_speeds = np.array([limit.velocity for limit in cell.limits.values()])
        self.modes: Modes | None = None
        """None while every joint is a servo."""

    def read(self, setpoints: Trajectory) -> Trajectory:
        """Takes the modes from them, and returns the positions."""
        positions, values = split_columns(setpoints, count := len(self._top_speeds))
        before = self.modes or Modes({}, {}, 0.0, np.full(count, np.nan), np.zeros(count))
        modes = replace(before, efforts={}, compliance={}, until_s=setpoints.end_s)
        for side, arm in self._cell.arms.items():
            if values.keys() >= set(names := effort_columns(arm.joints)):
                modes.efforts[side] = np.array([values[name] for name in names])
            if values.keys() >= set(names := compliance_columns(side)):
                modes.compliance[side] = Compliance(*(values[name] for name in names))
        self.modes = modes
        return positions

    def prepare(self, queue: SetpointQueue, time_s: float) -> tuple[Floats, Bools]:
        """Sets the drives for one step. Returns its two rows of setpoints, and the joints under torque."""
        modes = self.modes
        assert modes
        efforts = modes.efforts if time_s < modes.until_s - 1e-6 else {}
        (angles, speeds), most = self._engine.joints(), self._servos[0]
        is_loose = np.zeros(len(angles), bool)
        for side in (*efforts, *modes.compliance):
            is_loose[self._columns[side]] = True
        # A servo that takes over begins where the joint is, and not where it was last told to be.
        queue.go_on_from(~is_loose & ~np.isnan(modes.applied), angles, speeds)
        rows = queue.take(time_s, 1)
        wanted, drive_efforts = np.full_like(angles, np.nan), np.where(is_loose, 0.0, most)
        added = np.where(np.isnan(modes.applied), 0.0, self._engine.efforts())
        holding = modes.holding + (added - modes.holding) * self._step_s / _SMOOTHING_S
        drive_speeds = np.zeros_like(angles)
        for side, at in self._columns.items():
            if side in efforts:
                wanted[at] = efforts[side]
                drive_efforts[at] = self._dynamics[0, at] + self._dynamics[1, at] * np.abs(speeds[at])
            elif compliance := modes.compliance.get(side):
                # As on an arm with a torque sensor in each joint, the drives make up for their own friction.
                setpoint = rows[0, at], (rows[1, at] - rows[0, at]) / self._step_s
                command = impedance(
                    self._models[side], compliance, (angles[at], speeds[at]), setpoint, holding[at]
                )
                wanted[at], wrist = command.efforts, at[len(at) - len(command.wrist_speeds) :]
                drive_speeds[wrist] = command.wrist_speeds
                drive_efforts[wrist] = np.maximum(most - np.abs(wanted), 0.0)[wrist]
        # A motor at its top speed has no more to give.
        applied = np.clip(wanted, -most, most) * ~(np.sign(wanted) * speeds >= self._top_speeds)
        self._engine.set_drives(drive_efforts, np.where(is_loose, 0.0, self._servos[1]))
        self._engine.add_efforts(np.where(is_loose, applied, 0.0))
        self.modes = replace(modes, applied=applied, holding=holding) if is_loose.any() else None
        return np.where(is_loose, [angles, angles + drive_speeds * self._step_s], rows), is_loose

    @cached_property
    def _models(self) -> dict[Side, ArmModel]:
        return arm_models(self._cell)

    @cached_property
    def _dynamics(self) -> Floats:
        """Two rows: each joint's friction and its damping."""
        joints = ElementTree.fromstring(self._cell.urdf).iterfind("joint")
        found = {joint.get("name"): joint.find("dynamics") for joint in joints}
        keys = ("friction", "damping")
        return np.abs([[urdf_vector(found[name], key)[0] for name in self._cell.limits] for key in keys])
