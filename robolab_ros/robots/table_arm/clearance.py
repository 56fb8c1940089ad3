"""How far an arm is from the table, from itself and from the other arm.

Capsules enclose the URDF's collision shapes. Those on the fingers cover their whole travel, because a
gripper that squeezes something is not where it was told to be.
"""

import itertools
import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models import dual_arms as model
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose
from robolab_ros.robots import model as arm_model
from robolab_ros.robots.table_arm import kinematics
from robolab_ros.robots.table_arm.kinematics import ELBOW, WRIST, mix, on_gripper

MARGIN_M = arm_model.MARGIN_M

_PALM_X, _PALM_Y, _PALM_Z = (side_m / 2 for side_m in model.PALM_SIZE_M)
_FINGER_X, _FINGER_Y = model.FINGER_TRAVEL_M + model.FINGER_SIZE_M[0], model.FINGER_SIZE_M[1] / 2
_TIP_Z, _NECK_Z = model.TOOL_M + model.FINGERTIP_M, model.PALM_CENTRE_M - _PALM_Z
_SLICE_M = model.FINGER_SIZE_M[2] / 3


def _across(half_m: float, z_m: float, radius_m: float) -> tuple[Floats, Floats, float, int]:
    return on_gripper(-half_m, 0, z_m), on_gripper(half_m, 0, z_m), radius_m, 6


# Two ends, the radius, and how many of the joints carry it.
_CAPSULES = (
    (mix(-model.SHOULDER_HEIGHT_M), mix(-0.02), model.BASE_RADIUS_M, 0),
    (mix(), ELBOW, model.UPPER_ARM_RADIUS_M, 2),
    (ELBOW, WRIST, model.FOREARM_RADIUS_M, 3),
    (WRIST, on_gripper(0, 0, _NECK_Z), model.NECK_RADIUS_M, 6),
    _across(_PALM_X, model.PALM_CENTRE_M, math.hypot(_PALM_Y, _PALM_Z)),
    *(
        _across(_FINGER_X, _TIP_Z - (n + 0.5) * _SLICE_M, math.hypot(_FINGER_Y, _SLICE_M / 2))
        for n in range(3)
    ),
)
# A plane is first touched at a ball or a corner, so these are exact: a point, its radius and its joints.
_GRIPPER_BALLS = (
    (WRIST, model.WRIST_RADIUS_M, 6),
    (on_gripper(0, 0, _NECK_Z), model.NECK_RADIUS_M, 6),
    *(
        (on_gripper(x * half_x, y * half_y, z_m), 0.0, 6)
        for half_x, half_y, z_m in (
            (_PALM_X, _PALM_Y, _NECK_Z),
            (_PALM_X, _PALM_Y, model.PALM_CENTRE_M + _PALM_Z),
            (_FINGER_X, _FINGER_Y, _TIP_Z),
        )
        for x, y in itertools.product((-1, 1), repeat=2)
    ),
)
_STARTS, _ENDS, _RADII_M, _JOINTS = (np.array(column) for column in zip(*_CAPSULES, strict=True))
_SPANS = _ENDS - _STARTS
_BALLS, _BALL_RADII_M, _BALL_JOINTS = (
    np.array(column) for column in zip(*_GRIPPER_BALLS, (ELBOW, model.FOREARM_RADIUS_M, 2), strict=True)
)

# The joint limits keep every other pair of an arm's own links apart.
_OWN_PAIRS = [(far, near) for near in (0, 1) for far in range(near + 2, len(_CAPSULES))]
_CROSS_PAIRS = list(itertools.product(range(len(_CAPSULES)), repeat=2))
_OWN_FAR, _OWN_NEAR = np.array(_OWN_PAIRS).T
_CROSS_MINE, _CROSS_THEIRS = np.array(_CROSS_PAIRS).T
_OWN_RADII_M = _RADII_M[_OWN_FAR] + _RADII_M[_OWN_NEAR]
_CROSS_RADII_M = _RADII_M[_CROSS_MINE] + _RADII_M[_CROSS_THEIRS]

TABLE = slice(0, len(_BALLS))
ITSELF = slice(TABLE.stop, TABLE.stop + len(_OWN_PAIRS))
OTHER_ARM = slice(ITSELF.stop, None)
"""The parts of a row of gaps."""

_MINE = np.concatenate([_OWN_FAR, _CROSS_MINE])
_THEIRS = np.concatenate([_OWN_NEAR, _CROSS_THEIRS + len(_CAPSULES)])
_PAIR_RADII_M = np.concatenate([_OWN_RADII_M, _CROSS_RADII_M])
_CARRIERS = np.arange(6) < np.concatenate([_BALL_JOINTS, _JOINTS[_MINE]])[:, None]
# A joint that carries both links of a pair cannot change their gap.
_CARRIERS[ITSELF] &= np.arange(6) >= _JOINTS[_OWN_NEAR][:, None]


def _dot(first: Floats, second: Floats) -> Floats:
    product: Floats = np.einsum("...i,...i->...", first, second)
    return product


def _share(values: Floats) -> Floats:
    return np.minimum(np.maximum(values, 0.0), 1.0)


def _closest(mine: Floats, theirs: Floats) -> tuple[Floats, Floats]:
    """For each pair of capsules: the nearest point on my axis, and the line to it from the other axis."""
    if theirs.ndim < mine.ndim:
        theirs = np.broadcast_to(theirs, mine.shape)
    starts = np.concatenate([_STARTS @ mine, _STARTS @ theirs], axis=-2)
    spans = np.concatenate([_SPANS @ mine, _SPANS @ theirs], axis=-2)
    start, first, second = starts.take(_MINE, -2), spans.take(_MINE, -2), spans.take(_THEIRS, -2)
    offset = start - starts.take(_THEIRS, -2)
    a, b, c = _dot(first, first), _dot(first, second), _dot(second, second)
    d, e = _dot(first, offset), _dot(second, offset)
    along_first = _share((b * e - c * d) / np.maximum(a * c - b * b, 1e-14))
    along_second = _share((b * along_first + e) / c)
    step = _share((b * along_second - d) / a)[..., None] * first
    return start + step, offset + step - along_second[..., None] * second


def _table_gaps_m(rows: Floats) -> Floats:
    gaps: Floats = rows[..., 2] @ _BALLS.T - _BALL_RADII_M - model.TABLE_HEIGHT_M
    return gaps


def gaps_m(mine: Floats, theirs: Floats) -> Floats:
    """Every gap of the arm with skeleton `mine`: one row, or N rows for N skeletons. Negative is overlap."""
    _, lines = _closest(mine, theirs)
    return np.concatenate([_table_gaps_m(mine), np.sqrt(_dot(lines, lines)) - _PAIR_RADII_M], axis=-1)


def gaps_and_slopes(
    side: Side, mine: Floats, theirs: Floats, within_m: float
) -> tuple[Floats, Floats, float]:
    """The gaps under `within_m`, their derivatives by this arm's joints, and the least gap off the table."""
    points_m, lines = _closest(mine, theirs)
    lengths_m = np.sqrt(_dot(lines, lines))
    apart_m = lengths_m - _PAIR_RADII_M
    gaps = np.concatenate([_table_gaps_m(mine), apart_m])
    near = np.flatnonzero(gaps < within_m)
    if not len(near):
        return gaps[near], np.empty((0, 6)), float(apart_m.min())
    normals = np.vstack([np.tile((0.0, 0.0, 1.0), (len(_BALLS), 1)), lines / (lengths_m[:, None] + 1e-12)])
    velocities = kinematics.point_velocities(side, mine, np.vstack([_BALLS @ mine, points_m])[near])
    return gaps[near], _dot(velocities, normals[near, None]) * _CARRIERS[near], float(apart_m.min())


def nearest_in_reach(side: Side, target: Pose) -> tuple[Pose, str]:
    """The nearest pose of that orientation that reach and the table allow, and which was in the way."""
    shoulder_m, wanted_m = kinematics.SHOULDERS_M[side], kinematics.wrist_centre_m(target)
    offset_m, reason = wanted_m - shoulder_m, ""
    span_m = math.hypot(*offset_m)
    allowed_m = min(max(span_m, kinematics.SHORTEST_SPAN_M), kinematics.LONGEST_SPAN_M)
    if abs(allowed_m - span_m) > 1e-6:
        offset_m = offset_m * (allowed_m / span_m) if span_m else np.array((0.0, 0.0, allowed_m))
        reason = "reach"
    balls = slice(len(_GRIPPER_BALLS))
    heights_m = _BALLS[balls, kinematics.TOOL_X : kinematics.TOOL_Z + 1] @ target.rotation[2]
    lowest_m = MARGIN_M - model.SHOULDER_HEIGHT_M - float((heights_m - _BALL_RADII_M[balls]).min())
    if offset_m[2] < lowest_m:
        offset_m = wanted_m - shoulder_m
        out_m, room_m = math.hypot(*offset_m[:2]), math.sqrt(kinematics.LONGEST_SPAN_M**2 - lowest_m**2)
        offset_m = np.append(offset_m[:2] * (room_m / max(out_m, room_m)), lowest_m)
        reason = "reach" if out_m > room_m else "table"
    return (target.moved(shoulder_m + offset_m - wanted_m) if reason else target), reason


def obstacle(gaps: Floats, within_m: float | Floats) -> str:
    """The name of what is nearer than `within_m` in any row of gaps, or "" if nothing is."""
    close = gaps < within_m
    parts = (("other_arm", OTHER_ARM), ("itself", ITSELF), ("table", TABLE))
    return next((name for name, part in parts if close[..., part].any()), "") if close.any() else ""
