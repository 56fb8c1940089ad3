import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from visualization_msgs.msg import Marker, MarkerArray

from robolab_ros.errors import RefusedError
from robolab_ros.graph.messages import to_stamp
from robolab_ros.graph.scene import scene_from_bytes, scene_to_bytes
from robolab_ros.models.sandbox import SHAPES
from robolab_ros.models.scene import SceneObject


def scene(count):
    """Names and colours of every length, so that each field falls on every alignment."""
    rng = np.random.default_rng(count)

    def numbers(size):
        return tuple(rng.integers(1, 64, size) / 64)

    return tuple(
        SceneObject(
            "é" + "n" * rng.integers(9),
            SHAPES[rng.integers(4)],
            "c" * rng.integers(9),
            *map(numbers, (4, 3, 3, 4)),
        )
        if number % 5
        else SceneObject("mug", "cube", "", *map(numbers, (4, 3, 3, 4)), mesh="m" * rng.integers(1, 9))
        for number in range(count)
    )


@pytest.mark.parametrize("count", [0, 1, 60])
def test_both_ways_agree_with_ros(count):
    objects = scene(count)
    message = deserialize_message(scene_to_bytes(objects, 12.5), MarkerArray)
    assert message.markers[0].action == Marker.DELETEALL
    for item, marker in zip(objects, message.markers[1:], strict=True):
        at, turn = marker.pose.position, marker.pose.orientation
        assert (marker.header.frame_id, marker.header.stamp) == ("world", to_stamp(12.5))
        assert (marker.ns, marker.text, marker.mesh_resource) == (item.name, item.color, item.mesh)
        assert (at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w) == (*item.position_m, *item.orientation)
        assert (marker.scale.z, marker.color.g) == (item.size_m[2], item.rgba[1])
        assert len(marker.points) == 18 * (item.shape == "pyramid")
    assert scene_from_bytes(serialize_message(message)) == objects


def test_a_cut_or_scrambled_message_is_read_or_refused():
    data, rng = scene_to_bytes(scene(3), 0), np.random.default_rng(0)
    for length in range(len(data) - 4):
        with pytest.raises(RefusedError):
            scene_from_bytes(data[:length])
    for at in range(len(data)):
        try:
            assert len(scene_from_bytes(data[:at] + rng.bytes(4) + data[at + 4 :])) <= 4
        except RefusedError:
            continue
