"""Publishes a recording at the pace at which it was recorded, `/clock` included."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

from robolab_ros.bags.format import Recorded
from robolab_ros.bags.meshes import MESHES, restore_meshes
from robolab_ros.bags.reader import Bag
from robolab_ros.errors import InputError, MissingDependencyError, RefusedError
from robolab_ros.graph import cdr, common, piano_topics, replaying
from robolab_ros.graph.definitions import message_definition
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.heartbeats import HeartbeatTap
from robolab_ros.graph.piano_messages import joy_from_event
from robolab_ros.graph.replaying import LOOP, ONCE, PAUSED, POSITION, RATE, REPLAY_STATUS
from robolab_ros.graph.roster import Roster
from robolab_ros.graph.specs import EVENTS, LATCHED, Topic
from robolab_ros.graph.taps import ECHO_PREFIX, PARAMETER_EVENTS
from robolab_ros.nodes.base import LabNode
from robolab_ros.physics.midi_event import ALL_NOTES_OFF, CONTROL_CHANGE, SUSTAIN, MidiEvent
from robolab_ros.piano.messages import LiveNotes
from robolab_ros.text import printable

_TICK_S = 0.01
_STATUS_S = 0.2
# After a stall the replay goes on from where it was, and does not rush to catch up.
_LONGEST_STEP_S = 0.1
_SETTLE_S = 0.5
_SCENE_TOPICS = (common.CLOCK, common.ROBOT_DESCRIPTION, common.JOINT_STATES, common.SCENE)
_FIRST_WORDS_NS = 1_000_000_000
_TOPIC_NAME = re.compile(r"(/[A-Za-z_][A-Za-z0-9_]{0,60}){1,4}")


class Player(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, replaying.PLAYER.name)
        self._bag = Bag(Path(self.parameters[replaying.BAG]))
        try:
            restore_meshes(self._bag)
        except InputError as error:
            self.get_logger().warning(f"playing without the recording's meshes: {error}")
        self._topics = _playable(self._bag, demo)
        for topic in (*self._topics.values(), REPLAY_STATUS):
            self.publisher(topic)
        # The first note must not come before the node that sounds it is listening.
        self._held: HeartbeatTap | None = HeartbeatTap(self, demo, Roster(self.expected_nodes))
        self._pose: dict[Topic, bytes] = {}
        self._stream: Iterator[Recorded] = iter(())
        self._next: Recorded | None = None
        self._position_ns = 0
        self._tick_s = self._status_s = 0.0
        self._seek(self.parameters[POSITION])
        self.parameters.watch(POSITION, self._on_position)
        self.parameters.watch(PAUSED, self._on_pause)
        self.every(_TICK_S, self._tick)

    def close(self) -> None:
        self._silence()
        self._bag.close()

    def _on_position(self, position_s: float) -> None:
        with self.long_job():
            self._seek(position_s)

    def _seek(self, position_s: float) -> None:
        if position_s > self._bag.duration_s + 0.001:
            raise RefusedError(
                f"position_s is past the end: the recording lasts {self._bag.duration_s:.1f} s"
            )
        self._silence()
        self._position_ns = self._bag.start_ns + round(position_s * 1e9)
        self._pose.clear()
        states = [name for name, topic in self._topics.items() if topic.qos.droppable]
        earlier = [self._bag.last_before(name, self._position_ns) for name in states]
        for message in sorted(filter(None, earlier), key=lambda message: message.received_ns):
            self._publish(message)
        self._repeat_live_notes()
        self._stream = self._bag.messages(self._topics, self._position_ns)
        self._next = next(self._stream, None)
        if self.parameters[PAUSED]:
            self._set_scene()

    def _repeat_live_notes(self) -> None:
        """Live playing tells each note once, so those before a seek are told again."""
        topic, name = piano_topics.LIVE_NOTES, self._bag.name_of(piano_topics.LIVE_NOTES)
        if name in self._topics and self._bag.last_before(name, self._position_ns):
            earlier = takewhile(lambda each: each.received_ns < self._position_ns, self._bag.messages({name}))
            with suppress(ValueError):
                news = [LiveNotes.model_validate_json(cdr.string_bytes(each.data)) for each in earlier]
                self.publisher(topic).publish(LiveNotes.gathered(news[-1].plan, news))

    def _set_scene(self) -> None:
        """A recording begins before its nodes have spoken, so show the first of what they had to say."""
        times_ns, clock = self._bag.times_ns, self._bag.name_of(common.CLOCK)
        began_ns = (times_ns[clock][0] if clock in self._topics else self._bag.start_ns) + _FIRST_WORDS_NS
        for name, topic in self._topics.items():
            first_ns = times_ns[name][0]
            if (
                topic.qos.droppable
                and first_ns >= self._position_ns
                and (topic in _SCENE_TOPICS or first_ns < began_ns)
            ):
                for message in islice(self._bag.messages({name}, first_ns), 1):
                    self._publish(message)

    def _on_pause(self, paused: bool) -> None:
        if paused:
            self._silence()
            self._set_scene()
        elif self._next is None:
            self._seek(0.0)

    def _tick(self) -> None:
        now_s = time.monotonic()
        elapsed_s, self._tick_s = min(now_s - self._tick_s, _LONGEST_STEP_S), now_s
        if self._held and self._held.read(elapsed_s).is_connected:
            self._held.close()
            self._held = None
        playing = self._next is not None and not self.parameters[PAUSED] and not self._held
        if playing:
            self._advance(elapsed_s * self.parameters[RATE])
        if now_s >= self._status_s:
            self._status_s = now_s + _STATUS_S
            self._report()
            # A viewer that joins now has no other way to learn the pose.
            for topic, data in () if playing else self._pose.items():
                self.publisher(topic).publish(data)

    def _advance(self, by_s: float) -> None:
        self._position_ns = min(self._position_ns + round(by_s * 1e9), self._bag.end_ns)
        while self._next and self._next.received_ns <= self._position_ns:
            self._publish(self._next)
            self._next = next(self._stream, None)
        if self._next is None:
            self._position_ns = self._bag.end_ns
            self._silence()
            if self.parameters[ONCE]:
                self.every(_SETTLE_S, self.finish)
            elif self.parameters[LOOP]:
                self._seek(0.0)

    def _publish(self, message: Recorded) -> None:
        topic = self._topics[message.topic]
        self.publisher(topic).publish(message.data)
        if topic in _SCENE_TOPICS and not topic.qos.latched:
            self._pose[topic] = message.data

    def _silence(self) -> None:
        """The note-offs for what now sounds lie in a part of the recording that is not being played."""
        if common.CLOCK in self._pose and piano_topics.MIDI in self._topics.values():
            now_s = cdr.clock_ns(self._pose[common.CLOCK]) / 1e9
            for control in (ALL_NOTES_OFF, SUSTAIN):
                event = MidiEvent(now_s, (CONTROL_CHANGE, control, 0), "")
                self.publisher(piano_topics.MIDI).publish(joy_from_event(event))

    def _report(self) -> None:
        status = replaying.ReplayStatus(
            name=printable(self._bag.path.resolve().name),
            position_s=round((self._position_ns - self._bag.start_ns) / 1e9, 3),
            duration_s=round(self._bag.duration_s, 3),
            paused=self.parameters[PAUSED],
            rate=self.parameters[RATE],
            finished=self._next is None,
        )
        self.publisher(REPLAY_STATUS).publish(status)


def _playable(bag: Bag, demo: Demo) -> dict[str, Topic]:
    """By their names in the bag. Left out is what the nodes of the replay say for themselves."""
    own = {bag.name_of(topic): topic for topic in demo.all_topics}
    live = {common.HEARTBEATS.name, REPLAY_STATUS.name, *(topic.name for _, topic in demo.listeners)}
    topics = {name: topic for name, topic in own.items() if bag.has(topic) and topic.name not in live}
    for name in bag.topics.keys() - {*own, "/rosout", PARAMETER_EVENTS.name, MESHES.name}:
        found = bag.topics[name]
        with suppress(MissingDependencyError):
            message_definition(found.type)
            if _TOPIC_NAME.fullmatch(name) and not name.startswith(f"{ECHO_PREFIX}/"):
                topics[name] = Topic(name, found.type, "", LATCHED if found.latched else EVENTS)
    return topics
