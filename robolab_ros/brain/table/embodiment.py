"""The table as an embodiment."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robolab_ros.brain import skills as skill
from robolab_ros.brain.conversation import Conversation
from robolab_ros.brain.embodiment import Rig
from robolab_ros.brain.memory import memory_path
from robolab_ros.brain.report import state_of
from robolab_ros.brain.sequence import MotionSequence
from robolab_ros.brain.table.motions import TableMotions
from robolab_ros.brain.table.reader import TableReader, shape_of
from robolab_ros.manipulation.placements import EASY_REACH
from robolab_ros.manipulation.routes import prepare
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import NO_SEED, WorldSpec, load_world
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.planning_scene import PlanningScene
from robolab_ros.robots import arm_models, load_robot
from robolab_ros.teleop.station import Station
from robolab_ros.text import point_text

if TYPE_CHECKING:
    from robolab_ros.physics.cameras import Cameras


class Table:
    """The table as an embodiment for a `Session`. The arguments are those of `robolab teleop`. Raises
    InputError."""

    scene = "table"
    skills: Sequence[type[skill.Skill]] = (
        skill.Pick, skill.Place, skill.PutDown, skill.PlaceOn, skill.PlaceIn, skill.PlaceBeside,
        skill.PlaceBetween, skill.PlaceAcross, skill.MoveBy, skill.Push, skill.Turn, skill.Stand,
        skill.PourInto, skill.Open, skill.Close, skill.HandOver, skill.Tower, skill.Row, skill.Wall,
        skill.Pyramid, skill.MoveTo, skill.Grip, skill.Gesture, skill.Home, skill.Speed,
    )  # fmt: skip

    def __init__(
        self,
        robot: Cell | str = "",
        arms: int | None = None,
        world: WorldSpec | Path | str | None = None,
        seed: int | None = None,
        engine: str = "pybullet",
    ) -> None:
        self.cell = robot if isinstance(robot, Cell) else load_robot(robot, arms)
        self.seed = seed
        """Of the layout that "put everything back" means."""
        self.memory_path = memory_path(self.scene)
        self._given = world if isinstance(world, WorldSpec) else load_world(world) if world else None
        self._solids = PlanningScene(self.cell, self._given, seed, engine=engine)
        # A live node measures on one thread and plans on another, and a model keeps working state.
        self._models, self._seeing = arm_models(self.cell), arm_models(self.cell)
        self.motions = TableMotions(self._solids, self._models)
        for model in self._models.values():
            prepare(model)

    def set_out(self, spec: WorldSpec, seed: int | None, engine: str = "") -> None:
        """Follow a running demo to another layout, to other objects, or to its engine."""
        engine = engine or self._solids.engine_name
        if (spec.objects, engine) != (self._solids.spec.objects, self._solids.engine_name):
            old, self._solids = self._solids, PlanningScene(self.cell, spec, seed, engine=engine)
            self.motions = TableMotions(self._solids, self._models)
            old.close()
        self._given, self.seed = spec, seed

    def measured(self, joints: JointSample, objects: Iterable[SceneObject]) -> Snapshot:
        return Snapshot.measured(self.cell, self._solids.spec, self._seeing, joints, objects)

    def start(self) -> Snapshot:
        solids = self._solids
        solids.reset_objects(NO_SEED if self.seed is None else self.seed)
        return Snapshot.measured(
            self.cell, solids.spec, self._models, solids.joint_sample(), solids.objects()
        )

    def describe(self, world: Snapshot) -> dict[str, Any]:
        objects = [
            {
                "name": name,
                "shape": shape_of(world, name),
                "color": body.color,
                "size": body.size_m.tolist(),
                "position": body.centre_m.tolist(),
                "yaw_deg": round(math.degrees(body.yaw_rad)),
                **state_of(world, name),
                **({"contains": world.contents(name)} if body.is_container else {}),
                "held_by": world.holder(name),
                "fixed": body.fixed,
            }
            for name, body in world.bodies.items()
        ]
        arms = {
            side: {
                "gripper": list(tool.position_m),
                "orientation": list(tool.orientation),
                "opening": world.openings[side],
                "held": world.held[side],
            }
            for side, tool in world.tools.items()
        }
        return {"objects": objects, "arms": arms}

    def conventions(self) -> str:
        return _conventions(self.cell)

    def reader(self, sequence: MotionSequence[Snapshot], conversation: Conversation) -> TableReader:
        return TableReader(sequence, conversation)

    def new_rig(self) -> Rig[Snapshot]:
        station = Station(self.cell, world=self._given, seed=self.seed, engine=self._solids.engine_name)
        world = station.world

        def reset() -> None:
            station.reset(self.seed)
            # A world file may start an object in the air.
            station.wait(0.04)
            while world.time_s < 3 and not all(map(world.is_at_rest, world.spec.objects)):
                station.wait(0.1)

        reset()
        return Rig(station.runner, lambda: self.measured(world.joint_sample(), world.objects()), reset)

    def cameras(self) -> "Cameras":
        from robolab_ros.physics.cameras import Cameras

        return Cameras(self.cell, self._given)

    def close(self) -> None:
        self._solids.close()


def _conventions(cell: Cell) -> str:
    inner_m, outer_m = (share * cell.reach_m for share in EASY_REACH)
    arms = "\n".join(
        f"- `{side}`: {len(arm.joints)} axes, with its base at {point_text(arm.mount_m[:2])}. Its fingers "
        "go round "
        f"up to {arm.gripper.widest_m:.3f} m."
        for side, arm in cell.arms.items()
    )
    return f"""\
# The table
Lengths are in metres. x points away from the user, y to the user's left, and z up. The top is at \
z = {TABLE_HEIGHT_M:g}, and ends at x = ±{cell.table_size_m[0] / 2:.2f} and y = \
±{cell.table_size_m[1] / 2:.2f}. Directions are the user's: left is +y, "forward" and "behind" are +x, and \
"closer" and "in front of" are -x. A position is the centre of an object's bounding box, `size` its sides \
along its own axes, and `orientation` a quaternion x, y, z, w. `posture` says whether it has fallen over. \
Each part that moves, such as a drawer, is an object too, named OBJECT_PART. `joints` are in metres or \
radians, and `open` goes from 0, closed, to 1.

# The robot
It is {cell.name}, and faces the user:
{arms}
An arm grasps from any side that it can, most easily from {inner_m:.2f} to {outer_m:.2f} m from its base. \
Only friction holds an object, and a gripper holds one at a time.

# Skills
They work out grasps, inverse kinematics and paths that touch nothing, and choose the arm. A skill that sets \
an object down picks it up first. They also do the chores: what covers an object, or is in the gripper \
already, is set aside, a drawer is opened to reach into it, and an object is handed over when only the other \
arm reaches its place. A container is carried upright, with its contents, and what the fingers cannot get \
round is pushed. Prefer a skill that names objects to one with coordinates: it follows an object that \
someone moves meanwhile. "A bit" is about an object's width. To put an object back, use place with its \
earlier position and yaw or orientation, or place_on if it stood on another."""
