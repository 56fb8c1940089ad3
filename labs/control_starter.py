"""Lab 2: joint control. Improve `efforts`, one TODO at a time."""

import numpy as np
from lab_node import LabNode, start

from robolab_ros.robots import ArmModel, arm_models, load_robot

# For each joint, in N·m/rad and N·m·s/rad. The wrist is light, so it takes smaller gains.
KP = np.array([30, 150, 30, 100, 3, 10, 1])
KD = np.array([1.5, 4, 1.5, 3, 0.2, 0.2, 0.05])


def efforts(model: ArmModel, target: np.ndarray, angles: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    # TODO 1: tune KD for the second, fourth and sixth joints, so that the arm stops swinging.
    # TODO 2: add model.gravity(angles).
    # TODO 3: let model.mass_matrix(angles) choose the gains.
    return KP * (target - angles) - KD * speeds


def main(node: LabNode) -> None:
    model, target = arm_models(load_robot("panda"))["right"], np.array(node.brief["target_rad"])
    # The first call loads compiled code, which takes too long for a control loop.
    model.gravity(target)
    for _ in range(300):
        _, angles, speeds = node.joints()
        node.apply_efforts(efforts(model, target, angles, speeds))
    print(f"After 3 s the errors are {(angles - target).round(3)} rad.")


if __name__ == "__main__":
    start(main)
