"""The pieces that come with the package."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.paths import fixtures_dir
from robolab_ros.piano.score.midi_reader import read_midi
from robolab_ros.piano.score.notes import Score

REFERENCE_PIECE = "reference-phrase"


def bundled_pieces() -> list[dict[str, Any]]:
    """Each piece's `id`, `title`, `composer`, `keys`, `notes` and `duration_s`."""
    return list(json.loads((fixtures_dir() / "pieces" / "index.json").read_bytes())["pieces"])


def bundled_score(piece: str, *, tracks: Collection[int] = (), channels: Collection[int] = ()) -> Score:
    titles = {entry["id"]: entry["title"] for entry in bundled_pieces()}
    if piece not in titles:
        raise InputError(f"there is no bundled piece {piece[:60]!r}; {suggestion(piece[:60], titles)}")
    data = (fixtures_dir() / "pieces" / f"{piece}.mid").read_bytes()
    return replace(read_midi(data, tracks, channels), name=titles[piece], source=data)
