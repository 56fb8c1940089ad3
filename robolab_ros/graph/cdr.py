"""Reading a message straight from its bytes, where rclpy's decoding would cost too much or be unsafe."""

import struct
from contextlib import suppress
from typing import Any

LITTLE_ENDIAN = b"\0\1\0\0"
"""The first four bytes of a message."""


class CdrReader:
    """Takes a message's fields in turn. Raises struct.error if the bytes are too few for what they claim."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, len(LITTLE_ENDIAN)
        self._order = "<" if data[1:2] == b"\1" else ">"

    def numbers(self, layout: str) -> tuple[Any, ...]:
        """`layout` is for `struct`, with its widest field first."""
        self._align(struct.calcsize(layout.lstrip("0123456789")[0]))
        values = struct.unpack_from(self._order + layout, self._data, self._at)
        self._at += struct.calcsize(self._order + layout)
        return values

    def count(self) -> int:
        """The length of a sequence."""
        (count,) = self.numbers("I")
        if count > len(self._data) - self._at:
            raise struct.error("the sequence is longer than the message")
        return int(count)

    def block(self, item_bytes: int = 1, alignment: int = 1) -> bytes:
        """A sequence of items of one size, undecoded."""
        size = self.count() * item_bytes
        self._align(alignment if size else 1)
        self._at += size
        return self._data[self._at - size : self._at]

    def text(self, errors: str = "strict") -> str:
        return self.block()[:-1].decode(errors=errors)

    def time_ns(self) -> int:
        seconds, nanoseconds = self.numbers("iI")
        return int(seconds * 10**9 + nanoseconds)

    def _align(self, size: int) -> None:
        self._at += (len(LITTLE_ENDIAN) - self._at) % size


def clock_ns(data: bytes) -> int:
    """The time in a Clock, or the stamp of a message that starts with a Header. 0 if it is cut short."""
    with suppress(struct.error):
        return CdrReader(data).time_ns()
    return 0


def string_bytes(data: bytes) -> bytes:
    """The UTF-8 text in a String. Empty if it is cut short."""
    with suppress(struct.error):
        return CdrReader(data).block()[:-1]
    return b""


def string_text(data: bytes) -> str:
    return string_bytes(data).decode(errors="replace")


def trajectory_outline(data: bytes, most_joints: int) -> tuple[str, int, int]:
    """A JointTrajectory's `frame_id`, and its counts of joints and points. Blank if it is cut short.

    The points are not looked for, and count as 0, behind more than `most_joints` names.
    """
    with suppress(struct.error):
        reader = CdrReader(data)
        reader.time_ns()
        frame, joints = reader.text("replace"), reader.count()
        if joints > most_joints:
            return frame, joints, 0
        for _ in range(joints):
            reader.block()
        return frame, joints, reader.count()
    return "", 0, 0
