"""Scene objects as the MarkerArray on `scene`, and back.

Every message is the whole scene: a nameless DELETEALL or DELETE, then a marker for each object with its name
in `ns` and its colour word in `text`. The bytes are written and read directly. For 200 objects that takes
about 1 ms, where rclpy's messages take 90 ms and would stall the physics.
"""

import math
import struct
from collections.abc import Sequence
from functools import lru_cache

from rclpy.serialization import serialize_message
from visualization_msgs.msg import Marker, MarkerArray

from robolab_ros.errors import RefusedError
from robolab_ros.graph.cdr import LITTLE_ENDIAN, CdrReader
from robolab_ros.models.scene import SceneObject, ShapeName

_TYPES: dict[ShapeName, int] = {
    "cube": Marker.CUBE,
    "sphere": Marker.SPHERE,
    "cylinder": Marker.CYLINDER,
    "pyramid": Marker.TRIANGLE_LIST,
}
_SHAPES = {marker_type: shape for shape, marker_type in _TYPES.items()}
_SHAPES[Marker.MESH_RESOURCE] = "cube"
_CORNERS = ((0.5, 0.5, -0.5), (-0.5, 0.5, -0.5), (-0.5, -0.5, -0.5), (0.5, -0.5, -0.5), (0.0, 0.0, 0.5))
# Four sides and the base of a pyramid in a unit box, anticlockwise from outside.
_PYRAMID = [_CORNERS[corner] for corner in (0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4, 0, 2, 1, 0, 3, 2)]
_EVERYTHING = SceneObject("", "cube", "", (0, 0, 0, 0), (0, 0, 0), (0, 0, 0))
# Position, orientation, scale and colour, then lifetime and frame_locked.
_LOOK = "10d4f12x"


def _count(count: int) -> bytes:
    return struct.pack("<I", count)


@lru_cache(maxsize=4096)
def _string(text: str) -> bytes:
    data = text.encode() + b"\0"
    return _count(len(data)) + data + bytes(-len(data) % 4)


_PYRAMID_POINTS = _count(len(_PYRAMID)) + b"".join(struct.pack("<3d", *corner) for corner in _PYRAMID)
# colors, texture_resource, texture (stamp, frame_id, format, data) and uv_coordinates.
_NO_TEXTURE = _count(0) + _string("") + bytes(8) + 2 * _string("") + 2 * _count(0)
# mesh_file (filename, data) and mesh_use_embedded_materials.
_NO_MESH_FILE = _string("") + _count(0) + bytes(4)


def scene_to_bytes(objects: Sequence[SceneObject], time_s: float, clears: bool = True) -> bytes:
    header = struct.pack("<iI", *divmod(round(time_s * 1e9), 10**9)) + _string("world")
    body = bytearray(_count(len(objects) + 1))
    opening = 0, Marker.DELETEALL if clears else Marker.DELETE
    for item in (_EVERYTHING, *objects):
        kind = Marker.MESH_RESOURCE if item.mesh else _TYPES[item.shape]
        kind_and_action = opening if item is _EVERYTHING else (kind, Marker.ADD)
        body += header + _string(item.name) + struct.pack("<3i", 0, *kind_and_action)
        body += bytes(len(body) % 8)
        body += struct.pack(f"<{_LOOK}", *item.position_m, *item.orientation, *item.size_m, *item.rgba)
        body += _PYRAMID_POINTS if kind == Marker.TRIANGLE_LIST else _count(0)
        body += _NO_TEXTURE + _string(item.color) + _string(item.mesh) + _NO_MESH_FILE
    return LITTLE_ENDIAN + body


def scene_from_bytes(data: bytes) -> tuple[SceneObject, ...]:
    """Raises RefusedError."""
    reader = CdrReader(data)
    try:
        return tuple(filter(None, (_read_marker(reader) for _ in range(reader.count()))))
    except (struct.error, UnicodeDecodeError):
        raise RefusedError("the message is not a valid visualization_msgs/msg/MarkerArray") from None


def scene_from_markers(message: MarkerArray) -> tuple[SceneObject, ...]:
    """The objects of a message on `scene`, as a collision checker takes them."""
    return scene_from_bytes(serialize_message(message))


def scene_stamp_s(data: bytes) -> float:
    """That of the first marker."""
    reader = CdrReader(data)
    reader.count()
    return reader.time_ns() / 1e9


def _read_marker(reader: CdrReader) -> SceneObject | None:
    reader.time_ns(), reader.block()
    name, (_, kind, action), look = reader.text(), reader.numbers("3i"), reader.numbers(_LOOK)
    # The points, and all that _NO_TEXTURE stands for.
    reader.block(24, 8), reader.block(16), reader.block()
    reader.time_ns(), reader.block(), reader.block(), reader.block(), reader.block(8)
    color, mesh = reader.text(), reader.text()
    reader.block(), reader.block(), reader.numbers("?")
    if action != Marker.ADD or kind not in _SHAPES:
        return None
    if not (all(map(math.isfinite, look)) and min(look[7:10]) > 0 and any(look[3:7])):
        raise RefusedError(f"the marker {name[:40]!r} has no usable pose or size")
    mesh = mesh if kind == Marker.MESH_RESOURCE else ""
    return SceneObject(name, _SHAPES[kind], color, look[10:], look[7:10], look[:3], look[3:7], mesh=mesh)
