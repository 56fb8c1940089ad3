"""Episodes in a live world: start, keep, redo and drop, and the documents that tell of them. No ROS."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from robolab_ros.arrays import Vector3
from robolab_ros.config import suggestion
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.scene import Quaternion, SceneObject
from robolab_ros.models.scenery import Scenery
from robolab_ros.models.world_file import MAX_SEED, SCENERY, CameraSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.things import rigid_specs
from robolab_ros.records import Record
from robolab_ros.tasks.features import DATA_FPS, ENVIRONMENT, FPS, STATE, Features, Observation, is_judged
from robolab_ros.tasks.motors import Motors, motors_of
from robolab_ros.tasks.referee import Grade, Referee
from robolab_ros.tasks.standard import TASKS
from robolab_ros.tasks.task import Task

if TYPE_CHECKING:
    from robolab_ros.physics.world import World

Verdict = Literal["running", "kept", "dropped"]

IDLE = 0.01
"""An episode in which no number of the action changes by this much has no motion."""

_LONGEST_S = 1800.0
# A replay runs a little behind. So success is told this late, for one who keeps the episode at once.
_CONFIRMING_LOOKS = 3
_SEEDS_A_LIFE = 10_000


class EpisodeEvent(Record):
    """Sent when an episode starts, and again when it ends."""

    episode: str
    verdict: Verdict
    task: str
    instruction: str
    seed: int
    robot: str
    arms: int
    names: dict[str, list[str]]
    """The columns of each vector."""
    cameras: dict[str, CameraSpec]
    scenery: Scenery = Scenery()
    engine: str = "pybullet"
    fps: int = Field(default=FPS, gt=0)
    motors: Motors | None = None
    """LeRobot's names and units for the state and the action."""
    frames: int | None = None
    """At its end, how many were sent, so that a recording which lacks some is found out."""
    grade: Grade | None = None
    """At its end."""


class MeasuredTool(Record):
    position_m: Vector3
    orientation: Quaternion
    opening: float
    held: str | None


class EpisodeFrame(Record):
    episode: str
    time_s: float
    state: list[float]
    environment_state: list[float]
    commanded: list[float]
    """The setpoints now, laid out as an action. They are the action of the frame before."""
    joints: dict[str, float]
    tools: dict[str, MeasuredTool]
    objects: list[SceneObject]
    grade: Grade
    controlled: bool = False
    """Whether `motor_controller` has joined this episode's world, and so takes goals."""

    @property
    def observation(self) -> Observation:
        return {
            STATE: np.array(self.state, np.float32),
            ENVIRONMENT: np.array(self.environment_state, np.float32),
        }

    @property
    def sample(self) -> JointSample:
        positions = np.array(list(self.joints.values()))
        return JointSample(self.time_s, tuple(self.joints), positions, 0 * positions, 0 * positions)

    def snapshot(self, task: Task) -> Snapshot:
        cell, specs = task.cell, rigid_specs(task.spec.objects, task.cell)
        tools: dict[Side, MeasuredTool] = {side: self.tools[side] for side in cell.arms}
        return Snapshot(
            self.time_s,
            {side: np.array([self.joints[name] for name in arm.joints]) for side, arm in cell.arms.items()},
            {side: tool.opening for side, tool in tools.items()},
            {side: Pose(tool.position_m, tool.orientation) for side, tool in tools.items()},
            {side: tool.held for side, tool in tools.items()},
            {item.name: item for item in self.objects},
            fixed={name for name, item in specs.items() if item.fixed},
            cell=cell,
            joints=np.array([self.joints[name] for name in cell.limits]),
            specs=specs,
        )


class EpisodeStatus(Record):
    tasks: list[str]
    """Those that this table has the arms for."""
    task: str
    instruction: str
    running: bool
    success: bool
    """As measured now, or at the end of the last episode."""
    kept: int
    kept_successes: int
    recorded: bool
    """Whether this demo records a bag."""


class Episodes:
    """Each episode gets a new `world`, which starts as the environment's does with the same seed.

    Unless the table was set for a task, its own world waits meanwhile, and comes back as it was left.
    `announce` hears each event, after the world has been replaced. A request out of turn raises RefusedError.
    After `restarts` of its process it cannot know which seeds were used, so it begins far past them.
    """

    def __init__(
        self,
        world: "World",
        own: type[Task] | None,
        announce: Callable[[EpisodeEvent], object],
        restarts: int = 0,
        fps: int = DATA_FPS,
    ) -> None:
        self._fps = fps
        self.world, self._announce, self._cameras = world, announce, world.spec.cameras
        self._table = None if own else world
        self._scenery = Scenery(**{key: getattr(world.spec, key) for key in SCENERY})
        known = TASKS | ({own.name: own} if own else {})
        self._tasks = {name: task for name, task in known.items() if task.arms <= len(world.cell.arms)}
        self._chosen = own or TASKS["PickPlace"]
        self.next_seed = ((world.seed or 0) + restarts * _SEEDS_A_LIFE) % (MAX_SEED + 1)
        self._start_s, self._frames, self._has_moved = 0.0, 0, False
        self._running: EpisodeEvent | None = None
        self._good_looks, self._kept = 0, list[bool]()

    @property
    def running(self) -> bool:
        return self._running is not None

    @property
    def task(self) -> Task:
        """Of the running episode, or the last."""
        return self._referee.task

    def status(self, recorded: bool) -> EpisodeStatus:
        return EpisodeStatus(
            tasks=list(self._tasks),
            task=self._chosen.name,
            instruction=self._chosen.instruction,
            running=self.running,
            success=self._good_looks > _CONFIRMING_LOOKS,
            kept=len(self._kept),
            kept_successes=sum(self._kept),
            recorded=recorded,
        )

    def choose(self, name: str) -> None:
        if name not in self._tasks:
            raise RefusedError(f"this table has no task {name[:60]!r}; {suggestion(name, self._tasks)}")
        self._require_idle()
        self._chosen, self._good_looks = self._tasks[name], 0

    def start(self) -> str:
        self._require_idle()
        seed, task = self.next_seed, self._chosen(self.world.cell)
        self._change_to(world := type(self.world)(task.cell, task.spec, seed, engine=self.world.engine_name))
        self.next_seed, self._start_s = (seed + 1) % (MAX_SEED + 1), world.time_s
        self._features, self._referee, self._good_looks = Features(task), Referee(task), 0
        self._frames, self._has_moved = 0, False
        self._home = self._features.pack(tuple(task.cell.limits), world.setpoint)
        self._running = EpisodeEvent(
            episode=uuid.uuid4().hex[:12],
            verdict="running",
            task=task.name,
            instruction=task.instruction,
            seed=seed,
            robot=task.cell.name,
            arms=len(task.cell.arms),
            names=self._features.names,
            cameras=task.spec.cameras | self._cameras,
            scenery=self._scenery,
            engine=world.engine_name,
            fps=self._fps,
            motors=motors_of(task.cell),
        )
        self._announce(self._running)
        return f"{task.instruction} The layout's seed is {seed}."

    def keep(self) -> str:
        if self.running and not self._has_moved:
            raise RefusedError("no arm has moved in this episode, so there is nothing to keep")
        self._end("kept")
        return f"kept, as a {'success' if self._kept[-1] else 'failure'}; that makes {len(self._kept)}"

    def drop(self) -> str:
        self._end("dropped")
        return "dropped"

    def redo(self) -> str:
        """Drop it, and start again from the same layout."""
        self.next_seed = self._end("dropped", is_last=False).seed
        return self.start()

    def restart(self, seed: int | None = None) -> str:
        """For a reset, which is not meant as a verdict: as `redo`, but a success is kept."""
        verdict: Verdict = "kept" if self._referee.success and self._has_moved else "dropped"
        ended = self._end(verdict, is_last=False)
        self.next_seed = ended.seed if seed is None else seed
        self.start()
        how = "had succeeded, so it is kept" if verdict == "kept" else "was not done, and is dropped"
        return f"the episode {how}; another has begun"

    def advance(self, steps: int) -> list[EpisodeFrame]:
        """Step the world. Returns the frames that fell due, each at the step that is nearest its time.

        If the task's own code fails, it drops the episode and raises RobolabError.
        """
        frames = []
        while self._running and (ahead := self._steps_to_frame()) <= steps:
            if ahead:
                self.world.advance(ahead)
            steps -= ahead
            frames.append(self._frame(self._running.episode))
            if self._frames > _LONGEST_S * self._fps:
                # The referee holds every frame, so an episode that was forgotten must end.
                self._end("kept" if self._referee.success else "dropped")
        if steps:
            self.world.advance(steps)
        return frames

    def _steps_to_frame(self) -> int:
        return round((self._start_s + self._frames / self._fps - self.world.time_s) / self.world.step_s)

    def _frame(self, episode: str) -> EpisodeFrame:
        now, sample = Snapshot.of(self.world), self.world.joint_sample()
        if is_judged(self._frames, self._fps):
            try:
                self._referee.see(now)
            except RobolabError:
                self.drop()
                raise
            self._good_looks = self._good_looks + 1 if self._referee.success else 0
        self._frames += 1
        commanded = self._features.pack(sample.joint_names, self.world.setpoint)
        self._has_moved |= not np.allclose(commanded, self._home, 0, IDLE)
        seen = self._features.observe(now)
        return EpisodeFrame(
            episode=episode,
            time_s=now.time_s,
            state=seen[STATE].tolist(),
            environment_state=seen[ENVIRONMENT].tolist(),
            commanded=commanded.tolist(),
            joints=dict(zip(sample.joint_names, sample.positions.tolist(), strict=True)),
            tools={
                side: MeasuredTool(
                    position_m=tool.position_m,
                    orientation=tool.orientation,
                    opening=now.openings[side],
                    held=now.held[side],
                )
                for side, tool in now.tools.items()
            },
            objects=list(now.objects.values()),
            grade=self._referee.grade(with_reason=False),
        )

    def _change_to(self, world: "World") -> None:
        world.set_clock(self.world.time_s)
        if self.world is not self._table:
            self.world.close()
        self.world = world

    def _end(self, verdict: Verdict, is_last: bool = True) -> EpisodeEvent:
        if not self._running:
            raise RefusedError("no episode is running: start one first")
        grade = self._referee.grade(with_reason=False)
        # An episode must end even if the task cannot say what is amiss.
        with suppress(RobolabError):
            grade = self._referee.grade()
        outcome = {"verdict": verdict, "frames": self._frames, "grade": grade}
        ended, self._running = self._running.model_copy(update=outcome), None
        self._kept += [self._referee.success] * (verdict == "kept")
        if self._table and is_last:
            self._change_to(self._table)
        self._announce(ended)
        return ended

    def _require_idle(self) -> None:
        if self._running:
            raise RefusedError("an episode is running: keep it or drop it first")
