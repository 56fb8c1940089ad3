"""A MIDI file, as real programs save it, as the events that matter to a piano.

mido cannot read these files: it fails on RIFF wrappers, unknown chunks, odd key signatures and running status
across SysEx, and it gives wrong times for type 2 and for SMPTE.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from robolab_ros.errors import InputError
from robolab_ros.physics.midi_event import CONTROL_CHANGE, NOTE_OFF, NOTE_ON
from robolab_ros.piano.score.formats import MAX_EVENTS, MAX_MIDI_BYTES, MAX_NOTES, MAX_TRACKS, NOT_A_SCORE

DEFAULT_TEMPO_US = 500_000
PROGRAM_CHANGE = 0xC0
DRUM_CHANNEL = 10
"""Tracks and channels count from 1, as sequencers show them."""
TEMPO, TIME_SIGNATURE, END_OF_TRACK = 0x51, 0x58, 0x2F

_META, _TRACK_NAME = 0xFF, 0x03
_NAME_BYTES = 120
_SYSEX = (0xF0, 0xF7)
_ONE_BYTE_KINDS = (PROGRAM_CHANGE, 0xD0)
# Sequencers that record a cable sometimes store its system messages, which have no place in a file.
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_SMPTE_RATES = (24, 25, 29, 30)
_WRAPPER_BYTES = 1024


class FileEvent(NamedTuple):
    time_s: float
    track: int
    kind: int
    """A channel message's status, or a meta event's type. Every release is a NOTE_OFF with a value of 0."""
    channel: int = 0
    number: int = 0
    """The pitch, controller or program; microseconds a quarter note; or beats a bar."""
    value: int = 0


@dataclass
class MidiEvents:
    events: list[FileEvent] = field(default_factory=list)
    """In order of time. The tracks of a type 2 file follow one another."""
    track_names: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    """One for each repair that could change the music."""


def read_events(data: bytes) -> MidiEvents:
    """Raises InputError."""
    data = _unwrap(data)
    if len(data) < 14:
        raise InputError("the file is truncated: it ends inside its header")
    header_bytes, kind, promised, division = struct.unpack_from(">IHHH", data, 4)
    if header_bytes < 6 or kind > 2:
        raise InputError("the file's header is damaged, or of a MIDI type other than 0, 1 and 2")
    _check_division(division)
    reader, tracks = _TrackReader(file := MidiEvents()), []
    for number, chunk in enumerate(_track_chunks(data, 8 + header_bytes, promised), start=1):
        if number > MAX_TRACKS:
            raise InputError(f"the file has more than {MAX_TRACKS} tracks")
        tracks.append(reader.read(chunk, number))
    if len(tracks) < promised:
        raise InputError(f"the file is truncated: it holds {len(tracks)} of its {promised} tracks")
    time_s = 0.0
    for together in tracks if kind == 2 else [[event for track in tracks for event in track]]:
        since_tick, since_s, tick_s = 0, time_s, _tick_s(division, DEFAULT_TEMPO_US)
        for tick, *fields in sorted(together, key=lambda event: event[0]):
            time_s = since_s + (tick - since_tick) * tick_s
            file.events.append(event := FileEvent(round(time_s, 9), *fields))
            if event.kind == TEMPO:
                since_tick, since_s, tick_s = tick, time_s, _tick_s(division, event.number)
    return file


def _unwrap(data: bytes) -> bytes:
    if not data:
        raise InputError("the file is empty")
    # RIFF (.rmi) and MacBinary both put a short header of their own in front of an ordinary file.
    start = 0 if data.startswith(b"MThd") else data.find(b"MThd\0\0\0\x06", 0, _WRAPPER_BYTES)
    if start < 0:
        raise InputError(NOT_A_SCORE)
    if len(data) > MAX_MIDI_BYTES:
        raise InputError(f"the file is too large: the limit is {MAX_MIDI_BYTES // 1_000_000} MB")
    return data[start:]


def _tick_s(division: int, tempo_us: int) -> float:
    if division < 0x8000:
        return tempo_us / 1e6 / division
    # SMPTE time, which no tempo changes. 29 stands for drop-frame video.
    frames_per_s = 256 - (division >> 8)
    return 1 / ((30_000 / 1001 if frames_per_s == 29 else frames_per_s) * (division & 0xFF))


def _check_division(division: int) -> None:
    smpte = division >= 0x8000
    if not division or (smpte and (256 - (division >> 8) not in _SMPTE_RATES or not division & 0xFF)):
        raise InputError(f"the file's header is damaged: 0x{division:04x} is no time division")


def _track_chunks(data: bytes, at: int, promised: int) -> Iterator[bytes]:
    found = 0
    while at + 8 <= len(data):
        name, size = struct.unpack_from(">4sI", data, at)
        if name != b"MTrk":
            # An unknown chunk, or padding between tracks. Past the last track it is anything at all.
            whole = name.isalnum() and at + 8 + size <= len(data)
            at = at + 8 + size if whole else data.find(b"MTrk", at + 1)
            if at < 0 or found >= promised:
                return
            continue
        found += 1
        chunk = data[at + 8 : at + 8 + size]
        # A wrong length is harmless when the track's own end marker is there.
        if len(chunk) < size and not chunk.endswith((b"\xff\x2f\x00", b"\xff\x2f")):
            raise InputError(f"the file is truncated: track {found} has {len(chunk)} of its {size} bytes")
        yield chunk
        at += 8 + size


class _TrackReader:
    def __init__(self, file: MidiEvents) -> None:
        self._file = file
        self._events = self._notes = 0

    def read(self, chunk: bytes, track: int) -> list[tuple[int, ...]]:
        """The fields of each FileEvent, with its time in ticks."""
        self._chunk, self._track, self._at = chunk, track, 0
        self._repairs: set[str] = set()
        events: list[tuple[int, ...]] = []
        tick = running_status = 0
        while self._at < len(chunk):
            tick += self._number()
            status, event = self._take(1)[0], None
            if status == _META:
                if (kind := self._take(1)[0]) == END_OF_TRACK:
                    break
                event = self._meta_event(kind, self._take(self._number()))
            elif status in _SYSEX:
                self._take(self._number())
            elif status > 0xF0:
                self._take(_SYSTEM_DATA_BYTES.get(status, 0))
            else:
                if status >= 0x80:
                    running_status = status
                elif running_status:
                    self._at -= 1
                else:
                    raise self._damaged("data before any status byte")
                event = self._channel_event(running_status & 0xF0, (running_status & 0x0F) + 1)
            self._count(event)
            if event:
                events.append((tick, track, *event))
        self._file.warnings += (f"track {track}: {what}" for what in sorted(self._repairs))
        return [*events, (tick, track, END_OF_TRACK)]

    def _meta_event(self, kind: int, body: bytes) -> tuple[int, ...] | None:
        if kind == TEMPO and len(body) >= 3 and any(body[:3]):
            return kind, 0, int.from_bytes(body[:3], "big")
        if kind == TIME_SIGNATURE and len(body) >= 2 and body[0] and body[1] <= 6:
            return kind, 0, body[0], 2 ** body[1]
        if kind == TEMPO:
            self._repairs.add("a tempo of zero was ignored")
        elif kind == _TRACK_NAME:
            self._file.track_names.setdefault(self._track, body[:_NAME_BYTES].decode(errors="replace"))
        return None

    def _channel_event(self, kind: int, channel: int) -> tuple[int, ...] | None:
        body = self._take(1 if kind in _ONE_BYTE_KINDS else 2)
        if kind == PROGRAM_CHANGE:
            return kind, channel, min(body[0], 127)
        if kind not in (NOTE_OFF, NOTE_ON, CONTROL_CHANGE):
            return None
        number, value = body
        if number > 127:
            self._repairs.add("a note or controller numbered past 127 was left out")
            return None
        if value > 127:
            self._repairs.add("a value past 127 was read as 127")
        if kind == NOTE_OFF or (kind == NOTE_ON and not value):
            return NOTE_OFF, channel, number
        return kind, channel, number, min(value, 127)

    def _count(self, event: tuple[int, ...] | None) -> None:
        self._events += 1
        self._notes += event is not None and event[0] == NOTE_ON
        if self._events > MAX_EVENTS:
            raise InputError(f"the file is too large: it has more than {MAX_EVENTS:,} events")
        if self._notes > MAX_NOTES:
            raise InputError(f"the file is too large: it has more than {MAX_NOTES:,} notes")

    def _take(self, count: int) -> bytes:
        if self._at + count > len(self._chunk):
            raise InputError(f"the file is truncated or damaged: track {self._track} ends inside an event")
        self._at += count
        return self._chunk[self._at - count : self._at]

    def _number(self) -> int:
        value = 0
        for _ in range(4):
            byte = self._take(1)[0]
            value = value << 7 | byte & 0x7F
            if byte < 0x80:
                return value
        raise self._damaged("a number longer than four bytes")

    def _damaged(self, what: str) -> InputError:
        return InputError(f"the file is damaged: track {self._track} has {what} at its byte {self._at}")
