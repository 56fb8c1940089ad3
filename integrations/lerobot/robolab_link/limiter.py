"""Targets for a real arm that never jump: they start where the arm is, and move at a limited speed.

Lengths are in LeRobot's units: degrees, and for a gripper hundredths of its travel.
"""

import math
from collections.abc import Mapping

from robolab_link.lab import Axis, Values

LONGEST_STEP_S = 0.05
"""A slower loop gets a slower arm, and no longer steps."""
MAX_LEAD = 10.0
"""How far a target may be ahead of its joint, so that an arm which is held back does not spring forward."""
JOINING_SHARE = 1 / 3
"""Of the speed, on the way to a goal that has jumped. No collision guard has checked that way."""

_JUMP = 45.0
_BEHIND_S = 0.1
_STALL_S = 0.25
# A servo under load rests this far from its target.
_SAG = 4.0


class SpeedLimiter:
    """A joint that is found past a limit starts from there, and goes no further out."""

    def __init__(self, axes: Mapping[str, Axis], speed_per_s: float) -> None:
        if not 0 < speed_per_s < math.inf:
            raise ValueError(f"the top speed must be a positive number, not {speed_per_s}")
        self._axes, self._speed_per_s = axes, speed_per_s
        self._joints = [name for name, axis in axes.items() if not axis.is_gripper]
        self._targets: Values = {}
        self._measured: Values = {}
        self._time_s, self._is_joining = math.inf, True
        self.is_behind = False
        """Whether the targets are on their way, and far enough behind the goal to cut its corners."""

    def step(self, goal: Mapping[str, float] | None, measured: Mapping[str, float], now_s: float) -> Values:
        """The next targets. With no goal they hold. Raises ValueError if the arm's position is not known."""
        if unknown := [name for name in self._axes if not math.isfinite(measured.get(name, math.nan))]:
            raise ValueError(f"the follower does not say where its {', '.join(unknown)} is")
        elapsed_s, self._time_s, self.is_behind = max(now_s - self._time_s, 0.0), now_s, False
        if not self._targets or elapsed_s > _STALL_S:
            self._find_arm(measured)
        self._measured = dict(measured)
        if goal is None or not all(math.isfinite(goal[name]) for name in self._axes):
            self._is_joining = True
        else:
            self._advance(goal, min(elapsed_s, LONGEST_STEP_S))
        return dict(self._targets)

    def _find_arm(self, measured: Mapping[str, float]) -> None:
        """Something else, such as a policy, may have moved it. If not, new targets would let it sink."""
        for name in self._axes:
            ends = (self._targets[name], self._measured[name]) if name in self._targets else ()
            if not (ends and min(ends) - _SAG <= measured[name] <= max(ends) + _SAG):
                self._targets[name] = float(measured[name])
        self._is_joining = True

    def _advance(self, goal: Mapping[str, float], step_s: float) -> None:
        gaps = {
            name: _clamped(goal[name], axis.lower, axis.upper) - self._targets[name]
            for name, axis in self._axes.items()
        }
        widest = max(abs(gaps[name]) for name in self._joints)
        self._is_joining |= widest > _JUMP
        speed_per_s = self._speed_per_s * (JOINING_SHARE if self._is_joining else 1.0)
        stride, near = speed_per_s * step_s, speed_per_s * _BEHIND_S
        self._is_joining &= widest > near
        for name, axis in self._axes.items():
            before, at = self._targets[name], self._measured[name]
            # The joints arrive together, along a straight line.
            gap = gaps[name] if axis.is_gripper or widest <= stride else gaps[name] * stride / widest
            target = _clamped(before + gap, at - MAX_LEAD, at + MAX_LEAD)
            target = _clamped(target, min(axis.lower, before), max(axis.upper, before))
            self._targets[name] = target = _clamped(target, before - stride, before + stride)
            is_gaining = (target - before) * math.copysign(1, gaps[name]) > stride / 10
            self.is_behind |= is_gaining and abs(gaps[name]) > near


def _clamped(value: float, lower: float, upper: float) -> float:
    return min(max(value, lower), upper)
