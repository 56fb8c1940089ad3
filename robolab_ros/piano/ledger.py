"""The piano report, from plans, transport states and key events alone.

The diagnostics node, `robolab play` and `robolab analyze` all feed this one class, so their reports agree.
"""

import math
from collections import defaultdict, deque
from dataclasses import dataclass, field, replace

from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.documents import VERSION, Json, PlanSheet, Take, read_plan, read_takes
from robolab_ros.piano.evaluation import Evaluation, Outcome, evaluate, wanted_sound
from robolab_ros.piano.sounding import Spans
from robolab_ros.piano.tally import Tally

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
    settled: tuple[tuple[Take, float, float, int], Evaluation] | None = None
    """The last evaluation, after what it depends on."""


class Ledger:
    """Give it messages in the order they arrived. Its memory does not grow with the number of takes."""

    def __init__(self) -> None:
        self.since_clock_s = -math.inf
        """For a listener that joined late: notes before this time are not judged."""
        self._plans: dict[str, PlanSheet] = {}
        self._open: list[_OpenTake] = []
        self._events: list[MidiEvent] = []
        self._closed = _Totals()
        self._closed_heading: Json = {}
        self._seen: deque[tuple[str, float]] = deque(maxlen=4 * _OPEN_TAKES)

    def add_plan(self, document: Json) -> None:
        """Raises InputError for a document that is no plan."""
        sheet = read_plan(document)
        self._plans.pop(sheet.id, None)
        self._plans[sheet.id] = sheet
        in_use = {entry.take.plan for entry in self._open}
        for old in [name for name in list(self._plans)[:-_KEPT_PLANS] if name not in in_use]:
            del self._plans[old]

    def add_transport(self, document: Json) -> None:
        """Raises InputError for a document that is no transport state."""
        for take in read_takes(document):
            known = [entry for entry in self._open if _identity(entry.take) == _identity(take)]
            if known:
                known[0].take = take
            elif _identity(take) not in self._seen:
                if self._open and take.from_clock_s <= self._open[-1].take.from_clock_s:
                    self._close_all()
                self._open.append(_OpenTake(take))
                self._seen.append(_identity(take))
        while len(self._open) > _OPEN_TAKES:
            self._close_first(math.inf)
            first_s = self._open[0].take.from_clock_s
            self._events = [event for event in self._events if event.time_s >= first_s]

    def add_event(self, event: MidiEvent) -> None:
        if self._events and event.time_s < self._events[-1].time_s - _CLOCK_SET_BACK_S:
            self._close_all()
        self._events.append(event)
        if not self._open:
            del self._events[:-_MAX_EVENTS_WITHOUT_TAKE]

    def performance(self) -> list[MidiEvent]:
        """The latest take's events, at the file's times divided by the tempo."""
        if not self._open:
            return []
        take = self._open[-1].take
        events = (event for event in self._events if event.time_s >= take.from_clock_s)
        return [replace(event, time_s=event.time_s - take.clock_offset_s) for event in events]

    def report(self, clock_s: float, *, detail: bool = False) -> Json:
        """Every take up to `clock_s` together, and the latest alone. `detail` lists the latest's notes."""
        totals = _Totals()
        totals.add(self._closed.tally, self._closed.sections, self._closed.takes)
        latest: tuple[Take, Evaluation] | None = None
        for place, entry in enumerate(self._open):
            if entry.take.from_clock_s <= clock_s and (evaluation := self._evaluate(place, clock_s)):
                totals.add(evaluation.tally, evaluation.sections)
                latest = entry.take, evaluation
        report: Json = {"version": VERSION, "clock_s": clock_s}
        report |= self._plans[latest[0].plan].heading if latest else self._closed_heading
        report |= _figures(totals.tally, totals.sections)
        report |= {"takes": totals.takes, "take": _take_document(*latest) if latest else None}
        if detail:
            report["per_note"] = (
                [_row(latest[0], outcome) for outcome in latest[1].outcomes] if latest else []
            )
        return report

    def _close_first(self, clock_s: float) -> None:
        if evaluation := self._evaluate(0, clock_s):
            self._closed.add(evaluation.tally, evaluation.sections)
            self._closed_heading = self._plans[self._open[0].take.plan].heading
        del self._open[0]

    def _close_all(self) -> None:
        """Physics has been restarted, and its clock with it. The old one is known up to its last event."""
        clock_s = self._events[-1].time_s if self._events else -math.inf
        while self._open:
            self._close_first(clock_s)
        self._events, self.since_clock_s = [], -math.inf

    def _evaluate(self, place: int, clock_s: float) -> Evaluation | None:
        entry = self._open[place]
        take, sheet = entry.take, self._plans.get(entry.take.plan)
        if sheet is None or take.until_clock_s < self.since_clock_s:
            return None
        # Whatever sounds before the next take begins is this one's doing.
        next_s = self._open[place + 1].take.from_clock_s if place + 1 < len(self._open) else math.inf
        until_s = min(clock_s, next_s)
        events = [event for event in self._events if take.from_clock_s <= event.time_s <= until_s]
        key = (take, self.since_clock_s, until_s, len(events))
        if entry.settled is None or entry.settled[0] != key:
            if entry.wanted is None:
                entry.wanted = wanted_sound(sheet, take)
            events.sort(key=lambda event: event.time_s)
            entry.settled = key, evaluate(sheet, take, entry.wanted, events, self.since_clock_s, until_s)
        return entry.settled[1]


def _identity(take: Take) -> tuple[str, float]:
    return take.plan, take.from_clock_s


def _figures(tally: Tally, sections: dict[str, Tally]) -> Json:
    return tally.timing() | tally.quality() | {"sections": {n: one.timing() for n, one in sections.items()}}


def _take_document(take: Take, evaluation: Evaluation) -> Json:
    outcomes = evaluation.outcomes
    first = outcomes[0].index if outcomes else 0
    errors_ms: list[float | None] = []
    for outcome in outcomes:
        # A gap is a note of the same chord whose verdict is still to come.
        if outcome.index != first + len(errors_ms):
            break
        errors_ms.append(_rounded(outcome.error_ms, 2))
    return {
        "plan": take.plan,
        "from_clock_s": take.from_clock_s,
        **_figures(evaluation.tally, evaluation.sections),
        "first_note": first,
        "errors_ms": errors_ms,
        "extras": [
            {"time_s": round(take.score_s(strike.time_s), 5), "pitch": strike.pitch, "kind": kind}
            for strike, kind in evaluation.extras
        ],
    }


def _row(take: Take, outcome: Outcome) -> Json:
    strike = outcome.strike
    released = strike is not None and math.isfinite(strike.release_s)
    return {
        "note": outcome.index,
        **vars(outcome.target),
        "result": outcome.result,
        "onset_error_ms": _rounded(outcome.error_ms, 2),
        "played_start_s": round(take.score_s(strike.time_s), 5) if strike else None,
        "played_end_s": round(take.score_s(strike.release_s), 5) if strike and released else None,
        "played_velocity": strike.velocity if strike else None,
        "played_link": strike.link if strike else None,
    }


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits) + 0.0
