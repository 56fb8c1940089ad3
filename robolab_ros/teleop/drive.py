"""Poses, openings and the way home as goals: each goes to the controller, and is judged as measured."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.arrival import STALL_S, Stillness, measured_state
from robolab_ros.motion.goals import Ending, JointGroup, Judge, OpenGoal
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.modes import ModalDrive
from robolab_ros.teleop.status import ArmReport, ArmsStatus

_ARRIVED_M, _ARRIVED_RAD = 0.001, math.radians(1)
_AT_REST_S = 0.04


class ArmsDrive(ModalDrive):
    keeps_limits = True

    def __init__(self, controller: ArmController) -> None:
        super().__init__(controller)
        self.groups = tuple(
            group
            for side, arm in self._arms.items()
            for group in (
                JointGroup(f"{side}_arm", arm.joints),
                JointGroup(f"{side}_gripper", arm.gripper.joints, arm.gripper.closed, arm.gripper.open),
            )
        )

    def hold(self, joints: Sequence[str]) -> None:
        self.controller.hold(joints)

    def obstacle(self, joints: Sequence[str]) -> str:
        sides = [side for side, arm in self._arms.items() if set(arm.joints) & set(joints)]
        return "; ".join(filter(None, (self.controller.status(side).message for side in sides)))

    def status(self) -> ArmsStatus:
        left = self._report("left") if "left" in self._arms else None
        return ArmsStatus(left=left, right=self._report("right"))

    def go_to(self, side: Side, target: Pose, goal_id: str = "") -> OpenGoal:
        self.goals.require_ready("pose")
        self.controller.set_pose(side, target)
        return self.goals.begin(
            goal_id, "pose", self._arms[side].joints, _AtPose(self.controller, side, target)
        )

    def grip(self, side: Side, opening: float, goal_id: str = "") -> OpenGoal:
        self.goals.require_ready("gripper")
        self.controller.set_gripper(side, opening)
        joints = self._arms[side].gripper.joints
        return self.goals.begin(goal_id, "gripper", joints, self._at_opening(side, opening))

    def go_home(self, goal_id: str) -> OpenGoal:
        self.goals.require_ready("home")
        for side in self._arms:
            self.set_compliance(side, None)
        self.controller.go_home()
        judges = [self._at_opening(side, 1.0) for side in self._arms]
        for side, model in self.controller.models.items():
            judges.append(_AtPose(self.controller, side, model.tool_pose(np.array(model.arm.home))))
        return self.goals.begin(goal_id, "home", self.controller.joint_names, partial(_all_home, judges))

    def _report(self, side: Side) -> ArmReport:
        arm = self.controller.status(side)
        fields = {**vars(arm), "message": arm.message, "target_gripper": self.controller.opening(side)}
        fields |= {"compliance": compliance} if (compliance := self.compliance.get(side)) else {}
        return ArmReport.model_validate(fields, from_attributes=True)

    def _at_opening(self, side: Side, opening: float) -> Judge:
        gripper, now_s = self._arms[side].gripper, np.array([self.goals.committed_s])
        return self.goals.arrival(Trajectory(gripper.joints, now_s, gripper.positions(opening)[None]))


class _AtPose:
    def __init__(self, controller: ArmController, side: Side, target: Pose) -> None:
        self._controller, self._side, self._target = controller, side, target
        self._stillness = Stillness()

    def __call__(self, sample: JointSample) -> Ending | None:
        model, status = self._controller.models[self._side], self._controller.status(self._side)
        # An arm stands still while it lets the other pass.
        if status.state == "moving":
            self._stillness = Stillness()
        angles = measured_state(sample, model.arm.joints)[0]
        if (still_s := self._stillness.seconds(sample.time_s, angles)) < _AT_REST_S:
            return None
        off_m, off_rad = model.tool_pose(angles).distance_to(self._target)
        miss = f"{1000 * off_m:.1f} mm and {math.degrees(off_rad):.1f}° from its target"
        if off_m <= _ARRIVED_M and off_rad <= _ARRIVED_RAD:
            return Ending("arrived", f"the gripper is {miss}")
        cause = status.message or "something is in the way"
        return Ending("not_reached", f"{cause}, {miss}") if still_s >= STALL_S else None


def _all_home(judges: list[Judge], sample: JointSample) -> Ending | None:
    endings = [ending for judge in judges if (ending := judge(sample))]
    if len(endings) < len(judges):
        return None
    return next((each for each in endings if each.code != "arrived"), Ending("arrived", "at home"))
