"""Listening without end, on a thread of its own."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from robolab_ros.errors import RobolabError
from robolab_ros.pacing import paced
from robolab_ros.speech.audio import (
    RATE_HZ,
    NoMicrophoneError,
    Samples,
    file_sound,
    microphone_sound,
    resampled,
)
from robolab_ros.speech.libraries import require_speech
from robolab_ros.speech.model import speech_model
from robolab_ros.speech.recogniser import Grammar, Recogniser
from robolab_ros.speech.transcripts import transcripts
from robolab_ros.speech.utterances import Utterance

State = Literal["off", "loading", "listening", "no_microphone", "unavailable"]

_RETRY_S = 2.0
_BACKLOG_S = 10.0


@dataclass(frozen=True)
class ListenerStatus:
    state: State = "off"
    message: str = "no microphone is in use"
    heard: str = ""
    own_device: bool = False


class _Loan:
    """The sound of a borrowed microphone that has yet to be heard: the last few seconds of it at most."""

    def __init__(self) -> None:
        self._blocks: deque[tuple[Samples, int]] = deque()
        self._held_s = 0.0
        self._changed = threading.Condition()
        self.ended = False

    def put(self, samples: Samples, rate_hz: int) -> None:
        with self._changed:
            self._blocks.append((samples, rate_hz))
            self._held_s += len(samples) / rate_hz
            while self._held_s > _BACKLOG_S:
                self._pop()
            self._changed.notify()

    def end(self) -> None:
        with self._changed:
            self.ended = True
            self._changed.notify()

    def take(self) -> tuple[Samples, int] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._blocks or self.ended)
            return self._pop() if self._blocks else None

    def _pop(self) -> tuple[Samples, int]:
        samples, rate_hz = self._blocks.popleft()
        self._held_s -= len(samples) / rate_hz
        return samples, rate_hz


class Listener:
    """Calls `emit` with each transcript, and `report` with each change of status."""

    def __init__(
        self,
        model: str,
        vocabulary: str,
        grammar: Grammar | None,
        emit: Callable[[str], object],
        report: Callable[[ListenerStatus], object],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`clock` sets the pace of a file."""
        self._model, self._vocabulary, self._grammar = model, vocabulary, grammar
        self._emit, self._report, self._clock = emit, report, clock
        self._recogniser: Recogniser | None = None
        self._status = ListenerStatus()
        self._closed, self._microphone_off = threading.Event(), threading.Event()
        self._loan: _Loan | None = None
        self._own_said: tuple[State, str] = self._status.state, self._status.message
        self._loading, self._saying = threading.Lock(), threading.RLock()
        report(self._status)

    def listen(self, path: Path | None) -> None:
        """To a file or, with None, to the microphone whenever there is one."""
        threading.Thread(target=self._run, args=(path,), daemon=True).start()

    def borrow(self, source: str) -> None:
        """Listen to what `offer` brings, and to nothing else, until `give_back`."""
        loan = self._loan = _Loan()
        self._show("loading", f"waiting for {source}")
        threading.Thread(target=self._hear_loan, args=(loan, source), daemon=True).start()

    def offer(self, samples: Samples, rate_hz: int) -> None:
        if self._loan:
            self._loan.put(samples, rate_hz)

    def give_back(self, message: str) -> None:
        """What has been said so far is still heard."""
        with self._saying:
            loan, self._loan = self._loan, None
            self._show(*self._own_said if self._own_said[0] == "listening" else ("off", message))
        if loan:
            loan.end()

    def turn_microphone_off(self) -> None:
        """Its own, for good. A borrowed one goes on."""
        self._microphone_off.set()

    def close(self) -> None:
        self._closed.set()
        self.turn_microphone_off()
        self.give_back("")

    def _show(self, state: State, message: str) -> None:
        self._note(state=state, message=message)

    def _note(self, **news: Any) -> None:
        with self._saying:
            if (status := replace(self._status, **news)) != self._status:
                self._status = status
                if not self._closed.is_set():
                    self._report(status)

    def _say(self, state: State, message: str) -> None:
        """News of the listener's own source. A repeat does not push aside later news."""
        with self._saying:
            if (state, message) != self._own_said and not self._loan:
                self._show(state, message)
            self._own_said = state, message

    def _run(self, path: Path | None) -> None:
        try:
            require_speech()
            if path:
                self._hear_own(self._paced(file_sound(path)), path.name)
                self._say("off", f"{path.name} has ended")
            else:
                self._hear_microphone()
        except RobolabError as error:
            self._say("unavailable", str(error))

    def _hear_microphone(self) -> None:
        while not self._microphone_off.is_set():
            try:
                # Tried first, so that a machine with no microphone downloads nothing.
                next(microphone_sound())
                self._hear_own(self._own_sound(), "the microphone")
            except NoMicrophoneError as error:
                self._say("no_microphone", f'{error}; for your browser\'s, press "Use my microphone"')
            self._microphone_off.wait(_RETRY_S)
        self._say("off", "the microphone was turned off")

    def _own_sound(self) -> Iterator[Samples]:
        self._note(own_device=True)
        try:
            yield from itertools.takewhile(lambda _: not self._microphone_off.is_set(), microphone_sound())
        finally:
            self._note(own_device=False)

    def _hear_own(self, sound: Iterator[Samples], source: str) -> None:
        recogniser = self._load(self._say)
        self._say("listening", f"listening to {source}")
        # Both microphones may be in one room, and each command would then be carried out twice.
        self._hear((np.zeros_like(piece) if self._loan else piece for piece in sound), recogniser)

    def _hear_loan(self, loan: _Loan, source: str) -> None:
        def say(state: State, message: str) -> None:
            with self._saying:
                if self._loan is loan:
                    self._show(state, message)

        try:
            require_speech()
            recogniser = self._load(say)
            if not loan.ended:
                say("listening", f"listening to {source}")
                self._hear(resampled(iter(loan.take, None)), recogniser)
        except RobolabError as error:
            say("unavailable", str(error))

    def _load(self, say: Callable[[State, str], None]) -> Recogniser:
        with self._loading:
            if self._recogniser is None:
                say("loading", "loading the speech model")
                folder = speech_model(self._model, lambda text: say("loading", text))
                self._recogniser = Recogniser(folder, self._vocabulary, self._grammar)
                # The first run is the slowest, and should not be the user's.
                self._recogniser.transcribe(Utterance(np.zeros(RATE_HZ // 10, np.float32), 0.0))
            return self._recogniser

    def _hear(self, sound: Iterator[Samples], recogniser: Recogniser) -> None:
        until_closed = itertools.takewhile(lambda _: not self._closed.is_set(), sound)
        for text in transcripts(until_closed, recogniser.transcribe, self._grammar):
            if text and not self._closed.is_set():
                self._emit(text)
                self._note(heard=text)

    def _paced(self, sound: Iterator[Samples]) -> Iterator[Samples]:
        pieces, same = itertools.tee(sound)
        ends_s = itertools.accumulate(len(piece) / RATE_HZ for piece in same)
        for _, piece in paced(zip(ends_s, pieces, strict=True), self._closed, self._clock):
            yield piece
