"""Live tracking. Pictures come from any thread, and one worker always takes the newest."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from robolab_ros.errors import RobolabError
from robolab_ros.hands.detector import VideoDetector
from robolab_ros.hands.identity import HandIdentities
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.model import hand_model
from robolab_ros.hands.pictures import camera_pictures, video_pictures
from robolab_ros.hands.vision import Picture
from robolab_ros.pacing import paced

State = Literal["off", "loading", "tracking", "playing", "no_camera", "unavailable"]

_SILENT_S = 1.0
_RETRY_S = 1.0
_MODEL_RETRY_S = 30.0
# Enough empty frames to outlast any consumer's patience with a hand that blinks out.
_FAREWELL_FRAMES, _FAREWELL_S = 4, 0.1


@dataclass(frozen=True)
class TrackerStatus:
    state: State
    message: str
    hands: int = 0
    frames_per_s: float = 0.0
    inference_ms: float = 0.0


class Tracker:
    """Calls `emit` with each frame, and its picture if it has one, from one thread at a time."""

    def __init__(self, model: str, emit: Callable[[HandFrame, Picture | None], object]) -> None:
        self._model, self._emit = model, emit
        self._said: tuple[State, str] = "off", "no camera is in use"
        self._newest: tuple[Picture, float] | None = None
        self._arrived, self._emitting = threading.Condition(), threading.Lock()
        self._closed = threading.Event()
        self._playing: threading.Event | None = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=30)
        self._hands = 0
        self._detector: VideoDetector | None = None
        self._ready = threading.Event()
        self._worker = _spawn(self._work)

    @property
    def status(self) -> TrackerStatus:
        if self._playing:
            return TrackerStatus("playing", "playing a hand recording", self._hands)
        recent = list(self._recent)
        if self._said[0] != "tracking" or len(recent) < 2:
            return TrackerStatus(*self._said)
        rate_hz = (len(recent) - 1) / max(recent[-1][0] - recent[0][0], 1e-3)
        inference_ms = 1000 * sum(took_s for _, took_s in recent) / len(recent)
        return TrackerStatus(*self._said, self._hands, round(rate_hz, 1), round(inference_ms, 1))

    def say(self, state: State, message: str) -> None:
        self._said = state, message

    def offer(self, picture: Picture, stamp_s: float) -> None:
        """It takes the place of any picture that is still waiting."""
        with self._arrived:
            self._newest = picture, stamp_s
            self._arrived.notify()

    def watch_camera(self, device: int | str) -> None:
        self._source(lambda: self._read_camera(device))

    def play_video(self, path: Path, loop: bool) -> None:
        self._source(lambda: self._read_video(path, loop))

    def play_recording(self, frames: Sequence[HandFrame], loop: bool = False) -> None:
        """In real time, and in place of the camera until it ends."""
        self.stop_recording()
        stop = self._playing = threading.Event()
        _spawn(lambda: self._replay(frames, loop, stop))

    def stop_recording(self) -> None:
        if playing := self._playing:
            playing.set()

    def close(self) -> None:
        self._closed.set()
        self.stop_recording()
        with self._arrived:
            self._arrived.notify()
        self._worker.join(_SILENT_S)

    def _source(self, read: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                read()
            except RobolabError as error:
                self.say("unavailable", str(error))

        self.say("loading", "opening the camera")
        _spawn(guarded)

    def _read_camera(self, device: int | str) -> None:
        seen = False
        while not self._closed.is_set():
            for picture in camera_pictures(device):
                if self._closed.is_set():
                    return
                seen = True
                self.offer(picture, time.time())
            self.say(
                "no_camera", f"camera {device} {'was unplugged' if seen else 'is not there, or is in use'}"
            )
            self._closed.wait(_RETRY_S)

    def _read_video(self, path: Path, loop: bool) -> None:
        # The first picture makes the worker load the model, and the film waits for that.
        self.offer(next(video_pictures(path))[1], time.time())
        self._ready.wait()
        while not self._closed.is_set():
            for stamp_s, picture in paced(video_pictures(path), self._closed):
                self.offer(picture, stamp_s)
            if not loop:
                break
        self.say("off", f"{path.name} has ended")

    def _replay(self, frames: Sequence[HandFrame], loop: bool, stop: threading.Event) -> None:
        while not stop.is_set():
            for stamp_s, frame in paced(
                ((frame.stamp_s - frames[0].stamp_s, frame) for frame in frames), stop
            ):
                self._send(replace(frame, stamp_s=stamp_s))
            if self._playing is stop:
                self._farewell()
            if not loop:
                break
        if self._playing is stop:
            self._playing = None

    def _send(self, frame: HandFrame, picture: Picture | None = None) -> None:
        with self._emitting:
            if not self._closed.is_set():
                self._hands = len(frame.hands)
                self._emit(frame, picture)

    def _farewell(self) -> None:
        for _ in range(_FAREWELL_FRAMES):
            self._closed.wait(_FAREWELL_S)
            self._send(HandFrame(time.time()))

    def _take(self) -> tuple[Picture, float] | None:
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest or self._closed.is_set(), _SILENT_S)
            newest, self._newest = self._newest, None
        return newest

    def _work(self) -> None:
        identities, flowing = HandIdentities(), False
        while not self._closed.is_set():
            newest = self._take()
            if self._playing:
                flowing = False
            elif newest is None:
                if flowing:
                    if self._said[0] == "tracking":
                        self.say("no_camera", "pictures have stopped arriving")
                    self._farewell()
                flowing = False
            elif self._detector is None:
                self._load()
            else:
                if not flowing:
                    self._recent.clear()
                    self.say("tracking", "tracking")
                flowing, (picture, stamp_s), began_s = True, newest, time.monotonic()
                detections = self._detector.detect(picture)
                self._recent.append((began_s, time.monotonic() - began_s))
                self._send(identities.assign(stamp_s, detections), picture)
        if self._detector:
            self._detector.close()

    def _load(self) -> None:
        """Only once there is a picture, so that a machine with no camera downloads nothing."""
        try:
            self.say("loading", "loading the hand model")
            model = hand_model(self._model, lambda text: self.say("loading", text))
            self._detector = VideoDetector(model, live=True)
            self.say("no_camera", "waiting for pictures")
            self._ready.set()
        except RobolabError as error:
            self.say("unavailable", str(error))
            self._closed.wait(_MODEL_RETRY_S)


def _spawn(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
