"""The bridge under a crowd: python benchmarks/viewers.py [--viewers 20] [--piece fur-elise] [--seconds 20]

The piano plays once with nobody watching, then for the viewers and for one more that subscribes to every
topic and never reads. Latency runs from the publisher's DDS stamp to the viewer's reading of the frame.
"""

import argparse
import asyncio
import json
import os
import struct
import sys
import time
from collections import defaultdict
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import psutil
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.live import Live
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.network import loopback_variables
from robolab_ros.graph.specs import EVENTS
from robolab_ros.graph.taps import Tap

TIMED = {"/joint_states": common.JOINT_STATES, "/piano/midi": piano_topics.MIDI}
# What the page subscribes to.
WATCHED = (
    *TIMED,
    "/robot_description",
    *(f"/piano/{name}" for name in ("plan", "transport", "report", "contacts")),
)
# A message's header and what follows it tell it from any other.
KEY_BYTES = 64

Arrivals = dict[str, list[tuple[bytes, float]]]


async def view(port: int, arrivals: Arrivals | None) -> None:
    """Watch until cancelled. With no `arrivals`, stall."""
    subprotocols = [Subprotocol("foxglove.websocket.v1")]
    address = f"ws://127.0.0.1:{port}/live"
    async with connect(
        address, subprotocols=subprotocols, max_size=None, ping_interval=None, proxy=None
    ) as link:
        await link.recv()
        while not isinstance(frame := await link.recv(), str):
            pass
        topics = {channel["id"]: channel["topic"] for channel in json.loads(frame)["channels"]}
        wanted = [
            {"id": key, "channelId": key} for key in topics if arrivals is None or topics[key] in WATCHED
        ]
        await link.send(json.dumps({"op": "subscribe", "subscriptions": wanted}))
        try:
            if arrivals is None:
                link.transport.pause_reading()
                await asyncio.Future()
            async for frame in link:
                if arrivals is not None and isinstance(frame, bytes) and frame[0] == 1:
                    topic = topics[struct.unpack_from("<I", frame, 1)[0]]
                    arrivals[topic].append((frame[13 : 13 + KEY_BYTES], time.time()))
        finally:
            link.transport.abort()


async def crowd(live: Live, viewers: int, seconds: float) -> str:
    bridge = psutil.Process(live.pid("bridge"))
    taps = {name: Tap(live.node, topic, EVENTS) for name, topic in TIMED.items()}
    seen: list[Arrivals] = [defaultdict(list) for _ in range(viewers)]
    tasks = [asyncio.create_task(view(live.port, each)) for each in ([*seen, None] if viewers else [])]
    while not all(each["/joint_states"] for each in seen):
        await asyncio.sleep(0.1)
    await asyncio.to_thread(live.call, piano_topics.RESTART)
    began_s, cpu_s, memory_mb = time.time(), sum(bridge.cpu_times()[:2]), []
    sent_s: dict[str, dict[bytes, float]] = {name: {} for name in TIMED}
    while time.time() < began_s + seconds:
        await asyncio.sleep(0.5)
        memory_mb.append(bridge.memory_info().rss / 1e6)
        for name, tap in taps.items():
            fresh = (taken for taken in tap.take() if taken.sent_ns > began_s * 1e9)
            sent_s[name] |= {taken.data[:KEY_BYTES]: taken.sent_ns / 1e9 for taken in fresh}
    cores = (sum(bridge.cpu_times()[:2]) - cpu_s) / (time.time() - began_s)
    await asyncio.sleep(0.5)
    for task in tasks:
        task.cancel()
    text = f"  bridge: {cores:.2f} cores; {memory_mb[2]:.1f} MB after 1.5 s, {max(memory_mb):.1f} MB at most"
    for name, sent in sent_s.items() if viewers else ():
        # A clock that stands repeats a sample: only the last sending of each is known.
        delays_ms = [
            (at_s - sent[key]) * 1000
            for each in seen
            for key, at_s in each[name]
            if at_s > sent.get(key, at_s)
        ]
        lost = sum(len(sent.keys() - dict(each[name]).keys()) for each in seen)
        p50, p95, worst = np.percentile(delays_ms, [50, 95, 100])
        text += f"\n  {name}: p50 {p50:.1f} ms, p95 {p95:.1f} ms, max {worst:.0f} ms;"
        text += f" {len(delays_ms)} delivered, {lost} not"
    return text


def measure(piece: str, viewers: int, seconds: float) -> str:
    with Live() as live:
        live.start("piano", "--piece", piece, "--mute")
        live.wait_for(piano_topics.TRANSPORT, lambda state: state["take"])
        speeds = live.watch(common.PHYSICS_STATE)
        text = asyncio.run(crowd(live, viewers, seconds))
        take = live.wait_for(piano_topics.REPORT)["take"]
    notes, speed = take["notes"], np.mean([state["real_time_factor"] for state in speeds[3:]])
    return (
        f"{viewers} viewers{' and a stalled one' if viewers else ''}:"
        f" {notes['played']} of {notes['target']} notes,"
        f" {notes['extra']} extra, {notes['stuck']} stuck, p95 onset {take['onset_error_ms']['p95']} ms,"
        f" {speed:.2f}× real time\n{text}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewers", type=int, default=20)
    parser.add_argument("--piece", default="fur-elise")
    parser.add_argument("--seconds", type=float, default=20.0)
    arguments = parser.parse_args()
    os.environ.update(loopback_variables())
    for viewers in (0, arguments.viewers):
        with redirect_stdout(StringIO()):
            text = measure(arguments.piece, viewers, arguments.seconds)
        print(text, flush=True)


if __name__ == "__main__":
    main()
