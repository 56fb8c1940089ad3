"""Listening without end, on a thread of its own."""

import itertools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from robolab_ros.errors import RobolabError
from robolab_ros.pacing import paced
from robolab_ros.speech.audio import RATE_HZ, NoMicrophoneError, Samples, file_sound, microphone_sound
from robolab_ros.speech.libraries import require_speech
from robolab_ros.speech.model import speech_model
from robolab_ros.speech.recogniser import Grammar, Recogniser
from robolab_ros.speech.transcripts import transcripts
from robolab_ros.speech.utterances import Utterance

State = Literal["off", "loading", "listening", "no_microphone", "unavailable"]

_RETRY_S = 2.0


@dataclass(frozen=True)
class ListenerStatus:
    state: State = "off"
    message: str = "no microphone is in use"
    heard: str = ""


class Listener:
    """Calls `emit` with each transcript, and `report` with each change of status."""

    def __init__(
        self,
        model: str,
        vocabulary: str,
        grammar: Grammar | None,
        emit: Callable[[str], object],
        report: Callable[[ListenerStatus], object],
    ) -> None:
        self._model, self._vocabulary, self._grammar = model, vocabulary, grammar
        self._emit, self._report = emit, report
        self._recogniser: Recogniser | None = None
        self._status = ListenerStatus()
        self._closed = threading.Event()
        report(self._status)

    def listen(self, path: Path | None) -> None:
        """To a file, at the speed it was recorded; with None, to the microphone whenever there is one."""
        threading.Thread(target=self._run, args=(path,), daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _say(self, state: State, message: str, **more: str) -> None:
        if (status := replace(self._status, state=state, message=message, **more)) != self._status:
            self._status = status
            if not self._closed.is_set():
                self._report(status)

    def _run(self, path: Path | None) -> None:
        try:
            require_speech()
            if path:
                self._hear(self._in_real_time(file_sound(path)), path.name)
                self._say("off", f"{path.name} has ended")
            else:
                self._hear_microphone()
        except RobolabError as error:
            self._say("unavailable", str(error))

    def _hear_microphone(self) -> None:
        while not self._closed.is_set():
            try:
                # Tried first, so that a machine with no microphone downloads nothing.
                next(microphone_sound())
                self._hear(microphone_sound(), "the microphone")
            except NoMicrophoneError as error:
                self._say("no_microphone", str(error))
            self._closed.wait(_RETRY_S)

    def _hear(self, sound: Iterator[Samples], source: str) -> None:
        if self._recogniser is None:
            self._say("loading", "loading the speech model")
            folder = speech_model(self._model, lambda text: self._say("loading", text))
            self._recogniser = Recogniser(folder, self._vocabulary, self._grammar)
            # The first run is the slowest, and should not be the user's.
            self._recogniser.transcribe(Utterance(np.zeros(RATE_HZ // 10, np.float32), 0.0))
        self._say("listening", f"listening to {source}")
        until_closed = itertools.takewhile(lambda _: not self._closed.is_set(), sound)
        for text in transcripts(until_closed, self._recogniser.transcribe):
            if text and not self._closed.is_set():
                self._emit(text)
                self._say("listening", self._status.message, heard=text)

    def _in_real_time(self, sound: Iterator[Samples]) -> Iterator[Samples]:
        pieces, same = itertools.tee(sound)
        ends_s = itertools.accumulate(len(piece) / RATE_HZ for piece in same)
        for _, piece in paced(zip(ends_s, pieces, strict=True), self._closed):
            yield piece
