"""Where a world's objects start: rejection sampling, which depends on nothing but the world and the seed."""

import functools
import math
import sys
from collections.abc import Mapping

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.scene import Quaternion
from robolab_ros.models.shapes import Origin
from robolab_ros.models.world_file import HEIGHTS
from robolab_ros.physics.engine.frames import compose, from_euler
from robolab_ros.physics.hulls import box_corners
from robolab_ros.physics.things import Thing

Layout = dict[str, tuple[Vector3, Quaternion]]

_TRIES, _FRESH_STARTS = 60, 40
_BASE_HALF_M = 0.1
_TOUCHING_M = 1e-4
_CORNERS = box_corners((1.0, 1.0, 1.0))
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
    free = {name: thing for name, thing in things.items() if not thing.spec.relative_to}
    for name, thing in free.items():
        if not thing.spec.is_drawn:
            layout[name], shadows = _draw(thing, rng)
            standing.append(shadows)
            if _is_off_table(thing, layout[name][0], cell):
                raise InputError(f"{name} has no z and is not over the table, {_table_text(cell)}")
    for _ in range(_FRESH_STARTS):
        taken = np.concatenate(standing)
        for name in (name for name, thing in free.items() if thing.spec.is_drawn):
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
            for name in (name for name in things if name not in free):
                layout[name] = _draw_within(things[name], layout[things[name].spec.relative_to], rng)
            return {name: layout[name] for name in things}
    raise InputError(
        f"with seed {seed} there is no room for {name}, {spacing_m:g} m from the other objects and the arms' "
        f"bases and over the table, {_table_text(cell)}. Widen its range, or lower spacing_m"
    )


def warn_of_floor(things: Mapping[str, Thing], cell: Cell, layout: Layout) -> None:
    """An object may be meant to lie beside the table, but more often its position is a mistake."""
    props = [
        (layout[name][0], np.abs(_boxes_m(each)).max()) for name, each in things.items() if each.spec.fixed
    ]
    for name, (at_m, _) in layout.items():
        is_propped = any(math.dist(at_m[:2], prop_m[:2]) < math.sqrt(2) * half_m for prop_m, half_m in props)
        if _is_beside(at_m, cell) and not is_propped:
            _warn(
                f"{name} starts beside the table, {_table_text(cell)}, and so lands on the floor: {HEIGHTS}"
            )


@functools.cache
def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def _draw(thing: Thing, rng: np.random.Generator) -> tuple[tuple[Vector3, Quaternion], Floats]:
    def pick(value: float | tuple[float, float]) -> float:
        return float(rng.uniform(*value)) if isinstance(value, tuple) else value

    roll, pitch, yaw = (math.radians(pick(value)) for value in thing.spec.rpy_deg)
    rotation = Origin(rpy_rad=(roll, pitch, yaw)).rotation()
    corners_m = _boxes_m(thing) @ rotation.T
    orientation = from_euler((roll, pitch, yaw))
    at_m = [*map(pick, thing.spec.position_m), TABLE_HEIGHT_M + thing.reach_m(orientation, -1)][:3]
    return ((at_m[0], at_m[1], at_m[2]), orientation), _shadows(corners_m + at_m)


def _draw_within(
    thing: Thing, frame: tuple[Vector3, Quaternion], rng: np.random.Generator
) -> tuple[Vector3, Quaternion]:
    ((x_m, y_m, z_m), turn), _ = _draw(thing, rng)
    if len(thing.spec.position_m) == 3:
        return compose(frame, (x_m, y_m, z_m), turn)
    (x_m, y_m, _), turn = compose(frame, (x_m, y_m, 0.0), turn)
    return (x_m, y_m, TABLE_HEIGHT_M + thing.reach_m(turn, -1)), turn


def _boxes_m(thing: Thing) -> Floats:
    """[box, corner, axis]. Nothing is drawn where a drawer or a door would strike it."""
    if thing.assembly:
        low_m, high_m = thing.assembly.bounds_m
        return np.array([_CORNERS * (high_m - low_m) + (low_m + high_m) / 2])
    return np.array([_CORNERS * part.size_m + part.position_m for part in thing.parts])


def _shadows(corners_m: Floats) -> Floats:
    """[box, low or high, axis]: two boxes are apart if their shadows on any one axis are."""
    along_m = corners_m @ _AXES.T
    return np.stack([along_m.min(axis=1), along_m.max(axis=1)], axis=1)


def _is_off_table(thing: Thing, position_m: Vector3, cell: Cell) -> bool:
    return _is_beside(position_m, cell) and len(thing.spec.position_m) == 2


def _is_beside(position_m: Vector3, cell: Cell) -> bool:
    return bool((2 * np.abs(position_m[:2]) > cell.table_size_m).any())


def _table_text(cell: Cell) -> str:
    return "where x is within ±{:.2f} m and y within ±{:.2f} m".format(*np.divide(cell.table_size_m, 2))
