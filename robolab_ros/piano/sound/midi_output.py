"""The instrument's events on their way out. This can end a note early, and can never begin one."""

import math
from collections.abc import Iterable

from robolab_ros.physics.midi_event import ALL_NOTES_OFF, CONTROL_CHANGE, NOTE_OFF, SUSTAIN, MidiEvent
from robolab_ros.piano.score.transforms import KEYBOARDS
from robolab_ros.piano.sound.sounding import Dampers, is_strike

_MADE_UP_S = 0.1


class OutputClock:
    """Events arrive in bursts. Held back `delay_s`, they sound as far apart as their stamps are."""

    def __init__(self, delay_s: float) -> None:
        self._delay_s, self._lag_s, self._late_since_s = delay_s, math.inf, math.inf

    def due_s(self, stamp_s: float, now_s: float) -> float:
        """On the listener's own clock, which reads `now_s`."""
        wait_s = stamp_s + self._lag_s - now_s
        self._late_since_s = min(self._late_since_s, now_s) if wait_s < 0 else math.inf
        # Physics makes up for a short stall, so one late burst must not move the notes that follow it.
        # After a pause, or in slow motion, the two clocks have parted: start again from this event.
        if not -_MADE_UP_S <= wait_s <= 3 * self._delay_s or now_s - self._late_since_s > 2 * _MADE_UP_S:
            self._lag_s, self._late_since_s = now_s + self._delay_s - stamp_s, math.inf
        return stamp_s + self._lag_s


class MidiOutput:
    """Events that it makes itself have no link."""

    def __init__(self) -> None:
        self._heard = Dampers()
        self._pedal_down = False

    def pass_on(self, events: Iterable[MidiEvent]) -> list[MidiEvent]:
        """The events, without the release of a key that `silence` has already released."""
        passed = []
        for event in events:
            if event.data[0] == CONTROL_CHANGE:
                self._pedal_down = event.data[2] >= 64
            elif not is_strike(event.data) and event.data[1] not in self._heard.held:
                continue
            self._heard.apply(event.data)
            passed.append(event)
        return passed

    def silence(self, time_s: float) -> list[MidiEvent]:
        """Release all that sounds, though the keys and the pedal stay where they are."""
        releases = [(NOTE_OFF, pitch, 0) for pitch in sorted(self._heard.held)]
        pedal = [(CONTROL_CHANGE, SUSTAIN, 0)] if self._heard.pedal else []
        self._heard = Dampers()
        return [MidiEvent(time_s, data, "") for data in releases + pedal]

    def resume(self, time_s: float) -> list[MidiEvent]:
        """Say again that the pedal is down, if it is. A key that is down stays silent until it is struck."""
        if not self._pedal_down or self._heard.pedal:
            return []
        return self.pass_on([MidiEvent(time_s, (CONTROL_CHANGE, SUSTAIN, 127), "")])

    def others_off(self, time_s: float) -> list[MidiEvent]:
        """For a listener in any state: release all but what is really down.

        Not every synthesiser obeys All Notes Off, so each key is named.
        """
        controls = [] if self._heard.pedal else [(CONTROL_CHANGE, SUSTAIN, 0)]
        if not (self._heard.held or self._heard.pedal):
            controls.insert(0, (CONTROL_CHANGE, ALL_NOTES_OFF, 0))
        releases = [(NOTE_OFF, pitch, 0) for pitch in KEYBOARDS[88] if pitch not in self._heard.held]
        return [MidiEvent(time_s, data, "") for data in controls + releases]
