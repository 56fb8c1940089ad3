"""What each note asks of a finger, and how much it matters, in the order in which notes are fingered."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.compiled import compiled
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.importance import importance_of
from robolab_ros.piano.planning.pedalling import CATCH_S
from robolab_ros.piano.planning.plan import PlannedNote
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.transforms import Division

ANY = -1

_CHORD_S = 0.003
_NO_PEDAL = np.empty((0, 2))


@dataclass(frozen=True)
class Demands:
    """A finger is tied to a key from `arrive_s` until it is clear of it again."""

    score_index: Ints
    pitch: Ints
    velocity: Floats
    onset_s: Floats
    end_s: Floats
    arrive_s: Floats
    soonest_clear_s: Floats
    """After the shortest possible note."""
    heard_clear_s: Floats
    """Clearing sooner than this loses sound; from here on the pedal holds it."""
    full_clear_s: Floats
    """After the note's written length."""
    pedal_tail_s: Floats
    """Further sound that is lost if the key is up before the pedal catches it."""
    most_shift_s: Floats
    importance: Floats
    hand: Ints
    """The place of the hand that is asked for, or `ANY`."""
    finger: Ints
    """From 0 for the thumb, or `ANY`."""
    pinned: Bools
    hand_only: Bools
    """No other hand may play it."""
    settled: Bools
    """An earlier plan has fixed its hand, finger and onset."""
    glissando: Ints
    """Which one it belongs to, or `ANY`."""
    sliding_fingers: Ints
    """In a glissando, the finger that the left hand would use, and the right: `[note, 2]`."""
    glissando_gap_s: Floats
    """The least time between it and a glissando in the same hand."""


def demands_of(
    score: Score,
    abilities: Abilities,
    pedal_spans_s: Floats = _NO_PEDAL,
    hands: Division = "written",
    settled: Sequence[PlannedNote] = (),
) -> Demands:
    """For the notes that are on the keyboard, but for those that an earlier plan has dropped."""
    earlier = {(planned.note.start_s, planned.note.pitch): planned for planned in settled}
    rows = [
        (index, note.pitch, note.velocity, note.end_s, *_asked(note, before, abilities.sides, hands))
        for index, note in enumerate(score.notes)
        if note.pitch in abilities.pitches
        and ((before := earlier.get((note.start_s, note.pitch))) is None or before.hand)
    ]
    table = np.array(rows, dtype=np.float64).reshape(-1, 10)
    table = table[np.argsort(table[:, 4], kind="stable")]
    chord = chords_of(table[:, 4].copy(), _CHORD_S)
    importance = importance_of(score, table[:, 0].astype(np.int64), chord)
    # What is fingered last is what matters least.
    order = np.lexsort((table[:, 1], -np.maximum(importance, 0.5), chord))
    index, pitch, velocity, end_s, onset_s, hand, finger, pinned, hand_only, is_settled = table[
        order
    ].T.copy()
    pitch = pitch.astype(np.int64)

    full_s, heard_s, tail_s = _releases(end_s, np.array(score.pedal_spans_s).reshape(-1, 2), pedal_spans_s)
    descent_s = np.broadcast_to(abilities.descent_s, (128, 128))[pitch, velocity.clip(1, 127).astype(int)]
    ascent_s = np.broadcast_to(abilities.ascent_s, 128)[pitch]
    soonest_s = onset_s + abilities.shortest_hold_s + ascent_s
    return Demands(
        score_index=index.astype(np.int64),
        pitch=pitch,
        velocity=velocity,
        onset_s=onset_s,
        end_s=end_s,
        arrive_s=onset_s - descent_s,
        soonest_clear_s=soonest_s,
        heard_clear_s=np.maximum(soonest_s, heard_s - abilities.lift_to_silence_s + ascent_s),
        full_clear_s=np.maximum(soonest_s, full_s - abilities.lift_to_silence_s + ascent_s),
        pedal_tail_s=tail_s,
        most_shift_s=abilities.most_shift_s * (1 - is_settled),
        importance=importance[order],
        hand=hand.astype(np.int64),
        finger=finger.astype(np.int64),
        pinned=pinned > 0,
        hand_only=hand_only > 0,
        settled=is_settled > 0,
        glissando=np.full(len(pitch), ANY),
        sliding_fingers=np.full((len(pitch), 2), ANY),
        glissando_gap_s=np.zeros(len(pitch)),
    )


@compiled
def chords_of(onsets_s: Floats, within_s: float) -> Ints:
    """Numbers the chords from 0. Each has the notes that follow its first within this time."""
    numbers, number, first_s = np.empty(len(onsets_s), dtype=np.int64), -1, -np.inf
    for place, onset_s in enumerate(onsets_s):
        if onset_s - first_s > within_s:
            number, first_s = number + 1, onset_s
        numbers[place] = number
    return numbers


def _asked(
    note: Note, settled: PlannedNote | None, sides: tuple[str, ...], hands: Division
) -> tuple[float, int, int, bool, bool, bool]:
    """The onset, hand and finger; and whether they are pinned, the only hand allowed, and settled."""
    if settled and settled.hand and settled.finger:
        return settled.onset_s, sides.index(settled.hand), settled.finger - 1, False, True, True
    one_hand = hands in sides and not note.pinned
    side = hands if one_hand else note.hand
    place = sides.index(side) if side in sides and (note.pinned or hands != "free") else ANY
    # A finger that was written for one hand means nothing to the other.
    for_this_hand = note.hand is None or (note.hand == side and place != ANY)
    finger = note.finger - 1 if note.finger and for_this_hand else ANY
    return note.start_s, place, finger, note.pinned, one_hand, False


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
