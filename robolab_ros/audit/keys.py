"""Where the fingertips were whenever a key moved, kept until its note is heard of."""

from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.audit import solids
from robolab_ros.audit.hands import Batch, Hands
from robolab_ros.audit.mechanism import Mechanism, Solid

# Shares of a key's travel.
_DOWN = 0.25
_MOVING = 1e-3
# An event's stamp is rounded on its way here.
_STAMP_S = 1e-6


@dataclass(frozen=True, eq=False)
class _Movement:
    """The intervals between samples in which one key moved while down."""

    from_s: Floats
    to_s: Floats
    gaps_m: Floats
    """From each pad to the key: the smaller of the two at the interval's ends."""
    tips: list[str]


class Keys:
    def __init__(self) -> None:
        self._movements: dict[int, list[_Movement]] = {}
        self.last_down_s: dict[int, float] = {}

    def watch(self, mechanism: Mechanism, hands: Hands, batch: Batch, pads_m: Floats) -> None:
        parts: dict[str, list[Solid]] = {}
        for solid in mechanism.solids:
            parts.setdefault(solid.link, []).append(solid)
        for name, column in mechanism.columns.items():
            number = name.removeprefix("key_")
            if not number.isdecimal() or name not in parts:
                continue
            depth = np.abs(batch.positions[:, column]) / mechanism.travel[name]
            if not (down := depth > _DOWN).any():
                continue
            self.last_down_s[int(number)] = batch.times_s[down][-1]
            starts = np.flatnonzero((down[:-1] | down[1:]) & (np.abs(np.diff(depth)) > _MOVING))
            if not len(starts):
                continue
            rows = np.concatenate([starts, starts + 1])
            pose = mechanism.pose(name, batch.positions[rows], {})[:, None]
            gaps_m = [
                solids.distance_to_point(pose @ part.origin, part.size, pads_m[rows]) for part in parts[name]
            ]
            least_m = np.min(gaps_m, axis=0).reshape(2, len(starts), -1).min(axis=0) - hands.pad_radii_m
            movement = _Movement(batch.times_s[starts], batch.times_s[starts + 1], least_m, hands.tips)
            self._movements.setdefault(int(number), []).append(movement)

    def gap_m(self, pitch: int, link: str, time_s: float) -> float | None:
        """From a fingertip to a key. Infinite if the link is no fingertip; None if the key stood still."""
        movements = self._movements.get(pitch, [])
        # Notes of one pitch come in order, so what ended before this one is of no more use.
        while movements and movements[0].to_s[-1] < time_s - _STAMP_S:
            del movements[0]
        gaps_m: list[float] = []
        for movement in movements[:2]:
            during = (movement.from_s - _STAMP_S <= time_s) & (time_s <= movement.to_s + _STAMP_S)
            if link in movement.tips:
                gaps_m.extend(movement.gaps_m[during, movement.tips.index(link)])
            elif during.any():
                gaps_m.append(np.inf)
        return float(min(gaps_m)) if gaps_m else None
