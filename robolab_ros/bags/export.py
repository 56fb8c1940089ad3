"""Recordings as episodes for a data set: those kept in the teleop demo, or a whole bag of anyone's."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats
from robolab_ros.bags.contents import contents, stamp_s
from robolab_ros.bags.episodes import recorded_episodes
from robolab_ros.bags.reader import Bag
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.graph.specs import Topic
from robolab_ros.learning import Episode
from robolab_ros.models.cell import Cell
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics.cameras import Cameras
from robolab_ros.robots.loading import load_robot, named_robots
from robolab_ros.tasks.episodes import EpisodeEvent
from robolab_ros.tasks.features import FPS, IMAGES, STATE

JOINT_TYPES = ("sensor_msgs/msg/JointState",)
ACTION_TYPES = (*JOINT_TYPES, "trajectory_msgs/msg/JointTrajectory", "std_msgs/msg/Float64MultiArray")
IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
# Each ROS encoding's name in FFmpeg.
_ENCODINGS = {
    "rgb8": "rgb24",
    "bgr8": "bgr24",
    "8UC3": "bgr24",
    "rgba8": "rgba",
    "bgra8": "bgra",
    "mono8": "gray",
}
_ENCODINGS |= {"yuv422": "uyvy422", "uyvy": "uyvy422", "yuv422_yuy2": "yuyv422", "yuyv": "yuyv422"}
_ENCODINGS |= {name: name for name in ("bayer_rggb8", "bayer_bggr8", "bayer_gbrg8", "bayer_grbg8")}
_LONGEST_S = 4 * 3600


@dataclass(frozen=True)
class Exported:
    episode: Episode
    names: Mapping[str, Sequence[str]]
    robot: str


def kept_episodes(
    bag: Bag,
    cameras: Sequence[str],
    robot: str,
    folders: Sequence[str],
    wanted: Callable[[EpisodeEvent], bool],
) -> Iterator[Exported]:
    """The pictures are drawn now, from the recorded poses."""
    for event, frames in recorded_episodes(bag):
        if event.verdict != "kept" or len(frames) < 2 or not wanted(event):
            continue
        if any(abs(b.time_s - a.time_s - 1 / FPS) > 1e-3 for a, b in itertools.pairwise(frames)):
            bag.warnings.append(f"the episode with seed {event.seed} has lost frames, and is left out")
            continue
        # The wait before the first move would teach a policy to wait.
        moving = (
            n
            for n, frame in enumerate(frames)
            if not np.allclose(frame.commanded, frames[0].commanded, 0, 1e-4)
        )
        episode = Episode(event.instruction, seed=event.seed, task=event.task)
        with ExitStack() as stack:
            if cameras:
                lenses = Cameras(_cell(event, robot, folders), WorldSpec(cameras=event.cameras))
                stack.callback(lenses.close)
            for frame, after in itertools.pairwise(frames[next(moving, 1) - 1 :]):
                pictures = {
                    IMAGES + name: lenses.render(name, frame.sample, frame.objects).rgb for name in cameras
                }
                episode.add(frame.observation | pictures, after.commanded)
        episode.finish(frames[-1].grade.success)
        episode.source = event.episode
        yield Exported(episode, event.names, event.robot)


def _cell(event: EpisodeEvent, robot: str, folders: Sequence[str]) -> Cell:
    # A name from a bag is never opened as a file.
    cell = load_robot(robot or (event.robot if event.robot in named_robots() else ""), event.arms, folders)
    if cell.name != event.robot:
        raise InputError(f"the pictures need the robot {event.robot!r}: give --robot, or --cameras none")
    return cell


@dataclass
class _Newest:
    """What the topics have last said."""

    joints: dict[str, float] = field(default_factory=dict)
    commands: dict[str, Trajectory] = field(default_factory=dict)
    """For each joint, on the bag's clock."""
    images: dict[str, Any] = field(default_factory=dict)

    def command(self, message: Any, now_s: float) -> None:
        if hasattr(message, "points"):
            names, times_s = (
                message.joint_names,
                [now_s + stamp_s(each.time_from_start) for each in message.points],
            )
            rows = [each.positions for each in message.points]
        elif hasattr(message, "name"):
            names, times_s, rows = message.name, [now_s], [message.position]
        else:
            names, times_s, rows = [f"command_{n}" for n in range(len(message.data))], [now_s], [message.data]
        if not rows or any(len(row) != len(names) or not np.isfinite(row).all() for row in rows):
            return
        for name, column in zip(names, np.array(rows).T, strict=True):
            # A trajectory sets out from where its joint was last told to be.
            start = self.commanded(name, now_s) if name in self.commands else self.joints.get(name, column[0])
            first = 0 if times_s[0] > now_s else 1
            self.commands[name] = Trajectory(
                (name,), np.append(now_s, times_s)[first:], np.append(start, column)[first:, None]
            )

    def commanded(self, name: str, time_s: float) -> float:
        return float(self.commands[name].at(np.array([time_s]))[0, 0])


def whole_bag(
    bag: Bag, joints: str, action: str, images: Mapping[str, str], instruction: str, fps: int
) -> Exported:
    """One episode, sampled by the times of receipt. Each frame has the newest message of each topic.

    The action is what `action` has commanded for one frame later, or with no such topic the joints as then
    measured. A joint that has had no command yet holds its measured position.
    """
    if bag.duration_s > _LONGEST_S:
        raise InputError(f"{bag.path} lasts {bag.duration_s:.0f} s, and an episode at most {_LONGEST_S} s")
    joints_in, action_in = _topic(bag, joints, JOINT_TYPES), action and _topic(bag, action, ACTION_TYPES)
    images_in = {name: _topic(bag, topic, IMAGE_TYPES) for name, topic in images.items()}
    # A first pass finds every joint, since several nodes may share a topic with some joints each.
    newest = _Newest()
    for _ in _frames(bag, newest, joints_in, action_in or None, {}, fps):
        pass
    if not (measured := list(newest.joints)) or (action and not newest.commands):
        raise InputError(f"{action if measured else joints} in {bag.path} holds no positions")
    driven = [name for name in measured if name in newest.commands or not action]
    driven += [name for name in newest.commands if name not in measured]
    newest, episode = _Newest(), Episode(instruction, fps)
    before: dict[str, NDArray[Any]] = {}
    for time_s in _frames(bag, newest, joints_in, action_in or None, images_in, fps):
        aims = newest.joints | {name: newest.commanded(name, time_s) for name in newest.commands}
        if (
            aims.keys() >= set(driven)
            and len(newest.joints) == len(measured)
            and len(newest.images) == len(images)
        ):
            if before:
                episode.add(before, [aims[name] for name in driven])
            before = {IMAGES + name: _rgb(newest.images[name], images[name]) for name in images}
            before[STATE] = np.array([newest.joints[name] for name in measured])
    if not len(episode):
        raise InputError(f"the chosen topics of {bag.path} do not overlap for two frames")
    episode.finish(None)
    return Exported(episode, {STATE: measured, "action": driven}, "unknown")


def _frames(
    bag: Bag, newest: _Newest, joints: Topic, action: Topic | None, images: Mapping[str, Topic], fps: int
) -> Iterator[float]:
    """The time of each frame, while `newest` holds what had come by then."""
    count = 0
    for topic, now_s, message in contents(bag, filter(None, [joints, action, *images.values()])):
        while count / fps < now_s:
            yield count / fps
            count += 1
        if topic == joints and len(message.name) == len(message.position):
            positions: Floats = message.position
            newest.joints |= {
                name: at for name, at in zip(message.name, positions.tolist(), strict=True) if np.isfinite(at)
            }
        if topic == action:
            newest.command(message, now_s)
        newest.images |= {name: message for name, each in images.items() if each == topic}


def _topic(bag: Bag, name: str, types: Sequence[str]) -> Topic:
    name, fitting = f"/{name.lstrip('/')}", topics_of(bag, types)
    if name not in fitting:
        hint = suggestion(name, fitting) if fitting else "it has none"
        raise InputError(f"{bag.path} has no topic {name} of type {' or '.join(types)}; {hint}")
    return Topic(name, bag.topics[name].type, "")


def topics_of(bag: Bag, types: Sequence[str]) -> list[str]:
    return [name for name, topic in bag.topics.items() if topic.type in types]


def _rgb(image: Any, topic: str) -> NDArray[Any]:
    try:
        if hasattr(image, "format"):
            codec: Any = av.CodecContext.create("png" if bytes(image.data[1:4]) == b"PNG" else "mjpeg", "r")
            data = image.data
        elif image.encoding in _ENCODINGS:
            codec = av.CodecContext.create("rawvideo", "r")
            codec.width, codec.height, codec.pix_fmt = image.width, image.height, _ENCODINGS[image.encoding]
            row_bytes = image.width * codec.format.bits_per_pixel // 8
            data = image.data.reshape(image.height, image.step)[:, :row_bytes]
        else:
            raise InputError(f"{topic} is {image.encoding[:40]!r}, and a video takes {', '.join(_ENCODINGS)}")
        frames = [*codec.decode(av.Packet(data.tobytes())), *codec.decode()]
        return np.asarray(frames[0].to_ndarray(format="rgb24"))
    except (av.FFmpegError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"{topic} holds a picture that cannot be read: {error}") from None
