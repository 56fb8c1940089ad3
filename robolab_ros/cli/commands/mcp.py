"""Serve the robot's skills to an agent over MCP, on standard input and output."""

import argparse
import importlib.util
import os
from contextlib import closing
from typing import TYPE_CHECKING

from robolab_ros.cli.files import note
from robolab_ros.cli.options import add_option
from robolab_ros.cli.scenes import ARM_OPTIONS, TABLE_OPTIONS, chosen_scene, chosen_table
from robolab_ros.errors import RobolabError
from robolab_ros.graph.network import claim_domain, discovery_variables, parse_domain
from robolab_ros.graph.robot_options import ROBOT_OPTIONS, chosen_cell
from robolab_ros.graph.specs import Parameter
from robolab_ros.imports import require, require_ros

if TYPE_CHECKING:
    from robolab_ros.cli.mcp.lab import Lab

_TIME_SCALE = Parameter(
    "time_scale",
    1.0,
    "The speed of its own simulation against real time; 0 is as fast as it runs.",
    (0.0, 100.0),
)
_JOIN_WITHIN_S = 15.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scene", choices=("arm", "table"), help="Default: that of the running demo, or else arm."
    )
    for option in (*TABLE_OPTIONS, *ARM_OPTIONS, _TIME_SCALE):
        add_option(parser, option)
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--alone", action="store_true", help="Simulate by itself, even if a demo is running.")
    how.add_argument("--join", action="store_true", help="Wait for a demo, and fail if none is found.")
    parser.add_argument(
        "--domain", metavar="N", help="The ROS domain of the demo. Default: ROS_DOMAIN_ID, or 0."
    )
    parser.add_argument("--namespace", default="", help="The ROS namespace of the demo.")


def run(arguments: argparse.Namespace) -> int:
    scene = chosen_scene(arguments)
    require("mcp", "mcp", "PIL")
    from robolab_ros.cli.mcp.server import make_server

    with closing(_joined(arguments, scene) or _own(arguments, scene)) as lab:
        note(f"serving the {lab.embodiment.scene} scene of {lab.source}")
        make_server(lab).run()
    return 0


def _own(arguments: argparse.Namespace, scene: str | None) -> "Lab":
    from robolab_ros.brain.crates.embodiment import Crates
    from robolab_ros.cli.mcp.lab import OwnSimulation

    if scene == "table":
        return OwnSimulation(chosen_table(vars(arguments)), arguments.time_scale)
    return OwnSimulation(Crates(arguments.grip_force_n, arguments.layout), arguments.time_scale)


def _joined(arguments: argparse.Namespace, scene: str | None) -> "Lab | None":
    domain = parse_domain(arguments.domain or os.environ.get("ROS_DOMAIN_ID") or "0")
    if arguments.join:
        require_ros()
    elif arguments.alone or not importlib.util.find_spec("rclpy"):
        return None
    elif claim := claim_domain([domain]):
        # A demo on this host would hold its domain.
        claim[1].close()
        return None
    os.environ.update(discovery_variables(os.environ))
    try:
        return _join(arguments, scene, domain)
    except RobolabError as error:
        if arguments.join:
            raise
        note(f"not joining: {error}")
        return None


def _join(arguments: argparse.Namespace, scene: str | None, domain: int) -> "Lab":
    from robolab_ros.cli.mcp.joined import JoinedDemo, running_scene

    if not (running := running_scene(domain, arguments.namespace, _JOIN_WITHIN_S)) or scene not in (
        None,
        running,
    ):
        raise RobolabError(f"the demo on ROS domain {domain} is not the {scene or 'arm or the table'}")
    lab = JoinedDemo(running, domain, arguments.namespace)
    if arguments.robot or arguments.arms:
        wanted, found = (
            chosen_cell(*(getattr(arguments, each.name) for each in ROBOT_OPTIONS)),
            vars(lab.embodiment)["cell"],
        )
        if (arguments.robot and wanted.name != found.name) or arguments.arms not in (0, len(found.arms)):
            lab.close()
            raise RobolabError(f"the demo on ROS domain {domain} has another robot, {found.name}")
    return lab
