"""How often a block goes into the tray, from seeded layouts: python benchmarks/pick_and_place.py ROBOT...

Each seed lays the default world out anew, and `pick_and_place` moves one of its four blocks by friction. The
result and the collisions are read from the engine's contacts. Speed includes planning.
"""

import argparse
import time

import numpy as np

from robolab_ros.errors import RobolabError
from robolab_ros.teleop import Station, pick_and_place

BLOCKS = ("red_block", "green_block", "yellow_block", "purple_block")


def measure(robot: str, arms: int | None, seeds: range, grip_force_n: float | None, engine: str) -> None:
    with Station(robot, arms, grip_force_n=grip_force_n, engine=engine) as station:
        world, successes, simulated_s, bumps, nudged_m = station.world, 0, 0.0, 0, 0.0
        limits = np.array([limit.effort for limit in station.cell.limits.values()])
        is_arm = np.isin(
            list(station.cell.limits), [j for arm in station.cell.arms.values() for j in arm.joints]
        )
        efforts, contacts = np.zeros(len(limits)), set()

        def watch() -> None:
            np.maximum(efforts, np.abs(world.joint_sample().efforts), out=efforts)
            contacts.update(world.collisions())

        station.watch, began_s = watch, time.process_time()
        for seed in seeds:
            station.reset(seed)
            contacts.clear()
            block = BLOCKS[seed % len(BLOCKS)]
            others = {name: world.pose(name)[0] for name in world.spec.objects if name != block}
            try:
                pick_and_place(station, block, "tray")
            except RobolabError as error:
                print(f"  {robot} seed {seed}: {error}", flush=True)
            station.wait(0.5)
            successes += world.rests_in(block, "tray")
            simulated_s, bumps = simulated_s + world.time_s, bumps + bool(contacts)
            nudged_m = max(
                nudged_m, *(np.linalg.norm(np.subtract(world.pose(n)[0], at)) for n, at in others.items())
            )
        print(
            f"| {robot or 'built-in'} | {successes} of {len(seeds)} | {bumps} | {1000 * nudged_m:.1f} mm "
            f"| {(efforts / limits)[is_arm].max():.0%} | {simulated_s / len(seeds):.1f} s "
            f"| {simulated_s / (time.process_time() - began_s):.1f}× |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="*", default=["so101", "panda", "ur5"])
    parser.add_argument("--arms", type=int)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--grip-force-n", type=float)
    parser.add_argument("--engine", default="pybullet")
    given = parser.parse_args()
    print("| robot | in the tray | runs with a collision | most that another object moved ", end="")
    print("| peak arm torque, of its limit | a run | speed, by processor time |\n" + "|---" * 7 + "|")
    for name in given.robots:
        measure(
            name,
            given.arms,
            range(given.first_seed, given.first_seed + given.count),
            given.grip_force_n,
            given.engine,
        )
