"""Closed-form kinematics of the piano hand, for many instants at once.

Fingertips are arrays `(forward, across, up)[finger, instant]` in the palm's frame, where `across` runs
from thumb to little finger. Angles are `[finger, joint, instant]`, in the order of `Hand.joint_names`.
"""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models import hand_dimensions as size

_KNUCKLES_ACROSS_M = np.array(size.KNUCKLES_ACROSS_M)[:, None]
# The thumb's last link turns by this share of the thumb's bearing, so that it stays nearly along a key.
THUMB_HEADING_SHARE = 0.4


def finger_angles(forward_m: Floats, across_m: Floats, up_m: Floats, y_per_across: float) -> Floats:
    """A fingertip out of reach gets the straight finger that points at it."""
    angles = np.empty((5, 4, across_m.shape[1]))
    angles[0] = _thumb_angles(forward_m[0], across_m[0], up_m[0])
    ahead_m, aside_m = forward_m[1:] - size.KNUCKLE_X_M, across_m[1:] - _KNUCKLES_ACROSS_M
    out_m = np.sqrt(ahead_m**2 + aside_m**2) - size.DISTAL_M * math.cos(size.DISTAL_PITCH_RAD)
    down_m = -up_m[1:] - size.DISTAL_M * math.sin(size.DISTAL_PITCH_RAD)
    mcp, pip = _two_links(out_m, down_m, size.PROXIMAL_M, size.MEDIAL_M)
    angles[1:, 0] = y_per_across * _bearing(aside_m, ahead_m)
    angles[1:, 1], angles[1:, 2], angles[1:, 3] = mcp, pip, size.DISTAL_PITCH_RAD - mcp - pip
    return angles


def fingertips(angles: Floats, y_per_across: float) -> Floats:
    """The inverse of `finger_angles`. Fingers may be left out, from the index finger on."""
    tips = np.empty((3, len(angles), angles.shape[2]))
    lengths_m = np.array([size.THUMB_METACARPAL_M, size.THUMB_PROXIMAL_M, size.THUMB_TIP_FORWARD_M])
    tilt, headings = angles[0, 0], np.cumsum(angles[0, 1:], axis=0)
    ahead_m = lengths_m @ np.cos(headings)
    tips[0, 0] = size.THUMB_BASE_X_M + ahead_m * np.cos(tilt) - size.THUMB_TIP_DROP_M * np.sin(tilt)
    tips[1, 0] = size.THUMB_BASE_ACROSS_M + lengths_m @ np.sin(headings)
    tips[2, 0] = size.THUMB_BASE_Z_M - ahead_m * np.sin(tilt) - size.THUMB_TIP_DROP_M * np.cos(tilt)
    lengths_m = np.array([size.PROXIMAL_M, size.MEDIAL_M, size.DISTAL_M])
    spread, pitches = angles[1:, 0] * y_per_across, np.cumsum(angles[1:, 1:], axis=1)
    out_m = lengths_m @ np.cos(pitches)
    tips[0, 1:] = size.KNUCKLE_X_M + out_m * np.cos(spread)
    tips[1, 1:] = _KNUCKLES_ACROSS_M[5 - len(angles) :] + out_m * np.sin(spread)
    tips[2, 1:] = -(lengths_m @ np.sin(pitches))
    return tips


def _thumb_angles(forward_m: Floats, across_m: Floats, up_m: Floats) -> Floats:
    ahead_m, down_m = forward_m - size.THUMB_BASE_X_M, size.THUMB_BASE_Z_M - up_m
    aside_m = across_m - size.THUMB_BASE_ACROSS_M
    in_plane_m = np.sqrt(ahead_m**2 + down_m**2 - size.THUMB_TIP_DROP_M**2)
    tilt = _bearing(down_m, ahead_m) - _bearing(size.THUMB_TIP_DROP_M, in_plane_m)
    heading = THUMB_HEADING_SHARE * _bearing(aside_m, in_plane_m)
    spread, mcp = _two_links(
        in_plane_m - size.THUMB_TIP_FORWARD_M * np.cos(heading),
        aside_m - size.THUMB_TIP_FORWARD_M * np.sin(heading),
        size.THUMB_METACARPAL_M,
        size.THUMB_PROXIMAL_M,
    )
    return np.array([tilt, spread, mcp, heading - spread - mcp])


def _two_links(along_m: Floats, aside_m: Floats, first_m: float, second_m: float) -> tuple[Floats, Floats]:
    """Base and elbow angle, both counted towards `aside`, with the elbow bent that way."""
    cosine = np.clip((along_m**2 + aside_m**2 - first_m**2 - second_m**2) / (2 * first_m * second_m), -1, 1)
    sine = np.sqrt(1 - cosine**2)
    base = _bearing(aside_m, along_m) - _bearing(second_m * sine, first_m + second_m * cosine)
    return base, np.arccos(cosine)


def _bearing(aside: Floats | float, along: Floats) -> Floats:
    """For points that lie ahead, where it costs half of what `arctan2` does."""
    bearing: Floats = np.arctan(aside / along)
    return bearing
