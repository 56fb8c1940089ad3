"""The score as it stands on the page: each part's notes and marks, bar by bar. Times are in quarter notes."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field

from robolab_ros.errors import InputError
from robolab_ros.piano.score.formats import MAX_NOTES, MAX_TRACKS
from robolab_ros.piano.score.sheet.document import Element, bars_by_part, number

SEGNO, CODA = "\U0001d10b", "\U0001d10c"

_MAX_BARS = 50_000
_MAX_MARKS = 50_000
_MOST_STAVES = 16
_LONGEST_NOTE = 10_000
_LONGEST_TEXT = 200
_SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
# A sign comes as an element, by its SMuFL name, as a SMuFL or Unicode character, or as a music font's letter.
_SIGNS = {"segno": SEGNO, "coda": CODA, "keyboardPedalPed": "ped", "keyboardPedalUp": "*"}
_CHARACTERS = {0xE047: SEGNO, 0xE048: CODA, 0xE049: CODA, 0xE650: "ped", 0xE655: "*"}
_CHARACTERS |= {0x1D1AE: "ped", 0x1D1AF: "*"}
_MUSIC_FONTS = re.compile(r"opus|inkpen|reprise|helsinki|maestro|petrucci|engraver|jazz", re.I)
_FONT_LETTERS = str.maketrans({"%": SEGNO, "$": SEGNO, "Ø": CODA, "Þ": CODA, "\ufb01": CODA, "°": "ped"})


@dataclass(frozen=True)
class WrittenNote:
    element: Element
    start: float
    """From the start of its bar."""
    length: float
    staff: int
    pitch: int
    """As it sounds."""
    doubling: int
    """Semitones to a second note that sounds with it, or 0."""
    quarters_per_division: float
    elements: int


@dataclass(frozen=True)
class Mark:
    """A <direction>, or a <sound> that stands alone."""

    element: Element
    bar: int
    start: float
    words: str
    """In lower case, with its signs as SEGNO, CODA, "ped" and "*"."""
    times: frozenset[int]
    """The times through a repeat on which it counts. Empty for all."""

    def sound(self, attribute: str) -> str:
        return next((value for one in self.element.iter("sound") if (value := one.get(attribute))), "")


@dataclass
class WrittenBar:
    element: Element
    notes: list[WrittenNote] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    length: float = 0.0
    elements: int = 0
    """How much XML is read each time that it is played."""


@dataclass
class ScorePart:
    id: str
    bars: list[WrittenBar]


def lay_out(root: Element) -> list[ScorePart]:
    """Raises InputError."""
    parts = bars_by_part(root)
    for what, count, most in (
        ("notes", sum(1 for _ in root.iter("pitch", "unpitched")), MAX_NOTES),
        ("marks", sum(1 for _ in root.iter("direction", "sound")), _MAX_MARKS),
        ("bars in all its parts", sum(map(len, parts.values())), _MAX_BARS),
        ("parts", len(parts), MAX_TRACKS),
    ):
        if count > most:
            raise InputError(f"the file is too large: it has more than {most:,} {what}")
    reader = _PartReader(root.findtext("identification/encoding/software") or "")
    return [ScorePart(name, reader.read(bars)) for name, bars in parts.items()]


def numbers_in(text: str | None) -> frozenset[int]:
    """Of a list such as "1, 2" or "1.-3."."""
    spans = re.findall(r"(\d{1,2})(?:\.? ?[-\u2013] ?(\d{1,2}))?", (text or "")[:_LONGEST_TEXT])
    return frozenset(one for first, last in spans for one in range(int(first), int(last or first) + 1))


def counts_on(only: frozenset[int], times: Collection[int]) -> bool:
    """Whether something that is marked `time-only` is played on one of these times through its bar."""
    return not only or not only.isdisjoint(times)


class _PartReader:
    def __init__(self, editor: str) -> None:
        # Until version 4, MuseScore wrote every small note as a cue, which the standard keeps silent.
        self._cues_sound = bool(re.match(r"MuseScore [0-3]\b", editor))
        # Its offsets are true places, though it does not say that they are heard.
        self._offsets_sound = editor.startswith("MuseScore")
        self._copied_notes = 0

    def read(self, elements: list[Element]) -> list[WrittenBar]:
        self._bars: list[WrittenBar] = []
        self._per_division = 1.0
        # These two are by staff. Staff 0 stands for those that are not named.
        self._transpositions = {0: (0, 0)}
        self._repeated_bars: dict[int, int] = {}
        for element in elements:
            try:
                self._bars.append(self._bar(element))
            except InputError as error:
                name = element.get("number", str(len(self._bars) + 1))
                raise InputError(f"{error}, in bar {name[:20]}") from None
        return self._bars

    def _bar(self, element: Element) -> WrittenBar:
        bar, at = WrittenBar(element, elements=_size(element)), 0.0
        first, chord_start = element, 0.0
        for child in element:
            if child.tag == "attributes":
                self._attributes(child)
            elif child.tag in ("direction", "sound"):
                bar.marks.append(self._mark(child, at))
            elif child.tag == "backup":
                at = max(0.0, at - self._length(child))
            elif child.tag == "forward":
                at += self._length(child)
            elif child.tag == "note":
                length = self._length(child)
                if child.find("chord") is None:
                    first, chord_start, at = child, at, at + length
                elif not length or _note_value(child) == _note_value(first) != (None, 0):
                    # Sibelius can give a tied note of a chord the wrong duration.
                    length = at - chord_start
                if child.find("pitch") is not None and (self._cues_sound or child.find("cue") is None):
                    bar.notes.append(self._note(child, chord_start, length))
            bar.length = max(bar.length, at)
        self._fill_repeat_signs(bar)
        return bar

    def _attributes(self, element: Element) -> None:
        if (divisions := number(element.findtext("divisions"), 1 / self._per_division)) <= 0:
            raise InputError("the file is damaged: its divisions are not above zero")
        self._per_division = 1 / divisions
        for shift in element.iterfind("transpose"):
            semitones = number(shift.findtext("chromatic")) + 12 * number(shift.findtext("octave-change"))
            double = shift.find("double")
            doubling = 0 if double is None else 12 if double.get("above") == "yes" else -12
            if not (staff := round(number(shift.get("number")))):
                self._transpositions.clear()
            self._transpositions[staff] = round(semitones), doubling
        for style in element.iterfind("measure-style"):
            sign, staff = style.find("measure-repeat"), round(number(style.get("number")))
            if sign is not None and 0 <= staff <= _MOST_STAVES:
                self._repeated_bars[staff] = round(number(sign.text, 1)) if sign.get("type") == "start" else 0

    def _fill_repeat_signs(self, bar: WrittenBar) -> None:
        """Under a sign that repeats the bar before, the standard wants the notes. Editors write a rest."""
        staves = {note.staff for note in bar.notes}
        for count in {count for count in self._repeated_bars.values() if 0 < count <= len(self._bars)}:
            earlier = self._bars[-count]
            for note in earlier.notes:
                repeated = self._repeated_bars.get(note.staff, self._repeated_bars.get(0))
                if repeated == count and note.staff not in staves:
                    bar.notes.append(note)
                    bar.length = max(bar.length, earlier.length)
            self._copied_notes += len(earlier.notes)
            bar.elements += sum(note.elements for note in earlier.notes)
        if self._copied_notes > MAX_NOTES:
            raise InputError(f"the file is too large: with its repeats it has more than {MAX_NOTES:,} notes")

    def _note(self, element: Element, start: float, length: float) -> WrittenNote:
        written = {part.tag: part.text for part in element.iterfind("pitch/*")}
        if (step := (written.get("step") or "").strip().upper()) not in _SEMITONES:
            raise InputError(f"the file is damaged: it has {step[:20]!r} where a note's letter belongs")
        octave, alter = round(number(written.get("octave"), 4)), round(number(written.get("alter")))
        staff = round(number(element.findtext("staff"), 1))
        semitones, doubling = self._transpositions.get(staff, self._transpositions[0])
        pitch = 12 * (octave + 1) + _SEMITONES[step] + alter + semitones
        return WrittenNote(element, start, length, staff, pitch, doubling, self._per_division, _size(element))

    def _mark(self, element: Element, at: float) -> Mark:
        """An offset counts if the file says so. So does a hairpin's, which is where it is drawn to."""
        heard = self._offsets_sound or element.tag == "sound" or element.find("*/wedge") is not None
        offset = element.findtext("sound/offset") or element.findtext(
            "offset" if heard else "offset[@sound='yes']"
        )
        times = numbers_in(next((sound.get("time-only") for sound in element.iter("sound")), ""))
        start = at + number(offset) * self._per_division
        return Mark(element, len(self._bars), start, _words(element), times)

    def _length(self, element: Element) -> float:
        if element.find("grace") is not None:
            return 0.0
        quarters = number(element.findtext("duration")) * self._per_division
        if not 0 <= quarters <= _LONGEST_NOTE:
            raise InputError(f"the file is damaged: it has a length of {quarters:g} quarter notes")
        return quarters


def _size(element: Element) -> int:
    return sum(1 for _ in element.iter())


def _note_value(note: Element) -> tuple[str | None, int]:
    return note.findtext("type"), len(note.findall("dot"))


def _words(mark: Element) -> str:
    pieces = []
    for piece in mark.iterfind("direction-type/*"):
        if piece.tag == "words":
            text = re.sub(r"<sym>(\w+)</sym>", lambda name: _SIGNS.get(name[1], ""), piece.text or "")
            in_music_font = _MUSIC_FONTS.search(piece.get("font-family", ""))
            pieces.append(text.translate(_FONT_LETTERS) if in_music_font else text)
        else:
            name = (piece.text or "").strip() if piece.tag == "symbol" else str(piece.tag)
            pieces.append(_SIGNS.get(name, ""))
    text = " ".join(" ".join(pieces).split())[:_LONGEST_TEXT]
    return unicodedata.normalize("NFKC", text.translate(_CHARACTERS)).lower()
