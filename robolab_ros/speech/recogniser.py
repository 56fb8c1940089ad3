"""One utterance to text, with Whisper.

Telling Whisper what to expect makes it far better at the commands, and apt to hear them where there are
none. So a command stands only if the model is sure enough of it, and does not clearly hear something else
when it is told nothing.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from robolab_ros.errors import InputError
from robolab_ros.speech.audio import RATE_HZ, Samples
from robolab_ros.speech.libraries import speech_library
from robolab_ros.speech.utterances import Utterance

UNCLEAR = "[unclear]"
"""Ends the transcript of what may have been a command, so that no grammar accepts it."""

_BEAM = 6
# Whisper clips the first word of a recording that starts with it.
_LEAD_IN_S = 0.5
_LONGEST_COMMAND_S = 6.0
_TOKENS_PER_S = 8
_MAX_PROMPT_TOKENS = 200
# Chances that the model gives to a meaning, summed over its spellings.
_PLAUSIBLE, _CERTAIN = 0.3, 0.85
_LEAD_OVER_COMMANDS, _LEAD_OVER_OTHER_SPEECH = 4, 2
_UNPROMPTED_DOUBT, _UNPROMPTED_SUPPORT = 0.15, 0.01
_NOT_SPEECH = 0.8


@dataclass(frozen=True)
class Grammar:
    prompt: str
    """Example commands."""
    meaning: Callable[[str], str | None]
    """The same text for every wording of one command, and None for anything else."""
    destructive: Collection[str] = ()
    """The meanings that have to be heard without the prompt as well."""


_Guesses = list[tuple[str, float]]


class Recogniser:
    def __init__(self, model: Path, vocabulary: str = "", grammar: Grammar | None = None) -> None:
        """`vocabulary` is a prompt for free speech. With a grammar, doubtful commands are withheld."""
        library = speech_library("faster_whisper")
        try:
            self._whisper = library.WhisperModel(str(model), device="cpu", compute_type="int8")
        except Exception as error:  # The tokenizer's library raises plain Exception.
            raise InputError(f"{model} is not a faster-whisper model: {error}") from error
        self._tokenizer = library.tokenizer.Tokenizer(
            self._whisper.hf_tokenizer, self._whisper.model.is_multilingual, "transcribe", "en"
        )
        self._prompt, self._grammar = vocabulary or (grammar.prompt if grammar else ""), grammar

    def transcribe(self, utterance: Utterance) -> str:
        """Empty if it holds no words."""
        duration_s, heard = len(utterance.samples) / RATE_HZ, self._encode(utterance.samples)
        if not utterance.whole:
            # A piece of a sentence can say the opposite of the whole.
            text = self._guesses(heard, "", duration_s)[0][0]
            return text and f"{text} {UNCLEAR}"
        if self._grammar is None:
            return self._guesses(heard, self._prompt, duration_s)[0][0]
        if duration_s > _LONGEST_COMMAND_S:
            return self._withheld(self._guesses(heard, "", duration_s)[0][0])
        guesses = self._guesses(heard, self._prompt, duration_s)
        example = guesses[0][0]
        if (
            self._grammar.meaning(example) not in (None, *self._grammar.destructive)
            and example in self._prompt
        ):
            # An example that merely sounds alike gets echoed whole, so it has to be heard without itself.
            guesses = self._guesses(heard, " ".join(self._prompt.replace(example, "").split()), duration_s)
        chances = self._chances(guesses)
        meaning = max(chances, key=lambda each: chances[each])
        text = next(text for text, _ in guesses if self._grammar.meaning(text) == meaning)
        chance, other_speech = chances.pop(meaning), chances.pop(None, 0.0)
        needed = (
            _PLAUSIBLE,
            _LEAD_OVER_COMMANDS * sum(chances.values()),
            _LEAD_OVER_OTHER_SPEECH * other_speech,
        )
        if meaning is None or chance < max(needed):
            return self._withheld(text)
        destructive = meaning in self._grammar.destructive
        if chance >= _CERTAIN and not destructive:
            return text
        plain = self._guesses(heard, "", duration_s)
        supported = self._chances(plain)[meaning] >= _UNPROMPTED_SUPPORT
        contradicted = plain[0][1] >= _UNPROMPTED_DOUBT and self._grammar.meaning(plain[0][0]) != meaning
        return self._withheld(plain[0][0]) if contradicted or (destructive and not supported) else text

    def _withheld(self, text: str) -> str:
        return f"{text} {UNCLEAR}" if self._grammar and self._grammar.meaning(text) else text

    def _chances(self, guesses: _Guesses) -> dict[str | None, float]:
        assert self._grammar is not None
        chances: dict[str | None, float] = defaultdict(float)
        for text, chance in guesses:
            chances[self._grammar.meaning(text)] += chance
        return chances

    def _encode(self, samples: Samples) -> Any:
        extractor = self._whisper.feature_extractor
        level = samples / max(2 * float(np.abs(samples).max(initial=0)), 1e-6)
        features = extractor(np.pad(level, round(_LEAD_IN_S * RATE_HZ)))[:, : extractor.nb_max_frames]
        # The model wants 30 s. Silence is the spectrogram's floor, which is cheaper to add than to compute.
        missing = extractor.nb_max_frames - features.shape[1]
        return self._whisper.encode(np.pad(features, ((0, 0), (0, missing)), constant_values=features.min()))

    def _guesses(self, heard: Any, prompt: str, duration_s: float) -> _Guesses:
        """The likeliest transcripts, best first, each with its chance."""
        tokenizer = self._tokenizer
        before = [tokenizer.sot_prev, *tokenizer.encode(f" {prompt}")[:_MAX_PROMPT_TOKENS]] if prompt else []
        start = [*before, *tokenizer.sot_sequence, tokenizer.no_timestamps]
        most = round(_TOKENS_PER_S * (duration_s + 1))
        beam = _BEAM if duration_s <= _LONGEST_COMMAND_S else 1
        (result,) = self._whisper.model.generate(
            heard,
            [start],
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=0,
            # CTranslate2 stops at half of this, or when the prompt and the answer together fill it.
            max_length=max(2 * most, len(start) + most),
            return_scores=True,
            return_no_speech_prob=True,
        )
        if result.no_speech_prob > _NOT_SPEECH:
            return [("", 1.0)]
        pairs = zip(result.sequences_ids, result.scores, strict=True)
        return [(tokenizer.decode(tokens).strip(), math.exp(score)) for tokens, score in pairs]
