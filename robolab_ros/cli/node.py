"""Run one node of a demo by itself. ROS arguments follow, as in `--ros-args -p name:=value`."""

import argparse

from robolab_ros.cli._ros import require_ros
from robolab_ros.graph.demos import load_demo
from robolab_ros.imports import load_object
from robolab_ros.nodes.process import run_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("demo", help="The demo that the node belongs to.")
    parser.add_argument("name", help="The node, such as physics_sim.")
    parser.add_argument("ros_arguments", nargs=argparse.REMAINDER, metavar="--ros-args ...")


def run(arguments: argparse.Namespace) -> int:
    demo = load_demo(arguments.demo)
    spec = demo.node(arguments.name)
    require_ros()
    run_node(spec.name, lambda: load_object(spec.implementation)(demo), arguments.ros_arguments)
