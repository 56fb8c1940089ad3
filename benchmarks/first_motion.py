"""From a command to the first motion, for one pick and place: python benchmarks/first_motion.py [--live]
[ROBOT...]

With no robot named, the first line is for the two built-in arms, where some commands need a hand-over.
Without --live it is the processor time to read, plan and rehearse. With it, it is real time on a running
demo, from the client's call until a joint is measured to have moved.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from robolab_ros.brain import Memory, Session, Table, choose_planner

COMMANDS = ("put the red block in the tray", "put the green block on the yellow block")


def planning_s(robot: str, count: int, engine: str) -> Iterator[float]:
    table = Table(robot, engine=engine)
    with tempfile.TemporaryDirectory() as folder:
        session = Session(
            choose_planner("offline", "", 1), Memory(Path(folder, "memory.json")), embodiment=table
        )
        with closing(session):
            for table.seed in range(count):
                session.reset()
                began_s = time.process_time()
                assert session.brain.consider(COMMANDS[table.seed % 2], session.rig.world()).moves
                yield time.process_time() - began_s


def live_s(robot: str, count: int, engine: str) -> Iterator[float]:
    from harness.live import Live
    from robolab_ros.client import Arms

    with Live() as live:
        live.start("teleop", "--robot", robot, "--camera", "none", "--planner", "offline", "--engine", engine)
        with Arms(live.domain) as arms:
            for seed in range(count):
                arms.home()
                arms.reset_scene(seed)
                arms.do("what is held?").result()
                still, began_s = arms.joints, time.monotonic()
                command = arms.do(COMMANDS[seed % 2])
                while max(abs(at - still[name]) for name, at in arms.joints.items()) < 1e-3:
                    assert time.monotonic() < began_s + 30, command.result().message
                yield time.monotonic() - began_s
                command.cancel()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="*", default=["", "so101", "panda", "ur5"])
    parser.add_argument("--live", action="store_true")
    parser.add_argument("--engine", default="pybullet")
    parser.add_argument("--count", type=int, default=10)
    given = parser.parse_args()
    for name in given.robots:
        times_s = list((live_s if given.live else planning_s)(name, given.count, given.engine))
        print(
            f"{name or 'built-in'}: median {statistics.median(times_s):.2f} s, most {max(times_s):.2f} s",
            flush=True,
        )
