"""Two arms that follow your hands: ros2 launch robolab_ros teleop.launch.py [source:=0] ..."""

from robolab_ros.graph.launching import launch_description


def generate_launch_description():
    return launch_description("teleop")
