"""Hands generated from a pose, as a webcam and a tracker would report them.

The camera is at the origin and looks along -x at the user, whose left is +y; z is up.
"""

import math
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.hands.landmarks import INDEX_TIP, LANDMARK_COUNT, PALM, THUMB_TIP, WRIST, Hand, Side
from robolab_ros.models.shapes import Origin

ASPECT = 4 / 3
FOCAL_LENGTH = 0.5 / math.tan(math.radians(60) / 2)
"""In picture widths, for a webcam that sees 60° across."""

TRACKER_NOISE = 0.0015
"""A still hand's jitter in picture widths: one pixel of 640."""

# A right hand with its palm towards +x and its fingers up: rough adult sizes, in metres.
_KNUCKLES_M = np.array([(0, 0.025, 0.088), (0, 0.003, 0.092), (0, -0.017, 0.085), (0, -0.035, 0.074)])
_PHALANGES_M = np.array([(40, 24, 21), (44, 27, 22), (41, 26, 21), (32, 19, 19)]) / 1000
_SPLAYS_RAD = np.radians([10, 0, -8, -18])
_RELAXED_RAD, _PINCHED_RAD, _CURLED_RAD = np.radians([(8, 8, 5), (35, 45, 25), (75, 100, 45)])
_THUMB_BASE_M = np.array((0.012, 0.025, 0.026))
_THUMB_OPEN_M = np.array((0.025, 0.095, 0.080))
_THUMB_FIST_M = np.array((0.050, 0.012, 0.072))
_TOUCHING_M = np.array((0.0, 0.006, -0.010))


@dataclass(frozen=True)
class HandPose:
    side: Side = "right"
    wrist_m: Vector3 = (-0.55, 0.0, -0.08)
    rpy_rad: Vector3 = (0.0, 0.0, 0.0)
    """About the fixed x, y and z. At zero the palm faces the camera with the fingers up, and a positive
    roll is clockwise to the user."""
    pinch: float = 0.0
    """From 0, thumb and index finger apart, to 1, touching."""
    curl: float = 0.0
    """The other three fingers, from 0, straight, to 1, in the palm. With no pinch, 1 is a point."""
    fist: float = 0.0
    """From 0 to 1, every finger in the palm and the thumb across them."""


def _finger(number: int, bends_rad: Floats) -> Floats:
    angles, splay = np.cumsum(bends_rad), _SPLAYS_RAD[number]
    along = np.stack([np.sin(angles), np.cos(angles) * np.sin(splay), np.cos(angles) * np.cos(splay)], 1)
    steps = np.vstack([_KNUCKLES_M[number], along * _PHALANGES_M[number][:, None]])
    return np.cumsum(steps, axis=0)


def _mix(start: Floats, end: Floats, share: float) -> Floats:
    return start + share * (end - start)


def landmarks_m(pose: HandPose) -> Floats:
    """Where the 21 landmarks truly are, in the camera's frame."""
    index = _finger(0, _mix(_mix(_RELAXED_RAD, _PINCHED_RAD, pose.pinch), _CURLED_RAD, pose.fist))
    others = [_finger(n, _mix(_RELAXED_RAD, _CURLED_RAD, max(pose.curl, pose.fist))) for n in (1, 2, 3)]
    meeting_m = _finger(0, _PINCHED_RAD)[-1] + _TOUCHING_M
    tip_m = _mix(_mix(_THUMB_OPEN_M, meeting_m, pose.pinch), _THUMB_FIST_M, pose.fist)
    shares, bows = np.array([[0], [0.38], [0.72], [1]]), np.array([[0], [1], [0.9], [0]])
    thumb = _THUMB_BASE_M + shares * (tip_m - _THUMB_BASE_M) + bows * (0.0, 0.012, -0.004)
    local_m = np.vstack([np.zeros(3), thumb, index, *others])
    if pose.side == "left":
        local_m[:, 1] *= -1
    placed_m: Floats = local_m @ Origin(rpy_rad=pose.rpy_rad).rotation().T + pose.wrist_m
    return placed_m


def synthetic_hand(
    pose: HandPose, rng: np.random.Generator | None = None, noise: float = TRACKER_NOISE
) -> Hand:
    """The hand as tracked. With `rng`, each landmark jitters by `noise`, and twice that in depth."""
    true_m = landmarks_m(pose)
    range_m = -true_m[:, 0]
    across, down = -FOCAL_LENGTH * true_m[:, 1] / range_m, -FOCAL_LENGTH * true_m[:, 2] / range_m
    widths_per_m = FOCAL_LENGTH / range_m[WRIST]
    points = np.stack([across, down, (range_m - range_m[WRIST]) * widths_per_m], axis=1)
    metric_m = true_m - true_m[PALM].mean(axis=0)
    if rng is not None:
        points += rng.normal(0, noise, (LANDMARK_COUNT, 3)) * (1, 1, 2)
        metric_m += rng.normal(0, noise / widths_per_m, (LANDMARK_COUNT, 3)) * (2, 1, 1)
    return Hand(pose.side, points * (1, ASPECT, 1) + (0.5, 0.5, 0), metric_m, ASPECT)


def wrist_for_aim(pose: HandPose, aim: tuple[float, float], range_m: float = 0.55) -> Vector3:
    """The wrist position, `range_m` from the camera, that puts the fingers at `aim` in the picture.

    The fingers are the tip of the index finger, or with a pinch the point between it and the thumb.
    """
    from_wrist_m = landmarks_m(pose) - pose.wrist_m
    x, y, z = _mix(from_wrist_m[INDEX_TIP], from_wrist_m[THUMB_TIP], pose.pinch / 2)
    width_m = (range_m - x) / FOCAL_LENGTH
    return -range_m, float((0.5 - aim[0]) * width_m - y), float((0.5 - aim[1]) * width_m / ASPECT - z)
