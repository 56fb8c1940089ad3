"""Hands in, the arms' target poses and openings out."""

import time

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float64

from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos.teleop import CONFIG, SCALE
from robolab_ros.graph.hand_messages import hands_from_message
from robolab_ros.graph.inputs import HANDS
from robolab_ros.graph.pose_messages import pose_message, read_pose
from robolab_ros.graph.specs import NEWEST
from robolab_ros.graph.taps import Tap
from robolab_ros.models.dual_arms import SIDES, Side
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.motion.pose import Pose
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.table.cue import TableSetter
from robolab_ros.teleop.operator import Operator
from robolab_ros.teleop.settings import mapping_settings
from robolab_ros.teleop.status import ArmsDescription, ArmsStatus, TeleopStatus

# A tracker that is killed sends no last, empty frame. The arms hold at once; this only updates the status.
_TRACKER_TIMEOUT_S = 2.0


class Teleop(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "teleop")
        self._operator = Operator(
            mapping_settings(self.parameters[CONFIG]), self.parameters[SCALE], self._send
        )
        self._pose_out = {side: self.publisher(topics.TARGET_POSE[side]) for side in SIDES}
        self._gripper_out = {side: self.publisher(topics.TARGET_GRIPPER[side]) for side in SIDES}
        self._status_out = self.publisher(topics.STATUS)
        self._published: TeleopStatus | None = None
        self._frame_wall_s, self._robot_scale = 0.0, 1.0
        self._publish_status()
        self._table = TableSetter(self, self._set_clutch)
        self.subscribe(HANDS, self._on_hands)
        self._poses = {side: Tap(self, topics.POSE[side], NEWEST) for side in SIDES}
        self.receive(topics.DESCRIPTION, self._on_description)
        self.receive(topics.ARMS, self._on_arms)
        self.receive(common.CONTROLLER_STATE, self._on_controller)
        self.receive(common.GOALS, self._on_goal)
        self.serve(topics.CLUTCH, self._set_clutch)
        self.parameters.watch(SCALE, self._on_scale)
        self.every(_TRACKER_TIMEOUT_S / 4, self._check_tracker)

    def _on_scale(self, motion_scale: float) -> None:
        self._operator.set_scale(motion_scale * self._robot_scale)
        self._publish_status()

    def _on_description(self, robot: ArmsDescription) -> None:
        if robot.scale != self._robot_scale:
            self._robot_scale = robot.scale
            self._on_scale(self.parameters[SCALE])

    def _on_arms(self, arms: ArmsStatus) -> None:
        self._operator.arms = arms

    def _on_controller(self, state: common.ControllerState) -> None:
        self._operator.on_controller(state.session, state.ready)
        self._publish_status()

    def _on_goal(self, goal: GoalStatus) -> None:
        self._operator.on_goal(goal)
        self._table.on_goal(goal)
        self._publish_status()

    def _on_hands(self, message: PointCloud2) -> None:
        frame, self._frame_wall_s = hands_from_message(message), time.monotonic()
        for side, tap in self._poses.items():
            for pose in tap.messages():
                self._operator.measured[side] = read_pose(pose)
        self._operator.on_frame(frame, frame.stamp_s or time.time())
        self._publish_status()

    def _send(self, side: Side, pose: Pose, opening: float | None) -> None:
        self._pose_out[side].publish(pose_message(pose))
        if opening is not None:
            self._gripper_out[side].publish(Float64(data=opening))

    def _set_clutch(self, pressed: bool) -> str:
        self._operator.clutch = pressed
        self._publish_status()
        return "hands move nothing" if pressed else "hands take the arms from where they are"

    def _check_tracker(self) -> None:
        if time.monotonic() - self._frame_wall_s > _TRACKER_TIMEOUT_S:
            self._operator.lose_hands()
            self._publish_status()

    def _publish_status(self) -> None:
        if (status := self._operator.status) != self._published:
            self._published = status
            self._status_out.publish(status)
