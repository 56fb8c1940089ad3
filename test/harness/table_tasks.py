"""A scored set of commands for the table, for any robot and any planner.

A task is scored from the engine's own poses and contacts. The brain's verdict can only lose it a point. In a
command, {a} to {d} are the default world's blocks in a drawn order. {side} of {b}, {way} from {a}, the
middle of {b} and {c}, and {x}, {y} are drawn where there is free table, and {far} is about two blocks
long.
"""

import itertools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from robolab_ros.models.default_world import default_world
from robolab_ros.models.world_file import ObjectSpec, WorldSpec

PLACED_M = 0.005
WAYS = {"left": (0, 1), "right": (0, -1), "forward": (1, 0), "back": (-1, 0)}
SIDES = {"to the left of": (0, 1), "to the right of": (0, -1), "behind": (1, 0), "in front of": (-1, 0)}


def mixed_world(cell):
    """Other shapes, sized as the default world's blocks are."""
    default, scale = default_world(cell, drawn=True), cell.scale
    side_m = default.objects["green_block"].size_m[0]
    drawn = {"position_m": [(-0.22 * scale, 0.0), (0.0, 0.36 * scale)], "rpy_deg": (0, 0, (-45, 45))}

    def box(color, *shares, **pose):
        return ObjectSpec(
            shape="box", size_m=tuple(side_m * each for each in shares), color=color, **(pose or drawn)
        )

    objects = {
        "west_post": box("grey", 1, 1, 1, position_m=(0.02 * scale, -0.3 * scale + side_m)),
        "east_post": box("grey", 1, 1, 1, position_m=(0.02 * scale, -0.3 * scale - side_m)),
        "bin": default.objects["tray"].model_copy(
            update={"position_m": (-0.17 * scale, -0.2 * scale), "rpy_deg": (0, 0, 0)}
        ),
        "plank": box("brown", 0.8, 3, 0.8),
        "big": box("blue", 1.2, 1.2, 1),
        "small": box("blue", 0.75, 0.75, 0.75),
        "can": ObjectSpec(
            shape="cylinder", radius_m=0.45 * side_m, height_m=1.4 * side_m, color="red", **drawn
        ),
        "ball": ObjectSpec(shape="sphere", radius_m=0.5 * side_m, color="orange", **drawn),
    }
    return WorldSpec(objects=objects, spacing_m=0.8 * default.spacing_m)


class Scene:
    """The world around one task."""

    def __init__(self, world, seed):
        self.world, self._chance = world, random.Random(seed)
        self.before = {name: self.at(name) for name in world.spec.objects}
        self.yaws = {name: self.yaw_deg(name) for name in self.before}
        self.blocks = [name for name in self.before if name.endswith("_block")]
        self.side_m = min(spec.size_m[0] for spec in world.spec.objects.values() if spec.shape == "box")
        self.far_m, self.degrees = round(2 * self.side_m, 2), self._chance.choice([30, 45, 60, 90])

    def words(self, commands):
        """The commands with their blanks filled, or None if this layout has no room for them."""
        if not self.blocks:
            return commands
        draws = list(itertools.product(itertools.permutations(self.blocks), WAYS, SIDES))
        self._chance.shuffle(draws)
        for (self.a, self.b, self.c, self.d), self.way, self.side in draws:
            self.spot = self.before[self.a][:2] + self._chance.uniform(-3, 3) * self.side_m * np.array(
                [0.5, 1]
            )
            needs = {
                "{way}": [
                    self.before[self.a][:2] + share * self.far_m * np.array(WAYS[self.way])
                    for share in (-0.3, 0.5, 1)
                ],
                "{side}": [self.before[self.b][:2] + 1.4 * self.side_m * np.array(SIDES[self.side])],
                "between": [(self.before[self.b][:2] + self.before[self.c][:2]) / 2],
                "{x}": [self.spot],
            }
            if all(self._is_free(at, key) for key, spots in needs.items() if key in commands for at in spots):
                blanks = {key: getattr(self, key).replace("_", " ") for key in "abcd"}
                x, y = self.spot = self.spot.round(3)
                far = f"{self.far_m * 100:.0f} cm"
                return commands.format(
                    **blanks, way=self.way, side=self.side, x=x, y=y, far=far, degrees=self.degrees
                )
        return None

    def _is_free(self, at, key):
        cell, others = self.world.cell, set(self.before) - {self.a, self.b if key == "{side}" else ""}
        in_reach = any(
            0.3 < math.dist(arm.mount_m[:2], at) / cell.reach_m < 0.62 for arm in cell.arms.values()
        )
        rooms_m = {
            name: math.hypot(*self.world.spec.objects[name].size_m[:2]) / 2 + 0.9 * self.side_m
            for name in others
        }
        return in_reach and all(
            math.dist(self.before[name][:2], at) > room_m for name, room_m in rooms_m.items()
        )

    def at(self, name):
        return np.array(self.world.pose(name)[0])

    def yaw_deg(self, name):
        _, _, z, w = self.world.pose(name)[1]
        return math.degrees(2 * math.atan2(z, w))

    def held(self, name):
        return name in map(self.world.held, self.world.cell.arms) and "table" not in self.world.touching(name)

    def on_table(self, name):
        touching = self.world.touching(name)
        return "table" in touching and touching <= {"table", *self.before}

    def on(self, top, *bottoms):
        touching, middle = self.world.touching(top), np.mean([self.at(name) for name in bottoms], axis=0)
        centred = math.dist(self.at(top)[:2], middle[:2]) <= PLACED_M
        return (
            set(bottoms) <= touching <= set(self.before)
            and centred
            and self.at(top)[2] > middle[2] + self.side_m / 2
        )

    def near(self, name, place, within_m=PLACED_M):
        return self.on_table(name) and math.dist(self.at(name)[:2], place[:2]) <= within_m

    def shifted(self, within_m):
        return self.near(self.a, self.before[self.a][:2] + self.far_m * np.array(WAYS[self.way]), within_m)

    def beside(self, name, other, way=None):
        offset = (self.at(name) - self.at(other))[:2]
        sizes = sum(max(self.world.spec.objects[each].size_m[:2]) for each in (name, other)) / 2
        that_way = way is None or offset @ way > 0.95 * math.hypot(*offset)
        return self.on_table(name) and math.hypot(*offset) < 1.2 * sizes + self.side_m and that_way

    def row(self, names):
        places = np.array([self.at(name)[:2] for name in names])
        straight = np.ptp(places, axis=0).min() <= PLACED_M
        return (
            straight
            and self.on_table(names[0])
            and all(self.beside(b, a) for a, b in itertools.pairwise(names))
        )

    def turned(self, name, degrees):
        return abs(math.remainder(self.yaw_deg(name) - self.yaws[name] - degrees, 360)) < 4


@dataclass(frozen=True)
class Task:
    commands: str
    """Commands to give in turn, with ` | ` between them. One that ends in `??` must get a question back."""
    passed: Callable | None = None
    """None if the last command is impossible, and must be refused before any motion."""
    mixed: bool = False
    moves: tuple[str, ...] = ()
    """What it may move, beyond the blocks that it names."""


def _leftmost(scene):
    return max(scene.blocks, key=lambda name: scene.before[name][1])


_ANY = ("red_block", "green_block", "yellow_block", "purple_block")
POSSIBLE = (
    Task("pick up the {a}", lambda s: s.held(s.a)),
    Task("put the {a} in the tray", lambda s: s.world.rests_in(s.a, "tray")),
    Task("place the {a} on top of the {b}", lambda s: s.on(s.a, s.b)),
    Task("set the {a} down next to the {b}", lambda s: s.beside(s.a, s.b) and s.near(s.b, s.before[s.b])),
    Task("put the {a} {side} the {b}", lambda s: s.beside(s.a, s.b, SIDES[s.side])),
    Task(
        "put the {a} between the {b} and the {c}", lambda s: s.near(s.a, (s.before[s.b] + s.before[s.c]) / 2)
    ),
    Task("move the {a} to {x}, {y}", lambda s: s.near(s.a, s.spot)),
    Task("move the {a} {far} {way}", lambda s: s.shifted(PLACED_M)),
    Task("push the {a} {way} by {far}", lambda s: s.shifted(0.01) and s.highest_m < s.before[s.a][2] + 0.003),
    Task(
        "turn the {a} {degrees} degrees clockwise",
        lambda s: s.turned(s.a, -s.degrees) and s.near(s.a, s.before[s.a]),
    ),
    Task("pick up the block?? | the {a}", lambda s: s.held(s.a)),
    Task(
        "drop the leftmost block into the tray", lambda s: s.world.rests_in(_leftmost(s), "tray"), moves=_ANY
    ),
    Task(
        "put the {a} on the {b} | now put it back", lambda s: s.near(s.a, s.before[s.a]) and s.turned(s.a, 0)
    ),
    Task("put the {a} on the {b} | pick up the {b}", lambda s: s.held(s.b) and s.on_table(s.a)),
    Task("put the {a} in the tray | take the block in the tray out", lambda s: s.on_table(s.a)),
    Task("swap the {a} and the {b}", lambda s: s.near(s.a, s.before[s.b]) and s.near(s.b, s.before[s.a])),
    Task("stack the {a}, the {b} and the {c}", lambda s: s.on(s.b, s.a) and s.on(s.c, s.b)),
    Task("line up the {a}, the {b} and the {c}", lambda s: s.row([s.a, s.b, s.c])),
    Task(
        "build a pyramid from the {a}, the {b} and the {c}",
        lambda s: s.row([s.a, s.b]) and s.on(s.c, s.a, s.b),
    ),
    Task(
        "make a wall of the {a}, the {b}, the {c} and the {d}",
        lambda s: s.row([s.a, s.b]) and s.on(s.c, s.a) and s.on(s.d, s.b),
    ),
    Task("put the ball in the bin", lambda s: s.world.rests_in("ball", "bin"), True, ("ball",)),
    Task("set the red cylinder on the big blue block", lambda s: s.on("can", "big"), True, ("can",)),
    Task("put the smallest block on the west post", lambda s: s.on("small", "west_post"), True, ("small",)),
    Task(
        "lay the plank across the posts", lambda s: s.on("plank", "west_post", "east_post"), True, ("plank",)
    ),
    Task(
        "grab the can | put it into the container", lambda s: s.world.rests_in("can", "bin"), True, ("can",)
    ),
)

IMPOSSIBLE = (
    *map(
        Task,
        (
            "pick up the blue block",
            "open the tray",
            "pick up the {a} and the {b}",
            "put the {a} on the {a}",
            "put the {a} in the {b}",
            "put the {a} at 3, 3",
            "move the {a} 2 metres to the left",
            "push the {a} 2 metres to the right",
            "put the {a} in the tray, then put the {b} at 0, 5",
            "put the {a} on the {b} and the {c} on the {b}",
            "build a 3-2-1 pyramid",
            "stack ten blocks",
            "move the gripper to 0, 0, 0.5",
            "move the gripper to 0, 0, 3",
            "put it down",
            "don't pick up the {a}",
            "throw the {a} at the wall",
        ),
    ),
    Task("put the can on the ball", mixed=True),
    Task("lay the small block across the posts", mixed=True),
    Task("turn the ball 90 degrees", mixed=True),
)


def fault_in(task, session, seed):
    """Run a task from the first layout, from `seed` on, that has room for it. Returns why it failed, or
    None."""
    for layout in itertools.count(seed, 100_000):
        session.brain.embodiment.seed = layout
        session.reset()
        world = session.rig.simulation
        if commands := (scene := Scene(world, layout)).words(task.commands):
            break
    scene.highest_m = 0.0
    for text in commands.split(" | "):
        began_s, outcome = world.time_s, session.do(text.removesuffix("??"))
        if task.passed and outcome.ok == text.endswith("??"):
            return f"seed {layout}, {text!r}: {outcome.message}"
    if task.passed is None:
        is_refused = world.time_s == began_s and not outcome.ok
        return None if is_refused else f"seed {layout}, {text!r} was not refused before any motion"
    if not task.mixed:
        scene.highest_m = max((each.position(scene.a)[2] for each in session.trace), default=0.0)
    session.rig.run(0.3)
    named = [getattr(scene, key) for key in "abcd" if f"{{{key}}}" in task.commands]
    for name in set(scene.before) - {*named, *task.moves}:
        if math.dist(scene.before[name], scene.at(name)) > 0.01:
            return f"seed {layout}, {text!r} moved {name}"
    return None if task.passed(scene) else f"seed {layout}, {text!r} did not end as asked: {outcome.message}"
