"""A looped, recorded piano with viewers coming and going: python benchmarks/soak.py [--minutes 30]

One viewer stays throughout, and its notes are compared with the recording's. The others stay for a few
seconds each, and one in four of them never reads. Exits with 1 for a lost or stuck note, a restarted node,
or a node whose memory grew by more than 5% between the second and the last fifth of the run.
"""

import argparse
import asyncio
import os
import random
import sys
import time
from collections import defaultdict
from contextlib import redirect_stdout
from io import StringIO
from itertools import count
from pathlib import Path

import numpy as np
import psutil
from viewers import KEY_BYTES, Arrivals, view

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.live import Live
from robolab_ros.bags.analysis import analyze
from robolab_ros.bags.reader import Bag
from robolab_ros.graph.network import loopback_variables

MAX_GROWTH = 0.05
FAULTS = ("missed", "late", "extra", "stuck")


async def come_and_go(port: int, rng: random.Random, visits: list[int]) -> None:
    for number in count():
        visit = asyncio.create_task(view(port, None if number % 4 == 3 else defaultdict(list)))
        try:
            await asyncio.sleep(rng.uniform(1, 15))
        finally:
            visit.cancel()
        visits.append(number)
        await asyncio.sleep(rng.uniform(0, 5))


async def soak(live: Live, minutes: float, seats: int) -> tuple[Arrivals, dict[str, list[float]], int]:
    nodes = {node["name"]: psutil.Process(node["pid"]) for node in live.wait_ready()["nodes"]}
    resident: Arrivals = defaultdict(list)
    visits: list[int] = []
    tasks = [asyncio.create_task(view(live.port, resident))]
    tasks += [
        asyncio.create_task(come_and_go(live.port, random.Random(seat), visits)) for seat in range(seats)
    ]
    memory_mb: dict[str, list[float]] = {name: [] for name in nodes}
    end_s = time.monotonic() + minutes * 60
    while time.monotonic() < end_s:
        await asyncio.sleep(2)
        for name, process in nodes.items():
            memory_mb[name].append(process.memory_info().rss / 1e6)
    if tasks[0].done():
        raise SystemExit("the viewer that stays was disconnected")
    for task in tasks:
        task.cancel()
    return resident, memory_mb, len(visits)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30.0)
    parser.add_argument("--viewers", type=int, default=3, help="How many come and go at a time.")
    parser.add_argument("--piece", default="reference-phrase")
    arguments = parser.parse_args()
    os.environ.update(loopback_variables())
    with redirect_stdout(StringIO()), Live() as live:
        live.start("piano", "--piece", arguments.piece, "--loop", "--mute", "--record", live.folder / "bag")
        resident, memory_mb, visits = asyncio.run(soak(live, arguments.minutes, arguments.viewers))
        live.stop()
        began_s = time.process_time()
        report = analyze(bag := Bag(live.folder / "bag"))
        analysis_s = time.process_time() - began_s
        played = [message.data[:KEY_BYTES] for message in bag.messages({"/piano/midi"})]
        bag_mb = sum(path.stat().st_size for path in bag.path.iterdir()) / 1e6
    heard = [key for key, _ in resident["/piano/midi"]]
    lost = len(set(played[played.index(heard[0]) : played.index(heard[-1])]) - set(heard))
    notes, audit = report["notes"], report["audit"]
    print(
        f"{arguments.minutes:g} min, {report['takes']} loops at {report['real_time_factor']}× real time,"
        f" {visits} visits\n"
        f"{notes['played']} of {notes['target']} notes; {', '.join(f'{notes[key]} {key}' for key in FAULTS)};"
        f" p95 onset {report['onset_error_ms']['p95']} ms\n"
        f"audit {'passed' if audit['ok'] else audit['violations']}: {audit['notes']}\n"
        f"the viewer that stayed heard {len(heard)} events and lost {lost}\n"
        f"bag: {bag_mb:.0f} MB, analysed in {analysis_s:.0f} s of CPU"
    )
    grown = False
    for name, samples in memory_mb.items():
        _, early, _, _, late = (float(np.median(part)) for part in np.array_split(samples, 5))
        print(f"{name:18} {early:6.1f} MB in the second fifth, {late:6.1f} MB in the last")
        grown |= late > early * (1 + MAX_GROWTH)
    return int(bool(lost or grown or not audit["ok"] or any(notes[key] for key in FAULTS)))


if __name__ == "__main__":
    sys.exit(main())
