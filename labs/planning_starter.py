"""Lab 4: planning round obstacles. Fill in the two functions that are marked TODO."""

import numpy as np
from lab_node import LATCHED, LabNode, start
from visualization_msgs.msg import MarkerArray

from robolab_ros.graph import scene_from_markers
from robolab_ros.manipulation import CollisionChecker
from robolab_ros.robots import arm_models, load_robot

# The controller rounds a path's corners, so leave it this much room.
MARGIN_M = 0.015
SPEED_RAD_S = 0.8


def read_problem(node: LabNode) -> tuple[CollisionChecker, np.ndarray, np.ndarray]:
    """The arm among the obstacles, its angles, and the goal's."""
    objects = scene_from_markers(node.receive(MarkerArray, "scene", LATCHED))
    checker = CollisionChecker(arm_models(load_robot("panda"))["right"], objects)
    return checker, node.joints()[1], np.array(node.brief["goal_rad"])


def run_path(node: LabNode, path: list[np.ndarray]) -> None:
    lengths_rad = np.abs(np.diff(path, axis=0)).max(axis=1)
    node.follow(path[1:], np.cumsum(lengths_rad / SPEED_RAD_S))


def plan(checker: CollisionChecker, begin: np.ndarray, goal: np.ndarray) -> list[np.ndarray]:
    """Angles from `begin` to `goal`, with a clear straight line from each to the next."""
    # TODO 1: checker.is_path_clear([a, b], MARGIN_M) tests a line.
    # The joints' limits are checker.model.lower and checker.model.upper.
    return [begin, goal]


def shorten(checker: CollisionChecker, path: list[np.ndarray]) -> list[np.ndarray]:
    # TODO 2
    return path


def main(node: LabNode) -> None:
    checker, begin, goal = read_problem(node)
    path = shorten(checker, plan(checker, begin, goal))
    print(f"The path has {len(path)} points. Is it clear? {checker.is_path_clear(path, MARGIN_M)}")
    run_path(node, path)


if __name__ == "__main__":
    start(main)
