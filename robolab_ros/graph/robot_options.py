"""The options that choose a robot, for every command and node that takes one."""

import os
import re

from robolab_ros.errors import InputError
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
XACRO_ARG = Parameter(
    "xacro_arg",
    "",
    "An argument of the robot's xacro file, as NAME=VALUE. Repeat it, or put spaces between several.",
    read_only=True,
    repeatable=True,
)
ROBOT_OPTIONS = (ROBOT, ARM_COUNT, PACKAGE_PATH, XACRO_ARG)


def chosen_cell(robot: Value, arms: Value, package_path: Value, xacro_arg: Value) -> Cell:
    """From the values of ROBOT_OPTIONS. Raises InputError and MissingDependencyError."""
    from robolab_ros.robots import load_robot

    return load_robot(str(robot), int(arms) or None, package_folders(package_path), xacro_pairs(xacro_arg))


def package_folders(package_path: Value) -> tuple[str, ...]:
    return tuple(filter(None, str(package_path).split(os.pathsep)))


def xacro_pairs(xacro_arg: Value) -> dict[str, str]:
    """A value runs up to the next NAME=, so it may hold spaces. ROS's own NAME:=VALUE is read too."""
    stray, *words = re.split(r"(?:^|\s)([\w.-]+):?=", str(xacro_arg))
    if stray.strip():
        raise InputError(f"--xacro-arg takes NAME=VALUE, not {stray.strip()!r}")
    return {name: value.strip().strip("'\"") for name, value in zip(words[::2], words[1::2], strict=True)}
