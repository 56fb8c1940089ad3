"""Live sound to text, with Whisper at work while the pause after an utterance is still being timed."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from robolab_ros.speech.audio import Samples
from robolab_ros.speech.utterances import Utterance, utterances


def transcripts(
    sound: Iterable[Samples], transcribe: Callable[[Utterance, threading.Event], str]
) -> Iterator[str]:
    """The text of each utterance. `transcribe` may give up once its event is set: the speech went on."""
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
            for utterance in utterances(sound, begin):
                if utterance not in begun:
                    begin(utterance)
                # The sound waits in its queue meanwhile.
                yield begun[utterance].result()
        finally:
            abandoned.set()
