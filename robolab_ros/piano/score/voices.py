"""Many voices on one keyboard: which keys they strike, and for how long each key is wanted down."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from robolab_ros.piano.score.notes import Note

UNISON_S = 0.005
"""Voices that strike one key this close together make one note."""

SHORTEST_NOTE_S = 0.005
_PEDAL_GAP_S = 0.001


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
