"""Sight-reads a folder of piano pieces on 88 keys, and prints the figures piece by piece.

    python benchmarks/piano_pieces.py FOLDER [--keep DIR] [--engines pybullet,mujoco] [--against ROBOLAB]
        [--parts accuracy,agreement,planning,speed,silence,growth]

The published figures are of 17 pieces that are not bundled, and were in view during development: six from the
Mutopia Project, eight from `public/music/songs` of sightread/sightread on GitHub, two by Bernd Krueger from
`test/midi` of Tonejs/Midi, and a performance from `tests/data/midi` of CPJKU/partitura.

Accuracy is scored by `mir_eval`, from the score's file and the played one as mido reads them. A note counts
if its pitch is struck within 50 ms, all notes count, and no offset is fitted. Agreement is scored
likewise from the two engines' played files. Planning is fingering and every setpoint, once warm.
With --keep, each piece's
played MIDI and figures stay in DIR, and a piece that is already there is not played again.
JUDGE.py is another outside scorer, run as `JUDGE.py SCORE.mid PLAYED.mid`, whose `note_f1`, `sound_f1`,
`onset_p95_ms` and `velocity_mae` are then printed instead.
The planning part also times `pianoplayer`, if it is installed. The other times are CPU seconds of the whole
`robolab play` command. ROBOLAB is the `robolab` of another install, which is timed beside this one.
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
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
from mir_eval import transcription
from mir_eval.util import midi_to_hz

from robolab_ros.audit.audit import Audit
from robolab_ros.models.instrument import instrument
from robolab_ros.models.keyboard import is_black
from robolab_ros.physics.midi_event import CONTROL_CHANGE, NOTE_OFF, NOTE_ON, SUSTAIN, MidiEvent
from robolab_ros.piano.midi_file import read_score, write_performance
from robolab_ros.piano.offline import recite
from robolab_ros.piano.planner import plan_performance, warm_up
from robolab_ros.piano.planning.plan import PerformancePlan
from robolab_ros.piano.playing.preparation import PlanRequest, prepare
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.transforms import Settings

DRUMS = 9
UNISON_S = 0.005
SILENT_MINUTES = 2
ROBOLAB = (sys.executable, "-m", "robolab_ros")

Commands = dict[str, Sequence[object]]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def strikes(path: Path) -> np.ndarray:
    """Rows of onset, release, pitch and velocity. Two voices that strike a key together are one note."""
    notes: list[list[float]] = []
    latest: dict[int, list[float]] = {}
    voices: Counter[int] = Counter()
    now_s = 0.0
    for message in mido.MidiFile(path):
        now_s += message.time
        if message.type not in ("note_on", "note_off") or message.channel == DRUMS:
            continue
        pitch, before = message.note, latest.get(message.note)
        struck = message.type == "note_on" and message.velocity > 0
        if before and voices[pitch]:
            before[1] = now_s
        voices[pitch] = max(0, voices[pitch] + (1 if struck else -1))
        if struck and not (before and now_s - before[0] <= UNISON_S):
            latest[pitch] = [now_s, now_s, pitch, message.velocity]
            notes.append(latest[pitch])
    rows = np.array(notes).reshape(-1, 4)
    rows[:, 1] = np.maximum(rows[:, 1], rows[:, 0] + 1e-3)
    return rows


def scored(piece: Path, played: Path) -> dict[str, float]:
    """By `mir_eval`'s defaults: onsets within 50 ms, and releases within a fifth of the note or 50 ms."""
    wanted, struck = strikes(piece), strikes(played)
    notes = (wanted[:, :2], midi_to_hz(wanted[:, 2]), struck[:, :2], midi_to_hz(struck[:, 2]))
    pairs = np.array(transcription.match_notes(*notes, offset_ratio=None), dtype=int).reshape(-1, 2)
    errors = np.abs(wanted[pairs[:, 0]] - struck[pairs[:, 1]]) if len(pairs) else np.full((1, 4), np.nan)
    return {
        "notes": len(wanted),
        "missed": len(wanted) - len(pairs),
        "extra": len(struck) - len(pairs),
        "note_f1": transcription.precision_recall_f1_overlap(*notes, offset_ratio=None)[2],
        "release_f1": transcription.precision_recall_f1_overlap(*notes)[2],
        "onset_p95_ms": 1000 * np.percentile(errors[:, 0], 95, method="inverted_cdf"),
        "onset_max_ms": 1000 * errors[:, 0].max(),
        "release_p95_ms": 1000 * np.percentile(errors[:, 1], 95, method="inverted_cdf"),
        "velocity_mae": errors[:, 3].mean(),
    }


def perform(piece: Path, played: Path, engine: str) -> dict:
    """Play under the audit, and write the played MIDI. Returns what only the product can say."""
    audit = Audit(instrument(88).robot.to_urdf())
    report, events = recite(
        prepare(PlanRequest(read_score(piece), Settings(keys=88))), observer=audit.add_sample, engine=engine
    )
    for event in events:
        audit.add_event(event)
    write_performance(events, played)
    cut = [note["reason"] for note in report["per_note"] if note["status"] == "shortened"]
    return {
        **{
            name: report[name] for name in ("sound_f1", "sound_f1_without_added_pedal", "added_pedal_presses")
        },
        "shortened": len(cut),
        "pedalled": sum("the pedal holds it" in reason for reason in cut),
        "audit": audit.report(finished=True),
    }


def performed(piece: Path, engine: str, keep: Path) -> tuple[Path, dict]:
    played, saved = (keep / f"{piece.stem}.{engine}{suffix}" for suffix in (".mid", ".json"))
    if not saved.exists():
        saved.write_text(json.dumps(perform(piece, played, engine)))
    return played, json.loads(saved.read_text())


def accuracy(pieces: list[Path], engine: str, judge: Path | None, keep: Path) -> None:
    heading(
        *(
            f"piece, in {engine}",
            "notes",
            "missed",
            "extra",
            "note F1",
            "F1 with releases",
            "sound F1",
            "shortened",
        ),
        *("p95 onset, ms", "velocity error", "audit faults"),
    )

    def show(name: str, one: dict, faults: object) -> None:
        counts = (one[count] for count in ("notes", "missed", "extra"))
        f1s = (f"{one[f1]:.3f}" for f1 in ("note_f1", "release_f1", "sound_f1"))
        errors = f"{one['onset_p95_ms']:.2f}", f"{one['velocity_mae']:.1f}"
        row(name, *counts, *f1s, f"{one['shortened'] / one['notes']:.0%}", *errors, faults or 0)

    results, faults = [], Counter()
    for piece in pieces:
        played, result = performed(piece, engine, keep)
        result |= scored(piece, played)
        if judge:
            result |= json.loads(subprocess.check_output([sys.executable, judge, piece, played]))
        results.append(result)
        faults += (found := +Counter(result["audit"]["violations"]))
        show(piece.stem, result, dict(found))
    whole = {
        name: combine([result[name] for result in results])
        for combine, names in (
            (sum, ("notes", "missed", "extra", "shortened", "pedalled")),
            (statistics.mean, ("note_f1", "release_f1", "sound_f1", "velocity_mae")),
            (statistics.median, ("onset_p95_ms",)),
        )
        for name in names
    }
    show("all (means; onset: median)", whole, dict(faults))
    audits = [result["audit"] for result in results]
    print(f"\nshortened: {whole['shortened']} notes, of which the pedal holds {whole['pedalled']}")
    plain_f1 = statistics.mean(result["sound_f1_without_added_pedal"] for result in results)
    presses = sum(result["added_pedal_presses"] for result in results)
    print(f"presses of the pedal that the planner added: {presses}; sound F1 without them: {plain_f1:.3f}")
    print("keys that sounded after the fingertip had left:", sum(audit["thrown_notes"] for audit in audits))
    print("peaks:", {name: max(audit["peaks"][name] for audit in audits) for name in audits[0]["peaks"]})


def agreement(pieces: list[Path], engines: list[str], keep: Path) -> None:
    """The second engine's notes, scored against the first one's."""
    differences = ("onset_p95_ms", "onset_max_ms", "release_p95_ms", "velocity_mae")
    heading(
        *("piece", "notes", *(f"only in {engine}" for engine in engines)),
        *("onsets apart: p95, ms", "at most, ms", "releases apart: p95, ms", "velocities apart"),
    )
    rows = []
    for piece in pieces:
        result = scored(*(performed(piece, engine, keep)[0] for engine in engines))
        rows.append([result[name] for name in ("notes", "missed", "extra", *differences)])
        row(piece.stem, *rows[-1][:3], *(f"{value:.2f}" for value in rows[-1][3:]))
    counts, worst = np.sum(rows, axis=0)[:3].astype(int), np.max(rows, axis=0)[3:]
    row("all (the worst piece)", *counts, *(f"{value:.2f}" for value in worst))


def pianoplayer_s(plan: PerformancePlan) -> float:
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
        began_s = time.process_time()
        hand.generate()
        spent_s += time.process_time() - began_s
    return spent_s


def planning(pieces: list[Path]) -> None:
    heading("piece", "fingering and every setpoint, notes/s", "pianoplayer, notes/s")
    has_peer = importlib.util.find_spec("pianoplayer") is not None
    totals = np.zeros(3)
    warm_up()
    for piece in pieces:
        score, began_s = read_score(piece), time.process_time()
        plan = plan_performance(score, instrument(88))
        for from_s in np.arange(plan.start_s, plan.end_s, 8.0):
            plan.trajectory(from_s, min(from_s + 8.0, plan.end_s))
        ours_s = time.process_time() - began_s
        figures = np.array([len(score.notes), ours_s, pianoplayer_s(plan) if has_peer else np.nan])
        totals += figures
        row(piece.stem, *(f"{rate:.0f}" for rate in figures[0] / figures[1:]))
    row("all", *(f"{rate:.0f}" for rate in totals[0] / totals[1:]))


def play(command: Sequence[object], piece: Path) -> tuple[float, float]:
    """CPU seconds of the whole process, and its peak memory in MB."""
    words = [*map(str, command), str(piece.resolve()), "--keys", "88"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(words)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def length_s(score: Score) -> float:
    return max(note.end_s for note in score.notes) - score.notes[0].start_s


def speed(pieces: list[Path], commands: Commands) -> None:
    heading("piece", "music, s", *(f"{name}, s" for name in commands))
    rows = []
    for piece in pieces:
        rows.append(
            [length_s(read_score(piece)), *(play(command, piece)[0] for command in commands.values())]
        )
        row(piece.stem, *(f"{seconds:.1f}" for seconds in rows[-1]))
    music_s, *spent_s = np.sum(rows, axis=0)
    row("× real time", "", *(f"{music_s / seconds:.1f}" for seconds in spent_s))
    row(f"× as fast as {next(iter(commands))}", "", *(f"{spent_s[0] / seconds:.2f}" for seconds in spent_s))


def silence(commands: Commands) -> None:
    """Two notes far apart on the keyboard, with and without a long rest between them."""
    heading("a minute of silence", "s")
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (0, SILENT_MINUTES):
            notes = (Note(0.0, 61, 0.2, 80), Note(2.0 + 60 * minutes, 83, 0.2, 80))
            write_performance(events_of(Score(notes)), Path(folder, f"{minutes}.mid"))
        for name, command in commands.items():
            short_s, long_s = (
                play(command, Path(folder, f"{minutes}.mid"))[0] for minutes in (0, SILENT_MINUTES)
            )
            row(name, f"{(long_s - short_s) / SILENT_MINUTES:.2f}")


def events_of(score: Score) -> list[MidiEvent]:
    events = [
        MidiEvent(time_s, (status, note.pitch, note.velocity), "")
        for note in score.notes
        for time_s, status in ((note.start_s, NOTE_ON), (note.end_s, NOTE_OFF))
    ]
    for span_s in score.pedal_spans_s:
        events += [
            MidiEvent(s, (CONTROL_CHANGE, SUSTAIN, v), "") for s, v in zip(span_s, (127, 0), strict=True)
        ]
    return events


def growth(pieces: list[Path], command: Sequence[object]) -> None:
    """The shortest piece, once and ten times over."""
    score = min(map(read_score, pieces), key=length_s)
    once = events_of(score)
    heading(f"{score.name}, times over", "s", "MB")
    for times in (1, 10):
        events = [
            replace(e, time_s=e.time_s + turn * (length_s(score) + 1)) for turn in range(times) for e in once
        ]
        with tempfile.TemporaryDirectory() as folder:
            write_performance(
                sorted(events, key=lambda e: (e.time_s, e.data)), path := Path(folder, "long.mid")
            )
            spent_s, megabytes = play(command, path)
        row(times, f"{spent_s:.1f}", round(megabytes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pieces", nargs="+", type=Path, metavar="FOLDER", help="or MIDI files")
    parser.add_argument("--judge", type=Path, metavar="JUDGE.py")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--parts", default="accuracy,agreement,planning,speed,silence,growth")
    parser.add_argument("--engines", type=lambda text: text.split(","), default="pybullet,mujoco")
    parser.add_argument("--against", type=Path, metavar="ROBOLAB")
    arguments = parser.parse_args()
    pieces = [
        f for path in arguments.pieces for f in (sorted(path.glob("*.mid")) if path.is_dir() else [path])
    ]
    if not pieces:
        parser.error("there are no .mid files there")
    scratch = tempfile.TemporaryDirectory()
    (keep := arguments.keep or Path(scratch.name)).mkdir(parents=True, exist_ok=True)
    engines, wanted = arguments.engines, arguments.parts.split(",")
    commands: Commands = {"the other install": (arguments.against, "play")} if arguments.against else {}
    commands |= {engine: (*ROBOLAB, "play", "--engine", engine) for engine in engines}
    parts = {
        "accuracy": lambda: [accuracy(pieces, engine, arguments.judge, keep) for engine in engines],
        "agreement": lambda: len(engines) == 2 and agreement(pieces, engines, keep),
        "planning": lambda: planning(pieces),
        "speed": lambda: speed(pieces, commands),
        "silence": lambda: silence(commands),
        "growth": lambda: growth(pieces, commands[engines[-1]]),
    }
    if unknown := [part for part in wanted if part not in parts]:
        parser.error(f"there is no part {unknown[0]!r}; the parts are {', '.join(parts)}")
    with scratch:
        for part in wanted:
            parts[part]()


if __name__ == "__main__":
    main()
