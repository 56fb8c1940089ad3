"""The operator's side of teleoperation, with no ROS: who holds which arm, and what to send it."""

from collections.abc import Callable

from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.models.dual_arms import SIDES, Side
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.motion.pose import Pose
from robolab_ros.teleop.mapping import ArmTarget, HandToArm
from robolab_ros.teleop.settings import MappingSettings
from robolab_ros.teleop.status import ArmsStatus, HandEngagement, TeleopStatus


class Operator:
    """`send(side, pose, opening)` gets each target. The opening is None while the gripper has it already."""

    def __init__(
        self,
        settings: MappingSettings,
        motion_scale: float,
        send: Callable[[Side, Pose, float | None], object],
    ) -> None:
        self.clutch = False
        self.measured: dict[Side, Pose] = {}
        self.arms: ArmsStatus | None = None
        self._settings, self._send = settings, send
        self._session, self._ready = "", False
        self._sent_openings: dict[Side, float] = {}
        self.set_scale(motion_scale)

    @property
    def status(self) -> TeleopStatus:
        left, right = (
            HandEngagement(state=each.state, has_grip=each.has_grip) for each in self._hands.values()
        )
        return TeleopStatus(clutch=self.clutch, left=left, right=right)

    def set_scale(self, motion_scale: float) -> None:
        self._motion_scale = motion_scale
        self._start_afresh()

    def on_controller(self, session: str, ready: bool) -> None:
        if session != self._session:
            self.measured.clear()
            self._start_afresh()
        self._session, self._ready = session, ready

    def on_goal(self, goal: GoalStatus) -> None:
        if goal.kind == "stop" and goal.state == "accepted":
            # Otherwise the next frame would undo the stop.
            self.clutch = True
            self._start_afresh()

    def on_frame(self, frame: HandFrame, stamp_s: float) -> None:
        for side, hand in self._hands.items():
            self._pass_on(side, hand.update(stamp_s, frame.hand(side), self._arm(side), self.clutch))

    def lose_hands(self) -> None:
        for side, hand in self._hands.items():
            self._pass_on(side, hand.lose())

    def _start_afresh(self) -> None:
        """Each hand engages anew, from wherever its arm then is."""
        self._hands = {side: HandToArm(self._settings, self._motion_scale) for side in SIDES}

    def _arm(self, side: Side) -> ArmTarget | None:
        report = self.arms.of(side) if self.arms else None
        if self._ready and report and side in self.measured:
            return ArmTarget(self.measured[side], report.target_gripper)
        return None

    def _pass_on(self, side: Side, target: ArmTarget | None) -> None:
        report = self.arms.of(side) if self.arms else None
        if target is None or report is None:
            return
        pose = target.pose
        # An arm that was let go must not move on by itself when the other gets out of its way.
        if self._hands[side].state != "engaged" and report.reason == "other_arm":
            pose = self.measured.get(side, pose)
        # Each message is a wake-up of the controller, and a grip seldom changes.
        unchanged = target.opening == self._sent_openings.get(side) == report.target_gripper
        self._sent_openings[side] = target.opening
        self._send(side, pose, None if unchanged else target.opening)
