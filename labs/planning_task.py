"""Grades the planning lab."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from robolab_ros.models import ObjectSpec
from robolab_ros.motion import Pose
from robolab_ros.robots import arm_models
from robolab_ros.tasks import Snapshot, Task, Trace

TOLERANCE_RAD = 0.01


class Planning(Task):
    instruction = "Take the arm to its goal behind the wall, and touch nothing on the way."
    robot = "panda"
    goal_kinds = ("trajectory",)
    time_limit_s = 30.0
    bounds: ClassVar = {"touches": (0, 0), "tool_path_m": (0, 2.0)}

    def objects(self) -> dict[str, ObjectSpec]:
        def box(color: str, size_m: tuple, x_m: tuple, y_m: tuple) -> ObjectSpec:
            return ObjectSpec(shape="box", color=color, size_m=size_m, position_m=(x_m, y_m), fixed=True)

        return {
            "wall": box("blue", (0.3, 0.02, 0.32), (-0.2, -0.12), (0.17, 0.2)),
            "post": box("blue", (0.04, 0.04, 0.5), (-0.3, -0.1), (-0.25, -0.18)),
            "mat": box("green", (0.06, 0.06, 0.002), (-0.1, 0.0), (0.43, 0.47)),
        }

    def brief(self, start: Snapshot) -> dict[str, np.ndarray]:
        """The gripper points down, 8 cm above the mat."""
        model, (x_m, y_m, z_m) = arm_models(self.cell)["right"], start.objects["mat"].position_m
        pose, home = Pose((x_m, y_m, z_m + 0.08)), np.array(self.cell.arms["right"].home)
        rows = model.inverse(pose, home)
        rows = rows[model.pose_errors_m(rows, pose) < 0.001]
        self.goal_rad = rows[np.linalg.norm(rows - home, axis=1).argmin()]
        return {"goal_rad": self.goal_rad}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        if not before:
            self.brief(now)
        return np.abs(now.angles["right"] - self.goal_rad).max() < TOLERANCE_RAD

    def quantities(self, arms: Mapping[str, Trace], seen: Sequence[Snapshot]) -> dict[str, float]:
        trace = arms["right"]
        # The wrist's sensor feels the briefest touch of the hand, and a snapshot shows the other links'.
        touches = trace.wrenches.any(axis=1).sum() + sum(bool(then.collisions) for then in seen)
        return {
            "touches": touches,
            "tool_path_m": np.linalg.norm(np.diff(trace.tool_m, axis=0), axis=1).sum(),
        }

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        return f"a joint is still {np.abs(now.angles['right'] - self.goal_rad).max():.2f} rad from the goal"
