"""One utterance to text, with Whisper.

Telling Whisper what to expect makes it far better at the commands, and apt to hear them where there are
none. So a command stands only if several prompts agree on it, and the model does not clearly hear something
else when it is told to expect other words.
"""

import itertools
import math
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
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
_WORKERS = 2
# Whisper clips the first word of a recording that starts with it.
_LEAD_IN_S = 0.5
_LONGEST_COMMAND_S = 6.0
_TOKENS_PER_S = 8
_MAX_PROMPT_TOKENS = 200
# Short, hurried words are told apart better when they are played a little slower.
_COMMAND_STRETCH = (11, 10)
# Chances that the model gives to a meaning, summed over its spellings, and ratios of such chances.
_PLAUSIBLE, _LEAD_OVER_COMMANDS, _LEAD_OVER_OTHER_SPEECH = 0.3, 2.5, 2
_CLEARLY_OTHER_SPEECH, _CLEARLY_OTHER_COMMAND, _OVERRULING_LEAD = 0.2, 0.01, 20
_DESTRUCTIVE_SUPPORT, _DESTRUCTIVE_LEAD = 0.05, 2
_NOT_SPEECH = 0.8


@dataclass(frozen=True)
class Grammar:
    prompts: tuple[str, ...]
    """Each is a run of example commands."""
    decoy: str
    """Sentences that are built like the commands, from other words."""
    meaning: Callable[[str], str | None]
    """The same text for every wording of one command, and None for anything else."""
    destructive: Collection[str] = ()
    """The meanings that have to be heard with the decoy as well."""
    in_decoy: Collection[str] = ()
    """Harmless meanings that the decoy has an example of, and the prompts do not. Its word is enough."""
    names: Callable[[str], set[str]] = lambda text: set()
    """The words of any text that tell one command from another, such as a colour."""


_Guesses = list[tuple[str, float]]
_NOTHING: _Guesses = [("", 1.0)]


class _Votes:
    """The mean chance of each command, and of each other sentence, over several readings of a sound."""

    def __init__(self, readings: list[_Guesses], grammar: Grammar) -> None:
        guesses = sorted(itertools.chain(*readings), key=lambda guess: -guess[1])
        self.likeliest = guesses[0][0]
        self._names = grammar.names
        self._guesses = [(text, chance / len(readings)) for text, chance in guesses]
        self.commands: dict[str, float] = defaultdict(float)
        self.wording: dict[str, str] = {}
        others: dict[str, float] = defaultdict(float)
        for text, chance in guesses:
            if meaning := grammar.meaning(text):
                self.commands[meaning] += chance / len(readings)
                self.wording.setdefault(meaning, text)
            else:
                others[text.lower().strip(".,!?")] += chance / len(readings)
        self.best_other = max(others.values(), default=0.0)

    def best_rival(self, meaning: str) -> float:
        return max((chance for other, chance in self.commands.items() if other != meaning), default=0.0)

    def naming_otherwise(self, meaning: str) -> float:
        """The chance of all that names what `meaning` does not. "And orange pyramid" disputes a sphere."""
        return sum(chance for text, chance in self._guesses if self._names(text) - self._names(meaning))


def _stands(meaning: str, prompted: _Votes, decoyed: _Votes, destructive: bool) -> bool:
    lead = max(
        _LEAD_OVER_COMMANDS * prompted.best_rival(meaning), _LEAD_OVER_OTHER_SPEECH * prompted.best_other
    )
    if prompted.commands[meaning] < max(_PLAUSIBLE, lead):
        return False
    support, rival, other = decoyed.commands[meaning], decoyed.best_rival(meaning), decoyed.best_other
    if destructive:
        return support >= max(_DESTRUCTIVE_SUPPORT, _DESTRUCTIVE_LEAD * max(rival, other))
    overruling, rival = _OVERRULING_LEAD * support, max(rival, decoyed.naming_otherwise(meaning))
    return rival < max(_CLEARLY_OTHER_COMMAND, overruling) and other < max(_CLEARLY_OTHER_SPEECH, overruling)


def _withheld(text: str, grammar: Grammar) -> str:
    return f"{text} {UNCLEAR}" if grammar.meaning(text) else text


def _stretched(samples: Samples) -> Samples:
    # Imported late: it takes half a second, and nodes that only parse commands never need it.
    from scipy.signal import resample_poly

    return np.asarray(resample_poly(samples, *_COMMAND_STRETCH), np.float32)


class Recogniser:
    """Turns speech into text, with Whisper."""

    def __init__(self, model: Path, vocabulary: str = "", grammar: Grammar | None = None) -> None:
        """`vocabulary` is a prompt for free speech. With a grammar, doubtful commands are withheld."""
        library = speech_library("faster_whisper")
        # The library's own four threads are slower than one on a machine with fewer cores.
        threads = min(max(len(os.sched_getaffinity(0)) // _WORKERS, 1), 4)
        try:
            self._whisper = library.WhisperModel(
                str(model), device="cpu", compute_type="int8", cpu_threads=threads, num_workers=_WORKERS
            )
        except Exception as error:  # The tokenizer's library raises plain Exception.
            raise InputError(f"{model} is not a faster-whisper model: {error}") from error
        self._tokenizer = library.tokenizer.Tokenizer(
            self._whisper.hf_tokenizer, self._whisper.model.is_multilingual, "transcribe", "en"
        )
        self._vocabulary, self._grammar = vocabulary, grammar

    def transcribe(self, utterance: Utterance, abandoned: threading.Event | None = None) -> str:
        """Empty if it holds no words, or if `abandoned` is set before the work is done."""
        abandoned = abandoned or threading.Event()
        if abandoned.is_set():
            return ""
        duration_s = len(utterance.samples) / RATE_HZ
        heard = self._encode(_stretched(utterance.samples) if self._grammar else utterance.samples)

        def guess(prompt: str) -> _Guesses:
            return _NOTHING if abandoned.is_set() else self._guesses(heard, prompt, duration_s)

        if not utterance.whole:
            # A piece of a sentence can say the opposite of the whole.
            piece = guess("")[0][0]
            text = piece and f"{piece} {UNCLEAR}"
        elif self._grammar is None:
            text = guess(self._vocabulary)[0][0]
        elif duration_s > _LONGEST_COMMAND_S:
            text = _withheld(guess("")[0][0], self._grammar)
        else:
            text = self._command(guess, self._grammar)
        return "" if abandoned.is_set() else text

    @staticmethod
    def _command(guess: Callable[[str], _Guesses], grammar: Grammar) -> str:
        with ThreadPoolExecutor(_WORKERS) as pool:
            *with_prompts, with_decoy = pool.map(guess, (*grammar.prompts, grammar.decoy))
        prompted, decoyed = _Votes(with_prompts, grammar), _Votes([with_decoy], grammar)
        meaning = max(prompted.commands, key=prompted.commands.__getitem__, default=None)
        if meaning is not None and _stands(meaning, prompted, decoyed, meaning in grammar.destructive):
            return prompted.wording[meaning]
        for meaning in grammar.in_decoy:
            lead = _LEAD_OVER_OTHER_SPEECH * max(decoyed.best_other, decoyed.best_rival(meaning))
            if decoyed.commands[meaning] >= max(_CLEARLY_OTHER_SPEECH, lead):
                return decoyed.wording[meaning]
        return _withheld(decoyed.likeliest, grammar)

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
            return _NOTHING
        pairs = zip(result.sequences_ids, result.scores, strict=True)
        return [(tokenizer.decode(tokens).strip(), math.exp(score)) for tokens, score in pairs]
