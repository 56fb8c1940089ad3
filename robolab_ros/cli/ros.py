"""What a command needs before it can join a ROS graph."""

import importlib.util

from robolab_ros.errors import MissingDependencyError


def require_ros() -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise MissingDependencyError(
            "live nodes need ROS 2: source a ROS 2 install, or run `pip install '.[ros]'` in the checkout"
        )
