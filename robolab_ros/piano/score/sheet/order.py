"""The order in which bars are played: repeats, endings, and jumps to the start, a sign or a coda."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from robolab_ros.errors import InputError
from robolab_ros.piano.score.sheet.document import Element, number
from robolab_ros.piano.score.sheet.layout import CODA, SEGNO, Mark, ScorePart, WrittenBar, numbers_in

_MAX_BARS_PLAYED = 100_000
_JUMPS_BACK = ("dalsegno", "dacapo")
# Sibelius, Dorico and text that a user typed give a jump no <sound>. The first pattern that fits counts.
_LEAD = r"^\W*((last|2nd|second) (time|x)\W*)?"
_SIGN_WORDS = {
    "dacapo": re.compile(r"\b(d\.? ?c\b|da ?capo)"),
    "dalsegno": re.compile(rf"\b(d\.? ?s\b|dal ?segno|d(al|\.) ?{SEGNO})"),
    "tocoda": re.compile(rf"{_LEAD}(go )?(to|al|alla|da|zur) (the |la )?(coda|{CODA})"),
    "fine": re.compile(rf"{_LEAD}(fine\b|(fin|ende?)\W*$)"),
    "coda": re.compile(rf"^\W*coda\W*$|{CODA}"),
    "segno": re.compile(rf"^\W*segno\W*$|{SEGNO}"),
}
# "Tacet on D.S." speaks of a jump, and is none.
_ABOUT_A_JUMP = re.compile(r"\b(on|after|in) (the )?(d\.? ?[cs]\b|da ?capo|dal ?segno)|\bd\.? ?[cs]\W+only")
_WITH_REPEATS = re.compile(r"\b(con|with|take|mit|avec) (r[ei]p|wiederh)")
_PLAY_TIMES = re.compile(r"\W*(?:play )?(?:(\d\d?) ?(?:[x\xd7]|times)|[x\xd7] ?(\d\d?))\W*")


class _Sign(NamedTuple):
    name: str = ""
    """Pairs a jump with its target."""
    times: frozenset[int] = frozenset()
    """The times through its bar on which it is obeyed, if the file says."""


@dataclass
class _Bar:
    opens: bool = False
    times: int = 0
    """How often the stretch that this bar closes is played, or 0 if it closes none."""
    repeats_after_jump: bool = False
    endings: frozenset[int] = frozenset()
    """The passes on which it is played. Empty for all."""
    last_pass: int = 0
    """Of the run of endings that it is in."""
    signs: dict[str, _Sign] = field(default_factory=dict)
    words: str = ""

    @property
    def jumps_back(self) -> bool:
        return any(kind in self.signs for kind in _JUMPS_BACK)


def playing_order(parts: Sequence[ScorePart]) -> list[tuple[int, set[int]]]:
    """Each bar that is played, counted from 0, with which time through it that is. Raises InputError."""
    return _Walk(_bars(parts)).order()


class _Walk:
    """After a jump back, repeats are not taken unless the score asks, and the last ending is."""

    def __init__(self, bars: list[_Bar]) -> None:
        self._bars = bars
        self._places: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        """Of each sign by its name, and under None whatever its name."""
        for place, bar in enumerate(bars):
            for kind, sign in bar.signs.items():
                self._places[kind, sign.name].append(place)
                self._places[kind, None].append(place)
        self._has_jumps = any(bar.jumps_back for bar in bars)
        self._visits: Counter[int] = Counter()
        self._repeats: Counter[int] = Counter()
        self._waiting: dict[int, list[str]] = defaultdict(list)
        self._obeyed: set[tuple[int, str]] = set()
        self._opening, self._pass = 0, 1
        self._jumped_from: int | None = None

    def order(self) -> list[tuple[int, set[int]]]:
        order: list[tuple[int, set[int]]] = []
        at, before = 0, -1
        for _ in range(_MAX_BARS_PLAYED):
            if at >= len(self._bars):
                return order
            bar = self._bars[at]
            if at > before >= 0 and (bar.opens or (self._bars[at - 1].endings and not bar.endings)):
                self._opening, self._pass = at, 1
            before = at
            if bar.endings and (self._pass if self._may_repeat(bar) else bar.last_pass) not in bar.endings:
                at += 1
                continue
            self._visits[at] += 1
            # A second ending is heard for the first time, on the second time through.
            times = {self._visits[at], self._visits[self._opening if bar.endings else at]}
            order.append((at, times))
            at = self._following(at, times)
        raise InputError(f"the music is too long: with its repeats it has over {_MAX_BARS_PLAYED:,} bars")

    def _may_repeat(self, bar: _Bar) -> bool:
        if self._jumped_from is None or bar.repeats_after_jump:
            return True
        return bool(_WITH_REPEATS.search(self._bars[self._jumped_from].words))

    def _following(self, at: int, times: set[int]) -> int:
        bar = self._bars[at]
        timed = [kind for kind, sign in bar.signs.items() if sign.times & times]
        if (target := self._obey(at, [kind for kind in timed if kind not in _JUMPS_BACK])) is not None:
            return target
        # A jump back waits until its bar's own repeat has been played.
        self._waiting[at] += timed
        more = (
            self._pass < max(bar.last_pass, bar.times) if bar.endings else self._repeats[at] + 1 < bar.times
        )
        if bar.times and more and self._may_repeat(bar):
            self._repeats[at] += 1
            self._pass += 1
            return self._opening
        if (target := self._obey(at, self._waiting.pop(at) + self._due(at))) is not None:
            return target
        if bar.times and not bar.endings:
            self._opening, self._pass = at + 1, 1
        return at + 1

    def _due(self, at: int) -> list[str]:
        """The signs of this bar that have no times of their own, and whose time has come."""
        kinds = list(_JUMPS_BACK)
        if self._jumped_from is not None:
            words = self._bars[self._jumped_from].words
            to_fine, to_coda = "fine" in words, "coda" in words or CODA in words
            if to_coda and not self._places["tocoda", None] and "fine" in self._bars[at].signs:
                # "D.C. e poi la Coda": the coda follows the Fine.
                return ["tocoda"] * (at < self._jumped_from)
            kinds = ["tocoda"] * (to_coda or not to_fine) + ["fine"] * (to_fine or not to_coda) + kinds
        elif not self._has_jumps and self._visits[at] == 2:
            kinds = ["tocoda"]
        signs = self._bars[at].signs
        return [
            one for one in kinds if one in signs and not signs[one].times and (at, one) not in self._obeyed
        ]

    def _obey(self, at: int, kinds: list[str]) -> int | None:
        """The bar that the first of these signs leads to, if any does."""
        for kind in kinds:
            name = self._bars[at].signs.get(kind, _Sign()).name
            if kind == "fine":
                return len(self._bars)
            if kind == "tocoda" and (target := self._coda(at, name)):
                # The coda is heard for the first time, so its own repeats count.
                self._jumped_from = None
            elif kind == "dacapo" or (kind == "dalsegno" and self._segnos(at, name)):
                target = 0 if kind == "dacapo" else self._segnos(at, name)[0]
                self._jumped_from = at
                self._repeats.clear()
            else:
                continue
            self._obeyed.add((at, kind))
            self._opening, self._pass = target, 1
            return target
        return None

    def _segnos(self, at: int, name: str) -> list[int]:
        return [
            places[0] for one in (name, None) if (places := self._places["segno", one]) and places[0] <= at
        ]

    def _coda(self, at: int, name: str) -> int:
        """One that has no sign follows the jump. 0 if there is none."""
        after = max(at, self._jumped_from or 0)
        for places, since in (
            (self._places["coda", name] if name else [], at),
            (self._places["coda", None], after),
        ):
            if (found := bisect_right(places, since)) < len(places):
                return places[found]
        return after + 1 if after > at else 0


def _bars(parts: Sequence[ScorePart]) -> list[_Bar]:
    """Editors write these signs in every part, or only in the first."""
    bars = [_Bar() for _ in range(max((len(part.bars) for part in parts), default=0) + 1)]
    for part in parts:
        endings: frozenset[int] = frozenset()
        for place, written in enumerate(part.bars):
            bar, closes_ending = bars[place], False
            _read_marks(written, bar, bars[place + 1])
            for ending in written.element.iterfind("barline/ending"):
                if ending.get("type") == "start":
                    following = frozenset({max(bars[place - 1].endings, default=0) + 1})
                    endings = numbers_in(ending.get("number")) or numbers_in(ending.text) or following
                closes_ending |= ending.get("type") != "start"
            for line in written.element.iterfind("barline"):
                _read_barline(line, bars, place)
            bar.endings = bar.endings or endings
            endings = frozenset() if closes_ending or bar.times else endings
    _link_endings(bars)
    _find_the_way_to_the_coda(bars)
    return bars[:-1]


def _read_marks(written: WrittenBar, bar: _Bar, following: _Bar) -> None:
    for mark in written.marks:
        if mark.sound("forward-repeat") == "yes":
            (following if 0 < written.length <= mark.start else bar).opens = True
        bar.words = f"{bar.words} {mark.words}"[-1000:]
        for kind, sign in _signs(mark).items():
            bar.signs[kind] = max(bar.signs.get(kind, sign), sign)
    # "D.S." and "al Coda" may be two texts.
    if bar.jumps_back and bar.signs.get("tocoda") == _Sign():
        del bar.signs["tocoda"]
    if "tocoda" in bar.signs and bar.signs.get("coda") == _Sign():
        del bar.signs["coda"]


def _signs(mark: Mark) -> dict[str, _Sign]:
    played = {kind: name for kind in _SIGN_WORDS if (name := mark.sound(kind)) not in ("", "no")}
    if played:
        return {kind: _Sign(name, mark.times) for kind, name in played.items()}
    words = _ABOUT_A_JUMP.sub("", mark.words)
    return next(({kind: _Sign()} for kind, pattern in _SIGN_WORDS.items() if pattern.search(words)), {})


def _read_barline(line: Element, bars: list[_Bar], place: int) -> None:
    side = line.get("location", "right")
    for kind in ("segno", "coda"):
        if line.get(kind) or line.find(kind) is not None:
            # A segno stands before the music that it marks, and a first coda sign after it.
            signed = bars[place + (kind == "segno" and side == "right")]
            signed.signs.setdefault(kind, _Sign(line.get(kind, "")))
    for repeat in line.iterfind("repeat"):
        if repeat.get("direction") == "forward":
            bars[place + (line.get("location") == "right")].opens = True
            continue
        closing = bars[max(0, place - (side == "left"))]
        said = _PLAY_TIMES.fullmatch(closing.words.strip())
        closing.times = max(1, round(number(repeat.get("times"), int(said[1] or said[2]) if said else 2)))
        closing.repeats_after_jump = repeat.get("after-jump") == "yes"


def _link_endings(bars: list[_Bar]) -> None:
    """Each bar of a run of endings learns how the run ends. An ending that repeats implies another."""
    for following, bar in pairwise(reversed(bars)):
        if bar.endings:
            bar.last_pass = max(bar.endings) + bool(bar.times)
            if min(following.endings, default=0) >= min(bar.endings):
                bar.last_pass = max(bar.last_pass, following.last_pass)
                bar.repeats_after_jump |= following.repeats_after_jump


def _find_the_way_to_the_coda(bars: list[_Bar]) -> None:
    """With no "To Coda", the place to leave is the first of two coda signs, or one before a jump."""
    codas = [place for place, bar in enumerate(bars) if "coda" in bar.signs]
    if codas and not any("tocoda" in bar.signs for bar in bars):
        signs = bars[codas[0]].signs
        if len(codas) == 2 or any(bar.jumps_back for bar in bars[codas[0] + 1 :]):
            signs["tocoda"] = _Sign(times=signs.pop("coda").times)
