"""The two messages that are read straight from their bytes, with no ROS and no copy of a long text."""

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
