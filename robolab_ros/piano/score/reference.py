"""The reference phrase: a melody, a repeated note and a chord, each judged apart."""

from robolab_ros.piano.score.notes import Note, Score

SECTIONS = ("melody", "repeated_notes", "final_chord")

_BEAT_S = 60 / 96
_VELOCITY = 80
# Start in beats, pitch, length in beats.
_PHRASE = {
    "melody": [(step / 2, pitch, 0.4) for step, pitch in enumerate((60, 64, 67, 64, 62, 65, 69, 65))],
    "repeated_notes": [(4.0, 60, 0.4), (4.5, 60, 0.4)],
    "final_chord": [(5.0, 60, 1.0), (5.0, 64, 1.0), (5.0, 67, 1.0)],
}


def reference_phrase() -> Score:
    notes = (
        Note(start * _BEAT_S, pitch, length * _BEAT_S, _VELOCITY)
        for section in SECTIONS
        for start, pitch, length in _PHRASE[section]
    )
    return Score(tuple(notes), name="Reference phrase")


def sections_of(score: Score) -> list[str]:
    """Each note's section if the score is the reference phrase, in any key and from any file; else ""."""
    if _intervals(score) != _intervals(reference_phrase()):
        return [""] * len(score.notes)
    return [section for section in SECTIONS for _ in _PHRASE[section]]


def _intervals(score: Score) -> list[int]:
    return [note.pitch - score.notes[0].pitch for note in score.notes]
