"""The arms' part of `motor_controller`: target poses and openings in, each arm's status out."""

import time
from contextlib import suppress
from functools import partial

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float64

from robolab_ros.errors import RefusedError
from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.learning_topics import CAMERAS, camera_names
from robolab_ros.graph.pose_messages import pose_goal_id, read_pose
from robolab_ros.graph.robot_options import ROBOT_OPTIONS, chosen_cell
from robolab_ros.graph.scene import scene_from_bytes
from robolab_ros.graph.taps import Tap
from robolab_ros.models.dual_arms import SIDES, Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.goals import new_goal_id
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.nodes.motor_controller import ControllerPlugin, MotorController
from robolab_ros.tasks.lockstep import LeRobotRequest, Lockstep
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.drive import ArmsDrive
from robolab_ros.teleop.status import ArmsDescription, ArmsStatus

_STATUS_S = 0.05


class TeleopArms(ArmsDrive, ControllerPlugin):
    def __init__(self, node: MotorController) -> None:
        ControllerPlugin.__init__(self, node)
        cell = chosen_cell(*(node.parameters[option] for option in ROBOT_OPTIONS))
        ArmsDrive.__init__(self, ArmController(cell))
        # The scene is read only when a move is planned, so its messages wake nothing.
        self._scene, self._objects = Tap(node, common.SCENE), tuple[SceneObject, ...]()
        self.controller.watch(self._look)
        self.controller.prepare()
        node.publisher(topics.DESCRIPTION).publish(ArmsDescription.of_cell(cell))
        self._status_out = node.publisher(topics.ARMS)
        self._published: ArmsStatus | None = None
        self._status_s = 0.0
        for side in SIDES:
            node.subscribe(topics.TARGET_POSE[side], partial(self._on_pose, side))
            node.subscribe(topics.TARGET_GRIPPER[side], partial(self._on_gripper, side))
        self._lockstep = Lockstep(cell, camera_names(node.parameters[CAMERAS]))
        self._replies_out = node.publisher(topics.LEROBOT_REPLIES)
        node.publisher(topics.LEROBOT_DESCRIPTION).publish(self._lockstep.description)
        node.receive(topics.LEROBOT_REQUESTS, self._on_lerobot)
        node.serve(topics.HOME, self._home)

    def reset(self, measured: JointSample) -> None:
        super().reset(measured)
        self._lockstep.release()
        self._publish_status(measured.time_s)

    def setpoints(self, until_s: float) -> Trajectory | None:
        setpoints = super().setpoints(until_s)
        if until_s - self._status_s >= _STATUS_S:
            self._publish_status(until_s)
        return setpoints

    def clock_limit_s(self) -> float | None:
        return self._lockstep.limit_s

    def after_joints(self) -> None:
        for reply in self._lockstep.replies(self.goals, self.node.measured, time.monotonic()):
            self._replies_out.publish(reply)

    def _on_lerobot(self, request: LeRobotRequest) -> None:
        self._lockstep.take(request, self.goals, time.monotonic())
        if self.goals.ready:
            self.node.stream()

    def _look(self) -> tuple[SceneObject, ...]:
        for taken in list(self._scene.take())[-1:]:
            with suppress(RefusedError):
                self._objects = scene_from_bytes(taken.data)
        return self._objects

    def _on_pose(self, side: Side, message: PoseStamped) -> None:
        with self.goals.answering(goal_id := pose_goal_id(message), "pose", self._joints(side)):
            self.go_to(side, read_pose(message), goal_id)

    def _on_gripper(self, side: Side, message: Float64) -> None:
        with self.goals.answering("", "gripper", self._joints(side, gripper=True)):
            self.grip(side, message.data)

    def _joints(self, side: Side, gripper: bool = False) -> tuple[str, ...]:
        """None for an arm that is not there, whose goals are refused."""
        if not (arm := self._arms.get(side)):
            return ()
        return arm.gripper.joints if gripper else arm.joints

    def _home(self) -> str:
        self.go_home(goal_id := new_goal_id("home"))
        self._publish_status(self._status_s)
        return f"going home, as goal {goal_id}"

    def _publish_status(self, now_s: float) -> None:
        self._status_s = now_s
        if (status := self.status()) != self._published:
            self._published = status
            self._status_out.publish(status)
            reports = ((side, status.of(side)) for side in SIDES)
            limits = [f"{side} arm: {arm.message}" for side, arm in reports if arm and arm.state == "limited"]
            self.node.set_status("ok", "; ".join(limits) or "running")
