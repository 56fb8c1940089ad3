"""How often each topic was published, and how long its messages took to arrive."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from robolab_ros.bags.contents import IMAGE_TYPES, JOINT_TYPES
from robolab_ros.bags.joints import joint_series
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.report import TopicLatency, TopicTraffic
from robolab_ros.graph.specs import Topic

GAP_PERIODS = 3.0
"""An interval this many times the usual one is a gap."""

_MIN_FOR_A_RATE, _LISTED = 10, 10
# However fast or slow a sensor is, a silence under the first is jitter, and one over the second is a stop.
_SILENCE_S = 0.25, 1.5


class Silence(NamedTuple):
    sensor: str
    from_s: float
    until_s: float

    def __str__(self) -> str:
        return f"{self.sensor} is silent from {self.from_s:.1f} to {self.until_s:.1f} s"


def silences(bag: Bag, name: str) -> list[Silence]:
    """When a topic of pictures or joints had stopped, or one joint of it: several nodes may share a topic."""
    kind, streams = bag.topics[name].type, {name: bag.times_s(name)}
    if kind in JOINT_TYPES and not bag.recorded_demo:
        for joint, (received_s, _, positions, _) in joint_series(bag, Topic(name, kind, "")):
            if (known := np.isfinite(positions)).any():
                streams[f"{joint} on {name}"] = received_s[known]
    found: dict[tuple[float, float], str] = {}
    for sensor, times_s in streams.items():
        usual_s = np.median(np.diff(times_s)) if len(times_s) > 1 else np.inf
        edges_s = np.append(times_s, bag.duration_s)
        for at in np.flatnonzero(np.diff(edges_s) > np.clip(GAP_PERIODS * usual_s, *_SILENCE_S)):
            found.setdefault((edges_s[at], edges_s[at + 1]), sensor)
    return [Silence(sensor, *span) for span, sensor in found.items()]


def traffic(bag: Bag, events: Collection[str]) -> list[TopicTraffic]:
    """`events` names the topics that are known to be no steady stream."""
    latencies_ms: dict[str, array[float]] = defaultdict(lambda: array("f"))
    sizes: Counter[str] = Counter()
    last_sent_ns: dict[str, int] = {}
    for name, data, received_ns, sent_ns in bag.messages():
        sizes[name] += len(data)
        # A latched message that waited for the recorder, or is repeated in a new file, was not slow.
        stale = bag.topics[name].latched and last_sent_ns.get(name, sent_ns) == sent_ns
        last_sent_ns[name] = sent_ns
        if sent_ns != received_ns and not stale:
            latencies_ms[name].append((received_ns - sent_ns) / 1e6)
    rows = []
    for name, topic in sorted(bag.topics.items()):
        if topic.type in JOINT_TYPES + IMAGE_TYPES and not topic.latched and name not in events:
            bag.warnings += map(str, silences(bag, name)[:_LISTED])
        intervals_s = np.diff(bag.times_s(name))
        span_s, latency_ms = float(intervals_s.sum()), None
        if name in latencies_ms:
            ranks = np.percentile(latencies_ms[name], [50, 95, 100]).round(3).tolist()
            latency_ms = TopicLatency(p50=ranks[0], p95=ranks[1], max=ranks[2])
        # Events come when they come: only a steady stream can have a gap.
        usual_s, slow_s = np.percentile(intervals_s, [50, 80]) if len(intervals_s) else (0, 0)
        steady = len(intervals_s) >= _MIN_FOR_A_RATE and slow_s < GAP_PERIODS * usual_s
        steady = steady and not topic.latched and name not in events
        row = TopicTraffic(
            name=name,
            type=topic.type,
            messages=len(intervals_s) + 1,
            bytes=sizes[name],
            rate_hz=round(len(intervals_s) / span_s, 2) if span_s else None,
            longest_interval_ms=round(float(intervals_s.max()) * 1000, 1) if span_s else None,
            gaps=int((intervals_s > GAP_PERIODS * usual_s).sum()) if steady else None,
            latency_ms=latency_ms,
        )
        rows.append(row)
    return rows
