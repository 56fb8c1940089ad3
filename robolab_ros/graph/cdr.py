"""The few fields that are read straight from their bytes, with no ROS and no copy of a long text."""

import struct
from contextlib import suppress

_HEADER_BYTES = 4


def _order(data: bytes) -> str:
    return "<" if data[1:2] == b"\1" else ">"


def clock_ns(data: bytes) -> int:
    """The time in a Clock, or the stamp of a message that starts with a Header. 0 if it is cut short."""
    with suppress(struct.error):
        seconds, nanoseconds = struct.unpack_from(f"{_order(data)}iI", data, _HEADER_BYTES)
        return int(seconds * 10**9 + nanoseconds)
    return 0


def string_bytes(data: bytes) -> bytes:
    """The UTF-8 text in a String. Empty if it is cut short."""
    with suppress(struct.error):
        (length,) = struct.unpack_from(f"{_order(data)}I", data, _HEADER_BYTES)
        return data[_HEADER_BYTES + 4 : _HEADER_BYTES + 3 + length]
    return b""


def string_text(data: bytes) -> str:
    return string_bytes(data).decode(errors="replace")


def trajectory_outline(data: bytes, most_joints: int) -> tuple[str, int, int]:
    """A JointTrajectory's `frame_id`, and its counts of joints and points. Blank if it is cut short.

    The points are not looked for, and count as 0, behind more than `most_joints` names.
    """
    at = _HEADER_BYTES + 8

    def count() -> int:
        nonlocal at
        at += -at % 4 + 4
        return int(struct.unpack_from(f"{_order(data)}I", data, at - 4)[0])

    def text() -> bytes:
        nonlocal at
        length = count()
        at += length
        return data[at - length : at - 1]

    with suppress(struct.error):
        frame, joints = text().decode(errors="replace"), count()
        if joints > most_joints:
            return frame, joints, 0
        for _ in range(joints):
            text()
        return frame, joints, count()
    return "", 0, 0
