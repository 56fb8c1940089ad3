"""Turn recordings into a LeRobot data set.

From the teleop demo it takes the episodes that were kept. Any other bag with joint states is one episode.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from robolab_ros.bags.reader import Bag
from robolab_ros.cli.options import add_option
from robolab_ros.errors import InputError
from robolab_ros.graph.learning_topics import EPISODE_EVENTS, camera_names
from robolab_ros.graph.robot_options import PACKAGE_PATH, ROBOT
from robolab_ros.paths import user_path
from robolab_ros.tasks import FPS
from robolab_ros.tasks.episodes import EpisodeEvent
from robolab_ros.text import printable

if TYPE_CHECKING:
    from robolab_ros.bags.export import Exported


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bags", nargs="+", type=user_path, metavar="BAG")
    parser.add_argument("--out", type=user_path, required=True, metavar="DIR", help="a new folder")
    text = "add to the data set in DIR the episodes that it does not have yet"
    parser.add_argument("--resume", action="store_true", help=text)
    ours = parser.add_argument_group("the teleop demo's episodes")
    ours.add_argument("--task", default="", metavar="NAME", help="only those of this task")
    text = "the cameras to draw; none also leaves out a whole bag's pictures. Default: %(default)s."
    ours.add_argument("--cameras", default="scene,wrist", metavar="NAMES|none", help=text)
    add_option(parser, ROBOT)
    add_option(parser, PACKAGE_PATH)
    other = parser.add_argument_group("a whole bag as one episode")
    other.add_argument(
        "--joints", metavar="TOPIC", help="JointState, as measured; left out, the only such topic"
    )
    text = "the commands: JointState, JointTrajectory or Float64MultiArray; left out, the next state"
    other.add_argument("--action", default="", metavar="TOPIC", help=text)
    text = "an Image or CompressedImage topic, once for each; left out, all without `depth` in the name"
    other.add_argument("--image", action="append", metavar="[NAME=]TOPIC", help=text)
    other.add_argument("--instruction", metavar="TEXT", help="what is done in it; left out, the bag's name")
    other.add_argument("--fps", type=int, default=FPS, metavar="N", help="Default: %(default)s.")


def run(arguments: argparse.Namespace) -> int:
    if not 1 <= arguments.fps <= 200:
        raise InputError(f"--fps is from 1 to 200, not {arguments.fps}")
    from robolab_ros.learning.dataset import DatasetWriter, stored_sources

    stored, data = stored_sources(arguments.out, arguments.resume), None
    with ExitStack() as stack:
        for bag in [stack.enter_context(closing(Bag(path))) for path in arguments.bags]:
            for each in _episodes(bag, arguments, stored):
                episode = each.episode
                if data is None:
                    data = DatasetWriter(arguments.out, each.names, each.robot, episode.fps, arguments.resume)
                    first = each
                    stack.enter_context(data)
                if (each.names, each.robot) != (first.names, first.robot):
                    raise InputError(
                        f"{bag.path} has an episode with other joints or objects than the {len(data)} "
                        "that are stored: export it to another folder (--task chooses one task's episodes)"
                    )
                data.add(episode)
                stored.append(episode.source)
                outcome = {True: ", a success", False: ", a failure", None: ""}[episode.success]
                print(f"episode {len(data) - 1}: {len(episode)} frames from {bag.path}{outcome}", flush=True)
            for warning in dict.fromkeys(bag.warnings):
                print(f"warning: {bag.path}: {warning}", file=sys.stderr)
    if not stored:
        raise InputError("no such episode was kept in these recordings; --joints exports a whole bag")
    print(f"{arguments.out}: {len(stored)} episodes")
    return 0


def _episodes(bag: Bag, arguments: argparse.Namespace, stored: list[str]) -> Iterator["Exported"]:
    from robolab_ros.bags.export import IMAGE_TYPES, JOINT_TYPES, kept_episodes, topics_of, whole_bag

    def wanted(event: EpisodeEvent) -> bool:
        return event.episode not in stored and arguments.task.lower() in ("", event.task.lower())

    cameras = camera_names(arguments.cameras)
    if bag.has(EPISODE_EVENTS) and not (arguments.joints or arguments.action or arguments.image):
        if arguments.fps != FPS:
            raise InputError(f"the teleop demo's episodes have {FPS} frames a second, so leave --fps out")
        folders = list(filter(None, arguments.package_path.split(os.pathsep)))
        yield from kept_episodes(bag, cameras, arguments.robot, folders, wanted)
        return
    if (source := f"{bag.path.resolve().name} {bag.start_ns}-{bag.end_ns}") in stored:
        bag.warnings.append("it is in the data set already")
        return
    found, own = topics_of(bag, JOINT_TYPES), f"{bag.namespace}/joint_setpoints"
    joints = arguments.joints or (found[0] if len(found) == 1 else f"{bag.namespace}/joint_states")
    if not (action := arguments.action or own * (own in bag.topics)):
        bag.warnings.append("with no --action, each action is the state that was measured a frame later")
    colored = [each for each in topics_of(bag, IMAGE_TYPES) if cameras and "depth" not in each.lower()]
    images = {}
    for given in arguments.image or colored:
        name, _, topic = given.rpartition("=")
        if (key := re.sub(r"\W", "_", name or topic.strip("/"), flags=re.ASCII)) in images:
            raise InputError(f"two pictures are called {key}: name each, as --image NAME=TOPIC")
        images[key] = topic
    instruction = printable(arguments.instruction or bag.path.resolve().stem)
    whole = whole_bag(bag, joints, action, images, instruction, arguments.fps)
    whole.episode.source = printable(source)
    yield whole
