"""A piano report in words."""

from collections import Counter

from robolab_ros.piano.messages import Json
from robolab_ros.piano.score.transforms import pitch_name
from robolab_ros.text import printable

_LISTED_NOTES = 8
_DEPARTURES = {"pin": "pin", "finger": "other finger", "hand": "other hand"}
_SECTION_LABELS = {"repeated_notes": "repeats", "final_chord": "final chord"}


def describe(report: Json) -> str:
    notes = report["notes"]
    if not report["takes"]:
        return (
            f"No piece was played, and {notes['extra']} notes sounded."
            if notes["extra"]
            else "Nothing was played."
        )
    takes = f", over {report['takes']} takes" if report["takes"] > 1 else ""
    title, faults = report["name"], f"{notes['missed']} missed, {notes['extra']} extra"
    if late := notes.get("late"):
        faults += f", {late} late"
    lines = [
        f"{title} on {report['keys']} keys: played {notes['played']} of {notes['target']} notes{takes}",
        f"  faults        {faults}, {notes['wrong_pitch']} wrong pitch,"
        f" {notes['repeat_failures']} failed repeats, {notes['stuck']} stuck",
    ]
    if unchecked := report.get("unchecked_notes"):
        lines.append(f"  unchecked     {unchecked} more notes, from a time when nothing was listening")
    if notes["played"]:
        lines.append(f"  onset error   {_timing(report)}")
        lines.append(
            f"  match         note F1 {report['note_f1']:.3f}, sound F1 {report['sound_f1'] or 0:.3f},"
            f" velocity error {report['velocity_error']:.1f}"
        )
    if presses := report.get("added_pedal_presses"):
        lines.append(
            f"  added pedal   presses not in the score: {presses}, sound F1 without them"
            f" {report['sound_f1_without_added_pedal'] or 0:.3f} (see --no-add-pedal)"
        )
    for name, section in report["sections"].items():
        counts = section["notes"]
        timing = f", {_timing(section)}" if counts["played"] else ""
        lines.append(
            f"  {_SECTION_LABELS.get(name, name):<13} {counts['played']} of {counts['target']}{timing}"
        )
    if "real_time_factor" in report:
        lines.append(
            f"  speed         planned in {report['plan_s']:.2f} s,"
            f" simulated at {report['real_time_factor']:.1f}× real time"
        )
    return "\n".join(map(printable, lines + _given_up(report.get("per_note", []))))


def _timing(figures: Json) -> str:
    errors_ms, spread_ms = figures["onset_error_ms"], figures["chord_spread_ms"]
    text = ", ".join(f"{name} {errors_ms[name]:.2f} ms" for name in ("p50", "p95", "max"))
    return text if spread_ms is None else f"{text}, chord spread {spread_ms:.2f} ms"


def _listed(label: str, rows: list[Json]) -> list[str]:
    lines = [
        f"  {label:<13} {pitch_name(row['pitch'])} at {row['start_s']:.2f} s: {row['reason']}"
        for row in rows[:_LISTED_NOTES]
    ]
    if len(rows) > _LISTED_NOTES:
        lines.append(f"  {label:<13} {len(rows) - _LISTED_NOTES} more; --report lists every one")
    return lines


def _given_up(rows: list[Json]) -> list[str]:
    lines = _listed("dropped", [row for row in rows if row["status"] == "dropped"])
    for departs, label in _DEPARTURES.items():
        lines += _listed(label, [row for row in rows if row.get("departs") == departs])
    shortened = Counter(row["reason"] for row in rows if row["status"] == "shortened")
    return lines + [f"  shortened     {count}: {reason}" for reason, count in shortened.most_common(3)]
