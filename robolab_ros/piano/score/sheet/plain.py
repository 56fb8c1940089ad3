"""A plain score of two staves, one for each hand, for notes that came with none.

Its rhythm is rounded so that it can be read. Each note's true start, end and loudness go in MusicXML's
attributes for playback, so the file reads back as the performance that it was made from.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from lxml import etree

from robolab_ros.piano.score.notes import Hand, Score
from robolab_ros.piano.score.sheet.digits import Fingering, write_fingering
from robolab_ros.piano.score.sheet.document import Element, add
from robolab_ros.piano.score.sheet.marks import FORTE_VELOCITY, Clock
from robolab_ros.piano.score.sheet.rhythm import (
    STEPS,
    VALUES,
    VOICES,
    Bar,
    Chord,
    Grid,
    bars_until,
    voices_of,
)

_DIVISIONS_A_STEP = 20
_STAFF_HANDS: tuple[Hand, Hand] = ("right", "left")
_FIFTHS = "FCGDAEB"
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_TEMPO_RANGE = (10.0, 1000.0)
_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 3.1 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)


def plain_sheet(score: Score, fingerings: Sequence[Fingering]) -> Element:
    root = etree.fromstring(f'{_DOCTYPE}<score-partwise version="3.1"/>')
    add(add(root, "work"), "work-title", score.name)
    add(add(add(root, "identification"), "encoding"), "software", "robolab")
    listed = add(add(root, "part-list"), "score-part", id="P1")
    add(listed, "part-name", "Piano")
    add(add(listed, "score-instrument", id="I1"), "instrument-name", "Piano")
    _Engraver(score, fingerings, add(root, "part", id="P1")).engrave()
    etree.indent(root)
    return root


def _key(score: Score) -> int:
    """The key signature, in sharps, that leaves the fewest accidentals."""
    counts = Counter(note.pitch % 12 for note in score.notes)
    keys = sorted(range(-6, 7), key=abs)
    return max(keys, key=lambda key: sum(counts[7 * fifth % 12] for fifth in range(key - 1, key + 6)))


def _spelt(pitch: int, key: int) -> tuple[str, int, int]:
    """Letter, alteration and octave: the spelling nearest to the key on the line of fifths."""
    lowest = key - 3
    fifths = lowest + (7 * pitch - lowest) % 12
    alter, letter = divmod(fifths + 1, 7)
    return _FIFTHS[letter], alter, (pitch - alter) // 12 - 1


def _divisions(steps: float) -> str:
    return f"{steps * _DIVISIONS_A_STEP:.5f}".rstrip("0").rstrip(".")


class _Engraver:
    def __init__(self, score: Score, fingerings: Sequence[Fingering], part: Element) -> None:
        self._score, self._fingerings, self._key = score, fingerings, _key(score)
        self._tempos = self._tempo_marks()
        self._clock = Clock(self._tempos)
        self._spans = [(self._step(note.start_s), self._step(note.end_s)) for note in score.notes]
        self._pedal = [(self._step(down_s), self._step(up_s)) for down_s, up_s in score.pedal_spans_s]
        self._metres = [(self._step(at_s), beats, unit) for at_s, beats, unit in score.metres]
        self._part = part
        self._letters: dict[Element, tuple[int, int, int, str, int, int]] = {}

    def engrave(self) -> None:
        last = max((end for _, end in self._spans + self._pedal), default=0.0)
        # Notes that the grid cannot tell apart are written later, which may take more bars.
        bars = bars_until(last + 6 * len(self._spans) + 4 * STEPS, self._metres)
        staves = [self._staff(bars, hand) for hand in _STAFF_HANDS]
        ends = [voice[-1].end for _, voices in staves for voice in voices if voice]
        bars = bars_until(max([*ends, *(up - 1e-3 for _, up in self._pedal), 0]), self._metres)
        self._starts = [bar.start for bar in bars]
        self._measures = [self._measure(place, bars) for place in range(len(bars))]
        self._add_marks()
        for staff, (grid, voices) in enumerate(staves, start=1):
            for place, chords in enumerate(voices):
                self._add_voice(bars, grid, chords, staff, place)
        self._add_accidentals()
        add(add(self._measures[-1], "barline", location="right"), "bar-style", "light-heavy")

    def _step(self, time_s: float) -> float:
        return self._clock.place(time_s) * STEPS

    def _tempo_marks(self) -> dict[float, float]:
        """The file's tempos by quarter note, each on the nearest division."""
        marks: dict[float, float] = {}
        place, since_s, tempo, grid = 0.0, 0.0, 120.0, STEPS * _DIVISIONS_A_STEP
        for at_s, following in ((0.0, tempo), *self._score.tempos):
            place, since_s = place + (at_s - since_s) * tempo / 60, at_s
            tempo = min(max(following, _TEMPO_RANGE[0]), _TEMPO_RANGE[1])
            marks[round(place * grid) / grid] = round(tempo, 6)
        return marks

    def _staff(self, bars: list[Bar], hand: Hand) -> tuple[Grid, list[list[Chord]]]:
        own = {
            index: (*self._spans[index], note.pitch)
            for index, (note, played) in enumerate(zip(self._score.notes, self._fingerings, strict=True))
            if hand == (played.hand or note.hand or ("left" if note.pitch < 60 else "right"))
        }
        grid = Grid(bars, [start for start, _, _ in own.values()])
        return grid, voices_of(grid, own)

    def _measure(self, place: int, bars: list[Bar]) -> Element:
        measure, bar = add(self._part, "measure", number=place + 1), bars[place]
        if place and (bar.beats, bar.unit) == (bars[place - 1].beats, bars[place - 1].unit):
            return measure
        attributes = add(measure, "attributes")
        if not place:
            add(attributes, "divisions", STEPS * _DIVISIONS_A_STEP)
            add(add(attributes, "key"), "fifths", self._key)
        time = add(attributes, "time")
        add(time, "beats", bar.beats)
        add(time, "beat-type", bar.unit)
        if not place:
            add(attributes, "staves", 2)
            for staff, (sign, line) in enumerate((("G", 2), ("F", 4)), start=1):
                clef = add(attributes, "clef", number=staff)
                add(clef, "sign", sign)
                add(clef, "line", line)
        return measure

    def _add_marks(self) -> None:
        shown = math.inf
        for place, tempo in sorted(self._tempos.items()):
            direction, kind, offset = self._direction(place * STEPS, 1)
            # A sequencer's rubato is hundreds of tempos, and a reader wants only the real changes.
            if abs(tempo / shown - 1) > 0.2:
                metronome, shown = add(kind, "metronome"), tempo
                add(metronome, "beat-unit", "quarter")
                add(metronome, "per-minute", round(tempo))
            else:
                add(kind, "words")
            add(add(direction, "sound", tempo=tempo), "offset", offset)
        for span in self._pedal:
            for step, change, down in zip(span, ("start", "stop"), ("yes", "no"), strict=True):
                direction, kind, offset = self._direction(step, 2)
                add(kind, "pedal", type=change, line="yes")
                add(add(direction, "sound", damper_pedal=down), "offset", offset)

    def _direction(self, step: float, staff: int) -> tuple[Element, Element, str]:
        """A new direction, its empty type, and its exact offset from the start of its bar."""
        place = max(0, bisect_right(self._starts, step + 1e-6) - 1)
        direction = add(self._measures[place], "direction", placement="above" if staff == 1 else "below")
        kind, offset = add(direction, "direction-type"), max(0.0, step - self._starts[place])
        add(direction, "offset", _divisions(3 * math.floor(offset / 3 + 0.25)))
        add(direction, "staff", staff)
        return direction, kind, _divisions(offset)

    def _add_voice(self, bars: list[Bar], grid: Grid, chords: list[Chord], staff: int, place: int) -> None:
        of_bar: dict[int, list[Chord]] = defaultdict(list)
        for chord in chords:
            for at in range(
                bisect_right(self._starts, chord.start) - 1, bisect_right(self._starts, chord.end - 1)
            ):
                of_bar[at].append(chord)
        for at in sorted(of_bar) if place else range(len(bars)):
            measure, bar = self._measures[at], bars[at]
            if (staff, place) != (1, 0):
                add(add(measure, "backup"), "duration", _divisions(bar.end - bar.start))
            sounding = {max(chord.start, bar.start): chord for chord in of_bar[at]}
            edges = sorted({bar.start, bar.end, *sounding, *(min(one.end, bar.end) for one in of_bar[at])})
            for start, end in pairwise(edges):
                for piece in grid.pieces(start, end):
                    self._add_piece(measure, grid, sounding.get(start), piece, staff, place)

    def _add_piece(
        self,
        measure: Element,
        grid: Grid,
        chord: Chord | None,
        piece: tuple[int, int, bool],
        staff: int,
        place: int,
    ) -> None:
        """One note value of a chord, or of a rest."""
        start, length, triplet = piece
        ties = {"stop": start > chord.start, "start": start + length < chord.end} if chord else {}
        indices = sorted(chord.notes, key=lambda index: self._score.notes[index].pitch) if chord else [None]
        for index in indices:
            note = add(measure, "note")
            if index != indices[0]:
                add(note, "chord")
            if index is None:
                add(note, "rest")
                note.attrib.update({"print-object": "no"} if place else {})
            else:
                self._add_pitch(note, index, piece, staff, ties)
            add(note, "duration", _divisions(length))
            for kind in (tied := [kind for kind in ties if ties[kind]]):
                add(note, "tie", type=kind)
            add(note, "voice", 2 * VOICES * (staff - 1) + place + 1)
            name, dots = VALUES[round(length * 1.5) if triplet else length]
            add(note, "type", name)
            if dots:
                add(note, "dot")
            if triplet:
                ratio = add(note, "time-modification")
                add(ratio, "actual-notes", 3)
                add(ratio, "normal-notes", 2)
            add(note, "staff", staff)
            signs = [("tied", kind) for kind in tied]
            if triplet and index == indices[0]:
                signs += [
                    ("tuplet", kind)
                    for kind, at in (("start", start), ("stop", start + length))
                    if grid.is_edge(at)
                ]
            notations = add(note, "notations") if signs else note
            for sign, kind in signs:
                add(notations, sign, type=kind)
            if index is not None and not ties["stop"]:
                write_fingering(note, _STAFF_HANDS[staff - 1], [self._fingerings[index]])

    def _add_pitch(
        self, note: Element, index: int, piece: tuple[int, int, bool], staff: int, ties: dict[str, bool]
    ) -> None:
        (start, length, _), (true_start, true_end) = piece, self._spans[index]
        letter, alter, octave = _spelt(self._score.notes[index].pitch, self._key)
        pitch = add(note, "pitch")
        add(pitch, "step", letter)
        if alter:
            add(pitch, "alter", alter)
        add(pitch, "octave", octave)
        if not ties["stop"]:
            self._letters[note] = (bisect_right(self._starts, start), staff, start, letter, octave, alter)
        note.set("dynamics", f"{100 * self._score.notes[index].velocity / FORTE_VELOCITY:.2f}")
        for name, steps, tie in (
            ("attack", true_start - start, "stop"),
            ("release", true_end - start - length, "start"),
        ):
            if not ties[tie] and abs(steps) > 1e-6:
                note.set(name, _divisions(steps))

    def _add_accidentals(self) -> None:
        in_force: dict[tuple[int, int, str, int], int] = {}
        for note, (bar, staff, _, letter, octave, alter) in sorted(
            self._letters.items(), key=lambda one: one[1]
        ):
            of_key = (self._key + 6 - _FIFTHS.index(letter)) // 7
            if in_force.get((bar, staff, letter, octave), of_key) != alter:
                last = [*note.iterchildren("type", "dot")][-1]
                last.addnext(add(note, "accidental", _ACCIDENTALS[alter]))
            in_force[bar, staff, letter, octave] = alter
