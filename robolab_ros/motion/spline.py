"""Hermite splines through waypoints, sampled so densely that straight lines may join the samples."""

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.motion.trajectory import Trajectory

_STEP_S = 0.005
_MOST_SAMPLES = 20_000


def splined(path: Trajectory, velocities: Floats, accelerations: Floats) -> Trajectory:
    """`velocities` and `accelerations` are shaped as the positions, with NaN where a point gives none.

    A segment is a line, a cubic if both ends give velocities, or a quintic if they give accelerations too.
    With u from 0 to 1 over a segment of h seconds that rises by d:

        p = p0 + d u + u (1-u) (m0 (1-u) - m1 u) + u² (1-u)² (e0 (1-u) + e1 u) / 2

    where m = v h - d is the slope that the line lacks, and e = a h² - p'' the curvature that the cubic lacks.
    """
    spans_s = np.diff(path.times_s)
    counts = np.ceil(spans_s / max(_STEP_S, spans_s.sum() / _MOST_SAMPLES)).astype(np.int64)
    segment = np.repeat(np.arange(len(spans_s)), counts)
    u = ((np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]) / counts[segment])[:, None]
    h, d = spans_s[:, None], np.diff(path.positions, axis=0)
    m0, m1 = velocities[:-1] * h - d, velocities[1:] * h - d
    e0, e1 = accelerations[:-1] * h**2 + 4 * m0 + 2 * m1, accelerations[1:] * h**2 - 2 * m0 - 4 * m1
    cubic = u * (1 - u) * (m0[segment] * (1 - u) - m1[segment] * u)
    quintic = (u * (1 - u)) ** 2 * (e0[segment] * (1 - u) + e1[segment] * u) / 2
    rows = path.positions[segment] + d[segment] * u + np.nan_to_num(cubic) + np.nan_to_num(quintic)
    times_s = path.times_s[segment] + u[:, 0] * spans_s[segment]
    return Trajectory(path.joint_names, np.append(times_s, path.end_s), np.vstack([rows, path.positions[-1]]))
