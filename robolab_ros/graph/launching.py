"""A demo's row as a ROS 2 launch description. It leaves the user's DDS settings alone."""

from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown, TimerAction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from robolab_ros.graph.demo import Options
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.processes import FINAL_STATUSES, RESTART_DELAY_S, Crashes
from robolab_ros.paths import config_dir


def launch_description(reference: str) -> LaunchDescription:
    """`reference` is a demo's name, or `module:NAME` for one from another package."""
    demo = load_demo(reference)

    def start(context: Any) -> list[Any]:
        given = context.launch_configurations
        options = {option.name: option.parse(given[option.name]) for option in demo.all_options}
        return [_node(reference, name, values, Crashes()) for name, values in demo.processes(options).items()]

    arguments = [
        DeclareLaunchArgument(
            option.name, default_value=_text(option.default), description=option.description
        )
        for option in demo.all_options
    ]
    rviz = DeclareLaunchArgument("rviz", default_value="false", description="Also start RViz.")
    return LaunchDescription([*arguments, rviz, OpaqueFunction(function=start), *_rviz(demo)])


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _node(reference: str, name: str, values: Options, crashes: Crashes) -> Node:
    def on_exit(event: Any, context: Any) -> list[Any]:
        if context.is_shutdown:
            return []
        if event.returncode in FINAL_STATUSES or not crashes.may_restart():
            return [Shutdown(reason=f"{name} ended the demo with status {event.returncode}")]
        again = TimerAction(period=RESTART_DELAY_S, actions=[_node(reference, name, values, crashes)])
        return [LogInfo(msg=f"{name} is down; starting it again"), again]

    return Node(
        package="robolab_ros",
        executable="robolab",
        exec_name=name,
        arguments=["node", reference, name],
        parameters=[{key: ParameterValue(value, value_type=type(value)) for key, value in values.items()}],
        additional_env=crashes.environment(),
        output="screen",
        on_exit=on_exit,
    )


def _rviz(demo_name: str, has_robot: object) -> list[Node]:
    wanted = IfCondition(LaunchConfiguration("rviz"))
    settings = ["-d", str(config_dir() / f"{demo_name}.rviz")]
    return [Node(package="rviz2", executable="rviz2", arguments=settings, condition=wanted)]
