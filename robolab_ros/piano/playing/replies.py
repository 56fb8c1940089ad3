"""Who is waiting to hear: the open command gets one result, and an upload or an edit one answer."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal, NamedTuple

from robolab_ros.errors import RobolabError
from robolab_ros.piano.messages import PianoResult, Take, UploadAnswer
from robolab_ros.piano.score.notes import Score

_Ending = Literal["succeeded", "refused", "failed", "cancelled"]


class Asker(NamedTuple):
    id: str
    is_upload: bool
    """An upload is a command too, which is open until its piece has been played. An edit is not."""


class _Reading(NamedTuple):
    asker: Asker
    name: str
    score: Future[Score]
    then: Callable[[Score], None]


class Replies:
    def __init__(self, announce: Callable[[PianoResult], object]) -> None:
        self.command: str | None = None
        self.answer: UploadAnswer | None = None
        self.reading: _Reading | None = None
        self._announce, self._reader = announce, ThreadPoolExecutor(1, "reading")

    def tell(self, command: str, state: _Ending, message: str, take: Take | None = None) -> None:
        self._announce(
            PianoResult(id=command, state=state, ok=state == "succeeded", message=message, take=take)
        )

    def end_command(self, state: _Ending, message: str, take: Take | None = None) -> None:
        if self.command is not None:
            self.tell(self.command, state, message, take)
        self.command = None

    def accept(self, asker: Asker, score: Score) -> None:
        message = f"{score.name}: {len(score.notes)} notes" if asker.is_upload else ""
        self.answer = UploadAnswer(id=asker.id, ok=True, message=message)
        if asker.is_upload:
            self.command = asker.id

    def refuse(self, asker: Asker, reason: str, state: _Ending = "refused") -> None:
        self.answer = UploadAnswer(id=asker.id, ok=False, message=reason)
        if asker.is_upload:
            self.tell(asker.id, state, reason)

    def read(self, asker: Asker, name: str, read: Callable[[], Score], then: Callable[[Score], None]) -> None:
        """On a thread, as a large file takes seconds and the music must go on. `collect` calls `then`."""
        self.drop_reading(f"{name} was sent in its place")
        self.reading = _Reading(asker, name, self._reader.submit(read), then)

    def collect(self) -> None:
        if (reading := self.reading) and reading.score.done():
            self.reading = None
            try:
                reading.then(score := reading.score.result())
                self.accept(reading.asker, score)
            except RobolabError as error:
                self.refuse(reading.asker, str(error))
            except Exception as error:  # Whoever waits must hear of any failure, or would wait for ever.
                self.refuse(reading.asker, f"{reading.name} could not be read: {error!r}")

    def drop_reading(self, reason: str) -> None:
        if reading := self.reading:
            self.reading = None
            reading.score.cancel()
            self.refuse(reading.asker, reason, "cancelled")

    def cancel_all(self, reason: str) -> None:
        self.drop_reading(reason)
        self.end_command("cancelled", reason)
