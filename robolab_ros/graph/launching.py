"""A demo's row as a ROS 2 launch description. It leaves the user's DDS settings alone."""

import time
from typing import Any

from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
    TimerAction,
)
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from robolab_ros.errors import RobolabError
from robolab_ros.graph.common import ROBOT_DESCRIPTION
from robolab_ros.graph.demo import RVIZ, Options
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.network import claim_for_simulation, parse_domain
from robolab_ros.graph.processes import FINAL_STATUSES, RESTART_DELAY_S, Crashes
from robolab_ros.graph.specs import Parameter
from robolab_ros.paths import config_dir

_EMPTY_MODEL = '<robot name="none"><link name="world"/></robot>'


def launch_description(reference: str) -> LaunchDescription:
    """`reference` is a demo's name, or `module:NAME` for one from another package."""
    demo = load_demo(reference)
    options = (*demo.all_options, RVIZ)

    def start(context: Any) -> list[Any]:
        given = {option.name: option.parse(context.launch_configurations[option.name]) for option in options}
        processes = demo.processes(given)
        actions = [_claim(context)] if "physics_sim" in processes else []
        actions += [_node(reference, name, values, Crashes()) for name, values in processes.items()]
        return actions + (_rviz(demo.name) if given[RVIZ.name] else [])

    return LaunchDescription([*map(_argument, options), OpaqueFunction(function=start)])


def _argument(option: Parameter) -> DeclareLaunchArgument:
    default = str(option.default).lower() if isinstance(option.default, bool) else str(option.default)
    return DeclareLaunchArgument(option.name, default_value=default, description=option.description)


def _claim(context: Any) -> RegisterEventHandler:
    _, holder = claim_for_simulation([parse_domain(context.environment.get("ROS_DOMAIN_ID") or "0")])
    return RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: holder.close()))


def _node(reference: str, name: str, values: Options, crashes: Crashes) -> Node:
    def on_exit(event: Any, context: Any) -> list[Any]:
        if context.is_shutdown:
            return []
        if event.returncode == 0:
            return [Shutdown(reason=f"{name} is done")]
        if event.returncode in FINAL_STATUSES or not crashes.may_restart(time.monotonic()):
            # Only an exception makes `ros2 launch` exit with a failure.
            raise RobolabError(f"{name} ended the demo with status {event.returncode}")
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


def _rviz(demo_name: str) -> list[Node]:
    simulated = {"use_sim_time": True}
    transforms = Node(
        package="robot_state_publisher",
        executable="robot_state_publisher",
        # `model_relay` hands it the real model. Physics stays the one publisher of the description.
        parameters=[simulated, {"robot_description": _EMPTY_MODEL, "publish_frequency": 60.0}],
        remappings=[(ROBOT_DESCRIPTION.name, "~/robot_description")],
    )
    settings = ["-d", str(config_dir() / f"{demo_name}.rviz")]
    return [transforms, Node(package="rviz2", executable="rviz2", arguments=settings, parameters=[simulated])]
