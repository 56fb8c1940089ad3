"""The piano's files: a MIDI or MusicXML score in, and its fingering or its performance out."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from robolab_ros.errors import InputError
from robolab_ros.imports import require
from robolab_ros.outputs import replacing
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.planning.plan import PerformancePlan
from robolab_ros.piano.score.formats import MAX_DURATION_S, MAX_SHEET_BYTES, is_sheet
from robolab_ros.piano.score.midi_events import DEFAULT_TEMPO_US
from robolab_ros.piano.score.midi_reader import read_midi
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.writer import check_sheet_path, write_fingered
from robolab_ros.text import printable

_WRITTEN_TICK_S = 1e-4


def read_score(
    path: str | os.PathLike[str], *, tracks: Collection[int] = (), channels: Collection[int] = ()
) -> Score:
    """The notes of a MIDI or MusicXML file: all but the drums, or only the chosen tracks and channels."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SHEET_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return score_from_bytes(data, path.name, tracks=tracks, channels=channels)


def score_from_bytes(
    data: bytes, name: str = "", *, tracks: Collection[int] = (), channels: Collection[int] = ()
) -> Score:
    """As `read_score`, for a file's content. `name` labels the score and its errors."""
    # A file name may hold any bytes, and this one goes into JSON, plots and terminals.
    name = printable(name)
    try:
        if is_sheet(data):
            require("sheet", "lxml")
            from robolab_ros.piano.score.sheet.reader import read_sheet

            score = read_sheet(data, tracks, channels)
        else:
            score = read_midi(data, tracks, channels)
        if max((note.end_s for note in score.notes), default=0.0) > MAX_DURATION_S:
            raise InputError(f"the music is too long: the limit is {MAX_DURATION_S / 3600:g} hours")
    except InputError as error:
        raise InputError(f"{name}: {error}" if name else str(error)) from error
    empty = () if score.notes else ("the file has no notes to play",)
    return replace(score, name=name, warnings=score.warnings + empty, source=data)


def write_score(score: Score, plan: PerformancePlan, path: str | os.PathLike[str]) -> None:
    """Write the score as MusicXML, with the fingering of its plan. A name that ends in .mxl is compressed.

    Sheet music is written as it was read, but for the digits. Other notes get a plain score of two staves.
    """
    check_sheet_path(path)
    write_fingered(score, [(note.hand, note.finger) for note in plan.notes], path)


def write_performance(events: Iterable[MidiEvent], path: str | os.PathLike[str]) -> None:
    """Write key and pedal events as a type 0 file with ticks of 0.1 ms. Times before zero become zero."""
    import mido

    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=DEFAULT_TEMPO_US)])
    last_tick = 0
    for event in sorted(events, key=lambda event: event.time_s):
        tick = max(0, round(event.time_s / _WRITTEN_TICK_S))
        track.append(mido.Message.from_bytes(event.data, time=tick - last_tick))
        last_tick = tick
    ticks_per_beat = round(DEFAULT_TEMPO_US / 1e6 / _WRITTEN_TICK_S)
    with replacing(path) as partial:
        mido.MidiFile(type=0, ticks_per_beat=ticks_per_beat, tracks=[track]).save(os.fspath(partial))
