"""What one hand is doing in one picture."""

import itertools
import math
from typing import Literal

from robolab_ros.hands.landmarks import (
    INDEX_MCP,
    LITTLE_MCP,
    MIDDLE_MCP,
    RING_MCP,
    THUMB_IP,
    THUMB_TIP,
    WRIST,
    Hand,
)
from robolab_ros.hands.measures import hand_size, pinch_gap, roll_rad

Gesture = Literal["point", "pinch", "none"]

PINCH_ON = 0.34
"""In palm lengths: 0.06 of the picture for a palm that spans 0.18 of it."""


class _Finger:
    """Its measures, in palm lengths."""

    def __init__(self, points: list[list[float]], knuckle: int) -> None:
        joints = points[knuckle : knuckle + 4]
        self.middle_joint, self.tip = joints[1], joints[3]
        self.span = math.dist(joints[0], self.tip)
        length = sum(math.dist(*bone) for bone in itertools.pairwise(joints))
        self.straightness = self.span / max(length, 1e-9)
        self.reach = math.dist(points[WRIST], self.tip) / max(math.dist(points[WRIST], joints[0]), 1e-9)
        """From the wrist: how far the tip is, over how far the knuckle is."""
        self.unfolding = math.dist(points[WRIST], self.tip) / max(math.dist(points[WRIST], joints[1]), 1e-9)
        """The same against the middle joint: below 1, the finger has turned back."""

    @property
    def curled(self) -> bool:
        return self.unfolding < 1 or self.straightness < 0.75


def _fingers(hand: Hand) -> tuple[list[list[float]], _Finger, list[_Finger]]:
    points = (hand.points / hand_size(hand)).tolist()
    others = [_Finger(points, knuckle) for knuckle in (MIDDLE_MCP, RING_MCP, LITTLE_MCP)]
    return points, _Finger(points, INDEX_MCP), others


def could_pinch(hand: Hand) -> bool:
    """Whether a small gap would be a pinch. In a fist the thumb is near the index fingertip too.

    There the index finger is folded in with the rest, and the thumb lies along its side instead of
    closing a ring with it.
    """
    points, index, others = _fingers(hand)
    gap = math.dist(points[THUMB_TIP], index.tip)
    # Seen end on, every gap looks small, so only tips that coincide are believed.
    if math.dist(points[WRIST], points[MIDDLE_MCP]) < 0.85 and gap > 0.2:
        return False
    apart = math.dist(index.tip, others[0].tip) > 0.4
    # A hand that hangs at rest has its fingertips together and its thumb against them.
    if not apart and abs(roll_rad(hand)) > math.radians(135):
        return False
    if not any(finger.curled for finger in others):
        return True
    tip_to_tip = gap < 0.7 * math.dist(points[THUMB_TIP], index.middle_joint)
    held_out = index.unfolding > 0.95 and index.span > 0.55
    ring = math.dist(points[THUMB_IP], index.middle_joint) > 0.3
    return tip_to_tip and ring and index.reach > 1.05 and index.span > 0.22 and (apart or held_out)


def is_pointing(hand: Hand) -> bool:
    points, index, others = _fingers(hand)
    if index.straightness < 0.9 or index.span < 0.4:
        return False
    if math.dist(index.tip, others[0].tip) > 0.5 and all(
        finger.curled or finger.unfolding < 1.15 or finger.span < 0.6 * index.span for finger in others
    ):
        return True
    # Seen from the knuckles, as when pointing down, folded fingers look straight too. But they come no
    # further from the wrist than their knuckles, and unlike a fist's the thumb is off the index finger.
    folded = sum(finger.reach for finger in others) / len(others) < 1.1 and others[0].reach < 1.4
    return folded and math.dist(points[THUMB_IP], index.middle_joint) > 0.45


def classify(hand: Hand, pinch_on: float = PINCH_ON) -> Gesture:
    if pinch_gap(hand) < pinch_on and could_pinch(hand):
        return "pinch"
    return "point" if is_pointing(hand) else "none"
