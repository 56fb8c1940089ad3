"""The plain rclpy node that every lab uses. Each method publishes a message, or waits for one.

You need not change this file, but do read it: it is all that stands between your code and ROS.
"""

import itertools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped
from numpy.typing import ArrayLike
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray, String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

# A latched topic gives its last message to a node that comes late.
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST_ONLY = QoSProfile(depth=1)
DOWN = (1.0, 0.0, 0.0, 0.0)


class LabNode(Node):
    def __init__(self) -> None:
        super().__init__("lab")
        self.inbox: dict[str, Any] = {}
        self.outputs: dict[str, Any] = {}
        self.results: list[dict] = []
        self.goal_numbers = itertools.count()
        self.create_subscription(String, "goals", self.on_goal_status, 100)
        # The task's numbers, such as a target, and the arm's joint names and limits.
        self.brief = json.loads(self.receive(String, "episode/brief", LATCHED).data)["values"]
        self.arm = json.loads(self.receive(String, "arms/description", LATCHED).data)["right"]
        self.receive(String, "arms/status", LATCHED)

    def listen(self, kind: type, topic: str, qos: QoSProfile = NEWEST_ONLY) -> None:
        def keep(message: Any) -> None:
            self.inbox[topic] = message

        if topic not in self.inbox:
            self.inbox[topic] = None
            self.create_subscription(kind, topic, keep, qos)

    def receive(self, kind: type, topic: str, qos: QoSProfile = NEWEST_ONLY) -> Any:
        """Wait for a message that has not been read yet."""
        self.listen(kind, topic, qos)
        while self.inbox[topic] is None:
            rclpy.spin_once(self)
        message, self.inbox[topic] = self.inbox[topic], None
        return message

    def receive_once(self, kinds: dict[str, type]) -> list[Any]:
        """One message from each topic. Then stop listening, since a camera draws while anyone does."""
        for topic, kind in kinds.items():
            self.listen(kind, topic)
        messages = [self.receive(kind, topic) for topic, kind in kinds.items()]
        for subscription in list(self.subscriptions):
            if (topic := subscription.topic_name.removeprefix("/")) in kinds:
                self.destroy_subscription(subscription)
                del self.inbox[topic]
        return messages

    def send(self, topic: str, message: Any) -> None:
        """A message that is published before two nodes have found each other is lost, so wait for that."""
        if topic not in self.outputs:
            self.outputs[topic] = self.create_publisher(type(message), topic, 10)
            while not self.is_controller_listening(topic):
                rclpy.spin_once(self, timeout_sec=0.01)
        self.outputs[topic].publish(message)

    def is_controller_listening(self, topic: str) -> bool:
        listeners = [info.node_name for info in self.get_subscriptions_info_by_topic(topic)]
        return "motor_controller" in listeners and self.outputs[topic].get_subscription_count() > 0

    def joints(self) -> tuple[float, np.ndarray, np.ndarray]:
        """The next measurement: its time in simulated seconds, and the arm's angles and speeds."""
        state = self.receive(JointState, "joint_states")
        columns = [state.name.index(name) for name in self.arm["joints"]]
        time_s = Time.from_msg(state.header.stamp).nanoseconds / 1e9
        return time_s, np.take(state.position, columns), np.take(state.velocity, columns)

    def follow(self, rows: ArrayLike, times_s: Sequence[float], joints: Sequence[str] = ()) -> dict:
        """Run a trajectory with a row of angles for each time, and return its result."""
        goal = JointTrajectory(joint_names=joints or self.arm["joints"])
        goal.header.frame_id = name = f"path_{next(self.goal_numbers)}"
        for row, time_s in zip(np.asarray(rows, float).tolist(), times_s, strict=True):
            due = Duration(seconds=time_s).to_msg()
            goal.points.append(JointTrajectoryPoint(positions=row, time_from_start=due))
        self.send("joint_trajectory", goal)
        return self.result("id", name)

    def aim(self, position_m: ArrayLike, orientation: Sequence[float] = DOWN, name: str = "") -> None:
        """Set the tool's target, and do not wait."""
        target = PoseStamped()
        target.header.frame_id = f"world#{name}" if name else "world"
        point, turn = target.pose.position, target.pose.orientation
        point.x, point.y, point.z = np.asarray(position_m, float).tolist()
        turn.x, turn.y, turn.z, turn.w = map(float, orientation)
        self.send("right/target_pose", target)

    def move_to(self, position_m: ArrayLike, orientation: Sequence[float] = DOWN) -> dict:
        name = f"move_{next(self.goal_numbers)}"
        self.aim(position_m, orientation, name)
        return self.result("id", name)

    def grip(self, opening: float) -> dict:
        """0 closes the gripper, and 1 opens it."""
        self.send("right/target_gripper", Float64(data=float(opening)))
        return self.result("kind", "gripper")

    def apply_efforts(self, efforts: ArrayLike) -> None:
        command = Float64MultiArray(data=np.asarray(efforts, float).tolist())
        self.send("right_effort_controller/commands", command)

    def set_compliance(self, stiffness_n_m: float, force_limit_n: float) -> None:
        self.send("right/compliance", Float64MultiArray(data=[float(stiffness_n_m), float(force_limit_n)]))

    def on_goal_status(self, message: String) -> None:
        status = json.loads(message.data)
        if status["done"]:
            self.results.append(status)

    def result(self, key: str, value: str) -> dict:
        self.results.clear()
        while not any(status[key] == value for status in self.results):
            rclpy.spin_once(self)
        status = next(status for status in self.results if status[key] == value)
        if status["state"] != "succeeded":
            print(f"{status['kind']} goal {status['state']}: {status['reason']}")
        return status


def start(program: Callable[[LabNode], None]) -> None:
    rclpy.init()
    node = LabNode()
    program(node)
    node.destroy_node()
    rclpy.shutdown()
