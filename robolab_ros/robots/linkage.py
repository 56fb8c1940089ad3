"""A cell's URDF in Pinocchio, addressed by the driven joints of one arm."""

import math
from typing import Any

import numpy as np
import pinocchio

from robolab_ros.arrays import Floats
from robolab_ros.models.cell import Cell, Mimic
from robolab_ros.models.dual_arms import Side
from robolab_ros.quiet import silenced


def build_model(cell: Cell) -> Any:
    with silenced():
        return pinocchio.buildModelFromXML(cell.urdf)


class Linkage:
    """Pinocchio's positions are `rest + gearing @ angles`: mimic joints follow, and the grippers stand open.

    Pinocchio places one configuration a call. A braking path has dozens, so `frames` places them all at once,
    from each joint's own transform: A + B sin q + C cos q where it turns, and A + B q where it slides.
    """

    def __init__(self, model: Any, cell: Cell, side: Side) -> None:
        arm, data = cell.arms[side], model.createData()
        self.model, self.gearing, self.rest = model, np.zeros((model.nq, len(arm.joints))), np.zeros(model.nq)
        driven = {name for each in cell.arms.values() for name in each.joints}
        for name, home in zip(cell.limits, cell.home_positions, strict=True):
            gear, index = cell.mimics.get(name, Mimic(name)), model.getJointId(name) - 1
            self.rest[index] = gear.offset if gear.leader in driven else home
            if gear.leader in arm.joints:
                self.gearing[index, arm.joints.index(gear.leader)] = gear.multiplier
        self._own = np.flatnonzero(self.gearing.any(axis=1))
        self.joints: list[int] = [0, *(self._own + 1).tolist()]
        """Pinocchio's numbers for the world and for each joint that the angles move, parents first."""
        self._parents = [self.joints.index(model.parents[joint]) for joint in self.joints[1:]]

        def local(position: float) -> Floats:
            pinocchio.forwardKinematics(model, data, np.full(model.nq, position))
            return np.array([data.liMi[joint].homogeneous for joint in self.joints[1:]])

        zero, quarter, half = local(0.0), local(math.pi / 2), local(math.pi)
        self.slides = np.abs(zero - half)[:, :3, :3].max(axis=(1, 2)) < 1e-9
        slides, middle = self.slides[:, None, None], (zero + half) / 2
        self._terms = np.stack(
            [
                np.where(slides, zero, middle),
                np.where(slides, 0.0, quarter - middle),
                np.where(slides, 0.0, zero - middle),
                np.where(slides, (half - zero) / math.pi, 0.0),
            ],
            axis=1,
        ).reshape(-1, 4, 16)
        travel = np.maximum(np.abs(model.lowerPositionLimit), np.abs(model.upperPositionLimit))[self._own]
        self._spans_m = np.linalg.norm(zero[:, :3, 3], axis=1) + self.slides * travel
        turns = np.linalg.inv(zero) @ quarter
        self._axes = np.array([pinocchio.log3(turn[:3, :3]) / (math.pi / 2) for turn in turns])

    def frames(self, rows: Floats) -> Floats:
        """Each of `joints` in the world: len(joints) × N × 4 × 4."""
        positions = self.gearing[self._own] @ rows.T + self.rest[self._own, None]
        factors = np.ones((*positions.shape, 4))
        factors[..., 1], factors[..., 2], factors[..., 3] = np.sin(positions), np.cos(positions), positions
        local = (factors @ self._terms).reshape(*positions.shape, 4, 4)
        frames = np.empty((len(self.joints), len(rows), 4, 4))
        frames[0] = _WORLD
        for index, parent in enumerate(self._parents):
            np.matmul(frames[parent], local[index], out=frames[index + 1])
        return frames

    def levers_m(self, joint: int, points_m: Floats) -> Floats:
        """For each of Pinocchio's joints, the most that one unit of it moves points that `joint` carries."""
        levers_m, at = np.zeros(self.model.nq), self.joints.index(joint) - 1
        radius_m = float(np.linalg.norm(points_m, axis=1).max())
        lever_m = float(np.linalg.norm(np.cross(points_m, self._axes[at]), axis=1).max())
        while at >= 0:
            levers_m[self._own[at]] = 1.0 if self.slides[at] else lever_m
            lever_m = radius_m = radius_m + self._spans_m[at]
            at = self._parents[at] - 1
        return levers_m


_WORLD = np.eye(4)
