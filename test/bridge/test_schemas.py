import sys

import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from robolab_ros.bridge.schemas import viewer_schema
from robolab_ros.errors import MissingDependencyError
from robolab_ros.graph.definitions import message_definition, service_definitions
from robolab_ros.records import Record, flat_schema


def test_a_definition_holds_every_nested_type_as_rosbags_knows_it():
    kind = "diagnostic_msgs/msg/DiagnosticArray"
    parsed, known = (
        get_types_from_msg(message_definition(kind), kind),
        get_typestore(Stores.ROS2_JAZZY).fielddefs,
    )
    assert len(parsed) == 5
    assert parsed == {name: known[name] for name in parsed}
    assert service_definitions("std_srvs/srv/SetBool") == ("bool data\n", "bool success\nstring message\n")


@pytest.mark.parametrize(
    "name", ["", "none/msg/A", "std_msgs/msg/None", "std_msgs/msg/../msg/Bool", "this/msg/A"]
)
def test_a_type_that_is_not_installed_is_refused_without_importing_anything(name):
    with pytest.raises(MissingDependencyError):
        message_definition(name)
    assert "this" not in sys.modules


def test_what_viewers_cannot_parse_is_taken_out_of_a_json_schema():
    class Inner(Record):
        b: float | None

    class Outer(Record):
        a: list[Inner | None]
        c: list[list[str]]
        d: object

    inner = {"type": "object", "title": "Inner", "properties": {"b": {"type": "number"}}}
    assert viewer_schema(flat_schema(Outer))["properties"] == {"a": {"type": "array", "items": inner}}
