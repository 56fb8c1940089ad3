"""Record the built-in expert's demonstrations of a task, as a LeRobot data set."""

import argparse
from contextlib import closing

from robolab_ros.cli.episodes import add_episode_options, chosen_setup
from robolab_ros.errors import InputError, RobolabError
from robolab_ros.paths import user_path
from robolab_ros.tasks.features import IMAGES

_MOST_FAILURES_IN_A_ROW = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_episode_options(parser, cameras="scene,wrist", seed=0)
    parser.add_argument("--episodes", type=int, required=True, metavar="N", help="how many successes to keep")
    parser.add_argument("--out", type=user_path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument("--resume", action="store_true", help="add to the data set in DIR until it has N")


def run(arguments: argparse.Namespace) -> int:
    setup = chosen_setup(arguments)
    from tqdm import tqdm

    from robolab_ros.learning import DatasetWriter
    from robolab_ros.learning.rollouts import workers

    with closing(setup.environment()) as env:
        names, robot = env.features.names, env.task.cell.name
    wanted, failed, in_a_row = arguments.episodes, [], 0
    with DatasetWriter(arguments.out, names, robot, resume=arguments.resume) as data:
        if len(data) and (had := {key.removeprefix(IMAGES) for key in data.cameras}) != set(setup.cameras):
            raise InputError(
                f"cannot resume {arguments.out}: it has --cameras {','.join(sorted(had)) or 'none'}"
            )
        used = [
            row["seed"] for row in data.episodes if row["task"] == env.task.name and row["seed"] is not None
        ]
        seed = max(arguments.seed, max(used, default=-1) + 1)
        with (
            workers(setup, arguments.jobs, arguments.scheduler) as attempts,
            tqdm(total=max(wanted, len(data)), initial=len(data), unit="episode") as bar,
        ):
            while len(data) < wanted:
                for each in attempts(range(seed, seed := seed + wanted - len(data))):
                    if each.grade.success:
                        data.add(each.episode)
                        bar.update()
                    else:
                        failed.append(str(each.episode.seed))
                    if (in_a_row := 0 if each.grade.success else in_a_row + 1) == _MOST_FAILURES_IN_A_ROW:
                        raise RobolabError(
                            f"the expert failed {in_a_row} times in a row; {len(data)} episodes are kept"
                        )
    print(f"{arguments.out}: {len(data)} episodes, {sum(row['length'] for row in data.episodes)} frames")
    if failed:
        print(f"Left out, because the expert failed: seeds {', '.join(failed)}")
    return 0
