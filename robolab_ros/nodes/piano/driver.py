"""The planner's topics and service to the controller and the clock."""

from collections.abc import Mapping

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter as RosParameter
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, UInt8
from trajectory_msgs.msg import JointTrajectory

from robolab_ros.errors import RobolabError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.messages import read_joint_state, to_seconds, trajectory_message
from robolab_ros.graph.specs import NEWEST
from robolab_ros.graph.taps import Tap
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.nodes.base import LabNode
from robolab_ros.piano.playing.goal_driver import GoalDriver
from robolab_ros.piano.playing.messages import PianoPlan


class GraphDriver(GoalDriver):
    def __init__(self, node: LabNode) -> None:
        super().__init__()
        self.joints: JointState | None = None
        self.physics: Fields | None = None
        self.controller: Fields | None = None
        self._node, self._own_stops = node, 0
        # The joints' stamp is the clock, and only the newest is of use.
        self._joints_in = Tap(node, common.JOINT_STATES, NEWEST)
        self._plan_out, self._keys_out = map(node.publisher, (piano_topics.PLAN, piano_topics.KEYBOARD))
        self._goals_out = node.publisher(common.JOINT_TRAJECTORY)
        self._clock_client = node.create_client(SetParameters, "physics_sim/set_parameters")

    @property
    def cut_off(self) -> bool:
        """The nodes are there, but not matched with this one: at first, or after it has stalled for long."""
        return not self.missing and not self._goals_out.listeners

    def clock_s(self) -> float:
        self.joints = next(self._joints_in.messages(), self.joints)
        return to_seconds(self.joints.header.stamp) if self.joints else 0.0

    def measured(self) -> JointSample | None:
        try:
            return read_joint_state(self.joints) if self.joints else None
        except RobolabError as error:
            self._node.refuse(common.JOINT_STATES.name, str(error))
            return None

    def send_plan(self, plan: PianoPlan) -> None:
        self._plan_out.publish(plan)
        self._keys_out.publish(UInt8(data=plan.keys))
        for warning in plan.warnings if plan.from_s == plan.start_s else []:
            self._node.get_logger().warning(warning)

    def send_keys(self, keys: int) -> None:
        self._keys_out.publish(UInt8(data=keys))

    def send_goal(self, goal_id: str, goal: Trajectory | None) -> None:
        self._own_stops += goal is None
        stop = JointTrajectory(header=Header(frame_id=goal_id))
        self._goals_out.publish(stop if goal is None else trajectory_message(goal, goal_id=goal_id))

    def send_clock(self, values: Mapping[str, bool | float]) -> bool:
        if ready := bool(self._clock_client.service_is_ready()):
            changes = [RosParameter(name, value=value).to_parameter_msg() for name, value in values.items()]
            self._clock_client.call_async(SetParameters.Request(parameters=changes))
        return ready

    # For a node that passes on the states as dictionaries, and does not follow `goals`.

    def on_physics(self, state: Fields) -> None:
        self.physics = state
        self.hear_physics(common.PhysicsState.model_validate(state))

    def on_controller(self, state: Fields) -> bool:
        """True if somebody else has stopped the hands."""
        before, self.controller = self.controller, state
        self.hear_controller(common.ControllerState.model_validate(state))
        if before is None or before["session"] != state["session"]:
            self._own_stops = 0
            return False
        stops: int = state["stops"] - before["stops"]
        by_another, self._own_stops = stops > self._own_stops, max(0, self._own_stops - stops)
        self._stop_id = self._stop_id if self._own_stops else ""
        return by_another
