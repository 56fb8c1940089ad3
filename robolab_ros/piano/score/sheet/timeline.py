"""A score with its repeats written out: where each bar is played, and which marks are in force there."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from robolab_ros.errors import InputError
from robolab_ros.piano.score.formats import MAX_EVENTS, MAX_NOTES
from robolab_ros.piano.score.sheet.document import number
from robolab_ros.piano.score.sheet.layout import Mark, ScorePart, counts_on
from robolab_ros.piano.score.sheet.marks import Placed, Swing, swings_of
from robolab_ros.piano.score.sheet.order import playing_order

_Value = TypeVar("_Value")
_NEAR = 1e-6
_MAX_ELEMENTS_PLAYED = 5_000_000


class PlayedBar(NamedTuple):
    number: int
    """On the page, from 0."""
    times: set[int]
    """Which time through it this is."""
    start: float
    length: float


class Timeline:
    """Places are in quarter notes. Raises InputError."""

    def __init__(self, parts: Sequence[ScorePart]) -> None:
        lengths, metres = _lengths_and_metres(parts)
        self._page_starts = list(accumulate(lengths, initial=0.0))
        self.bars: list[PlayedBar] = []
        self.end = 0.0
        for at, times in playing_order(parts):
            self.bars.append(PlayedBar(at, times, self.end, lengths[at]))
            self.end += lengths[at]
        self._check_size(parts)
        # A pickup, or half of a bar that a repeat sign divides, may begin off the beat.
        self._downbeats = [bar.start for bar in self.bars if abs(bar.length - metres[bar.number]) < _NEAR]
        self._beat = Beat(self.in_force(swings_of(self.on_page(parts)), Swing()), self._downbeats)

    def beat_of(self, parts: Sequence[ScorePart]) -> "Beat":
        """With their own swing, or else the score's, which editors write in the first part only."""
        own = swings_of(self.on_page(parts))
        return Beat(self.in_force(own, Swing()), self._downbeats) if own else self._beat

    def bars_of(self, part: ScorePart) -> list[PlayedBar]:
        return [bar for bar in self.bars if bar.number < len(part.bars)]

    def on_page(self, parts: Sequence[ScorePart]) -> Placed:
        marks = (mark for part in parts for bar in part.bars for mark in bar.marks)
        return _in_order((self._page_starts[mark.bar] + mark.start, mark) for mark in marks)

    def as_played(self, part: ScorePart) -> Placed:
        return _in_order(
            (bar.start + mark.start, mark)
            for bar in self.bars_of(part)
            for mark in part.bars[bar.number].marks
            if counts_on(mark.times, bar.times)
        )

    def in_force(self, values: Iterable[tuple[Mark, _Value]], at_first: _Value) -> dict[float, _Value]:
        """From each place on. A jump finds what is in force on the page, unless this time has its own."""
        of_bar: dict[int, list[tuple[Mark, _Value]]] = defaultdict(list)
        for mark, value in values:
            of_bar[mark.bar].append((mark, value))
        left_by = {at: value for at, own in sorted(of_bar.items()) for mark, value in own if not mark.times}
        marked, changes = list(left_by), {}
        before, own_times = -2, frozenset[int]()
        for bar in self.bars:
            if bar.number != before + 1 and not own_times & bar.times:
                earlier = bisect_left(marked, bar.number)
                changes[round(bar.start, 9)] = left_by[marked[earlier - 1]] if earlier else at_first
            for mark, value in of_bar.get(before := bar.number, ()):
                if counts_on(mark.times, bar.times):
                    changes[round(max(0.0, bar.start + mark.start), 9)], own_times = value, mark.times
        return changes

    def _check_size(self, parts: Sequence[ScorePart]) -> None:
        notes = events = elements = 0
        for part in parts:
            for bar in (part.bars[played.number] for played in self.bars_of(part)):
                notes += len(bar.notes)
                events += len(bar.notes) + len(bar.marks)
                elements += bar.elements
            events += len(self.bars)
            for what, count, most in (
                ("notes", notes, MAX_NOTES),
                ("events", events, MAX_EVENTS),
                ("XML elements", elements, _MAX_ELEMENTS_PLAYED),
            ):
                if count > most:
                    raise InputError(
                        f"the file is too large: with its repeats it has more than {most:,} {what}"
                    )


class Beat:
    """Where swing moves a place to."""

    def __init__(self, swings: dict[float, Swing], downbeats: list[float]) -> None:
        self.is_swung = any(swing.delay for swing in swings.values())
        self._swings, self._places, self._downbeats = swings, sorted(swings), downbeats or [0.0]

    def pair(self, place: float) -> float:
        """Where the pair of notes begins that this place is in."""
        downbeat = self._downbeats[max(0, bisect_right(self._downbeats, place + _NEAR) - 1)]
        length = self._swing(place).pair
        return round(downbeat + length * math.floor((place - downbeat + _NEAR) / length), 6)

    def divided(self, place: float) -> float | None:
        """As `pair`, but only for a place that is on neither of the two notes."""
        on_first = abs(place - self.pair(place)) < 2 * _NEAR
        return None if on_first or self._on_second(place) else self.pair(place)

    def swung(self, place: float) -> float:
        return place + self._swing(place).delay if self._on_second(place) else place

    def _on_second(self, place: float) -> bool:
        return abs(place - self.pair(place) - self._swing(place).pair / 2) < 2 * _NEAR

    def _swing(self, place: float) -> Swing:
        since = bisect_right(self._places, place + _NEAR)
        return self._swings[self._places[since - 1]] if since else Swing()


def _in_order(marks: Iterable[tuple[float, Mark]]) -> Placed:
    return sorted(((max(0.0, round(place, 9)), mark) for place, mark in marks), key=lambda placed: placed[0])


def _lengths_and_metres(parts: Sequence[ScorePart]) -> tuple[list[float], list[float]]:
    """A bar is as long as its fullest part, as in a pickup or a cadenza. An empty bar is a full one."""
    lengths = [0.0] * max((len(part.bars) for part in parts), default=0)
    for part in parts:
        for at, bar in enumerate(part.bars):
            lengths[at] = max(lengths[at], bar.length)
    metres, metre = [], 4.0
    for at, bar in enumerate(next((part.bars for part in parts if len(part.bars) == len(lengths)), [])):
        if (time := bar.element.find("attributes/time[beats]")) is not None:
            beats = sum(map(number, (time.findtext("beats") or "").split("+")))
            metre = 4 * beats / max(1, number(time.findtext("beat-type"), 4))
        metres.append(metre)
        lengths[at] = lengths[at] or metre * (bar.element.find("note") is None)
    return lengths, metres
