"""Grades the joint control lab."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from robolab_ros.models import ObjectSpec
from robolab_ros.tasks import Snapshot, Task, Trace

TOLERANCE_RAD = 0.005
# The shoulder, the elbow and the wrist, which bear the weight. The others must stay where they are.
STEPPED = [1, 3, 5]


class Control(Task):
    instruction = "Take the joints to their targets by torque, quickly and with little overshoot."
    robot = "panda"
    goal_kinds = ("effort",)
    bounds: ClassVar = {"overshoot_percent": (0, 10), "settling_s": (0, 1.5)}

    def objects(self) -> dict[str, ObjectSpec]:
        return {}

    def brief(self, start: Snapshot) -> dict[str, np.ndarray]:
        target_rad, random = np.array(self.cell.arms["right"].home), np.random.default_rng(start.seed)
        target_rad[STEPPED] += random.uniform(0.1, 0.2, 3) * random.choice((-1, 1), 3)
        return {"target_rad": target_rad}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return np.abs(self.errors_rad(now)).max() < TOLERANCE_RAD

    def quantities(self, arms: Mapping[str, Trace], seen: Sequence[Snapshot]) -> dict[str, float]:
        trace = arms["right"]
        errors_rad = trace.angles - self.brief(seen[0])["target_rad"]
        has_moved = np.abs(trace.angles - trace.angles[0]).max(axis=1) > TOLERANCE_RAD / 5
        is_away = np.abs(errors_rad).max(axis=1) >= TOLERANCE_RAD
        return {
            "overshoot_percent": 100 * max(0.0, (-errors_rad[:, STEPPED] / errors_rad[0, STEPPED]).max()),
            "settling_s": trace.times_s[is_away][-1] - trace.times_s[has_moved][0],
        }

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        errors_rad = np.abs(self.errors_rad(now))
        joint = self.cell.arms["right"].joints[errors_rad.argmax()]
        return f"{joint} is {errors_rad.max():.3f} rad from its target, and {TOLERANCE_RAD} rad is allowed"

    def errors_rad(self, now: Snapshot) -> np.ndarray:
        return now.angles["right"] - self.brief(now)["target_rad"]
