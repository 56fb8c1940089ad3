"""Play a MIDI or MusicXML file offline, as fast as the physics runs, and report how it went."""

import argparse
import sys
from collections.abc import Callable

from robolab_ros.cli.piano import add_music_arguments
from robolab_ros.graph.demos.piano import ACTUATION, DISABLED_FINGERS, MUSIC, OUTPUTS, SCORE_OUT, WAV
from robolab_ros.graph.world_topics import ENGINE
from robolab_ros.physics import check_engine
from robolab_ros.piano.offline import recite
from robolab_ros.piano.planner import warm_up
from robolab_ros.piano.playing.options import chosen_fingers, chosen_outputs, chosen_score, chosen_settings
from robolab_ros.piano.playing.preparation import PlanRequest, prepare
from robolab_ros.piano.report.text import describe
from robolab_ros.piano.score.writer import write_fingered


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_music_arguments(parser, (*MUSIC, ENGINE, ACTUATION, DISABLED_FINGERS, WAV, *OUTPUTS, SCORE_OUT))


def run(arguments: argparse.Namespace) -> int:
    options = vars(arguments)
    score, outputs = chosen_score(options), chosen_outputs(options)
    fingers = chosen_fingers(arguments.disabled_fingers)
    check_engine(arguments.engine)
    outputs.check()
    # Or the first load of the compiled loops would be reported as planning.
    warm_up()
    piece = prepare(PlanRequest(score, chosen_settings(options)))
    report, events = recite(
        piece,
        actuation=arguments.actuation,
        disabled_fingers=fingers,
        progress=_progress_line() if sys.stderr.isatty() else None,
        engine=arguments.engine,
    )
    if sys.stderr.isatty():
        print("\r    ", end="\r", file=sys.stderr)
    warnings = list(report["warnings"])
    outputs.write(report, events)
    if outputs.sheet:
        write_fingered(piece.score, [(note.hand, note.finger) for note in piece.fingering], outputs.sheet)
    if outputs.wav:
        from robolab_ros.piano.sound.wav import write_wav

        warnings += write_wav(events, outputs.wav, score.notes[-1].end_s / arguments.tempo)
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(describe(report))
    return 0


def _progress_line() -> Callable[[float], None]:
    shown = -1

    def show(share: float) -> None:
        nonlocal shown
        if (percent := int(100 * share)) != shown:
            shown = percent
            print(f"\r{percent:3}%", end="", file=sys.stderr, flush=True)

    return show
