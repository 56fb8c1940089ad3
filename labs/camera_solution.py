"""Lab 3, solved: a colour threshold, back-projection, and the smallest square round the top face."""

import numpy as np
from camera_starter import TABLE_M, View, look, pick_and_place
from lab_node import LabNode, start


def red_pixels(rgb: np.ndarray) -> np.ndarray:
    # Ratios of the channels stay the same in a shadow.
    red, green, blue = np.moveaxis(rgb.astype(float), 2, 0)
    return (red > 2 * green) & (red > 2 * blue)


def points(view: View, mask: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(mask & np.isfinite(view.depth_m))
    pixels = np.array([columns, rows, np.ones(len(rows))])
    in_camera_m = np.linalg.solve(view.k, pixels) * view.depth_m[rows, columns]
    return view.position_m + (view.rotation @ in_camera_m).T


def block_pose(points_m: np.ndarray) -> tuple[np.ndarray, float]:
    # The camera also sees one or two sides, which would pull the mean towards it.
    top_m = np.percentile(points_m[:, 2], 80)
    face_m = points_m[points_m[:, 2] > top_m - 0.003, :2]

    def area_m2(yaw_rad: float) -> float:
        cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
        return np.ptp(face_m @ [[cos, -sin], [sin, cos]], axis=0).prod()

    yaw_rad = min(np.radians(np.arange(-45, 45)), key=area_m2)
    return np.array([*face_m.mean(axis=0), (top_m + TABLE_M) / 2]), yaw_rad


def main(node: LabNode) -> None:
    view = look(node)
    pick_and_place(node, *block_pose(points(view, red_pixels(view.rgb))))


if __name__ == "__main__":
    start(main)
