"""Arms in physics: how many reachable poses are reached, and whether hostile targets cause a contact.

python benchmarks/teleop_reach.py [--robot ROBOT] [--arms 1|2] [--poses 1000] [--hostile 1000] [--seed 0]

A reachable pose comes from joint angles drawn evenly within the limits, at which the arms keep their margin.
Hostile targets lie under the table, on a base, on each other or out of reach, and half of them cut in on a
move. The table is empty. Poses and contacts are read from the physics engine.
"""

import argparse
import collections
import math
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from harness.teleop_rig import Rig, hostile_pair, reachable_pair
from robolab_ros.robots import Cell, load_robot


def reach(cell: Cell, poses: int, seed: int) -> None:
    rng, errors, times_s, misses = np.random.default_rng(seed), [], [], collections.Counter()
    with Rig(cell=cell) as rig:
        for _ in range(poses // len(cell.arms)):
            targets = reachable_pair(rng, rig.controller.models)
            times_s.append(rig.move(**targets))
            for side, target in targets.items():
                errors.append(rig.pose(side).distance_to(target))
                if not rig.pose(side).is_near(target, 0.001, math.radians(1)):
                    misses[f"{rig.controller.status(side).state} {rig.controller.status(side).reason}"] += 1
        error_m, error_rad = np.percentile(errors, 99, axis=0)
        print(f"within 1 mm and 1°: {len(errors) - misses.total()} of {len(errors)}; missed: {dict(misses)}")
        print(f"p99 error: {1000 * error_m:.3f} mm, {math.degrees(error_rad):.4f}°")
        print("seconds until the arms rest: p50 {:.2f}, p99 {:.2f}".format(*np.percentile(times_s, (50, 99))))
        print(f"contacts: {rig.contacts or 'none'}; limits broken: {rig.broken_limits() or 'none'}")


def hostile(cell: Cell, targets: int, seed: int) -> None:
    rng, reasons = np.random.default_rng(seed), collections.Counter()
    with Rig(cell=cell) as rig:
        for _ in range(targets // len(cell.arms)):
            for side, target in (pair := hostile_pair(rng, cell)).items():
                rig.controller.set_pose(side, target)
            # Half of the pairs cut in on a move, and a third go on as a fast stream.
            rig.run(rng.uniform(0.1, 3.0))
            if rng.random() < 1 / 3:
                steps = {
                    side: (rng.normal(0, 0.015 * cell.scale, 3), rng.normal(0, 0.05, 3)) for side in pair
                }
                for _ in range(25):
                    pair = {side: pair[side].moved(*steps[side]) for side in pair}
                    for side, target in pair.items():
                        rig.controller.set_pose(side, target)
                    rig.run(0.03)
            reasons.update(rig.controller.status(side).reason or "nothing" for side in pair)
        print(
            f"{targets} hostile targets in {rig.world.time_s:.0f} s; in the way at the end: {dict(reasons)}"
        )
        print(f"contacts: {rig.contacts or 'none'}; limits broken: {rig.broken_limits() or 'none'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("poses", 1000), ("hostile", 1000), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--robot", default="")
    parser.add_argument("--arms", type=int)
    arguments = parser.parse_args()
    cell = load_robot(arguments.robot, arguments.arms)
    for run, count in ((reach, arguments.poses), (hostile, arguments.hostile)):
        if count:
            start_s = time.process_time()
            run(cell, count, arguments.seed)
            print(f"({time.process_time() - start_s:.0f} s of CPU)\n")
