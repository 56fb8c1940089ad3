"""The table as an embodiment."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robolab_ros.arrays import Floats
from robolab_ros.brain.documents import PlanKeyframe
from robolab_ros.brain.language.literal import is_question
from robolab_ros.brain.plan import Plan
from robolab_ros.brain.planner import Request
from robolab_ros.brain.table import prompt
from robolab_ros.brain.table.execution import TableExecution
from robolab_ros.brain.table.reader import TableReader
from robolab_ros.brain.table.rehearsal import WATCH_AFTER_S, Rehearsal
from robolab_ros.brain.table.sequence import Aim, TableSequence
from robolab_ros.brain.table.skills import SKILLS, TablePlan
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.routes import prepare
from robolab_ros.manipulation.segments import Milestone
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.cell import Cell
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import NO_SEED, WorldSpec, load_world
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.paths import data_dir
from robolab_ros.physics.planning_scene import PlanningScene
from robolab_ros.robots import arm_models, load_robot
from robolab_ros.teleop.station import Station

if TYPE_CHECKING:
    from robolab_ros.physics.cameras import Cameras


class Table:
    """The table as an embodiment for a `Session`. The arguments are those of `robolab teleop`. Raises
    InputError."""

    scene, skills, watch_after_s, replans = "table", SKILLS, WATCH_AFTER_S, True
    plan_type: type[Plan] = TablePlan

    def __init__(
        self,
        robot: Cell | str = "",
        arms: int | None = None,
        world: WorldSpec | Path | str | None = None,
        seed: int | None = None,
    ) -> None:
        self.cell = robot if isinstance(robot, Cell) else load_robot(robot, arms)
        self.seed = seed
        """Of the layout that "put everything back" means."""
        self.memory_path = data_dir() / "table_memory.json"
        self._given = world if isinstance(world, WorldSpec) else load_world(world) if world else None
        self._solids = PlanningScene(self.cell, self._given, seed)
        # A live node measures on one thread and plans on another, and a model keeps working state.
        self._models, self._seeing = arm_models(self.cell), arm_models(self.cell)
        self._rehearsal = Rehearsal(self._solids, self._models)
        for model in self._models.values():
            prepare(model)
        # Compiling the grammar would delay the first command.
        start = self.measured(self._solids.joint_sample(), self._solids.objects())
        is_question(Request("put it on the table", start, embodiment=self))

    def set_out(self, spec: WorldSpec, seed: int | None) -> None:
        """Follow a running demo to another layout, or to other objects."""
        if spec.objects != self._solids.spec.objects:
            old, self._solids = self._solids, PlanningScene(self.cell, spec, seed)
            self._rehearsal = Rehearsal(self._solids, self._models)
            old.close()
        self._given, self.seed = spec, seed

    def measured(self, joints: JointSample, objects: Iterable[SceneObject]) -> Snapshot:
        return Snapshot.measured(self.cell, self._solids.spec, self._seeing, joints, objects)

    def at_rest(self, earlier: Snapshot, now: Snapshot) -> bool:
        return now.is_like(earlier, 5e-4, 5e-4)

    def beginnings(self, world: Snapshot) -> dict[str, Floats]:
        solids = self._solids
        solids.reset_objects(NO_SEED if self.seed is None else self.seed)
        start = Snapshot.measured(
            self.cell, solids.spec, self._models, solids.joint_sample(), solids.objects()
        )
        return {name: start.placing(name) for name in start.bodies}

    def describe(self, world: Snapshot) -> dict[str, Any]:
        return prompt.describe(world)

    def system_prompt(self) -> str:
        return prompt.system_prompt(self.cell)

    def conventions(self) -> str:
        return prompt.conventions(self.cell)

    def reader(self, request: Request[Snapshot]) -> TableReader:
        return TableReader(request, TableSequence(self._rehearsal, request.world, request.world))

    def rehearsed(
        self,
        world: Snapshot,
        plan: Plan,
        claims: Sequence[Goal],
        sequence: TableSequence | None,
        checkpoint: Callable[[], None],
    ) -> TableSequence:
        """Each step is rehearsed as it is composed."""
        if sequence:
            return sequence
        assert isinstance(plan, TablePlan)
        sequence = TableSequence(self._rehearsal, world, world)
        for step in plan.steps:
            sequence = sequence.applied(step, checkpoint)
        for claim in claims:
            if fault := claim.fault(sequence.world):
                raise RefusedError(f"that would not end as asked: {fault}")
        return replace(sequence, aims=(*sequence.aims, *(Aim(claim, 1.0, ()) for claim in claims)))

    def keyframe(self, milestone: Milestone) -> PlanKeyframe:
        positions = dict(zip(self.cell.limits, milestone.pose.round(4).tolist(), strict=True))
        return PlanKeyframe(time_s=round(milestone.time_s, 3), label=milestone.label, positions=positions)

    def begin(self, sequence: TableSequence) -> TableExecution:
        return TableExecution(sequence)

    def new_rig(self) -> "TableRig":
        return TableRig(self, Station(self.cell, world=self._given, seed=self.seed))

    def cameras(self) -> "Cameras":
        from robolab_ros.physics.cameras import Cameras

        return Cameras(self.cell, self._given)

    def close(self) -> None:
        self._solids.close()


class TableRig:
    """The arms themselves, for a run with no ROS."""

    def __init__(self, table: Table, station: Station) -> None:
        self._table, self._station = table, station
        self.simulation, self.controller = station.world, station.controller
        self.reset()

    def world(self) -> Snapshot:
        return self._table.measured(self.simulation.joint_sample(), self.simulation.objects())

    def run(self, seconds: float) -> list[Snapshot]:
        self._station.wait(seconds)
        return [self.world()]

    def reset(self) -> None:
        self._station.reset(self._table.seed)
        # A world file may start an object in the air.
        self._station.wait(0.04)
        while self.simulation.time_s < 3 and not all(
            map(self.simulation.is_at_rest, self.simulation.spec.objects)
        ):
            self._station.wait(0.1)

    def close(self) -> None:
        self._station.close()
