"""The built-in arms' closed forms as an ArmModel, and the choice of model for a cell."""

import math

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models.cell import Cell, builtin_cell
from robolab_ros.models.dual_arms import HOME_RAD, MOUNTS_M, SIDES, Side
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.model import ArmModel, Reason
from robolab_ros.robots.table_arm import clearance, kinematics
from robolab_ros.robots.table_arm.kinematics import SHOULDER, TOOL, TOOL_X, TOOL_Z, WRIST

LEVERS_M = np.array([0.98, 0.98, 0.59, 0.21, 0.21, 0.07])

# Exact tracking near a singularity would spin a joint half a turn in no time. Inside these zones that joint
# is slowed instead, so the arm passes through with a brief error and comes out unflipped.
_WRIST_ZONE_RAD, _BASE_ZONE_M = 0.4, 0.15

# Spheres a radius apart cover a capsule if they are larger by √1.25.
_BALLS, _BALL_RADII_M = (
    np.array(column)
    for column in zip(
        *(
            (weights, 1.12 * radius_m)
            for start, end, radius_m, _ in clearance._CAPSULES[1:]
            for weights in np.linspace(start, end, math.ceil(math.dist(start, end) / radius_m) + 1)
        ),
        strict=True,
    )
)


def arm_models(cell: Cell) -> dict[Side, ArmModel]:
    """A model of each arm of the cell."""
    if cell.is_builtin:
        return {side: BuiltinArm(side, cell) for side in cell.arms}
    from robolab_ros.robots.urdf_arm import UrdfArm

    return {side: UrdfArm(cell, side) for side in cell.arms}


class BuiltinArm(ArmModel):
    def __init__(self, side: Side, cell: Cell | None = None, beside: Floats | None = None) -> None:
        """`beside` is the skeleton of an arm that stands in wherever no other is given."""
        self._describe(cell or builtin_cell(), side)
        self.levers_m, self.turn_weight_m = LEVERS_M, 0.1
        self._shift_m = np.subtract(self.arm.mount_m, MOUNTS_M[side])
        self._other_side = SIDES[side == "left"]
        far_away = kinematics.skeleton(self._other_side, np.array(HOME_RAD))
        far_away[SHOULDER] += 100.0
        self._beside = far_away if beside is None else beside
        self._last: tuple[Floats, Floats] | None = None

    def tool_frames(self, rows: Floats) -> tuple[Floats, Floats]:
        skeletons = self._skeleton(rows)
        return TOOL @ skeletons, skeletons[..., TOOL_X : TOOL_Z + 1, :].swapaxes(-1, -2)

    def tool_pose(self, angles: Floats) -> Pose:
        return Pose.from_matrix(*self.tool_frames(angles))

    def jacobian(self, angles: Floats) -> tuple[Floats, Floats, Floats]:
        (position_m, rotation), skeleton = self.tool_frames(angles), self._skeleton(angles)
        linear = kinematics.point_velocities(self.side, skeleton, position_m[None])[0]
        return position_m, rotation, np.hstack([linear, kinematics.joint_axes(self.side, skeleton)]).T

    def inverse(self, pose: Pose, near: Floats, attempt: int = 0) -> Floats:
        return np.empty((0, 6)) if attempt else kinematics.inverse(self.side, self._shifted(pose, -1), near)

    def nearest(self, target: Pose, near: Floats, anywhere: bool = True) -> tuple[Pose, Reason]:
        pose, reason = clearance.nearest_in_reach(self.side, self._shifted(target, -1))
        return (self._shifted(pose, 1), _REASONS[reason]) if reason else (target, "")

    def obstacle(self, rows: Floats, other: Floats | None, margin_m: float, leaving: bool = False) -> Reason:
        gaps_m = clearance.gaps_m(self._skeleton(rows), self._theirs(other))
        return _REASONS[
            clearance.obstacle(gaps_m, np.minimum(gaps_m[0], margin_m) - 1e-12 if leaving else margin_m)
        ]

    def is_clear(self, rows: Floats, other: Floats | None, margin_m: float) -> Bools:
        return np.asarray(clearance.gaps_m(self._skeleton(rows), self._theirs(other)).min(axis=1) > margin_m)

    def distances(
        self, angles: Floats, other: Floats | None, within_m: float
    ) -> tuple[Floats, Floats, float]:
        return clearance.gaps_and_slopes(self.side, self._skeleton(angles), self._theirs(other), within_m)

    def balls(self, rows: Floats) -> tuple[Floats, Floats]:
        return _BALLS @ self._skeleton(rows), _BALL_RADII_M

    def freedom(self, angles: Floats) -> Floats:
        skeleton, shares = self._skeleton(angles), np.ones(6)
        off_axis_m = math.hypot(*(WRIST @ skeleton - skeleton[SHOULDER])[:2])
        shares[0], shares[3] = min(off_axis_m / _BASE_ZONE_M, 1.0), min(abs(angles[4]) / _WRIST_ZONE_RAD, 1.0)
        return shares

    def _skeleton(self, angles: Floats) -> Floats:
        # One tracking step asks four questions about the same angles.
        if not self._last or not np.array_equal(self._last[0], angles):
            skeleton = kinematics.skeleton(self.side, angles)
            skeleton[..., SHOULDER, :] += self._shift_m
            self._last = angles.copy(), skeleton
        return self._last[1]

    def _theirs(self, other: Floats | None) -> Floats:
        return self._beside if other is None else kinematics.skeleton(self._other_side, other)

    def _shifted(self, pose: Pose, sign: int) -> Pose:
        return pose.moved(sign * self._shift_m) if self._shift_m.any() else pose


_REASONS: dict[str, Reason] = {
    "": "",
    "reach": "reach",
    "table": "table",
    "itself": "itself",
    "other_arm": "other_arm",
}
