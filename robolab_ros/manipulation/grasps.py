"""Where a gripper that points straight down can take an object, and where it can put it down.

Objects count as their bounding boxes. Each function lists tool poses, the best first, whether or not an
arm can reach them.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.cell import Gripper
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.model import MARGIN_M

# Shares of the gripper's widest gap: the room beside an object, a finger's thickness, and the deepest grip.
_ROOM, _FINGER, _DEPTH = 0.12, 0.22, 0.4
_LEVEL = math.sin(math.radians(12))
_TIP_CLEARANCE_M, _JAW_CLEARANCE_M = MARGIN_M + 0.002, 0.002
_TURNS_RAD = np.radians(np.arange(-180, 180, 30))


def extents_m(item: SceneObject) -> Floats:
    """Half its size along each of the world's axes."""
    if item.shape == "sphere":
        return np.asarray(np.divide(item.size_m, 2), float)
    halves_m: Floats = np.abs(_rotation(item)) @ item.size_m / 2
    return halves_m


def top_m(item: SceneObject) -> float:
    return float(item.position_m[2] + extents_m(item)[2])


def room_m(gripper: Gripper) -> float:
    """How much wider than an object the fingers open, on each side."""
    return _ROOM * gripper.widest_m


def grasps(
    item: SceneObject, others: Sequence[SceneObject], gripper: Gripper, now: Pose
) -> list[tuple[Pose, float]]:
    """Each with the object's width between the fingers. The best has room, and needs the least turn."""
    axes, half_height_m = _rotation(item).T, extents_m(item)[2]
    across = [
        (math.atan2(axis[1], axis[0]) + turn_rad, width_m)
        for axis, width_m in zip(axes, item.size_m, strict=True)
        for turn_rad in (0.0, math.pi)
        if abs(axis[2]) < _LEVEL
    ]
    if item.shape == "sphere" or (item.shape == "cylinder" and abs(axes[2, 2]) > 1 - _LEVEL**2):
        across = [(heading_rad, item.size_m[0]) for heading_rad in _TURNS_RAD]
    lowest_m = gripper.fingertip_m + _TIP_CLEARANCE_M - half_height_m
    middle_m = np.add(item.position_m, (0, 0, max(0.0, lowest_m, half_height_m - _DEPTH * gripper.widest_m)))
    ranked = []
    for heading_rad, width_m in across:
        if width_m < gripper.widest_m - 2 * _JAW_CLEARANCE_M:
            pose = Pose.from_matrix(middle_m, np.diag((1.0, -1.0, -1.0))).moved(turn_rad=(0, 0, heading_rad))
            crowded = _crowding(pose, width_m, others, gripper)
            if (jaw_m := gripper.fixed_jaw_m) is not None:
                # The moving jaw pushes the object to the fixed one, so that one comes down close beside it.
                shift_m = math.copysign(width_m / 2 + _JAW_CLEARANCE_M, jaw_m) - jaw_m
                pose = pose.moved(shift_m * pose.rotation[:, 0])
            ranked.append((crowded, round(width_m, 3), pose.distance_to(now)[1], pose, width_m))
    return [entry[3:] for entry in sorted(ranked, key=lambda entry: entry[:3])]


def releases(
    item: SceneObject,
    tool: Pose,
    spot_m: Floats,
    heading_rad: float,
    others: Sequence[SceneObject],
    gripper: Gripper,
) -> list[Pose]:
    """Poses that stand the held `item` on `spot_m`, turned by about `heading_rad` from `tool`."""
    ranked = []
    for turn_rad in _TURNS_RAD[::3]:
        turned = tool.moved(turn_rad=(0, 0, heading_rad + turn_rad))
        # Held at a slant, it is set down straight: the tool's own tilt is an error of the servos.
        level = Pose.from_matrix(turned.position_m, straight_down(turned))
        offset_m = level.rotation @ tool.rotation.T @ np.subtract(tool.position_m, item.position_m)
        middle_m = np.add(spot_m, (0, 0, extents_m(item)[2]))
        width_m = float(np.abs(tool.rotation[:, 0] @ _rotation(item)) @ item.size_m)
        crowded = _crowding(Pose.from_matrix(middle_m, level.rotation), width_m, others, gripper)
        ranked.append((crowded, abs(turn_rad), Pose.from_matrix(middle_m + offset_m, level.rotation)))
    return [pose for *_, pose in sorted(ranked, key=lambda entry: entry[:2])]


def free_spots(
    item: SceneObject,
    middle: Pose,
    halves_m: Sequence[float],
    others: Sequence[SceneObject],
    gripper: Gripper,
) -> Iterator[Floats]:
    """Points of a level rectangle where `item` fits: the roomy ones first, from the middle out."""
    shares = np.linspace(-1, 1, 9)
    local_m = np.array([(x * halves_m[0], y * halves_m[1], 0.0) for x in shares for y in shares])
    local_m = local_m[np.argsort(np.linalg.norm(local_m, axis=1), kind="stable")]
    spots_m = middle.position_m + local_m @ middle.rotation.T
    gaps_m = _gaps_m(spots_m, middle.position_m[2] + _TIP_CLEARANCE_M, others)
    radius_m = math.hypot(*sorted(item.size_m)[1:]) / 2
    roomy = gaps_m > radius_m + (_ROOM + _FINGER) * gripper.widest_m
    yield from spots_m[roomy]
    tight = np.flatnonzero(~roomy & (gaps_m > min(radius_m, max(item.size_m) / 2 + _JAW_CLEARANCE_M)))
    yield from spots_m[tight[np.argsort(-gaps_m[tight], kind="stable")]]


def _rotation(item: SceneObject) -> Floats:
    return Pose(item.position_m, item.orientation).rotation


def straight_down(tool: Pose) -> Floats:
    x, y = tool.rotation[:2, 0] / math.hypot(*tool.rotation[:2, 0])
    return np.array([[x, y, 0.0], [y, -x, 0.0], [0.0, 0.0, -1.0]])


def _crowding(pose: Pose, width_m: float, others: Sequence[SceneObject], gripper: Gripper) -> int:
    """By how many millimetres the open fingers lack room, around an object at `pose`."""
    finger_m = _FINGER * gripper.widest_m
    out_m = (width_m / 2 + room_m(gripper) + finger_m / 2) * pose.rotation[:, 0]
    tips_m = np.array([pose.position_m + out_m, pose.position_m - out_m])
    gap_m = _gaps_m(tips_m, pose.position_m[2] - gripper.fingertip_m, others).min()
    return round(1000 * max(0.0, finger_m - gap_m))


def _gaps_m(points_m: Floats, level_m: float, others: Sequence[SceneObject]) -> Floats:
    """From each point, across the table, to the nearest object that rises above `level_m`."""
    gaps_m = np.full(len(points_m), math.inf)
    for other in others:
        if top_m(other) > level_m:
            local_m = ((points_m - other.position_m) * (1, 1, 0)) @ _rotation(other)
            outside_m = np.maximum(np.abs(local_m) - np.array(other.size_m) / 2, 0.0)
            gaps_m = np.minimum(gaps_m, np.linalg.norm(outside_m, axis=1))
    return gaps_m
