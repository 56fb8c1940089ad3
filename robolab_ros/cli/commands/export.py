"""Turn recordings into a LeRobot data set.

From the teleop demo it takes the episodes that were kept. Any other bag with joint states is one episode.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from robolab_ros.bags.contents import IMAGE_TYPES, JOINT_TYPES
from robolab_ros.bags.reader import Bag
from robolab_ros.cli.episodes import add_cameras_option, add_dataset_options, wants_true_poses
from robolab_ros.cli.options import add_option
from robolab_ros.errors import InputError
from robolab_ros.graph.learning_topics import EPISODE_EVENTS
from robolab_ros.graph.robot_options import PACKAGE_PATH, ROBOT, XACRO_ARG, chosen_cell
from robolab_ros.models.cell import Cell
from robolab_ros.paths import user_path
from robolab_ros.tasks.episodes import EpisodeEvent
from robolab_ros.tasks.features import DATA_FPS
from robolab_ros.tasks.motors import motors_of
from robolab_ros.tasks.views import views_of
from robolab_ros.text import printable

if TYPE_CHECKING:
    from robolab_ros.bags.export.whole import Sources
    from robolab_ros.learning import Episode

_Names = dict[str, list[str]]
_Found = Iterator[tuple["Episode", _Names, str]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bags", nargs="+", type=user_path, metavar="BAG")
    add_dataset_options(parser, resume="add to the data set in DIR the episodes that it does not have yet")
    text = f"frames a second; left out, {DATA_FPS}, or as the data set that is resumed has"
    parser.add_argument("--fps", type=int, metavar="N", help=text)
    ours = parser.add_argument_group("the teleop demo's episodes")
    ours.add_argument("--task", default="", metavar="NAME", help="only those of this task")
    add_cameras_option(
        ours, "scene,wrist", "the cameras to draw (none also leaves out a whole bag's pictures)"
    )
    text = "vary the light, the table and the cameras with each seed; the motion stays as recorded"
    ours.add_argument("--randomize", action="store_true", help=text)
    add_option(parser, ROBOT)
    add_option(parser, PACKAGE_PATH)
    add_option(parser, XACRO_ARG)
    other = parser.add_argument_group("a whole bag as one episode; give an option once for each topic")
    text = "JointState, as measured; left out, the only such topic"
    other.add_argument("--joints", action="append", default=[], metavar="TOPIC", help=text)
    text = "the commands: JointState, JointTrajectory, or Float64MultiArray with its columns named"
    other.add_argument("--action", action="append", default=[], metavar="[JOINT,...=]TOPIC", help=text)
    text = "Image or CompressedImage; left out, all without `depth` in the name"
    other.add_argument("--image", action="append", default=[], metavar="[NAME=]TOPIC", help=text)
    other.add_argument("--arms", type=int, choices=(1, 2), default=1, help="how many of --robot the bag has")
    other.add_argument("--instruction", metavar="TEXT", help="what is done in it; left out, the bag's name")


def run(arguments: argparse.Namespace) -> int:
    if arguments.fps is not None and not 1 <= arguments.fps <= 200:
        raise InputError(f"--fps is from 1 to 200, not {arguments.fps}")
    from robolab_ros.learning.dataset import DatasetWriter, read_dataset

    stored, data = read_dataset(arguments.out, arguments.resume), None
    arguments.fps = arguments.fps or (stored.fps if stored else DATA_FPS)
    arguments.true_poses = wants_true_poses(arguments, stored)
    arguments.units = stored.units if stored else "degrees"
    sources, names = ([row["source"] for row in stored.episodes], stored.names) if stored else ([], {})
    with ExitStack() as stack:
        for bag in [stack.enter_context(closing(Bag(path))) for path in arguments.bags]:
            is_ours = bag.has(EPISODE_EVENTS) and not (
                arguments.joints or arguments.action or arguments.image
            )
            found = _kept(bag, arguments, sources) if is_ours else _whole(bag, arguments, sources, names)
            for episode, own_names, own_robot in found:
                if data is None:
                    names, robot = own_names, own_robot
                    data = DatasetWriter(arguments.out, names, robot, arguments.fps, arguments.resume)
                    stack.enter_context(data)
                if (own_names, own_robot) != (names, robot):
                    raise InputError(
                        f"{bag.path} has an episode with other joints or objects than the {len(data)} "
                        "that are stored: export it to another folder (--task chooses one task's episodes)"
                    )
                data.add(episode)
                sources.append(episode.source)
                outcome = {True: ", a success", False: ", a failure", None: ""}[episode.success]
                print(f"episode {len(data) - 1}: {len(episode)} frames from {bag.path}{outcome}", flush=True)
            for warning in dict.fromkeys(bag.warnings):
                print(f"warning: {bag.path}: {warning}", file=sys.stderr)
    if not sources:
        raise InputError("no such episode was kept in these recordings; --joints exports a whole bag")
    print(f"{arguments.out}: {len(sources)} episodes")
    return 0


def _kept(bag: Bag, arguments: argparse.Namespace, sources: list[str]) -> _Found:
    from robolab_ros.bags.export.kept import Form, kept_episodes
    from robolab_ros.robots.loading import named_robots

    def wanted(event: EpisodeEvent) -> bool:
        return event.episode not in sources and arguments.task.lower() in ("", event.task.lower())

    def cell_of(event: EpisodeEvent) -> Cell:
        # A name from a bag is never opened as a file.
        robot = arguments.robot or (event.robot if event.robot in named_robots() else "")
        cell = chosen_cell(robot, event.arms, arguments.package_path, arguments.xacro_arg)
        if cell.name != event.robot:
            raise InputError(f"the recording's robot is {event.robot!r}: give --robot with its file")
        return cell

    views = views_of(arguments.cameras)
    form = Form(arguments.fps, arguments.units, views, arguments.true_poses, arguments.randomize)
    return kept_episodes(bag, wanted, cell_of, form)


def _whole(bag: Bag, arguments: argparse.Namespace, sources: list[str], order: _Names) -> _Found:
    from robolab_ros.bags.export.whole import WholeBag

    if (source := printable(f"{bag.path.resolve().name} {bag.start_ns}-{bag.end_ns}")) in sources:
        bag.warnings.append("it is in the data set already")
        return
    if arguments.randomize:
        raise InputError(f"--randomize varies pictures that the lab draws, and {bag.path} brings its own")
    ending, motors = "" if arguments.units == "radians" else ".pos", None
    if ending and arguments.robot:
        motors = motors_of(
            chosen_cell(arguments.robot, arguments.arms, arguments.package_path, arguments.xacro_arg)
        )
    elif ending:
        bag.warnings.append("its values keep the bag's units; with --robot they would get LeRobot's")
    order = {key: [name.removesuffix(ending) for name in each] for key, each in order.items()}
    whole = WholeBag(bag, _chosen_topics(bag, arguments), order, motors)
    names = {key: [name + ending for name in each] for key, each in whole.names.items()}
    instruction = printable(arguments.instruction or bag.path.resolve().stem)
    for episode, start_s in whole.episodes(instruction, arguments.fps):
        episode.source = source if start_s is None else f"{source} from {start_s:.3f} s"
        if episode.source not in sources:
            yield (episode, motors.columns([]), motors.robot_type) if motors else (episode, names, "unknown")


def _chosen_topics(bag: Bag, arguments: argparse.Namespace) -> "Sources":
    from robolab_ros.bags.export.whole import Sources

    found, setpoints = bag.topics_of(JOINT_TYPES), f"{bag.namespace}/joint_setpoints"
    joints = arguments.joints or (found if len(found) == 1 else [f"{bag.namespace}/joint_states"])
    actions = {}
    for given in arguments.action or [setpoints] * (setpoints in bag.topics):
        columns, _, topic = given.rpartition("=")
        actions[topic] = columns.replace(",", " ").split()
        if len(set(actions[topic])) < len(actions[topic]):
            raise InputError(f"--action {given} names a joint twice")
    if not actions:
        bag.warnings.append("with no --action, each action is the state that was measured a frame later")
    colored = [each for each in bag.topics_of(IMAGE_TYPES) if "depth" not in each.lower()]
    images = {}
    for given in arguments.image or (colored if views_of(arguments.cameras) else []):
        name, _, topic = given.rpartition("=")
        if (key := re.sub(r"\W", "_", name or topic.strip("/"), flags=re.ASCII)) in images:
            raise InputError(f"two pictures are called {key}: name each, as --image NAME=TOPIC")
        images[key] = topic
    return Sources(joints, actions, images)
