"""Starved of processor time, the piano slows down, says so, and plays the same notes."""

import json
import random
import signal
import time
from contextlib import suppress

import psutil

from harness.live import is_alive
from robolab_ros.graph import common, piano_topics


def test_the_notes_stay_right_while_every_node_is_starved(live):
    report = live.folder / "report.json"
    states, heard = live.watch(common.PHYSICS_STATE), live.watch(piano_topics.MIDI)
    options = "--once", "--mute", "--time-scale", 3, "--report", report, "--without", "bridge"
    live.start("piano", *options, wait=False).pid("piano_audio")
    # Freezing nodes at random, from their start on, is what a busy scheduler does.
    nodes, chance = live.children(), random.Random(1)
    while live.process.poll() is None and all(map(is_alive, nodes)):
        frozen = chance.sample(nodes, 2)
        for number in (signal.SIGSTOP, signal.SIGCONT):
            for node in frozen:
                with suppress(psutil.NoSuchProcess):
                    node.send_signal(number)
            time.sleep(chance.uniform(0.1, 0.3) if number == signal.SIGSTOP else 0.08)
    live.until(lambda: sum(event.buttons[0] == 0x90 for event in heard) == 13, "a first listener to hear all")
    assert live.wait_exit() == 0
    assert any(state["overloaded"] for state in states)
    assert "overloaded: the simulation has slowed to" in live.output
    figures = json.loads(report.read_text())
    assert [figures["notes"][count] for count in ("played", "missed", "extra", "stuck")] == [13, 0, 0, 0]
    assert figures["onset_error_ms"]["max"] <= 2
