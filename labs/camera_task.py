"""Grades the camera lab."""

from collections.abc import Sequence
from typing import ClassVar

from robolab_ros.models import CameraSpec, ObjectSpec
from robolab_ros.tasks import Snapshot, Task


class Camera(Task):
    instruction = "Find the red block with the camera, and put it in the tray."
    robot = "panda"
    shows_poses = False
    time_limit_s = 20.0
    cameras: ClassVar = {
        "front": CameraSpec(
            position_m=(-0.5, 0.0, 1.3), look_at_m=(-0.14, 0.0, 0.8), fov_deg=50, depth_noise_m=0.002
        )
    }

    def objects(self) -> dict[str, ObjectSpec]:
        return {
            "red_block": self.block("red", left=(0.0, 0.24)),
            "green_block": self.block("green", ahead=(0.54, 0.6), left=(-0.1, 0.2)),
            "tray": self.tray(),
        }

    def brief(self, start: Snapshot) -> dict[str, Sequence[float]]:
        return {"tray_m": start.objects["tray"].position_m}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return now.is_on("red_block", "tray")
