"""`robolab score`, `robolab play` and `robolab piano --once`, as a user runs them."""

import csv
import json
import runpy

import pytest
import soundfile

from harness.midi import melody, midi, note, track
from harness.music import MUJOCO
from harness.piano import assert_flawless
from harness.sheet import fingers, mxl, sheet
from harness.sheet import note as written
from robolab_ros.piano.midi_file import read_score

OUTPUTS = ["--report", "r.json", "--midi-out", "out.mid", "--wav", "out.wav", "--csv", "notes.csv"]


def check_outputs(folder, start_s):
    report = json.loads((folder / "r.json").read_text())
    assert_flawless(report, 3)
    assert report["plan_s"] > 0 and report["real_time_factor"] > 0 and report["keys"] == 25
    assert all(row["hand"] == "right" and row["link"] == row["played_link"] for row in report["per_note"])
    played = read_score(folder / "out.mid").notes
    assert [one.pitch for one in played] == [60, 64, 67]
    assert [one.start_s - start_s for one in played] == pytest.approx([0, 0.25, 0.5], abs=0.002)
    assert [row["pitch"] for row in csv.DictReader((folder / "notes.csv").open())] == ["60", "64", "67"]
    assert abs(soundfile.read(folder / "out.wav")[0]).max() > 0.05


def test_score_prints_the_notes_and_what_was_left_out(robolab, tmp_path):
    (path := tmp_path / "für elise.mid").write_bytes(midi(track(*note(1, 40), *note(0, 36, channel=10))))
    found = json.loads(robolab("score", path, "--json").stdout)
    assert found["notes"] == [{"start": 1.0, "duration": 0.25, "pitch": 40, "velocity": 80}]
    assert "drum" in found["warnings"][0]
    assert "cannot be played: 1 of 1" in robolab("score", path, "--keys", 25).stdout
    assert "fur-elise" in robolab("score", "--list").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["score", "text.mid"], "not a MIDI or MusicXML file"),
        (["play", "silent.mid"], "no notes"),
        (["play", "good.mid", "--midi-out", "good.mid"], "the score itself"),
        (["play", "--score-out", "a.pdf"], "must end in .musicxml"),
        (["play", "--report", "absent/r.json"], "no folder"),
        (["piano", "--score", "absent.mid", "--no-browser"], "No such file"),
    ],
)
def test_bad_input_is_exit_status_2_with_the_cause(robolab, tmp_path, words, cause):
    for name, data in {"text.mid": b"la la la", "silent.mid": melody([]), "good.mid": melody([60])}.items():
        (tmp_path / name).write_bytes(data)
    done = robolab(*words, cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr
    assert (tmp_path / "good.mid").read_bytes() == melody([60])


def test_play_writes_every_output_on_the_files_own_time_axis(robolab, tmp_path):
    (tmp_path / "tune.mid").write_bytes(melody([60, 64, 67], start_s=2.0))
    done = robolab("play", "tune.mid", *OUTPUTS, "--plot", "timing.png", cwd=tmp_path)
    assert done.returncode == 0 and "played 3 of 3" in done.stdout
    check_outputs(tmp_path, 2.0)
    assert (tmp_path / "timing.png").read_bytes().startswith(b"\x89PNG")


def test_play_without_actuation_is_done_and_silent(robolab, tmp_path):
    done = robolab("play", "--no-actuation", *OUTPUTS, cwd=tmp_path)
    assert done.returncode == 0 and "played 0 of 13" in done.stdout
    assert not read_score(tmp_path / "out.mid").notes and not soundfile.read(tmp_path / "out.wav")[0].any()


def test_the_live_piano_plays_a_file_once_and_exits(live):
    (live.folder / "tune.mid").write_bytes(melody([60, 64, 67], start_s=20.0))
    live.start("piano", "--score", "tune.mid", "--once", "--mute", *OUTPUTS, wait=False)
    assert live.wait_exit() == 0 and "played 3 of 3" in live.output
    check_outputs(live.folder, 20.0)


@pytest.mark.parametrize("engine", [MUJOCO])
def test_play_uses_the_engine_that_is_asked_for_and_no_other(robolab, tmp_path, engine):
    done = robolab("play", "--engine", engine, env={"PYTHONPROFILEIMPORTTIME": "1"}, cwd=tmp_path)
    assert done.returncode == 0 and "played 13 of 13" in done.stdout and not list(tmp_path.iterdir())
    assert "mujoco._functions" in done.stderr and "pybullet" not in done.stderr


@pytest.mark.parametrize("piece", ["irish-washerwoman", "harvest-home"])
def test_a_jig_and_a_hornpipe_are_played_whole(robolab, tmp_path, piece):
    assert robolab("play", "--piece", piece, "--report", tmp_path / "r.json").returncode == 0
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["note_f1"] == 1 and report["onset_error_ms"]["p95"] <= 2 and report["keys"] == 25


def test_an_independent_judge_agrees_on_the_reference_phrase(robolab, shared, tmp_path):
    assert robolab("play", "--midi-out", tmp_path / "out.mid").returncode == 0
    judge = runpy.run_path(str(shared / "tools/judge.py"))["judge"]
    verdict = judge(shared / "midi/melodies/reference_phrase.mid", tmp_path / "out.mid")
    assert verdict["note_f1"] == 1 and verdict["onset_p95_ms"] <= 2 and verdict["sound_f1"] >= 0.9


@pytest.mark.slow
def test_sheet_music_is_played_and_written_back_with_its_fingers(robolab, tmp_path):
    pytest.importorskip("lxml")
    (tmp_path / "tune.mxl").write_bytes(mxl(sheet(written("C4", 1, marks=fingers(2)) + written("E4", 1))))
    done = robolab("play", "tune.mxl", "--score-out", "out.musicxml", "--report", "r.json", cwd=tmp_path)
    played = [row["finger"] for row in json.loads((tmp_path / "r.json").read_text())["per_note"]]
    assert "played 2 of 2" in done.stdout and played[0] == 2
    assert [one.finger for one in read_score(tmp_path / "out.musicxml").notes] == played


def test_score_lists_the_tracks_and_fingers_the_chosen_ones(robolab, tmp_path):
    bass = track((0, 0xC1, 33), *note(0, 36, channel=2), *note(1, 43, channel=2))
    (tmp_path / "band.mid").write_bytes(midi(track((0, 0xFF, 3, 4, *b"Tune"), *note(0, 72)), bass))
    done = robolab("score", "band.mid", "--tracks", 1, "--score-out", "out.xml", cwd=tmp_path)
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert rows[2:4] == ["1 1 C5 to C5 Tune", "2 2 C2 to G2 bass (left out)"]
    assert (tmp_path / "out.xml").read_text().count("<fingering") == 1
