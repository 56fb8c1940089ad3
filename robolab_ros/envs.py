"""Gymnasium environments: `gymnasium.make("robolab_ros.envs:robolab/Lift-v0", robot="so101")`."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError, RefusedError, RobolabError
from robolab_ros.imports import require
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.world_file import MAX_SEED, load_world
from robolab_ros.physics.cameras import Cameras, Picture
from robolab_ros.physics.randomizing import generator
from robolab_ros.physics.runner import Runner
from robolab_ros.physics.world import World, WorldState
from robolab_ros.robots import load_robot
from robolab_ros.tasks import FPS, TASKS, Expert, Features, Referee, Snapshot, Task, load_task
from robolab_ros.tasks.features import ENVIRONMENT, IMAGES, MOST_FPS, STATE, checked, is_judged, numbers
from robolab_ros.tasks.task import blaming
from robolab_ros.tasks.views import views_of, with_views
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.drive import ArmsDrive
from robolab_ros.teleop.modes import CommandKind
from robolab_ros.teleop.tracking import solve

require("learn", "gymnasium")

import gymnasium  # noqa: E402
from gymnasium import spaces  # noqa: E402
from gymnasium.envs.registration import WrapperSpec  # noqa: E402

__all__ = ["TaskEnv", "register"]

# An end-effector action of 1, for an arm of the built-in size.
_SPEED_M_S, _TURN_RAD_S = 0.4, 2.0
_TOOL_ACTION = ("dx", "dy", "dz", "turn_x", "turn_y", "turn_z", "grip")
_COMMANDS: dict[str, CommandKind] = {"torque": "effort", "velocity": "velocity"}
_VELOCITY = "observation.velocity"
_FARTHEST, _FASTEST = 20.0, 10_000.0

_Step = tuple[Any, float, bool, bool, dict[str, Any]]


@dataclass(frozen=True)
class EnvState:
    """What `TaskEnv.get_state` gives."""

    rules: tuple[object, ...]
    world: WorldState
    runner: bytes
    steps: int
    aims: dict[Side, Floats]
    seen: tuple[Snapshot, ...]
    random: np.random.Generator


class TaskEnv(gymnasium.Env[Any, ArrayLike]):
    """A task on the live demo's controller, at `fps` steps a second. Raises InputError.

    With `action_type="joints"` an action is as `Features` says. With "end_effector" it is seven numbers from
    -1 to 1 for each arm: the tool's speed and turn along the world's axes, and -1 to close or 1 to open.
    "torque" and "velocity" give each arm's joints an effort or a speed in place of an angle. They run at 100
    steps a second unless `fps` says otherwise, and add the joints' speeds to the observation.
    `cameras` adds their pictures to the observation. `obs_type="pixels"` leaves the objects' poses out of it,
    and takes `scene` and `wrist` if no cameras are named. "vector" is the one array of `Features.vector`.
    `world` names a world file, for its looks. The reward is 1 on success, and `reward_type="dense"` adds
    the task's own. The referee looks ten times a second at any rate, as it does live. With `randomize`, the
    seed also varies the objects, the pictures, the arms' start, their servos and the expert.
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
        fps: int | None = None,
        reward_type: str = "sparse",
        engine: str = "mujoco",
        randomize: bool = False,
    ) -> None:
        for what, given, choices in (
            ("action_type", action_type, ("joints", "end_effector", *_COMMANDS)),
            ("obs_type", obs_type, ("state", "pixels", "vector")),
            ("reward_type", reward_type, ("sparse", "dense")),
            ("render_mode", render_mode, (None, "rgb_array")),
        ):
            if given not in choices:
                raise InputError(f"{what} is {' or '.join(map(repr, choices))}, not {given!r}")
        self._command = _COMMANDS.get(action_type)
        if fps is None:
            fps = MOST_FPS if self._command else FPS
        if fps not in range(FPS, MOST_FPS + 1):
            raise InputError(f"fps is a whole number from {FPS} to {MOST_FPS}, not {fps!r}")
        if obs_type == "vector" and cameras:
            raise InputError('obs_type="vector" has no room for pictures: leave `cameras` out')
        kind = load_task(task) if isinstance(task, str) else task
        if reward_type == "dense" and kind.reward is Task.reward:
            raise InputError(f"{kind.name} has no dense reward: give it a `reward` method")
        self.fps, self.render_mode, self._obs_type = int(fps), render_mode, obs_type
        self.metadata = self.metadata | {"render_fps": self.fps}
        self._by_tool, self._is_dense = action_type == "end_effector", reward_type == "dense"
        usual = ["scene", "wrist"] if obs_type == "pixels" else []
        views, self.randomize = views_of(cameras or usual), bool(randomize)
        self._watched = [view.name for view in views]
        self.task = kind(
            robot if isinstance(robot, Cell) else load_robot(robot or kind.robot, arms or kind.arms)
        )
        cell, self.features, self.referee = self.task.cell, Features(self.task), Referee(self.task)
        self._spec = with_views(cell, self.task.with_cameras_of(load_world(world) if world else None), views)
        self.world = World(cell, self.task.spec, engine=engine, randomize=self.randomize)
        self._controller = ArmController(cell)
        self.world.keeps_trace, self._drive = bool(kind.bounds), ArmsDrive(self._controller)
        self._runner = Runner(self.world, self._drive)
        self.steps = 0
        """Since the last reset."""
        self._snapshot: Snapshot | None = None
        self.action_names, self._limits = (
            self.features.names["action"],
            (self.features.lower, self.features.upper),
        )
        if self._by_tool:
            self.action_names = [f"{side}_{part}" for side in cell.arms for part in _TOOL_ACTION]
            self._limits = -np.ones(len(self.action_names)), np.ones(len(self.action_names))
        if self._command:
            limits = map(cell.limits.get, self.action_names)
            most = [
                (-getattr(at, self._command), getattr(at, self._command)) if at else (0, 1) for at in limits
            ]
            self._limits = np.array(most, float)[:, 0], np.array(most, float)[:, 1]
        self.action_space, self.observation_space = _box(*self._limits), self._observation_space()

    @cached_property
    def cameras(self) -> Cameras:
        return Cameras(self.task.cell, self._spec)

    @property
    def snapshot(self) -> Snapshot:
        """As measured after the last step."""
        self._snapshot = self._snapshot or Snapshot.of(self.world)
        return self._snapshot

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """The layout is that of `seed`, as everywhere in the lab. `info["seed"]` says which it was."""
        super().reset(seed=seed)
        layout = int(self.np_random.integers(MAX_SEED)) if seed is None else seed % (MAX_SEED + 1)
        self.world.reset(layout)
        self._runner.restart()
        self._aims = {side: np.array(arm.home) for side, arm in self.task.cell.arms.items()}
        self.steps, self._snapshot, self.referee = 0, None, Referee(self.task)
        self._aims |= self.snapshot.angles if self.randomize else {}
        self.referee.see(self.snapshot)
        return self._observe(), {"is_success": False, "seed": layout}

    def step(self, action: ArrayLike) -> _Step:
        if self.world.seed is None:
            raise RefusedError("call reset before step")
        # Where a frame is no whole number of the engine's steps, each ends as near its time as it can.
        steps = round(((self.steps + 1) / self.fps - self.world.time_s) / self.world.step_s)
        if self._command:
            self._send_commands(action, self._command)
            self._runner.advance(steps)
        else:
            self._runner.step_to(
                self.features.positions(self._joints(action) if self._by_tool else action), steps
            )
        self.steps, self._snapshot = self.steps + 1, None
        if is_judged(self.steps, self.fps):
            self.referee.see(self.snapshot)
        success = self.referee.success
        reward = success + (self._dense_reward() if self._is_dense else 0.0)
        return self._observe(), reward, success, False, {"is_success": success}

    def get_state(self) -> EnvState:
        """Picklable. From it the same actions give the same episode, here or in a like environment."""
        if self.world.seed is None:
            raise RefusedError("call reset before get_state")
        world, runner, seen = self.world.get_state(), self._runner.get_state(), tuple(self.referee.seen)
        random = copy.deepcopy(self.np_random)
        return EnvState((self.task.name, self.fps), world, runner, self.steps, dict(self._aims), seen, random)

    def set_state(self, state: EnvState) -> Any:
        """Returns the observation. Raises InputError for a state of another task, robot, rate or engine."""
        if not isinstance(state, EnvState) or state.rules != (self.task.name, self.fps):
            raise InputError("this state is not from get_state of an environment with the same task and fps")
        self.world.set_state(state.world)
        self._runner.set_state(state.runner)
        self.steps, self._aims, self.np_random = state.steps, dict(state.aims), copy.deepcopy(state.random)
        self._snapshot, self.referee = None, Referee(self.task)
        for then in state.seen:
            self.referee.see(then)
        return self._observe()

    def render(self) -> Any:
        """The `scene` camera's picture, with `render_mode="rgb_array"`."""
        return self.picture("scene", False).rgb if self.render_mode else None

    def picture(self, camera: str, segment: bool = True) -> Picture:
        """With depth, the camera's pose and, unless that is turned off, a segmentation."""
        return self.cameras.picture(camera, self.world, segment, self.randomize)

    def expert(self) -> Expert:
        """The built-in expert, as a policy with joint actions. Call its `reset` after each of this one's."""
        if self._by_tool or self._command:
            raise InputError('the expert needs action_type="joints"')

        def random() -> np.random.Generator | None:
            return generator(self.world.seed or 0, "expert") if self.randomize else None

        return Expert(self.task, self._controller.models, lambda: self.snapshot, self.fps, random)

    def hindrances(self) -> list[str]:
        """What the controller says is holding an arm back."""
        messages = {side: self._controller.status(side).message for side in self.task.cell.arms}
        return [f"{self.snapshot.arm_text(side)}: {text}" for side, text in messages.items() if text]

    def close(self) -> None:
        self.world.close()
        if "cameras" in vars(self):
            self.cameras.close()

    def _observation_space(self) -> spaces.Space[Any]:
        features = self.features
        if self._obs_type == "vector":
            most = np.full(len(features.vector_names), _FASTEST)
            return _box(-most, most)
        # Contact can push a joint a little past its limit.
        boxes: dict[str, spaces.Space[Any]] = {STATE: _box(features.lower - 1, features.upper + 1)}
        if self._obs_type == "state":
            most = np.full(len(features.names[ENVIRONMENT]), _FARTHEST)
            boxes[ENVIRONMENT] = _box(-most, most)
        if self._command:
            most = np.full(len(self.action_names), _FASTEST)
            boxes[_VELOCITY] = _box(-most, most)
        for name in self._watched:
            camera = self.cameras.spec(name)
            boxes[IMAGES + name] = spaces.Box(0, 255, (camera.height, camera.width, 3), np.uint8)
        return spaces.Dict(boxes)

    def _observe(self) -> Any:
        if self._obs_type == "vector":
            return self.features.vector(self.world.measure())
        observation = self.features.measured(self.world.measure())
        if self._obs_type == "pixels":
            del observation[ENVIRONMENT]
        if self._command:
            observation[_VELOCITY] = self.features.velocities(self.world.measure())
        for name in self._watched:
            observation[IMAGES + name] = self.picture(name, False).rgb
        return observation

    def _dense_reward(self) -> float:
        with blaming(f"{self.task.name}.reward"):
            if not math.isfinite(reward := float(self.task.reward(self.snapshot))):
                raise RobolabError(f"it is {reward}")
        return reward

    def _send_commands(self, action: ArrayLike, kind: CommandKind) -> None:
        values = numbers(action, self.action_names)
        if not np.isfinite(values).all():
            raise RefusedError("the action holds NaN or an infinite value")
        rows = np.clip(values, *self._limits).reshape(len(self.task.cell.arms), -1)
        for side, row in zip(self.task.cell.arms, rows, strict=True):
            self._drive.command(side, kind, row[:-1])
            self._controller.set_gripper(side, row[-1])

    def _joints(self, action: ArrayLike) -> Floats:
        rows, parts = checked(action, self.action_names, *self._limits).reshape(-1, 7), []
        for (side, model), row in zip(self._controller.models.items(), rows, strict=True):
            # From the last aim, so that the steps add up; unless the arm is held far back from it.
            aim, measured = self._aims[side], self.snapshot.angles[side]
            aim = measured + (aim - measured) / max(1.0, np.abs(aim - measured).max() / 0.3)
            shift_m, turn_rad = _SPEED_M_S * model.scale * row[:3], _TURN_RAD_S * row[3:6]
            target = model.tool_pose(aim).moved(shift_m / self.fps, turn_rad / self.fps)
            self._aims[side] = solve(model, aim, target)
            parts += [self._aims[side], (row[6:] + 1) / 2]
        return np.concatenate(parts)


class TaskTimeLimit(gymnasium.wrappers.TimeLimit[Any, ArrayLike]):
    """The task's time limit at the environment's rate, on its own count of steps, which a state restores.

    `gymnasium.make(max_episode_steps=N)` replaces it.
    """

    def __init__(self, env: Any) -> None:
        self._task_env: TaskEnv = env.unwrapped
        own = round(self._task_env.task.time_limit_s * self._task_env.fps)
        super().__init__(env, env.spec.max_episode_steps or own)

    def step(self, action: ArrayLike) -> _Step:
        observation, reward, terminated, _, info = self._task_env.step(action)
        return observation, reward, terminated, self._task_env.steps >= self._max_episode_steps, info


def register(task: type[Task]) -> str:
    """Make a task known to `gymnasium.make`, with its time limit. Returns the id, `robolab/NAME-v0`."""
    gymnasium.register(
        name := f"robolab/{task.name}-v0",
        f"{__name__}:TaskEnv",
        # Both wrappers would refuse a first step that follows `set_state`, and no reset.
        order_enforce=False,
        disable_env_checker=True,
        additional_wrappers=(WrapperSpec("TaskTimeLimit", f"{__name__}:TaskTimeLimit", {}),),
        kwargs={"task": task.name if TASKS.get(task.name) is task else task},
    )
    return name


def warm_up() -> None:
    with TaskEnv("Reach") as env:
        env.step(env.reset(seed=0)[0][STATE])


def _box(lower: Floats, upper: Floats) -> spaces.Box:
    return spaces.Box(lower.astype(np.float32), upper.astype(np.float32))


for _task in TASKS.values():
    register(_task)
