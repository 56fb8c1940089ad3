"""A readable rhythm for notes that were timed in seconds: bars, a grid for each beat, voices and note values.

Lengths are whole steps, 24 to a quarter note, so that a 32nd note is 3 and a triplet 16th is 4.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

STEPS = 24
VOICES = 2
"""On a staff."""
VALUES = {
    96: ("whole", 0),
    72: ("half", 1),
    48: ("half", 0),
    36: ("quarter", 1),
    24: ("quarter", 0),
    18: ("eighth", 1),
    12: ("eighth", 0),
    9: ("16th", 1),
    6: ("16th", 0),
    3: ("32nd", 0),
}
"""The type and the dots of each length, longest first."""

_GRIDS = (24, 12, 6, 8, 3, 4)
"""From the plainest."""
_OFF_GRID = 0.9
_FINEST = 3


@dataclass(frozen=True)
class Bar:
    start: int
    beats: int
    unit: int

    @property
    def end(self) -> int:
        return self.start + self.beats * 4 * STEPS // self.unit


@dataclass
class Chord:
    start: int
    end: int
    notes: list[int]


def bars_until(end: float, metres: Sequence[tuple[float, int, int]]) -> list[Bar]:
    """Each metre, given with the step at which it begins, takes effect at the next bar line."""
    bars: list[Bar] = []
    coming, metre = list(reversed(metres)), (4, 4)
    while not bars or bars[-1].end < end:
        start = bars[-1].end if bars else 0
        while coming and coming[-1][0] < start + _FINEST / 2:
            _, beats, unit = coming.pop()
            metre = (beats, unit) if unit <= 32 else metre
        bars.append(Bar(start, *metre))
    return bars


class Grid:
    """For one staff: each beat is divided as plainly as its onsets allow, in twos or in threes."""

    def __init__(self, bars: Sequence[Bar], onsets: Sequence[float]) -> None:
        self._edges = [
            at for bar in bars for at in range(bar.start, bar.end, min(STEPS, 4 * STEPS // bar.unit))
        ]
        self._edges.append(bars[-1].end)
        within: dict[int, list[float]] = defaultdict(list)
        for onset in onsets:
            within[self._beat(onset)].append(onset - self._edges[self._beat(onset)])
        self._steps = {beat: _step(own, self._length(beat)) for beat, own in within.items()}

    def nearest(self, at: float) -> int:
        start, step = self._cell(at)
        return start + step * round((at - start) / step)

    def after(self, at: int) -> int:
        return at + self._cell(at)[1]

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
        """A stretch of one bar as note values: each one's start and length, and if it is a triplet's."""
        while start < end:
            beat = last = self._beat(start)
            triplet = self._in_threes(beat)
            if start == self._edges[beat] and end >= self._edges[beat + 1]:
                triplet = False
                while self._edges[last + 1] < end and not (
                    self._in_threes(last + 1) and end < self._edges[last + 2]
                ):
                    last += 1
            room, scale = min(end, self._edges[last + 1]) - start, 1.5 if triplet else 1
            length = next(
                round(value / scale)
                for value in VALUES
                if value <= room * scale and self._is_stop(start + value / scale)
            )
            yield start, length, triplet
            start += length

    def is_edge(self, at: int) -> bool:
        return self._edges[bisect_left(self._edges, at)] == at

    def _is_stop(self, at: float) -> bool:
        beat = self._beat(at)
        return (at - self._edges[beat]) % (4 if self._in_threes(beat) else _FINEST) == 0

    def _beat(self, at: float) -> int:
        return min(max(bisect_right(self._edges, at) - 1, 0), len(self._edges) - 2)

    def _length(self, beat: int) -> int:
        return self._edges[beat + 1] - self._edges[beat]

    def _in_threes(self, beat: int) -> bool:
        return self._steps.get(beat, _FINEST) % _FINEST != 0

    def _cell(self, at: float) -> tuple[int, int]:
        beat = self._beat(at)
        return self._edges[beat], self._steps.get(beat) or self._length(beat)


def _step(onsets: list[float], beat: int) -> int:
    grids = [step for step in _GRIDS if beat % step == 0]
    misses = {step: max(abs(at - step * round(at / step)) for at in onsets) for step in grids}
    # Where nothing fits, as in a performance with no steady beat, triplets would only be harder to read.
    return next((step for step in grids if misses[step] <= _OFF_GRID), _FINEST)


def voices_of(grid: Grid, notes: dict[int, tuple[float, float, int]]) -> list[list[Chord]]:
    """One staff's notes, each given by its number as start, end and pitch, in order of start."""
    starts: dict[int, int] = {}
    last_of_pitch: dict[int, int] = {}
    for note, (start, _, pitch) in notes.items():
        soonest = grid.after(last_of_pitch[pitch]) if pitch in last_of_pitch else 0
        starts[note] = last_of_pitch[pitch] = max(grid.nearest(start), soonest)
    onsets = sorted(set(starts.values()))
    ends = {note: _written_end(grid, onsets, starts[note], notes[note][1]) for note in notes}
    voices: list[list[Chord]] = [[] for _ in range(VOICES)]
    ordered = sorted(notes, key=lambda note: (starts[note], ends[note]))
    for (start, end), group in groupby(ordered, lambda note: (starts[note], ends[note])):
        busy_until = [voice[-1].end if voice else 0 for voice in voices]
        free = [voice for voice, until in zip(voices, busy_until, strict=True) if until <= start]
        together = [voice for voice in voices if voice and voice[-1].start == start]
        if not free and together:
            together[-1][-1].notes += group
            continue
        voice = free[0] if free else voices[busy_until.index(min(busy_until))]
        if voice:
            voice[-1].end = min(voice[-1].end, start)
        voice.append(Chord(start, end, list(group)))
    return voices


def _written_end(grid: Grid, onsets: list[int], start: int, end: float) -> int:
    """A player lets go a little before the next note, or a little after it, and a score shows neither."""
    later = bisect_left(onsets, end)
    near = [at for at in onsets[max(0, later - 1) : later + 1] if at > start]
    closest = min(near, key=lambda at: abs(at - end), default=None)
    if closest is not None and abs(closest - end) <= min(STEPS / 2, 0.55 * (closest - start)):
        return closest
    return max(grid.nearest(end), grid.after(start))
