"""Play a recording to the page and Foxglove, with sound; or only its inputs, into a running demo."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from robolab_ros.bags.reader import Bag
from robolab_ros.cli.demo import DemoCommand
from robolab_ros.errors import InputError
from robolab_ros.graph import common, replaying
from robolab_ros.graph.demos import demo_names, load_demo
from robolab_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=replaying.BAG.parse, help="A rosbag2 folder, or one .mcap or .db3 file.")
    parser.add_argument("--demo", help="The demo that was recorded: MODULE:NAME for another package's.")
    options = (each for name in demo_names() for each in replaying.replay_of(load_demo(name)).all_options)
    DemoCommand(_reference(replaying.ANY_DEMO)).add_arguments(
        parser, {each.name: each for each in options}.values()
    )


def run(arguments: argparse.Namespace) -> int:
    with closing(Bag(Path(arguments.bag))) as bag:
        name = arguments.demo or bag.demo
        if arguments.inputs and not name:
            raise InputError(f"the topics of {bag.path} do not tell which demo it is: name it with --demo")
        demo = load_demo(name or replaying.ANY_DEMO)
        if not name:
            bag.warnings.append(
                "the topics do not tell which demo this is, so it gets the plain page; --demo names it"
            )
        if arguments.inputs and not any(map(bag.has, demo.inputs)):
            names = ", ".join(map(bag.name_of, demo.inputs))
            raise InputError(f"{bag.path} has no messages on any of the demo's inputs: {names}")
        shown = [common.CLOCK, common.ROBOT_DESCRIPTION, *([common.JOINT_STATES] if demo.controller else [])]
        lacking = [
            f"the bag has no messages on {bag.name_of(topic)}" for topic in shown if not bag.has(topic)
        ]
        for warning in bag.warnings + ([] if arguments.inputs else lacking):
            print(f"Warning: {printable(warning)}", file=sys.stderr)
    if getattr(arguments, "wav", "") and not any(
        each.name == "wav" for each in replaying.replay_of(demo).options
    ):
        raise InputError(f"--wav: {bag.path} is of a demo that makes no sound")
    return DemoCommand(_reference(name or replaying.ANY_DEMO)).run(arguments)


def _reference(demo: str) -> str:
    return f"{replaying.__name__}:{demo}"
