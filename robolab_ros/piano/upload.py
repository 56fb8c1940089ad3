"""A MIDI file sent to the running piano as a document."""

import base64

from robolab_ros.errors import InputError
from robolab_ros.piano.documents import Json
from robolab_ros.piano.midi_file import score_from_bytes
from robolab_ros.piano.score import Score

_MAX_NAME_LENGTH = 200


def score_of_upload(upload: Json) -> Score:
    """The name is a label and no more: nothing is read from disk or written to it. Raises InputError."""
    try:
        content = base64.b64decode("".join(upload["data"].split()), validate=True)
    except ValueError as error:
        raise InputError(f'the upload\'s "data" is not base64: {error}') from error
    tracks, channels = ({int(number) for number in upload.get(name, ())} for name in ("tracks", "channels"))
    name = upload.get("name", "upload")[:_MAX_NAME_LENGTH]
    return score_from_bytes(content, name, tracks=tracks, channels=channels)
