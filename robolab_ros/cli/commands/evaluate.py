"""Score a policy on seeded layouts of a task."""

import argparse
from typing import Any

from robolab_ros.cli.episodes import add_episode_options, chosen_setup
from robolab_ros.errors import InputError, RobolabError
from robolab_ros.outputs import check_outputs, replacing, write_text
from robolab_ros.paths import user_path
from robolab_ros.records import Record
from robolab_ros.tasks import FPS, Grade
from robolab_ros.tasks.motors import UNITS
from robolab_ros.tasks.views import views_of
from robolab_ros.text import printable

_LONGEST_S, _LONGEST_WAIT_S = 600, 24 * 3600


class ScoredEpisode(Grade):
    seed: int
    steps: int
    clamped: int = 0
    """How many of its actions were past a limit."""


class Evaluation(Record):
    version: int = 1
    task: str
    robot: str
    engine: str
    fps: int
    policy: str
    policy_units: str = "radians"
    randomize: bool = False
    episodes: int
    successes: int
    results: list[ScoredEpisode]
    error: str = ""
    """What ended the run early, in the last of these episodes."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Far from the seeds that `collect` starts at, so that the layouts are new to a policy.
    add_episode_options(parser, cameras="none", seed=1_000_000, fps=f"a checkpoint's own, or else {FPS}")
    text = "expert, random, idle, MODULE:NAME or FILE.py:NAME (a callable), or a LeRobot checkpoint's folder"
    parser.add_argument("--policy", required=True, help=text)
    text = "the Python that has LeRobot, for a checkpoint"
    parser.add_argument("--lerobot-python", default="", metavar="PATH", help=text)
    text = "of its states and actions; normalized is -100 to 100. Default: a checkpoint's own, or radians."
    parser.add_argument("--policy-units", choices=UNITS, help=text)
    parser.add_argument("--episodes", type=int, default=20, metavar="N", help="Default: %(default)s.")
    text = "in place of the task's; a policy that learnt from a person is as slow as they were"
    parser.add_argument("--time-limit", type=float, default=0.0, metavar="SECONDS", help=text)
    text = "how long to wait for each action of your policy. Default: 30."
    parser.add_argument("--policy-timeout", type=float, default=30.0, metavar="SECONDS", help=text)
    parser.add_argument("--report", type=user_path, metavar="FILE", help="write the results as JSON")
    parser.add_argument("--video", type=user_path, metavar="FILE.mp4", help="film the episodes")


def run(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.time_limit <= _LONGEST_S:
        raise InputError(f"--time-limit is up to {_LONGEST_S} s, not {arguments.time_limit:g}")
    if not 0 < arguments.policy_timeout <= _LONGEST_WAIT_S:
        raise InputError(f"--policy-timeout is over 0 and up to a day, not {arguments.policy_timeout:g}")
    given = (
        arguments.robot,
        str(arguments.world or ""),
        *(name.rpartition(":")[0] or name for name in (arguments.task, arguments.policy)),
    )
    check_outputs([arguments.report, arguments.video], [name for name in given if user_path(name).is_file()])
    from robolab_ros.learning.checkpoint import Checkpoint, summary
    from robolab_ros.learning.episode import Video
    from robolab_ros.learning.rollouts import Worker, workers

    own: dict[str, Any] = {}
    if checkpoint := Checkpoint.find(arguments.policy):
        views = checkpoint.views(views_of(arguments.cameras))
        own = {"fps": checkpoint.rate(arguments.fps), "cameras": tuple(map(str, views))}
    setup = chosen_setup(
        arguments,
        policy_units=arguments.policy_units,
        policy=arguments.policy,
        lerobot_python=arguments.lerobot_python,
        policy_timeout_s=arguments.policy_timeout,
        time_limit_s=arguments.time_limit,
        film=bool(arguments.video),
        **own,
    )
    with workers(setup, arguments.jobs, arguments.scheduler) as attempts:
        task, video, results = Worker.of(setup).env.task, Video(setup.fps, "h264"), []
        units = setup.policy_units or "radians"
        if checkpoint:
            units = checkpoint.motors(task.cell, setup.policy_units).units
            print(summary(units, setup.fps, views), flush=True)
        seeds = range(arguments.seed, arguments.seed + arguments.episodes)
        for seed, each in zip(seeds, attempts(seeds), strict=True):
            each.grade.reason = printable(each.grade.reason)
            steps = len(each.episode)
            results.append(ScoredEpisode(**dict(each.grade), seed=seed, steps=steps, clamped=each.clamped))
            print(f"seed {seed}: {each.grade}", flush=True)
            for frame in each.film:
                video.add(frame)
            if each.error:
                break
    report = Evaluation(
        task=task.name,
        robot=task.cell.name,
        engine=setup.engine,
        fps=setup.fps,
        policy=printable(arguments.policy),
        policy_units=units,
        randomize=setup.randomize,
        episodes=len(results),
        successes=sum(result.success for result in results),
        results=results,
        error=printable(each.error),
    )
    print(f"{report.successes} of {report.episodes} episodes succeeded")
    if arguments.report:
        write_text(arguments.report, report.model_dump_json(indent=2) + "\n")
    video.finish()
    if video.data:
        with replacing(arguments.video) as partial:
            partial.write_bytes(video.data)
    if report.error:
        raise RobolabError(report.error)
    return 0
