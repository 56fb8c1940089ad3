"""Lab 5, solved: a spring that is stretched past its force limit presses with that limit."""

import numpy as np
from contact_starter import UP, fetch_peg, glide, tool_height_m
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
    node.set_compliance(stiffness_n_m=4000, force_limit_n=5)
    # The chamfer finds the hole from 2 mm away, so these leave no gap within 4 mm.
    turns_rad = np.arange(8) * np.pi / 4
    ring_m = 0.0028 * np.column_stack([np.cos(turns_rad), np.sin(turns_rad), np.zeros(8)])
    at_m = mouth_m + 0.005 * UP
    for spot_m in (mouth_m, *(mouth_m + ring_m)):
        over_m, pressed_m = spot_m + 0.002 * UP, spot_m - 0.004 * UP
        glide(node, at_m, over_m, 0.5)
        glide(node, over_m, pressed_m, 1)
        if tool_height_m(node) < mouth_m[2] - 0.002:
            break
        glide(node, pressed_m, at_m := over_m, 0.4)
    # A softer spring lets the hole guide the peg, wherever the hole really is.
    node.set_compliance(stiffness_n_m=600, force_limit_n=10)
    glide(node, pressed_m, spot_m - 0.032 * UP, 2)
    node.grip(1)


def main(node: LabNode) -> None:
    if "hole_m" in node.brief:
        insert(node)
    else:
        wipe(node)


if __name__ == "__main__":
    start(main)
