"""A MIDI file sent to the running piano as a document."""

import base64
import binascii

from robolab_ros.errors import InputError
from robolab_ros.piano.documents import VERSION, Document
from robolab_ros.piano.midi_file import score_from_bytes
from robolab_ros.piano.score import Score

_MAX_NAME_LENGTH = 200


def score_of_upload(upload: Document) -> Score:
    """The name is a label and no more: nothing is read from disk or written to it. Raises InputError."""
    if upload.get("version") != VERSION:
        raise InputError(f'an upload needs "version": {VERSION}')
    name, data = upload.get("name", "upload"), upload.get("data")
    if not isinstance(name, str) or not isinstance(data, str):
        raise InputError('an upload needs "name" as text and "data" as the file in base64')
    try:
        content = base64.b64decode("".join(data.split()), validate=True)
    except (binascii.Error, ValueError) as error:
        raise InputError(f'the upload\'s "data" is not base64: {error}') from error
    return score_from_bytes(
        content,
        name[:_MAX_NAME_LENGTH],
        tracks=_numbers(upload, "tracks"),
        channels=_numbers(upload, "channels"),
    )


def _numbers(upload: Document, field: str) -> set[int]:
    numbers = upload.get(field) or []
    if not isinstance(numbers, list) or not all(type(number) is int for number in numbers):
        raise InputError(f'the upload\'s "{field}" must be a list of whole numbers')
    return set(numbers)
