"""robot_state_publisher takes its model only as a parameter, and physics publishes it as a topic."""

from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from std_msgs.msg import String

from robolab_ros.graph.common import ROBOT_DESCRIPTION
from robolab_ros.graph.demo import Demo
from robolab_ros.nodes.base import LabNode


class ModelRelay(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "model_relay")
        self._target = AsyncParameterClient(self, "robot_state_publisher")
        self._unsent = ""
        self.subscribe(ROBOT_DESCRIPTION, self._on_description)
        self.every(0.5, self._send)

    def _on_description(self, message: String) -> None:
        self._unsent = message.data

    def _send(self) -> None:
        if self._unsent and self._target.services_are_ready():
            self._target.set_parameters([Parameter("robot_description", value=self._unsent)])
            self._unsent = ""
