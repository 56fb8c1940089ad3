"""The options that choose a robot, for every command and node that takes one."""

import os

from robolab_ros.graph.specs import Parameter, Value
from robolab_ros.models.cell import Cell

ROBOT = Parameter(
    "robot",
    "",
    "so101, panda, ur5, or a URDF, xacro or YAML file, in place of the built-in six-axis arm.",
    read_only=True,
    is_path=True,
)
ARM_COUNT = Parameter(
    "arms",
    0,
    "How many arms. Left out, it is two built-in arms, or one of any other.",
    choices=(1, 2),
    read_only=True,
)
PACKAGE_PATH = Parameter(
    "package_path",
    "",
    "Folders, with colons between, that hold the robot's packages or meshes.",
    read_only=True,
    is_path=True,
)
ROBOT_OPTIONS = (ROBOT, ARM_COUNT, PACKAGE_PATH)


def chosen_cell(robot: Value, arms: Value, package_path: Value) -> Cell:
    """From the values of ROBOT_OPTIONS. Raises InputError and MissingDependencyError."""
    from robolab_ros.robots import load_robot

    return load_robot(str(robot), int(arms) or None, list(filter(None, str(package_path).split(os.pathsep))))
