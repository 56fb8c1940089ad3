"""From a whole command to its clauses, in the order in which they are to be done."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from robolab_ros.brain.language.body import BODY
from robolab_ros.brain.language.grammar import Roles
from robolab_ros.brain.language.lexicon import Text
from robolab_ros.brain.language.phrases import ownness
from robolab_ros.brain.language.questions import QUESTIONS
from robolab_ros.brain.language.reader import Deed, Patterns, Reader
from robolab_ros.brain.language.verbs import VERBS, put_too
from robolab_ros.errors import RefusedError

_GLUE = ",|and|first [of all]|start by|finish by|next"
_OPENING = f"[(hey|hi|hello|yo|dear) [there] [,]] [ARM|claude|so] ({_GLUE}|;|then)*"
_CLOSING = f"[, (ARM|claude)] ({_GLUE}|;|then)*"
_AND = "(,|and) (,|and)*"
_THEN = f"(,|and|first)* (;|then|(,|and) next) ({_GLUE}|;|then)*"
_LAST = "last (command|move|movement)"
_AGAIN = f"[(do|repeat) [it|that|this|same [thing]|{_LAST}]] again|repeat [it|that|{_LAST}]"
JOINING_PATTERNS = (_OPENING, _THEN, _AGAIN, "after before")
_MOST_READINGS = 8


@dataclass(frozen=True)
class Clause:
    readings: Sequence[tuple[Deed, Roles]]
    """What to do and the words that say to what, the likeliest first. None at all is "do it again"."""
    start: int
    end: int
    ownness: int = 0
    asks: bool = False
    slowly: bool = False


_Clauses = tuple[Clause, ...]
_ByEnd = dict[int, _Clauses]


class NotUnderstoodError(RefusedError):
    """The grammar has no place for some of the words."""


def clauses_of(typed: str, earlier: Sequence[str], reader: Reader) -> list[Clause]:
    """`earlier` are the commands that "again" may repeat. Raises RefusedError."""
    text = Text(typed, reader.vocabulary)
    if any(len(word.lstrip("-").partition(".")[0]) > 9 and word[1].isdecimal() for word in text.words):
        raise RefusedError("a number in that command is too large")
    if not (found := _command(text, reader.patterns)):
        raise NotUnderstoodError(typed)
    starts = [clause.start for clause in found]
    slow = {max((start for start in starts if start <= at), default=min(starts)) for at in text.slow}
    clauses: list[Clause] = []
    for clause in found:
        if clause.readings:
            meant = [clause]
        elif clauses or earlier:
            meant = clauses[-1:] or clauses_of(earlier[-1], earlier[:-1], reader)
        else:
            raise RefusedError("there is no earlier command to repeat")
        clauses += [replace(each, slowly=each.slowly or clause.start in slow) for each in meant]
    return clauses


def is_empty(text: Text) -> bool:
    return bool(text.whole(_OPENING))


def _command(text: Text, own_patterns: Sequence[tuple[str, Deed]]) -> _Clauses:
    openings = sorted({end for end, _ in text.match(_OPENING, 0)})

    @cache
    def clause(start: int) -> _ByEnd:
        return _clause(text, start, own_patterns, follows=start not in openings)

    @cache
    def clauses(start: int) -> _ByEnd:
        return _series(text, start, clause, _AND)

    @cache
    def sentence(start: int) -> _ByEnd:
        found = dict(clauses(start))
        for end, clauses_in_order in _reordered(text, start, clauses):
            _offer(found, end, clauses_in_order)
        return found

    readings = [
        found
        for start in reversed(openings)
        for end, found in _series(text, start, sentence, _THEN).items()
        if any(last == len(text.words) for last, _ in text.match(_CLOSING, end))
    ]
    # "Hello, wave" greets, and waves once.
    return max(readings, key=lambda found: (_rank(found)[0], -len(found)), default=())


def _rank(clauses: _Clauses) -> tuple[int, list[int]]:
    """The world's own names come first. Then the longest clause wins, since "and" joins objects too."""
    return sum(clause.ownness for clause in clauses), sorted(clause.end for clause in clauses)


def _offer(found: _ByEnd, end: int, clauses: _Clauses) -> None:
    if end not in found or _rank(clauses) > _rank(found[end]):
        found[end] = clauses


def _series(text: Text, start: int, item: Callable[[int], _ByEnd], joiner: str) -> _ByEnd:
    found = dict(item(start))
    for middle in range(start, len(text.words)):
        for after, _ in text.match(joiner, middle) if middle in found else ():
            for end, more in item(after).items():
                _offer(found, end, found[middle] + more)
    return found


def _reordered(text: Text, start: int, clauses: Callable[[int], _ByEnd]) -> Iterable[tuple[int, _Clauses]]:
    """ "After you A, B" and "B after A", and the same with "before"."""
    order = "(order= after|before) [you]"
    for middle, roles in text.match(order, start):
        for comma, side in clauses(middle).items():
            for after, _ in text.match(",", comma):
                for end, main in clauses(after).items():
                    yield end, side + main if roles["order"] == "after" else main + side
    for middle, main in clauses(start).items():
        for after, roles in text.match(f"[,] {order}", middle):
            for end, side in clauses(after).items():
                yield end, side + main if roles["order"] == "after" else main + side


def _clause(text: Text, start: int, own_patterns: Sequence[tuple[str, Deed]], follows: bool) -> _ByEnd:
    """For each end, the readings that make most of the world's own names. Else the earlier list wins."""
    found: _ByEnd = {end: (Clause((), start, end),) for end, _ in text.match(_AGAIN, start)}
    # A clause may have no verb of its own, as in "put 1 on 2 and 3 on 4".
    verbless: Patterns = [("<what:thing> <place>", put_too)] if follows else []
    for patterns in (BODY, own_patterns, VERBS, QUESTIONS, verbless):
        by_end: dict[int, list[tuple[Deed, Roles]]] = {}
        for pattern, deed in patterns:
            for end, roles in text.match(pattern, start):
                if deed is not put_too or roles["place"].anchors:
                    by_end.setdefault(end, []).append((deed, roles | {"typed": text.quote(start, end)}))
        for end, readings in by_end.items():
            most = max(ownness(roles.values()) for _, roles in readings)
            best = [(deed, roles) for deed, roles in readings if ownness(roles.values()) == most]
            _offer(found, end, (Clause(best[:_MOST_READINGS], start, end, most, patterns is QUESTIONS),))
    return found
