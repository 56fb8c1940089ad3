"""From a command to its clauses, each with every way to read it; or else to the nearest command that is
understood."""

import difflib
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

from robolab_ros.brain.language import rearranging  # noqa: F401 (its verbs register themselves)
from robolab_ros.brain.language.grammar import WORDS, Reading, Vocabulary, compiled
from robolab_ros.brain.language.phrases import ALL_PATTERNS, singular
from robolab_ros.brain.language.questions import QUESTIONS
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.language.verbs import VERBS
from robolab_ros.brain.language.wording import _in_crate_words, _sentences, as_typed
from robolab_ros.brain.memory import jaccard
from robolab_ros.errors import RefusedError

_AGAIN = (
    r"(?:(?:do|repeat)(?: (?:it|that|this|same(?: thing)?|last (?:command|move|movement)))? )?again|repeat"
    r"(?: (?:it|that|last (?:command|move|movement)))?"
)
_PACE = r"\b(?:(?:very|really|nice and) )?(slowly|slow|quickly|fast)\b"
# These add nothing to what the skills do anyway: what is set beside another is set square to it.
_SQUARELY = (
    r" (?:, )?(?:with (?:their )?(?:edges|sides) (?:aligned|lined up|flush)|in (?:same|a straight) "
    r"(?:row|line) as it)$"
)
_MOST_READINGS = 8
_AMOUNT_WORDS = "mm cm m deg rad turn turns x y z position point coordinate coordinates location spot"
_BODY_WORDS = "wave nod shake bow dance stretch clap home open close gripper left right degrees stop wait the"


@dataclass(frozen=True)
class Clause:
    readings: Sequence[tuple[Callable[[Any, Any], object], Any]]
    """What to do and the words that say to what, the likeliest first."""
    slowly: bool = False
    asks: bool = False


def clauses_of(text: str, earlier: list[str], reader: Reader) -> list[Clause]:
    """The whole command is read before any of it is planned. Raises RefusedError."""
    try:
        return _read(text, earlier, reader)
    except _UnreadError as error:
        quoted = as_typed(error.args[0], text)
        raise RefusedError(
            f'the offline planner does not understand "{quoted}". Try "{_nearest(quoted, reader)}", or "help"'
        ) from None


class _UnreadError(RefusedError):
    pass


def _read(text: str, earlier: list[str], reader: Reader) -> list[Clause]:
    clauses: list[Clause] = []
    for sentence in _sentences(text):
        if not re.fullmatch(_AGAIN, sentence):
            clauses += _split(sentence, text, reader, follows=bool(clauses))
        elif clauses:
            clauses.append(clauses[-1])
        elif earlier:
            clauses += _read(earlier[-1], earlier[:-1], reader)
        else:
            raise RefusedError("there is no earlier command to repeat")
    if not clauses:
        raise RefusedError(
            f'the offline planner found nothing to do in that. Try "{reader.sayings()[0]}", or "help"'
        )
    return clauses


def _split(sentence: str, typed: str, reader: Reader, follows: bool) -> list[Clause]:
    """Commas and "and" join objects too, so the longest clause that leaves a readable rest wins."""
    pieces, quote = re.split(r" (and|,) ", sentence), partial(as_typed, sentence, typed)
    # For each piece, the clauses from there to the end. None where the rest cannot be read.
    rest: dict[int, list[Clause] | None] = {len(pieces) + 1: []}
    for start in range(len(pieces) - 1, -1, -2):
        rest[start] = None
        for end in range(len(pieces), start, -2):
            if (later := rest[end + 1]) is not None and (
                found := _clause(" ".join(pieces[start:end]), reader, bool(start) or follows, quote)
            ):
                rest[start] = [found, *later]
                break
    if (clauses := rest[0]) is None:
        unread = (
            piece
            for piece in pieces[::2]
            if not _clause(piece, reader, True, quote)
            and not any(Reading(piece, reader.vocabulary).whole("<things>"))
        )
        raise _UnreadError(next(unread, sentence))
    return clauses


def _clause(words: str, reader: Reader, follows: bool, quote: Callable[[], str]) -> Clause | None:
    slowly = any(word.startswith("slow") for word in re.findall(_PACE, words))
    words = " ".join(re.sub(f"{_PACE}|{_SQUARELY}", "", words).split())
    plain = _in_crate_words(words)
    for rule in reader.body_rules:
        if (found := rule.match(plain)) is not None:
            return Clause([(rule.action, found)], slowly)
    reading = _reading(words, reader.vocabulary)
    if not all(_is_known(word, reader.vocabulary) for word in reading.words):
        return None
    for table in (VERBS, QUESTIONS):
        every = (
            (deed, roles | {"typed": quote}) for pattern, deed in table for roles in reading.whole(pattern)
        )
        if readings := list(islice(every, _MOST_READINGS)):
            return Clause(readings, slowly, table is QUESTIONS)
    # A clause may have no verb of its own, as in "put 1 on 2 and 3 on 4".
    if follows and any(roles["place"].anchors for roles in reading.whole("<thing> <place>")):
        return _clause(f"put {words}", reader, False, quote)
    return None


_reading = lru_cache(maxsize=64)(Reading)


@cache
def _grammar_words() -> frozenset[str]:
    for pattern in (*ALL_PATTERNS, *(pattern for pattern, _ in (*VERBS, *QUESTIONS))):
        compiled(pattern)
    return frozenset((*WORDS, *_AMOUNT_WORDS.split()))


def _is_known(word: str, vocabulary: Vocabulary) -> bool:
    named = word in vocabulary.adjectives or singular(word, vocabulary.nouns)
    return bool(named or word in _grammar_words() or not word.isalpha())


@lru_cache(maxsize=256)
def _mended(word: str, vocabulary: Vocabulary) -> str:
    known = sorted({*_grammar_words(), *vocabulary.nouns, *vocabulary.adjectives, *_BODY_WORDS.split()})
    return next(
        iter(difflib.get_close_matches(word, [each for each in known if each[0] == word[0]], 1, 0.75)), word
    )


def _nearest(typed: str, reader: Reader) -> str:
    """The same words with their spelling mended, or without those that are unknown, or else the example
    most like them."""
    words, vocabulary = re.findall(r"[\w'.,-]+", typed.casefold())[:30], reader.vocabulary
    plain = " ".join(_sentences_of(typed)).split()
    strange = [index for index, word in enumerate(words) if word in plain and not _is_known(word, vocabulary)]
    mended = [_mended(word, vocabulary) if index in strange else word for index, word in enumerate(words)]
    shorter = [word for index, word in enumerate(words) if index not in strange]
    for attempt in (mended, shorter) if strange else ():
        with suppress(RefusedError):
            _read(" ".join(attempt), [], reader)
            return " ".join(attempt)
    said = " ".join(_sentences_of(" ".join(mended)))
    return max(reader.sayings(_mentioned(said, reader)), key=lambda each: jaccard(each, f"{typed} {said}"))


@lru_cache(maxsize=256)
def _sentences_of(text: str) -> list[str]:
    with suppress(RefusedError):
        return _sentences(text)
    return []


def _mentioned(said: str, reader: Reader) -> list[str]:
    reading, names = Reading(said, reader.vocabulary), list[str]()
    for start in range(len(reading.words)):
        for _, thing in reading.phrases("thing", start):
            with suppress(RefusedError):
                if (
                    thing.traits
                    and len(fitting := reader.fitting(thing)) == 1
                    and not reader.is_furniture(fitting[0])
                ):
                    names += fitting
    return list(dict.fromkeys(names))
