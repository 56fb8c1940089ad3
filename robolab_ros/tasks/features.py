"""What a policy observes and commands. Environments, data sets and the live graph all use these."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.tasks.task import Task

FPS = 10
"""Observations and actions a second, in environments and data sets."""
STATE, ENVIRONMENT, IMAGES = "observation.state", "observation.environment_state", "observation.images."
# An overshoot is clamped. This far past a limit, the action is in other units.
_FAR_OUTSIDE = math.tau

Observation = dict[str, NDArray[np.float32] | NDArray[np.uint8]]


class Features:
    """The state is each arm's joints and then its gripper's opening, from 0 to 1; left before right.

    An action has the same layout, and says where they are to be one frame later. The environment's state is
    each tool's position and yaw in `world`, and then each object's offset from the right tool, and its yaw.
    Offsets always vary, so a trainer that divides by the standard deviation never divides by noise.
    """

    def __init__(self, task: Task) -> None:
        cell, self._objects = task.cell, tuple(task.spec.objects)
        self._arms = arms = cell.arms
        state = [name for side, arm in arms.items() for name in (*arm.joints, f"{side}_opening")]
        tools = [f"{side}_tool.{part}" for side in arms for part in ("x_m", "y_m", "z_m", "yaw_rad")]
        objects = [f"{name}.{part}" for name in self._objects for part in ("dx_m", "dy_m", "dz_m", "yaw_rad")]
        self.names = {STATE: state, ENVIRONMENT: tools + objects, "action": state}
        limits = [cell.limits.get(name) for name in state]
        self.lower, self.upper = np.array([(at.lower, at.upper) if at else (0, 1) for at in limits]).T
        """Of an action."""
        self._joints = tuple(name for arm in arms.values() for name in arm.joints + arm.gripper.joints)

    def observe(self, now: Snapshot) -> Observation:
        state = np.hstack([part for side in self._arms for part in (now.angles[side], now.openings[side])])
        rows: list[tuple[float, ...]] = [
            (*now.tools[side].position_m, yaw_rad(now.tools[side])) for side in self._arms
        ]
        for pose in map(now.pose, self._objects):
            rows.append((*np.subtract(pose.position_m, now.tools["right"].position_m), yaw_rad(pose)))
        return {STATE: state.astype(np.float32), ENVIRONMENT: np.array(rows, np.float32).ravel()}

    def pack(self, joint_names: Sequence[str], positions: Floats) -> NDArray[np.float32]:
        """A row of setpoints as an action."""
        at, action = dict(zip(joint_names, positions, strict=True)), []
        for arm in self._arms.values():
            action += [at[name] for name in arm.joints]
            action.append(arm.gripper.opening(np.array([at[name] for name in arm.gripper.joints])))
        return np.array(action, np.float32)

    def goal(self, action: ArrayLike, now_s: float) -> Trajectory:
        """For the controller. Raises RefusedError as `checked` does."""
        rest, parts = checked(action, self.names["action"], self.lower, self.upper), []
        for arm in self._arms.values():
            count = len(arm.joints)
            parts += [rest[:count], arm.gripper.positions(rest[count])]
            rest = rest[count + 1 :]
        return Trajectory(self._joints, np.array([now_s + 1 / FPS]), np.concatenate(parts)[None])


def checked(action: ArrayLike, names: Sequence[str], lower: Floats, upper: Floats) -> Floats:
    """Within the limits, and rounded to float32 as a data set stores it, so that a replay is exact.

    Raises RefusedError for an action that is malformed, or far outside them.
    """
    try:
        values = np.asarray(action, np.float32)
    except (TypeError, ValueError):
        values = np.empty(0, np.float32)
    if values.shape != lower.shape:
        given = f"of shape {values.shape}" if values.size > 1 else f"{action!r:.60}"
        raise RefusedError(f"an action is {len(names)} numbers ({', '.join(names)}), not {given}")
    within: Floats = np.minimum(np.maximum(values, lower), upper)
    if not math.dist(within.tolist(), values.tolist()) < _FAR_OUTSIDE:
        if not np.isfinite(values).all():
            raise RefusedError("the action holds NaN or an infinite value")
        if (excess := np.abs(values - within))[at := int(excess.argmax())] > _FAR_OUTSIDE:
            raise RefusedError(
                f"the action's {names[at]} is {values[at]:g}, far outside {lower[at]:.3g} to "
                f"{upper[at]:.3g}: is it in other units, such as degrees or percent?"
            )
    return within


def yaw_rad(pose: Pose) -> float:
    """The heading of its x axis."""
    x, y, z, w = pose.orientation
    return math.atan2(2 * (x * y + z * w), w * w + x * x - y * y - z * z)
