"""Score a policy on seeded layouts of a task."""

import argparse

from robolab_ros.cli.episodes import add_episode_options, chosen_setup
from robolab_ros.errors import InputError, RobolabError
from robolab_ros.outputs import check_outputs, replacing, write_text
from robolab_ros.paths import user_path
from robolab_ros.records import Record
from robolab_ros.tasks import Grade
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
    episodes: int
    successes: int
    results: list[ScoredEpisode]
    error: str = ""
    """What ended the run early, in the last of these episodes."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Far from the seeds that `collect` starts at, so that the layouts are new to a policy.
    add_episode_options(parser, cameras="none", seed=1_000_000)
    text = "expert, random, idle, MODULE:NAME or FILE.py:NAME (a callable), or a LeRobot checkpoint's folder"
    parser.add_argument("--policy", required=True, help=text)
    text = "the Python that has LeRobot, for a checkpoint"
    parser.add_argument("--lerobot-python", default="", metavar="PATH", help=text)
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
    setup = chosen_setup(
        arguments,
        policy=arguments.policy,
        lerobot_python=arguments.lerobot_python,
        policy_timeout_s=arguments.policy_timeout,
        time_limit_s=arguments.time_limit,
        film=bool(arguments.video),
    )
    from robolab_ros.learning.episode import Video
    from robolab_ros.learning.rollouts import Worker, workers

    with workers(setup, arguments.jobs, arguments.scheduler) as attempts:
        task, video, results = Worker.of(setup).env.task, Video(setup.fps), []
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
