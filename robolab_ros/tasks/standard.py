"""The built-in tasks with blocks, and the list of all. Their sizes, places and tolerances are our own choice.

Each dense reward runs from -1 to 0, and rises with every part of the job: reach, grip, carry and let go.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.imports import load_users_object
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.world_file import ObjectSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.tasks.drawer import Drawer
from robolab_ros.tasks.expert import Expert
from robolab_ros.tasks.household import Insert, Pour, Upright
from robolab_ros.tasks.task import Task


class Reach(Task):
    instruction = "Hold the gripper just above the red block."
    time_limit_s = 5.0

    def objects(self) -> dict[str, ObjectSpec]:
        return {"red_block": self.block("red")}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        tool_m = now.tools["right"].position_m
        is_still = bool(before) and math.dist(tool_m, before[-1].tools["right"].position_m) <= (
            0.05 * self.cell.scale * (now.time_s - before[-1].time_s)
        )
        return is_still and math.dist(tool_m, self._target_m(now)) < 0.02 * self.cell.scale

    def reward(self, now: Snapshot) -> float:
        return self.nearness(now.tools["right"].position_m, self._target_m(now)) - 1

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        away_m = math.dist(now.tools["right"].position_m, self._target_m(now))
        moving = "moving, " * (away_m < 0.02 * self.cell.scale)
        return f"the gripper is {moving}{1000 * away_m:.0f} mm from the point above red_block"

    def demonstrate(self, expert: Expert) -> Iterator[Floats]:
        yield from expert.move(Pose(self._target_m(expert.now)))

    def _target_m(self, now: Snapshot) -> Vector3:
        x_m, y_m, _ = now.objects["red_block"].position_m
        return x_m, y_m, now.heights_m("red_block")[1] + 0.05 * self.cell.scale


class Lift(Task):
    instruction = "Lift the red block and hold it still."
    time_limit_s = 8.0

    def objects(self) -> dict[str, ObjectSpec]:
        return {"red_block": self.block("red")}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return bool(now.holders("red_block")) and _lifted(now, "red_block") > 1

    def reward(self, now: Snapshot) -> float:
        lifted = min(_lifted(now, "red_block"), 1) if now.holders("red_block") else 0
        return (self.gripped(now, "red_block") + lifted) / 2 - 1

    def demonstrate(self, expert: Expert) -> Iterator[Floats]:
        yield from expert.pick("red_block")


class PickPlace(Task):
    instruction = "Put the red block in the tray."
    base = "tray"

    def objects(self) -> dict[str, ObjectSpec]:
        return {"red_block": self.block("red"), "tray": self.tray()}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return now.is_on("red_block", self.base)

    def reward(self, now: Snapshot) -> float:
        block, (x_m, y_m, _) = now.objects["red_block"], now.objects[self.base].position_m
        spot_m = x_m, y_m, now.heights_m(self.base)[1] + block.size_m[2] / 2
        carried = self.nearness(block.position_m, spot_m)
        if carried > 0.8:
            return 0.5 * (carried - 1) - 0.1 * (not now.is_let_go("red_block"))
        return 0.4 * self.gripped(now, "red_block") + 0.5 * carried - 1

    def demonstrate(self, expert: Expert) -> Iterator[Floats]:
        yield from expert.pick("red_block")
        yield from expert.place(self.base)


class Stack(PickPlace):
    instruction = "Put the red block on the green block."
    base = "green_block"

    def objects(self) -> dict[str, ObjectSpec]:
        return {"red_block": self.block("red"), "green_block": self.block("green", left=(-0.24, -0.02))}


class Handover(Task):
    instruction = "Pass the red bar from the left gripper to the right one, in the air."
    arms = 2
    time_limit_s = 15.0

    def objects(self) -> dict[str, ObjectSpec]:
        # Long enough for two wrists side by side, and of balsa, so that a grip at one end holds it level.
        side_m = 0.5 * self.cell.arms["left"].gripper.widest_m
        size_m = (side_m, 0.28 * self.cell.scale, side_m)
        bar = {"size_m": size_m, "mass_kg": max(160 * math.prod(size_m), 0.001), "rpy_deg": (0, 0, (-20, 20))}
        return {"red_bar": self.block("red", (0.36, 0.46), (-0.74, -0.6), **bar)}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        def is_up(then: Snapshot) -> bool:
            return then.heights_m("red_bar")[0] > TABLE_HEIGHT_M + 0.02 * self.cell.scale

        if now.holders("red_bar") != ["right"] or not is_up(now):
            return False
        return any(then.holders("red_bar") == ["left"] for then in itertools.takewhile(is_up, before[::-1]))

    def reward(self, now: Snapshot) -> float:
        lifted, holders = min(_lifted(now, "red_bar"), 1), now.holders("red_bar")
        if "right" in holders and lifted > 1 / 3:
            return -0.1 * ("left" in holders)
        passed = lifted * (1 + self.gripped(now, "red_bar")) if holders == ["left"] else 0
        return 0.3 * (self.gripped(now, "red_bar", "left") + passed) - 1

    def demonstrate(self, expert: Expert) -> Iterator[Floats]:
        scale, (x_m, _, _) = self.cell.scale, self.cell.arms["left"].mount_m
        # The nearer a grip is to the middle, the less the bar's weight twists it. Two wrists need this room.
        yield from expert.pick("red_bar", "left", (0, 0.08 * scale, 0))
        bar = expert.now.pose("red_bar")
        middle_m = (x_m - 0.36 * scale, 0.0, bar.position_m[2])
        yield from expert.carry(Pose(middle_m, bar.orientation), "left")
        yield from expert.grasp("red_bar", "right", (0, -0.09 * scale, 0))
        yield from expert.release("left")


def _lifted(now: Snapshot, name: str) -> float:
    """Its height above the table, as a share of 6 cm × the robot's scale."""
    return max(now.heights_m(name)[0] - TABLE_HEIGHT_M, 0) / (0.06 * now.cell.scale)


TASKS: dict[str, type[Task]] = {
    task.name: task for task in (Reach, Lift, PickPlace, Stack, Handover, Upright, Pour, Drawer, Insert)
}
"""The built-in tasks, by name."""


def load_task(name: str) -> type[Task]:
    """One of `TASKS`, or a user's as `FILE.py:NAME` or `MODULE:NAME`. Raises InputError."""
    if ":" not in name:
        if found := [task for known, task in TASKS.items() if known.lower() == name.lower()]:
            return found[0]
        raise InputError(f"there is no task {name[:60]!r}; {suggestion(name, TASKS)} (yours: FILE.py:NAME)")
    task = load_users_object(name)
    if not (isinstance(task, type) and issubclass(task, Task)):
        raise InputError(f"{name} is not a subclass of robolab_ros.tasks.Task")
    for part in ("instruction", "objects", "is_done"):
        if getattr(task, part, None) is getattr(Task, part, None):
            raise InputError(f"{name} has no `{part}`")
    return task
