"""The cameras as `look` has them: of any size, and far enough back to show the whole table."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain import Embodiment, Table
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.world_file import CameraSpec
from robolab_ros.physics.cameras import Cameras, camera_specs, optical_pose

# The way from the table to each camera. From lower down, what is tall would hide what is behind it.
_OVERVIEWS = {"scene": (-1.0, 0.0, 1.0), "top": (0.0, 0.0, 1.0)}
_FOV_DEG, _FILLED = 30.0, 0.96


def view(embodiment: Embodiment, cameras: Cameras, name: str, width: int, height: int) -> CameraSpec:
    """A camera of the world file's stays where it is. Raises InputError."""
    camera = (spec := cameras.spec(name)).model_copy(update={"width": width, "height": height})
    if not (isinstance(embodiment, Table) and name in _OVERVIEWS):
        return camera
    if spec != camera_specs(cell := embodiment.cell, None)[name]:
        return camera
    x_m, y_m = np.divide(cell.table_size_m, 2)
    corners_m = [(x, y, TABLE_HEIGHT_M) for x in (-x_m, x_m) for y in (-y_m, y_m)]
    shoulders_m = [np.add(arm.mount_m, (0, 0, 0.6 * cell.reach_m)) for arm in cell.arms.values()]
    aim = {"position_m": _OVERVIEWS[name], "look_at_m": (0.0, 0.0, 0.0), "fov_deg": _FOV_DEG}
    return _framing(camera.model_copy(update=aim), np.vstack([corners_m, shoulders_m]))


def _framing(camera: CameraSpec, points_m: Floats) -> CameraSpec:
    """Looking the same way, from as near as it can be and have all the points in its picture."""
    rotation = optical_pose(camera).rotation
    slopes = (
        _FILLED * math.tan(math.radians(camera.fov_deg) / 2) * np.array([camera.width / camera.height, 1])
    )
    across_m, ahead_m = np.hsplit(points_m @ rotation, [2])
    # Each side of the view is a plane that is pushed in until it touches a point.
    lows_m, highs_m = (across_m + slopes * ahead_m).min(axis=0), (across_m - slopes * ahead_m).max(axis=0)
    at_m = rotation @ np.append((lows_m + highs_m) / 2, ((lows_m - highs_m) / (2 * slopes)).min())
    return camera.model_copy(update={"position_m": tuple(at_m), "look_at_m": tuple(at_m + rotation[:, 2])})
