"""Grades each lab on the live graph: python benchmarks/labs.py [TASK...] [--episodes 20] [--engine E]

The solution runs on every seed, and the starter on the first. Times are of the wall clock, for the whole
command. `Camera` is the pick-and-place solution. `Imitation` learns from 100 demonstrations of other seeds.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.live import ROBOLAB
from harness.offline_lab import LABS, PARTS, task_option


def grade(name: str, version: str, folder: str, *options: str) -> dict:
    node = sys.executable, LABS / f"{PARTS[name]}_{version}.py", "demos"
    command = *ROBOLAB, "grade", "--task", task_option(name), "--report", "report.json", *options, "--", *node
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False)
    assert done.returncode in (0, 1)
    return json.loads(Path(folder, "report.json").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(PARTS))
    parser.add_argument("--episodes", default="20")
    parser.add_argument("--seed", default="2000000")
    parser.add_argument("--engine", default="pybullet")
    arguments = parser.parse_args()
    options = "--seed", arguments.seed, "--engine", arguments.engine
    for name in arguments.tasks:
        with tempfile.TemporaryDirectory() as folder:
            if name == "Imitation":
                collect = "collect", "--task", task_option(name), "--episodes", "100", "--cameras", "none"
                subprocess.run(
                    [*ROBOLAB, *collect, "--out", "demos"], cwd=folder, check=True, capture_output=True
                )
            began_s = time.monotonic()
            report = grade(name, "solution", folder, "--episodes", arguments.episodes, *options)
            print(
                f"{name}: {report['successes']} of {report['episodes']} in {time.monotonic() - began_s:.0f} s"
            )
            for result in report["results"]:
                if not result["success"]:
                    print(f"  seed {result['seed']}: {result['reason']}")
            (started,) = grade(name, "starter", folder, "--episodes", "1", *options)["results"]
            print(f"  the starter: {started['reason'] or 'passed'}", flush=True)


if __name__ == "__main__":
    main()
