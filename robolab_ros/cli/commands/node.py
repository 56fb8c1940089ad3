"""Run one node by itself, of a demo or of none. ROS arguments follow, as in `--ros-args -p name:=value`."""

import argparse

from robolab_ros.errors import InputError
from robolab_ros.graph.alone import ALONE_NAMES, no_demo
from robolab_ros.graph.demos import load_demo
from robolab_ros.imports import require_ros
from robolab_ros.nodes.process import run_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("demo", nargs="?", help=f"Its demo. These need none: {', '.join(ALONE_NAMES)}.")
    parser.add_argument("name", help="The node, such as physics_sim.")
    parser.add_argument("ros_arguments", nargs=argparse.REMAINDER, metavar="--ros-args ...")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.demo and arguments.name not in ALONE_NAMES:
        raise InputError(f"give a demo and one of its nodes, or one of {', '.join(ALONE_NAMES)}")
    demo = load_demo(arguments.demo) if arguments.demo else no_demo()
    spec = demo.node(arguments.name)
    require_ros()
    run_node(demo, spec.name, arguments.ros_arguments)
