"""From an object's description to what physics and the scene need: its solid, its mass and its look."""

import math
from dataclasses import dataclass, replace

from robolab_ros.arrays import Vector3
from robolab_ros.models.scene import SceneObject, ShapeName
from robolab_ros.models.shapes import Box, Cylinder, Origin, Part, Sphere
from robolab_ros.models.world_file import WALLS, ObjectSpec
from robolab_ros.physics.engine import Form, Hulls

_WOOD_KG_M3 = 600.0
_ROLLING_RESISTANCE = 0.025
_CENTRE: Vector3 = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Thing:
    spec: ObjectSpec
    parts: tuple[SceneObject, ...]
    """As the scene lists it, in its own frame. The first has its name."""
    form: Form
    volume_m3: float
    mass_centre_m: Vector3 = _CENTRE
    hull_m: tuple[Vector3, ...] = ()
    """The corners of a mesh."""

    @property
    def rolling_friction_m(self) -> float:
        """0 for what cannot roll."""
        rolls = self.spec.shape not in ("box", "container") and not self.spec.fixed
        return _ROLLING_RESISTANCE * min(self.parts[0].size_m) / 2 if rolls else 0.0

    @property
    def mass_kg(self) -> float:
        return 0.0 if self.spec.fixed else self.spec.mass_kg or _WOOD_KG_M3 * self.volume_m3


def make_thing(name: str, spec: ObjectSpec) -> Thing:
    """Raises InputError for a mesh that cannot be used."""

    def look(shape: ShapeName, size_m: Vector3) -> SceneObject:
        return SceneObject(name, shape, spec.color_word, spec.rgba, size_m, _CENTRE)

    if spec.file:
        from robolab_ros.physics.meshes import loose_mesh

        mesh = loose_mesh(spec.file, spec.scale)
        part = replace(look("cube", mesh.size_m), mesh=mesh.uri)
        return Thing(spec, (part,), Hulls(mesh.pieces), mesh.volume_m3, mesh.mass_centre_m, mesh.hull_m)
    if spec.radius_m:
        across_m, area_m2 = 2 * spec.radius_m, math.pi * spec.radius_m**2
        if spec.height_m:
            part = look("cylinder", (across_m, across_m, spec.height_m))
            return Thing(spec, (part,), Cylinder(spec.radius_m, spec.height_m), area_m2 * spec.height_m)
        part = look("sphere", (across_m, across_m, across_m))
        return Thing(spec, (part,), Sphere(spec.radius_m), area_m2 * across_m * 2 / 3)
    assert spec.size_m
    box = look("cube", spec.size_m)
    parts = _hollowed(box, spec.wall_m) if spec.shape == "container" else (box,)
    form = tuple(Part(Box(part.size_m), Origin(part.position_m)) for part in parts)
    return Thing(spec, parts, form, sum(math.prod(part.size_m) for part in parts))


def _hollowed(box: SceneObject, wall_m: float) -> tuple[SceneObject, ...]:
    depth_m, width_m, height_m = box.size_m
    x, y, z, rim_m = (depth_m - wall_m) / 2, (width_m - wall_m) / 2, height_m / 2, height_m - wall_m
    end_m, side_m = (wall_m, width_m, rim_m), (depth_m - 2 * wall_m, wall_m, rim_m)
    walls = ((end_m, (x, 0.0, z)), (end_m, (-x, 0.0, z)), (side_m, (0.0, y, z)), (side_m, (0.0, -y, z)))
    return replace(box, size_m=(depth_m, width_m, wall_m)), *(
        replace(box, name=f"{box.name}_{wall}", size_m=size_m, position_m=position_m)
        for wall, (size_m, position_m) in zip(WALLS, walls, strict=True)
    )
