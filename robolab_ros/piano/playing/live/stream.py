"""One take of live playing: a keyboard's events in, the hands' motion and the notes' fingers out."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.instrument import Instrument
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics.midi_event import CONTROL_CHANGE, NOTE_ON, MidiEvent
from robolab_ros.piano.messages import LiveNotes, NumberedNote
from robolab_ros.piano.playing.live.follower import Follower, LiveNote
from robolab_ros.piano.playing.live.listener import KeyboardListener
from robolab_ros.piano.playing.transit import transit
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.transforms import Settings, folded
from robolab_ros.piano.score.voices import UNISON_S
from robolab_ros.piano.score.writer import Played

COMMITTED_S = 0.135
"""The controller is up to 0.12 s ahead of the clock, and a goal takes a moment to reach it."""

_LONGEST_TAKE_S = 4 * 3600.0
_REPLAN_S = 0.09
_SOONEST_REPLAN_S = 0.015
_HOLD_S = 3.0
_NEWS_S = 0.1
_READINGS_S = 1.0
_OLDEST_READING_S = 0.04
_SLIP_S = 0.04
_MOST_BEHIND_S = 2.0
_BETWEEN_TAKES_S = 1.0
_DROPPED = "no finger can reach it in time"
_CUT = "released early: its finger or its hand is needed for another note"


class LiveStream:
    """As a `Stream`, it first carries the hands from `positions` to where they wait."""

    def __init__(
        self,
        instrument: Instrument,
        listener: KeyboardListener,
        settings: Settings,
        delay_s: float,
        positions: Floats,
        from_clock_s: float,
        wall_s: Callable[[], float],
    ) -> None:
        self._instrument, self._listener, self._settings = instrument, listener, settings
        self._delay_s, self._wall_s = delay_s, wall_s
        self._follower = Follower(instrument, settings.hands)
        waiting = self._follower.plan(from_clock_s, from_clock_s).positions[0]
        self._piece = transit(instrument, positions, waiting, from_clock_s)
        self._ready_s = self._planned_s = self._piece.end_s
        self.offset_s = from_clock_s
        self.until_clock_s = self.sure_until_clock_s = from_clock_s + _LONGEST_TAKE_S
        self._readings: deque[tuple[float, float]] = deque()
        """The wall time of each reading of the clock, and how far the clock was ahead of it."""
        self._ahead_s = -math.inf
        self._known_s = self._latest_s = from_clock_s
        self._changed = self._struck = self._pedalled = False
        self._down: dict[int, LiveNote] = {}
        self._count = 0
        self._untold: dict[LiveNote, int] = {}
        self.told: dict[int, NumberedNote] = {}
        self._told_s = -math.inf
        self.pedal_told: dict[float, float] = {}
        listener.take(wall_s())
        if listener.pedal:
            self._follower.pedal_spans_s.append((self._ready_s + delay_s, math.inf))

    def next_piece(self) -> Trajectory:
        return _held(self._piece)

    def pieces_due(self, clock_s: float, _clock_jump_s: float) -> Iterator[Trajectory]:
        wall_s = self._wall_s()
        now_s = self._now_s(clock_s, wall_s)
        for event in self._listener.take(wall_s):
            self._add(event, now_s)
            self._changed = True
        from_s = max(now_s + COMMITTED_S, self._ready_s)
        self._known_s = max(self._known_s, wall_s + self._ahead_s + self._delay_s)
        since_s = from_s - self._planned_s
        if self._follower.is_idle(from_s):
            if since_s > _HOLD_S / 3:
                self._planned_s = from_s
                yield _held(
                    Trajectory(self._piece.joint_names, np.array([from_s]), self._piece.positions[-1:])
                )
        elif since_s >= (_SOONEST_REPLAN_S if self._struck else _REPLAN_S):
            self._piece = self._follower.plan(from_s, self._known_s, self._changed)
            self._planned_s, self._changed, self._struck = from_s, False, False
            yield _held(self._piece)

    def news(self, plan: str) -> LiveNotes | None:
        """The notes that are new, or have changed, since the last call."""
        if self._wall_s() < self._told_s + _NEWS_S:
            return None
        notes, self._told_s = [], self._wall_s()
        for note, index in list(self._untold.items()):
            if (row := self._row(note, index)) != self.told.get(index):
                notes.append(row)
            self.told[index] = row
            if note.end_s < math.inf and note not in self._follower.notes:
                del self._untold[note]
        spans_s = self._follower.pedal_spans_s
        pedalled, self._pedalled = self._pedalled, bool(spans_s) and spans_s[-1][1] == math.inf
        pedal = [(down_s - self.offset_s, self._so_far_s(up_s) - self.offset_s) for down_s, up_s in spans_s]
        self.pedal_told |= dict(pedal)
        return LiveNotes(plan=plan, notes=notes, pedal_spans_s=pedal) if notes or pedalled else None

    def _now_s(self, clock_s: float, wall_s: float) -> float:
        """Also keeps `_ahead_s`, which must not move within a phrase, or the rhythm would."""
        self._readings.append((wall_s, clock_s - wall_s))
        while self._readings[0][0] < wall_s - _READINGS_S:
            self._readings.popleft()
        # Every reading is a little old, so the one that is furthest ahead is the truest.
        ahead_s = max(ahead_s for _, ahead_s in self._readings)
        resting = not self._down and clock_s > self._latest_s
        if ahead_s > self._ahead_s + _SLIP_S or (resting and abs(ahead_s - self._ahead_s) > _SLIP_S / 4):
            self._ahead_s = ahead_s
        return min(wall_s + ahead_s, clock_s + _OLDEST_READING_S)

    def _add(self, event: MidiEvent, now_s: float) -> None:
        (kind, number, value), spans_s = event.data, self._follower.pedal_spans_s
        at_s = self._latest_s = max(event.time_s + self._ahead_s + self._delay_s, self._latest_s)
        if kind == CONTROL_CHANGE:
            at_s, self._pedalled = max(at_s, now_s + COMMITTED_S), True
            if spans_s and spans_s[-1][1] == math.inf:
                spans_s[-1] = (spans_s[-1][0], max(at_s, spans_s[-1][0]))
            if value:
                spans_s.append((at_s, math.inf))
            return
        pitch, keys = number + self._settings.transpose, self._instrument.keyboard.pitches
        pitch = folded(pitch, range(keys[0], keys[-1] + 1)) if self._settings.fold else pitch
        if (held := self._down.get(pitch)) and kind == NOTE_ON and at_s - held.start_s <= UNISON_S:
            return
        if held:
            self._down.pop(pitch).end_s = at_s
        if kind == NOTE_ON:
            self._down[pitch] = note = LiveNote(at_s, pitch, value)
            self._untold[note], self._count = self._count, self._count + 1
            # In slow motion, or on an overloaded machine, the hands would fall ever further behind.
            note.settled = pitch not in keys or at_s > now_s + self._delay_s + _MOST_BEHIND_S
            self._follower.notes += [] if note.settled else [note]
            self._struck = True

    def _so_far_s(self, end_s: float) -> float:
        return end_s if end_s < math.inf else max(self._known_s, self._latest_s)

    def _row(self, note: LiveNote, index: int) -> NumberedNote:
        hand = self._instrument.hands[note.digit // 5] if note.digit >= 0 else None
        on_keys = note.pitch in self._instrument.keyboard.pitches
        dropped = note.settled and not hand
        return NumberedNote(
            note=index,
            start_s=round(note.start_s - self.offset_s, 6),
            duration_s=round(max(self._so_far_s(note.end_s) - note.start_s, UNISON_S), 6),
            pitch=note.pitch,
            velocity=note.velocity,
            hand=("left" if hand.side == "left" else "right") if hand else None,
            finger=note.digit % 5 + 1 if hand else None,
            link=hand.tip_link(note.digit % 5) if hand else None,
            status="dropped" if dropped else "shortened" if note.cut else "played",
            reason=(_DROPPED if on_keys else "outside the keyboard") if dropped else _CUT * bool(note.cut),
            section="",
        )


def as_score(takes: Sequence[LiveStream]) -> tuple[Score, list[Played]]:
    """The takes so far, one after another, and the hand and finger of each note."""
    notes: list[Note] = []
    pedal_s: list[tuple[float, float]] = []
    played: list[Played] = []
    start_s = 0.0
    for take in takes:
        rows = sorted(
            (row for row in take.told.values() if 0 <= row.pitch < 128),
            key=lambda row: (row.start_s, row.pitch),
        )
        if not rows:
            continue
        shift_s = start_s - rows[0].start_s
        notes += (Note(row.start_s + shift_s, row.pitch, row.duration_s, row.velocity) for row in rows)
        played += ((row.hand, row.finger) for row in rows)
        spans_s = ((down_s + shift_s, up_s + shift_s) for down_s, up_s in take.pedal_told.items())
        pedal_s += ((max(start_s, down_s), up_s) for down_s, up_s in spans_s if up_s > start_s)
        start_s = max([*(note.end_s for note in notes), *(up_s for _, up_s in pedal_s)]) + _BETWEEN_TAKES_S
    return Score(tuple(notes), tuple(pedal_s), "Live keyboard"), played


def _held(piece: Trajectory) -> Trajectory:
    """With its last pose kept for a while: a goal that ran out would lift the hands and end the take."""
    return Trajectory(
        piece.joint_names,
        np.append(piece.times_s, piece.end_s + _HOLD_S),
        np.vstack([piece.positions, piece.positions[-1]]),
    )
