"""Finds publishers that a node cannot hear. DDS's own event for this would slow every wake-up."""

import time
from collections.abc import Iterator

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

_PERIOD_S = 0.9


class QosWatch:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._wanted: dict[str, QoSProfile] = {}
        self._named: set[bytes] = set()
        self._due_s = 0.0

    def add(self, topic: str, profile: QoSProfile) -> None:
        self._wanted[topic] = profile

    def news(self) -> Iterator[tuple[str, str]]:
        """A topic and a reason, once for each such publisher."""
        if time.monotonic() < self._due_s:
            return
        self._due_s, named, self._named = time.monotonic() + _PERIOD_S, self._named, set()
        for topic, wanted in list(self._wanted.items()):
            for end in self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic)):
                if needs := " and ".join(_unmet(wanted, end.qos_profile)):
                    self._named.add(identity := bytes(end.endpoint_gid))
                    if identity not in named:
                        who = f"the publisher in {end.node_name} has incompatible QoS"
                        yield topic, f"{who}, so nothing that it sends arrives. It must offer {needs}"


def _unmet(wanted: QoSProfile, offered: QoSProfile) -> Iterator[str]:
    if (wanted.reliability, offered.reliability) == (
        ReliabilityPolicy.RELIABLE,
        ReliabilityPolicy.BEST_EFFORT,
    ):
        yield "reliability `reliable`"
    if (wanted.durability, offered.durability) == (
        DurabilityPolicy.TRANSIENT_LOCAL,
        DurabilityPolicy.VOLATILE,
    ):
        yield "durability `transient_local`"
