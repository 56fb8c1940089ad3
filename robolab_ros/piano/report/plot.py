"""A detailed piano report as a picture."""

import math
import os
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from robolab_ros.errors import InputError
from robolab_ros.outputs import replacing
from robolab_ros.piano.messages import Json
from robolab_ros.piano.score.transforms import pitch_name
from robolab_ros.text import printable

PLOT_SUFFIXES = (".png", ".svg", ".pdf")

_HAND_COLOURS = {"right": "#1f77b4", "left": "#e08a1e"}
_FAULT_COLOUR = "#c62828"
_NOTES_A_LINE = 160
_MOST_LINES = 32
_LONGEST_NAME = 80


def check_plot_path(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"cannot plot to {path}: the name must end in one of {', '.join(PLOT_SUFFIXES)}")


def write_plot(report: Json, path: str | os.PathLike[str]) -> None:
    """A piano roll of the latest take, wanted against played, over each note's onset error.

    It is broken into lines, as a score is, so that every note's finger can be read.
    """
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    check_plot_path(path)
    rows, extras = report["per_note"], (report["take"] or {}).get("extras", [])
    count = max(1, math.ceil(len(rows) / _NOTES_A_LINE))
    with_fingers = count <= _MOST_LINES
    count = count if with_fingers else 1
    figure = Figure(figsize=(13, 7 if count == 1 else 5 * count), dpi=110, layout="constrained")
    lines = figure.subplots(2 * count, 1, height_ratios=(3 if count == 1 else 6, 1) * count).reshape(-1, 2)
    edges_s = [-math.inf, *(rows[len(rows) * line // count]["start_s"] for line in range(1, count)), math.inf]
    for (roll, timing), from_s, to_s in zip(lines, edges_s, edges_s[1:], strict=False):
        timing.sharex(roll)
        own = [row for row in rows if from_s <= row["start_s"] < to_s]
        _draw_line(roll, timing, own, [one for one in extras if from_s <= one["time_s"] < to_s], with_fingers)
    roll = lines[0][0]
    counts = (report["take"] or report)["notes"]
    name = printable(report.get("name", ""))
    title = f"{counts['played']} of {counts['target']} notes, {counts['extra']} extra"
    families, undrawn = _fonts_for(name)
    is_svg = Path(path).suffix.lower() == ".svg"
    # An SVG holds the text itself, for the reader's own fonts. A picture spells a letter that no font has.
    shown = "".join(ascii(letter)[1:-1] if letter in undrawn and not is_svg else letter for letter in name)
    shown = shown if len(shown) <= _LONGEST_NAME else f"{shown[:_LONGEST_NAME]}…"
    roll.set_title(f"{shown}: {title}", loc="left", parse_math=False, fontfamily=families)
    if not with_fingers:
        roll.set_title("too many notes to show their fingers", loc="right", size=9)
    legend = {
        label: mark
        for line in lines
        for mark, label in zip(*line[0].get_legend_handles_labels(), strict=True)
    }
    figure.legend(legend.values(), legend, loc="outside upper right", ncols=6, frameon=False)
    lines[-1][1].set(xlabel="time in the file (s)")
    with replacing(path) as partial, rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(os.fspath(partial), metadata={"Title": f"{name}: {title}"})


def _draw_line(roll: Any, timing: Any, rows: list[Json], extras: list[Json], with_fingers: bool) -> None:
    pitches, starts_s = [row["pitch"] for row in rows], [row["start_s"] for row in rows]
    width = min(9.0, 260 / (max(pitches, default=0) - min(pitches, default=0) + 1))
    ends_s = [row["start_s"] + row["duration_s"] for row in rows]
    roll.hlines(pitches, starts_s, ends_s, colors="#d5d5d5", linewidth=width, label="score")
    for hand, colour in _HAND_COLOURS.items():
        if played := [row for row in rows if row["played_start_s"] is not None and row["hand"] == hand]:
            from_s = [row["played_start_s"] for row in played]
            to_s = [row["played_end_s"] or row["start_s"] + row["duration_s"] for row in played]
            keys = [row["pitch"] for row in played]
            roll.hlines(keys, from_s, to_s, colors=colour, linewidth=width / 2, label=f"{hand} hand")
            timing.plot(from_s, [row["onset_error_ms"] for row in played], ".", color=colour, markersize=5)
    silent = [row for row in rows if row["played_start_s"] is None]
    missed = [(row["start_s"], row["pitch"]) for row in silent if row["result"] != "unchecked"]
    unchecked = [(row["start_s"], row["pitch"]) for row in silent if row["result"] == "unchecked"]
    stray = [(extra["time_s"], extra["pitch"]) for extra in extras]
    for points, marker, label in (
        (missed, "x", "missed"),
        (stray, "+", "extra"),
        (unchecked, ".", "unchecked"),
    ):
        if points:
            colour = "#888888" if points is unchecked else _FAULT_COLOUR
            roll.plot(*zip(*points, strict=True), marker, color=colour, label=label)
    for row in (row for row in rows if row["finger"] and with_fingers):
        place, colour = (row["start_s"], row["pitch"]), _HAND_COLOURS[row["hand"]]
        style = {"size": 8, "color": colour, "weight": "bold", "ha": "right", "va": "center_baseline"}
        roll.annotate(
            str(row["finger"]), place, (-0.5, 0), textcoords="offset points", in_layout=False, **style
        )
    roll.margins(x=0.015)
    roll.tick_params(labelbottom=False)
    roll.yaxis.get_major_locator().set_params(integer=True)
    roll.yaxis.set_major_formatter(lambda pitch, _: pitch_name(round(pitch)))
    timing.axhline(0, color="#888888", linewidth=0.6)
    timing.set(ylabel="onset error (ms)")


def _fonts_for(text: str) -> tuple[list[str], set[str]]:
    """Installed font families that together draw this text, and the letters that none of them has."""
    from matplotlib.font_manager import findfont, fontManager, get_font

    families = ["sans-serif"]
    missing = {letter for letter in text if not get_font(findfont("DejaVu Sans")).get_char_index(ord(letter))}
    for font in fontManager.ttflist:
        if missing and font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name:
            with suppress(OSError, RuntimeError):
                if found := {
                    letter for letter in missing if get_font(font.fname).get_char_index(ord(letter))
                }:
                    families.append(font.name)
                    missing -= found
    return families, missing
