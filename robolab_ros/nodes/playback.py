"""Playing a file into a demo: only once it is heard, and at the pace of the simulation."""

import threading
import time
from collections.abc import Callable

from robolab_ros.graph import cdr, common
from robolab_ros.graph.echo import takes_part
from robolab_ros.graph.specs import NEWEST
from robolab_ros.graph.taps import Tap
from robolab_ros.nodes.base import LabNode, Publisher

_CHECK_S = 0.1
_LONGEST_STEP_NS = 150_000_000


def when_heard(node: LabNode, output: Publisher, start: Callable[[], object]) -> None:
    """Call `start` once the demo is ready. With no diagnostics to say so, once a node takes `output`."""
    ready = False

    def on_health(health: common.Health) -> None:
        nonlocal ready
        ready = health.ready and any(each.name == node.role for each in health.nodes)

    def is_taken() -> bool:
        listeners = node.get_subscriptions_info_by_topic(output.topic_name)
        return any(takes_part(each.node_name) or not node.demo.name for each in listeners)

    def check() -> None:
        if output.listeners and (ready or ("diagnostics" not in node.expected_nodes and is_taken())):
            node.destroy_timer(timer)
            node.destroy_subscription(subscription)
            start()

    subscription, timer = node.receive(common.HEALTH, on_health), node.every(_CHECK_S, check)


class _SimulatedSeconds:
    """They never go back, though `/clock` does when physics restarts.

    Nor do they leap after a stall of this process: a burst of frames would leave the robot no time to follow.
    """

    def __init__(self, node: LabNode) -> None:
        self._tap, self._lock = Tap(node, common.CLOCK, NEWEST), threading.Lock()
        self._clock_ns = self._passed_ns = 0

    def __call__(self) -> float:
        with self._lock:
            for taken in self._tap.take():
                before_ns, self._clock_ns = self._clock_ns, cdr.clock_ns(taken.data)
                self._passed_ns += min(max(0, self._clock_ns - before_ns), _LONGEST_STEP_NS)
            return self._passed_ns / 1e9


def playback_clock(node: LabNode) -> Callable[[], float]:
    """On a busy machine the simulation slows down, and a recording that did not would run ahead of it."""
    return _SimulatedSeconds(node) if node.demo.name else time.monotonic
