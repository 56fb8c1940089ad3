"""When a key or the pedal speaks. `travel` runs from 0 at rest to 1 fully down."""

from dataclasses import dataclass

from robolab_ros.arrays import Floats
from robolab_ros.models.instrument import STEP_S
from robolab_ros.models.keyboard import DIP_M
from robolab_ros.physics.midi_event import NOTE_OFF, NOTE_ON, MidiEvent

AT_REST_TRAVEL = 0.001
NOTE_ON_TRAVEL = 0.60
NOTE_OFF_TRAVEL = 0.35
PEDAL_DOWN_TRAVEL = 0.55
PEDAL_UP_TRAVEL = 0.45

# The speed of a white key's front edge, in m/s, at MIDI velocity 1 and 127, and a straight line between.
_SOFTEST_M_S, _LOUDEST_M_S = 0.10, 0.70


def travel_per_s(velocity: Floats) -> Floats:
    """How fast a key must pass the threshold to sound at this MIDI velocity."""
    return (_SOFTEST_M_S + (velocity - 1) / 126 * (_LOUDEST_M_S - _SOFTEST_M_S)) / DIP_M


def midi_velocity(travel_per_s: float) -> int:
    share = (travel_per_s * DIP_M - _SOFTEST_M_S) / (_LOUDEST_M_S - _SOFTEST_M_S)
    return min(127, max(1, round(1 + 126 * share)))


def crossing_share(before: float, after: float, threshold: float) -> float:
    """How far through a step the travel passed `threshold`; 1 if it was already past it."""
    if (before - threshold) * (after - threshold) > 0 or before == after:
        return 1.0
    return (threshold - before) / (after - before)


@dataclass(slots=True)
class Key:
    """Knows nothing of any score: all that it is told is its travel, and which link touches it."""

    pitch: int
    travel: float = 0.0
    travel_per_s: float = 0.0
    touched_by: str = ""
    """The last link on the key. A key that coasts on after a blow is that link's doing."""
    pressed_by: str | None = None
    """The link that sounded the key, until it is silent again."""

    def move(self, travel: float, step_start_s: float, events: list[MidiEvent]) -> None:
        """Take the travel at the end of a step, and add to `events` what that sounded or silenced."""
        before, self.travel = self.travel, travel
        self.travel_per_s = (travel - before) / STEP_S
        if self.pressed_by is not None:
            if travel < NOTE_OFF_TRAVEL:
                time_s = step_start_s + STEP_S * crossing_share(before, travel, NOTE_OFF_TRAVEL)
                events.append(MidiEvent(time_s, (NOTE_OFF, self.pitch, 0), self.pressed_by))
                self.pressed_by = None
        elif travel >= NOTE_ON_TRAVEL:
            time_s = step_start_s + STEP_S * crossing_share(before, travel, NOTE_ON_TRAVEL)
            data = (NOTE_ON, self.pitch, midi_velocity(self.travel_per_s))
            self.pressed_by = self.touched_by
            events.append(MidiEvent(time_s, data, self.pressed_by))
