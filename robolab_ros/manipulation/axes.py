"""A cell's axes are each arm's joints and then its opening. Every joint of the cell follows from them."""

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.compiled import compiled
from robolab_ros.models.cell import Cell, Gripper
from robolab_ros.motion.trajectory import JointSample

_SQUEEZING_SHARE = 1 / 3


def gearing(cell: Cell) -> tuple[Floats, Floats]:
    """G and c, such that axes @ G + c are the joints in the order of the cell's limits."""
    names, axis = list(cell.limits), 0
    gears = np.zeros((sum(len(arm.joints) + 1 for arm in cell.arms.values()), len(names)))
    offsets = np.zeros(len(names))
    for arm in cell.arms.values():
        for name in arm.joints:
            gears[axis, names.index(name)], axis = 1.0, axis + 1
        fingers = [names.index(name) for name in arm.gripper.joints]
        gears[axis, fingers] = np.subtract(arm.gripper.open, arm.gripper.closed)
        offsets[fingers], axis = arm.gripper.closed, axis + 1
    for name, mimic in cell.mimics.items():
        if any(mimic.leader in arm.joints for arm in cell.arms.values()):
            gears[:, names.index(name)] = mimic.multiplier * gears[:, names.index(mimic.leader)]
            offsets[names.index(name)] = mimic.offset
    return gears, offsets


@compiled
def geared(axes: Floats, gears: Floats, offsets: Floats) -> Floats:
    """axes @ G + c. For the few rows of a control step, NumPy takes five times as long."""
    joints = np.empty((len(axes), len(offsets)))
    for row in range(len(axes)):
        for joint in range(len(offsets)):
            joints[row, joint] = offsets[joint]
            for axis in range(len(gears)):
                joints[row, joint] += axes[row, axis] * gears[axis, joint]
    return joints


def stroke_s(cell: Cell, gripper: Gripper) -> float:
    """From closed to fully open, at top speed."""
    ends = zip(gripper.joints, gripper.closed, gripper.open, strict=True)
    return max(abs(opened - closed) / cell.limits[name].velocity for name, closed, opened in ends)


def closing_s(cell: Cell, gripper: Gripper) -> float:
    """A whole stroke onto an object. A jaw that swung shut at full speed would knock it askew."""
    return stroke_s(cell, gripper) * (1.0 if gripper.fixed_jaw_m is None else 2.5)


def is_squeezing(cell: Cell, gripper: Gripper, measured: JointSample) -> bool:
    efforts = measured.efforts[[measured.joint_names.index(name) for name in gripper.joints]]
    closing = np.sign(np.subtract(gripper.closed, gripper.open)) * efforts
    return bool((closing / [cell.limits[name].effort for name in gripper.joints]).max() > _SQUEEZING_SHARE)
