"""The only way to move a robot: goals in, setpoints out. `physics_sim` describes the handshake."""

import uuid

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from robolab_ros.errors import RefusedError
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.messages import (
    raw_stamp_s,
    read_joint_state,
    read_trajectory,
    to_stamp,
    trajectory_message,
)
from robolab_ros.imports import load_object
from robolab_ros.motion.controller import Controller
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.nodes.base import LabNode


class ControllerPlugin:
    """A demo's robot. Its constructor sets `controller` and wires any other inputs on `node`."""

    controller: Controller

    def __init__(self, node: "MotorController") -> None:
        self.node = node

    def reset(self, measured: JointSample) -> None:
        """At the start of each session. The sample has every joint of the world, driven or not."""
        self.controller.reset(measured)

    def stop(self) -> None:
        self.controller.stop()

    def setpoints(self, until_s: float) -> Trajectory | None:
        return self.controller.setpoints(until_s)


class MotorController(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "motor_controller")
        assert demo.controller is not None
        self.ready = False
        self.now_s = 0.0
        self.committed_s = 0.0
        """Setpoints have been sent up to here, so this is the earliest that a new goal can act."""
        self._session, self._stops, self._joints = "", 0, b""
        self._joined_s: float | None = None
        self._setpoints_out = self.publisher(common.JOINT_SETPOINTS)
        self._state_out = self.publisher(common.CONTROLLER_STATE)
        self.plugin: ControllerPlugin = load_object(demo.controller.implementation)(self)
        self._begin_session()
        self.subscribe(common.PHYSICS_STATE, self._on_physics)
        # The joints' stamp is the clock: one wake-up a tick, and nothing to decode but eight bytes.
        self.subscribe(common.JOINT_STATES, self._on_joints, raw=True)
        self.subscribe(common.JOINT_TRAJECTORY, self._on_goal)
        self.serve(common.STOP, self._stop)

    def measured(self) -> JointSample:
        """The newest joint state. Raises RefusedError until `ready`."""
        self.require_ready()
        return read_joint_state(deserialize_message(self._joints, JointState))

    def require_ready(self) -> None:
        if not self.ready:
            raise RefusedError("motor_controller is still waiting for physics_sim")

    def _begin_session(self) -> None:
        self._session, self._joined_s, self.ready = uuid.uuid4().hex[:12], None, False
        self.set_status("warning" if self._joints else "ok", "waiting for physics_sim", waiting=True)
        self._publish_state()

    def _on_physics(self, state: Fields) -> None:
        if state["controller"] == self._session:
            if self._joined_s is None:
                self._joined_s = state["time_s"]
        elif self._joined_s is not None:
            self._begin_session()

    def _on_joints(self, data: bytes) -> None:
        self.now_s, self._joints = raw_stamp_s(data), data
        if self.ready:
            self._stream()
        elif self._joined_s is None:
            self._send(JointTrajectory())
        elif abs(self.now_s - self._joined_s) < 1e-6:
            self.plugin.reset(read_joint_state(deserialize_message(data, JointState)))
            self.ready, self.committed_s = True, self.now_s
            self.set_status("ok", "running")
            self._publish_state()
            self._stream()

    def _stream(self) -> None:
        timing = self.demo.timing
        # A stamp past the last setpoint is not physics's: it never runs ahead of them.
        needed_s = min(self.now_s, self.committed_s) + timing.look_ahead_s
        if self.committed_s >= needed_s - 1e-6:
            return
        until_s = needed_s + timing.batch_s
        if (setpoints := self.plugin.setpoints(until_s)) is not None:
            self.committed_s = setpoints.end_s
            self._send(trajectory_message(setpoints))
        elif until_s - self.committed_s >= timing.look_ahead_s / 2:
            # A shorter gap may be only the space between two rows of a motion that goes on.
            self.committed_s, nothing = until_s, JointTrajectory()
            nothing.header.stamp = to_stamp(until_s)
            self._send(nothing)

    def _send(self, message: JointTrajectory) -> None:
        message.header.frame_id = self._session
        self._setpoints_out.publish(message)

    def _on_goal(self, message: JointTrajectory) -> None:
        if not message.points:
            self._stop()
            return
        self.require_ready()
        goal = read_trajectory(message, now_s=self.committed_s)
        goal.check(self.plugin.controller.joint_names)
        self.plugin.controller.accept(goal)

    def _stop(self) -> str:
        if self.ready:
            self.plugin.stop()
        self._stops += 1
        self._publish_state()
        return "stopping"

    def _publish_state(self) -> None:
        self._state_out.publish({"session": self._session, "ready": self.ready, "stops": self._stops})
