"""Lab 6, solved: a linear fit to the demonstrations whose blocks lay nearest."""

import sys
from pathlib import Path

import numpy as np
from imitation_starter import context, perform, read_demonstrations
from lab_node import LabNode, start

NEIGHBOURS = 12


def predict(contexts: np.ndarray, motions: np.ndarray, now: np.ndarray) -> np.ndarray:
    # Metres and radians are made alike by their spread.
    offsets = (contexts - now) / contexts.std(axis=0)
    nearest = np.linalg.norm(offsets, axis=1).argsort()[:NEIGHBOURS]
    inputs = np.column_stack([np.ones(len(nearest)), offsets[nearest]])
    weights = np.linalg.lstsq(inputs, motions[nearest].reshape(len(nearest), -1), rcond=None)[0]
    # At an offset of zero, the fit is its constant term.
    return weights[0].reshape(motions.shape[1:])


def main(node: LabNode) -> None:
    contexts, motions = read_demonstrations(Path(sys.argv[1]))
    perform(node, predict(contexts, motions, context(node.brief["environment_state"])))


if __name__ == "__main__":
    start(main)
