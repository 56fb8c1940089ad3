"""The documents on the piano's topics. A `*_clock_s` is on /clock, and other times on the file's axis."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from robolab_ros.records import ABSENT, Record

VERSION = 1
Json = dict[str, Any]

Result = Literal["played", "late", "stuck", "missed", "wrong_pitch", "repeat_failure", "unchecked"]
Stray = Literal["extra", "wrong_pitch"]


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


class PlanNote(Record):
    start_s: float
    duration_s: float
    pitch: int
    velocity: int
    hand: Literal["left", "right"] | None
    finger: int | None
    link: str | None
    status: Literal["played", "shortened", "dropped", "skipped"]
    reason: str
    section: str
    departs: Literal["", "hand", "finger", "pin"] = ""
    """What could not be kept: its staff's hand, its written finger or its pin. `reason` says why."""


class PlanTrack(Record):
    """A track, a staff or a channel of the file."""

    number: int
    name: str
    notes: int
    lowest: int
    highest: int
    drums: bool
    hand: Literal["left", "right"] | None
    chosen: bool


class Pin(Record):
    """A note, by its index in the plan, and what is to play it. No hand takes the pin out."""

    note: int
    hand: Literal["left", "right"] | None = None
    finger: int | None = Field(default=None, ge=1, le=5)


class PianoPlan(Record):
    """Every note of the piece, in order. Those before `from_s` are skipped."""

    id: str
    name: str
    keys: int
    tempo: float
    transpose: int
    from_s: float
    start_s: float
    end_s: float
    plan_s: float
    pedal_spans_s: list[tuple[float, float]]
    warnings: list[str]
    notes: list[PlanNote]
    tracks: list[PlanTrack] = Field(default=[])
    channels: list[PlanTrack] = Field(default=[])
    pins: list[Pin] = Field(default=[])

    @property
    def is_live(self) -> bool:
        """Live playing fills a plan that has no end."""
        return not self.end_s


class NumberedNote(PlanNote):
    note: int = Field(ge=0, lt=1_000_000)


class LiveNotes(Record):
    """Notes of a live take's plan that are new or have changed, and its latest presses of the pedal."""

    plan: str
    notes: list[NumberedNote]
    pedal_spans_s: list[tuple[float, float]]

    @classmethod
    def gathered(cls, plan: str, news: Iterable["LiveNotes"]) -> "LiveNotes":
        """All that was told of one plan, as a single message."""
        told = [each for each in news if each.plan == plan]
        notes = {note.note: note for each in told for note in each.notes}
        pedal_s = dict(span_s for each in told for span_s in each.pedal_spans_s)
        return cls(plan=plan, notes=list(notes.values()), pedal_spans_s=list(pedal_s.items()))


class PianoEdit(Record):
    """Changes to the loaded piece: pins, or else which tracks or channels to play. An empty list is all."""

    id: str = Field(default="", max_length=100)
    pins: list[Pin] = Field(default=[], max_length=1000)
    tracks: list[int] | None = None
    channels: list[int] | None = None


class UploadAnswer(Record):
    id: str
    ok: bool
    message: str


class TransportState(Record):
    state: Literal["waiting", "planning", "playing", "paused", "finished"]
    name: str
    piece: str
    position_s: float
    start_s: float
    end_s: float
    progress: float | None
    message: str
    inspecting: int | None
    take: Take | None
    previous_take: Take | None
    answer: UploadAnswer | None
    live: bool = False
    performance: Literal["", "latest", "earlier"] = ""
    """Whether `piano/performance` has notes. While they are the latest music, `piano/score` gives them."""

    @property
    def takes(self) -> list[Take]:
        """The earlier first."""
        return [take for take in (self.previous_take, self.take) if take]


class PianoUpload(Record):
    """A MIDI or MusicXML file, in base64. Its name is only a label."""

    data: str
    id: str = ""
    name: str = "upload"
    tracks: list[int] = Field(default=[])
    channels: list[int] = Field(default=[])


class PianoCommand(Record):
    """Play a bundled piece, or with none named the loaded one, from `position_s`."""

    id: str = Field(max_length=100)
    piece: str = ""
    position_s: float = 0.0


class PianoResult(Record):
    """How a command or an upload ended. It succeeds when the piece has been played to its end."""

    id: str
    state: Literal["succeeded", "refused", "failed", "cancelled"]
    ok: bool
    message: str
    take: Take | None


class NoteCounts(Record):
    target: int
    played: int
    missed: int
    extra: int
    wrong_pitch: int
    repeat_failures: int
    stuck: int
    dropped: int
    shortened: int
    late: int = 0


class OnsetErrors(Record):
    p50: float | None
    p95: float | None
    max: float | None


class TimingFigures(Record):
    notes: NoteCounts
    onset_error_ms: OnsetErrors
    chord_spread_ms: float | None


class PhraseSections(Record):
    """The parts of the reference phrase, each by itself. Another piece has none."""

    melody: TimingFigures | None = ABSENT
    repeated_notes: TimingFigures | None = ABSENT
    final_chord: TimingFigures | None = ABSENT


class PianoFigures(TimingFigures):
    note_f1: float | None
    sound_f1: float | None
    velocity_error: float | None
    sections: PhraseSections
    unchecked_notes: int = 0
    added_pedal_presses: int = 0
    """Presses of the pedal in a piece that has none written."""
    sound_f1_without_added_pedal: float | None = None


class ExtraStrike(Record):
    time_s: float
    pitch: int
    kind: Stray


class TakeFigures(PianoFigures):
    """`errors_ms` and `held_ms` run from `first_note`, with null for a missed note or a key still down."""

    plan: str
    from_clock_s: float
    final: bool = False
    first_note: int
    errors_ms: list[float | None]
    held_ms: list[int | None] = Field(default=[])
    extras: list[ExtraStrike]


class NoteResult(PlanNote):
    note: int
    result: Result
    onset_error_ms: float | None
    played_start_s: float | None
    played_end_s: float | None
    played_velocity: int | None
    played_link: str | None


class PianoReport(PianoFigures):
    """The figures of every take together, and in `take` those of the latest. Only a file has `per_note`."""

    clock_s: float
    name: str | None = ABSENT
    keys: int | None = ABSENT
    tempo: float | None = ABSENT
    transpose: int | None = ABSENT
    plan_s: float | None = ABSENT
    warnings: list[str] = Field(default=[])
    takes: int
    take: TakeFigures | None
    real_time_factor: float | None = ABSENT
    per_note: list[NoteResult] | None = ABSENT

    def fields(self) -> Json:
        """As its file holds it."""
        return {"version": VERSION, **self.model_dump()}


class KeyContact(Record):
    pitch: int
    link: str


class KeyContacts(Record):
    clock_s: float
    contacts: list[KeyContact]


class BundledPiece(Record):
    id: str
    title: str
    composer: str
    keys: int
    notes: int
    duration_s: float


class BundledPieces(Record):
    pieces: list[BundledPiece]


class SoundState(Record):
    sound_card: bool
    message: str
