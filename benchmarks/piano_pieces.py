"""Sight-reads a folder of piano pieces on 88 keys, and prints the figures piece by piece.

    python benchmarks/piano_pieces.py FOLDER [--judge JUDGE.py] [--parts accuracy,planning,speed,growth]

JUDGE.py is an outside scorer, run as `JUDGE.py SCORE.mid PLAYED.mid`, that prints JSON with `note_f1`,
`sound_f1`, `onset_p95_ms` and `velocity_mae`. Without one, the product's own report is used.
The planning part also times `pianoplayer`, if it is installed.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from robolab_ros.audit.audit import Audit
from robolab_ros.models.instrument import instrument
from robolab_ros.models.keyboard import is_black
from robolab_ros.physics.midi_event import CONTROL_CHANGE, NOTE_OFF, NOTE_ON, SUSTAIN, MidiEvent
from robolab_ros.piano.midi_file import read_score, write_performance
from robolab_ros.piano.plan import Plan
from robolab_ros.piano.planner import plan_performance
from robolab_ros.piano.recital import recite
from robolab_ros.piano.score import Score
from robolab_ros.piano.transforms import Settings

# `robolab play`, with a stopwatch on PyBullet's step and nothing else.
TIMED_PLAY = """
import sys, time
from robolab_ros.cli.main import main
from robolab_ros.physics.engine import bullet
step, spent = bullet.stepSimulation, [0.0]
def timed(client):
    began = time.perf_counter()
    step(client)
    spent[0] += time.perf_counter() - began
bullet.stepSimulation = timed
status = main(["play", sys.argv[1], "--keys", "88"])
print(spent[0])
sys.exit(status)
"""


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def accuracy(pieces: list[Path], judge: Path | None) -> None:
    heading("piece", "notes", "note F1", "sound F1", "p95 onset, ms", "velocity error", "audit faults")
    scores, peaks = [], {}
    for piece in pieces:
        audit = Audit(instrument(88).robot.to_urdf())
        report, events = recite(read_score(piece), Settings(keys=88), observer=audit.add_sample)
        for event in events:
            audit.add_event(event)
        found = audit.report(finished=True)
        peaks = {name: max(peak, peaks.get(name, 0.0)) for name, peak in found["peaks"].items()}
        score = [
            report["note_f1"],
            report["sound_f1"],
            report["onset_error_ms"]["p95"],
            report["velocity_error"],
        ]
        if judge:
            with tempfile.TemporaryDirectory() as folder:
                write_performance(events, played := Path(folder, "played.mid"))
                verdict = json.loads(subprocess.check_output([sys.executable, judge, piece, played]))
            score = [verdict[name] for name in ("note_f1", "sound_f1", "onset_p95_ms", "velocity_mae")]
        scores.append(score)
        faults = {kind: count for kind, count in found["violations"].items() if count}
        row(piece.stem, report["notes"]["target"], *score, faults or 0)
    note_f1, sound_f1, onset_ms, velocity = zip(*scores, strict=True)
    means = (f"{statistics.mean(f1):.4f}" for f1 in (note_f1, sound_f1))
    row(
        "mean (onset: median)",
        "",
        *means,
        statistics.median(onset_ms),
        f"{statistics.mean(velocity):.1f}",
        "",
    )
    print("\npeaks:", peaks)


def pianoplayer_s(plan: Plan) -> float:
    """Its time for fingering alone, at depth 5, when it is handed our division between the hands."""
    from pianoplayer.hand import Hand
    from pianoplayer.models import INote, keypos_midi

    spent_s = 0.0
    for side in ("left", "right"):
        notes = [
            INote(pitch=note.pitch, isBlack=is_black(note.pitch), time=note.start_s, duration=note.duration_s)
            for note in (planned.note for planned in plan.notes if (planned.hand or "right") == side)
        ]
        for note in notes:
            note.x = keypos_midi(note)
        hand = Hand(notes, side)
        hand.autodepth, hand.depth, hand.verbose = False, 5, False
        began_s = time.perf_counter()
        hand.generate()
        spent_s += time.perf_counter() - began_s
    return spent_s


def planning(pieces: list[Path]) -> None:
    heading("piece", "fingering and every setpoint, notes/s", "pianoplayer, notes/s")
    has_peer = importlib.util.find_spec("pianoplayer") is not None
    totals = np.zeros(3)
    for piece in pieces:
        score, began_s = read_score(piece), time.perf_counter()
        plan = plan_performance(score, instrument(88))
        for from_s in np.arange(plan.start_s, plan.end_s, 8.0):
            plan.trajectory(from_s, min(from_s + 8.0, plan.end_s))
        ours_s = time.perf_counter() - began_s
        figures = np.array([len(score.notes), ours_s, pianoplayer_s(plan) if has_peer else np.nan])
        totals += figures
        row(piece.stem, *(f"{rate:.0f}" for rate in figures[0] / figures[1:]))
    row("all", *(f"{rate:.0f}" for rate in totals[0] / totals[1:]))


def play(piece: Path) -> tuple[float, float, float]:
    """Wall seconds of the whole process, those inside PyBullet's step, and its peak memory in MB."""
    began_s = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", TIMED_PLAY, piece], stdout=subprocess.PIPE) as child:
        output = child.stdout.read() if child.stdout else b""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"robolab play failed on {piece}")
    return time.perf_counter() - began_s, float(output.split()[-1]), usage.ru_maxrss / 1024


def length_s(score: Score) -> float:
    return max(note.end_s for note in score.notes) - score.notes[0].start_s


def speed(pieces: list[Path]) -> None:
    heading("piece", "music, s", "× real time", "outside PyBullet's step", "MB")
    totals = np.zeros(3)
    for piece in pieces:
        music_s, (wall_s, step_s, megabytes) = length_s(read_score(piece)), play(piece)
        totals += music_s, wall_s, step_s
        row(
            piece.stem,
            round(music_s),
            f"{music_s / wall_s:.1f}",
            f"{1 - step_s / wall_s:.0%}",
            round(megabytes),
        )
    row("all", round(totals[0]), f"{totals[0] / totals[1]:.1f}", f"{1 - totals[2] / totals[1]:.0%}", "")


def growth(pieces: list[Path]) -> None:
    """The shortest piece, once and ten times over."""
    score = min(map(read_score, pieces), key=length_s)
    once = [
        MidiEvent(time_s, (status, note.pitch, note.velocity), "")
        for note in score.notes
        for time_s, status in ((note.start_s, NOTE_ON), (note.end_s, NOTE_OFF))
    ]
    for span_s in score.pedal_spans_s:
        once += [
            MidiEvent(s, (CONTROL_CHANGE, SUSTAIN, v), "") for s, v in zip(span_s, (127, 0), strict=True)
        ]
    heading(f"{score.name}, times over", "wall, s", "MB")
    for times in (1, 10):
        events = [
            replace(e, time_s=e.time_s + turn * (length_s(score) + 1)) for turn in range(times) for e in once
        ]
        with tempfile.TemporaryDirectory() as folder:
            write_performance(
                sorted(events, key=lambda e: (e.time_s, e.data)), path := Path(folder, "long.mid")
            )
            wall_s, _, megabytes = play(path)
        row(times, f"{wall_s:.1f}", round(megabytes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pieces", nargs="+", type=Path, metavar="FOLDER", help="or MIDI files")
    parser.add_argument("--judge", type=Path)
    parser.add_argument("--parts", default="accuracy,planning,speed,growth")
    arguments = parser.parse_args()
    pieces = [
        f for path in arguments.pieces for f in (sorted(path.glob("*.mid")) if path.is_dir() else [path])
    ]
    parts = {
        "accuracy": lambda pieces: accuracy(pieces, arguments.judge),
        "planning": planning,
        "speed": speed,
        "growth": growth,
    }
    for part in arguments.parts.split(","):
        parts[part](pieces)


if __name__ == "__main__":
    main()
