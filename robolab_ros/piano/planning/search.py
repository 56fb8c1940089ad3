"""One pass of the fingering search: a beam search, which is a dynamic programme that keeps its best states.

A state is the last key of every digit, with the time at which that digit can and will leave it, and the
choices for the last 32 notes. A note extends each state by each digit, or is dropped. That costs

    own[note, digit] + Σ weight · pair_costs[row, earlier finger, finger] + sound cut short + timing bent

where the sum is over the note's links to earlier notes. States with the same future are merged.
"""

from typing import NamedTuple

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.compiled import compiled, inlined, jitable
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.costs import Costs, Records, Row, gap_between_s

DROPPED = -1

_REMEMBERED = 32
# Choices further back than this are too many to keep states apart for.
_NEAR_LINK = 8
# A key that was left this long ago no longer tells two states apart.
_FORGOTTEN_AFTER_S = 0.04
# Each of the last three notes was dropped, or went to one hand or the other.
_DIVISIONS = 3**3
_CROWDING = 0.1
_UNTOUCHED = -1
# A hash is a sum of twenty small numbers, each times its own salt. It cannot overflow.
_SALTS = np.random.default_rng(0).integers(2**47, 2**48, 20)

_HOLD = np.dtype(
    [
        ("note", "u4"),
        ("touch", "u4"),
        ("soonest_s", "f8"),  # When the digit could be clear of its key
        ("clear_s", "f8"),  # When it will be
        ("deadline_s", "f8"),  # When it must be, for the choice that is being weighed
        ("slack_s", "f8"),  # How much earlier the note could sound
    ]
)
"""A digit's last note."""
_STATE = np.dtype(
    [
        ("cost", "f8"),
        ("holds", _HOLD, 10),
        ("latest_touch", "i4", 2),  # Of each hand
        ("division", "i4"),
        ("choices", "i1", _REMEMBERED),  # Note i's is at `i % _REMEMBERED`
        ("busy", "u1", 10),  # The digits whose last notes are recent enough to be in the way
        ("busy_count", "i2"),
    ]
)
_CANDIDATE = np.dtype(
    [("rank", "f8"), ("cost", "f8"), ("parent", "i4"), ("choice", "i2"), ("is_ranked", "i2")]
)
"""One way to extend a state: by a digit, or by `DROPPED`."""


class _Problem(NamedTuple):
    notes: Records
    own: Floats
    links: Records
    first_link: Ints
    """Note i has the links from `first_link[i]` up to `first_link[i + 1]`."""
    last_asked: Ints
    """For each note, the last one whose link to it keeps states apart."""
    pair_costs: Floats
    digits: int
    gap_s: Floats
    wrist_m: Floats
    longest_gap_s: float
    costs: Costs
    margin: float


def search(
    notes: Records,
    own: Floats,
    links: Records,
    pair_costs: Floats,
    abilities: Abilities,
    costs: Costs,
    widths: Ints | int,
    margin: float = np.inf,
) -> tuple[Ints, float]:
    """The digit of each note, or `DROPPED`; and the cost of that fingering.

    After each note it keeps `widths` states, or fewer if the others cost `margin` more than the best.
    """
    count, links = len(notes), links.take(np.argsort(links["note"], kind="stable"))
    near = links["note"] - links["earlier"] <= _NEAR_LINK
    last_asked = np.zeros(count, dtype=np.int64)
    np.maximum.at(last_asked, links["earlier"][near], links["note"][near])
    problem = _Problem(
        notes=notes,
        own=np.ascontiguousarray(own),
        links=links,
        first_link=np.searchsorted(links["note"], np.arange(count + 1)),
        last_asked=last_asked,
        pair_costs=pair_costs,
        digits=abilities.digits,
        gap_s=abilities.gap_s,
        wrist_m=abilities.wrist_m,
        longest_gap_s=abilities.longest_gap_s,
        costs=costs,
        margin=margin,
    )
    widths = np.full(count, widths)
    widest = int(widths.max(initial=1))
    states, successors = np.zeros((2, widest), _STATE)
    states["latest_touch"], states["holds"]["clear_s"] = _UNTOUCHED, -np.inf
    candidates = np.empty(widest * (abilities.digits + 1), _CANDIDATE)
    kept, chosen = np.empty(widths.sum(), _CANDIDATE), np.empty(count, dtype=np.int64)
    return chosen, _run(problem, widths, states, successors, candidates, kept, chosen)


@compiled
def _run(
    problem: _Problem,
    widths: Ints,
    states: Records,
    successors: Records,
    candidates: Records,
    kept: Records,
    chosen: Ints,
) -> float:
    """Starts from `states[0]`, and fills `chosen`. `kept` gets each note's best candidates, in turn."""
    alive, first, costs = 1, 0, np.empty(problem.digits)
    for at in range(len(widths)):
        if at >= _REMEMBERED:
            # What leaves the states' memory is taken from the best of them.
            chosen[at - _REMEMBERED] = states[0].choices[at % _REMEMBERED]
        count = _extend(problem, at, states[:alive], chosen, candidates, costs)
        alive = _select(problem, at, states, candidates[:count], kept[first : first + widths[at]])
        for place in range(alive):
            candidate = kept[first + place]
            successors[place] = states[candidate.parent]
            _advance(problem, at, successors[place], candidate)
        states, successors, first = successors, states, first + widths[at]
    place = 0
    for at in range(len(widths) - 1, -1, -1):
        first -= widths[at]
        chosen[at], place = kept[first + place].choice, kept[first + place].parent
    return float(states[0].cost)


@inlined
def _extend(
    problem: _Problem, at: int, states: Records, chosen: Ints, candidates: Records, costs: Floats
) -> int:
    """Lists the ways to extend the states, but for those that cost `margin` more than one already found."""
    count, ceiling = 0, np.inf
    for parent, state in enumerate(states):
        _find_busy(problem, at, state)
        _style_costs(problem, at, state, chosen, costs)
        for digit in range(problem.digits + 1):
            if digit == problem.digits:
                choice, cost = DROPPED, state.cost + problem.notes[at].drop_cost
            else:
                choice, cost = digit, costs[digit]
                if cost < ceiling:
                    cost += _playing_cost(problem, at, state, digit)
            if cost < ceiling:
                new = candidates[count]
                new.rank, new.cost, new.parent, new.choice, new.is_ranked = cost, cost, parent, choice, False
                count, ceiling = count + 1, min(ceiling, cost + problem.margin)
    return count


@inlined
def _find_busy(problem: _Problem, at: int, state: Row) -> None:
    note, count = problem.notes[at], 0
    for digit in range(problem.digits):
        state.busy[count] = digit
        count += state.holds[digit].clear_s > note.arrive_s - note.most_shift_s - problem.longest_gap_s
    state.busy_count = count


@inlined
def _style_costs(problem: _Problem, at: int, state: Row, chosen: Ints, costs: Floats) -> None:
    """Each digit's cost before it meets the keys that are down: its own, its wrist's, and its links'."""
    first_touch, wrist_m = problem.notes[at].first_touch, problem.wrist_m
    for digit in range(problem.digits):
        latest = state.latest_touch[int(digit >= 5)]
        moved_m = 0.0 if latest == _UNTOUCHED else abs(wrist_m[first_touch + digit] - wrist_m[latest])
        costs[digit] = state.cost + problem.own[at, digit] + problem.costs.per_metre_moved * moved_m
    for link in problem.links[problem.first_link[at] : problem.first_link[at + 1]]:
        is_remembered = at - link.earlier <= _REMEMBERED
        then = state.choices[link.earlier % _REMEMBERED] if is_remembered else chosen[link.earlier]
        if then == DROPPED:
            continue
        thumb = 5 * (then >= 5)
        same_hand, pair_costs = costs[thumb:], problem.pair_costs[link.row, then - thumb]
        for finger in range(5):
            same_hand[finger] += link.weight * pair_costs[finger]
        if link.apart_cost:
            for digit in range(5 - thumb, min(10 - thumb, problem.digits)):
                costs[digit] += link.apart_cost


@inlined
def _playing_cost(problem: _Problem, at: int, state: Row, digit: int) -> float:
    """The sound that `digit` would cut short by playing the note, and the timing that it would bend."""
    costs, delay_s = problem.costs, _set_deadlines(problem, at, state, digit)
    if delay_s > problem.notes[at].most_shift_s + 1e-9:
        return np.inf
    cost = _shift_cost(costs, delay_s)
    for place in range(state.busy_count):
        hold = state.holds[state.busy[place]]
        left_s = hold.deadline_s + delay_s
        if left_s < hold.clear_s:
            held = problem.notes[hold.note]
            unheard_s = min(held.heard_clear_s, hold.clear_s) - max(left_s, hold.soonest_s)
            unheard_s -= (1 - costs.brief_share) * min(unheard_s, costs.brief_s)
            off_key_s = hold.clear_s - left_s
            cost += held.per_second_unheard * max(unheard_s, 0.0) + held.per_second_off_key * off_key_s
            cost += _shift_cost(costs, hold.soonest_s - left_s)
    return cost


@inlined
def _shift_cost(costs: Costs, shift_s: float) -> float:
    if shift_s <= 0:
        return 0.0
    return min(
        shift_s * costs.shift / costs.noticed_shift_s, costs.shift + costs.per_second_shifted * shift_s
    )


@inlined
def _set_deadlines(problem: _Problem, at: int, state: Row, digit: int) -> float:
    """Notes when each busy digit must be clear of its key, if `digit` is to play the note on time.

    Returns how late the note must be, after those in its way have been played as early as they can.
    """
    note, delay_s = problem.notes[at], 0.0
    gaps_s = problem.gap_s[note.first_touch + digit]
    for place in range(state.busy_count):
        hold, same_hand = state.holds[state.busy[place]], (state.busy[place] < 5) == (digit < 5)
        gap_s = gap_between_s(problem.notes[hold.note], note, same_hand, gaps_s[hold.touch])
        hold.deadline_s = note.arrive_s - gap_s
        delay_s = max(delay_s, hold.soonest_s - hold.deadline_s - hold.slack_s)
    return delay_s


@jitable
def _select(problem: _Problem, at: int, states: Records, candidates: Records, kept: Records) -> int:
    """Copies the best candidates that have different futures to `kept`, and says how many those are."""
    size, count = len(candidates), 0
    heap = np.arange(size, dtype=np.uint32)
    for place in range(size // 2 - 1, -1, -1):
        _sift_down(candidates, heap, size, place)
    ceiling = candidates[heap[0]].cost + problem.margin
    futures, rivals = np.zeros(2 * size, dtype=np.int64), np.zeros(_DIVISIONS, dtype=np.int64)
    while size and count < len(kept) and candidates[heap[0]].rank <= ceiling:
        best = candidates[heap[0]]
        parent = states[best.parent]
        if not best.is_ranked and _is_new(futures, _future(problem, at, parent, best.choice)):
            # Near-copies of the best state would crowd out another division between the hands, whose worth
            # shows only a few notes later. So a state pays for each cheaper one with the same division.
            division = _division_after(parent, best.choice)
            if problem.margin == np.inf:
                best.rank += _CROWDING * rivals[division] * rivals[division]
            rivals[division] += 1
            best.is_ranked = True
        else:
            if best.is_ranked:
                kept[count] = best
                count += 1
            size -= 1
            heap[0] = heap[size]
        _sift_down(candidates, heap, size, 0)
    return count


@inlined
def _sift_down(candidates: Records, heap: Records, size: int, place: int) -> None:
    """Restores a binary heap of candidates' numbers, with the lowest rank first."""
    moving = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += candidates[heap[min(child + 1, size - 1)]].rank < candidates[heap[child]].rank
        if candidates[heap[child]].rank >= candidates[moving].rank:
            break
        heap[place], place = heap[child], child
    heap[place] = moving


@inlined
def _future(problem: _Problem, at: int, parent: Row, choice: int) -> int:
    """A hash of all that later notes can tell: the keys down, the last keys, and the choices in links."""
    note = problem.notes[at]
    code = _salted(0, choice + 2)
    for hand in range(2):
        code += _salted(1 + hand, parent.latest_touch[hand] * (hand != choice // 5))
    for digit in range(problem.digits):
        hold = parent.holds[digit]
        is_down = (digit != choice) & (hold.clear_s > note.arrive_s - _FORGOTTEN_AFTER_S)
        code += _salted(3 + digit, (hold.touch + 1) * is_down)
    for back in range(1, min(_NEAR_LINK, at + 1)):
        is_asked = problem.last_asked[at - back] > at
        code += _salted(12 + back, parent.choices[(at - back) % _REMEMBERED] * is_asked)
    return code


@inlined
def _salted(place: int, value: int) -> int:
    return int(_SALTS[place] * value)


@inlined
def _is_new(table: Ints, code: int) -> bool:
    """Adds a code to a hash table, in which 0 is an empty slot."""
    slot = code % len(table)
    while table[slot] and table[slot] != code:
        slot = (slot + 1) % len(table)
    is_new: bool = table[slot] != code
    table[slot] = code
    return is_new


@inlined
def _division_after(state: Row, choice: int) -> int:
    return int((3 * state.division + 1 + choice // 5) % _DIVISIONS)


@inlined
def _advance(problem: _Problem, at: int, state: Row, candidate: Row) -> None:
    """Turns a copy of the candidate's parent into the state that follows from it."""
    note, digit = problem.notes[at], candidate.choice
    state.cost, state.division = candidate.cost, _division_after(state, digit)
    state.choices[at % _REMEMBERED] = digit
    if digit == DROPPED:
        return
    delay_s, slack_s = _set_deadlines(problem, at, state, digit), note.most_shift_s
    for place in range(state.busy_count):
        hold = state.holds[state.busy[place]]
        advance_s = max(hold.soonest_s - hold.deadline_s - delay_s, 0.0)
        slack_s = min(slack_s, max(hold.deadline_s - hold.soonest_s, 0.0))
        hold.clear_s = min(hold.clear_s, hold.deadline_s + delay_s)
        hold.soonest_s -= advance_s
        hold.slack_s -= advance_s
    hold = state.holds[digit]
    hold.note, hold.soonest_s, hold.slack_s = at, note.soonest_clear_s + delay_s, slack_s
    hold.clear_s = max(note.full_clear_s, hold.soonest_s)
    hold.touch = state.latest_touch[digit // 5] = note.first_touch + digit
