"""Finds the figures that one hand has played before, so that it can finger them alike."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.compiled import compiled

MATCHES = ("long", "long_moved", "short", "short_moved", "scale")
"""The kinds of repeat. A figure is on the same keys in some octave, or is moved to others. A scale repeats
itself in each octave."""

_WINDOWS = ((14, "long"), (8, "long"), (5, "short"))
_REST_S = 2.0
_HASH_BASE = 6364136223846793005


def repeats(pitches: Ints, across: Ints, black: Bools, onsets_s: Floats) -> tuple[Ints, Ints, Ints]:
    """Notes, the earlier note that each repeats, and the kind of repeat.

    `across` is each key's place along the keyboard. A moved figure has the same steps, colours of key and
    rhythm, and turns somewhere: every stretch of a scale is a moved copy of the one before.
    """
    earlier, kind = np.full((2, len(pitches)), -1)
    steps, waits_s = np.diff(across), np.minimum(np.diff(onsets_s), _REST_S)
    together = waits_s == 0
    for length, name in _WINDOWS:
        if len(pitches) <= length:
            continue
        shape = _codes(4 * steps + 2 * together + black[1:], length - 1) + black[: 1 - length]
        ways = sliding_window_view(np.sign(steps) * ~together, length - 1)
        turns = ((ways > 0).any(axis=1) & (ways < 0).any(axis=1)) | (ways == 0).any(axis=1)
        pace = np.round(np.log2(sliding_window_view(waits_s, length - 1).sum(axis=1) + 0.01)).astype(np.int64)
        same = shape + 2 * (pitches[: 1 - length] % 12)
        by_step = sliding_window_view(np.abs(np.diff(pitches)) <= 2, length - 1).all(axis=1) & ~turns
        exact, moved = _last_like(same), np.where(turns, _last_like(shape + 2 * pace), -1)
        # The middle of a window says most about a note.
        offsets = np.argsort(np.abs(2 * np.arange(length) - length), kind="stable")
        for match, source in ((name, exact), (f"{name}_moved", moved)):
            kinds = np.where(by_step, MATCHES.index("scale"), MATCHES.index(match))
            _mark(source, kinds, offsets, earlier, kind)
    notes = np.flatnonzero(kind >= 0)
    return notes, earlier[notes], kind[notes]


@compiled
def _mark(source: Ints, kinds: Ints, offsets: Ints, earlier: Ints, kind: Ints) -> None:
    """For each window that repeats the one at `source`, marks those of its notes that have no `kind` yet."""
    for offset in offsets:
        for window in range(len(source)):
            if source[window] >= 0 and kind[window + offset] < 0:
                earlier[window + offset], kind[window + offset] = source[window] + offset, kinds[window]


def _codes(symbols: Ints, length: int) -> Ints:
    """A hash of each window of this length."""
    codes: Ints = sliding_window_view(symbols, length) @ np.cumprod(np.full(length, _HASH_BASE))
    return codes


def _last_like(codes: Ints) -> Ints:
    """For each code, where it last stood before; or -1."""
    order, before = np.argsort(codes, kind="stable"), np.full(len(codes), -1)
    before[order[1:]] = np.where(codes[order[1:]] == codes[order[:-1]], order[:-1], -1)
    return before
