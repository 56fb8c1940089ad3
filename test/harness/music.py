"""Scores for the tests of the planner and of the piano's physics."""

import random
from importlib.util import find_spec

import pytest

from robolab_ros.piano.score.notes import Note, Score


def tune(pitches, step_s=0.25, length_s=None, velocity=80):
    """A tuple among the pitches is a chord."""
    notes = [
        Note(place * step_s, pitch, length_s or step_s, velocity)
        for place, chord in enumerate(pitches)
        for pitch in (chord if isinstance(chord, tuple) else [chord])
    ]
    return Score(tuple(sorted(notes)))


def noise(seed, lowest, highest, seconds):
    """Leaps, clusters and every dynamic, much of it too hard for any hand."""
    chance, notes, free_s, now_s = random.Random(seed), [], {}, 0.0
    while (now_s := now_s + chance.choice([0.03, 0.06, 0.09, 0.15, 0.3])) < seconds:
        for pitch in chance.sample(range(lowest, highest + 1), chance.choice([1, 1, 1, 2, 3, 5])):
            if free_s.get(pitch, 0.0) <= now_s:
                notes.append(
                    Note(now_s, pitch, chance.choice([0.01, 0.05, 0.2, 0.9]), chance.randint(1, 127))
                )
                free_s[pitch] = notes[-1].end_s
    return Score(tuple(sorted(notes)))


_needs_mujoco = pytest.mark.skipif(not find_spec("mujoco"), reason="the mujoco extra is not installed")
MUJOCO = pytest.param("mujoco", marks=_needs_mujoco)
ENGINES = ["pybullet", MUJOCO]
