"""Show the tracks and notes of a MIDI or MusicXML file, as the piano reads them."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace

from robolab_ros.cli.piano import add_music_arguments
from robolab_ros.graph.demos.piano import (
    CHANNELS,
    FOLD,
    HANDS,
    KEYS,
    PIECE,
    SCORE_OUT,
    TEMPO,
    TRACKS,
    TRANSPOSE,
)
from robolab_ros.piano.messages import VERSION
from robolab_ros.piano.playing.options import chosen_outputs, chosen_score, chosen_settings
from robolab_ros.piano.playing.preparation import track_rows
from robolab_ros.piano.score.notes import Score, Track
from robolab_ros.piano.score.pieces import bundled_pieces
from robolab_ros.piano.score.transforms import arranged, pitch_name
from robolab_ros.text import printable

_LISTED_NOTES = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_music_arguments(parser, (PIECE, TRACKS, CHANNELS, KEYS, TRANSPOSE, FOLD, HANDS, SCORE_OUT))
    parser.add_argument("--json", action="store_true", help="Print every note as JSON.")
    parser.add_argument("--list", action="store_true", help="List the bundled pieces.")


def run(arguments: argparse.Namespace) -> int:
    if arguments.list:
        pieces = bundled_pieces()
        rows = (
            f"{one['id']:18} {one['keys']} keys {one['duration_s']:5.0f} s  "
            f"{one['title']:32} {one['composer']}"
            for one in pieces
        )
        print(json.dumps({"version": VERSION, "pieces": pieces}) if arguments.json else "\n".join(rows))
        return 0
    options = {TEMPO.name: TEMPO.default} | vars(arguments)
    read, settings = chosen_score(options, may_be_empty=not arguments.score_out), chosen_settings(options)
    score, keys = arranged(read, settings)
    if arguments.score_out:
        from robolab_ros.piano.playing.preparation import PlanRequest, prepare
        from robolab_ros.piano.score.writer import write_fingered

        chosen_outputs(options).check()
        planned = prepare(PlanRequest(read, settings))
        write_fingered(score, [(note.hand, note.finger) for note in planned.fingering], arguments.score_out)
        score = replace(score, warnings=tuple(planned.document.warnings))
    print(_as_json(score, keys) if arguments.json else _as_text(score, keys))
    return 0


def _as_json(score: Score, keys: int) -> str:
    notes = [
        {
            "start": round(note.start_s, 6),
            "duration": round(note.duration_s, 6),
            "pitch": note.pitch,
            "velocity": note.velocity,
        }
        | {name: value for name in ("hand", "finger") if (value := getattr(note, name))}
        for note in score.notes
    ]
    pedal = [{"start": round(down, 6), "duration": round(up - down, 6)} for down, up in score.pedal_spans_s]
    listed = {
        name: [row.model_dump() for row in track_rows(tracks)]
        for name, tracks in (("tracks", score.tracks), ("channels", score.channels))
    }
    return json.dumps(
        {"version": VERSION, "keys": keys, "notes": notes, "pedal": pedal, "warnings": score.warnings}
        | listed
    )


def _table(what: str, tracks: Sequence[Track]) -> list[str]:
    lines = [f"{what:>8}  notes  range       hand   name"] if tracks else []
    for track in tracks:
        compass = "" if track.drums else f"{pitch_name(track.lowest)} to {pitch_name(track.highest)}"
        name = track.label if track.chosen else f"{track.label} (left out)".lstrip()
        lines.append(
            f"{track.number:8}  {track.notes:5}  {compass:10}  {track.hand or '':5}  {name}".rstrip()
        )
    return lines


def _as_text(score: Score, keys: int) -> str:
    notes, lines = score.notes, [f"{printable(score.name)}: {len(score.notes)} notes"]
    if notes:
        pitches = [note.pitch for note in notes]
        lines[0] += (
            f" from {pitch_name(min(pitches))} to {pitch_name(max(pitches))}, "
            f"{len(score.pedal_spans_s)} pedal presses,"
            f" {max(note.end_s for note in notes):.1f} s, on {keys} keys"
        )
    lines += _table("track", score.tracks) + _table("channel", score.channels)
    if notes:
        lines.append(
            "   start  duration  note  velocity"
            + "  written" * any(note.hand or note.finger for note in notes)
        )
    for note in notes[:_LISTED_NOTES]:
        lines.append(
            f"{note.start_s:8.3f}  {note.duration_s:8.3f}  {pitch_name(note.pitch):4}  {note.velocity:8}"
            + f"  {note.hand or '':5} {note.finger or ''}".rstrip()
        )
    if len(notes) > _LISTED_NOTES:
        lines.append(f"and {len(notes) - _LISTED_NOTES} more; --json lists every one")
    return "\n".join(lines + [f"warning: {warning}" for warning in score.warnings])
