"""Why a command was not understood, and what to say in its place.

A suggestion is the user's own sentence, mended, and the grammar must read it. No unknown verb is guessed
at, since it may mean the opposite of any guess, and no object changes its place.
"""

import difflib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby, pairwise

from robolab_ros.brain.language.amounts import numeral
from robolab_ros.brain.language.body import BODY
from robolab_ros.brain.language.clauses import JOINING_PATTERNS, clauses_of, is_empty
from robolab_ros.brain.language.grammar import literal_words
from robolab_ros.brain.language.lexicon import ENTRIES, Text, name_words, singular
from robolab_ros.brain.language.phrases import PHRASE_PATTERNS
from robolab_ros.brain.language.questions import QUESTIONS
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.language.verbs import VERBS
from robolab_ros.errors import RefusedError

_NEGATIONS = "not never no none nothing neither nor cannot dont without except avoid refrain instead"
_CONDITIONS = "if unless until while or but maybe"
_JOINS = (",", ";", "and", "then", "after", "before")


def explanation(typed: str, reader: Reader) -> str:
    text = Text(typed, reader.vocabulary)
    if is_empty(text):
        return f'the offline planner found nothing to do in that. Try "{reader.sayings()[0]}", or "help"'
    piece = Text(next(_unread_pieces(text, reader), typed), reader.vocabulary)
    for at, word in enumerate(piece.words):
        quoted = piece.quote(at, at + 1)
        if word in reader.vocabulary.nouns or word in reader.vocabulary.adjectives:
            continue
        if word in _NEGATIONS.split() or word.endswith("n't"):
            return f'the offline planner takes no negations ("{quoted}"): say only what the arm should do'
        if word in _CONDITIONS.split():
            return f'the offline planner takes no conditions or choices ("{quoted}")'
    attempts = (*_mendings(text, reader), *_examples_within(piece, reader))
    suggestion = next((f'"{each}", or ' for each in attempts if _is_read(each, reader)), "")
    return f'the offline planner does not understand "{piece.typed}". Try {suggestion}"help"'


def _is_read(typed: str, reader: Reader) -> bool:
    with suppress(RefusedError):
        return bool(clauses_of(typed, ["go home"], reader))
    return False


def _unread_pieces(text: Text, reader: Reader) -> Iterator[str]:
    for is_join, group in groupby(range(len(text.words)), lambda at: text.words[at] in _JOINS):
        positions = list(group)
        piece = Text(text.quote(positions[0], positions[-1] + 1), reader.vocabulary)
        is_part = is_join or is_empty(piece) or piece.whole("<things> [<place>]|<amount>")
        if not (is_part or _is_read(piece.typed, reader)):
            yield piece.typed


@cache
def _grammar_words() -> set[str]:
    verbs = (pattern for pattern, _ in (*BODY, *VERBS, *QUESTIONS))
    words = literal_words([*verbs, *PHRASE_PATTERNS, *JOINING_PATTERNS, *ENTRIES.values()])
    return {word for word in words if word.islower()}


def _mendings(text: Text, reader: Reader) -> Iterator[str]:
    """With its spelling mended, without an unknown adjective, without commas, and with a missing "put"."""
    vocabulary = reader.vocabulary
    known = _grammar_words() | literal_words(pattern for pattern, _ in reader.patterns)
    known |= vocabulary.nouns | vocabulary.adjectives
    spelt, shorter = text.typed, text.typed
    for at, token in reversed(list(enumerate(text.tokens))):
        word = token.word
        if not word.isalpha() or singular(word, frozenset(known)) or numeral(text.words[at:])[0]:
            continue
        likely = sorted(each for each in known if each[0] == word[0])
        swapped = [each for each in likely if sorted(each) == sorted(word)]
        alike = swapped or difflib.get_close_matches(word, likely, 1, 0.8)
        spelt = spelt[: token.start] + next(iter(alike), word) + spelt[token.end :]
        if at and text.words[at - 1] == "the" and text.phrases("traits", at + 1):
            shorter = shorter[: token.start] + shorter[text.tokens[at + 1].start :]
    yield from (spelt, shorter)
    joined = " ".join(spelt.replace(",", " ").split())
    if not any(word.lstrip("-")[:1].isdecimal() and before == "," for before, word in pairwise(text.words)):
        yield joined
        if any(roles["place"].anchors for roles in Text(joined, vocabulary).whole("<thing> <place>")):
            yield f"put {joined}"


def _examples_within(piece: Text, reader: Reader) -> Iterator[str]:
    """The examples that begin as it does, and whose other words all follow in it, in their order."""
    for example in sorted(reader.sayings(_mentioned(piece, reader)), key=len, reverse=True):
        words, rest = [word for word in name_words(example) if word != "the"], iter(piece.words)
        if words[0] in piece.edges[0] and all(word in rest for word in words):
            yield example


def _mentioned(text: Text, reader: Reader) -> list[str]:
    names = []
    for start in range(len(text.words)):
        for _, thing in text.phrases("thing", start):
            with suppress(RefusedError):
                if thing.traits and len(fitting := reader.fitting(thing)) == 1:
                    names += [name for name in fitting if reader.is_loose(name)]
    return list(dict.fromkeys(names))
