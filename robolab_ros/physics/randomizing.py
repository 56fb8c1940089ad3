"""What a seed draws besides the layout: the ranges of a world's file, and with `randomize` the usual ones.

Each thing has a generator of its own, so what is drawn for one does not depend on which others there are.
The usual ranges are our own choice.
"""

import colorsys
import zlib
from collections.abc import Collection, Mapping
from typing import Any, TypeVar, get_args

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.household import fitted
from robolab_ros.models.ranges import Ranged
from robolab_ros.models.scenery import COLORS, GroundSpec, LightSpec, Paint, TextureName
from robolab_ros.models.world_file import SCENERY, CameraSpec, ObjectSpec, WorldSpec
from robolab_ros.physics.servos import is_turning
from robolab_ros.robots.model import ArmModel

_Ranged = TypeVar("_Ranged", bound=Ranged)

_SIZE, _MASS, _FRICTION = (0.88, 1.12), (0.6, 1.6), (0.75, 1.3)
_SCALES = 9
_SOLIDS = ("box", "cylinder", "sphere")
_HUE, _SHADE, _SHADES_TRIED = 0.02, (0.75, 1.15), 8
# A camera's shift is a share of how far it looks.
_SHIFT, _TURN_RAD, _ZOOM = 0.04, 0.035, (0.94, 1.06)
_COLOR_NOISE, _DEPTH_NOISE_M, _BLUR, _VIGNETTE = 0.015, 0.004, 0.004, 0.4
_START_RAD, _START_ROOM_M = 0.25, 0.005
_LIGHT = {
    "azimuth_deg": (-180, 180),
    "elevation_deg": (30, 88),
    "brightness": (0.05, 0.5),
    "ambient": (0.45, 0.85),
    "warmth": (-0.6, 0.8),
}
_GROUNDS = get_args(TextureName)
_GRAINS = (None, "plain", "wood", "cloth", "stone")


def generator(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def draw_objects(
    spec: WorldSpec, cell: Cell, seed: int, masses_kg: Mapping[str, float] | None = None
) -> WorldSpec:
    """With their usual `masses_kg`, whatever has no range is randomised. Only the poses stay ranges."""
    objects = {}
    for name, given in spec.objects.items():
        objects[name] = given.drawn(rng := generator(seed, f"objects/{name}"))
        if ends := dict(given.ranges).get("scale"):
            # Each size of a mesh is kept in the cache, so there are only a few.
            scale = rng.choice(np.linspace(ends[0], ends[1], _SCALES))
            objects[name] = objects[name].model_copy(update={"scale": float(scale)})
    world = fitted(spec.model_copy(update={"objects": objects}), cell)
    if masses_kg is None:
        return world
    for name, each in world.objects.items():
        rng = generator(seed, f"randomized/{name}")
        changes = _varied(each, masses_kg[name], rng) | _resized(name, world, rng)
        objects[name] = _changed(each, spec.objects[name], changes)
    return world.model_copy(update={"objects": objects})


def draw_scenery(spec: WorldSpec, seed: int, randomize: bool, taken: Collection[str] = ()) -> WorldSpec:
    """Its cameras, light, table, floor and arm. `randomize` makes up those that it leaves out.

    `taken` are the colours that such an arm may not have.
    """
    cameras, usual = {}, dict[str, Any]()
    for name, given in spec.cameras.items():
        cameras[name] = given.drawn(rng := generator(seed, f"cameras/{name}"))
        if randomize:
            cameras[name] = _changed(cameras[name], given, _knocked(cameras[name], rng))
    objects = dict(spec.objects)
    if randomize:
        rng = generator(seed, "scenery")
        usual = {"light": LightSpec.model_validate(_LIGHT), "table": _ground(rng), "floor": _ground(rng)}
        if free := [word for word in COLORS if word not in taken]:
            usual["arm"] = _shaded(Paint(color=free[rng.integers(len(free))]), rng)
        for name, each in objects.items():
            grain = _GRAINS[generator(seed, f"textures/{name}").integers(len(_GRAINS))]
            objects[name] = each.model_copy(update={"texture": each.texture or grain})
    parts = {key: getattr(spec, key) or usual.get(key) for key in SCENERY}
    drawn = {key: part and part.drawn(generator(seed, key)) for key, part in parts.items()}
    return spec.model_copy(update=drawn | {"cameras": cameras, "objects": objects})


def draw_start(models: Mapping[Side, ArmModel], rng: np.random.Generator, spread: float) -> dict[str, float]:
    """Joints near home, at a share `spread` of the usual distance. An arm that would touch stays home."""
    at = {side: np.array(model.arm.home) for side, model in models.items()}
    for side, model in models.items():
        away = spread * is_turning(model) * rng.uniform(-_START_RAD, _START_RAD, len(at[side]))
        way = np.linspace(at[side], np.clip(at[side] + away, model.lower, model.upper), 4)
        other = next((angles for each, angles in at.items() if each != side), None)
        if not model.obstacle(way, other, _START_ROOM_M * model.scale, leaving=True):
            at[side] = way[-1]
    return {
        name: angle
        for side, model in models.items()
        for name, angle in zip(model.arm.joints, at[side].tolist(), strict=True)
    }


def _changed(drawn: _Ranged, given: _Ranged, changes: Mapping[str, Any]) -> _Ranged:
    """A range of the user's goes before the usual one."""
    return drawn.model_copy(update={key: changes[key] for key in changes.keys() - dict(given.ranges).keys()})


def _varied(spec: ObjectSpec, mass_kg: float, rng: np.random.Generator) -> dict[str, Any]:
    changes: dict[str, Any] = {"friction": min(spec.friction * rng.uniform(*_FRICTION), 10.0)}
    if mass_kg:
        changes["mass_kg"] = min(max(mass_kg * rng.uniform(*_MASS), 0.001), 1000.0)
    # A file that was given no colour keeps its own materials.
    if spec.shape in (*_SOLIDS, "container") or spec.has_color:
        changes["color"] = _shaded(spec, rng).color
    return changes


def _resized(name: str, world: WorldSpec, rng: np.random.Generator) -> dict[str, Any]:
    """Only a plain solid that the seed puts down, since nothing was measured against that one's size."""
    spec, others = world.objects[name], [each for key, each in world.objects.items() if key != name]
    is_piled = any(len(each.position_m) == 3 or each.relative_to for each in world.objects.values())
    if spec.shape not in _SOLIDS or spec.fixed or not spec.is_drawn or is_piled:
        return {}
    # It may have to fit into one of the others, and then it must not grow.
    widest_m = max(spec.size_m or (2 * (spec.radius_m or 0),))
    has_room = all(
        each.shape in _SOLIDS or (each.size_m and min(each.size_m[:2]) - 2 * each.wall_m > 1.5 * widest_m)
        for each in others
    )
    by = rng.uniform(_SIZE[0], _SIZE[1] if has_room else 1.0)
    sizes = {key: getattr(spec, key) for key in ("radius_m", "height_m")}
    changes: dict[str, Any] = {key: max(by * size, 0.001) for key, size in sizes.items() if size}
    return changes | ({"size_m": tuple(max(by * side, 0.001) for side in spec.size_m)} if spec.size_m else {})


def _shaded(paint: Paint, rng: np.random.Generator) -> Paint:
    """Another shade that goes by the same word, so that an instruction stays true."""
    *rgb, alpha = paint.rgba
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    for _ in range(_SHADES_TRIED):
        shade = np.minimum((saturation, value) * rng.uniform(*_SHADE, 2), 1).tolist()
        other = Paint(color=(*colorsys.hsv_to_rgb((hue + rng.uniform(-_HUE, _HUE)) % 1, *shade), alpha))
        if other.color_word == paint.color_word:
            return other
    return paint


def _ground(rng: np.random.Generator) -> GroundSpec:
    """Wood in its own hues, and anything else in a dull colour, against which objects still show."""
    texture = _GROUNDS[rng.integers(len(_GROUNDS))]
    low, high = ((0.06, 0.2, 0.4), (0.11, 0.55, 0.95)) if texture == "wood" else ((0, 0, 0.25), (1, 0.25, 1))
    color = colorsys.hsv_to_rgb(*rng.uniform(low, high).tolist())
    return GroundSpec.model_validate({"color": color, "texture": texture, "repeat_m": (0.25, 1.2)})


def _knocked(camera: CameraSpec, rng: np.random.Generator) -> dict[str, Any]:
    """As if it had been set up again by hand."""

    def moved(point: tuple[float, ...], most: float) -> tuple[float, ...]:
        shift: Floats = rng.uniform(-most, most, 3)
        return tuple((point + shift).tolist())

    distance_m = float(np.linalg.norm(np.subtract(camera.look_at_m, camera.position_m)))
    return {
        "position_m": moved(camera.position_m, _SHIFT * distance_m),
        "look_at_m": moved(camera.look_at_m, _TURN_RAD * distance_m),
        "up": moved(tuple(-camera.axes[:, 1]), _TURN_RAD),
        "fov_deg": camera.fov_deg * rng.uniform(*_ZOOM),
        "color_noise": camera.color_noise or rng.uniform(0, _COLOR_NOISE),
        "depth_noise_m": camera.depth_noise_m or rng.uniform(0, _DEPTH_NOISE_M),
        "blur_px": camera.blur_px or rng.uniform(0, _BLUR * camera.height),
        "vignette": camera.vignette or rng.uniform(0, _VIGNETTE),
        "depth_holes": True,
    }
