"""The core's types survive the trip through a serialised message."""

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from robolab_ros.graph import messages
from robolab_ros.motion.trajectory import JointSample, Trajectory


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize("start_s", [0.0, 0.002, 86_400.123456])
def test_a_trajectory_keeps_its_place_on_the_clock(start_s):
    positions = np.random.default_rng(1).normal(size=(50, 3))
    trajectory = Trajectory(("a", "b", "c"), start_s + 0.002 * np.arange(50), positions)
    read = messages.read_trajectory(sent(messages.trajectory_message(trajectory)), now_s=7.0)
    assert read.joint_names == trajectory.joint_names
    assert read.times_s == pytest.approx(trajectory.times_s, abs=2e-9, rel=0)
    assert (read.positions == positions).all()


def test_a_trajectory_from_now_starts_when_it_is_read():
    message = messages.trajectory_message(
        Trajectory(("a",), np.array([0, 1.5]), np.zeros((2, 1))), from_now=True
    )
    assert messages.read_trajectory(sent(message), now_s=7.0).times_s.tolist() == [7.0, 8.5]


def test_a_joint_state_keeps_its_values():
    values = np.random.default_rng(2).normal(size=(3, 2))
    message = messages.joint_state_message(JointSample(1.25, ("a", "b"), *values))
    read = messages.read_joint_state(sent(message))
    assert (np.array([read.positions, read.velocities, read.efforts]) == values).all()
    assert read.time_s == messages.raw_stamp_s(serialize_message(message)) == 1.25
