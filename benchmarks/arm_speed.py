"""How soon the arm moves, and how fast `robolab do` runs: python benchmarks/arm_speed.py [--live]

--live times a command on the whole graph, from its publication to the first measured motion.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

# Near and far, from the floor and from a pile.
CARRIES = (
    "put crate 2 on crate 1",
    "put crate 21 on crate 4",
    "put crate 22 on crate 3",
    "move crate 9 to 0, 1.3",
)


def offline(*texts: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "robolab_ros",
            "do",
            "--planner",
            "offline",
            *texts,
            "--report",
            "r.json",
        ]
        began_s = time.perf_counter()
        subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, "ROBOLAB_DATA_DIR": folder},
            check=True,
            capture_output=True,
        )
        wall_s, report = time.perf_counter() - began_s, json.loads(Path(folder, "r.json").read_bytes())
    plans = ", ".join(f"{each['plan_s']:.2f}" for each in report["commands"])
    factor = report["simulated_s"] / wall_s
    print(f"{texts[0]!r} and {len(texts) - 1} more: {report['simulated_s']:.1f} s simulated")
    print(
        f"  {report['real_time_factor']:.1f}× real time with planning and rehearsal, {factor:.1f}× with "
        "start-up too"
    )
    print(f"  ready to move after {plans} s")


def live() -> None:
    from std_msgs.msg import String

    from harness.live import Live
    from robolab_ros.graph import arm_topics, common

    waits_s = []
    with Live() as graph:
        graph.watch(arm_topics.RESULT)
        graph.start("arm", "--planner", "offline")
        for index, text in enumerate(CARRIES):
            graph.let_pass(1.0)
            began_s = time.perf_counter()
            graph.publish(arm_topics.COMMAND, String(data=text))
            graph.wait_for(common.JOINT_STATES, lambda joints: max(map(abs, joints.velocity)) > 0.01)
            waits_s.append(time.perf_counter() - began_s)
            graph.call(arm_topics.RESET)
            graph.wait_for(arm_topics.RESULT, since=index)
    each = ", ".join(f"{wait_s:.2f}" for wait_s in waits_s)
    print(f"live, command to first motion: median {statistics.median(waits_s):.2f} s ({each})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--live", action="store_true")
    if parser.parse_args().live:
        live()
    else:
        offline(CARRIES[0])
        offline("stack the three nearest crates")
        offline(*CARRIES)
