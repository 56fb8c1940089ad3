"""Scores played by contact, with every step under the independent audit."""

from dataclasses import replace
from importlib.util import find_spec

import pytest

from harness.music import MUJOCO, noise, tune
from robolab_ros.audit.audit import Audit
from robolab_ros.models.instrument import instrument
from robolab_ros.models.piano_case import PEDAL_TRAVEL_RAD
from robolab_ros.physics.midi_event import CONTROL_CHANGE, NOTE_OFF, NOTE_ON
from robolab_ros.physics.piano import PianoSimulation
from robolab_ros.piano.offline import perform, recite
from robolab_ros.piano.planner import plan_performance
from robolab_ros.piano.playing.preparation import PlanRequest, prepare
from robolab_ros.piano.report.text import describe
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.pieces import bundled_score
from robolab_ros.piano.score.transforms import Settings, at_tempo

pytestmark = pytest.mark.slow

SMALL, GRAND = instrument(25), instrument(88)
# What holds for any plan is tried in the quicker engine, and what depends on contact in PyBullet too.
QUICKEST = "mujoco" if find_spec("mujoco") else "pybullet"


def heard(performance, status=NOTE_ON):
    return sorted((e for e in performance.events if e.data[0] == status), key=lambda e: (e.data[1], e.time_s))


def audited(score, piano, within_s=0.0005, engine=QUICKEST):
    """Checks that exactly the planned notes sounded, each on time and under its own finger."""
    audit = Audit(piano.robot.to_urdf())
    performance = perform(score, piano, observer=audit.add_sample, engine=engine)
    for event in performance.events:
        audit.add_event(event)
    found = audit.report(finished=True)
    assert found["ok"], found["examples"]
    planned = sorted((n for n in performance.plan.notes if n.link), key=lambda n: (n.note.pitch, n.onset_s))
    strikes = heard(performance)
    assert [(e.data[1], e.link) for e in strikes] == [(n.note.pitch, n.link) for n in planned]
    assert [e.time_s for e in strikes] == pytest.approx([n.onset_s for n in planned], abs=within_s)
    return performance


def assert_as_written(score, piano, engine=QUICKEST):
    performance = audited(score, piano, engine=engine)
    notes = sorted(score.notes, key=lambda note: (note.pitch, note.start_s))
    assert [e.time_s for e in heard(performance)] == pytest.approx([n.start_s for n in notes], abs=0.002)
    return performance, notes


@pytest.mark.parametrize(("tempo", "semitones"), [(0.5, 0), (1.0, 6), (2.0, 0), (2.0, 1)])
def test_the_reference_phrase(tempo, semitones):
    score = at_tempo(bundled_score("reference-phrase"), tempo)
    score = Score(tuple(replace(note, pitch=note.pitch + semitones) for note in score.notes))
    performance, notes = assert_as_written(score, SMALL, "pybullet" if tempo == 2 else QUICKEST)
    assert [e.time_s for e in heard(performance, NOTE_OFF)] == pytest.approx(
        [n.end_s for n in notes], abs=0.004
    )


@pytest.mark.parametrize(
    "score",
    [
        tune(
            [60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77, 79, 77, 76, 74, 72, 71, 69, 67, 65, 64, 62, 60], 0.07
        ),
        tune(range(60, 85), 0.07),
        tune([64, 65] * 8 + [66, 67] * 8, 0.05),
        tune([67] * 12 + [68] * 12, 0.06),
        tune([60, 84, 61, 82, 62, 83], 0.17),
        tune([(60, 72), (61, 73), (62, 74), (63, 75), (64, 76)], 0.14),
        tune([(61, 67, 69, 73), (63, 65, 67, 69, 71), (60, 75)], 0.3),
    ],
    ids=["scale", "chromatic", "trills", "repeats", "leaps", "octaves", "white-between-black"],
)
def test_technique(score):
    assert_as_written(score, SMALL)


def test_a_double_glissando_sounds_every_key_under_two_sliding_fingers():
    white = [60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77, 79, 81, 83, 84]
    fourths = [(white[key], white[key + 3]) for key in (*range(11), *range(11, -1, -1))]
    performance = audited(tune(fourths, 0.028), SMALL, within_s=0.0015, engine="pybullet")
    assert {(n.finger, n.onset_s - n.note.start_s) for n in performance.plan.notes} == {(2, 0), (4, 0)}


def test_loudness_follows_the_velocity_on_white_and_black_keys():
    velocities = [1, 20, 40, 64, 90, 110, 127]
    notes = [Note(0.2 * i, pitch, 0.12, v) for i, v in enumerate(velocities) for pitch in (60, 66)]
    performance, notes = assert_as_written(Score(tuple(notes)), SMALL, "pybullet")
    assert [e.data[2] for e in heard(performance)] == pytest.approx([n.velocity for n in notes], abs=8)


def test_two_hands_play_the_ends_of_the_keyboard_and_side_by_side():
    chords = [(21, 108), (21, 25, 45), (86, 104, 108), (55, 59, 60, 61, 62, 67), (52, 57, 61, 63, 68, 73)]
    assert_as_written(tune(chords, 0.6, 0.1), GRAND)


LEAP = Score(
    (Note(0.0, 29, 0.5, 80, "left"), Note(0.0, 84, 1.0, 80, "right"), Note(0.5, 57, 0.5, 80, "left"))
)


def test_the_added_pedal_is_counted_and_judged_apart_and_can_be_turned_off():
    (added, _), (plain, events) = (
        recite(prepare(PlanRequest(LEAP, Settings(add_pedal=add))), engine=QUICKEST) for add in (True, False)
    )
    assert (added["added_pedal_presses"], plain["added_pedal_presses"]) == (1, 0)
    assert CONTROL_CHANGE not in {event.data[0] for event in events}
    assert added["sound_f1"] > 0.995 and plain["sound_f1"] < 0.98
    assert added["sound_f1_without_added_pedal"] == pytest.approx(plain["sound_f1"], abs=0.001)
    assert "presses not in the score: 1" in describe(added) and "pedal" not in describe(plain)


def test_a_touch_of_the_pedal_covers_a_leap_and_blurs_nothing():
    performance = audited(score := LEAP, GRAND)
    bass = performance.plan.notes[0]
    assert bass.release_s < 0.42 and "a touch of the pedal" in bass.reason
    down, up = heard(performance, CONTROL_CHANGE)
    assert down.time_s < heard(performance, NOTE_OFF)[0].time_s and up.time_s == pytest.approx(0.5, abs=0.002)
    # The pedal would hold this note past its end.
    staccato = Note(0.3, 86, bass.release_s - 0.29, 80, hand="right")
    assert not pedalled_s(Score(tuple(sorted((*score.notes, staccato)))))
    own_s = pedalled_s(replace(score, pedal_spans_s=((0.6, 0.9),)))
    assert (own_s[0], own_s[-1]) == pytest.approx((0.6, 0.9), abs=0.004)


def pedalled_s(score):
    plan = plan_performance(score, GRAND)
    motion = plan.trajectory(plan.start_s, plan.end_s)
    return motion.times_s[motion.positions[:, -1] > PEDAL_TRAVEL_RAD / 2].tolist()


def test_the_pedal_speaks_by_its_travel_and_changes_between_two_chords():
    score = replace(tune([(48, 64), (50, 65)], 0.5), pedal_spans_s=((0.1, 0.5), (0.501, 0.9)))
    performance, _ = assert_as_written(score, GRAND)
    pedal = heard(performance, CONTROL_CHANGE)
    assert [(e.data, e.link) for e in pedal] == [((0xB0, 64, value), "pedal") for value in (127, 0, 127, 0)]
    assert [e.time_s for e in pedal] == pytest.approx([0.1, 0.5, 0.516, 0.9], abs=0.002)
    first_chord = [e.time_s for e in heard(performance, NOTE_OFF) if e.data[1] in (48, 64)]
    assert max(first_chord) < pedal[2].time_s
    assert perform(score, GRAND, actuation=False, engine=QUICKEST).events == ()


@pytest.mark.parametrize(
    ("keys", "lowest", "highest", "engine"),
    [(25, 60, 84, "pybullet"), (88, 21, 108, QUICKEST), (88, 52, 76, QUICKEST)],
)
def test_what_is_planned_for_an_unplayable_score_is_what_sounds(keys, lowest, highest, engine):
    audited(noise(lowest, lowest, highest, 6.0), instrument(keys), within_s=0.005, engine=engine)


def test_a_disabled_finger_loses_exactly_its_own_notes():
    score = tune([60, 62, 64, 65, 67, 69, 71, 72, 70, 66, 61], 0.15)
    for name, finger in (("right_thumb", 1), ("right_middle", 3)):
        performance = perform(score, SMALL, disabled_fingers=[name], engine=QUICKEST)
        others = sorted(n.note.pitch for n in performance.plan.notes if n.finger != finger)
        assert [e.data[1] for e in heard(performance)] == others != sorted(n.pitch for n in score.notes)


def test_a_performance_is_the_same_every_time():
    score = noise(5, 60, 84, 1.0)
    assert perform(score, SMALL).events == perform(score, SMALL).events != ()


@pytest.mark.parametrize("engine", [MUJOCO])
def test_the_two_engines_agree_on_every_event(engine):
    score = replace(noise(3, 36, 96, 2.0), pedal_spans_s=((0.3, 0.8), (0.9, 1.4)))
    both = audited(score, GRAND, within_s=0.002, engine=engine), perform(score, GRAND)
    for status in (NOTE_ON, NOTE_OFF, CONTROL_CHANGE):
        ours, theirs = (heard(performance, status) for performance in both)
        assert [(e.data[1], e.link) for e in ours] == [(e.data[1], e.link) for e in theirs] != []
        assert [e.time_s for e in ours] == pytest.approx([e.time_s for e in theirs], abs=0.002)
        assert [e.data[2] for e in ours] == pytest.approx([e.data[2] for e in theirs], abs=5)


def test_a_minute_of_silence_takes_no_steps_and_the_next_note_is_on_time(monkeypatch):
    steps_s, step = [], PianoSimulation._sense_keys
    monkeypatch.setattr(
        PianoSimulation, "_sense_keys", lambda *given: steps_s.append(given[1]) or step(*given)
    )
    performance = perform(Score((Note(0.0, 61, 0.2, 80), Note(62.0, 83, 0.2, 80))), SMALL)
    assert [event.time_s for event in heard(performance)] == pytest.approx([0.0, 62.0], abs=0.0005)
    assert steps_s and not [time_s for time_s in steps_s if 1.2 < time_s < 61.0]
