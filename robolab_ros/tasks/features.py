"""What a policy observes and commands. Environments, data sets and the live graph all use these."""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.axes import gearing
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.tasks.task import Task

if TYPE_CHECKING:
    from robolab_ros.physics.world import Measurement

FPS = 10
"""Observations and actions a second, unless another rate is asked for."""
STATE, ENVIRONMENT, IMAGES = "observation.state", "observation.environment_state", "observation.images."
# An overshoot is clamped. This far past a limit, the action is in other units.
_FAR_OUTSIDE = math.tau

_POSITION, _ORIENTATION = ("x_m", "y_m", "z_m"), ("qx", "qy", "qz", "qw")
_TWIST = ("vx_m_s", "vy_m_s", "vz_m_s", "wx_rad_s", "wy_rad_s", "wz_rad_s")

Observation = dict[str, NDArray[np.float32] | NDArray[np.uint8]]


class Features:
    """The state is each arm's joints and then its gripper's opening, from 0 to 1; left before right.

    An action has the same layout, and says where they are to be one frame later. The environment's state is
    each tool's position and yaw in `world`, and then each object's offset from the right tool, and its yaw.
    Offsets always vary, so a trainer that divides by the standard deviation never divides by noise.
    """

    def __init__(self, task: Task) -> None:
        cell, self._objects = task.cell, tuple(task.spec.objects)
        self._arms, self._joints = cell.arms, tuple(cell.limits)
        state = [name for side, arm in cell.arms.items() for name in (*arm.joints, f"{side}_opening")]
        tools = [f"{side}_tool" for side in cell.arms]
        offsets = [[f"{name}.d{part}" for part in _POSITION] for name in self._objects]
        environment = [f"{name}.{part}" for name in tools for part in (*_POSITION, "yaw_rad")]
        for name, offset in zip(self._objects, offsets, strict=True):
            environment += [*offset, f"{name}.yaw_rad"]
        self.names = {STATE: state, ENVIRONMENT: environment, "action": state}
        self.vector_names = [
            *state,
            *(f"{name}.velocity" for name in state),
            *(
                f"{name}.{part}"
                for name in (*tools, *self._objects)
                for part in _POSITION + _ORIENTATION + _TWIST
            ),
            *itertools.chain(*offsets),
        ]
        """The columns of `vector`."""
        limits = [cell.limits.get(name) for name in state]
        self.lower, self.upper = np.array([(at.lower, at.upper) if at else (0, 1) for at in limits]).T
        """Of an action."""
        self._gears, self._offsets = gearing(cell)
        driven = {name for arm in cell.arms.values() for name in arm.joints + arm.gripper.joints}
        self._driven = [name in driven for name in self._joints]
        own = self._gears * self._driven
        self._to_state = own.T / (own**2).sum(axis=1)
        self._openings = [at for at, limit in enumerate(limits) if limit is None]

    def observe(self, now: "Snapshot | Measurement") -> Observation:
        if isinstance(now, Snapshot):
            state = np.hstack([(*now.angles[side], now.openings[side]) for side in self._arms])
            poses = [*now.tools.values(), *map(now.pose, self._objects)]
            rows = [[*pose.position_m, *pose.orientation] for pose in poses]
        else:
            state, rows = self._state(now.positions), now.frames[:, :7].tolist()
        found, tools = list[float](), len(self._arms)
        for at, (x_m, y_m, z_m, *orientation) in enumerate(rows):
            origin_m = rows[tools - 1] if at >= tools else (0, 0, 0)
            found += x_m - origin_m[0], y_m - origin_m[1], z_m - origin_m[2], _heading_rad(*orientation)
        return {STATE: state.astype(np.float32), ENVIRONMENT: np.array(found, np.float32)}

    def vector(self, now: "Measurement") -> NDArray[np.float32]:
        """The state and its velocity; each tool's and object's pose and velocity; the objects' offsets."""
        frames, tools = now.frames, len(self._arms)
        offsets_m = frames[tools:, :3] - frames[tools - 1, :3]
        parts = self._state(now.positions), now.velocities.dot(self._to_state), frames, offsets_m
        return np.concatenate(parts, axis=None, dtype=np.float32)

    def pack(self, joint_names: Sequence[str], positions: Floats) -> NDArray[np.float32]:
        """A row of setpoints as an action."""
        at = dict(zip(joint_names, positions, strict=True))
        return self._state(np.array([at.get(name, 0.0) for name in self._joints])).astype(np.float32)

    def positions(self, action: ArrayLike) -> Floats:
        """Of the cell's joints. Raises RefusedError as `checked` does."""
        axes = checked(action, self.names["action"], self.lower, self.upper)
        positions: Floats = axes.dot(self._gears) + self._offsets
        return positions

    def goal(self, action: ArrayLike, now_s: float) -> Trajectory:
        """For the controller, at FPS. Raises RefusedError as `checked` does."""
        names = tuple(itertools.compress(self._joints, self._driven))
        return Trajectory(names, np.array([now_s + 1 / FPS]), self.positions(action)[None, self._driven])

    def _state(self, positions: Floats) -> Floats:
        state: Floats = (positions - self._offsets).dot(self._to_state)
        for at in self._openings:
            state[at] = min(max(state[at], 0.0), 1.0)
        return state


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
    return _heading_rad(*pose.orientation)


def _heading_rad(x: float, y: float, z: float, w: float) -> float:
    return math.atan2(2 * (x * y + z * w), w * w + x * x - y * y - z * z)
