"""The order in which bars are played: repeats, endings, and jumps to the start, a sign or a coda."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from robolab_ros.errors import InputError
from robolab_ros.piano.score.sheet.document import Element, number
from robolab_ros.piano.score.sheet.layout import ScorePart

_MAX_BARS_PLAYED = 100_000
# Sibelius, and text that a user typed, give a jump no <sound>.
_JUMP_WORDS = {
    "dacapo": re.compile(r"\b(d\. ?c\b|da capo)"),
    "dalsegno": re.compile(r"\b(d\. ?s\b|dal segno)"),
    "tocoda": re.compile(r"^(to|al) coda"),
    "fine": re.compile(r"^fine\W*$"),
    "coda": re.compile(r"^coda\W*$"),
}
_SIGNS = ("segno", *_JUMP_WORDS)


@dataclass
class _Bar:
    opens: bool = False
    times: int = 0
    """How often the stretch that this bar closes is played, or 0 if it closes none."""
    repeats_after_jump: bool = False
    endings: set[int] = field(default_factory=set)
    """The passes on which it is played. Empty for all."""
    signs: dict[str, str] = field(default_factory=dict)
    """Each with the name that pairs a jump and its target."""


def playing_order(parts: Sequence[ScorePart]) -> list[int]:
    """Places of bars, from 0. After a jump back, repeats are not taken, and the last ending is."""
    bars = _bars(parts)
    order: list[int] = []
    taken: Counter[int] = Counter()
    jumps_made: set[int] = set()
    at, opening, this_pass = 0, 0, 1
    came_back = False
    while at < len(bars):
        bar = bars[at]
        left_endings = at > 0 and bars[at - 1].endings and not bar.endings
        if (bar.opens or left_endings) and not came_back:
            opening, this_pass = at, 1
        came_back = False
        last_pass = _last_pass(bars, at) if bar.endings else 0
        if bar.endings and (last_pass if jumps_made else this_pass) not in bar.endings:
            at += 1
            continue
        order.append(at)
        if len(order) > _MAX_BARS_PLAYED:
            raise InputError(f"the music is too long: with its repeats it has over {_MAX_BARS_PLAYED:,} bars")
        again = this_pass < max(last_pass, bar.times) if bar.endings else taken[at] + 1 < bar.times
        if bar.times and again and (bar.repeats_after_jump or not jumps_made):
            taken[at] += 1
            at, this_pass, came_back = opening, this_pass + 1, True
        elif jumps_made and "fine" in bar.signs:
            break
        elif (
            jumps_made
            and "tocoda" in bar.signs
            and (coda := _sign(bars, "coda", bar.signs["tocoda"], at + 1))
        ):
            at = opening = coda
            # The coda is heard for the first time, so its own repeats count.
            jumps_made, bar.signs = set(), {}
        elif (target := _jump_back(bars, at)) is not None:
            jumps_made.add(at)
            taken.clear()
            bar.signs = {sign: name for sign, name in bar.signs.items() if sign == "fine"}
            at, opening, this_pass = target, target, 1
        else:
            at += 1
            if bar.times and not bar.endings:
                opening, this_pass = at, 1
    return order


def _jump_back(bars: list[_Bar], at: int) -> int | None:
    if "dalsegno" in bars[at].signs:
        return _sign(bars[: at + 1], "segno", bars[at].signs["dalsegno"], 0)
    return 0 if "dacapo" in bars[at].signs else None


def _sign(bars: list[_Bar], sign: str, name: str, first: int) -> int | None:
    places = [place for place in range(first, len(bars)) if sign in bars[place].signs]
    named = [place for place in places if bars[place].signs[sign] == name]
    return next(iter(named or places), None)


def _last_pass(bars: list[_Bar], at: int) -> int:
    """The highest ending of the run of them that this bar is in. One that repeats implies another."""
    last = 0
    while at < len(bars) and bars[at].endings:
        last = max(last, max(bars[at].endings) + bool(bars[at].times))
        if at + 1 < len(bars) and min(bars[at + 1].endings, default=0) < min(bars[at].endings):
            break
        at += 1
    return last


def _bars(parts: Sequence[ScorePart]) -> list[_Bar]:
    """Editors write these signs in every part, or only in the first."""
    bars = [_Bar() for _ in range(max((len(part.bars) for part in parts), default=0) + 1)]
    for part in parts:
        endings: set[int] = set()
        for place, element in enumerate(part.bars):
            bar, closes_ending = bars[place], False
            for line in element.iterfind("barline"):
                for ending in line.iterfind("ending"):
                    if ending.get("type") == "start":
                        endings = _passes(ending) or {max(bars[place - 1].endings, default=0) + 1}
                    closes_ending |= ending.get("type") != "start"
                for repeat in line.iterfind("repeat"):
                    if repeat.get("direction") == "forward":
                        bars[place + (line.get("location") == "right")].opens = True
                    else:
                        closing = bars[max(0, place - (line.get("location") == "left"))]
                        closing.times = max(1, round(number(repeat.get("times"), 2)))
                        closing.repeats_after_jump = repeat.get("after-jump") == "yes"
            bar.endings = bar.endings or endings
            endings = set() if closes_ending or bar.times else endings
            bar.signs = _signs(element) | bar.signs
    _pair_coda_signs(bars)
    return bars[:-1]


def _passes(ending: Element) -> set[int]:
    return {int(digits) for digits in re.findall(r"\d{1,3}", ending.get("number") or ending.text or "")}


def _signs(bar: Element) -> dict[str, str]:
    signs = {str(symbol.tag): "" for symbol in bar.iter("segno", "coda")}
    for words in bar.iterfind("direction/direction-type/words"):
        text = (words.text or "").strip().lower()
        signs |= {sign: "" for sign, pattern in _JUMP_WORDS.items() if pattern.search(text)}
    for sound in bar.iter("sound"):
        signs |= {sign: name for sign in _SIGNS if (name := sound.get(sign, "no")) != "no"}
    if "tocoda" in signs:
        signs.pop("coda", None)
    return signs


def _pair_coda_signs(bars: list[_Bar]) -> None:
    """Where two coda signs stand with no "To Coda", the first is the place to leave."""
    codas = [bar for bar in bars if "coda" in bar.signs]
    if len(codas) == 2 and not any("tocoda" in bar.signs for bar in bars):
        codas[0].signs["tocoda"] = codas[0].signs.pop("coda")
