"""Many voices on one keyboard: which keys they strike, and for how long each key is wanted down."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from robolab_ros.physics.midi_event import SUSTAIN
from robolab_ros.piano.score.notes import Note

UNISON_S = 0.005
"""Voices that strike one key this close together make one note."""

SHORTEST_NOTE_S = 0.005
_UNRELEASED_NOTE_S = 0.5
_PEDAL_GAP_S = 0.001
_ALL_NOTES_OFF = (120, 123)
_RESET_CONTROLLERS = 121


class TimedMessage(NamedTuple):
    time_s: float
    track: int
    message: Any


class _Touch(NamedTuple):
    place: int
    """In the file."""
    time_s: float
    velocity: int
    """0 for a release."""
    track: int
    channel: int


def merge_voices(voices: Iterable[Note]) -> tuple[Note, ...]:
    """One note for each strike. A key is down while any voice holds it, and comes up only to be struck."""
    keys: dict[int, list[Note]] = defaultdict(list)
    for voice in sorted(voices, key=lambda voice: voice.start_s):
        notes = keys[voice.pitch]
        if not notes or notes[-1].end_s <= voice.start_s > notes[-1].start_s + UNISON_S:
            notes.append(voice)
            continue
        last, end_s = notes[-1], max(notes[-1].end_s, voice.end_s)
        if voice.start_s - last.start_s <= UNISON_S:
            fingered = voice if voice.finger and not last.finger else last
            notes[-1] = replace(
                fingered, start_s=last.start_s, duration_s=end_s - last.start_s, velocity=last.velocity
            )
        else:
            notes[-1] = _ending_at(last, voice.start_s)
            notes.append(replace(voice, duration_s=end_s - voice.start_s))
    return tuple(sorted(note for notes in keys.values() for note in notes))


def _ending_at(note: Note, end_s: float) -> Note:
    shorter = replace(note, duration_s=end_s - note.start_s)
    # Rounding must not carry the end past the next strike.
    return shorter if shorter.end_s <= end_s else replace(note, duration_s=shorter.duration_s - 1e-10)


def notes_of(messages: Sequence[TimedMessage], end_s: float, warnings: list[str]) -> tuple[Note, ...]:
    """The notes of channel messages in order of time, in a file that ends at `end_s`."""
    # For each channel and pitch, what is done to the key.
    lines: dict[int, dict[int, list[_Touch]]] = defaultdict(lambda: defaultdict(list))
    struck: dict[int, set[int]] = defaultdict(set)
    for place, (time_s, track, message) in enumerate(messages):
        if message.type != "control_change":
            velocity = message.velocity if message.type == "note_on" else 0
            lines[message.channel][message.note].append(
                _Touch(place, time_s, velocity, track, message.channel + 1)
            )
            struck[message.channel].add(message.note)
        elif message.control in _ALL_NOTES_OFF:
            for pitch in struck.pop(message.channel, ()):
                lines[message.channel][pitch].append(_Touch(place, time_s, 0, track, message.channel + 1))
    voices: list[tuple[int, Note]] = []
    unreleased = 0
    for channel in lines.values():
        for pitch, line in channel.items():
            ended, held = _pair(pitch, line, one_release_ends_all=False)
            if held:
                # Too few releases: the file's writer meant, as a keyboard does, that one ends every strike.
                ended, held = _pair(pitch, line, one_release_ends_all=True)
            unreleased += len(held)
            voices += ended
            voices += [_voice(strike, pitch, end_s, _UNRELEASED_NOTE_S) for strike in held]
    if unreleased:
        warnings.append(f"notes never released, and so held to the end: {unreleased}")
    return merge_voices(note for _, note in sorted(voices))


def _pair(
    pitch: int, line: list[_Touch], *, one_release_ends_all: bool
) -> tuple[list[tuple[int, Note]], deque[_Touch]]:
    ended: list[tuple[int, Note]] = []
    held: deque[_Touch] = deque()
    for touch in line:
        if touch.velocity:
            held.append(touch)
            continue
        # A strike at this very time stays held: writers often put it before the last one's release.
        earlier = sum(strike.time_s < touch.time_s for strike in held) if one_release_ends_all else 0
        for _ in range(min(len(held), max(earlier, 1))):
            ended.append(_voice(held.popleft(), pitch, touch.time_s, SHORTEST_NOTE_S))
    return ended, held


def _voice(strike: _Touch, pitch: int, end_s: float, shortest_s: float) -> tuple[int, Note]:
    duration_s = max(end_s - strike.time_s, shortest_s)
    return strike.place, Note(
        strike.time_s, pitch, duration_s, strike.velocity, track=strike.track, channel=strike.channel
    )


def pedal_spans_of(messages: Sequence[TimedMessage], end_s: float) -> tuple[tuple[float, float], ...]:
    """There is one pedal, so the latest message of any channel says where it is."""
    changes = [
        (time_s, message.control == SUSTAIN and message.value >= 64)
        for time_s, _, message in messages
        if message.type == "control_change" and message.control in (SUSTAIN, _RESET_CONTROLLERS)
    ]
    return spans_of(changes, end_s)


def spans_of(changes: Sequence[tuple[float, bool]], end_s: float) -> tuple[tuple[float, float], ...]:
    """When the pedal is down, from the times at which it is pressed (True) and lifted."""
    spans: list[tuple[float, float]] = []
    down_s: float | None = None
    for time_s, down in [*(change for change in changes if change[0] <= end_s), (end_s, False)]:
        if down and down_s is None:
            # Up and down at one instant still damps the strings, so it stays a change of pedal.
            down_s = max(time_s, spans[-1][1] + _PEDAL_GAP_S) if spans else time_s
        elif not down and down_s is not None:
            if time_s > down_s:
                spans.append((down_s, time_s))
            down_s = None
    return tuple(spans)
