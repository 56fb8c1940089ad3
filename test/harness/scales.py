"""The major scales over two octaves, with the fingering that the textbooks give them."""

from robolab_ros.piano.score.notes import Note, Score

_STEPS = (0, 2, 4, 5, 7, 9, 11)
# The tonic's pitch class, and the finger of each degree in the right hand and in the left.
KEYS = {
    "C": (0, "1231234", "1432132"),
    "G": (7, "1231234", "1432132"),
    "D": (2, "1231234", "1432132"),
    "A": (9, "1231234", "1432132"),
    "E": (4, "1231234", "1432132"),
    "B": (11, "1231234", "1321432"),
    "F#": (6, "2341231", "4321321"),
    "Db": (1, "2312341", "3214321"),
    "Ab": (8, "3412312", "3214321"),
    "Eb": (3, "3123412", "3214321"),
    "Bb": (10, "4123123", "3214321"),
    "F": (5, "1234123", "1432132"),
}


def scale(key, hand, way="up and down", step_s=0.25, held=1.0):
    """A score, and the textbook's finger for each of its notes. `way` may also be "up" or "down"."""
    tonic, right, left = KEYS[key]
    pitches = [(60 if hand == "right" else 36) + tonic + 12 * (n // 7) + _STEPS[n % 7] for n in range(15)]
    fingers = [int((right if hand == "right" else left)[n % 7]) for n in range(15)]
    # At the little finger's end there is nothing to pass the thumb for.
    end, beside = (14, 13) if hand == "right" else (0, 1)
    if fingers[end] == 1:
        fingers[end] = fingers[beside] + 1
    order = {
        "up": [*range(15)],
        "down": [*range(14, -1, -1)],
        "up and down": [*range(14), *range(14, -1, -1)],
    }[way]
    notes = [Note(step_s * at, pitches[n], step_s * held, 70, hand) for at, n in enumerate(order)]
    return Score(tuple(notes)), [fingers[n] for n in order]
