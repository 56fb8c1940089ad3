"""Live tracking. Pictures come from any thread, and one worker always takes the newest."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from robolab_ros.errors import RobolabError
from robolab_ros.hands.detector import VideoDetector
from robolab_ros.hands.identity import HandIdentities
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.model import hand_model
from robolab_ros.hands.pictures import camera_pictures, video_pictures
from robolab_ros.hands.recording import Caption
from robolab_ros.hands.vision import Picture
from robolab_ros.pacing import paced

State = Literal["off", "loading", "tracking", "playing", "no_camera", "unavailable"]

_SILENT_S = 1.0
_STALE_S, _FRAME_GAP_S = 0.01, 0.045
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
    caption: str = ""


class _Shot(NamedTuple):
    picture: Picture
    stamp_s: float
    era: int
    """Counts the changes between the tracker's own source and a borrowed camera."""
    shown: bool = True
    arrived_s: float | None = None
    """For a picture that has travelled: when it got here."""


class Tracker:
    """Calls `emit` with each frame, its picture if it has one, and whether that was lent to be shared.

    The calls come from one thread at a time.
    """

    def __init__(
        self,
        model: str,
        emit: Callable[[HandFrame, Picture | None, bool], object],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`clock` sets the pace of hand recordings."""
        self._model, self._emit, self._clock = model, emit, clock
        self._said: tuple[State, str] = "off", "no camera is in use"
        self._own_said: tuple[State, str] = self._said
        self._newest: _Shot | None = None
        self._era, self._borrowed = 0, False
        self._caption = ""
        self._arrived, self._emitting = threading.Condition(), threading.Lock()
        self._closed, self._camera_off = threading.Event(), threading.Event()
        self.has_camera_open = False
        self._playing: threading.Event | None = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=30)
        self._hands = 0
        self._detector: VideoDetector | None = None
        self._ready = threading.Event()
        self._worker = _spawn(self._work)

    @property
    def status(self) -> TrackerStatus:
        if self._playing:
            return TrackerStatus("playing", "playing a hand recording", self._hands, caption=self._caption)
        recent = list(self._recent)
        if self._said[0] != "tracking" or len(recent) < 2:
            return TrackerStatus(*self._said)
        rate_hz = (len(recent) - 1) / max(recent[-1][0] - recent[0][0], 1e-3)
        inference_ms = 1000 * sum(took_s for _, took_s in recent) / len(recent)
        return TrackerStatus(*self._said, self._hands, round(rate_hz, 1), round(inference_ms, 1))

    def say(self, state: State, message: str) -> None:
        """News of the tracker's own source. A repeat does not push aside later news."""
        if (state, message) != self._own_said and not self._borrowed:
            self._show(state, message)
        self._own_said = state, message

    def offer(self, picture: Picture, stamp_s: float) -> None:
        """It takes the place of any picture that is still waiting."""
        with self._arrived:
            if not self._borrowed:
                self._newest = _Shot(picture, stamp_s, self._era)
                self._arrived.notify()

    def borrow(self, state: State, message: str) -> None:
        """Take pictures from `offer_borrowed` alone, until `give_back`."""
        self._switch(True, state, message)

    def offer_borrowed(self, picture: Picture, stamp_s: float, shown: bool) -> None:
        """Unless `shown`, the picture never reaches `emit`."""
        with self._arrived:
            self._newest = _Shot(picture, stamp_s, self._era, shown, time.monotonic())
            self._arrived.notify()

    def give_back(self, message: str) -> None:
        self._switch(False, "no_camera", message)

    def watch_camera(self, device: int | str) -> None:
        self._source(lambda: self._read_camera(device))

    def turn_camera_off(self) -> None:
        """Its own, for good. A borrowed one goes on."""
        self._camera_off.set()

    def play_video(self, path: Path, loop: bool) -> None:
        self._source(lambda: self._read_video(path, loop))

    def play_recording(
        self,
        frames: Sequence[HandFrame],
        loop: bool = False,
        captions: Sequence[Caption] = (),
        cue: Callable[[threading.Event], object] = lambda stop: None,
    ) -> None:
        """In place of the camera until it ends.

        `cue` is called before each pass, and may take its time. Its event is set if the playing is stopped.
        """
        self.stop_recording()
        stop = self._playing = threading.Event()
        _spawn(lambda: self._replay(frames, loop, captions, cue, stop))

    def stop_recording(self) -> None:
        if playing := self._playing:
            playing.set()

    def close(self) -> None:
        self._closed.set()
        self.turn_camera_off()
        self.stop_recording()
        with self._arrived:
            self._arrived.notify()
        self._worker.join(_SILENT_S)

    def _show(self, state: State, message: str) -> None:
        self._said = state, message

    def _switch(self, borrowed: bool, state: State, message: str) -> None:
        with self._arrived:
            self._era, self._borrowed, self._newest = self._era + 1, borrowed, None
            self._show(state, message)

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
        while not self._camera_off.is_set():
            for picture in takewhile(lambda _: not self._camera_off.is_set(), camera_pictures(device)):
                seen = self.has_camera_open = True
                self._own_said = "tracking", "tracking"
                self.offer(picture, time.time())
            self.has_camera_open = False
            if not self._camera_off.is_set():
                fault = "was unplugged" if seen else "is not there, or is in use"
                self.say("no_camera", f'camera {device} {fault}: for your browser\'s, press "Use my camera"')
                self._camera_off.wait(_RETRY_S)
        self.say("off", f"camera {device} was turned off")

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

    def _replay(
        self,
        frames: Sequence[HandFrame],
        loop: bool,
        captions: Sequence[Caption],
        cue: Callable[[threading.Event], object],
        stop: threading.Event,
    ) -> None:
        while not stop.is_set():
            self._caption = ""
            cue(stop)
            for stamp_s, frame in paced(
                ((frame.stamp_s - frames[0].stamp_s, frame) for frame in frames), stop, self._clock
            ):
                self._caption = next((text for at_s, text in captions[::-1] if at_s <= frame.stamp_s), "")
                self._send(replace(frame, stamp_s=stamp_s))
            if self._playing is stop:
                self._farewell()
            if not loop:
                break
        if self._playing is stop:
            self._playing = None

    def _send(self, frame: HandFrame, picture: Picture | None = None, lent: bool = False) -> None:
        with self._emitting:
            if not self._closed.is_set():
                self._hands = len(frame.hands)
                self._emit(frame, picture, lent)

    def _farewell(self) -> None:
        for _ in range(_FAREWELL_FRAMES):
            self._closed.wait(_FAREWELL_S)
            self._send(HandFrame(time.time()))

    def _take(self) -> _Shot | None:
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest or self._closed.is_set(), _SILENT_S)
            # A picture that is old from its journey, and has then had to queue, makes every later one queue
            # too. Passing it over, if the next comes on time, costs a frame and ends the queue.
            arrived_s = self._newest.arrived_s if self._newest else None
            if arrived_s and (waited_s := time.monotonic() - arrived_s) > _STALE_S:
                self._arrived.wait(max(_FRAME_GAP_S - waited_s, 0))
            newest, self._newest = self._newest, None
        return newest if newest and newest.era == self._era else None

    def _work(self) -> None:
        identities = HandIdentities()
        flowing: int | None = None
        while not self._closed.is_set():
            shot = self._take()
            if self._playing:
                flowing = None
            elif shot is None:
                if flowing is not None:
                    if self._said[0] == "tracking":
                        self._show("no_camera", "pictures have stopped arriving")
                    self._farewell()
                flowing = None
            elif self._detector is None:
                self._load()
            else:
                if flowing != shot.era:
                    self._recent.clear()
                    self._show("tracking", "tracking")
                flowing, began_s = shot.era, time.monotonic()
                detections = self._detector.detect(shot.picture)
                self._recent.append((began_s, time.monotonic() - began_s))
                picture = shot.picture if shot.shown else None
                self._send(identities.assign(shot.stamp_s, detections), picture, shot.arrived_s is not None)
        if self._detector:
            self._detector.close()

    def _load(self) -> None:
        """Only once there is a picture, so that a machine with no camera downloads nothing."""
        try:
            self._show("loading", "loading the hand model")
            model = hand_model(self._model, lambda text: self._show("loading", text))
            self._detector = VideoDetector(model, live=True)
            self._show("no_camera", "waiting for pictures")
            self._ready.set()
        except RobolabError as error:
            self._show("unavailable", str(error))
            # A user who has pressed the button again should not wait out the rest.
            with self._arrived:
                era = self._era
                self._arrived.wait_for(
                    lambda: self._closed.is_set() or (self._borrowed and self._era != era), _MODEL_RETRY_S
                )


def _spawn(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
