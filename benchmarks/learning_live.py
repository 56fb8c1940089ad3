"""Records PickPlace on the live graph, exports it, and replays the actions in the environment.

python benchmarks/learning_live.py [--robot ROBOT] [--policy POLICY [--lerobot-python PATH]] [--count N]

With no policy, poses drive the arm, as a hand does. Every third block is then let go beside the tray.
Each row compares the live outcome with the replay's, and where the block ends in each.
"""

import argparse
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.live import Live
from robolab_ros.cli.main import main
from robolab_ros.client import Arms, Pose
from robolab_ros.envs import TaskEnv
from robolab_ros.graph import learning_topics as learning
from robolab_ros.learning import read_episode
from robolab_ros.robots import load_robot
from robolab_ros.tasks import TASKS
from robolab_ros.tasks.features import ENVIRONMENT, yaw_rad


def by_poses(arms: Arms, misses: bool) -> None:
    arm, block, tray = arms.right, arms.objects["red_block"], arms.objects["tray"]
    grasp = Pose(block.position_m).moved(turn_rad=(0, 0, yaw_rad(Pose(block.position_m, block.orientation))))
    spot = Pose((tray.position_m[0] - 0.18 * misses, tray.position_m[1], block.position_m[2] + 0.015))
    for pose, opening in ((grasp, 0.0), (spot, 1.0)):
        arm.move_to(pose.moved((0, 0, 0.1)))
        arm.move_to(pose)
        arm.grip(opening)
        arm.move_to(pose.moved((0, 0, 0.1)))


def is_over(end_s: float, frame: dict) -> bool:
    return frame["grade"]["success"] or frame["time_s"] > end_s


def record(bag: Path, given: argparse.Namespace) -> None:
    options = ("--robot", given.robot, "--arms", 1, "--task", "PickPlace", "--seed", given.first_seed)
    policy = ("--policy", given.policy, "--lerobot-python", given.lerobot_python)
    with Live() as live:
        live.start("teleop", *options, *policy, "--record", bag, "--without", "bridge,hand_tracker,teleop")
        if given.policy:
            live.until(lambda: "the policy is ready" in live.output, timeout_s=600)
        with Arms(live.domain, timeout_s=120) as arms:
            for number in range(given.count):
                if number:
                    live.call(learning.START)
                if given.policy:
                    end_s = live.now_s() + TASKS["PickPlace"].time_limit_s
                    live.wait_for(learning.EPISODE_FRAMES, partial(is_over, end_s), timeout_s=600)
                else:
                    live.let_pass(0.3)
                    by_poses(arms, number % 3 == 2)
                live.let_pass(0.4)
                live.call(learning.KEEP)


def replay(data: Path, robot: str) -> None:
    print("| seed | live | replayed | how far apart the block ends |\n" + "|---" * 4 + "|")
    cell = load_robot(robot, 1)
    for index in range(pq.read_table(data / "meta/episodes").num_rows):
        episode = read_episode(data, index, cell)
        with closing(TaskEnv(episode.task, cell, fps=episode.fps, engine=episode.engine)) as env:
            env.reset(seed=episode.seed)
            seen = [env.step(action)[0] for action in episode.vectors["action"]]
            ends = (episode.vectors[ENVIRONMENT][-1], seen[-1][ENVIRONMENT])
            live_m, again_m = (each[:3] + each[4:7] for each in ends)
            apart_mm = 1000 * np.linalg.norm(live_m - again_m)
            print(f"| {episode.seed} | {episode.success} | {env.referee.success} | {apart_mm:.1f} mm |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--robot", "--policy", "--lerobot-python"):
        parser.add_argument(name, default="")
    parser.add_argument("--first-seed", type=int, default=1_000_000)
    parser.add_argument("--count", type=int, default=10)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder, "bag"), given)
        if not main(["export", f"{folder}/bag", "--out", f"{folder}/data", "--cameras", "none"]):
            replay(Path(folder, "data"), given.robot)
