"""Lab 5, solved: a spring that is stretched past its force limit presses with that limit."""

import numpy as np
from contact_starter import UP, fetch_peg, glide, stream, tool_height_m
from lab_node import LabNode, start


def wipe(node: LabNode) -> None:
    begin_m, end_m = np.array(node.brief["start_m"]), np.array(node.brief["end_m"])
    node.grip(0)
    node.move_to(begin_m + 0.008 * UP)
    node.set_compliance(stiffness_n_m=1000, force_limit_n=5)
    # 5 N needs 5 mm of stretch, and the board may be 3 mm lower than it is said to be.
    below_m = -0.012 * UP
    glide(node, begin_m + 0.008 * UP, begin_m + below_m, 2.5)
    glide(node, begin_m + below_m, end_m + below_m, 4)


def insert(node: LabNode) -> None:
    mouth_m = fetch_peg(node)
    node.set_compliance(stiffness_n_m=8000, force_limit_n=4)
    pressing_m = mouth_m - 0.005 * UP
    glide(node, mouth_m + 0.005 * UP, pressing_m, 2)

    def spiral(share: float) -> np.ndarray:
        # The turns are 1 mm apart, so none can pass the hole by.
        radius_m, turn_rad = 0.004 * share, 4 * 2 * np.pi * share
        return pressing_m + radius_m * np.array([np.cos(turn_rad), np.sin(turn_rad), 0])

    stream(node, spiral, 6, until=lambda: tool_height_m(node) < mouth_m[2] - 0.002)
    # A softer spring lets the hole guide the peg, wherever the hole really is.
    node.set_compliance(stiffness_n_m=600, force_limit_n=10)
    glide(node, pressing_m, mouth_m - 0.032 * UP, 2)
    node.grip(1)


def main(node: LabNode) -> None:
    if "hole_m" in node.brief:
        insert(node)
    else:
        wipe(node)


if __name__ == "__main__":
    start(main)
