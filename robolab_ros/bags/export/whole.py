"""Anyone's bag as an episode, or as several if a sensor stops on the way."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats
from robolab_ros.bags.contents import IMAGE_TYPES, JOINT_TYPES, contents, stamp_s
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.traffic import silences
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.graph.specs import Topic
from robolab_ros.learning import Episode
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.tasks.features import IMAGES, STATE
from robolab_ros.tasks.motors import Motors

_ACTION_TYPES = (*JOINT_TYPES, "trajectory_msgs/msg/JointTrajectory", "std_msgs/msg/Float64MultiArray")
# Each ROS encoding's name in FFmpeg.
_ENCODINGS = {"rgb8": "rgb24", "bgr8": "bgr24", "8UC3": "bgr24", "rgba8": "rgba", "bgra8": "bgra"}
_ENCODINGS |= {"yuv422": "uyvy422", "uyvy": "uyvy422", "yuv422_yuy2": "yuyv422", "yuyv": "yuyv422"}
_ENCODINGS |= {"mono8": "gray"} | {
    f"bayer_{each}8": f"bayer_{each}8" for each in ("rggb", "bggr", "gbrg", "grbg")
}
_LONGEST_S = 4 * 3600


@dataclass(frozen=True)
class Sources:
    """The topics to read."""

    joints: Sequence[str]
    actions: Mapping[str, Sequence[str]]
    """Each with the names of its columns, or with none to take the messages' own."""
    images: Mapping[str, str]
    """By the camera's name."""


class _Frame(NamedTuple):
    time_s: float
    state: list[float]
    images: dict[Topic, Any]
    aims: list[float]
    """Where the joints are commanded to be now, which is the action of the frame before."""


class WholeBag:
    """Samples a bag by its times of receipt. Each frame has the newest message of each topic.

    The action is what has been commanded for one frame later, or with no such topic the joints as then
    measured. A joint that has had no command yet holds its measured position. Columns that `order` has too
    are put in its order.
    With `motors` the columns are those, in their units. Raises InputError.
    """

    def __init__(
        self, bag: Bag, sources: Sources, order: Mapping[str, list[str]], motors: Motors | None = None
    ) -> None:
        if bag.duration_s > _LONGEST_S:
            raise InputError(
                f"{bag.path} lasts {bag.duration_s:.0f} s, and an episode at most {_LONGEST_S} s"
            )
        self._bag, self._joints = bag, [_topic(bag, name, JOINT_TYPES) for name in sources.joints]
        self._actions = {_topic(bag, name, _ACTION_TYPES): each for name, each in sources.actions.items()}
        self._images = {name: _topic(bag, topic, IMAGE_TYPES) for name, topic in sources.images.items()}
        measured, commanded = self._named_on(self._joints), self._named_on(self._actions)
        self._motors = motors
        if motors:
            needed = [next(iter(motor.joints)) for motor in motors.motors]
            if absent := [name for name in needed if name not in measured]:
                raise InputError(f"no joint state in {bag.path} has the robot's {', '.join(absent)}")
            measured, commanded = needed, [name for name in commanded if name in needed]
        driven = [name for name in measured if name in commanded or not commanded]
        if idle := [name for name in measured if name not in driven or (self._actions and not commanded)]:
            outcome = "takes as measured" if motors else "leaves out"
            bag.warnings.append(f"no --action commands {', '.join(idle)}, which the action {outcome}")
        if unmeasured := [name for name in commanded if name not in measured]:
            bag.warnings.append(f"the action has {', '.join(unmeasured)}, which no joint state measures")
        found = {STATE: measured, "action": measured if motors else driven + unmeasured}
        self.names = {
            key: order[key] if {*order.get(key, ())} == {*own} and not motors else own
            for key, own in found.items()
        }

    def episodes(self, instruction: str, fps: int) -> Iterator[tuple[Episode, float | None]]:
        """With no frame in which a sensor has stopped. Each is given with its start, if it is only a part."""
        stops, bag, count = [], self._bag, 0
        for topic in (*self._joints, *self._images.values()):
            stops += (found := silences(bag, topic.name))
            bag.warnings += [f"{each}, which is left out" for each in found]
            if not found and 1.5 * len(bag.times_ns[topic.name]) < fps * (
                bag.duration_s - bag.times_s(topic.name)[0]
            ):
                bag.warnings.append(f"{topic.name} is slower than --fps, so its values repeat")

        def is_frozen(frame: _Frame) -> bool:
            # The first frame after a sensor's last message is still true.
            return any(each.from_s + 1 / fps - 1e-9 < frame.time_s < each.until_s for each in stops)

        for frozen, frames in itertools.groupby(self._frames(fps), is_frozen):
            episode, start_s = Episode(instruction, fps), math.inf
            for frame, after in itertools.pairwise(() if frozen else frames):
                seen = {
                    IMAGES + name: _rgb(frame.images[each], each.name) for name, each in self._images.items()
                }
                episode.add(seen | {STATE: np.array(frame.state)}, after.aims)
                start_s = min(start_s, frame.time_s)
            if len(episode):
                episode.finish(None)
                if self._motors:
                    episode.convert(self._motors.of_joints)
                count += 1
                yield episode, start_s if stops else None
        if not count:
            cause = f"the chosen topics of {bag.path} do not overlap for two frames"
            raise InputError("; ".join([cause, *map(str, stops[:3])]))

    def _named_on(self, topics: Collection[Topic]) -> list[str]:
        """Every joint that they name. Several nodes may share a topic, with some joints each."""
        names: dict[Topic, dict[str, object]] = {topic: {} for topic in topics}
        for topic, _, message in contents(self._bag, topics) if topics else ():
            names[topic] |= (
                self._commands(topic, message)[1] if topic in self._actions else _positions(message)
            )
        if empty := [topic.name for topic in topics if not names[topic]]:
            raise InputError(f"{empty[0]} in {self._bag.path} holds no positions")
        found = list(itertools.chain(*names.values()))
        if twice := [name for name, count in Counter(found).items() if count > 1]:
            both = " and ".join(topic.name for topic in topics if twice[0] in names[topic])
            raise InputError(f"{both} have a joint of the same name, {twice[0]}, so they would be mixed")
        return found

    def _frames(self, fps: int) -> Iterator[_Frame]:
        """From when every joint and picture has come."""
        joints: dict[str, float] = {}
        paths: dict[str, Trajectory] = {}
        images: dict[Topic, Any] = {}

        def aim(name: str, time_s: float) -> float:
            return (
                float(paths[name].at(np.array([time_s]))[0, 0])
                if name in paths
                else joints.get(name, math.nan)
            )

        count, cameras = 0, set(self._images.values())
        for topic, now_s, message in contents(self._bag, [*self._joints, *self._actions, *cameras]):
            while (time_s := count / fps) < now_s:
                count += 1
                state = [joints.get(name, math.nan) for name in self.names[STATE]]
                aims = [aim(name, time_s) for name in self.names["action"]]
                if len(images) == len(cameras) and np.isfinite(state + aims).all():
                    yield _Frame(time_s, state, dict(images), aims)
            if topic in self._joints:
                joints |= _positions(message)
            if topic in cameras:
                images[topic] = message
            delays_s, columns = self._commands(topic, message) if topic in self._actions else ([], {})
            for name, column in columns.items():
                # A trajectory sets out from where its joint was last told to be.
                start = aim(name, now_s)
                first = 0 if delays_s[0] > 0 and math.isfinite(start) else 1
                times_s, positions = now_s + np.append(0, delays_s), np.append(start, column)
                paths[name] = Trajectory((name,), times_s[first:], positions[first:, None])

    def _commands(self, topic: Topic, message: Any) -> tuple[list[float], dict[str, Floats]]:
        """How long from now each point is, and each joint's positions."""
        if hasattr(message, "points"):
            delays_s = [stamp_s(each.time_from_start) for each in message.points]
            names, rows = message.joint_names, [each.positions for each in message.points]
        elif hasattr(message, "name"):
            names, delays_s, rows = message.name, [0.0], [message.position]
        else:
            names, delays_s, rows = [], [0.0], [message.data]
        names = self._actions[topic] or names
        if rows and len(rows[0]) not in (0, len(names)) and (self._actions[topic] or not names):
            raise InputError(
                f"{topic.name} has {len(rows[0])} columns, and {len(names) or 'no'} names for them: name "
                f"each column's joint, in their order, as --action JOINT,JOINT,...={topic.name}"
            )
        if not rows or any(len(row) != len(names) or not np.isfinite(row).all() for row in rows):
            return [], {}
        return delays_s, dict(zip(names, np.array(rows).T, strict=True))


def _positions(state: Any) -> dict[str, float]:
    """The finite ones of a JointState."""
    if len(state.name) != len(state.position):
        return {}
    return {
        name: at for name, at in zip(state.name, state.position.tolist(), strict=True) if math.isfinite(at)
    }


def _topic(bag: Bag, name: str, types: Sequence[str]) -> Topic:
    name, fitting = f"/{name.lstrip('/')}", bag.topics_of(types)
    if name not in fitting:
        hint = suggestion(name, fitting) if fitting else "it has none"
        raise InputError(f"{bag.path} has no topic {name} of type {' or '.join(types)}; {hint}")
    return Topic(name, bag.topics[name].type, "")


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
