"""Chooses a hand and a finger for every note, by dynamic programming.

A state is the last key of every digit, with the time at which that digit can and will leave it. A note
extends each state by each digit, or is dropped, at the cost of the sound that it cuts short, the timing
that it bends and the strain that it adds. States that differ only in keys long left are merged, and the
cheapest few dozen are kept.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.piano._planning import stroke
from robolab_ros.piano._planning.demands import MOST_SHIFT_S, Demands
from robolab_ros.piano._planning.ranking import first_of_each, stable_order
from robolab_ros.piano._planning.reach import Reach

DROPPED = -1
STATES = 40
# Large chords have many more ways to go wrong, so the search keeps more states around them.
_CHORD_NOTES, _CHORD_S, _CHORD_FACTOR = 5, 0.05, 3

# Costs, on a scale where moving the hand by an octave is about 1.
_DROP = 400.0
_PER_SECOND_UNHEARD = 20.0
_MOST_UNHEARD = 40.0
_PER_SECOND_OFF_KEY = 2.0
_MOST_OFF_KEY = 2.0
_SHIFT = 12.0
_NOTICED_SHIFT_S = 0.008
_PER_SECOND_SHIFTED = 150.0
_PER_METRE_MOVED = 8.0
_CROSSING = 0.1
_FINGER = np.array([0.02, 0.0, 0.0, 0.03, 0.04])
_FINGER_ON_BLACK = np.array([0.5, 0.0, 0.0, 0.03, 0.15])
_PER_METRE_FROM_HOME = 1.0

_FORGOTTEN_AFTER_S = 0.04
_CROWDING = 0.1
_DIVISION_NOTES = 3
_PROGRESS_EVERY = 200
_IMPOSSIBLE = 1e9

# What a state holds about each digit's last note. `_SLACK` is how much earlier that note could sound.
_SOONEST, _HEARD, _CLEAR, _SLACK, _UNHEARD_RATE, _OFF_KEY_RATE = range(6)


def choose_digits(
    demands: Demands, reach: Reach, progress: Callable[[float], None], states: int = STATES
) -> tuple[Ints, float]:
    """The digit of each note, or `DROPPED`; and the cost of that fingering."""
    search = _Search(demands, reach)
    count = len(demands.pitch)
    onsets_s = np.sort(demands.onset_s)
    first, last = (np.searchsorted(onsets_s, demands.onset_s + s) for s in (-_CHORD_S, _CHORD_S))
    widths = np.where(last - first >= _CHORD_NOTES, _CHORD_FACTOR * states, states).tolist()
    # For each state kept: its parent and its digit, as one number.
    origins = []
    for note in range(count):
        if note % _PROGRESS_EVERY == 0:
            progress(note / count)
        origins.append(search.extend(note, widths[note]).astype(np.int32))
    digits, state = np.empty(count, dtype=np.int64), 0
    for note in reversed(range(count)):
        state, digits[note] = divmod(int(origins[note][state]), reach.digits + 1)
    return np.where(digits == reach.digits, DROPPED, digits), float(search.cost[0])


def _shift_cost(shift_s: Floats) -> Floats:
    return np.minimum(shift_s * (_SHIFT / _NOTICED_SHIFT_S), _SHIFT + _PER_SECOND_SHIFTED * shift_s)


@cache
def _tables(reach: Reach) -> tuple[Floats, Floats, Floats]:
    """Gap and strain as `[key, digit, earlier touch]`, and each touch's own cost as `[key, digit, 1]`.

    One further earlier touch stands for none.
    """
    digits, keyboard = reach.digits, reach.instrument.keyboard
    digit = np.arange(len(reach.touch_m)) % digits
    outward = reach.treble_per_across[reach.position_of[digit]]
    gap_s, strain = np.empty((2, len(keyboard.pitches), digits, len(digit) + 1))
    gap_s[..., -1], strain[..., -1] = -np.inf, 0.0
    towards = (digit[:digits, None] - digit) * outward[:digits, None]
    same_hand = digit[:digits, None] // 5 == digit // 5
    # A key at a time, because whole tables as temporaries cost more than a short piece's search.
    for key in range(len(keyboard.pitches)):
        touches = slice(key * digits, (key + 1) * digits)
        crossed = towards * (reach.touch_m[touches, None] - reach.touch_m) < 0
        moved_m = np.abs(reach.wrist_m[touches, None] - reach.wrist_m)
        gap_s[key, :, :-1] = reach.gap_s[:, touches].T
        strain[key, :, :-1] = (_PER_METRE_MOVED * moved_m + _CROSSING * crossed) * same_hand

    black = np.repeat(stroke.black(np.array(keyboard.pitches)), digits)
    own = _FINGER[digit % 5] + black * _FINGER_ON_BLACK[digit % 5] + _IMPOSSIBLE * ~reach.possible
    if digits > 5:
        # Middle C divides the hands when nothing else does.
        own += _PER_METRE_FROM_HOME * np.maximum(0.0, outward * (-keyboard.lane_y_m(60) - reach.touch_m))
    return gap_s, strain, own.reshape(-1, digits, 1)


class _Search:
    """Arrays are `[digit, state]`, and `[next digit, digit, state]` while a note is tried.

    In that order NumPy's inner loops are longest, and they are most of the search's time.
    """

    def __init__(self, demands: Demands, reach: Reach) -> None:
        self._demands, self._digits = demands, reach.digits
        self._gap_s, self._strain, self._own = _tables(reach)
        self._keys = (demands.pitch - reach.instrument.lowest_pitch).tolist()
        self._none = len(reach.touch_m)
        self._hand_of = np.arange(reach.digits) // 5
        self._codes = np.random.default_rng(0).integers(0, 2**56, (2, self._none + 1))
        self._new_codes = self._codes[:, :-1].sum(axis=0).reshape(-1, reach.digits)

        heard_s = np.maximum(demands.heard_clear_s - demands.soonest_clear_s, 1e-3)
        held_s = np.maximum(demands.full_clear_s - demands.soonest_clear_s, 1e-3)
        unheard = np.minimum(_PER_SECOND_UNHEARD * (heard_s + demands.pedal_tail_s), _MOST_UNHEARD)
        self._records = np.column_stack(
            [
                demands.soonest_clear_s,
                demands.heard_clear_s,
                demands.full_clear_s,
                np.zeros(len(held_s)),
                unheard * (1 + demands.importance) / 2 / heard_s,
                np.minimum(_PER_SECOND_OFF_KEY, _MOST_OFF_KEY / held_s),
            ]
        )
        self.cost = np.zeros(1)
        self._ways = reach.digits // 5 + 1
        self._divisions = np.zeros(1, dtype=np.int16)
        """Which hand took each of the last few notes, or that it was dropped, as the digits of a number."""
        self._way_of = np.arange(reach.digits + 1, dtype=np.int16) // 5
        self._touches = np.full((reach.digits, 1), self._none)
        self._latest = np.full((reach.digits // 5, 1), self._none)
        self._held = np.zeros((6, reach.digits, 1))
        self._held[:_SLACK] = demands.arrive_s.min(initial=0.0) - 1.0

    def extend(self, note: int, states: int) -> Ints:
        """Finger one more note. Returns `parent * (digits + 1) + digit` for each state kept."""
        key, digits, arrive_s = self._keys[note], self._digits, self._demands.arrive_s[note]
        soonest_s, heard_s, clear_s, slack_s, unheard_rate, off_key_rate = self._held
        deadline_s = arrive_s - self._gap_s[key].take(self._touches, axis=1)

        # A note in the way is played earlier as far as it can be, and this one later by the rest.
        overrun_s = soonest_s - deadline_s
        delay_s = np.maximum((overrun_s - slack_s).max(axis=1), 0.0)
        advance_s = np.maximum(overrun_s - delay_s[:, None], 0.0)
        left_s = np.minimum(clear_s, deadline_s + delay_s[:, None])
        cut = unheard_rate * np.maximum(np.minimum(heard_s, clear_s) - np.maximum(left_s, soonest_s), 0.0)
        cut += off_key_rate * (clear_s - left_s) + _shift_cost(advance_s)

        played = cut.sum(axis=1) + _shift_cost(delay_s) + _IMPOSSIBLE * (delay_s > MOST_SHIFT_S)
        played += self._strain[key].take(self._latest, axis=1).sum(axis=1) + self._own[key]
        cost = np.empty((len(self.cost), digits + 1))
        cost[:, :digits] = played.T
        cost[:, digits] = _DROP * self._demands.importance[note]
        cost += self.cost[:, None]
        distinct = self._distinct(cost, key, clear_s > arrive_s - _FORGOTTEN_AFTER_S)
        kept = distinct if len(distinct) <= states else self._most_promising(distinct, cost, states)
        parent, choice = np.divmod(kept, digits + 1)

        self.cost = cost.ravel()[kept]
        self._divisions = (
            self._divisions[parent] * self._ways + self._way_of[choice]
        ) % self._ways**_DIVISION_NOTES
        self._touches, self._latest = self._touches.take(parent, axis=1), self._latest.take(parent, axis=1)
        held = self._held = self._held.take(parent, axis=2)
        state = (choice < digits).nonzero()[0]
        origin, digit = parent[state], choice[state]
        overrun_s, delayed_s = overrun_s[digit, :, origin].T, delay_s[digit, origin]
        held[_CLEAR][:, state] = left_s[digit, :, origin].T
        if (advanced_s := np.maximum(overrun_s - delayed_s, 0.0)).any():
            held[_SOONEST][:, state] -= advanced_s
            held[_SLACK][:, state] -= advanced_s
        record = self._records[note, :, None].repeat(len(state), axis=1)
        record[_SOONEST] += delayed_s
        record[_CLEAR] = np.maximum(record[_CLEAR], record[_SOONEST])
        record[_SLACK] = np.minimum(np.maximum(-overrun_s.max(axis=0), 0.0), MOST_SHIFT_S)
        held[:, digit, state] = record
        self._touches[digit, state] = self._latest[self._hand_of[digit], state] = key * digits + digit
        return kept

    def _distinct(self, cost: Floats, key: int, recent: Bools) -> Ints:
        """Flat indices into `cost`, cheapest first. States are told apart by a sum of random codes."""
        digits = self._digits
        touches, latest = self._codes[0].take(self._touches) * recent, self._codes[1].take(self._latest)
        codes = (touches.sum(axis=0) + latest.sum(axis=0)).repeat(digits + 1).reshape(cost.shape)
        codes[:, :digits] += self._new_codes[key] - (touches + latest.take(self._hand_of, axis=0)).T
        possible = (cost.ravel() < _IMPOSSIBLE).nonzero()[0]
        order = possible.take(stable_order(cost.take(possible)))
        return order.take(first_of_each(codes.take(order)))

    def _most_promising(self, order: Ints, cost: Floats, states: int) -> Ints:
        """Near-copies of the best state would crowd out another division between the hands, whose worth
        shows only a few notes later. So a state pays for each cheaper one with the same division."""
        kinds = (self._divisions[:, None] * self._ways + self._way_of).take(order)
        by_kind = kinds.argsort(kind="stable")
        kinds = kinds.take(by_kind)
        rivals = np.empty(len(order))
        rivals[by_kind] = np.arange(len(order)) - kinds.searchsorted(kinds)
        best = (cost.take(order) + _CROWDING * rivals**2).argpartition(states)[:states]
        best.sort()
        return order[best]
