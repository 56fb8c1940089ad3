"""Poses and their rotation algebra."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from robolab_ros.errors import RefusedError
from robolab_ros.motion.pose import Pose, rotation_matrix, rotation_vector


def test_rotation_vectors_agree_with_scipy():
    for turn in (*Rotation.random(50, np.random.default_rng(0)), Rotation.from_rotvec((0, math.pi, 0))):
        assert rotation_matrix(turn.as_rotvec()) == pytest.approx(turn.as_matrix(), abs=1e-9)
        assert rotation_matrix(rotation_vector(turn.as_matrix())) == pytest.approx(turn.as_matrix(), abs=1e-9)
        assert Pose((0, 0, 0), tuple(3 * turn.as_quat())).rotation == pytest.approx(
            turn.as_matrix(), abs=1e-9
        )


@pytest.mark.parametrize(
    ("position", "orientation", "reason"),
    [
        ((math.nan, 0, 1), (1, 0, 0, 0), "NaN"),
        ((0, 0, 1), (0, 0, 0, 0), "not a rotation"),
        ((0, 0, 1e200), (1, 0, 0, 0), "in metres"),
        ((0, 0), (1, 0, 0, 0), "3 numbers"),
    ],
)
def test_a_malformed_pose_is_refused(position, orientation, reason):
    with pytest.raises(RefusedError, match=reason):
        Pose(position, orientation)
