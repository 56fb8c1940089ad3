"""PyBullet, imported without its banner, and the calls that both its worlds and its camera make."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robolab_ros.errors import InputError
from robolab_ros.models.shapes import Box, Cylinder, Sphere
from robolab_ros.physics.engine.forms import Form, Ground, Hull, Hulls
from robolab_ros.quiet import silenced

with silenced():
    import pybullet as bullet

__all__ = ["ROOT", "LoadedUrdf", "bullet", "load_urdf", "make_shape"]

ROOT = -1
_MAX_PARTS = 16


@dataclass(frozen=True)
class LoadedUrdf:
    """Bullet gives a link the index of the joint that carries it, and the root -1."""

    id: int
    joints: dict[str, int]
    links: dict[str, int]


def load_urdf(client: int, urdf: str, flags: int = 0, fixed: bool = True) -> LoadedUrdf:
    """With the inertias that it states. Raises InputError."""
    flags |= bullet.URDF_USE_INERTIA_FROM_FILE | bullet.URDF_USE_IMPLICIT_CYLINDER
    with tempfile.TemporaryDirectory() as folder, silenced():
        path = Path(folder, "robot.urdf")
        path.write_text(urdf, encoding="utf-8")
        try:
            body = bullet.loadURDF(str(path), useFixedBase=fixed, flags=flags, physicsClientId=client)
        except bullet.error:
            raise InputError("the physics engine cannot read the robot's URDF") from None
    infos = [bullet.getJointInfo(body, index, client) for index in range(bullet.getNumJoints(body, client))]
    root = bullet.getBodyInfo(body, client)[0].decode()
    return LoadedUrdf(
        body,
        joints={info[1].decode(): info[0] for info in infos},
        links={root: ROOT} | {info[12].decode(): info[0] for info in infos},
    )


def make_shape(client: int, form: Form) -> int:
    make, arguments = bullet.createCollisionShape, dict[str, Any]()
    match form:
        case Box():
            kind, arguments = bullet.GEOM_BOX, {"halfExtents": _halves_m(form)}
        case Sphere():
            kind, arguments = bullet.GEOM_SPHERE, {"radius": form.radius_m}
        case Cylinder():
            kind, arguments = bullet.GEOM_CYLINDER, {"radius": form.radius_m, "height": form.length_m}
        case Hull():
            kind, arguments = bullet.GEOM_MESH, {"vertices": form.corners_m, "meshScale": [form.scale] * 3}
        case Hulls():
            kind, arguments = bullet.GEOM_MESH, {"fileName": str(form.path)}
        case Ground():
            kind = bullet.GEOM_PLANE
        case _:
            if len(form) > _MAX_PARTS:
                raise ValueError(f"a body has at most {_MAX_PARTS} parts")
            make, kind = bullet.createCollisionShapeArray, [bullet.GEOM_BOX] * len(form)
            arguments = {
                "halfExtents": [_halves_m(part.shape) for part in form],
                "collisionFramePositions": [part.origin.xyz_m for part in form],
            }
    shape: int = make(kind, physicsClientId=client, **arguments)
    return shape


def _halves_m(box: object) -> list[float]:
    if not isinstance(box, Box):
        raise ValueError("a body of several parts is made of boxes")
    return [side_m / 2 for side_m in box.size_m]
