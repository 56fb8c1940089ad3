"""Turns key and pedal events into sound."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robolab_ros.piano.sound.samples import RATE_HZ, SampleBank, Stereo
from robolab_ros.piano.sound.sounding import Dampers, is_strike

Frames = NDArray[np.float32]
"""One row a frame: left, right."""

_MAX_VOICES = 48
_DAMPING_S = 0.06  # the time constant of a string under its damper
_RESTRIKE_S = 0.015
_INAUDIBLE_GAIN = 1e-3
_VELOCITY_EXPONENT = 1.8
_FULL_GAIN = 1.3


@dataclass
class _Voice:
    pitch: int
    recording: Stereo
    step: float
    gain: float
    place: float = 0.0
    fade_s: float | None = None

    def mix_into(self, mix: Stereo) -> bool:
        """Add this voice's next frames, and say whether it still sounds."""
        count = min(len(mix), int((len(self.recording) - 2 - self.place) / self.step))
        if count <= 0:
            return False
        frames = np.arange(count, dtype=np.float32)
        first = int(self.place)
        if self.step == 1:
            wave = self.recording[first : first + count]
        else:
            places = frames * np.float32(self.step) + np.float32(self.place - first)
            whole = np.floor(places)
            before = whole.astype(np.intp) + first
            wave = self.recording[before]
            wave += (self.recording[before + 1] - wave) * (places - whole)
        self.place += count * self.step
        if self.fade_s is None:
            mix[:count] += wave * self.gain
        else:
            mix[:count] += wave * (self.gain * np.exp(frames / -(self.fade_s * RATE_HZ)))
            self.gain *= float(np.exp(-count / (self.fade_s * RATE_HZ)))
        return self.fade_s is None or self.gain > _INAUDIBLE_GAIN


class Sampler:
    def __init__(self, bank: SampleBank) -> None:
        self.volume = 1.0
        self._bank = bank
        self._dampers = Dampers()
        self._voices: list[_Voice] = []

    @property
    def silent(self) -> bool:
        return not self._voices

    def handle(self, data: tuple[int, int, int]) -> None:
        silenced = self._dampers.apply(data)
        for voice in self._voices:
            if voice.pitch in silenced and voice.fade_s is None:
                voice.fade_s = _DAMPING_S
        if is_strike(data):
            self._strike(data[1], data[2])

    def _strike(self, pitch: int, velocity: int) -> None:
        ringing = [voice for voice in self._voices if voice.fade_s is None]
        for voice in [voice for voice in ringing if voice.pitch == pitch] + ringing[: 1 - _MAX_VOICES]:
            voice.fade_s = _RESTRIKE_S
        nearest = min(self._bank.recordings, key=lambda recorded: abs(recorded - pitch))
        gain = _FULL_GAIN * (velocity / 127) ** _VELOCITY_EXPONENT
        self._voices.append(
            _Voice(pitch, self._bank.recordings[nearest], 2 ** ((pitch - nearest) / 12), gain)
        )
        del self._voices[: -2 * _MAX_VOICES]

    def render(self, count: int) -> Frames:
        mix = np.zeros(count, dtype=np.complex64)
        if count:
            self._voices = [voice for voice in self._voices if voice.mix_into(mix)]
        # A loud chord bends gently instead of clipping.
        frames: Frames = np.tanh(mix.view(np.float32).reshape(-1, 2)) * np.float32(self.volume)
        return frames
