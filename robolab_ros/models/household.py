"""The household set, sized to a cell's arms. The shapes and sizes are our own choice.

Each thing is written as convex pieces, so physics keeps its hollows exactly. Profiles are in millimetres for
the built-in arm, as (radius, height) from the foot up.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import FINGER_TRAVEL_M, TABLE_HEIGHT_M
from robolab_ros.models.scenery import COLORS
from robolab_ros.models.shapes import ALONG_X, ALONG_Y, Box, Cylinder, Material, Origin, Part
from robolab_ros.models.urdf import Joint, Limit, Link, Robot
from robolab_ros.models.world_file import ObjectSpec, WorldSpec

CLEARANCE_M = 0.001
"""The hole is this much wider than the peg, at any scale."""

_MM = 0.001
_PEG_RADIUS_MM = 12.0
_SMOOTH_SIDES = 64
# A corner of a profile is drawn rounded, and no further than this from where it collides.
_ROUNDING_MM = 0.3
# PyBullet rounds each piece's edges, so on the inside a stave laps into its neighbours.
_LAP_MM = 1.5
_COLOR_AND_KG = {
    "mug": ("blue", 0.15),
    "cup": ("yellow", 0.06),
    "bowl": ("cyan", 0.18),
    "plate": ("white", 0.22),
    "bottle": ("green", 0.12),
    "fork": ("grey", 0.04),
    "knife": ("grey", 0.05),
    "spoon": ("grey", 0.04),
    "peg": ("orange", 0.05),
    "hole": ("white", 0.6),
    "chest": ("", 3.0),
}
_Profile = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Utensil:
    pieces: tuple[Floats, ...]
    """The corners of each convex piece."""
    triangles: Floats
    """How it looks: [triangle, corner, axis], anticlockwise from outside."""

    def __add__(self, other: "Utensil") -> "Utensil":
        return Utensil(self.pieces + other.pieces, np.vstack([self.triangles, other.triangles]))

    def moved(self, scale: float | Vector3, shift: Vector3 = (0.0, 0.0, 0.0)) -> "Utensil":
        return Utensil(tuple(piece * scale + shift for piece in self.pieces), self.triangles * scale + shift)


def household_scale(cell: Cell) -> float:
    """The size of things that these grippers can hold and that fit within the arms' reach."""
    widest_m = min(arm.gripper.widest_m for arm in cell.arms.values())
    return round(min(widest_m / (2 * FINGER_TRAVEL_M), 1.1 * cell.scale * cell.area.share), 2)


def fitted(world: WorldSpec, cell: Cell) -> WorldSpec:
    """With each household thing's colour and mass filled in, and `fit_to_robot` carried out."""
    scale, objects = household_scale(cell), {}
    for name, spec in world.objects.items():
        spec = _resized(spec, cell) if world.fit_to_robot else spec
        if spec.is_household:
            color, mass_kg = _COLOR_AND_KG[spec.shape]
            # Not by the cube: a thing of a gram or two would sink into the fingers.
            usual = {"mass_kg": spec.mass_kg or max(mass_kg * (scale * spec.scale) ** 2, 0.001)}
            spec = spec.model_copy(update=usual | ({"color": color} if color and not spec.has_color else {}))
        objects[name] = spec
    spacing_m = world.spacing_m * (scale if world.fit_to_robot else 1)
    return world.model_copy(update={"objects": objects, "spacing_m": spacing_m, "fit_to_robot": False})


@lru_cache(maxsize=64)
def utensil(shape: str, scale: float) -> Utensil:
    """Any of the set but the chest, in metres."""
    return (_hole(CLEARANCE_M / _MM / scale) if shape == "hole" else _MAKERS[shape]()).moved(scale * _MM)


def chest() -> Robot:
    """For the built-in arm. Its drawer opens along x, and is low, so that a hand has room above it."""
    wood, pine = Material("wood", (*COLORS["brown"], 1.0)), Material("pine", (0.68, 0.48, 0.28, 1.0))

    def board(x: tuple[int, int], y: tuple[int, int], z: tuple[int, int], paint: Material) -> Part:
        size_m, middle_m = _MM * np.ptp([x, y, z], axis=1), _MM * np.mean([x, y, z], axis=1)
        return Part(Box(tuple(size_m)), Origin(tuple(middle_m)), paint, 0.4 if paint is wood else 0.03, True)

    def rod(length_mm: float, x_mm: float, y_mm: float, along: Vector3) -> Part:
        origin = Origin((x_mm * _MM, y_mm * _MM, 50 * _MM), along)
        return Part(Cylinder(6 * _MM, length_mm * _MM), origin, pine, 0.005, True)

    case = (
        *(board((-80, 80), (-90, 90), z, wood) for z in ((0, 12), (70, 80))),
        *(board((-80, 80), y, (12, 70), wood) for y in ((-90, -82), (82, 90))),
        board((-80, -72), (-82, 82), (12, 70), wood),
    )
    drawer = (
        board((-68, 81), (-79, 79), (14, 20), pine),
        *(board((-68, 81), y, (20, 56), pine) for y in ((-79, -73), (73, 79))),
        board((-68, -62), (-73, 73), (20, 56), pine),
        board((81, 89), (-86, 86), (8, 74), pine),
        rod(112, 129, 0, ALONG_Y),
        *(rod(40, 109, y_mm, ALONG_X) for y_mm in (-48, 48)),
    )
    travel = Limit(0.0, 0.125, 0.0, 0.0)
    slide = Joint("drawer", "prismatic", "case", "drawer", Origin(), (1.0, 0.0, 0.0), travel, 2.0, 1.0)
    return Robot("chest", (Link("case", case), Link("drawer", drawer)), (slide,))


def _resized(spec: ObjectSpec, cell: Cell) -> ObjectSpec:
    scale = household_scale(cell)

    def each(value: object, change: Callable[[float], float]) -> object:
        return tuple(map(change, value)) if isinstance(value, tuple) else change(float(value))  # type: ignore[arg-type]

    places: list[Callable[[float], float]] = [
        lambda x_m: cell.place_m(x_m, 0.0)[0],
        lambda y_m: cell.place_m(0.0, y_m)[1],
        lambda z_m: TABLE_HEIGHT_M + scale * (z_m - TABLE_HEIGHT_M),
    ]
    if spec.relative_to:
        places = [lambda offset_m: scale * offset_m] * 3
    changes: dict[str, object] = {"position_m": tuple(map(each, spec.position_m, places))}
    for key in () if spec.is_household else spec.sizes:
        changes[key] = each(getattr(spec, key), lambda size: scale * size)
    if spec.mass_kg:
        changes["mass_kg"] = each(spec.mass_kg, lambda mass_kg: max(scale**2 * mass_kg, 0.001))
    return spec.model_copy(update=changes)


def _mug() -> Utensil:
    turns = np.linspace(-math.pi / 2, math.pi / 2, 13)
    around = np.linspace(0, math.tau, 12, endpoint=False)
    thickness, width = 3.5 * np.cos(around), 6 * np.sin(around)
    rings = np.array(
        [
            np.column_stack([31 + (25 + thickness) * math.cos(a), width, 41 + (23 + thickness) * math.sin(a)])
            for a in turns
        ]
    )
    handle = Utensil(tuple(rings[at : at + 3].reshape(-1, 3) for at in range(0, 12, 2)), _skin(rings))
    return _vessel([(33, 0), (33, 78)], [(29, 5), (29, 78)], 16) + handle


def _hole(clearance_mm: float) -> Utensil:
    sides = 24
    # The walls are flat, and each is this far from the axis at its middle.
    radius = (_PEG_RADIUS_MM + clearance_mm / 2) / math.cos(math.pi / sides)
    return _vessel([(35, 0), (35, 40)], [(radius, 6), (radius, 40)], sides)


def _fork() -> Utensil:
    tines = (_strip((44, 2.2, 5), (80, 1.5, 4)).moved(1.0, (0, y, 0)) for y in (-9.3, -3.1, 3.1, 9.3))
    return sum(tines, _handle() + _strip((15, 5, 7), (32, 11.5, 5), (46, 11.5, 5)))


def _knife() -> Utensil:
    return _handle() + _strip((15, 5, 7), (25, 9, 4), (62, 9, 4), (75, 6, 4), (80, 2, 4))


def _spoon() -> Utensil:
    dish = _vessel([(9, 0), (17, 9)], [(6, 3), (14, 9)], 12).moved((1.5, 1.0, 1.0), (54.5, 0, 0))
    return _handle() + _strip((15, 5, 8), (35, 4, 7)) + dish


def _handle() -> Utensil:
    return _strip((-80, 4, 7), (-74, 8, 9), (17, 5, 9))


def _strip(*stations: Vector3) -> Utensil:
    """Convex, and flat on the table. Each station is x, half its width there, and its thickness."""
    section = np.array(
        [(1, 0.25), (1, 0.75), (0.7, 1), (-0.7, 1), (-1, 0.75), (-1, 0.25), (-0.7, 0), (0.7, 0)]
    )
    rings = np.array([np.insert(section * (half, thick), 0, x, axis=1) for x, half, thick in stations])
    return Utensil((np.vstack(list(rings)),), _skin(rings))


def _vessel(outside: _Profile, inside: _Profile, sides: int) -> Utensil:
    """A foot, and a ring of staves between each two points of the profiles."""
    foot = [outside[0], (np.interp(inside[0][1], *np.transpose(outside)[::-1]).item(), inside[0][1])]
    pieces = [np.vstack(list(_turned(foot, sides)))]
    # The staves start on the foot. On the table, their many contacts would slow the engines down.
    walls = itertools.pairwise([foot[1], *outside[1:]]), itertools.pairwise(inside)
    for outer, inner in zip(*walls, strict=True):
        rings = _turned([*outer, *inner], sides)
        for side in range(sides):
            stave = rings[:, [side - 1, side]]
            across = stave[2:] - stave[2:, ::-1]
            stave[2:] += _LAP_MM * across / np.linalg.norm(across, axis=2, keepdims=True)
            pieces.append(stave.reshape(-1, 3))
    return Utensil(tuple(pieces), _smooth([*outside, *inside[::-1]]))


def _solid(*profiles: _Profile) -> Utensil:
    """Convex pieces, each on top of the last."""
    pieces = tuple(np.vstack(list(_turned(profile, 32))) for profile in profiles)
    return Utensil(pieces, _smooth(list(dict.fromkeys(itertools.chain(*profiles)))))


def _turned(profile: _Profile | Floats, sides: int) -> Floats:
    """[point of the profile, side, axis]"""
    turns = np.linspace(0, math.tau, sides, endpoint=False)
    return np.array(
        [np.column_stack([r * np.cos(turns), r * np.sin(turns), z + 0 * turns]) for r, z in profile]
    )


def _smooth(profile: _Profile) -> Floats:
    """The surface of revolution, with a quadratic Bézier curve in place of each corner."""
    points, curve = np.array([(0, profile[0][1]), *profile, (0, profile[-1][1])], float), []
    along = np.linspace(0, 1, 4)[:, None]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        legs = np.array([before - corner, after - corner])
        lengths = np.linalg.norm(legs, axis=1, keepdims=True)
        cut = min(4 * _ROUNDING_MM / np.linalg.norm((legs / lengths).sum(axis=0)), 0.4 * lengths.min())
        back, ahead = cut * legs / lengths
        curve += list(corner + (1 - along) ** 2 * back + along**2 * ahead)
    return _skin(_turned(np.array(curve), _SMOOTH_SIDES))


def _skin(rings: Floats) -> Floats:
    """Triangles from each ring to the next, and across the first and the last."""
    first, last = (np.broadcast_to(ring.mean(axis=0), ring.shape)[None] for ring in (rings[0], rings[-1]))
    here = np.vstack([first, rings, last])
    beside = np.roll(here, -1, axis=1)
    lower = np.stack([here[:-1], beside[:-1], beside[1:]], axis=2)[1:]
    upper = np.stack([here[:-1], beside[1:], here[1:]], axis=2)[:-1]
    return np.vstack([lower, upper]).reshape(-1, 3, 3)


_MAKERS: dict[str, Callable[[], Utensil]] = {
    "mug": _mug,
    "cup": lambda: _vessel([(26, 0), (30, 80)], [(22.7, 5), (26.5, 80)], 16),
    "bowl": lambda: _vessel([(38, 0), (61, 22), (70, 55)], [(37, 5), (57.3, 24), (65.8, 55)], 20),
    "plate": lambda: _vessel([(60, 0), (85, 14)], [(58, 5), (82.5, 18)], 20),
    "bottle": lambda: _solid([(26, 0), (26, 100), (22, 113), (11, 128)], [(11, 128), (11, 160)]),
    "fork": _fork,
    "knife": _knife,
    "spoon": _spoon,
    "peg": lambda: _solid([(10.5, 0), (_PEG_RADIUS_MM, 1.5), (_PEG_RADIUS_MM, 78.5), (10.5, 80)]),
}
