"""MIDI files built byte by byte, so that the tests of the reader owe nothing to mido."""

import struct

END = b"\x00\xff\x2f\x00"
TICKS_PER_S = 960  # at the default tempo and division


def number(value):
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))


def chunk(body, name=b"MTrk"):
    return name + struct.pack(">I", len(body)) + body


def track(*events):
    """Each event is its time in seconds, then its bytes."""
    body, last = b"", 0
    for time_s, *data in sorted(events, key=lambda event: event[0]):
        tick = round(time_s * TICKS_PER_S)
        body, last = body + number(tick - last) + bytes(data), tick
    return chunk(body + END)


def note(start_s, pitch, length_s=0.25, velocity=80, channel=1):
    return (start_s, 0x8F + channel, pitch, velocity), (start_s + length_s, 0x7F + channel, pitch, 0)


def tempo(time_s, quarters_per_minute):
    return (time_s, 0xFF, 0x51, 3, *round(60e6 / quarters_per_minute).to_bytes(3, "big"))


def midi(*chunks, kind=1, division=480, tracks=None):
    count = sum(one.startswith(b"MTrk") for one in chunks) if tracks is None else tracks
    return chunk(struct.pack(">HHH", kind, count, division), b"MThd") + b"".join(chunks)


def melody(pitches, step_s=0.25, length_s=0.2, start_s=0.0):
    events = (
        event for i, pitch in enumerate(pitches) for event in note(start_s + i * step_s, pitch, length_s)
    )
    return midi(track(*events))
