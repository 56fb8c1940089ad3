"""A MusicXML file, plain or compressed, as an XML tree and back."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from robolab_ros.errors import InputError
from robolab_ros.markup import check_xml
from robolab_ros.piano.score.formats import MAX_SHEET_BYTES, NOT_A_SCORE

Element = etree._Element

_MAX_TAGS = 2_000_000
_MAX_MEMBERS = 1000
_CONTAINER = "META-INF/container.xml"
_LIMIT = f"the limit is {MAX_SHEET_BYTES // 1_000_000} MB"


def open_sheet(data: bytes) -> Element:
    """The root of the score, with its comments and spacing. Raises InputError."""
    if len(data) > MAX_SHEET_BYTES:
        raise InputError(f"the file is too large: {_LIMIT}")
    if data.startswith(b"PK"):
        members = _unpacked(data)
        data = members[_score_name(members)]
    root = _parsed(data)
    if root.tag not in ("score-partwise", "score-timewise"):
        raise InputError(NOT_A_SCORE)
    return root


def sheet_bytes(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8") + b"\n"


def compressed(sheet: bytes, original: bytes = b"") -> bytes:
    """An .mxl archive. If the original was one, all else that it holds is kept, such as pictures."""
    container = '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'
    members = {"mimetype": b"application/vnd.recordare.musicxml", _CONTAINER: container.encode()}
    members = _unpacked(original) if original.startswith(b"PK") else members | {"score.musicxml": b""}
    members[_score_name(members)] = sheet
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(
                name, content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            )
    return packed.getvalue()


def bars_by_part(root: Element) -> dict[str, list[Element]]:
    """What holds each part's notes, bar by bar, whichever way round the file nests parts and bars."""
    parts: dict[str, list[Element]] = {}
    for place, part in enumerate(root.iterfind("part")):
        name = part.get("id", "")
        parts[f"{name} {place}" if name in parts else name] = part.findall("measure")
    for bar in root.iterfind("measure/part"):
        parts.setdefault(bar.get("id", ""), []).append(bar)
    return parts


def number(text: str | None, default: float = 0.0) -> float:
    """The value of an element or attribute that may be left out or empty."""
    if not text or text.isspace():
        return default
    try:
        if math.isfinite(value := float(text)) and abs(value) < 1e9:
            return value
    except ValueError:
        pass
    raise InputError(f"the file is damaged: it has {text.strip()[:20]!r} where a number belongs")


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    """A new last child. An underscore in an attribute's name stands for a hyphen."""
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    child = etree.SubElement(parent, tag, named)
    child.text = None if text is None else str(text)
    return child


def _parsed(data: bytes) -> Element:
    if data.count(b"<") + data.count(b"=") > _MAX_TAGS:
        raise InputError(f"the file is too large: it has more than {_MAX_TAGS:,} XML tags and attributes")
    check_xml(data, "the file")
    # Sibelius declares UTF-16, which a text editor leaves in place when it saves the file as UTF-8.
    encoding = "utf-8" if b"UTF-16" in data[:60].upper() else None
    # The document type names a web address, and an entity could name any file.
    parser = etree.XMLParser(encoding=encoding, resolve_entities=False, load_dtd=False, no_network=True)
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"the file is not valid XML: {error.msg[:200]}") from None


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise InputError(f"the file is a zip archive that is damaged or locked: {str(error)[:200]}") from None


def _unpacked(data: bytes) -> dict[str, bytes]:
    with _unzipping(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        if len(entries) > _MAX_MEMBERS or sum(entry.file_size for entry in entries) > MAX_SHEET_BYTES:
            raise InputError(f"the archive unpacks too large: {_LIMIT}, in {_MAX_MEMBERS:,} files")
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise InputError("the file is a zip archive that is not packed by deflate, as an .mxl file is")
        members = {}
        for entry in entries:
            with archive.open(entry) as member:
                # Only a read of a given length is bounded, should the archive understate a size.
                members[entry.filename] = member.read(entry.file_size + 1)
        return members


def _score_name(members: dict[str, bytes]) -> str:
    named = _parsed(members[_CONTAINER]).iterfind(".//{*}rootfile") if _CONTAINER in members else ()
    names = [entry.get("full-path", "") for entry in named]
    # A score that was zipped by hand has no container.
    names += [
        name
        for name in members
        if name.lower().endswith((".xml", ".musicxml")) and not name.startswith(("META-INF", "__MACOSX"))
    ]
    if found := [name for name in names if name in members]:
        return found[0]
    raise InputError(NOT_A_SCORE)
