"""Lab 5: contact. The arm is stiff here. Change `wipe` and `insert` where they are marked TODO."""

import numpy as np
from geometry_msgs.msg import PoseStamped
from lab_node import LabNode, start

UP = np.array([0.0, 0.0, 1.0])
GRIP_M = 0.015
"""How far below its top the peg is held."""


def glide(node: LabNode, begin_m: np.ndarray, end_m: np.ndarray, seconds: float) -> None:
    """Aim along a straight line that starts and stops gently, by the simulation's clock."""
    share, (before_s, _, _) = 0.0, node.joints()
    while share < 1:
        now_s, _, _ = node.joints()
        # If this node is held up, the target must not leap ahead.
        share, before_s = min(share + min(now_s - before_s, 0.03) / seconds, 1.0), now_s
        node.aim(begin_m + (end_m - begin_m) * (1 - np.cos(np.pi * share)) / 2)


def tool_height_m(node: LabNode) -> float:
    return node.receive(PoseStamped, "right/pose").pose.position.z


def fetch_peg(node: LabNode) -> np.ndarray:
    """Carry it over the hole. Returns where the tool will be when the peg's tip is at the hole's mouth."""
    mouth_m = np.array(node.brief["hole_m"]) + (node.brief["peg_length_m"][0] - GRIP_M) * UP
    node.move_to(np.array(node.brief["peg_top_m"]) - GRIP_M * UP)
    node.grip(0)
    node.move_to(mouth_m + 0.005 * UP)
    return mouth_m


def wipe(node: LabNode) -> None:
    begin_m, end_m = np.array(node.brief["start_m"]), np.array(node.brief["end_m"])
    node.grip(0)
    node.move_to(begin_m + 0.008 * UP)
    # TODO 1: call node.set_compliance, and aim below the board's surface.
    glide(node, begin_m + 0.008 * UP, begin_m, 1)
    glide(node, begin_m, end_m, 3)


def insert(node: LabNode) -> None:
    mouth_m = fetch_peg(node)
    # TODO 2: press gently, and try the spots round about until the peg sinks.
    glide(node, mouth_m + 0.005 * UP, mouth_m - 0.03 * UP, 2)
    node.grip(1)


def main(node: LabNode) -> None:
    if "hole_m" in node.brief:
        insert(node)
    else:
        wipe(node)


if __name__ == "__main__":
    start(main)
