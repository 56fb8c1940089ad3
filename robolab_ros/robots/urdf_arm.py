"""The ArmModel of any URDF: Pinocchio for kinematics, Coal for distances, and a numerical inverse."""

import math
from functools import cached_property

import numpy as np
import pinocchio

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.distances import Distances, arm_shapes
from robolab_ros.robots.hulls import covering_balls
from robolab_ros.robots.linkage import Linkage, build_model
from robolab_ros.robots.model import MARGIN_M, ArmModel, Reason

# Metres for a radian, on an arm of the built-in size: an even trade, position first, and orientation first.
_EVEN_M, _POSITION_FIRST_M, _ORIENTATION_FIRST_M = 0.1, 0.003, 3.0
_ATLAS_ROWS, _SEEDS, _ATTEMPTS = 3000, 10, 8
_REACHED = (1e-4, math.radians(0.3))


class UrdfArm(ArmModel):
    def __init__(self, cell: Cell, side: Side) -> None:
        self._describe(cell, side)
        self.turn_weight_m = self.scale * (_EVEN_M if len(self.lower) >= 6 else _POSITION_FIRST_M)
        self._model = build_model(cell)
        self._data = self._model.createData()
        sides = sorted(cell.arms, key=lambda each: each != side)
        linkages = [Linkage(self._model, cell, each) for each in sides]
        shapes = [arm_shapes(cell, each, linkage) for each, linkage in zip(sides, linkages, strict=True)]
        self.linkage, self._shapes = linkages[0], shapes[0]
        self.gaps = Distances(cell, linkages, shapes)
        self.levers_m = self.gaps.levers_m
        self._tool_id = self._model.getFrameId(self.arm.tool_link, pinocchio.BODY)
        tool = self._model.frames[self._tool_id]
        self._palm, self._tool = self.linkage.joints.index(tool.parentJoint), tool.placement.homogeneous
        hand_m = np.vstack([shape.corners_m for shape in self._shapes if shape.joint == tool.parentJoint])
        self._hand_m = (hand_m - self._tool[:3, 3]) @ self._tool[:3, :3]
        self._home = np.array(self.arm.home)
        turning = ~self.linkage.slides @ (self.linkage.gearing[np.array(self.linkage.joints[1:]) - 1] != 0)
        self._winds = turning & (self.upper - self.lower > math.tau - 1e-3)
        # Seeds for the inverse: configurations all over the joint space, looked up by their poses.
        self._atlas = np.random.default_rng(0).uniform(self.lower, self.upper, (_ATLAS_ROWS, len(self.lower)))
        positions_m, rotations = self.tool_frames(self._atlas)
        self._atlas_keys = np.hstack([positions_m, 0.1 * self.scale * rotations.reshape(-1, 9)])
        self._atlas_norms = (self._atlas_keys**2).sum(axis=1)
        self._solved: tuple[Pose, Floats] | None = None

    def tool_frames(self, rows: Floats) -> tuple[Floats, Floats]:
        frames = self.linkage.frames(rows)[self._palm] @ self._tool
        return frames[:, :3, 3], frames[:, :3, :3]

    def jacobian(self, angles: Floats) -> tuple[Floats, Floats, Floats]:
        frames, jacobians = self._linearise(angles[None])
        return frames[0, :3, 3], frames[0, :3, :3], jacobians[0]

    def inverse(self, pose: Pose, near: Floats, attempt: int = 0) -> Floats:
        if attempt >= _ATTEMPTS:
            return np.empty((0, len(near)))
        if attempt or not self._solved or self._solved[0] is not pose:
            rows = self._search(pose, near, attempt)
        else:
            rows = self._solved[1]
        # A joint that turns a whole turn and more holds the same pose in several windings.
        return (
            np.vstack([self._wound(rows, about) for about in (near, self._home)])
            if self._winds.any()
            else rows
        )

    def nearest(self, target: Pose, near: Floats, anywhere: bool = True) -> tuple[Pose, Reason]:
        lowest_m = target.position_m[2] + float((self._hand_m @ target.rotation[2]).min()) - TABLE_HEIGHT_M
        lift_m = MARGIN_M + 0.00075 - lowest_m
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
                rows = np.vstack([best, rows])
            wanted, pose = pose, self.tool_pose(best)
            at_limit = np.minimum(best - self.lower, self.upper - best).min() < 1e-6
            if len(near) < 6 and pose.distance_to(wanted)[0] < 5e-4:
                reason = reason or "orientation"
            else:
                reason = "joint_limit" if at_limit and not anywhere else "reach"
        self._solved = (pose, rows) if anywhere else None
        return pose, reason

    def obstacle(self, rows: Floats, other: Floats | None, margin_m: float, leaving: bool = False) -> Reason:
        return self.gaps.obstacle(rows, other, margin_m, leaving)

    def is_clear(self, rows: Floats, other: Floats | None, margin_m: float) -> Bools:
        return np.asarray(self.gaps.gaps_m(rows, other, margin_m).min(axis=1) >= margin_m)

    def distances(
        self, angles: Floats, other: Floats | None, within_m: float
    ) -> tuple[Floats, Floats, float]:
        return self.gaps.slopes(angles, other, within_m)

    def balls(self, rows: Floats) -> tuple[Floats, Floats]:
        frames = self.linkage.frames(rows)
        centres_m = [centres @ frames[joint, :, :3].swapaxes(1, 2) for joint, centres, _ in self._balls]
        return np.concatenate(centres_m, axis=1), np.concatenate([radii_m for *_, radii_m in self._balls])

    @cached_property
    def _balls(self) -> list[tuple[int, Floats, Floats]]:
        balls = []
        for index, joint in list(enumerate(self.linkage.joints))[1:]:
            if hulls := [shape.corners_m for shape in self._shapes if shape.joint == joint]:
                centres_m, radii_m = covering_balls(
                    hulls, self.scale * (0.035 if index == self._palm else 0.08)
                )
                balls.append((index, np.column_stack([centres_m, np.ones(len(radii_m))]), radii_m))
        return balls

    def _linearise(self, rows: Floats) -> tuple[Floats, Floats]:
        frames, jacobians = [], []
        for positions in rows @ self.linkage.gearing.T + self.linkage.rest:
            jacobians.append(
                pinocchio.computeFrameJacobian(
                    self._model, self._data, positions, self._tool_id, pinocchio.LOCAL_WORLD_ALIGNED
                )
            )
            frames.append(pinocchio.updateFramePlacement(self._model, self._data, self._tool_id).homogeneous)
        return np.array(frames), np.array(jacobians) @ self.linkage.gearing

    def _search(self, pose: Pose, near: Floats, attempt: int) -> Floats:
        key = np.concatenate([pose.position_m, 0.1 * self.scale * pose.rotation.ravel()])
        first, last = attempt * _SEEDS, (attempt + 1) * _SEEDS
        closest = np.argpartition(self._atlas_norms - 2 * self._atlas_keys @ key, (first, last))[first:last]
        return self._settle(np.vstack([near, self._atlas[closest]]), pose, wrap=True)

    def _settle(self, seeds: Floats, pose: Pose, wrap: bool) -> Floats:
        rows = self._descend(seeds, pose, self.scale * _EVEN_M, 20 if len(self.lower) >= 6 else 8, wrap)
        return rows if len(self.lower) >= 6 else self._descend(rows, pose, self.turn_weight_m, 12, wrap)

    def _descend(self, rows: Floats, pose: Pose, turn_weight_m: float, steps: int, wrap: bool) -> Floats:
        """Levenberg–Marquardt from each row, damped by the error e itself: (JᵀJ + |e|²/2) step = Jᵀe.

        A joint that the step would push through a limit is left out of it.
        """
        rows, live = rows.copy(), np.arange(len(rows))
        weights, identity = np.repeat((1.0, turn_weight_m), 3), np.eye(len(self.lower))
        free = self._winds & wrap
        lower, upper = np.where(free, -np.inf, self.lower), np.where(free, np.inf, self.upper)
        for _ in range(steps):
            now = rows[live]
            frames, jacobians = self._linearise(now)
            turns = [pinocchio.log3(turn) for turn in pose.rotation @ frames[:, :3, :3].swapaxes(1, 2)]
            errors = np.hstack([pose.position_m - frames[:, :3, 3], turns]) * weights
            jacobians *= weights[:, None]
            pulls = np.einsum("nij,ni->nj", jacobians, errors)
            moving = ~(((now <= lower) & (pulls < 0)) | ((now >= upper) & (pulls > 0)))
            jacobians *= moving[:, None]
            damping = np.einsum("ni,ni->n", errors, errors) / 2 + 1e-12
            hessians = jacobians.swapaxes(1, 2) @ jacobians + damping[:, None, None] * identity
            step = np.linalg.solve(hessians, (pulls * moving)[..., None])[..., 0]
            rows[live] = np.minimum(np.maximum(now + step, lower), upper)
            live = live[np.abs(step).max(axis=1) > 3e-4]
            if not len(live):
                break
        return self._wound(rows, self._home) if free.any() else rows

    def _wound(self, rows: Floats, about: Floats) -> Floats:
        """The same poses, with each joint that winds as near to `about` as its limits allow."""
        wound = about + (rows - about + math.pi) % math.tau - math.pi
        wound += math.tau * ((wound < self.lower).astype(float) - (wound > self.upper))
        clipped: Floats = np.clip(np.where(self._winds, wound, rows), self.lower, self.upper)
        return clipped
