"""Versioned YAML settings, read into a dataclass.

The field's type decides how a value is read, not YAML's guess: `1`, `1.0` and `1e0` are the same number,
and `no` stays a word where a word is wanted.
"""

import codecs
import dataclasses
import difflib
import math
import types
import typing
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from robolab_ros.errors import InputError
from robolab_ros.paths import user_path

MAX_SETTINGS_BYTES = 256 * 1024

_T = TypeVar("_T")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULL_TAG = "tag:yaml.org,2002:null"


def bounded(low: float = -math.inf, high: float = math.inf, default: Any = dataclasses.MISSING) -> Any:
    """A dataclass field whose number must lie from `low` to `high`."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


def load_settings(kind: type[_T], *paths: Path, version: int = 1) -> _T:
    """Read the dataclass `kind` from YAML files, each of which overrides the keys of those before it.

    Fields may be bool, int, float, str, Path (relative to its file), Literal, `X | None`, tuples, lists,
    `dict[str, X]` and other dataclasses. Raises InputError with the file, the line and the key.
    """
    merged: yaml.Node = yaml.MappingNode("", [])
    for path in paths:
        merged = _merge(merged, _read(path, version))
    settings: _T = _convert(kind, merged, "")
    return settings


def decode_text(data: bytes) -> str:
    """Text as an editor saved it: UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_boolean(text: str) -> bool:
    """Raises ValueError for anything but true, yes, on and their opposites, in any case."""
    try:
        return _BOOLEANS[text.strip().lower()]
    except KeyError:
        raise ValueError(text) from None


def suggestion(name: str, known: Collection[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else all of them."""
    nearest = difflib.get_close_matches(name.lower(), known, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"


def _read(path: Path, version: int) -> yaml.MappingNode:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SETTINGS_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_SETTINGS_BYTES:
        raise InputError(f"{path} is larger than the {MAX_SETTINGS_BYTES // 1024} KiB limit for settings")
    try:
        loader = yaml.SafeLoader(decode_text(data).replace("\N{NO-BREAK SPACE}", " ").expandtabs(2))
        loader.name = str(path)
        root = loader.get_single_node()
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} must hold `key: value` lines, starting with `version: {version}`")
    entries = _entries(root)
    if "version" not in entries:
        raise InputError(f"{path} has no version; add the line `version: {version}`")
    if (found := _convert(int, entries.pop("version")[1], "version")) != version:
        raise InputError(f"{path} has version {found}, and this release reads version {version}")
    return yaml.MappingNode(root.tag, list(entries.values()), root.start_mark)


def _error(node: yaml.Node, message: str) -> InputError:
    mark = node.start_mark
    return InputError(f"{mark.name}, line {mark.line + 1}: {message}" if mark else message)


def _entries(node: yaml.MappingNode) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _error(key, "a key must be a single word")
        if key.value in entries:
            raise _error(key, f"{key.value!r} is set twice")
        entries[key.value] = key, value
    return entries


def _merge(base: yaml.Node, override: yaml.Node) -> yaml.Node:
    if isinstance(base, yaml.MappingNode) and override.tag == _NULL_TAG and not override.value:
        # A heading whose lines have all been commented out.
        return base
    if not (isinstance(base, yaml.MappingNode) and isinstance(override, yaml.MappingNode)):
        return override
    entries = _entries(base)
    for name, (key, value) in _entries(override).items():
        entries[name] = key, _merge(entries[name][1], value) if name in entries else value
    return yaml.MappingNode(override.tag, list(entries.values()), override.start_mark)


def _convert(kind: Any, node: yaml.Node, name: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if node.tag == _NULL_TAG else _convert(arguments[0], node, name)
    if origin in (tuple, list):
        if not isinstance(node, yaml.SequenceNode):
            raise _error(node, f"{name} must be a list, such as [a, b]")
        kinds = arguments[:1] * len(node.value) if origin is list or ... in arguments else arguments
        if len(kinds) != len(node.value):
            raise _error(node, f"{name} must have {len(kinds)} items, not {len(node.value)}")
        return origin(_convert(each, item, name) for each, item in zip(kinds, node.value, strict=True))
    if origin is dict or dataclasses.is_dataclass(kind):
        if not isinstance(node, yaml.MappingNode):
            raise _error(node, f"{name} must hold indented `key: value` lines")
        if origin is not dict:
            return _record(kind, node, f"{name}." if name else "")
        return {
            key: _convert(arguments[1], item, f"{name}.{key}") for key, (_, item) in _entries(node).items()
        }
    if not isinstance(node, yaml.ScalarNode):
        raise _error(node, f"{name} must be a single value")
    return _scalar(kind, node, name)


def _record(kind: Any, node: yaml.MappingNode, prefix: str) -> Any:
    fields = {field.name: field for field in dataclasses.fields(kind) if field.init}
    hints, values = typing.get_type_hints(kind), {}
    for name, (key, item) in _entries(node).items():
        if name not in fields:
            raise _error(key, f"unknown key {prefix + name!r}; {suggestion(name, fields)}")
        values[name] = value = _convert(hints[name], item, prefix + name)
        low, high = fields[name].metadata.get("range", (-math.inf, math.inf))
        if isinstance(value, int | float) and not low <= value <= high:
            raise _error(item, f"{prefix + name} must be from {low:g} to {high:g}, not {value:g}")
    for name, field in fields.items():
        if name not in values and field.default is field.default_factory is dataclasses.MISSING:
            raise _error(node, f"the key {prefix + name!r} is missing")
    try:
        return kind(**values)
    except (ValueError, InputError) as error:
        raise _error(node, str(error)) from None


def _scalar(kind: Any, node: yaml.ScalarNode, name: str) -> Any:
    text: str = node.value
    if kind is str:
        return text
    if kind is Path:
        return Path(node.start_mark.name).parent / user_path(text)
    if typing.get_origin(kind) is Literal:
        choices = {str(choice).lower(): choice for choice in typing.get_args(kind)}
        if text.lower() not in choices:
            raise _error(node, f"{name} cannot be {text!r}; {suggestion(text, choices)}")
        return choices[text.lower()]
    try:
        if kind is bool:
            return parse_boolean(text)
        number = float(text.replace("−", "-"))
        if math.isfinite(number) and (kind is float or number.is_integer()):
            return kind(number)
    except ValueError:
        pass
    wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
    raise _error(node, f"{name} must be {wanted}, not {text!r}")
