"""Starved of processor time, the piano slows down, says so, and plays the same notes."""

import json
import random
import signal
import time
from contextlib import suppress

import psutil

from harness.live import is_alive
from robolab_ros.graph import common


def test_the_notes_stay_right_while_every_node_is_starved(live):
    report = live.folder / "report.json"
    states = live.watch(common.PHYSICS_STATE)
    live.start("piano", "--once", "--mute", "--time-scale", 2, "--report", report, "--without", "bridge")
    # Freezing nodes at random is what a busy scheduler does, without taking the cores from other tests.
    nodes, chance = live.children(), random.Random(1)
    while live.process.poll() is None and all(map(is_alive, nodes)):
        frozen = chance.sample(nodes, 3)
        for number in (signal.SIGSTOP, signal.SIGCONT):
            for node in frozen:
                with suppress(psutil.NoSuchProcess):
                    node.send_signal(number)
            time.sleep(chance.uniform(0.1, 0.3) if number == signal.SIGSTOP else 0.05)
    assert live.wait_exit() == 0
    assert any(state["overloaded"] for state in states)
    assert "overloaded: the simulation has slowed to" in live.output
    figures = json.loads(report.read_text())
    assert [figures["notes"][count] for count in ("played", "missed", "extra", "stuck")] == [13, 0, 0, 0]
    assert figures["onset_error_ms"]["max"] <= 2
