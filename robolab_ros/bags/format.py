"""What the writer and the readers of a recording agree on."""

from typing import NamedTuple

from robolab_ros.records import Record

FORMAT_VERSION = 1
"""Of our use of rosbag2."""
METADATA_FILE = "metadata.yaml"
METADATA_ROOT = "rosbag2_bagfile_information"
MCAP_MAGIC = b"\x89MCAP0\r\n"


class CustomData(Record):
    robolab_format: str = str(FORMAT_VERSION)
    robolab_demo: str = ""
    robolab_namespace: str = ""


class BagTopic(NamedTuple):
    name: str
    type: str
    latched: bool = False


class Recorded(NamedTuple):
    topic: str
    data: bytes
    """CDR, as it was published."""
    received_ns: int
    sent_ns: int
    """Both on the wall clock. They are equal where the bag does not say when a message was sent."""
