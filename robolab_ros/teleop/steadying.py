"""A filter that holds still through a tracker's noise, and follows real motion almost at once.

It measures each channel's noise as it goes, so there is no threshold to tune for a camera. A running mean
is slow until the readings have been to one side of it by more than that noise explains, and then quick.
The output is dragged by the mean as if through friction: it sticks when at rest, and slides when moving.
"""

from collections import deque

import numpy as np

from robolab_ros.arrays import Floats

_STILL_RATE_HZ, _OPENING_RATE_HZ = 0.6, 14.0
_TREND_S, _VELOCITY_S, _DRIFT_S = 0.08, 0.05, 0.25
# In standard deviations of the noise: a trend that chance explains, and the output's play.
_CHANCE, _STICKING, _SLIDING = 1.6, 1.2, 0.1
# In standard deviations a second: a drift at which the output has come unstuck.
_UNSTUCK = 4.0
_NOISE_FRAMES = 60
# The median size of the third difference of white noise, in its standard deviations.
_THIRD_DIFFERENCE = 0.6745 * 20**0.5
# A quiet tracker still wanders, which differences between frames do not show.
_LEAST_SHARE = 0.4


def _share(elapsed_s: float, time_constant_s: float | Floats) -> Floats:
    share: Floats = -np.expm1(-elapsed_s / time_constant_s)
    return share


class Steadier:
    def __init__(self, reading: Floats, typical_noise: Floats) -> None:
        self._mean, self._trend, self._count = reading, np.zeros_like(reading), 1
        self._least_noise = typical_noise * _LEAST_SHARE
        self._readings = deque([reading], maxlen=4)
        self._wobbles = deque([typical_noise * _THIRD_DIFFERENCE] * 8, maxlen=_NOISE_FRAMES)
        self.centre()

    def centre(self) -> None:
        """Take up the play, so that noise is as far as it can be from moving the value."""
        self.value = self._mean
        self.velocity, self._drift = np.zeros_like(self._mean), np.zeros_like(self._mean)

    def update(self, reading: Floats, elapsed_s: float) -> None:
        noise = self._noise(reading)
        self._trend += (reading - self._mean - self._trend) * _share(elapsed_s, _TREND_S)
        # A trend over more frames leaves less to chance.
        chance = _CHANCE * (30 * min(elapsed_s, 0.1)) ** 0.5
        surprise = np.maximum(np.abs(self._trend) / noise - chance, 0.0)
        moving_hz = np.abs(self._drift) / noise
        rate_hz = _STILL_RATE_HZ + _OPENING_RATE_HZ * surprise**2 + moving_hz**2 / (moving_hz + _UNSTUCK) * 2
        self._count += 1
        self._mean = self._mean + (reading - self._mean) * np.maximum(
            _share(elapsed_s, 1 / rate_hz), 1 / self._count
        )
        play = noise * (_SLIDING + (_STICKING - _SLIDING) * np.exp(-moving_hz / _UNSTUCK))
        value = np.clip(self.value, self._mean - play, self._mean + play)
        speed, self.value = (value - self.value) / elapsed_s, value
        self.velocity += (speed - self.velocity) * _share(elapsed_s, _VELOCITY_S)
        self._drift += (speed - self._drift) * _share(elapsed_s, _DRIFT_S)

    def _noise(self, reading: Floats) -> Floats:
        self._readings.append(reading)
        if len(self._readings) == 4:
            oldest, older, old, new = self._readings
            self._wobbles.append(np.abs(new - oldest + 3 * (older - old)))
        ranked = np.sort(np.array(self._wobbles), axis=0)
        noise: Floats = np.maximum(ranked[len(ranked) // 2] / _THIRD_DIFFERENCE, self._least_noise)
        return noise
