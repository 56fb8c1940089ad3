"""A subscription to a camera's topic that loses no frames.

A raw frame is sent in many datagrams, and is lost with any one of them. A reliable subscriber asks for those
again, but cannot hear a best-effort publisher. So the subscription is made to suit the publishers.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import ReliabilityPolicy

from robolab_ros.errors import InputError
from robolab_ros.graph.specs import Qos, Topic
from robolab_ros.nodes.base import LabNode

_RAW, _COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_DEPTH = 5
_CHECK_S = 0.1
_ROOMY_BYTES = 4 * 2**20


def subscribe_images(node: LabNode, name: str, callback: Callable[[Any], object]) -> None:
    """Call back with each Image or CompressedImage, whichever is published. Raises InputError."""
    try:
        full_name = node.resolve_topic_name(name)
    except (InvalidTopicNameException, ValueError, RuntimeError, TypeError):
        raise InputError(f"camera: {name!r} is not a ROS topic's name") from None
    current: Topic | None = None
    subscription = None

    def follow() -> None:
        nonlocal current, subscription
        ends = [
            end
            for end in node.get_publishers_info_by_topic(full_name)
            if end.topic_type in (_RAW, _COMPRESSED)
        ]
        if not ends:
            return
        reliable = all(end.qos_profile.reliability == ReliabilityPolicy.RELIABLE for end in ends)
        topic: Topic = Topic(name, ends[0].topic_type, "", Qos(_DEPTH, reliable=reliable, droppable=True))
        if topic != current:
            if subscription:
                node.destroy_subscription(subscription)
            current, subscription = topic, node.subscribe(topic, callback)
            if not reliable and topic.type == _RAW and _largest_buffer_bytes() < _ROOMY_BYTES:
                node.get_logger().warning(
                    f"{name} is best-effort, and a frame does not fit this machine's socket buffers, so "
                    "many will be lost. Publish it reliably or compressed, or run "
                    f"`sudo sysctl net.core.rmem_max={_ROOMY_BYTES}`"
                )

    node.every(_CHECK_S, follow)


def _largest_buffer_bytes() -> int:
    with suppress(OSError):
        return int(Path("/proc/sys/net/core/rmem_max").read_text())
    return _ROOMY_BYTES
