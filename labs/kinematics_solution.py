"""Lab 1, solved: damped least squares on a numerical Jacobian."""

import numpy as np
from kinematics_starter import Joint, read_chain
from lab_node import LATCHED, LabNode, start
from scipy.spatial.transform import Rotation
from std_msgs.msg import String

DAMPING_M = 0.02


def forward(chain: list[Joint], angles: np.ndarray) -> np.ndarray:
    frame, remaining = np.eye(4), iter(angles)
    for joint in chain:
        frame = frame @ joint.origin
        if joint.axis is not None:
            frame[:3, :3] = frame[:3, :3] @ Rotation.from_rotvec(next(remaining) * joint.axis).as_matrix()
    return frame[:3, 3]


def jacobian(chain: list[Joint], angles: np.ndarray) -> np.ndarray:
    here_m, step_rad = forward(chain, angles), 1e-6
    moved_m = [forward(chain, angles + step) for step in step_rad * np.eye(len(angles))]
    return (moved_m - here_m).T / step_rad


def inverse(chain: list[Joint], target_m: np.ndarray, angles: np.ndarray, limits: tuple) -> np.ndarray:
    for _ in range(100):
        error_m = target_m - forward(chain, angles)
        if np.linalg.norm(error_m) < 1e-5:
            return angles
        slopes = jacobian(chain, angles)
        step = slopes.T @ np.linalg.solve(slopes @ slopes.T + DAMPING_M**2 * np.eye(3), error_m)
        angles = np.clip(angles + step, *limits)
    raise SystemExit(f"{target_m} is out of reach")


def main(node: LabNode) -> None:
    chain = read_chain(node.receive(String, "robot_description", LATCHED).data, node.arm["tool_frame"])
    target_m, (_, angles, _) = np.array(node.brief["target_m"]), node.joints()
    node.follow([inverse(chain, target_m, angles, (node.arm["lower"], node.arm["upper"]))], [1.5])


if __name__ == "__main__":
    start(main)
