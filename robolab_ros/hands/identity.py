"""Which hand is which. Position from frame to frame decides; the model's labels only vote."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.hands.detector import Detection
from robolab_ros.hands.landmarks import PALM, SIDES, Hand, HandFrame, Side
from robolab_ros.hands.measures import hand_size

_MEMORY_S = 0.5
_LOOK_AHEAD_S = 0.15
_REACH_PALMS = 2.0
# Two detections whose landmarks lie this close are one hand, found twice.
_SAME_HAND_PALMS = 0.25
# A frame's label is worth up to one vote. A hand changes side only when the votes are clearly against it.
_MOST_VOTES = 60.0
_VOTES_TO_SWAP = 4.0


def _centre(hand: Hand) -> Floats:
    centre: Floats = hand.points[PALM, :2].mean(axis=0)
    return centre


def _sign(side: Side) -> int:
    return 1 if side == "right" else -1


def _other(side: Side) -> Side:
    return "left" if side == "right" else "right"


@dataclass
class _Track:
    centre: Floats
    seen_s: float
    velocity: Floats = field(default_factory=lambda: np.zeros(2))
    votes_for_right: float = 0.0

    def distance(self, hand: Hand, stamp_s: float) -> float:
        expected = self.centre + self.velocity * min(stamp_s - self.seen_s, _LOOK_AHEAD_S)
        return math.dist(expected, _centre(hand)) / hand_size(hand)

    def follow(self, detection: Detection, stamp_s: float) -> None:
        centre = _centre(detection.hand)
        if stamp_s > self.seen_s:
            self.velocity = (self.velocity + (centre - self.centre) / (stamp_s - self.seen_s)) / 2
        vote = _sign(detection.hand.side) * (2 * detection.side_confidence - 1)
        self.votes_for_right = float(np.clip(self.votes_for_right + vote, -_MOST_VOTES, _MOST_VOTES))
        self.centre, self.seen_s = centre, stamp_s


class HandIdentities:
    """Gives each detection a side that stays with that hand for as long as it is in view."""

    def __init__(self) -> None:
        self._tracks: dict[Side, _Track] = {}

    def assign(self, stamp_s: float, detections: Sequence[Detection]) -> HandFrame:
        self._tracks = {
            side: track for side, track in self._tracks.items() if 0 <= stamp_s - track.seen_s <= _MEMORY_S
        }
        found = _distinct(detections)
        sides = min(
            itertools.permutations(SIDES, len(found)),
            key=lambda sides: sum(self._cost(*pair, stamp_s) for pair in zip(sides, found, strict=True)),
        )
        for side, detection in zip(sides, found, strict=True):
            track = self._tracks.get(side)
            if track is None or track.distance(detection.hand, stamp_s) > _REACH_PALMS:
                track = self._tracks[side] = _Track(_centre(detection.hand), stamp_s)
            track.follow(detection, stamp_s)
        if sum(_sign(side) * track.votes_for_right for side, track in self._tracks.items()) < -_VOTES_TO_SWAP:
            self._tracks = {_other(side): track for side, track in self._tracks.items()}
            sides = tuple(_other(side) for side in sides)
        hands = [replace(detection.hand, side=side) for side, detection in zip(sides, found, strict=True)]
        return HandFrame(stamp_s, tuple(sorted(hands, key=lambda hand: hand.side)))

    def _cost(self, side: Side, detection: Detection, stamp_s: float) -> float:
        hand, track = detection.hand, self._tracks.get(side)
        if track is not None and (distance := track.distance(hand, stamp_s)) <= _REACH_PALMS:
            return distance
        # A newcomer goes by its label. Of two with one label, the hand further right is the right one.
        return _REACH_PALMS + 0.2 + (side != hand.side) - 0.3 * _sign(side) * (float(_centre(hand)[0]) - 0.5)


def _distinct(detections: Sequence[Detection]) -> Sequence[Detection]:
    if len(detections) < 2:
        return detections
    first, second = (detection.hand for detection in detections[:2])
    apart = np.linalg.norm(first.points[:, :2] - second.points[:, :2], axis=1).mean() / hand_size(first)
    return detections[: 1 if apart < _SAME_HAND_PALMS else 2]
