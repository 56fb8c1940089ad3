"""Lab 3: from a camera to a grasp. Fill in the three functions that are marked TODO."""

from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseStamped
from lab_node import LabNode, start
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image

TABLE_M = 0.8


@dataclass
class View:
    rgb: np.ndarray
    depth_m: np.ndarray
    """Along the camera's z axis, for each pixel."""
    k: np.ndarray
    """The 3 × 3 camera matrix."""
    position_m: np.ndarray
    rotation: np.ndarray
    """With `position_m`, the camera's pose in `world`: z out of the lens, x to the right and y down."""


def look(node: LabNode) -> View:
    kinds = {"image_raw": Image, "depth": Image, "camera_info": CameraInfo, "pose": PoseStamped}
    color, depth, info, pose = node.receive_once(
        {f"cameras/front/{end}": kind for end, kind in kinds.items()}
    )
    point, turn = pose.pose.position, pose.pose.orientation
    return View(
        np.frombuffer(color.data, np.uint8).reshape(color.height, color.width, 3),
        np.frombuffer(depth.data, np.float32).reshape(depth.height, depth.width),
        np.reshape(info.k, (3, 3)),
        np.array([point.x, point.y, point.z]),
        Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix(),
    )


def pick_and_place(node: LabNode, centre_m: np.ndarray, yaw_rad: float) -> None:
    # The gripper points down, and is turned about the vertical by the yaw.
    orientation = (np.cos(yaw_rad / 2), np.sin(yaw_rad / 2), 0.0, 0.0)
    release_m = np.array([*node.brief["tray_m"][:2], centre_m[2] + 0.015])
    node.move_to(centre_m, orientation)
    node.grip(0)
    node.move_to(release_m, orientation)
    node.grip(1)


def red_pixels(rgb: np.ndarray) -> np.ndarray:
    """True for each pixel of the red block."""
    # TODO 1
    return np.ones(rgb.shape[:2], bool)


def points(view: View, mask: np.ndarray) -> np.ndarray:
    """N × 3: where in `world` those pixels are."""
    # TODO 2
    return np.zeros((mask.sum(), 3))


def block_pose(points_m: np.ndarray) -> tuple[np.ndarray, float]:
    """The cube's centre, and its yaw from -45° to 45°."""
    # TODO 3: for now, this is a guess.
    return np.array([-0.15, 0.05, TABLE_M + 0.02]), 0.0


def main(node: LabNode) -> None:
    view = look(node)
    centre_m, yaw_rad = block_pose(points(view, red_pixels(view.rgb)))
    print(f"The block is taken to be at {centre_m.round(3)}, turned by {np.degrees(yaw_rad):.0f}°.")
    pick_and_place(node, centre_m, yaw_rad)


if __name__ == "__main__":
    start(main)
