"""Lab 1: kinematics. Fill in the three functions that are marked TODO."""

from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
from lab_node import LATCHED, LabNode, start
from scipy.spatial.transform import Rotation
from std_msgs.msg import String


@dataclass
class Joint:
    origin: np.ndarray
    """4 × 4: its frame at an angle of 0, in the frame of the joint before."""
    axis: np.ndarray | None
    """In its own frame, or None if it is fixed."""


def read_chain(urdf: str, tip: str) -> list[Joint]:
    """The joints from `world` out to that link."""
    by_child = {
        each.find("child").get("link"): each for each in ElementTree.fromstring(urdf).findall("joint")
    }

    def numbers(joint: ElementTree.Element, tag: str, key: str) -> np.ndarray:
        element = joint.find(tag)
        return np.zeros(3) if element is None else np.array(element.get(key, "0 0 0").split(), float)

    chain = []
    while tip in by_child:
        joint, origin = by_child[tip], np.eye(4)
        origin[:3, :3] = Rotation.from_euler("xyz", numbers(joint, "origin", "rpy")).as_matrix()
        origin[:3, 3] = numbers(joint, "origin", "xyz")
        chain.insert(
            0, Joint(origin, None if joint.get("type") == "fixed" else numbers(joint, "axis", "xyz"))
        )
        tip = joint.find("parent").get("link")
    return chain


def forward(chain: list[Joint], angles: np.ndarray) -> np.ndarray:
    """The tool's position in `world`. There is one angle for each joint that has an axis."""
    frame = np.eye(4)
    for joint in chain:
        frame = frame @ joint.origin
        # TODO 1: if the joint has an axis, turn the frame about it by the joint's angle.
    return frame[:3, 3]


def jacobian(chain: list[Joint], angles: np.ndarray) -> np.ndarray:
    """3 × n: how far the tool moves for each radian of each joint."""
    # TODO 2
    return np.zeros((3, len(angles)))


def inverse(chain: list[Joint], target_m: np.ndarray, angles: np.ndarray, limits: tuple) -> np.ndarray:
    """Angles within the lower and upper `limits` that put the tool at the target, found from `angles`."""
    # TODO 3: for now, this only turns the base a little.
    return angles + 0.2 * np.eye(len(angles))[0]


def main(node: LabNode) -> None:
    chain = read_chain(node.receive(String, "robot_description", LATCHED).data, node.arm["tool_frame"])
    target_m, (_, angles, _) = np.array(node.brief["target_m"]), node.joints()
    goal = inverse(chain, target_m, angles, (node.arm["lower"], node.arm["upper"]))
    print(f"The target is {target_m.round(3)}, and `forward` expects {forward(chain, goal).round(3)}.")
    node.follow([goal], [1.5])


if __name__ == "__main__":
    start(main)
