"""All that `piano_planner` decides, with no ROS: when to wait or give way, and how a command ends."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from robolab_ros.errors import CancelledError, InputError, RefusedError, RobolabError
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.piano.playing.documents import Take
from robolab_ros.piano.playing.goal_driver import ControllerNews, GoalDriver, PhysicsNews
from robolab_ros.piano.playing.messages import (
    PianoCommand,
    PianoEdit,
    PianoResult,
    PianoUpload,
    TransportState,
    UploadAnswer,
)
from robolab_ros.piano.playing.transport import Transport, check_position
from robolab_ros.piano.score.edits import with_pins, with_tracks
from robolab_ros.piano.score.formats import is_sheet
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.pieces import bundled_score
from robolab_ros.piano.score.upload import content_of, read_upload
from robolab_ros.piano.score.writer import Played
from robolab_ros.text import printable

_WAIT_FOR_DIAGNOSTICS_S = 20.0
_LONGEST_ID = 100
_READER = threading.Lock()

_Ending = Literal["succeeded", "refused", "failed", "cancelled"]


@dataclass
class _Reading:
    """Sheet music takes seconds to read, and the music that is playing must go on meanwhile."""

    name: str
    score: Future[Score]
    then: Callable[[Callable[[], Score]], None]


class Conductor:
    """Call `tick` often, and after all else. `announce` gets one result for each command and upload."""

    def __init__(
        self, driver: GoalDriver, transport: Transport, announce: Callable[[PianoResult], object]
    ) -> None:
        self._driver, self._transport, self._announce = driver, transport, announce
        transport.on_end = lambda take: self._end("succeeded", "played to the end", take)
        transport.on_keyboard = driver.ask_keys
        self._answer: UploadAnswer | None = None
        self._command: str | None = None
        self._reading: _Reading | None = None
        self._late: Sequence[str] | None = None
        self._graph_was_ready = False
        self._born_wall_s = time.monotonic()

    def state(self) -> TransportState:
        state = self._transport.status()
        state.answer = self._answer
        if state.state == "waiting" and self._driver.coming_keys:
            state.message = f"Changing to {self._driver.coming_keys} keys"
        if self._reading:
            state.state, state.message, state.progress = "planning", f"Reading {self._reading.name}", None
        return state

    def fingering(self) -> tuple[Score, Sequence[Played]]:
        """The notes on show, and the hand and finger of each. Raises RefusedError."""
        if not self._transport.live:
            planned = self._transport.planned
            return planned.score, [(note.hand, note.finger) for note in planned.fingering]
        stream = self._transport.live_stream
        if not stream or not (played := stream.played())[1]:
            raise RefusedError("nothing has been played yet")
        return played

    def command(self, command: PianoCommand) -> None:
        """Raises RobolabError after announcing a refusal, and the music goes on as it was."""
        try:
            if command.piece:
                score = bundled_score(command.piece)
                check_position(score, command.position_s)
                self.load(score, command.piece)
            self.set_live(False)
            self._transport.seek(command.position_s)
        except RobolabError as error:
            self._tell(command.id, "refused", str(error))
            raise
        self._transport.play()
        self._end("cancelled", "another command took over")
        self._command = command.id

    def upload(self, upload: PianoUpload) -> None:
        """Raises as `command` does, but for sheet music: that is read, and refused, a little later."""
        name = upload.id[:_LONGEST_ID]

        def then(read: Callable[[], Score]) -> None:
            try:
                self.load(score := read())
            except RobolabError as error:
                self._answer = UploadAnswer(id=name, ok=False, message=str(error))
                self._tell(name, "cancelled" if isinstance(error, CancelledError) else "refused", str(error))
                raise
            self._answer = UploadAnswer(id=name, ok=True, message=f"{score.name}: {len(score.notes)} notes")
            self._command = name

        slow = False
        with suppress(InputError):
            slow = is_sheet(content_of(upload))
        self._read(printable(upload.name[:_LONGEST_ID]), lambda: read_upload(upload), then, slow)

    def edit(self, edit: PianoEdit) -> None:
        """Answers and raises as `upload` does. An open command stays open."""
        score, shown = self._transport.score, self._transport.shown

        def then(read: Callable[[], Score]) -> None:
            try:
                self._transport.revise(read())
            except RobolabError as error:
                self._answer = UploadAnswer(id=edit.id, ok=False, message=str(error))
                raise
            self._answer = UploadAnswer(id=edit.id, ok=True, message="")

        def edited() -> Score:
            pinned = with_pins(score, edit.pins, shown) if edit.pins else score
            return with_tracks(pinned, edit) if chooses else pinned

        chooses = edit.tracks is not None or edit.channels is not None
        self._stop_reading("the piece was changed")
        self._read(score.name, edited, then, slow=chooses and is_sheet(score.source))

    def load(self, score: Score, piece: str = "") -> None:
        self._transport.load(score, piece)
        self._stop_reading(f"{score.name} was loaded in its place")
        self._end("cancelled", f"{score.name} was loaded in its place")

    def set_live(self, live: bool) -> None:
        if live != self._transport.live:
            self._transport.set_live(live)
            self._stop_reading("live playing took over")
            self._end("cancelled", "live playing took over")

    def cancel(self) -> None:
        if self._reading:
            self._stop_reading("reading was cancelled")
            return
        self._transport.cancel()
        self._end("cancelled", "planning was cancelled")

    def close(self) -> None:
        self._transport.wait_for("piano_planner")
        self._stop_reading("piano_planner has stopped")
        self._end("failed", "piano_planner has stopped")

    def hear_health(self, late: Sequence[str]) -> None:
        """The nodes that are not up."""
        self._late = late

    def hear_physics(self, news: PhysicsNews) -> None:
        before = self._driver.physics_news
        self._driver.hear_physics(news)
        if before is None or before.session != news.session:
            self._transport.wait_for("physics_sim")
        if self._driver.clock_settled and (news.paused or not self._missing()):
            # Anyone may set the clock's own parameter.
            self._transport.paused = news.paused

    def hear_controller(self, news: ControllerNews) -> None:
        before = self._driver.controller_news
        if before and before.session != news.session:
            self._transport.wait_for("motor_controller")
        self._driver.hear_controller(news)

    def hear_goal(self, status: GoalStatus) -> None:
        if self._driver.hear_goal(status):
            self._transport.halt()
            if status.state == "preempted":
                self._end("cancelled", status.reason)
            else:
                self._transport.failure = f"motor_controller refused the motion: {status.reason}"

    def tick(self) -> None:
        driver, transport = self._driver, self._transport
        if (reading := self._reading) and reading.score.done():
            self._reading = None
            with suppress(RobolabError):
                reading.then(reading.score.result)
        if driver.cut_off:
            # Nothing sent now would arrive, and the last reading of the clock may be far behind.
            return
        transport.wait_for(self._missing())
        if transport.wants_joints and not driver.stopping and (sample := driver.measured()):
            transport.measure(sample)
        transport.tick()
        driver.insist()
        if transport.failure:
            self._end("failed", transport.failure)

    def _read(
        self, name: str, read: Callable[[], Score], then: Callable[[Callable[[], Score]], None], slow: bool
    ) -> None:
        if not slow:
            then(read)
            return
        self._stop_reading(f"{name} was sent in its place")
        self._reading = reading = _Reading(name, Future(), then)

        def run() -> None:
            # One at a time, and only the newest, so that a run of uploads cannot use up the machine.
            with _READER:
                try:
                    if reading is self._reading:
                        reading.score.set_result(read())
                except Exception as error:  # Whoever waits must hear of any failure, or would wait for ever.
                    known = isinstance(error, RobolabError)
                    reading.score.set_exception(
                        error if known else InputError(f"{name} could not be read: {error!r}")
                    )

        threading.Thread(target=run, name="reading", daemon=True).start()

    def _stop_reading(self, reason: str) -> None:
        def cancelled() -> Score:
            raise CancelledError(reason)

        if reading := self._reading:
            self._reading = None
            with suppress(CancelledError):
                reading.then(cancelled)

    def _missing(self) -> str:
        if self._driver.missing or self._graph_was_ready:
            return self._driver.missing
        # The first note waits for everyone who is to hear it. Later, the music goes on without them.
        late = self._late or ()
        if self._late is None and time.monotonic() - self._born_wall_s < _WAIT_FOR_DIAGNOSTICS_S:
            late = ["diagnostics"]
        self._graph_was_ready = not late
        return ", ".join(late)

    def _end(self, state: _Ending, message: str, take: Take | None = None) -> None:
        if self._command is not None:
            self._tell(self._command, state, message, take)
        self._command = None

    def _tell(self, name: str, state: _Ending, message: str, take: Take | None = None) -> None:
        self._announce(PianoResult(id=name, state=state, ok=state == "succeeded", message=message, take=take))
