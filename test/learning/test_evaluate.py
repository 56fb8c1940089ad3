"""`robolab evaluate` on users' policies, good and bad."""

import json
from pathlib import Path

import av
import pytest

from robolab_ros.cli.main import main
from robolab_ros.errors import InputError
from robolab_ros.learning import load_policy

POLICIES = """
import os, sys, time
import numpy as np
still = lambda seen: seen["observation.state"]
eager = lambda seen: still(seen) + np.eye(7)[-1]
degrees = lambda seen: np.degrees(still(seen))
mistaken = lambda seen: 1 / 0
leaving = lambda seen: sys.exit(0)
vanishing = lambda seen: os._exit(0)
def stuck(seen):
    while True:
        try:
            time.sleep(9)
        except BaseException:
            pass
class Quitter:
    __call__ = staticmethod(still)
    reset = staticmethod(sys.exit)
"""


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(POLICIES)

    def run(policy, *options, task="Reach"):
        status = main(["evaluate", "--task", task, "--report", "r.json", "--policy", policy, *options])
        return status, json.loads(Path("r.json").read_text()) if status != 2 else None

    return run


def test_it_scores_and_films(evaluate):
    status, report = evaluate("expert", "--episodes", "1", "--video", "v.mp4")
    assert (status, report["successes"], report["results"][0]["reason"]) == (0, 1, "")
    with av.open("v.mp4") as video:
        assert video.streams.video[0].frames == report["results"][0]["steps"]


@pytest.mark.parametrize(
    ("policy", "task", "reason"),
    [
        ("mine:still", "Reach", "mm from the point above red_block"),
        ("mine:eager", "Lift", "mm to the middle of red_block; 20 of 20 actions were past a limit"),
        ("expert", "Stack", "red_block is held by the gripper"),
    ],
)
def test_a_failure_has_its_reason(evaluate, capsys, policy, task, reason):
    status, report = evaluate(policy, "--episodes", "1", "--time-limit", "2", task=task)
    (result,) = report["results"]
    assert (status, report["successes"], result["steps"]) == (0, 0, 20)
    assert reason in result["reason"] and reason in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mistaken", "ZeroDivisionError"),
        ("leaving", "it called sys.exit(0)"),
        ("Quitter", "it called sys.exit(None)"),
        ("vanishing", "its process ended with status 0"),
        ("degrees", "such as degrees"),
        ("stuck", "no answer in 2 s"),
    ],
)
def test_a_policy_that_breaks_ends_the_run_as_a_failure_with_a_report(evaluate, capsys, name, cause):
    status, report = evaluate(f"mine.py:{name}", "--policy-timeout", "2" if name == "stuck" else "60")
    assert (status, report["episodes"], report["successes"]) == (1, 1, 0)
    assert cause in report["error"] and cause in capsys.readouterr().err


def test_code_that_cannot_be_loaded_is_bad_input(evaluate):
    Path("script.py").write_text("import sys; sys.exit(0)")
    assert evaluate("mine:absent")[0] == evaluate("script.py:act")[0] == 2
    assert evaluate("idle", task="script.py:Task")[0] == 2


def test_a_checkpoint_without_lerobot_says_which_option_to_give(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(InputError, match="--lerobot-python"):
        load_policy(str(tmp_path))
