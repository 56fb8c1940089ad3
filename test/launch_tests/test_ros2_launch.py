"""Every demo under `ros2 launch`, from the built package."""

import os
import re
import resource
import shutil
import signal
import subprocess

import pytest
from rclpy.parameter import Parameter

from harness.demos import assert_works, no_devices
from harness.live import ROBOLAB
from harness.waiting import TIMEOUT_S
from robolab_ros.client import Arms
from robolab_ros.graph import common
from robolab_ros.graph.demo import RVIZ
from robolab_ros.graph.demos import demo_names, load_demo
from robolab_ros.graph.inputs import HAND_STATUS

needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="needs `ros2 launch`, which pip lacks")


def launch(name, **options):
    return ["ros2", "launch", "robolab_ros", f"{name}.launch.py", *(f"{k}:={v}" for k, v in options.items())]


def test_each_demo_has_a_launch_file(repository):
    assert sorted(path.name for path in (repository / "launch").glob("*.py")) == [
        f"{name}.launch.py" for name in demo_names()
    ]


@needs_ros2
@pytest.mark.parametrize("name", demo_names())
def test_the_arguments_are_those_of_the_reference(name):
    shown = subprocess.run([*launch(name), "--show-args"], capture_output=True, text=True, check=True).stdout
    options = (*load_demo(name).all_options, RVIZ)
    assert re.findall(r"^    '(\w+)':$", shown, re.MULTILINE) == [option.name for option in options]


@needs_ros2
@pytest.mark.parametrize("name", demo_names())
def test_the_demo_works_restarts_a_killed_node_and_ends_on_ctrl_c(live, name):
    live.process = live.spawn(*launch(name, port=live.port, **no_devices(name)))
    live.wait_ready()
    live.wait_rejoined("physics_sim", live.kill("physics_sim"))
    assert_works(live, name)
    assert live.spawn(*launch(name)).wait(90) == 1
    assert "another demo is running on ROS domain" in live.output
    assert live.stop() == 0
    assert live.output.count("process has died") == 1


@needs_ros2
def test_a_panda_moves(live):
    options = {"robot": "panda", "port": live.port, "camera": "none", "without": "hand_tracker,teleop"}
    live.process = live.spawn(*launch("teleop", **options))
    live.wait_ready()
    with Arms(live.domain, timeout_s=TIMEOUT_S) as arms:
        assert "panda_joint7" in arms.joints
        assert arms.right.move_to(arms.right.pose.moved((0.0, 0.1, 0.0))).reached
    assert live.stop() == 0


@needs_ros2
def test_once_ends_the_launch_and_a_bad_argument_fails_it(live):
    report = live.folder / "007 é.json"
    assert (
        live.spawn(*launch("piano", port=live.port, once="true", mute="true", report=report)).wait(180) == 0
    )
    assert report.is_file()
    assert live.spawn(*launch("piano", tempo="fast")).wait(90) == 1
    assert "tempo must be a number" in live.output


@needs_ros2
def test_a_stopped_node_is_restarted_and_a_cut_recording_fails_the_launch(live):
    live.env["ROBOLAB_HANG_S"], folder = "3", live.folder / os.fsdecode(b"caf\xe9")
    options = {"record": folder, "use_sim_time": "true", "only": "physics_sim,diagnostics,recorder"}
    launcher = live.spawn(*launch("sandbox", **options))
    live.wait_ready()
    live.wait_rejoined("physics_sim", live.kill("physics_sim", signal.SIGSTOP))
    resource.prlimit(live.pid("recorder"), resource.RLIMIT_FSIZE, (1000, 1000))
    live.health_of("recorder", lambda node: node["level"] == "error")
    assert live.stop(launcher) == 1
    assert live.spawn(*launch("piano", record="same", report="same")).wait(90) == 1
    assert "must hold nothing else" in live.output


@needs_ros2
def test_the_plain_launch_file_and_ros2_run(live):
    live.process = live.spawn(*launch("plain", camera="none", port=live.port))
    live.wait_ready()
    assert_works(live, "teleop")
    live.wait_for(HAND_STATUS)
    run = ["ros2", "run", "robolab_ros", "piano_audio", "--ros-args", "-p", "wav:=nowhere/a.wav"]
    assert live.spawn(*run).wait(90) == 2 and "there is no folder nowhere" in live.output
    assert live.stop() == 0


def test_the_relay_hands_the_loaded_model_to_robot_state_publisher(live):
    """The receiver here is a plain node of that name, with the one parameter that matters."""
    receiver = live.add_node("robot_state_publisher")
    receiver.declare_parameter("robot_description", Parameter.Type.STRING)
    for node in ("model_relay", "physics_sim"):
        live.spawn(*ROBOLAB, "node", "harness.slider:DEMO", node)
    urdf = live.wait_for(common.ROBOT_DESCRIPTION).data
    live.until(lambda: receiver.get_parameter_or("robot_description").value == urdf, "the model")
