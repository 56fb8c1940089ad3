"""A policy that learns `Lift` from pictures: python benchmarks/lerobot_pictures.py FOLDER --lerobot PYTHON.

PYTHON is that of an environment with LeRobot 0.6.1, such as lerobot_loop.py makes. `robolab collect
--randomize` records the expert on the SO-101, from the seed 0 up. keypoint_training.py loads that with
LeRobotDataset, and trains on one core. LeRobot's own policies start from a ResNet, which is some twenty times
the work a picture, so the network is a small one of our own. It sees two cameras and the joints.

`robolab evaluate --randomize` then scores it on the seeds from 1,000,000, with the task's own time limit, and
again with black pictures. The network and its settings were chosen on seeds from 500,000. A data set or
weights that FOLDER holds from an earlier run are used again.
"""

import argparse
import os
import shlex
from pathlib import Path

from lerobot_loop import ROBOLAB, run

HERE = shlex.quote(str(Path(__file__).resolve().parent))
LIFT = "--task Lift --robot so101 --randomize --fps 10 --cameras scene:80x60,wrist:80x60"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lerobot", type=os.path.abspath, required=True, metavar="PYTHON")
    parser.add_argument("--episodes", type=int, default=800)
    parser.add_argument("--steps", type=int, default=12_000)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)
    if not Path("keypoints.npz").exists():
        run(f"{ROBOLAB} collect {LIFT} --episodes {arguments.episodes} --out lift --resume")
        python = shlex.quote(arguments.lerobot)
        run(f"{python} {HERE}/keypoint_training.py lift keypoints.npz {arguments.steps}")
    for name in ("Seeing", "Blind"):
        policy = f"--policy {HERE}/keypoint_policy.py:{name} --policy-units degrees"
        run(f"{ROBOLAB} evaluate {LIFT} {policy} --episodes 100 --report {name.lower()}.json")


if __name__ == "__main__":
    main()
