"""Each lab's solution passes its task, and its starter fails with a reason that helps. No graph runs."""

import re
import sys

import pytest

from harness.offline_lab import LABS, PARTS, grade_offline, task_option
from robolab_ros.cli.main import main

REASONS = {
    "Kinematics": r"the tool is \d+ mm from the target",
    "Control": r"panda_joint\d is 0\.\d+ rad from its target",
    "Camera": r"nearer than \d+ mm to the middle of red_block",
    "Planning": "met wall",
    "Wipe": "least_force_n was",
    "Peg": "peg stands on hole",
    "Imitation": "red_block",
}
SEED = 1001


@pytest.mark.parametrize("name", PARTS)
def test_the_solution_passes_and_the_starter_does_not(name, tmp_path, monkeypatch):
    if name == "Imitation":
        options = ["--episodes", "20", "--cameras", "none", "--out", str(demos := tmp_path / "demos")]
        assert main(["collect", "--task", task_option(name), *options]) == 0
        monkeypatch.setattr(sys, "argv", ["", str(demos)])
    solved = grade_offline(name, "solution", SEED, "mujoco")
    assert solved.success, solved
    started = grade_offline(name, "starter", SEED, "mujoco")
    assert not started.success
    assert re.search(REASONS[name], started.reason), started


def test_each_sheet_grades_its_own_starter():
    for name, lab in PARTS.items():
        command = f"robolab grade --task labs/{lab}_task.py:{name} -- python labs/{lab}_starter.py"
        assert command in (LABS / f"{lab}.md").read_text("utf-8")


@pytest.mark.parametrize("seed", [3000001, 3000006])
def test_wiping_keeps_its_force_where_two_of_the_wrists_axes_line_up(seed):
    assert (grade := grade_offline("Wipe", "solution", seed)).success, grade
