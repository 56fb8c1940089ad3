"""A scored set of commands for the arm, for either planner.

A task is scored from the joints and the crates' positions before and after it. The brain's own verdict can
only lose it a point. In a command, {a}, {b} and {c} are crates that stand alone, {any} is any crate, {under}
has {over} on it, and {x}, {y} is free floor.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from robolab_ros.brain.crates.world import free_spots
from robolab_ros.models.arm import HOME

SIDE_M = 0.28
PLACED_M = 0.005


class Scene:
    """The world around one task. Crates go by their numbers."""

    def __init__(self, world, seed):
        chance = random.Random(seed)
        self.before = self.after = positions(world)
        self.start = self.end = world
        self.poses = []
        piles = [(low, high) for low in self.before for high in self.before if self.on(high, low)]
        alone = [number for number in self.before if not any(number in pile for pile in piles)]
        self.a, self.b, self.c = chance.sample(alone, 3)
        self.under, self.over = chance.choice(piles)
        self.any = chance.choice(list(self.before))
        self.x, self.y = (round(float(value), 3) for value in chance.choice(free_spots(world, np.zeros(2))))

    def nearest(self, count):
        return sorted(self.before, key=lambda number: math.dist(self.before[number], self.start.gripper_m))[
            :count
        ]

    def on(self, top, bottom):
        return math.dist(self.after[top], self.after[bottom] + (0, 0, SIDE_M)) <= PLACED_M

    def at(self, number, x_m, y_m):
        return math.dist(self.after[number], (x_m, y_m, SIDE_M / 2)) <= PLACED_M

    def on_floor(self, number):
        return self.at(number, *self.after[number][:2])

    def back(self, *numbers):
        return all(math.dist(self.after[number], self.before[number]) <= PLACED_M for number in numbers)

    def held(self, number):
        raised = self.after[number][2] > self.before[number][2] + 0.1
        return raised and math.dist(self.after[number], self.end.gripper_m) < 0.02

    def tower(self, numbers):
        ordered = sorted(numbers, key=lambda number: self.after[number][2])
        return all(self.on(top, low) for low, top in pairwise(ordered))

    def home(self):
        return np.abs(self.end.joints[:4] - HOME[:4]).max() < 0.01

    def swings(self):
        """The most times that any joint turned back after going at least 0.2 rad."""
        counts = []
        for angles in np.array(self.poses).T:
            count, way, extreme = 0, 1, angles[0]
            for angle in angles:
                if (angle - extreme) * way > 0:
                    extreme = angle
                elif abs(angle - extreme) > 0.2:
                    count, way, extreme = count + 1, -way, angle
            counts.append(count)
        return max(counts)

    def disturbed(self, involved):
        """Crates that moved over 1 cm, though they are not involved and stood on none that is."""
        covers = {
            top
            for top in self.before
            for low in involved
            if math.dist(self.before[top], self.before[low] + (0, 0, SIDE_M)) < 0.05
        }
        moved = {
            number for number in self.before if math.dist(self.before[number], self.after[number]) > 0.01
        }
        return moved - set(involved) - covers


def positions(world):
    return {
        int(name.removeprefix("crate_")): np.array(item.position_m) for name, item in world.objects.items()
    }


@dataclass(frozen=True)
class Task:
    commands: str
    """Commands to give in turn, with ` | ` between them."""
    passed: Callable | None = None
    """None if the last command is impossible, and must be refused before any motion."""
    nearest: int = 0
    """How many of the nearest crates it involves, beyond those that it names."""


POSSIBLE = (
    Task("pick up crate {any}", lambda s: s.held(s.any)),
    Task("Grab box number {any}, please.", lambda s: s.held(s.any)),
    Task("could you lift crate_{any} for me?", lambda s: s.held(s.any)),
    Task("fetch block {under}", lambda s: s.held(s.under)),
    Task("pick up the closest crate", lambda s: s.held(s.nearest(1)[0]), 1),
    Task("grab the second nearest box", lambda s: s.held(s.nearest(2)[1]), 2),
    Task("pick up the crate on top of crate {under}", lambda s: s.held(s.over) and s.back(s.under)),
    Task("pick up crate {a} | put it down", lambda s: s.on_floor(s.a)),
    Task("pick up crate {any} | now put it back", lambda s: s.back(s.any)),
    Task("lift crate {over} | set it down on the floor", lambda s: s.on_floor(s.over)),
    Task("pick up crate {a} | pick up crate {b}", lambda s: s.held(s.b) and s.on_floor(s.a)),
    Task("pick up crate {a} | go home", lambda s: s.held(s.a) and s.home()),
    Task("pick up crate {a} | let go", lambda s: s.on_floor(s.a)),
    Task("pick up crate {a} | put it on crate {b}", lambda s: s.on(s.a, s.b) and s.back(s.b)),
    Task("put crate {a} on crate {b}", lambda s: s.on(s.a, s.b) and s.back(s.b)),
    Task("Place box {a} on top of box {b}.", lambda s: s.on(s.a, s.b)),
    Task("take crate {a} and stack it onto crate {b}", lambda s: s.on(s.a, s.b)),
    Task("put crate {a} on crate {over}", lambda s: s.on(s.a, s.over) and s.back(s.over)),
    Task("put crate {a} on crate {under}", lambda s: s.on(s.a, s.under)),
    Task("put crate {under} on crate {over}", lambda s: s.on(s.under, s.over)),
    Task("I'd like you to move crate {under} onto crate {b}", lambda s: s.on(s.under, s.b)),
    Task("put crate {a} on crate {b} | now put it back", lambda s: s.back(s.a, s.b)),
    Task("put crate {over} on crate {b} | undo that", lambda s: s.back(s.over, s.b)),
    Task("put crate {a} on crate {b}, then go home", lambda s: s.on(s.a, s.b) and s.home()),
    Task("put crate {a} on {b}, then put {c} on {a}", lambda s: s.on(s.a, s.b) and s.on(s.c, s.a)),
    Task("move crate {any} to ({x}, {y})", lambda s: s.at(s.any, s.x, s.y)),
    Task("set crate {a} down at x={x}, y={y}", lambda s: s.at(s.a, s.x, s.y)),
    Task("pick up crate {under} and put it at {x}, {y}", lambda s: s.at(s.under, s.x, s.y)),
    Task("move crate {a} somewhere else", lambda s: s.on_floor(s.a) and not s.back(s.a)),
    Task("take crate {over} off the stack", lambda s: s.on_floor(s.over)),
    Task("unstack crate {over}", lambda s: s.on_floor(s.over)),
    Task(
        "swap crates {a} and {b}", lambda s: s.at(s.a, *s.before[s.b][:2]) and s.at(s.b, *s.before[s.a][:2])
    ),
    Task(
        "move crate {a} to ({x}, {y}) | put it on crate {b} | put crate {c} on top of it",
        lambda s: s.on(s.a, s.b) and s.on(s.c, s.a),
    ),
    Task("Stack the three nearest crates", lambda s: s.tower(s.nearest(3)), 3),
    Task("stack the 2 closest boxes", lambda s: s.tower(s.nearest(2)), 2),
    Task("build a tower from the four nearest crates", lambda s: s.tower(s.nearest(4)), 4),
    Task("stack crates {a}, {b} and {c}", lambda s: s.tower([s.a, s.b, s.c])),
    Task("make a tower out of crates {under}, {a} and {b}", lambda s: s.tower([s.under, s.a, s.b])),
    Task("stack crates {a} and {b} | put them back", lambda s: s.back(s.a, s.b)),
    Task("stack crates {a} and {b} | take the tower apart", lambda s: s.on_floor(s.a) and s.on_floor(s.b)),
    Task("pick up crate {a}, wave, then put it back", lambda s: s.back(s.a) and s.swings() >= 3),
    Task("hover over crate {a}", lambda s: math.dist(s.end.gripper_m[:2], s.before[s.a][:2]) < PLACED_M),
    Task(
        "move the gripper to 1.2, -0.4, 0.9",
        lambda s: math.dist(s.end.gripper_m, (1.2, -0.4, 0.9)) < PLACED_M,
    ),
    Task(
        "move up twenty centimetres",
        lambda s: abs(s.end.gripper_m[2] - s.start.gripper_m[2] - 0.2) < PLACED_M,
    ),
    Task("turn left ninety degrees", lambda s: abs(s.end.joints[0] - math.pi / 2) < 0.01),
    Task("rotate the base 45° clockwise | return to the home position", lambda s: s.home()),
    Task("set the elbow to 1 radian", lambda s: abs(s.end.joints[2] - 1) < 0.01),
    Task("spin around", lambda s: np.ptp([pose[0] for pose in s.poses]) > 6.2),
    Task("open the gripper", lambda s: s.end.joints[4] > 0.1 and s.end.joints[5] < -0.1),
    Task("open your claw | close it", lambda s: abs(s.end.joints[4]) < 0.08),
    Task("wave hello", lambda s: s.swings() >= 3),
    Task("nod three times", lambda s: s.swings() >= 5),
    Task("do a little dance", lambda s: s.swings() >= 3),
    Task("take a bow", lambda s: s.swings() >= 1),
)

IMPOSSIBLE = tuple(
    map(
        Task,
        (
            "pick up crate 26",
            "pick up crate 0",
            "pick up the red ball",
            "pick up crates {a} and {b} at the same time",
            "put crate {a} on crate {a}",
            "put crate {a} on crate 40",
            "put crate {a} at (3, 3)",
            "put crate {a} at (0.2, 0)",
            "put crate {a} on the ceiling",
            "pick up crate {a} and throw it out of the room",
            "pick up crate {a}, then put it at (2.5, 0)",
            "stack ten crates",
            "stack all the crates in one tower",
            "move the gripper to 1.3, 0, -0.5",
            "move the gripper to 5, 0, 1",
            "set the shoulder to 170 degrees",
            "put it down",
            "put it back",
            "don't pick up crate {a}",
            "never wave",
            "make me a cup of tea",
            "what is the capital of France?",
        ),
    )
)


def fault_in(task, session, seed):
    """Run a task from the session's starting layout. Returns why it failed, or None."""
    session.reset()
    scene = Scene(session.rig.world(), seed)
    for text in task.commands.format(**vars(scene)).split(" | "):
        began_s = session.rig.simulation.time_s
        outcome = session.do(text)
        scene.poses += [world.joints for world in session.trace]
        if task.passed and not outcome.ok:
            return f"{text!r}: {outcome.message}"
    scene.end = session.rig.world()
    scene.after = positions(scene.end)
    if task.passed is None:
        still = session.rig.simulation.time_s == began_s
        return None if still and not outcome.ok else f"{text!r} was not refused before any motion"
    named = [
        getattr(scene, name)
        for name in ("a", "b", "c", "any", "under", "over")
        if f"{{{name}}}" in task.commands
    ]
    if disturbed := scene.disturbed(named + scene.nearest(task.nearest)):
        return f"{text!r} moved crates {sorted(disturbed)}"
    return None if task.passed(scene) else f"{text!r} did not leave the world as asked: {outcome.message}"


def carry(session, number):
    """Take one crate to the farthest free floor. Returns its error and the most that another moved, in m."""
    session.reset()
    scene = Scene(world := session.rig.world(), 0)
    x_m, y_m = free_spots(world, -scene.before[number])[0].round(3)
    outcome = session.do(f"move crate {number} to ({x_m}, {y_m})")
    assert outcome.ok, outcome.message
    scene.after = positions(session.rig.world())
    others = [
        other for other in scene.before if math.dist(scene.before[other][:2], scene.before[number][:2]) > 0.05
    ]
    others += [other for other in scene.before if scene.before[other][2] < scene.before[number][2] - 0.1]
    moved_m = max(math.dist(scene.before[other], scene.after[other]) for other in others)
    return math.dist(scene.after[number], (x_m, y_m, SIDE_M / 2)), moved_m
