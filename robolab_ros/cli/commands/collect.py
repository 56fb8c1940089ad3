"""Record the built-in expert's demonstrations of a task, as a LeRobot data set."""

import argparse
from typing import TYPE_CHECKING, Any

from robolab_ros.cli.episodes import add_dataset_options, add_episode_options, chosen_setup, wants_true_poses
from robolab_ros.errors import InputError, RobolabError
from robolab_ros.tasks.features import DATA_FPS, ENVIRONMENT, IMAGES
from robolab_ros.tasks.views import views_of

if TYPE_CHECKING:
    from robolab_ros.learning import DatasetWriter
    from robolab_ros.learning.rollouts import Attempts

_MOST_FAILURES_IN_A_ROW = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_episode_options(parser, cameras="scene,wrist", seed=0, fps=str(DATA_FPS))
    parser.add_argument("--episodes", type=int, required=True, metavar="N", help="how many successes to keep")
    add_dataset_options(parser, resume="add to the data set in DIR until it has N")


def run(arguments: argparse.Namespace) -> int:
    from robolab_ros.learning.dataset import DatasetWriter, read_dataset
    from robolab_ros.learning.rollouts import Worker, workers

    stored = read_dataset(arguments.out, arguments.resume)
    own: dict[str, Any] = {"fps": DATA_FPS, "stored_units": "degrees"}
    if stored:
        own = {
            "fps": stored.fps,
            "stored_units": stored.units,
            "engine": stored.provenance.engine or "mujoco",
        }
        own["randomize"] = bool(stored.episodes[-1].get("randomize"))
    setup = chosen_setup(arguments, true_poses=wants_true_poses(arguments, stored), **own)
    if stored and setup.engine != own["engine"]:
        raise InputError(f"cannot resume {arguments.out}: its engine is {own['engine']}, not {setup.engine}")
    asked = {view.name for view in views_of(setup.cameras)}
    if stored and (had := {key.removeprefix(IMAGES) for key in stored.cameras}) != asked:
        raise InputError(f"cannot resume {arguments.out}: it has --cameras {','.join(sorted(had)) or 'none'}")
    with workers(setup, arguments.jobs, arguments.scheduler) as attempts:
        env, motors = Worker.of(setup).env, Worker.of(setup).motors
        names = motors.columns(env.features.names[ENVIRONMENT] * setup.true_poses)
        with DatasetWriter(arguments.out, names, motors.robot_type, setup.fps, arguments.resume) as data:
            used = [
                row["seed"] + 1
                for row in data.episodes
                if row["task"] == env.task.name and row["seed"] is not None
            ]
            left_out = _fill(data, arguments.episodes, attempts, max([arguments.seed, *used]))
    print(f"{arguments.out}: {len(data)} episodes, {data.frame_count} frames")
    if left_out:
        print(f"Left out, because the expert failed or dropped something: seeds {', '.join(left_out)}")
    return 0


def _fill(data: "DatasetWriter", wanted: int, attempts: "Attempts", seed: int) -> list[str]:
    """Returns the seeds that were left out."""
    from tqdm import tqdm

    left_out, in_a_row = [], 0
    with tqdm(total=max(wanted, len(data)), initial=len(data), unit="episode") as bar:
        while len(data) < wanted:
            for each in attempts(range(seed, seed := seed + wanted - len(data))):
                if each.error:
                    raise RobolabError(each.error)
                if each.grade.success and not each.grade.drops:
                    data.add(each.episode)
                    bar.update()
                    in_a_row = 0
                    continue
                left_out.append(str(each.episode.seed))
                if (in_a_row := in_a_row + 1) == _MOST_FAILURES_IN_A_ROW:
                    raise RobolabError(
                        f"the expert failed or dropped something {in_a_row} times in a row, and {len(data)} "
                        f"episodes are kept. Seed {each.episode.seed} {each.grade}"
                    )
    return left_out
