"""The piano's sound, on the sound card."""

from collections import deque
from typing import Any

import numpy as np

from robolab_ros import portaudio
from robolab_ros.errors import RobolabError
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.sound.midi_output import OutputClock
from robolab_ros.piano.sound.sampler import Frames, Sampler
from robolab_ros.piano.sound.samples import RATE_HZ

DELAY_S = 0.06

_BLOCK_FRAMES = 1024


class Playout:
    """Places stamped events in a stream of frames. One thread may `add` while another reads."""

    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler
        self._arrived: deque[MidiEvent] = deque(maxlen=10_000)
        self._due: deque[tuple[int, tuple[int, int, int]]] = deque()
        self._frame, self._clock = 0, OutputClock(DELAY_S)

    def add(self, event: MidiEvent) -> None:
        self._arrived.append(event)

    def read(self, count: int) -> Frames:
        while self._arrived:
            event = self._arrived.popleft()
            self._due.append(
                (round(self._clock.due_s(event.time_s, self._frame / RATE_HZ) * RATE_HZ), event.data)
            )
        pieces, end = [], self._frame + count
        while self._due and self._due[0][0] < end:
            frame, data = self._due.popleft()
            if frame > self._frame:
                pieces.append(self.sampler.render(frame - self._frame))
                self._frame = frame
            self.sampler.handle(data)
        pieces.append(self.sampler.render(end - self._frame))
        self._frame = end
        return np.concatenate(pieces)


class Speaker:
    """The default output device. Raises RobolabError, with the cause, if there is none."""

    def __init__(self) -> None:
        self.playout: Playout | None = None
        sounddevice = portaudio.sounddevice()
        try:
            sounddevice.query_devices(kind="output")
            self._stream = sounddevice.OutputStream(
                RATE_HZ, _BLOCK_FRAMES, channels=2, dtype="float32", latency=DELAY_S, callback=self._fill
            )
            self._stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            raise RobolabError(f"no output device can be opened ({error})") from error

    @property
    def active(self) -> bool:
        """False once the device has gone, as when it is unplugged."""
        return bool(self._stream.active)

    def _fill(self, output: Frames, count: int, _time: Any, _status: Any) -> None:
        playout = self.playout
        output[:] = playout.read(count) if playout else 0

    def close(self) -> None:
        self._stream.close()
