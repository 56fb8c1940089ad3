"""Documents, parameters and the demo table, with no graph running."""

import subprocess
import sys
from typing import Literal

import numpy as np
import pytest

from robolab_ros.errors import InputError
from robolab_ros.graph.demos import demo_names, load_demo
from robolab_ros.graph.documents import Document, Record
from robolab_ros.graph.network import discovery_variables
from robolab_ros.graph.reference import reference_text
from robolab_ros.graph.specs import Parameter


class Place(Record):
    at: tuple[float, float]
    side: Literal["left"] | None = None


POSE = Document("pose", Place, max_bytes=5000)


def test_a_document_carries_its_version_and_takes_numpy():
    text = POSE.encode({"at": np.array([1.5, 2]), "side": None, "later": np.int64(3)})
    assert POSE.decode(text) == {"version": 1, "at": [1.5, 2.0], "side": None, "later": 3}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{", "must be JSON"),
        ("[" * 4000, "must be JSON"),
        ("[]", "must be a JSON object"),
        ('{"at": [1, 2]}', 'needs "version": 1, and this has none'),
        ('{"version": 2, "at": [1, 2]}', "this has 2"),
        ('{"version": 1}', "pose.at: Field required"),
        ('{"version": 1, "at": [1, "two"]}', "pose.at.1: Input should be a valid number"),
        ('{"version": 1, "at": [1, NaN]}', "not a finite number"),
        ('{"version": 1, "at": [1, 1e999]}', "not a finite number"),
        ('{"version": 1, "at": [1, 1%s]}' % ("0" * 400), "not a finite number"),
        (" " * 5001, "at most 5000 bytes"),
    ],
    ids=range(11),
)
def test_a_bad_document_is_refused_with_the_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        POSE.decode(text)


@pytest.mark.parametrize(
    ("default", "text", "value"), [(1.0, "2", 2.0), (1, "2.0", 2), (False, "True", True), ("", "007", "007")]
)
def test_an_option_takes_the_type_of_its_default(default, text, value):
    assert repr(Parameter("x", default, "").parse(text)) == repr(value)


@pytest.mark.parametrize(
    ("parameter", "text", "reason"),
    [
        (Parameter("x", 1, ""), "1.5", "x must be a whole number"),
        (Parameter("x", 1, ""), "1e30", "x must be a whole number"),
        (Parameter("x", 1.0, ""), "inf", "x must be a finite number"),
        (Parameter("x", 1.0, "", range=(0, 2)), "3", "x must be from 0 to 2"),
        (Parameter("x", 0, "", choices=(25, 88)), "61", "x must be one of 25, 88"),
        (Parameter("x", True, ""), "2", "x must be true or false"),
    ],
)
def test_a_bad_option_is_refused_with_the_reason(parameter, text, reason):
    with pytest.raises(InputError, match=reason):
        parameter.parse(text)


@pytest.mark.parametrize("name", demo_names())
def test_a_row_is_consistent(name):
    demo = load_demo(name)
    for listed in (demo.all_nodes, demo.all_options, demo.all_topics, demo.all_services):
        assert len({each.name for each in listed}) == len(listed)
        assert all(each.description for each in listed)
    parameters = [parameter for node in demo.all_nodes for parameter in node.parameters]
    assert set(demo.writable) <= {*demo.all_topics, *demo.all_services, *parameters}
    assert set(demo.inputs) <= set(demo.all_topics)
    for parameter in (*parameters, *demo.all_options):
        assert parameter.check(parameter.default) == parameter.default


def test_the_table_loads_without_ros_or_heavy_libraries():
    program = (
        "import sys; from robolab_ros.graph.demos import *; [load_demo(name) for name in demo_names()];"
        "print(*{'rclpy', 'pybullet', 'mediapipe', 'faster_whisper', 'anthropic'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout == b"\n"


def test_the_reference_is_current(repository):
    is_current = (repository / "docs/reference.md").read_text(encoding="utf-8") == reference_text()
    assert is_current, "docs/reference.md is out of date: run `make reference`"


@pytest.mark.parametrize(
    ("environment", "subnet", "reach"),
    [
        ({}, False, "SYSTEM_DEFAULT"),
        ({}, True, "SUBNET"),
        ({"ROS_DISTRO": "jazzy", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}, False, "SYSTEM_DEFAULT"),
        ({"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}, False, "LOCALHOST"),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}, False, None),
        ({"ROS_STATIC_PEERS": "lab-pc"}, False, None),
    ],
)
def test_discovery_stays_on_loopback_unless_the_user_chose(environment, subnet, reach):
    assert discovery_variables(environment, subnet).get("ROS_AUTOMATIC_DISCOVERY_RANGE") == reach
