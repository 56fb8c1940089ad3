"""What kind of file a score is, by its content: names are often wrong, and an upload's is only a label."""

import codecs
import re

MAX_SHEET_BYTES = 20_000_000
"""Of MusicXML, unpacked. It takes some fifty times as many bytes for a note as MIDI does."""

_EXPORT = "export it as MusicXML or MIDI"
_OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"RIFF": "a RIFF file with no MIDI inside (a WAV recording, perhaps)",
    rb"ID3": "an MP3 recording",
    rb"OggS": "an Ogg recording",
    rb"fLaC": "a FLAC recording",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"\x1f\x8b": "compressed with gzip: unpack it first",
    rb"(?i)\s*(<!doctype html|<html)": "a web page (a failed download, perhaps)",
    rb"\x0fSIBELIUS": f"Sibelius's own format: {_EXPORT}",
    rb"ENIGMA ": f"Finale's own format: {_EXPORT}",
    rb"(?s).FICHIER GUITAR|BCF[SZ]": f"a Guitar Pro file: {_EXPORT}",
    rb"(?ms)%abc|.*^X: *\d.*^K:": f"ABC notation: {_EXPORT}",
    rb"(?s).*\\(version|relative|score)\b": f"LilyPond: {_EXPORT}",
    rb"(?ms)!!!|.*^\*\*kern": f"Humdrum: {_EXPORT}",
}
_LOOKED_AT_BYTES = 4096
_XML = re.compile(rb"\s*<[?!A-Za-z]")


def is_sheet(data: bytes) -> bool:
    """True for XML and for zip archives, which are MusicXML if they are a score at all."""
    start = data[:_LOOKED_AT_BYTES].removeprefix(codecs.BOM_UTF8)
    wide = start.startswith((codecs.BOM_UTF16_LE + b"<", codecs.BOM_UTF16_BE + b"\0<", b"<\0?", b"\0<\0?"))
    web_page = re.search(rb"(?i)<!doctype html|<html", start)
    return start.startswith(b"PK") or wide or bool(_XML.match(start) and not web_page)


def other_format(data: bytes) -> str | None:
    """What a file is, if it is something that users take for a score."""
    start = data[:_LOOKED_AT_BYTES].removeprefix(codecs.BOM_UTF8)
    return next((what for pattern, what in _OTHER_FORMATS.items() if re.match(pattern, start)), None)
