"""Four errands through a real MCP client: python benchmarks/household_errands.py WORLD [--in-turn]

The world needs a plate, a mug, a fork, a bottle that lies on its side, a cup with a marble in it, a bowl, and
bins in the colours of some other objects. The client starts `robolab mcp`, and is a script, not a model. Each
errand starts from a reset, or with --in-turn from where the last one ended.

An errand is judged from the positions, orientations and sizes that `observe` then measures, with geometry of
its own. The brain's verdict can only fail it. So does moving any other object by over 1 cm without saying so.
"""

import argparse
import asyncio
import math
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from mcp import Client, StdioServerParameters
from scipy.spatial.transform import Rotation

TABLE_M = 0.8


class Seen:
    """One answer of `observe`."""

    def __init__(self, document: dict) -> None:
        self.objects = {each["name"]: each for each in document["objects"]}

    def at(self, name: str) -> np.ndarray:
        return np.array(self.objects[name]["position"])

    def axes(self, name: str) -> np.ndarray:
        return Rotation.from_quat(self.objects[name]["orientation"]).as_matrix()

    def stands(self, name: str) -> bool:
        """On the table, with its own z up."""
        bottom_m = self.at(name)[2] - self.objects[name]["size"][2] / 2
        return self.axes(name)[2, 2] > math.cos(math.radians(3)) and abs(bottom_m - TABLE_M) < 0.003

    def inside(self, name: str, container: str) -> bool:
        """Its middle is between the walls, and it reaches below the rim."""
        offset_m = (self.at(name) - self.at(container)) @ self.axes(container)
        halves_m = np.divide(self.objects[container]["size"], 2)
        size_m = self.objects[name]["size"]
        reach_m = min(size_m) / 2
        # However it lies, it reaches down at least as far as the ellipsoid within its box.
        down_m = np.linalg.norm(self.axes(name)[2] * size_m) / 2
        is_low = offset_m[2] - down_m < halves_m[2] and self.objects[name]["held_by"] is None
        return is_low and bool((np.abs(offset_m[:2]) < halves_m[:2] - reach_m).all())

    def sorting(self) -> dict[str, str]:
        """Each object that has a bin of its colour, the longest first."""
        bins = {each["color"]: name for name, each in self.objects.items() if each["shape"] == "container"}
        loose = [
            each for each in self.objects.values() if each["color"] in bins and each["shape"] != "container"
        ]
        return {
            each["name"]: bins[each["color"]] for each in sorted(loose, key=lambda each: -max(each["size"]))
        }


@dataclass(frozen=True)
class Errand:
    skills: list[dict]
    checks: Callable[[Seen], dict[str, bool]]
    also_moves: tuple[str, ...] = ()


def set_a_place(before: Seen) -> Errand:
    """The plate comes 5 cm nearer, with the fork on its left and the mug beyond it."""
    place_m = before.at("plate")[:2] - (0.05, 0.0)

    def checks(now: Seen) -> dict[str, bool]:
        radius_m = now.objects["plate"]["size"][0] / 2
        fork_m, mug_m = ((now.at(name) - now.at("plate"))[:2] for name in ("fork", "mug"))
        return {
            **{f"the {name} stands": now.stands(name) for name in ("plate", "mug", "fork")},
            "the plate is in its place": math.dist(now.at("plate")[:2], place_m) <= 0.005,
            "the fork is on its left": abs(fork_m[0]) < 0.02 and radius_m < fork_m[1] < radius_m + 0.07,
            "the fork lies straight": abs(now.axes("fork")[0, 0]) > 0.99,
            "the mug is beyond it": abs(mug_m[1]) < 0.03 and radius_m < mug_m[0] < radius_m + 0.11,
        }

    skills = [
        {"skill": "place", "object": "plate", "x_m": place_m[0], "y_m": place_m[1]},
        {"skill": "place_beside", "object": "fork", "beside": "plate", "side": "left"},
        {"skill": "place_beside", "object": "mug", "beside": "plate", "side": "behind"},
    ]
    return Errand(skills, checks)


def sort_by_colour(before: Seen) -> Errand:
    bins = before.sorting()
    skills = [{"skill": "place_in", "object": name, "container": into} for name, into in bins.items()]
    return Errand(
        skills, lambda now: {f"{name} is in {into}": now.inside(name, into) for name, into in bins.items()}
    )


def stand_the_bottle(before: Seen) -> Errand:
    return Errand([{"skill": "stand", "object": "bottle"}], lambda now: {"it stands": now.stands("bottle")})


def pour_the_marble(before: Seen) -> Errand:
    return Errand(
        [{"skill": "pour", "object": "cup", "into": "bowl"}],
        lambda now: {
            "the marble is in the bowl": now.inside("marble", "bowl"),
            "the cup and the bowl stand": now.stands("cup") and now.stands("bowl"),
        },
        ("marble",),
    )


ERRANDS = (stand_the_bottle, pour_the_marble, sort_by_colour, set_a_place)


async def fault_in(client: Client, plan: Callable[[Seen], Errand]) -> str:
    before = Seen((await client.call_tool("observe")).structured_content)
    errand = plan(before)
    assert not all(errand.checks(before).values()), f"{plan.__name__} is done before it begins"
    result = (await client.call_tool("run_skills", {"skills": errand.skills})).structured_content
    print(f"    {result['message']}", flush=True)
    now = Seen((await client.call_tool("observe")).structured_content)
    named = {*errand.also_moves, *(skill["object"] for skill in errand.skills)}
    for name in before.objects.keys() - named:
        told = name.replace("_", " ") in " ".join(result["notes"] or ())
        if math.dist(before.at(name), now.at(name)) > 0.01 and not told:
            return f"{name} moved"
    unmet = [f"it is not so that {check}" for check, is_met in errand.checks(now).items() if not is_met]
    return "; ".join(unmet) if result["ok"] else result["state"]


async def score(given: argparse.Namespace, engine: str, folder: str) -> bool:
    command = ["-m", "robolab_ros", "mcp", "--alone", "--time-scale", "0", "--engine", engine]
    command += ["--robot", given.robot, "--world", given.world]
    env = {"ROBOLAB_DATA_DIR": folder, **os.environ}
    errands, faults = [ERRANDS[index] for index in given.only], []
    async with Client(StdioServerParameters(command=sys.executable, args=command, env=env)) as client:
        for errand in errands:
            if not given.in_turn:
                await client.call_tool("reset")
            faults.append(await fault_in(client, errand))
            print(f"  {errand.__name__.replace('_', ' ')}: {faults[-1] or 'done'}", flush=True)
    print(f"{given.robot}, {engine}: {faults.count('')}/{len(errands)} done", flush=True)
    return not any(faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world")
    parser.add_argument("--robot", default="panda")
    parser.add_argument("--engine", nargs="+", choices=("pybullet", "mujoco"), default=["pybullet", "mujoco"])
    parser.add_argument("--in-turn", action="store_true")
    parser.add_argument(
        "--only", type=int, nargs="+", default=range(len(ERRANDS)), metavar="N", help="From 0."
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scores = [asyncio.run(score(given, engine, folder)) for engine in given.engine]
    return 0 if all(scores) else 1


if __name__ == "__main__":
    sys.exit(main())
