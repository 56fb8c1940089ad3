"""Forward kinematics, the Jacobian and a numerical inverse for any chain of joints, as compiled loops.

A chain is an array of `JOINT` records, parents first. Frame 0 is the world, and frame j + 1 is the link that
joint j moves. Vectors are tuples here, which compiled code keeps in registers.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.compiled import compiled, inlined, jitable

Records = NDArray[Any]

JOINT = np.dtype(
    [
        ("parent", int),
        ("origin", float, (4, 4)),
        ("axis", float, (3,)),
        ("slides", bool),
        # Its position is multiplier × angles[column] + offset, so that a mimic joint follows its leader.
        ("column", int),
        ("multiplier", float),
        ("offset", float),
    ],
    align=True,
)

_SETTLED_RAD = 3e-4


@inlined
def vector(values: Floats) -> Vector3:
    return values[0], values[1], values[2]


@jitable
def plus(a: Vector3, b: Vector3) -> Vector3:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@jitable
def minus(a: Vector3, b: Vector3) -> Vector3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@jitable
def times(factor: float, a: Vector3) -> Vector3:
    return factor * a[0], factor * a[1], factor * a[2]


@jitable
def dot(a: Vector3, b: Vector3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@jitable
def cross(a: Vector3, b: Vector3) -> Vector3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def column(frame: Floats, index: int) -> Vector3:
    """An axis of a frame, or with index 3 its position."""
    return frame[0, index], frame[1, index], frame[2, index]


@inlined
def turned(frame: Floats, a: Vector3) -> Vector3:
    """A direction, from the frame's coordinates into its parent's."""
    return plus(
        plus(times(a[0], column(frame, 0)), times(a[1], column(frame, 1))), times(a[2], column(frame, 2))
    )


@inlined
def moved(frame: Floats, point: Vector3) -> Vector3:
    """A point, from the frame's coordinates into its parent's."""
    return plus(turned(frame, point), column(frame, 3))


@inlined
def place(chain: Records, angles: Floats, frames: Floats) -> None:
    """Write the world's frame and each joint's into `frames`, (len(chain) + 1) × 4 × 4."""
    for row in range(4):
        for index in range(4):
            frames[0, row, index] = row == index
    for number in range(len(chain)):
        joint = chain[number]
        parent, origin, frame = frames[joint["parent"]], joint["origin"], frames[number + 1]
        x, y = turned(parent, column(origin, 0)), turned(parent, column(origin, 1))
        axis, at_m = turned(parent, turned(origin, vector(joint["axis"]))), moved(parent, column(origin, 3))
        position = joint["multiplier"] * angles[joint["column"]] + joint["offset"]
        if joint["slides"]:
            at_m = plus(at_m, times(position, axis))
        elif position:
            sine, cosine = math.sin(position), math.cos(position)
            x, y = _rotated(x, axis, sine, cosine), _rotated(y, axis, sine, cosine)
        z = cross(x, y)
        frame[0, 0], frame[0, 1], frame[0, 2], frame[0, 3] = x[0], y[0], z[0], at_m[0]
        frame[1, 0], frame[1, 1], frame[1, 2], frame[1, 3] = x[1], y[1], z[1], at_m[1]
        frame[2, 0], frame[2, 1], frame[2, 2], frame[2, 3] = x[2], y[2], z[2], at_m[2]
        frame[3, 0], frame[3, 1], frame[3, 2], frame[3, 3] = 0.0, 0.0, 0.0, 1.0


@jitable
def _rotated(a: Vector3, axis: Vector3, sine: float, cosine: float) -> Vector3:
    """Rodrigues' formula."""
    return plus(plus(times(cosine, a), times(sine, cross(axis, a))), times((1 - cosine) * dot(axis, a), axis))


@compiled
def place_all(chain: Records, rows: Floats) -> Floats:
    frames = np.empty((len(rows), len(chain) + 1, 4, 4))
    for row in range(len(rows)):
        place(chain, rows[row], frames[row])
    return frames


@jitable
def add_jacobian(chain: Records, frames: Floats, carrier: int, point_m: Vector3, into: Floats) -> None:
    """Add the velocity and spin that each angle gives to a point on frame `carrier`. `into` is 6 × n."""
    while carrier:
        joint, frame = chain[carrier - 1], frames[carrier]
        axis = times(joint["multiplier"], turned(frame, vector(joint["axis"])))
        velocity = axis if joint["slides"] else cross(axis, minus(point_m, column(frame, 3)))
        for row in range(3):
            into[row, joint["column"]] += velocity[row]
            into[row + 3, joint["column"]] += 0.0 if joint["slides"] else axis[row]
        carrier = joint["parent"]


@compiled
def jacobian(chain: Records, angles: Floats) -> tuple[Floats, Floats, Floats]:
    """The last frame's position and rotation, and its Jacobian."""
    frames, matrix = np.empty((len(chain) + 1, 4, 4)), np.zeros((6, len(angles)))
    place(chain, angles, frames)
    add_jacobian(chain, frames, len(chain), column(frames[-1], 3), matrix)
    return frames[-1, :3, 3], frames[-1, :3, :3], matrix


@compiled
def point_jacobian(chain: Records, frames: Floats, carrier: int, point_m: Floats, count: int) -> Floats:
    """The Jacobian of a point that is given in frame `carrier`, by `count` angles."""
    matrix = np.zeros((6, count))
    add_jacobian(chain, frames, carrier, moved(frames[carrier], vector(point_m)), matrix)
    return matrix


@jitable
def turn_between(start: Floats, end: Floats) -> Vector3:
    """The rotation vector, along the world's axes, that takes one rotation matrix to another."""
    axis, trace, longest = (0.0, 0.0, 0.0), 0.0, (0.0, 0.0, 0.0)
    for index in range(3):
        before, after = column(start, index), column(end, index)
        axis, trace = plus(axis, cross(before, after)), trace + dot(before, after)
        if dot(plus(before, after), plus(before, after)) > dot(longest, longest):
            longest = plus(before, after)
    angle = math.atan2(math.sqrt(dot(axis, axis)), trace - 1)
    if angle > math.pi - 1e-6:
        # At half a turn the cross products vanish, and each axis plus its image lies along the turn's axis.
        axis = longest
    return times(angle / max(math.sqrt(dot(axis, axis)), 1e-300), axis)


@jitable
def solve(matrix: Floats, values: Floats) -> None:
    """Turn `values` into x, with matrix · x = values. It spoils the matrix, which is positive definite."""
    for pivot in range(len(values)):
        for row in range(len(values)):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                values[row] -= factor * values[pivot]
                for index in range(pivot, len(values)):
                    matrix[row, index] -= factor * matrix[pivot, index]
    for row in range(len(values)):
        values[row] /= matrix[row, row]


@jitable
def _damped_step(
    matrix: Floats, shift_m: Vector3, turn_m: Vector3, turn_weight_m: float, hessian: Floats, step: Floats
) -> None:
    velocities, spins = matrix[:3], matrix[3:]
    for a in range(len(step)):
        velocity, spin = column(velocities, a), times(turn_weight_m, column(spins, a))
        step[a] = dot(velocity, shift_m) + dot(spin, turn_m)
        for b in range(a + 1):
            product = dot(velocity, column(velocities, b)) + turn_weight_m * dot(spin, column(spins, b))
            hessian[a, b] = hessian[b, a] = product
        hessian[a, a] += (dot(shift_m, shift_m) + dot(turn_m, turn_m)) / 2 + 1e-12
    solve(hessian, step)


@jitable
def _hold_one(matrix: Floats, angles: Floats, limits: Floats, step: Floats) -> bool:
    """Take out of the Jacobian a joint that the step would push through its limit, if there is one."""
    for a in range(len(step)):
        if (step[a] < 0 and angles[a] <= limits[0, a]) or (step[a] > 0 and angles[a] >= limits[1, a]):
            for row in range(6):
                matrix[row, a] = 0.0
            return True
    return False


@compiled
def descend(
    chain: Records,
    seeds: Floats,
    position_m: Vector3,
    rotation: Floats,
    turn_weight_m: float,
    limits: Floats,
    steps: int,
) -> Floats:
    """Levenberg–Marquardt from each seed, damped by the error e itself: (JᵀJ + |e|²/2) step = Jᵀe.

    `limits` is 2 × n. A joint that the step would push through one is left out of it.
    """
    rows, count = seeds.copy(), seeds.shape[1]
    frames, hessian, step = np.empty((len(chain) + 1, 4, 4)), np.empty((count, count)), np.empty(count)
    for seed in range(len(rows)):
        angles, tool = rows[seed], frames[-1]
        for _ in range(steps):
            matrix = np.zeros((6, count))
            place(chain, angles, frames)
            add_jacobian(chain, frames, len(chain), column(tool, 3), matrix)
            shift_m = minus(position_m, column(tool, 3))
            turn_m = times(turn_weight_m, turn_between(tool, rotation))
            _damped_step(matrix, shift_m, turn_m, turn_weight_m, hessian, step)
            while _hold_one(matrix, angles, limits, step):
                _damped_step(matrix, shift_m, turn_m, turn_weight_m, hessian, step)
            longest = 0.0
            for a in range(count):
                angles[a] = min(max(angles[a] + step[a], limits[0, a]), limits[1, a])
                longest = max(longest, abs(step[a]))
            if longest < _SETTLED_RAD:
                break
    return rows
