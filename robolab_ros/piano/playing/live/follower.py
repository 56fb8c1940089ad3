"""Plans the next fraction of a second, again and again, from the few notes that are known so far.

Each window holds the last second's notes, which are settled, and those still to come, which may get other
fingers. The ordinary planner fingers it and moves the hands, as if they had known these notes all along. They
had not, so the path that was sent before fades into the new one, by the first note on which the two differ.
Both paths keep the hands' reach and hold the same keys, and those are linear bounds, so any mix of them does.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.models.keyboard import BLACK_TOP_Z_M, is_black
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.piano.planning import stroke
from robolab_ros.piano.planning.choreography import Choreography
from robolab_ros.piano.planning.demands import Demands, demands_of
from robolab_ros.piano.planning.fingering import finger
from robolab_ros.piano.planning.pedalling import pedal_spans_s
from robolab_ros.piano.planning.plan import PlannedNote
from robolab_ros.piano.planning.reach import reach_of
from robolab_ros.piano.planning.schedule import NOBODY, Schedule
from robolab_ros.piano.playing.live.fade import faded, shares
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.transforms import Division

WINDOW_S = 0.4
"""How much motion each plan holds."""

_FADE_S = (0.06, 0.25)
"""A note that is due sooner than the shortest fade keeps its finger."""
_REMEMBERED_S = 0.8
_MOST_UNSETTLED = 40
_IDLE_AFTER_S = 0.03
_HOME_PITCHES = {"left": 50, "right": 69}
_MIDDLE_FINGER = 2
_LIFT_S = 0.05
_HAIR_S = 1e-6


@dataclass(eq=False)
class LiveNote:
    """Times are on the simulation clock."""

    start_s: float
    pitch: int
    velocity: int
    end_s: float = math.inf
    """Until the player lets go."""
    digit: int = NOBODY
    onset_s: float = math.nan
    arrive_s: float = math.nan
    clear_s: float = math.nan
    cut: bool = False
    settled: bool = False
    stands_in: bool = False
    """Not a note, but the key over which an idle hand waits, so that the planner knows where it starts."""


class Follower:
    def __init__(self, instrument: Instrument, hands: Division = "written") -> None:
        self.notes: list[LiveNote] = []
        """Those that may still change, or that shape what comes next. Add each new note here."""
        self.pedal_spans_s: list[tuple[float, float]] = []
        """The last ends at infinity while the pedal is down."""
        self._instrument, self._reach, self._hands = instrument, reach_of(instrument), hands
        self._sides = self._reach.abilities.sides
        self._last = [
            LiveNote(0.0, _HOME_PITCHES[side], 127, digit=5 * place + _MIDDLE_FINGER)
            for place, side in enumerate(self._sides)
        ]
        self._motion: Choreography | None = None
        self._open_end_s = -math.inf
        self._sent: tuple[int, Floats] | None = None
        """Its first step, and the joints from there."""

    def is_idle(self, from_s: float) -> bool:
        """Nothing is going to move."""
        moving = any(not note.stands_in for note in self.notes)
        return not moving and all(up_s < from_s - WINDOW_S for _, up_s in self.pedal_spans_s)

    def plan(self, from_s: float, known_s: float, changed: bool = True) -> Trajectory:
        """Motion before `from_s` is past changing, and the player's doings are known up to `known_s`.

        Unless the notes or the pedal have `changed`, the last plan may simply go on.
        """
        first = math.ceil(from_s / STEP_S)
        from_s, last = first * STEP_S, first + round(WINDOW_S / STEP_S)
        stalled = self._settle(from_s)
        before = {note: (note.digit, note.arrive_s, note.clear_s) for note in self.notes}
        if changed or stalled or self._motion is None or from_s + WINDOW_S > self._open_end_s - _LIFT_S:
            self._stand_in(from_s)
            # What has not been let go is held for longer than this plan will be used.
            self._open_end_s = max(known_s, from_s) + 2 * WINDOW_S
            spans_s = tuple((down_s, min(up_s, self._open_end_s)) for down_s, up_s in self.pedal_spans_s)
            pedal_s = pedal_spans_s(spans_s if self._instrument.has_pedal else ())
            demands, timing = self._finger(from_s, self._open_end_s, spans_s, pedal_s)
            self._motion = Choreography(demands, timing, self._reach, pedal_s)
        times_s = STEP_S * np.arange(first, last + 1, dtype=np.float64)
        self._sent = first, self._faded(self._motion.rows(first, last), times_s, before)
        return Trajectory(self._instrument.driven_joints, times_s, self._sent[1])

    def _settle(self, from_s: float) -> bool:
        """True after a stall, in which the hands have stood still wherever the last plan left them."""
        sent_until_s = (self._sent[0] * STEP_S + WINDOW_S) if self._sent else math.inf
        stalled = from_s > sent_until_s and not all(note.stands_in for note in self.notes)
        for note in self.notes:
            if stalled and note.arrive_s < math.inf and note.clear_s > sent_until_s:
                note.digit = note.digit if note.onset_s < sent_until_s else NOBODY
                note.clear_s, note.cut, note.settled = sent_until_s, True, True
            note.settled |= note.arrive_s < from_s + _FADE_S[0]
            if note.settled and note.digit != NOBODY and note.clear_s > self._last[note.digit // 5].start_s:
                self._last[note.digit // 5] = replace(note, start_s=note.clear_s)
        coming = [note for note in self.notes if not note.settled]
        for note in coming[_MOST_UNSETTLED:]:
            note.settled = note.start_s < from_s + WINDOW_S and note.digit == NOBODY
        self.notes = [
            note
            for note in self.notes
            if not note.settled or (note.digit != NOBODY and note.clear_s > from_s - _REMEMBERED_S)
        ]
        self.pedal_spans_s = [span for span in self.pedal_spans_s if span[1] > from_s - 2 * _REMEMBERED_S]
        return stalled

    def _stand_in(self, from_s: float) -> None:
        """A note that has only just ended, so that its finger is back at its hover by `from_s`."""
        at_s, clear_s = from_s - 0.1, from_s - 0.012
        for place, last in enumerate(self._last):
            own = [note for note in self.notes if note.digit // 5 == place]
            if any(not note.stands_in and note.clear_s > from_s - _IDLE_AFTER_S for note in own):
                continue
            self.notes = [note for note in self.notes if not (note.stands_in and note in own)]
            others = [self._touch(note) for note in self.notes if note.digit // 5 == 1 - place]
            # The other hand may have pushed this one aside.
            outward = self._reach.abilities.pitches
            for pitch in (
                range(last.pitch, outward.stop) if place else range(last.pitch, outward.start - 1, -1)
            ):
                waiting = LiveNote(
                    at_s, pitch, 127, at_s, last.digit, at_s, at_s, clear_s, settled=True, stands_in=True
                )
                touch = self._touch(waiting)
                if self._reach.possible[touch] and np.isinf(self._reach.gap_s[touch, others]).all():
                    self.notes.append(waiting)
                    break

    def _touch(self, note: LiveNote) -> int:
        return (note.pitch - self._instrument.lowest_pitch) * self._reach.digits + note.digit

    def _finger(
        self, from_s: float, open_end_s: float, spans_s: tuple[tuple[float, float], ...], pedal_s: Floats
    ) -> tuple[Demands, Schedule]:
        live = sorted(self.notes, key=lambda note: note.start_s)
        notes = [self._as_note(note, from_s, open_end_s) for note in live]
        settled = [
            PlannedNote(
                note, self._sides[one.digit // 5], one.digit % 5 + 1, None, one.onset_s, 0, "played", ""
            )
            for note, one in zip(notes, live, strict=True)
            if one.settled
        ]
        demands = demands_of(
            Score(tuple(notes), spans_s), self._reach.abilities, pedal_s, self._hands, settled
        )
        live = [live[index] for index in demands.score_index]
        demands = _as_it_stands(demands, live, from_s)
        timing = finger(demands, self._reach.abilities)
        for place, note in enumerate(live):
            if not note.settled:
                note.digit, shift_s = int(timing.digit[place]), timing.shift_s[place]
                note.onset_s, note.arrive_s = (
                    demands.onset_s[place] + shift_s,
                    demands.arrive_s[place] + shift_s,
                )
            if not note.settled or note.clear_s - stroke.ascent_s(demands.pitch[place]) > from_s:
                note.clear_s = timing.clear_s[place]
                note.cut = timing.cut_by[place] != NOBODY or (note.settled and note.cut)
        return demands, timing

    def _as_note(self, note: LiveNote, from_s: float, open_end_s: float) -> Note:
        start_s = note.onset_s
        if not note.settled:
            # One that has come too late for its time is played as soon as it can be.
            descent_s = stroke.descent_s(np.array(note.pitch), np.array(float(note.velocity)))
            start_s = max(note.start_s, from_s + _FADE_S[0] + float(descent_s) - _HAIR_S)
        end_s = min(note.end_s, max(open_end_s, start_s + WINDOW_S))
        return Note(start_s, note.pitch, max(end_s - start_s, stroke.SHORTEST_HOLD_S), note.velocity)

    def _faded(
        self, new: Floats, times_s: Floats, before: dict[LiveNote, tuple[int, float, float]]
    ) -> Floats:
        if self._sent is None:
            return new
        from_s = times_s[0]
        differing_s = [
            note.arrive_s
            for note, (digit, arrive_s, clear_s) in before.items()
            if not note.settled
            and note.digit != NOBODY
            and (
                note.digit != digit
                or note.arrive_s < arrive_s
                or min(note.clear_s, from_s + _FADE_S[1]) > clear_s
            )
        ]
        fade_s = max(min([from_s + _FADE_S[1], *differing_s]) - from_s, STEP_S)
        steps = np.flatnonzero(times_s < from_s + fade_s + STEP_S)
        tops_m = np.zeros((self._reach.digits, len(steps)))
        for note in (note for note in self.notes if note.digit != NOBODY and is_black(note.pitch)):
            tops_m[note.digit, slice(*times_s.searchsorted((note.arrive_s, note.clear_s)))] = BLACK_TOP_Z_M
        first, sent = self._sent
        old = sent[np.clip(round(from_s / STEP_S) - first + steps, 0, len(sent) - 1)]
        share = shares(self._instrument, old, new[steps], fade_s)
        new[steps] = faded(self._instrument, old, new[steps], share, tops_m)
        return new


def _as_it_stands(demands: Demands, live: list[LiveNote], from_s: float) -> Demands:
    """The past cannot be changed: a key that is down now comes up no sooner than now."""
    settled, cut, stands_in = (
        np.array([getattr(note, name) for note in live], dtype=bool)
        for name in ("settled", "cut", "stands_in")
    )
    clear_s, ascent_s = np.array([note.clear_s for note in live]), stroke.ascent_s(demands.pitch)
    lifted = settled & (clear_s - ascent_s <= from_s)
    soonest_s = np.where(lifted, clear_s - _HAIR_S, np.maximum(demands.soonest_clear_s, from_s + ascent_s))
    full_s = np.where(settled & cut, np.minimum(demands.full_clear_s, clear_s), demands.full_clear_s)
    full_s = np.where(lifted, soonest_s, np.maximum(full_s, soonest_s))
    return replace(
        demands,
        # A key may have been down for minutes, and the motion's cost grows with the time that it covers.
        arrive_s=np.where(
            stands_in,
            clear_s - 2 * _HAIR_S,
            np.maximum(demands.arrive_s, np.minimum(from_s - 4.0, soonest_s)),
        ),
        soonest_clear_s=soonest_s,
        heard_clear_s=np.clip(demands.heard_clear_s, soonest_s, full_s),
        full_clear_s=full_s,
    )
