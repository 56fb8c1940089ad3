"""The piano's recorded notes, which the page's build brings, or plain tones where they are absent."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from robolab_ros.paths import page_dir

RATE_HZ = 44_100
Stereo = NDArray[np.complex64]
"""Left in the real part and right in the imaginary, so that one array operation serves both."""

_LONGEST_S = 9.0
_FADE_S = 1.0
_ATTACK_SHARE = 0.02
_TONE_S = 4.0
_NAME = re.compile(r"(?P<number>\d+)|(?P<letter>[A-G])(?P<sharp>[#s]?)(?P<octave>\d)(v\d+)?")
_SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))


@dataclass(frozen=True)
class SampleBank:
    recordings: dict[int, Stereo]
    """By MIDI pitch. A pitch in between is played from its nearest neighbour, faster or slower."""
    warning: str = ""


@lru_cache(maxsize=1)
def load_samples(folder: Path | None = None) -> SampleBank:
    """The page's recordings, or those in `folder`, each named after its note. Without any, plain tones."""
    folder = folder or page_dir() / "samples"
    paths = {pitch: path for path in sorted(folder.glob("*.mp3")) if (pitch := _pitch_of(path.stem))}
    try:
        if paths:
            return SampleBank({pitch: _recording(path) for pitch, path in paths.items()})
        cause = "are not installed (they come with the page, whose build needs npm)"
    except (soundfile.SoundFileError, ValueError) as error:
        cause = f"cannot be read ({error})"
    tones = {pitch: _tone(pitch) for pitch in range(24, 109, 6)}
    return SampleBank(tones, f"the piano samples {cause}, so the sound is synthesised")


def _pitch_of(name: str) -> int | None:
    if not (match := _NAME.fullmatch(name)):
        return None
    if match["number"]:
        return int(match["number"])
    return 12 * (int(match["octave"]) + 1) + _SEMITONES[match["letter"]] + bool(match["sharp"])


def _recording(path: Path) -> Stereo:
    frames, rate_hz = soundfile.read(path, frames=int(_LONGEST_S * RATE_HZ), dtype="float32", always_2d=True)
    if rate_hz != RATE_HZ:
        raise ValueError(f"{path.name} is not at {RATE_HZ} Hz")
    sound: Stereo = (frames[:, 0] + 1j * frames[:, -1]).astype(np.complex64)
    # Each recording starts with 6 to 15 ms of silence, which would be heard as uneven timing.
    loudness = np.abs(sound)
    attack = int(np.argmax(loudness > _ATTACK_SHARE * loudness.max()))
    return _faded(sound[max(0, attack - RATE_HZ // 1000) :])


def _tone(pitch: int) -> Stereo:
    """A struck string: the higher a partial, the weaker it is and the sooner it dies."""
    times_s = np.arange(int(_TONE_S * RATE_HZ), dtype=np.float32) / RATE_HZ
    frequency_hz = 440 * 2 ** ((pitch - 69) / 12)
    wave = np.zeros_like(times_s)
    for partial in range(1, 7):
        if partial * frequency_hz < RATE_HZ / 3:
            decay = np.exp(-times_s * partial * (0.5 + frequency_hz / 600))
            wave += np.sin(2 * np.pi * partial * frequency_hz * times_s) * decay / partial**1.5
    return _faded((0.2 * wave * np.minimum(1, times_s / 0.002) * (1 + 1j)).astype(np.complex64))


def _faded(sound: Stereo) -> Stereo:
    frames = min(len(sound), int(_FADE_S * RATE_HZ))
    sound[-frames:] *= np.linspace(1, 0, frames, dtype=np.float32)
    return sound
