"""Clients' JSON and CDR, turned into ROS messages.

Every value is checked here, because the generated classes hand a wrong one straight to C, and the
middleware allocates whatever length a payload claims.
"""

import base64
import re
import struct
from functools import cache
from typing import Any, NamedTuple

from robolab_ros.errors import RefusedError
from robolab_ros.graph.cdr import CdrReader
from robolab_ros.graph.ros_types import interface_class

_FORMATS = {
    "boolean": "?",
    "octet": "B",
    "uint8": "B",
    "int8": "b",
    "uint16": "H",
    "int16": "h",
    "uint32": "I",
    "int32": "i",
    "uint64": "Q",
    "int64": "q",
    "float": "f",
    "double": "d",
}
_KIND = re.compile(r"(sequence<)?([\w/]+)(?:<\d+>)?(?:, \d+)?>?(?:\[(\d+)\])?")


class _Field(NamedTuple):
    base: str
    is_list: bool
    length: int | None


def from_fields(message_class: Any, fields: object, path: str = "") -> Any:
    """A message from its fields as JSON gives them. Those left out keep their defaults."""
    known = _fields(message_class)
    if not isinstance(fields, dict):
        raise RefusedError(f"{path or 'the message'} must be an object with fields {', '.join(known)}")
    message = message_class()
    for given, value in fields.items():
        # Foxglove's Publish panel spells a time's second field the ROS 1 way.
        name = "nanosec" if given == "nsec" else given
        if name not in known:
            raise RefusedError(f"unknown field {given[:40]!r}; the fields are {', '.join(known) or 'none'}")
        field, where = known[name], f"{path}.{name}".lstrip(".")
        setattr(
            message, name, _list(field, value, where) if field.is_list else _one(field.base, value, where)
        )
    return message


def cdr_fields(message_class: Any, payload: bytes) -> dict[str, object]:
    """What `from_fields` takes."""
    if payload[:2] not in (b"\0\0", b"\0\1"):
        raise RefusedError("the message does not start with a CDR header")
    try:
        return _read_message(CdrReader(payload), message_class)
    except (struct.error, UnicodeDecodeError):
        raise RefusedError(f"the bytes are not a whole {message_class.__name__} in CDR") from None


@cache
def _fields(message_class: Any) -> dict[str, _Field]:
    fields = {}
    for name, kind in message_class.get_fields_and_field_types().items():
        match = _KIND.match(kind)
        assert match, kind
        fields[name] = _Field(match[2], bool(match[1] or match[3]), int(match[3]) if match[3] else None)
    return fields


def _nested_class(base: str) -> Any:
    return interface_class(base.replace("/", "/msg/"))


def _list(field: _Field, values: object, where: str) -> Any:
    if field.base == "uint8" and isinstance(values, str):
        try:
            values = base64.b64decode(values, validate=True)
        except ValueError:
            raise RefusedError(f"{where} must be base64 or a list of bytes") from None
    if not isinstance(values, list | bytes) or field.length not in (None, len(values)):
        raise RefusedError(f"{where} must be a list" + (f" of {field.length}" if field.length else ""))
    if isinstance(values, bytes) and field.length is None:
        return values
    return [_one(field.base, value, where) for value in values]


def _one(base: str, value: Any, where: str) -> Any:
    if "/" in base:
        return from_fields(_nested_class(base), value, where)
    if base not in _FORMATS:
        return checked_text(value, where)
    code = _FORMATS[base]
    if type(value) in ((bool,) if code == "?" else (int, float)):
        try:
            number = int(value) if code not in "?fd" and value == int(value) else value
            packed = struct.pack(f"<{code}", number)
        except (struct.error, OverflowError, ValueError):
            pass
        else:
            return packed if base == "octet" else struct.unpack(f"<{code}", packed)[0]
    raise RefusedError(f"{where} must be a value that fits {base}")


def checked_text(value: object, where: str) -> str:
    """Text that a ROS string can hold."""
    if not isinstance(value, str) or re.search("[\0\ud800-\udfff]", value):
        raise RefusedError(f"{where} must be Unicode text without a NUL")
    return value


def _read_message(reader: CdrReader, message_class: Any) -> dict[str, object]:
    return {name: _read_field(reader, field) for name, field in _fields(message_class).items()}


def _read_field(reader: CdrReader, field: _Field) -> object:
    if field.is_list and field.base == "uint8" and not field.length:
        return reader.block()
    if field.is_list:
        item = _Field(field.base, False, None)
        return [_read_field(reader, item) for _ in range(field.length or reader.count())]
    if "/" in field.base:
        return _read_message(reader, _nested_class(field.base))
    return reader.numbers(_FORMATS[field.base])[0] if field.base in _FORMATS else reader.text()
