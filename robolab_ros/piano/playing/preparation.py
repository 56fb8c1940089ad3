"""From a score as read and the user's settings to a plan, in the foreground or behind a running node."""

import hashlib
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from robolab_ros.errors import CancelledError
from robolab_ros.models.instrument import Instrument, instrument
from robolab_ros.piano.messages import PianoPlan, Pin, PlanNote, PlanTrack
from robolab_ros.piano.planner import plan_performance
from robolab_ros.piano.planning.plan import PerformancePlan, PlannedNote
from robolab_ros.piano.score.notes import Score, Track
from robolab_ros.piano.score.reference import sections_of
from robolab_ros.piano.score.tracks import advice_on_tracks
from robolab_ros.piano.score.transforms import Settings, arranged, at_tempo, starting_at
from robolab_ros.text import printable

LIVE = Score((), name="Live keyboard")
"""Stands for music that is yet to be played."""


@dataclass(frozen=True)
class PlanRequest:
    score: Score
    settings: Settings
    from_s: float = 0.0

    def same_music(self, other: "PlanRequest") -> bool:
        """Equal scores may still differ in their written fingers, their pins and their tracks."""
        ours, theirs = self.score, other.score
        if self.settings != other.settings or ours is theirs:
            return self.settings == other.settings
        same_file = (ours, ours.source, ours.tracks) == (theirs, theirs.source, theirs.tracks)
        return same_file and all(vars(a) == vars(b) for a, b in zip(ours.notes, theirs.notes, strict=True))

    def same_as(self, other: "PlanRequest") -> bool:
        return self.from_s == other.from_s and self.same_music(other)


@dataclass(frozen=True, eq=False)
class PreparedPiece:
    request: PlanRequest
    instrument: Instrument
    plan: PerformancePlan | None
    """On the file's time axis divided by the tempo. None if no note is left to play."""
    document: PianoPlan
    score: Score = LIVE
    """As it is to sound."""
    fingering: tuple[PlannedNote, ...] = ()
    """For each note of `score`, played from its start."""


def prepare(
    request: PlanRequest,
    progress: Callable[[float], None] | None = None,
    earlier: PreparedPiece | None = None,
) -> PreparedPiece:
    """A note has the same finger wherever playing starts. `earlier` may spare the search for it."""
    began_s, settings = time.perf_counter(), request.settings
    score, keys = _arranged(request)
    piano, plan = instrument(keys), None
    fingering = earlier.fingering if earlier and earlier.request.same_music(request) else ()
    # What is left after a seek may have no pedalling, though the piece has its own.
    add_pedal = settings.add_pedal and not score.pedal_spans_s
    plan_of = partial(
        plan_performance, instrument=piano, progress=progress, hands=settings.hands, add_pedal=add_pedal
    )
    if score.notes and not (fingering and request.from_s):
        plan = plan_of(at_tempo(starting_at(score, 0.0), settings.tempo))
        fingering = plan.notes
    remainder = at_tempo(starting_at(score, request.from_s), settings.tempo)
    skipped = len(score.notes) - len(remainder.notes)
    if not remainder.notes:
        plan = None
    elif skipped or plan is None:
        plan = plan_of(remainder, settled=fingering[skipped:])
    document = plan_document(score, fingering, skipped, keys, settings, time.perf_counter() - began_s)
    return PreparedPiece(request, piano, plan, document, score, fingering)


def plan_document(
    score: Score, fingering: Sequence[PlannedNote], skipped: int, keys: int, settings: Settings, plan_s: float
) -> PianoPlan:
    """`fingering` is for every note of `score`, of which the first few may be `skipped`."""
    notes = [
        PlanNote.model_validate(
            {name: getattr(planned, name) for name in ("hand", "finger", "link", "reason", "departs")}
            | {"start_s": note.start_s, "duration_s": round(note.duration_s, 7), "section": section}
            | {"pitch": note.pitch, "velocity": note.velocity}
            | {"status": "skipped" if index < skipped else planned.status}
        )
        for index, (note, planned, section) in enumerate(
            zip(score.notes, fingering, sections_of(score), strict=True)
        )
    ]
    end_s = max((note.end_s for note in score.notes), default=0.0)
    advice = advice_on_tracks(score, [one.note for one in fingering if one.status == "dropped"])
    plan = PianoPlan(
        id="",
        name=printable(score.name),
        keys=keys,
        tempo=settings.tempo,
        transpose=settings.transpose,
        from_s=notes[skipped].start_s if skipped < len(notes) else end_s,
        start_s=notes[0].start_s if notes else 0.0,
        end_s=end_s,
        plan_s=round(plan_s, 4),
        pedal_spans_s=list(score.pedal_spans_s),
        warnings=list(map(printable, (*score.warnings, *advice))),
        notes=notes,
        tracks=track_rows(score.tracks),
        channels=track_rows(score.channels),
        pins=[
            Pin.model_validate({"note": index, "hand": note.hand, "finger": note.finger})
            for index, note in enumerate(score.notes)
            if note.pinned
        ],
    )
    plan.id = hashlib.sha256(plan.model_dump_json().encode()).hexdigest()[:12]
    return plan


def track_rows(tracks: Sequence[Track]) -> list[PlanTrack]:
    return [PlanTrack.model_validate(vars(track) | {"name": track.label}) for track in tracks]


def _arranged(request: PlanRequest) -> tuple[Score, int]:
    keys = request.settings.keys or (88 if request.score is LIVE else 0)
    return arranged(request.score, replace(request.settings, keys=keys))


class Preparation:
    """`prepare` on a thread of its own."""

    def __init__(self, request: PlanRequest, earlier: PreparedPiece | None = None) -> None:
        self.request = request
        self._earlier = earlier
        self.progress = 0.0
        self.instrument: Instrument | None = None
        """Known long before the result, so that physics can load it meanwhile."""
        self.result: PreparedPiece | Exception | None = None
        self._cancelled = False
        threading.Thread(target=self._run, name="planning", daemon=True).start()

    def cancel(self) -> None:
        self._cancelled = True

    def _run(self) -> None:
        try:
            self.instrument = instrument(_arranged(self.request)[1])
            self.result = prepare(self.request, self._note_progress, self._earlier)
        except Exception as error:  # Whoever waits must hear of any failure, or would wait for ever.
            self.result = error

    def _note_progress(self, share: float) -> None:
        if self._cancelled:
            raise CancelledError("planning was cancelled")
        self.progress = share
