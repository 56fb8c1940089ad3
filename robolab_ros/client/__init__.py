"""Drive the two arms of a running teleop demo from Python.

    with Arms() as arms:
        arms.left.move_to(Pose((-0.16, 0.2, 0.9)))
        arms.left.grip(0.0)

Each call waits, and returns what was then measured.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from std_msgs.msg import Float64

from robolab_ros.arrays import Vector3
from robolab_ros.client._link import Link
from robolab_ros.errors import RefusedError
from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.messages import read_joint_state, trajectory_message
from robolab_ros.graph.pose_messages import pose_message, read_pose
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.models.dual_arms import ARM_LIMITS, SIDES, Side, joint_names
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.teleop.kinematics import tool_pose
from robolab_ros.teleop.pose import DOWN, Pose

__all__ = ["DOWN", "Arm", "Arms", "Move", "Pose"]

_REACHED_M, _REACHED_RAD = 0.001, math.radians(1)
# On the simulation clock: from the last setpoint until the drives have followed, and a gripper's full travel.
_SETTLE_S, _GRIP_S = 0.1, 0.5


@dataclass(frozen=True)
class Move:
    reached: bool
    """Whether the gripper was measured within 1 mm and 1° of its target."""
    pose: Pose
    message: str
    """Why not, if it was not."""


class Arm:
    def __init__(self, side: Side, link: Link) -> None:
        self.side = side
        self._link = link

    @property
    def pose(self) -> Pose:
        return read_pose(self._link.fresh(topics.POSE[self.side]))

    @property
    def opening(self) -> float:
        """From 0, closed, to 1, fully open."""
        return float(self._link.fresh(topics.GRIPPER[self.side]).data)

    @property
    def angles_rad(self) -> tuple[float, ...]:
        """The six joints, from the base out."""
        sample = read_joint_state(self._link.fresh(common.JOINT_STATES))
        return tuple(
            float(sample.positions[sample.joint_names.index(name)]) for name in joint_names(self.side)[:6]
        )

    def send(self, target: Pose, opening: float | None = None) -> None:
        """Set the target without waiting: for a stream of poses, or to move both arms at once."""
        if opening is not None:
            self._link.publish(topics.TARGET_GRIPPER[self.side], _opening_message(opening))
        self._link.publish(topics.TARGET_POSE[self.side], pose_message(target))

    def move_to(self, target: Pose | Vector3, opening: float | None = None) -> Move:
        """Go to the pose, or as near as is possible. A bare position keeps the gripper's orientation."""
        pose = target if isinstance(target, Pose) else Pose(target, self.pose.orientation)
        sent = {"position_m": list(pose.position_m), "orientation": list(pose.orientation)}
        self._link.command(partial(self.send, pose, opening), lambda: self._status["target"] == sent)
        if opening is not None:
            self.grip(opening)
        return self._finish(pose)

    def move_joints(self, angles_rad: Sequence[float], duration_s: float = 2.0) -> Move:
        """Go in a straight line through joint space, stopping short of anything in the way."""
        if len(angles_rad) != len(ARM_LIMITS) or not 0 <= duration_s < 1e6:
            raise RefusedError(f"move_joints needs {len(ARM_LIMITS)} angles and a duration of 0 s or more")
        for angle_rad, (name, limit) in zip(angles_rad, ARM_LIMITS.items(), strict=True):
            if not limit.lower <= angle_rad <= limit.upper:
                raise RefusedError(
                    f"{name} goes from {limit.lower:.3f} to {limit.upper:.3f} rad, not {angle_rad}"
                )
        goal = Trajectory(joint_names(self.side)[:6], np.array([duration_s]), np.array([angles_rad], float))
        self._link.publish(common.JOINT_TRAJECTORY, trajectory_message(goal, from_now=True), confirm=True)
        self._link.let_pass(duration_s + _SETTLE_S)
        return self._finish(tool_pose(self.side, goal.positions[0]))

    def grip(self, opening: float) -> float:
        """Returns the measured opening, which is wider than asked if the fingers hold something."""
        send = partial(self._link.publish, topics.TARGET_GRIPPER[self.side], _opening_message(opening))
        self._link.command(send, lambda: abs(self._status["target_gripper"] - opening) < 1e-6)
        self._link.let_pass(_GRIP_S)
        return self.opening

    @property
    def _status(self) -> Fields:
        status: Fields = self._link.newest[topics.ARMS][self.side]
        return status

    def _come_to_rest(self) -> None:
        while True:
            self._link.wait(lambda: self._status["state"] != "moving", f"the {self.side} arm to come to rest")
            # The status may have been older than the last command.
            self._link.let_pass(_SETTLE_S)
            if self._status["state"] != "moving":
                return

    def _finish(self, target: Pose) -> Move:
        self._come_to_rest()
        pose, status = self.pose, self._status
        if pose.is_near(target, _REACHED_M, _REACHED_RAD):
            return Move(True, pose, "")
        other = (
            "the arm was stopped"
            if status["state"] == "idle"
            else "an object or another goal kept the arm away"
        )
        return Move(False, pose, status["message"] or other)


class Arms:
    """Joins the ROS domain `domain`, or else ROS_DOMAIN_ID. A wait past `timeout_s` raises RobolabError."""

    def __init__(self, domain: int | None = None, namespace: str = "", timeout_s: float = 30.0) -> None:
        self._link = Link(domain, namespace, timeout_s)
        self.left, self.right = (Arm(side, self._link) for side in SIDES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def objects(self) -> dict[str, SceneObject]:
        """The blocks and the tray by name, as measured."""
        return {item.name: item for item in scene_from_markers(self._link.fresh(common.SCENE))}

    def home(self) -> None:
        """Open the grippers and take both arms to their first angles."""
        self._link.call(topics.HOME)
        self._link.let_pass(_GRIP_S)
        for arm in (self.left, self.right):
            arm._come_to_rest()

    def reset_scene(self) -> None:
        self._link.call(topics.RESET)

    def stop(self) -> None:
        """Brake and hold, keeping each grip."""
        self._link.call(common.STOP)

    def close(self) -> None:
        self._link.close()


def _opening_message(opening: float) -> Float64:
    if not 0 <= opening <= 1:
        raise RefusedError(f"a gripper's opening is from 0 (closed) to 1 (open), not {opening}")
    return Float64(data=float(opening))
