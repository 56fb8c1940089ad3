"""The piano in `physics_sim`: publishes what the keys and the pedal do."""

import math

from std_msgs.msg import UInt8

from robolab_ros.errors import RefusedError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.demos.piano import ACTUATION, DISABLED_FINGERS, START_KEYS
from robolab_ros.graph.piano_messages import joy_from_event
from robolab_ros.graph.world_topics import ENGINE
from robolab_ros.models.instrument import instrument
from robolab_ros.nodes.physics_sim import PhysicsSim, WorldPlugin
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.physics.piano import PianoSimulation
from robolab_ros.piano.messages import KeyContact, KeyContacts
from robolab_ros.piano.playing.options import chosen_fingers
from robolab_ros.piano.score.transforms import KEYBOARDS
from robolab_ros.piano.sound.midi_output import MidiOutput
from robolab_ros.piano.sound.sounding import is_strike

_MOST_STEPS_UNPUBLISHED = 20
# A listener that this node has found may itself take a moment to find this node.
_DISCOVERY_S = 1.0


class PianoWorld(WorldPlugin):
    simulation: PianoSimulation

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        self._midi_out, self._contacts_out = map(node.publisher, (piano_topics.MIDI, piano_topics.CONTACTS))
        self._output = MidiOutput()
        self._contacts: dict[int, str] | None = None
        self._listeners = self._steps_left = self._unpublished = 0
        self._clear_again_s = math.inf
        self._load(node.parameters[START_KEYS], 0.0)
        node.subscribe(piano_topics.KEYBOARD, self._on_keyboard)
        for parameter in (ACTUATION, DISABLED_FINGERS):
            node.parameters.watch(parameter, lambda _: self._set_power())
        node.parameters.watch(common.PAUSED, self._on_pause)

    def advance(self, steps: int) -> None:
        self._clear_after_restart()
        self._steps_left, self._unpublished = steps, 0
        self.simulation.advance(steps, self._after_step)
        self._publish_contacts()

    def close(self) -> None:
        self._publish(self._output.silence(self.simulation.time_s))
        super().close()

    def _after_step(self) -> None:
        """The joints also go out at each strike, so that an audit sees the finger on its key."""
        self._steps_left, self._unpublished = self._steps_left - 1, self._unpublished + 1
        events = self._output.pass_on(self.simulation.take_events())
        struck = any(is_strike(event.data) for event in events)
        if self._steps_left and (struck or self._unpublished >= _MOST_STEPS_UNPUBLISHED):
            self.node.publish_joints(self.simulation.joint_sample())
            self._unpublished = 0
        self._publish(events)

    def _load(self, keys: int, time_s: float) -> None:
        self._instrument = instrument(keys)
        self.simulation = PianoSimulation(self._instrument, time_s, self.node.parameters[ENGINE])
        self._set_power()
        self._publish_contacts()

    def _on_keyboard(self, message: UInt8) -> None:
        if message.data not in KEYBOARDS:
            raise RefusedError(f"there is no keyboard of {message.data} keys; choose 25 or 88")
        if message.data != self._instrument.keys:
            old = self.simulation
            self._publish(self._output.silence(old.time_s))
            self._output = MidiOutput()
            self._load(message.data, old.time_s)
            old.close()
            self.node.world_changed()

    def _set_power(self) -> None:
        sides = tuple(hand.side for hand in self._instrument.hands)
        fingers = chosen_fingers(self.node.parameters[DISABLED_FINGERS])
        self.simulation.disable_fingers([name for name in fingers if name.startswith(sides)])
        self.simulation.set_actuation(self.node.parameters[ACTUATION])

    def _on_pause(self, paused: bool) -> None:
        time_s = self.simulation.time_s
        self._publish(self._output.silence(time_s) if paused else self._output.resume(time_s))

    def _clear_after_restart(self) -> None:
        """The last process may have died with keys down. Tell each listener, as it finds this one."""
        if not self.node.restarts:
            return
        now_s, before, self._listeners = self.simulation.time_s, self._listeners, self._midi_out.listeners
        if self._listeners > before or now_s >= self._clear_again_s:
            self._clear_again_s = now_s + _DISCOVERY_S if self._listeners > before else math.inf
            self._publish(self._output.others_off(now_s))

    def _publish(self, events: list[MidiEvent]) -> None:
        for event in events:
            self._midi_out.publish(joy_from_event(event))

    def _publish_contacts(self) -> None:
        if (contacts := self.simulation.contacts()) != self._contacts:
            self._contacts = dict(contacts)
            rows = [KeyContact(pitch=pitch, link=link) for pitch, link in sorted(contacts.items())]
            self._contacts_out.publish(KeyContacts(clock_s=self.simulation.time_s, contacts=rows))
