"""The sandbox's loose rigid bodies, of four shapes at any size."""

import math
from dataclasses import dataclass

from robolab_ros.arrays import Vector3
from robolab_ros.models.scene import Quaternion, ShapeName
from robolab_ros.models.shapes import Box, Cylinder, Sphere
from robolab_ros.physics.engine.bullet import BulletEngine
from robolab_ros.physics.engine.forms import Form, Hull
from robolab_ros.physics.engine.frames import compose

_DENSITY_KG_M3 = 100.0
# Bullet never frees a collision shape, so sizes go in steps and each shape is made once.
_SIZE_STEP = 1.01
_PYRAMID = (*((x, y, -0.25) for x in (-0.5, 0.5) for y in (-0.5, 0.5)), (0.0, 0.0, 0.75))


@dataclass(frozen=True)
class Solid:
    """Its frame is in the middle of its bounding box, which for a pyramid is above its centre of mass."""

    engine: BulletEngine
    name: str
    shape: ShapeName
    color: str
    size_m: float

    @property
    def above_mass_m(self) -> float:
        return self.size_m / 4 if self.shape == "pyramid" else 0.0

    def pose(self) -> tuple[Vector3, Quaternion]:
        pose = self.engine.pose(self.name)
        return compose(pose, (0.0, 0.0, self.above_mass_m)) if self.above_mass_m else pose

    def add(self, position_m: Vector3, orientation: Quaternion) -> None:
        size_m = self.size_m
        forms: dict[ShapeName, tuple[Form, float]] = {
            "cube": (Box((size_m, size_m, size_m)), 1.0),
            "sphere": (Sphere(size_m / 2), math.pi / 6),
            "cylinder": (Cylinder(size_m / 2, size_m), math.pi / 4),
            "pyramid": (Hull(_PYRAMID, size_m), 1 / 3),
        }
        form, share_of_cube = forms[self.shape]
        pose = compose((position_m, orientation), (0.0, 0.0, -self.above_mass_m))
        self.engine.add(form, _DENSITY_KG_M3 * share_of_cube * size_m**3, *pose, self.name, rough=True)
        self.engine.change(self.name, lateralFriction=0.7, restitution=0.7 if self.shape == "sphere" else 0.1)
        # Stands in for rolling resistance, which in Bullet upsets stacks.
        rolls = self.shape in ("sphere", "cylinder")
        self.engine.change(self.name, linearDamping=0.02, angularDamping=0.93 if rolls else 0.1)


def stepped_m(size_m: float) -> float:
    return _SIZE_STEP ** round(math.log(size_m, _SIZE_STEP))
