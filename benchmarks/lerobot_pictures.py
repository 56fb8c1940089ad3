"""A policy that learns `Lift` from pictures: python benchmarks/lerobot_pictures.py FOLDER.

It installs LeRobot in FOLDER/lerobot, and uses again whatever FOLDER holds from an earlier run. `robolab
collect --randomize` records the expert on the SO-101, from the seed 0 up, and `lerobot-train` learns from
two cameras and the joints, on one core. LeRobot's own policies start from a ResNet, which is some twenty
times the work a picture, so the policy is the small plug-in in keypoints/.

`robolab evaluate --randomize` then scores the checkpoint on the seeds from 1,000,000, with the task's own
time limit, and again with black pictures. The policy's settings were chosen on seeds from 500,000.
"""

import argparse
import json
import os
import shutil
from pathlib import Path

from lerobot_loop import ROBOLAB, install, run

PLUG_IN = Path(__file__).resolve().parent / "keypoints"
LIFT = "--task Lift --robot so101 --randomize"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=800)
    parser.add_argument("--steps", type=int, default=9000)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)
    if not Path("lerobot").exists():
        install()
    run(f"lerobot/bin/python -m pip install -q ./{shutil.copytree(PLUG_IN, 'plug_in', dirs_exist_ok=True)}")
    if not Path("seeing").exists():
        cameras = "--fps 10 --cameras scene:80x60,wrist:80x60"
        run(f"{ROBOLAB} collect {LIFT} {cameras} --episodes {arguments.episodes} --out lift --resume")
        run(
            f"lerobot/bin/python plug_in/train.py --dataset.repo_id=local/lift --dataset.root=lift "
            "--policy.type=keypoints --policy.device=cpu --policy.push_to_hub=false --output_dir=seeing "
            f"--steps={arguments.steps} --batch_size=64 --num_workers=0 --log_freq=1000"
        )
    shutil.copytree("seeing/checkpoints/last/pretrained_model", "blind", dirs_exist_ok=True)
    config = Path("blind/config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"is_blind": True}))
    for name in ("seeing", "blind"):
        policy = f"--policy {name} --lerobot-python lerobot/bin/python"
        run(f"{ROBOLAB} evaluate {LIFT} {policy} --episodes 100 --report {name}.json")


if __name__ == "__main__":
    main()
