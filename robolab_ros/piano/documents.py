"""A plan and a take as the JSON documents that the planner publishes and diagnostics reads."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from robolab_ros.errors import InputError
from robolab_ros.piano.reference import sections_of
from robolab_ros.piano.score import Score

if TYPE_CHECKING:
    from robolab_ros.piano.plan import PlannedNote

VERSION = 1
Json = dict[str, Any]


@dataclass(frozen=True)
class Target:
    """One note of a plan document. Times are on the file's axis."""

    start_s: float
    duration_s: float
    pitch: int
    velocity: int
    hand: str | None = None
    finger: int | None = None
    link: str | None = None
    status: str = "skipped"
    reason: str = ""
    section: str = ""


@dataclass(frozen=True)
class Take:
    """One pass through a plan. Each loop, seek, restart or change of tempo begins another."""

    plan: str
    tempo: float
    clock_offset_s: float
    from_clock_s: float
    until_clock_s: float
    complete: bool = True
    """False once it has been cut short, at `until_clock_s`."""

    def clock_s(self, score_s: float) -> float:
        return score_s / self.tempo + self.clock_offset_s

    def score_s(self, clock_s: float) -> float:
        return (clock_s - self.clock_offset_s) * self.tempo


def plan_document(
    score: Score,
    planned_notes: Sequence["PlannedNote"],
    *,
    keys: int,
    tempo: float,
    transpose: int,
    plan_s: float,
) -> Json:
    """Every note of `score`. The planned notes are its last ones, and any before them are skipped."""
    skipped = len(score.notes) - len(planned_notes)
    notes = [
        vars(Target(note.start_s, round(note.duration_s, 7), note.pitch, note.velocity, section=part))
        for note, part in zip(score.notes, sections_of(score), strict=True)
    ]
    for note, planned in zip(notes[skipped:], planned_notes, strict=True):
        note.update({name: getattr(planned, name) for name in ("hand", "finger", "link", "status", "reason")})
    start_s = score.notes[0].start_s if notes else 0.0
    end_s = max((note.end_s for note in score.notes), default=0.0)
    document = {
        "version": VERSION,
        "name": score.name,
        "keys": keys,
        "tempo": tempo,
        "transpose": transpose,
        "from_s": score.notes[skipped].start_s if planned_notes else end_s,
        "start_s": start_s,
        "end_s": end_s,
        "plan_s": round(plan_s, 4),
        "pedal_spans_s": [list(span) for span in score.pedal_spans_s],
        "warnings": list(score.warnings),
        "notes": notes,
    }
    return {"id": hashlib.sha256(json.dumps(document).encode()).hexdigest()[:12], **document}


@dataclass(frozen=True, eq=False)
class PlanSheet:
    """What diagnostics needs of a plan document."""

    id: str
    heading: Json
    targets: tuple[Target, ...]
    pedal_spans_s: tuple[tuple[float, float], ...]


def read_plan(document: Json) -> PlanSheet:
    try:
        _check_version(document)
        targets = tuple(
            Target(
                _finite(note["start_s"]),
                _finite(note["duration_s"]),
                int(note["pitch"]),
                int(note["velocity"]),
                *(note[name] for name in ("hand", "finger", "link")),
                *(str(note[name]) for name in ("status", "reason", "section")),
            )
            for note in document["notes"]
        )
        pedal = tuple((_finite(down_s), _finite(up_s)) for down_s, up_s in document["pedal_spans_s"])
        heading = {
            name: document[name] for name in ("name", "keys", "tempo", "transpose", "plan_s", "warnings")
        }
        return PlanSheet(str(document["id"]), heading, targets, pedal)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"not a plan document: {error!r}") from error


def read_takes(transport: Json) -> list[Take]:
    """The takes of a transport document, the earlier first."""
    try:
        _check_version(transport)
        times = ("tempo", "clock_offset_s", "from_clock_s", "until_clock_s")
        takes = [
            Take(str(take["plan"]), complete=bool(take["complete"]), **{n: _finite(take[n]) for n in times})
            for take in (transport["previous_take"], transport["take"])
            if take is not None
        ]
        if any(take.tempo <= 0 for take in takes):
            raise ValueError("the tempo must be above zero")
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"not a transport document: {error!r}") from error
    return takes


def _check_version(document: Json) -> None:
    if document["version"] != VERSION:
        raise ValueError(f"version {document['version']!r}, where {VERSION} is known")


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{value!r} is not a finite number")
    return number
