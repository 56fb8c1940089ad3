"""What a user sends to the running piano: a file, pins, or a choice of tracks."""

import base64
from collections.abc import Sequence
from dataclasses import replace

from robolab_ros.errors import InputError, RefusedError
from robolab_ros.piano.messages import PianoEdit, PianoUpload, Pin
from robolab_ros.piano.midi_file import score_from_bytes
from robolab_ros.piano.playing.preparation import PreparedPiece
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.transforms import KEYBOARDS, folded


def content_of(upload: PianoUpload) -> bytes:
    try:
        return base64.b64decode("".join(upload.data.split()), validate=True)
    except ValueError as error:
        raise InputError(f'the upload\'s "data" is not base64: {error}') from error


def with_pins(score: Score, pins: Sequence[Pin], shown: PreparedPiece | None) -> Score:
    """A pin counts the notes of the plan on show, where folding may have merged or reordered them."""
    if not pins:
        return score
    if shown is None or shown.request.score != score:
        raise RefusedError("the piece is not planned yet")
    notes, settings = shown.score.notes, shown.request.settings

    def sounding(pitch: int) -> int:
        pitch += settings.transpose
        return folded(pitch, KEYBOARDS[shown.instrument.keys]) if settings.fold else pitch

    for pin in pins:
        if not 0 <= pin.note < len(notes):
            raise RefusedError(f"there is no note {pin.note}: the plan has {len(notes)}, numbered from 0")
        if pin.finger and not pin.hand:
            raise RefusedError("a pin needs a hand as well as a finger")
        wanted = notes[pin.note]
        for index, note in enumerate(score.notes):
            if note.start_s == wanted.start_s and sounding(note.pitch) == wanted.pitch:
                score = score.with_pin(index, pin.hand, pin.finger)
    return score


def with_tracks(score: Score, edit: PianoEdit) -> Score:
    """Read again from its file. Notes that stay keep their pins. Raises InputError or RefusedError."""
    if not score.source:
        raise RefusedError(f"{score.name} has no tracks")
    read = score_from_bytes(score.source, score.name, tracks=edit.tracks or (), channels=edit.channels or ())
    if not read.notes:
        raise RefusedError("that leaves no notes to play")
    pins = {(note.start_s, note.pitch): note for note in score.notes if note.pinned}
    notes = tuple(
        note.with_pin(pin.hand, pin.finger) if (pin := pins.get((note.start_s, note.pitch))) else note
        for note in read.notes
    )
    return replace(read, notes=notes)
