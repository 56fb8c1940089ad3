"""The arms' part of `motor_controller`: target poses and openings in, each arm's status out."""

import time
from contextlib import suppress
from functools import partial

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float64, Float64MultiArray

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
from robolab_ros.motion.interfaces import Compliance
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.nodes.motor_controller import ControllerPlugin, MotorController
from robolab_ros.tasks.lockstep import LeRobotRequest, Lockstep
from robolab_ros.teleop.answers import Answers
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.drive import ArmsDrive
from robolab_ros.teleop.modes import CommandKind
from robolab_ros.teleop.profile import TICK_S
from robolab_ros.teleop.status import ArmsDescription, ArmsStatus

_STATUS_S, _PATIENCE_CHECK_S = 0.05, 0.05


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
            node.subscribe(topics.EFFORTS[side], partial(self._on_command, side, "effort"))
            node.subscribe(topics.VELOCITIES[side], partial(self._on_command, side, "velocity"))
            node.subscribe(topics.COMPLIANCE[side], partial(self._on_compliance, side))
        self._answers = Answers() if node.parameters[common.LOCKSTEP] else None
        if self._answers:
            node.every(_PATIENCE_CHECK_S, self._check_patience)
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
        if self._answers:
            self._answers.ask(time.monotonic())
        if until_s - self._status_s >= _STATUS_S:
            self._publish_status(until_s)
        return setpoints

    def clock_limit_s(self) -> float | None:
        if not self.is_in_step:
            return self._lockstep.limit_s
        committed_s, answers = self.goals.committed_s, self._answers
        is_waiting = answers and not answers.are_in(self.commanded, time.monotonic())
        return committed_s if is_waiting or self.node.now_s < committed_s - 1e-6 else committed_s + TICK_S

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

    def _on_command(self, side: Side, kind: CommandKind, message: Float64MultiArray) -> None:
        with self.goals.answering("", kind, self._joints(side)):
            is_first = side not in self.commanded
            self.command(side, kind, message.data)
        if self._answers:
            self._answers.hear(side, is_first, time.monotonic())
        self.node.stream()

    def _check_patience(self) -> None:
        if self._answers and self.goals.ready and self.clock_limit_s() is not None:
            if self._answers.have_stopped(time.monotonic()):
                self.end_commands()
            self.node.keep_physics_waiting()
            self.node.stream()

    def _on_compliance(self, side: Side, message: Float64MultiArray) -> None:
        self.goals.require_ready()
        if len(message.data) not in (0, 2):
            raise RefusedError(
                f"give a stiffness and a force limit, or nothing, not {len(message.data)} numbers"
            )
        self.set_compliance(side, Compliance(*message.data) if message.data else None)
        self._publish_status(self._status_s)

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
