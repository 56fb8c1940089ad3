"""The crates, and where they stand at the start."""

import math
import random

from robolab_ros.arrays import Vector3
from robolab_ros.models.scene import Quaternion, SceneObject

CRATE_COUNT = 25
CRATE_SIDE_M = 0.28
CRATE_MASS_KG = 1.5

# Distance from the base and bearing in degrees. Floor is left free ahead, behind and on both sides.
_STANDARD_FLOOR = (
    *((1.10, 0), (1.11, 25), (1.12, -25), (1.15, 55), (1.15, -55)),
    *((1.15, 115), (1.15, -115), (1.15, 140), (1.15, -140)),
    *((1.50, side * bearing) for bearing in (31, 50, 69, 112, 131) for side in (1, -1)),
    *((1.56, 150), (1.50, -150)),
)
_STANDARD_COVERED = (13, 14, 17, 18)


def crate(name: str, position_m: Vector3, orientation: Quaternion | None = None) -> SceneObject:
    """A crate that, unless told otherwise, faces the base: the gripper has no roll joint to meet it with."""
    half_yaw = math.atan2(position_m[1], position_m[0]) / 2
    facing = (0.0, 0.0, math.sin(half_yaw), math.cos(half_yaw))
    size_m = (CRATE_SIDE_M, CRATE_SIDE_M, CRATE_SIDE_M)
    return SceneObject(
        name, "cube", "brown", (0.72, 0.53, 0.31, 1.0), size_m, position_m, orientation or facing
    )


def crate_layout(seed: int = 0) -> tuple[SceneObject, ...]:
    """The standard layout for seed 0, and a shuffled one for any other."""
    if seed == 0:
        spots = [(float(radius_m), float(bearing), 0) for radius_m, bearing in _STANDARD_FLOOR]
        spots += [(*spots[index][:2], 1) for index in _STANDARD_COVERED]
    else:
        spots = _shuffled_spots(random.Random(seed))
    return tuple(
        crate(
            f"crate_{number}",
            (
                radius_m * math.cos(math.radians(bearing)),
                radius_m * math.sin(math.radians(bearing)),
                CRATE_SIDE_M * (level + 0.5),
            ),
        )
        for number, (radius_m, bearing, level) in enumerate(spots, start=1)
    )


def _shuffled_spots(chance: random.Random) -> list[tuple[float, float, int]]:
    slots = []
    for radius_m, count in ((1.13, 14), (1.50, 18)):
        first = chance.uniform(0, 360)
        slots += [
            (radius_m + chance.uniform(-0.02, 0.02), first + 360 * index / count + chance.uniform(-1, 1), 0)
            for index in range(count)
        ]
    covered = chance.randint(4, 7)
    spots = chance.sample(slots, CRATE_COUNT - covered)
    spots += [(radius_m, bearing, 1) for radius_m, bearing, _ in spots[:covered]]
    chance.shuffle(spots)
    return spots
