"""The files that a performance leaves behind."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from robolab_ros.outputs import check_outputs, write_text
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.midi_file import write_performance
from robolab_ros.piano.playing.documents import Json
from robolab_ros.piano.report.files import check_plot_path, write_csv, write_plot
from robolab_ros.piano.score.writer import check_sheet_path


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
