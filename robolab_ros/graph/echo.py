"""How the recorder and the bridge see commands without subscribing to them.

`ros2 topic pub --once` sends as soon as it has found one subscriber, and then exits. So the node that obeys a
command is its only subscriber, and repeats each message on the hidden topic `/_echo/TOPIC`.
"""

import struct
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from rclpy.node import Node

from robolab_ros.graph import common, viewing
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.inputs import TRANSCRIPT
from robolab_ros.graph.specs import EVENTS, Qos, Topic, is_hidden
from robolab_ros.graph.taps import ECHO_PREFIX, Taken, Tap

# A ByteMultiArray with no layout, whose data is the time at which the command was sent and then its CDR.
_WRAPPING = struct.Struct("<4sIIIq")
_TIME_BYTES = 8
_REVIEW_S = 0.3
_WATCHERS = (viewing.BRIDGE.name, viewing.RECORDER.name)


def takes_part(node_name: str) -> bool:
    """False for the nodes that only watch, and for ROS's own tools, which are hidden nodes."""
    return node_name not in _WATCHERS and not node_name.startswith("_")


def command_names(demo: Demo) -> set[str]:
    """The topics that people publish on."""
    listed = [each for each in demo.writable if isinstance(each, Topic)]
    listed += [*demo.inputs, common.JOINT_TRAJECTORY, common.CANCEL_GOAL, TRANSCRIPT]
    events = {
        each.name for each in listed if each.qos.reliable and not (each.qos.latched or each.qos.droppable)
    }
    return {each.name for each in demo.all_topics if each.name in events and not is_hidden(each.name)}


def echo_topic(node: Node, name: str) -> Topic:
    return Topic(ECHO_PREFIX + node.resolve_topic_name(name), "std_msgs/msg/ByteMultiArray", "", EVENTS)


def echo_bytes(data: bytes, sent_ns: int) -> bytes:
    return _WRAPPING.pack(b"\0\1\0\0", 0, 0, _TIME_BYTES + len(data), sent_ns) + data


class CommandTap:
    """Has the shape of a Tap."""

    def __init__(self, node: Node, topic: Topic, qos: Qos, is_up: Callable[[], bool]) -> None:
        self._is_up = is_up
        self._node, self._topic, self._qos = node, topic, qos
        self._name, echo = node.resolve_topic_name(topic.name), echo_topic(node, topic.name)
        self._echo_name, self._echo = echo.name, Tap(node, echo, replace(echo.qos, depth=qos.depth))
        self._direct: Tap | None = None
        self._left: list[Taken] = []
        self._recent: deque[tuple[int, int]] = deque(maxlen=qos.depth)
        self._review_s = 0.0
        self._review()

    def _review(self) -> None:
        """Listen directly while no node repeats the topic, unless that node may yet be starting."""
        self._review_s = time.monotonic() + _REVIEW_S
        if self._node.count_publishers(self._echo_name):
            if self._direct:
                self._left += self._direct.take()
                self._direct.close()
                self._direct = None
        elif not self._direct:
            ends = self._node.get_publishers_info_by_topic(self._name)
            ends += self._node.get_subscriptions_info_by_topic(self._name)
            # ROS's own tools must go on waiting for a node that obeys.
            if any(takes_part(end.node_name) for end in ends) or self._is_up():
                self._direct = Tap(self._node, self._topic, self._qos)

    def take(self) -> Iterator[Taken]:
        if time.monotonic() >= self._review_s:
            self._review()
        left, self._left = self._left, []
        for taken in (*left, *(self._direct.take() if self._direct else ()), *self._echoes()):
            # It may come both ways, or from two nodes.
            mark = taken.sent_ns or taken.received_ns, hash(taken.data)
            if mark not in self._recent or not mark[0]:
                self._recent.append(mark)
                yield taken

    def close(self) -> None:
        for tap in filter(None, (self._echo, self._direct)):
            tap.close()

    def _echoes(self) -> Iterator[Taken]:
        for data, _, received_ns in self._echo.take():
            if len(data) > _WRAPPING.size:
                *_, length, sent_ns = _WRAPPING.unpack_from(data)
                yield Taken(data[_WRAPPING.size :][: length - _TIME_BYTES], sent_ns, received_ns)


def observe(node: Node, demo: Demo, topic: Topic, qos: Qos, is_up: Callable[[], bool]) -> Tap | CommandTap:
    """A tap for a node that only watches. `is_up` says whether all the demo's nodes are."""
    if topic.name in command_names(demo) or node.count_publishers(echo_topic(node, topic.name).name):
        return CommandTap(node, topic, qos, is_up)
    return Tap(node, topic, qos)
