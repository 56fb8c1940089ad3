"""piano.launch.py under launch_testing, through the same scenarios as the nodes of `robolab piano`."""

import os
import unittest

import pytest

# A folder named launch/ would satisfy an import of `launch`, so this is the module to ask for.
pytest.importorskip(
    "launch_ros", reason="needs ROS 2's launch, launch_ros and launch_testing, which pip lacks"
)

import launch_testing
import launch_testing.actions
import launch_testing.asserts
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, SetEnvironmentVariable
from launch.launch_description_sources import PythonLaunchDescriptionSource

from harness import piano as scenarios
from harness.live import Live
from robolab_ros.graph import common
from robolab_ros.paths import launch_dir

NODES = {"piano_planner", "motor_controller", "physics_sim", "piano_audio", "diagnostics"}


@pytest.mark.launch_test
def generate_test_description():
    graph = Live()
    options = {"port": str(graph.port), "mute": "true", "time_scale": "4"}
    source = PythonLaunchDescriptionSource(os.fspath(launch_dir() / "piano.launch.py"))
    actions = [
        SetEnvironmentVariable("ROS_DOMAIN_ID", str(graph.domain)),
        IncludeLaunchDescription(source, launch_arguments=options.items()),
        launch_testing.actions.ReadyToTest(),
    ]
    return LaunchDescription(actions), {"graph": graph, "piano": scenarios.Piano(graph)}


class TestPiano(unittest.TestCase):
    def test_each_node_is_a_process_of_its_own(self, graph):
        nodes = graph.wait_for(common.HEALTH, lambda health: health["ready"])["nodes"]
        assert {node["name"] for node in nodes} >= NODES
        assert len({node["pid"] for node in nodes}) == len(nodes)

    def test_the_reference_phrase(self, piano):
        piano.reset()
        scenarios.plays_the_reference_phrase_by_contact(piano)

    def test_actuation_off(self, piano):
        piano.reset()
        scenarios.is_silent_without_actuation(piano)

    def test_pause(self, piano):
        piano.reset()
        scenarios.releases_notes_on_pause_and_loses_none(piano)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info, graph):
        with graph:
            launch_testing.asserts.assertExitCodes(proc_info)
