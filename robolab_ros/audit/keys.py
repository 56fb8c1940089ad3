"""Where the fingertips were whenever a key moved, kept until its note is heard of."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.audit import solids
from robolab_ros.audit.hands import Batch, Hands
from robolab_ros.audit.mechanism import Mechanism

# Shares of a key's travel.
_DOWN = 0.25
_MOVING = 1e-3
# An event's stamp is rounded on its way here.
_STAMP_S = 1e-6
# The spring stops a coasting key well within this time.
_COAST_S = 0.04


@dataclass(frozen=True, eq=False)
class _Movement:
    """The intervals between samples in which one key moved."""

    from_s: Floats
    to_s: Floats
    down: Bools
    falling: Bools
    gaps_m: Floats
    """From each pad to the key: the smaller of the two at the interval's ends."""
    tips: list[str]


class KeyHistory:
    def __init__(self) -> None:
        self._movements: dict[int, list[_Movement]] = {}
        self.last_down_s: dict[int, float] = {}

    def watch(self, mechanism: Mechanism, hands: Hands, batch: Batch, pads_m: Floats) -> None:
        resting = np.abs(batch.positions).max(axis=0) < _MOVING / 2 * np.array([*mechanism.travel.values()])
        for name, column in mechanism.columns.items():
            number = name.removeprefix("key_")
            if not number.isdecimal() or resting[column]:
                continue
            if not (parts := [solid for solid in mechanism.solids if solid.link == name]):
                continue
            depth = np.abs(batch.positions[:, column]) / mechanism.travel[name]
            if (down := depth > _DOWN).any():
                self.last_down_s[int(number)] = batch.times_s[down][-1]
            starts = np.flatnonzero(np.abs(fall := np.diff(depth)) > _MOVING)
            if not len(starts):
                continue
            rows = np.concatenate([starts, starts + 1])
            pose = mechanism.pose(name, batch.positions[rows], {})[:, None]
            gaps_m = [solids.distance_to_point(pose @ part.origin, part.size, pads_m[rows]) for part in parts]
            least_m = np.min(gaps_m, axis=0).reshape(2, len(starts), -1).min(axis=0) - hands.pad_radii_m
            movement = _Movement(
                batch.times_s[starts],
                batch.times_s[starts + 1],
                down[starts] | down[starts + 1],
                fall[starts] > 0,
                least_m,
                hands.tips,
            )
            self._movements.setdefault(int(number), []).append(movement)

    def gap_m(self, pitch: int, link: str, time_s: float) -> float | None:
        """From a fingertip to a key. Infinite if the link is no fingertip; None if the key stood still."""
        movements = self._movements.get(pitch, [])
        # Notes of one pitch come in order, so what ended before this one is of no more use.
        while movements and movements[0].to_s[-1] < time_s - _COAST_S:
            del movements[0]
        gaps_m: list[float] = []
        for movement in self._begun(pitch, time_s):
            during = (movement.from_s - _STAMP_S <= time_s) & (time_s <= movement.to_s + _STAMP_S)
            during &= movement.down
            if link in movement.tips:
                gaps_m.extend(movement.gaps_m[during, movement.tips.index(link)])
            elif during.any():
                gaps_m.append(np.inf)
        return float(min(gaps_m)) if gaps_m else None

    def throw_gap_m(self, pitch: int, link: str, time_s: float) -> float:
        """The nearest that a fingertip came to a key in the unbroken fall that ends at this time."""
        intervals = sorted(
            (movement.from_s[row], movement.to_s[row], movement.gaps_m[row, movement.tips.index(link)])
            for movement in self._begun(pitch, time_s)
            if link in movement.tips
            for row in np.flatnonzero(
                movement.falling & (movement.from_s <= time_s) & (movement.to_s >= time_s - _COAST_S)
            )
        )
        least_m, since_s = np.inf, time_s
        for from_s, to_s, gap_m in reversed(intervals):
            if to_s < since_s - _STAMP_S:
                break
            least_m, since_s = min(least_m, gap_m), from_s
        return float(least_m)

    def _begun(self, pitch: int, time_s: float) -> Iterator[_Movement]:
        return takewhile(lambda one: one.from_s[0] - _STAMP_S <= time_s, self._movements.get(pitch, []))
