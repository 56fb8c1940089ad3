"""Tells from the measured joints when the hands have come to rest."""

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.instrument import Instrument
from robolab_ros.motion.trajectory import JointSample

# Longer than a stop takes to reach the drives, so that a held note is not taken for rest.
_STILL_FOR_S = 0.25
_TOLERANCE = 5e-4  # metres or radians
# Hands that tremble against something must not hold up the music for ever.
_PATIENCE_S = 3.0


class HandStillness:
    def __init__(self, instrument: Instrument) -> None:
        self.positions: Floats | None = None
        """The driven joints, once they are still."""
        self._driven = instrument.driven_joints
        self._joints = set(instrument.robot.limits())
        self._first_s: float | None = None
        self._anchor: tuple[float, Floats] | None = None

    def observe(self, sample: JointSample) -> None:
        """A sample of another instrument, as before a change of keyboard, starts the wait again."""
        if set(sample.joint_names) != self._joints or not np.isfinite(sample.positions).all():
            self.positions = self._first_s = self._anchor = None
            return
        positions = sample.positions[[sample.joint_names.index(name) for name in self._driven]]
        if self._first_s is None or sample.time_s < self._first_s:
            self._first_s, self._anchor = sample.time_s, None
        if self._anchor is None or np.abs(positions - self._anchor[1]).max() > _TOLERANCE:
            self._anchor = sample.time_s, positions
        still = (
            sample.time_s - self._anchor[0] >= _STILL_FOR_S or sample.time_s - self._first_s >= _PATIENCE_S
        )
        self.positions = positions if still else None
