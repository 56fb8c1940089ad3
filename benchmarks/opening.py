"""How often the brain opens and then closes furniture that it has not seen: python benchmarks/opening.py

Each seed draws a URDF: its size, its handle, its joints' frames, damping and friction, and where it stands.
A flap is a door that drops down, and a slider one that slides. The engine's own joint is the judge.
A piece that would start inside the arm is left out.
"""

import argparse
import itertools
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.drawn_furniture import KINDS, drawn_piece
from robolab_ros.brain import Memory, Session, Table
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Cell
from robolab_ros.physics.things import passive_joints
from robolab_ros.robots import load_robot

OPEN, CLOSED = 0.6, 0.04
"""Shares of the joint's travel."""


def attempt(cell: Cell, engine: str, kind: str, seed: int, folder: Path) -> str:
    """`done`, `refused` before any motion, or `failed`."""
    spec, link, handle = drawn_piece(folder, cell, kind, seed)
    joint = next(each for each in passive_joints("thing", spec.objects["thing"], cell) if each.link == link)
    table = Table(cell, world=spec, engine=engine)
    with closing(Session(OfflinePlanner(), Memory(folder / "memory.json"), embodiment=table)) as session:
        world = session.rig.simulation
        for skill in ("open", "close"):
            began_s, outcome = world.time_s, session.run_skills([{"skill": skill, "object": link}])
            share = abs(world.joints("thing")[joint.name]) / (joint.upper - joint.lower)
            if not (outcome.ok and (share > OPEN if skill == "open" else share < CLOSED)):
                print(f"  {kind} {seed} with a {handle}, {skill}: {outcome.message}", file=sys.stderr)
                return "refused" if world.time_s == began_s and not outcome.ok else "failed"
    return "done"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", default=["so101", "panda", "ur5"])
    parser.add_argument("--engines", nargs="+", default=["mujoco", "pybullet"])
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=KINDS)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--count", type=int, default=10)
    given = parser.parse_args()
    print("| robot | engine | kind | done | refused | failed |\n|---|---|---|---|---|---|")
    for robot, engine, kind in itertools.product(given.robots, given.engines, given.kinds):
        cell, ends = load_robot(robot, 1), Counter[str]()
        for seed in range(given.first_seed, given.first_seed + given.count):
            with tempfile.TemporaryDirectory() as folder, suppress(InputError):
                ends[attempt(cell, engine, kind, seed, Path(folder))] += 1
        cells = robot or "built-in", engine, kind, *(ends[end] for end in ("done", "refused", "failed"))
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
