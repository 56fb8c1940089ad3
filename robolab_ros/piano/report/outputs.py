"""The files that a performance leaves behind."""

import csv
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from robolab_ros.outputs import check_outputs, replacing, write_text
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.messages import Json, NoteResult
from robolab_ros.piano.midi_file import write_performance
from robolab_ros.piano.report.plot import check_plot_path, write_plot
from robolab_ros.piano.score.writer import check_sheet_path
from robolab_ros.text import printable

# `departs` came last, and stays there for those who read columns by number.
_CSV_COLUMNS = (
    "note",
    *(name for name in NoteResult.model_fields if name not in ("note", "departs")),
    "departs",
)


@dataclass(frozen=True)
class Outputs:
    report: Path | None = None
    csv: Path | None = None
    plot: Path | None = None
    midi: Path | None = None
    wav: Path | None = None
    score: Path | None = None
    """The input, which none of the others may overwrite."""
    sheet: Path | None = None

    def check(self, inputs: Iterable[Path] = ()) -> None:
        """Refuse, before minutes of playing, a path that could not be written after them."""
        if self.plot:
            check_plot_path(self.plot)
        if self.sheet:
            check_sheet_path(self.sheet)
        files = (self.report, self.csv, self.plot, self.midi, self.wav, self.sheet)
        check_outputs(files, (self.score, *inputs), noun="score" if self.score else "input")

    def write_report(self, report: Json) -> None:
        if self.report:
            write_text(self.report, json.dumps(report, indent=1) + "\n")

    def write(self, report: Json, events: Iterable[MidiEvent]) -> None:
        """All but the WAV and the sheet music, from a detailed report."""
        self.write_report(report)
        if self.midi:
            write_performance(events, self.midi)
        if self.csv:
            write_csv(report, self.csv)
        if self.plot:
            write_plot(report, self.plot)


def write_csv(report: Json, path: Path) -> None:
    """One row for each note of the latest take, then one for each strike that was no note."""
    extras = [
        {"pitch": extra["pitch"], "result": "extra", "played_start_s": extra["time_s"]}
        for extra in (report["take"] or {}).get("extras", [])
    ]
    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, _CSV_COLUMNS)
        writer.writeheader()
        writer.writerows({name: _cell(row[name]) for name in row} for row in report["per_note"] + extras)


def _cell(value: object) -> object:
    # Text from a recording is anybody's, and a spreadsheet would run it as a formula.
    if not isinstance(value, str):
        return value
    return printable(f"'{value}" if value.lstrip().startswith(tuple("=+-@")) else value)
