"""Sound to sentences, with Whisper at work while the pause after an utterance is still being timed."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from robolab_ros.speech.audio import RATE_HZ, Samples
from robolab_ros.speech.recogniser import UNCLEAR, Grammar
from robolab_ros.speech.sentences import Pauses, is_negated
from robolab_ros.speech.utterances import MAX_UTTERANCE_S, Utterance, utterances_and_silences

_Transcribe = Callable[[Utterance, threading.Event], str]


def transcripts(
    sound: Iterable[Samples], transcribe: _Transcribe, grammar: Grammar | None = None, live: bool = True
) -> Iterator[str]:
    """The text of each sentence, which may span pauses.

    If `live`, `transcribe` starts as a pause begins, and may give up once its event is set: the speech went
    on. `grammar` tells which sentences are complete; it should be the one that `transcribe` listens for.
    """
    pauses = Pauses(grammar)
    held: tuple[Utterance, str] | None = None
    for heard in _transcribed(sound, transcribe, live):
        if isinstance(heard, float):
            if held and heard - held[0].end_s > pauses.patience_s(held[1]):
                yield held[1]
                held = None
            continue
        if held and pauses.continues(held[1], heard[1]):
            heard = _joined(held, heard, transcribe, pauses)
        elif held:
            yield held[1]
        held = heard
        if not (held[0].whole and pauses.patience_s(held[1])):
            yield held[1]
            held = None
    if held:
        yield held[1]


def _joined(
    first: tuple[Utterance, str], second: tuple[Utterance, str], transcribe: _Transcribe, pauses: Pauses
) -> tuple[Utterance, str]:
    samples = np.concatenate([first[0].samples, second[0].samples])
    both, text = Utterance(samples, second[0].end_s, second[0].whole), f"{first[1]} {second[1]}".strip()
    if pauses.is_urgent(second[1]) or not both.whole:
        return both, text
    if len(samples) > MAX_UTTERANCE_S * RATE_HZ:
        return Utterance(samples, both.end_s, whole=False), f"{text} {UNCLEAR}"
    # Whisper hears a word better among its neighbours, but must not lose a "not" that it has heard.
    again = transcribe(both, threading.Event())
    return both, text if is_negated(text) and not is_negated(again) else again


def _transcribed(
    sound: Iterable[Samples], transcribe: _Transcribe, live: bool
) -> Iterator[tuple[Utterance, str] | float]:
    begun: dict[Utterance, Future[str]] = {}
    abandoned = threading.Event()

    def begin(utterance: Utterance | None) -> None:
        nonlocal abandoned
        abandoned.set()
        abandoned = threading.Event()
        begun.clear()
        if utterance:
            begun[utterance] = worker.submit(transcribe, utterance, abandoned)

    with ThreadPoolExecutor(1) as worker:
        try:
            for heard in utterances_and_silences(sound, begin if live else lambda _: None):
                if isinstance(heard, float):
                    yield heard
                    continue
                if heard not in begun:
                    begin(heard)
                # The sound waits in its queue meanwhile.
                yield heard, begun[heard].result()
        finally:
            abandoned.set()
