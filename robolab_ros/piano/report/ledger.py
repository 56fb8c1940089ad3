"""The piano report, from plans, transport states and key events alone.

The diagnostics node, `robolab play` and `robolab analyze` all feed this one class, so their reports agree.
"""

import math
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.messages import (
    ExtraStrike,
    Json,
    LiveNotes,
    NoteResult,
    PianoPlan,
    PianoReport,
    Take,
    TakeFigures,
)
from robolab_ros.piano.report.evaluation import TakeEvaluation, evaluate, wanted_sound
from robolab_ros.piano.report.tally import Tally
from robolab_ros.piano.sound.sounding import Spans, is_strike

# Topics overtake one another, so a take's events are kept until this many later takes have begun.
_OPEN_TAKES = 3
_KEPT_PLANS = 8
_CLOCK_SET_BACK_S = 0.1
_MAX_EVENTS_WITHOUT_TAKE = 10_000


@dataclass
class _Totals:
    tally: Tally = field(default_factory=Tally)
    sections: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    takes: int = 0

    def add(self, tally: Tally, sections: dict[str, Tally], takes: int = 1) -> None:
        self.tally.add(tally)
        for name, section in sections.items():
            self.sections[name].add(section)
        self.takes += takes


@dataclass
class _OpenTake:
    take: Take
    wanted: Spans | None = None
    settled: tuple[tuple[Take, float, float, int, int], TakeEvaluation] | None = None
    """The last evaluation, after what it depends on."""


class Ledger:
    """Give it messages in the order they arrived. Its memory does not grow with the number of takes.

    Every strike that it is given is counted once: as played, as extra, or as unchecked.
    """

    def __init__(self) -> None:
        self.since_clock_s = -math.inf
        """For a listener that joined late: notes before this time are not judged."""
        self._gaps_s: list[tuple[float, float]] = []
        self._plans: dict[str, PianoPlan] = {}
        self._open: list[_OpenTake] = []
        self._events: list[MidiEvent] = []
        self._closed = _Totals()
        self._closed_heading: Json = {}
        self._seen: deque[tuple[str, float]] = deque(maxlen=4 * _OPEN_TAKES)

    def add_plan(self, plan: PianoPlan) -> None:
        self._plans.pop(plan.id, None)
        self._plans[plan.id] = plan
        in_use = {entry.take.plan for entry in self._open}
        for old in [name for name in list(self._plans)[:-_KEPT_PLANS] if name not in in_use]:
            del self._plans[old]

    def add_live_notes(self, news: LiveNotes) -> None:
        if news.plan in self._plans:
            self._plans[news.plan] = _extended(self._plans[news.plan], news)
            for entry in (entry for entry in self._open if entry.take.plan == news.plan):
                entry.wanted = entry.settled = None

    def add_gap(self, from_clock_s: float, until_clock_s: float) -> None:
        """Events between these times may have been lost, so a note that was not heard is unchecked."""
        self._gaps_s.append((from_clock_s, until_clock_s))

    def add_takes(self, takes: Iterable[Take]) -> None:
        for take in takes:
            known = [entry for entry in self._open if _identity(entry.take) == _identity(take)]
            if known:
                known[0].take = take
            elif _identity(take) not in self._seen:
                if self._open and _never_began(self._open[-1].take, take):
                    del self._open[-1]
                if self._open and take.from_clock_s <= self._open[-1].take.from_clock_s:
                    self._close_all()
                self._open.append(_OpenTake(take))
                self._seen.append(_identity(take))
        while len(self._open) > _OPEN_TAKES:
            self._closed.tally.add(self._strays(math.inf, self._open[1].take.from_clock_s))
            self._close_first(math.inf)
            first_s = self._open[0].take.from_clock_s
            self._events = [event for event in self._events if event.time_s >= first_s]

    def add_event(self, event: MidiEvent) -> None:
        if self._events and event.time_s < self._events[-1].time_s - _CLOCK_SET_BACK_S:
            self._close_all()
        self._events.append(event)
        if not self._open and len(self._events) > _MAX_EVENTS_WITHOUT_TAKE:
            self._closed.tally.counts["extra"] += is_strike(self._events.pop(0).data)

    def performance(self) -> list[MidiEvent]:
        """The latest take's events, at the file's times divided by the tempo."""
        if not self._open:
            return []
        take = self._open[-1].take
        events = (event for event in self._events if event.time_s >= take.from_clock_s)
        return [replace(event, time_s=event.time_s - take.clock_offset_s) for event in events]

    def verdict(self, clock_s: float, *, detail: bool = False) -> PianoReport:
        """Every take up to `clock_s` together, and the latest alone. `detail` lists the latest's notes."""
        totals = _Totals()
        totals.add(self._closed.tally, self._closed.sections, self._closed.takes)
        totals.tally.add(self._strays(clock_s))
        latest: tuple[Take, TakeEvaluation] | None = None
        for place, entry in enumerate(self._open):
            if entry.take.from_clock_s <= clock_s and (evaluation := self._evaluate(place, clock_s)):
                totals.add(evaluation.tally, evaluation.sections)
                latest = entry.take, evaluation
        report = PianoReport(
            clock_s=clock_s,
            **(_heading(self._plans[latest[0].plan]) if latest else self._closed_heading),
            **_figures(totals.tally, totals.sections),
            takes=totals.takes,
            take=_take_figures(*latest) if latest else None,
        )
        if detail:
            report.per_note = _rows(*latest) if latest else []
        return report

    def _close_first(self, clock_s: float) -> None:
        if evaluation := self._evaluate(0, clock_s):
            self._closed.add(evaluation.tally, evaluation.sections)
            self._closed_heading = _heading(self._plans[self._open[0].take.plan])
        del self._open[0]

    def _close_all(self) -> None:
        """Physics has been restarted, and its clock with it. The old one is known up to its last event."""
        clock_s = self._events[-1].time_s if self._events else -math.inf
        self._closed.tally.add(self._strays(clock_s))
        while self._open:
            self._close_first(clock_s)
        self._events, self._gaps_s, self.since_clock_s = [], [], -math.inf

    def _strays(self, clock_s: float, before_s: float = math.inf) -> Tally:
        """The strikes that no take judges: extra before the first, and unchecked in one with no plan."""
        starts_s = [entry.take.from_clock_s for entry in self._open]
        unknown = [self._plan(entry.take) is None for entry in self._open]
        tally = Tally()
        for event in self._events:
            if not any(unknown) and starts_s and event.time_s >= starts_s[0] + _CLOCK_SET_BACK_S:
                break
            if (
                is_strike(event.data)
                and self.since_clock_s <= event.time_s <= clock_s
                and event.time_s < before_s
            ):
                place = bisect_right(starts_s, event.time_s) - 1
                if place < 0 or unknown[place]:
                    tally.counts["extra" if place < 0 else "unchecked"] += 1
        return tally

    def _plan(self, take: Take) -> PianoPlan | None:
        return self._plans.get(take.plan) if take.until_clock_s >= self.since_clock_s else None

    def _evaluate(self, place: int, clock_s: float) -> TakeEvaluation | None:
        entry = self._open[place]
        take, plan = entry.take, self._plan(entry.take)
        if plan is None:
            return None
        # Whatever sounds before the next take begins is this one's doing.
        next_s = self._open[place + 1].take.from_clock_s if place + 1 < len(self._open) else math.inf
        until_s = min(clock_s, next_s)
        events = [
            one for one in self._events if take.from_clock_s <= one.time_s <= clock_s and one.time_s < next_s
        ]
        gaps_s = [gap for gap in self._gaps_s if gap[0] < until_s and gap[1] > take.from_clock_s]
        key = (take, self.since_clock_s, until_s, len(events), len(gaps_s))
        if entry.settled is None or entry.settled[0] != key:
            if entry.wanted is None:
                entry.wanted = wanted_sound(plan, take)
            entry.settled = (
                key,
                evaluate(plan, take, entry.wanted, events, self.since_clock_s, until_s, gaps_s),
            )
        return entry.settled[1]


def _heading(plan: PianoPlan) -> Json:
    return plan.model_dump(include={"name", "keys", "tempo", "transpose", "plan_s", "warnings"})


def _extended(plan: PianoPlan, news: LiveNotes) -> PianoPlan:
    notes = list(plan.notes)
    for note in news.notes:
        # Those that came before anybody listened only keep the others' places.
        notes += [note.model_copy(update={"status": "skipped"})] * (note.note + 1 - len(notes))
        notes[note.note] = note
    from_s = news.pedal_spans_s[0][0] if news.pedal_spans_s else math.inf
    pedal_s = [span_s for span_s in plan.pedal_spans_s if span_s[0] < from_s] + news.pedal_spans_s
    return plan.model_copy(update={"notes": notes, "pedal_spans_s": pedal_s})


def _identity(take: Take) -> tuple[str, float]:
    return take.plan, take.from_clock_s


def _never_began(take: Take, following: Take) -> bool:
    """A take that is given up before it starts can be overtaken by the next, with no clock set back."""
    return following.from_clock_s <= take.from_clock_s == take.until_clock_s


def _figures(tally: Tally, sections: dict[str, Tally]) -> Json:
    timings = {name: section.timing() for name, section in sections.items()}
    return (
        tally.timing() | tally.quality() | {"sections": timings, "unchecked_notes": tally.counts["unchecked"]}
    )


def _take_figures(take: Take, evaluation: TakeEvaluation) -> TakeFigures:
    outcomes = evaluation.outcomes
    first = outcomes[0].index if outcomes else 0
    errors_ms: list[float | None] = []
    held_ms: list[int | None] = []
    for outcome in outcomes:
        # A hole is a note of the same chord whose verdict is still to come, or one that is unchecked.
        if outcome.index != first + len(errors_ms):
            break
        errors_ms.append(_rounded(outcome.error_ms, 2))
        strike, release_s = outcome.strike, outcome.release_s
        held_ms.append(
            round(1000 * (release_s - strike.time_s)) if strike and release_s is not None else None
        )
    return TakeFigures(
        **_figures(evaluation.tally, evaluation.sections),
        plan=take.plan,
        from_clock_s=take.from_clock_s,
        final=evaluation.final,
        first_note=first,
        errors_ms=errors_ms,
        held_ms=held_ms,
        extras=[
            ExtraStrike(time_s=round(take.score_s(strike.time_s), 5), pitch=strike.pitch, kind=kind)
            for strike, kind in evaluation.extras
        ],
    )


def _rows(take: Take, evaluation: TakeEvaluation) -> list[NoteResult]:
    rows = []
    for outcome in sorted(evaluation.outcomes + evaluation.unchecked, key=lambda outcome: outcome.index):
        strike, release_s = outcome.strike, outcome.release_s
        rows.append(
            NoteResult(
                **outcome.target.model_dump(exclude={"note"}),
                note=outcome.index,
                result=outcome.result,
                onset_error_ms=_rounded(outcome.error_ms, 2),
                played_start_s=round(take.score_s(strike.time_s), 5) if strike else None,
                played_end_s=None if release_s is None else round(take.score_s(release_s), 5),
                played_velocity=strike.velocity if strike else None,
                played_link=strike.link if strike else None,
            )
        )
    return rows


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits) + 0.0
