"""Holding a file's playback until the nodes that want it are listening."""

from collections.abc import Callable

from robolab_ros.graph import common
from robolab_ros.graph.echo import takes_part
from robolab_ros.nodes.base import LabNode, Publisher

_CHECK_S = 0.25
# DDS repeats a lost announcement after 3 s.
_DISCOVERY_S = 7.0


def when_heard(node: LabNode, output: Publisher, start: Callable[[], object]) -> None:
    """Call `start` once `output` has a listener and the demo is up, or has no diagnostics to say so."""
    ready: bool | None = None
    patience_s = _DISCOVERY_S

    def on_health(health: common.Health) -> None:
        nonlocal ready
        ready = health.ready

    def check() -> None:
        nonlocal patience_s
        alone = ready is None and "diagnostics" not in node.parameters[common.EXPECTED_NODES].split(",")
        if not (output.listeners and (ready or alone)):
            return
        # The recorder may be found seconds before the node that acts on the topic.
        patience_s -= _CHECK_S
        listeners = node.get_subscriptions_info_by_topic(output.topic_name)
        if not node.demo.name or patience_s < 0 or any(takes_part(each.node_name) for each in listeners):
            node.destroy_timer(timer)
            node.destroy_subscription(subscription)
            start()

    subscription, timer = node.receive(common.HEALTH, on_health), node.every(_CHECK_S, check)
