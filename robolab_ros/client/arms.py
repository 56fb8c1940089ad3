"""The client of `robolab teleop`. Each call waits, and returns what was then measured."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from geometry_msgs.msg import TransformStamped
from std_msgs.msg import Float64, Float64MultiArray

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.client.client import measured_joints, start_move
from robolab_ros.client.commands import Commanded
from robolab_ros.client.link import GraphLink, Handle
from robolab_ros.errors import RefusedError
from robolab_ros.graph import arm_topics, common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.messages import read_joint_state
from robolab_ros.graph.pose_messages import pose_message, read_pose, read_wrench
from robolab_ros.graph.robot_options import ROBOT_OPTIONS, chosen_cell
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.graph.specs import Topic
from robolab_ros.graph.world_topics import SCENE_STATUS, SEED, SET_POSE
from robolab_ros.models.dual_arms import SIDES, Side
from robolab_ros.models.scene import Quaternion
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.motion.goals import GoalStatus, new_goal_id
from robolab_ros.motion.interfaces import Compliance
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.teleop.modes import CommandKind, checked_command
from robolab_ros.teleop.status import ArmDescription, ArmsDescription

if TYPE_CHECKING:
    from robolab_ros.manipulation import CollisionChecker

_REACHED_M, _REACHED_RAD = 0.001, math.radians(1)


@dataclass(frozen=True)
class Move:
    """How a motion ended, as measured."""

    reached: bool
    """Whether the gripper was measured within 1 mm and 1° of its target."""
    pose: Pose
    message: str
    """Why not, if it was not."""


class Arm:
    """One arm at the table, with its gripper."""

    def __init__(self, side: Side, link: GraphLink) -> None:
        self.side = side
        self._link = link

    @property
    def description(self) -> ArmDescription:
        """Its joints, limits, gripper and frames. Raises RefusedError if this side has no arm."""
        if not (arm := _robot(self._link).of(self.side)):
            raise RefusedError(f"there is no {self.side} arm: the only arm is `right`")
        return arm

    @property
    def pose(self) -> Pose:
        return read_pose(self._link.fresh(self._own(topics.POSE)))

    @property
    def opening(self) -> float:
        """From 0, closed, to 1, fully open."""
        return float(self._link.fresh(self._own(topics.GRIPPER)).data)

    @property
    def angles_rad(self) -> tuple[float, ...]:
        """The arm's joints, from the base out."""
        joints = measured_joints(self._link)
        return tuple(joints[name] for name in self.description.joints)

    @property
    def wrench(self) -> Floats:
        """What pushes on the gripper, in the tool frame: a force in N, and then a torque in N·m."""
        return read_wrench(self._link.fresh(self._own(topics.WRENCH)))

    def apply_efforts(self, efforts: Sequence[float]) -> JointSample:
        """One command of a control loop, in N·m or N. Returns the arm's joints as they are next measured."""
        return self._command(topics.EFFORTS, "effort", efforts)

    def apply_velocities(self, velocities: Sequence[float]) -> JointSample:
        """As `apply_efforts`, in rad/s or m/s."""
        return self._command(topics.VELOCITIES, "velocity", velocities)

    def set_compliance(self, compliance: Compliance | None) -> None:
        """With None the arm is stiff again, and holds where it is."""
        link, numbers = self._link, astuple(compliance) if compliance else ()
        link.publish(self._own(topics.COMPLIANCE), Float64MultiArray(data=list(map(float, numbers))))
        link.fresh(topics.ARMS, 0)
        link.wait(lambda: link.newest[topics.ARMS].of(self.side).compliance == compliance, "the compliance")

    def collision_checker(self) -> "CollisionChecker":
        """For a planner of your own: this arm, among the objects as they now are."""
        # These load Numba, which no other call needs.
        from robolab_ros.manipulation import CollisionChecker, Snapshot
        from robolab_ros.robots import arm_models

        link = self._link
        cell = chosen_cell(*link.parameters("motor_controller", [each.name for each in ROBOT_OPTIONS]))
        models, spec = arm_models(cell), WorldSpec.model_validate_json(link.fresh(SCENE_STATUS, 0).world)
        objects = scene_from_markers(link.fresh(common.SCENE))
        joints = read_joint_state(link.fresh(common.JOINT_STATES))
        return CollisionChecker.of(Snapshot.measured(cell, spec, models, joints, objects), models, self.side)

    def send(self, target: Pose, opening: float | None = None) -> None:
        """Set the target without waiting: for a stream of poses, or to move both arms at once."""
        if opening is not None:
            self._link.publish(self._own(topics.TARGET_GRIPPER), _opening_message(opening))
        self._link.publish(self._own(topics.TARGET_POSE), pose_message(target))

    def start_move(self, target: Pose) -> Handle[GoalStatus]:
        """Go to the pose, without waiting."""
        return self._link.send_goal(self._own(topics.TARGET_POSE), partial(pose_message, target, 0.0))

    def start_grip(self, opening: float) -> Handle[GoalStatus]:
        """Without waiting. The result's code is `stalled` if the fingers close on something."""
        arm, share = self.description, _opening_message(opening).data
        ends = zip(arm.gripper_joints, arm.gripper_closed, arm.gripper_open, strict=True)
        return start_move(self._link, {name: shut + share * (wide - shut) for name, shut, wide in ends}, 0.0)

    def move_to(self, target: Pose | Vector3, opening: float | None = None) -> Move:
        """Go to the pose, or as near as is possible. A bare position keeps the gripper's orientation."""
        pose = target if isinstance(target, Pose) else Pose(target, self.pose.orientation)
        grip = None if opening is None else self.start_grip(opening)
        move = self.start_move(pose)
        if grip:
            grip.result(self._link.timeout_s)
        return self._finish(move.result(self._link.timeout_s), pose)

    def move_joints(self, angles_rad: Sequence[float], duration_s: float = 2.0) -> Move:
        """Go in a straight line through joint space, stopping short of anything in the way."""
        arm = self.description
        if len(angles_rad) != len(arm.joints) or not 0 <= duration_s < 1e6:
            raise RefusedError(f"move_joints needs {len(arm.joints)} angles and a duration of 0 s or more")
        for angle_rad, name, lower, upper in zip(angles_rad, arm.joints, arm.lower, arm.upper, strict=True):
            if not lower <= angle_rad <= upper:
                raise RefusedError(f"{name} goes from {lower:.3f} to {upper:.3f} rad, not {angle_rad}")
        result = start_move(self._link, dict(zip(arm.joints, angles_rad, strict=True)), duration_s).result()
        # No joint's error can move the gripper by more than the arm's reach for each radian.
        off_rad = float(np.abs(np.subtract(self.angles_rad, angles_rad)).sum())
        return self._outcome(result, self.pose, off_rad * _robot(self._link).reach_m <= _REACHED_M)

    def grip(self, opening: float) -> float:
        """Returns the measured opening, which is wider than asked if the fingers hold something."""
        self.start_grip(opening).result(self._link.timeout_s)
        return self.opening

    def _command(
        self, by_side: Mapping[Side, Topic], kind: CommandKind, values: Sequence[float]
    ) -> JointSample:
        joints, link = self.description.joints, self._link
        message = Float64MultiArray(data=checked_command(values, kind, joints).tolist())
        link.drain()
        link.publish(by_side[self.side], message)
        return read_joint_state(link.fresh(common.JOINT_STATES, 1)).of(joints)

    def _own(self, by_side: Mapping[Side, Topic]) -> Topic:
        assert self.description
        return by_side[self.side]

    def _finish(self, result: GoalStatus, target: Pose) -> Move:
        return self._outcome(result, pose := self.pose, pose.is_near(target, _REACHED_M, _REACHED_RAD))

    def _outcome(self, result: GoalStatus, pose: Pose, reached: bool) -> Move:
        if reached:
            return Move(True, pose, "")
        return Move(False, pose, "something is in the way" if result.state == "succeeded" else result.reason)


class Arms(Commanded):
    """The arms at the table. A single arm is `right`."""

    _command = "`robolab teleop`"
    _inputs = (
        topics.DESCRIPTION,
        topics.ARMS,
        *topics.POSE.values(),
        *topics.GRIPPER.values(),
        *topics.WRENCH.values(),
        common.SCENE,
        SCENE_STATUS,
        common.PHYSICS_STATE,
        arm_topics.RESULT,
        arm_topics.STATUS,
    )
    _outputs = (*topics.TARGETS, SET_POSE, arm_topics.COMMAND)

    def __init__(self, domain: int | None = None, namespace: str = "", timeout_s: float = 30.0) -> None:
        super().__init__(domain, namespace, timeout_s)
        self.left, self.right = (Arm(side, self._link) for side in SIDES)

    @property
    def description(self) -> ArmsDescription:
        """Which robot this is, and how large."""
        return _robot(self._link)

    def home(self) -> None:
        """Open the grippers and take the arms to their first angles."""
        # The service ends its answer with the id of the goal.
        self._link.expect_goal(self._link.call(topics.HOME).split()[-1]).result(self._link.timeout_s)

    def reset_scene(self, seed: int | None = None) -> None:
        """Put the objects in the layout of `seed`, or else back in the last one. Arms in the way go home."""
        if seed is None:
            self._link.call(topics.RESET)
        else:
            self._link.set_parameter("physics_sim", SEED.name, SEED.check(operator.index(seed)))
        newest = self._link.newest
        self._link.fresh(common.JOINT_STATES)
        self._link.wait(
            lambda: (
                newest[common.CONTROLLER_STATE].ready
                and newest[common.CONTROLLER_STATE].session
                == self._link.fresh(common.PHYSICS_STATE, 0).controller
            ),
            "the arms to start anew",
        )

    def set_object_pose(
        self, name: str, position_m: Vector3, orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    ) -> None:
        """Put an object there, at rest. Raises RefusedError if it is unknown, or would be inside anything."""
        link, request = self._link, new_goal_id("client")
        posed = pose_message(Pose(position_m, orientation), goal_id=request)
        message = TransformStamped(header=posed.header, child_frame_id=name)
        at, message.transform.rotation = message.transform.translation, posed.pose.orientation
        at.x, at.y, at.z = map(float, position_m)
        link.fresh(SCENE_STATUS, 0)
        link.publish(SET_POSE, message)
        link.wait(lambda: link.newest[SCENE_STATUS].request == request, f"physics_sim to move {name}")
        if refusal := link.newest[SCENE_STATUS].refusal:
            raise RefusedError(refusal)


def _robot(link: GraphLink) -> ArmsDescription:
    described: ArmsDescription = link.newest[topics.DESCRIPTION]
    return described


def _opening_message(opening: float) -> Float64:
    if not 0 <= opening <= 1:
        raise RefusedError(f"a gripper's opening is from 0 (closed) to 1 (open), not {opening}")
    return Float64(data=float(opening))
