"""Rewrites a MIDI file, as real programs save it, into the plain form that mido reads without fault.

Only notes, tempos, metres, the tracks' names and instruments, the sustain pedal and the controllers that end
notes survive. What mido stumbles on (RIFF wrappers, unknown chunks, odd key signatures, running status across
SysEx) carries nothing that is played.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

from mido.midifiles.meta import encode_variable_int

from robolab_ros.errors import InputError
from robolab_ros.piano.score.formats import other_format

MAX_FILE_BYTES = 4_000_000
MAX_EVENTS = 500_000
MAX_NOTES = 100_000
MAX_TRACKS = 1024

_META, _TEXT, _END_OF_TRACK, _TEMPO = 0xFF, 0x01, 0x2F, 0x51
_TRACK_NAME, _TIME_SIGNATURE = 0x03, 0x58
_NAME_BYTES = 120
_SYSEX = (0xF0, 0xF7)
_NOTE_OFF, _NOTE_ON, _CONTROL_CHANGE, _PROGRAM_CHANGE = 0x80, 0x90, 0xB0, 0xC0
_KEPT_CONTROLLERS = (64, 120, 121, 123)
_ONE_BYTE_KINDS = (0xC0, 0xD0)
# Sequencers that record a cable sometimes store its system messages, which have no place in a file.
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_MAX_DELTA = 0x0FFFFFFF
_SMPTE_RATES = (24, 25, 29, 30)
_WRAPPER_BYTES = 1024


def clean(data: bytes) -> tuple[bytes, list[str]]:
    """The plain file, and a warning for each repair that could change the music. Raises InputError."""
    data = _unwrap(data)
    if len(data) < 14:
        raise InputError("the file is truncated: it ends inside its header")
    header_bytes, kind, promised, division = struct.unpack_from(">IHHH", data, 4)
    if header_bytes < 6 or kind > 2:
        raise InputError("the file's header is damaged, or of a MIDI type other than 0, 1 and 2")
    _check_division(division)
    warnings: list[str] = []
    tracks: list[bytes] = []
    size = _Size()
    for number, chunk in enumerate(_track_chunks(data, 8 + header_bytes, promised), start=1):
        if number > MAX_TRACKS:
            raise InputError(f"the file has more than {MAX_TRACKS} tracks")
        track = _clean_track(chunk, number, size, warnings)
        tracks.append(b"MTrk" + struct.pack(">I", len(track)) + track)
    if len(tracks) < promised:
        raise InputError(f"the file is truncated: it holds {len(tracks)} of its {promised} tracks")
    header = struct.pack(">4sIHHH", b"MThd", 6, max(kind, 1), len(tracks), division)
    return header + b"".join(tracks), warnings


def _unwrap(data: bytes) -> bytes:
    if not data:
        raise InputError("the file is empty")
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the file is too large: the limit is {MAX_FILE_BYTES // 1_000_000} MB")
    # RIFF (.rmi) and MacBinary both put a short header of their own in front of an ordinary file.
    start = 0 if data.startswith(b"MThd") else data.find(b"MThd\0\0\0\x06", 0, _WRAPPER_BYTES)
    if start >= 0 and not data.startswith(b"PK"):
        return data[start:]
    if description := other_format(data):
        raise InputError(f"not a MIDI file or MusicXML: it is {description}")
    raise InputError("not a MIDI file or MusicXML: it does not start with an MThd header, or as XML does")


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


@dataclass
class _Size:
    """Counted here, because mido would take seconds over a file that is then refused."""

    events: int = 0
    notes: int = 0

    def count(self, event: bytes) -> None:
        self.events += 1
        self.notes += bool(event) and event[0] & 0xF0 == _NOTE_ON and event[2] > 0
        if self.events > MAX_EVENTS:
            raise InputError(f"the file is too large: it has more than {MAX_EVENTS:,} events")
        if self.notes > MAX_NOTES:
            raise InputError(f"the file is too large: it has more than {MAX_NOTES:,} notes")


class _Cursor:
    def __init__(self, data: bytes, track: int) -> None:
        self.data, self.track, self.at = data, track, 0

    def take(self, count: int) -> bytes:
        if self.at + count > len(self.data):
            raise InputError(f"the file is truncated or damaged: track {self.track} ends inside an event")
        self.at += count
        return self.data[self.at - count : self.at]

    def number(self) -> int:
        value = 0
        for _ in range(4):
            byte = self.take(1)[0]
            value = value << 7 | byte & 0x7F
            if byte < 0x80:
                return value
        raise self.damaged("a number longer than four bytes")

    def damaged(self, what: str) -> InputError:
        return InputError(f"the file is damaged: track {self.track} has {what} at its byte {self.at}")


def _clean_track(chunk: bytes, track: int, size: _Size, warnings: list[str]) -> bytes:
    cursor, plain = _Cursor(chunk, track), bytearray()
    delta = running_status = 0
    mended: set[str] = set()
    while cursor.at < len(chunk):
        delta += cursor.number()
        status = cursor.take(1)[0]
        event = b""
        if status == _META:
            kind = cursor.take(1)[0]
            if kind == _END_OF_TRACK:
                break
            event = _meta_event(kind, cursor.take(cursor.number()), mended)
        elif status in _SYSEX:
            cursor.take(cursor.number())
        elif status > 0xF0:
            cursor.take(_SYSTEM_DATA_BYTES.get(status, 0))
        else:
            if status >= 0x80:
                running_status = status
            elif running_status:
                cursor.at -= 1
            else:
                raise cursor.damaged("data before any status byte")
            event = _channel_event(running_status, cursor, mended)
        size.count(event)
        if event:
            plain += _delta_bytes(delta) + event
            delta = 0
    warnings.extend(f"track {track}: {what}" for what in sorted(mended))
    return bytes(plain + _delta_bytes(delta) + bytes([_META, _END_OF_TRACK, 0]))


def _meta_event(kind: int, body: bytes, mended: set[str]) -> bytes:
    if kind == _TEMPO and (len(body) < 3 or not any(body[:3])):
        mended.add("a tempo of zero was ignored")
    elif kind == _TEMPO:
        return bytes([_META, _TEMPO, 3]) + body[:3]
    elif kind == _TRACK_NAME:
        return bytes([_META, kind, len(body[:_NAME_BYTES])]) + body[:_NAME_BYTES]
    elif kind == _TIME_SIGNATURE and len(body) >= 2 and body[0] and body[1] <= 6:
        return bytes([_META, kind, 4, body[0], body[1], 24, 8])
    return b""


def _channel_event(status: int, cursor: _Cursor, mended: set[str]) -> bytes:
    kind = status & 0xF0
    body = cursor.take(1 if kind in _ONE_BYTE_KINDS else 2)
    if kind == _PROGRAM_CHANGE:
        return bytes([status, min(body[0], 127)])
    if kind not in (_NOTE_OFF, _NOTE_ON) and (kind != _CONTROL_CHANGE or body[0] not in _KEPT_CONTROLLERS):
        return b""
    if body[0] > 127:
        mended.add("a note numbered past 127 was left out")
        return b""
    if body[1] > 127:
        mended.add("a value past 127 was read as 127")
    return bytes([status, body[0], min(body[1], 127)])


def _delta_bytes(delta: int) -> bytes:
    # The delays of events that were left out add up, and may pass what one delay can hold.
    fillers, delta = divmod(delta, _MAX_DELTA)
    filler = bytes([*encode_variable_int(_MAX_DELTA), _META, _TEXT, 0]) if fillers else b""
    return filler * fillers + bytes(encode_variable_int(delta))
