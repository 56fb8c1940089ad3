"""How often each topic was published, and how long its messages took to arrive."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np

from robolab_ros.bags.reader import Bag
from robolab_ros.bags.report import TopicLatency, TopicTraffic
from robolab_ros.graph.documents import Fields

GAP_PERIODS = 3.0
"""An interval this many times the usual one is a gap."""

_MIN_FOR_A_RATE = 10


def traffic(bag: Bag, events: Collection[str]) -> list[Fields]:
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
        intervals_s = np.diff(np.sort(bag.times_ns[name])) / 1e9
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
        rows.append(row.model_dump())
    return rows
