"""What lies under a point of the screen: a spawn tile, an object or the floor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.sandbox import SHAPES, USUAL_COLORS
from robolab_ros.models.scene import SceneObject, ShapeName
from robolab_ros.sandbox.camera import OrbitCamera, Screen

# The tiles' centres do not move with the screen's shape, so a recorded hand finds them on any screen.
_TILE_PITCH, _TILE_WIDTH, _TILE_Y, _TILE_HEIGHT = 0.1, 0.092, 0.1, 0.09
TILE_PADDING = 0.025
"""How far outside a tile a pinch still counts: 20 pixels of 800."""
# Between the sphere inside a cube and the one around it.
_RADIUS_PER_SIZE = 0.68


@dataclass(frozen=True)
class Tile:
    shape: ShapeName
    color: str
    box: tuple[float, float, float, float]
    """Left, top, width and height on the screen."""

    @property
    def centre(self) -> Screen:
        return self.box[0] + self.box[2] / 2, self.box[1] + self.box[3] / 2


def spawn_tiles(aspect: float) -> list[Tile]:
    """One for each shape, in a row at the top of the screen."""
    height, first = min(_TILE_HEIGHT, 0.13 * aspect), 0.5 - _TILE_PITCH * (len(SHAPES) - 1) / 2
    lefts = (first + place * _TILE_PITCH - _TILE_WIDTH / 2 for place in range(len(SHAPES)))
    return [
        Tile(shape, USUAL_COLORS[shape], (left, _TILE_Y - height / 2, _TILE_WIDTH, height))
        for shape, left in zip(SHAPES, lefts, strict=True)
    ]


def tile_at(screen: Screen, aspect: float, padding: float) -> Tile | None:
    tile = min(spawn_tiles(aspect), key=lambda tile: abs(tile.centre[0] - screen[0]))
    outside = np.abs(np.subtract(screen, tile.centre)) - np.array(tile.box[2:]) / 2
    return tile if outside.max() <= padding else None


def object_at(
    screen: Screen, camera: OrbitCamera, objects: Sequence[SceneObject], radius: float
) -> SceneObject | None:
    """The nearest object whose outline covers the point, or else the closest to it within `radius`."""
    if not objects:
        return None
    centres, depths_m = camera.project(np.array([item.position_m for item in objects]))
    offsets = np.where(depths_m[:, None] > 0, centres - screen, np.inf)
    offsets_m = np.linalg.norm(offsets * camera.span, axis=1) * np.maximum(depths_m, 1e-6)
    covering = offsets_m <= _RADIUS_PER_SIZE * np.array([item.size_m[0] for item in objects])
    if covering.any():
        return objects[int(np.where(covering, depths_m, np.inf).argmin())]
    apart = np.linalg.norm(offsets, axis=1)
    return objects[int(apart.argmin())] if apart.min() <= radius else None


def floor_at(screen: Screen, camera: OrbitCamera, boundary_m: float) -> Floats:
    """Where the ray meets the floor, kept inside the walls. Above the horizon, that is at the far wall."""
    ray, start_m = camera.ray(screen), camera.position_m
    x, y, _ = np.clip(start_m + ray * start_m[2] / max(-ray[2], 0.02), -boundary_m, boundary_m)
    return np.array([x, y, 0.0])
