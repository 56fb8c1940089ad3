"""Fits the weights of the pianist's rules to printed fingering, and rewrites planning/weights.py.

    PYTHONPATH=test python benchmarks/fit_fingering.py FILE... [--steps N]

The files are sheet music with fingering. The method is a structured perceptron with a margin. Each step
fingers a passage twice: once drawn towards its marks, and once pushed away from them. Then it raises the
weight of each rule that the second broke more than the first. The major scales are among the passages.
It starts from the present weights, which were fitted to 11,686 marks in 78 pieces: the Mutopia Project's
editions of Bach, Beethoven, Burgmüller, Chopin, Czerny, Mozart, Schumann and others, MuseTrainer's Für Elise
and ASAP's third Scherzo of Chopin.
"""

import argparse
import itertools
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from harness import scales
from robolab_ros.models.instrument import instrument
from robolab_ros.piano import Score, read_score
from robolab_ros.piano.planning import pianist, weights
from robolab_ros.piano.planning.costs import Costs, priced_notes
from robolab_ros.piano.planning.demands import Demands, demands_of
from robolab_ros.piano.planning.figures import MATCHES
from robolab_ros.piano.planning.fingering import for_a_pianist, own_costs, quick_note_shares
from robolab_ros.piano.planning.pedalling import pedal_spans_s
from robolab_ros.piano.planning.reach import reach_of
from robolab_ros.piano.planning.search import search

PASSAGE_NOTES, PASSAGES_A_STEP, SCALES_A_STEP = 120, 4, 4
TOWARDS, AWAY, SCALE_AWAY, SCALE_WEIGHT = 3.0, 0.7, 0.25, 1.5
IMPLIED = 2
RATE, DECAY = 0.025, 0.02
# What no teacher allows, however seldom the marks show it.
FLOORS = {("one finger, two keys", relation): 4.0 for relation in ("quick", "legato")}
FLOORS |= {("two fingers, one key", relation): 0.6 for relation in ("legato", "detached", "chords")}
FLOORS |= {("step skips the index", "legato"): 1.0, ("step skips a finger", "legato"): 0.6}
FLOORS |= {("step skips a finger", "quick"): 0.4}
FIGURE_FLOORS = (2.4, 2.0, 0.4, 0.0, 0.5)

ABILITIES, COSTS = reach_of(instrument(88)).abilities, for_a_pianist(Costs())
RULES = np.array([pianist.pair_rules()[name].ravel() for name in weights.PAIRS])
SHAPES = ((len(weights.PAIRS), len(pianist.RELATIONS)), (len(weights.NOTES), 5), (len(MATCHES),))


@dataclass
class Passage:
    notes: np.ndarray
    own: np.ndarray
    part: pianist.HandPart
    marks: np.ndarray
    """Each note's marked finger from 0, or -1."""


def passages(score: Score) -> list[Passage]:
    demands = demands_of(score, ABILITIES, pedal_spans_s(score.pedal_spans_s))
    unmarked = replace(demands, finger=np.full(len(demands.pitch), -1), hand_only=demands.hand >= 0)
    notes, own = priced_notes(demands, ABILITIES, COSTS), own_costs(unmarked, ABILITIES, COSTS)
    notes["per_second_unheard"] *= quick_note_shares(demands.end_s - demands.onset_s)
    found = []
    for place, side in enumerate(ABILITIES.sides):
        whole = np.flatnonzero(demands.hand == place)
        for mine in np.array_split(whole, 1 + len(whole) // PASSAGE_NOTES):
            if (demands.finger[mine] >= 0).sum() >= 3:
                part = pianist.part_of(demands.pitch[mine], demands.onset_s[mine], demands.end_s[mine], side)
                found.append(Passage(notes[mine], own[mine], part, with_implied(demands, mine, side)))
    return found


def with_implied(demands: Demands, mine: np.ndarray, side: str) -> np.ndarray:
    """Editors mark what is not obvious. After a mark, an unmarked step takes the next finger."""
    marks, steps = demands.finger[mine], np.diff(demands.pitch[mine]) * (1 if side == "right" else -1)
    waits_s = np.diff(demands.onset_s[mine], prepend=-1, append=np.inf)
    alone, since = (waits_s[:-1] > 0.03) & (waits_s[1:] > 0.03), 0
    for at in range(1, len(mine)):
        since = 0 if marks[at] >= 0 else since + 1
        finger = marks[at - 1] + np.sign(steps[at - 1])
        if (
            0 < since <= IMPLIED
            and marks[at - 1] >= 0
            and abs(steps[at - 1]) in (1, 2)
            and alone[at - 1 : at + 1].all()
        ):
            marks[at] = finger if 0 <= finger < 5 else -1
    return marks


def scale_passages() -> list[Passage]:
    found = []
    ways, paces = (
        ("up", "down", "up and down"),
        ((0.1, 1.0), (0.18, 0.9), (0.25, 1.0), (0.6, 0.9), (0.4, 0.5)),
    )
    for key, hand, way, pace in itertools.product(scales.KEYS, ("left", "right"), ways, paces):
        score, fingers = scales.scale(key, hand, way, *pace)
        marked = (replace(note, finger=finger) for note, finger in zip(score.notes, fingers, strict=True))
        found += passages(Score(tuple(marked)))
    return found


def unpacked(vector: np.ndarray) -> list[np.ndarray]:
    ends = np.cumsum([np.prod(shape) for shape in SHAPES])
    return [part.reshape(shape) for part, shape in zip(np.split(vector, ends[:-1]), SHAPES, strict=True)]


def table_of(vector: np.ndarray) -> np.ndarray:
    return np.concatenate([(unpacked(vector)[0].T @ RULES).reshape(-1, 5, 5), pianist.pair_costs()[-1:]])


def fingered(passage: Passage, vector: np.ndarray, table: np.ndarray, off_mark: float) -> np.ndarray:
    _, by_trait, by_match = unpacked(vector)
    part, marks = passage.part, passage.marks[:, None]
    own = passage.own + np.tile(part.traits @ by_trait + off_mark * ((marks >= 0) & (marks != range(5))), 2)
    linked = np.concatenate([part.pairs, part.figures])
    linked["weight"][len(part.pairs) :] = by_match[part.matches]
    return search(passage.notes, own, linked, table, ABILITIES, COSTS, 32, 14.0 + max(off_mark, 0.0))[0] % 5


def count(passage: Passage, fingers: np.ndarray, scale: float, cells: np.ndarray, vector: np.ndarray) -> None:
    """Adds how far these fingers break each rule: to `cells` of the pairs' table, and to `vector`."""
    _, by_trait, by_match = unpacked(vector)
    pairs, figures = passage.part.pairs, passage.part.figures
    np.add.at(
        cells,
        25 * pairs["row"] + 5 * fingers[pairs["earlier"]] + fingers[pairs["note"]],
        scale * pairs["weight"],
    )
    by_trait += scale * passage.part.traits.T @ np.eye(5)[fingers]
    np.add.at(
        by_match, passage.part.matches, scale * (fingers[figures["earlier"]] != fingers[figures["note"]])
    )


def present_weights() -> np.ndarray:
    tables = (weights.PAIRS.values(), weights.NOTES.values(), weights.FIGURES.values())
    return np.concatenate([np.ravel(list(table)) for table in tables])


def fit(pieces: list[list[Passage]], start: np.ndarray, steps: int) -> np.ndarray:
    chance, drills = np.random.default_rng(0), scale_passages()
    music = [passage for piece in pieces for passage in piece]
    # A long piece counts for more than a short one, but not in proportion.
    odds = np.array([sum((one.marks >= 0).sum() for one in piece) ** -0.4 for piece in pieces for _ in piece])
    floors = np.zeros(len(start))
    by_rule, by_trait, by_match = unpacked(floors)
    by_trait[:], by_match[:] = -np.inf, FIGURE_FLOORS
    for (rule, relation), floor in FLOORS.items():
        by_rule[list(weights.PAIRS).index(rule), pianist.RELATIONS.index(relation)] = floor

    vector, squares, mean = start.copy(), np.zeros(len(start)), np.zeros(len(start))
    drill_odds = np.ones(len(drills))
    for step in range(steps):
        table, slope = table_of(vector), np.zeros(len(start))
        cells = np.zeros(len(pianist.RELATIONS) * RULES.shape[1])
        for at in chance.choice(len(music), PASSAGES_A_STEP, p=odds / odds.sum()):
            for off_mark, sign in ((TOWARDS, 1), (-AWAY, -1)):
                count(music[at], fingered(music[at], vector, table, off_mark), sign, cells, slope)
        for at in chance.choice(len(drills), SCALES_A_STEP, p=drill_odds / drill_odds.sum()):
            fingers = fingered(drills[at], vector, table, -SCALE_AWAY)
            # A scale that goes wrong comes round again sooner.
            drill_odds[at] = (
                min(1.5 * drill_odds[at] + 3, 60)
                if (fingers != drills[at].marks).any()
                else max(0.8 * drill_odds[at], 1)
            )
            count(drills[at], drills[at].marks, SCALE_WEIGHT, cells, slope)
            count(drills[at], fingers, -SCALE_WEIGHT, cells, slope)
        unpacked(slope)[0][:] = RULES @ cells.reshape(len(pianist.RELATIONS), -1).T
        squares += (slope**2 - squares) / min(step + 1, 200)
        vector -= (
            RATE * (1 - 0.9 * step / steps) * (slope / (np.sqrt(squares) + 0.3) + DECAY * (vector - start))
        )
        vector = np.maximum(vector, floors)
        mean += (vector - mean) / max(1, step + 1 - steps * 2 // 3)
    return with_every_scale(mean.round(2), drills, floors)


def with_every_scale(vector: np.ndarray, drills: list[Passage], floors: np.ndarray) -> np.ndarray:
    """The nearest weights that small steps find under which no scale goes wrong."""
    for _ in range(40):
        table, slope = table_of(vector), np.zeros(len(vector))
        cells = np.zeros(len(pianist.RELATIONS) * RULES.shape[1])
        for drill in drills:
            if ((fingers := fingered(drill, vector, table, -0.1)) != drill.marks).any():
                count(drill, drill.marks, 1, cells, slope)
                count(drill, fingers, -1, cells, slope)
        unpacked(slope)[0][:] = RULES @ cells.reshape(len(pianist.RELATIONS), -1).T
        if not slope.any():
            break
        vector = np.maximum(vector - 0.1 * slope / np.linalg.norm(slope), floors)
    return vector.round(2)


def write(vector: np.ndarray) -> None:
    rows = iter(row for table in unpacked(vector + 0.0)[:2] for row in table)
    text = re.sub(
        r'(?m)^(    ".*": +)\(.*\),$',
        lambda found: f"{found[1]}({', '.join(f'{weight:5.2f}' for weight in next(rows))}),",
        Path(weights.__file__).read_text(),
    )
    figures = ", ".join(f'"{name}": {w:.2f}' for name, w in zip(MATCHES, unpacked(vector)[2], strict=True))
    Path(weights.__file__).write_text(re.sub(r"FIGURES = .*", f"FIGURES = {{{figures}}}", text))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--steps", type=int, default=1400)
    arguments = parser.parse_args()
    write(fit([passages(read_score(path)) for path in arguments.files], present_weights(), arguments.steps))
