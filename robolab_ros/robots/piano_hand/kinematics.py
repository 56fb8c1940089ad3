"""Closed-form kinematics of the piano hand, for many instants at once.

Fingertips are arrays `(forward, across, up)[finger, instant]` in the palm's frame, where `across` runs
from thumb to little finger. Angles are `[finger, joint, instant]`, in the order of `Hand.joint_names`.
"""

import math
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from robolab_ros.arrays import Floats
from robolab_ros.compiled import compiled, inlined
from robolab_ros.models import hand_dimensions as size

_KNUCKLES_ACROSS_M = np.array(size.KNUCKLES_ACROSS_M)[:, None]
# The thumb's last link turns by this share of the thumb's bearing, so that it stays nearly along a key.
_THUMB_HEADING_SHARE = 0.4
_DISTAL_FORWARD_M = size.DISTAL_M * math.cos(size.DISTAL_PITCH_RAD)
_DISTAL_DROP_M = size.DISTAL_M * math.sin(size.DISTAL_PITCH_RAD)
# atan(x) / x as a polynomial in x², to 1e-13 for |x| ≤ 1. Its terms are in pairs, the highest first.
_ATAN = Chebyshev.interpolate(lambda square: np.arctan(square**0.5) / square**0.5, 15, domain=(0, 1))
_ATAN_TERMS: tuple[Any, ...] = tuple(
    map(tuple, _ATAN.convert(kind=Polynomial).coef[::-1].reshape(-1, 2).tolist())
)

_Angles = tuple[float, float, float, float]


def finger_angles(forward_m: Floats, across_m: Floats, up_m: Floats, y_per_across: float) -> Floats:
    """A fingertip out of reach gets the straight finger that points at it."""
    tips_m, angles = np.stack([forward_m, across_m, up_m], axis=1), np.empty((5, 4, across_m.shape[1]))
    for finger, (forward_m, across_m, up_m) in enumerate(np.ascontiguousarray(tips_m)):
        solve_finger(finger, forward_m, across_m, up_m, y_per_across, angles[finger])
    return angles


@compiled
def solve_finger(
    finger: int, forward_m: Floats, across_m: Floats, up_m: Floats, y_per_across: float, angles: Floats
) -> None:
    """`finger_angles` for one finger, into `angles`."""
    first, second, third, fourth = angles[0], angles[1], angles[2], angles[3]
    if finger == 0:
        for i in range(len(up_m)):
            aside_m = across_m[i] - size.THUMB_BASE_ACROSS_M
            first[i], second[i], third[i], fourth[i] = _thumb_angles(forward_m[i], aside_m, up_m[i])
    else:
        knuckle_m = size.KNUCKLES_ACROSS_M[finger - 1]
        for i in range(len(up_m)):
            aside_m = across_m[i] - knuckle_m
            spread, second[i], third[i], fourth[i] = _long_finger_angles(forward_m[i], aside_m, up_m[i])
            first[i] = y_per_across * spread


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


@inlined
def _long_finger_angles(forward_m: float, aside_m: float, up_m: float) -> _Angles:
    ahead_m = forward_m - size.KNUCKLE_X_M
    out_m = math.sqrt(ahead_m**2 + aside_m**2) - _DISTAL_FORWARD_M
    mcp, pip = _two_links(out_m, -up_m - _DISTAL_DROP_M, size.PROXIMAL_M, size.MEDIAL_M)
    return _bearing(aside_m, ahead_m), mcp, pip, size.DISTAL_PITCH_RAD - mcp - pip


@inlined
def _thumb_angles(forward_m: float, aside_m: float, up_m: float) -> _Angles:
    ahead_m, down_m, drop_m = (
        forward_m - size.THUMB_BASE_X_M,
        size.THUMB_BASE_Z_M - up_m,
        size.THUMB_TIP_DROP_M,
    )
    in_plane_m = math.sqrt(ahead_m**2 + down_m**2 - drop_m**2)
    tilt = _bearing(down_m * in_plane_m - ahead_m * drop_m, ahead_m * in_plane_m + down_m * drop_m)
    heading = _THUMB_HEADING_SHARE * _bearing(aside_m, in_plane_m)
    # The heading is small, so a few terms give its sine.
    sine = heading
    for power in (9, 7, 5, 3):
        sine = heading - sine * (heading * heading) * (1 / (power * (power - 1)))
    spread, mcp = _two_links(
        in_plane_m - size.THUMB_TIP_FORWARD_M * math.sqrt(1 - sine**2),
        aside_m - size.THUMB_TIP_FORWARD_M * sine,
        size.THUMB_METACARPAL_M,
        size.THUMB_PROXIMAL_M,
    )
    return tilt, spread, mcp, heading - spread - mcp


@inlined
def _two_links(along_m: float, aside_m: float, first_m: float, second_m: float) -> tuple[float, float]:
    """Base and elbow angle, both counted towards `aside`, with the elbow bent that way."""
    cosine = (along_m**2 + aside_m**2 - first_m**2 - second_m**2) * (0.5 / (first_m * second_m))
    cosine = min(max(cosine, -1.0), 1.0)
    sine = math.sqrt(1 - cosine**2)
    x_m, y_m = first_m + second_m * cosine, second_m * sine
    return _bearing(aside_m * x_m - along_m * y_m, along_m * x_m + aside_m * y_m), _bearing(sine, cosine)


@inlined
def _bearing(aside: float, along: float) -> float:
    """`atan2`, in a form that can be vectorised, which makes a finger's solution several times as fast."""
    ratio, total = min(abs(aside), abs(along)) / max(abs(aside), abs(along)), 0.0
    square = ratio * ratio
    for higher, lower in _ATAN_TERMS:
        total = total * (square * square) + (higher * square + lower)
    angle = math.pi / 2 - ratio * total if abs(aside) > abs(along) else ratio * total
    return math.copysign(math.pi - angle if along < 0 else angle, aside)
