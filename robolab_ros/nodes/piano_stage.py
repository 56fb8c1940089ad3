"""The planner's hold on the controller and on the clock. A request is repeated until it is seen to act."""

import time
from dataclasses import dataclass, field

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter as RosParameter
from sensor_msgs.msg import JointState
from std_msgs.msg import UInt8
from trajectory_msgs.msg import JointTrajectory

from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.messages import to_seconds, trajectory_message
from robolab_ros.graph.specs import NEWEST
from robolab_ros.graph.taps import Tap
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.nodes.base import LabNode

_INSPECTION_TIME_SCALE = 0.1
_RETRY_S = 1.0
_STOP_RETRY_S = 5.0


@dataclass
class _Stops:
    seen: int = 0
    wanted: int = 0
    asked_wall_s: float = 0.0


@dataclass
class _ClockRequest:
    values: dict[str, bool | float] = field(default_factory=dict)
    asked_wall_s: float = 0.0


class GraphStage:
    def __init__(self, node: LabNode) -> None:
        self.physics: Fields | None = None
        self.controller: Fields | None = None
        self.joints: JointState | None = None
        self._node = node
        # The joints' stamp is the clock, and only the newest is of use.
        self._joints_in = Tap(node, common.JOINT_STATES, NEWEST)
        self._plan_out, self._keys_out = (
            node.publisher(piano_topics.PLAN),
            node.publisher(piano_topics.KEYBOARD),
        )
        self._goals_out = node.publisher(common.JOINT_TRAJECTORY)
        self._clock_client = node.create_client(SetParameters, "physics_sim/set_parameters")
        self._stops, self._clock = _Stops(), _ClockRequest()
        self._time_scale_before = 1.0

    @property
    def missing(self) -> str:
        """The node that is not ready to be played through, if any."""
        if self.physics is None:
            return "physics_sim"
        joined = self.controller and self.controller["session"] == self.physics["controller"]
        ready = joined and self.controller and self.controller["ready"]
        return "" if ready else "motor_controller"

    @property
    def cut_off(self) -> bool:
        """The nodes are there, but not matched with this one: at first, or after it has stalled for long."""
        return not self.missing and not self._goals_out.listeners

    @property
    def stopping(self) -> bool:
        return self._stops.seen < self._stops.wanted

    @property
    def clock_settled(self) -> bool:
        return not self._clock.values

    def clock_s(self) -> float:
        self.joints = next(self._joints_in.messages(), self.joints)
        return to_seconds(self.joints.header.stamp) if self.joints else 0.0

    def show_plan(self, plan: Fields) -> None:
        self._plan_out.publish(plan)
        self._keys_out.publish(UInt8(data=plan["keys"]))
        for warning in plan["warnings"] if plan["from_s"] == plan["start_s"] else []:
            self._node.get_logger().warning(warning)

    def move(self, goal: Trajectory) -> None:
        self._goals_out.publish(trajectory_message(goal))

    def stop_hands(self) -> None:
        self._stops.wanted += 1
        self._send_stop()

    def hold_clock(self, paused: bool) -> None:
        self._ask_clock(common.PAUSED.name, paused)

    def slow_clock(self, slow: bool) -> None:
        name = common.TIME_SCALE.name
        if slow and self.physics:
            self._time_scale_before = (self.physics | self._clock.values)[name]
        before = self._time_scale_before
        self._ask_clock(name, min(before, _INSPECTION_TIME_SCALE) if slow else before)

    def on_physics(self, state: Fields) -> None:
        self.physics = state
        self._clock.values = {
            name: value for name, value in self._clock.values.items() if state[name] != value
        }

    def on_controller(self, state: Fields) -> bool:
        """True if somebody else has stopped the hands."""
        if self.controller is None or self.controller["session"] != state["session"]:
            self._stops = _Stops(state["stops"], state["stops"])
        self.controller, self._stops.seen = state, state["stops"]
        by_another: bool = self._stops.seen > self._stops.wanted
        self._stops.wanted = max(self._stops.wanted, self._stops.seen)
        return by_another

    def insist(self) -> None:
        """Send what has not been asked yet, or has gone unanswered."""
        stops, clock, wall_s = self._stops, self._clock, time.monotonic()
        if self.stopping and wall_s - stops.asked_wall_s > _STOP_RETRY_S:
            self._send_stop()
        if clock.values and wall_s - clock.asked_wall_s > _RETRY_S and self._clock_client.service_is_ready():
            clock.asked_wall_s = wall_s
            changes = [
                RosParameter(name, value=value).to_parameter_msg() for name, value in clock.values.items()
            ]
            self._clock_client.call_async(SetParameters.Request(parameters=changes))

    def _send_stop(self) -> None:
        # An empty trajectory, unlike the `stop` service, cannot overtake a piece that is on its way.
        self._stops.asked_wall_s = time.monotonic()
        self._goals_out.publish(JointTrajectory())

    def _ask_clock(self, name: str, value: bool | float) -> None:
        self._clock.values[name], self._clock.asked_wall_s = value, 0.0
        self.insist()
