"""Compares what the keys did in one take with what its plan asked for."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from robolab_ros.physics.midi_event import CONTROL_CHANGE, NOTE_OFF, NOTE_ON, SUSTAIN, MidiEvent
from robolab_ros.piano.documents import PlanSheet, Take, Target
from robolab_ros.piano.sounding import Spans, Strike, listen, overlap_s
from robolab_ros.piano.tally import Tally
from robolab_ros.piano.voices import UNISON_S

ONSET_WINDOW_S = 0.05
"""A strike of the right key this close to its time counts as the note."""
STUCK_S = 0.5
"""A key still down this long after it should have come up is stuck."""
REPEAT_GAP_S = 0.25
"""A note is a repetition if its key's last note ended this recently."""

# A note is not called missed until its event has had time to arrive.
_VERDICT_DELAY_S = 0.25


@dataclass
class Outcome:
    """What became of one note. Times are on the simulation clock."""

    index: int
    target: Target
    due_s: float
    end_s: float
    strike: Strike | None = None
    result: str = "missed"
    """played, stuck, missed, wrong_pitch or repeat_failure."""

    @property
    def error_ms(self) -> float | None:
        return None if self.strike is None else 1000 * (self.strike.time_s - self.due_s)


@dataclass
class Evaluation:
    outcomes: list[Outcome]
    extras: list[tuple[Strike, str]]
    """Each strike that is no note of the score, as "extra" or "wrong_pitch"."""
    tally: Tally = field(default_factory=Tally)
    sections: dict[str, Tally] = field(default_factory=dict)


def wanted_sound(sheet: PlanSheet, take: Take) -> Spans:
    events = []
    for target in sheet.targets:
        if target.status != "skipped":
            # A microsecond early, so that a note's end never sorts after the next strike of its key.
            end_s = take.clock_s(target.start_s + target.duration_s) - 1e-6
            events.append(MidiEvent(take.clock_s(target.start_s), (NOTE_ON, target.pitch, 1), ""))
            events.append(MidiEvent(end_s, (NOTE_OFF, target.pitch, 0), ""))
    for span_s in sheet.pedal_spans_s:
        for time_s, value in zip(span_s, (127, 0), strict=True):
            events.append(MidiEvent(take.clock_s(time_s), (CONTROL_CHANGE, SUSTAIN, value), ""))
    return listen(sorted(events, key=lambda event: event.time_s))[1]


def evaluate(
    sheet: PlanSheet, take: Take, wanted: Spans, events: Sequence[MidiEvent], since_s: float, clock_s: float
) -> Evaluation:
    """The take between two times. A note not yet due, or cut off, counts only if it was struck."""
    horizon_s = min(take.until_clock_s, clock_s - _VERDICT_DELAY_S)
    strikes, sound = listen(events)
    outcomes = [
        Outcome(index, target, due_s, take.clock_s(target.start_s + target.duration_s))
        for index, target in enumerate(sheet.targets)
        if target.status != "skipped" and (due_s := take.clock_s(target.start_s)) <= clock_s + ONSET_WINDOW_S
    ]
    unmatched = [strike for strike in _match(outcomes, strikes) if strike.time_s >= since_s]
    outcomes = [outcome for outcome in outcomes if outcome.due_s >= since_s]
    # Up to the last note struck, every note has a verdict.
    last_s = max(
        (outcome.due_s - ONSET_WINDOW_S for outcome in outcomes if outcome.strike), default=horizon_s
    )
    outcomes = [outcome for outcome in outcomes if outcome.strike or outcome.due_s <= max(horizon_s, last_s)]
    _name_faults(outcomes, clock_s)
    evaluation = Evaluation(outcomes, _name_extras(outcomes, unmatched))
    _count(evaluation, take, clock_s)
    evaluation.tally.sound_s = sum(overlap_s(one, one, since_s, horizon_s) for one in (wanted, sound))
    evaluation.tally.shared_sound_s = overlap_s(wanted, sound, since_s, horizon_s)
    return evaluation


def _match(outcomes: list[Outcome], strikes: list[Strike]) -> list[Strike]:
    """Pair notes and strikes of each pitch one to one, in order, and give the strikes left over."""
    waiting: dict[int, list[Outcome]] = defaultdict(list)
    for outcome in reversed(outcomes):
        waiting[outcome.target.pitch].append(outcome)
    unmatched = []
    for strike in strikes:
        notes = waiting[strike.pitch]
        while notes and notes[-1].due_s < strike.time_s - ONSET_WINDOW_S:
            notes.pop()
        if notes and notes[-1].due_s <= strike.time_s + ONSET_WINDOW_S:
            notes.pop().strike = strike
        else:
            unmatched.append(strike)
    return unmatched


def _name_faults(outcomes: list[Outcome], clock_s: float) -> None:
    previous: dict[int, Outcome] = {}
    for outcome in outcomes:
        before = previous.get(outcome.target.pitch)
        if outcome.strike:
            stuck = min(outcome.strike.release_s, clock_s) > outcome.end_s + STUCK_S
            outcome.result = "stuck" if stuck else "played"
        elif before and before.result != "missed" and outcome.due_s - before.end_s <= REPEAT_GAP_S:
            outcome.result = "repeat_failure"
        previous[outcome.target.pitch] = outcome


def _name_extras(outcomes: list[Outcome], unmatched: list[Strike]) -> list[tuple[Strike, str]]:
    """A stray strike at the time of a missed note is that note at the wrong pitch."""
    missed = [outcome for outcome in outcomes if outcome.result == "missed"]
    times_s = [outcome.due_s for outcome in missed]
    extras = []
    for strike in unmatched:
        first = bisect_left(times_s, strike.time_s - ONSET_WINDOW_S)
        near = missed[first : bisect_right(times_s, strike.time_s + ONSET_WINDOW_S)]
        if near := [outcome for outcome in near if outcome.result == "missed"]:
            min(near, key=lambda outcome: abs(outcome.target.pitch - strike.pitch)).result = "wrong_pitch"
        extras.append((strike, "wrong_pitch" if near else "extra"))
    return extras


def _count(evaluation: Evaluation, take: Take, clock_s: float) -> None:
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


def _tally(outcomes: list[Outcome]) -> Tally:
    tally = Tally()
    names = {"stuck": "stuck", "wrong_pitch": "wrong_pitch", "repeat_failure": "repeat_failures"}
    chords: list[tuple[float, list[float]]] = []
    for outcome in outcomes:
        tally.counts["target"] += 1
        tally.counts["played" if outcome.strike else "missed"] += 1
        if outcome.result in names:
            tally.counts[names[outcome.result]] += 1
        if outcome.target.status in ("dropped", "shortened"):
            tally.counts[outcome.target.status] += 1
        if outcome.strike and (error_ms := outcome.error_ms) is not None:
            tally.errors_ms[round(abs(error_ms), 2)] += 1
            tally.velocity_error_sum += abs(outcome.strike.velocity - outcome.target.velocity)
            if not chords or outcome.due_s - chords[-1][0] > UNISON_S:
                chords.append((outcome.due_s, []))
            chords[-1][1].append(error_ms)
    for _, errors_ms in chords:
        if len(errors_ms) > 1:
            tally.add_chord(max(errors_ms) - min(errors_ms))
    return tally
