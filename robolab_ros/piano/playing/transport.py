"""Play, pause, seek and loop.

Every change of course goes one way: stop the hands, plan what is left, wait until they are still, and begin
a new take from where they were measured. Only pause is different: it stops the clock, and the take goes on.
"""

import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from robolab_ros.errors import RefusedError
from robolab_ros.models.instrument import Instrument
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.piano.planning.preparation import LIVE, PlanRequest, Preparation, PreparedPiece
from robolab_ros.piano.playing.documents import VERSION, Json, Take
from robolab_ros.piano.playing.live.listener import KeyboardListener
from robolab_ros.piano.playing.live.stream import LiveStream
from robolab_ros.piano.playing.messages import LiveNotes, TransportState
from robolab_ros.piano.playing.stillness import HandStillness
from robolab_ros.piano.playing.streaming import Stream
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.transforms import LIVE_DELAY_S, Settings

_LARGEST_JUMP_S = 4.0
_CLOCK_SET_BACK_S = 0.1
_START_MARGIN_S = 0.25
_INSPECTION_RUN_UP_S = 1.5
_INSPECTION_BEFORE_S = 0.3
_INSPECTION_AFTER_S = 0.3


class Driver(Protocol):
    """The rest of the graph, as the transport sees it."""

    def clock_s(self) -> float:
        """The newest reading of the simulation clock."""

    def show_plan(self, plan: Json) -> None:
        """Publish the plan, and ask for its keyboard."""

    def move(self, goal: Trajectory) -> None: ...

    def stop_hands(self) -> None: ...

    def hold_clock(self, paused: bool) -> None: ...

    def slow_clock(self, slow: bool) -> None: ...


def check_position(score: Score, position_s: float) -> None:
    end_s = max((note.end_s for note in score.notes), default=0.0)
    if not 0 <= position_s <= end_s + 1e-6:
        raise RefusedError(f"the position must be from 0 to {end_s:.2f} s, not {position_s:g}")


class Transport:
    """Call `tick` as the clock moves, and `measure` with the joints while `wants_joints`."""

    def __init__(self, driver: Driver, score: Score, settings: Settings, *, piece: str = "") -> None:
        self.loop = self.paused = False
        self.failure = ""
        self.on_end: Callable[[Take | None], object] = lambda _take: None
        """Called at the end of the piece, with the take that reached it if any note was left to play."""
        self.listener, self.live_delay_s = KeyboardListener(), LIVE_DELAY_S
        self.on_live_notes: Callable[[LiveNotes], object] = lambda _news: None
        self.on_keyboard: Callable[[int], object] = lambda _keys: None
        """Called at each tick with the number of keys that the music needs, as soon as that is known."""
        self.live_stream: LiveStream | None = None
        """That of the latest live take."""
        self._before_live = PlanRequest(score, settings), piece
        self._driver, self._request, self._piece = driver, PlanRequest(score, settings), piece
        self._before_load: tuple[PlanRequest, str] | None = None
        self._preparation: Preparation | None = None
        self._prepared: PreparedPiece | None = None
        self._from_the_top: PreparedPiece | None = None
        self._stillness: HandStillness | None = None
        self._stream: Stream | LiveStream | None = None
        self._takes: deque[Take] = deque(maxlen=2)
        self._clock_s = 0.0
        self._clock_jumps_s: deque[float] = deque([0.0], maxlen=20)
        self._cued = self._at_end = self._slowed = False
        self._inspecting: int | None = None
        self._waiting_for = "the simulation"
        self._cue(0.0)

    @property
    def wants_joints(self) -> bool:
        return self._cued and not self.paused and not self._waiting_for

    @property
    def position_s(self) -> float:
        if self._stream is None or self._prepared is None:
            return self._request.from_s
        reached_s = self._takes[-1].score_s(min(self._clock_s, self._stream.sure_until_clock_s))
        return max(self._request.from_s, min(reached_s, float(self._prepared.document["end_s"])))

    @property
    def live(self) -> bool:
        """The hands copy what `listener` hears."""
        return self._request.score is LIVE

    @property
    def score(self) -> Score:
        """As it was read, with its pins."""
        return self._request.score

    @property
    def planned(self) -> PreparedPiece:
        """The plan that is on show. Raises RefusedError while that is of other music."""
        if self._prepared is None or not self._prepared.request.same_music(self._request):
            raise RefusedError("the piece is not planned yet")
        return self._prepared

    @property
    def shown(self) -> PreparedPiece | None:
        return self._prepared

    @property
    def _instrument(self) -> Instrument | None:
        latest = self._preparation or self._prepared
        return latest.instrument if latest else None

    @property
    def _running(self) -> bool:
        return self._cued or self._stream is not None

    def play(self) -> None:
        if not self._running:
            self._cue(0.0 if self._at_end else self._request.from_s)
        self._hold(False)

    def pause(self) -> None:
        if self._running:
            self._hold(True)
            self._end_inspection()

    def restart(self) -> None:
        self._cue(0.0)
        self._hold(False)

    def seek(self, position_s: float) -> None:
        check_position(self._request.score, position_s)
        running = self._running
        self._cue(position_s)
        self._cued = running

    def load(self, score: Score, piece: str = "") -> None:
        if not score.notes:
            raise RefusedError(f"{score.name}: {'; '.join(score.warnings)}")
        before = self._before_load or (replace(self._request, from_s=self.position_s), self._piece)
        self._request, self._piece, self._before_load = replace(self._request, score=score), piece, before
        self.restart()

    def set_live(self, live: bool) -> None:
        """Afterwards the piece from before is back, and waits to be played."""
        if live == self.live:
            return
        if live:
            self._before_live = replace(self._request, from_s=self.position_s), self._piece
        request, self._piece = (PlanRequest(LIVE, self._request.settings), "") if live else self._before_live
        self._request, self._before_load = replace(request, settings=self._request.settings), None
        self._cue(request.from_s)
        self._cued = live
        self._hold(False)

    def change(self, settings: Settings) -> None:
        self._revise(replace(self._request, settings=settings))

    def revise(self, score: Score) -> None:
        """The same piece, with other pins or tracks."""
        self._revise(replace(self._request, score=score))

    def _revise(self, request: PlanRequest) -> None:
        if not request.same_music(self._request):
            running, at_end, position_s = self._running, self._at_end, self.position_s
            self._request = request
            self._cue(0.0 if at_end else position_s)
            self._cued, self._at_end = running, at_end

    def inspect(self, index: int) -> None:
        """Play up to one note, cross it slowly, and pause."""
        notes = self.planned.document["notes"]
        if not 0 <= index < len(notes):
            raise RefusedError(f"there is no note {index}: the plan has {len(notes)}, numbered from 0")
        self._cue(max(0.0, notes[index]["start_s"] - _INSPECTION_RUN_UP_S * self._request.settings.tempo))
        self._inspecting = index
        self._hold(False)

    def cancel(self) -> None:
        """Give up the planning in progress, and go back to the piece before it, paused."""
        if self._preparation is None:
            raise RefusedError("nothing is being planned")
        self._give_up()

    def halt(self) -> None:
        """Somebody else has stopped the hands. The clock runs on, and `play` takes the piece up again."""
        if self._stream:
            self._cue(self.position_s)
            self._cued = False

    def wait_for(self, missing: str) -> None:
        """Name the nodes that are down, or "" when all are up. Play resumes where it broke off."""
        if missing:
            self._stillness = None
        if missing and self._stream:
            self._cue(self.position_s)
        elif self._waiting_for and not missing:
            self._driver.stop_hands()
            self._driver.hold_clock(self.paused)
        self._waiting_for = missing

    def measure(self, sample: JointSample) -> None:
        if self.wants_joints and (piano := self._instrument):
            self._stillness = self._stillness or HandStillness(piano)
            self._stillness.observe(sample)

    def tick(self) -> None:
        clock_s = self._driver.clock_s()
        if self._stream and clock_s < self._clock_s - _CLOCK_SET_BACK_S:
            # Physics has been restarted. Only the old clock can say where the music broke off.
            self._cue(self.position_s)
        # Reading and planning hold this process up, but they are over before a take begins.
        if clock_s != self._clock_s and self._preparation is None:
            self._clock_jumps_s.append(
                min(max(clock_s - self._clock_s, 0.0), _LARGEST_JUMP_S) if self._clock_s else 0.0
            )
        self._clock_s = clock_s
        if self._preparation and self._preparation.result:
            self._receive(self._preparation.result)
        if piano := self._instrument:
            self.on_keyboard(piano.keys)
        if self.wants_joints and self._preparation is None and self._prepared:
            self._begin_take(self._prepared)
        if self._stream and self.live and self.paused:
            self._cue(0.0)
        if self._stream:
            self._follow(self._stream)
        if not (self._stream and self.live):
            self.listener.take(time.monotonic())

    def state(self) -> Json:
        """`status`, as plain JSON values."""
        return {"version": VERSION, **self.status().model_dump(exclude={"answer"})}

    def status(self) -> TransportState:
        plan = self._prepared.document if self._prepared else {"start_s": 0.0, "end_s": 0.0}
        takes = [None, None, *self._takes]
        status = TransportState(
            state="finished"
            if self._at_end
            else "playing"
            if self._running and not self.paused
            else "paused",
            name=self._request.score.name,
            piece=self._piece,
            position_s=max(self._request.from_s, plan["start_s"]),
            start_s=plan["start_s"],
            end_s=plan["end_s"],
            progress=round(self._preparation.progress, 2) if self._preparation else None,
            message=self.failure,
            inspecting=self._inspecting,
            take=takes[-1],
            previous_take=takes[-2],
            answer=None,
            live=self.live,
        )
        if self._preparation:
            status.state, status.message = "planning", f"Planning {self._request.score.name}"
        elif self._waiting_for:
            status.state, status.message = "waiting", f"Waiting for {self._waiting_for}"
        return status

    def _hold(self, paused: bool) -> None:
        self.paused = paused
        self._driver.hold_clock(paused)

    def _cue(self, from_s: float) -> None:
        if self._stream:
            until_s = max(self._takes[-1].from_clock_s, min(self._clock_s, self._stream.sure_until_clock_s))
            self._takes[-1] = replace(self._takes[-1], until_clock_s=until_s, complete=False)
            self._driver.stop_hands()
        self._end_inspection()
        notes = self._request.score.notes
        self._request = replace(self._request, from_s=from_s if notes and from_s > notes[0].start_s else 0.0)
        self._stream, self._stillness, self.failure = None, None, ""
        self._cued, self._at_end = True, False
        if self._preparation and self._preparation.request.same_as(self._request):
            return
        if self._preparation:
            self._preparation.cancel()
        ready = [
            one for one in (self._prepared, self._from_the_top) if one and one.request.same_as(self._request)
        ]
        if ready:
            self._receive(ready[0])
        else:
            self._preparation = Preparation(self._request, self._prepared)

    def _receive(self, result: PreparedPiece | Exception) -> None:
        if isinstance(result, Exception):
            self.failure = f"{self._request.score.name} could not be planned: {result}"
            self._give_up()
            return
        if result is not self._prepared:
            self._driver.show_plan(result.document)
        self._preparation, self._prepared, self._before_load = None, result, None
        if not result.request.from_s:
            self._from_the_top = result

    def _give_up(self) -> None:
        if self._preparation:
            self._preparation.cancel()
        if self._before_load:
            request, self._piece = self._before_load
            self._request = replace(request, settings=self._request.settings)
        self._preparation, self._before_load, self._cued, self._inspecting = None, None, False, None

    def _begin_take(self, prepared: PreparedPiece) -> None:
        if prepared.plan is None and not self.live:
            self._finish(prepared)
        elif self._stillness and self._stillness.positions is not None:
            # The more the clock jumps between two readings, the shorter of time this process is.
            from_s = round(self._clock_s + _START_MARGIN_S + 2 * max(self._clock_jumps_s), 6)
            piano, settings, positions = (
                prepared.instrument,
                prepared.request.settings,
                self._stillness.positions,
            )
            plan, tempo = prepared.document["id"], settings.tempo
            stream: Stream | LiveStream
            if prepared.plan:
                stream = Stream(piano, prepared.plan, positions, from_s)
            else:
                stream = LiveStream(piano, self.listener, settings, self.live_delay_s, positions, from_s)
            self._driver.move(stream.next_piece())
            if self._driver.clock_s() > from_s:
                # Sent too late to be followed from its start.
                self._driver.stop_hands()
                self._stillness = None
                return
            if isinstance(stream, LiveStream):
                self.live_stream, plan, tempo = stream, uuid.uuid4().hex[:12], 1.0
                self._driver.show_plan(prepared.document | {"id": plan, "tempo": tempo})
            self._takes.append(Take(plan, tempo, stream.offset_s, from_s, stream.until_clock_s))
            self._stream, self._cued = stream, False

    def _follow(self, stream: Stream | LiveStream) -> None:
        assert self._prepared is not None
        if self._clock_s > stream.sure_until_clock_s:
            # This process was starved for seconds, and the hands have stopped. Take up the notes not played.
            self._cue(self.position_s)
            return
        for piece in stream.pieces_due(self._clock_s, max(self._clock_jumps_s)):
            self._driver.move(piece)
        if isinstance(stream, LiveStream) and (news := stream.news(self._takes[-1].plan)):
            self.on_live_notes(news)
        if self._inspecting is not None:
            self._steer_inspection(self._prepared.document["notes"][self._inspecting])
        if self._clock_s >= stream.until_clock_s and not self.paused:
            self._finish(self._prepared)

    def _finish(self, prepared: PreparedPiece) -> None:
        self._end_inspection()
        self.on_end(self._takes[-1] if self._stream else None)
        self._stream, self._cued, self._at_end = None, False, True
        self._request = replace(self._request, from_s=prepared.document["end_s"])
        if self.loop and self._request.score.notes:
            self._cue(0.0)

    def _steer_inspection(self, note: Json) -> None:
        since_s = self._clock_s - self._takes[-1].clock_s(note["start_s"])
        if not self._slowed and since_s >= -_INSPECTION_BEFORE_S - max(self._clock_jumps_s):
            self._slowed = True
            self._driver.slow_clock(True)
        if since_s >= min(note["duration_s"] / self._takes[-1].tempo / 2, _INSPECTION_AFTER_S):
            self.pause()

    def _end_inspection(self) -> None:
        if self._slowed:
            self._driver.slow_clock(False)
        self._inspecting, self._slowed = None, False
