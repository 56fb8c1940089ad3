"""What a policy observes and commands. Environments, data sets and the live graph all use these."""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robolab_ros.arrays import Floats
from robolab_ros.compiled import compiled, jitable
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.axes import geared, gearing
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics.things import passive_joints, rigid_specs
from robolab_ros.tasks.task import Task

if TYPE_CHECKING:
    from robolab_ros.physics.world import Measurement

FPS = 10
"""Observations and actions a second, unless another rate is asked for."""
DATA_FPS = 30
"""The same for data sets and live episodes, as `lerobot-record` has it."""
MOST_FPS = 100
STATE, ENVIRONMENT, IMAGES = "observation.state", "observation.environment_state", "observation.images."
# An overshoot is clamped. This far past a limit, the action is in other units.
_OVERSHOOT, _FAR_OUTSIDE = 0.01, math.tau

_POSITION, _ORIENTATION = ("x_m", "y_m", "z_m"), ("qx", "qy", "qz", "qw")
_TWIST = ("vx_m_s", "vy_m_s", "vz_m_s", "wx_rad_s", "wy_rad_s", "wz_rad_s")

_Singles = NDArray[np.float32]
Observation = dict[str, _Singles | NDArray[np.uint8]]


class Features:
    """The state is each arm's joints and then its gripper's opening, from 0 to 1; left before right.

    An action has the same layout, and says where they are to be one frame later. The environment's state is
    each tool's position and yaw in `world`, and then each object's offset from the right tool, and its yaw.
    Offsets always vary, so a trainer that divides by the standard deviation never divides by noise.

    A task that `observes_orientation` adds each one's own x and z axes, which never jump as a quaternion
    does. Last come the objects' joints.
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
        self._posed, self._is_tilted = len(tools) + len(self._objects), task.observes_orientation
        if self._is_tilted:
            axes = [f"{own}_axis_{along}" for own in "xz" for along in "xyz"]
            environment += [f"{name}.{part}" for name in (*tools, *self._objects) for part in axes]
        self._bodies = tuple(rigid_specs(task.spec.objects, cell))
        self._passive = {
            f"{name}.{joint.name}_{'m' if joint.kind == 'prismatic' else 'rad'}": joint
            for name, spec in task.spec.objects.items()
            for joint in passive_joints(name, spec, cell)
        }
        environment += self._passive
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
            *self._passive,
        ]
        """The columns of `vector`."""
        limits = [cell.limits.get(name) for name in state]
        self.lower, self.upper = np.array([(at.lower, at.upper) if at else (0, 1) for at in limits]).T.copy()
        """Of an action."""
        self._gears, self._offsets = gearing(cell)
        driven = {name for arm in cell.arms.values() for name in arm.joints + arm.gripper.joints}
        self._driven = [name in driven for name in self._joints]
        own = self._gears * self._driven
        self._to_state = np.ascontiguousarray(own.T / (own**2).sum(axis=1))
        self._is_opening = np.array([limit is None for limit in limits])

    def observe(self, now: Snapshot) -> Observation:
        state = np.hstack([(*now.angles[side], now.openings[side]) for side in self._arms], dtype=np.float32)
        poses = [*now.tools.values(), *map(now.pose, self._bodies)]
        frames = np.array([(*pose.position_m, *pose.orientation) for pose in poses])
        environment = _environment(frames[: self._posed], len(self._arms))
        return {STATE: state, ENVIRONMENT: self._detailed(environment, frames)}

    def measured(self, now: "Measurement") -> Observation:
        """The same as `observe`, with no need of a Snapshot."""
        state, environment = _observation(
            now.positions,
            self._offsets,
            self._to_state,
            self._is_opening,
            now.frames,
            len(self._arms),
            self._posed,
        )
        return {STATE: state, ENVIRONMENT: self._detailed(environment, now.frames)}

    def velocities(self, now: "Measurement") -> _Singles:
        """Of the state."""
        velocities: _Singles = now.velocities.dot(self._to_state).astype(np.float32)
        return velocities

    def vector(self, now: "Measurement") -> _Singles:
        """The state and its velocity; each tool's and object's pose and velocity; offsets; joints."""
        state, environment = self.measured(now).values()
        offsets_m = environment[: 4 * self._posed].reshape(-1, 4)[len(self._arms) :, :3]
        joints = environment[len(environment) - len(self._passive) :]
        parts = state, self.velocities(now), now.frames[: self._posed], offsets_m, joints
        return np.concatenate(parts, axis=None, dtype=np.float32)

    def pack(self, joint_names: Sequence[str], positions: Floats) -> _Singles:
        """A row of setpoints as an action."""
        at = dict(zip(joint_names, positions, strict=True))
        ordered = np.array([at.get(name, 0.0) for name in self._joints])
        return _state(ordered, self._offsets, self._to_state, self._is_opening)

    def positions(self, action: ArrayLike) -> Floats:
        """Of the cell's joints. Raises RefusedError as `checked` does."""
        axes = checked(action, self.names["action"], self.lower, self.upper)
        positions: Floats = geared(axes[None], self._gears, self._offsets)[0]
        return positions

    def past_limits(self, action: ArrayLike) -> list[str]:
        """The axes that it asks too much of. An arm's own sag or a policy's rounding does not count."""
        beyond = np.maximum(np.subtract(action, self.upper), np.subtract(self.lower, action))
        return list(itertools.compress(self.names["action"], beyond > _OVERSHOOT))

    def goal(self, action: ArrayLike, now_s: float, fps: int = FPS) -> Trajectory:
        """For the controller, due one frame later. Raises RefusedError as `checked` does."""
        names = tuple(itertools.compress(self._joints, self._driven))
        return Trajectory(names, np.array([now_s + 1 / fps]), self.positions(action)[None, self._driven])

    def _detailed(self, environment: _Singles, frames: Floats) -> _Singles:
        """`frames` are of the tools, the objects, and then the objects' moving links."""
        if not (self._is_tilted or self._passive):
            return environment
        poses = [Pose(row[:3], row[3:7]) for row in frames.tolist()]
        bodies = dict(zip(self._bodies, poses[len(self._arms) :], strict=True))
        axes = [pose.rotation.T[::2] for pose in poses[: self._posed] if self._is_tilted]
        joints = [each.position(bodies[each.parent], bodies[each.link]) for each in self._passive.values()]
        # Rounded, or the trembling of a thing that never moves would be scaled up to a signal.
        return np.concatenate(
            [environment, np.round(axes, 3), np.round(joints, 4)], axis=None, dtype=np.float32
        )


@jitable
def _state(positions: Floats, offsets: Floats, to_state: Floats, is_opening: NDArray[np.bool_]) -> _Singles:
    state = np.empty(len(is_opening), np.float32)
    for axis in range(len(state)):
        value = 0.0
        for joint in range(len(positions)):
            value += (positions[joint] - offsets[joint]) * to_state[joint, axis]
        state[axis] = min(max(value, 0.0), 1.0) if is_opening[axis] else value
    return state


@jitable
def _environment(frames: Floats, tools: int) -> _Singles:
    found = np.empty(4 * len(frames), np.float32)
    for row in range(len(frames)):
        for axis in range(3):
            found[4 * row + axis] = frames[row, axis] - (frames[tools - 1, axis] if row >= tools else 0.0)
        found[4 * row + 3] = _heading_rad(frames[row, 3], frames[row, 4], frames[row, 5], frames[row, 6])
    return found


@compiled
def _observation(
    positions: Floats,
    offsets: Floats,
    to_state: Floats,
    is_opening: NDArray[np.bool_],
    frames: Floats,
    tools: int,
    posed: int,
) -> tuple[_Singles, _Singles]:
    return _state(positions, offsets, to_state, is_opening), _environment(frames[:posed], tools)


def is_judged(frame: int, fps: int) -> bool:
    """The referee looks FPS times a second at any rate, so that the rate does not change its verdict."""
    return frame * FPS % fps < FPS


def numbers(action: ArrayLike, names: Sequence[str]) -> _Singles:
    """One for each name. Raises RefusedError."""
    try:
        values = np.array(action, np.float32)
    except (TypeError, ValueError):
        values = np.empty(0, np.float32)
    if values.shape != (len(names),):
        given = f"of shape {values.shape}" if values.size > 1 else f"{action!r:.60}"
        raise RefusedError(f"an action is {len(names)} numbers ({', '.join(names)}), not {given}")
    return values


def checked(action: ArrayLike, names: Sequence[str], lower: Floats, upper: Floats) -> Floats:
    """Within the limits, and rounded to float32 as a data set stores it, so that a replay is exact.

    Raises RefusedError for an action that is malformed, or far outside them.
    """
    values = numbers(action, names)
    within, total_excess = _clamped(values, lower, upper)
    if not total_excess < _FAR_OUTSIDE:
        if not np.isfinite(values).all():
            raise RefusedError("the action holds NaN or an infinite value")
        if (excess := np.abs(values - within))[at := int(excess.argmax())] > _FAR_OUTSIDE:
            raise RefusedError(
                f"the action's {names[at]} is {values[at]:g}, far outside {lower[at]:.3g} to "
                f"{upper[at]:.3g}: is it in other units, such as degrees or percent?"
            )
    return within


@compiled
def _clamped(values: _Singles, lower: Floats, upper: Floats) -> tuple[Floats, float]:
    within = np.minimum(np.maximum(values, lower), upper)
    return within, np.abs(values - within).sum()


def yaw_rad(pose: Pose) -> float:
    """The heading of its x axis."""
    return _heading_rad(*pose.orientation)


@jitable
def _heading_rad(x: float, y: float, z: float, w: float) -> float:
    return math.atan2(2 * (x * y + z * w), w * w + x * x - y * y - z * z)
