"""Score a planner on the arm's task set: python benchmarks/arm_tasks.py [--planner claude] [--endpoint URL]

The tasks are in test/harness/arm_tasks.py: 54 to be done and 22 to be refused before any motion, on each
layout. They are scored from measured positions, and were written for the offline grammar.

With --planner claude this spends tokens of the account in ANTHROPIC_API_KEY: about 100 requests a layout.
With --crates it instead carries each of the 25 crates to the farthest free floor.
"""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.arm_tasks import IMPOSSIBLE, POSSIBLE, carry, fault_in
from robolab_ros.brain.brain import choose_planner
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.session import Session
from robolab_ros.cli.options import add_option
from robolab_ros.errors import RobolabError
from robolab_ros.graph.arm_topics import PLANNER_OPTIONS


def score(session: Session, layout: int) -> tuple[int, int]:
    passed = []
    for index, task in enumerate(POSSIBLE + IMPOSSIBLE):
        if fault := fault_in(task, session, seed=1000 * layout + index):
            print(f"  layout {layout}: {fault}", flush=True)
        passed.append(fault is None)
    return sum(passed[: len(POSSIBLE)]), sum(passed[len(POSSIBLE) :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in PLANNER_OPTIONS:
        add_option(parser, option)
    parser.add_argument("--layouts", type=int, default=1)
    parser.add_argument("--first-layout", type=int, default=0)
    parser.add_argument("--crates", action="store_true")
    arguments = parser.parse_args()
    # A key in the environment must not be spent unasked.
    arguments.planner = (
        "offline" if arguments.planner == "auto" and not arguments.endpoint else arguments.planner
    )
    planner = choose_planner(*(getattr(arguments, option.name) for option in PLANNER_OPTIONS))
    for layout in range(arguments.first_layout, arguments.first_layout + arguments.layouts):
        with tempfile.TemporaryDirectory() as folder:
            session = Session(planner, Memory(Path(folder, "memory.json")), layout)
            with closing(session):
                if arguments.crates:
                    errors_m, others_m = zip(
                        *(carry(session, number) for number in range(1, 26)), strict=True
                    )
                    result = (
                        f"worst error {max(errors_m) * 1e3:.1f} mm, others moved {max(others_m) * 1e3:.2f} mm"
                    )
                else:
                    done, refused = score(session, layout)
                    result = f"{done}/{len(POSSIBLE)} done, {refused}/{len(IMPOSSIBLE)} refused"
        print(f"{planner.label}, layout {layout}: {result}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except RobolabError as error:
        sys.exit(str(error))
