"""Subscriptions that are read in batches, for nodes that only pass bytes along.

A wake-up of rclpy's executor costs nearly a millisecond. Taking from a subscription costs microseconds.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from robolab_ros.errors import InputError
from robolab_ros.graph import cdr
from robolab_ros.graph.common import JOINT_STATES
from robolab_ros.graph.ros_types import decode_message, interface_class, qos_profile
from robolab_ros.graph.specs import EVENTS, Qos, Topic, is_hidden
from robolab_ros.graph.transforms import TF_PERIOD_S, TF_TOPIC, Frames

PARAMETER_EVENTS = Topic(
    "/parameter_events", "rcl_interfaces/msg/ParameterEvent", "Every change of a parameter.", Qos(1000)
)
ECHO_PREFIX = "/_echo"


class Taken(NamedTuple):
    data: bytes
    sent_ns: int
    received_ns: int
    """Both on the wall clock, as the middleware stamped them; 0 where it does not."""


class _Unspun(ReentrantCallbackGroup):  # type: ignore[misc]
    def can_execute(self, entity: Any) -> bool:
        return False


class Tap:
    """The executor leaves it alone, so any one thread may own it."""

    def __init__(self, node: Node, topic: Topic, qos: Qos | None = None) -> None:
        self._node, self._type, self._kind = node, topic.type, interface_class(topic.type)
        self._depth = (qos or topic.qos).depth
        self._subscription = node.create_subscription(
            self._kind,
            topic.name,
            lambda _: None,
            qos_profile(qos or topic.qos),
            callback_group=_Unspun(),
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            raw=True,
        )

    @property
    def has_publisher(self) -> bool:
        return bool(self._subscription.get_publisher_count())

    def take(self) -> Iterator[Taken]:
        """What has arrived. It stops after one queue's worth, so that a flood cannot hold the caller."""
        handle = self._subscription.handle
        for _ in range(self._depth):
            if (taken := handle.take_message(self._kind, True)) is None:
                return
            data, info = taken
            yield Taken(data, info["source_timestamp"] or 0, info["received_timestamp"] or 0)

    def messages(self) -> Iterator[Any]:
        """What has arrived, decoded. Bytes that are no such message are passed over."""
        for taken in self.take():
            with suppress(InputError):
                yield decode_message(taken.data, self._type)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)


class TransformFeed:
    """Turns the bytes of `robot_description`, `joint_states` and `scene` into `/tf`, at display rate."""

    def __init__(self) -> None:
        self.scene = b""
        self._frames: Frames | None = None
        self._due_s = 0.0

    def describe(self, data: bytes) -> None:
        try:
            self._frames = Frames(cdr.string_text(data), with_fixed=True)
        except InputError:
            self._frames = None

    def at_joints(self, data: bytes, now_s: float) -> bytes | None:
        if self._frames is None or now_s < self._due_s:
            return None
        self._due_s = max(self._due_s + TF_PERIOD_S, now_s)
        with suppress(InputError):
            state = decode_message(data, JOINT_STATES.type)
            return self._frames.moving(cdr.clock_ns(data), state.name, state.position, self.scene)
        return None

    def at_clock(self, clock_ns: int, now_s: float) -> bytes | None:
        """A world with no moving joint has no `joint_states` to set the pace."""
        if self._frames is None or not self._frames.is_rigid or now_s < self._due_s:
            return None
        self._due_s = now_s + 1.0
        return self._frames.moving(clock_ns)


def has_robot_transforms(node: Node) -> bool:
    """Whether the graph's own `/tf` holds the robot's links, so that none need be computed."""
    names = {end.node_name for end in node.get_publishers_info_by_topic(TF_TOPIC)}
    return not names.isdisjoint(("physics_sim", "robot_state_publisher"))


def demo_topics(node: Node, topics: tuple[Topic, ...]) -> dict[str, Topic]:
    """By their full names in the node's namespace."""
    return {node.resolve_topic_name(topic.name): topic for topic in topics}


def published_topics(node: Node, known: set[str]) -> dict[str, Topic]:
    """The graph's other topics, each with a QoS that all of its publishers can serve."""
    found = {}
    listed = dict(node.get_topic_names_and_types())
    for name, types in listed.items():
        if name in known or is_hidden(name):
            continue
        if ECHO_PREFIX + name in listed and node.count_publishers(ECHO_PREFIX + name):
            found[name] = Topic(name, types[0], "", EVENTS)
        elif publishers := node.get_publishers_info_by_topic(name):
            profiles = [publisher.qos_profile for publisher in publishers]
            qos = Qos(
                depth=100,
                latched=all(profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for profile in profiles),
                reliable=all(profile.reliability == ReliabilityPolicy.RELIABLE for profile in profiles),
                droppable=not types[0].startswith("rcl_interfaces/"),
            )
            found[name] = Topic(name, publishers[0].topic_type, "", qos)
    return found
