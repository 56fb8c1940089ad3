"""Turns a key's angle into notes, whichever engine moves it."""

from dataclasses import dataclass

from robolab_ros.models.instrument import STEP_S
from robolab_ros.physics import key_action
from robolab_ros.physics.midi_event import NOTE_OFF, NOTE_ON, MidiEvent

AT_REST_TRAVEL = 0.001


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
            if travel < key_action.NOTE_OFF_TRAVEL:
                time_s = step_start_s + STEP_S * key_action.crossing_share(
                    before, travel, key_action.NOTE_OFF_TRAVEL
                )
                events.append(MidiEvent(time_s, (NOTE_OFF, self.pitch, 0), self.pressed_by))
                self.pressed_by = None
        elif travel >= key_action.NOTE_ON_TRAVEL:
            time_s = step_start_s + STEP_S * key_action.crossing_share(
                before, travel, key_action.NOTE_ON_TRAVEL
            )
            data = (NOTE_ON, self.pitch, key_action.midi_velocity(self.travel_per_s))
            self.pressed_by = self.touched_by
            events.append(MidiEvent(time_s, data, self.pressed_by))
