"""What the audit has found so far."""

from collections import Counter

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.records import Record

LIMITS = {
    "span_m": 0.22,
    "wrist_speed_m_s": 3.0,
    "wrist_acceleration_m_s2": 100.0,
    "finger_speed_rad_s": 25.0,
    "finger_torque_nm": 1.0,
}
KINDS = (
    "fingertip_off_key",
    "stuck_note",
    "hand_contact",
    "case_contact",
    "finger_overlap",
    "bad_sample",
    *LIMITS,
)

_EXAMPLES_A_KIND = 10
_EPISODE_S = 0.05
# A drive that is clamped at its limit reports the limit, give or take single-precision rounding.
_ROUNDING = 1e-6


class Finding(Record):
    kind: str
    time_s: float
    message: str


class GraspCounts(Record):
    checked: int = 0
    """Rises with two fingers on the object. Each scene in which it is higher counts."""
    carried: int = 0
    """Rises on or against another object, while the robot moved it."""
    unchecked: int = 0
    """Moves at a time for which the recording has no joints."""


class Findings:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter(dict.fromkeys(KINDS, 0))
        self.examples: list[dict[str, object]] = []
        self.peaks = dict.fromkeys(LIMITS, 0.0)
        self._last_seen_s: dict[tuple[str, str], float] = {}

    def add(self, kind: str, time_s: float, message: str) -> None:
        self.counts[kind] += 1
        if self.counts[kind] <= _EXAMPLES_A_KIND:
            self.examples.append({"kind": kind, "time_s": round(float(time_s), 4), "message": message})

    def add_episodes(self, kind: str, subject: str, times_s: Floats, message: str) -> None:
        """Count a fault that lasts over a run of samples once."""
        if len(times_s):
            since_s = np.diff(times_s, prepend=self._last_seen_s.get((kind, subject), -np.inf))
            self._last_seen_s[kind, subject] = times_s[-1]
            for time_s in times_s[np.abs(since_s) > _EPISODE_S]:
                self.add(kind, time_s, message)

    def measure(self, kind: str, subject: str, times_s: Floats, values: Floats) -> None:
        peak = float(values.max(initial=0.0))
        self.peaks[kind] = max(self.peaks[kind], peak)
        message = f"{subject}: {kind} reached {peak:.4g}, and the limit is {LIMITS[kind]:g}"
        self.add_episodes(kind, subject, times_s[values > LIMITS[kind] * (1 + _ROUNDING)], message)
