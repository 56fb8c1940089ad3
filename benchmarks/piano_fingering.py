"""Compares the planner's hands and fingers with those of printed scores, and prints them score by score.

    python benchmarks/piano_fingering.py FILE...

The files are sheet music with fingering. The planner gets what a two-track MIDI file of each would hold: the
notes and their staves, with no finger. A dropped note counts as a miss.

The published figure is of eight scores that the weights were not fitted to, though their totals were in view.
From the MuseTrainer library: Chopin's first Ballade, Nocturne op. 9 no. 2 and Waltz in A minor, The
Entertainer, the Turkish March, and easy settings of Pachelbel's Canon and Greensleeves. From the ASAP data
set: Rachmaninoff's Prelude op. 32 no. 5.
"""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from robolab_ros.models.instrument import instrument
from robolab_ros.piano import Score, plan_performance, read_score


def agreement(score: Score) -> np.ndarray:
    """Counts of notes, those in their staff's hand, marks, those with the marked finger, and drops."""
    unmarked = replace(score, notes=tuple(replace(note, finger=None) for note in score.notes))
    counts = np.zeros(5, dtype=int)
    for note, planned in zip(score.notes, plan_performance(unmarked, instrument(88)).notes, strict=True):
        in_hand, marked = planned.hand == note.hand, note.finger is not None
        counts += 1, in_hand, marked, marked and in_hand and planned.finger == note.finger, not planned.hand
    return counts


def compare(scores: Mapping[str, Score]) -> None:
    print("| score | notes | in their staff's hand | marks | with the marked finger | dropped |")
    print("|---|---|---|---|---|---|")
    results = {name: agreement(score) for name, score in scores.items()}
    for name, (notes, in_hand, marks, alike, dropped) in (results | {"all": sum(results.values())}).items():
        fingers = alike / max(marks, 1)
        print(f"| {name} | {notes} | {in_hand / notes:.1%} | {marks} | {fingers:.1%} | {dropped} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    compare({path.stem: read_score(path) for path in parser.parse_args().files})
