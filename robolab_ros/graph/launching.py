"""A demo's row as a ROS 2 launch description. It leaves the user's DDS settings alone."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from robolab_ros.errors import RobolabError
from robolab_ros.graph.demo import RVIZ, Options
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.hangs import CHECK_S, HangWatch
from robolab_ros.graph.network import claim_for_simulation, parse_domain
from robolab_ros.graph.processes import FAILED_STATUSES, RESTART_DELAY_S, Crashes, to_parameter
from robolab_ros.graph.specs import Parameter
from robolab_ros.models.mesh_store import prefix_dir
from robolab_ros.paths import config_dir
from robolab_ros.text import printable


def launch_description(reference: str) -> LaunchDescription:
    """`reference` is a demo's name, or `module:NAME` for one from another package."""
    demo = load_demo(reference)
    options = (*demo.all_options, RVIZ)

    def start(context: Any) -> list[Any]:
        with _printable_errors():
            given = {each.name: each.parse(context.launch_configurations[each.name]) for each in options}
            processes = demo.processes(given)
        actions = [_claim(context)] if "physics_sim" in processes else []
        keeper = _Keeper(reference, context)
        actions += [RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: keeper.close()))]
        actions += [keeper.node(name, values, Crashes()) for name, values in processes.items()]
        return actions + (_rviz(demo.name) if given[RVIZ.name] else [])

    return LaunchDescription([*map(_argument, options), OpaqueFunction(function=start)])


def _argument(option: Parameter) -> DeclareLaunchArgument:
    default = str(option.default).lower() if isinstance(option.default, bool) else str(option.default)
    return DeclareLaunchArgument(option.name, default_value=default, description=option.description)


def _claim(context: Any) -> RegisterEventHandler:
    _, holder = claim_for_simulation([parse_domain(context.environment.get("ROS_DOMAIN_ID") or "0")])
    return RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: holder.close()))


@contextmanager
def _printable_errors() -> Iterator[None]:
    try:
        yield
    except RobolabError as error:
        raise type(error)(printable(str(error), lines=True)) from None


class _Keeper:
    """Starts again the nodes that crash or hang."""

    def __init__(self, reference: str, context: Any) -> None:
        self._reference, self._loop = reference, context.asyncio_loop
        self._hangs = HangWatch(context.environment)
        self._running: dict[str, Node] = {}
        self._timer = self._loop.call_later(CHECK_S, self._check)

    def close(self) -> None:
        self._timer.cancel()
        self._hangs.close()
        # A stopped node could not close its files.
        for pid in self._pids().values():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)

    def node(self, name: str, values: Options, crashes: Crashes) -> Node:
        def on_exit(event: Any, context: Any) -> list[Any]:
            self._running.pop(name, None)
            if event.returncode in FAILED_STATUSES or not (
                context.is_shutdown or event.returncode == 0 or crashes.may_restart(time.monotonic())
            ):
                # Only an exception makes `ros2 launch` exit with a failure.
                raise RobolabError(f"{name} ended the demo with status {event.returncode}")
            if context.is_shutdown:
                return []
            if event.returncode == 0:
                return [Shutdown(reason=f"{name} is done")]
            again = TimerAction(period=RESTART_DELAY_S, actions=[self.node(name, values, crashes)])
            return [LogInfo(msg=f"{name} is down; starting it again"), again]

        typed = {
            key: ParameterValue(to_parameter(each), value_type=type(each)) for key, each in values.items()
        }
        self._running[name] = Node(
            package="robolab_ros",
            executable="robolab",
            exec_name=name,
            arguments=["node", self._reference, name],
            parameters=[typed],
            additional_env=crashes.environment() | self._hangs.environment,
            output="screen",
            on_exit=on_exit,
        )
        return self._running[name]

    def _pids(self) -> dict[str, int]:
        details = {name: node.process_details or {} for name, node in self._running.items()}
        return {name: each["pid"] for name, each in details.items() if "pid" in each}

    def _check(self) -> None:
        for news in self._hangs.check(self._pids()):
            get_logger().warning(news)
        self._timer = self._loop.call_later(CHECK_S, self._check)


def _rviz(demo_name: str) -> list[Node]:
    """RViz needs tf2_msgs, and where that is installed physics_sim publishes the transforms."""
    settings = ["-d", str(config_dir() / f"{demo_name}.rviz")]
    # RViz looks `package://robolab_meshes` up among the ament prefixes.
    prefixes = os.pathsep.join(filter(None, [os.environ.get("AMENT_PREFIX_PATH"), str(prefix_dir())]))
    return [
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=settings,
            parameters=[{"use_sim_time": True}],
            additional_env={"AMENT_PREFIX_PATH": prefixes},
        )
    ]
