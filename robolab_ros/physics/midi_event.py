"""What the instrument reports when a key or the pedal crosses its threshold."""

from dataclasses import dataclass

NOTE_OFF = 0x80
NOTE_ON = 0x90
CONTROL_CHANGE = 0xB0
SUSTAIN = 64
ALL_SOUND_OFF, RESET_CONTROLLERS, ALL_NOTES_OFF = 120, 121, 123


@dataclass(frozen=True)
class MidiEvent:
    time_s: float
    """When the threshold was crossed, on the simulation clock."""
    data: tuple[int, int, int]
    """Status, then pitch and velocity, or controller and value."""
    link: str
    """The link that pressed the key, or the pedal's own."""
