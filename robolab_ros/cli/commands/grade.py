"""Run a student's node on seeded layouts of a task, and judge it from the measured world.

The command goes last, after `--`. It is run once for each episode, with the rights of whoever runs this.
"""

import argparse
import os
import sys
import tempfile
import textwrap
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from robolab_ros.cli.demo import choose_domain
from robolab_ros.cli.episodes import check_seeds
from robolab_ros.cli.options import add_option
from robolab_ros.cli.supervisor import supervise
from robolab_ros.errors import InputError, RobolabError
from robolab_ros.grading.attempt import GradedAttempt, OverError
from robolab_ros.grading.report import GradeReport, SeedResult
from robolab_ros.graph import common, grading
from robolab_ros.graph.demo import ONLY, Options
from robolab_ros.graph.demos.teleop import check_options, chosen_table
from robolab_ros.graph.learning_topics import CAMERAS, TASK
from robolab_ros.graph.network import discovery_variables
from robolab_ros.graph.robot_options import ARM_COUNT, ROBOT_OPTIONS
from robolab_ros.graph.viewing import RECORD
from robolab_ros.graph.world_topics import ENGINE, SEED
from robolab_ros.imports import require_ros
from robolab_ros.outputs import check_outputs, write_text
from robolab_ros.paths import user_path
from robolab_ros.tasks import TASKS, load_task
from robolab_ros.text import printable

_LONGEST_S = 600
_SHOWN_LINES = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task", required=True, help=f"{', '.join(TASKS)}, or yours as FILE.py:NAME")
    for option in (*ROBOT_OPTIONS, ENGINE, grading.REAL_TIME):
        add_option(parser, option)
    text = "those to publish, with commas. Default: the task's own, or scene and wrist if it hides the poses."
    parser.add_argument("--cameras", default="", metavar="NAMES", help=text)
    parser.add_argument("--episodes", type=int, default=5, metavar="N", help="Default: %(default)s.")
    text = "of the first layout; the next ones count up. Default: %(default)s."
    parser.add_argument("--seed", type=int, default=1_000_000, metavar="N", help=text)
    text = "simulated seconds for each episode, from the start of the command. Default: %(default)g."
    parser.add_argument("--time-limit", type=float, default=60.0, metavar="S", help=text)
    parser.add_argument("--report", type=user_path, metavar="FILE", help="write the results as JSON")
    parser.add_argument("--junit", type=user_path, metavar="FILE", help="write them as JUnit XML")
    parser.add_argument("--bags", type=user_path, metavar="DIR", help="a new folder, for each episode's bag")
    parser.add_argument("command", nargs="+", metavar="COMMAND", help="such as: -- python my_node.py")


def run(arguments: argparse.Namespace) -> int:
    seeds = check_seeds(arguments)
    if not 0 < arguments.time_limit <= _LONGEST_S:
        raise InputError(f"--time-limit is over 0 and up to {_LONGEST_S} s, not {arguments.time_limit:g}")
    named = (arguments.robot, arguments.task.rpartition(":")[0], *arguments.command)
    inputs = [word for word in named if os.path.isfile(word)]  # noqa: PTH113 (a word need not be a path at all)
    check_outputs([arguments.report, arguments.junit], inputs, new_folders=[arguments.bags])
    require_ros()
    options = _options(arguments)
    cell, _, task = chosen_table(lambda option: options[option.name])
    assert task
    remappings = [] if task.shows_poses else grading.HIDING_POSES
    results: list[SeedResult] = []
    with ExitStack() as claims:
        domain = choose_domain("any", True, claims)
        os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{name}: {message}")
        os.environ.update(discovery_variables(os.environ), ROS_DOMAIN_ID=str(domain))
        for seed in seeds:
            results.append(result := _episode(arguments, options, remappings, seed))
            print(f"seed {seed}: {result}", flush=True)
            if result.output and not result.success:
                print(textwrap.indent("\n".join(result.output.splitlines()[-_SHOWN_LINES:]), "  | "))
    report = GradeReport(
        task=task.name,
        robot=cell.name,
        engine=arguments.engine,
        command=list(map(printable, arguments.command)),
        episodes=len(results),
        successes=sum(each.success for each in results),
        results=results,
    )
    print(f"{report.successes} of {report.episodes} episodes succeeded")
    if arguments.report:
        write_text(arguments.report, report.model_dump_json(indent=2) + "\n")
    if arguments.junit:
        write_text(arguments.junit, report.junit())
    return int(report.successes < report.episodes)


def _options(arguments: argparse.Namespace) -> Options:
    """Raises InputError for a task, a robot or a camera that cannot be used."""
    task, given = load_task(arguments.task), (*ROBOT_OPTIONS, TASK, ENGINE, grading.REAL_TIME)
    usual_cameras = ",".join(task.cameras) or ("" if task.shows_poses else "scene,wrist")
    return check_options(
        {option.name: option.default for option in grading.DEMO.all_options}
        | {option.name: getattr(arguments, option.name) for option in given}
        | {ARM_COUNT.name: arguments.arms or task.arms}
        | {CAMERAS.name: arguments.cameras or usual_cameras, SEED.name: arguments.seed}
        | {common.LOCKSTEP.name: True, ONLY.name: ",".join(grading.NODES)}
    )


def _episode(arguments: argparse.Namespace, options: Options, remappings: list[str], seed: int) -> SeedResult:
    bag = str(arguments.bags / f"seed_{seed}") if arguments.bags else ""
    ros_arguments = ["--log-level", "error", *(word for rule in remappings for word in ("-r", rule))]
    if bag:
        arguments.bags.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "progress.json")
        nodes = grading.DEMO.processes(
            options | {SEED.name: seed, RECORD.name: bag, grading.PROGRESS.name: str(path)}
        )
        # A node is a fork of this process, and would print again what is still in the buffer.
        sys.stdout.flush()
        with (
            closing(GradedAttempt(arguments.command, path, arguments.time_limit)) as attempt,
            suppress(OverError),
        ):
            if supervise(f"{grading.__name__}:DEMO", nodes, [attempt.tend], ros_arguments):
                raise RobolabError(f"the simulation failed at seed {seed}, so there is no grade")
            raise KeyboardInterrupt
        return attempt.result(seed).model_copy(update={"bag": bag})
