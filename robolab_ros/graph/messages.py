"""Conversion between the core's types and standard messages."""

from array import array

import numpy as np
from builtin_interfaces.msg import Duration, Time
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.graph.cdr import clock_ns
from robolab_ros.motion.executive import Waypoints
from robolab_ros.motion.trajectory import JointSample, Trajectory

_NS_PER_S = 1_000_000_000


def to_stamp(time_s: float) -> Time:
    sec, nanosec = divmod(round(time_s * _NS_PER_S), _NS_PER_S)
    return Time(sec=sec, nanosec=nanosec)


def to_seconds(stamp: Time | Duration) -> float:
    return float(stamp.sec + stamp.nanosec / _NS_PER_S)


def raw_stamp_s(data: bytes) -> float:
    """The stamp of a serialised message that starts with a Header, at a fraction of the cost of decoding."""
    return clock_ns(data) / _NS_PER_S


def trajectory_message(trajectory: Trajectory, from_now: bool = False, goal_id: str = "") -> JointTrajectory:
    """With `from_now`, the times count from when the controller gets it, not on the simulation clock."""
    # A zero stamp would mean now.
    start_s = 0.0 if from_now else max(float(trajectory.times_s[0]), 1 / _NS_PER_S)
    message = JointTrajectory(joint_names=list(trajectory.joint_names))
    message.header.stamp, message.header.frame_id = to_stamp(start_s), goal_id
    offsets_ns = np.rint((trajectory.times_s - start_s) * _NS_PER_S).astype(np.int64)
    for offset_ns, row in zip(offsets_ns.tolist(), trajectory.positions, strict=True):
        point = JointTrajectoryPoint(positions=_doubles(row))
        point.time_from_start.sec, point.time_from_start.nanosec = divmod(offset_ns, _NS_PER_S)
        message.points.append(point)
    return message


def read_trajectory(message: JointTrajectory, now_s: float = 0.0) -> Trajectory:
    """On the simulation clock, where a zero stamp stands for `now_s`. Raises RefusedError if ragged."""
    return _path(message).shifted(to_seconds(message.header.stamp) or now_s)


def read_waypoints(message: JointTrajectory) -> Waypoints:
    """A goal, with the velocities and accelerations that it gives. Raises RefusedError."""
    if any(any(point.effort) for point in message.points):
        raise RefusedError("a trajectory's `effort` is not used: leave it out, or send effort commands")
    rates = _rates(message, "velocities"), _rates(message, "accelerations")
    return Waypoints(_path(message), to_seconds(message.header.stamp), *rates)


def _path(message: JointTrajectory) -> Trajectory:
    names, points = tuple(message.joint_names), message.points
    for index, point in enumerate(points):
        if len(point.positions) != len(names):
            raise RefusedError(f"point {index} has {len(point.positions)} positions for {len(names)} joints")
    offsets_s = np.array([to_seconds(point.time_from_start) for point in points], dtype=np.float64)
    positions = np.array([point.positions for point in points], dtype=np.float64)
    return Trajectory(names, offsets_s, positions.reshape(len(points), len(names)))


def _rates(message: JointTrajectory, field: str) -> Floats | None:
    joints = len(message.joint_names)
    given = {index: row for index, point in enumerate(message.points) if len(row := getattr(point, field))}
    if not given:
        return None
    for index, row in given.items():
        if len(row) != joints:
            raise RefusedError(f"point {index} has {len(row)} {field} for {joints} joints")
    rates = np.full((len(message.points), joints), np.nan)
    rates[list(given)] = values = np.array(list(given.values()))
    if not (np.abs(values) < 1e9).all():
        raise RefusedError(f"the {field} hold NaN or an infinite value")
    return rates


def joint_state_message(sample: JointSample) -> JointState:
    message = JointState(
        name=list(sample.joint_names),
        position=_doubles(sample.positions),
        velocity=_doubles(sample.velocities),
        effort=_doubles(sample.efforts),
    )
    message.header.stamp = to_stamp(sample.time_s)
    return message


def read_joint_state(message: JointState) -> JointSample:
    """Velocities and efforts that the message leaves out are zero. Raises RefusedError."""
    count = len(message.name)
    columns = [message.position, message.velocity or [0.0] * count, message.effort or [0.0] * count]
    if any(len(column) != count for column in columns):
        raise RefusedError(f"a joint state with {count} names needs as many values of each kind")
    values = np.array(columns, dtype=np.float64)
    if not np.isfinite(values).all():
        raise RefusedError("the joint state holds NaN or an infinite value")
    return JointSample(to_seconds(message.header.stamp), tuple(message.name), *values)


def _doubles(values: Floats) -> "array[float]":
    # Given an `array`, a message skips its check of every element.
    return array("d", np.asarray(values, dtype=np.float64).tobytes())
