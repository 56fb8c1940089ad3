"""Trains the network of lerobot_pictures.py, in LeRobot's environment: python THIS DATA_SET OUT.npz STEPS.

Each camera has three convolutions and a spatial softmax (Levine and others, 2016), which gives the positions
of a few points in the picture. With the joints they go through two layers, to the next `CHUNK` actions. An
action is learnt as its difference from the present joints, by the mean absolute error.
"""

import sys

import av
import numpy as np
import torch
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from torch import nn

CHUNK, POINTS, BATCH = 8, 16, 64
MOST_SHIFT_PX = 2


class Keypoints(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            [nn.Conv2d(3, 16, 4, 2, 1), nn.Conv2d(16, 32, 4, 2, 1), nn.Conv2d(32, POINTS, 3, 1, 1)]
        )

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        first, second, last = self.convolutions
        maps = last(second(first(pictures).relu()).relu())
        grid = torch.cartesian_prod(*(torch.linspace(-2, 2, side) for side in maps.shape[2:]))
        return ((4 * maps).flatten(2).softmax(2) @ grid).flatten(1)


class Network(nn.Module):
    def __init__(self, cameras: int, joints: int) -> None:
        super().__init__()
        self.cameras = nn.ModuleList(Keypoints() for _ in range(cameras))
        widths = (2 * POINTS * cameras + joints, 256, 256, 256, CHUNK * joints)
        self.layers = nn.ModuleList(map(nn.Linear, widths, widths[1:]))

    def forward(self, pictures: list[torch.Tensor], state: torch.Tensor) -> torch.Tensor:
        points = [camera(each) for camera, each in zip(self.cameras, pictures, strict=True)]
        values = torch.cat([*points, state], 1)
        for layer in self.layers[:-1]:
            values = layer(values).relu()
        return self.layers[-1](values).view(len(state), CHUNK, -1)


def load(root: str) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray, np.ndarray]:
    """Each camera's frames, the states, the actions and the episodes. A video is decoded once, whole."""
    data, frames = LeRobotDataset("local/lift", root=root), {}
    for key in data.meta.video_keys:
        files = dict.fromkeys(data.meta.get_video_file_path(each, key) for each in range(data.num_episodes))
        frames[key] = np.array([rgb for file in files for rgb in decoded(str(data.root / file))])
        last = 255 * data[len(data) - 1][key].permute(1, 2, 0).numpy()
        assert len(frames[key]) == len(data) and np.abs(frames[key][-1] - last).mean() < 2
    columns = data.hf_dataset.with_format("numpy")[:]
    return frames, columns["observation.state"], columns["action"], columns["episode_index"]


def decoded(path: str) -> list[np.ndarray]:
    with av.open(path) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]


def disturbed(rgb: torch.Tensor) -> torch.Tensor:
    """From bytes in rows and columns to the network's input, shifted and tinted a little."""
    count, height, width, _ = rgb.shape
    rows, columns = (
        (torch.arange(side) + torch.randint(-MOST_SHIFT_PX, MOST_SHIFT_PX + 1, (count, 1))).clamp(0, side - 1)
        for side in (height, width)
    )
    rgb = rgb[torch.arange(count)[:, None, None], rows[:, :, None], columns[:, None]]
    gains = (0.8 + 0.4 * torch.rand(count, 1, 1, 1)) * (0.94 + 0.12 * torch.rand(count, 1, 1, 3))
    return (rgb * (gains / 64) - 2).permute(0, 3, 1, 2)


def train(
    frames: dict[str, np.ndarray], states: np.ndarray, actions: np.ndarray, episodes: np.ndarray, steps: int
) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    ends = np.searchsorted(episodes, episodes, side="right") - 1
    ahead = np.minimum(np.arange(len(states))[:, None] + np.arange(CHUNK), ends[:, None])
    moves = actions[ahead] - states[:, None]
    scales = {"state_mean": states.mean(0), "state_spread": states.std(0), "move_spread": moves.std(0)}
    inputs = torch.tensor((states - scales["state_mean"]) / scales["state_spread"], dtype=torch.float32)
    targets = torch.tensor(moves / scales["move_spread"], dtype=torch.float32)
    pictures = [torch.from_numpy(each) for each in frames.values()]
    network = Network(len(frames), states.shape[1]).to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, steps, pct_start=0.1)
    losses = []
    for step in range(1, steps + 1):
        batch = torch.randint(len(inputs), (BATCH,))
        state = inputs[batch] + 0.02 * torch.randn(BATCH, inputs.shape[1])
        loss = (network([disturbed(each[batch]) for each in pictures], state) - targets[batch]).abs().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 1000 == 0:
            print(f"step {step}: loss {np.mean(losses[-1000:]):.3f}", flush=True)
    weights = {name: values.numpy() for name, values in network.state_dict().items()}
    return weights | scales | {"keys": np.array(list(frames))}


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    root, out, steps = sys.argv[1:]
    np.savez(out, **train(*load(root), int(steps)))
