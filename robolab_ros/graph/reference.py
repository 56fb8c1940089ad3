"""Writes the reference of topics, services, parameters and options from the demo table."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from robolab_ros.graph.demo import RVIZ, Demo
from robolab_ros.graph.demos import demo_names, load_demo
from robolab_ros.graph.documents import Schema
from robolab_ros.graph.specs import Parameter, Topic
from robolab_ros.records import flat_schema

_T = TypeVar("_T")

_INTRODUCTION = """\
# Reference

`make reference` generates this page from the demo table, and a test holds the table against each live graph.

- Names without a leading slash are relative, so a namespace moves them. Units are SI, with z up.
- An **option** `some_name` is `--some-name VALUE` for `robolab DEMO`, and `some_name:=VALUE` for
  `ros2 launch`. `robolab DEMO` also takes `--no-browser`, `--domain` and `--subnet`.
- **Page** says whether a client of the bridge may publish, call or set it. Any ROS node may.
- A **latched** topic gives its last message to a late subscriber that asks for transient-local durability.
- A **document** is JSON in a `std_msgs/String`. Its fields are listed under [Documents](#documents).
- A **fixed** parameter is set when its node starts, and never after.
"""


def reference_text() -> str:
    demos = [load_demo(name) for name in demo_names()]
    sections = [_INTRODUCTION, *_section("Shared by the demos", demos, demos)]
    for demo in demos:
        sections += _section(demo.name, [demo], demos)
    documents = {topic.name: topic.document for demo in demos for topic in demo.all_topics if topic.document}
    rows = [
        (f"`{name}`", str(document.version), _fields(flat_schema(document.model)))
        for name, document in sorted(documents.items())
    ]
    legend = "Each also has `version`. A field marked ? may be absent or null, and [] marks a list.\n"
    return "\n".join([*sections, "## Documents\n", legend, *_table(("topic", "version", "fields"), rows)])


def _section(title: str, own: Sequence[Demo], every: Sequence[Demo]) -> list[str]:
    """What several demos have goes in the shared section, and the rest under its one demo."""

    def rows(listed: Callable[[Demo], Iterable[_T]], cells: Callable[[_T], Sequence[str]]) -> list[list[str]]:
        found = []
        for item in dict.fromkeys(item for demo in own for item in listed(demo)):
            users = [demo.name for demo in every if item in listed(demo)]
            if (len(users) > 1) == (len(own) > 1):
                found.append([*cells(item), *([_demos(users, every)] if len(own) > 1 else [])])
        return found

    def page(item: object) -> str:
        allowed = [demo.name for demo in own if item in demo.writable]
        return _demos(allowed, own) if len(own) > 1 else "yes" * bool(allowed)

    def parameters(demo: Demo) -> list[tuple[str, Parameter]]:
        return [(node.name, each) for node in demo.all_nodes for each in node.parameters]

    def is_option(parameter: Parameter) -> bool:
        return any(parameter in demo.all_options for demo in own)

    tables = {
        ("node", "does"): rows(
            lambda demo: [(node.name, node.description, node.when) for node in demo.all_nodes],
            lambda node: (f"`{node[0]}`", node[1] + (f" Only with `{node[2]}`." if node[2] else "")),
        ),
        ("option", "default", "meaning"): rows(lambda demo: (*demo.all_options, RVIZ), _parameter),
        ("topic", "type", "meaning", "page"): rows(
            lambda demo: demo.all_topics,
            lambda topic: (f"`{topic.name}`", _type(topic), topic.description, page(topic)),
        ),
        ("service", "type", "does", "page"): rows(
            lambda demo: demo.all_services,
            lambda each: (f"`{each.name}`", each.type.replace("/srv/", "/"), each.description, page(each)),
        ),
        ("node", "parameter", "default", "meaning", "fixed", "page"): rows(
            parameters,
            lambda pair: (
                f"`{pair[0]}`",
                *_parameter(pair[1], "See the option." if is_option(pair[1]) else ""),
                "yes" * pair[1].read_only,
                page(pair[1]),
            ),
        ),
    }
    shared = ("demos",) if len(own) > 1 else ()
    return [
        f"## {title}\n",
        *(text for heads, body in tables.items() for text in _table(heads + shared, body)),
    ]


def _demos(names: Sequence[str], every: Sequence[Demo]) -> str:
    return "all" if len(names) == len(every) else ", ".join(names)


def _parameter(parameter: Parameter, meaning: str = "") -> tuple[str, str, str]:
    default = (
        str(parameter.default).lower() if isinstance(parameter.default, bool) else str(parameter.default)
    )
    limits = f" {parameter.constraint[0].upper()}{parameter.constraint[1:]}." if parameter.constraint else ""
    return f"`{parameter.name}`", default and f"`{default}`", meaning or parameter.description + limits


def _type(topic: Topic) -> str:
    return (
        "document" if topic.document else topic.type.replace("/msg/", "/")
    ) + ", latched" * topic.qos.latched


def _fields(schema: Schema) -> str:
    fields = []
    for name, field in schema.get("properties", {}).items():
        optional = name not in schema.get("required", ()) or "null" in field.get("type", "")
        inner = _fields(field.get("items", field))
        fields.append(f"`{name}`{'?' * optional}{'[]' * ('items' in field)}{inner and f' ({inner})'}")
    return ", ".join(fields)


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    lines = [heads, ["---"] * len(heads), *rows]
    text = "".join(f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in line)} |\n" for line in lines)
    return [text] if rows else []


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference_text(), encoding="utf-8")
