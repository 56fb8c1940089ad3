"""The crate arm as an embodiment."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from robolab_ros.brain.conversation import Conversation
from robolab_ros.brain.crates.conventions import conventions
from robolab_ros.brain.crates.motions import CrateMotions, CrateRig
from robolab_ros.brain.crates.reader import CrateReader
from robolab_ros.brain.crates.skills import SKILLS
from robolab_ros.brain.crates.world import CrateWorld, free_spots
from robolab_ros.brain.sequence import MotionSequence
from robolab_ros.brain.skills import Skill
from robolab_ros.models.arm import GRIP_FORCE_N, JOINTS, ROOM_SIDE_M, arm_robot
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.shapes import Box, Material, Origin, Part
from robolab_ros.models.world_file import CameraSpec
from robolab_ros.motion.trajectory import JointSample

if TYPE_CHECKING:
    from robolab_ros.physics.cameras import Cameras


class Crates:
    scene = "arm"
    skills: Sequence[type[Skill]] = SKILLS

    def __init__(self, grip_force_n: float = GRIP_FORCE_N, layout: int = 0) -> None:
        self._grip_force_n, self._layout = grip_force_n, layout
        self._scratch = self.new_rig()
        self._start, self.motions = self._scratch.world(), CrateMotions(self._scratch)

    def measured(self, joints: JointSample, objects: Iterable[SceneObject]) -> CrateWorld:
        return CrateWorld.measured(joints, objects)

    def start(self) -> CrateWorld:
        return self._start

    def describe(self, world: CrateWorld) -> dict[str, Any]:
        crates = [
            {
                "name": name,
                "position": world.position(name).tolist(),
                "from_gripper": math.dist(world.position(name), world.gripper_m),
                "on": world.below(name) or "floor",
            }
            for name in world.nearest(world.gripper_m)
        ]
        return {
            "joints": dict(zip(JOINTS, world.joints.tolist(), strict=True)),
            "gripper": world.gripper_m.tolist(),
            "held": world.load,
            "crates_nearest_first": crates,
            "free_floor": [spot.tolist() for spot in free_spots(world, world.gripper_m)],
        }

    def conventions(self) -> str:
        return conventions(arm_robot().to_urdf())

    def reader(self, sequence: MotionSequence[CrateWorld], conversation: Conversation) -> CrateReader:
        return CrateReader(sequence, conversation)

    def new_rig(self) -> CrateRig:
        return CrateRig(self._layout, self._grip_force_n)

    def cameras(self) -> "Cameras":
        from robolab_ros.physics.cameras import Cameras

        views = {
            "scene": CameraSpec(position_m=(3.0, -1.6, 2.6), look_at_m=(0, 0, 0.2), fov_deg=50),
            "top": CameraSpec(position_m=(0, 0, 5.0), look_at_m=(0, 0, 0), up=(1, 0, 0), fov_deg=45),
        }
        grey = Material("floor", (0.55, 0.57, 0.6, 1.0))
        floor = Part(Box((ROOM_SIDE_M, ROOM_SIDE_M, 0.02)), Origin((0.0, 0.0, -0.009)), grey)
        return Cameras.of_urdf(arm_robot().to_urdf(), views, floor)

    def close(self) -> None:
        self._scratch.close()
