"""`robolab DEMO`: the nodes of a launch file, without a ROS install."""

import argparse
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial

from robolab_ros.bridge.access import check_port
from robolab_ros.cli.options import add_option
from robolab_ros.cli.supervisor import supervise
from robolab_ros.errors import RobolabError
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.network import (
    MAX_DOMAIN,
    SPARE_DOMAINS,
    claim_domain,
    claim_for_simulation,
    discovery_variables,
    parse_domain,
    tool_variables,
)
from robolab_ros.graph.specs import Parameter
from robolab_ros.graph.viewing import BRIDGE, TOKEN_VARIABLE
from robolab_ros.imports import require_ros

_CLOCK_OWNERS = {"physics_sim", "replay"}


class DemoCommand:
    """Has the shape of a command's module."""

    def __init__(self, reference: str) -> None:
        self._reference, self._demo = reference, load_demo(reference)
        self.__doc__ = self._demo.description

    def add_arguments(self, parser: argparse.ArgumentParser, options: Iterable[Parameter] = ()) -> None:
        for option in options or self._demo.all_options:
            add_option(parser, option)
        parser.add_argument("--no-browser", action="store_true", help="Do not open the page.")
        parser.add_argument(
            "--domain",
            metavar="N",
            help="The ROS domain, or `any` for a spare one. Default: ROS_DOMAIN_ID, or the first free.",
        )
        parser.add_argument(
            "--subnet",
            action="store_true",
            help="Let ROS find nodes on other machines, and be found by them.",
        )

    def run(self, arguments: argparse.Namespace) -> int:
        nodes = self._demo.processes(vars(arguments))
        require_ros()
        with ExitStack() as claims:
            asked = arguments.domain or os.environ.get("ROS_DOMAIN_ID")
            domain = choose_domain(asked, bool(_CLOCK_OWNERS & nodes.keys()), claims)
            if BRIDGE.name in nodes:
                check_port(arguments.port, arguments.share)
            discovery = discovery_variables(os.environ, arguments.subnet)
            os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{name}: {message}")
            os.environ.update(discovery, ROS_DOMAIN_ID=str(domain))
            address = f"http://localhost:{arguments.port}/"
            if arguments.share:
                # Made here, so that it outlives a restart of the bridge.
                address += f"#token={os.environ.setdefault(TOKEN_VARIABLE, secrets.token_urlsafe(18))}"
            print(f"Starting {', '.join(nodes)} on ROS domain {domain}. Ctrl-C stops them.")
            print(
                f"For ROS tools in another terminal: export {tool_variables(domain, discovery)}", flush=True
            )
            has_page = BRIDGE.name in nodes and not arguments.no_browser
            chores = [partial(_open_page, arguments.port, address)] if has_page and _has_screen() else []
            return supervise(self._reference, nodes, chores)


def choose_domain(asked: str | None, simulating: bool, claims: ExitStack) -> int:
    if asked == "any":
        if not (reservation := claim_domain(SPARE_DOMAINS, reserve_only=True)):
            raise RobolabError("every spare ROS domain is in use")
        asked = str(reservation[0])
        claims.enter_context(reservation[1])
    candidates = [parse_domain(asked)] if asked else range(MAX_DOMAIN)
    if not simulating:
        return candidates[0]
    domain, holder = claim_for_simulation(candidates)
    claims.enter_context(holder)
    return domain


def _has_screen() -> bool:
    """With none, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys())


def _open_page(port: int, address: str) -> bool:
    """False while the bridge is not yet listening."""
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", port)):
            return False
    # In a process of its own, since it may wait until the browser is closed.
    opening = "import os, webbrowser; webbrowser.open(os.environ.pop('ROBOLAB_PAGE'))"
    subprocess.Popen([sys.executable, "-P", "-c", opening], env={**os.environ, "ROBOLAB_PAGE": address})
    return True
