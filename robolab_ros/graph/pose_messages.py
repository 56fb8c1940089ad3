"""A gripper's pose and wrench as geometry_msgs, and back."""

import numpy as np
from geometry_msgs.msg import PoseStamped, WrenchStamped

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.graph.messages import to_stamp
from robolab_ros.motion.pose import Pose


def pose_message(pose: Pose, time_s: float = 0.0, goal_id: str = "") -> PoseStamped:
    message = PoseStamped()
    message.header.frame_id = f"world#{goal_id}" if goal_id else "world"
    message.header.stamp = to_stamp(time_s)
    at, turn = message.pose.position, message.pose.orientation
    at.x, at.y, at.z = map(float, pose.position_m)
    turn.x, turn.y, turn.z, turn.w = map(float, pose.orientation)
    return message


def read_pose(message: PoseStamped) -> Pose:
    """Raises RefusedError. The stamp is not read: a target counts from when it arrives."""
    if (frame := message.header.frame_id.partition("#")[0]).lstrip("/") not in ("", "world"):
        raise RefusedError(f"a pose must be in the frame 'world', not {frame[:60]!r}")
    at, turn = message.pose.position, message.pose.orientation
    return Pose((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))


def pose_goal_id(message: PoseStamped) -> str:
    """A target is named after a # in its frame: `world#lift`."""
    return str(message.header.frame_id.partition("#")[2])


def wrench_message(wrench: Floats, frame: str, time_s: float) -> WrenchStamped:
    message = WrenchStamped()
    message.header.frame_id, message.header.stamp = frame, to_stamp(time_s)
    force, torque = message.wrench.force, message.wrench.torque
    force.x, force.y, force.z, torque.x, torque.y, torque.z = wrench.tolist()
    return message


def read_wrench(message: WrenchStamped) -> Floats:
    force, torque = message.wrench.force, message.wrench.torque
    return np.array([force.x, force.y, force.z, torque.x, torque.y, torque.z])
