"""The only way to move a robot: goals in, setpoints out. `physics_sim` describes the handshake."""

import uuid
from importlib.util import find_spec

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from robolab_ros.graph import cdr, common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.messages import (
    raw_stamp_s,
    read_joint_state,
    read_waypoints,
    to_stamp,
    trajectory_message,
)
from robolab_ros.graph.ros_types import decode_message
from robolab_ros.imports import load_object
from robolab_ros.motion.controller import Drive
from robolab_ros.motion.executive import MAX_JOINTS, Executive, check_size
from robolab_ros.motion.goals import Ending, GoalStatus
from robolab_ros.motion.limits import JointLimits
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.goal_watch import GoalWatch


class ControllerPlugin(Drive):
    """A demo's robot. Its constructor sets `controller` and wires any other inputs on `node`."""

    def __init__(self, node: "MotorController") -> None:
        self.node = node

    def clock_limit_s(self) -> float | None:
        """Override to make the clock wait: setpoints are sent up to this time at once, and no further."""
        return None

    def after_joints(self) -> None:
        """Called each time that the joints have been measured, while the controller is ready."""


class MotorController(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "motor_controller")
        assert demo.controller is not None
        self.now_s = 0.0
        self.goals = Executive(self.measured)
        self._physics_session, self._joints = "", b""
        self._joined_s: float | None = None
        self._setpoints_out = self.publisher(common.JOINT_SETPOINTS)
        self._state_out, self._goals_out = (
            self.publisher(common.CONTROLLER_STATE),
            self.publisher(common.GOALS),
        )
        self._goal_watch = GoalWatch(self)
        self._answered: set[tuple[str, str, float]] = set()
        self.goals.listeners.append(self._announce)
        self.plugin: ControllerPlugin = load_object(demo.controller.implementation)(self)
        self.goals.take(self.plugin)
        self._begin_session()
        self.subscribe(common.ROBOT_DESCRIPTION, self._on_description)
        self.receive(common.PHYSICS_STATE, self._on_physics)
        # The joints' stamp is the clock: one wake-up a tick, and nothing to decode but eight bytes.
        self.subscribe(common.JOINT_STATES, self._on_joints, raw=True)
        self.subscribe(common.JOINT_TRAJECTORY, self._on_goal, raw=True)
        self.subscribe(common.CANCEL_GOAL, lambda message: self.goals.cancel(message.data))
        self._actions = []
        if find_spec("control_msgs"):
            from robolab_ros.nodes.action_servers import serve_actions

            self._actions = serve_actions(self, self.goals, self.measured)
        # Last, so that a client which has found this service has found the rest of the node.
        self.serve(common.STOP, self._stop)

    @property
    def ready(self) -> bool:
        return self.goals.ready

    @property
    def committed_s(self) -> float:
        """Setpoints have been sent up to here, so this is the earliest that a new goal can act."""
        return self.goals.committed_s

    def measured(self) -> JointSample:
        """The newest joint state. Raises RefusedError until `ready`."""
        self.require_ready()
        return read_joint_state(deserialize_message(self._joints, JointState))

    def require_ready(self) -> None:
        self.goals.require_ready()

    def close(self) -> None:
        self.goals.abandon(Ending("controller_restarted", "motor_controller was shut down"))

    def _begin_session(self) -> None:
        self.goals.session, self._joined_s = uuid.uuid4().hex[:12], None
        self.set_status("warning" if self._joints else "ok", "waiting for physics_sim", waiting=True)
        self._publish_state()

    def _on_description(self, message: String) -> None:
        self.goals.guard.limits = JointLimits(message.data)

    def _on_physics(self, state: common.PhysicsState) -> None:
        if state.controller == self.goals.session:
            if self._joined_s is None:
                self._joined_s, self._physics_session = state.time_s, state.session
        elif self._joined_s is not None:
            if state.session == self._physics_session:
                ending = Ending("controller_restarted", "motor_controller fell silent, and was restarted")
            else:
                ending = Ending("world_changed", "the simulation was reset")
            self._answered = self._goal_watch.results()
            self.goals.abandon(ending)
            self._begin_session()

    def _on_joints(self, data: bytes) -> None:
        before_s, self.now_s, self._joints = self.now_s, raw_stamp_s(data), data
        if self.ready:
            self.stream()
            self.plugin.after_joints()
            if self.now_s == before_s and self.plugin.clock_limit_s() is not None:
                self.keep_physics_waiting()
            self.goals.update(self.now_s)
            for server in self._actions:
                server.feed_back(self.now_s)
        elif self._joined_s is None:
            self._send(JointTrajectory())
        elif abs(self.now_s - self._joined_s) < 1e-6:
            self.goals.start(read_joint_state(deserialize_message(data, JointState)))
            self.set_status("ok", "running")
            self._publish_state()
            self.stream()

    def stream(self) -> None:
        """Send the setpoints that are due."""
        timing, limit_s = self.demo.timing, self.plugin.clock_limit_s()
        # A stamp past the last setpoint is not physics's: it never runs ahead of them.
        needed_s = min(self.now_s, self.committed_s) + timing.look_ahead_s
        needed_s, until_s = (needed_s, needed_s + timing.batch_s) if limit_s is None else (limit_s, limit_s)
        if self.committed_s >= needed_s - 1e-6:
            return
        if (setpoints := self.goals.setpoints(until_s)) is not None:
            self._send(trajectory_message(setpoints))
        elif until_s - self.committed_s >= timing.look_ahead_s / 2:
            # A shorter gap may be only the space between two rows of a motion that goes on.
            self.goals.committed_s = until_s
            self._send_nothing_until(until_s)

    def keep_physics_waiting(self) -> None:
        """It would take a long silence for the controller's death."""
        self._send_nothing_until(self.committed_s)

    def _send_nothing_until(self, time_s: float) -> None:
        nothing = JointTrajectory()
        nothing.header.stamp = to_stamp(time_s)
        self._send(nothing)

    def _send(self, message: JointTrajectory) -> None:
        message.header.frame_id = self.goals.session
        self._setpoints_out.publish(message)

    def _on_goal(self, data: bytes) -> None:
        goal_id, joints, points = cdr.trajectory_outline(data, MAX_JOINTS)
        with self.goals.answering(goal_id, "trajectory"):
            check_size(points, joints)
            message = decode_message(data, common.JOINT_TRAJECTORY.type)
        if not message.points:
            self._stop(goal_id)
            return
        with self.goals.answering(goal_id, "trajectory", message.joint_names, stamped=raw_stamp_s(data) != 0):
            self.goals.follow(goal_id, read_waypoints(message))

    def _stop(self, goal_id: str = "") -> str:
        self.goals.stop(goal_id)
        return "stopping"

    def _announce(self, status: GoalStatus) -> None:
        # While this node was silent, physics_sim may have given the result in its place.
        if (status.session, status.id, status.start_s) not in self._answered:
            self._goals_out.publish(status)

    def _publish_state(self) -> None:
        self._state_out.publish(common.ControllerState(session=self.goals.session, ready=self.ready))
