"""From an object's description to what physics and the scene need: its solid, its mass and its look."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import InputError
from robolab_ros.imports import require
from robolab_ros.models.cell import Cell
from robolab_ros.models.household import household_scale, utensil
from robolab_ros.models.scene import Quaternion, SceneObject, ShapeName
from robolab_ros.models.shapes import Box, Cylinder, Origin, Part, Sphere
from robolab_ros.models.world_file import WALLS, ObjectSpec
from robolab_ros.physics.engine.forms import Form
from robolab_ros.physics.engine.frames import ORIGIN, compose, relative
from robolab_ros.physics.geometry import WOOD_KG_M3
from robolab_ros.physics.jointed import Assembly, PassiveJoint
from robolab_ros.physics.materials import moved, patches, with_materials
from robolab_ros.physics.meshes import PreparedMesh, prepare_mesh, prepare_pieces

_ROLLING_RESISTANCE = 0.025


@dataclass(frozen=True)
class Thing:
    spec: ObjectSpec
    parts: tuple[SceneObject, ...]
    """As the scene lists it, in its own frame. The first has its name."""
    form: Form
    volume_m3: float
    origin_m: Vector3 = ORIGIN
    """Where the engine has its frame: at its centre of mass, or for a moving link on its joint."""
    hull_m: Floats | None = None
    """The corners of a mesh. Those of a base take in its links, as they start."""
    assembly: Assembly | None = None
    """That it is the base or a link of."""
    joint: PassiveJoint | None = None
    """That carries it."""

    @property
    def rolling_friction_m(self) -> float:
        """0 for what cannot roll."""
        rolls = self.spec.shape not in ("box", "container") and not (self.spec.fixed or self.assembly)
        return _ROLLING_RESISTANCE * min(self.parts[0].size_m) / 2 if rolls else 0.0

    @property
    def mass_kg(self) -> float:
        return 0.0 if self.spec.fixed else self.spec.mass_kg or WOOD_KG_M3 * self.volume_m3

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
        if self.hull_m is not None:
            return float((self.hull_m @ (x, y, z)).max())
        if self.spec.radius_m and self.spec.height_m:
            return abs(z) * self.spec.height_m / 2 + math.hypot(x, y) * self.spec.radius_m
        return self.spec.radius_m or max(
            sum(
                at_m * up + side_m * abs(up) / 2
                for at_m, side_m, up in zip(part.position_m, part.size_m, (x, y, z), strict=True)
            )
            for part in self.parts
        )


def make_things(objects: Mapping[str, ObjectSpec], cell: Cell, hull_skin_m: float) -> dict[str, Thing]:
    """Each object, and then each moving link. Raises InputError for a file that cannot be used."""
    specs, things = rigid_specs(objects, cell), {}
    for name, spec in objects.items():
        if not (assembly := assembly_of(name, spec, cell)):
            things[name] = _rigid(name, spec, cell, hull_skin_m)
            continue
        assembly = assembly.weighing(spec.mass_kg) if spec.mass_kg else assembly
        for link in assembly.links:
            mesh = link.mesh if spec.has_color else replace(link.mesh, uri=link.painted_uri)
            thing = _meshed(link.name, specs[link.name], mesh, hull_skin_m)
            things[link.name] = replace(
                thing, origin_m=tuple(link.origin_m.tolist()), assembly=assembly, joint=link.joint
            )
        corners_m = np.vstack(list(assembly.corners_m(assembly.start(spec.joints))))
        things[name] = replace(things[name], hull_m=corners_m)
    return {name: things[name] for name in specs}


def assembly_of(name: str, spec: ObjectSpec, cell: Cell) -> Assembly | None:
    """Its links and joints, if it is of a kind that has them. Raises InputError."""
    if spec.shape not in ("urdf", "chest"):
        return None
    require("robots", "trimesh")
    from robolab_ros.physics.object_urdf import read_assembly

    return read_assembly(name, spec.file, spec.scale * (1 if spec.file else household_scale(cell)))


def passive_joints(name: str, spec: ObjectSpec, cell: Cell) -> tuple[PassiveJoint, ...]:
    """Parents first. A rigid object has none."""
    return assembly.joints if (assembly := assembly_of(name, spec, cell)) else ()


def rigid_specs(objects: Mapping[str, ObjectSpec], cell: Cell) -> dict[str, ObjectSpec]:
    """Each object's, and then one for each moving link. A link is `fixed`: it cannot be carried off."""
    specs = dict(objects)
    for name, spec in objects.items():
        if not (assembly := assembly_of(name, spec, cell)):
            continue
        for link in assembly.links:
            if link.joint and link.name in specs:
                raise InputError(f"{link.name} is the name of a link of {name}")
            own = {
                "color": spec.color if spec.has_color else link.rgba or spec.color,
                "mass_kg": spec.mass_kg or assembly.mass_kg,
                "fixed": spec.fixed or assembly.is_anchored or bool(link.joint),
            }
            specs[link.name] = spec.model_copy(update=own)
    return specs


def _meshed(name: str, spec: ObjectSpec, mesh: PreparedMesh, skin_m: float) -> Thing:
    part = SceneObject(name, "cube", spec.color_word, spec.rgba, mesh.size_m, ORIGIN, mesh=mesh.uri)
    solid = mesh.geometry
    return Thing(spec, (part,), mesh.form(skin_m), solid.volume_m3, mesh.mass_centre_m, solid.hull_m)


def _rigid(name: str, spec: ObjectSpec, cell: Cell, hull_skin_m: float) -> Thing:
    def look(shape: ShapeName, size_m: Vector3) -> SceneObject:
        return SceneObject(name, shape, spec.color_word, spec.rgba, size_m, ORIGIN)

    if spec.file:
        mesh = prepare_mesh(spec.file, spec.scale)
        # A colour that is given goes before the file's own, since words may name the object by it.
        if not spec.has_color and spec.file.suffix.lower() != ".stl":
            painted = [moved(patch, spec.scale * np.eye(4)) for patch in patches(spec.file)]
            mesh = replace(mesh, uri=with_materials(mesh, painted))
        return _meshed(name, spec, mesh, hull_skin_m)
    if spec.is_household:
        made = utensil(spec.shape, spec.scale * household_scale(cell))
        return _meshed(name, spec, prepare_pieces(spec.shape, made.pieces, made.triangles), hull_skin_m)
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
