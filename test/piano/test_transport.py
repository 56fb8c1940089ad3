"""Play, pause, seek, commands and faults, with the real controller and physics and no ROS."""

import threading
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from harness.midi import melody, midi, note, track
from harness.music import tune
from harness.offline_piano import OfflinePiano
from harness.piano import FAULTS, assert_flawless
from harness.sheet import fingers, sheet
from harness.sheet import note as written
from harness.waiting import TIMEOUT_S
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.models.instrument import instrument
from robolab_ros.motion.goals import Ending
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.piano.messages import PianoCommand, PianoEdit, PianoUpload, Pin
from robolab_ros.piano.playing import preparation
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.pieces import bundled_score
from robolab_ros.piano.score.transforms import Settings

THREE = tune([60, 62, 64], length_s=0.2)
PITCHES = [60, 62, 64, 65, 67, 65, 64, 62]
SCALE = tune(PITCHES, length_s=0.2)
LONG = tune(PITCHES * 2, step_s=0.5, length_s=0.3)


@pytest.fixture
def start():
    pianos = []

    def start(score, **settings):
        pianos.append(OfflinePiano(score, **settings))
        return pianos[-1], pianos[-1].transport

    yield start
    for piano in pianos:
        piano.close()


def test_a_take_is_one_goal_with_no_gap_that_is_sent_seconds_ahead(start):
    piano, _ = start(LONG)
    piano.run(1.5)
    names, goals = zip(*piano.goals, strict=True)
    assert len(set(names)) == 1 and 4 <= goals[-1].end_s - piano.clock_s() <= 6
    for before, after in pairwise(goals):
        assert after.times_s[0] - before.end_s == pytest.approx(0, abs=0.0021)


@pytest.mark.parametrize("settings", [{"tempo": 0.5}, {"tempo": 2.0, "transpose": 1}], ids=str)
def test_other_tempos_and_black_keys(start, settings):
    piano, _ = start(THREE, **settings)
    assert_flawless(piano.verdict(), 3)
    first, second, _ = (event for event in piano.events if event.data[0] == 0x90)
    assert first.data[1] == 60 + settings.get("transpose", 0)
    assert second.time_s - first.time_s == pytest.approx(0.25 / settings["tempo"], abs=0.004)


def test_the_twentieth_loop_is_as_good_as_the_first_and_reuses_the_plan(start):
    piano, transport = start(tune([60, 64], step_s=0.1, length_s=0.08))
    transport.loop = True
    for _ in range(20):
        piano.next_take()
    transport.loop = False
    report = piano.verdict()
    assert (report["takes"], report["notes"]["played"], len(piano.plans)) == (20, 40, 1)
    assert not any(report["notes"][fault] for fault in FAULTS) and report["onset_error_ms"]["max"] <= 2


def test_a_restart_lifts_a_held_key_before_the_next_take(start):
    piano, transport = start(tune([60], length_s=4))
    piano.until(lambda: piano.struck)
    transport.restart()
    again = piano.next_take()
    assert piano.events[-1].data[:2] == (0x80, 60) and piano.events[-1].time_s < again.from_clock_s
    assert not piano.state.previous_take.complete and len(piano.plans) == 1


def test_a_seek_and_a_change_of_tempo_go_on_from_where_they_are(start):
    piano, transport = start(SCALE)
    transport.seek(0.5)
    piano.until(lambda: piano.struck)
    piano.tick()
    assert piano.plans[-1].from_s == 0.5 and piano.struck == [64]
    transport.change(Settings(tempo=1.5))
    take = piano.verdict()["take"]
    assert take["first_note"] == 3 and (take["notes"]["played"], take["notes"]["extra"]) == (5, 0)


def test_a_seek_while_paused_or_finished_waits_for_play(start):
    piano, transport = start(SCALE)
    piano.until(lambda: piano.struck)
    transport.pause()
    transport.seek(1.5)
    assert (piano.run(0.3).state, piano.clock["paused"]) == ("paused", True)
    transport.play()
    assert piano.verdict()["take"]["notes"]["played"] == 2
    transport.seek(0.9)
    state = piano.run(1.0)
    assert (state.state, state.position_s) == ("paused", 0.9)
    transport.play()
    assert piano.next_take().plan == piano.plans[-1].id and piano.plans[-1].from_s == 1.0


def test_after_pause_seek_and_play_the_clock_waits_until_the_old_motion_is_stopped(start):
    piano, transport = start(SCALE)
    piano.next_take()
    transport.pause()
    piano.tick()
    piano.awake.remove("motor_controller")
    transport.seek(1.5)
    transport.play()
    piano.run(0.5)
    assert piano.clock["paused"]
    piano.awake.add("motor_controller")
    piano.verdict()
    assert piano.struck == PITCHES[6:]


def test_a_seek_past_the_last_strike_finishes_and_a_setting_is_then_planned_but_not_played(start):
    piano, transport = start(THREE)
    transport.seek(0.6)
    assert piano.run(0.3).state == "finished"
    transport.change(Settings(transpose=2))
    assert piano.run(0.6).state == "finished" and piano.plans[-1].notes[0].pitch == 62 and not piano.goals
    transport.play()
    assert_flawless(piano.verdict(), 3)


def test_a_long_lead_in_is_skipped(start):
    piano, _ = start(Score((Note(600.0, 60, 0.2, 80),)))
    assert piano.verdict()["notes"]["played"] == 1 and piano.clock_s() < 4


# Its finger is needed for the chord, long before the note's written end.
CUT_SHORT = Score((Note(0.0, 60, 2.0, 80), *(Note(0.4, pitch, 0.3, 80) for pitch in (79, 84))))


@pytest.mark.parametrize(("score", "index"), [(SCALE, 1), (CUT_SHORT, 0)], ids=["plain", "shortened"])
def test_inspection_slows_down_and_pauses_with_the_key_down(start, score, index):
    piano, transport = start(score, keys=25)
    piano.tick()
    assert piano.plans[-1].notes[index].status == ("shortened" if score is CUT_SHORT else "played")
    transport.inspect(index)
    piano.until(lambda: piano.clock["time_scale"] == 0.1)
    piano.until(lambda: piano.clock["paused"])
    assert piano.events[-1].data[:2] == (0x90, score.notes[index].pitch)
    assert (piano.clock["time_scale"], piano.state.inspecting) == (1, None)


def test_a_pin_during_an_inspection_does_not_set_the_piece_running(start):
    piano, transport = start(SCALE)
    piano.tick()
    transport.inspect(1)
    piano.tick()
    transport.edit(PianoEdit(pins=[Pin(note=1, hand="right", finger=4)]))
    assert piano.run(2.0).state == "paused" and not piano.struck and piano.plans[-1].notes[1].finger == 4


def test_a_piece_that_needs_88_keys_gets_them_unless_25_were_asked_for(start):
    piano, transport = start(THREE)
    piano.next_take()
    pedal = (0.1, 0xB0, 64, 127), (0.9, 0xB0, 64, 0)
    piano.upload(midi(track(*note(0, 36, 0.5), *note(0, 72, 0.5), *note(0.6, 95, 0.4), *pedal)))
    piano.tick()
    transport.link.hear_controller(SimpleNamespace(session="joining", ready=False))
    assert piano.state.message == "Changing to 88 keys"
    assert_flawless(piano.verdict()["take"], 3)
    assert [event.data[2] for event in piano.events if event.link == "pedal"] == [127, 0]
    transport.change(Settings(keys=25))
    transport.play()
    counts = piano.verdict()["take"]["notes"]
    assert (piano.keys, counts["played"], counts["dropped"]) == (25, 1, 2)
    assert "cannot be played: 2 of 3" in piano.plans[-1].warnings[0]


def test_a_command_ends_once_whatever_the_transport_does(start):
    piano, transport = start(SCALE)
    transport.command(PianoCommand(id="a", position_s=0.5))
    piano.next_take()
    transport.seek(1.5)
    transport.loop = True
    piano.next_take()
    assert not piano.results
    piano.next_take()
    piano.run(0.3)
    assert piano.endings == [("a", "succeeded")] and piano.results[0].take.complete


def test_a_refused_command_leaves_the_running_one_and_a_later_one_cancels_it(start):
    piano, transport = start(THREE)
    transport.command(PianoCommand(id="a"))
    for bad in ({"piece": "nocturne"}, {"piece": "ode-to-joy", "position_s": 1e4}):
        with pytest.raises(RobolabError):
            transport.command(PianoCommand(id="b", **bad))
    with pytest.raises(RobolabError, match="base64"):
        transport.upload(PianoUpload(id="b", data="?"))
    for data, cause in ((b"", "empty"), (b"not music", "not a MIDI"), (melody([]), "no notes")):
        piano.upload(data, "b")
        piano.tick()
        assert piano.state.answer.message.startswith("tune: ") and cause in piano.results[-1].message
    assert len(piano.plans) == 1
    transport.command(PianoCommand(id="c", piece="ode-to-joy", position_s=5))
    piano.tick()
    assert piano.plans[-1].name == "Ode to Joy" and piano.plans[-1].from_s >= 5
    transport.close()
    assert piano.endings == [*[("b", "refused")] * 6, ("a", "cancelled"), ("c", "failed")]


@pytest.mark.parametrize("moves", [False, True], ids=["a stop", "a trajectory"])
@pytest.mark.parametrize("begun", [False, True], ids=["before the take", "in it"])
def test_the_music_gives_way_to_somebody_elses_goal(start, moves, begun):
    piano, transport = start(SCALE)
    transport.command(PianoCommand(id="a"))
    piano.until(lambda: len(piano.struck) == 5 or not begun)
    hands = instrument(25)
    theirs = Trajectory(
        hands.driven_joints, piano.clock_s() + np.array([0.2, 9]), np.tile(hands.rest_positions, (2, 1))
    )
    piano.send_goal("theirs", theirs if moves else None)
    assert piano.run(0.6).state == "paused" and piano.endings == [("a", "cancelled")]
    assert [goal.status.id for goal in piano.runner.goals.tracker.open] == ["theirs"] * moves
    transport.play()
    assert_flawless(piano.verdict()["take"], 3 if begun else 8)


def test_a_refused_motion_is_a_failure_with_the_reason(start):
    piano, transport = start(SCALE)
    transport.command(PianoCommand(id="a"))
    piano.next_take()
    tracker = piano.runner.goals.tracker
    tracker.end(tracker.open[0], Ending("refused", "too wide"))
    assert "too wide" in piano.run(0.1).message and piano.endings == [("a", "failed")]


@pytest.mark.parametrize("node", ["physics_sim", "motor_controller"])
def test_after_a_restart_the_music_goes_on_where_it_broke_off(start, node):
    piano, _ = start(SCALE)
    piano.until(lambda: len(piano.struck) == 4)
    piano.tick()
    broke_off_s = piano.clock_s()
    piano.restart_physics(25, 0.0) if node == "physics_sim" else piano.restart_controller()
    assert piano.verdict()["take"]["first_note"] == 4 and piano.struck == PITCHES
    assert piano.state.previous_take.until_clock_s == pytest.approx(broke_off_s, abs=0.1)


def test_a_planner_starved_for_longer_than_it_streams_ahead_loses_no_note(start):
    piano, _ = start(LONG)
    piano.next_take()
    piano.awake.remove("piano_planner")
    piano.run(7.0)
    heard = len(piano.struck)
    piano.awake.add("piano_planner")
    resumed_at = piano.verdict()["take"]["first_note"]
    # What was sent just before the stall may have been too late, so it is played again to be sure.
    assert 6 <= resumed_at <= heard < 16
    assert piano.struck == (PITCHES * 2)[:heard] + (PITCHES * 2)[resumed_at:]


def test_motion_sent_on_a_stale_clock_after_a_stall_is_played_again(start, monkeypatch):
    piano, transport = start(bundled_score("ode-to-joy"))
    take = piano.next_take()
    piano.run(0.5)
    in_time_s = piano.goals[-1][1].end_s
    for clock_s in (3.0, 20.0):
        monkeypatch.setattr(piano, "clock_s", lambda clock_s=clock_s: clock_s)
        transport.tick()
    assert piano.goals[-1][1].end_s > in_time_s
    assert 3 < piano.state.position_s <= in_time_s - take.clock_offset_s


def test_a_start_that_was_sent_too_late_is_made_again(start, monkeypatch):
    piano, _ = start(THREE)
    send = piano.send_goal

    def late(goal_id, goal):
        if goal is not None:
            monkeypatch.undo()
            piano.runner.run(0.7)
        send(goal_id, goal)

    monkeypatch.setattr(piano, "send_goal", late)
    assert_flawless(piano.verdict(), 3)
    assert piano.state.previous_take is None and len({name for name, _ in piano.goals}) == 2


def test_a_failure_of_the_planner_is_told_and_the_old_piece_is_kept(start, monkeypatch):
    piano, transport = start(THREE)
    piano.tick()
    monkeypatch.setattr(preparation, "plan_performance", lambda *_, **__: 1 / 0)
    transport.load(bundled_score("ode-to-joy"))
    assert "Ode to Joy could not be planned" in piano.run(0.1).message and piano.state.name == THREE.name
    with pytest.raises(RefusedError, match="nothing is being planned"):
        transport.cancel()
    transport.play()
    assert_flawless(piano.verdict(), 3)


def test_a_long_plan_shows_progress_and_can_be_cancelled(start, monkeypatch):
    piano, transport = start(THREE)
    piano.verdict()
    halfway, done = threading.Event(), threading.Event()

    def plan_slowly(_score, progress, **_):
        progress(0.5)
        halfway.set()
        done.wait(TIMEOUT_S)
        progress(1.0)

    monkeypatch.setattr(preparation, "plan_performance", plan_slowly)
    transport.command(PianoCommand(id="a", piece="ode-to-joy"))
    assert halfway.wait(TIMEOUT_S)
    assert (piano.state.state, piano.state.progress) == ("planning", 0.5)
    transport.cancel()
    done.set()
    assert (piano.run(0.1).state, piano.state.name, piano.endings) == ("paused", "", [("a", "cancelled")])
    transport.play()
    assert piano.verdict()["notes"]["played"] == 6


def test_a_pin_is_planned_around_and_every_note_keeps_its_finger_after_a_seek(start):
    piano, transport = start(SCALE)
    piano.tick()
    pins = [Pin(note=1, hand="right", finger=4)]
    transport.edit(PianoEdit(id="e", pins=pins))
    piano.tick()
    whole = [one.finger for one in piano.plans[-1].notes]
    assert whole[1] == 4 and piano.plans[-1].pins == pins and piano.state.answer.ok
    transport.seek(1.0)
    piano.tick()
    assert [one.finger for one in piano.plans[-1].notes] == whole and piano.plans[-1].notes[
        1
    ].status == "skipped"
    assert [finger for _, finger in transport.fingering()[1]] == whole
    transport.edit(PianoEdit(pins=[Pin(note=1)]))
    piano.tick()
    assert not piano.plans[-1].pins
    with pytest.raises(RobolabError, match="no note 13"):
        transport.edit(PianoEdit(id="bad", pins=[Pin(note=13, hand="left")]))
    assert (piano.state.answer.id, piano.state.answer.ok) == ("bad", False)


def test_tracks_are_chosen_again_from_the_file_and_pins_stay(start):
    piano, transport = start(THREE)
    piano.upload(midi(*(track(*note(at, 60 + at)) for at in range(3))))
    piano.tick()
    transport.edit(PianoEdit(pins=[Pin(note=2, hand="right", finger=5)], tracks=[1, 3]))
    piano.tick()
    assert [one.chosen for one in piano.plans[-1].tracks] == [True, False, True]
    transport.edit(PianoEdit(tracks=[]))
    piano.tick()
    assert [(one.pitch, one.finger) for one in piano.plans[-1].notes][2:] == [(62, 5)]


def test_a_corrected_file_is_planned_anew_and_a_command_overtakes_a_reading(start):
    pytest.importorskip("lxml")
    piano, transport = start(THREE)
    for finger in (2, 4):
        piano.upload(sheet(written("C4", marks=fingers(finger))))
        piano.tick()
        assert piano.plans[-1].notes[0].finger == finger
    piano.upload(sheet(written("D4")), "overtaken")
    assert piano.state.message == "Reading tune"
    transport.command(PianoCommand(id="c", piece="ode-to-joy"))
    assert piano.run(0.1).name == "Ode to Joy" and ("overtaken", "cancelled") in piano.endings


def play_live(piano, pitch):
    for data in ((0x90, pitch, 80), (0x80, pitch, 0)):
        piano.transport.listener.hear(data, 0, "keys", piano.clock_s())
        piano.run(0.4)
    piano.run(0.3)


def test_live_playing_has_88_keys_unless_25_were_asked_for(start):
    piano, transport = start(THREE)
    transport.set_live(True)
    assert piano.run(0.1).live and not piano.plans[-1].notes and piano.keys == 88
    transport.change(Settings(keys=25))
    assert piano.next_take().plan == piano.plans[-1].id and piano.keys == 25


def test_each_live_take_has_its_plan_well_before_it_begins(start):
    piano, transport = start(THREE, keys=25)
    transport.set_live(True)
    for _ in range(2):
        piano.run(0.12)
        shown = piano.plans[-1].id
        assert not piano.state.take or piano.state.take.plan != shown
        assert piano.next_take().plan == shown
        transport.pause()
        piano.tick()
        transport.play()


def test_a_performance_outlasts_restart_seek_pause_and_switching_off(start):
    piano, transport = start(THREE, keys=25)
    piano.verdict()
    transport.set_live(True)
    take = piano.next_take()
    piano.run(0.4)
    play_live(piano, 72)
    transport.restart()
    transport.seek(0.0)
    play_live(piano, 74)
    assert piano.state.take == take
    transport.pause()
    piano.tick()
    transport.play()
    piano.next_take()
    piano.run(0.4)
    play_live(piano, 76)
    transport.set_live(False)
    assert piano.run(0.1).state == "paused" and len(piano.plans[-1].notes) == 3
    score, played = transport.fingering()
    assert [one.pitch for one in score.notes] == piano.struck[3:] == [72, 74, 76] and all(map(all, played))
    # The piece had been played to its end before, and the first Play begins it again.
    transport.play()
    assert_flawless(piano.verdict()["take"], 3)
    assert transport.fingering()[0] == THREE
    transport.set_live(True)
    piano.next_take()
    assert piano.state.performance == "earlier" and transport.performance() == (score, played)
