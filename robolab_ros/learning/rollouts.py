"""Runs a policy on seeded layouts, here or through joblib. An episode depends on its seed alone."""

import os
import secrets
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import joblib
import numpy as np

from robolab_ros.envs import TaskEnv
from robolab_ros.errors import InputError, MissingDependencyError, RobolabError
from robolab_ros.learning.episode import Episode
from robolab_ros.learning.policies import POLICY_TIMEOUT_S, Policy, load_policy
from robolab_ros.learning.policy_server import end_with
from robolab_ros.robots import load_robot
from robolab_ros.tasks import FPS, Expert, Grade, load_task
from robolab_ros.tasks.features import ENVIRONMENT, IMAGES, STATE, numbers
from robolab_ros.tasks.motors import Units, motors_of
from robolab_ros.tasks.task import blaming
from robolab_ros.tasks.views import views_of

_local = threading.local()


@dataclass(frozen=True)
class Setup:
    """Names only, so that a worker on another machine can build its own environment and policy."""

    task: str
    robot: str = ""
    arms: int = 0
    package_paths: tuple[str, ...] = ()
    cameras: tuple[str, ...] = ()
    world: str = ""
    xacro_args: dict[str, str] = field(default_factory=dict)
    fps: int = FPS
    engine: str = "mujoco"
    randomize: bool = False
    stored_units: Units | None = None
    """Of the data set that the episodes are for. With none, they keep no observations."""
    true_poses: bool = True
    """Whether the objects' poses are stored."""
    policy: str = "expert"
    lerobot_python: str = ""
    policy_units: Units | None = None
    policy_timeout_s: float = POLICY_TIMEOUT_S
    time_limit_s: float = 0.0
    """In place of the task's."""
    film: bool = False
    """Whether to keep the rendered frames."""
    run: str = field(default_factory=secrets.token_hex)
    """A worker that outlives a run must not serve the next with the old policy."""


@dataclass(frozen=True)
class Attempt:
    episode: Episode
    grade: Grade
    film: list[np.typing.NDArray[np.uint8]]
    clamped: int
    """How many of the actions were past a limit."""
    error: str
    """What broke it off, if the policy's or the task's code failed."""


Attempts = Callable[[Iterable[int]], Iterator[Attempt]]


class Worker:
    """An environment and a policy. Each thread keeps one for the run that it serves."""

    def __init__(self, setup: Setup) -> None:
        task, self._setup = load_task(setup.task), setup
        self.env = TaskEnv(
            task,
            load_robot(
                setup.robot or task.robot, setup.arms or task.arms, setup.package_paths, setup.xacro_args
            ),
            cameras=setup.cameras,
            render_mode="rgb_array" if setup.film else None,
            world=setup.world,
            fps=setup.fps,
            engine=setup.engine,
            randomize=setup.randomize,
        )
        self.motors = motors_of(self.env.task.cell, setup.stored_units or "radians")
        keys = [
            STATE,
            *[ENVIRONMENT] * setup.true_poses,
            *(IMAGES + view.name for view in views_of(setup.cameras)),
        ]
        self._stored = keys if setup.stored_units else []

    @classmethod
    def of(cls, setup: Setup) -> "Worker":
        if "worker" not in vars(_local) or _local.worker._setup != setup:
            cls.release()
            _local.worker = cls(setup)
        worker: Worker = _local.worker
        return worker

    @staticmethod
    def release() -> None:
        if worker := vars(_local).pop("worker", None):
            worker.env.close()
            if isinstance(policy := vars(worker).get("_policy"), Policy):
                policy.close()

    def attempt(self, seed: int) -> Attempt:
        """One episode, until it succeeds or its time is up."""
        setup, env, policy, film = self._setup, self.env, self._policy, []
        episode, error = Episode(env.task.instruction, setup.fps, seed, env.task.name, setup.engine), ""
        episode.robot, motors = env.task.cell.name, self.motors
        episode.randomize = episode.randomize_looks = setup.randomize
        most_steps = (setup.time_limit_s or env.task.time_limit_s) * setup.fps
        observation, _ = env.reset(seed=seed)
        try:
            with blaming(f"seed {seed}"):
                policy.reset()
                while len(episode) < most_steps and not env.referee.success:
                    if setup.film:
                        film.append(env.render())
                    action = numbers(policy(observation), env.action_names)
                    # The action is taken as it will be read back, so that a replay is exact.
                    seen, (observation, *_) = (
                        observation,
                        env.step(motors.from_lerobot(motors.to_lerobot(action))),
                    )
                    episode.add({key: seen[key] for key in self._stored}, action)
        except InputError:
            raise
        except RobolabError as cause:
            error = str(cause)
        episode.finish(env.referee.success)
        clamped = sum(bool(env.features.past_limits(action)) for action in episode.vectors["action"])
        grade = env.referee.grade()
        if not grade.success:
            causes = [grade.reason, policy.failure if isinstance(policy, Expert) else "", *env.hindrances()]
            causes += [f"{clamped} of {len(episode)} actions were past a limit"] * bool(clamped)
            grade.reason = error.partition(": ")[2] or "; ".join(filter(None, causes))
        episode.convert(motors.to_lerobot)
        return Attempt(episode, grade, film, clamped, error)

    @cached_property
    def _policy(self) -> Policy | Expert:
        setup, env = self._setup, self.env
        match setup.policy:
            case "expert":
                return env.expert()
            case "idle":
                return Policy(lambda observation: observation[STATE])
            case "random":
                return Policy(lambda _: env.np_random.uniform(env.features.lower, env.features.upper))
        return load_policy(
            setup.policy,
            setup.lerobot_python,
            env.task.instruction,
            setup.policy_timeout_s,
            env.task.cell,
            setup.policy_units,
        )


@contextmanager
def workers(setup: Setup, jobs: int, scheduler: str) -> Iterator[Attempts]:
    """A function from seeds to their attempts, in order. `scheduler` is the address of a Dask scheduler."""
    with ExitStack() as stack:
        stack.callback(Worker.release)
        # On the way out with an error, joblib would add a warning about the episodes that are left.
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="joblib")
        if scheduler:
            try:
                from distributed import Client

                stack.enter_context(Client(scheduler, timeout=10))
            except ImportError:
                raise MissingDependencyError(
                    "--scheduler needs Dask: run `pip install distributed`"
                ) from None
            except (OSError, ValueError) as error:
                raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
            stack.enter_context(joblib.parallel_config("dask"))
        else:
            stack.enter_context(joblib.parallel_config("loky", initializer=end_with, initargs=(os.getpid(),)))
        parallel = joblib.Parallel(-1 if scheduler else jobs, return_as="generator", batch_size=1)
        yield lambda seeds: parallel(joblib.delayed(_attempt)(setup, seed) for seed in seeds)


def _attempt(setup: Setup, seed: int) -> Attempt:
    return Worker.of(setup).attempt(seed)
