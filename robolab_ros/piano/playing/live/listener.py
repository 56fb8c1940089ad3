"""What the players' keyboards are doing, as one keyboard on this machine's steady clock."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from robolab_ros.errors import RefusedError
from robolab_ros.physics.midi_event import (
    ALL_NOTES_OFF,
    ALL_SOUND_OFF,
    CONTROL_CHANGE,
    NOTE_OFF,
    NOTE_ON,
    RESET_CONTROLLERS,
    SUSTAIN,
    MidiEvent,
)
from robolab_ros.piano.score.midi_events import DRUM_CHANNEL

ACTIVE_SENSING = 0xFE
"""MIDI's "still here". A sender that has said it once is taken to be unplugged when it falls silent."""
SYSTEM_RESET = 0xFF

_SILENT_S = 2.5
_MOST_SENDERS = 16
_MOST_WAITING = 2000
_PHRASE_GAP_S = 1.0
_CLOCK_CHANGED_S = 2.0


@dataclass
class _Sender:
    heard_s: float
    played_s: float = -_PHRASE_GAP_S
    senses: bool = False
    lag_s: float | None = None
    """From its own stamps to this machine's clock."""
    lags_s: deque[float] = field(default_factory=lambda: deque(maxlen=100))
    keys: set[tuple[int, int]] = field(default_factory=set)
    """Channel and pitch."""
    pedal: bool = False

    def when_s(self, stamp_s: float, wall_s: float) -> float:
        """The quickest delivery tells the lag best. It may grow only between phrases, to keep the rhythm."""
        lag_s = wall_s - stamp_s
        if self.lag_s is None or abs(lag_s - self.lag_s) > _CLOCK_CHANGED_S:
            self.lags_s.clear()
        self.lags_s.append(lag_s)
        if self.lag_s is None or len(self.lags_s) == 1 or wall_s - self.played_s > _PHRASE_GAP_S:
            self.lag_s = min(self.lags_s)
        self.lag_s = min(self.lag_s, lag_s)
        return stamp_s + self.lag_s


class KeyboardListener:
    """A key is down while any sender holds it on any channel, and so is the pedal."""

    def __init__(self) -> None:
        self._senders: dict[str, _Sender] = {}
        self._events: deque[MidiEvent] = deque()

    def hear(self, data: Sequence[int], stamp_s: float, name: str, wall_s: float) -> None:
        """One MIDI message. `stamp_s` is on any clock of its sender's, or 0 for now. Raises RefusedError."""
        if not data or not 0x80 <= data[0] <= 0xFF or not all(0 <= byte < 0x80 for byte in data[1:3]):
            raise RefusedError(f"{list(data[:4])} is not a status byte and values below 128")
        if name not in self._senders and len(self._senders) >= _MOST_SENDERS:
            self._unplug(min(self._senders, key=lambda other: self._senders[other].heard_s), wall_s)
        sender = self._senders.setdefault(name, _Sender(wall_s))
        sender.heard_s, at_s = wall_s, sender.when_s(stamp_s, wall_s) if stamp_s else wall_s
        sender.senses |= data[0] == ACTIVE_SENSING
        if data[0] == SYSTEM_RESET:
            self._unplug(name, at_s)
        elif len(data) == 3 and (channel := data[0] & 0x0F) != DRUM_CHANNEL - 1:
            sender.played_s = wall_s
            self._play(sender, data[0] & 0xF0, channel, data[1], data[2], at_s)

    def take(self, wall_s: float) -> list[MidiEvent]:
        """What has been played since the last call."""
        for name, sender in list(self._senders.items()):
            if sender.senses and wall_s - sender.heard_s > _SILENT_S:
                self._unplug(name, wall_s)
        events, self._events = list(self._events), deque()
        return events

    @property
    def pedal(self) -> bool:
        return any(sender.pedal for sender in self._senders.values())

    def _play(self, sender: _Sender, kind: int, channel: int, number: int, value: int, at_s: float) -> None:
        if kind == NOTE_ON and value:
            # A flood loses strikes, and never a release.
            if len(self._events) < _MOST_WAITING:
                sender.keys.add((channel, number))
                self._events.append(MidiEvent(at_s, (NOTE_ON, number, value), ""))
        elif kind in (NOTE_ON, NOTE_OFF):
            self._release(sender, {(channel, number)}, at_s)
        elif kind == CONTROL_CHANGE and number in (SUSTAIN, RESET_CONTROLLERS):
            self._set_pedal(sender, number == SUSTAIN and value >= 64, at_s)
        elif kind == CONTROL_CHANGE and number in (ALL_SOUND_OFF, ALL_NOTES_OFF):
            self._release(sender, {key for key in sender.keys if key[0] == channel}, at_s)

    def _release(self, sender: _Sender, keys: set[tuple[int, int]], at_s: float) -> None:
        pitches, sender.keys = {pitch for _, pitch in keys & sender.keys}, sender.keys - keys
        held = {pitch for other in self._senders.values() for _, pitch in other.keys}
        self._events += (MidiEvent(at_s, (NOTE_OFF, pitch, 0), "") for pitch in sorted(pitches - held))

    def _set_pedal(self, sender: _Sender, down: bool, at_s: float) -> None:
        before, sender.pedal = self.pedal, down
        if self.pedal != before:
            self._events.append(MidiEvent(at_s, (CONTROL_CHANGE, SUSTAIN, 127 * self.pedal), ""))

    def _unplug(self, name: str, at_s: float) -> None:
        sender = self._senders[name]
        self._release(sender, set(sender.keys), at_s)
        self._set_pedal(sender, False, at_s)
        del self._senders[name]
