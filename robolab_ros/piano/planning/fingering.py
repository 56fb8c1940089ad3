"""Chooses a hand and a finger for every note, in three passes of one search.

1. Both hands, by what the robot can play. This decides the hand of each note.
2. Each hand alone, with a pianist's costs. Together, the hands would have too many states to keep.
3. Both hands again, only where the second pass has brought them into each other's way or bent the timing.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.piano.planning import pianist
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.costs import Costs, Records, links, priced_notes
from robolab_ros.piano.planning.demands import ANY, Demands
from robolab_ros.piano.planning.envelopes import widened
from robolab_ros.piano.planning.schedule import NOBODY, Schedule, schedule
from robolab_ros.piano.planning.search import DROPPED, search
from robolab_ros.piano.planning.stroke import IS_BLACK

# How many states the search keeps. Around a dropped, moved or cut note, it tries again with more.
_DIVIDING, _ONE_HAND, _IN_TROUBLE, _LAST_RESORT = 10, 24, 80, 600
_ONE_HAND_MARGIN = 14.0
_NOTES_BEFORE_TROUBLE, _NOTES_AFTER_TROUBLE = 14, 6
_NOTICED_S, _LONG_CUT_S = 0.001, 0.25
_CHORD_NOTES, _HELD_TOGETHER = 10, 14

# Until the pianist's costs come in.
_FINGER = np.array([0.02, 0.0, 0.0, 0.03, 0.04])
_FINGER_ON_BLACK = np.array([0.5, 0.0, 0.0, 0.03, 0.15])
_PER_METRE_FROM_HOME = 1.0
_LINE_CHANGES_HANDS = 1.5
_LINE_STEP, _LINE_OVERLAP_S = 2, 0.06

_LONG_HOLD_NOTES, _LONG_HOLD_S, _INSIDE_A_LONG_HOLD = 12, 2.0, 3.0
_QUICK_NOTE_S, _BRIEF_S = 0.2, 0.08
_OFF_THE_LEAD = 0.3
_SECOND_THOUGHTS = 22.0
_UNTHINKABLE = 1e7


def finger(
    demands: Demands,
    abilities: Abilities,
    costs: Costs = Costs(),  # noqa: B008 (it is frozen)
    progress: Callable[[float], None] = lambda _share: None,
) -> Schedule:
    """Each note's digit, onset and release."""
    passes = _Passes(demands, abilities, costs)
    progress(0.0)
    if (as_written := passes.as_written()) is not None:
        return as_written
    divided = passes.divide()
    if not costs.pianist:
        return divided
    lead = divided.digit.copy()
    for place in range(len(abilities.sides)):
        progress(0.4 + 0.2 * place)
        if len(mine := np.flatnonzero(divided.digit // 5 == place)):
            lead[mine] = passes.finger_one_hand(mine, place)
    progress(0.8)
    return passes.reconcile(divided, lead)


def for_a_pianist(costs: Costs) -> Costs:
    """A pianist's hand lifts between chords too, so a brief silence is little reason to finger otherwise."""
    return costs._replace(per_metre_moved=0.0, brief_s=_BRIEF_S)


def quick_note_shares(lengths_s: Floats) -> Floats:
    """How much a cut in each note counts. In a quick run the robot's thumb passes a little late."""
    return np.asarray(np.minimum(lengths_s / _QUICK_NOTE_S, 1.0) ** 3)


class _Passes:
    """Each hand's pass leaves its pianist's costs in `_own` and `_links`, for the last one."""

    def __init__(self, demands: Demands, abilities: Abilities, costs: Costs) -> None:
        demands = replace(demands, most_shift_s=demands.most_shift_s * ~_clashing(demands, abilities))
        self._demands, self._abilities, self._costs = demands, abilities, costs
        self._notes, self._digit = priced_notes(demands, abilities, costs), np.arange(abilities.digits)
        self._own = own_costs(demands, abilities, costs) + costs.pianist * _held_note_costs(
            demands, abilities
        )
        self._guess = self._own + _first_guess(demands, abilities)
        self._links = [_glissando_links(demands)]

    def as_written(self) -> Schedule | None:
        """A score that gives every note a hand and a finger needs no search, if it can be played so."""
        demands = self._demands
        if (demands.hand == ANY).any() or (demands.finger == ANY).any():
            return None
        digits = 5 * demands.hand + demands.finger
        if not np.isfinite(self._own[np.arange(len(digits)), digits]).all():
            return None
        timing = schedule(self._notes, digits, self._abilities)
        slid = self._links[0]
        in_one_hand = (demands.hand[slid["note"]] == demands.hand[slid["earlier"]]).all()
        return timing if in_one_hand and (timing.digit != DROPPED).all() else None

    def divide(self) -> Schedule:
        linked = np.concatenate([*self._links, _line_links(self._demands)])
        timing = self._together(self._guess, linked, self._costs, _DIVIDING)
        trouble = _around(_is_bent(timing) | _cut(timing, self._demands.heard_clear_s - _LONG_CUT_S))
        if not trouble.any():
            return timing
        widths = np.where(trouble, _IN_TROUBLE, _DIVIDING)
        timing = self._together(self._guess, linked, self._costs, widths)
        asked = (self._demands.finger != ANY) & ~self._demands.pinned & ~self._demands.settled
        if not (loosened := asked & _around(timing.digit == DROPPED)).any():
            return timing
        # States that keep the written fingers can crowd out the only ones that keep every note.
        guess = self._guess[loosened]
        self._guess[loosened] = np.where(np.isfinite(guess), np.minimum(guess, _SECOND_THOUGHTS), np.inf)
        return self._together(self._guess, linked, self._costs, widths)

    def finger_one_hand(self, mine: Ints, place: int) -> Ints:
        demands, costs = self._demands, for_a_pianist(self._costs)
        onsets_s, ends_s, is_own = demands.onset_s[mine], demands.end_s[mine], self._digit // 5 == place
        part = pianist.part_of(demands.pitch[mine], onsets_s, ends_s, self._abilities.sides[place])
        style, linked = pianist.part_costs(part)
        linked["weight"] *= costs.pianist
        self._own[mine] += np.where(is_own, costs.pianist * style[:, self._digit % 5], _SECOND_THOUGHTS)
        self._notes["per_second_unheard"][mine] *= quick_note_shares(ends_s - onsets_s)
        problem = (self._notes[mine], np.where(is_own, self._own[mine], np.inf), linked, pianist.pair_costs())
        digits, _ = search(*problem, self._abilities, costs, _ONE_HAND, costs.pianist * _ONE_HAND_MARGIN)
        linked["note"], linked["earlier"] = mine[linked["note"]], mine[linked["earlier"]]
        self._links.append(linked)
        return digits

    def reconcile(self, divided: Schedule, lead: Ints) -> Schedule:
        demands, timing = self._demands, schedule(self._notes, lead, self._abilities)
        crowded = (timing.digit // 5 != timing.digit[timing.cut_by] // 5) & (
            demands.pitch != demands.pitch[timing.cut_by]
        )
        was_held_s = np.minimum(divided.clear_s, demands.heard_clear_s)
        bent = _is_bent(timing) | _cut(timing, was_held_s - np.where(crowded, _NOTICED_S, _LONG_CUT_S))
        if not bent.any():
            return timing
        trouble, linked = _around(bent), np.concatenate(self._links)
        off_lead = np.where(trouble, _OFF_THE_LEAD, _UNTHINKABLE)[:, None]
        own = self._own + off_lead * (self._digit != lead[:, None])
        costs, widths = for_a_pianist(self._costs), np.where(trouble, _IN_TROUBLE, 1)
        timing = self._together(own, linked, costs, widths)
        if (lost := (timing.digit == DROPPED) & (divided.digit != DROPPED)).any():
            # No finger is worth a note: near a loss, go back to the first pass.
            near = _around(lost)
            off_first = _SECOND_THOUGHTS * (self._digit != divided.digit[near, None])
            own[near] = np.where(np.isfinite(self._guess[near]), off_first, np.inf)
            timing = self._together(own, linked, costs, np.where(near, _LAST_RESORT, widths))
        return timing

    def _together(self, own: Floats, linked: Records, costs: Costs, widths: Ints | int) -> Schedule:
        digits, _ = search(self._notes, own, linked, pianist.pair_costs(), self._abilities, costs, widths)
        return schedule(self._notes, digits, self._abilities)


def _is_bent(timing: Schedule) -> Bools:
    return np.asarray((timing.digit == DROPPED) | (np.abs(timing.shift_s) > _NOTICED_S))


def _cut(timing: Schedule, until_s: Floats) -> Bools:
    """The notes that are not held this long, and those that cut them short."""
    flags: Bools = (timing.clear_s < until_s) & (timing.cut_by != NOBODY)
    flags[timing.cut_by[flags]] = True
    return flags


def _clashing(demands: Demands, abilities: Abilities) -> Bools:
    """Notes that one hand could hold together, but not with the fingers asked for. They are not rolled."""
    asked = np.flatnonzero((demands.hand != ANY) & (demands.finger != ANY))
    pitch, hand, onset_s = demands.pitch[asked], demands.hand[asked], demands.onset_s[asked]
    touch = (pitch - abilities.pitches[0]) * abilities.digits + 5 * hand + demands.finger[asked]
    flags = np.zeros(len(demands.pitch), dtype=np.bool_)
    for back in range(1, _CHORD_NOTES):
        clash = (np.abs(onset_s[back:] - onset_s[:-back]) < _NOTICED_S) & (hand[back:] == hand[:-back])
        clash &= np.abs(pitch[back:] - pitch[:-back]) <= _HELD_TOGETHER
        clash &= abilities.gap_s[touch[back:], touch[:-back]] > -np.inf
        flags[asked[back:][clash]] = flags[asked[:-back][clash]] = True
    return flags


def _around(flags: Bools) -> Bools:
    return widened(flags, _NOTES_BEFORE_TROUBLE, _NOTES_AFTER_TROUBLE)


def own_costs(demands: Demands, abilities: Abilities, costs: Costs) -> Floats:
    """`[note, digit]`: what the robot cannot do, and going against what is written or pinned."""
    keys, digit = demands.pitch - abilities.pitches[0], np.arange(abilities.digits)
    own = np.where(abilities.possible, abilities.awkwardness, np.inf).reshape(-1, abilities.digits)[keys]
    hand, asked = demands.hand[:, None], demands.finger[:, None]
    other_hand, other_finger = (hand != ANY) & (digit // 5 != hand), (asked != ANY) & (digit % 5 != asked)
    hand_cost = np.where(demands.hand_only, np.inf, np.where(demands.pinned, costs.pin, costs.other_hand))
    finger_cost = np.where(demands.settled, np.inf, np.where(demands.pinned, costs.pin, costs.written_finger))
    own += np.where(other_hand, hand_cost[:, None], 0.0)
    own += np.where(other_finger & ~other_hand, finger_cost[:, None], 0.0)
    # Two fingers give way before a note leaves its hand to make room for one.
    own += np.where(other_hand & (asked != ANY), 2 * finger_cost[:, None], 0.0)
    sliding = demands.sliding_fingers[:, [int(side == "right") for side in abilities.sides]].repeat(5, axis=1)
    return np.where((sliding == ANY) | (sliding == digit % 5), own, np.inf)


def _held_note_costs(demands: Demands, abilities: Abilities) -> Floats:
    """A note held for longer than the search looks ahead leaves its hand free for the notes beside it."""
    own, digit = np.zeros((len(demands.pitch), abilities.digits)), np.arange(abilities.digits)
    upwards = np.where(np.repeat(abilities.sides, 5) == "right", digit % 5, 4 - digit % 5)
    until = np.searchsorted(np.sort(demands.onset_s), demands.heard_clear_s)
    long = (until - np.arange(len(until)) > _LONG_HOLD_NOTES) & (
        demands.heard_clear_s - demands.onset_s > _LONG_HOLD_S
    )
    for note in np.flatnonzero(long):
        during = slice(note, min(until[note], note + 10 * _LONG_HOLD_NOTES))
        apart = demands.pitch[during][demands.hand[during] == demands.hand[note]] - demands.pitch[note]
        apart = apart[np.abs(apart) <= _HELD_TOGETHER]
        if (apart > 0).any() != (apart < 0).any():
            own[note] = _INSIDE_A_LONG_HOLD * (upwards != (0 if apart.max() > 0 else 4))
    return own


def _first_guess(demands: Demands, abilities: Abilities) -> Floats:
    keys, digit = demands.pitch - abilities.pitches[0], np.arange(abilities.digits)
    guess = _FINGER[digit % 5] + IS_BLACK[demands.pitch, None] * _FINGER_ON_BLACK[digit % 5]
    if len(abilities.sides) > 1:
        # Middle C divides the hands when nothing else does.
        wrists_m = abilities.wrist_m.reshape(-1, abilities.digits).mean(axis=1)
        from_middle_m = (wrists_m[keys] - np.interp(59.5, abilities.pitches, wrists_m))[:, None]
        astray_m = np.maximum(0.0, np.where(digit < 5, from_middle_m, -from_middle_m))
        guess += _PER_METRE_FROM_HOME * astray_m * (demands.hand == ANY)[:, None]
    return np.asarray(guess)


def _line_links(demands: Demands) -> Records:
    """A line that goes by step stays in one hand, where the file does not say which."""
    steps = np.abs(np.diff(demands.pitch)) <= _LINE_STEP
    joined = np.abs(demands.onset_s[1:] - demands.end_s[:-1]) < np.maximum(
        _LINE_OVERLAP_S, 0.5 * np.diff(demands.onset_s)
    )
    earlier = np.flatnonzero(steps & joined & (demands.hand[1:] == ANY))
    return links(earlier + 1, earlier, pianist.SAME_FINGER_ROW, 0.0, _LINE_CHANGES_HANDS)


def _glissando_links(demands: Demands) -> Records:
    """All of a glissando is in one hand."""
    order: Ints = np.argsort(demands.glissando, kind="stable")
    number = demands.glissando[order]
    follows = (number[1:] == number[:-1]) & (number[1:] != ANY)
    return links(order[1:][follows], order[:-1][follows], pianist.SAME_FINGER_ROW, 0.0, _UNTHINKABLE)
