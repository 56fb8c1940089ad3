"""From an object's description to what physics and the scene need: its solid, its mass and its look."""

import math
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Vector3
from robolab_ros.models.scene import Quaternion, SceneObject, ShapeName
from robolab_ros.models.shapes import Box, Cylinder, Origin, Part, Sphere
from robolab_ros.models.world_file import WALLS, ObjectSpec
from robolab_ros.physics.engine.forms import Form
from robolab_ros.physics.engine.frames import ORIGIN, compose, relative

_WOOD_KG_M3 = 600.0
_ROLLING_RESISTANCE = 0.025


@dataclass(frozen=True)
class Thing:
    spec: ObjectSpec
    parts: tuple[SceneObject, ...]
    """As the scene lists it, in its own frame. The first has its name."""
    form: Form
    volume_m3: float
    mass_centre_m: Vector3 = ORIGIN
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

    def placed(self, position_m: Vector3, orientation: Quaternion) -> list[SceneObject]:
        """Its parts, with its frame at that pose."""
        return [
            SceneObject(
                part.name,
                part.shape,
                part.color,
                part.rgba,
                part.size_m,
                compose((position_m, orientation), part.position_m)[0]
                if any(part.position_m)
                else position_m,
                orientation,
                part.mesh,
            )
            for part in self.parts
        ]

    def reach_m(self, orientation: Quaternion, sign: int) -> float:
        """How far it reaches above its frame, or with a `sign` of -1 below it."""
        (x, y, z), _ = relative((ORIGIN, orientation), (0.0, 0.0, sign))
        if self.hull_m:
            return float((np.array(self.hull_m) @ (x, y, z)).max())
        if self.spec.radius_m and self.spec.height_m:
            return abs(z) * self.spec.height_m / 2 + math.hypot(x, y) * self.spec.radius_m
        return self.spec.radius_m or max(
            sum(
                at_m * up + side_m * abs(up) / 2
                for at_m, side_m, up in zip(part.position_m, part.size_m, (x, y, z), strict=True)
            )
            for part in self.parts
        )


def make_thing(name: str, spec: ObjectSpec, hull_skin_m: float) -> Thing:
    """Raises InputError for a mesh that cannot be used."""

    def look(shape: ShapeName, size_m: Vector3) -> SceneObject:
        return SceneObject(name, shape, spec.color_word, spec.rgba, size_m, ORIGIN)

    if spec.file:
        from robolab_ros.physics.materials import with_materials
        from robolab_ros.physics.meshes import prepare_mesh

        mesh = prepare_mesh(spec.file, spec.scale)
        part = replace(look("cube", mesh.size_m), mesh=with_materials(mesh.uri, spec.file))
        return Thing(spec, (part,), mesh.form(hull_skin_m), mesh.volume_m3, mesh.mass_centre_m, mesh.hull_m)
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
