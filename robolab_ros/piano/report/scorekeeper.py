"""Keeps a live performance's report up to date, and decides when and where its files are written."""

import math
import time
from dataclasses import replace
from pathlib import Path

from robolab_ros.outputs import can_replace, unused
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.messages import PianoReport, Take, TransportState
from robolab_ros.piano.report.ledger import Ledger
from robolab_ros.piano.report.outputs import Outputs

_SETTLE_S = 0.3
_REJOIN_S = 2.0
# A report costs time in proportion to the piece's length, so a very long piece gets fewer of them.
_REST_PER_REPORT_S = 20.0
_RESTARTED = "diagnostics was restarted, and this report leaves out what was played before that"


class Scorekeeper:
    """`restarted` means that an earlier process heard the music so far, and may have written the files."""

    def __init__(self, outputs: Outputs, restarted: bool) -> None:
        self.ledger = Ledger()
        self.report: PianoReport | None = None
        self._outputs, self._restarted = outputs, restarted
        self._state = "waiting"
        self._take: Take | None = None
        self._written: Take | None = None
        self._session, self._clock_s = "", 0.0
        self._heard = False
        self._next_wall_s = 0.0
        self._speed_sum, self._speed_count = 0.0, 0

    def add_transport(self, transport: TransportState) -> None:
        self.ledger.add_takes(transport.takes)
        self._state, self._take = transport.state, transport.take

    def add_event(self, event: MidiEvent) -> None:
        self.ledger.add_event(event)
        self._clock_s, self._heard = max(self._clock_s, event.time_s), True

    def add_clock(self, session: str, time_s: float, time_scale: float, speed: float | None) -> None:
        """Physics's own account of its clock. `speed` is None while that is paused."""
        if self._restarted and not self._session:
            # What was played while nobody listened is unknown, and is not called missed.
            self.ledger.since_clock_s = time_s + _REJOIN_S * time_scale
        same = session == self._session and abs(time_s - self._clock_s) < 60
        self._session, self._clock_s = session, max(time_s, self._clock_s if same else 0.0)
        if self._state == "playing" and speed is not None:
            self._speed_sum += speed
            self._speed_count += 1

    def update(self, at_once: bool = False) -> tuple[bool, bool]:
        """Whether `report` has changed, and whether a take has been played to its end and not written."""
        quiet, self._heard = not self._heard, False
        if time.monotonic() < self._next_wall_s and not at_once:
            return False, False
        began_s = time.thread_time()
        report = self.ledger.verdict(self._clock_s)
        changed = not self.report or report != self.report.model_copy(update={"clock_s": report.clock_s})
        if changed:
            self.report = report
        self._next_wall_s = time.monotonic() + _REST_PER_REPORT_S * (time.thread_time() - began_s)
        take = self._take
        until_s = take.until_clock_s if take and take.complete and take != self._written else math.inf
        return changed, quiet and self._state == "finished" and self._clock_s > until_s + _SETTLE_S

    @property
    def unwritten(self) -> bool:
        return self._written is None or self._written != self._take

    def detailed(self) -> PianoReport:
        report = self.ledger.verdict(self.report.clock_s if self.report else self._clock_s, detail=True)
        if self._speed_count:
            report.real_time_factor = round(self._speed_sum / self._speed_count, 3)
        if self._restarted:
            report.warnings = [*report.warnings, _RESTARTED]
        return report

    def write(self, report: PianoReport) -> list[Path]:
        """Returns the names taken beside files that were kept, as they hold more than this process heard."""
        self._written, outputs, take = self._take, self._outputs, report.take
        beside: dict[str, Path | None] = {}
        if self._restarted and not (take and take.notes.target and take.final and not take.unchecked_notes):
            heard = bool(report.notes.target or report.notes.extra)
            beside = {
                name: unused(path) if heard else None
                for name, path in vars(outputs).items()
                if name in ("report", "csv", "plot", "midi") and path and path.exists() and can_replace(path)
            }
        replace(outputs, **beside).write(report.fields(), self.ledger.performance())
        return [path for path in beside.values() if path]
