"""A plan and a take as the JSON documents that the planner publishes and diagnostics reads."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, TypeAdapter

from robolab_ros.errors import InputError
from robolab_ros.piano.score.notes import Score, Track
from robolab_ros.piano.score.reference import sections_of
from robolab_ros.piano.score.tracks import advice_on_tracks
from robolab_ros.records import Record
from robolab_ros.text import printable

if TYPE_CHECKING:
    from robolab_ros.piano.planning.plan import PlannedNote
    from robolab_ros.piano.playing.messages import LiveNotes, PianoPlan

VERSION = 1
Json = dict[str, Any]

_PLANNED = ("hand", "finger", "link", "status", "reason", "departs")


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
    departs: str = ""


@dataclass(frozen=True)
class Take:
    """One pass through a plan. Each loop, seek, restart or change of tempo begins another."""

    plan: str
    tempo: Annotated[float, Field(gt=0)]
    clock_offset_s: float
    from_clock_s: float
    until_clock_s: float
    complete: bool = True
    """False once it has been cut short, at `until_clock_s`."""

    def clock_s(self, score_s: float) -> float:
        return score_s / self.tempo + self.clock_offset_s

    def score_s(self, clock_s: float) -> float:
        return (clock_s - self.clock_offset_s) * self.tempo


def track_rows(tracks: Sequence[Track]) -> list[Json]:
    fields = ("number", "notes", "lowest", "highest", "drums", "hand", "chosen")
    return [{"name": track.label} | {name: getattr(track, name) for name in fields} for track in tracks]


def plan_document(
    score: Score,
    planned_notes: Sequence["PlannedNote"],
    *,
    keys: int,
    tempo: float,
    transpose: int,
    plan_s: float,
    skipped_notes: Sequence["PlannedNote"] = (),
) -> Json:
    """Every note of `score`. The planned notes are its last ones, and any before them are skipped."""
    skipped = len(score.notes) - len(planned_notes)
    notes = [
        vars(Target(note.start_s, round(note.duration_s, 7), note.pitch, note.velocity, section=part))
        for note, part in zip(score.notes, sections_of(score), strict=True)
    ]
    for note, planned in zip(notes[skipped:], planned_notes, strict=True):
        note.update({name: getattr(planned, name, "") for name in _PLANNED})
    for note, planned in zip(notes, skipped_notes, strict=False):
        note.update({name: getattr(planned, name) for name in _PLANNED if name != "status"})
    start_s = score.notes[0].start_s if notes else 0.0
    end_s = max((note.end_s for note in score.notes), default=0.0)
    dropped = [one.note for one in (*skipped_notes, *planned_notes) if one.status == "dropped"]
    document = {
        "version": VERSION,
        "name": printable(score.name),
        "keys": keys,
        "tempo": tempo,
        "transpose": transpose,
        "from_s": score.notes[skipped].start_s if planned_notes else end_s,
        "start_s": start_s,
        "end_s": end_s,
        "plan_s": round(plan_s, 4),
        "pedal_spans_s": [list(span) for span in score.pedal_spans_s],
        "warnings": list(map(printable, (*score.warnings, *advice_on_tracks(score, dropped)))),
        "notes": notes,
        "tracks": track_rows(score.tracks),
        "channels": track_rows(score.channels),
        "pins": [
            {"note": index, "hand": note.hand, "finger": note.finger}
            for index, note in enumerate(score.notes)
            if note.pinned
        ],
    }
    return {"id": hashlib.sha256(json.dumps(document).encode()).hexdigest()[:12], **document}


@dataclass(frozen=True, eq=False)
class PlanSheet:
    """What diagnostics needs of a plan document."""

    id: str
    heading: Json
    targets: tuple[Target, ...]
    pedal_spans_s: tuple[tuple[float, float], ...]

    @classmethod
    def of(cls, plan: "PianoPlan") -> "PlanSheet":
        heading = plan.model_dump(include={"name", "keys", "tempo", "transpose", "plan_s", "warnings"})
        return cls(
            plan.id, heading, tuple(Target(**vars(note)) for note in plan.notes), (*plan.pedal_spans_s,)
        )

    def extended(self, news: "LiveNotes") -> "PlanSheet":
        targets = list(self.targets)
        for note in news.notes:
            # Those that came before anybody listened only keep the others' places.
            targets += [Target(0.0, 0.0, 0, 0)] * (note.note + 1 - len(targets))
            targets[note.note] = Target(**note.model_dump(exclude={"note"}))
        from_s = news.pedal_spans_s[0][0] if news.pedal_spans_s else math.inf
        pedal = (*(span for span in self.pedal_spans_s if span[0] < from_s), *news.pedal_spans_s)
        return replace(self, targets=tuple(targets), pedal_spans_s=pedal)


def read_plan(document: Json) -> PlanSheet:
    from robolab_ros.piano.playing.messages import PianoPlan

    with _reading("plan", document):
        return PlanSheet.of(PianoPlan.model_validate(document))


def read_takes(transport: Json) -> list[Take]:
    """The takes of a transport document, the earlier first."""
    with _reading("transport", transport):
        return _TAKES.validate_python(
            [transport[name] for name in ("previous_take", "take") if transport[name]]
        )


_TAKES = TypeAdapter(list[Take], config=Record.model_config)


@contextmanager
def _reading(kind: str, document: Json) -> Iterator[None]:
    try:
        if document["version"] != VERSION:
            raise ValueError(f"version {document['version']!r}, where {VERSION} is known")
        yield
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"not a {kind} document: {str(error)[:200]}") from error
