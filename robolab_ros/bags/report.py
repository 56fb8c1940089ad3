"""The fields that the analysis of any recording has. A demo's own analysis adds its fields beside them."""

from typing import Literal

from pydantic import JsonValue

from robolab_ros.records import Record


class BagFacts(Record):
    demo: str | None
    namespace: str
    start_unix_s: float
    duration_s: float
    warnings: list[str]


class TopicLatency(Record):
    p50: float
    p95: float
    max: float


class TopicTraffic(Record):
    name: str
    type: str
    messages: int
    bytes: int
    rate_hz: float | None
    longest_interval_ms: float | None
    gaps: int | None
    latency_ms: TopicLatency | None


class NodeOutage(Record):
    at_s: float
    node: str


class BagEvent(Record):
    at_s: float
    topic: str
    content: JsonValue


class JointTravel(Record):
    """A figure is None if no message gave a number for it."""

    min: float | None
    max: float | None
    last: float | None
    peak_speed: float | None


class ObjectAtEnd(Record):
    name: str
    position: list[float]


class BagSummary(Record):
    outages: list[NodeOutage]
    restarts: dict[str, int]
    overloaded_share: float | None
    events: list[BagEvent]
    joints: dict[str, JointTravel]
    objects: list[ObjectAtEnd]


class BagAnalysis(Record):
    version: Literal[1] = 1
    bag: BagFacts
    topics: list[TopicTraffic]
    summary: BagSummary
