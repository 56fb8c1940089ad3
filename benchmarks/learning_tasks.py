"""How often a policy does each task, by robot and engine: python benchmarks/learning_tasks.py --count 100.

Each row is `robolab evaluate` on the layouts from `--first-seed`. The time is the mean until the goal is met.
In each engine after the first, the last columns compare it with the first, over the layouts in which both
succeeded: in how many every object ended within 5 mm of the same place, and the widest difference.
`--policy idle` and `--policy random` show that no task is done by chance.
"""

import argparse
import itertools
from statistics import fmean

import numpy as np

from robolab_ros.learning.rollouts import Setup, workers
from robolab_ros.tasks import TASKS
from robolab_ros.tasks.features import ENVIRONMENT

SAME_PLACE_M = 0.005
HEADINGS = "task, robot, engine, successes, mean time, drops, collisions, failed seeds, within 5 mm, widest"


def measure(setup: Setup, seeds: range, jobs: int) -> tuple[list[str], dict[int, np.ndarray]]:
    """The row's figures, and where the objects ended in each episode that succeeded."""
    with workers(setup, jobs, "") as attempts:
        ends = {
            each.episode.seed: (each.grade, each.episode.vectors[ENVIRONMENT][-1]) for each in attempts(seeds)
        }
    grades = [grade for grade, _ in ends.values()]
    failed = [seed for seed, (grade, _) in ends.items() if not grade.success]
    figures = [
        f"{len(seeds) - len(failed)} of {len(seeds)}",
        f"{fmean(grade.time_s for grade in grades):.1f} s",
        str(sum(grade.drops for grade in grades)),
        str(sum(grade.collisions for grade in grades)),
        str(failed[:10]) if len(failed) < len(seeds) else "all",
    ]
    tools = setup.arms or TASKS[setup.task].arms
    # The last frame has x, y, z and yaw of each tool, and then of each object as the last tool sees it.
    rows_m = {seed: last.reshape(-1, 4)[:, :3] for seed, (_, last) in ends.items() if seed not in failed}
    return figures, {seed: each[tools:] + each[tools - 1] for seed, each in rows_m.items()}


def compare(first: dict[int, np.ndarray], second: dict[int, np.ndarray]) -> list[str]:
    both = first.keys() & second.keys()
    apart_m = [np.linalg.norm(first[seed] - second[seed], axis=1).max(initial=0) for seed in both]
    near = sum(each_m <= SAME_PLACE_M for each_m in apart_m)
    return [f"{near} of {len(both)}", f"{1000 * max(apart_m):.1f} mm"] if both else ["", ""]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="expert", help="as for `robolab evaluate`")
    parser.add_argument("--tasks", nargs="+", default=list(TASKS), choices=list(TASKS))
    parser.add_argument("--robots", nargs="+", default=["so101", "panda", "ur5"])
    parser.add_argument("--engines", nargs="+", default=["mujoco", "pybullet"])
    parser.add_argument("--arms", type=int, default=0)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    print(f"| {HEADINGS.replace(', ', ' | ')} |\n{'|---' * 10}|")
    seeds = range(given.first_seed, given.first_seed + given.count)
    for task, robot in itertools.product(given.tasks, given.robots):
        first = None
        for engine in given.engines:
            setup = Setup(task, robot, given.arms, engine=engine, policy=given.policy)
            figures, places_m = measure(setup, seeds, given.jobs)
            cells = [task, robot or "built-in", engine, *figures, *compare(first or {}, places_m)]
            print(f"| {' | '.join(cells)} |", flush=True)
            first = places_m if first is None else first
