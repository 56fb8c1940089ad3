"""What every demo has for watching and recording it."""

from robolab_ros.graph.common import CAMERA, EXPECTED_NODES
from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import NodeSpec, Parameter
from robolab_ros.records import Record

TOKEN_VARIABLE = "ROBOLAB_TOKEN"
"""The token of a shared bridge. It is no parameter, because any node can read those."""

PORT = Parameter("port", 8765, "The port of the page and of Foxglove.", range=(1, 65535), read_only=True)
SHARE = Parameter(
    "share", False, "Let the network watch the page. Control then needs a token.", read_only=True
)
ORIGINS = Parameter(
    "origins", "", "More web origins that may control the bridge, with commas.", read_only=True
)
RECORD = Parameter("record", "", "Record a rosbag into this new folder.", read_only=True, is_path=True)


class BridgeStatus(Record):
    demo: str
    starting: list[str]
    down: list[str]
    viewers: int


BRIDGE_STATUS = Document("bridge_status", BridgeStatus)
"""On the bridge's own channel `/bridge/status`, which is no ROS topic."""

BRIDGE = NodeSpec(
    "bridge",
    "robolab_ros.bridge.node:Bridge",
    "Serves the page and Foxglove.",
    (PORT, SHARE, ORIGINS, EXPECTED_NODES, CAMERA),
)
RECORDER = NodeSpec(
    "recorder", "robolab_ros.nodes.recorder:Recorder", "Writes the rosbag.", (RECORD, CAMERA), when="record"
)
OPTIONS = (PORT, SHARE, ORIGINS, RECORD)
