"""The loose things on the two arms' table, where they start. Sizes and masses are our own choice."""

from dataclasses import dataclass

from robolab_ros.arrays import Vector3
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.scene import SceneObject

BAR_SIZE_M = (0.04, 0.14, 0.04)
"""Long enough for both grippers to hold at once."""
CUBE_SIZE_M = (0.045, 0.045, 0.045)
TRAY_SIZE_M = (0.2, 0.26, 0.03)
TRAY_WALL_M = 0.008

_WOOD_KG_M3 = 600.0
_RGBA = {
    "red": (0.86, 0.16, 0.14, 1.0),
    "green": (0.16, 0.66, 0.3, 1.0),
    "yellow": (0.96, 0.78, 0.12, 1.0),
    "purple": (0.52, 0.28, 0.8, 1.0),
    "white": (0.9, 0.91, 0.93, 1.0),
}


@dataclass(frozen=True)
class Prop:
    """One rigid body, made of boxes whose positions are in its own frame."""

    position_m: Vector3
    mass_kg: float
    boxes: tuple[SceneObject, ...]


def _box(name: str, color: str, size_m: Vector3, position_m: Vector3 = (0.0, 0.0, 0.0)) -> SceneObject:
    return SceneObject(name, "cube", color, _RGBA[color], size_m, position_m)


def _block(color: str, size_m: Vector3, x_m: float, y_m: float) -> Prop:
    mass_kg = _WOOD_KG_M3 * size_m[0] * size_m[1] * size_m[2]
    return Prop((x_m, y_m, TABLE_HEIGHT_M + size_m[2] / 2), mass_kg, (_box(f"{color}_block", color, size_m),))


def _tray(x_m: float, y_m: float) -> Prop:
    (depth_m, width_m, height_m), wall_m = TRAY_SIZE_M, TRAY_WALL_M
    x, y, z, rim_m = (depth_m - wall_m) / 2, (width_m - wall_m) / 2, height_m / 2, height_m - wall_m
    boxes = (
        _box("tray", "white", (depth_m, width_m, wall_m)),
        _box("tray_far_wall", "white", (wall_m, width_m, rim_m), (x, 0.0, z)),
        _box("tray_near_wall", "white", (wall_m, width_m, rim_m), (-x, 0.0, z)),
        _box("tray_left_wall", "white", (depth_m - 2 * wall_m, wall_m, rim_m), (0.0, y, z)),
        _box("tray_right_wall", "white", (depth_m - 2 * wall_m, wall_m, rim_m), (0.0, -y, z)),
    )
    return Prop((x_m, y_m, TABLE_HEIGHT_M + wall_m / 2), 0.6, boxes)


RED_BLOCK = _block("red", BAR_SIZE_M, -0.16, 0.2)
TRAY = _tray(-0.16, -0.24)
THINGS = (
    RED_BLOCK,
    _block("green", CUBE_SIZE_M, -0.02, 0.36),
    _block("yellow", CUBE_SIZE_M, -0.26, 0.38),
    _block("purple", BAR_SIZE_M, 0.06, 0.0),
    TRAY,
)
