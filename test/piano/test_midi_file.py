import json
import random
import struct

import mido
import pytest

from harness.midi import END, chunk, melody, midi, note, number, tempo, track
from robolab_ros.errors import InputError
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.midi_file import read_score, score_from_bytes, write_performance
from robolab_ros.piano.score import formats, midi_events

TWO_NOTES = track(*note(0, 60), *note(0.5, 64))
PLAIN = midi(TWO_NOTES)
RUNNING = b"\x00\x90\x3c\x50\x81\x70\x3c\x00%b\x81\x70\x40\x50\x81\x70\x40\x00"


def notes(data, **choice):
    score = score_from_bytes(data, **choice)
    return [(round(one.start_s, 4), one.pitch, round(one.duration_s, 4)) for one in score.notes]


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(midi(TWO_NOTES, kind=0), id="type 0"),
        pytest.param(b"RIFF\0\0\0\0RMIDdata" + struct.pack("<I", len(PLAIN)) + PLAIN + b"LIST", id="RIFF"),
        pytest.param(bytes(128) + PLAIN, id="MacBinary"),
        pytest.param(midi(chunk(b"MTrk inside", b"XFIH"), TWO_NOTES), id="unknown chunk"),
        pytest.param(midi(track(), b"\0\0\0", TWO_NOTES), id="padding between tracks"),
        pytest.param(PLAIN + b"\x1a" * 40, id="padding at the end"),
        pytest.param(midi(TWO_NOTES, tracks=0), id="header counts no tracks"),
        pytest.param(midi(chunk(TWO_NOTES[8:-4])), id="no end of track"),
        pytest.param(midi(b"MTrk\0\0\x10\0" + TWO_NOTES[8:]), id="length too large"),
        pytest.param(midi(chunk(b"\x00\xff\x59\x02\x4d\x09" + TWO_NOTES[8:])), id="impossible key signature"),
        pytest.param(midi(chunk(b"\x00\xff\x03\x03\xe9\xff\x00" + TWO_NOTES[8:])), id="Latin-1 name"),
        pytest.param(midi(chunk(b"\x00\xf8\x00\xf2\x01\x02" + TWO_NOTES[8:])), id="system messages"),
        pytest.param(midi(chunk(RUNNING % b"" + END)), id="running status, velocity 0"),
        pytest.param(midi(chunk(RUNNING % b"\x00\xf0\x02\x7e\xf7" + END)), id="running status across SysEx"),
        pytest.param(midi(chunk(RUNNING % b"\x00\xff\x01\x01a" + END)), id="running status across text"),
        pytest.param(midi(TWO_NOTES, TWO_NOTES), id="a track doubled in unison"),
        pytest.param(midi(TWO_NOTES, track(*note(0.1, 36, channel=10))), id="drums"),
    ],
)
def test_a_file_as_programs_save_it_reads_like_a_plain_one(data):
    assert notes(data) == [(0, 60, 0.25), (0.5, 64, 0.25)]


def test_tempo_in_any_track_governs_all():
    assert notes(midi(TWO_NOTES, track(tempo(0.25, 60)))) == [(0, 60, 0.25), (0.75, 64, 0.5)]


def test_smpte_time_ignores_tempo():
    data = midi(TWO_NOTES, track(tempo(0, 60)), division=(256 - 25) << 8 | 40)
    assert notes(data) == [(0, 60, 0.24), (0.48, 64, 0.24)]


def test_type_2_tracks_follow_one_another_each_at_its_own_tempo():
    data = midi(track(tempo(0, 60), *note(0, 60)), track(*note(0.5, 62)), kind=2)
    assert notes(data) == [(0, 60, 0.5), (1.0, 62, 0.25)]


def test_a_key_is_down_while_any_voice_holds_it():
    data = midi(track(*note(0, 60, 2.0)), track(*note(0.5, 60, 0.25, channel=2)))
    assert notes(data) == [(0, 60, 0.5), (0.5, 60, 1.5)]


def test_a_strike_written_before_the_release_at_the_same_tick_survives():
    data = midi(track((0, 0x90, 60, 80), (0.5, 0x90, 60, 80), (0.5, 0x80, 60, 0), (1, 0x80, 60, 0)))
    assert notes(data) == [(0, 60, 0.5), (0.5, 60, 0.5)]


def test_one_release_for_two_strikes_does_not_hold_the_key_to_the_end():
    data = midi(track((0, 0x90, 60, 80), *note(0.5, 60), *note(9, 62)))
    assert notes(data)[:2] == [(0, 60, 0.5), (0.5, 60, 0.25)]


def test_all_notes_off_releases_and_a_note_never_released_is_reported():
    score = score_from_bytes(midi(track((0, 0x90, 60, 80), (1, 0xB0, 123, 0), (2, 0x90, 62, 80))))
    assert [(one.start_s, one.duration_s) for one in score.notes] == [(0, 1), (2, 0.5)]
    assert "never released" in score.warnings[0]


def test_continuous_pedal_values_and_a_change_at_one_tick():
    values = [(0, 30), (0.25, 70), (0.5, 127), (1, 0), (1, 127), (1.5, 63), (1.75, 100)]
    data = midi(track(*note(0, 60, 2), *((time_s, 0xB0, 64, value) for time_s, value in values)))
    assert score_from_bytes(data).pedal_spans_s == ((0.25, 1), (1.001, 1.5), (1.75, 2))


def test_tracks_and_channels_are_chosen_from_one():
    pedal = track((0, 0xB1, 64, 127), (1, 0xB1, 64, 0))
    data = midi(track(*note(0, 60)), track(*note(0, 62, channel=2), *note(0, 40, channel=10)), pedal)
    assert notes(data, tracks=[2]) == notes(data, channels=[2]) == [(0, 62, 0.25)]
    assert notes(data, channels=[10]) == [(0, 40, 0.25)]
    assert [len(score_from_bytes(data, tracks=[one]).pedal_spans_s) for one in (1, 2)] == [0, 1]
    with pytest.raises(InputError, match="track 3 has no notes; the tracks with notes are: 1, 2"):
        score_from_bytes(data, tracks=[3])


def test_a_track_with_no_name_is_called_by_its_hand_or_its_instrument():
    numbered = track((0, 0xFF, 0x03, 1, *b"2"), *note(0, 72))
    tracks = [numbered, track(*note(0, 48)), track((0, 0xC1, 33), *note(0, 36, channel=2))]
    assert [one.label for one in score_from_bytes(midi(*tracks[:2])).tracks] == ["right hand", "left hand"]
    assert [one.label for one in score_from_bytes(midi(*tracks)).tracks] == ["piano", "piano", "bass"]


def test_delays_of_events_left_out_add_up_past_four_bytes():
    gap = number(0x0FFFFFFF) + b"\xc0\x01"
    data = midi(chunk(b"\x00\xff\x51\x03\x00\x00\x01" + gap * 3 + TWO_NOTES[8:]))
    assert notes(data)[0][0] == pytest.approx(3 * 0x0FFFFFFF / 480e6, abs=1e-3)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"hello, world and all", "not a MIDI or MusicXML file"),
        (b"PK\x03\x04" + PLAIN, "zip archive"),
        (b"RIFF\0\0\0\0WAVEfmt ", "not a MIDI or MusicXML file"),
        (b"<!DOCTYPE html>", "not a MIDI or MusicXML file"),
        (PLAIN[:10], "truncated"),
        (PLAIN[:-7], "truncated"),
        (midi(TWO_NOTES, tracks=2), "truncated: it holds 1 of its 2 tracks"),
        (midi(TWO_NOTES, division=0), "no time division"),
        (midi(TWO_NOTES, kind=7), "header"),
        (midi(chunk(b"\x00\x3c\x50" + END)), "data before any status"),
        (midi(chunk(b"\xff" * 9)), "longer than four bytes"),
        (midi(track(*note(5 * 3600, 60))), "too long"),
        (midi(*[track()] * 1025), "more than 1024 tracks"),
        (PLAIN + bytes(formats.MAX_MIDI_BYTES), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_with_the_cause(data, cause):
    with pytest.raises(InputError, match=f"^tune.mid: .*{cause}"):
        score_from_bytes(data, "tune.mid")


@pytest.mark.parametrize("limit", ["MAX_NOTES", "MAX_EVENTS"])
def test_too_many_notes_or_events_are_refused(monkeypatch, limit):
    monkeypatch.setattr(midi_events, limit, 9)
    with pytest.raises(InputError, match="more than 9"):
        score_from_bytes(melody([60] * 10))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_score(tmp_path / "absent.mid")
    with pytest.raises(InputError, match="directory"):
        read_score(tmp_path)


def test_mutated_files_are_refused_or_give_a_sound_score(repository):
    dice, outcomes = random.Random(2), set()
    seeds = [PLAIN, (repository / "fixtures/pieces/fur-elise.mid").read_bytes(), midi(chunk(RUNNING % b""))]
    for _ in range(600):
        data = bytearray(dice.choice(seeds))
        for _ in range(dice.choice([1, 1, 2, 5])):
            at = dice.randrange(len(data))
            data[at : at + dice.choice([0, 1, 1, 1, 1])] = dice.randbytes(dice.choice([0, 1, 1, 1, 1]))
        try:
            score = score_from_bytes(bytes(data))
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        free_s = {}
        for one in score.notes:
            assert one.duration_s > 0 and 0 < one.velocity < 128 and one.start_s >= free_s.get(one.pitch, 0)
            free_s[one.pitch] = one.end_s
        edges = [time_s for span in score.pedal_spans_s for time_s in span]
        assert edges == sorted(set(edges)) and list(score.notes) == sorted(score.notes)
    assert outcomes == {"read", "refused"}


def test_a_written_performance_keeps_its_times_to_a_tenth_of_a_millisecond(tmp_path):
    times_s = [-0.0004, 0.12345, 1000.00012, 1000.5]
    data = [(0x90, 60, 99), (0xB0, 64, 127), (0x80, 60, 0), (0xB0, 64, 0)]
    write_performance(
        [MidiEvent(*event, "") for event in zip(times_s, data, strict=True)], tmp_path / "a.mid"
    )
    now_s, found = 0.0, []
    for message in mido.MidiFile(tmp_path / "a.mid"):
        now_s += message.time
        found += [] if message.is_meta else [(now_s, tuple(message.bytes()))]
    assert [one[1] for one in found] == data
    assert [one[0] for one in found] == pytest.approx([0, *times_s[1:]], abs=5.1e-5)


def test_files_from_real_programs_read_as_expected(shared):
    folder = shared / "midi" / "format"
    for name, strikes in json.loads((folder / "expected.json").read_text()).items():
        found = [value for one in read_score(folder / name).notes for value in (one.start_s, one.pitch)]
        assert found == pytest.approx([value for strike in strikes for value in strike], abs=1e-4), name
