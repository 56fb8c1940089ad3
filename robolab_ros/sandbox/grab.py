"""An object in the hand: where the hand wants it, and how fast it leaves."""

import math
from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation

from robolab_ros.arrays import Floats
from robolab_ros.models.sandbox import OBJECT_SIZE_M, Edit
from robolab_ros.models.scene import SceneObject
from robolab_ros.sandbox.camera import OrbitCamera, Screen
from robolab_ros.sandbox.settings import SandboxSettings

_HISTORY_S = 2.0


class Grab:
    """Everything is relative to the moment of the grab, so the object does not jump to the hand."""

    def __init__(
        self, item: SceneObject, screen: Screen, camera: OrbitCamera, settings: SandboxSettings
    ) -> None:
        self.name, self._settings, self._camera = item.name, settings, camera
        self.position_m: Floats = np.array(item.position_m)
        self._offset = camera.project(self.position_m)[0] - screen
        self._distance_m = math.dist(item.position_m, camera.position_m)
        self._rotation = Rotation.from_quat(item.orientation)
        self._size_m = item.size_m[0]
        self._path: deque[tuple[float, float, float, float]] = deque(maxlen=1000)

    def move(self, time_s: float, screen: Screen, push: float, twist_rad: float, grow: float) -> Edit:
        """Since the last move, `push` and `grow` multiply its distance and size; a twist is clockwise."""
        grab = self._settings.grab
        # An object picked up outside the range may come back towards it, and is never snapped into it.
        low_m, high_m = min(grab.min_distance_m, self._distance_m), max(grab.max_distance_m, self._distance_m)
        self._distance_m = min(max(self._distance_m * push, low_m), high_m)
        if grow != 1:
            self._size_m = OBJECT_SIZE_M * min(
                max(self._size_m * grow / OBJECT_SIZE_M, grab.min_scale), grab.max_scale
            )
        if twist_rad:
            self._rotation = Rotation.from_rotvec(twist_rad * self._camera.axes[2]) * self._rotation
        ray = self._camera.ray((screen[0] + self._offset[0], screen[1] + self._offset[1]))
        reach_m = self._settings.boundary_m - self._size_m / 2
        wanted_m = self._camera.position_m + self._distance_m * ray
        self.position_m = np.clip(
            wanted_m, (-reach_m, -reach_m, self._size_m / 2), (reach_m, reach_m, np.inf)
        )
        x, y, z = self.position_m.tolist()
        self._path.append((time_s, x, y, z))
        while self._path[0][0] < time_s - _HISTORY_S and len(self._path) > 2:
            self._path.popleft()
        return Edit("hold", self.name, (x, y, z), tuple(self._rotation.as_quat().tolist()), self._size_m)

    def release(self, opened_s: float | None) -> Edit:
        """Thrown with the hand's motion just before `opened_s`; with None, dropped."""
        throw = self._settings.throw
        if opened_s is None or not self._path:
            return Edit("release", self.name)
        times_s, *axes = np.array(self._path).T
        moved_m = np.array(
            [np.diff(np.interp((opened_s - throw.window_s, opened_s), times_s, axis))[0] for axis in axes]
        )
        velocity = moved_m / throw.window_s * throw.velocity_scale
        speed = float(np.linalg.norm(velocity))
        if speed <= throw.min_speed_m_s:
            return Edit("release", self.name)
        x, y, z = (velocity * min(1, throw.max_speed_m_s / speed)).tolist()
        return Edit("release", self.name, velocity_m_s=(x, y, z))
