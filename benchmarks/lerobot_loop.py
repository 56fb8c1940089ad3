"""The real LeRobot on our data sets: python benchmarks/lerobot_loop.py FOLDER [video] [loop].

It installs LeRobot in FOLDER/lerobot. `video` loads a data set with pictures, and trains on it for two steps.
`loop` is the tutorial of docs/learning.md, whose policy is scored on 100 layouts that it has not seen.
Whatever FOLDER holds from an earlier run is used again.
"""

import argparse
import os
import resource
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from robolab_ros.envs import TaskEnv

ROBOLAB = f"{shlex.quote(sys.executable)} -m robolab_ros"
SETTINGS = shlex.quote(str(Path(__file__).resolve().parents[1] / "examples/act_from_state.yaml"))
TRAIN = f"lerobot/bin/lerobot-train --config_path={SETTINGS}"
LOAD = """
import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset
for backend in (None, "pyav"):
    data = LeRobotDataset("local/filmed", root="filmed", episodes=[1], video_backend=backend)
    frames = [data[index] for index in range(len(data))]
    np.savez(f"loaded_{backend or 'default'}", **{key: [frame[key] for frame in frames] for key in frames[0]})
"""


def run(command: str) -> None:
    def cpu_s() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    print(f"$ {command}", flush=True)
    began_s, used_s = time.monotonic(), cpu_s()
    subprocess.run(shlex.split(command), check=True, env=os.environ | {"PYTHONPATH": ""})
    print(f"took {cpu_s() - used_s:.0f} s of CPU, in {time.monotonic() - began_s:.0f} s", flush=True)


def install() -> None:
    if shutil.which("micromamba"):
        # PyPI's torch brings gigabytes of CUDA.
        packages = "python=3.12 pip ffmpeg 'pytorch-cpu<2.12' torchvision 'numpy<2.3'"
        run(f"micromamba create -q -y -p ./lerobot -c conda-forge {packages}")
    else:
        run("python3.12 -m venv lerobot")
    run("lerobot/bin/python -m pip install -q 'lerobot[training]==0.6.1'")


def video() -> None:
    run(f"{ROBOLAB} collect --task Lift --robot so101 --episodes 2 --out filmed --resume")
    run(f"lerobot/bin/python -c {shlex.quote(LOAD)}")
    seed = pq.read_table("filmed/meta/episodes")["seed"][1].as_py()
    with closing(TaskEnv("Lift", "so101", obs_type="pixels")) as env:
        seen = [env.reset(seed=seed)[0]]
        seen += [env.step(action)[0] for action in np.load("loaded_pyav.npz")["action"]][:-1]
    for backend in ("default", "pyav"):
        loaded = np.load(f"loaded_{backend}.npz")
        assert set(loaded["task"]) == {env.task.instruction}
        for key in seen[0]:
            ours, theirs = np.array([each[key] for each in seen]), loaded[key]
            error = np.abs(ours - (255 * theirs.transpose(0, 2, 3, 1) if ours.ndim == 4 else theirs)).mean()
            print(f"{key}, by the {backend} decoder: {len(theirs)} frames, off by {error:.2f} on average")
            assert error <= (3 if ours.ndim == 4 else 0)
    if not Path("by_sight").exists():
        run(f"{TRAIN} --dataset.root=filmed --output_dir=by_sight --steps=2 --batch_size=2")
    policy = "--policy by_sight --lerobot-python lerobot/bin/python --cameras scene,wrist"
    run(f"{ROBOLAB} evaluate --task Reach --robot so101 {policy} --episodes 1")


def loop() -> None:
    task = "--task PickPlace --robot so101"
    run(f"{ROBOLAB} collect {task} --episodes 200 --cameras none --out demos --resume")
    if not Path("policy").exists():
        run(f"{TRAIN} --dataset.root=demos --output_dir=policy")
    policy = "--policy policy --lerobot-python lerobot/bin/python"
    run(f"{ROBOLAB} evaluate {task} {policy} --episodes 100 --report report.json")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["video", "loop"])
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(given.folder)
    if not Path("lerobot/bin/lerobot-train").exists():
        install()
    for part in given.parts:
        {"video": video, "loop": loop}[part]()
