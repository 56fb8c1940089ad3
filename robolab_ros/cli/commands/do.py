"""Carry out commands offline, as fast as the physics runs, and report what was measured."""

import argparse
import json
import time
from collections.abc import Iterable, Mapping

from robolab_ros.brain.report import DoReport, ReportedCommand
from robolab_ros.cli.options import add_option
from robolab_ros.cli.scenes import ARM_OPTIONS, TABLE_OPTIONS, chosen_scene
from robolab_ros.errors import InputError
from robolab_ros.graph.arm_topics import PLANNER_OPTIONS
from robolab_ros.graph.demos import demo_names, load_demo
from robolab_ros.imports import load_object
from robolab_ros.models.command_report import CommandOutcome, CommandReport
from robolab_ros.models.scene import SceneObject
from robolab_ros.outputs import check_outputs, write_text
from robolab_ros.paths import user_path
from robolab_ros.text import printable

REPORT_VERSION = 1


class _Scenes(list[str]):
    """The demos that take commands. Another package's is not listed, and is allowed."""

    def __contains__(self, name: object) -> bool:
        return ":" in str(name) or name == "teleop" or super().__contains__(name)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXT", help="A command, in quotes. Several run in turn.")
    scenes = _Scenes(name.replace("teleop", "table") for name in demo_names() if load_demo(name).offline)
    parser.add_argument(
        "--scene", choices=scenes, help="Or MODULE:NAME. Default: arm, or table with one of its options."
    )
    for option in (*PLANNER_OPTIONS, *ARM_OPTIONS, *TABLE_OPTIONS):
        add_option(parser, option)
    parser.add_argument("--report", type=user_path, metavar="PATH", help="Write the outcome as JSON.")


def run(arguments: argparse.Namespace) -> int:
    scene = chosen_scene(arguments) or "arm"
    demo = load_demo("teleop" if scene == "table" else scene)
    if not demo.offline:
        raise InputError(f"the {demo.name} demo takes no commands: its row has no `offline`")
    check_outputs(
        [arguments.report], inputs=[user_path(name) for name in (arguments.world, arguments.robot) if name]
    )
    options = {option.name: option.default for option in demo.options} | vars(arguments)
    began_s = time.perf_counter()
    report: CommandReport = load_object(demo.offline)(arguments.texts, options, _show)
    wall_s = report.wall_s or time.perf_counter() - began_s
    if arguments.report:
        document = DoReport.model_validate(
            {
                "version": REPORT_VERSION,
                "scene": scene,
                "commands": [ReportedCommand.of(outcome) for outcome in report.commands],
                "before": _listed(report.before, report.states[0]),
                "after": _listed(report.after, report.states[1]),
                "simulated_s": round(report.simulated_s, 3),
                "real_time_factor": round(report.simulated_s / wall_s, 2),
            }
        )
        write_text(arguments.report, json.dumps(document.model_dump(), indent=1) + "\n")
    return 0 if all(outcome.ok for outcome in report.commands) else 1


def _listed(objects: Iterable[SceneObject], states: Mapping[str, Mapping[str, object]]) -> list[object]:
    return [
        {**item.summary(), "orientation": item.orientation, **states.get(item.name, {})} for item in objects
    ]


def _show(outcome: CommandOutcome) -> None:
    command = ReportedCommand.of(outcome)
    lines = [f"> {command.text[:200]}"]
    if plan := command.plan:
        lines += [f"  plan: {plan.movement_plan}", f"  note: {plan.educational_note}"]
    if command.ok:
        verdict = "answer" if command.moved is False and not plan else "done"
    else:
        verdict = "FAILED" if command.moved else "QUESTION" if command.choices else "REFUSED"
    lines.append(f"  {verdict}: {command.message}")
    if (usage := command.usage) and usage.requests:
        lines.append(
            f"  tokens: {usage.input_tokens} in, {usage.output_tokens} out, "
            f"{usage.cache_read_tokens} read from the cache, {usage.cache_write_tokens} written to it"
        )
    print("\n".join(map(printable, lines)), flush=True)
