"""The wiring of the nodes that `robolab piano` starts, on one graph. test_transport.py has their rules."""

import pytest
from sensor_msgs.msg import Joy
from std_msgs.msg import UInt8

from harness.live import Live
from harness.midi import melody, midi, note, track
from harness.piano import Piano, assert_flawless, plays_the_reference_phrase_by_contact
from harness.waiting import TIMEOUT_S
from robolab_ros import client
from robolab_ros.errors import RefusedError
from robolab_ros.graph import common
from robolab_ros.graph import piano_topics as topics


@pytest.fixture(scope="module")
def piano():
    with Live() as live:
        piano = Piano(live)
        live.start("piano", "--time-scale", 4, "--mute", "--without", "bridge")
        yield piano


def test_the_piano_plays_and_obeys_its_controls(piano, tmp_path):
    piano.reset()
    plays_the_reference_phrase_by_contact(piano)
    refuses_bad_input_with_the_reason(piano)
    serves_the_client(piano, tmp_path)
    pauses_on_an_inspected_note_and_releases_it(piano)
    changes_its_keyboard_and_loses_a_fingers_power(piano)


def refuses_bad_input_with_the_reason(piano):
    probe = piano.probe
    assert piano.upload(b"not music", "<b>.mid")["message"].startswith("<b>.mid: this is not a MIDI")
    assert "base64" in probe.refusal(topics.UPLOAD, {"data": "é"})
    assert "3 buttons" in probe.refusal(topics.MIDI, Joy(buttons=[1]))
    probe.until(lambda: probe.watch(topics.MIDI)[-1].buttons.tolist() == [1], "our own message")
    probe.watch(topics.MIDI).pop()
    assert "25 or 88" in probe.refusal(topics.KEYBOARD, UInt8(data=61))
    assert "nothing is being planned" in probe.call(topics.CANCEL).message
    for node, name, value, cause in (
        ("piano_planner", "tempo", 9.0, "tempo"),
        ("piano_planner", "position_s", 99.0, "from 0 to 3.75"),
        ("piano_planner", "inspect_note", 13, "no note 13"),
        ("piano_planner", "piece", "fur-elsie", "fur-elise"),
        ("piano_planner", "score", "other.mid", "read-only"),
        ("physics_sim", "disabled_fingers", "right_toe", "no finger"),
    ):
        result = probe.set_parameter(node, name, value)
        assert not result.successful and cause in result.reason


def serves_the_client(piano, folder):
    (folder / "three.mid").write_bytes(melody([60, 62, 64]))
    with client.Piano(piano.probe.domain, timeout_s=TIMEOUT_S) as hands:
        assert "ode-to-joy" in [piece.id for piece in hands.pieces]
        assert hands.play("no-such-piece").result(TIMEOUT_S).state == "refused"
        since, playing = piano.mark(), hands.play("ode-to-joy")
        piano.probe.until(lambda: piano.strikes(since), "the first note")
        playing.cancel()
        assert playing.result(TIMEOUT_S).state == "cancelled"
        result = hands.play_file(folder / "three.mid").result(TIMEOUT_S)
        assert result.state == "succeeded" and hands.figures(result).notes.played == 3
        free, pinned = hands.notes[1].finger, hands.pin(1, "right", 5)
        assert (pinned.pitch, pinned.hand, pinned.finger) == (62, "right", 5)
        assert hands.pin(1, None).finger == free != 5
        with pytest.raises(RefusedError, match="99"):
            hands.pin(99, "right", 1)


def pauses_on_an_inspected_note_and_releases_it(piano):
    probe = piano.probe
    piano.begin(lambda: piano.upload(melody([60], length_s=30)))
    states = probe.watch(common.PHYSICS_STATE)
    since = len(states)
    take = piano.begin(lambda: piano.set(inspect_note=0))
    probe.wait_for(common.PHYSICS_STATE, lambda one: one["paused"] and one["time_scale"] == 4, since)
    assert any(one["time_scale"] == 0.1 for one in states[since:])
    probe.until(lambda: not piano.held() and piano.events()[-1].link == "", "the note to be released")
    contacts = probe.wait_for(topics.CONTACTS, lambda document: document["contacts"])["contacts"]
    assert contacts == [{"pitch": 60, "link": piano.plan(take)["notes"][0]["link"]}]


def changes_its_keyboard_and_loses_a_fingers_power(piano):
    wide = midi(track(*note(0, 36, 0.5), *note(0.5, 95, 0.5)))
    assert_flawless(piano.audited(lambda: piano.upload(wide)), 2)
    assert 'name="key_21"' in piano.probe.wait_for(common.ROBOT_DESCRIPTION).data
    link = piano.plan(piano.state()["take"])["notes"][0]["link"]
    piano.set(disabled_fingers=link.removesuffix("_tip"))
    assert [error_ms is None for error_ms in piano.verdict(piano.begin())["errors_ms"]] == [True, False]


def test_killed_nodes_leave_no_note_stuck_and_rejoin(piano):
    probe = piano.probe
    piano.reset()
    piano.begin(lambda: piano.upload(melody([60, 62, 64, 65] * 10, step_s=60, length_s=59)))
    for name in ("motor_controller", "physics_sim"):
        probe.until(piano.held, "a note")
        (held,), take = piano.held(), piano.state()["take"]
        probe.wait_rejoined(name, probe.kill(name))
        piano.state(lambda state, take=take: state["take"]["from_clock_s"] != take["from_clock_s"])
        probe.until(lambda held=held: held not in piano.held(), "the key to be released")
    probe.until(piano.held, "the next note")
    for name, old_pid in [
        (name, probe.kill(name)) for name in ("piano_planner", "piano_audio", "diagnostics")
    ]:
        probe.wait_rejoined(name, old_pid)
    piano.reset()
    # A restarted diagnostics judges nothing for 2 s, which is 8 s of this clock.
    probe.let_pass(8.0)
    assert_flawless(piano.verdict(piano.begin()), 13)
