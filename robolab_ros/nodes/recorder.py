"""Records every public topic into a rosbag, as the bytes that were published, and adds `/tf`."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from robolab_ros.bags.format import Recorded
from robolab_ros.bags.meshes import MeshRecorder
from robolab_ros.bags.writer import BagWriter
from robolab_ros.errors import MissingDependencyError, OutputError
from robolab_ros.graph import cdr, common
from robolab_ros.graph.definitions import message_definition
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.echo import CommandTap, observe
from robolab_ros.graph.inputs import HAND_STATUS
from robolab_ros.graph.privacy import Screen
from robolab_ros.graph.specs import STATE, Topic, is_hidden
from robolab_ros.graph.taps import (
    Tap,
    TransformFeed,
    demo_topics,
    has_robot_transforms,
    published_topics,
)
from robolab_ros.graph.transforms import TF_TOPIC, TF_TYPE, tf_definition
from robolab_ros.graph.viewing import RECORD
from robolab_ros.nodes.base import LabNode

_FLUSH_S = 0.4
_SURVEY_S = 1.0
# Alone, it knows no topic beforehand, and misses what is sent before it has found one.
_SURVEY_ALONE_S = 0.1
# Enough for a stall of this process of many seconds.
_DEPTH = 2000
_LAST_WORDS_S = 0.6


class Recorder(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "recorder")
        self._folder = Path(self.parameters[RECORD] or time.strftime("rosbag2_%Y_%m_%d-%H_%M_%S"))
        self._bag = BagWriter(self._folder, demo.name, self.get_namespace().rstrip("/"), self.restarts > 0)
        self._bag.add_topic(TF_TOPIC, TF_TYPE, tf_definition(), STATE)
        own = demo_topics(self, tuple(each for each in demo.all_topics if not is_hidden(each.name)))
        # What is withheld from a graded node still belongs in its bag.
        self._own = {
            self.resolve_topic_name(topic.name, only_expand=True) if is_hidden(name) else name: topic
            for name, topic in own.items()
        }
        self._posing = demo_topics(self, (common.ROBOT_DESCRIPTION, common.JOINT_STATES, common.CLOCK))
        self._topics: dict[str, Topic] = {}
        self._taps: dict[str, Tap | CommandTap] = {}
        self._computing_tf, self._demo_is_up = True, False
        self._held: list[Recorded] = []
        self._feed, self._meshes = TransformFeed(), MeshRecorder(self._bag)
        self._screen = Screen(demo, self.parameters[common.CAMERA], self.get_namespace())
        self._failed = ""
        for name, topic in self._own.items():
            self._add(name, replace(topic, qos=replace(topic.qos, reliable=True)))
        self.set_status("ok", "recording")
        if not demo.name:
            print(f"Recording every topic into {self._folder}. Ctrl-C ends it.", flush=True)
        self._survey()
        self.every(_FLUSH_S, self._flush)
        self.every(_SURVEY_S if demo.name else _SURVEY_ALONE_S, self._survey)

    def close(self) -> None:
        if not self._failed:
            # The other nodes are leaving too, with their note-offs and their last report.
            self._flush()
            time.sleep(_LAST_WORDS_S)
            self._flush(last=True)
        if self._failed:
            raise OutputError(self._failed)
        print(f"Recorded {self._bag.message_count} messages in {self._folder}", flush=True)

    def _add(self, name: str, topic: Topic) -> None:
        self._bag.add_topic(name, topic.type, message_definition(topic.type), topic.qos)
        if old := self._taps.pop(name, None):
            self._held += _recorded(name, old, time.time_ns())
            old.close()
        self._topics[name] = topic
        self._taps[name] = observe(
            self, self.demo, topic, replace(topic.qos, depth=_DEPTH), lambda: self._demo_is_up
        )

    def _survey(self) -> None:
        self._computing_tf = not has_robot_transforms(self)
        for name, topic in {} if self._failed else published_topics(self, set(self._own)).items():
            if name not in self._topics or _cannot_hear(self._topics[name], topic):
                try:
                    self._add(name, topic)
                except MissingDependencyError as error:
                    self._topics[name] = topic
                    self.get_logger().warning(f"{name} is not recorded: {error}")

    def _flush(self, last: bool = False) -> None:
        if self._failed:
            return
        now_ns = time.time_ns()
        taken = [each for name, tap in self._taps.items() for each in _recorded(name, tap, now_ns)]
        # What arrives while the taps are being emptied waits a round, so that the file is in order.
        due = self._held + [message for message in taken if last or message.received_ns <= now_ns]
        self._held = [] if last else [message for message in taken if message.received_ns > now_ns]
        try:
            for message in sorted(due, key=lambda message: message.received_ns):
                self._write(message)
            self._meshes.flush()
            self._bag.close() if last else self._bag.flush()
        except OSError as error:
            self._give_up(error)

    def _write(self, message: Recorded) -> None:
        if self._own.get(message.topic) is HAND_STATUS:
            self._screen.note_status(message.data)
        if not self._screen.passes(message.topic, self._topics[message.topic], message.data):
            return
        self._bag.write(message)
        self._meshes.notice(message)
        if self._own.get(message.topic) is common.HEALTH:
            with suppress(ValidationError):
                self._demo_is_up = common.Health.model_validate_json(cdr.string_bytes(message.data)).ready
        elif self._own.get(message.topic) is common.SCENE:
            self._feed.scene = message.data
        topic, now_s, transforms = self._posing.get(message.topic), message.received_ns / 1e9, None
        if topic is None or self._topics[message.topic].type != topic.type:
            return
        if topic is common.ROBOT_DESCRIPTION:
            self._feed.describe(message.data)
        elif topic is common.JOINT_STATES and self._computing_tf:
            transforms = self._feed.at_joints(message.data, now_s)
        elif topic is common.CLOCK:
            transforms = self._feed.at_clock(cdr.clock_ns(message.data), now_s)
        if transforms and self._computing_tf:
            self._bag.write(Recorded(TF_TOPIC, transforms, message.received_ns, message.received_ns))

    def _give_up(self, error: OSError) -> None:
        self._failed = f"cannot write {self._folder}: {error.strerror}. What was recorded can be read"
        self._bag.abandon()
        for tap in self._taps.values():
            tap.close()
        self.set_status("error", f"recording has stopped: {self._failed}")


def _recorded(name: str, tap: Tap | CommandTap, now_ns: int) -> list[Recorded]:
    return [
        Recorded(name, data, received_ns or now_ns, sent_ns or now_ns)
        for data, sent_ns, received_ns in tap.take()
    ]


def _cannot_hear(ours: Topic, offered: Topic) -> bool:
    """A publisher that came later may offer less than the first did."""
    asks_more = ours.qos.reliable > offered.qos.reliable or ours.qos.latched > offered.qos.latched
    return asks_more and ours.type == offered.type
