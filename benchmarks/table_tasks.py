"""Score a planner on the table's task set: python benchmarks/table_tasks.py [ROBOT...] [--endpoint URL]

The tasks are in test/harness/table_tasks.py: 25 kinds in turn, each on a new layout, and then 20 impossible
ones, which must be refused before any motion. The kinds were written for the offline grammar. Each is scored
from the engine's own poses and contacts.

With --planner claude this spends tokens of the account in ANTHROPIC_API_KEY: about 150 requests a robot.
"""

import argparse
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.table_tasks import IMPOSSIBLE, POSSIBLE, fault_in, mixed_world
from robolab_ros.brain import Memory, Session, Table, choose_planner
from robolab_ros.cli.options import add_option
from robolab_ros.errors import RobolabError
from robolab_ros.graph.arm_topics import PLANNER_OPTIONS
from robolab_ros.graph.world_topics import ENGINE
from robolab_ros.robots import load_robot


def score(robot: str, given: argparse.Namespace, folder: Path) -> None:
    planner = choose_planner(*(getattr(given, option.name) for option in PLANNER_OPTIONS))
    cell, began_s = load_robot(robot, given.arms), time.process_time()
    plain, mixed = (
        Session(
            planner, Memory(folder / "memory.json"), embodiment=Table(cell, world=world, engine=given.engine)
        )
        for world in (None, mixed_world(cell))
    )
    kinds = [POSSIBLE[index] for index in given.only] if given.only else POSSIBLE
    possible = [kinds[index % len(kinds)] for index in range(given.count)]
    passed = []
    with closing(plain), closing(mixed):
        for seed, task in enumerate([*possible, *([] if given.only else IMPOSSIBLE)], given.first_seed):
            if fault := fault_in(task, mixed if task.mixed else plain, seed):
                print(f"  {robot}: {fault}", flush=True)
            passed.append(fault is None)
    done, refused = passed[: given.count], passed[given.count :]
    print(
        f"{planner.label}, {robot or 'built-in'}, {given.engine}: {sum(done)}/{len(done)} done, "
        f"{sum(refused)}/{len(refused)} "
        f"refused, in {time.process_time() - began_s:.0f} s of CPU",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="*", default=["so101", "panda", "ur5"])
    for option in (*PLANNER_OPTIONS, ENGINE):
        add_option(parser, option)
    parser.add_argument("--arms", type=int)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="Only these kinds of task, from 0.")
    given = parser.parse_args()
    # A key in the environment must not be spent unasked.
    given.planner = "offline" if given.planner == "auto" and not given.endpoint else given.planner
    for robot in given.robots:
        with tempfile.TemporaryDirectory() as folder:
            score(robot, given, Path(folder))


if __name__ == "__main__":
    try:
        main()
    except RobolabError as error:
        sys.exit(str(error))
