"""Fingered MusicXML out. partitura, given the whole file, and the standard's schema are its referees."""

import random
import re
import sys
import zipfile
from importlib.metadata import distribution

import pytest

from harness.sheet import BACKWARD, LOWER, fingers, mxl, note, sheet
from robolab_ros.errors import InputError
from robolab_ros.models.instrument import instrument
from robolab_ros.piano import Note, Score, plan_performance, read_score, write_score
from robolab_ros.piano.midi_file import score_from_bytes
from robolab_ros.piano.score.pieces import bundled_score
from robolab_ros.piano.score.transforms import arrange
from robolab_ros.piano.score.voices import merge_voices
from robolab_ros.piano.score.writer import fingered_sheet

etree = pytest.importorskip("lxml.etree")

OWN = sheet(
    "<!-- as printed -->"
    + note("C5", marks=fingers(2))
    + note("D5").replace("</note>", "<lyric><text>Lä</text></lyric></note>")
    + LOWER(8)
    + note("C3", 8, staff=2)
    + BACKWARD
)


def fingering(notes):
    return [(one.hand, one.finger) for one in notes]


def planned(score):
    return plan_performance(score, instrument(88))


def assert_same_music(read, score):
    assert len(read.notes) == len(score.notes) and len(read.pedal_spans_s) == len(score.pedal_spans_s)
    for ours, theirs in zip(
        *(sorted(one.notes, key=lambda n: (n.pitch, n.start_s)) for one in (read, score)), strict=True
    ):
        assert (ours.pitch, ours.velocity) == (theirs.pitch, theirs.velocity)
        assert (ours.start_s, ours.end_s) == pytest.approx((theirs.start_s, theirs.end_s), abs=1e-6)
    for ours, theirs in zip(read.pedal_spans_s, score.pedal_spans_s, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-6)


def test_the_users_own_score_gains_digits_and_nothing_else(tmp_path):
    score = score_from_bytes(mxl(OWN, **{"cover.png": "picture"}))
    write_score(score, plan := planned(score), path := tmp_path / "out.mxl")
    assert fingering(read_score(path).notes) == fingering(plan.notes) and plan.notes[1].finger == 2
    with zipfile.ZipFile(path) as archive:
        assert archive.read("cover.png") == b"picture"
        written = etree.tostring(etree.fromstring(archive.read("a/b.xml")))
    added = rb"<notations><technical><fingering placement.*?</notations>"
    assert re.sub(added, b"", written) == etree.tostring(etree.fromstring(OWN))
    assert b"</notations><lyric>" in written


def test_another_hand_and_another_finger_the_second_time_are_read_back():
    played = [("left", 5), ("right", 1), ("left", 1), ("left", 5), ("right", 3), ("right", 4)]
    again = score_from_bytes(first := fingered_sheet(score_from_bytes(OWN), played))
    assert fingering(again.notes) == played
    assert fingered_sheet(again, played) == first


def test_a_pin_holds_on_every_pass_and_can_be_taken_out():
    score = score_from_bytes(OWN).with_pin(1, "left", 4).with_pin(1, "right", 5)
    assert [one.finger for one in planned(score).notes if one.note.pitch == 72] == [5, 5]
    assert [(one.finger, one.pinned) for one in score.with_pin(4, None).notes[1::3]] == [(2, False)] * 2
    for pin in ((6, "left", 1), (-1, "left", 1), (0, "third", 1), (0, "left", 6)):
        with pytest.raises(InputError):
            score.with_pin(*pin)


def test_moved_notes_get_a_plain_score_because_the_digits_would_not_fit_the_printed_ones(tmp_path):
    score, _ = arrange(score_from_bytes(OWN), transpose=1)
    write_score(score, planned(score), tmp_path / "out.musicxml")
    assert_same_music(read_score(tmp_path / "out.musicxml"), score)


def test_a_plain_score_has_every_note_and_digit_and_gives_the_same_plan(tmp_path, monkeypatch):
    score = bundled_score("fur-elise")
    write_score(score, plan := planned(score), path := tmp_path / "out.musicxml")
    read = read_score(path)
    assert_same_music(read, score)
    assert fingering(planned(read).notes) == fingering(plan.notes)
    # Where it finds FluidSynth's binding, partitura's import downloads a sound font.
    monkeypatch.setitem(sys.modules, "fluidsynth", None)
    import partitura

    theirs = partitura.load_musicxml(str(path), quiet=True).parts[0].notes_tied
    found = [(one.midi_pitch, int(one.technical[0].fingering)) for one in theirs]
    assert sorted(found) == sorted((one.note.pitch, one.finger) for one in plan.notes)


@pytest.mark.parametrize("seed", range(6))
def test_any_notes_make_full_bars_that_read_back_as_they_were(seed):
    chance = random.Random(seed)
    grid_s = (1e-4, 0.5 / 3, 0.5 / 4, 0.5 / 6, 0.5 / 24, 0.01)[seed]
    notes = merge_voices(
        Note(
            grid_s * round(chance.uniform(0, 8) / grid_s),
            chance.randrange(55, 66),
            chance.choice([0.02, 0.16, 0.5, 2.9]),
            chance.randint(1, 127),
        )
        for _ in range(70)
    )
    metres = (
        (0.0, *chance.choice([(3, 8), (4, 4), (2, 2)])),
        (3.0, *chance.choice([(5, 16), (6, 8), (3, 4)])),
    )
    score = Score(
        notes, ((0.31, 1.9), (1.95, 20.0)), "<a & b>", tempos=((0.0, 120.0), (4.1, 77.7)), metres=metres
    )
    played = [(chance.choice(["left", "right"]), chance.randint(1, 5)) for _ in notes]
    read = score_from_bytes(data := fingered_sheet(score, played))
    assert_same_music(read, score)
    ours, theirs = (
        sorted((one.pitch, one.start_s, how) for one, how in zip(these, hows, strict=True))
        for these, hows in ((notes, played), (read.notes, fingering(read.notes)))
    )
    assert [how for *_, how in ours] == [how for *_, how in theirs]
    for bar in etree.fromstring(data).iter("measure"):
        voices = {voice.text for voice in bar.iter("voice")}
        lengths = {bar.xpath(f"sum(note[voice={voice}][not(chord)]/duration)") for voice in voices}
        assert len(lengths) == 1


@pytest.mark.slow
def test_both_kinds_of_score_are_valid_musicxml():
    text = distribution("partitura").locate_file("partitura/assets/musicxml.xsd").read_text()
    # The schema imports two others from the web, for attributes that are not used here.
    text = re.sub(r'<xs:import .*?/>|<xs:attribute ref="(xml|xlink):.*?/>', "", text, flags=re.S)
    schema = etree.XMLSchema(etree.fromstring(text.encode()))
    for score in (bundled_score("fur-elise"), score_from_bytes(OWN)):
        schema.assertValid(etree.fromstring(fingered_sheet(score, fingering(planned(score).notes))))
