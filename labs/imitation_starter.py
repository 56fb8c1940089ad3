"""Lab 6: imitation. Run it with the folder of your demonstrations, and fill in `predict`."""

import json
import sys
from pathlib import Path

import numpy as np
from lab_node import LabNode, start

from robolab_ros.learning import read_episode
from robolab_ros.robots import load_robot

POINTS, SECONDS = 30, 2.0
"""Of each half of a motion: the reach before the gripper closes, and the lift after."""


def context(environment_state: np.ndarray) -> np.ndarray:
    """The block's x and y from the tool in metres, and its yaw in radians."""
    return np.take(environment_state, [4, 5, 7])


def read_demonstrations(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """N contexts, and N motions. A motion has 2 × POINTS rows of five angles and the gripper's opening."""
    cell, contexts, motions = load_robot("so101"), [], []
    for index in range(json.loads((folder / "meta/info.json").read_text())["total_episodes"]):
        vectors = read_episode(folder, index, cell).vectors
        actions = np.array(vectors["action"])
        # Some demonstrations are longer than others. Stretch them, so that all close the gripper together.
        closing, last = np.argmax(actions[:, -1] < 0.01), len(actions) - 1
        frames = np.append(
            np.linspace(0, closing, POINTS, endpoint=False), np.linspace(closing, last, POINTS)
        )
        motions.append(np.transpose([np.interp(frames, range(len(actions)), column) for column in actions.T]))
        contexts.append(context(vectors["observation.environment_state"][0]))
    return np.array(contexts), np.array(motions)


def perform(node: LabNode, motion: np.ndarray) -> None:
    (closed,), (opened,) = node.arm["gripper_closed"], node.arm["gripper_open"]
    rows = np.column_stack([motion[:, :-1], closed + motion[:, -1].clip(0, 1) * (opened - closed)])
    times_s = SECONDS / POINTS * np.arange(1, len(rows) + 1)
    node.follow(rows, times_s, node.arm["joints"] + node.arm["gripper_joints"])


def predict(contexts: np.ndarray, motions: np.ndarray, now: np.ndarray) -> np.ndarray:
    """The motion for the context `now`."""
    # TODO: this copies the first demonstration, wherever the block is.
    return motions[0]


def main(node: LabNode) -> None:
    contexts, motions = read_demonstrations(Path(sys.argv[1]))
    perform(node, predict(contexts, motions, context(node.brief["environment_state"])))


if __name__ == "__main__":
    start(main)
