"""The lab's arm and cameras as a follower. Given the length of a frame, it steps the lab's clock by that."""

import logging
import math
import struct
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_link.bridge import LabError
from robolab_link.lab import Lab, Reply, Values

Pixels = NDArray[np.uint8]

# One frame of the cameras and one tick of the controller, so the lab draws a frame while it runs the next.
_PICTURE_AGE_S = 0.044
_TICK_S = 0.011
_FRESH_S = 1.0
_REVIEW_S, _SLOW_SHARE = 10.0, 0.9

_log = logging.getLogger(__name__)


class LabCamera:
    def __init__(self, lab: Lab, name: str) -> None:
        self._bridge, self._name = lab.bridge, name
        self._pictures: deque[tuple[float, Pixels]] = deque(maxlen=4)
        self._bridge.watch(f"cameras/{name}/image_raw", self._keep)

    def picture(self, time_s: float = 0.0) -> Pixels:
        """It waits for one that is at most a frame older than that time."""

        def find() -> tuple[float, Pixels] | None:
            return next((each for each in self._pictures if each[0] >= time_s - _PICTURE_AGE_S), None)

        return self._bridge.require(find, f"picture from its camera {self._name}")[1].copy()

    def _keep(self, data: bytes) -> None:
        time_s, pixels = _read_image(data)
        # A restart of physics sets the clock back.
        if self._pictures and time_s < self._pictures[-1][0]:
            self._pictures.clear()
        self._pictures.append((time_s, pixels))


class LabFollower:
    """Raises LabError."""

    def __init__(self, lab: Lab) -> None:
        self.lab, self.cameras = lab, {name: LabCamera(lab, name) for name in lab.cameras}
        self._frame: Reply | None = None
        self._frame_s: float | None = None
        self._is_stepping = self._has_led = False
        self._review = time.monotonic(), 0.0

    def observe(self, frame_s: float | None) -> dict[str, Any]:
        """The joints at the end of the last action's frame, or with no `frame_s` as they are now."""
        self._finish_step()
        now = self.lab.newest(_FRESH_S)
        if not (frame_s and now and now.holds_clock):
            self._begin_step({}, frame_s)
            now = self.lab.finish()
        return now.state | {key: camera.picture(now.time_s) for key, camera in self.cameras.items()}

    def act(self, action: Mapping[str, Any], frame_s: float | None) -> Values:
        """Returns the action as it was sent, within the limits."""
        if unknown := [name for name in action if name not in self.lab.axes]:
            raise LabError(
                f"the action has {', '.join(unknown)}, but the lab's robot is a {self.lab.robot_type} with "
                f"{', '.join(self.lab.axes)}. Is it for another --robot, or from a data set of version 1?"
            )
        sent = {}
        for name, value in action.items():
            if not math.isfinite(value):
                raise ValueError(f"the action's {name} is {value}")
            axis = self.lab.axes[name]
            sent[name] = min(max(float(value), axis.lower), axis.upper)
        if not self._has_led:
            self._begin_step(sent, frame_s)
        self._has_led = False
        return sent

    def lead(self, frame_s: float | None) -> Values:
        """Let whatever drives the lab run the frame, and give what it commanded. The next `act` is void."""
        self._begin_step({}, frame_s)
        self._has_led = True
        return self.lab.finish().commanded

    def lay_out(self, seed: int, task: str = "") -> None:
        self._finish_step()
        self._frame = None
        self.lab.lay_out(seed, task)

    def _begin_step(self, action: Values, frame_s: float | None) -> None:
        self._finish_step()
        self.lab.send(action, frame_s)
        self._is_stepping, self._frame_s = True, frame_s

    def _finish_step(self) -> None:
        if self._is_stepping:
            self._is_stepping = False
            before, self._frame = self._frame, self.lab.finish()
            self._check_pace(before, self._frame)

    def _check_pace(self, before: Reply | None, now: Reply) -> None:
        wall_s, (since_wall_s, since_s) = time.monotonic(), self._review
        if before and before.holds_clock and self._frame_s:
            if now.session != before.session:
                _log.warning("The lab was reset between two frames.")
            elif (gap_s := now.time_s - before.time_s) > self._frame_s + _TICK_S:
                _log.warning("LeRobot was away, so the lab ran on for %.1f s between two frames.", gap_s)
            elif wall_s - since_wall_s < _REVIEW_S:
                return
            elif (share := (now.time_s - since_s) / (wall_s - since_wall_s)) < _SLOW_SHARE:
                _log.warning(
                    "The lab runs at %.2f of real time. Frames keep their length on its clock.", share
                )
        self._review = wall_s, now.time_s


def _read_image(data: bytes) -> tuple[float, Pixels]:
    """The stamp and the pixels of a `sensor_msgs/Image` of `rgb8`, in little-endian CDR."""
    seconds, nanoseconds, frame_id_bytes = struct.unpack_from("<iII", data, 4)
    at = _aligned(16 + frame_id_bytes)
    height, width, encoding_bytes = struct.unpack_from("<III", data, at)
    # After the encoding come the byte order, the length of a row and that of the pixels.
    at = _aligned(at + 12 + encoding_bytes + 1) + 8
    pixels = np.frombuffer(data, np.uint8, height * width * 3, at)
    return seconds + nanoseconds / 1e9, pixels.reshape(height, width, 3)


def _aligned(offset: int) -> int:
    return offset + -offset % 4
