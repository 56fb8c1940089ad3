"""The crate arm as an embodiment."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates import prompt
from robolab_ros.brain.crates.claims import Claim
from robolab_ros.brain.crates.judge import Verdict, judge
from robolab_ros.brain.crates.reader import Context
from robolab_ros.brain.crates.rig import WATCH_AFTER_S, Rig
from robolab_ros.brain.crates.sequence import MotionSequence
from robolab_ros.brain.crates.skills import compose
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.brain.documents import ArmPose, PlanKeyframe
from robolab_ros.brain.plan import SKILLS, Plan
from robolab_ros.brain.planner import Request
from robolab_ros.brain.watch import at_rest
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.segments import Milestone
from robolab_ros.models.arm import GRIP_FORCE_N, JOINTS, ROOM_SIDE_M, arm_robot
from robolab_ros.models.crates import crate_layout
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.shapes import Box, Material, Origin, Part
from robolab_ros.models.world_file import CameraSpec
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.paths import data_dir

if TYPE_CHECKING:
    from robolab_ros.physics.cameras import Cameras


class Crates:
    """`layout` says where the crates began. Without it, that is where they are at the first command."""

    scene, plan_type, skills, watch_after_s, replans = "arm", Plan, SKILLS, WATCH_AFTER_S, False

    def __init__(self, grip_force_n: float = GRIP_FORCE_N, layout: int | None = None) -> None:
        self.memory_path = data_dir() / "arm_memory.json"
        self._grip_force_n, self._layout = grip_force_n, layout

    @cached_property
    def scratch(self) -> Rig:
        return Rig(grip_force_n=self._grip_force_n)

    def measured(self, joints: JointSample, objects: Iterable[SceneObject]) -> CrateWorld:
        return CrateWorld.measured(joints, objects)

    def at_rest(self, earlier: CrateWorld, now: CrateWorld) -> bool:
        return at_rest(earlier, now)

    def beginnings(self, world: CrateWorld) -> dict[str, Floats]:
        crates = world.crates.values() if self._layout is None else crate_layout(self._layout)
        return {item.name: np.array(item.position_m) for item in crates}

    def describe(self, world: CrateWorld) -> dict[str, Any]:
        return prompt._scene(world)

    def system_prompt(self) -> str:
        return prompt.system_prompt(arm_robot().to_urdf())

    def conventions(self) -> str:
        return prompt._conventions(arm_robot().to_urdf())

    def reader(self, request: Request[CrateWorld]) -> Context:
        return Context(request)

    def rehearsed(
        self,
        world: CrateWorld,
        plan: Plan,
        claims: Sequence[Claim],
        sequence: MotionSequence | None,
        checkpoint: Callable[[], None],
    ) -> MotionSequence:
        sequence = sequence or compose(world, plan.steps).claiming(*claims)
        self.scratch.restore(sequence.start)
        verdict = judge(sequence, self.scratch.perform(sequence, checkpoint))
        if not verdict.ok:
            raise RefusedError(f"in rehearsal, {verdict.message}")
        return sequence

    def keyframe(self, milestone: Milestone) -> PlanKeyframe:
        angles = ArmPose(**dict(zip(JOINTS, milestone.pose.round(4).tolist(), strict=True)))
        return PlanKeyframe(time_s=round(milestone.time_s, 3), label=milestone.label, joints=angles)

    def begin(self, sequence: MotionSequence) -> "OneMotion":
        return OneMotion(sequence)

    def new_rig(self) -> Rig:
        return Rig(self._layout or 0, self._grip_force_n)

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
        if "scratch" in vars(self):
            self.scratch.close()


class OneMotion:
    """The whole plan is one trajectory, judged at its end."""

    def __init__(self, sequence: MotionSequence) -> None:
        self._sequence = sequence
        self.moved_from: dict[str, Floats] = {}
        self.verdict: Verdict | None = None

    @property
    def motion(self) -> Trajectory | None:
        return None if self.verdict else self._sequence.trajectory()

    def progress(self, share: float) -> float:
        return share

    def is_upset(self, world: CrateWorld) -> bool:
        return False

    def note(self, trace: Sequence[CrateWorld]) -> None:
        lifted = {world.held for world in trace}
        self.moved_from = {name: at_m for name, at_m in self._sequence.picked_from.items() if name in lifted}

    def advance(self, trace: Sequence[CrateWorld], checkpoint: Callable[[], None]) -> None:
        self.note(trace)
        self.verdict = judge(self._sequence, trace)
