"""Steps a demo's world in real time, and owns the clock.

The clock never passes the controller's last setpoint, so a late controller slows time and changes nothing
else. A controller joins by sending an empty trajectory with a zero stamp and its session as `frame_id`;
the clock then stands until it has read the joints and begun to stream. An empty trajectory with a stamp
says that there is nothing new until then.
"""

import math
import time
import uuid
from importlib.util import find_spec

from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.heartbeats import HeartbeatTap
from robolab_ros.graph.messages import joint_state_message, read_trajectory, to_seconds, to_stamp
from robolab_ros.graph.roster import Roster
from robolab_ros.imports import load_object
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.goal_watch import GoalWatch
from robolab_ros.nodes.pacing import Pacer
from robolab_ros.nodes.tf import TfBroadcaster
from robolab_ros.physics.simulation import Simulation

_IDLE_PUBLISH_S = 0.1
# In a demo that is already running, a node that is not heard within this time is down.
_ANSWER_S = 5.0


class WorldPlugin:
    """A demo's world. Its constructor sets `simulation` and wires the demo's own topics on `node`."""

    simulation: Simulation
    is_in_lockstep = False
    """True if a node answers each joint state, which must then come once for each tick of setpoints."""

    def __init__(self, node: "PhysicsSim") -> None:
        self.node = node

    def advance(self, steps: int) -> None:
        """One tick's steps, at least one. Override to act before them and publish after them."""
        self.simulation.advance(steps)

    def close(self) -> None:
        self.simulation.close()


class PhysicsSim(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "physics_sim")
        self._session = uuid.uuid4().hex[:12]
        self._clock_out, self._state_out = self.publisher(common.CLOCK), self.publisher(common.PHYSICS_STATE)
        self._joints_out = self.publisher(common.JOINT_STATES) if demo.controller else None
        self._controller, self._horizon_s, self._silent_s, self._waiting = "", 0.0, 0.0, False
        self._published_wall_s, self._is_streamed, self._hurries = 0.0, False, False
        self._tf = TfBroadcaster(self) if find_spec("tf2_msgs") else None
        self._goal_watch = GoalWatch(self) if demo.controller else None
        self.world: WorldPlugin = load_object(demo.world.implementation)(self)
        self._pacer = Pacer(self.world.simulation.step_s, time.monotonic())
        self.publish_description()
        self._publish_state()
        if demo.controller:
            self.subscribe(common.JOINT_SETPOINTS, self._on_setpoints)
        # No listener may miss the first event, so time begins when all the nodes hear each other.
        roster = Roster(self.expected_nodes, _ANSWER_S if self.restarts else math.inf)
        self._held = HeartbeatTap(self, demo, roster) if self.expected_nodes else None
        for parameter in (common.PAUSED, common.TIME_SCALE):
            self.parameters.watch(parameter, lambda _: self._publish_state())
        self.every(demo.timing.tick_s, self._tick)

    @property
    def is_controlled(self) -> bool:
        """Whether a controller has joined this world."""
        return bool(self._controller)

    def publish_description(self) -> None:
        self.publisher(common.ROBOT_DESCRIPTION).publish(String(data=self.world.simulation.urdf))
        if self._tf:
            self._tf.describe(self.world.simulation.urdf, self.world.simulation.time_s)

    def publish_joints(self, sample: JointSample) -> None:
        """Done after every tick. A world may add samples from inside one, as at a note's onset."""
        if self._joints_out:
            self._joints_out.publish(joint_state_message(sample))

    def world_changed(self) -> None:
        """Call after replacing `world.simulation` or moving the robot by hand: the controller starts anew."""
        self._session, self._controller = uuid.uuid4().hex[:12], ""
        self._pacer.step_s = self.world.simulation.step_s
        self.publish_description()
        self._publish_state()

    def hurry(self, hurries: bool) -> None:
        """Step as soon as there are setpoints, whatever the time."""
        self._hurries = hurries

    def close(self) -> None:
        self.world.close()

    def _on_setpoints(self, message: JointTrajectory) -> None:
        session, stamp_s = message.header.frame_id, to_seconds(message.header.stamp)
        if session != self._controller:
            if not (message.points or stamp_s or self._held):
                self._horizon_s, self._silent_s = self.world.simulation.time_s, 0.0
                self._obey(session)
            return
        if message.points:
            setpoints = read_trajectory(message)
            setpoints.check(setpoints.joint_names)
            self.world.simulation.feed(setpoints)
            stamp_s = setpoints.end_s
        self._horizon_s, self._silent_s = max(self._horizon_s, stamp_s), 0.0
        self._is_streamed = True
        if self._waiting:
            self._step()

    def _tick(self) -> None:
        if self._held and self._held.read(self.demo.timing.tick_s).is_connected:
            self._held.close()
            self._held = None
        # Counted in our own ticks, so that a stall of this process is not held against the controller.
        self._silent_s += self.demo.timing.tick_s if self._waiting else 0.0
        if self._controller and self._silent_s > self.parameters[common.CONTROLLER_TIMEOUT]:
            self.get_logger().warning("motor_controller is silent, so the robot brakes and holds")
            self._obey("")
        self._step()

    def _obey(self, controller: str) -> None:
        self._controller, self._is_streamed = controller, False
        if self._goal_watch:
            self._goal_watch.abandon(controller, self.world.simulation.time_s)
        self._publish_state()

    def _step(self) -> None:
        simulation, wall_s = self.world.simulation, time.monotonic()
        held = self._held or self.parameters[common.PAUSED]
        time_scale = 0.0 if held else self.parameters[common.TIME_SCALE]
        steps = due = self._pacer.steps_due(wall_s, time_scale)
        if self._controller:
            known = max(0, int((self._horizon_s - simulation.time_s) / simulation.step_s + 1e-4))
            is_one_tick = (
                self.world.is_in_lockstep and known * simulation.step_s < self.demo.timing.tick_s + 1e-6
            )
            due = known + 1 if (self._hurries and not held) or (is_one_tick and due) else due
            steps = min(due, known)
        self._waiting = steps < due
        awaits_answer = self.world.is_in_lockstep and self._controller and self._is_streamed and not held
        if steps:
            self.world.advance(steps)
        if steps or (wall_s - self._published_wall_s > _IDLE_PUBLISH_S and not awaits_answer):
            self._published_wall_s = wall_s
            joints = self.world.simulation.joint_sample() if self._joints_out else None
            if self._tf:
                self._tf.send(self.world.simulation.time_s, joints)
            if joints:
                self.publish_joints(joints)
            self._clock_out.publish(Clock(clock=to_stamp(self.world.simulation.time_s)))
        if self._pacer.stepped(steps):
            if self._goal_watch:
                self._goal_watch.read()
            self._publish_state()

    def _publish_state(self) -> None:
        factor, overloaded = round(self._pacer.real_time_factor, 3), self._pacer.overloaded
        paused = self.parameters[common.PAUSED]
        if overloaded:
            message = f"overloaded: the simulation has slowed to {factor:.2f}× real time"
            self.set_status("warning", message, real_time_factor=factor)
        else:
            self.set_status("ok", "paused" if paused else "running", real_time_factor=factor)
        self._state_out.publish(
            common.PhysicsState(
                session=self._session,
                time_s=self.world.simulation.time_s,
                paused=paused,
                time_scale=self.parameters[common.TIME_SCALE],
                real_time_factor=factor,
                overloaded=overloaded,
                controller=self._controller,
            )
        )
