"""The part of `motor_controller` that serves control_msgs' actions. Their rules are in motion/actions.py."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from control_msgs import action
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectoryPoint

from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.graph.messages import joint_state_message, read_waypoints, to_seconds, to_stamp
from robolab_ros.graph.network import is_kilted_or_later
from robolab_ros.motion.actions import GroupAction, error_code, read_tolerances
from robolab_ros.motion.arrival import Tolerances
from robolab_ros.motion.executive import Executive, Waypoints, check_size
from robolab_ros.motion.goals import GoalStatus, JointGroup
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.nodes.base import LabNode

_FEEDBACK_S = 0.05


class GroupServer(ABC):
    type_name: str

    def __init__(
        self, node: LabNode, goals: Executive, measured: Callable[[], JointSample], group: JointGroup
    ) -> None:
        self._node, self._goals, self._measured = node, goals, measured
        self._kind, self._action = (
            getattr(action, self.type_name),
            GroupAction(goals, group, self._on_finished),
        )
        self._handles: dict[str, tuple[Any, Future]] = {}
        self._newest_id, self._fed_back_s = "", 0.0
        self._server = ActionServer(
            node,
            self._kind,
            self._action.name,
            self._execute,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
        )

    def feed_back(self, now_s: float) -> None:
        goal = self._action.goal
        if (
            goal
            and goal.status.id in self._handles
            and not 0 <= now_s - self._fed_back_s < _FEEDBACK_S - 1e-6
        ):
            self._fed_back_s = now_s
            self._handles[goal.status.id][0].publish_feedback(self._feedback(self._measured()))

    @abstractmethod
    def _start(self, request: Any) -> str: ...

    @abstractmethod
    def _feedback(self, sample: JointSample) -> Any: ...

    @abstractmethod
    def _result(self, status: GoalStatus) -> Any: ...

    def _on_goal(self, request: Any) -> Any:
        try:
            self._newest_id = self._start(request)
        except RobolabError as error:
            self._node.refuse(self._action.name, str(error))
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _on_accepted(self, handle: Any) -> None:
        self._handles[self._newest_id] = handle, Future(executor=self._node.executor)
        handle.execute()

    def _on_cancel(self, handle: Any) -> Any:
        try:
            self._goals.cancel(self._id_of(handle))
        except RefusedError:
            return CancelResponse.REJECT
        return CancelResponse.ACCEPT

    def _on_finished(self, status: GoalStatus) -> None:
        if status.id in self._handles:
            self._handles[status.id][1].set_result((status, self._result(status)))

    async def _execute(self, handle: Any) -> Any:
        status, result = await self._handles[goal_id := self._id_of(handle)][1]
        del self._handles[goal_id]
        if handle.is_cancel_requested:
            handle.canceled()
        elif status.state == "succeeded":
            handle.succeed()
        else:
            handle.abort()
        return result

    def _id_of(self, handle: Any) -> str:
        return next((goal_id for goal_id, (each, _) in self._handles.items() if each is handle), "")


class _ArmServer(GroupServer):
    type_name = "FollowJointTrajectory"

    def _start(self, request: Any) -> str:
        tolerances = Tolerances()
        path, goal = (
            [(each.name, each.position, each.velocity) for each in given]
            for given in (request.path_tolerance, request.goal_tolerance)
        )
        try:
            tolerances = read_tolerances(
                path, goal, to_seconds(request.goal_time_tolerance), self._action.group
            )
        except RefusedError as error:
            self._node.refuse(self._action.name, f"{error}, so the default tolerances are used")

        def read() -> Waypoints:
            check_size(len(request.trajectory.points), len(request.trajectory.joint_names))
            return read_waypoints(request.trajectory)

        return self._action.follow(read, tolerances)

    def _feedback(self, sample: JointSample) -> Any:
        assert self._action.goal
        status, (desired, actual) = self._action.goal.status, self._action.progress(sample)
        feedback = self._kind.Feedback(joint_names=list(status.joints))
        feedback.header.stamp = to_stamp(sample.time_s)
        for name, (positions, velocities) in {
            "desired": desired,
            "actual": actual,
            "error": desired - actual,
        }.items():
            point = JointTrajectoryPoint(positions=positions.tolist(), velocities=velocities.tolist())
            since = to_stamp(max(0.0, sample.time_s - status.start_s))
            point.time_from_start.sec, point.time_from_start.nanosec = since.sec, since.nanosec
            setattr(feedback, name, point)
        return feedback

    def _result(self, status: GoalStatus) -> Any:
        return self._kind.Result(error_code=error_code(status), error_string=status.reason)


class _GripperServer(GroupServer):
    type_name = "GripperCommand"

    def _start(self, request: Any) -> str:
        return self._action.grip([request.command.position])

    def _feedback(self, sample: JointSample) -> Any:
        return self._kind.Feedback(**asdict(self._action.gripper_state(sample)))

    def _result(self, status: GoalStatus) -> Any:
        # When the session has ended there are no joints to report.
        with suppress(RefusedError):
            return self._kind.Result(**asdict(self._action.gripper_state(self._measured(), status.code)))
        return self._kind.Result()


class _ParallelGripperServer(GroupServer):
    type_name = "ParallelGripperCommand"

    def _start(self, request: Any) -> str:
        return self._action.grip(request.command.position, request.command.name)

    def _feedback(self, sample: JointSample) -> Any:
        return self._kind.Feedback(state=self._state(sample))

    def _result(self, status: GoalStatus) -> Any:
        with suppress(RefusedError):
            ended = self._action.gripper_state(sample := self._measured(), status.code)
            return self._kind.Result(
                state=self._state(sample), stalled=ended.stalled, reached_goal=ended.reached_goal
            )
        return self._kind.Result()

    def _state(self, sample: JointSample) -> JointState:
        joints = self._action.group.joints
        columns = [sample.joint_names.index(name) for name in joints]
        values = sample.positions[columns], sample.velocities[columns], sample.efforts[columns]
        return joint_state_message(JointSample(sample.time_s, tuple(joints), *values))


def serve_actions(node: LabNode, goals: Executive, measured: Callable[[], JointSample]) -> list[GroupServer]:
    # One name has one type, and from Kilted on ros2_controllers gives `gripper_cmd` the newer one.
    gripper = _ParallelGripperServer if is_kilted_or_later() else _GripperServer
    return [(gripper if group.closed else _ArmServer)(node, goals, measured, group) for group in goals.groups]
