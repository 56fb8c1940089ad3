"""Gymnasium environments: `gymnasium.make("robolab_ros.envs:robolab/Lift-v0", robot="so101")`."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.imports import require
from robolab_ros.models.cell import Cell
from robolab_ros.models.world_file import MAX_SEED, load_world
from robolab_ros.physics.cameras import Cameras, Picture
from robolab_ros.physics.runner import Runner
from robolab_ros.physics.world import World
from robolab_ros.robots import load_robot
from robolab_ros.tasks import FPS, TASKS, Expert, Features, Referee, Snapshot, Task, load_task
from robolab_ros.tasks.expert import solve
from robolab_ros.tasks.features import ENVIRONMENT, IMAGES, STATE, Observation, checked
from robolab_ros.teleop.controller import ArmController

require("learn", "gymnasium")

import gymnasium  # noqa: E402
from gymnasium import spaces  # noqa: E402

__all__ = ["TaskEnv", "register"]

# An end-effector action of 1, for an arm of the built-in size.
_STEP_M, _STEP_RAD = 0.04, 0.2
_FARTHEST = 20.0


class TaskEnv(gymnasium.Env[Observation, ArrayLike]):
    """A task on the live demo's controller and physics, at 10 steps a second. The reward is 1 on success.

    With `action_type="joints"` an action is as `Features` says. With "end_effector" it is seven numbers from
    -1 to 1 for each arm: a shift and a turn of the tool along the world's axes, and -1 to close or 1 to open.
    `cameras` adds their pictures to the observation. `obs_type="pixels"` leaves the objects' poses out of it,
    and takes `scene` and `wrist` if no cameras are named. `world` names a world file, for its cameras.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": FPS}  # noqa: RUF012

    def __init__(
        self,
        task: str | type[Task],
        robot: Cell | Path | str | None = "",
        arms: int | None = None,
        action_type: str = "joints",
        obs_type: str = "state",
        cameras: Sequence[str] = (),
        render_mode: str | None = None,
        world: Path | str | None = None,
    ) -> None:
        for what, given, choices in (
            ("action_type", action_type, ("joints", "end_effector")),
            ("obs_type", obs_type, ("state", "pixels")),
            ("render_mode", render_mode, (None, "rgb_array")),
        ):
            if given not in choices:
                raise InputError(f"{what} is {choices[0]!r} or {choices[1]!r}, not {given!r}")
        self.render_mode, self._by_sight = render_mode, obs_type == "pixels"
        self._watched = (
            [cameras] if isinstance(cameras, str) else cameras or ["scene", "wrist"] * self._by_sight
        )
        kind = load_task(task) if isinstance(task, str) else task
        self.task = kind(robot if isinstance(robot, Cell) else load_robot(robot or "", arms or kind.arms))
        cell, self.features, self.referee = self.task.cell, Features(self.task), Referee(self.task)
        self._spec = self.task.with_cameras_of(load_world(world) if world else None)
        self.world, self._controller = World(cell, self.task.spec), ArmController(cell)
        self._runner = Runner(self.world, self._controller, 1 / FPS)
        self.snapshot = Snapshot.of(self.world)
        """As measured after the last step."""
        names, lower, upper = self.features.names, self.features.lower, self.features.upper
        self._by_tool = action_type == "end_effector"
        parts = ("dx", "dy", "dz", "turn_x", "turn_y", "turn_z", "grip")
        self.action_names = (
            [f"{s}_{p}" for s in cell.arms for p in parts] if self._by_tool else names["action"]
        )
        self._ones = ones = np.ones(len(self.action_names))
        self.action_space = _box(-ones, ones) if self._by_tool else _box(lower, upper)
        far = np.full(len(names[ENVIRONMENT]), _FARTHEST)
        # Contact can push a joint a little past its limit.
        boxes: dict[str, spaces.Space[Any]] = {STATE: _box(lower - 1, upper + 1)}
        if not self._by_sight:
            boxes[ENVIRONMENT] = _box(-far, far)
        for name in self._watched:
            camera = self.cameras.spec(name)
            boxes[IMAGES + name] = spaces.Box(0, 255, (camera.height, camera.width, 3), np.uint8)
        self.observation_space = cast(spaces.Space[Observation], spaces.Dict(boxes))

    @cached_property
    def cameras(self) -> Cameras:
        return Cameras(self.task.cell, self._spec)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """The layout is that of `seed`, as everywhere in the lab. `info["seed"]` says which it was."""
        super().reset(seed=seed)
        layout = int(self.np_random.integers(MAX_SEED)) if seed is None else seed % (MAX_SEED + 1)
        self.world.reset(layout)
        self._runner.restart()
        self._aims = {side: np.array(arm.home) for side, arm in self.task.cell.arms.items()}
        self.referee = Referee(self.task)
        return self._observe(), {"is_success": False, "seed": layout}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self.world.seed is None:
            raise RefusedError("call reset before step")
        joints = self._joints(action) if self._by_tool else action
        self._controller.accept(self.features.goal(joints, self.world.time_s))
        self._runner.tick()
        observation, success = self._observe(), self.referee.success
        return observation, float(success), success, False, {"is_success": success}

    def render(self) -> Any:
        """The `scene` camera's picture, with `render_mode="rgb_array"`."""
        return self.picture("scene").rgb if self.render_mode else None

    def picture(self, camera: str) -> Picture:
        """With depth, and the camera's pose."""
        return self.cameras.render(camera, self.world.joint_sample(), self.world.objects())

    def expert(self) -> Expert:
        """The built-in expert, as a policy with joint actions. Call its `reset` after each of this one's."""
        if self._by_tool:
            raise InputError('the expert needs action_type="joints"')
        return Expert(self.task, self._controller.models, lambda: self.snapshot)

    def hindrances(self) -> list[str]:
        """What the controller says is holding an arm back."""
        messages = {side: self._controller.status(side).message for side in self.task.cell.arms}
        return [f"{self.snapshot.arm_text(side)}: {text}" for side, text in messages.items() if text]

    def close(self) -> None:
        self.world.close()
        if "cameras" in vars(self):
            self.cameras.close()

    def _observe(self) -> Observation:
        self.snapshot = Snapshot.of(self.world)
        self.referee.see(self.snapshot)
        observation = self.features.observe(self.snapshot)
        if self._by_sight:
            del observation[ENVIRONMENT]
        return observation | {IMAGES + name: self.picture(name).rgb for name in self._watched}

    def _joints(self, action: ArrayLike) -> Floats:
        rows, parts = checked(action, self.action_names, -self._ones, self._ones).reshape(-1, 7), []
        for (side, model), row in zip(self._controller.models.items(), rows, strict=True):
            # From the last aim, so that the steps add up; unless the arm is held far back from it.
            aim, measured = self._aims[side], self.snapshot.angles[side]
            aim = measured + (aim - measured) / max(1.0, np.abs(aim - measured).max() / 0.3)
            target = model.tool_pose(aim).moved(_STEP_M * model.scale * row[:3], _STEP_RAD * row[3:6])
            self._aims[side] = solve(model, aim, target)
            parts += [self._aims[side], (row[6:] + 1) / 2]
        return np.concatenate(parts)


def register(task: type[Task]) -> str:
    """Make a task known to `gymnasium.make`, with its time limit. Returns the id, `robolab/NAME-v0`."""
    name, steps = f"robolab/{task.name}-v0", round(task.time_limit_s * FPS)
    given = task.name if TASKS.get(task.name) is task else task
    gymnasium.register(name, f"{__name__}:TaskEnv", max_episode_steps=steps, kwargs={"task": given})
    return name


def _box(lower: Floats, upper: Floats) -> spaces.Box:
    return spaces.Box(lower.astype(np.float32), upper.astype(np.float32))


for _task in TASKS.values():
    register(_task)
