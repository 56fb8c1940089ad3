"""Hand recordings: JSON Lines, a header and then one frame a line, gzipped if the name ends in .gz."""

import gzip
import io
import json
import math
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from robolab_ros.errors import InputError, RefusedError
from robolab_ros.hands.landmarks import Hand, HandFrame
from robolab_ros.outputs import replacing

FORMAT = "robolab_ros/hands"
VERSION = 1
MAX_BYTES = 256 * 2**20
"""Once unpacked: about an hour of two hands at 30 frames a second."""
MAX_LINES, MAX_HANDS, MAX_LINE_CHARS = 500_000, 300_000, 2**16

_DECIMALS = 5


class Caption(NamedTuple):
    """Shown from its time until the next one's."""

    time_s: float
    text: str


def is_recording(path: Path) -> bool:
    return path.name.lower().endswith((".jsonl", ".jsonl.gz"))


def write_recording(path: Path, frames: Iterable[HandFrame], captions: Iterable[Caption] = ()) -> None:
    """Store frames as a hand recording.

    Times are stored from the first frame on.
    """
    frames = list(frames)
    documents: list[dict[str, Any]] = [{"format": FORMAT, "version": VERSION}]
    if texts := [caption._asdict() for caption in captions]:
        documents[0]["captions"] = texts
    for frame in frames:
        time_s = round(frame.stamp_s - frames[0].stamp_s, 6)
        documents.append({"time_s": time_s, "hands": [_hand_document(hand) for hand in frame.hands]})
    data = "".join(json.dumps(document, separators=(",", ":")) + "\n" for document in documents).encode()
    with replacing(path) as unfinished:
        unfinished.write_bytes(gzip.compress(data, mtime=0) if path.suffix.lower() == ".gz" else data)


def read_recording(path: Path) -> list[HandFrame]:
    """The frames of a hand recording. Raises InputError."""
    frames: list[HandFrame] = []
    with _opened(path) as text:
        _check_size(path, text)
        lines = _lines(path, text)
        _header(path, lines)
        for number, line in lines:
            try:
                frames.append(_frame(json.loads(line), frames[-1].stamp_s if frames else -math.inf))
            except KeyError as error:
                raise InputError(f"{path}, line {number}: {error} is missing") from error
            except (ValueError, TypeError, OverflowError, RecursionError, RefusedError) as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    if not frames:
        raise InputError(f"{path} holds no frames")
    return frames


def read_captions(path: Path) -> list[Caption]:
    with _opened(path) as text:
        captions = _header(path, _lines(path, text)).get("captions", [])
    try:
        return sorted(Caption(float(each["time_s"]), str(each["text"])) for each in captions)
    except (KeyError, ValueError, TypeError, OverflowError):
        raise InputError(f'{path}: "captions" is a list, each with a "time_s" and a "text"') from None


def _hand_document(hand: Hand) -> dict[str, Any]:
    return {
        "side": hand.side,
        "aspect": round(hand.aspect, _DECIMALS),
        "image": hand.image.round(_DECIMALS).tolist(),
        "metric_m": hand.metric_m.round(_DECIMALS).tolist(),
    }


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("rb") as file:
            data = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            yield io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]))
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def _check_size(path: Path, text: TextIO) -> None:
    """A pass that keeps nothing: a small file can unpack to any size, and parsing multiplies that."""
    lines = hands = 0
    for block in iter(partial(text.read, 2**20), ""):
        lines, hands = lines + block.count("\n"), hands + block.count('"side"')
        if text.buffer.tell() > MAX_BYTES or lines > MAX_LINES or hands > MAX_HANDS:
            raise InputError(
                f"{path} is past the limit of {MAX_BYTES // 2**20} MB unpacked, {MAX_LINES:,} lines "
                f"or {MAX_HANDS:,} hands for a hand recording"
            )
    text.seek(0)


def _lines(path: Path, text: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARS + 1), ""), 1):
        if len(line) > MAX_LINE_CHARS:
            raise InputError(f"{path}, line {number}: past the limit of {MAX_LINE_CHARS:,} characters a line")
        if line.strip():
            yield number, line


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> dict[str, Any]:
    _, line = next(lines, (0, ""))
    try:
        header = json.loads(line)
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f'{path} is not a hand recording: its first line lacks "format": "{FORMAT}"')
    if header.get("version") != VERSION:
        raise InputError(f"{path} has version {header.get('version')}; this release reads version {VERSION}")
    return header


def _frame(document: dict[str, Any], after_s: float) -> HandFrame:
    time_s = float(document["time_s"])
    if not after_s < time_s < math.inf:
        raise ValueError("time_s must be finite and later than the line before")
    hands = (
        Hand(hand["side"], np.array(hand["image"], float), np.array(hand["metric_m"], float), hand["aspect"])
        for hand in document["hands"]
    )
    return HandFrame(time_s, tuple(hands))
