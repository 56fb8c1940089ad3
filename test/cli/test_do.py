import json
import subprocess
import sys

import pytest

from harness.claude_mock import KEY, ClaudeMock, tool_call


def test_commands_run_in_turn_and_the_report_is_measured(robolab, tmp_path):
    texts = ["pick up crate 2", "juggle \x1b[2J", "now put it on crate 1"]
    done = robolab("do", *texts, "--report", path := tmp_path / "résultat.json")
    report = json.loads(path.read_text())
    assert done.returncode == 1 and "planner: offline" in done.stdout and "\x1b" not in done.stdout
    assert [(each["text"], each["ok"]) for each in report["commands"]] == [
        *zip(texts, (True, False, True), strict=True)
    ]
    assert report["before"][0] == {
        "name": "crate_1",
        "shape": "cube",
        "color": "brown",
        "position": [1.1, 0, 0.14],
        "orientation": [0, 0, 0, 1],
        "joints": {},
        "posture": "upright",
        "on": ["floor"],
        "in": None,
    }
    assert report["after"][1]["position"] == pytest.approx([1.1, 0, 0.42], abs=0.005)
    assert len(report["after"]) == 25


def test_claude_is_used_when_there_is_a_key_which_is_never_shown(robolab, tmp_path):
    with ClaudeMock() as api:
        api.answers.append(tool_call([{"skill": "grip", "closed": False}]))
        env = api.env | {"ROBOLAB_DATA_DIR": str(tmp_path)}
        done = robolab(
            "do", "open up", "--model", "claude-opus-5-6", "--report", tmp_path / "r.json", env=env
        )
    assert done.returncode == 0 and "planner: claude-opus-5-6" in done.stdout and "cache" in done.stdout
    written = [path.read_text() for path in tmp_path.glob("*.json")]
    assert len(written) == 2 and KEY not in "".join([*written, done.stdout, done.stderr])


def test_the_sandbox_scene(robolab, tmp_path):
    done = robolab("do", "create a red sphere", "--scene", "sandbox", "--report", path := tmp_path / "r.json")
    assert done.returncode == 0
    assert [(each["color"], each["shape"]) for each in json.loads(path.read_text())["after"]] == [
        ("red", "sphere")
    ]


def test_the_table_scene_and_a_question(robolab, tmp_path):
    texts = ["pick up the green block", "what are you holding?"]
    done = robolab("do", *texts, "--scene", "table", "--report", path := tmp_path / "r.json")
    report = json.loads(path.read_text())
    assert (
        done.returncode == 0
        and report["scene"] == "table"
        and "answer: The green block is held" in done.stdout
    )
    assert [(each["ok"], each["moved"]) for each in report["commands"]] == [(True, True), (True, False)]
    assert len(report["after"]) == 5 and report["after"][1]["position"][2] > 0.85


def test_bad_usage_is_told_before_anything_runs(robolab, tmp_path):
    for words, cause in (
        (["--planner", "claude"], "ANTHROPIC_API_KEY"),
        (["--scene", "arm", "--robot", "panda"], "--scene table"),
        (["--report", tmp_path], "cannot write"),
    ):
        done = robolab("do", "wave", *words)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_it_imports_neither_ros_nor_the_sdk():
    script = (
        "import sys; from robolab_ros.cli.main import main; status = main(['do', 'nod']); "
        "sys.exit(status or bool({'rclpy', 'anthropic'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=300).returncode == 0
