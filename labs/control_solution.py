"""Lab 2, solved: gravity compensation, and a critically damped PD law scaled by the mass matrix."""

import numpy as np
from lab_node import LabNode, start

from robolab_ros.robots import ArmModel, arm_models, load_robot

FREQUENCY_RAD_S = 12.0


def efforts(model: ArmModel, target: np.ndarray, angles: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    accelerations = FREQUENCY_RAD_S**2 * (target - angles) - 2 * FREQUENCY_RAD_S * speeds
    return model.mass_matrix(angles) @ accelerations + model.gravity(angles)


def main(node: LabNode) -> None:
    model, target = arm_models(load_robot("panda"))["right"], np.array(node.brief["target_rad"])
    model.gravity(target)
    for _ in range(300):
        _, angles, speeds = node.joints()
        node.apply_efforts(efforts(model, target, angles, speeds))


if __name__ == "__main__":
    start(main)
