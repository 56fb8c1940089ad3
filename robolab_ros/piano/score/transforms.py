"""Changes to a score before it is planned: pitch, tempo, and where it starts."""

from dataclasses import dataclass, replace
from typing import Literal

from robolab_ros.errors import InputError
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.voices import merge_voices

KEYBOARDS = {25: range(60, 85), 88: range(21, 109)}
"""The MIDI pitches of each keyboard, by its number of keys."""
TEMPO_RANGE = (0.25, 4.0)
TRANSPOSE_RANGE = (-24, 24)
LIVE_DELAY_S = 0.35

Division = Literal["written", "free", "left", "right"]
"""Which hand plays a note: its staff's or track's, whichever suits, or always the same one."""

_NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")


@dataclass(frozen=True)
class Settings:
    keys: int = 0
    """25 or 88, or 0 for the smallest keyboard that fits."""
    tempo: float = 1.0
    transpose: int = 0
    fold: bool = False
    hands: Division = "written"
    add_pedal: bool = True


def pitch_name(pitch: int) -> str:
    """Scientific pitch notation: MIDI 60 is C4."""
    return f"{_NAMES[pitch % 12]}{pitch // 12 - 1}"


def smallest_keyboard(score: Score) -> int:
    """25 keys have one hand and no pedal, so a piece that needs more than that gets 88."""
    in_range = all(note.pitch in KEYBOARDS[25] for note in score.notes)
    return 25 if in_range and not score.pedal_spans_s and _one_hand_reaches(score) else 88


def _needs_left_hand(score: Score, hands: Division) -> bool:
    asked = (note.hand for note in score.notes if note.pinned or hands == "written")
    return hands == "left" or "left" in asked


def _one_hand_reaches(score: Score) -> bool:
    # Legato playing overlaps its notes a little, which is no chord.
    overlap_s, octave, fingers = 0.05, 12, 5
    held: dict[int, float] = {}
    for note in score.notes:
        held = {pitch: until_s for pitch, until_s in held.items() if until_s > note.start_s}
        held[note.pitch] = max(note.end_s - overlap_s, note.start_s + 0.005)
        if len(held) > fingers or max(held) - min(held) > octave:
            return False
    return True


def arrange(
    score: Score, *, keys: int = 0, transpose: int = 0, fold: bool = False, hands: Division = "written"
) -> tuple[Score, int]:
    """The score as it is to sound, with a warning for what does not fit, and the keyboard it is for.

    With `keys` 0 that is the smallest that fits. `fold` moves notes onto the keyboard by octaves.
    """
    if keys and keys not in KEYBOARDS:
        raise InputError(f"there is no keyboard of {keys} keys; choose 25 or 88")
    _check_range("transpose", transpose, TRANSPOSE_RANGE)
    if transpose:
        score = replace(score, notes=tuple(_moved(note, note.pitch + transpose) for note in score.notes))
    keys = keys or (88 if _needs_left_hand(score, hands) else smallest_keyboard(score))
    if keys == 25 and hands == "left":
        raise InputError("the 25-key piano has no left hand; use 88 keys")
    pitches, warnings = KEYBOARDS[keys], list(score.warnings)
    outside = sum(note.pitch not in pitches for note in score.notes)
    where = f"outside the {keys} keys ({pitch_name(pitches[0])} to {pitch_name(pitches[-1])})"
    if outside and fold:
        on_keys = merge_voices(_moved(note, folded(note.pitch, pitches)) for note in score.notes)
        score = replace(score, notes=on_keys)
        warnings.append(f"notes {where} were moved onto them by octaves: {outside}")
    elif outside:
        remedy = "the fold option moves them by octaves" + (", or use 88 keys" if keys == 25 else "")
        warnings.append(f"notes {where} cannot be played: {outside} of {len(score.notes)}; {remedy}")
    if keys == 25 and score.pedal_spans_s:
        warnings.append("the 25-key piano has no sustain pedal")
    return replace(score, warnings=tuple(warnings)), keys


def arranged(score: Score, settings: Settings) -> tuple[Score, int]:
    """`arrange`, by the settings."""
    return arrange(
        score, keys=settings.keys, transpose=settings.transpose, fold=settings.fold, hands=settings.hands
    )


def _moved(note: Note, pitch: int) -> Note:
    """On another key it is no longer the written note, and the written finger may not suit it."""
    if pitch == note.pitch:
        return note
    suits = note.pinned or (pitch - note.pitch) % 12 == 0
    return replace(note, pitch=pitch, written=None, finger=note.finger if suits else None)


def folded(pitch: int, pitches: range) -> int:
    while pitch not in pitches:
        pitch += 12 if pitch < pitches[0] else -12
    return pitch


def at_tempo(score: Score, tempo: float) -> Score:
    """Every time divided by `tempo`: 2 is twice as fast."""
    _check_range("tempo", tempo, TEMPO_RANGE)
    if tempo == 1:
        return score
    # A nanosecond less, so that rounding cannot carry a note's end past the next strike of its key.
    notes = tuple(
        replace(note, start_s=note.start_s / tempo, duration_s=note.duration_s / tempo - 1e-9)
        for note in score.notes
    )
    pedal = tuple((down_s / tempo, up_s / tempo) for down_s, up_s in score.pedal_spans_s)
    return replace(score, notes=notes, pedal_spans_s=pedal)


def starting_at(score: Score, from_s: float) -> Score:
    """The notes struck from `from_s` on, on the same time axis, without pedalling in the silence around."""
    notes = tuple(note for note in score.notes if note.start_s >= from_s)
    if not notes:
        return replace(score, notes=(), pedal_spans_s=())
    first_s, last_s = notes[0].start_s, max(note.end_s for note in notes)
    pedal = tuple(
        (max(down_s, first_s), up_s)
        for down_s, up_s in score.pedal_spans_s
        if up_s > first_s and down_s < last_s
    )
    return replace(score, notes=notes, pedal_spans_s=pedal)


def _check_range(name: str, value: float, bounds: tuple[float, float]) -> None:
    if not bounds[0] <= value <= bounds[1]:
        raise InputError(f"{name} must be from {bounds[0]:g} to {bounds[1]:g}, not {value:g}")
