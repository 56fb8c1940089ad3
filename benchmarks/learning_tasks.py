"""How often a policy does each task on each robot: python benchmarks/learning_tasks.py --policy expert.

Each row is `robolab evaluate` on the layouts from `--first-seed`. The time is the mean until the goal
is met. `--policy idle` and `--policy random` show that no task is done by chance.
"""

import argparse
import itertools

from robolab_ros.learning.rollouts import Setup, workers
from robolab_ros.tasks import TASKS


def measure(setup: Setup, seeds: range, jobs: int) -> None:
    with workers(setup, jobs, "") as attempts:
        grades = {each.episode.seed: each.grade for each in attempts(seeds)}
    failed = [seed for seed, grade in grades.items() if not grade.success]
    print(
        f"| {setup.task} | {setup.robot or 'built-in'} | {setup.engine} "
        f"| {len(seeds) - len(failed)} of {len(seeds)} "
        f"| {sum(grade.time_s for grade in grades.values()) / len(seeds):.1f} s "
        f"| {sum(grade.drops for grade in grades.values())} "
        f"| {sum(grade.collisions for grade in grades.values())} "
        f"| {failed[:10] if len(failed) < len(seeds) else 'all'} |",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="expert", help="as for `robolab evaluate`")
    parser.add_argument("--tasks", nargs="+", default=list(TASKS))
    parser.add_argument("--robots", nargs="+", default=["so101", "panda", "ur5"])
    parser.add_argument("--engines", nargs="+", default=["mujoco", "pybullet"])
    parser.add_argument("--arms", type=int, default=0)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    print("| task | robot | engine | successes | mean time | drops | collisions | seeds that failed |")
    print("|---" * 8 + "|")
    seeds = range(given.first_seed, given.first_seed + given.count)
    for engine, task, robot in itertools.product(given.engines, given.tasks, given.robots):
        measure(Setup(task, robot, given.arms, engine=engine, policy=given.policy), seeds, given.jobs)
