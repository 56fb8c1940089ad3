"""What LeRobot normalises by, as a matrix: a row for each of NAMES, and a column for each number."""

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats

NAMES = ("min", "max", "mean", "std", "q01", "q10", "q50", "q90", "q99")
_QUANTILES = (0.01, 0.1, 0.5, 0.9, 0.99)


def of_frames(frames: Floats) -> Floats:
    ends = frames.min(axis=0), frames.max(axis=0)
    return np.vstack(
        [*ends, frames.mean(axis=0), frames.std(axis=0), np.quantile(frames, _QUANTILES, axis=0)]
    )


def of_histogram(counts: NDArray[np.int64]) -> Floats:
    """From the counts of each colour's 256 levels. A level is from 0 to 1."""
    shares, levels = counts / counts[0].sum(), np.arange(256) / 255
    low, high, *quantiles = (
        levels[(shares.cumsum(axis=1) >= share).argmax(axis=1)] for share in (1e-12, 1 - 1e-12, *_QUANTILES)
    )
    mean = shares @ levels
    return np.vstack([low, high, mean, np.sqrt(np.maximum(shares @ levels**2 - mean**2, 0)), *quantiles])


def pooled(first: Floats, second: Floats, share: float) -> Floats:
    """Of two sets of frames together, of which the second is `share`. The quantiles are weighted means."""
    both = first + share * (second - first)
    both[0], both[1] = np.minimum(first[0], second[0]), np.maximum(first[1], second[1])
    spreads = [each[3] ** 2 + (each[2] - both[2]) ** 2 for each in (first, second)]
    both[3] = np.sqrt((1 - share) * spreads[0] + share * spreads[1])
    return both
