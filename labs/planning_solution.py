"""Lab 4, solved: RRT-Connect, and random shortcuts."""

import numpy as np
from lab_node import LabNode, start
from planning_starter import MARGIN_M, read_problem, run_path

from robolab_ros.manipulation import CollisionChecker

STEP_RAD = 0.4
random = np.random.default_rng(0)


class Tree:
    def __init__(self, checker: CollisionChecker, root: np.ndarray) -> None:
        self.checker, self.nodes, self.parents = checker, [root], [-1]

    def extend(self, target: np.ndarray) -> bool:
        """Grow one step towards the target from the nearest node. Returns False if that step is blocked."""
        distances = np.linalg.norm(np.array(self.nodes) - target, axis=1)
        nearest = distances.argmin()
        begin = self.nodes[nearest]
        end = begin + (target - begin) * STEP_RAD / max(distances[nearest], STEP_RAD)
        if not self.checker.is_path_clear([begin, end], MARGIN_M):
            return False
        self.nodes.append(end)
        self.parents.append(nearest)
        return True

    def connect(self, target: np.ndarray) -> bool:
        while self.extend(target):
            if np.allclose(self.nodes[-1], target):
                return True
        return False

    def branch(self) -> list[np.ndarray]:
        """From the newest node back to the root."""
        path, index = [], len(self.nodes) - 1
        while index >= 0:
            path.append(self.nodes[index])
            index = self.parents[index]
        return path


def plan(checker: CollisionChecker, begin: np.ndarray, goal: np.ndarray) -> list[np.ndarray]:
    forward, backward = Tree(checker, begin), Tree(checker, goal)
    for turn in range(5000):
        one, other = (forward, backward) if turn % 2 else (backward, forward)
        if one.extend(random.uniform(checker.model.lower, checker.model.upper)) and other.connect(
            one.nodes[-1]
        ):
            return forward.branch()[::-1] + backward.branch()[1:]
    raise SystemExit("no path was found")


def shorten(checker: CollisionChecker, path: list[np.ndarray]) -> list[np.ndarray]:
    """Join two random places on the path by a straight line, wherever that is clear."""
    for _ in range(60):
        first, last = np.sort(random.integers(len(path) - 1, size=2))
        ends = [path[at] + random.random() * (path[at + 1] - path[at]) for at in (first, last)]
        if first < last and checker.is_path_clear(ends, MARGIN_M):
            path = path[: first + 1] + ends + path[last + 1 :]
    return path


def main(node: LabNode) -> None:
    checker, begin, goal = read_problem(node)
    run_path(node, shorten(checker, plan(checker, begin, goal)))


if __name__ == "__main__":
    start(main)
