"""The arm's part of `motor_controller`: its springs, and the jog pad. Neither needs the brain."""

import math
import time

from sensor_msgs.msg import JointState

from robolab_ros.brain.documents import ArmGoal
from robolab_ros.errors import RefusedError
from robolab_ros.graph import arm_topics as arm
from robolab_ros.graph import common
from robolab_ros.models.arm import JOINTS
from robolab_ros.motion.arrival import Rest
from robolab_ros.motion.goals import new_goal_id
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.nodes.motor_controller import ControllerPlugin, MotorController
from robolab_ros.robots.crate_arm.controller import JOG_S, CrateArmController, CrateArmDrive


class ArmDrive(ControllerPlugin, CrateArmDrive):
    def __init__(self, node: MotorController) -> None:
        super().__init__(node)
        self.controller = CrateArmController(on_accept=self._announce)
        self._goals_out = node.publisher(arm.GOAL)
        self._brain_pid, self._jogging = 0, False
        self._jogged_s, self._jog_was_stopped = -math.inf, False
        node.subscribe(arm.JOG, self._on_jog)
        node.receive(common.HEALTH, self._on_health)

    def stop(self) -> None:
        super().stop()
        self._jog_was_stopped = True

    def _announce(self, goal: Trajectory) -> None:
        self._jogging = False
        self._goals_out.publish(ArmGoal(start_s=goal.times_s[0], end_s=goal.end_s, points=len(goal.times_s)))

    def _on_jog(self, message: JointState) -> None:
        if len(message.name) != len(message.velocity):
            raise RefusedError("a jog needs one velocity for each name")
        goals, now_s = self.node.goals, time.monotonic()
        # Whoever holds the jog may not be who said stop. It counts again once it has been let go.
        self._jog_was_stopped &= now_s - self._jogged_s < JOG_S
        self._jogged_s = now_s if any(message.velocity) else -math.inf
        if self._jog_was_stopped:
            return
        if any(message.velocity):
            self.controller.jog(dict(zip(message.name, message.velocity, strict=True)), self.node.measured())
            self._jogging = True
            goals.begin("", "jog", JOINTS, Rest(JOINTS, goals.committed_s, self.groups))
        elif self._jogging:
            self._jogging = False
            self.controller.stop()

    def _on_health(self, health: common.Health) -> None:
        """With the brain gone, nobody is watching its motion."""
        for node in health.nodes:
            if node.name == arm.BRAIN and node.pid:
                pid = 0 if node.state == "down" else node.pid
                if self._brain_pid not in (0, pid):
                    self.node.goals.stop(new_goal_id("brain-is-down"))
                self._brain_pid = pid
