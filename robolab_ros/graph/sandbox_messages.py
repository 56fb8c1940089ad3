"""The sandbox's edits and mouse events as standard messages.

An edit is a Marker: `ns` names the object and `text` is the verb, followed for "create" and "restore"
by a colour. `type`, `pose` and `scale.x` are as on `scene`, and a release has its velocity
in `points[0]`.
"""

from typing import get_args

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Joy
from visualization_msgs.msg import Marker, MarkerArray

from robolab_ros.errors import RefusedError
from robolab_ros.graph.messages import to_seconds, to_stamp
from robolab_ros.graph.scene import scene_from_markers, scene_to_bytes
from robolab_ros.models.sandbox import COLORS, Edit, Verb
from robolab_ros.models.scene import SceneObject
from robolab_ros.sandbox.controls import MouseEvent

_VERBS: dict[str, Verb] = {verb: verb for verb in get_args(Verb)}


def edit_message(edit: Edit, stamp: Time) -> Marker:
    text = f"{edit.verb} {edit.color}" if edit.verb in ("create", "restore") else edit.verb
    size_m = (edit.size_m,) * 3
    item = SceneObject(
        edit.name, edit.shape, text, COLORS[edit.color], size_m, edit.position_m, edit.orientation
    )
    marker = deserialize_message(scene_to_bytes([item], to_seconds(stamp)), MarkerArray).markers[1]
    if edit.verb == "release":
        x, y, z = edit.velocity_m_s
        marker.points = [Point(x=x, y=y, z=z)]
    return marker


def read_edit(marker: Marker) -> Edit:
    """Raises RefusedError."""
    word, _, color = marker.text.partition(" ")
    if word not in _VERBS:
        raise RefusedError(f"an edit's text starts with one of {', '.join(_VERBS)}")
    verb = _VERBS[word]
    if verb in ("create", "restore", "hold"):
        if not (items := scene_from_markers(MarkerArray(markers=[marker]))):
            raise RefusedError(
                "the marker must add a CUBE, SPHERE, CYLINDER or, for a pyramid, TRIANGLE_LIST"
            )
        (item,) = items
        place = item.position_m, item.orientation, item.size_m[0]
        return Edit(verb, item.name, *place, shape=item.shape, color=color or "gray")
    thrown = marker.points[0] if marker.points else Point()
    return Edit(verb, marker.ns, velocity_m_s=(thrown.x, thrown.y, thrown.z))


def mouse_message(event: MouseEvent) -> Joy:
    axes = (*(event.screen or (0, 0)), event.aspect, event.push, event.twist_rad, event.grow, *event.orbit)
    message = Joy(axes=list(map(float, axes)), buttons=[int(event.screen is not None), int(event.pressed)])
    message.header.stamp = to_stamp(event.time_s)
    return message


def read_mouse(message: Joy) -> MouseEvent:
    """Raises RefusedError."""
    if len(message.axes) != 8 or len(message.buttons) != 2:
        raise RefusedError("the mouse has 8 axes and 2 buttons")
    (x, y, aspect, push, twist_rad, grow, right, down), (over, pressed) = message.axes, message.buttons
    time_s, screen = to_seconds(message.header.stamp), (x, y) if over else None
    return MouseEvent(time_s, screen, bool(pressed), aspect, push, twist_rad, grow, (right, down))
