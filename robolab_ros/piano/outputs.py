"""The files that a performance leaves behind."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from robolab_ros.errors import InputError
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.documents import Json
from robolab_ros.piano.midi_file import write_performance
from robolab_ros.piano.report_files import check_plot_path, write_csv, write_plot


@dataclass(frozen=True)
class Outputs:
    report: Path | None = None
    csv: Path | None = None
    plot: Path | None = None
    midi: Path | None = None
    wav: Path | None = None
    score: Path | None = None
    """The input, which none of the others may overwrite."""

    def check(self) -> None:
        """Refuse, before minutes of playing, a path that could not be written after them."""
        if self.plot:
            check_plot_path(self.plot)
        taken = {self.score.resolve(): "the score itself"} if self.score else {}
        for path in filter(None, (self.report, self.csv, self.plot, self.midi, self.wav)):
            if path.resolve() in taken:
                raise InputError(f"cannot write {path}: that is {taken[path.resolve()]}")
            if path.is_dir():
                raise InputError(f"cannot write {path}: it is a folder")
            if not path.parent.is_dir():
                raise InputError(f"cannot write {path}: there is no folder {path.parent}")
            if not os.access(path if path.exists() else path.parent, os.W_OK):
                raise InputError(f"cannot write {path}: permission denied")
            taken[path.resolve()] = "already another output"

    def write_report(self, report: Json) -> None:
        if self.report:
            try:
                self.report.write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
            except OSError as error:
                raise InputError(f"cannot write {self.report}: {error.strerror}") from error

    def write(self, report: Json, events: Iterable[MidiEvent]) -> None:
        """All but the WAV, from a detailed report."""
        self.write_report(report)
        if self.midi:
            write_performance(events, self.midi)
        if self.csv:
            write_csv(report, self.csv)
        if self.plot:
            write_plot(report, self.plot)
