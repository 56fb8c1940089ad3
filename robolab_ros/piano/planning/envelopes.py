"""Bounds on sampled paths, which are the rows of an array. Negate a path to get its upper envelope.

An envelope looks a fixed number of instants both ways, and returns that many fewer at each end. So any
stretch of a piece comes out the same, however the piece is cut up.

The loops index slices from 0, and add only constants, because only then does Numba vectorise them.
"""

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.compiled import compiled, inlined

_BLOCK = 96
_DOUBLINGS = 5
SLOPE_MARGIN = 2**_DOUBLINGS - 1


@compiled
def under_slopes(paths: Floats, ramp: Floats) -> Floats:
    """The highest paths under these that are nowhere steeper than the rising `ramp`."""
    lowest = np.empty((len(paths), len(ramp) - 2 * SLOPE_MARGIN))
    for row, path in enumerate(paths):
        height = ramp
        for doubling in range(_DOUBLINGS):
            step = 1 << doubling
            before, here, after = path, path[step:], path[2 * step :]
            height_before, height, height_after = height, height[step:], height[2 * step :]
            path = lowest[row] if doubling == _DOUBLINGS - 1 else np.empty(len(after))
            for i in range(len(path)):
                from_before = before[i] + (height[i] - height_before[i])
                path[i] = min(here[i], from_before, after[i] + (height_after[i] - height[i]))
    return lowest


@inlined
def under_parabolas(path: Floats, rise: float, margin: int, envelope: Floats) -> None:
    """Fills in the lower envelope of the parabolas `rise * k**2` set on each point, for k up to `margin`.

    For a negative `rise` it is the upper one.
    """
    # Where the path is less steep than a parabola is at `near`, no point further off can matter.
    near = margin // 3
    for first in range(0, len(envelope), _BLOCK):
        window, steep = path[first : first + _BLOCK + 2 * margin], False
        for i in range(len(window) - 1):
            steep |= abs(window[i + 1] - window[i]) > (2 * near + 1) * abs(rise)
        if steep:
            _fill_envelope(window, rise, margin, envelope[first : first + _BLOCK])
        else:
            _fill_envelope(window[margin - near :], rise, near, envelope[first : first + _BLOCK])


@inlined
def _fill_envelope(path: Floats, rise: float, margin: int, envelope: Floats) -> None:
    for i in range(len(envelope)):
        edge = path[i + margin]
        for k in range(1, margin + 1):
            before, after, raised = path[i + margin - k], path[i + margin + k], rise * k * k
            edge = (
                min(edge, min(before, after) + raised) if rise > 0 else max(edge, max(before, after) + raised)
            )
        envelope[i] = edge


@inlined
def fenced(value: float, low: float, high: float) -> float:
    """The value held between two fences, and midway where they cross."""
    middle = (low + high) / 2
    return min(max(value, min(low, middle)), max(high, middle))


def widened(flags: Bools, before: int, after: int) -> Bools:
    """Each flag, and so many places before and after it."""
    counts = np.concatenate([np.zeros(after + 1, np.bool_), flags, np.zeros(before, np.bool_)]).cumsum()
    return counts[after + before + 1 :] > counts[: len(flags)]
