"""A filter that holds still through a tracker's noise, and follows real motion almost at once.

It measures each channel's noise as it goes. A channel moves slowly until the readings have been to one side of
it by more than that noise explains, and then quickly. So there is no threshold to tune for a camera.
"""

from collections import deque

import numpy as np

from robolab_ros.arrays import Floats

_STILL_RATE_HZ = 0.6
_TREND_S = 0.08
# In standard deviations of the noise: a trend that chance explains, and the play in the output.
_CHANCE, _PLAY = 1.2, 0.5
_OPENING_RATE_HZ = 14.0
_VELOCITY_S = 0.05
_NOISE_FRAMES = 60
# The median size of the third difference of white noise, in its standard deviations.
_THIRD_DIFFERENCE = 0.6745 * 20**0.5


class Steadier:
    def __init__(self, reading: Floats, typical_noise: Floats) -> None:
        self.value = reading
        self.velocity = np.zeros_like(reading)
        self._mean, self._trend, self._count = reading, np.zeros_like(reading), 1
        self._least_noise = typical_noise / 5
        self._readings = deque([reading], maxlen=4)
        self._wobbles = deque([typical_noise * _THIRD_DIFFERENCE] * 8, maxlen=_NOISE_FRAMES)

    def update(self, reading: Floats, elapsed_s: float) -> None:
        noise = self._noise(reading)
        self._trend += (reading - self._mean - self._trend) * -np.expm1(-elapsed_s / _TREND_S)
        # Faster frames are averaged over more samples, so chance explains less.
        chance = _CHANCE * (30 * min(elapsed_s, 0.1)) ** 0.5
        rate_hz = (
            _STILL_RATE_HZ + _OPENING_RATE_HZ * np.maximum(np.abs(self._trend) / noise - chance, 0.0) ** 2
        )
        self._count += 1
        self._mean = self._mean + (reading - self._mean) * np.maximum(
            -np.expm1(-rate_hz * elapsed_s), 1 / self._count
        )
        value = np.clip(self.value, self._mean - _PLAY * noise, self._mean + _PLAY * noise)
        self.velocity += ((value - self.value) / elapsed_s - self.velocity) * -np.expm1(
            -elapsed_s / _VELOCITY_S
        )
        self.value = value

    def centre(self) -> None:
        """Take up the play, so that noise is as far as it can be from moving the value."""
        self.value, self.velocity = self._mean, np.zeros_like(self._mean)

    def _noise(self, reading: Floats) -> Floats:
        self._readings.append(reading)
        if len(self._readings) == 4:
            oldest, older, old, new = self._readings
            self._wobbles.append(np.abs(new - oldest + 3 * (older - old)))
        ranked = np.sort(np.array(self._wobbles), axis=0)
        noise: Floats = np.maximum(ranked[len(ranked) // 2] / _THIRD_DIFFERENCE, self._least_noise)
        return noise
