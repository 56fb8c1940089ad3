"""The two arms' part of `motor_controller`: target poses and openings in, each arm's status out."""

from functools import partial

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float64

from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.pose_messages import read_pose
from robolab_ros.models.dual_arms import SIDES, Side
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.nodes.motor_controller import ControllerPlugin, MotorController
from robolab_ros.teleop.controller import DualArmController

_STATUS_S = 0.05


class TeleopArms(ControllerPlugin):
    controller: DualArmController

    def __init__(self, node: MotorController) -> None:
        super().__init__(node)
        self.controller = DualArmController()
        self._status_out = node.publisher(topics.ARMS)
        self._status: Fields = {}
        self._status_s = 0.0
        for side in SIDES:
            node.subscribe(topics.TARGET_POSE[side], partial(self._on_pose, side))
            node.subscribe(topics.TARGET_GRIPPER[side], partial(self._on_gripper, side))
        node.serve(topics.HOME, self._home)

    def reset(self, measured: JointSample) -> None:
        super().reset(measured)
        self._publish_status(measured.time_s)

    def setpoints(self, until_s: float) -> Trajectory | None:
        setpoints = super().setpoints(until_s)
        if until_s - self._status_s >= _STATUS_S:
            self._publish_status(until_s)
        return setpoints

    def _on_pose(self, side: Side, message: PoseStamped) -> None:
        self.node.require_ready()
        self.controller.set_pose(side, read_pose(message))

    def _on_gripper(self, side: Side, message: Float64) -> None:
        self.node.require_ready()
        self.controller.set_gripper(side, message.data)

    def _home(self) -> str:
        self.node.require_ready()
        self.controller.go_home()
        self._publish_status(self._status_s)
        return "going home"

    def _publish_status(self, now_s: float) -> None:
        self._status_s = now_s
        status: Fields = {}
        for side in SIDES:
            arm = self.controller.status(side)
            status[side] = {
                "state": arm.state,
                "reason": arm.reason,
                "message": arm.message,
                "target": arm.target
                and {"position_m": arm.target.position_m, "orientation": arm.target.orientation},
                "target_gripper": self.controller.opening(side),
            }
        if status != self._status:
            self._status = status
            self._status_out.publish(status)
            limits = [
                f"{side} arm: {arm['message']}" for side, arm in status.items() if arm["state"] == "limited"
            ]
            self.node.set_status("ok", "; ".join(limits) or "running")
