"""One episode in memory: its vectors, and its pictures as MP4."""

import io
import os
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import av
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robolab_ros.errors import InputError
from robolab_ros.tasks import FPS
from robolab_ros.tasks.features import STATE

ENCODERS = {
    # LeRobot's own default. It merges no videos of different codecs.
    "av1": ("libsvtav1", {"crf": "30", "g": "2", "preset": "12", "svtav1-params": "lp=1"}),
    # With its macroblock tree, x264 now and then gives other bytes for the same pictures.
    "h264": ("libx264", {"crf": "20", "g": "2", "preset": "veryfast", "threads": "1", "mbtree": "0"}),
}


class Video:
    """Encoded as the frames come. Every second frame is a key frame, for quick seeking."""

    def __init__(self, fps: int = FPS, codec: str = "av1") -> None:
        self.data, self.shape, self._codec = b"", (0, 0, 3), codec
        self.histogram = np.zeros((3, 256), np.int64)
        """Of each colour, over a sample of the pixels."""
        self._fps, self._frames, self._file = fps, 0, io.BytesIO()
        self._output: Any = None

    def add(self, rgb: NDArray[Any]) -> None:
        # Its chroma is halved each way, so an odd row or column is cut.
        rgb = np.ascontiguousarray(rgb[: len(rgb) // 2 * 2, : rgb.shape[1] // 2 * 2])
        if not self._output:
            self.shape, self._output = (len(rgb), rgb.shape[1], 3), av.open(self._file, "w", "mp4")
            # SVT-AV1 would print a page of its settings for each video.
            os.environ.setdefault("SVT_LOG", "0")
            encoder, options = ENCODERS[self._codec]
            stream = self._output.add_stream(encoder, self._fps, options)
            stream.height, stream.width, stream.pix_fmt = *self.shape[:2], "yuv420p"
        if rgb.shape != self.shape:
            raise InputError(f"a camera's pictures change their shape from {self.shape} to {rgb.shape}")
        frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
        frame.pts, frame.time_base, self._frames = self._frames, Fraction(1, self._fps), self._frames + 1
        self._output.mux(self._output.streams[0].encode(frame))
        self.histogram += [np.bincount(rgb[::4, ::4, color].ravel(), minlength=256) for color in range(3)]

    def finish(self) -> None:
        """Fills `data`."""
        if self._output:
            self._output.mux(self._output.streams[0].encode())
            self._output.close()
            self.data, self._file, self._output = self._file.getvalue(), io.BytesIO(), None

    def encoded_as(self, codec: str) -> bytes:
        """The finished video, encoded again if it has another codec."""
        if codec == self._codec:
            return self.data
        other = Video(self._fps, codec)
        with av.open(io.BytesIO(self.data), "r") as file:
            for frame in file.decode(video=0):
                other.add(frame.to_ndarray(format="rgb24"))
        other.finish()
        return other.data


class Episode:
    """Frames of an observation and the action that was commanded after it."""

    def __init__(
        self,
        instruction: str,
        fps: int = FPS,
        seed: int | None = None,
        task: str = "",
        engine: str | None = None,
    ) -> None:
        self.instruction, self.fps, self.seed, self.task, self.engine = instruction, fps, seed, task, engine
        self.success: bool | None = None
        self.source = ""
        """What it was made from, so that an export which is resumed does not store it again."""
        self.robot = ""
        self.randomize = False
        """Whether its environment had `randomize=True`."""
        self.randomize_looks = False
        """Whether its pictures were randomised, as an export's may be though its motion was not."""
        self.vectors: dict[str, list[NDArray[np.float32]]] = {"action": []}
        self.videos: dict[str, Video] = {}

    def __len__(self) -> int:
        return len(self.vectors["action"])

    def add(self, observation: Mapping[str, NDArray[Any]], action: ArrayLike) -> None:
        """Each value is a vector, or a picture of height × width × 3 bytes."""
        for key, value in {**observation, "action": np.asarray(action)}.items():
            if value.ndim == 3:
                self.videos.setdefault(key, Video(self.fps)).add(value)
            else:
                self.vectors.setdefault(key, []).append(np.array(value, np.float32))

    def convert(self, rule: Callable[[ArrayLike], NDArray[np.float32]]) -> None:
        """Puts the states and actions into other units, by `Motors.to_lerobot` or `from_lerobot`."""
        for key in (STATE, "action"):
            if rows := self.vectors.get(key):
                self.vectors[key] = list(rule(rows))

    def finish(self, success: bool | None) -> None:
        """None where nothing judged it. Once finished, it can be pickled."""
        self.success = success
        for video in self.videos.values():
            video.finish()
