"""The models that are committed under `urdf/`. `make urdf` writes them anew."""

import sys
from pathlib import Path

from robolab_ros.models.arm import arm_robot
from robolab_ros.models.dual_arms import dual_arms
from robolab_ros.models.instrument import instrument
from robolab_ros.models.sandbox import sandbox_ground
from robolab_ros.models.urdf import Robot


def catalogue() -> dict[str, Robot]:
    """Each model by its file's name."""
    return {
        "arm.urdf": arm_robot(),
        "dual_arms.urdf": dual_arms(),
        "piano_25.urdf": instrument(25).robot,
        "piano_88.urdf": instrument(88).robot,
        "sandbox.urdf": sandbox_ground(),
    }


if __name__ == "__main__":
    for name, robot in catalogue().items():
        Path(sys.argv[1], name).write_text(robot.to_urdf(), encoding="utf-8")
