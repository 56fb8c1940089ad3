"""The ArmModel of the lab's own six-axis arms: a closed-form inverse, and capsules and boxes for shapes."""

import itertools
import math

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models import dual_arms as sizes
from robolab_ros.models.cell import Cell, builtin_cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose, rotation_matrix
from robolab_ros.robots.distances import Shape
from robolab_ros.robots.model import MARGIN_M, ArmModel, Reason

# The frames of the joints that carry shapes. Each has z along its link, and the palm's is at the wrist.
_BASE, _UPPER_ARM, _FOREARM, _PALM = 0, 2, 3, 6
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_TIP_M = sizes.TOOL_M + sizes.FINGERTIP_M
_NECK_M = sizes.PALM_CENTRE_M - sizes.PALM_SIZE_M[2] / 2

# Exact tracking near a singularity would spin a joint half a turn in no time. Inside these zones that joint
# is slowed instead, so the arm passes through with a brief error and comes out unflipped.
_WRIST_ZONE_RAD, _BASE_ZONE_M = 0.4, 0.15


def _span_m(elbow_rad: float) -> float:
    upper_m, fore_m = sizes.UPPER_ARM_M, sizes.FOREARM_M
    return math.sqrt(upper_m**2 + fore_m**2 + 2 * upper_m * fore_m * math.cos(elbow_rad))


SHORTEST_SPAN_M = _span_m(sizes.ARM_LIMITS["elbow_pitch"].upper)
LONGEST_SPAN_M = _span_m(sizes.ARM_LIMITS["elbow_pitch"].lower)
"""From the shoulder to the wrist's centre."""


class BuiltinArm(ArmModel):
    turn_weight_m = 0.1

    def __init__(self, side: Side, cell: Cell | None = None) -> None:
        super().__init__(cell or builtin_cell(), side)
        self._shoulder_m = np.add(self.arm.mount_m, (0, 0, sizes.SHOULDER_HEIGHT_M))
        self._signs = np.array([sizes.MIRROR[side], 1.0, 1.0, sizes.MIRROR[side], 1.0, sizes.MIRROR[side]])
        hand = [shape for shape in self.shapes() if shape.frame == _PALM]
        self._hand_m = np.vstack([shape.corners_m for shape in hand])
        self._hand_radii_m = np.array([shape.radius_m for shape in hand for _ in shape.corners_m])
        # The forearm ends in a ball around the wrist's centre, which is the first corner.
        self._hand_radii_m[0] = sizes.FOREARM_RADIUS_M

    def wrist_from_shoulder_m(self, pose: Pose) -> Floats:
        offset_m: Floats = pose.position_m - sizes.TOOL_M * pose.rotation[:, 2] - self._shoulder_m
        return offset_m

    def inverse(self, pose: Pose, near: Floats, attempt: int = 0) -> Floats:
        """Every way at the first attempt. Where a singularity leaves a joint free, it stays as in `near`."""
        if attempt:
            return np.empty((0, 6))
        near, (x, y, z) = near * self._signs, self.wrist_from_shoulder_m(pose).tolist()
        upper_m, fore_m, out_m = sizes.UPPER_ARM_M, sizes.FOREARM_M, math.hypot(x, y)
        cosine = (out_m**2 + z**2 - upper_m**2 - fore_m**2) / (2 * upper_m * fore_m)
        elbow = math.acos(min(1.0, max(-1.0, cosine)))
        elbow_share = math.atan2(fore_m * math.sin(elbow), upper_m + fore_m * math.cos(elbow))
        heading = math.atan2(-y, -x) if out_m > 1e-6 else near[0]
        ways: list[tuple[float, ...]] = []
        for yaw, ahead_m in ((heading, out_m), (heading - math.copysign(math.pi, heading), -out_m)):
            shoulder = min(self.upper[1], max(self.lower[1], math.atan2(ahead_m, z) - elbow_share))
            forearm = rotation_matrix((0, 0, math.pi + yaw)) @ rotation_matrix((0, shoulder + elbow, 0))
            wrist = forearm.T @ pose.rotation
            tilt = math.hypot(wrist[0, 2], wrist[1, 2])
            lean = math.atan2(wrist[1, 2], wrist[0, 2]) if tilt > 1e-6 else near[3]
            for roll, sine in ((lean, tilt), (lean + math.pi, -tilt)):
                across = -math.sin(roll) * wrist[0] + math.cos(roll) * wrist[1]
                pitch, twist = math.atan2(sine, wrist[2, 2]), math.atan2(across[0], across[1])
                rolls, twists = _windings(roll, self.upper[3]), _windings(twist, self.upper[5])
                ways += itertools.product([yaw], [shoulder], [elbow], rolls, [pitch], twists)
        clipped: Floats = np.clip(np.array(ways) * self._signs, self.lower, self.upper)
        return clipped

    def nearest(self, target: Pose, near: Floats, anywhere: bool = True) -> tuple[Pose, Reason]:
        offset_m = wanted_m = self.wrist_from_shoulder_m(target)
        span_m = math.hypot(*offset_m)
        allowed_m = min(max(span_m, SHORTEST_SPAN_M), LONGEST_SPAN_M)
        reason: Reason = ""
        if abs(allowed_m - span_m) > 1e-6:
            offset_m = offset_m * (allowed_m / span_m) if span_m else np.array((0.0, 0.0, allowed_m))
            reason = "reach"
        heights_m = self._hand_m @ target.rotation[2] - self._hand_radii_m
        lowest_m = MARGIN_M - sizes.SHOULDER_HEIGHT_M - float(heights_m.min()) - self.sunk_m
        if offset_m[2] < lowest_m:
            out_m, room_m = math.hypot(*wanted_m[:2]), math.sqrt(LONGEST_SPAN_M**2 - lowest_m**2)
            offset_m = np.append(wanted_m[:2] * (room_m / max(out_m, room_m)), lowest_m)
            reason = "reach" if out_m > room_m else "table"
        return (target.moved(offset_m - wanted_m) if reason else target), reason

    def freedom(self, angles: Floats) -> Floats:
        upper_m, fore_m = sizes.UPPER_ARM_M, sizes.FOREARM_M
        off_axis_m = abs(upper_m * math.sin(angles[1]) + fore_m * math.sin(angles[1] + angles[2]))
        base, wrist = min(off_axis_m / _BASE_ZONE_M, 1.0), min(abs(angles[4]) / _WRIST_ZONE_RAD, 1.0)
        return np.array([base, 1.0, 1.0, wrist, 1.0, 1.0])

    def _shapes(self, side: Side, opening: float | None) -> list[Shape]:
        def capsule(link: str, frame: int, start_m: Vector3, length_m: float, radius_m: float) -> Shape:
            return Shape(f"{side}_{link}", frame, np.add(start_m, [(0, 0, 0), (0, 0, length_m)]), radius_m)

        def box(link: str, centre_m: Vector3, size_m: Vector3) -> Shape:
            return Shape(f"{side}_{link}", _PALM, _CORNERS * size_m + centre_m)

        (thick_m, wide_m, long_m), joint = sizes.FINGER_SIZE_M, (0.0, 0.0, 0.0)
        inner_m = sizes.FINGER_TRAVEL_M * (opening or 0.0)
        outer_m = thick_m + (sizes.FINGER_TRAVEL_M if opening is None else inner_m)
        mount_m = self._cell.arms[side].mount_m
        return [
            capsule("base", _BASE, mount_m, sizes.SHOULDER_HEIGHT_M - 0.02, sizes.BASE_RADIUS_M),
            capsule("upper_arm", _UPPER_ARM, joint, sizes.UPPER_ARM_M, sizes.UPPER_ARM_RADIUS_M),
            capsule("forearm", _FOREARM, joint, sizes.FOREARM_M, sizes.FOREARM_RADIUS_M),
            capsule("flange", _PALM, joint, _NECK_M, sizes.NECK_RADIUS_M),
            box("gripper", (0.0, 0.0, sizes.PALM_CENTRE_M), sizes.PALM_SIZE_M),
            *(
                box(
                    name,
                    (sign * (inner_m + outer_m) / 2, 0.0, _TIP_M - long_m / 2),
                    (outer_m - inner_m, wide_m, long_m),
                )
                for name, sign in zip(sizes.FINGERS, (1, -1), strict=True)
            ),
        ]

    def _may_touch(self, first: Shape, second: Shape | None) -> bool:
        """The joint limits keep neighbours apart, and the gripper off the forearm."""
        return second is not None and (first.frame, second.frame) in (
            (_BASE, _UPPER_ARM),
            (_UPPER_ARM, _FOREARM),
            (_FOREARM, _PALM),
        )


def _windings(angle_rad: float, limit_rad: float) -> list[float]:
    turns = (angle_rad + whole * math.tau for whole in (-1, 0, 1))
    return [turn for turn in turns if abs(turn) <= limit_rad + 1e-9]
