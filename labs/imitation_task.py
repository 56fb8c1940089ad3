"""Grades the imitation lab. Its expert makes the demonstrations."""

from collections.abc import Sequence

import numpy as np

from robolab_ros.models import ObjectSpec
from robolab_ros.tasks import TASKS, Features, Snapshot


class Imitation(TASKS["Lift"]):
    robot = "so101"
    goal_kinds = ("trajectory",)

    def objects(self) -> dict[str, ObjectSpec]:
        return {"red_block": self.block("red", left=(-0.15, 0.15), rpy_deg=(0, 0, (-20, 20)))}

    def brief(self, start: Snapshot) -> dict[str, Sequence[float] | np.ndarray]:
        """What the first frame of a demonstration also has."""
        return {"environment_state": Features(self).observe(start)["observation.environment_state"]}
