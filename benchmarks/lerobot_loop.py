"""The real LeRobot on our data sets: python benchmarks/lerobot_loop.py FOLDER [PART...]

It installs LeRobot in FOLDER/lerobot, and uses again whatever FOLDER holds from an earlier run. The parts:

video       LeRobot loads a data set with pictures, and its frames are compared with a replay's.
merge       `lerobot-record` records its own SO101Follower and SO101Leader, on the emulated buses of
            servo_bus.py and with made-up webcams. `aggregate_datasets` merges that with ours, in both orders,
            and the frames must be their sources'. The trainer takes three steps, and `evaluate` runs
            the result.
normalized  A recording with `use_degrees=false` is trained on, and `evaluate` must find that out.
loop        The tutorial of docs/learning.md, whose policy is scored on 100 layouts that it has not seen.
"""

import argparse
import json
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

from robolab_ros.envs import TaskEnv
from robolab_ros.learning import read_episode
from robolab_ros.robots import load_robot
from robolab_ros.tasks.features import STATE
from robolab_ros.tasks.motors import motors_of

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
CAMERAS = {"front": (640, 480), "wrist": (320, 240)}
RECORD = """
import time, cv2, numpy as np
class Webcam(dict):
    __init__ = release = lambda self, *_: None
    isOpened = lambda self: True
    get = lambda self, key: dict.get(self, key, 0)
    set = lambda self, key, value: self.update({key: value}) or True
    def read(self):
        time.sleep(1 / 30)
        size = int(self[cv2.CAP_PROP_FRAME_HEIGHT]), int(self[cv2.CAP_PROP_FRAME_WIDTH]), 3
        return True, np.full(size, (90, 150, time.time() * 100 % 256), np.uint8)
cv2.VideoCapture = Webcam
from lerobot.scripts.lerobot_record import main
main()
"""
MERGE = """
from pathlib import Path
from lerobot.datasets.aggregate import aggregate_datasets
from lerobot.datasets.lerobot_dataset import LeRobotDataset
for name, parts in {"merged": ["theirs", "ours"], "again": ["ours", "merged"]}.items():
    aggregate_datasets(parts, name, [*map(Path, parts)], Path(name))
    whole, at = LeRobotDataset(f"local/{name}", root=name), 0
    for source in (LeRobotDataset(f"local/{part}", root=part) for part in parts):
        assert source.features == whole.features
        for index in [*range(0, len(source), 20), len(source) - 1]:
            before, after = source[index], whole[at + index]
            assert before["task"] == after["task"]
            measured = [key for key in before if key.startswith(("observation", "action"))]
            assert all(before[key].equal(after[key]) for key in measured)
        at += len(source)
    assert at == len(whole)
    print(f"{name}: {whole.num_episodes} episodes, {at} frames of a {whole.meta.robot_type}")
"""


def run(command: str) -> None:
    def cpu_s() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    print(f"$ {command.splitlines()[0]}", flush=True)
    began_s, used_s = time.monotonic(), cpu_s()
    subprocess.run(
        shlex.split(command), check=True, env=os.environ | {"PYTHONPATH": "", "HF_HUB_OFFLINE": "1"}
    )
    print(f"took {cpu_s() - used_s:.0f} s of CPU, in {time.monotonic() - began_s:.0f} s", flush=True)


def install() -> None:
    if shutil.which("micromamba"):
        # PyPI's torch brings gigabytes of CUDA.
        packages = "python=3.12 pip ffmpeg pytorch-cpu=2.10 torchvision 'numpy<2.3'"
        run(f"micromamba create -q -y -p ./lerobot -c conda-forge {packages}")
    else:
        run("python3.12 -m venv lerobot")
    # Each release of torchcodec loads with only one of torch, and does not tell pip which.
    pins = "'torch==2.10.*' 'torchcodec==0.10.*'"
    run(f"lerobot/bin/python -m pip install -q 'lerobot[training,hardware,feetech]==0.6.1' {pins}")


def video() -> None:
    run(f"{ROBOLAB} collect --task Lift --robot so101 --episodes 2 --out filmed --resume")
    run(f"lerobot/bin/python -c {shlex.quote(LOAD)}")
    cell = load_robot("so101")
    episode = read_episode("filmed", 1, cell)
    with closing(TaskEnv("Lift", cell, obs_type="pixels", fps=episode.fps)) as env:
        seen = [env.reset(seed=episode.seed)[0]]
        seen += [env.step(action)[0] for action in episode.vectors["action"]][:-1]
    for backend in ("default", "pyav"):
        loaded = np.load(f"loaded_{backend}.npz")
        assert set(loaded["task"]) == {env.task.instruction}
        for key in seen[0]:
            ours, theirs = np.array([each[key] for each in seen]), loaded[key]
            if key == STATE:
                error = np.abs(motors_of(cell).to_lerobot(ours) - theirs).max()
            else:
                error = np.abs(ours - 255 * theirs.transpose(0, 2, 3, 1)).mean()
            print(f"{key}, by the {backend} decoder: {len(theirs)} frames, off by {error:.2f}")
            assert error <= (0 if key == STATE else 3)


def record(name: str, *options: str) -> None:
    """Two episodes, by lerobot-record, of a leader that swings every joint."""
    from servo_bus import PATIENT_DRIVER, ServoBus

    def hand(reading: int) -> list[float]:
        return (np.add([0, -20, 10, 50, 0, 40], 30 * np.sin(reading / 10 + np.arange(6)))).tolist()

    if Path(name).exists():
        return
    cameras = {
        camera: {"type": "opencv", "index_or_path": index, "width": width, "height": height, "fps": 30}
        for index, (camera, (width, height)) in enumerate(CAMERAS.items())
    }
    data = {"repo_id": f"local/{name}", "root": name, "single_task": "Wave.", "push_to_hub": False}
    data |= {"num_episodes": 2, "episode_time_s": 2, "reset_time_s": 0}
    with closing(ServoBus(hand(0), hand)) as leader, closing(ServoBus(hand(0))) as follower:
        words = [*options, f"--robot.cameras={json.dumps(cameras)}", "--play_sounds=false"]
        words += follower.options("robot", "so101_follower", Path.cwd())
        words += leader.options("teleop", "so101_leader", Path.cwd())
        words += [f"--dataset.{key}={value}" for key, value in data.items()]
        run(shlex.join(["lerobot/bin/python", "-c", PATIENT_DRIVER + RECORD, *words]))


def train_and_run(data: str, units: str) -> None:
    """The data set is moved away for the run, as if the checkpoint had come from another machine."""
    if not Path(policy := f"{data}_policy").exists():
        run(f"{TRAIN} --dataset.root={data} --output_dir={policy} --steps=3 --batch_size=2")
    options = f"--policy {policy} --lerobot-python lerobot/bin/python --cameras front=scene --time-limit 1"
    away = Path(data).rename("away")
    try:
        run(f"{ROBOLAB} evaluate --task Lift --robot so101 {options} --episodes 1 --report report.json")
    finally:
        away.rename(data)
    report = json.loads(Path("report.json").read_text())
    assert (report["fps"], report["policy_units"], report["results"][0]["steps"]) == (30, units, 30)


def merge() -> None:
    record("theirs")
    cameras = "front=scene:{}x{},wrist:{}x{}".format(*CAMERAS["front"], *CAMERAS["wrist"])
    run(f"{ROBOLAB} collect --task Lift --robot so101 --episodes 2 --cameras {cameras} --out ours --resume")
    for name in ("merged", "again"):
        shutil.rmtree(name, ignore_errors=True)
    run(f"lerobot/bin/python -c {shlex.quote(MERGE)}")
    cell = load_robot("so101")
    episode = read_episode("merged", 3, cell)
    with closing(TaskEnv(episode.task, cell, fps=episode.fps, engine=episode.engine)) as env:
        env.reset(seed=episode.seed)
        assert [env.step(action)[1] for action in episode.vectors["action"]][-1] == 1
    train_and_run("merged", "degrees")


def normalized() -> None:
    record("hundreds", "--robot.use_degrees=false", "--teleop.use_degrees=false")
    train_and_run("hundreds", "normalized")


def loop() -> None:
    task = "--task PickPlace --robot so101"
    run(f"{ROBOLAB} collect {task} --episodes 200 --cameras none --out demos --resume")
    if not Path("policy").exists():
        run(f"{TRAIN} --dataset.root=demos --output_dir=policy")
    policy = "--policy policy --lerobot-python lerobot/bin/python"
    run(f"{ROBOLAB} evaluate {task} {policy} --episodes 100 --report report.json")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (video, merge, normalized, loop)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(given.folder)
    if not Path("lerobot/bin/lerobot-train").exists():
        install()
    for part in given.parts:
        parts[part]()
