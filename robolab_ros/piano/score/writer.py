"""Writes a plan's fingering as MusicXML."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from robolab_ros.errors import InputError
from robolab_ros.imports import require
from robolab_ros.outputs import replacing
from robolab_ros.piano.score.formats import is_sheet
from robolab_ros.piano.score.notes import Hand, Score

SHEET_SUFFIXES = (".musicxml", ".mxl", ".xml")

Played = tuple[str | None, int | None]
"""A note's hand and finger."""

_HANDS: dict[str | None, Hand] = {"left": "left", "right": "right"}


def check_sheet_path(path: str | os.PathLike[str]) -> None:
    require("sheet", "lxml")
    if Path(path).suffix.lower() not in SHEET_SUFFIXES:
        raise InputError(f"cannot write a score to {path}: the name must end in {', '.join(SHEET_SUFFIXES)}")


def write_fingered(score: Score, played: Sequence[Played], path: str | os.PathLike[str]) -> None:
    from robolab_ros.piano.score.sheet.document import compressed

    data = fingered_sheet(score, played)
    if Path(path).suffix.lower() == ".mxl":
        data = compressed(data, score.source if _is_as_written(score) else b"")
    with replacing(path) as partial:
        partial.write_bytes(data)


def fingered_sheet(score: Score, played: Sequence[Played]) -> bytes:
    """Uncompressed MusicXML, in UTF-8."""
    require("sheet", "lxml")
    from robolab_ros.piano.score.sheet.digits import Fingering, write_fingering
    from robolab_ros.piano.score.sheet.document import open_sheet, sheet_bytes
    from robolab_ros.piano.score.sheet.plain import plain_sheet

    if len(played) != len(score.notes):
        raise InputError(f"the plan has {len(played)} notes, and the score {len(score.notes)}")
    fingerings = [Fingering(_HANDS.get(hand), finger) for hand, finger in played]
    if not _is_as_written(score):
        return sheet_bytes(plain_sheet(score, fingerings))
    root = open_sheet(score.source)
    elements, hands = list(root.iter("note")), {track.number: track.hand for track in score.tracks}
    times: dict[tuple[int, int], list[Fingering]] = defaultdict(list)
    for note, fingering in zip(score.notes, fingerings, strict=True):
        times[note.written or 0, note.track].append(fingering)
    for (written, track), each_time in times.items():
        write_fingering(elements[written], hands[track], each_time)
    return sheet_bytes(root)


def _is_as_written(score: Score) -> bool:
    return is_sheet(score.source) and all(note.written is not None for note in score.notes)
