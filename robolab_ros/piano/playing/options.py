"""What the options that `robolab play` and the live piano share ask for. Each function raises InputError."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.piano.midi_file import read_score
from robolab_ros.piano.report.outputs import Outputs
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.pieces import REFERENCE_PIECE, bundled_score
from robolab_ros.piano.score.transforms import Settings

_FINGERS = [
    f"{side}_{finger}"
    for side in ("left", "right")
    for finger in ("thumb", "index", "middle", "ring", "little")
]


def chosen_piece(options: Mapping[str, Any]) -> str:
    """The bundled piece's id, or "" for a file."""
    if options["score"] and options["piece"]:
        raise InputError("give a file or a bundled piece, not both")
    return "" if options["score"] else options["piece"] or REFERENCE_PIECE


def chosen_score(options: Mapping[str, Any], *, may_be_empty: bool = False) -> Score:
    tracks, channels = _numbers("tracks", options["tracks"]), _numbers("channels", options["channels"])
    if piece := chosen_piece(options):
        score = bundled_score(piece, tracks=tracks, channels=channels)
    else:
        score = read_score(options["score"], tracks=tracks, channels=channels)
    if not score.notes and not may_be_empty:
        raise InputError(f"{score.name}: {'; '.join(score.warnings)}")
    return score


def chosen_settings(options: Mapping[str, Any]) -> Settings:
    return Settings(
        **{field.name: options[field.name] for field in fields(Settings) if field.name in options}
    )


def chosen_outputs(options: Mapping[str, Any]) -> Outputs:
    names = ("report", "csv", "plot", "midi_out", "wav", "score", "score_out")
    return Outputs(*(Path(options[name]) if options.get(name) else None for name in names))


def chosen_fingers(text: str) -> list[str]:
    names = text.replace(",", " ").split()
    if unknown := [name for name in names if name not in _FINGERS]:
        raise InputError(f"there is no finger {unknown[0][:60]!r}; {suggestion(unknown[0][:60], _FINGERS)}")
    return names


def _numbers(name: str, text: str) -> set[int]:
    words = text.replace(",", " ").split()
    if not all(word.isdecimal() and len(word) < 6 for word in words):
        raise InputError(f"{name} must be whole numbers with commas, such as 1,2; not {text!r}")
    return set(map(int, words))
