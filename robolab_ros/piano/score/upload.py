"""A MIDI or MusicXML file sent to the running piano as a document."""

import base64

from robolab_ros.errors import InputError
from robolab_ros.piano.midi_file import score_from_bytes
from robolab_ros.piano.playing.documents import Json
from robolab_ros.piano.playing.messages import PianoUpload
from robolab_ros.piano.score.notes import Score

_MAX_NAME_LENGTH = 200


def score_of_upload(upload: Json) -> Score:
    """`read_upload`, for the document as plain JSON values."""
    return read_upload(PianoUpload.model_validate(upload))


def read_upload(upload: PianoUpload) -> Score:
    """The name is a label and no more: nothing is read from disk or written to it. Raises InputError."""
    name = upload.name[:_MAX_NAME_LENGTH]
    return score_from_bytes(
        content_of(upload), name, tracks=set(upload.tracks), channels=set(upload.channels)
    )


def content_of(upload: PianoUpload) -> bytes:
    try:
        return base64.b64decode("".join(upload.data.split()), validate=True)
    except ValueError as error:
        raise InputError(f'the upload\'s "data" is not base64: {error}') from error
