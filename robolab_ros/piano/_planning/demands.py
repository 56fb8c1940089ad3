"""What each note asks of a finger, and how much it matters, in the order in which notes are fingered."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.models.instrument import Instrument
from robolab_ros.piano._planning import stroke
from robolab_ros.piano._planning.pedalling import CATCH_S
from robolab_ros.piano.score import Note, Score

MOST_SHIFT_S = 0.045
"""A note may sound this much early or late, which keeps it inside the usual 50 ms onset window."""

_CHORD_S = 0.003
# Melody or bass outweighs the four other notes that its hand could have played instead.
_OUTER_VOICE, _INNER_VOICE, _DOUBLING = 1.0, 0.2, 0.15


@dataclass(frozen=True)
class Demands:
    """A finger is tied to a key from `arrive_s` until it is clear of it again."""

    score_index: Ints
    pitch: Ints
    velocity: Floats
    onset_s: Floats
    arrive_s: Floats
    soonest_clear_s: Floats
    """After the shortest possible note."""
    heard_clear_s: Floats
    """Clearing sooner than this loses sound; from here on the pedal holds it."""
    full_clear_s: Floats
    """After the note's written length."""
    pedal_tail_s: Floats
    """Further sound that is lost if the key is up before the pedal catches it."""
    importance: Floats


def demands_of(score: Score, instrument: Instrument, pedal_spans_s: Floats) -> Demands:
    """For the notes that are on the keyboard."""
    on_keys = [index for index, note in enumerate(score.notes) if note.pitch in instrument.keyboard.pitches]
    ranked = [pair for chord in _chords(score.notes, on_keys) for pair in _by_importance(score.notes, chord)]
    notes = [score.notes[index] for index, _ in ranked]
    pitch = np.array([note.pitch for note in notes], dtype=np.int64)
    velocity = np.array([note.velocity for note in notes], dtype=np.float64)
    onset_s = np.array([note.start_s for note in notes], dtype=np.float64)
    end_s = np.array([note.end_s for note in notes], dtype=np.float64)
    full_s, heard_s, tail_s = _releases(end_s, np.array(score.pedal_spans_s).reshape(-1, 2), pedal_spans_s)
    ascent_s = stroke.ascent_s(pitch)
    soonest_s = onset_s + stroke.SHORTEST_HOLD_S + ascent_s
    return Demands(
        score_index=np.array([index for index, _ in ranked], dtype=np.int64),
        pitch=pitch,
        velocity=velocity,
        onset_s=onset_s,
        arrive_s=onset_s - stroke.descent_s(pitch, velocity),
        soonest_clear_s=soonest_s,
        heard_clear_s=np.maximum(soonest_s, heard_s - stroke.LIFT_TO_SILENCE_S + ascent_s),
        full_clear_s=np.maximum(soonest_s, full_s - stroke.LIFT_TO_SILENCE_S + ascent_s),
        pedal_tail_s=tail_s,
        importance=np.array([importance for _, importance in ranked], dtype=np.float64),
    )


def _chords(notes: tuple[Note, ...], indices: list[int]) -> list[list[int]]:
    chords: list[list[int]] = []
    for index in sorted(indices, key=lambda index: notes[index].start_s):
        if not chords or notes[index].start_s - notes[chords[-1][0]].start_s > _CHORD_S:
            chords.append([])
        chords[-1].append(index)
    return chords


def _by_importance(notes: tuple[Note, ...], chord: list[int]) -> list[tuple[int, float]]:
    """Bass, melody, then the inner voices upwards, so that what is fingered last is what matters least."""
    bass, *others = sorted(chord, key=lambda index: notes[index].pitch)
    classes = Counter(notes[index].pitch % 12 for index in chord)
    inner = [
        (index, _DOUBLING if classes[notes[index].pitch % 12] > 1 else _INNER_VOICE) for index in others[:-1]
    ]
    return [*((index, _OUTER_VOICE) for index in (bass, *others[-1:])), *inner]


def _releases(end_s: Floats, written_s: Floats, played_s: Floats) -> tuple[Floats, Floats, Floats]:
    """When each key should come up, the soonest that it could unheard, and the pedal's share of its sound."""
    if not len(played_s):
        return end_s, end_s, np.zeros(len(end_s))
    # A release counts as caught by the span in which the file has it, however late the pedal comes down.
    written_down_s = written_s[np.searchsorted(written_s[:, 1], played_s[:, 1]), 0]
    span = np.minimum(np.searchsorted(played_s[:, 1], end_s + 1e-6), len(played_s) - 1)
    down_s, up_s = played_s[span].T
    caught = (end_s > written_down_s[span] + 1e-6) & (end_s < up_s)
    before_pedal_s = np.where(end_s < up_s, np.minimum(end_s, down_s - CATCH_S), end_s)
    full_s = np.where(caught, np.maximum(end_s, down_s + CATCH_S), before_pedal_s)
    return full_s, np.where(caught, down_s + CATCH_S, full_s), np.where(caught, up_s - down_s, 0.0)
