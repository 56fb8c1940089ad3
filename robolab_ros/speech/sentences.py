"""Whether a pause ends a sentence. People stop in the middle of one, and its halves can mislead."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from robolab_ros.speech.recogniser import UNCLEAR, Grammar

BREATH_S = 1.0
"""After a shorter pause than this, any sentence may go on."""
THINKING_S = 2.5
"""After a shorter pause than this, one that is plainly unfinished goes on."""

_NEGATION = re.compile(r"\b(not|never|cannot|nobody|\w+n't)\b")
_SHORT_WORDS = 6
_DANGLING = re.compile(
    r"\b(a|an|the|my|to|of|on|onto|at|in|into|from|with|by|beside|and|or|but|if|unless|when|before|except|"
    r"say|says|said|word|will|would|should|could|might|can|you|please|um|uh|er|"
    r"put|move|pick|place|take|stack|turn|go|build|crate)$"
)
_STOP = re.compile(r"\b(stop|halt|freeze)( (it|now|please|moving))*$")


def _words(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.removesuffix(UNCLEAR).lower().replace("’", "'")))


def ends_in_stop(text: str) -> bool:
    return bool(_STOP.search(_words(text)))


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(_words(text)))


@dataclass(frozen=True)
class Pauses:
    """The rules, for the commands of a grammar or, with None, for free speech."""

    grammar: Grammar | None

    def patience_s(self, text: str) -> float:
        """How long a silence must follow these words before they are acted on."""
        if self.is_urgent(text) or self._is_harmless_command(text):
            return 0.0
        return THINKING_S if self._is_unfinished(text) else BREATH_S

    def is_urgent(self, text: str) -> bool:
        return self.grammar is None and ends_in_stop(text)

    def continues(self, first: str, second: str) -> bool:
        """Whether `second`, which began within the patience of `first`, is part of the same sentence."""
        if self._is_unfinished(first):
            return True
        return not (self._is_harmless_command(second) or (self.meaning(first) and self.meaning(second)))

    @property
    def meaning(self) -> Callable[[str], str | None]:
        return self.grammar.meaning if self.grammar else lambda text: None

    def _is_harmless_command(self, text: str) -> bool:
        return self.grammar is not None and self.meaning(text) not in (None, *self.grammar.destructive)

    def _is_unfinished(self, text: str) -> bool:
        words = _words(text)
        if not words or self.meaning(words):
            return False
        if _DANGLING.search(words) or (is_negated(text) and len(words.split()) <= _SHORT_WORDS):
            return True
        # A word that the example commands use, but never end on, such as a verb or a colour.
        examples, last = " ".join(self.grammar.prompts if self.grammar else ()).lower(), words.split()[-1]
        return f" {last} " in f" {examples}" and f" {last}." not in f" {examples}"
