"""Four blocks and a tray, sized and placed for a cell's arms. The sizes and places are our own choice.

Lengths are for the built-in arms, and the cell scales them to its own. Every block is within 0.3 to 0.62
of the reach of an arm that reaches the tray too: there most arms can point straight down.
"""

from typing import Any

from robolab_ros.models import tabletop
from robolab_ros.models.cell import Cell
from robolab_ros.models.world_file import ObjectSpec, WorldSpec

_BLOCKS = ("red", "green", "yellow", "purple")
_BARS = ("red", "purple")
_Span = tuple[float, float]
# For each block and then the tray: where it stands with no seed, and the ranges of x and y with one.
_ONE_ARM: list[tuple[_Span, _Span, _Span]] = [
    *(
        (place, (-0.2, -0.02), (0.0, 0.32))
        for place in ((-0.18, 0.04), (-0.04, 0.14), (-0.18, 0.22), (-0.04, 0.3))
    ),
    ((-0.1, -0.24), (-0.12, -0.06), (-0.28, -0.24)),
]
_TWO_ARMS: list[tuple[_Span, _Span, _Span]] = [
    ((-0.18, 0.3), (-0.24, -0.04), (0.26, 0.56)),
    ((-0.08, 0.5), (-0.24, -0.04), (0.26, 0.56)),
    ((-0.08, -0.5), (-0.24, -0.04), (-0.56, -0.26)),
    ((-0.18, -0.3), (-0.24, -0.04), (-0.56, -0.26)),
    ((-0.02, 0.0), (-0.05, 0.01), (-0.02, 0.02)),
]
_SHARE_OF_GRIPPER = 0.5625


def default_world(cell: Cell, drawn: bool) -> WorldSpec:
    """With `drawn`, each pose is a range."""
    scale, two = cell.scale * cell.area.share, len(cell.arms) == 2
    widest_m = min(arm.gripper.widest_m for arm in cell.arms.values())
    side_m = min(_SHARE_OF_GRIPPER * widest_m, 0.05 * scale)
    # Some fingers never meet, and a block must still be wider than what they leave.
    closed_m = max(arm.gripper.gaps_m[0] for arm in cell.arms.values())
    side_m = max(side_m, min(1.4 * closed_m, (closed_m + widest_m) / 2))
    places = [place for place, _, _ in (_TWO_ARMS if two else _ONE_ARM)]
    if cell.name == "dual_arms" and not cell.hulls:
        # The recorded hand-over plays on this layout.
        places = [thing.position_m[:2] for thing in tabletop.THINGS]

    def pose(index: int, turn_deg: float) -> dict[str, Any]:
        if not drawn:
            return {"position_m": cell.place_m(*places[index])}
        spans = (_TWO_ARMS if two else _ONE_ARM)[index][1:]
        position_m = list(zip(*map(cell.place_m, *spans), strict=True))
        return {"position_m": position_m, "rpy_deg": (0, 0, (-turn_deg, turn_deg))}

    def resized(size_m: tuple[float, float, float], by: float) -> tuple[float, float, float]:
        return round(size_m[0] * by, 4), round(size_m[1] * by, 4), round(size_m[2] * by, 4)

    objects = {}
    for index, color in enumerate(_BLOCKS):
        is_bar = two and color in _BARS
        size_m = tabletop.BAR_SIZE_M if is_bar else tabletop.CUBE_SIZE_M
        objects[f"{color}_block"] = ObjectSpec(
            shape="box",
            size_m=resized(size_m, side_m / tabletop.CUBE_SIZE_M[0]),
            color=color,
            **pose(index, 45),
        )
    objects["tray"] = ObjectSpec(
        shape="container",
        size_m=resized(tabletop.TRAY_SIZE_M, scale),
        wall_m=round(tabletop.TRAY_WALL_M * scale, 4),
        color="white",
        mass_kg=tabletop.TRAY.mass_kg * scale**2,
        **pose(4, 10),
    )
    return WorldSpec(objects=objects, spacing_m=min(0.75 * widest_m, 0.07 * scale))
