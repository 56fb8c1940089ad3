"""What the demos' rows name as `offline`: each carries out commands with no ROS, for `robolab do`."""

import argparse
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from robolab_ros.cli.files import note
from robolab_ros.errors import InputError
from robolab_ros.graph.arm_topics import GRIP_FORCE, LAYOUT, PLANNER_OPTIONS
from robolab_ros.graph.robot_options import ROBOT_OPTIONS, chosen_cell
from robolab_ros.graph.specs import Parameter
from robolab_ros.graph.world_topics import ENGINE, SEED, WORLD
from robolab_ros.models.command_report import CommandOutcome, CommandReport
from robolab_ros.models.world_file import NO_SEED

if TYPE_CHECKING:
    from robolab_ros.brain import Table
    from robolab_ros.brain.brain import Brain

ARM_OPTIONS, TABLE_OPTIONS = (GRIP_FORCE, LAYOUT), (*ROBOT_OPTIONS, WORLD, SEED, ENGINE)

_NOTE_EVERY_S = 2.0

Show = Callable[[CommandOutcome], object]


def sandbox(texts: Sequence[str], options: Mapping[str, Any], show: Show) -> CommandReport:
    from robolab_ros.sandbox.offline import run_commands

    if options["planner"] == "claude" or options.get("endpoint"):
        raise InputError("the sandbox has a fixed grammar, and no Claude planner")
    began_s = time.perf_counter()
    report = run_commands(texts)
    for outcome in report.commands:
        show(outcome)
    return replace(report, wall_s=time.perf_counter() - began_s)


def arm(texts: Sequence[str], options: Mapping[str, Any], show: Show) -> CommandReport:
    return _carry_out(texts, options, show, None)


def table(texts: Sequence[str], options: Mapping[str, Any], show: Show) -> CommandReport:
    return _carry_out(texts, options, show, chosen_table(options))


def chosen_table(options: Mapping[str, Any]) -> "Table":
    from robolab_ros.brain import Table

    cell = chosen_cell(*(options[option.name] for option in ROBOT_OPTIONS))
    seed = None if options["seed"] == NO_SEED else options["seed"]
    return Table(cell, world=options["world"], seed=seed, engine=options["engine"])


def chosen_scene(arguments: argparse.Namespace) -> str | None:
    """None if the options do not say. Raises InputError for an option of another scene."""

    def given(options: Sequence[Parameter]) -> list[str]:
        return [
            f"--{each.name.replace('_', '-')}"
            for each in options
            if getattr(arguments, each.name) != each.default
        ]

    scene: str | None = {"teleop": "table"}.get(arguments.scene, arguments.scene)
    scene = scene or ("table" if given(TABLE_OPTIONS) else "arm" if given(ARM_OPTIONS) else None)
    if scene == "table" and (flags := given(ARM_OPTIONS)):
        raise InputError(f"{flags[0]} is for the crate arm, and not for the table")
    if scene in ("arm", "sandbox") and (flags := given(TABLE_OPTIONS)):
        raise InputError(f"{flags[0]} is for --scene table")
    return scene


def _progress_notes(brain: "Brain") -> Callable[[str, float], None]:
    """Long planning says how far it has come."""
    due_s = time.monotonic() + _NOTE_EVERY_S

    def progress(phase: str, share: float) -> None:
        nonlocal due_s
        if phase != "moving" and not share and time.monotonic() > due_s:
            due_s, (done, total) = time.monotonic() + _NOTE_EVERY_S, brain.rehearsed
            note(f"rehearsing goal {done + 1} of {total}" if phase == "rehearsing" else "still planning")

    return progress


def _carry_out(
    texts: Sequence[str], options: Mapping[str, Any], show: Show, table: "Table | None"
) -> CommandReport:
    from robolab_ros.brain.brain import choose_planner
    from robolab_ros.brain.memory import Memory
    from robolab_ros.brain.report import state_of
    from robolab_ros.brain.session import Session

    planner = choose_planner(*(options.get(option.name, option.default) for option in PLANNER_OPTIONS))
    print(f"planner: {planner.label}")
    memory = Memory(table.memory_path if table else None)
    with closing(Session(planner, memory, options["layout"], options["grip_force_n"], table)) as session:
        outcomes, before, began_s = [], session.rig.world(), time.perf_counter()
        for text in texts:
            outcomes.append(session.do(text, _progress_notes(session.brain)))
            show(outcomes[-1])
        for trouble in filter(None, (memory.notice, session.brain.memory_fault)):
            note(trouble)
        wall_s, after = time.perf_counter() - began_s, session.rig.world()
        # A container's walls are no objects of their own.
        objects = [tuple(world.objects[name] for name in world.bodies) for world in (before, after)]
        then, now = ({name: state_of(world, name) for name in world.bodies} for world in (before, after))
        return CommandReport(tuple(outcomes), objects[0], objects[1], after.time_s, wall_s, (then, now))
