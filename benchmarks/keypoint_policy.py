"""The network of keypoint_training.py in NumPy, as a policy for `robolab evaluate --policy THIS:Seeing`.

Its weights are `keypoints.npz`, in the current folder. It reads the pictures and the joints, and no more.
"""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

STRIDES = (2, 2, 1)
BLENDED = 4
"""An action is the mean of what this many of the latest chunks said of it."""


class Seeing:
    def __init__(self) -> None:
        self.weights = dict(np.load("keypoints.npz"))
        self.chunks = deque(maxlen=BLENDED)

    def reset(self) -> None:
        self.chunks.clear()

    def __call__(self, observation: dict[str, np.ndarray]) -> np.ndarray:
        weights, state = self.weights, observation["observation.state"]
        points = [self.points(index, observation[key]) for index, key in enumerate(weights["keys"])]
        values = np.concatenate([*points, (state - weights["state_mean"]) / weights["state_spread"]])
        for index in range(4):
            values = np.maximum(values, 0) if index else values
            values = weights[f"layers.{index}.weight"] @ values + weights[f"layers.{index}.bias"]
        self.chunks.appendleft(state + values.reshape(-1, len(state)) * weights["move_spread"])
        return np.mean([chunk[age] for age, chunk in enumerate(self.chunks)], axis=0)

    def points(self, camera: int, rgb: np.ndarray) -> np.ndarray:
        maps = rgb.astype(np.float32) / 64 - 2
        for index, stride in enumerate(STRIDES):
            kernel, bias = (
                self.weights[f"cameras.{camera}.convolutions.{index}.{part}"] for part in ("weight", "bias")
            )
            padded = np.pad(np.maximum(maps, 0) if index else maps, ((1, 1), (1, 1), (0, 0)))
            windows = sliding_window_view(padded, kernel.shape[2:], (0, 1))[::stride, ::stride]
            maps = np.tensordot(windows, kernel, ((2, 3, 4), (1, 2, 3))) + bias
        grid = np.stack(np.meshgrid(*(np.linspace(-2, 2, side) for side in maps.shape[:2]), indexing="ij"), 2)
        return np.tensordot(softmax(4 * maps, axis=(0, 1)), grid, ((0, 1), (0, 1))).ravel()


class Blind(Seeing):
    """The same network, shown black pictures."""

    def points(self, camera: int, rgb: np.ndarray) -> np.ndarray:
        return super().points(camera, 0 * rgb)
