"""Hands in, the arms' target poses and openings out."""

import time

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float64

from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos._inputs import HANDS
from robolab_ros.graph.demos.teleop import CONFIG, SCALE
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.hand_messages import hands_from_message
from robolab_ros.graph.pose_messages import pose_message, read_pose
from robolab_ros.graph.specs import NEWEST
from robolab_ros.graph.taps import Tap
from robolab_ros.models.dual_arms import SIDES, Side
from robolab_ros.nodes.base import LabNode
from robolab_ros.teleop.mapping import ArmTarget, HandToArm
from robolab_ros.teleop.pose import Pose
from robolab_ros.teleop.settings import mapping_settings

# A tracker that is killed sends no last, empty frame. The arms hold at once; this only updates the status.
_TRACKER_TIMEOUT_S = 2.0


class Teleop(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "teleop")
        self._settings = mapping_settings(self.parameters[CONFIG])
        self._pose_out = {side: self.publisher(topics.TARGET_POSE[side]) for side in SIDES}
        self._gripper_out = {side: self.publisher(topics.TARGET_GRIPPER[side]) for side in SIDES}
        self._status_out = self.publisher(topics.STATUS)
        self._measured: dict[Side, Pose] = {}
        self._sent_openings: dict[Side, float] = {}
        self._arms: Fields = {}
        self._controller: Fields = {}
        self._published: Fields = {}
        self._clutch, self._frame_wall_s, self._frame_s = False, 0.0, 0.0
        self._start_afresh()
        self.subscribe(HANDS, self._on_hands)
        self._poses = {side: Tap(self, topics.POSE[side], NEWEST) for side in SIDES}
        self.subscribe(topics.ARMS, self._on_arms)
        self.subscribe(common.CONTROLLER_STATE, self._on_controller)
        self.serve(topics.CLUTCH, self._set_clutch)
        self.parameters.watch(SCALE, lambda _: self._start_afresh())
        self.every(_TRACKER_TIMEOUT_S / 4, self._check_tracker)

    def _start_afresh(self) -> None:
        """Each hand engages anew, from wherever its arm then is."""
        self._mappings = {side: HandToArm(self._settings, self.parameters[SCALE]) for side in SIDES}
        self._publish_status()

    def _arm(self, side: Side) -> ArmTarget | None:
        for message in self._poses[side].messages():
            self._measured[side] = read_pose(message)
        known = self._controller.get("ready") and side in self._measured and side in self._arms
        return ArmTarget(self._measured[side], self._arms[side]["target_gripper"]) if known else None

    def _on_arms(self, arms: Fields) -> None:
        self._arms = arms

    def _on_controller(self, state: Fields) -> None:
        before, self._controller = self._controller, state
        if before.get("session") != state["session"]:
            self._measured.clear()
            self._start_afresh()
        elif state["stops"] > before["stops"]:
            # Otherwise the next frame would undo the stop.
            self._clutch = True
            self._start_afresh()

    def _on_hands(self, message: PointCloud2) -> None:
        frame = hands_from_message(message)
        self._frame_wall_s, self._frame_s = time.monotonic(), frame.stamp_s or time.time()
        for side, mapping in self._mappings.items():
            self._send(side, mapping.update(self._frame_s, frame.hand(side), self._arm(side), self._clutch))
        self._publish_status()

    def _send(self, side: Side, target: ArmTarget | None) -> None:
        if target is None:
            return
        pose = target.pose
        # An arm that was let go must not move on by itself when the other gets out of its way.
        if self._mappings[side].state != "engaged" and self._arms[side]["reason"] == "other_arm":
            pose = self._measured.get(side, pose)
        self._pose_out[side].publish(pose_message(pose))
        # Each message is a wake-up of the controller, and a grip seldom changes.
        if not target.opening == self._sent_openings.get(side) == self._arms[side]["target_gripper"]:
            self._sent_openings[side] = target.opening
            self._gripper_out[side].publish(Float64(data=target.opening))

    def _set_clutch(self, pressed: bool) -> str:
        self._clutch = pressed
        self._publish_status()
        return "hands move nothing" if pressed else "hands take the arms from where they are"

    def _check_tracker(self) -> None:
        if time.monotonic() - self._frame_wall_s > _TRACKER_TIMEOUT_S:
            for side, mapping in self._mappings.items():
                self._send(side, mapping.lose())
            self._publish_status()

    def _publish_status(self) -> None:
        hands: Fields = {
            side: {"state": each.state, "has_grip": each.has_grip} for side, each in self._mappings.items()
        }
        if (status := {"clutch": self._clutch, **hands}) != self._published:
            self._published = status
            self._status_out.publish(status)
