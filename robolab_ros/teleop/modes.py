"""An arm's modes besides the stiff position servo: effort commands, velocity commands, and compliance."""

from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.arrival import Rest, measured_state
from robolab_ros.motion.controller import Drive
from robolab_ros.motion.executive import Executive
from robolab_ros.motion.goals import OpenGoal
from robolab_ros.motion.interfaces import Compliance, compliance_columns, effort_columns, with_columns
from robolab_ros.motion.trajectory import JointSample, Trajectory

if TYPE_CHECKING:
    from robolab_ros.teleop.controller import ArmController

CommandKind = Literal["effort", "velocity"]

COMMAND_S = 0.25
"""A command holds for this long, unless another follows."""


@dataclass
class _Command:
    values: Floats
    goal: OpenGoal
    until_s: float


class ModalDrive(Drive):
    """A stream of commands is one goal, so it pre-empts the arm's other goals, and they pre-empt it."""

    controller: "ArmController"
    goals: Executive

    def __init__(self, controller: "ArmController") -> None:
        self.controller, self._arms = controller, controller.cell.arms
        self._commands: dict[Side, _Command] = {}
        self.compliance: dict[Side, Compliance] = {}
        self._adrift: set[Side] = set()
        """The arms that need not be where their setpoints are, and must go on from where they are."""

    @property
    def commanded(self) -> list[Side]:
        """The arms that a stream of commands drives now."""
        return [side for side, command in self._commands.items() if self._is_current(command)]

    @property
    def is_in_step(self) -> bool:
        return bool(self._commands or self._adrift)

    def reset(self, measured: JointSample) -> None:
        for side in self.compliance:
            self.controller.let_press(side, False)
        self._commands, self.compliance, self._adrift = {}, {}, set()
        super().reset(measured)

    def command(self, side: Side, kind: CommandKind, values: ArrayLike) -> OpenGoal:
        """One number for each of the arm's joints, which is clamped to its limit. Raises RefusedError."""
        self.goals.require_ready(kind)
        joints, now_s = self.controller.model(side).arm.joints, self.goals.committed_s
        numbers = checked_command(values, kind, joints)
        goal = self.goals.begin("", kind, joints, Rest(joints, now_s))
        self._commands[side] = _Command(numbers, goal, now_s + COMMAND_S)
        return goal

    def end_commands(self) -> None:
        """As if they had run out."""
        for command in self._commands.values():
            command.until_s = self.goals.committed_s

    def set_compliance(self, side: Side, compliance: Compliance | None) -> None:
        """With None the arm is stiff again, and holds where it is. Raises RefusedError."""
        self.controller.let_press(side, compliance is not None)
        if compliance:
            self.compliance[side] = compliance
        elif self.compliance.pop(side, None):
            self._adrift.add(side)
            self.goals.stop_joints(self._arms[side].joints, "the arm was made stiff again")

    def setpoints(self, until_s: float) -> Trajectory | None:
        if not (self._commands or self._adrift or self.compliance):
            return self.controller.setpoints(until_s)
        for side in self._adrift:
            self.controller.go_on_from(side, *measured_state(self.goals.measure(), self._arms[side].joints))
        self._adrift, columns = set(), dict[str, float]()
        for side, command in list(self._commands.items()):
            joints = self._arms[side].joints
            if not self._is_current(command):
                del self._commands[side]
                # A goal that has pre-empted the stream has the arm now.
                if not command.goal.status.done:
                    self.controller.hold(joints)
            elif command.goal.status.kind == "velocity":
                self.controller.set_speeds(side, command.values, COMMAND_S)
            else:
                self.controller.hold(joints)
                self._adrift.add(side)
                columns.update(zip(effort_columns(joints), command.values.tolist(), strict=True))
        for side, compliance in self.compliance.items():
            columns.update(zip(compliance_columns(side), astuple(compliance), strict=True))
        setpoints = self.controller.setpoints(until_s)
        return setpoints and with_columns(setpoints, columns)

    def _is_current(self, command: _Command) -> bool:
        return not command.goal.status.done and self.goals.committed_s < command.until_s - 1e-6


def checked_command(values: ArrayLike, kind: CommandKind, joints: tuple[str, ...]) -> Floats:
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError):
        raise RefusedError(f"each {kind} is a number") from None
    if numbers.shape != (len(joints),):
        wanted = f"{len(joints)} numbers ({', '.join(joints)})"
        raise RefusedError(f"a command has one {kind} for each joint, so {wanted}, not {numbers.size}")
    if not np.isfinite(numbers).all():
        raise RefusedError(f"the {kind} command holds NaN or an infinite value")
    return numbers
