"""Fingering as a score holds it: read from its notes, and written into them.

A digit is the standard's <fingering>. What one digit cannot say goes beside it, as text in <other-technical>:
"left hand" for a note that is not in its staff's hand, and "time 2: right hand, finger 3" for a repeat
that is played another way.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree

from robolab_ros.piano.score.notes import Hand
from robolab_ros.piano.score.sheet.document import Element, add

_REMARK = re.compile(r"(?:time (\d{1,4}): )?(left|right) hand(?:, finger ([1-5]))?")
_AFTER_NOTATIONS = ("lyric", "play", "listen")


class Fingering(NamedTuple):
    hand: Hand | None
    finger: int | None


def chord_fingers(chord: Sequence[tuple[Element, int]], hand: Hand | None) -> list[int | None]:
    """The written finger of each note of a chord on one staff, given with its pitch."""
    written = [_digits(element) for element, _ in chord]
    stacked = [digit for digits in written for digit in digits]
    if len(stacked) != len(chord) or all(written):
        return [digits[0] if digits else None for digits in written]
    # Editors often hang a chord's whole column of digits on one of its notes.
    upwards = sorted(range(len(chord)), key=lambda place: chord[place][1])
    fingers = dict(zip(upwards, sorted(stacked, reverse=hand == "left"), strict=True))
    return [fingers[place] for place in range(len(chord))]


def remarked(note: Element, time: int, written: Fingering) -> Fingering:
    """How a note is played the `time`th time, from 1."""
    for remark in note.iterfind("notations/technical/other-technical"):
        if (found := _REMARK.fullmatch(remark.text or "")) and int(found[1] or time) == time:
            hand: Hand = "left" if found[2] == "left" else "right"
            written = Fingering(hand, int(found[3]) if found[3] else written.finger)
    return written


def write_fingering(note: Element, staff_hand: Hand | None, times: Sequence[Fingering]) -> None:
    """Give a note the way in which it is played each time. A digit that is right already is left as it is."""
    for remark in note.findall("notations/technical/other-technical"):
        if _REMARK.fullmatch(remark.text or ""):
            _remove(remark)
    if (first := next((one for one in times if one.finger), None)) is None:
        return
    if _digits(note) != [first.finger]:
        old = note.findall("notations/technical/fingering")
        for other in old[1:]:
            _remove(other)
        side = "below" if first.hand == "left" else "above"
        digit = old[0] if old else add(_technical(note), "fingering", placement=side)
        digit.text = str(first.finger)
        for name in ("alternate", "substitution"):
            digit.attrib.pop(name, "")
    if first.hand != staff_hand:
        add(_technical(note), "other-technical", f"{first.hand} hand")
    for time, one in enumerate(times, start=1):
        if one.finger and one != first:
            add(_technical(note), "other-technical", f"time {time}: {one.hand} hand, finger {one.finger}")


def _digits(note: Element) -> list[int]:
    """One for each line of its fingerings. Of a change of finger, such as 4-5, it is the first."""
    lines = [
        line
        for mark in note.iterfind("notations/technical/fingering")
        if "yes" not in (mark.get("alternate"), mark.get("substitution"))
        for line in unicodedata.normalize("NFKC", mark.text or "").splitlines()
    ]
    return [int(found[1]) for line in lines if (found := re.match(r"\W*([1-5])", line))]


def _technical(note: Element) -> Element:
    if (technical := note.find("notations/technical")) is not None:
        return technical
    if (notations := note.find("notations")) is None or notations.get("print-object") == "no":
        later = next(note.iterchildren(*_AFTER_NOTATIONS), None)
        note.insert(
            len(note) if later is None else note.index(later), notations := etree.Element("notations")
        )
    return add(notations, "technical")


def _remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
