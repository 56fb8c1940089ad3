"""What a body collides as."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from robolab_ros.arrays import Vector3
from robolab_ros.models.shapes import Box, Cylinder, Part, Shape, Sphere
from robolab_ros.models.urdf import Link
from robolab_ros.physics.engine.bullet import bullet
from robolab_ros.quiet import silenced

HULL_SKIN_M = 0.001
"""Bullet makes every convex hull this much thicker."""
MAX_PARTS = 16
"""In one loose body: Bullet's limit."""


@dataclass(frozen=True)
class Hull:
    """The convex hull of these corners, each multiplied by `scale`."""

    corners_m: tuple[Vector3, ...]
    scale: float = 1.0


@dataclass(frozen=True)
class Hulls:
    """An OBJ file in metres, of which each object is a convex piece of one solid."""

    path: Path


@dataclass(frozen=True)
class Ground:
    """The plane z = 0."""


Form = Shape | Hull | Hulls | Ground | tuple[Part, ...]
"""What a loose body collides as. A tuple holds boxes, each at its own origin."""


def make_shape(form: Form, client: int) -> int:
    make, arguments = bullet.createCollisionShape, dict[str, Any]()
    match form:
        case Box():
            kind, arguments = bullet.GEOM_BOX, {"halfExtents": _halves_m(form)}
        case Sphere():
            kind, arguments = bullet.GEOM_SPHERE, {"radius": form.radius_m}
        case Cylinder():
            kind, arguments = bullet.GEOM_CYLINDER, {"radius": form.radius_m, "height": form.length_m}
        case Hull():
            kind, arguments = (
                bullet.GEOM_MESH,
                {"vertices": form.corners_m, "meshScale": [form.scale] * 3},
            )
        case Hulls():
            kind, arguments = bullet.GEOM_MESH, {"fileName": str(form.path)}
        case Ground():
            kind = bullet.GEOM_PLANE
        case _:
            if len(form) > MAX_PARTS:
                raise ValueError(f"a body has at most {MAX_PARTS} parts")
            make, kind = bullet.createCollisionShapeArray, [bullet.GEOM_BOX] * len(form)
            arguments = {
                "halfExtents": [_halves_m(part.shape) for part in form],
                "collisionFramePositions": [part.origin.xyz_m for part in form],
            }
    shape: int = make(kind, physicsClientId=client, **arguments)
    return shape


def thickened(link: Link, by_m: float) -> Link:
    """With the same inertia, nothing to draw, and solids that reach `by_m` further on every side."""
    masses = [Part(part.shape, part.origin, mass_kg=part.mass_kg) for part in link.parts if part.mass_kg]
    solids = [
        Part(_grown(part.shape, by_m), part.origin, collides=True) for part in link.parts if part.collides
    ]
    return replace(link, parts=(*masses, *solids))


def decompose(obj: Path) -> list[list[list[float]]]:
    """The corners of convex pieces that together are about the mesh, by V-HACD. It writes beside the file."""
    pieces = obj.with_suffix(".pieces.obj")
    with silenced():
        bullet.vhacd(
            str(obj),
            str(pieces),
            str(obj.with_suffix(".log")),
            resolution=100_000,
            planeDownsampling=8,
            convexhullDownsampling=8,
            maxNumVerticesPerCH=32,
        )
    return [
        [list(map(float, line.split()[1:])) for line in piece.splitlines() if line.startswith("v ")]
        for piece in f"\n{pieces.read_text()}".split("\no ")[1:]
    ]


def _halves_m(box: Shape) -> list[float]:
    if not isinstance(box, Box):
        raise ValueError("a body of several parts is made of boxes")
    return [side_m / 2 for side_m in box.size_m]


def _grown(shape: Shape, by_m: float) -> Shape:
    match shape:
        case Box((x_m, y_m, z_m)):
            return Box((x_m + 2 * by_m, y_m + 2 * by_m, z_m + 2 * by_m))
        case Cylinder():
            return Cylinder(shape.radius_m + by_m, shape.length_m + 2 * by_m)
        case _:
            return Sphere(shape.radius_m + by_m)
