"""The tracker on one host and the simulation on another: two network namespaces joined by a cable."""

import os
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack

import pytest

from harness.live import ROBOLAB, Live
from harness.waiting import wait_until

# Runs on the simulation's host, where the test's own probe cannot see.
WATCHER = """
import os
from harness.probe import Probe
from robolab_ros.graph import common
from robolab_ros.graph.scene import scene_from_markers

probe = Probe(int(os.environ["ROS_DOMAIN_ID"]))
probe.wait_for(common.HEALTH, lambda health: "hand_tracker" in [node["name"] for node in health["nodes"]])
probe.wait_for(common.SCENE, scene_from_markers)
probe.close()
"""


def ip(*words):
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def hosts():
    """The command prefix of each host. Neither has a route to anywhere else."""
    names = [f"robolab-{uuid.uuid4().hex[:8]}" for _ in range(2)]
    with ExitStack() as made:
        try:
            for name in names:
                ip("netns", "add", name)
                made.callback(ip, "netns", "delete", name)
            ip("-n", names[0], "link", "add", "cable", "type", "veth", "peer", "cable", "netns", names[1])
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("needs iproute2 and the right to make network namespaces")
        for number, name in enumerate(names, 1):
            ip("-n", name, "address", "add", f"192.0.2.{number}/24", "dev", "cable")
            for device in ("lo", "cable"):
                ip("-n", name, "link", "set", device, "up")
        # Linux takes up to a second to call a cable plugged in, and DDS lists the interfaces only once.
        wait_until(
            lambda: all("state UP" in ip("-n", name, "link", "show", "cable") for name in names), "the cable"
        )
        yield [(shutil.which("ip"), "netns", "exec", name) for name in names]


def test_hands_tracked_on_one_host_make_an_object_on_the_other(hosts):
    laptop, server = hosts
    # Namespaces share their memory, which Fast DDS would take as a short cut.
    with Live(env={"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}) as graph:
        for name in [name for name in os.environ if name.endswith("_DEFAULT_PROFILES_FILE")]:
            del graph.env[name]
        graph.env["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
        watcher = graph.spawn(*server, sys.executable, "-c", WATCHER)
        del graph.env["ROS_AUTOMATIC_DISCOVERY_RANGE"]
        sandbox = (*ROBOLAB, "sandbox", "--subnet")
        graph.spawn(*server, *sandbox, "--without", "hand_tracker,voice,bridge")
        graph.spawn(*laptop, *sandbox, "--only", "hand_tracker", "--camera", "demo", "--loop")
        assert watcher.wait(240) == 0, graph.output
