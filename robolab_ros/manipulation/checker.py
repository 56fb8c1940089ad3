"""Collision checks for a planner of one's own."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.manipulation.bodies import measured_objects
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.obstacles import Surroundings, left_behind
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose
from robolab_ros.robots.model import MARGIN_M, ArmModel

_TOUCHING_M = 1e-4
_FINEST_STEP_M = 0.001


class CollisionChecker:
    """One arm among the real shapes of objects that stay where they are.

    The fingers are at `opening`, or else fill their whole travel. `held` is an object's name and the tool's
    present pose: that object goes with the tool, and so does what is in it. `other` is the other arm's model
    and angles.
    """

    def __init__(
        self,
        model: ArmModel,
        objects: Iterable[SceneObject],
        opening: float | None = None,
        held: tuple[str, Pose] | None = None,
        other: tuple[ArmModel, Floats] | None = None,
    ) -> None:
        bodies = measured_objects({item.name: item for item in objects}, set(), {})
        if held and held[0] not in bodies:
            raise RefusedError(f"there is no object {held[0][:60]!r}; {suggestion(held[0], bodies)}")
        if opening is not None and not 0 <= opening <= 1:
            raise RefusedError(f"a gripper's opening is from 0 (closed) to 1 (open), not {opening}")
        self.model = model
        """The arm's kinematics and limits."""
        load, others = Load.of(bodies[held[0]], held[1]) if held else None, [other] if other else []
        self._around = Surroundings(model, left_behind(bodies.values(), load), opening, load, others)
        self._other = other[1] if other else None

    @classmethod
    def of(cls, now: Snapshot, models: Mapping[Side, ArmModel], side: Side) -> Self:
        """With the fingers, what they hold and the other arm as they were measured."""
        if side not in models:
            raise RefusedError(f"there is no {side} arm: the only arm is `right`")
        held = (name, now.tools[side]) if (name := now.held[side]) else None
        other = next(((models[each], now.angles[each]) for each in models if each != side), None)
        return cls(models[side], now.objects.values(), min(max(now.openings[side], 0.0), 1.0), held, other)

    def is_clear(self, rows: Floats, margin_m: float = MARGIN_M) -> Bools:
        """For each row of angles, whether the arm is `margin_m` from the objects, the table and the arms."""
        if not 0 <= margin_m < math.inf:
            raise InputError(f"a margin is 0 m or more, not {margin_m}")
        rows, margin_m = np.atleast_2d(rows), max(margin_m, _TOUCHING_M)
        clear = self.model.is_clear(rows, self._other, margin_m)
        gaps_m = self._around.all_gaps_m(rows, margin_m).min(axis=1, initial=margin_m)
        return np.asarray(clear & (gaps_m >= margin_m))

    def is_path_clear(self, rows: Floats, margin_m: float = MARGIN_M) -> bool:
        """Whether it is clear at each row, and along the straight lines through joint space between them."""
        rows = np.atleast_2d(rows)
        if not self.is_clear(rows, margin_m).all():
            return False
        for start, end in itertools.pairwise(rows):
            # No point of the arm moves by more than the margin from one check to the next.
            steps = math.ceil(np.abs(end - start) @ self.model.levers_m / max(margin_m, _FINEST_STEP_M))
            if not self.is_clear(np.linspace(start, end, steps + 1), margin_m).all():
                return False
        return True
