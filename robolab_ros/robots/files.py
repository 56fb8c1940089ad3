"""From a URDF or xacro file to XML whose meshes have absolute paths, with or without a ROS install."""

import io
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from robolab_ros.errors import InputError, MissingDependencyError, RobolabError
from robolab_ros.markup import check_xml, decode_text, read_xml, read_yaml
from robolab_ros.paths import user_path
from robolab_ros.text import printable

MAX_URDF_BYTES = 8 * 1024**2
INSTALL = 'run `pip install ".[robots]"` in the checkout'

_MESH_PACKAGE = "example-robot-data"
_SOURCE_DEPTH = 4
# What a node or an expression, and a macro's call, count for, so that empty ones are limited too.
_NODE_CHARACTERS, _MACRO_CHARACTERS = 100, 2000


class PackageFinder:
    """Finds packages and meshes for the files in `folder`."""

    def __init__(self, folder: Path, given: Sequence[Path]) -> None:
        self._folder, self._given = folder.absolute(), [path.absolute() for path in given]
        self._found: dict[str, list[Path]] = {}

    def package(self, name: str) -> Path:
        if not (places := self._packages(name)):
            raise self._no_package(name, "")
        return places[0]

    def file(self, address: str, noun: str) -> Path:
        """Raises InputError."""
        scheme, _, rest = address.strip().replace("\\", "/").rpartition("://")
        if scheme not in ("", "file", "package", "model"):
            raise InputError(f"the {noun} {address} is not on this computer, and the lab fetches nothing")
        if found := re.match(r"\$\(find (\S+)\)(/.*)", rest):
            scheme, rest = "package", found[1] + found[2]
        name, places = "", [self._folder, *self._folder.parents[:1], *self._given]
        if scheme in ("package", "model"):
            name, _, rest = rest.lstrip("/").partition("/")
            rest = rest.lstrip("/")
            # A download is often unpacked under another name than its package's.
            places = [*self._packages(name), *self._given, self._folder, *self._folder.parents[:3]]
        spellings = [user_path(rest), Path(unquote(rest))]
        candidates = [place / path for path in spellings for place in places]
        # So is a file sent on its own, with its meshes beside it. The longest tail of the path wins, which
        # keeps visual/a.stl and collision/a.stl apart.
        parts = spellings[0].parts
        nearby = [
            self._folder,
            self._folder / "meshes",
            self._folder / "assets",
            self._folder.parent,
            *self._given,
        ]
        candidates += [place.joinpath(*parts[cut:]) for cut in range(1, len(parts)) for place in nearby]
        for path in candidates:
            with suppress(OSError):
                if path.is_file():
                    return Path(os.path.normpath(path))
        if name and not self._packages(name):
            raise self._no_package(name, f"the {noun} {address} is missing: ")
        raise InputError(f"the {noun} {address} is missing: there is no {candidates[0]}")

    def _no_package(self, name: str, start: str) -> Exception:
        if name == _MESH_PACKAGE:
            return MissingDependencyError(f"the robots' files ({name}) are not installed: {INSTALL}")
        return InputError(
            f"{start}the package {name!r} was not found. Source its workspace, or give its folder with "
            "--package-path"
        )

    def _packages(self, name: str) -> list[Path]:
        if name not in self._found:
            self._found[name] = [path for path in self._candidates(name) if os.path.isdir(path)]  # noqa: PTH112
        return self._found[name]

    def _candidates(self, name: str) -> Iterator[Path]:
        for place in self._given:
            yield from (*_at(place, name), *_under(place, name))
        above = [self._folder, *self._folder.parents]
        yield from (place for place in above if name in (place.name, _package_name(place)))
        yield from (place / "share" / name for place in _listed("AMENT_PREFIX_PATH"))
        for place in _listed("ROS_PACKAGE_PATH"):
            yield from (*_at(place, name), *_under(place, name))
        for place in above[:-1]:
            yield from _at(place, name)
            if place.name == "src":
                yield from _under(place, name)
        yield from (Path(entry, "cmeel.prefix", "share", name) for entry in sys.path)


def _listed(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _at(place: Path, name: str) -> Iterator[Path]:
    if name in (place.name, _package_name(place)):
        yield place
    for inside in ("", "share", "src", "install/share", f"install/{name}/share"):
        yield place / inside / name


def _under(place: Path, name: str) -> Iterator[Path]:
    for depth in range(1, _SOURCE_DEPTH + 1):
        for manifest in sorted(place.glob("*/" * depth + "package.xml")):
            if _package_name(manifest.parent) == name:
                yield manifest.parent


def _package_name(folder: Path) -> str:
    with suppress(OSError):
        if found := re.search(
            r"<name>\s*(\S+?)\s*</name>", decode_text((folder / "package.xml").read_bytes())
        ):
            return found[1]
    return ""


def read_robot(path: Path, finder: PackageFinder, xacro_args: Mapping[str, str]) -> Element:
    """The `robot` element, with macros expanded and every mesh found. Raises InputError."""
    text = _read_text(path)
    root = read_xml(text, str(path))
    if any(element.tag.startswith("xacro:") for element in root.iter()) or (
        "xmlns:xacro" in root.attrib and re.search(r"\$[{(]", text)
    ):
        root = read_xml(_expand(path, finder, xacro_args), str(path))
    if root.tag != "robot":
        kind = {"sdf": "an SDF file", "mujoco": "an MJCF file"}.get(
            root.tag, f"XML that starts with <{root.tag}>"
        )
        raise InputError(f"{path} is {kind}, not a URDF: that starts with <robot>")
    for link in root.findall("link"):
        for mesh in link.iterfind("*/geometry/mesh"):
            try:
                found = str(finder.file(mesh.get("filename", ""), "mesh"))
                if printable(found) != found:
                    raise InputError(f"a URDF cannot name {found}: give its folder a name in plain UTF-8")
                mesh.set("filename", found)
            except InputError as error:
                raise InputError(f"{path}, link {link.get('name')!r}: {error}") from None
    return root


def _read_text(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file: give the URDF or xacro file itself")
        if path.stat().st_size > MAX_URDF_BYTES:
            raise InputError(f"{path} is larger than the {MAX_URDF_BYTES // 1024**2} MiB limit for a URDF")
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    # The text is decoded now, and XML allows not even a blank line before this declaration.
    return re.sub(r"<\?xml\s[^>]*\?>", "", text, count=1).replace("\N{NO-BREAK SPACE}", " ")


def _expand(path: Path, finder: PackageFinder, arguments: Mapping[str, str]) -> str:
    from unittest.mock import patch

    import xacro
    import yaml
    from xacro import substitution_args

    parse, eval_all, eval_text = xacro.parse, xacro.eval_all, xacro.eval_text
    characters = 0

    def spend(count: int) -> None:
        nonlocal characters
        if (characters := characters + count) > MAX_URDF_BYTES:
            raise InputError(f"it expands past the {MAX_URDF_BYTES // 1024**2} MiB limit for a URDF")

    def parse_as_saved(source: object, filename: str = "") -> object:
        if source is None:
            check_xml(source := _read_text(Path(filename)), filename)
        return parse(source, filename)

    def counted_element(node: Any, *scopes: object) -> None:
        spend(sum(len(child.nodeValue or "") + _NODE_CHARACTERS for child in node.childNodes))
        spend(_MACRO_CHARACTERS * (node.tagName == "xacro:macro"))
        eval_all(node, *scopes)

    def counted_text(text: str, symbols: object) -> object:
        value = eval_text(text, symbols)
        spend(len(value if isinstance(value, str | list) else "") + _NODE_CHARACTERS * text.count("$"))
        return value

    # xacro has no hooks. It would ask an installed ROS for packages, read only UTF-8, and expand without end.
    with (
        patch.object(substitution_args, "_eval_find", lambda name: str(finder.package(name))),
        patch.multiple(xacro, parse=parse_as_saved, eval_all=counted_element, eval_text=counted_text),
        patch.object(yaml, "safe_load", lambda file: read_yaml(_read_text(Path(file.name)), file.name)),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        try:
            return str(xacro.process_file(str(path.absolute()), mappings=dict(arguments)).toxml())
        except Exception as error:  # A macro is Python, and may raise anything.
            raise InputError(f"xacro cannot expand {path}: {_cause(error)}") from None


def _cause(error: BaseException) -> str:
    """xacro wraps an error in others, which repeat it."""
    inner: BaseException | None = error
    while inner and not isinstance(inner, RobolabError):
        if isinstance(inner, RecursionError):
            return "a macro or a file includes itself, or they are nested too deep"
        inner = inner.__context__
    text = " ".join(str(inner or error).split()) or type(error).__name__
    if unset := re.search(r"Undefined substitution argument (\S+)", text):
        return f"its argument {unset[1]!r} has no value: give --xacro-arg {unset[1]}=VALUE"
    return re.sub(r"<class '[\w.]+'>: ", "", text)
