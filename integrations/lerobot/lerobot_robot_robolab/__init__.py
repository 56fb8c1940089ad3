"""Registers `--robot.type=robolab` and `--teleop.type=robolab` with LeRobot."""

from lerobot_robot_robolab.robot import RobolabRobot, RobolabRobotConfig
from lerobot_robot_robolab.teleoperator import RobolabTeleoperator, RobolabTeleoperatorConfig

__all__ = ["RobolabRobot", "RobolabRobotConfig", "RobolabTeleoperator", "RobolabTeleoperatorConfig"]
