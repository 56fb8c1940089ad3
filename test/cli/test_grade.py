"""`robolab grade`, on live graphs."""

import json
import sys
from xml.etree import ElementTree

import psutil
import pytest

from harness.live import is_alive
from harness.offline_lab import LABS, task_option

REACH = ("grade", "--task", "Reach", "--episodes", 1)


def test_a_labs_solution_passes_and_its_bag_is_kept(robolab, tmp_path):
    outputs = "--report", "grade.json", "--junit", "grade.xml", "--bags", "bags"
    options = "--task", task_option("Camera"), "--episodes", 1, "--seed", 7, "--time-limit", 300
    done = robolab(
        "grade", *options, *outputs, "--", sys.executable, LABS / "camera_solution.py", cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "seed 7: succeeded" in done.stdout
    report = json.loads((tmp_path / "grade.json").read_text())
    assert (report["version"], report["robot"], report["successes"]) == (1, "panda", 1)
    assert ElementTree.parse(tmp_path / "grade.xml").find("testsuite").get("failures") == "0"
    audit = json.loads(robolab("analyze", tmp_path / report["results"][0]["bag"], "--json").stdout)["audit"]
    assert audit["ok"]


def test_nothing_on_the_graph_does_the_work_or_tells_the_poses(robolab):
    program = f"""
import sys; sys.path.append({str(LABS)!r})
import rclpy, lab_node
rclpy.init(); node = lab_node.LabNode(); node.joints()
for _ in range(20): rclpy.spin_once(node, timeout_sec=0.05)
print("heard", *filter(node.count_subscribers, ["joint_trajectory", "scene/set_pose", "arm/command"]))
print("told", *filter(node.count_publishers, ["right/pose", "scene", "scene/status", "episode/frames"]))
services = dict(node.get_service_names_and_types())
print("served", *(name for name in services if "reset" in name or "episode" in name))
sys.exit(3)
"""
    options = "--task", task_option("Wipe"), "--episodes", 1, "--time-limit", 300
    done = robolab("grade", *options, "--", sys.executable, "-c", program)
    assert done.returncode == 1
    assert "the node exited with status 3" in done.stdout
    assert "  | heard joint_trajectory\n  | told right/pose\n  | served\n" in done.stdout


def test_a_node_that_hangs_fails_with_its_output_and_leaves_nothing(robolab, tmp_path):
    script = "setsid sleep 300 & echo $! > pid; printf 'thinking \\033[2J<&>\\n'; trap '' TERM; sleep 300"
    done = robolab(*REACH, "--time-limit", 1, "--junit", "out.xml", "--", "sh", "-c", script, cwd=tmp_path)
    assert done.returncode == 1
    assert "the time limit of 1 s has passed; the robot never moved" in done.stdout
    assert "\x1b" not in done.stdout
    assert ElementTree.parse(tmp_path / "out.xml").findtext(".//system-out").endswith("<&>")
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or not is_alive(psutil.Process(pid))


def test_a_command_that_cannot_start_fails_its_episode(robolab):
    done = robolab(*REACH, "--", "no-such-program")
    assert done.returncode == 1
    assert "no-such-program could not be started: No such file" in done.stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--task", "Reech"), "Reach"),
        (("--task", "Reach", "--time-limit", "nan"), "--time-limit"),
        (("--task", "Reach", "--report", "node.py"), "node.py"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(robolab, tmp_path, options, cause):
    (tmp_path / "node.py").write_text("print()")
    done = robolab("grade", *options, "--", sys.executable, "node.py", cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert (tmp_path / "node.py").read_text() == "print()"


def test_every_episodes_nodes_are_forks_though_a_camera_was_checked(robolab):
    """A node that starts afresh takes three times as long."""
    script = (
        "import psutil; lines = [each.cmdline() for each in psutil.Process().parent().children()]; "
        "print('forks:', sum(words[:2] == ['robolab', 'node'] for words in lines)); exit(1)"
    )
    done = robolab(
        "grade", "--task", "Lift", "--cameras", "scene", "--episodes", "2", "--", sys.executable, "-c", script
    )
    assert done.stdout.count("forks: 4") == 2, done.stdout + done.stderr
