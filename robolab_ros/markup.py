"""The one YAML reader and the one XML reader. Each refuses a file that nests or expands past a limit."""

import re
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import yaml

from robolab_ros.errors import InputError

MAX_DEPTH = 100
MAX_YAML_VALUES = 100_000
"""With every alias written out."""
MAX_XML_ELEMENTS = 1_000_000
MAX_ENTITY_CHARACTERS = 1_000_000

_MERGE_TAG = "tag:yaml.org,2002:merge"
_CHARACTERS_PER_VALUE = 100


class YamlReader(yaml.SafeLoader):
    """A SafeLoader whose nodes have their `<<: *anchor` lines merged in."""

    def __init__(self, text: str, name: str) -> None:
        super().__init__(text)
        self.name = name
        self.templates: set[str] = set()
        """The top-level keys that are anchors, or hold one that another top-level key uses."""
        self._depth, self._section = 0, ""
        self._sections: dict[str, str] = {}
        self._extents: dict[yaml.Node, tuple[int, int]] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event: Any = self.peek_event()  # type: ignore[no-untyped-call]
        if self._depth == 1:
            self._section = index.value if isinstance(index, yaml.ScalarNode) else ""
        if self._depth > MAX_DEPTH:
            raise error_at(event, f"it is nested more than {MAX_DEPTH} deep")
        self._note_anchor(event)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        assert node
        if not isinstance(event, yaml.AliasEvent):
            self._measure(node)
            if isinstance(node, yaml.MappingNode):
                node.value = _merged(node)
        elif node not in self._extents:
            raise error_at(event, f"*{event.anchor} is used inside itself")
        return node

    def _note_anchor(self, event: Any) -> None:
        if isinstance(event, yaml.AliasEvent):
            self.templates |= {self._sections.get(event.anchor or "", self._section)} - {self._section}
        elif event.anchor:
            # YAML lets an anchor be set again, and PyYAML does not.
            self.anchors.pop(event.anchor, None)
            self._sections[event.anchor] = self._section
            if self._depth == 1:
                self.templates.add(self._section)

    def _measure(self, node: yaml.Node) -> None:
        """How many values it holds and how deep it is, with every alias written out."""
        if isinstance(node, yaml.ScalarNode):
            self._extents[node] = 1 + len(node.value) // _CHARACTERS_PER_VALUE, 0
            return
        is_mapping = isinstance(node, yaml.MappingNode)
        children = [each for pair in node.value for each in pair] if is_mapping else node.value
        values = 1 + sum(self._extents[child][0] for child in children)
        depth = 1 + max((self._extents[child][1] for child in children), default=0)
        if values > MAX_YAML_VALUES:
            raise error_at(node, f"it expands to more than the limit of {MAX_YAML_VALUES:,} values")
        if depth > MAX_DEPTH:
            raise error_at(node, f"it is nested more than {MAX_DEPTH} deep")
        self._extents[node] = values, depth


def read_yaml(data: bytes | str, name: str, loader: type[YamlReader] = YamlReader) -> Any:
    """As `yaml.safe_load`. `name` stands for the file in a message. Raises InputError."""
    try:
        return loader(_tidied_yaml(data), name).get_single_data()
    except (yaml.YAMLError, ValueError) as error:
        raise _invalid_yaml(name, error) from None


def compose_yaml(data: bytes | str, name: str) -> tuple[yaml.Node | None, set[str]]:
    """The nodes, which know their lines, and `YamlReader.templates`. Raises InputError."""
    try:
        reader = YamlReader(_tidied_yaml(data), name)
        return reader.get_single_node(), reader.templates
    except (yaml.YAMLError, ValueError) as error:
        raise _invalid_yaml(name, error) from None


def error_at(node: yaml.Node | yaml.Event, message: str) -> InputError:
    mark = node.start_mark
    return InputError(f"{mark.name}, line {mark.line + 1}: {message}" if mark else message)


def read_xml(data: bytes | str, name: str) -> Element:
    """The root element. `name` stands for the file in a message. Raises InputError.

    A tag keeps its prefix, as in `xacro:macro`, because Gazebo's tags use prefixes that they never declare.
    No other file is opened, whatever the document type names.
    """
    builder = TreeBuilder()
    _scan_xml(data, name, builder)
    return builder.close()


def check_xml(data: bytes | str, name: str) -> None:
    """Hold a file to the limits of `read_xml`, before a library parses it. Raises InputError."""
    _scan_xml(data, name, None)


def decode_text(data: bytes) -> str:
    """Text as an editor saved it: UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # Imported here, because it takes a tenth of a second and few files need it.
        from bs4.dammit import UnicodeDammit

        text = UnicodeDammit(data, user_encodings=["windows-1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _text(data: bytes | str) -> str:
    return (data if isinstance(data, str) else decode_text(data)).replace("\N{NO-BREAK SPACE}", " ")


def _tidied_yaml(data: bytes | str) -> str:
    return _text(data).expandtabs(2)


def _invalid_yaml(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is not valid YAML: {' '.join(str(error).split())}")


def _merged(node: yaml.MappingNode) -> list[tuple[yaml.Node, yaml.Node]]:
    """A mapping's own keys win, and then those of the first anchor that has them."""
    entries = [(key, value) for key, value in node.value if key.tag != _MERGE_TAG]
    for merge, named in (pair for pair in node.value if pair[0].tag == _MERGE_TAG):
        for source in named.value if isinstance(named, yaml.SequenceNode) else [named]:
            if not isinstance(source, yaml.MappingNode):
                raise error_at(merge, "`<<` takes an anchor of `key: value` lines, as in `<<: *block`")
            taken = {_identity(key) for key, _ in entries}
            entries = [pair for pair in source.value if _identity(pair[0]) not in taken] + entries
    return entries


def _identity(key: yaml.Node) -> object:
    return key.value if isinstance(key, yaml.ScalarNode) else key


def _scan_xml(data: bytes | str, name: str, builder: TreeBuilder | None) -> None:
    # The text is decoded now, and XML allows not even a blank line before this declaration.
    text = re.sub(r"<\?xml\s[^>]{0,200}\?>", "", _text(data), count=1)
    depth = elements = expanded = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, elements
        depth, elements = depth + 1, elements + 1
        if depth > MAX_DEPTH:
            raise InputError(f"{name} is nested more than {MAX_DEPTH} deep")
        if elements > MAX_XML_ELEMENTS:
            raise InputError(f"{name} is too large: it has more than {MAX_XML_ELEMENTS:,} XML elements")
        if builder:
            builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        if builder:
            builder.end(tag)

    def declare(_: str, is_parameter: bool, value: str | None, *__: object) -> None:
        nonlocal expanded
        expanded += len(value or "") * references
        if is_parameter or "&" in (value or "") or expanded > MAX_ENTITY_CHARACTERS:
            limit = f"are nested, or could expand past the limit of {MAX_ENTITY_CHARACTERS:,} characters"
            raise InputError(f"{name} has XML entities that {limit}")

    references = text.count("&")
    parser = expat.ParserCreate()
    # A document type's default attributes would be copied into every element.
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, declare
    if builder:
        parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text, True)
    except (expat.ExpatError, UnicodeError) as error:
        raise InputError(f"{name} is not valid XML: {error}") from None
