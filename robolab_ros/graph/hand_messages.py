"""Hands as sensor_msgs/PointCloud2: one row of 21 points for each hand, so that any viewer draws them."""

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from robolab_ros.errors import RefusedError
from robolab_ros.hands.landmarks import LANDMARK_COUNT, SIDES, Hand, HandFrame

HAND_FRAME_ID = "hand_camera"

# x, y and z are Hand.metric_m; u, v and w are Hand.image; side is 0 for left and 1 for right.
_NAMES = ("x", "y", "z", "u", "v", "w", "side", "aspect")
_FIELDS = [
    PointField(name=name, offset=4 * column, datatype=PointField.FLOAT32, count=1)
    for column, name in enumerate(_NAMES)
]
_POINT_BYTES = 4 * len(_NAMES)


def hands_to_message(frame: HandFrame) -> PointCloud2:
    table = np.empty((len(frame.hands), LANDMARK_COUNT, len(_NAMES)), "<f4")
    for rows, hand in zip(table, frame.hands, strict=True):
        rows[:, :3], rows[:, 3:6], rows[:, 6:] = (
            hand.metric_m,
            hand.image,
            (SIDES.index(hand.side), hand.aspect),
        )
    sec, nanosec = divmod(round(frame.stamp_s * 1e9), 10**9)
    return PointCloud2(
        header=Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=HAND_FRAME_ID),
        height=len(frame.hands),
        width=LANDMARK_COUNT,
        fields=_FIELDS,
        point_step=_POINT_BYTES,
        row_step=_POINT_BYTES * LANDMARK_COUNT,
        data=table.tobytes(),
        is_dense=True,
    )


def hands_from_message(message: PointCloud2) -> HandFrame:
    """Raises RefusedError, with the reason, for a cloud that is not laid out as hands."""
    stamp_s = message.header.stamp.sec + message.header.stamp.nanosec / 1e9
    count = message.height * message.width
    if count == 0:
        return HandFrame(stamp_s)
    if list(message.fields) != _FIELDS or message.point_step != _POINT_BYTES or message.is_bigendian:
        raise RefusedError(f"hands need the little-endian float32 fields {', '.join(_NAMES)}, in that order")
    if count not in (LANDMARK_COUNT, 2 * LANDMARK_COUNT) or len(message.data) != count * _POINT_BYTES:
        raise RefusedError(f"hands need {LANDMARK_COUNT} points each, for at most two hands")
    table = np.frombuffer(message.data, "<f4").astype(float).reshape(-1, LANDMARK_COUNT, len(_NAMES))
    if not np.isin(table[:, 0, 6], (0, 1)).all():
        raise RefusedError("a hand's side is 0 for left or 1 for right")
    hands = (Hand(SIDES[int(rows[0, 6])], rows[:, 3:6], rows[:, :3], float(rows[0, 7])) for rows in table)
    return HandFrame(stamp_s, tuple(hands))
