"""What one tracked hand says to an arm: where its wrist is, how it is turned, and how far it is open."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.hands.gestures import classify
from robolab_ros.hands.landmarks import INDEX_MCP, LANDMARK_COUNT, LITTLE_MCP, PALM, WRIST, Hand
from robolab_ros.hands.measures import pinch_closure

POSITION, ALONG, ACROSS, OPENING = slice(0, 3), slice(3, 6), slice(6, 9), 9
"""The channels of a reading. Vectors are in the camera's frame, whose axes are the world's."""

TYPICAL_NOISE = np.array([0.004, 0.001, 0.001, *[0.025, 0.012, 0.012], *[0.04, 0.02, 0.02], 0.02])
"""Of each channel at 0.6 m, to go by until the hand's own has been measured."""

_TIPS = [8, 12, 16, 20]
_KNUCKLES = [5, 9, 13, 17]
# A tracker places the palm more surely than the fingers.
_WEIGHTS = np.array([1.0 if landmark in PALM else 0.5 for landmark in range(LANDMARK_COUNT)])
_WEIGHTS /= _WEIGHTS.sum()
# Fingertip to wrist, over knuckle to wrist: about 2 when straight, and under 1 in a tight fist.
_FIST_REACH, _FIST_REACH_TO_LEAVE = 1.2, 1.35


def read_hand(hand: Hand, field_of_view_deg: float) -> Floats:
    metric_m = hand.metric_m
    along, across = (
        metric_m[_KNUCKLES].mean(axis=0) - metric_m[WRIST],
        metric_m[INDEX_MCP] - metric_m[LITTLE_MCP],
    )
    directions = _unit(along), _unit(across)
    return np.concatenate([_wrist_m(hand, field_of_view_deg), *directions, [1 - pinch_closure(hand)]])


def palm_rotation(reading: Floats) -> Floats:
    """A frame fixed to the palm. The two lines weigh equally in it: its first axes halve their angles."""
    along, across = _unit(reading[ALONG]), _unit(reading[ACROSS])
    (a, b, c), (d, e, f) = _unit(along + across).tolist(), _unit(along - across).tolist()
    return np.array([[a, d, b * f - c * e], [b, e, c * d - a * f], [c, f, a * e - b * d]])


def _unit(line: Floats) -> Floats:
    return line / (math.hypot(*line.tolist()) or 1.0)


def is_fist(hand: Hand, was_fist: bool) -> bool:
    """All four fingers folded in, and not as a pinch."""
    lengths = np.linalg.norm(hand.points - hand.points[WRIST], axis=1)
    reach = _FIST_REACH_TO_LEAVE if was_fist else _FIST_REACH
    return bool((lengths[_TIPS] < reach * lengths[_KNUCKLES]).all()) and classify(hand) != "pinch"


def _wrist_m(hand: Hand, field_of_view_deg: float) -> Floats:
    """Place the hand's shape in metres where a pinhole camera would see it as it is in the picture."""
    focal_length = 0.5 / math.tan(math.radians(field_of_view_deg) / 2)
    # Leftwards and upwards for each metre from the camera.
    rays = ((0.5, 0.5 / hand.aspect) - hand.points[:, :2]) / focal_length
    shape_m = hand.metric_m - hand.metric_m[WRIST]
    # For each landmark: lateral + wrist's lateral = ray × (wrist's range - x), which is linear.
    known_m = shape_m[:, 1:] + rays * shape_m[:, :1]
    spread = _WEIGHTS[:, None] * (rays - _WEIGHTS @ rays)
    range_m = float((spread * known_m).sum() / (spread * rays).sum())
    return np.array([-range_m, *(_WEIGHTS @ (rays * range_m - known_m))])
