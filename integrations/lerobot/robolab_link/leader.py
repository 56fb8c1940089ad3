"""The lab's arm as a leader. Its clock waits for a real arm that falls behind, which so keeps to its path."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import replace

from robolab_link.lab import Lab, Values
from robolab_link.limiter import SpeedLimiter

# A lab whose clock stands still reports ten times a second.
_SILENCE_S = 0.3
_REPEAT_S, _KEEP_ALIVE_S = 0.02, 0.5

_log = logging.getLogger(__name__)


class LabLeader:
    """`ranges` are the real arm's own, which narrow the lab's limits. No call waits for the lab."""

    def __init__(self, lab: Lab, speed_per_s: float, ranges: Mapping[str, tuple[float, float]]) -> None:
        axes = dict(lab.axes)
        for name, (lower, upper) in ranges.items():
            axis = axes[name]
            axes[name] = replace(axis, lower=max(axis.lower, lower), upper=min(axis.upper, upper))
        self._lab, self._limiter = lab, SpeedLimiter(axes, speed_per_s)
        self._session, self._sent_s = "", -math.inf

    def targets(self, measured: Mapping[str, float]) -> Values:
        """For a real arm that is measured to be there now."""
        now_s, reply = time.monotonic(), self._lab.newest(_SILENCE_S)
        if self._session and not reply:
            _log.warning("The lab is silent, so the arm holds still. It will move slowly to the lab's pose.")
        goal = reply.commanded if reply and reply.session == self._session else None
        self._session = reply.session if reply else ""
        targets = self._limiter.step(goal, measured, now_s)
        holds = self._limiter.is_behind
        if now_s - self._sent_s > (_REPEAT_S if reply and reply.holds_clock != holds else _KEEP_ALIVE_S):
            self._lab.send({}, 0.0 if holds else None)
            self._sent_s = now_s
        return targets
