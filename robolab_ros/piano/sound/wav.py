"""The piano's sound, written to a WAV file as its events come."""

import math
import os
import wave
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from robolab_ros.errors import OutputError
from robolab_ros.outputs import can_replace, naming_failures, put_in_place, replacing, unused
from robolab_ros.physics.midi_event import ALL_NOTES_OFF, CONTROL_CHANGE, MidiEvent
from robolab_ros.piano.sound.sampler import Sampler
from robolab_ros.piano.sound.samples import RATE_HZ, SampleBank, load_samples

MAX_WAV_S = 6 * 3600
"""A WAV file holds 4 GiB at most, which is a little more than this."""

_BLOCK_FRAMES = 8192
_TAIL_S = 0.6


def write_wav(
    events: Iterable[MidiEvent], path: str | os.PathLike[str], at_least_s: float = 0.0
) -> list[str]:
    """A whole performance on its own time axis. Gives any warning about the samples."""
    bank = load_samples()
    with replacing(path) as partial, closing(WavRecorder(partial, bank, name=path)) as recorder:
        for event in events:
            recorder.add(event)
        recorder.extend_to(at_least_s)
    return [bank.warning] if bank.warning else []


class WavRecorder:
    """The file starts at time zero. A stretch without events is cut to `longest_gap_s`.

    Its header is right after every event, so a killed process leaves a file that plays. A file that is
    already there stays until `close`; the sound is in `NAME.partial.wav` meanwhile, and after a failure.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        bank: SampleBank,
        longest_gap_s: float = math.inf,
        name: str | os.PathLike[str] = "",
    ) -> None:
        """`name` is what errors call the file, if not `path`."""
        self._path, self._sampler, self._longest_gap_s = Path(path), Sampler(bank), longest_gap_s
        self._name, self._partial = name or path, self._path
        self._origin_s, self._frames = 0.0, 0
        with naming_failures(self._name):
            if self._path.exists() and can_replace(self._path):
                self._partial = unused(self._path.resolve().with_name(f"{self._path.stem}.partial.wav"))
            self._file = self._partial.open("wb")
            self._wav = wave.Wave_write(self._file)
            self._wav.setparams((2, 2, RATE_HZ, 0, "NONE", ""))
            self._wav.writeframes(b"")

    def add(self, event: MidiEvent) -> None:
        """Raises OutputError when the file is full or cannot be written."""
        gap_s = event.time_s - self._origin_s - self._frames / RATE_HZ
        if gap_s > self._longest_gap_s:
            self._origin_s += gap_s - self._longest_gap_s
        elif gap_s < -1:
            # The clock was set back, as a replay does.
            self._origin_s += gap_s
        self.extend_to(event.time_s)
        self._sampler.handle(event.data)

    def extend_to(self, time_s: float) -> None:
        until = round((time_s - self._origin_s) * RATE_HZ)
        if until > MAX_WAV_S * RATE_HZ:
            raise OutputError(f"{self._name} is full: a WAV file holds {MAX_WAV_S // 3600} hours")
        with naming_failures(self._name):
            while self._frames < until:
                frames = self._sampler.render(min(_BLOCK_FRAMES, until - self._frames))
                self._wav.writeframes(np.rint(frames * 32767).astype(np.int16).tobytes())
                self._frames += len(frames)

    def close(self) -> None:
        """Let the last notes die away."""
        self._sampler.handle((CONTROL_CHANGE, ALL_NOTES_OFF, 0))
        with naming_failures(self._name):
            with self._file, self._wav:
                self.extend_to(min(self._frames / RATE_HZ + _TAIL_S, MAX_WAV_S) + self._origin_s)
            if self._partial != self._path:
                put_in_place(self._partial, self._path)

    def abandon(self) -> None:
        """In place of `close`, after a failure."""
        with suppress(OSError), self._file:
            self._wav.close()
