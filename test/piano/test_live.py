"""Copying a keyboard as it is played: the rules with no ROS, and the hands in physics."""

import pytest

from harness.live_piano import copy_live, messages_of
from robolab_ros.errors import RefusedError
from robolab_ros.piano import Note, Score
from robolab_ros.piano.playing.live.listener import KeyboardListener
from robolab_ros.piano.playing.live.stream import as_score
from robolab_ros.piano.sound.midi_output import OutputClock


def heard(listener, wall_s=0.0):
    return [event.data for event in listener.take(wall_s)]


def test_a_senders_stamps_keep_its_rhythm_however_late_each_message_comes():
    listener = KeyboardListener()
    for beat, late_s in enumerate((0.001, 0.03, 0.002, 0.08)):
        listener.hear((0x90, 60 + beat, 80), 500 + beat / 4, "a", 7 + beat / 4 + late_s)
    assert [event.time_s for event in listener.take(8)] == pytest.approx([7.001, 7.251, 7.501, 7.751])


def test_a_key_is_down_while_anyone_holds_it_and_drums_are_left_out():
    listener = KeyboardListener()
    for data, name in (
        ((0x90, 60, 80), "a"),
        ((0x93, 60, 70), "b"),
        ((0x99, 36, 99), "a"),
        ((0x90, 60, 0), "a"),
    ):
        listener.hear(data, 0, name, 0)
    assert heard(listener) == [(0x90, 60, 80), (0x90, 60, 70)]
    listener.hear((0xB3, 123, 0), 0, "b", 0)
    assert heard(listener) == [(0x80, 60, 0)]


@pytest.mark.parametrize("says_so", [True, False])
def test_an_unplugged_sender_lets_go_of_its_keys_and_its_pedal(says_so):
    listener = KeyboardListener()
    for data in ((0xFE,), (0x90, 60, 80), (0xB0, 64, 100), (0xB0, 64, 127)):
        listener.hear(data, 0, "port", 0)
    listener.hear((0x90, 62, 80), 0, "a script that sends no sensing", 0)
    assert heard(listener, 2.0) == [(0x90, 60, 80), (0xB0, 64, 127), (0x90, 62, 80)]
    if says_so:
        listener.hear((0xFF,), 0, "port", 2.0)
    assert heard(listener, 2.0 if says_so else 3.0) == [(0x80, 60, 0), (0xB0, 64, 0)]


@pytest.mark.parametrize("data", [(), (60, 60, 60), (0x90, 200, 1), (0x90, 60, -1), (999, 1, 1)])
def test_what_is_no_midi_is_refused(data):
    with pytest.raises(RefusedError):
        KeyboardListener().hear(data, 0, "a", 0)


def strikes(events):
    return sorted((event.data[1], event.time_s, event.data[2]) for event in events if event.data[0] == 0x90)


def left_down(events):
    return {
        data[1]
        for data in {event.data[1]: event.data for event in events}.values()
        if data[0] != 0x80 and data[2]
    }


@pytest.mark.slow
def test_the_hands_copy_rhythm_dynamics_and_pedal():
    run = [
        Note(0.09 * step, pitch, 0.08, 30 + 10 * step)
        for step, pitch in enumerate((72, 74, 75, 77, 79, 80, 83, 84))
    ]
    stride = [
        Note(0.0, 43, 0.3, 90),
        *(Note(0.4 + 0.01 * at, pitch, 0.5, 60) for at, pitch in enumerate((55, 60, 63))),
    ]
    score = Score(tuple(sorted(run + stride)), ((0.05, 0.6),))
    events, stream = copy_live(messages_of(score))
    for (pitch, time_s, velocity), note in zip(
        strikes(events), sorted(score.notes, key=lambda one: one.pitch), strict=True
    ):
        assert (
            pitch == note.pitch and abs(time_s - note.start_s) < 0.005 and abs(velocity - note.velocity) <= 5
        )
    assert [event.time_s for event in events if event.data[0] == 0xB0] == pytest.approx(
        [0.05, 0.6], abs=0.005
    )
    assert not left_down(events)
    written, fingering = as_score([stream])
    assert [note.pitch for note in written.notes] == [note.pitch for note in score.notes]
    assert [hand for hand, _ in fingering] == ["left" if note.pitch < 70 else "right" for note in score.notes]


@pytest.mark.slow
def test_a_stalled_planner_and_impossible_notes_leave_no_key_down_and_strike_no_wrong_one():
    tune = [Note(0.25 * step, 60 + 2 * step, 0.2, 80) for step in range(10)]
    cluster = [Note(2.8, pitch, 0.2, 80) for pitch in range(55, 90)]
    events, _ = copy_live(messages_of(Score(tuple(tune + cluster))), keys=25, stalled_s=(0.6, 1.3))
    early = [pitch for pitch, time_s, _ in strikes(events) if time_s < 2.7]
    assert {60, 76, 78} <= set(early) <= {note.pitch for note in tune} and not left_down(events)


@pytest.mark.slow
def test_a_leap_at_the_hands_limit_strikes_no_neighbour():
    notes = (Note(0.0, 48, 1.6, 60), Note(0.3, 70, 0.5, 50), Note(0.85, 100, 0.2, 90), Note(1.4, 76, 0.2, 30))
    events, _ = copy_live(messages_of(Score(notes)))
    assert [pitch for pitch, *_ in strikes(events)] == [48, 70, 76, 100]


def test_the_synthesisers_clock_outlasts_a_late_burst_and_follows_a_pause():
    clock = OutputClock(0.04)
    arrivals = [(1.0, 501.0), (1.1, 501.16), (1.2, 501.21), (1.3, 507.3), (1.4, 507.41)]
    assert [clock.due_s(*each) for each in arrivals] == pytest.approx(
        [501.04, 501.14, 501.24, 507.34, 507.44]
    )
    lost_for_good = [clock.due_s(stamp_s, stamp_s + 506.06) - stamp_s for stamp_s in (2.0, 2.1, 2.3, 2.4)]
    assert lost_for_good == pytest.approx([506.04, 506.04, 506.1, 506.1])
