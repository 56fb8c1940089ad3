import subprocess
import sys

import pytest

from robolab_ros.errors import InputError
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.pieces import bundled_pieces, bundled_score
from robolab_ros.piano.score.reference import reference_phrase, sections_of
from robolab_ros.piano.score.transforms import arrange, at_tempo, smallest_keyboard, starting_at


def chord(*pitches, pedal=()):
    return Score(tuple(Note(0.0, pitch, 1.0, 80) for pitch in pitches), pedal)


@pytest.mark.parametrize(
    ("score", "keys"),
    [
        (chord(60, 72), 25),
        (chord(84), 25),
        (chord(59), 88),
        (chord(85), 88),
        (chord(60, 76), 88),
        (chord(60, 62, 64, 65, 67, 69), 88),
        (chord(60, pedal=((0.0, 2.0),)), 88),
        (Score((Note(0, 60, 0.52, 80), Note(0.5, 84, 0.5, 80))), 25),
    ],
)
def test_the_smallest_keyboard_that_fits(score, keys):
    assert smallest_keyboard(score) == keys


def test_transposing_may_need_the_larger_keyboard():
    score, keys = arrange(reference_phrase(), transpose=-1)
    assert (score.notes[0].pitch, keys, score.warnings) == (59, 88, ())


def test_notes_off_the_keyboard_are_kept_and_reported():
    score, _ = arrange(chord(48, 64, 96), keys=25)
    assert [note.pitch for note in score.notes] == [48, 64, 96]
    assert "cannot be played: 2 of 3" in score.warnings[0]


def test_folding_moves_by_octaves_and_merges_what_meets():
    score, _ = arrange(chord(36, 48, 64, 98), keys=25, fold=True)
    assert [note.pitch for note in score.notes] == [60, 64, 74]


def test_tempo_scales_notes_and_pedal():
    score = at_tempo(Score((Note(1.0, 60, 2.0, 80),), ((1.0, 4.0),)), 2.0)
    assert (score.notes[0].start_s, score.notes[0].end_s) == pytest.approx((0.5, 1.5))
    assert score.pedal_spans_s == ((0.5, 2.0),)
    with pytest.raises(InputError, match="tempo must be"):
        at_tempo(score, 0)


def test_a_seek_keeps_the_time_axis_and_the_pedal_that_is_down():
    notes = tuple(Note(start_s, 60, 1.0, 80) for start_s in (0.0, 2.0, 4.0))
    score = starting_at(Score(notes, ((0.0, 0.5), (1.0, 3.0), (9.0, 10.0))), 1.5)
    assert score.notes == notes[1:] and score.pedal_spans_s == ((2.0, 3.0),)


def test_the_reference_phrase_is_known_from_its_file_and_in_any_key():
    score = bundled_score("reference-phrase")
    assert score.notes == reference_phrase().notes
    expected = ["melody"] * 8 + ["repeated_notes"] * 2 + ["final_chord"] * 3
    assert sections_of(arrange(score, transpose=3)[0]) == expected
    assert set(sections_of(bundled_score("ode-to-joy"))) == {""}


def test_the_bundled_pieces_are_what_their_generator_writes(repository, tmp_path):
    subprocess.run([sys.executable, repository / "fixtures/generate.py", tmp_path], check=True, timeout=120)
    committed = {path.name: path.read_bytes() for path in (repository / "fixtures/pieces").iterdir()}
    assert committed == {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert {piece["keys"] for piece in bundled_pieces()} == {25, 88}


def test_a_bundled_piece_is_never_a_path():
    with pytest.raises(InputError, match="no bundled piece"):
        bundled_score("../pieces/fur-elise")
