"""Any arm, from its URDF or xacro file: `load_robot` describes it, and an `ArmModel` computes with it."""

from robolab_ros.models.cell import Cell
from robolab_ros.robots.loading import arm_models, load_robot
from robolab_ros.robots.model import ArmModel

__all__ = ["ArmModel", "Cell", "arm_models", "load_robot"]
