"""Message definitions as Foxglove and rosbag2 store them."""

import os
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from robolab_ros.errors import MissingDependencyError

_SEPARATOR = "=" * 80
_TYPE_NAME = re.compile(r"(?P<package>[a-z]\w{0,99})/(?P<kind>msg|srv)/\w{1,99}")
_FIELD_TYPE = re.compile(r"[\w/]+")


@cache
def message_definition(type_name: str) -> str:
    """The `.msg` text of a message, followed by that of every message inside it."""
    return definition_of(type_name.partition("/")[0], _source(type_name))


def service_definitions(type_name: str) -> tuple[str, str]:
    """The definitions of the request and the response."""
    package = type_name.partition("/")[0]
    request, response = re.split(r"^---+\s*$", _source(type_name), flags=re.MULTILINE)
    return definition_of(package, request), definition_of(package, response)


def _source(type_name: str) -> str:
    # The name may come from a file, so nothing is imported until it is known to be an installed interface.
    match = _TYPE_NAME.fullmatch(type_name)
    if match and (spec := find_spec(match["package"])) and spec.origin:
        listed = [
            Path(prefix) for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if prefix
        ]
        # ROS from PyPI sets no AMENT_PREFIX_PATH: there, `share` lies in a folder above the package.
        for prefix in (*Path(spec.origin).parents, *listed):
            if (path := prefix / "share" / f"{type_name}.{match['kind']}").is_file():
                return path.read_text(encoding="utf-8")
    raise MissingDependencyError(f"the type {type_name} is not installed")


def definition_of(package: str, source: str) -> str:
    """As `message_definition`, for the `.msg` text of a message of that package."""
    needed: list[str] = []
    sections = [_fields(package, source, needed)]
    # The list grows while it is walked.
    for name in needed:
        nested = _fields(name.partition("/")[0], _source(name.replace("/", "/msg/")), needed)
        sections.append(f"{_SEPARATOR}\nMSG: {name}\n{nested}")
    return "".join(sections)


def _fields(package: str, source: str, needed: list[str]) -> str:
    """The text without comments and with full type names. Adds the messages that it uses to `needed`."""
    lines = []
    for raw in source.splitlines():
        line = raw.partition("#")[0].strip()
        if not (match := _FIELD_TYPE.match(line)):
            continue
        name = match[0]
        if "/" in name or name[0].isupper():
            name = name if "/" in name else f"{package}/{name}"
            if name not in needed:
                needed.append(name)
        lines.append(f"{name}{line[match.end() :]}\n")
    return "".join(lines)
