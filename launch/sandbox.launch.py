"""The robot pianist. `ros2 launch robolab_ros sandbox.launch.py --show-args` lists the options."""

from launch import LaunchDescription

from robolab_ros.graph.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("sandbox")
