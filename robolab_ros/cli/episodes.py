"""The options that `collect`, `evaluate` and `export` share."""

import argparse
from typing import TYPE_CHECKING, Any

from robolab_ros.cli.options import add_option
from robolab_ros.errors import InputError
from robolab_ros.graph.robot_options import PACKAGE_PATH, ROBOT, XACRO_ARG, package_folders, xacro_pairs
from robolab_ros.models.world_file import MAX_SEED
from robolab_ros.paths import user_path
from robolab_ros.physics import ENGINES
from robolab_ros.tasks import TASKS
from robolab_ros.tasks.features import ENVIRONMENT
from robolab_ros.tasks.views import views_of

if TYPE_CHECKING:
    from robolab_ros.learning.dataset import StoredDataset
    from robolab_ros.learning.rollouts import Setup

_MOST_EPISODES, _MOST_JOBS = 1_000_000, 256


def add_episode_options(parser: argparse.ArgumentParser, cameras: str, seed: int, fps: str) -> None:
    tasks = f"{', '.join(TASKS)}, or yours as FILE.py:NAME"
    parser.add_argument("--task", required=True, help=tasks)
    add_option(parser, ROBOT)
    parser.add_argument(
        "--arms", type=int, choices=(1, 2), default=0, help="left out, as many as the task needs"
    )
    add_option(parser, PACKAGE_PATH)
    add_option(parser, XACRO_ARG)
    add_cameras_option(parser, cameras, "the cameras to observe")
    parser.add_argument("--world", type=user_path, metavar="FILE", help="a world file, for its cameras")
    text = f"observations and actions a second, from 10 to 100. Default: {fps}."
    parser.add_argument("--fps", type=int, metavar="N", help=text)
    text = "Default: mujoco. A data set that is resumed keeps its own, its rate and its randomising."
    parser.add_argument("--engine", choices=ENGINES, help=text)
    text = "vary the looks, the objects, the start pose and the servos with each seed"
    parser.add_argument("--randomize", action=argparse.BooleanOptionalAction, help=text)
    text = "of the first layout; the next ones count up. Default: %(default)s."
    parser.add_argument("--seed", type=int, default=seed, metavar="N", help=text)
    parser.add_argument(
        "--jobs", type=int, default=1, metavar="N", help="processes to use, or -1 for all cores"
    )
    text = "run on the workers of this Dask scheduler, as tcp://HOST:PORT"
    parser.add_argument("--scheduler", default="", metavar="ADDRESS", help=text)


def add_cameras_option(parser: "argparse._ActionsContainer", default: str, what: str) -> None:
    text = f"{what}, with commas between. front=scene:640x480 renames and sizes one. Default: %(default)s."
    parser.add_argument("--cameras", default=default, metavar="NAMES|none", help=text)


def add_dataset_options(parser: argparse.ArgumentParser, resume: str) -> None:
    parser.add_argument("--out", type=user_path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument("--resume", action="store_true", help=resume)
    text = "store the objects' poses, which a real arm's data lacks. Default: only with --cameras none."
    parser.add_argument("--true-poses", action=argparse.BooleanOptionalAction, help=text)


def wants_true_poses(arguments: argparse.Namespace, stored: "StoredDataset | None") -> bool:
    """With no camera they are all that a policy has to go by. A data set that is resumed goes on as it is."""
    if arguments.true_poses is not None:
        return bool(arguments.true_poses)
    return ENVIRONMENT in stored.names if stored else not views_of(arguments.cameras)


def check_seeds(arguments: argparse.Namespace) -> range:
    """Those of `--seed` and `--episodes`. Raises InputError."""
    if not 1 <= arguments.episodes <= _MOST_EPISODES:
        raise InputError(f"--episodes is from 1 to {_MOST_EPISODES}, not {arguments.episodes}")
    if not 0 <= arguments.seed <= (last := MAX_SEED - arguments.episodes + 1):
        raise InputError(f"--seed is from 0 to {last}, not {arguments.seed}")
    return range(arguments.seed, arguments.seed + arguments.episodes)


def chosen_setup(arguments: argparse.Namespace, **other: Any) -> "Setup":
    """Raises InputError and MissingDependencyError."""
    check_seeds(arguments)
    if arguments.jobs != -1 and not 1 <= arguments.jobs <= _MOST_JOBS:
        raise InputError(f"--jobs is from 1 to {_MOST_JOBS}, or -1 for all cores, not {arguments.jobs}")
    from robolab_ros.learning.rollouts import Setup

    chosen = {name: getattr(arguments, name) for name in ("fps", "engine", "randomize")}
    other |= {name: given for name, given in chosen.items() if given is not None}
    other.setdefault("cameras", tuple(map(str, views_of(arguments.cameras))))
    return Setup(
        arguments.task,
        arguments.robot,
        arguments.arms,
        package_folders(arguments.package_path),
        world=str(arguments.world or ""),
        xacro_args=xacro_pairs(arguments.xacro_arg),
        **other,
    )
