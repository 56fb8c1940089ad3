"""PyBullet's software camera. It draws what was measured, whichever engine moved it."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models.scene import Quaternion, SceneObject
from robolab_ros.physics.engine.bullet_client import bullet, load_urdf

_SUN, _AMBIENT, _DIFFUSE = (-0.6, 0.4, 1.0), 0.55, 0.5


class Renderer:
    """A robot and loose objects, which are posed and never stepped."""

    def __init__(self, urdf: str) -> None:
        self.client: int = bullet.connect(bullet.DIRECT)
        # The cache goes by file name, and temporary names can recur.
        bullet.setPhysicsEngineParameter(enableFileCaching=0, physicsClientId=self.client)
        self._robot = load_urdf(self.client, urdf)
        self.links = self._robot.links

    def close(self) -> None:
        if self.client >= 0:
            bullet.disconnect(self.client)
        self.client = -1

    def place_joints(self, positions: Mapping[str, float]) -> None:
        for name, position in positions.items():
            bullet.resetJointState(self._robot.id, self._robot.joints[name], position, 0.0, self.client)

    def link_pose(self, link: str) -> tuple[Vector3, Quaternion]:
        state = bullet.getLinkState(self._robot.id, self.links[link], 0, 1, self.client)
        return state[4], state[5]

    def place(self, look: int, position_m: Vector3, orientation: Quaternion) -> None:
        bullet.resetBasePositionAndOrientation(look, position_m, orientation, self.client)

    def remove(self, look: int) -> None:
        bullet.removeBody(look, self.client)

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
