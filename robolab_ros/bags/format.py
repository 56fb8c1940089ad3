"""What the writer and the readers of a recording agree on."""

from dataclasses import dataclass
from typing import NamedTuple

FORMAT_VERSION = 1
"""Of our use of rosbag2. It is stored with the demo's name and namespace, as custom data."""
VERSION_KEY, DEMO_KEY, NAMESPACE_KEY = "robolab_format", "robolab_demo", "robolab_namespace"
METADATA_FILE = "metadata.yaml"
METADATA_ROOT = "rosbag2_bagfile_information"
MCAP_MAGIC = b"\x89MCAP0\r\n"


@dataclass(frozen=True)
class BagTopic:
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
