"""Where a world's objects start: rejection sampling, which depends on nothing but the world and the seed."""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.scene import Quaternion
from robolab_ros.models.shapes import Origin
from robolab_ros.physics.engine.frames import from_euler
from robolab_ros.physics.things import Thing

Layout = dict[str, tuple[Vector3, Quaternion]]

_TRIES, _FRESH_STARTS = 60, 40
_BASE_HALF_M = 0.1
_TOUCHING_M = 1e-4
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
# The directions in which a gap is looked for, 7.5° apart around the table, and up.
_AROUND = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.linspace(0, math.pi, 24, endpoint=False)])
_AXES = np.vstack([_AROUND, (0.0, 0.0, 1.0)])


def draw_layout(things: Mapping[str, Thing], cell: Cell, spacing_m: float, seed: int) -> Layout:
    """Objects with one pose stand first. Each other is drawn until it is clear. Raises InputError."""
    rng = np.random.default_rng(seed)
    gaps_m = np.append(np.full(len(_AROUND), spacing_m), -_TOUCHING_M)
    base_m = _CORNERS * 2 * _BASE_HALF_M * cell.scale * (1, 1, 3)
    standing = [_shadows((base_m + arm.mount_m)[None]) for arm in cell.arms.values()]
    layout: Layout = {}
    for name, thing in things.items():
        if not thing.spec.is_drawn:
            layout[name], shadows = _draw(thing, rng)
            standing.append(shadows)
            if _is_off_table(thing, layout[name][0], cell):
                raise InputError(f"{name} has no z and is not over the table, {_table_text(cell)}")
    for _ in range(_FRESH_STARTS):
        taken = np.concatenate(standing)
        for name in (name for name, thing in things.items() if thing.spec.is_drawn):
            for _ in range(_TRIES):
                layout[name], shadows = _draw(things[name], rng)
                apart_m = np.maximum(shadows[:, None, 0] - taken[:, 1], taken[:, 0] - shadows[:, None, 1])
                is_clear = (apart_m >= gaps_m).any(axis=2).all()
                if is_clear and not _is_off_table(things[name], layout[name][0], cell):
                    taken = np.concatenate([taken, shadows])
                    break
            else:
                break
        else:
            return {name: layout[name] for name in things}
    raise InputError(
        f"with seed {seed} there is no room for {name}, {spacing_m:g} m from the other objects and the arms' "
        f"bases and over the table, {_table_text(cell)}. Widen its range, or lower spacing_m"
    )


def _draw(thing: Thing, rng: np.random.Generator) -> tuple[tuple[Vector3, Quaternion], Floats]:
    def pick(value: float | tuple[float, float]) -> float:
        return float(rng.uniform(*value)) if isinstance(value, tuple) else value

    roll, pitch, yaw = (math.radians(pick(value)) for value in thing.spec.rpy_deg)
    rotation = Origin(rpy_rad=(roll, pitch, yaw)).rotation()
    corners_m = np.array([_CORNERS * part.size_m + part.position_m for part in thing.parts]) @ rotation.T
    orientation = from_euler((roll, pitch, yaw))
    at_m = [*map(pick, thing.spec.position_m), TABLE_HEIGHT_M + thing.reach_m(orientation, -1)][:3]
    return ((at_m[0], at_m[1], at_m[2]), orientation), _shadows(corners_m + at_m)


def _shadows(corners_m: Floats) -> Floats:
    """[box, low or high, axis]: two boxes are apart if their shadows on any one axis are."""
    along_m = corners_m @ _AXES.T
    return np.stack([along_m.min(axis=1), along_m.max(axis=1)], axis=1)


def _is_off_table(thing: Thing, position_m: Vector3, cell: Cell) -> bool:
    outside = (2 * np.abs(position_m[:2]) > cell.table_size_m).any()
    return bool(outside) and len(thing.spec.position_m) == 2


def _table_text(cell: Cell) -> str:
    return "where x is within ±{:.2f} m and y within ±{:.2f} m".format(*np.divide(cell.table_size_m, 2))
