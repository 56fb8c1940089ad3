"""All that `piano_planner` decides, with no ROS: what is played, from where, and how a command ends.

Every change of course goes one way: stop the hands, plan what is left, wait until they are at rest, and begin
a new take from where they were measured. Only pause is different: it stops the clock, and the take goes on.
"""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.piano.messages import PianoCommand, PianoEdit, PianoUpload, Take, TransportState
from robolab_ros.piano.midi_file import score_from_bytes
from robolab_ros.piano.planning.plan import PlannedNote
from robolab_ros.piano.playing.edits import content_of, with_pins, with_tracks
from robolab_ros.piano.playing.link import ControllerLink, Graph
from robolab_ros.piano.playing.live.listener import KeyboardListener
from robolab_ros.piano.playing.live.stream import LiveStream, as_score
from robolab_ros.piano.playing.loaded import LoadedPiece
from robolab_ros.piano.playing.preparation import PlanRequest, PreparedPiece
from robolab_ros.piano.playing.replies import Asker, Replies
from robolab_ros.piano.playing.streaming import Stream
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.pieces import bundled_score
from robolab_ros.piano.score.transforms import LIVE_DELAY_S, Settings
from robolab_ros.piano.score.writer import Played
from robolab_ros.text import printable

_LARGEST_JUMP_S = 4.0
_CLOCK_SET_BACK_S = 0.1
_START_MARGIN_S = 0.25
_INSPECTION_RUN_UP_S = 1.5
_INSPECTION_SLOW_S = 0.3
"""Before the note's onset, and at most after it."""
_WAIT_FOR_DIAGNOSTICS_S = 20.0
_LONGEST_ID, _LONGEST_NAME = 100, 200


class Transport:
    """Call `tick` as the clock moves, and after all else. A method that refuses raises RobolabError."""

    def __init__(
        self,
        graph: Graph,
        score: Score,
        settings: Settings,
        *,
        piece: str = "",
        wall_s: Callable[[], float] = time.monotonic,
    ) -> None:
        self.link, self.listener = ControllerLink(graph), KeyboardListener()
        self.loop, self.live_delay_s = False, LIVE_DELAY_S
        self.late_nodes: Sequence[str] = ["diagnostics"]
        """Those that are not up. The first note waits for everyone who is to hear it."""
        self.failure = ""
        self._graph, self._wall_s, self._replies = graph, wall_s, Replies(graph.announce)
        self._loaded = LoadedPiece(PlanRequest(score, settings), piece, graph.announce)
        self._stream: Stream | LiveStream | None = None
        self._takes: deque[Take] = deque(maxlen=2)
        self._live_takes: list[LiveStream] = []
        """Since a piece was last played, loaded or changed."""
        self._performance: list[LiveStream] = []
        """The latest of those in which a key was pressed."""
        self._clock_s, self._born_wall_s = 0.0, wall_s()
        self._clock_jumps_s: deque[float] = deque([0.0], maxlen=20)
        self._cued = self._at_end = self._begun = False
        self._inspecting: int | None = None
        self._cue(0.0)

    @property
    def live(self) -> bool:
        """The hands copy what `listener` hears."""
        return self._loaded.live

    def command(self, command: PianoCommand) -> None:
        """After a refusal, the music goes on as it was."""
        request = self._loaded.before_live[0] if self.live else self._loaded.request
        try:
            score = bundled_score(command.piece) if command.piece else request.score
            _check_position(score, command.position_s)
        except RobolabError as error:
            self._replies.tell(command.id, "refused", str(error))
            raise
        if command.piece:
            self.load(score, command.piece)
        self.set_live(False)
        self._replies.cancel_all("another command took over")
        self._cue(command.position_s)
        self.play()
        self._replies.command = command.id

    def upload(self, upload: PianoUpload) -> None:
        """The file is read, and answered, a little later. Its name is only a label."""
        asker, name = Asker(upload.id[:_LONGEST_ID], is_upload=True), printable(upload.name[:_LONGEST_NAME])
        try:
            data = content_of(upload)
        except RobolabError as error:
            self._replies.refuse(asker, str(error))
            raise
        read = partial(score_from_bytes, data, name, tracks=upload.tracks, channels=upload.channels)
        self._replies.read(asker, name, read, then=self.load)

    def edit(self, edit: PianoEdit) -> None:
        """An open command stays open."""
        asker = Asker(edit.id, is_upload=False)
        try:
            score = with_pins(self._loaded.request.score, edit.pins, self._loaded.prepared)
        except RobolabError as error:
            self._replies.refuse(asker, str(error))
            raise
        if edit.tracks is None and edit.channels is None:
            self._replies.drop_reading("the piece was changed")
            self._revise(score)
            self._replies.accept(asker, score)
        else:
            self._replies.read(asker, score.name, partial(with_tracks, score, edit), then=self._revise)

    def load(self, score: Score, piece: str = "") -> None:
        if not score.notes:
            raise RefusedError(f"{score.name}: {'; '.join(score.warnings)}")
        self._replies.cancel_all(f"{score.name} was loaded in its place")
        self._loaded.load(score, piece, self._position_s())
        self._live_takes = []
        self.restart()

    def set_live(self, live: bool) -> None:
        """Afterwards the piece from before is back, and waits to be played."""
        if live != self.live:
            self._replies.cancel_all("live playing took over")
            self._loaded.set_live(live, self._position_s())
            self._cue(self._loaded.request.from_s, running=live)
            self.link.hold_clock(False)

    def play(self) -> None:
        if not self._running:
            self._cue(self._position_s())
        self.link.hold_clock(False)

    def pause(self) -> None:
        if self._running:
            self.link.hold_clock(True)
            self._end_inspection()

    def restart(self) -> None:
        """Live playing has no start to go back to, and goes on."""
        if not self.live:
            self._cue(0.0)
        self.play()

    def seek(self, position_s: float) -> None:
        _check_position(self._loaded.request.score, position_s)
        if not self.live:
            self._move_to(position_s)

    def change(self, settings: Settings) -> None:
        self._replan(replace(self._loaded.request, settings=settings))

    def inspect(self, index: int) -> None:
        """Play up to one note, cross it slowly, and pause."""
        notes, tempo = self._loaded.planned().score.notes, self._loaded.request.settings.tempo
        if not 0 <= index < len(notes):
            raise RefusedError(f"there is no note {index}: the plan has {len(notes)}, numbered from 0")
        self._cue(max(0.0, notes[index].start_s - _INSPECTION_RUN_UP_S * tempo))
        self._inspecting = index
        self.play()

    def cancel(self) -> None:
        """Give up the reading, or else the planning: then the piece from before is back, paused."""
        if self._replies.reading:
            self._replies.drop_reading("reading was cancelled")
        elif self._loaded.preparation:
            self._loaded.give_up()
            self._cued, self._inspecting = False, None
            self._replies.end_command("cancelled", "planning was cancelled")
        else:
            raise RefusedError("nothing is being planned")

    def close(self) -> None:
        self._end_take()
        self._replies.drop_reading("piano_planner has stopped")
        self._replies.end_command("failed", "piano_planner has stopped")
        self.late_nodes, self._begun = ["piano_planner"], False

    def hear_goal(self, status: GoalStatus) -> None:
        """If the hands are lost, the clock runs on, and `play` takes the piece up again."""
        if (ending := self.link.hear_goal(status)) and self._running:
            self._cue(self._position_s(), running=False)
            if ending.state == "preempted":
                self._replies.end_command("cancelled", ending.reason)
            else:
                self.failure = f"motor_controller refused the motion: {ending.reason}"

    def tick(self) -> None:
        self._replies.collect()
        if failure := self._loaded.collect():
            self.failure, self._cued, self._inspecting = failure, False, None
        if self.failure:
            self._replies.end_command("failed", self.failure)
        # While goals would be lost, the last reading of the clock may be far behind too.
        if (missing := self._missing()) or self._graph.reaches_controller():
            self._read_clock(broken_off=bool(missing) or self.link.restarted)
            self.link.restarted = False
            if piano := self._loaded.instrument:
                self.link.ask_keys(piano.keys)
            if piano and self._cued and not self.link.paused and not missing:
                self._get_ready(self.link.resting_positions(piano))
            if self._stream:
                self._follow(self._stream)
        if not isinstance(self._stream, LiveStream):
            self.listener.take(self._wall_s())
        self.link.insist()

    def state(self) -> TransportState:
        loaded, takes = self._loaded, [None, None, *self._takes]
        start_s = loaded.prepared.document.start_s if loaded.prepared else 0.0
        playing = self._running and not self.link.paused
        state = TransportState(
            state="finished" if self._at_end else "playing" if playing else "paused",
            name=loaded.request.score.name,
            piece=loaded.piece,
            position_s=max(loaded.request.from_s, start_s),
            start_s=start_s,
            end_s=loaded.end_s,
            progress=None,
            message=self.failure,
            inspecting=self._inspecting,
            take=takes[-1],
            previous_take=takes[-2],
            answer=self._replies.answer,
            live=self.live,
            performance="latest" if self._performed_last else "earlier" if self._performance else "",
        )
        if self._replies.reading:
            state.state, state.message = "planning", f"Reading {self._replies.reading.name}"
        elif loaded.preparation:
            state.state, state.message = "planning", f"Planning {state.name}"
            state.progress = round(loaded.preparation.progress, 2)
        elif missing := self._missing():
            keys = self.link.coming_keys
            state.state = "waiting"
            state.message = f"Changing to {keys} keys" if keys else f"Waiting for {missing}"
        return state

    def performance(self) -> tuple[Score, Sequence[Played]]:
        """What was last played live, whatever has been played since."""
        if not self._performance:
            raise RefusedError("nothing has been played yet")
        return as_score(self._performance)

    def fingering(self) -> tuple[Score, Sequence[Played]]:
        """What there is to save: the notes, and the hand and finger of each."""
        if self.live or self._performed_last:
            return self.performance()
        planned = self._loaded.planned()
        return planned.score, [(note.hand, note.finger) for note in planned.fingering]

    @property
    def _running(self) -> bool:
        return self._cued or self._stream is not None

    @property
    def _performed_last(self) -> bool:
        return any(take.told for take in self._live_takes)

    def _position_s(self) -> float:
        """Where playing would go on from."""
        if self._stream is None:
            return 0.0 if self._at_end else self._loaded.request.from_s
        reached_s = self._takes[-1].score_s(min(self._clock_s, self._stream.sure_until_clock_s))
        return max(self._loaded.request.from_s, min(reached_s, self._loaded.end_s))

    def _missing(self) -> str:
        if self.link.missing or self._begun:
            return self.link.missing
        impatient = self._wall_s() - self._born_wall_s > _WAIT_FOR_DIAGNOSTICS_S
        late = [name for name in self.late_nodes if not (impatient and name == "diagnostics")]
        self._begun = not late
        return ", ".join(late)

    def _read_clock(self, broken_off: bool) -> None:
        clock_s = self._graph.clock_s()
        if self._stream and (broken_off or clock_s < self._clock_s - _CLOCK_SET_BACK_S):
            # After a restart of physics, only the old clock can say where the music broke off.
            self._move_to(self._position_s())
        # Reading and planning hold this process up, but they are over before a take begins.
        busy = self._loaded.preparation or self._replies.reading
        if self._clock_s and clock_s != self._clock_s and not busy:
            self._clock_jumps_s.append(min(max(clock_s - self._clock_s, 0.0), _LARGEST_JUMP_S))
        self._clock_s = clock_s

    def _revise(self, score: Score) -> None:
        """The same piece, with other pins or tracks."""
        if not self.live:
            self._live_takes = []
            self._replan(replace(self._loaded.request, score=score))

    def _replan(self, request: PlanRequest) -> None:
        if not request.same_music(self._loaded.request):
            at_end, self._loaded.request = self._at_end, request
            self._move_to(self._position_s())
            self._at_end = at_end

    def _move_to(self, position_s: float) -> None:
        """Music that was playing goes on from there. An inspection was going to pause, so it does now."""
        self._cue(position_s, running=self._running and self._inspecting is None)

    def _cue(self, from_s: float, running: bool = True) -> None:
        """End the take, and have a plan made from that place. If `running`, the next take follows."""
        self._end_take()
        self._cued, self._at_end, self.failure = running, False, ""
        self._loaded.plan_from(from_s)

    def _get_ready(self, resting: Floats | None) -> None:
        if self._loaded.preparation or not (prepared := self._loaded.prepared):
            return
        if prepared.plan is None and not self.live:
            self._finish()
        elif self.live and self._takes and self._takes[-1].plan == self._loaded.plan_id:
            # Topics overtake one another, so a take's plan goes out while the hands are coming to rest.
            self._loaded.show(prepared)
        elif resting is not None:
            self._begin_take(prepared, resting)

    def _begin_take(self, prepared: PreparedPiece, positions: Floats) -> None:
        # The more the clock jumps between two readings, the shorter of time this process is.
        from_s = round(self._clock_s + _START_MARGIN_S + 2 * max(self._clock_jumps_s), 6)
        piano, settings = prepared.instrument, prepared.request.settings
        stream: Stream | LiveStream
        if prepared.plan:
            stream = Stream(piano, prepared.plan, positions, from_s)
        else:
            stream = LiveStream(
                piano, self.listener, settings, self.live_delay_s, positions, from_s, self._wall_s
            )
        self.link.move(stream.next_piece())
        if self._graph.clock_s() > from_s:
            # Sent too late to be followed from its start.
            self.link.end_take()
            return
        self._live_takes = [*self._live_takes, stream] if isinstance(stream, LiveStream) else []
        tempo = 1.0 if self.live else settings.tempo
        self._takes.append(Take(self._loaded.plan_id, tempo, stream.offset_s, from_s, stream.until_clock_s))
        self._stream, self._cued = stream, False

    def _follow(self, stream: Stream | LiveStream) -> None:
        # Past that time, this process was starved for seconds, and the hands have stopped.
        if self._clock_s > stream.sure_until_clock_s or (self.live and self.link.paused):
            self._move_to(self._position_s())
            return
        for piece in stream.pieces_due(self._clock_s, max(self._clock_jumps_s)):
            self.link.move(piece)
        if isinstance(stream, LiveStream) and (news := stream.news(self._loaded.plan_id)):
            self._graph.announce(news)
            if news.notes:
                self._performance = self._live_takes
        if self._inspecting is not None:
            self._steer_inspection(self._loaded.planned().fingering[self._inspecting])
        if self._clock_s >= stream.until_clock_s and not self.link.paused:
            self._finish()

    def _finish(self) -> None:
        self._end_inspection()
        self._replies.end_command("succeeded", "played to the end", self._takes[-1] if self._stream else None)
        self._stream, self._cued, self._at_end = None, False, True
        self._loaded.request = replace(self._loaded.request, from_s=self._loaded.end_s)
        if self.loop:
            self._cue(0.0)

    def _end_take(self) -> None:
        self._end_inspection()
        if self._stream:
            until_s = max(self._takes[-1].from_clock_s, min(self._clock_s, self._stream.sure_until_clock_s))
            self._takes[-1] = replace(self._takes[-1], until_clock_s=until_s, complete=False)
            self._stream = None
            self.link.end_take()

    def _steer_inspection(self, note: PlannedNote) -> None:
        since_s = self._clock_s - self._takes[-1].clock_offset_s - note.onset_s
        if since_s >= -_INSPECTION_SLOW_S - max(self._clock_jumps_s):
            self.link.slow_clock(True)
        if since_s >= min((note.release_s - note.onset_s) / 2, _INSPECTION_SLOW_S):
            self.pause()

    def _end_inspection(self) -> None:
        self.link.slow_clock(False)
        self._inspecting = None


def _check_position(score: Score, position_s: float) -> None:
    end_s = max((note.end_s for note in score.notes), default=0.0)
    if not 0 <= position_s <= end_s + 1e-6:
        raise RefusedError(f"the position must be from 0 to {end_s:.2f} s, not {position_s:g}")
