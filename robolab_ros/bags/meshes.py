"""A recording's own copy of its meshes, so that it replays on a machine that never had them."""

import struct

from robolab_ros.bags.format import Recorded
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.writer import BagWriter
from robolab_ros.graph.definitions import message_definition
from robolab_ros.graph.specs import LATCHED, Topic
from robolab_ros.models import mesh_store

MESHES = Topic(
    "/robolab_meshes", "std_msgs/msg/UInt8MultiArray", "In bags only: a zip of every mesh so far.", LATCHED
)

# Little-endian CDR: the encapsulation, no dimensions, no offset, and the length of the data.
_HEADER = struct.Struct("<4sIII")


class MeshRecorder:
    def __init__(self, bag: BagWriter) -> None:
        self._bag = bag
        self._named: set[str] = set()
        self._written = 0
        self._time_ns = 0

    def notice(self, message: Recorded) -> None:
        if message.topic.endswith(("/robot_description", "/scene")):
            self._named |= mesh_store.folders_named_in(message.data)
        self._time_ns = message.received_ns

    def flush(self) -> None:
        if len(self._named) > self._written:
            self._written, packed = len(self._named), mesh_store.pack(self._named)
            self._bag.add_topic(MESHES.name, MESHES.type, message_definition(MESHES.type), MESHES.qos)
            data = _HEADER.pack(b"\0\1\0\0", 0, 0, len(packed)) + packed
            self._bag.write(Recorded(MESHES.name, data, self._time_ns, self._time_ns))


def restore_meshes(bag: Bag) -> None:
    """Put a bag's meshes, if it has any, where the bridge finds them. Raises InputError."""
    if bag.has(MESHES) and (message := bag.last_before(MESHES.name, bag.end_ns + 1)):
        mesh_store.unpack(message.data[_HEADER.size :])
