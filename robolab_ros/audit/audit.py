"""The audit itself: joint samples and MIDI events in, a verdict out."""

from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from robolab_ros.arrays import Floats
from robolab_ros.audit.findings import LIMITS, Findings
from robolab_ros.audit.hands import Batch, Hands
from robolab_ros.audit.keys import KeyHistory
from robolab_ros.audit.mechanism import Mechanism

CONTACT_M = 0.001
"""A pad this close to a key is on it."""
BLIND_S = 0.05
"""A note between samples further apart than this is counted as unchecked."""
STUCK_S = 0.25
"""A note that sounds this long after its key came up is stuck."""

_BATCH = 512
_ALL_NOTES_OFF = 123


class Sample(Protocol):
    @property
    def time_s(self) -> float: ...
    @property
    def joint_names(self) -> Sequence[str]: ...
    @property
    def positions(self) -> ArrayLike: ...
    @property
    def velocities(self) -> ArrayLike: ...
    @property
    def efforts(self) -> ArrayLike: ...


class Event(Protocol):
    @property
    def time_s(self) -> float: ...
    @property
    def data(self) -> Sequence[int]: ...
    @property
    def link(self) -> str: ...


class Audit:
    """Checks from the joints alone that a fingertip played each note.

    Give it samples in order and events in order, on one clock. Either stream may run ahead.
    """

    def __init__(self, urdf: str) -> None:
        self._findings = Findings()
        self._keys = KeyHistory()
        self._times_s: list[float] = []
        self._rows: list[Floats] = []
        self._done = 0
        self._latest_s = -np.inf
        self._events: deque[Event] = deque()
        self._sounding: dict[int, float] = {}
        self._seen_from_s: list[float] = []
        self._seen_to_s: list[float] = []
        self._samples = self._checked = self._unchecked = self._thrown = self._intervals = 0
        self._watched_s = self._worst_gap_m = 0.0
        self.set_urdf(urdf)

    def set_urdf(self, urdf: str) -> None:
        """Physics has loaded a world anew: what follows is no continuation of the motion so far."""
        mechanism = Mechanism(urdf)
        hands = Hands(mechanism)
        self._break()
        self._mechanism, self._hands = mechanism, hands
        self._names: Sequence[str] = ()
        self._order: list[int] | None = None

    def add_sample(self, sample: Sample) -> None:
        """A sample with other joints than the URDF's is of the world before or after, and is passed over."""
        if sample.joint_names is not self._names and tuple(sample.joint_names) != tuple(self._names):
            self._work()
            places = {name: place for place, name in enumerate(sample.joint_names)}
            whole = self._mechanism.columns.keys() == places.keys()
            self._order = [places[name] for name in self._mechanism.columns] if whole else None
        self._names = sample.joint_names
        if self._order is None or sample.time_s in self._times_s[-1:]:
            return
        if sample.time_s < self._latest_s:
            self._restart_clock()
        self._latest_s = sample.time_s
        row = np.zeros((3, len(self._names)))
        try:
            row[0] = sample.positions
            # JointState lets a publisher leave these two empty.
            for place, values in ((1, sample.velocities), (2, sample.efforts)):
                row[place] = values if np.size(values) else 0
        except ValueError:
            row[0] = np.nan
        if not np.isfinite(row).all():
            self._findings.add("bad_sample", sample.time_s, "a joint sample is incomplete or not finite")
            return
        self._samples += 1
        self._times_s.append(sample.time_s)
        self._rows.append(row)
        if len(self._rows) >= _BATCH:
            self._work()

    def add_event(self, event: Event) -> None:
        self._events.append(event)

    def report(self, finished: bool = False) -> dict[str, Any]:
        """The verdict so far. With `finished`, the performance is over and whatever still sounds is stuck."""
        self._work()
        if finished:
            self._hear(np.inf)
        now_s = self._seen_to_s[-1] if self._seen_to_s else -np.inf
        for pitch, since_s in list(self._sounding.items()):
            if finished or now_s - max(since_s, self._keys.last_down_s.get(pitch, since_s)) > STUCK_S:
                self._stuck(pitch)
        findings = self._findings
        return {
            "version": 1,
            "ok": self._samples > 0 and not any(findings.counts.values()),
            "samples": self._samples,
            "sample_rate_hz": round(self._intervals / self._watched_s, 1) if self._watched_s else None,
            "notes": {
                "checked": self._checked,
                "unchecked": self._unchecked + sum(map(_is_note_on, self._events)),
            },
            "thrown_notes": self._thrown,
            "fingertip_gap_mm": round(self._worst_gap_m * 1000, 3),
            "peaks": {kind: round(peak, 4) for kind, peak in findings.peaks.items()},
            "limits": dict(LIMITS),
            "violations": dict(findings.counts),
            "examples": list(findings.examples),
        }

    def _work(self) -> None:
        if len(self._rows) > self._done:
            fresh = np.array(self._rows[self._done :])[:, :, self._order]
            rows = np.concatenate([self._carried, fresh]) if self._done else fresh
            batch = Batch(np.array(self._times_s), rows[:, 0], rows[:, 1], rows[:, 2])
            self._keys.watch(self._mechanism, self._hands, batch, self._hands.check(batch, self._findings))
            self._note_coverage(batch.times_s)
            # Two samples are carried over, for the differences that span batches.
            self._carried: Floats = rows[-2:]
            del self._rows[:-2], self._times_s[:-2]
            self._done = len(self._rows)
        if self._seen_to_s:
            self._hear(self._seen_to_s[-1])

    def _note_coverage(self, times_s: Floats) -> None:
        for place in range(self._done, len(times_s)):
            if place and (step_s := times_s[place] - times_s[place - 1]) <= BLIND_S:
                self._seen_to_s[-1] = times_s[place]
                self._watched_s += float(step_s)
                self._intervals += 1
            else:
                self._seen_from_s.append(times_s[place])
                self._seen_to_s.append(times_s[place])

    def _break(self) -> None:
        self._work()
        self._rows, self._times_s, self._done = [], [], 0

    def _restart_clock(self) -> None:
        self._break()
        self._hear(np.inf)
        self._keys, self._seen_from_s, self._seen_to_s = KeyHistory(), [], []
        self._sounding.clear()

    def _hear(self, until_s: float) -> None:
        while self._events and self._events[0].time_s <= until_s:
            event = self._events.popleft()
            kind, number = event.data[0] & 0xF0, event.data[1]
            if _is_note_on(event):
                if number in self._sounding:
                    self._stuck(number)
                self._sounding[number] = event.time_s
                self._check_contact(event)
            elif kind in (0x80, 0x90):
                self._sounding.pop(number, None)
            elif kind == 0xB0 and number == _ALL_NOTES_OFF:
                self._sounding.clear()

    def _stuck(self, pitch: int) -> None:
        self._findings.add("stuck_note", self._sounding.pop(pitch), f"note {pitch} was never released")

    def _check_contact(self, event: Event) -> None:
        stretch = bisect_right(self._seen_from_s, event.time_s) - 1
        if stretch < 0 or event.time_s > self._seen_to_s[stretch]:
            self._unchecked += 1
            return
        self._checked += 1
        pitch = event.data[1]
        gap_m = self._keys.gap_m(pitch, event.link, event.time_s)
        if gap_m is None:
            fault = "its key was not going down"
        elif np.isinf(gap_m):
            fault = f"{event.link!r} is not a fingertip"
        else:
            if (
                gap_m > CONTACT_M
                and (thrown_m := self._keys.throw_gap_m(pitch, event.link, event.time_s)) <= CONTACT_M
            ):
                # The key coasted on from a blow by this fingertip.
                gap_m = thrown_m
                self._thrown += 1
            self._worst_gap_m = max(self._worst_gap_m, gap_m)
            if gap_m <= CONTACT_M:
                return
            fault = f"{event.link} was {gap_m * 1000:.1f} mm from the key"
        self._findings.add("fingertip_off_key", event.time_s, f"note {pitch} sounded, but {fault}")


def _is_note_on(event: Event) -> bool:
    return event.data[0] & 0xF0 == 0x90 and event.data[2] > 0


def describe(report: dict[str, Any]) -> str:
    """An audit's report for a person."""
    faults = ", ".join(f"{count} {kind}" for kind, count in report["violations"].items() if count)
    notes, thrown = report["notes"], report.get("thrown_notes")
    lines = [
        f"Audit: {'passed' if report['ok'] else 'FAILED: ' + (faults or 'no joint samples')}",
        f"  {notes['checked']} notes checked against {report['samples']} joint samples "
        f"at {report['sample_rate_hz'] or 0:g} Hz; {notes['unchecked']} fell between samples",
        f"  widest gap from fingertip to key at a note-on: {report['fingertip_gap_mm']:.2f} mm",
        *([f"  {thrown} keys were thrown, and sounded after the fingertip had left"] if thrown else []),
        *(
            f"  {kind:<24} {peak:>8.3f} of {report['limits'][kind]:g}"
            for kind, peak in report["peaks"].items()
        ),
        *(f"  at {example['time_s']:.3f} s: {example['message']}" for example in report["examples"]),
    ]
    return "\n".join(lines)
