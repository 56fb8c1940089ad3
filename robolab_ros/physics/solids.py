"""Loose rigid bodies of the four shapes, at any size."""

import math
from dataclasses import dataclass

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models.scene import Quaternion, ShapeName
from robolab_ros.models.shapes import Box, Cylinder, Sphere
from robolab_ros.physics.engine.bullet import BulletEngine
from robolab_ros.physics.engine.forms import Form, Hull
from robolab_ros.physics.engine.frames import compose

_DENSITY_KG_M3 = 100.0
_VOLUMES: dict[ShapeName, float] = {
    "cube": 1,
    "sphere": math.pi / 6,
    "cylinder": math.pi / 4,
    "pyramid": 1 / 3,
}
# Bullet never frees a collision shape, so sizes go in steps and each shape is made once.
_SIZE_STEP = 1.01
_PYRAMID = (*((x, y, -0.25) for x in (-0.5, 0.5) for y in (-0.5, 0.5)), (0.0, 0.0, 0.75))


def _centre_above_mass_m(shape: ShapeName, size_m: float) -> float:
    return size_m / 4 if shape == "pyramid" else 0.0


@dataclass(frozen=True)
class Solid:
    engine: BulletEngine
    name: str
    shape: ShapeName
    color: str
    size_m: float

    def pose(self) -> tuple[Vector3, Quaternion]:
        """Of the middle of its bounding box, which for a pyramid is not its centre of mass."""
        position_m, orientation = self.engine.pose(self.name)
        if above_m := _centre_above_mass_m(self.shape, self.size_m):
            position_m = compose((position_m, orientation), (0.0, 0.0, above_m))[0]
        return position_m, orientation

    def velocity(self) -> tuple[Vector3, Vector3]:
        return self.engine.velocity(self.name)

    def inertia(self) -> tuple[float, Vector3]:
        """The mass in kg, and the moments about its own axes in kg·m²."""
        return self.engine.inertia(self.name)

    def push(self, force_n: Floats, torque_n_m: Floats) -> None:
        """At its centre of mass, in the world's frame, for the next step."""
        self.engine.push(self.name, force_n.tolist(), torque_n_m.tolist())

    def overlaps(self, depth_m: float) -> set[str]:
        return set(self.engine.distances_m(self.name, -depth_m))

    def bounds_m(self) -> tuple[Vector3, Vector3]:
        return self.engine.bounds_m(self.name)

    def remove(self) -> None:
        self.engine.remove(self.name)


class Solids:
    def __init__(self, engine: BulletEngine) -> None:
        self._engine = engine

    def fixed_box(self, centre_m: Vector3, size_m: Vector3) -> None:
        body = self._engine.add(Box(size_m), 0.0, centre_m, rough=True)
        self._engine.change(body, lateralFriction=1.0, restitution=0.5)

    def add(
        self, shape: ShapeName, color: str, size_m: float, position_m: Vector3, orientation: Quaternion
    ) -> Solid:
        size_m = _stepped(size_m)
        body = self._engine.add(
            _form(shape, size_m),
            _DENSITY_KG_M3 * _VOLUMES[shape] * size_m**3,
            *compose((position_m, orientation), (0.0, 0.0, -_centre_above_mass_m(shape, size_m))),
            rough=True,
        )
        self._engine.change(body, lateralFriction=0.7, restitution=0.7 if shape == "sphere" else 0.1)
        # Stands in for rolling resistance, which in Bullet upsets stacks.
        self._engine.change(
            body, linearDamping=0.02, angularDamping=0.93 if shape in ("sphere", "cylinder") else 0.1
        )
        return Solid(self._engine, body, shape, color, size_m)

    def resized(self, solid: Solid, size_m: float) -> Solid:
        """Bullet cannot change a body's shape, so another takes its place and its motion."""
        if _stepped(size_m) == solid.size_m:
            return solid
        pose, velocity = solid.pose(), solid.velocity()
        solid.remove()
        resized = self.add(solid.shape, solid.color, size_m, *pose)
        self._engine.set_velocity(resized.name, *velocity)
        return resized


def _form(shape: ShapeName, size_m: float) -> Form:
    forms: dict[ShapeName, Form] = {
        "cube": Box((size_m, size_m, size_m)),
        "sphere": Sphere(size_m / 2),
        "cylinder": Cylinder(size_m / 2, size_m),
        "pyramid": Hull(_PYRAMID, size_m),
    }
    return forms[shape]


def _stepped(size_m: float) -> float:
    return _SIZE_STEP ** round(math.log(size_m, _SIZE_STEP))
