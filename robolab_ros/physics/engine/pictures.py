"""The engine's software camera."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models.scene import SceneObject
from robolab_ros.physics.engine.bullet import bullet

_SUN, _AMBIENT, _DIFFUSE = (-0.6, 0.4, 1.0), 0.55, 0.5


class Pictures:
    """The part of `Engine` that draws."""

    client: int

    def add_look(self, item: SceneObject, mesh: Path | None = None) -> int:
        """A body that `render` shows and nothing touches. `mesh` is of unit size."""
        x_m, y_m, z_m = item.size_m
        kind = {"sphere": bullet.GEOM_SPHERE, "cylinder": bullet.GEOM_CYLINDER}.get(
            item.shape, bullet.GEOM_BOX
        )
        sizes: dict[str, Any] = {"radius": x_m / 2, "length": z_m, "halfExtents": (x_m / 2, y_m / 2, z_m / 2)}
        if mesh:
            kind, sizes = bullet.GEOM_MESH, {"fileName": str(mesh), "meshScale": item.size_m}
        look = bullet.createVisualShape(kind, rgbaColor=item.rgba, physicsClientId=self.client, **sizes)
        body: int = bullet.createMultiBody(0, -1, look, physicsClientId=self.client)
        return body

    def render(
        self,
        eye_m: Vector3,
        ahead: Floats,
        up: Floats,
        size: tuple[int, int],
        fov_deg: float,
        range_m: tuple[float, float],
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """Colour, and depth in metres, infinite where there is nothing. `size` is width and height."""
        (width, height), (near_m, far_m) = size, range_m
        _, _, rgba, depth, _ = bullet.getCameraImage(
            width,
            height,
            bullet.computeViewMatrix(eye_m, eye_m + ahead, up),
            bullet.computeProjectionMatrixFOV(fov_deg, width / height, near_m, far_m),
            lightDirection=_SUN,
            lightAmbientCoeff=_AMBIENT,
            lightDiffuseCoeff=_DIFFUSE,
            lightSpecularCoeff=0.0,
            flags=bullet.ER_NO_SEGMENTATION_MASK,
            physicsClientId=self.client,
        )
        depth = np.asarray(depth, np.float32).reshape(height, width)
        depth_m = np.asarray(far_m * near_m / (near_m + (far_m - near_m) * (1 - depth)), np.float32)
        depth_m[depth > 1 - 1e-6] = np.inf
        return np.asarray(rgba, np.uint8).reshape(height, width, 4)[..., :3].copy(), depth_m


def lit(rgba: tuple[float, ...], normal: Floats) -> NDArray[np.uint8]:
    """The colour that `render` gives a flat face."""
    facing = max(0.0, float(normal @ _SUN) / math.hypot(*_SUN))
    return np.array([min(255 * (_AMBIENT + _DIFFUSE * facing) * part, 255) for part in rgba[:3]], np.uint8)
