"""The arms at every step of physics, for quantities that a glance now and then would miss, such as a peak."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import Side


@dataclass(frozen=True, eq=False)
class Trace:
    """One arm, with a row for each step."""

    times_s: Floats
    angles: Floats
    speeds: Floats
    efforts: Floats
    tool_m: Floats
    """The tool frame's position in `world`."""
    wrenches: Floats
    """As `World.wrench` gives them."""


def traces(cell: Cell, rows: Sequence[Floats], until_s: float) -> Mapping[Side, Trace]:
    """From rows that hold the time, and then each arm's columns in the order of a Trace."""
    counts = [count for arm in cell.arms.values() for count in (*[len(arm.joints)] * 3, 3, 6)]
    table = np.reshape(rows, (-1, 1 + sum(counts)))
    times_s, *columns = np.hsplit(table[table[:, 0] <= until_s + 1e-9], np.cumsum([1, *counts[:-1]]))
    return {side: Trace(times_s[:, 0], *columns[5 * at : 5 * at + 5]) for at, side in enumerate(cell.arms)}
