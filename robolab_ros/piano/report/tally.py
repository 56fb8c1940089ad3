"""Counts and error distributions that add up over any number of takes in bounded memory."""

import math
from collections import Counter
from dataclasses import dataclass, field

from robolab_ros.piano.messages import Json

COUNTS = (
    "target",
    "played",
    "missed",
    "extra",
    "wrong_pitch",
    "repeat_failures",
    "stuck",
    "dropped",
    "shortened",
    "late",
)


@dataclass(frozen=True)
class SoundMatch:
    """Seconds of sound, summed over the pitches."""

    total_s: float = 0.0
    """Wanted and played together."""
    shared_s: float = 0.0

    def __add__(self, other: "SoundMatch") -> "SoundMatch":
        return SoundMatch(self.total_s + other.total_s, self.shared_s + other.shared_s)

    @property
    def f1(self) -> float | None:
        return round(2 * self.shared_s / self.total_s, 4) if self.total_s else None


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    """Those of `COUNTS`; "added_pedal"; and "unchecked": notes that nobody heard, which are in no other."""
    errors_ms: Counter[float] = field(default_factory=Counter)
    """How many notes had each absolute onset error, to 0.01 ms."""
    chord_spread_ms: float | None = None
    velocity_error_sum: int = 0
    sound: SoundMatch = SoundMatch()
    sound_without_added_pedal: SoundMatch = SoundMatch()

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.errors_ms.update(other.errors_ms)
        if other.chord_spread_ms is not None:
            self.add_chord(other.chord_spread_ms)
        self.velocity_error_sum += other.velocity_error_sum
        self.sound += other.sound
        self.sound_without_added_pedal += other.sound_without_added_pedal

    def add_chord(self, spread_ms: float) -> None:
        self.chord_spread_ms = max(round(spread_ms, 2), self.chord_spread_ms or 0.0)

    def timing(self) -> Json:
        return {
            "notes": {name: self.counts[name] for name in COUNTS},
            "onset_error_ms": {"p50": self._rank(0.5), "p95": self._rank(0.95), "max": self._rank(1.0)},
            "chord_spread_ms": self.chord_spread_ms,
        }

    def quality(self) -> Json:
        played = self.counts["played"]
        both = self.counts["target"] + played + self.counts["extra"] + self.counts["late"]
        return {
            "note_f1": round(2 * played / both, 4) if both else None,
            "sound_f1": self.sound.f1,
            "added_pedal_presses": self.counts["added_pedal"],
            "sound_f1_without_added_pedal": self.sound_without_added_pedal.f1,
            "velocity_error": round(self.velocity_error_sum / played, 1) if played else None,
        }

    def _rank(self, share: float) -> float | None:
        """The percentile by nearest rank, so always an error that was measured."""
        remaining = math.ceil(share * self.errors_ms.total())
        for error_ms in sorted(self.errors_ms):
            remaining -= self.errors_ms[error_ms]
            if remaining <= 0:
                return error_ms
        return None
