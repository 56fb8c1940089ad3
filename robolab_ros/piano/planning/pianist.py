"""What a pianist finds awkward, as costs on one hand's notes and on pairs of them.

The rules and the spans follow Parncutt, Sloboda, Clarke, Raekallio and Desain (1997), with distances
measured on the keyboard as Jacobs (2001) proposed. Each rule's weight is in `weights.py`. Everything is
stated for the right hand: `outward` is towards the little finger, so the left is its mirror image.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.piano.planning import weights
from robolab_ros.piano.planning.costs import Records, links
from robolab_ros.piano.planning.demands import chords_of
from robolab_ros.piano.planning.figures import MATCHES, repeats

RELATIONS = ("together", "held", "quick", "legato", "detached", "chords", "through", "turn", "further")
"""How a note stands to an earlier one. They sound `together`, or the earlier is still `held`. It comes next:
`quick`, `legato`, `detached` or in `chords`. It comes next but one, `through` a note between them or after a
`turn`. Or it is one `further` on."""

# Parncutt's spans in semitones, from the lower-numbered finger to the higher: the least that is relaxed,
# and the most that is relaxed, comfortable and practical.
_SPANS = {
    (1, 2): (1, 5, 8, 10),
    (1, 3): (3, 7, 10, 12),
    (1, 4): (5, 9, 12, 14),
    (1, 5): (7, 10, 13, 15),
    (2, 3): (1, 2, 3, 5),
    (2, 4): (3, 4, 5, 7),
    (2, 5): (5, 6, 8, 10),
    (3, 4): (1, 2, 2, 4),
    (3, 5): (3, 4, 5, 7),
    (4, 5): (1, 2, 3, 5),
}
# Each key's place in its octave, in halves of a white key.
_ACROSS = np.array([0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12])
_SEMITONES_PER_PLACE = 12 / 14
_FARTHEST = 24
_PLACES = 2 * _FARTHEST + 1
_ROWS_PER_RELATION = 4 * _PLACES
SAME_FINGER_ROW = len(RELATIONS) * _ROWS_PER_RELATION
"""The row of `pair_costs` that is 0 for the same finger and 1 for another."""

_TOGETHER_S = 0.03
_QUICK_S = 0.16
_REST_S = 0.1
_APART_S = 1.5
_LOOK_BACK = 9
_NEIGHBOURS = 3


@dataclass(frozen=True)
class HandPart:
    """One hand's notes, as the rules see them."""

    traits: Floats
    """`[note, trait]`, in the order of `weights.NOTES`."""
    pairs: Records
    figures: Records
    """With weights of 1. Their kinds are in `matches`."""
    matches: Ints


def part_costs(part: HandPart) -> tuple[Floats, Records]:
    """Each note's own cost for each finger, and the links between the notes."""
    figures = part.figures.copy()
    figures["weight"] = np.array([weights.FIGURES[name] for name in MATCHES])[part.matches]
    return part.traits @ np.array(list(weights.NOTES.values())), np.concatenate([part.pairs, figures])


@cache
def pair_costs() -> Floats:
    """`[row, earlier finger, finger]`, with a row for each relation, pair of key colours and distance."""
    rules = pair_rules()
    table = sum(np.multiply.outer(weights.PAIRS[name], rule) for name, rule in rules.items())
    return np.concatenate([np.reshape(table, (-1, 5, 5)), [1 - np.eye(5)]])


def pair_rules() -> dict[str, Floats]:
    """Each rule broken, as `[earlier key is black, this one is, distance, earlier finger, finger]`."""
    was_black, is_black, places, then, now = np.meshgrid(
        (False, True),
        (False, True),
        np.arange(-_FARTHEST, _FARTHEST + 1),
        range(1, 6),
        range(1, 6),
        indexing="ij",
    )
    low, high = np.minimum(then, now), np.maximum(then, now)
    span = places * _SEMITONES_PER_PLACE * np.where(now >= then, 1, -1)
    spans = np.zeros((6, 6, 4))
    spans[tuple(np.array(list(_SPANS)).T)] = list(_SPANS.values())
    least, relaxed, comfortable, practical = np.moveaxis(spans[low, high], -1, 0)
    low_black, high_black = np.where(then < now, (was_black, is_black), (is_black, was_black))
    same, moved, thumb = then == now, places != 0, (low == 1) & (high > 1)
    open_hand, crossed = ~same & (span > 0), ~same & (span < 0)
    passing, leap = thumb & crossed, np.minimum(np.abs(span), 12)
    rules = {
        "wide with thumb": open_hand * thumb * np.clip(span - relaxed, 0, 8),
        "wide": open_hand * ~thumb * np.clip(span - relaxed, 0, 8),
        "stretch": open_hand * np.clip(span - comfortable, 0, 4),
        "out of reach": open_hand * (span > practical),
        "narrow with thumb": open_hand * thumb * np.maximum(least - span, 0),
        "narrow": open_hand * ~thumb * np.maximum(least - span, 0),
        "step skips a finger": open_hand & ~thumb & (high - low > 1) & (np.abs(places) <= 2),
        "step skips the index": open_hand & thumb & (high > 2) & (np.abs(places) <= 2),
        "off five-finger position": ~same * np.minimum(np.abs(span - 12 / 7 * (high - low)), 6),
        "thumb passes 2": passing & (high == 2),
        "thumb passes 3": passing & (high == 3),
        "thumb passes 4": passing & (high == 4),
        "thumb passes 5": passing & (high == 5),
        "thumb goes under": passing & (now == 1),
        "width of pass": passing * leap,
        "pass on a level": passing & (low_black == high_black),
        "pass with thumb on black": passing & low_black & ~high_black,
        "fingers cross": crossed & ~thumb,
        "width of cross": crossed * ~thumb * leap,
        "one finger, two keys": same & moved,
        "width of hop": same * leap,
        "middle finger hops": same & moved & (low > 1) & (low < 5),
        "two fingers, one key": ~same & ~moved,
        "change outwards": ~moved & (now > then),
        "change skips a finger": ~moved * np.maximum(high - low - 1, 0),
        "1 with 2": open_hand & (low == 1) & (high == 2),
        "2 with 3": open_hand & (low == 2) & (high == 3),
        "3 with 4": open_hand & (low == 3) & (high == 4),
        "4 with 5": open_hand & (low == 4),
        "4 on black, 3 on white": (low == 3) & (high == 4) & high_black & ~low_black,
        "short finger on black, long on white": ~same
        & ((thumb & low_black & ~high_black) | ((high == 5) & ~thumb & high_black & ~low_black)),
    }
    return {name: rule.astype(np.float64) for name, rule in rules.items()}


def part_of(pitches: Ints, onsets_s: Floats, ends_s: Floats, side: str) -> HandPart:
    """For one hand's notes, of which there is at least one, in the order in which they are fingered."""
    across = 14 * (pitches // 12) + _ACROSS[pitches % 12]
    outward, black = across if side == "right" else -across, across % 2 == 1
    chord = chords_of(onsets_s, _TOGETHER_S)
    firsts = np.flatnonzero(np.diff(chord, prepend=-1))
    outermost, innermost = np.maximum.reduceat(outward, firsts), np.minimum.reduceat(outward, firsts)
    line = _Line(outward, black, onsets_s[firsts], ends_s, chord, outermost, innermost)
    by_pitch = np.lexsort((pitches, chord))
    note, earlier, match = repeats(
        pitches[by_pitch], across[by_pitch], black[by_pitch], onsets_s[firsts][chord][by_pitch]
    )
    note, earlier = np.sort([by_pitch[note], by_pitch[earlier]], axis=0)[::-1]
    return HandPart(_traits(line), _pairs(line), links(note, earlier, SAME_FINGER_ROW, 1.0), match)


@dataclass(frozen=True)
class _Line:
    """`onsets_s`, `outermost` and `innermost` are for each chord, where a lone note is a chord too."""

    outward: Ints
    black: Bools
    onsets_s: Floats
    ends_s: Floats
    chord: Ints
    outermost: Ints
    innermost: Ints


def _pairs(line: _Line) -> Records:
    outward, chord = line.outward, line.chord
    note = np.arange(len(chord)).repeat(_LOOK_BACK)
    earlier = note - np.tile(np.arange(1, _LOOK_BACK + 1), len(chord))
    note, earlier = note[earlier >= 0], earlier[earlier >= 0]
    now, then = chord[note], chord[earlier]
    back, wait_s = now - then, line.onsets_s[now] - line.onsets_s[then]
    rest_s = line.onsets_s[now] - line.ends_s[earlier]
    # Chords follow one another voice by voice: outermost to outermost, and innermost to innermost.
    outer, inner = outward == line.outermost[chord], outward == line.innermost[chord]
    voices = 0.5 * (outer[note] & outer[earlier]) + 0.5 * (inner[note] & inner[earlier])
    single = voices == 1
    between = line.outermost[now - 1]
    conditions = {
        "together": back == 0,
        "held": rest_s < -np.maximum(_TOGETHER_S, 0.5 * (line.onsets_s[now] - line.onsets_s[now - 1])),
        "detached": (back == 1) & (rest_s > np.maximum(_REST_S, 0.4 * wait_s)),
        "chords": (back == 1) & ~single,
        "quick": (back == 1) & (wait_s < _QUICK_S),
        "legato": back == 1,
        "through": (back == 2) & ((between - outward[earlier]) * (outward[note] - between) > 0),
        "turn": back == 2,
        "further": back == 3,
    }
    relation = np.select(list(conditions.values()), [RELATIONS.index(name) for name in conditions], -1)
    weight = np.where(
        relation <= RELATIONS.index("held"), 1.0, voices / (1 + np.maximum(rest_s, 0) / _APART_S)
    )
    weight[(relation == RELATIONS.index("held")) & (back > 1)] = 0.5
    places = np.clip(outward[note] - outward[earlier], -_FARTHEST, _FARTHEST) + _FARTHEST
    row = relation * _ROWS_PER_RELATION + (2 * line.black[earlier] + line.black[note]) * _PLACES + places
    kept = (relation >= 0) & (weight > 0)
    return links(note[kept], earlier[kept], row[kept], weight[kept])


def _traits(line: _Line) -> Floats:
    outward, chord = line.outward, line.chord
    outer, inner = outward == line.outermost[chord], outward == line.innermost[chord]
    highs, lows = (
        sliding_window_view(np.pad(ends, _NEIGHBOURS, mode="edge"), 2 * _NEIGHBOURS + 1)[chord]
        for ends in (line.outermost, line.innermost)
    )
    before, after = slice(_NEIGHBOURS + 1), slice(_NEIGHBOURS, None)
    last, following = highs[:, _NEIGHBOURS - 1] - outward, highs[:, _NEIGHBOURS + 1] - outward
    room = {
        "room outwards before": highs[:, before].max(axis=1) - outward,
        "room outwards after": highs[:, after].max(axis=1) - outward,
        "room inwards before": outward - lows[:, before].min(axis=1),
        "room inwards after": outward - lows[:, after].min(axis=1),
    }
    traits = {
        "any": np.ones(len(chord)),
        "black": line.black,
        "black in a chord": line.black & ~(outer & inner),
        "outermost of a chord": outer & ~inner,
        "innermost of a chord": inner & ~outer,
        "inside a chord": ~inner & ~outer,
        "outer turning point": outer & inner & (last <= 0) & (following <= 0) & (last + following < 0),
        "inner turning point": outer & inner & (last >= 0) & (following >= 0) & (last + following > 0),
        "outermost nearby": highs.max(axis=1) == outward,
        "innermost nearby": lows.min(axis=1) == outward,
        **{name: np.minimum(places, 8) / 8 for name, places in room.items()},
    }
    return np.column_stack([traits[name] for name in weights.NOTES])
