"""Sound from a file or the microphone, as pieces of 16 kHz mono."""

import queue
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.errors import InputError, RobolabError
from robolab_ros.speech.libraries import speech_library

RATE_HZ = 16_000
Samples = NDArray[np.float32]

_MICROPHONE_PATIENCE_S = 2.0
_MICROPHONE_BLOCK_S = 0.064
_MICROPHONE_BACKLOG_S = 10.0


class NoMicrophoneError(RobolabError):
    """There is none, or it was unplugged. Trying again later may work."""


class _Resampler:
    def __init__(self) -> None:
        self._resampler = speech_library("av").AudioResampler(format="fltp", rate=RATE_HZ)

    def __call__(self, frame: Any) -> Iterator[Samples]:
        """None flushes what is left."""
        for piece in self._resampler.resample(frame):
            yield np.nan_to_num(piece.to_ndarray(), posinf=0, neginf=0).mean(axis=0)


def file_sound(path: Path) -> Iterator[Samples]:
    """Any format, rate and channel count that FFmpeg reads, a piece at a time however long it is."""
    av, resample = speech_library("av"), _Resampler()
    try:
        # An open file, and no protocols, so that a playlist cannot send FFmpeg to the network.
        with (
            path.open("rb") as file,
            av.open(file, mode="r", options={"protocol_whitelist": "none"}) as container,
        ):
            if not container.streams.audio:
                raise InputError(f"{path} holds no sound")
            for frame in container.decode(audio=0):
                frame.pts = None
                yield from resample(frame)
            yield from resample(None)
    except (av.FFmpegError, ValueError, OSError) as error:
        raise InputError(
            f"cannot read {path} as sound: {getattr(error, 'strerror', None) or error}"
        ) from error


def microphone_sound() -> Iterator[Samples]:
    """The default input device, until it fails; then NoMicrophoneError."""
    av, sounddevice, resample = speech_library("av"), speech_library("sounddevice"), _Resampler()
    blocks: queue.Queue[Samples] = queue.Queue(round(_MICROPHONE_BACKLOG_S / _MICROPHONE_BLOCK_S))

    def arrive(block: Samples, *_: object) -> None:
        if not blocks.full():
            blocks.put(block.T.copy())

    try:
        # PortAudio lists the devices only when it starts, and one may have been plugged in since.
        sounddevice._terminate()
        sounddevice._initialize()
        rate_hz = round(sounddevice.query_devices(kind="input")["default_samplerate"])
        size = round(rate_hz * _MICROPHONE_BLOCK_S)
        with sounddevice.InputStream(rate_hz, size, channels=1, dtype="float32", callback=arrive):
            while True:
                frame = av.AudioFrame.from_ndarray(blocks.get(timeout=_MICROPHONE_PATIENCE_S), "fltp", "mono")
                frame.sample_rate = rate_hz
                yield from resample(frame)
    except sounddevice.PortAudioError as error:
        raise NoMicrophoneError("no microphone found") from error
    except queue.Empty as error:
        raise NoMicrophoneError("the microphone has stopped") from error
