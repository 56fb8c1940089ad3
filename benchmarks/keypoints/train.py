"""`lerobot-train` on one core, with the data set in memory.

LeRobot's own reading of a frame is ten times the work of learning from it.
"""

import random
from functools import cache

import av
import numpy as np
import torch
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from lerobot.scripts.lerobot_train import main

fetch = LeRobotDataset.__getitem__


@cache
def columns(data: LeRobotDataset) -> dict[str, torch.Tensor]:
    """Each frame's joints, pictures and chunk of actions. Some are checked against LeRobot's own reading."""
    table = data.hf_dataset.with_format("numpy")[:]
    offsets = np.rint(data.fps * np.array(data.delta_timestamps["action"])).astype(int)
    ends = np.searchsorted(table["episode_index"], table["episode_index"], side="right") - 1
    ahead = np.minimum(np.arange(len(data))[:, None] + offsets, ends[:, None])
    found = {"observation.state": table["observation.state"], "action": table["action"][ahead]}
    for key in data.meta.video_keys:
        files = sorted((data.root / "videos" / key).rglob("*.mp4"))
        found[key] = np.array([rgb for file in files for rgb in decoded(str(file))]).transpose(0, 3, 1, 2)
    for index in (0, len(data) // 2, len(data) - 1):
        theirs = fetch(data, index)
        for key, values in found.items():
            error = np.abs(values[index] - theirs[key].float().numpy()).mean()
            assert error <= 2 * (key in data.meta.video_keys)
    found["frame_index"] = table["frame_index"]
    return {key: torch.from_numpy(values) for key, values in found.items()}


def item(data: LeRobotDataset, index: int) -> dict[str, torch.Tensor]:
    """Half the time, an earlier frame of the episode. It is won or lost on the way to the object."""
    if random.random() < 0.5:
        index -= random.randint(0, int(columns(data)["frame_index"][index]))
    return {key: each[index] for key, each in columns(data).items()}


def decoded(path: str) -> list[np.ndarray]:
    with av.open(path) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]


if __name__ == "__main__":
    LeRobotDataset.__getitem__ = item
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    main()
