"""Patterns over whole words, which give every way to read a clause.

    put [down] <what:things> (on|to) (side= left|right) +flag

`[ ]` may be left out, `( | )` is a choice, and `*` after either repeats it. `<role:phrase>` is a phrase of
another kind, `(role= ...)` keeps the words that it matched, and `+role` only sets a flag.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

Roles = dict[str, Any]
Found = list[tuple[int, Roles]]
"""For each way to match: the index of the next word, and the roles."""
_Matcher = Callable[["Reading", int], Found]
_Phrase = Callable[["Reading", int], Iterable[tuple[int, Any]]]

WORDS: set[str] = set()
"""Every word of the patterns that have been used so far."""

_PHRASES: dict[str, _Phrase] = {}
# Phrases nest, and "a on b on c on ..." has more readings than anyone could mean.
_READINGS_KEPT = 6


@dataclass(frozen=True)
class Vocabulary:
    """The words that a scene has for its objects."""

    nouns: frozenset[str]
    adjectives: frozenset[str]
    names: frozenset[tuple[str, ...]] = frozenset()


class Reading:
    """One clause. Each phrase is looked for once at each word."""

    def __init__(self, clause: str, vocabulary: Vocabulary) -> None:
        self.words, self.vocabulary = tuple(clause.split()), vocabulary
        self.at = (*self.words, "")
        self._found: dict[tuple[str, int], list[tuple[int, Any]]] = {}

    def phrases(self, kind: str, start: int) -> list[tuple[int, Any]]:
        """The shortest first."""
        if (kind, start) not in self._found:
            by_end: dict[int, list[Any]] = {}
            for end, value in _PHRASES[kind](self, start) if start < len(self.words) else ():
                if len(kept := by_end.setdefault(end, [])) < _READINGS_KEPT and value not in kept:
                    kept.append(value)
            self._found[kind, start] = [(end, each) for end in sorted(by_end) for each in by_end[end]]
        return self._found[kind, start]

    def whole(self, pattern: str) -> Iterator[Roles]:
        return (roles for end, roles in self.match(pattern, 0) if end == len(self.words))

    def match(self, pattern: str, start: int) -> Found:
        return compiled(pattern).match(self, start)

    def text(self, start: int, end: int) -> str:
        return " ".join(self.words[start:end])


def phrase(kind: str) -> Callable[[_Phrase], _Phrase]:
    """Register what `<role:kind>` looks for."""

    def register(parser: _Phrase) -> _Phrase:
        _PHRASES[kind] = parser
        return parser

    return register


def regex_phrase(kind: str, pattern: str, value: Callable[[str], Any], most_words: int = 1) -> None:
    """For amounts, which have a digit in their first three words."""

    def parser(reading: Reading, start: int) -> Iterator[tuple[int, Any]]:
        if not any(map(str.isdigit, "".join(reading.words[start : start + min(most_words, 3)]))):
            return
        for end in range(start + 1, min(start + most_words, len(reading.words)) + 1):
            if re.fullmatch(pattern, text := reading.text(start, end)):
                yield end, value(text)

    _PHRASES[kind] = parser


@dataclass(frozen=True)
class _Node:
    match: _Matcher
    firsts: frozenset[str] | None = None
    """The words that a match must begin with, where that is known. It spares most of the work."""


@cache
def compiled(pattern: str) -> _Node:
    tokens = re.findall(r"<[\w:]+>|[()\[\]|*]|[^\s()\[\]|*]+", pattern)
    return _choice(tokens[::-1])


def _choice(tokens: list[str]) -> _Node:
    """`tokens` are reversed, and are used up as far as the closing bracket."""
    options: list[list[_Node]] = [[]]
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
    openings = [parts[0].firsts for parts in options]
    anywhere = [parts for parts in options if parts[0].firsts is None]
    words = frozenset().union(*(each or () for each in openings))
    by_word = {word: [parts for parts in options if word in (parts[0].firsts or (word,))] for word in words}

    def match(reading: Reading, start: int) -> Found:
        return [
            found
            for parts in by_word.get(reading.at[start], anywhere)
            for found in _in_turn(parts, reading, start)
        ]

    return _Node(match, None if anywhere else words)


def _in_turn(parts: list[_Node], reading: Reading, start: int) -> Found:
    found: Found = [(start, {})]
    for part in parts:
        if not (
            found := [
                (end, roles | more if more else roles)
                for middle, roles in found
                if part.firsts is None or reading.at[middle] in part.firsts
                for end, more in part.match(reading, middle)
            ]
        ):
            break
    return found


def _group(inner: _Node, role: str, optional: bool) -> _Node:
    def match(reading: Reading, start: int) -> Found:
        found = (
            inner.match(reading, start) if inner.firsts is None or reading.at[start] in inner.firsts else []
        )
        if role:
            found = [(end, roles | {role: reading.text(start, end)}) for end, roles in found]
        return [*found, (start, {})] if optional else found

    return _Node(match, None if optional else inner.firsts)


def _repeated(inner: _Node) -> _Node:
    def match(reading: Reading, start: int) -> Found:
        found: Found = [(start, {})]
        for middle, roles in found:
            found += [
                (end, roles | more) for end, more in inner.match(reading, middle) if end not in dict(found)
            ]
        return found

    return _Node(match)


def _leaf(token: str) -> _Node:
    if token.startswith("+"):
        return _Node(lambda reading, start: [(start, {token[1:]: True})])
    if token.startswith("<"):
        role, _, kind = token[1:-1].partition(":")
        return _Node(
            lambda reading, start: [
                (end, {role: value}) for end, value in reading.phrases(kind or role, start)
            ]
        )
    WORDS.add(token)
    return _Node(
        lambda reading, start: [(start + 1, {})] if reading.at[start] == token else [], frozenset([token])
    )
