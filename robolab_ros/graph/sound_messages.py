"""Sound as std_msgs/UInt8MultiArray: one channel of 16-bit big-endian samples.

ROS has no standard message for sound, so the label of the one dimension is the media type of RFC 2586,
with the sender's name added: `audio/L16;rate=48000;page=NAME`.
"""

import re

import numpy as np
from std_msgs.msg import MultiArrayDimension, MultiArrayLayout, UInt8MultiArray

from robolab_ros.errors import RefusedError
from robolab_ros.speech.audio import HIGHEST_RATE_HZ, LOWEST_RATE_HZ, Samples

_LABEL = re.compile(r"audio/L16;rate=([0-9]{1,9});page=(.+)")
_FULL_SCALE = 2**15
_LONGEST_S = 2


def sound_message(samples: Samples, rate_hz: int, page: str) -> UInt8MultiArray:
    data = np.clip(samples * _FULL_SCALE, -_FULL_SCALE, _FULL_SCALE - 1).astype(">i2").tobytes()
    only = MultiArrayDimension(
        label=f"audio/L16;rate={rate_hz};page={page}", size=len(data), stride=len(data)
    )
    return UInt8MultiArray(layout=MultiArrayLayout(dim=[only]), data=data)


def read_sound(message: UInt8MultiArray) -> tuple[Samples, int, str]:
    """The samples, their rate and the page. Raises RefusedError."""
    match = _LABEL.fullmatch(message.layout.dim[0].label) if message.layout.dim else None
    if match is None:
        raise RefusedError("sound needs the label audio/L16;rate=HZ;page=NAME on its first dimension")
    rate_hz, (count, odd) = int(match[1]), divmod(len(message.data), 2)
    if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
        raise RefusedError(f"sound has a rate from {LOWEST_RATE_HZ} to {HIGHEST_RATE_HZ} Hz")
    if odd or not 0 < count <= _LONGEST_S * rate_hz:
        raise RefusedError(f"a message holds whole 16-bit samples, up to {_LONGEST_S} s of them")
    return (np.frombuffer(message.data, ">i2") / _FULL_SCALE).astype(np.float32), rate_hz, match[2]
