"""Grades the kinematics lab."""

import math
from collections.abc import Sequence

from robolab_ros.models import ObjectSpec
from robolab_ros.tasks import Snapshot, Task

TOLERANCE_M, ABOVE_M = 0.002, 0.04


class Kinematics(Task):
    instruction = "Hold the tool 4 cm above the middle of the red block, within 2 mm."
    robot = "so101"
    goal_kinds = ("trajectory",)

    def objects(self) -> dict[str, ObjectSpec]:
        return {"red_block": self.block("red", ahead=(0.3, 0.5), left=(-0.3, 0.3))}

    def brief(self, start: Snapshot) -> dict[str, Sequence[float]]:
        x_m, y_m, z_m = start.objects["red_block"].position_m
        return {"target_m": (x_m, y_m, z_m + ABOVE_M)}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return bool(before) and self.error_m(now, before[0]) < TOLERANCE_M

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        return (
            f"the tool is {1000 * self.error_m(now, before[0]):.0f} mm from the target, and 2 mm is allowed"
        )

    def error_m(self, now: Snapshot, start: Snapshot) -> float:
        return math.dist(now.tools["right"].position_m, self.brief(start)["target_m"])
