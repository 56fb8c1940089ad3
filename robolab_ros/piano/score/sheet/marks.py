"""Tempo, swing, pedal and dynamics, from the marks of a score.

A place is a count of quarter notes since the music began: on the page, or as played with its repeats.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from robolab_ros.piano.score.sheet.document import Element, number
from robolab_ros.piano.score.sheet.layout import Mark

Placed = Sequence[tuple[float, Mark]]
"""Marks in order, each with its place."""

FORTE_VELOCITY = 90
"""MusicXML gives loudness as a percentage of this."""
DEFAULT_TEMPO = 120.0

_QUARTERS_OF_TYPE: dict[str, float] = {
    name: 8 / 2**place
    for place, name in enumerate(("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th"))
}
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
_SWING_WORDS = re.compile(
    r"\W*((very|medium|med|moderate|moderately|slow|fast|up|easy|light|heavy|bright|with|a)\W+)*"
    r"(?P<feel>swing|swung|shuffle|straight|no swing|even(?= \w))"
    r"(\W+(?P<unit>16ths?|sixteenths?|semiquavers?))?"
    r"(\W+(8ths?|eighths?|quavers?|notes|feel|tempo|rhythm))*\W*(=.*)?"
)
_PEDAL_WORDS = {"ped": "start", "ped.": "start", "*": "stop", "senza ped.": "stop", "senza pedale": "stop"}


class Swing(NamedTuple):
    pair: float = 1.0
    """The length of two notes that are played unevenly."""
    delay: float = 0.0
    """Of the second of them."""


class Clock:
    """Seconds at each place."""

    def __init__(self, tempos: dict[float, float]) -> None:
        """`tempos` are quarter notes a minute, from each place on."""
        tempos = {0.0: DEFAULT_TEMPO} | tempos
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


def tempos_of(marks: Placed) -> Iterator[tuple[Mark, float]]:
    """The editor's own playback tempo if it gives one, else the metronome mark, else a word's usual tempo."""
    numbered = False
    for _, group in groupby(marks, lambda placed: round(placed[0], 6)):
        together = [mark for _, mark in group]
        printed = [(mark, tempo) for mark in together if (tempo := _metronome(mark.element))]
        played = [(mark, tempo) for mark in together if (tempo := number(mark.sound("tempo"))) > 0]
        # Once the file has given a number, a word is a nuance of it.
        numbered |= bool(printed or played)
        for mark in () if numbered else together:
            if known := [word for word in re.findall(r"[a-z]+", mark.words) if word in _TEMPO_WORDS]:
                yield mark, _TEMPO_WORDS[known[0]]
        yield from printed + played


def swings_of(marks: Placed) -> list[tuple[Mark, Swing]]:
    """The editor's own ratios if it gives any. Else the word, which is all that most editors write."""
    played = [(mark, _swing(swing)) for _, mark in marks for swing in mark.element.iter("swing")]
    worded = []
    for _, mark in marks:
        if said := _SWING_WORDS.fullmatch(mark.words):
            pair = 0.5 if said["unit"] else 1.0
            worded.append(
                (mark, Swing(pair, pair / 6) if said["feel"] in ("swing", "swung", "shuffle") else Swing())
            )
    return played or worded


def _swing(swing: Element) -> Swing:
    first, second = (max(number(swing.findtext(name), 1), 1) for name in ("first", "second"))
    pair = 0.5 if (swing.findtext("swing-type") or "").strip() == "16th" else 1.0
    return Swing(pair, pair * (first / (first + second) - 0.5))


def pedalling_of(marks: Placed) -> Iterator[tuple[Mark, bool]]:
    """True where the sustain pedal is pressed anew, and False where it is lifted."""
    down = False
    for _, group in groupby(_damper_signs(marks), lambda sign: (round(sign[0], 6), sign[1].times)):
        # One line's end may be written after the start of the next.
        signs = {kind: mark for _, mark, kind in group}
        lift = signs.get("stop") or signs.get("discontinue")
        # A line that resumes after a Ped. sign is the same press.
        resume = signs.get("resume") if lift or not down else None
        press = signs.get("start") or signs.get("change") or resume
        if mark := press or lift:
            down = press is not None
            yield mark, down


def _damper_signs(marks: Placed) -> Iterator[tuple[float, Mark, str]]:
    """Without the lines of the middle pedal, which end as those of the sustain pedal do."""
    sostenuto: set[str] = set()
    for place, mark in marks:
        pedals = list(mark.element.iter("pedal"))
        for pedal in pedals:
            kind, line = pedal.get("type", ""), pedal.get("number", "1")
            # MuseScore 4 says "resume" for a line that begins with Ped. in place of a hook.
            kind = "start" if kind == "resume" and pedal.get("sign") == "yes" else kind
            if kind == "sostenuto":
                sostenuto.add(line)
                continue
            if kind == "start" or line not in sostenuto:
                yield place, mark, kind
            if kind in ("start", "stop") or (kind == "discontinue" and not pedal.get("number")):
                sostenuto.discard(line)
        if not pedals and (damper := mark.sound("damper-pedal")):
            down = damper == "yes" or (damper != "no" and number(damper) >= 50)
            yield place, mark, "start" if down else "stop"
        elif not pedals:
            kinds = [_PEDAL_WORDS.get(words) for words in (mark.words, mark.words.removeprefix("* "))]
            yield from ((place, mark, kind) for kind in kinds if kind)


class Loudness:
    """One part's MIDI velocity at each place."""

    def __init__(self, marks: Placed) -> None:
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

    def _read(self, place: float, mark: Mark, levels: dict[float, float]) -> None:
        names = [
            (sign.text or "").strip() or str(sign.tag) for sign in mark.element.iterfind(".//dynamics/*")
        ]
        for name in names or [mark.words]:
            if accent := _ACCENTS.fullmatch(name):
                self._accents.add(place)
                if accent[2]:
                    levels[place], levels[place + 1e-4] = _LEVELS["mf"], _LEVELS[accent[2][:3]]
                return
            if name in _LEVELS or re.fullmatch("p+|f+", name):
                levels[place] = _LEVELS[name[:3]]
        if (percent := number(mark.sound("dynamics"))) > 0:
            levels[place] = percent * FORTE_VELOCITY / 100


def _hairpins(marks: Placed) -> list[tuple[float, float, int]]:
    """Start, end, and 1 for a crescendo or -1 for a diminuendo. None overlaps the one before."""
    opened: dict[str, tuple[float, int]] = {}
    hairpins: list[tuple[float, float, int]] = []
    for place, mark in marks:
        for wedge in mark.element.iter("wedge"):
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
        unit = _QUARTERS_OF_TYPE.get((metronome.findtext("beat-unit") or "").strip())
        # It is free text, such as "c. 108-120".
        if unit and (count := re.search(r"\d{1,4}(\.\d+)?", metronome.findtext("per-minute") or "")):
            return float(count[0]) * unit * (2 - math.pow(0.5, len(metronome.findall("beat-unit-dot"))))
    return None
