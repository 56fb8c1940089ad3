"""Numbers read off one hand. Lengths are in palm lengths, so distance from the camera does not matter."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.hands.landmarks import (
    INDEX_MCP,
    INDEX_TIP,
    LITTLE_MCP,
    MIDDLE_MCP,
    PALM,
    THUMB_TIP,
    WRIST,
    Hand,
)

# A tracker puts touching fingertips about a finger's width apart.
_CLOSED_GAP = 0.25
_OPEN_GAP = 0.9
_PALM_LENGTH_PER_WIDTH = 1.3


def _distance(points: Floats, first: int, second: int) -> float:
    return math.dist(points[first], points[second])


def hand_size(hand: Hand) -> float:
    """The palm's length in picture widths. It grows as the hand nears the camera."""
    points = hand.points
    length = (_distance(points, WRIST, MIDDLE_MCP) + _distance(points, WRIST, INDEX_MCP)) / 2
    # A palm that tips towards the camera looks short, but keeps its width.
    return max(length, _PALM_LENGTH_PER_WIDTH * _distance(points, INDEX_MCP, LITTLE_MCP), 1e-6)


def pinch_gap(hand: Hand) -> float:
    """From the tip of the thumb to the tip of the index finger, in palm lengths."""
    return _distance(hand.points, THUMB_TIP, INDEX_TIP) / hand_size(hand)


def pinch_closure(hand: Hand) -> float:
    """0 with thumb and index finger well apart, rising in proportion to 1 where they touch."""
    return float(np.interp(pinch_gap(hand), (_CLOSED_GAP, _OPEN_GAP), (1.0, 0.0)))


def palm_centre(hand: Hand) -> Floats:
    """In the mirrored picture, each axis from 0 to 1."""
    centre: Floats = hand.image[PALM, :2].mean(axis=0)
    return centre


def roll_rad(hand: Hand) -> float:
    """How far the line from wrist to middle knuckle is turned from upright: clockwise, to the user."""
    points = hand.points
    right, down, _ = points[MIDDLE_MCP] - points[WRIST]
    return math.atan2(right, -down)
