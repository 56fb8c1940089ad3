"""The music to be played, in seconds on its file's time axis."""

from dataclasses import dataclass, field, replace
from typing import Literal

from robolab_ros.errors import InputError

Hand = Literal["left", "right"]

_FAMILIES = (
    *("piano", "tuned percussion", "organ", "guitar", "bass", "strings", "ensemble", "brass", "reed", "pipe"),
    *("synth lead", "synth pad", "synth effects", "folk instrument", "percussion", "sound effects"),
)
"""General MIDI's instruments, in eights."""


def check_pin(hand: Hand | None, finger: int | None) -> None:
    if hand not in ("left", "right", None) or finger not in (None, 1, 2, 3, 4, 5):
        raise InputError(f'a pin takes "left" or "right" and a finger from 1 to 5, not {hand!r}, {finger!r}')


@dataclass(frozen=True, order=True)
class Note:
    """One note, with MIDI's pitch and velocity. Notes that sound alike are equal, whoever is to play them."""

    start_s: float
    pitch: int
    duration_s: float
    velocity: int
    hand: Hand | None = field(default=None, compare=False)
    """The hand of its staff or its piano track, if the file says; or the pinned one."""
    finger: int | None = field(default=None, compare=False)
    """The written or pinned finger: 1 is the thumb and 5 the little finger."""
    pinned: bool = field(default=False, compare=False)
    """Whether a user chose `hand` and `finger`, which then outrank all that the file says."""
    track: int = field(default=0, compare=False)
    """Its MIDI track or its staff, counted from 1 through the whole file; 0 if it is from no file."""
    channel: int = field(default=0, compare=False)
    """Its MIDI channel, from 1; 0 if it is from no MIDI file."""
    written: int | None = field(default=None, compare=False)
    """Its place among a MusicXML file's notes. The passes of a repeat share it."""
    before_pin: tuple[Hand | None, int | None] = field(default=(None, None), compare=False, repr=False)

    def with_pin(self, hand: Hand | None, finger: int | None = None) -> "Note":
        """With no hand, it is as it was before any pin."""
        before = self.before_pin if self.pinned else (self.hand, self.finger)
        if hand is None:
            return replace(self, hand=before[0], finger=before[1], pinned=False)
        return replace(self, hand=hand, finger=finger, pinned=True, before_pin=before)

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s


@dataclass(frozen=True)
class Track:
    """A MIDI track or channel, or a staff of sheet music, that has notes."""

    number: int
    name: str
    notes: int
    lowest: int
    highest: int
    channels: tuple[int, ...] = ()
    program: int | None = None
    """Its first General MIDI instrument, from 0, if it names one."""
    drums: bool = False
    hand: Hand | None = None
    chosen: bool = True
    """Whether its notes are in the score."""

    @property
    def label(self) -> str:
        """Its name, or else its hand or its kind of instrument. Editors name a track by its number, too."""
        if self.name.strip("0123456789: "):
            return self.name
        if self.hand:
            return f"{self.hand} hand"
        return "drums" if self.drums else _FAMILIES[(self.program or 0) // 8]


@dataclass(frozen=True)
class Score:
    """Notes in order of start and pitch. Two notes of one pitch never overlap."""

    notes: tuple[Note, ...]
    pedal_spans_s: tuple[tuple[float, float], ...] = ()
    """When the sustain pedal goes down and comes up again, in order and apart."""
    name: str = ""
    warnings: tuple[str, ...] = ()
    tracks: tuple[Track, ...] = field(default=(), compare=False)
    """All that its file has, chosen or not."""
    channels: tuple[Track, ...] = field(default=(), compare=False)
    """The same notes by MIDI channel, if some track has more than one."""
    tempos: tuple[tuple[float, float], ...] = field(default=(), compare=False, repr=False)
    """For writing it down: from each second on, the file's quarter notes a minute."""
    metres: tuple[tuple[float, int, int], ...] = field(default=(), compare=False, repr=False)
    """Likewise its time signatures."""
    source: bytes = field(default=b"", compare=False, repr=False)
    """The content of its file."""

    def with_pin(self, index: int, hand: Hand | None, finger: int | None = None) -> "Score":
        """A copy in which that hand is to play `notes[index]`, with that finger if one is given.

        No hand takes the pin out. Sheet music is pinned on every pass of a repeat. Raises InputError.
        """
        if not 0 <= index < len(self.notes):
            raise InputError(f"there is no note {index}: the score has {len(self.notes)}, numbered from 0")
        check_pin(hand, finger)
        written = self.notes[index].written
        notes = tuple(
            note.with_pin(hand, finger)
            if place == index or (written is not None and note.written == written)
            else note
            for place, note in enumerate(self.notes)
        )
        return replace(self, notes=notes)
