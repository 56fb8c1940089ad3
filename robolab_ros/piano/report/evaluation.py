"""Compares what the keys did in one take with what its plan asked for."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from robolab_ros.physics.midi_event import (
    ALL_NOTES_OFF,
    CONTROL_CHANGE,
    NOTE_OFF,
    NOTE_ON,
    SUSTAIN,
    MidiEvent,
)
from robolab_ros.piano.messages import PianoPlan, PlanNote, Result, Stray, Take
from robolab_ros.piano.report.tally import SoundMatch, Tally
from robolab_ros.piano.score.voices import UNISON_S
from robolab_ros.piano.sound.sounding import Spans, Strike, listen, overlap_s

ONSET_WINDOW_S = 0.05
"""A strike of the right key this close to its time counts as the note."""
LATE_S = 0.5
"""Live, the hands take a note late if they must. Up to this long after its time, it is still that note."""
STUCK_S = 0.5
"""A key still down this long after it should have come up is stuck."""
REPEAT_GAP_S = 0.25
"""A note is a repetition if its key's last note ended this recently."""

# A note is not called missed until its event has had time to arrive.
_VERDICT_DELAY_S = 0.25

Gaps = Sequence[tuple[float, float]]
"""Stretches of the clock from which events may have been lost."""


@dataclass
class NoteMatch:
    """What became of one note. Times are on the simulation clock."""

    index: int
    target: PlanNote
    due_s: float
    end_s: float
    strike: Strike | None = None
    result: Result = "missed"
    release_s: float | None = None
    """When the key came up, if that was heard."""

    @property
    def error_ms(self) -> float | None:
        return None if self.strike is None else 1000 * (self.strike.time_s - self.due_s)

    @property
    def is_late(self) -> bool:
        return self.strike is not None and self.strike.time_s > self.due_s + ONSET_WINDOW_S


@dataclass
class TakeEvaluation:
    outcomes: list[NoteMatch]
    extras: list[tuple[Strike, Stray]]
    """Each strike that is no note of the score, as "extra" or "wrong_pitch"."""
    tally: Tally = field(default_factory=Tally)
    sections: dict[str, Tally] = field(default_factory=dict)
    unchecked: list[NoteMatch] = field(default_factory=list)
    """Notes that were due while nobody listened. They are not among `outcomes`."""
    final: bool = False
    """The take is over, and every note of it has its verdict."""


def wanted_sound(plan: PianoPlan, take: Take, unchecked: Container[int] = (), gaps_s: Gaps = ()) -> Spans:
    """The sound of a perfect performance, as it would be heard without these notes and these stretches."""
    events = []
    for index, note in enumerate(plan.notes):
        if note.status != "skipped" and index not in unchecked:
            # A microsecond early, so that a note's end never sorts after the next strike of its key.
            end_s = take.clock_s(note.start_s + note.duration_s) - 1e-6
            events.append(MidiEvent(take.clock_s(note.start_s), (NOTE_ON, note.pitch, 1), ""))
            events.append(MidiEvent(end_s, (NOTE_OFF, note.pitch, 0), ""))
    for down_s, up_s in (map(take.clock_s, span_s) for span_s in plan.pedal_spans_s):
        if not any(from_s <= down_s <= until_s for from_s, until_s in gaps_s):
            events.append(MidiEvent(down_s, (CONTROL_CHANGE, SUSTAIN, 127), ""))
            events.append(MidiEvent(up_s, (CONTROL_CHANGE, SUSTAIN, 0), ""))
    return listen(_as_heard(events, gaps_s))[1]


def _as_heard(events: Sequence[MidiEvent], gaps_s: Gaps) -> list[MidiEvent]:
    """In order. What was sounding when a gap began may have ended unheard."""
    lost = [MidiEvent(from_s, (CONTROL_CHANGE, ALL_NOTES_OFF, 0), "") for from_s, _ in gaps_s]
    return sorted([*events, *lost], key=lambda event: event.time_s)


def evaluate(
    plan: PianoPlan,
    take: Take,
    wanted: Spans,
    events: Sequence[MidiEvent],
    since_s: float,
    clock_s: float,
    gaps_s: Gaps = (),
) -> TakeEvaluation:
    """The take between two times. A note not yet due, or cut off, counts only if it was struck."""
    horizon_s = min(take.until_clock_s, clock_s - _VERDICT_DELAY_S)
    events = _as_heard(events, gaps_s)
    strikes, sound = listen(events)
    outcomes = [
        NoteMatch(index, target, due_s, take.clock_s(target.start_s + target.duration_s))
        for index, target in enumerate(plan.notes)
        if target.status != "skipped" and (due_s := take.clock_s(target.start_s)) <= clock_s + ONSET_WINDOW_S
    ]
    unmatched = _match(outcomes, strikes, ONSET_WINDOW_S)
    owed = [one for one in outcomes if plan.is_live and not one.strike and one.target.status != "dropped"]
    unmatched = [strike for strike in _match(owed, unmatched, LATE_S) if strike.time_s >= since_s]
    unheard_s = {math.inf, *(from_s for from_s, _ in gaps_s)}
    for outcome in outcomes:
        in_gap = any(from_s - ONSET_WINDOW_S <= outcome.due_s <= until_s for from_s, until_s in gaps_s)
        if outcome.due_s < since_s or (in_gap and not outcome.strike and outcome.target.status != "dropped"):
            outcome.result, outcome.strike = "unchecked", None
        if outcome.strike and outcome.strike.release_s not in unheard_s:
            outcome.release_s = outcome.strike.release_s
    unchecked = [one for one in outcomes if one.result == "unchecked" and one.due_s <= horizon_s]
    outcomes = [outcome for outcome in outcomes if outcome.result != "unchecked"]
    # Up to the last note struck, every note has a verdict.
    last_s = max(
        (outcome.due_s - ONSET_WINDOW_S for outcome in outcomes if outcome.strike), default=horizon_s
    )
    outcomes = [outcome for outcome in outcomes if outcome.strike or outcome.due_s <= max(horizon_s, last_s)]
    _name_faults(outcomes, clock_s)
    final = horizon_s >= take.until_clock_s
    evaluation = TakeEvaluation(outcomes, _name_extras(outcomes, unmatched), unchecked=unchecked, final=final)
    _count(evaluation, take, clock_s)
    evaluation.tally.counts["unchecked"] = len(unchecked)
    if gaps_s:
        wanted = wanted_sound(plan, take, {outcome.index for outcome in unchecked}, gaps_s)
    tally = evaluation.tally
    tally.sound = tally.sound_without_added_pedal = _sound_match(wanted, sound, since_s, horizon_s)
    # The planner adds to no pedalling that is written, so in any other piece all that was heard is its own.
    if not plan.pedal_spans_s and (pedal := [event for event in events if _is_pedal(event)]):
        tally.counts["added_pedal"] = sum(one.data[2] >= 64 and one.time_s >= since_s for one in pedal)
        _, keys_alone = listen(event for event in events if not _is_pedal(event))
        tally.sound_without_added_pedal = _sound_match(wanted, keys_alone, since_s, horizon_s)
    return evaluation


def _is_pedal(event: MidiEvent) -> bool:
    return (event.data[0] & 0xF0, event.data[1]) == (CONTROL_CHANGE, SUSTAIN)


def _sound_match(wanted: Spans, played: Spans, since_s: float, until_s: float) -> SoundMatch:
    total_s = sum(overlap_s(one, one, since_s, until_s) for one in (wanted, played))
    return SoundMatch(total_s, overlap_s(wanted, played, since_s, until_s))


def _match(outcomes: list[NoteMatch], strikes: list[Strike], latest_s: float) -> list[Strike]:
    """Pair notes and strikes of each pitch one to one, in order, and give the strikes left over."""
    waiting: dict[int, list[NoteMatch]] = defaultdict(list)
    for outcome in reversed(outcomes):
        waiting[outcome.target.pitch].append(outcome)
    unmatched = []
    for strike in strikes:
        notes = waiting[strike.pitch]
        while notes and notes[-1].due_s < strike.time_s - latest_s:
            notes.pop()
        if notes and notes[-1].due_s <= strike.time_s + ONSET_WINDOW_S:
            notes.pop().strike = strike
        else:
            unmatched.append(strike)
    return unmatched


def _name_faults(outcomes: list[NoteMatch], clock_s: float) -> None:
    previous: dict[int, NoteMatch] = {}
    # A note that the planner gave up was never tried, so that is its one cause.
    for outcome in (one for one in outcomes if one.strike or one.target.status != "dropped"):
        before = previous.get(outcome.target.pitch)
        if outcome.strike:
            delay_s = outcome.is_late * (outcome.strike.time_s - outcome.due_s)
            stuck = min(outcome.strike.release_s, clock_s) > outcome.end_s + delay_s + STUCK_S
            outcome.result = "stuck" if stuck else "late" if outcome.is_late else "played"
        elif before and before.result != "missed" and outcome.due_s - before.end_s <= REPEAT_GAP_S:
            outcome.result = "repeat_failure"
        previous[outcome.target.pitch] = outcome


def _name_extras(outcomes: list[NoteMatch], unmatched: list[Strike]) -> list[tuple[Strike, Stray]]:
    """A stray strike at the time of a missed note is that note at the wrong pitch."""
    missed = [
        outcome for outcome in outcomes if outcome.result == "missed" and outcome.target.status != "dropped"
    ]
    times_s = [outcome.due_s for outcome in missed]
    extras: list[tuple[Strike, Stray]] = []
    for strike in unmatched:
        first = bisect_left(times_s, strike.time_s - ONSET_WINDOW_S)
        near = missed[first : bisect_right(times_s, strike.time_s + ONSET_WINDOW_S)]
        if near := [outcome for outcome in near if outcome.result == "missed"]:
            min(near, key=lambda outcome: abs(outcome.target.pitch - strike.pitch)).result = "wrong_pitch"
        extras.append((strike, "wrong_pitch" if near else "extra"))
    return extras


def _count(evaluation: TakeEvaluation, take: Take, clock_s: float) -> None:
    outcomes = evaluation.outcomes
    evaluation.tally = _tally(outcomes)
    for section in dict.fromkeys(outcome.target.section for outcome in outcomes if outcome.target.section):
        evaluation.sections[section] = _tally([one for one in outcomes if one.target.section == section])
    for strike, _ in evaluation.extras:
        stuck = min(strike.release_s, clock_s) > max(take.until_clock_s, strike.time_s) + STUCK_S
        faults = {"extra": 1, "stuck": int(stuck)}
        evaluation.tally.counts.update(faults)
        if evaluation.sections:
            nearest = min(outcomes, key=lambda outcome: abs(outcome.due_s - strike.time_s))
            evaluation.sections.get(nearest.target.section, Tally()).counts.update(faults)


def _tally(outcomes: list[NoteMatch]) -> Tally:
    tally = Tally()
    names = {"stuck": "stuck", "wrong_pitch": "wrong_pitch", "repeat_failure": "repeat_failures"}
    chords: list[tuple[float, list[float]]] = []
    for outcome in outcomes:
        tally.counts["target"] += 1
        tally.counts["late" if outcome.is_late else "played" if outcome.strike else "missed"] += 1
        if outcome.result in names:
            tally.counts[names[outcome.result]] += 1
        if outcome.target.status in ("dropped", "shortened"):
            tally.counts[outcome.target.status] += 1
        if outcome.strike and not outcome.is_late and (error_ms := outcome.error_ms) is not None:
            tally.errors_ms[round(abs(error_ms), 2)] += 1
            tally.velocity_error_sum += abs(outcome.strike.velocity - outcome.target.velocity)
            if not chords or outcome.due_s - chords[-1][0] > UNISON_S:
                chords.append((outcome.due_s, []))
            chords[-1][1].append(error_ms)
    for _, errors_ms in chords:
        if len(errors_ms) > 1:
            tally.add_chord(max(errors_ms) - min(errors_ms))
    return tally
