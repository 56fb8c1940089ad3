"""The client of `robolab arm`."""

import numpy as np

from robolab_ros.arrays import Vector3
from robolab_ros.client.commands import Commanded
from robolab_ros.client.link import Handle
from robolab_ros.errors import RefusedError
from robolab_ros.graph import arm_topics as topics
from robolab_ros.graph import common
from robolab_ros.graph.pose_messages import read_pose
from robolab_ros.models.arm import ARM_JOINTS, JOINTS
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.crate_arm.kinematics import UPPER, pose_at


class CrateArm(Commanded):
    """The arm among the crates. Only `do` and `run_skills` plan a way round them."""

    _command = "`robolab arm`"
    _inputs = (topics.POSE, common.SCENE, topics.RESULT, topics.STATUS)
    _outputs = (topics.COMMAND,)

    @property
    def pose(self) -> Pose:
        """The tool frame, as measured."""
        return read_pose(self._link.fresh(topics.POSE))

    def move_to(self, position_m: Vector3, duration_s: float = 2.0) -> Handle[GoalStatus]:
        """Point the gripper down at that place. Raises RefusedError if it is out of reach."""
        joints = self.joints
        pose = pose_at(np.array(Pose(position_m).position_m), np.array([joints[name] for name in JOINTS]))
        return self.move_joints(dict(zip(ARM_JOINTS, pose.tolist(), strict=False)), duration_s)

    def grip(self, opening: float) -> Handle[GoalStatus]:
        """From 0, closed, to 1, fully open. The result's code is `stalled` if the jaws close on a crate."""
        if not 0 <= opening <= 1:
            raise RefusedError(f"a gripper's opening is from 0 (closed) to 1 (open), not {opening}")
        angle_rad = opening * float(UPPER[JOINTS.index("left_finger")])
        return self.move_joints({"left_finger": angle_rad, "right_finger": -angle_rad}, 0.5)

    def reset(self) -> None:
        """Put the arm at home and the crates where they began."""
        self._link.fresh(common.JOINT_STATES)
        newest = self._link.newest
        before = newest[common.CONTROLLER_STATE].session
        self._link.call(topics.RESET)
        self._link.wait(lambda: newest[common.CONTROLLER_STATE].session != before, "the arm to start anew")
