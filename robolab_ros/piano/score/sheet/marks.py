"""Tempo, dynamics and pedal, from the marks of a score in the order in which they are played.

A place is a count of quarter notes since the music began, with repeats written out.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from robolab_ros.piano.score.sheet.document import Element, number

Mark = tuple[float, Element]

FORTE_VELOCITY = 90
"""MusicXML gives loudness as a percentage of this."""
QUARTERS_OF_TYPE: dict[str, float] = {
    name: 8 / 2**place
    for place, name in enumerate(("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th"))
}

_DEFAULT_TEMPO = 120.0
_TEMPO_WORDS = {
    "grave": 40,
    "largo": 50,
    "lento": 54,
    "larghetto": 62,
    "adagio": 66,
    "andante": 84,
    "andantino": 92,
    "moderato": 108,
    "allegretto": 114,
    "allegro": 132,
    "vivace": 156,
    "presto": 176,
    "prestissimo": 200,
}
_LEVELS = {"ppp": 20, "pp": 33, "p": 49, "mp": 64, "mf": 80, "f": 96, "ff": 112, "fff": 126}
_ACCENTS = re.compile(r"(s|r)?f+z|sf+|rf|s?fz?(p+)")
_ACCENT_VELOCITY = 18
_HAIRPIN_VELOCITY = 16
# A level this soon after a hairpin's end is the one that it leads to.
_HAIRPIN_REACH = 2.0
_NEAR = 1e-6


class Clock:
    """Seconds at each place."""

    def __init__(self, tempos: dict[float, float]) -> None:
        """`tempos` are quarter notes a minute, from each place on."""
        tempos = {0.0: _DEFAULT_TEMPO} | tempos
        self._places = sorted(tempos)
        self._quarter_s = [60 / tempos[place] for place in self._places]
        self._times_s = [0.0]
        for start, end, quarter_s in zip(self._places, self._places[1:], self._quarter_s, strict=False):
            self._times_s.append(self._times_s[-1] + (end - start) * quarter_s)

    def time_s(self, place: float) -> float:
        at = max(0, bisect_right(self._places, place) - 1)
        return self._times_s[at] + (place - self._places[at]) * self._quarter_s[at]

    def place(self, time_s: float) -> float:
        at = max(0, bisect_right(self._times_s, time_s) - 1)
        return self._places[at] + (time_s - self._times_s[at]) / self._quarter_s[at]


def tempos_of(marks: Sequence[Mark]) -> dict[float, float]:
    """The editor's own playback tempo if it gives one, else the metronome mark, else a word's usual tempo."""
    played = {place: tempo for place, mark in marks if (tempo := _sound(mark, "tempo")) and tempo > 0}
    printed = {place: count for place, mark in marks if (count := _metronome(mark))}
    numbered = printed | played
    # Once the file has given a number, a word is a nuance of it.
    first = min(numbered, default=math.inf)
    worded = {
        place: float(_TEMPO_WORDS[word])
        for place, mark in marks
        if place < first
        for word in re.findall(r"[a-z]+", _words(mark))[::-1]
        if word in _TEMPO_WORDS
    }
    return worded | numbered


def pedal_changes(marks: Sequence[Mark]) -> Iterator[tuple[float, bool]]:
    """Whether the sustain pedal goes down or comes up. Pressing it anew lifts it first."""
    sostenuto: set[str] = set()
    changes: list[tuple[float, bool]] = []
    down_at = -1.0
    for place, mark in marks:
        kinds = []
        for pedal in mark.iter("pedal"):
            kind, which = pedal.get("type"), pedal.get("number", "1")
            if kind == "sostenuto" or (kind == "stop" and which in sostenuto):
                sostenuto ^= {which}
            else:
                kinds.append(kind)
        if not kinds and (damper := _attribute(mark, "damper-pedal")):
            kinds = ["stop" if damper == "no" or (damper != "yes" and number(damper) < 50) else "start"]
        if not kinds and (words := _words(mark).strip()) in ("ped.", "ped", "*"):
            kinds = ["stop" if words == "*" else "start"]
        for kind in kinds:
            if kind in ("start", "change"):
                changes += [(place, False), (down_at := place, True)]
            # One line's end may be written after the start of the next.
            elif kind == "stop" and place > down_at + _NEAR:
                changes.append((place, False))
    return iter(changes)


class Loudness:
    """One part's MIDI velocity at each place."""

    def __init__(self, marks: Sequence[Mark]) -> None:
        levels: dict[float, float] = {}
        self._accents: set[float] = set()
        for place, mark in marks:
            self._read(round(place, 6), mark, levels)
        self._ramps = {-1.0: (float(_LEVELS["mf"]), 0.0)} | {at: (level, 0.0) for at, level in levels.items()}
        """From each place on: the velocity there, and its rise for each quarter note."""
        self._places, marked = sorted(self._ramps), sorted(levels)
        for start, end, sign in _hairpins(marks):
            following = marked[bisect_right(marked, start) :][:1]
            end, from_level = min([end, *following]), self._level(start)
            to_level = from_level + sign * _HAIRPIN_VELOCITY
            if (
                following
                and following[0] < end + _HAIRPIN_REACH
                and sign * (levels[following[0]] - from_level) > 0
            ):
                to_level = levels[following[0]]
            # Hairpins in a row, with no level between them, must not fade the music out.
            to_level = min(max(to_level, min(from_level, _LEVELS["pp"])), _LEVELS["fff"])
            self._set(start, from_level, (to_level - from_level) / (end - start))
            self._set(end, levels.get(end, to_level), 0.0)

    def velocity(self, place: float, accented: bool) -> int:
        place = round(place, 6)
        accent = _ACCENT_VELOCITY * (accented or place in self._accents)
        return min(max(round(self._level(place) + accent), 1), 127)

    def _level(self, place: float) -> float:
        since = self._places[max(0, bisect_right(self._places, place) - 1)]
        level, rise = self._ramps[since]
        return level + rise * (place - since)

    def _set(self, place: float, level: float, rise: float) -> None:
        if place not in self._ramps:
            self._places.insert(bisect_left(self._places, place), place)
        self._ramps[place] = level, rise

    def _read(self, place: float, mark: Element, levels: dict[float, float]) -> None:
        names = [(sign.text or "").strip() or str(sign.tag) for sign in mark.iterfind(".//dynamics/*")]
        for name in names or [_words(mark).strip()]:
            if accent := _ACCENTS.fullmatch(name):
                self._accents.add(place)
                if accent[2]:
                    levels[place], levels[place + 1e-4] = _LEVELS["mf"], _LEVELS[accent[2][:3]]
                return
            if name in _LEVELS or re.fullmatch("p+|f+", name):
                levels[place] = _LEVELS[name[:3]]
        if (percent := _sound(mark, "dynamics")) and percent > 0:
            levels[place] = percent * FORTE_VELOCITY / 100


def _hairpins(marks: Sequence[Mark]) -> list[tuple[float, float, int]]:
    """Start, end, and 1 for a crescendo or -1 for a diminuendo. None overlaps the one before."""
    opened: dict[str, tuple[float, int]] = {}
    hairpins: list[tuple[float, float, int]] = []
    for place, mark in marks:
        for wedge in mark.iter("wedge"):
            kind, which, place = wedge.get("type"), wedge.get("number", "1"), round(place, 6)
            if kind != "continue" and which in opened and place > opened[which][0]:
                start, sign = opened.pop(which)
                if not hairpins or start >= hairpins[-1][1]:
                    hairpins.append((start, place, sign))
            if kind in ("crescendo", "diminuendo"):
                opened[which] = place, 1 if kind == "crescendo" else -1
    return hairpins


def _metronome(mark: Element) -> float | None:
    for metronome in mark.iter("metronome"):
        unit = QUARTERS_OF_TYPE.get((metronome.findtext("beat-unit") or "").strip())
        # It is free text, such as "c. 108-120".
        if unit and (count := re.search(r"\d{1,4}(\.\d+)?", metronome.findtext("per-minute") or "")):
            return float(count[0]) * unit * (2 - math.pow(0.5, len(metronome.findall("beat-unit-dot"))))
    return None


def _attribute(mark: Element, name: str) -> str | None:
    return next((value for sound in mark.iter("sound") if (value := sound.get(name))), None)


def _sound(mark: Element, name: str) -> float:
    return number(_attribute(mark, name))


def _words(mark: Element) -> str:
    return " ".join(words.text or "" for words in mark.iter("words")).lower()
