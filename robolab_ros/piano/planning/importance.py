"""How much each note matters, for when the hands cannot play them all."""

import re
from collections import defaultdict

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.piano.score.notes import Note, Score, Track

# An outer voice outweighs the four other notes that its hand could have played instead.
_OUTER_VOICE, _INNER_VOICE, _DOUBLING = 1.0, 0.2, 0.15
# And a band's melody or bass outweighs all that the other parts play around it.
_MELODY, _BASS = 40.0, 10.0

_MELODY_NAME = re.compile(r"melod|vocal|\bvoice\b|\bvox\b|\blead\b|\bsolo\b|soprano|\bsing|\btune\b", re.I)
_BACKING_NAME = re.compile(r"back|harmon|counter|left", re.I)
_BASS_NAME = re.compile(r"bass\b", re.I)
_BASS_PROGRAMS = range(32, 40)
# Where tunes are sung, as a MIDI pitch and its spread.
_TUNE_PITCH, _TUNE_SPREAD = 72.0, 12.0
_TOGETHER_S = 0.03
_PHRASE_GAP_S = 1.0


def importance_of(score: Score, indices: Ints, chords: Ints) -> Floats:
    """For the score's notes at `indices`, which are numbered by chord in `chords`."""
    notes = [score.notes[index] for index in indices.tolist()]
    pitches = np.array([note.pitch for note in notes], dtype=np.int64)
    classes = 12 * chords + pitches % 12
    importance = np.where(np.bincount(classes)[classes] > 1, _DOUBLING, _INNER_VOICE)
    importance[_highest(pitches, chords)] = importance[_highest(-pitches, chords)] = _OUTER_VOICE
    if parts := _band_parts(notes):
        tracks = {track.number: track for track in score.tracks}
        members = [([notes[place] for place in part], tracks.get(notes[part[0]].track)) for part in parts]
        bass = parts[int(np.argmax([_as_bass(*member) for member in members]))]
        melody = parts[int(np.argmax([_as_melody(*member) for member in members]))]
        importance[bass[_highest(-pitches[bass], chords[bass])]] = _BASS
        importance[melody[_highest(pitches[melody], chords[melody])]] = _MELODY
    return importance


def _highest(pitches: Ints, chords: Ints) -> Ints:
    """The place of each chord's highest note."""
    order = np.lexsort((-pitches, chords))
    return order[np.diff(chords[order], prepend=-1) > 0]


def _band_parts(notes: list[Note]) -> list[Ints]:
    """The places of each instrument's notes; or none, if this is a pianist's music."""
    if all(note.hand and not note.pinned for note in notes):
        return []
    parts = defaultdict(list)
    for place, note in enumerate(notes):
        parts[note.track, note.channel].append(place)
    return [np.array(part) for part in parts.values()] if len(parts) > 2 else []


def _as_bass(notes: list[Note], track: Track | None) -> float:
    named = track is not None and (track.program in _BASS_PROGRAMS or bool(_BASS_NAME.search(track.name)))
    return float(24 * named - np.median([note.pitch for note in notes]) + np.log2(len(notes)))


def _as_melody(notes: list[Note], track: Track | None) -> float:
    """A melody is one note at a time, loud, in a singer's range, by small steps, for much of the piece."""
    starts_s, pitches, velocities = np.array([(note.start_s, note.pitch, note.velocity) for note in notes]).T
    waits_s, steps = np.diff(starts_s, append=np.inf), np.abs(np.diff(pitches, append=np.inf))
    alone = np.mean(waits_s > _TOGETHER_S)
    stepwise = np.mean((steps > 0) & (steps <= 4))
    in_range = np.exp(-0.5 * ((np.median(pitches) - _TUNE_PITCH) / _TUNE_SPREAD) ** 2)
    playing_s = np.minimum(waits_s, _PHRASE_GAP_S).sum()
    named = track is not None and _MELODY_NAME.search(track.name) and not _BACKING_NAME.search(track.name)
    return float(
        alone**2 * (0.3 + stepwise) * in_range * velocities.mean() * playing_s**0.5 * (4 if named else 1)
    )
