"""The crate arm's controller: a spring and a damper on each joint, and no goal that leaves the room."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import ARM_JOINTS, CLOSED_BELOW_RAD, JOINTS, arm_robot
from robolab_ros.motion.controller import Drive
from robolab_ros.motion.goals import JointGroup
from robolab_ros.motion.spring import Spring, SpringController
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.robots.crate_arm.collision import Obstacles

STEP_S = 1 / 240
MAX_GOAL_S = 600.0
MAX_GOAL_TRAVEL_RAD = 600.0

# The arm's joints share one critically damped spring: they lag alike, so the gripper keeps its pitch.
# The jaws are overdamped, since a jaw that rang would let go of its crate.
_ARM = Spring(stiffness=400.0, damping=40.0, max_acceleration=8.0)
_JAW = Spring(stiffness=400.0, damping=50.0, max_acceleration=20.0)
SPRINGS = dict(zip(JOINTS, (_ARM, _ARM, _ARM, Spring(400.0, 40.0, 16.0), _JAW, _JAW), strict=True))

_OPEN_RAD = arm_robot().limits()["left_finger"].upper
_GROUPS = (
    JointGroup("arm", ARM_JOINTS),
    JointGroup("gripper", JOINTS[4:], closed=(0.0, 0.0), opened=(_OPEN_RAD, -_OPEN_RAD)),
)

_JOG_AXES = (*JOINTS[:4], "gripper")
_JOG_SPEEDS_RAD_S = np.array([0.7, 0.4, 0.5, 0.8, 0.8, -0.8])
JOG_S = 0.3
# A joint this far behind its setpoint is pushing against something.
_BLOCKED_RAD = 0.15


class CrateArmController(SpringController):
    def __init__(self, on_accept: Callable[[Trajectory], None] = lambda goal: None) -> None:
        self._room, self._on_accept = Obstacles(), on_accept
        super().__init__(arm_robot().limits(), SPRINGS, STEP_S, [group.joints for group in _GROUPS])

    def reset(self, measured: JointSample) -> None:
        # Jaws that a crate holds apart must go on squeezing, which they would not at their measured angle.
        is_jaw = np.isin(measured.joint_names, JOINTS[4:])
        closed = is_jaw & (np.abs(measured.positions) < CLOSED_BELOW_RAD)
        positions, velocities = np.where(closed, 0.0, [measured.positions, measured.velocities])
        super().reset(replace(measured, positions=positions, velocities=velocities))

    def accept(self, goal: Trajectory) -> None:
        spliced = self._spliced(goal)
        path = np.vstack([self._positions, spliced.positions])
        if spliced.end_s - self._time_s > MAX_GOAL_S:
            raise RefusedError(f"the trajectory ends more than {MAX_GOAL_S:.0f} s from now")
        if np.abs(np.diff(path, axis=0)).max(axis=1).sum() > MAX_GOAL_TRAVEL_RAD:
            raise RefusedError(
                f"the trajectory turns the joints through more than {MAX_GOAL_TRAVEL_RAD:.0f} rad"
            )
        # An arm that already touches the floor must be free to leave it.
        stuck = self._room.first_hit(path[:1], 0.0)
        if hit := self._room.first_hit(path[-1:] if stuck else path, 0.0):
            raise RefusedError(hit)
        self._take(goal, spliced)
        self._on_accept(goal)

    def jog(self, rates: Mapping[str, float], measured: JointSample) -> None:
        """Move each axis at its rate, from -1 to 1, for a moment. So the arm stops when jogs stop coming."""
        for axis, rate in rates.items():
            if axis not in _JOG_AXES:
                raise RefusedError(f"unknown axis {axis[:40]!r}; the axes are {', '.join(_JOG_AXES)}")
            if not -1 <= rate <= 1:
                raise RefusedError(f"the rate of {axis} must be from -1 to 1, not {rate:g}")
        speeds = _JOG_SPEEDS_RAD_S * [rates.get(axis, 0.0) for axis in (*_JOG_AXES, "gripper")]
        behind = self._positions - measured.positions[[measured.joint_names.index(name) for name in JOINTS]]
        if (blocked := behind * np.sign(speeds) > _BLOCKED_RAD).any():
            raise RefusedError(f"the {JOINTS[blocked.argmax()]} joint is blocked")
        target = self._goal.at(np.array([self._time_s]))
        self.accept(Trajectory(JOINTS, np.array([self._time_s + JOG_S]), target + speeds * JOG_S))


class CrateArmDrive(Drive):
    """The arm and its gripper take goals side by side."""

    controller: CrateArmController
    groups = _GROUPS
    lag_s = _ARM.damping / _ARM.stiffness

    def hold(self, joints: Sequence[str]) -> None:
        self.controller.hold(joints)
