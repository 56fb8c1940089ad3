"""MusicXML in: what a pianist would play from it, and what is refused."""

import random
import struct

import pytest

from harness.midi import midi, track
from harness.midi import note as midi_note
from harness.sheet import (
    BACKWARD,
    FORWARD,
    HEAD,
    LOWER,
    ending,
    fingers,
    mark,
    mxl,
    note,
    parts,
    sheet,
    words,
    zipped,
)
from robolab_ros.errors import InputError
from robolab_ros.piano.midi_file import score_from_bytes as read
from robolab_ros.piano.score.tracks import advice_on_tracks
from robolab_ros.piano.score.transforms import arrange, pitch_name

pytest.importorskip("lxml")

A, B, C, D, E, F = (note(f"{letter}4") for letter in "ABCDEF")
CHORD = "<chord/>"
TIE, TIED = '<tie type="start"/>', '<tie type="stop"/>'
REST = "<note><rest/><duration>4</duration></note>"
REPEAT_SIGN = (
    '<attributes><measure-style><measure-repeat type="start">1</measure-repeat></measure-style></attributes>'
)
SEGNO, CODA = mark("<segno/>"), mark("<coda/>")
TUNE = sheet(C + D + LOWER(8) + note("C3", 8, staff=2), note("F#4", 8))
ONE_STAFF = "<attributes><divisions>4</divisions></attributes>"


def letters(data):
    return "".join(pitch_name(one.pitch)[0] for one in read(data).notes)


def timed(data):
    return [(round(one.start_s, 3), one.pitch, round(one.duration_s, 3)) for one in read(data).notes]


def test_staves_are_hands_and_a_short_first_bar_is_a_pickup():
    assert timed(TUNE) == [(0, 48, 1), (0, 60, 0.5), (0.5, 62, 0.5), (1, 66, 1)]
    assert [one.hand for one in read(TUNE).notes] == ["left", "right", "right", "right"]
    assert [one.pitch for one in read(TUNE, tracks=[2]).notes] == [48]


@pytest.mark.parametrize(
    "data",
    [
        mxl(TUNE),
        zipped({"__MACOSX/._tune.musicxml": "\0", "tune.musicxml": TUNE}),
        b"\xef\xbb\xbf" + TUNE,
        b"\r\n" + TUNE.replace(b"><", b">\r\n<"),
        TUNE.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
        TUNE.replace(b"UTF-8", b"UTF-16"),
        TUNE.replace(b"UTF-8", b"ISO-8859-1").replace(b"Piano", b"Pi\xe1no"),
        TUNE.replace(b"</duration>", b".0</duration>"),
        TUNE.replace(b"<note >", b"<!-- a remark --><note >"),
        TUNE.replace(b"?>", b'?><!DOCTYPE score-partwise PUBLIC "-//Recordare//EN" "absent.dtd">'),
        TUNE.replace(b"partwise", b"timewise")
        .replace(b'<part id="P0">', b"")
        .replace(b"</part>", b"")
        .replace(b'number="1">', b'number="1"><part id="P0">')
        .replace(b'number="2">', b'number="2"><part id="P0">')
        .replace(b"</measure>", b"</part></measure>"),
    ],
    ids=range(11),
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert timed(data) == timed(TUNE)


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        ([A, B + BACKWARD, C], "ABABC"),
        ([A, FORWARD + B + BACKWARD, C + BACKWARD], "ABBCC"),
        ([A + BACKWARD.replace("/>", ' times="3"/>'), B], "AAAB"),
        ([A, *ending(1, B, C + BACKWARD), *ending(2, D), E], "ABCADE"),
        ([A, *ending("1, 2", B + BACKWARD), *ending(3, C)], "ABABAC"),
        ([A, *ending(1, B + BACKWARD), *ending(2, C + BACKWARD), *ending(3, D)], "ABACAD"),
        ([A, *ending(1, B + BACKWARD), C, D + BACKWARD], "ABACDCD"),
        (
            [A, *ending(1, B + BACKWARD), *ending(2, C), D, *ending(1, E + BACKWARD), *ending(2, F)],
            "ABACDEDF",
        ),
        ([A + mark(sound='fine="yes"') + BACKWARD, B + mark(sound='dacapo="yes"')], "AABA"),
        ([A, *ending(1, B + BACKWARD), *ending(2, C + words("Fine")), D + words("D.C. al Fine")], "ABACDAC"),
        (
            [
                A,
                mark("<segno/>") + B + words("To Coda"),
                C + words("D.S. al Coda"),
                mark("<coda/>") + D + BACKWARD,
            ],
            "ABCBDD",
        ),
        (
            [
                A,
                mark(sound='segno="2"') + B + mark(sound='tocoda="4"'),
                C + mark(sound='dalsegno="2"'),
                mark(sound='coda="4"') + D,
            ],
            "ABCBD",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_repeats_endings_and_jumps(bars, played):
    assert letters(sheet(*bars)) == played


def sound(attributes):
    return f"<sound {attributes}/>"


@pytest.mark.parametrize("fine", ["(Fine)", "FINE.", "[fine]", "Fine (last time)", "Fine on D.C.", "Ende"])
@pytest.mark.parametrize("jump", ["(D.C. al Fine)", "DC al fine", "Menuetto da Capo", "D.\xa0C."])
def test_a_jump_and_its_end_as_people_type_them(fine, jump):
    assert letters(sheet(C, D + words(fine), E + words(jump))) == "CDECD"


@pytest.mark.parametrize("text", ["dim. al fine", "tacet on D.C.", "D.S. only", "finely", "codetta"])
def test_words_that_only_mention_a_sign_change_nothing(text):
    assert letters(sheet(SEGNO + C, D + words(text), E + words("D.C."))) == "CDECDE"


@pytest.mark.parametrize(
    ("segno", "leave", "jump", "coda"),
    [
        (words("\U0001d10b"), words("(To \U0001d10c)"), words("Dal \U0001d10b al \U0001d10c"), words("CODA")),
        (words("\ue047"), words("To &lt;sym&gt;coda&lt;/sym&gt;"), words("D.S. al \ue048"), words("\ue048")),
        (mark("<symbol>segno</symbol>"), CODA, words("D.S.") + words("al Coda"), CODA),
        (
            mark('<words font-family="Opus Text">$</words>'),
            mark('<words>To </words><words font-family="Opus Text">\xd8</words>'),
            mark("<words>D.S. al</words></direction-type><direction-type><coda/>"),
            mark('<words font-family="Opus Text">\xd8</words>'),
        ),
        ('<barline location="left" segno="1"/>', CODA, words("D.S. al Coda"), ""),
    ],
    ids=["Unicode", "SMuFL", "symbols", "a music font", "no sign at the coda"],
)
def test_segno_and_coda_however_they_are_drawn(segno, leave, jump, coda):
    assert letters(sheet(A, segno + B + leave, C + jump, coda + D)) == "ABCBD"


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        ([A, sound('forward-repeat="yes"') + B, C + BACKWARD], "ABCBC"),
        ([A + sound('forward-repeat="yes"'), B, C + BACKWARD], "ABCBC"),
        ([A + words("Play 3 times") + BACKWARD, B], "AAAB"),
        ([A, *ending("1.-3.", B + BACKWARD), *ending(4, C)], "ABABABAC"),
        ([A + BACKWARD, B + words("Fine"), C + words("D.C. con rep.")], "AABCAAB"),
        ([A + BACKWARD.replace("/>", ' after-jump="yes"/>'), B + words("D.C.")], "AABAAB"),
        ([A + words("Fine"), B + words("To Coda"), C + words("D.C. al Coda"), CODA + D], "ABCABD"),
        ([A + words("Fine"), B + words("D.C. e poi la Coda"), words("Coda") + C], "ABAC"),
        ([A + words("Fine"), B + words("D.C."), C + words("D.C. al Fine")], "ABA"),
        ([A, B + sound('dacapo="yes" time-only="1, 2"'), C], "ABABABC"),
        ([A, B + BACKWARD + sound('dacapo="yes" time-only="1"'), C], "ABABABC"),
        ([A + sound('fine="yes" time-only="3"'), B + sound('dacapo="yes" time-only="1,2"')], "ABABA"),
        ([A + sound('tocoda="1"'), B + BACKWARD, sound('coda="1"') + C], "ABAC"),
        (
            [
                A + sound('tocoda="1" time-only="3"'),
                B + BACKWARD.replace("/>", ' times="4"/>'),
                sound('coda="1"') + C,
            ],
            "ABABAC",
        ),
        ([A + note("B4", attributes='time-only="2"') + BACKWARD], "AAB"),
        (
            [note("A4", inside='<tie type="start" time-only="1"/>') + note("A4", inside=TIED) + BACKWARD],
            "AAA",
        ),
        ([A + B, REPEAT_SIGN + REST, REST, REPEAT_SIGN.replace("start", "stop") + REST, C], "ABABABC"),
        ([A, REPEAT_SIGN + A], "AA"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_signs_that_say_how_often_and_on_which_time(bars, played):
    assert letters(sheet(*bars)) == played


def test_a_tempo_and_a_level_for_the_second_time_only():
    second = sound('tempo="60" dynamics="50" time-only="2"')
    notes = read(sheet(second + A, *ending(1, B + BACKWARD), *ending(2, C), D)).notes
    assert [(one.duration_s, one.velocity) for one in notes] == [(0.5, 80)] * 2 + [(1, 45)] * 3


def swing(inside):
    return f"<sound><swing>{inside}</swing></sound>"


THREE_TO_ONE = "<first>3</first><second>1</second>"
EIGHTHS, SIXTEENTHS = note("C4", 2) + note("D4", 2), note("E4", 1) + note("F4", 1)


@pytest.mark.parametrize(
    ("bars", "starts"),
    [
        ([swing(THREE_TO_ONE) + EIGHTHS + swing("<straight/>") + EIGHTHS], [0, 0.75, 1, 1.5]),
        ([swing(THREE_TO_ONE + "<swing-type>16th</swing-type>") + SIXTEENTHS + C], [0, 0.375, 0.5]),
        ([swing(THREE_TO_ONE) + SIXTEENTHS * 2], [0, 0.25, 0.5, 0.75]),
        ([swing(THREE_TO_ONE) + note("B4", 2), EIGHTHS + note("E4", 12)], [0.25, 0.5, 1.25, 1.5]),
        ([words("Medium Swing") + EIGHTHS, words("Straight 8ths") + EIGHTHS], [0, 2 / 3, 1, 1.5]),
        ([words("Swing low, sweet chariot") + EIGHTHS], [0, 0.5]),
        ([EIGHTHS, words("Swing") + EIGHTHS + words("D.C.")], [0, 0.5, 1, 5 / 3, 2, 2.5, 3, 11 / 3]),
    ],
    ids=["ratio", "16ths", "a divided beat", "a pickup", "words", "other words", "a jump"],
)
def test_swing(bars, starts):
    assert [2 * one.start_s for one in read(sheet(*bars)).notes] == pytest.approx(starts)


def test_swing_in_the_first_part_holds_for_all_and_a_swung_note_lasts_until_the_next():
    data = parts(("Flute", ONE_STAFF + swing(THREE_TO_ONE) + REST), ("Piano", HEAD + EIGHTHS))
    assert timed(data) == [(0, 60, 0.375), (0.375, 62, 0.125)]


def test_a_transposition_moves_its_own_staff_or_all_and_may_double():
    def shift(inside, staff=""):
        return f"<attributes><transpose {staff}><chromatic>{inside}</transpose></attributes>"

    both = C + LOWER(4) + note("C3", staff=2)
    lower = shift("0</chromatic><octave-change>-1</octave-change>", 'number="2"')
    data = sheet(lower + both, shift("2</chromatic>") + both, shift("0</chromatic><double/>") + C)
    assert [one.pitch for one in read(data).notes] == [36, 60, 50, 62, 48, 60]


def test_a_note_of_a_chord_may_be_shorter_than_the_first():
    assert timed(sheet(note("C4", 8) + note("E4", before=CHORD) + D)) == [
        (0, 60, 1),
        (0, 64, 0.5),
        (1, 62, 0.5),
    ]


def test_a_tie_leads_into_either_ending():
    first, second = ending(1, note("C4", inside=TIED) + BACKWARD), ending(2, C)
    assert timed(sheet(note("C4", inside=TIE), *first, *second, C)) == [(0, 60, 1), (1, 60, 1), (2, 60, 0.5)]


def test_grace_notes_come_before_their_beat_unless_the_music_starts_with_them():
    grace = note("D4", 0)
    assert timed(sheet(grace + C + grace + note("E4", 0) + F)) == [
        *((0, 62, 0.07), (0.07, 60, 0.43)),
        *((0.36, 62, 0.07), (0.43, 64, 0.07), (0.5, 65, 0.5)),
    ]


def test_staccato_is_short_and_an_arpeggio_is_rolled():
    short = note("C4", marks="<articulations><staccato/></articulations>") + note("E4", before=CHORD)
    rolled = note("G4", marks="<arpeggiate/>") + note("D4", before=CHORD, marks="<arpeggiate/>")
    assert timed(sheet(short + rolled)) == [(0, 60, 0.25), (0, 64, 0.25), (0.5, 62, 0.5), (0.53, 67, 0.47)]


@pytest.mark.parametrize(
    ("tempo", "quarter_s"),
    [
        (mark(sound='tempo="60"'), 1),
        ('<sound tempo="30"/>', 2),
        (
            mark(
                "<metronome><beat-unit>half</beat-unit><beat-unit-dot/>"
                "<per-minute>c. 40</per-minute></metronome>"
            ),
            0.5,
        ),
        (mark("<metronome><beat-unit>eighth</beat-unit><per-minute>60</per-minute></metronome>"), 2),
        (words("Largo e mesto"), 1.2),
        (words("Largo") + mark(sound='tempo="240" dynamics="50"'), 0.25),
    ],
)
def test_tempo_marks(tempo, quarter_s):
    assert timed(sheet(tempo + C + D))[1][0] == quarter_s


def test_a_jump_back_returns_to_the_tempo_that_is_written_there():
    bars = A + words("Fine"), mark(sound='tempo="60"') + B + words("D.C.")
    assert [length_s for *_, length_s in timed(sheet(*bars))] == [0.5, 1, 0.5]


def test_dynamics_and_hairpins():
    def level(name):
        return mark(f"<dynamics><{name}/></dynamics>")

    swell = mark('<wedge type="crescendo"/>') + C + D + mark('<wedge type="stop"/>')
    rest = level("sfz") + F + A + mark(sound='dynamics="50"') + B + note("C5", attributes='dynamics="100"')
    score = read(sheet(level("p") + swell + level("f") + E + rest))
    assert [one.velocity for one in score.notes] == [49, 72, 96, 114, 96, 45, 90]


def test_the_pedal_is_pressed_changed_and_lifted():
    start, change, stop = (mark(f'<pedal type="{kind}"/>') for kind in ("start", "change", "stop"))
    damper = mark(sound='damper-pedal="yes"')
    spans_s = read(sheet(start + C + change + D, start + stop + E + stop + F + damper + A)).pedal_spans_s
    assert [s for span_s in spans_s for s in span_s] == pytest.approx([0, 0.5, 0.501, 1, 1.001, 1.5, 2, 2.5])


def pedal(kind, more=""):
    return mark(f'<pedal type="{kind}" line="yes" {more}/>')


PED = pedal("resume", 'sign="yes"')


@pytest.mark.parametrize(
    ("bars", "quarters"),
    [
        ([PED + C + pedal("stop") + D + PED + E + pedal("discontinue") + F], [0, 1, 2, 3]),
        ([PED + C + pedal("change") + D + PED + E + pedal("stop") + F], [0, 1, 1, 2, 2, 3]),
        ([pedal("resume") + C + pedal("resume") + pedal("discontinue") + D], [0, 1, 1, 2]),
        ([pedal("start") + C + pedal("resume") + D + pedal("continue") + E + pedal("stop") + F], [0, 3]),
        ([pedal("sostenuto") + C + PED + D + pedal("stop") + E + pedal("discontinue") + F], [1, 2]),
        ([PED + C + pedal("sostenuto") + D + pedal("discontinue") + E + pedal("stop") + F], [0, 3]),
        (
            [words("\ue650") + C + words("* Ped.") + D + mark("<symbol>keyboardPedalUp</symbol>") + E],
            [0, 1, 1, 2],
        ),
        ([C + PED + D + BACKWARD, pedal("stop") + E], [1, 2, 3, 4]),
        ([sound('damper-pedal="yes" time-only="2"') + C + sound('damper-pedal="no"') + D + BACKWARD], [2, 3]),
    ],
    ids=[
        "MuseScore 4",
        "changes",
        "no hooks",
        "after a sign",
        "middle",
        "under it",
        "text",
        "repeat",
        "time",
    ],
)
def test_pedal_lines_as_editors_write_them(bars, quarters):
    spans_s = read(sheet(*bars)).pedal_spans_s
    assert [2 * time_s for span_s in spans_s for time_s in span_s] == pytest.approx(quarters, abs=0.003)


def test_written_fingers_as_editors_write_them():
    singles = [note("C5", marks=fingers(text)) for text in ("3", "4-5", "\u2461", "x")]
    column = note("C4") + note("G4", before=CHORD, marks=fingers(5, 3, 1)) + note("E4", before=CHORD)
    lines = note("C3", staff=2, marks=fingers("1\n5")) + note("G3", staff=2, before=CHORD)
    score = read(sheet("".join(singles), column, lines))
    assert [one.finger for one in score.notes] == [3, 4, 2, None, 1, 3, 5, 5, 1]
    assert [one.finger for one in arrange(score, transpose=-12)[0].notes][:2] == [3, 4]
    assert not any(one.finger for one in arrange(score, transpose=1)[0].notes)


def test_other_instruments_sound_as_they_do_and_have_no_hand():
    in_b_flat = (
        "<attributes><divisions>4</divisions><transpose><chromatic>-2</chromatic></transpose></attributes>"
    )
    drum = "<note><unpitched/><duration>4</duration></note>"
    cue = note("B5", before="<cue/>")
    clarinet = in_b_flat + note("D5", marks=fingers(1)) + cue
    score = read(parts(("Clarinet", clarinet), ("Drum", ONE_STAFF + drum), ("Piano", HEAD + C)))
    assert [(one.pitch, one.hand, one.finger) for one in score.notes] == [
        (60, "right", None),
        (72, None, None),
    ]
    assert [one.name for one in score.tracks] == ["Clarinet", "Piano, staff 1"]
    assert score.warnings == ("1 drum notes were left out",)


def understated(archive):
    """The archive's directory claims that its last member is small."""
    at = archive.rindex(b"PK\x01\x02") + 24
    return archive[:at] + struct.pack("<I", 100) + archive[at + 4 :]


BOMB = mxl(TUNE + b" " * 21_000_000)
NO_SCORE = r"not a MIDI or MusicXML file \(.mid, .*mxl\)"
NESTED = sheet("<a>" * 5000 + "</a>" * 5000)
ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
SWELLING = sheet(words("&e9;")).replace(b"?>", f'?><!DOCTYPE a [<!ENTITY e0 "la">{ENTITIES}]>'.encode())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TUNE[:-30], "not valid XML"),
        (mxl(TUNE)[:-30], "zip archive that is damaged"),
        (BOMB, "unpacks too large: the limit is 20 MB"),
        (understated(BOMB), "zip archive that is damaged"),
        (TUNE + b" " * 20_000_000, "too large"),
        (zipped({"notes.txt": "la"}), NO_SCORE),
        (zipped({"a.mscx": "<museScore/>", "audiosettings.json": "{}"}), NO_SCORE),
        (zipped({"word/document.xml": "<document/>"}), NO_SCORE),
        (b'<mei xmlns="urn:mei"/>', NO_SCORE),
        (b"% a reel\nX:1\nT:Tune\nK:D\nDEFG|", NO_SCORE),
        (NESTED, "nested more than 100 deep"),
        (mxl(NESTED), "nested more than 100 deep"),
        (SWELLING, "entities"),
        (mxl(SWELLING), "entities"),
        (zipped({"META-INF/container.xml": SWELLING, "a.xml": TUNE}), "entities"),
        (zipped({f"{place}.xml": "" for place in range(1001)}), "1,000 files"),
        (sheet('<a b="" c=""/>' * 700_000), "more than 2,000,000 XML tags and attributes"),
        (sheet(note("C4", inside="<a/>" * 999) + BACKWARD.replace("/>", ' times="9999"/>')), "5,000,000 XML"),
        (sheet(C * 900, *[REPEAT_SIGN + REST] * 900), "more than 100,000 notes"),
        (sheet(C, note("H4")), "'H' where a note's letter belongs, in bar 2"),
        (sheet(note("C4", "four")), "'four' where a number belongs, in bar 1"),
        (sheet(note("C4", -4)), "a length of -1 quarter notes"),
        (sheet(C).replace(b"<divisions>4", b"<divisions>0"), "divisions"),
        (sheet(mark(sound='tempo="0.001"') + C), "too long"),
        (sheet(C + BACKWARD.replace("/>", ' times="999999"/>')), "too long"),
        (sheet(C * 20 + BACKWARD.replace("/>", ' times="9999"/>')), "more than 100,000 notes"),
        (sheet("<note><pitch/></note>" * 100_001), "more than 100,000 notes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(data, cause):
    with pytest.raises(InputError, match=f"^a.xml: .*{cause}"):
        read(data, "a.xml")


def test_an_entity_reads_no_file(tmp_path):
    (own := tmp_path / "own.txt").write_text("private")
    doctype = f'?><!DOCTYPE score-partwise [<!ENTITY own SYSTEM "{own.as_uri()}">]>'.encode()
    score = read(TUNE.replace(b"?>", doctype).replace(b"Piano", b"Piano &own;"))
    assert [one.name for one in score.tracks] == ["Piano, staff 1", "Piano, staff 2"]


def test_any_shuffle_of_signs_and_values_is_read_or_refused():
    chance = random.Random(0)
    signs = [
        A,
        note("C4", 0),
        note("E4", before=CHORD),
        note("C4", inside=TIE + TIED),
        LOWER(4),
        FORWARD,
        BACKWARD,
    ]
    signs += [
        *ending(1, ""),
        *ending("", ""),
        *map(words, ("D.S.", "D.C.", "Fine", "To Coda")),
        mark("<coda/>"),
    ]
    signs += [
        mark('<wedge type="crescendo"/>'),
        mark('<wedge type="stop"/>'),
        mark("<dynamics><fp/></dynamics>"),
    ]
    signs += [PED, REPEAT_SIGN, swing(THREE_TO_ONE), note("D4", 2), sound('forward-repeat="yes"')]
    signs += [sound(f'{jump}="1" time-only="1,3"') for jump in ("dacapo", "dalsegno", "tocoda", "fine")]
    signs += [
        mark("<segno/>"),
        mark('<pedal type="start"/>'),
        "<note><rest/><duration>4</duration></note>",
        "<note/>",
    ]
    for _ in range(400):
        data = sheet(*("".join(chance.choices(signs, k=chance.randrange(6))) for _ in range(5)))
        data = data.replace(
            b">4<", chance.choice([b">4<", b">0<", b"><", b">99<", b">0.3<"]), chance.randrange(4)
        )
        try:
            notes = read(data).notes
        except InputError:
            continue
        assert list(notes) == sorted(notes) and all(one.duration_s > 0 <= one.start_s for one in notes)


def named(name, *events):
    return track((0, 0xFF, 0x03, len(name), *name.encode()), *events)


@pytest.mark.parametrize(
    ("tracks", "hands"),
    [
        ([track(*midi_note(0, 40)), track(*midi_note(1, 70))], ["left", "right"]),
        ([named("R.H.", *midi_note(0, 40)), named("", *midi_note(1, 70))], ["right", "left"]),
        ([track(*midi_note(0, 70, channel=1), *midi_note(1, 40, channel=2))], ["right", "left"]),
        ([track((0, 0xC1, 33), *midi_note(0, 40, channel=2)), track(*midi_note(1, 70))], [None, None]),
        ([track(*midi_note(at, 40 + at)) for at in range(3)], [None] * 3),
    ],
)
def test_two_piano_tracks_or_channels_are_the_hands(tracks, hands):
    assert [one.hand for one in read(midi(*tracks)).notes] == hands


def test_fewer_tracks_are_advised_when_a_band_loses_many_notes():
    names = ("Tune", "Strings", "Bass")
    lines = [[event for at in range(9) for event in midi_note(at, 40 + place)] for place in range(3)]
    score = read(midi(*(named(name, *line) for name, line in zip(names, lines, strict=True))))
    strings = [one for one in score.notes if one.track == 2]
    assert advice_on_tracks(score, strings[:2]) == []
    (advice,) = advice_on_tracks(score, strings)
    assert "9 of 27" in advice and "track 2 (Strings)" in advice and "--tracks" in advice
