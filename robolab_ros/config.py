"""Versioned YAML files, read into a pydantic model or a dataclass.

The field's type decides how a value is read, not YAML's guess: `1`, `1.0` and `1e0` are the same number,
and `no` stays a word where a word is wanted.
"""

import difflib
import itertools
import math
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from robolab_ros.errors import InputError
from robolab_ros.markup import compose_yaml, error_at
from robolab_ros.paths import user_path
from robolab_ros.records import flat_schema

MAX_SETTINGS_BYTES = 256 * 1024

_T = TypeVar("_T")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULL_TAG = "tag:yaml.org,2002:null"
_LAYOUTS: dict[type[yaml.Node], str] = {
    yaml.MappingNode: "hold indented `key: value` lines",
    yaml.SequenceNode: "be a list, such as [a, b]",
    yaml.ScalarNode: "be a single value",
}
_WANTED = {"bool": "true or false", "int": "a whole number", "float": "a number"}
_COMMA_NUMBER = re.compile(r"(?<![\w.+−-])[-−+]?\d+,\d+(?:[eE][-+]?\d+)?(?![\w.])")
_Schema = dict[str, Any]


def load_settings(kind: type[_T], *paths: Path, version: int = 1) -> _T:
    """Read the model `kind` from YAML files, each of which overrides the keys of those before it.

    A Path is relative to its file. An unknown key is a mistake, unless it is only there to hold anchors.
    Raises InputError with the file, the line and the key.
    """
    merged: yaml.Node = yaml.MappingNode("", [])
    schema = flat_schema(kind)
    for path in paths:
        merged = _merge(merged, _read(path, version, schema.get("properties", {})))
    try:
        return TypeAdapter(kind).validate_python(_values(merged, schema, ""))
    except ValidationError as error:
        raise _explain(error, merged) from None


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


def _read(path: Path, version: int, known: Collection[str]) -> yaml.MappingNode:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SETTINGS_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_SETTINGS_BYTES:
        raise InputError(f"{path} is larger than the {MAX_SETTINGS_BYTES // 1024} KiB limit for settings")
    root, templates = compose_yaml(data, str(path))
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} must hold `key: value` lines, starting with `version: {version}`")
    entries = _entries(root)
    for template in templates.difference(known, ["version"]):
        entries.pop(template, None)
    if "version" not in entries:
        raise InputError(f"{path} has no version; add the line `version: {version}`")
    if _values(found := entries.pop("version")[1], {"type": "integer"}, "version") != version:
        raise InputError(f"{path} has version {found.value[:40]}, and this release reads version {version}")
    return yaml.MappingNode(root.tag, list(entries.values()), root.start_mark)


def _entries(node: yaml.MappingNode) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for (key, value), (following, empty) in itertools.pairwise(node.value):
        if not empty.value and (number := _split_number(value, following)):
            raise _comma_error(value, str(key.value), number)
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise error_at(key, "a key must be a single word")
        if key.value in entries:
            raise error_at(key, f"{key.value!r} is set twice")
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


def _values(node: yaml.Node, schema: _Schema, name: str) -> Any:
    """What `node` holds, with each word taken as the type that `schema` wants there."""
    options = schema.get("anyOf") or schema.get("oneOf") or [schema]
    if node.tag == _NULL_TAG and any("null" in option.get("type", "") for option in options):
        return None
    schema = next((option for option in options if _fits(node, option)), options[0])
    if _nodes_of(schema) is not type(node):
        raise error_at(node, f"{name} must {_LAYOUTS[_nodes_of(schema)]}")
    if isinstance(node, yaml.ScalarNode):
        return _scalar(node, schema, name)
    if not isinstance(node, yaml.MappingNode):
        _check_commas(node, schema, name)
        if schema.get("minItems", 0) == schema.get("maxItems") != len(node.value):
            raise error_at(node, f"{name} must have {schema['maxItems']} items, not {len(node.value)}")
        kinds = schema.get("prefixItems") or [schema.get("items", {})] * len(node.value)
        return [_values(item, kind, name) for item, kind in zip(node.value, kinds, strict=False)]
    values, known = {}, schema.get("properties", {})
    for word, (key, item) in _entries(node).items():
        place = f"{name}.{word}".lstrip(".")
        if not isinstance(kind := known.get(word, schema.get("additionalProperties")), dict):
            raise error_at(key, f"unknown key {place!r}; {suggestion(word, known)}")
        values[word] = _values(item, kind, place)
    return values


def _split_number(first: yaml.Node, second: yaml.Node) -> str:
    """The text of two values, such as `0,5`, that could be one number with a decimal comma."""
    if not (isinstance(first, yaml.ScalarNode) and isinstance(second, yaml.ScalarNode)):
        return ""
    found = _COMMA_NUMBER.search(f"{first.value},{second.value}")
    return found[0] if found and _is_tight(first, second) else ""


def _is_tight(first: yaml.Node, second: yaml.Node) -> bool:
    return bool(second.start_mark.index - first.end_mark.index == 1)


def _check_commas(node: yaml.Node, schema: _Schema, name: str) -> None:
    """`[0,0,1]` is three numbers. `[-0.15, 0,1]` could be two or three, and so is refused."""
    pairs, count = list(itertools.pairwise(node.value)), len(node.value)
    is_spaced = not all(_is_tight(*pair) for pair in pairs) or any(" " in item.value for item in node.value)
    in_doubt = count > schema.get("maxItems", count) or (is_spaced and count > schema.get("minItems", 0))
    for number in filter(None, itertools.starmap(_split_number, pairs)):
        if in_doubt or re.search(r"^[-−]0,|,0\d", number):
            raise _comma_error(node, name, number)


def _comma_error(node: yaml.Node, name: str, number: str) -> InputError:
    advice = f"write {number.replace(',', '.')}, and put a space after a comma that parts two numbers"
    return error_at(node, f"{name} has {number!r}, which looks like a decimal comma: {advice}")


def _nodes_of(schema: _Schema) -> type[yaml.Node]:
    kinds = schema.get("type", "")
    return (
        yaml.MappingNode if "object" in kinds else yaml.SequenceNode if "array" in kinds else yaml.ScalarNode
    )


def _fits(node: yaml.Node, option: _Schema) -> bool:
    """Whether `node` means this member of a union, by its layout and its tag, such as `shape: box`."""
    if not isinstance(node, yaml.MappingNode):
        return _nodes_of(option) is type(node)
    words = {word: str(item.value).lower() for word, (_, item) in _entries(node).items()}
    tags = {word: field["const"] for word, field in option.get("properties", {}).items() if "const" in field}
    return _nodes_of(option) is yaml.MappingNode and all(
        words.get(word, tag) == tag for word, tag in tags.items()
    )


def _scalar(node: yaml.ScalarNode, schema: _Schema, name: str) -> Any:
    text: str = node.value
    kinds = schema.get("type", "")
    if schema.get("format") == "path":
        return Path(node.start_mark.name).parent / user_path(text)
    if listed := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        choices = {str(choice).lower(): choice for choice in listed if choice is not None}
        if text.lower() not in choices:
            raise error_at(node, f"{name} cannot be {text!r}; {suggestion(text, choices)}")
        return choices[text.lower()]
    if "number" in kinds or "integer" in kinds:
        if _COMMA_NUMBER.fullmatch(text):
            raise _comma_error(node, name, text)
        with suppress(ValueError):
            if not math.isfinite(number := float(text.replace("−", "-"))):
                raise error_at(node, f"{name} must be a number, not {text!r}")
            low, high = schema.get("minimum", -math.inf), schema.get("maximum", math.inf)
            if not low <= number <= high:
                raise error_at(node, f"{name} must be from {low:g} to {high:g}, not {number:g}")
            return number
    return text


def _explain(error: ValidationError, root: yaml.Node) -> InputError:
    """The first fault, at its line."""
    fault, node, words = error.errors()[0], root, []
    for step in fault["loc"]:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
        elif isinstance(node, yaml.MappingNode) and step in _entries(node):
            node = _entries(node)[str(step)][1]
            words.append(str(step))
    name = ".".join(words)
    if fault["type"] == "missing":
        return error_at(node, f"the key {'.'.join([*words, str(fault['loc'][-1])])!r} is missing")
    if fault["type"] == "value_error":
        return error_at(node, str(fault["ctx"]["error"]))
    found = f", not {node.value!r}" if isinstance(node, yaml.ScalarNode) else ""
    wanted = _WANTED.get(fault["type"].partition("_")[0]) or fault["msg"].removeprefix("Input should be ")
    return error_at(node, f"{name} must be {wanted}{found}")
