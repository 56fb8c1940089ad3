"""A chart parser: patterns over a lattice of words, which give every way to read a stretch of text.

    put [down] <what:things> (on|to) (side= left|right) +flag

`[ ]` may be left out, `( | )` is a choice, and `*` after either repeats it. `<role:phrase>` is a phrase of
another kind, `(role= ...)` keeps the words that it matched, and `+role` only sets a flag.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

Roles = dict[str, Any]
Edges = Mapping[str, Sequence[int]]
"""For each word that can be read at a position, where the text goes on after it."""

# Phrases nest, and "a on b on c on ..." has more readings, and deeper ones, than anyone could mean.
_READINGS_KEPT, _DEEPEST = 6, 24


@dataclass(frozen=True)
class Vocabulary:
    """The words that a scene has for its objects."""

    nouns: frozenset[str] = frozenset()
    adjectives: frozenset[str] = frozenset()
    names: frozenset[tuple[str, ...]] = frozenset()
    """The world's own names, each as its words."""
    own_nouns: frozenset[str] = frozenset()
    """The nouns that those end in."""


class Match(NamedTuple):
    end: int
    roles: Roles
    said: tuple[str, ...] = ()


class Chart:
    """Each phrase is looked for once at each position."""

    def __init__(self, words: Sequence[str], edges: Sequence[Edges], vocabulary: Vocabulary) -> None:
        self.words, self.edges, self.vocabulary = words, [*edges, {}], vocabulary
        self._found: dict[tuple[str, int], list[tuple[int, Any]]] = {}
        self._depth = 0

    def match(self, pattern: str, start: int) -> list[tuple[int, Roles]]:
        return [(end, roles) for end, roles, _ in _compiled(pattern).match(self, Match(start, {}))]

    def phrases(self, kind: str, start: int) -> list[tuple[int, Any]]:
        """The shortest first."""
        if (kind, start) not in self._found:
            self._depth += 1
            readings = list(_PHRASES[kind](self, start)) if self._depth < _DEEPEST else []
            self._depth -= 1
            by_end: dict[int, list[Any]] = {}
            for end, value in readings:
                if len(kept := by_end.setdefault(end, [])) < _READINGS_KEPT and value not in kept:
                    kept.append(value)
            self._found[kind, start] = [(end, each) for end in sorted(by_end) for each in by_end[end]]
        return self._found[kind, start]

    def text(self, start: int, end: int) -> str:
        return " ".join(self.words[start:end])


_Phrase = Callable[[Chart, int], Iterable[tuple[int, Any]]]
_PHRASES: dict[str, _Phrase] = {}


def phrase(kind: str) -> Callable[[_Phrase], _Phrase]:
    """Register what `<role:kind>` looks for. It gives the end and the value of each reading."""

    def register(parser: _Phrase) -> _Phrase:
        _PHRASES[kind] = parser
        return parser

    return register


def literal_words(patterns: Iterable[str]) -> set[str]:
    return {token for pattern in patterns for token in _tokens(pattern) if token.isalpha()}


@dataclass(frozen=True)
class _Pattern:
    match: Callable[[Chart, Match], list[Match]]
    """Every way to go on from a match so far."""
    firsts: frozenset[str] | None = None
    """The words that it must begin with, where that is known. It spares most of the work."""

    def may_begin(self, chart: Chart, at: int) -> bool:
        return self.firsts is None or not self.firsts.isdisjoint(chart.edges[at])


def _tokens(pattern: str) -> list[str]:
    return re.findall(r"<[\w:]+>|[()\[\]|*]|[^\s()\[\]|*]+", pattern)


@cache
def _compiled(pattern: str) -> _Pattern:
    return _choice(_tokens(pattern)[::-1])


def _choice(tokens: list[str]) -> _Pattern:
    """`tokens` are reversed, and are used up as far as the closing bracket."""
    options: list[list[_Pattern]] = [[]]
    while tokens and (token := tokens.pop()) not in ")]":
        if token == "|":
            options.append([])
        elif token == "*":
            options[-1].append(_repeated(options[-1].pop()))
        elif token in "([":
            role = tokens.pop()[:-1] if tokens[-1].endswith("=") else ""
            options[-1].append(_group(_choice(tokens), role, optional=token == "["))
        else:
            options[-1].append(_leaf(token))
    anywhere = {index for index, parts in enumerate(options) if parts[0].firsts is None}
    by_word: dict[str, set[int]] = {}
    for index, parts in enumerate(options):
        for word in parts[0].firsts or ():
            by_word.setdefault(word, set()).add(index)

    def match(chart: Chart, so_far: Match) -> list[Match]:
        likely = anywhere.union(*(by_word.get(word, ()) for word in chart.edges[so_far.end]))
        return [found for index in sorted(likely) for found in _in_turn(options[index], chart, so_far)]

    return _Pattern(match, None if anywhere else frozenset(by_word))


def _in_turn(parts: list[_Pattern], chart: Chart, so_far: Match) -> list[Match]:
    found = [so_far]
    for part in parts:
        found = [
            more for each in found if part.may_begin(chart, each.end) for more in part.match(chart, each)
        ]
        if not found:
            break
    return found


def _group(inner: _Pattern, role: str, optional: bool) -> _Pattern:
    def match(chart: Chart, so_far: Match) -> list[Match]:
        found = inner.match(chart, so_far) if inner.may_begin(chart, so_far.end) else []
        if role:
            skipped = len(so_far.said)
            found = [Match(end, roles | {role: " ".join(said[skipped:])}, said) for end, roles, said in found]
        return [*found, so_far] if optional else found

    return _Pattern(match, None if optional else inner.firsts)


def _repeated(inner: _Pattern) -> _Pattern:
    def match(chart: Chart, so_far: Match) -> list[Match]:
        found, ends = [so_far], {so_far.end}
        for each in found:
            for more in inner.match(chart, each):
                if more.end not in ends:
                    found.append(more)
                    ends.add(more.end)
        return found

    return _Pattern(match)


def _leaf(token: str) -> _Pattern:
    role, _, kind = token.strip("+<>").partition(":")

    def flag(chart: Chart, so_far: Match) -> list[Match]:
        return [so_far._replace(roles=so_far.roles | {role: True})]

    def nested(chart: Chart, so_far: Match) -> list[Match]:
        found = chart.phrases(kind or role, so_far.end)
        return [Match(end, so_far.roles | {role: value}, so_far.said) for end, value in found]

    def word(chart: Chart, so_far: Match) -> list[Match]:
        ends = chart.edges[so_far.end].get(token, ())
        return [Match(end, so_far.roles, (*so_far.said, token)) for end in ends]

    if token[0] in "+<":
        return _Pattern(flag if token[0] == "+" else nested)
    return _Pattern(word, frozenset([token]))
