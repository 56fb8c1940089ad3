"""How fast each demo starts, recovers and exits, and the piano under overload: python benchmarks/faults.py

Name demos, or `overload`, to run only those. A demo runs with no camera, microphone or sound. Its start
lasts from the command to `ready` on `health`. Its memory is the proportional set size of the launcher and the
nodes, so a page that several share is counted once. The overload is eight busy processes a core.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.demos import flags, no_devices
from harness.live import Live, is_alive
from harness.waiting import wait_until
from robolab_ros.graph import common
from robolab_ros.graph.demos import demo_names

HOGS_PER_CORE = 8


def timed(action: Callable[[], object]) -> float:
    start_s = time.monotonic()
    action()
    return time.monotonic() - start_s


def life_cycle(name: str) -> str:
    with Live() as live:
        start_s = timed(lambda: live.start(name, *flags(no_devices(name))))
        nodes = live.children()
        cpu_s = sum(sum(each.cpu_times()[:2]) for each in [*nodes, psutil.Process(live.process.pid)])
        memory_mb = (
            sum(each.memory_full_info().pss for each in [*nodes, psutil.Process(live.process.pid)]) / 1e6
        )
        rejoin_s = timed(lambda: live.wait_rejoined("physics_sim", live.kill("physics_sim")))
        nodes = live.children()
        number = signal.SIGKILL if name == "teleop" else signal.SIGTERM if name == "arm" else signal.SIGINT
        exit_s = timed(lambda: (live.stop(number=number), wait_until(lambda: not any(map(is_alive, nodes)))))
    cells = f"{start_s:.1f} s | {cpu_s:.1f} s | {memory_mb:.0f} MB | {rejoin_s:.1f} s | {exit_s:.2f} s"
    return f"| {name} | {len(nodes)} | {cells} ({number.name}) |"


def overload() -> str:
    hogs = []
    with Live() as live:
        report, states = live.folder / "report.json", live.watch(common.PHYSICS_STATE)
        try:
            live.start("piano", "--once", "--mute", "--tempo", 0.5, "--report", report)
            # Each in a session of its own, as each node is: Linux shares the cores between sessions first.
            busy = [sys.executable, "-c", "import signal; signal.alarm(120)\nwhile True: pass"]
            for _ in range(HOGS_PER_CORE * len(os.sched_getaffinity(0))):
                hogs.append(subprocess.Popen(busy, start_new_session=True))
            live.wait_exit()
        finally:
            for hog in hogs:
                hog.kill()
                hog.wait()
        figures = json.loads(report.read_text())
    slowest = min(state["real_time_factor"] for state in states)
    return (
        f"Beside {len(hogs)} busy processes the clock fell to {slowest:.2f}× real time "
        f"(reported as overloaded: {any(state['overloaded'] for state in states)}). "
        f"Notes: {figures['notes']}. Onset error in ms: {figures['onset_error_ms']}."
    )


if __name__ == "__main__":
    print("| demo | nodes | start | its CPU time | memory | physics killed to ready | signal to last exit |")
    for each in sys.argv[1:] or [*demo_names(), "overload"]:
        with redirect_stdout(StringIO()):
            line = overload() if each == "overload" else life_cycle(each)
        print(line, flush=True)
