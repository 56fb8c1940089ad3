"""Where each note and mark of a score stands in its bar, as partitura reads it.

As mido does for MIDI, partitura gets a plain copy: pitches and lengths, and an empty rest for each mark.
It refuses some accidentals and layouts that editors write, and it reads no pedal change, metronome mark
or offset, so `marks` reads the marks themselves.
"""

import io
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from lxml import etree

from robolab_ros.errors import InputError
from robolab_ros.piano.score.midi_cleanup import MAX_NOTES, MAX_TRACKS
from robolab_ros.piano.score.sheet.document import Element, add, bars_by_part, number

_MAX_BARS = 50_000
_MAX_MARKS = 50_000
_TICKS = 2**6 * 3**3 * 5**2 * 7 * 11 * 13
"""To a quarter note. Every usual tuplet divides it."""
_LONGEST_NOTE = 10_000


@dataclass(frozen=True)
class Item:
    """A note or a mark. Times are in quarter notes, from the start of its bar."""

    element: Element
    start: float
    length: float
    pitch: int | None
    """As it sounds. None for a mark."""
    quarters_per_division: float


@dataclass
class ScorePart:
    id: str
    bars: list[Element]
    items: list[list[Item]] = field(default_factory=list)
    """For each bar, in the order of the file."""
    lengths: list[float] = field(default_factory=list)
    drum_notes: int = 0


def lay_out(root: Element) -> list[ScorePart]:
    """Raises InputError."""
    parts = [ScorePart(name, bars) for name, bars in bars_by_part(root).items()]
    for what, count, most in (
        ("notes", sum(1 for _ in root.iter("pitch", "unpitched")), MAX_NOTES),
        ("marks", sum(1 for _ in root.iter("direction", "sound")), _MAX_MARKS),
        ("bars in all its parts", sum(len(part.bars) for part in parts), _MAX_BARS),
        ("parts", len(parts), MAX_TRACKS),
    ):
        if count > most:
            raise InputError(f"the file is too large: it has more than {most:,} {what}")
    # Until version 4, MuseScore wrote every small note as a cue, which the standard keeps silent.
    cues_sound = bool(re.match(r"MuseScore [0-3]\b", root.findtext("identification/encoding/software") or ""))
    for part in parts:
        _read(part, cues_sound)
    return parts


def _read(part: ScorePart, cues_sound: bool) -> None:
    copy = _PlainCopy(part, cues_sound)
    partitura = _partitura()
    read = partitura.load_musicxml(io.BytesIO(etree.tostring(copy.root)), quiet=True).parts[0]
    found = {one.id: one for one in read.iter_all(partitura.score.GenericNote, include_subclasses=True)}
    bars = sorted(read.iter_all(partitura.score.Measure), key=lambda bar: bar.number)
    for bar, entries in zip(bars, copy.entries, strict=True):
        part.lengths.append((bar.end.t - bar.start.t) / _TICKS)
        part.items.append([])
        for name, element, semitones, per_division in entries:
            one = found[name]
            pitch = one.midi_pitch + semitones if element.tag == "note" else None
            start, length = (one.start.t - bar.start.t) / _TICKS, (one.end.t - one.start.t) / _TICKS
            part.items[-1].append(Item(element, start, length, pitch, per_division))


@cache
def _partitura() -> Any:
    """Imported late, so that a file which is refused does not wait seconds for it."""
    # Where it finds FluidSynth's binding, as beside RoboPianist, its import downloads a sound font.
    modules: dict[str, Any] = sys.modules
    binding, modules["fluidsynth"] = modules.get("fluidsynth"), None
    try:
        import partitura
    finally:
        del modules["fluidsynth"]
        modules.update({"fluidsynth": binding} if binding else {})
    return partitura


class _PlainCopy:
    def __init__(self, part: ScorePart, cues_sound: bool) -> None:
        self.root = etree.Element("score-partwise")
        self.entries: list[list[tuple[str, Element, int, float]]] = []
        """For each bar: an id in the copy, its original, its transposition, and the length of a division."""
        self._part, self._cues_sound = part, cues_sound
        self._per_division, self._semitones = 1.0, 0
        add(add(self.root, "part-list"), "score-part", id="P")
        plain = add(self.root, "part", id="P")
        for place, bar in enumerate(part.bars, start=1):
            self.entries.append([])
            self._bar = add(plain, "measure", number=place)
            if place == 1:
                add(add(self._bar, "attributes"), "divisions", _TICKS)
            try:
                self._copy(bar)
            except InputError as error:
                raise InputError(f"{error}, in bar {bar.get('number', str(place))[:20]}") from None

    def _copy(self, bar: Element) -> None:
        # A mark may stand between two notes of a chord, which a rest must not part.
        marks: list[Element] = []
        for element in bar.iterchildren("attributes", "note", "backup", "forward", "direction", "sound"):
            if element.tag in ("direction", "sound"):
                marks.append(element)
                continue
            while marks and element.find("chord") is None:
                add(self._listed(marks.pop(0)), "rest")
            if element.tag == "attributes":
                self._attributes(element)
            elif element.tag == "note":
                self._note(element)
            else:
                add(add(self._bar, str(element.tag)), "duration", self._ticks(element))
        for mark in marks:
            add(self._listed(mark), "rest")

    def _attributes(self, element: Element) -> None:
        if (divisions := number(element.findtext("divisions"), 1 / self._per_division)) <= 0:
            raise InputError("the file is damaged: its divisions are not above zero")
        self._per_division = 1 / divisions
        if (shift := element.find("transpose")) is not None:
            octaves = number(shift.findtext("octave-change"))
            self._semitones = round(number(shift.findtext("chromatic")) + 12 * octaves)

    def _note(self, element: Element) -> None:
        children = {child.tag: child for child in element}
        ticks = 0 if "grace" in children else self._ticks(element)
        self._part.drum_notes += "unpitched" in children
        if "pitch" not in children or ("cue" in children and not self._cues_sound):
            if "chord" not in children:
                add(add(self._bar, "forward"), "duration", ticks)
            return
        written, note = children["pitch"], self._listed(element)
        if "chord" in children and len(self._bar) > 1 and self._bar[-2].tag == "forward":
            # The chord's first note was a silent one.
            note.addprevious(backup := etree.Element("backup"))
            add(backup, "duration", ticks)
        elif "chord" in children and len(self._bar) > 1 and self._bar[-2].find("pitch") is not None:
            add(note, "chord")
        step = (written.findtext("step") or "").strip().upper()
        if step not in tuple("ABCDEFG"):
            raise InputError(f"the file is damaged: it has {step[:20]!r} where a note's letter belongs")
        pitch = add(note, "pitch")
        add(pitch, "step", step)
        add(pitch, "alter", round(number(written.findtext("alter"))))
        add(pitch, "octave", round(number(written.findtext("octave"), 4)))
        add(note, "duration", ticks)

    def _listed(self, element: Element) -> Element:
        name = f"{len(self.entries)}-{len(self.entries[-1])}"
        self.entries[-1].append((name, element, self._semitones, self._per_division))
        return add(self._bar, "note", id=name)

    def _ticks(self, element: Element) -> int:
        quarters = number(element.findtext("duration")) * self._per_division
        if not 0 <= quarters <= _LONGEST_NOTE:
            raise InputError(f"the file is damaged: it has a length of {quarters:g} quarter notes")
        return round(quarters * _TICKS)
