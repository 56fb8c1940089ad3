"""Runs a policy on seeded layouts, here or through joblib. An episode depends on its seed alone."""

import secrets
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import joblib
import numpy as np

from robolab_ros.envs import TaskEnv
from robolab_ros.errors import InputError, MissingDependencyError, RobolabError
from robolab_ros.learning.episode import Episode
from robolab_ros.learning.policies import Policy, load_policy
from robolab_ros.robots import load_robot
from robolab_ros.tasks import FPS, Grade, load_task
from robolab_ros.tasks.features import STATE

_worker = threading.local()


@dataclass(frozen=True)
class Setup:
    """Names only, so that a worker on another machine can build its own environment and policy."""

    task: str
    robot: str = ""
    arms: int = 0
    package_paths: tuple[str, ...] = ()
    cameras: tuple[str, ...] = ()
    world: str = ""
    policy: str = "expert"
    lerobot_python: str = ""
    time_limit_s: float = 0.0
    """In place of the task's."""
    film: bool = False
    """Whether to keep the rendered frames."""
    run: str = field(default_factory=secrets.token_hex)
    """A worker that outlives a run must not serve the next with the old policy."""

    def environment(self) -> TaskEnv:
        task = load_task(self.task)
        cell = load_robot(self.robot, self.arms or task.arms, self.package_paths)
        mode = "rgb_array" if self.film else None
        return TaskEnv(task, cell, cameras=self.cameras, render_mode=mode, world=self.world)


@dataclass(frozen=True)
class Attempt:
    episode: Episode
    grade: Grade
    film: list[np.typing.NDArray[np.uint8]]


def attempt(setup: Setup, seed: int) -> Attempt:
    """One episode, until it succeeds or its time is up."""
    if getattr(_worker, "setup", None) != setup:
        _release()
        env = _worker.env = setup.environment()
        _worker.policy, _worker.setup = _policy(setup, env), setup
    env, policy, film = _worker.env, _worker.policy, []
    episode = Episode(env.task.instruction, seed=seed, task=env.task.name)
    try:
        observation, _ = env.reset(seed=seed)
        policy.reset()
        while len(episode) < (setup.time_limit_s or env.task.time_limit_s) * FPS and not env.referee.success:
            if setup.film:
                film.append(env.render())
            action = policy({key: value.copy() for key, value in observation.items()})
            seen, (observation, *_) = observation, env.step(action)
            episode.add(seen, action)
    except RobolabError:
        raise
    except Exception as error:
        what = f"the policy {setup.policy} or the task {env.task.name}"
        raise RobolabError(f"{what} failed on seed {seed}: {type(error).__name__}: {error}") from error
    episode.finish(env.referee.success)
    return Attempt(episode, env.referee.grade(), film)


@contextmanager
def workers(
    setup: Setup, jobs: int, scheduler: str
) -> Iterator[Callable[[Iterable[int]], Iterator[Attempt]]]:
    """A function from seeds to their attempts, in order. `scheduler` is the address of a Dask scheduler."""
    with ExitStack() as stack:
        stack.callback(_release)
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
        parallel = joblib.Parallel(-1 if scheduler else jobs, return_as="generator", batch_size=1)
        yield lambda seeds: parallel(joblib.delayed(attempt)(setup, seed) for seed in seeds)


def _policy(setup: Setup, env: TaskEnv) -> Policy:
    match setup.policy:
        case "expert":
            return Policy(env.expert())
        case "idle":
            return Policy(lambda observation: observation[STATE])
        case "random":
            return Policy(lambda _: env.np_random.uniform(env.features.lower, env.features.upper))
    return load_policy(setup.policy, setup.lerobot_python, env.task.instruction)


def _release() -> None:
    vars(_worker).pop("setup", None)
    while vars(_worker):
        vars(_worker).popitem()[1].close()
