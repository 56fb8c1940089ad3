"""Drives a live piano through a Probe. The scenarios run both under `robolab piano` and under launch."""

import base64
import uuid

from robolab_ros.audit.audit import Audit
from robolab_ros.graph import common
from robolab_ros.graph import piano_topics as topics
from robolab_ros.graph.messages import read_joint_state, to_seconds
from robolab_ros.graph.piano_messages import event_from_joy

PHRASE = [60, 64, 67, 64, 62, 65, 69, 65, 60, 60, 60, 64, 67]
FAULTS = ("missed", "extra", "wrong_pitch", "repeat_failures", "stuck")
_NODES = {"time_scale": "physics_sim", "actuation": "physics_sim", "disabled_fingers": "physics_sim"}
_DEFAULTS = {
    "loop": False,
    "tempo": 1.0,
    "transpose": 0,
    "fold": False,
    "keys": 0,
    "actuation": True,
    "disabled_fingers": "",
    "time_scale": 4.0,
}


class Piano:
    def __init__(self, probe):
        self.probe = probe
        self._changed = {"time_scale"}
        for topic in (topics.MIDI, topics.TRANSPORT, topics.REPORT, topics.PLAN, common.ROBOT_DESCRIPTION):
            probe.watch(topic)

    def set(self, **values):
        for name, value in values.items():
            result = self.probe.set_parameter(_NODES.get(name, "piano_planner"), name, value)
            assert result.successful, result.reason
        self._changed |= values.keys() & _DEFAULTS.keys()

    def reset(self):
        """Back to the reference phrase, stopped, with the clock running faster than real time."""
        state = self.current()
        if (state["state"], state["piece"]) != ("finished", "reference-phrase"):
            self.set(loop=False, piece="reference-phrase", position_s=3.75)
            self.current()
            self.state(lambda state: state["state"] == "finished")
            self.probe.let_pass(0.5)
        self.set(**{name: _DEFAULTS[name] for name in self._changed})
        self._changed = set()
        self.probe.until(lambda: not self.held(), "every key to be released")

    def current(self):
        """The state after all that has been asked so far: the answer to a bad upload comes behind it."""
        self.upload(b"", "probe")
        return self.state()

    def state(self, matches=lambda state: True):
        return self.probe.wait_for(topics.TRANSPORT, matches)

    def begin(self, action=None):
        """Do something that begins a take, by default a restart, and return the take."""
        before = self.state()["take"] or {}
        if action:
            action()
        else:
            assert self.probe.call(topics.RESTART).success
        identity = before.get("from_clock_s")
        return self.state(lambda state: state["take"] and state["take"]["from_clock_s"] != identity)["take"]

    def verdict(self, take):
        """The take's own figures, once it is over and every note of it has been judged."""
        plan = self.plan(take)
        count = sum(note["status"] != "skipped" for note in plan["notes"])
        self.state(lambda state: state["state"] == "finished" and state["take"] == take)

        def judged(report):
            latest = report["take"]
            return (
                latest
                and latest["from_clock_s"] == take["from_clock_s"]
                and latest["notes"]["target"] == count
            )

        self.probe.wait_for(topics.REPORT, judged)
        self.probe.let_pass(0.5)
        self.probe.until(lambda: not self.held(), "every key to be released")
        return self.probe.wait_for(topics.REPORT)["take"]

    def plan(self, take):
        return self.probe.wait_for(topics.PLAN, lambda plan: plan["id"] == take["plan"], since=0)

    def upload(self, data, name="tune.mid", **choice):
        request = {"id": uuid.uuid4().hex, "name": name, "data": base64.b64encode(data).decode(), **choice}
        self.probe.publish(topics.UPLOAD, request)
        return self.state(lambda state: state["answer"] and state["answer"]["id"] == request["id"])["answer"]

    def events(self, since=0):
        return [event_from_joy(message) for message in self.probe.watch(topics.MIDI)[since:]]

    def mark(self):
        return len(self.probe.watch(topics.MIDI))

    def strikes(self, since):
        return [event for event in self.events(since) if event.data[0] == 0x90]

    def held(self):
        """The keys that a listener to all of `piano/midi` believes to be down."""
        last = {event.data[1]: event.data[0] for event in self.events() if event.data[0] != 0xB0}
        return {pitch for pitch, status in last.items() if status == 0x90}

    def audited(self, action=None):
        """Play a take under the independent audit, and return its figures."""
        joints, since = self.probe.watch(common.JOINT_STATES), self.mark()
        take = self.begin(action)
        figures = self.verdict(take)
        audit = Audit(self.probe.wait_for(common.ROBOT_DESCRIPTION).data)
        for message in joints[:]:
            if take["from_clock_s"] <= to_seconds(message.header.stamp):
                audit.add_sample(read_joint_state(message))
        for event in self.events(since):
            if take["from_clock_s"] <= event.time_s:
                audit.add_event(event)
        joints.clear()
        found = audit.report(finished=True)
        assert found["ok"], found["examples"]
        assert found["notes"] == {"checked": figures["notes"]["played"], "unchecked": 0}
        return figures


def assert_flawless(figures, notes):
    assert figures["notes"]["target"] == figures["notes"]["played"] == notes, figures
    assert not any(figures["notes"][fault] for fault in FAULTS), figures
    assert figures["onset_error_ms"]["p95"] <= 2 and (figures["chord_spread_ms"] or 0) <= 2, figures
    assert figures["sound_f1"] >= 0.9, figures


def plays_the_reference_phrase_by_contact(piano):
    since = piano.mark()
    figures = piano.audited()
    assert_flawless(figures, 13)
    assert [section["notes"]["played"] for section in figures["sections"].values()] == [8, 2, 3]
    # The same again from the raw events, which owe nothing to diagnostics.
    take, strikes = piano.state()["take"], piano.strikes(since)
    strikes[10:] = sorted(strikes[10:], key=lambda event: event.data)
    assert [event.data[1] for event in strikes] == PHRASE
    for beat, event, note in zip([*range(11), 10, 10], strikes, piano.plan(take)["notes"], strict=True):
        assert abs(event.time_s - take["clock_offset_s"] - beat * 0.3125) <= 0.002
        assert event.link == note["link"]


def is_silent_without_actuation(piano):
    piano.set(actuation=False)
    since = piano.mark()
    figures = piano.verdict(piano.begin())
    assert (figures["notes"]["missed"], figures["notes"]["played"], piano.events(since)) == (13, 0, [])


def releases_notes_on_pause_and_loses_none(piano):
    piano.set(time_scale=1.0)
    since = piano.mark()
    take = piano.begin()
    piano.probe.until(lambda: piano.strikes(since), "a note")
    assert piano.probe.call(topics.PAUSE).success
    stopped_s = piano.probe.wait_for(common.PHYSICS_STATE, lambda state: state["paused"])["time_s"]
    piano.probe.until(lambda: not piano.held(), "the notes to be released")
    assert max(piano.probe.now_s() for _ in range(5)) - stopped_s < 1e-6
    piano.set(time_scale=4.0)
    assert piano.probe.call(topics.PLAY).success
    figures = piano.verdict(take)
    assert figures["notes"]["played"] == 13 and figures["onset_error_ms"]["p95"] <= 2
