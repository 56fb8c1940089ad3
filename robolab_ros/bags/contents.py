"""Recorded bytes as messages and documents, without ROS."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from robolab_ros.bags.reader import Bag
from robolab_ros.errors import InputError
from robolab_ros.graph.specs import Topic

JOINT_TYPES = ("sensor_msgs/msg/JointState",)
IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")

# Kilted's serialize_message pads a message by this much, and ROS reads it all the same.
_PADDING_BYTES = 8


def contents(bag: Bag, topics: Iterable[Topic], from_ns: int = 0) -> Iterator[tuple[Topic, float, Any]]:
    """Each message's topic, its seconds into the recording, and itself (a dict, if it is a document).

    Malformed messages are passed over, as the live nodes refuse them, and counted in the bag's warnings.
    """
    store = get_typestore(Stores.ROS2_JAZZY)
    wanted = {bag.name_of(topic): topic for topic in topics if bag.has(topic)}
    malformed: Counter[str] = Counter()
    for recorded in bag.messages(wanted, from_ns):
        topic = wanted[recorded.topic]
        try:
            try:
                message: Any = store.deserialize_cdr(recorded.data, topic.type)
            except SerdeError:
                message = store.deserialize_cdr(recorded.data[:-_PADDING_BYTES], topic.type)
            if topic.document:
                # Without a model, a long list is not worth the schema check's time.
                checked = bool(topic.document.model) or len(message.data) < 4096
                message = topic.document.decode(message.data, check_schema=checked)
        except (SerdeError, InputError):
            malformed[recorded.topic] += 1
        else:
            yield topic, (recorded.received_ns - bag.start_ns) / 1e9, message
    bag.warnings += [
        f"{count} malformed messages on {name} were left out" for name, count in malformed.items()
    ]


def stamp_s(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1_000_000_000)
