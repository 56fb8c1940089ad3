"""Lower envelopes of sampled paths, along the last axis. Negate a path to get its upper envelope.

Each looks a fixed number of points both ways and returns that much less at each end, so that any
stretch of a piece comes out the same however the piece is cut up.
"""

import numpy as np

from robolab_ros.arrays import Floats

_DOUBLINGS = 5
SLOPE_MARGIN = 2**_DOUBLINGS - 1


def under_slopes(paths: Floats, ramp: Floats) -> Floats:
    """The highest paths under these that are nowhere steeper than the rising `ramp`."""
    for step in 2 ** np.arange(_DOUBLINGS):
        rise, ramp = ramp[..., step:] - ramp[..., :-step], ramp[..., step:-step]
        beside = np.minimum(
            paths[..., : -2 * step] + rise[..., :-step], paths[..., 2 * step :] + rise[..., step:]
        )
        paths = np.minimum(paths[..., step:-step], beside, out=beside)
    return paths


def under_parabolas(paths: Floats, first_rise: float, margin: int) -> Floats:
    """The lower envelope of the parabolas `first_rise * k**2` set on each point."""
    for step in range(margin):
        beside = np.minimum(paths[..., :-2], paths[..., 2:])
        beside += (2 * step + 1) * first_rise
        paths = np.minimum(paths[..., 1:-1], beside, out=beside)
    return paths


def fenced(path: Floats, low: Floats, high: Floats) -> Floats:
    """The path held between two fences, and midway where they cross."""
    middle = (low + high) / 2
    held: Floats = np.minimum(np.maximum(path, np.minimum(low, middle)), np.maximum(high, middle))
    return held
