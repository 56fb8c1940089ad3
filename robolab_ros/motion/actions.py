"""The rules of control_msgs' trajectory and gripper actions, as ros2_controllers has them, with no ROS.

They are those of its joint_trajectory_controller with `allow_partial_joints_goal`, and of its gripper
controller with `allow_stalling`.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.motion.arrival import Arrival, Tolerances, desired_state, measured_state
from robolab_ros.motion.executive import Executive, GoalRefusedError, Waypoints
from robolab_ros.motion.goals import GoalCode, GoalStatus, JointGroup, OpenGoal, new_goal_id
from robolab_ros.motion.trajectory import JointSample, Trajectory

JointTolerance = tuple[str, float, float]
"""A joint's name, and the tolerances of its position and its velocity."""

_ERROR_CODES: dict[GoalCode, int] = {
    "arrived": 0,
    "stalled": 0,
    "cancelled": 0,
    "off_path": -4,
    "not_reached": -5,
}
_INVALID_GOAL = -1
_AT_REST_PER_S = float(np.finfo(np.float32).eps)


def read_tolerances(
    path: Iterable[JointTolerance], goal: Iterable[JointTolerance], goal_time_s: float, group: JointGroup
) -> Tolerances:
    """0 leaves the default and -1 checks nothing. Raises RefusedError for any other that is not positive."""

    def value(given: float) -> float | None:
        if not (given >= 0 or math.isclose(given, -1)):
            raise RefusedError(f"a tolerance is positive, 0 or -1, not {given:g}")
        return math.inf if given < 0 else given or None

    def table(rows: Iterable[JointTolerance]) -> dict[str, tuple[float | None, float | None]]:
        found = {name: (value(position), value(velocity)) for name, position, velocity in rows}
        if strangers := found.keys() - group.joints:
            raise RefusedError(
                f"a tolerance names {min(strangers)[:60]!r}, which is no joint of {group.name}"
            )
        return found

    return Tolerances(table(path), table(goal), value(goal_time_s) or math.inf)


def error_code(result: GoalStatus) -> int:
    """A goal that is pre-empted, stopped or lost is an INVALID_GOAL. One that is cancelled has no error."""
    return _ERROR_CODES.get(result.code, _INVALID_GOAL)


@dataclass(frozen=True)
class GripperState:
    position: float
    effort: float
    stalled: bool
    reached_goal: bool


class GroupAction:
    """The action of one arm or gripper. `finished` gets each of its goals that has ended."""

    def __init__(self, goals: Executive, group: JointGroup, finished: Callable[[GoalStatus], object]) -> None:
        self.group, self._goals, self._finished = group, goals, finished
        self.name = f"{group.name}_controller/{'gripper_cmd' if group.closed else 'follow_joint_trajectory'}"
        self.goal: OpenGoal | None = None
        """The newest, while it is open."""
        goals.listeners.append(self._on_status)

    def follow(self, read: Callable[[], Waypoints], tolerances: Tolerances) -> str:
        """Returns the goal's id. Raises RefusedError, for which the action rejects the goal."""
        with self._goals.answering(goal_id := new_goal_id(self.group.name), "trajectory", self.group.joints):
            waypoints = read()
            if strangers := set(waypoints.path.joint_names) - set(self.group.joints):
                raise self._stranger(min(strangers))
            if waypoints.velocities is not None and (np.abs(waypoints.velocities[-1]) > _AT_REST_PER_S).any():
                raise RefusedError("the last point's velocities must be zero")
            self.goal = self._goals.follow(goal_id, waypoints, tolerances)
        return goal_id

    def grip(self, positions: Sequence[float], names: Sequence[str] = ()) -> str:
        """One position, of the named joint or else the first. The others go as far along their travel."""
        joints = self.group.joints
        with self._goals.answering(goal_id := new_goal_id(self.group.name), "gripper", joints):
            if len(positions) != 1 or len(names) > 1:
                raise RefusedError("a gripper's command has one position, for one joint")
            if names and names[0] not in joints:
                raise self._stranger(names[0])
            if not math.isfinite(positions[0]):
                raise RefusedError(f"a gripper's position must be a number, not {positions[0]}")
            closed, travel = np.array(self.group.closed), np.subtract(self.group.opened, self.group.closed)
            lead = joints.index(names[0]) if names else 0
            row = closed + travel * (positions[0] - closed[lead]) / travel[lead]
            path = Trajectory(self.group.joints, np.zeros(1), row[None])
            self.goal = self._goals.follow(goal_id, Waypoints(path), kind="gripper")
        return goal_id

    def progress(self, sample: JointSample) -> tuple[Floats, Floats]:
        """The open goal's desired and measured state: each is positions, then velocities."""
        assert self.goal and isinstance(self.goal.judge, Arrival)
        path = self.goal.judge.path
        return desired_state(path, sample.time_s), measured_state(sample, path.joint_names)

    def gripper_state(self, sample: JointSample, code: GoalCode = "") -> GripperState:
        column = sample.joint_names.index(self.group.joints[0])
        position, effort = float(sample.positions[column]), float(sample.efforts[column])
        return GripperState(position, abs(effort), code in ("stalled", "not_reached"), code == "arrived")

    def _stranger(self, name: str) -> GoalRefusedError:
        joints = ", ".join(self.group.joints)
        return GoalRefusedError(
            "invalid_joints", f"{name[:60]!r} is no joint of {self.group.name}; its joints are {joints}"
        )

    def _on_status(self, status: GoalStatus) -> None:
        if self.goal and status.done and status is self.goal.status:
            goal, self.goal = self.goal, None
            if status.code in ("off_path", "not_reached"):
                self._goals.hold(goal)
            self._finished(status)
