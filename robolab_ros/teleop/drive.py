"""Poses, openings and the way home as goals: each goes to the controller, and is judged as measured."""

import math
from collections.abc import Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.arrival import STALL_S, Stillness, measured_state
from robolab_ros.motion.controller import Drive
from robolab_ros.motion.executive import Executive
from robolab_ros.motion.goals import Ending, JointGroup, Judge
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.teleop.controller import ArmController

_ARRIVED_M, _ARRIVED_RAD = 0.001, math.radians(1)
_AT_REST_S = 0.04


class ArmsDrive(Drive):
    controller: ArmController

    def __init__(self, goals: Executive, controller: ArmController) -> None:
        self.controller, self._goals, self._arms = controller, goals, controller.cell.arms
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

    def go_to(self, side: Side, target: Pose, goal_id: str = "") -> None:
        self._goals.require_ready()
        self.controller.set_pose(side, target)
        self._goals.begin(goal_id, "pose", self._arms[side].joints, self._at_pose(side, target))

    def grip(self, side: Side, opening: float) -> None:
        self._goals.require_ready()
        self.controller.set_gripper(side, opening)
        self._goals.begin("", "gripper", self._arms[side].gripper.joints, self._at_opening(side, opening))

    def go_home(self, goal_id: str) -> None:
        self._goals.require_ready()
        self.controller.go_home()
        judges = [self._at_opening(side, 1.0) for side in self._arms]
        judges += [
            self._at_pose(side, self._tool_pose(side, np.array(arm.home))) for side, arm in self._arms.items()
        ]

        def all_home(sample: JointSample) -> Ending | None:
            endings = [ending for judge in judges if (ending := judge(sample))]
            if len(endings) < len(judges):
                return None
            return next((each for each in endings if each.code != "arrived"), Ending("arrived", "at home"))

        self._goals.begin(goal_id, "home", self.controller.joint_names, all_home)

    def _tool_pose(self, side: Side, angles: Floats) -> Pose:
        return self.controller.models[side].tool_pose(angles)

    def _at_opening(self, side: Side, opening: float) -> Judge:
        gripper, now_s = self._arms[side].gripper, np.array([self._goals.committed_s])
        return self._goals.arrival(Trajectory(gripper.joints, now_s, gripper.positions(opening)[None]))

    def _at_pose(self, side: Side, target: Pose) -> Judge:
        joints = self._arms[side].joints
        stillness = Stillness(joints)

        def judge(sample: JointSample) -> Ending | None:
            nonlocal stillness
            # An arm stands still while its route is planned, or while it lets the other pass.
            if (status := self.controller.status(side)).state == "moving":
                stillness = Stillness(joints)
            if (still_s := stillness.seconds(sample)) < _AT_REST_S:
                return None
            off_m, off_rad = self._tool_pose(side, measured_state(sample, joints)[0]).distance_to(target)
            miss = f"{1000 * off_m:.1f} mm and {math.degrees(off_rad):.1f}° from its target"
            if off_m <= _ARRIVED_M and off_rad <= _ARRIVED_RAD:
                return Ending("arrived", f"the gripper is {miss}")
            cause = status.message or "something is in the way"
            return Ending("not_reached", f"{cause}, {miss}") if still_s >= STALL_S else None

        return judge
