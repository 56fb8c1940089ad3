import re
from dataclasses import replace

import numpy as np
import pytest
from numba.core import event

from harness.music import noise, tune
from robolab_ros.errors import CancelledError
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.hand import FINGER_COLUMNS, SLIDES, WRIST_Y
from robolab_ros.models.instrument import STEP_S, instrument
from robolab_ros.piano.planner import plan_performance, warm_up
from robolab_ros.piano.playing.preparation import PlanRequest, prepare
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.transforms import Settings
from robolab_ros.robots.piano_hand.governor import spans_m
from robolab_ros.robots.piano_hand.kinematics import fingertips

SMALL, GRAND = instrument(25), instrument(88)
SCALE = [60, 62, 64, 65, 67, 69, 71, 72]


def test_a_legato_scale_passes_the_thumb_under_as_pianists_do():
    plan = plan_performance(tune(SCALE), SMALL)
    assert [note.finger for note in plan.notes] == [1, 2, 3, 1, 2, 3, 4, 5]
    assert {note.status for note in plan.notes} == {"played"}


def test_hands_are_chosen_by_reach():
    plan = plan_performance(tune([(36, 43, 48, 72, 76, 79), (72, 76, 79, 91, 96, 100)], 0.6), GRAND)
    assert [note.hand for note in plan.notes] == (["left"] * 3 + ["right"] * 3) * 2


def test_a_held_bass_is_let_go_so_that_its_hand_can_take_a_chord_under_the_melody():
    notes = (Note(0.0, 38, 2.4, 40), *(Note(0.8, pitch, 1.6, 40) for pitch in (57, 61, 66, 78)))
    bass, *chord = plan_performance(Score(notes), GRAND).notes
    assert {note.status for note in chord} == {"played"}
    assert bass.status == "shortened" and re.search("(moves to|needed for) MIDI", bass.reason)


def test_a_voice_is_held_under_a_moving_one():
    run = tune([64, 65, 67, 69, 67, 65, 64, 65], 0.2).notes
    plan = plan_performance(Score(tuple(sorted((Note(0.0, 60, 1.6, 70), *run)))), SMALL)
    assert {note.status for note in plan.notes} == {"played"}


def test_a_chord_wider_than_the_hand_is_rolled_inside_the_onset_window():
    low, high = plan_performance(tune([(60, 77)], 1.0), SMALL).notes
    assert -0.05 < low.onset_s < high.onset_s < 0.05 and low.onset_s < -0.01
    assert "early" in low.reason and high.status == "played"


def test_inner_doublings_are_given_up_before_melody_and_bass():
    plan = plan_performance(tune([(24, 36, 48, 55, 60, 64, 72, 84, 96, 108)], 1.0), GRAND)
    dropped = {note.note.pitch: note.reason for note in plan.notes if note.status == "dropped"}
    assert dropped and not dropped.keys() & {24, 108}
    assert all("no finger can reach it" in reason for reason in dropped.values())


def test_notes_off_the_keyboard_are_dropped_with_the_reason():
    plan = plan_performance(tune([59, 60, 85]), SMALL)
    assert [note.status for note in plan.notes] == ["dropped", "played", "dropped"]
    assert plan.notes[0].reason == "outside the keyboard, MIDI 60 to 84" and plan.notes[0].link is None


@pytest.mark.parametrize("score", [Score(()), tune([10])])
def test_a_score_with_nothing_to_play_gives_still_hands(score):
    plan = plan_performance(score, GRAND)
    assert np.ptp(plan.trajectory(plan.start_s, plan.end_s).positions, axis=0).max() < 1e-9


@pytest.mark.parametrize(
    ("written_s", "settings", "pressed"),
    [((), Settings(), True), ((), Settings(add_pedal=False), False), (((0.1, 0.4),), Settings(), False)],
)
def test_after_a_seek_the_pedal_is_added_only_if_wanted_and_the_piece_has_none(written_s, settings, pressed):
    leap = tuple(replace(note, hand="left") for note in tune([29, 29, 57], 0.5).notes)
    plan = prepare(PlanRequest(Score(leap, written_s), settings, from_s=0.45)).plan
    assert plan.trajectory(plan.start_s, plan.end_s).positions[:, -1].any() == pressed


def test_planning_reports_progress_and_can_be_given_up():
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.3:
            raise CancelledError("enough")

    with pytest.raises(CancelledError):
        plan_performance(tune(SCALE * 100), SMALL, progress)
    assert shares == sorted(shares) and shares[0] == 0 and shares[-1] < 1


@pytest.mark.parametrize("seed", range(8))
def test_any_score_gets_motion_that_is_on_its_keys_and_within_the_limits(seed):
    piano = GRAND if seed % 2 else SMALL
    lowest, highest = (50, 80) if seed % 4 == 3 else (piano.lowest_pitch, piano.highest_pitch)
    plan = plan_performance(noise(seed, lowest, highest, 10.0), piano)
    motion = plan.trajectory(plan.start_s, plan.end_s)
    rows, limits = motion.positions, [piano.robot.limits()[name] for name in piano.driven_joints]
    assert (rows >= [limit.lower for limit in limits]).all() and (
        rows <= [limit.upper for limit in limits]
    ).all()
    assert spans_m(piano, rows).max() < size.MAX_SPAN_M
    for place, hand in enumerate(piano.hands):
        joints = rows[:, piano.columns(place)]
        for order, most in ((1, size.MAX_WRIST_SPEED_M_S), (2, size.MAX_WRIST_ACCELERATION_M_S2)):
            assert (
                np.linalg.norm(np.diff(joints[:, SLIDES], order, axis=0), axis=1).max() < most * STEP_S**order
            )
        across_m = fingertips(joints[:, FINGER_COLUMNS].T.reshape(5, 4, -1), hand.y_per_across)[1]
        assert np.diff(across_m[1:], axis=0).min() > 0.012
        tips_y_m = joints[:, WRIST_Y] + across_m * hand.y_per_across
        for note in (note for note in plan.notes if note.hand == hand.side):
            y_m = np.interp(note.onset_s, motion.times_s, tips_y_m[note.finger - 1])
            assert y_m == pytest.approx(piano.keyboard.lane_y_m(note.note.pitch), abs=0.0005)
    assert all(note.reason for note in plan.notes if note.status != "played")
    assert max(abs(note.onset_s - note.note.start_s) for note in plan.notes) < 0.05


def test_warming_up_loads_every_compiled_loop_that_planning_needs():
    warm_up()
    with event.install_recorder("numba:compiler_lock") as loads:
        for piano in (SMALL, GRAND):
            plan = plan_performance(replace(noise(2, 50, 90, 3.0), pedal_spans_s=((0.5, 1.0),)), piano)
            plan.trajectory(plan.start_s, plan.end_s)
    assert not loads.buffer


def test_motion_is_the_same_however_it_is_cut_up():
    plan = plan_performance(replace(noise(1, 21, 108, 3.0), pedal_spans_s=((0.5, 1.0), (1.0, 2.0))), GRAND)
    pieces = [plan.trajectory(0.33 * k, 0.33 * (k + 1)).positions[:-1] for k in range(9)]
    np.testing.assert_allclose(np.vstack(pieces), plan.trajectory(0.0, 2.97).positions[:-1], atol=1e-9)
