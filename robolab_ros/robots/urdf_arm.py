"""The ArmModel of any URDF: a numerical inverse, and the convex hull of each collision shape."""

import math
from functools import cached_property

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.distances import Shape
from robolab_ros.robots.kinematics import descend
from robolab_ros.robots.model import MARGIN_M, ArmModel, Reason

# Metres for a radian, on an arm of the built-in size: an even trade, position first, and orientation first.
_EVEN_M, _POSITION_FIRST_M, _ORIENTATION_FIRST_M = 0.1, 0.003, 3.0
_ATLAS_ROWS, _SEEDS, _ATTEMPTS = 3000, 10, 8
_REACHED = (1e-4, math.radians(0.3))


class UrdfArm(ArmModel):
    # Physics pads each mesh by up to this, and the hulls leave out corners that stand out by less.
    _padding_m = 0.0007

    def __init__(self, cell: Cell, side: Side) -> None:
        super().__init__(cell, side)
        self.turn_weight_m = self.scale * (_EVEN_M if len(self.lower) >= 6 else _POSITION_FIRST_M)
        tool = self.chain[-1]["origin"]
        hand_m = np.vstack([shape.corners_m for shape in self.shapes() if shape.frame == self._linkage.palm])
        self._hand_m = (hand_m - tool[:3, 3]) @ tool[:3, :3]
        self._home = np.array(self.arm.home)
        # A joint that turns a whole turn and more holds the same pose in several windings.
        self._winds = self.upper - self.lower > math.tau - 1e-3
        self._winds[self.chain["column"][self.chain["slides"]]] = False
        self._limits = np.array([self.lower, self.upper])
        self._unwound_limits = np.where(self._winds, [[-math.inf], [math.inf]], self._limits)

    def inverse(self, pose: Pose, near: Floats, attempt: int = 0) -> Floats:
        if attempt >= _ATTEMPTS:
            return np.empty((0, len(near)))
        rows = self._search(pose, near, attempt)
        if not self._winds.any():
            return rows
        return np.vstack([self._wound(rows, about) for about in (near, self._home)])

    def nearest(self, target: Pose, near: Floats, anywhere: bool = True) -> tuple[Pose, Reason]:
        lowest_m = target.position_m[2] + float((self._hand_m @ target.rotation[2]).min()) - TABLE_HEIGHT_M
        lift_m = MARGIN_M + self._padding_m + 5e-5 - lowest_m - self.sunk_m
        pose = target.moved((0.0, 0.0, lift_m)) if lift_m > 5e-5 else target
        rows = self._search(pose, near, 0) if anywhere else self._settle(near[None], pose, wrap=False)
        errors_m = self.pose_errors_m(rows, pose)
        for attempt in range(1, 3 if anywhere and len(near) >= 6 else 0):
            if errors_m.min() > 1e-4:
                rows = np.vstack([rows, self._search(pose, near, attempt)])
                errors_m = self.pose_errors_m(rows, pose)
        best = rows[np.argmax(errors_m < errors_m.min() + 1e-5)]
        reason: Reason = "" if pose is target else "table"
        if not self.tool_pose(best).is_near(pose, *_REACHED):
            if len(near) >= 6:
                best = self._descend(best[None], pose, self.scale * _ORIENTATION_FIRST_M, 12, wrap=False)[0]
            wanted, pose = pose, self.tool_pose(best)
            at_limit = np.minimum(best - self.lower, self.upper - best).min() < 1e-6
            if len(near) < 6 and pose.distance_to(wanted)[0] < 5e-4:
                reason = reason or "orientation"
            else:
                reason = "joint_limit" if at_limit and not anywhere else "reach"
        return pose, reason

    def _shapes(self, side: Side, opening: float | None) -> list[Shape]:
        sweeps, shapes = self._cell.sweeps if opening is None else {}, []
        for link, (frame, pose) in self._linkages[side].places(opening or 0.0).items():
            if not link.startswith(self._cell.arms[side].prefix):
                continue
            hulls = [np.array(hull) @ pose[:3, :3].T + pose[:3, 3] for hull in self._cell.hulls.get(link, ())]
            for corners_m in [np.array(sweeps[link])] if link in sweeps else hulls:
                shapes.append(Shape(link, frame, corners_m))
        return shapes

    @cached_property
    def _atlas(self) -> tuple[Floats, Floats, Floats]:
        """Seeds for the inverse: rows from all over the joint space, their poses, and those squared."""
        rows = np.random.default_rng(0).uniform(self.lower, self.upper, (_ATLAS_ROWS, len(self.lower)))
        positions_m, rotations = self.tool_frames(rows)
        keys = np.hstack([positions_m, 0.1 * self.scale * rotations.reshape(-1, 9)])
        return rows, keys, (keys**2).sum(axis=1)

    def _search(self, pose: Pose, near: Floats, attempt: int) -> Floats:
        rows, keys, norms = self._atlas
        key = np.concatenate([pose.position_m, 0.1 * self.scale * pose.rotation.ravel()])
        first, last = attempt * _SEEDS, (attempt + 1) * _SEEDS
        closest = np.argpartition(norms - keys @ (2 * key), (first, last))[first:last]
        return self._settle(np.vstack([near, rows[closest]]), pose, wrap=True)

    def _settle(self, seeds: Floats, pose: Pose, wrap: bool) -> Floats:
        rows = self._descend(seeds, pose, self.scale * _EVEN_M, 20 if len(self.lower) >= 6 else 8, wrap)
        return rows if len(self.lower) >= 6 else self._descend(rows, pose, self.turn_weight_m, 12, wrap)

    def _descend(self, rows: Floats, pose: Pose, turn_weight_m: float, steps: int, wrap: bool) -> Floats:
        (x, y, z), limits = map(float, pose.position_m), self._unwound_limits if wrap else self._limits
        rotation = np.ascontiguousarray(pose.rotation)
        rows = descend(self.chain, self._plain(rows, 2), (x, y, z), rotation, turn_weight_m, limits, steps)
        return self._wound(rows, self._home) if wrap and self._winds.any() else rows

    def _wound(self, rows: Floats, about: Floats) -> Floats:
        """The same poses, with each joint that winds as near to `about` as its limits allow."""
        wound = about + (rows - about + math.pi) % math.tau - math.pi
        wound += math.tau * ((wound < self.lower).astype(float) - (wound > self.upper))
        clipped: Floats = np.clip(np.where(self._winds, wound, rows), self.lower, self.upper)
        return clipped
