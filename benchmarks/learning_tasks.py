"""How often a policy does each task, by robot and engine: python benchmarks/learning_tasks.py --count 100.

Each row is `robolab evaluate` on the layouts from `--first-seed`. The time is the mean until the goal is met.
In each engine after the first, the last columns compare it with the first, over the layouts in which both
succeeded: in how many every object ended within 5 mm of the same place, and the widest difference.
`--policy idle` and `--policy random` show that no task is done by chance. Why a layout failed goes to stderr.
"""

import argparse
import itertools
import sys
from statistics import fmean

import joblib
import numpy as np

from robolab_ros.learning.rollouts import Setup, Worker
from robolab_ros.tasks import TASKS, Grade

SAME_PLACE_M = 0.005
FAILURES_TOLD = 10
HEADINGS = "task, robot, engine, successes, mean time, drops, collisions, failed seeds, within 5 mm, widest"


def attempt(setup: Setup, seed: int) -> tuple[Grade, np.ndarray]:
    """Its grade, and where the objects ended."""
    worker = Worker.of(setup)
    grade = worker.attempt(seed).grade
    return grade, np.array([body.centre_m for body in worker.env.snapshot.bodies.values()])


def measure(setup: Setup, seeds: range, jobs: int) -> tuple[list[str], dict[int, np.ndarray]]:
    """The row's figures, and where the objects ended in each episode that succeeded."""
    ends = joblib.Parallel(jobs)(joblib.delayed(attempt)(setup, seed) for seed in seeds)
    grades = [grade for grade, _ in ends]
    failed = {seed: grade for seed, grade in zip(seeds, grades, strict=True) if not grade.success}
    for seed, grade in list(failed.items())[:FAILURES_TOLD]:
        print(f"{setup.task}, {setup.robot}, {setup.engine}, seed {seed}: {grade.reason}", file=sys.stderr)
    figures = [
        f"{len(seeds) - len(failed)} of {len(seeds)}",
        f"{fmean(grade.time_s for grade in grades):.1f} s",
        str(sum(grade.drops for grade in grades)),
        str(sum(grade.collisions for grade in grades)),
        str(list(failed)[:FAILURES_TOLD]) if len(failed) < len(seeds) else "all",
    ]
    return figures, {seed: at_m for seed, (_, at_m) in zip(seeds, ends, strict=True) if seed not in failed}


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
