"""Picks up crate 2 in the arm demo, with four joint goals."""

import json

import rclpy
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

JOINTS = ["base", "shoulder", "elbow", "wrist", "left_finger", "right_finger"]

# The four arm angles and the two jaw angles, in radians.
ABOVE_CRATE = [0.44, 0.58, 1.68, 0.88]
AROUND_CRATE = [0.44, 0.93, 1.70, 0.51]
OPEN = [0.5, -0.5]
SHUT = [0.0, 0.0]

STEPS = [
    ("reach", ABOVE_CRATE + OPEN),
    ("lower", AROUND_CRATE + OPEN),
    ("grip", AROUND_CRATE + SHUT),
    ("lift", ABOVE_CRATE + SHUT),
]


class CratePicker(Node):
    def __init__(self):
        super().__init__("pick_a_crate")
        self.steps = list(STEPS)
        self.goal_name = None
        self.height_m = None
        self.finished = Future()

        self.goal_publisher = self.create_publisher(JointTrajectory, "joint_trajectory", 10)
        self.create_subscription(String, "goals", self.on_goal_status, 10)
        self.create_subscription(PoseStamped, "arm/pose", self.on_pose, 10)
        self.start_timer = self.create_timer(0.1, self.start_when_connected)

    def start_when_connected(self):
        # A message that is published before two nodes have found each other is lost.
        if self.goal_publisher.get_subscription_count() > 0 and self.height_m is not None:
            self.start_timer.cancel()
            self.send_next_goal()

    def send_next_goal(self):
        self.goal_name, angles = self.steps.pop(0)
        goal = JointTrajectory()
        goal.header.frame_id = self.goal_name
        goal.joint_names = JOINTS
        goal.points = [JointTrajectoryPoint(positions=angles, time_from_start=Duration(sec=2))]
        self.goal_publisher.publish(goal)

    def on_pose(self, message):
        self.height_m = message.pose.position.z

    def on_goal_status(self, message):
        status = json.loads(message.data)
        if status["id"] != self.goal_name or not status["done"]:
            return

        result = f"{status['id']} {status['state']}: {status['reason']}."
        print(f"{result} The gripper is {self.height_m:.2f} m up.")
        if self.steps:
            self.send_next_goal()
        else:
            self.finished.set_result(True)


def main():
    rclpy.init()
    node = CratePicker()
    rclpy.spin_until_future_complete(node, node.finished)
    node.destroy_node()
    rclpy.shutdown()


if __name__ == "__main__":
    main()
