"""What cheap servos make of their setpoints. They lag, their gears have play, and they give under weight."""

import math
from collections.abc import Mapping

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.robots.model import ArmModel

_LAG_S, _BACKLASH_DEG, _SAG_DEG = (0.005, 0.05), (0.0, 0.6), (0.0, 0.7)


class ImperfectServos:
    """Drawn by `rng`. The rows of `state` are g and y, for the cell's joints. For a setpoint u:

        g = clip(g, u − backlash / 2, u + backlash / 2)
        lag × dy/dt = g − sag × gravity(u) / (the most that a joint bears at home) − y

    The engine's drives then follow y. A gripper and a joint that slides only lag.
    """

    def __init__(
        self, cell: Cell, models: Mapping[Side, ArmModel], state: Floats, rng: np.random.Generator
    ) -> None:
        names, self._lag_s = list(cell.limits), rng.uniform(*_LAG_S)
        self._play, self._give = np.zeros((2, len(names)))
        self._arms = [(model, [*map(names.index, model.arm.joints)]) for model in models.values()]
        for model, columns in self._arms:
            turns, home = is_turning(model), np.array(model.arm.home)
            self._play[columns] = turns * np.radians(rng.uniform(*_BACKLASH_DEG, len(columns))) / 2
            heaviest = np.abs(turns * model.gravity(home)).max() or math.inf
            self._give[columns] = turns * math.radians(rng.uniform(*_SAG_DEG)) / heaviest
        self.state = state
        """It is replaced, and never written to."""

    def follow(self, setpoints: Floats, step_s: float) -> Floats:
        """Rows of y, for rows of u a step apart. The first of each is the present one."""
        geared, given = self.state
        weights, rows, share = np.zeros(len(given)), [given], -math.expm1(-step_s / self._lag_s)
        for model, columns in self._arms:
            weights[columns] = model.gravity(setpoints[-1, columns])
        sag = self._give * weights
        for row in setpoints[1:]:
            geared = np.minimum(np.maximum(geared, row - self._play), row + self._play)
            rows.append(rows[-1] + share * (geared - sag - rows[-1]))
        self.state = np.array([geared, rows[-1]])
        return np.array(rows)


def is_turning(model: ArmModel) -> Floats:
    """1 for each joint that turns, and 0 for one that slides."""
    spins: Floats = np.linalg.norm(model.jacobian(np.array(model.arm.home))[2][3:], axis=0) > 0.5
    return spins * 1.0
