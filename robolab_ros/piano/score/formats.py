"""The files that are read as scores, and their limits. The content decides the format, and never the name."""

import re

MAX_MIDI_BYTES = 4_000_000
MAX_SHEET_BYTES = 20_000_000
"""Of MusicXML, unpacked. It takes some fifty times as many bytes for a note as MIDI does."""
MAX_EVENTS = 500_000
MAX_NOTES = 100_000
MAX_TRACKS = 1024
MAX_DURATION_S = 4 * 3600.0

NOT_A_SCORE = (
    "this is not a MIDI or MusicXML file (.mid, .kar, .rmi, .musicxml, .xml or .mxl); "
    "score editors can export both"
)

_BYTE_ORDER_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"
# In UTF-16, a zero stands between the letters.
_SCORE_TAG = re.compile(rb"<\0?s\0?c\0?o\0?r\0?e\0?-")


def is_sheet(data: bytes) -> bool:
    """True for MusicXML, and for a zip archive, which holds MusicXML if it is a score at all."""
    is_xml = data.lstrip(_BYTE_ORDER_MARKS_AND_SPACE).startswith(b"<")
    return data.startswith(b"PK") or (is_xml and bool(_SCORE_TAG.search(data)))
