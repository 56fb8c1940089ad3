"""Score the offline planner on other people's wording: python benchmarks/wording.py FILE.jsonl

Each line has a `source`, a `scene` (arm or table), `setup` commands, the `text`, and what to `expect`: a
`kind` from CHECKS, with its `object`, `anchor` and `side`. The table is the Panda's, on a new layout for
each line. A command is done if the engine's poses then fit, done wrongly if it moved and they do not, and
else refused.

The data is not included. Make it from CALVIN's annotations, Language-Table's templates and the blocks corpus
of Bisk, Yuret and Marcu, with colours and numbers changed to fit. Keep only what these worlds allow, by each
data set's own labels, and no two commands that differ only by colour or number.
"""

import argparse
import json
import math
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from robolab_ros.brain import Memory, Session, Table, choose_planner
from robolab_ros.brain.planner import Answer
from robolab_ros.errors import RefusedError


class Change:
    def __init__(self, row: dict, before: dict, after: dict, tool_m: tuple) -> None:
        self.before, self.after, self.tool_m, self.text = before, after, tool_m, row["text"].lower()
        self.name, self.anchor, self.side = (
            row["expect"].get(key, "") for key in ("object", "anchor", "side")
        )
        self.is_crate, self.sign = row["scene"] == "arm", 1 if "left" in self.side else -1
        self.size_m = 0.28 if self.is_crate else 0.045

    def at(self, name: str = "", before: bool = False) -> np.ndarray:
        return np.array((self.before if before else self.after)[name or self.name].position_m)

    def goes_to_side(self, offset_m: np.ndarray, seen_at_m: np.ndarray) -> bool:
        left = (
            np.array([-seen_at_m[1], seen_at_m[0]]) / math.hypot(*seen_at_m[:2]) if self.is_crate else (0, 1)
        )
        return self.sign * offset_m[:2] @ left > max(0.4 * self.size_m, 0.8 * math.hypot(*offset_m[:2]))

    def beside(self) -> bool:
        offset_m = self.at() - self.at(self.anchor)
        is_sided = self.side and re.search("left|right|east|west", self.text)
        near = abs(offset_m[2]) < 0.01 and math.hypot(*offset_m) < 2.3 * self.size_m
        return near and (not is_sided or self.goes_to_side(offset_m, self.at(self.anchor)))

    def turned(self) -> bool:
        yaws = [2 * math.atan2(*each[self.name].orientation[2:]) for each in (self.before, self.after)]
        return self.sign * math.remainder(yaws[1] - yaws[0], math.tau) > math.radians(10)

    def region(self) -> bool:
        """Language-Table's top is by the robot's base. The middle of the Panda's reach is near x = -0.07."""
        x_m, y_m, _ = self.at()
        deep = (
            x_m > 0
            if "top" in self.side
            else x_m < -0.12
            if "bottom" in self.side
            else abs(x_m + 0.07) < 0.25
        )
        return deep and (self.sign * y_m > 0.12 if re.search("left|right", self.side) else abs(y_m) < 0.38)

    def raised(self) -> int:
        return sum(abs(item.position_m[2] - 0.8675) < 0.003 for item in self.after.values())

    def gap_m(self, before: bool) -> float:
        return math.dist(self.at(before=before), self.at(self.anchor, before))


CHECKS = {
    "held": lambda c: c.at()[2] > c.at(before=True)[2] + 0.03 and math.dist(c.at(), c.tool_m) < 0.03,
    "moved": lambda c: c.goes_to_side(c.at() - c.at(before=True), c.at(before=True)),
    "turned": Change.turned,
    "beside": Change.beside,
    "region": Change.region,
    "stacked": lambda c: c.raised() == 1,
    "unstacked": lambda c: c.raised() == 0,
    "apart": lambda c: c.gap_m(False) > c.gap_m(True) + c.size_m,
    "pointed": lambda c: math.dist(c.tool_m[:2], c.at()[:2]) < 2 * c.size_m,
}


def verdict(row: dict, session: Session, seed: int, rehearse: bool) -> tuple[str, str]:
    if row["scene"] == "table":
        session.brain.embodiment.seed = seed
    session.reset()
    simulation = session.rig.simulation
    for text in row["setup"]:
        session.do(text)
    before = {item.name: item for item in simulation.objects()}
    if rehearse:
        try:
            prepared = session.brain.consider(row["text"], session.rig.world())
        except RefusedError as error:
            return "refused", str(error)
        if isinstance(prepared, Answer):
            return "refused", prepared.text
        world, ok, message = prepared.sequence.world, True, prepared.plan.movement_plan
    else:
        outcome = session.do(row["text"])
        world, ok, message = session.rig.world(), outcome.ok, outcome.message
        if not (ok or outcome.details["moved"]):
            return "refused", message
    change = Change(row, before, dict(world.objects), world.tools["right"].position_m)
    return "done" if ok and CHECKS[row["expect"]["kind"]](change) else "wrong", message


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--rehearse", action="store_true", help="Judge where the rehearsal ends, which is quicker."
    )
    given = parser.parse_args()
    rows = [json.loads(line) for line in given.file.read_text("utf-8").splitlines()]
    planner, counts = choose_planner("offline", "", 1), Counter()
    with tempfile.TemporaryDirectory() as folder:
        sessions = {
            "arm": Session(planner, Memory(Path(folder, "arm.json"))),
            "table": Session(planner, Memory(Path(folder, "table.json")), embodiment=Table("panda")),
        }
        for seed, row in enumerate(rows):
            result, message = verdict(row, sessions[row["scene"]], seed, given.rehearse)
            counts.update([("all", result), (row["source"], result)])
            if result != "done":
                print(f"  {result}: {row['text']!r}: {message}", flush=True)
    for source in dict.fromkeys(source for source, _ in counts):
        print(source, ", ".join(f"{counts[source, each]} {each}" for each in ("done", "refused", "wrong")))
