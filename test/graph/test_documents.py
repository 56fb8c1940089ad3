"""A model gives a document its wire format, its checks and its schema."""

import json
from typing import Literal

import pytest

from robolab_ros.errors import InputError
from robolab_ros.graph.documents import Document
from robolab_ros.records import ABSENT, Record


class Point(Record):
    position_m: tuple[float, float, float]


class Sighting(Record):
    side: Literal["left", "right"] | None
    point: Point | None
    note: str | None = ABSENT


SIGHTING = Document("sighting", Sighting)
WIRE = '{"version":1,"side":null,"point":{"position_m":[0.5,1.0,2.0]}}'


def test_a_null_stays_null_and_an_absent_field_stays_absent():
    sighting = Sighting(side=None, point=Point(position_m=(0.5, 1, 2)))
    assert SIGHTING.encode(sighting) == WIRE
    assert SIGHTING.read(WIRE) == sighting


def test_a_field_of_a_later_release_is_passed_over():
    later = WIRE.replace('"side"', '"colour":"red","side"')
    assert SIGHTING.read(later) == SIGHTING.read(WIRE)
    assert SIGHTING.decode(later)["colour"] == "red"


def test_the_schema_is_one_that_foxglove_reads():
    assert SIGHTING.schema["properties"]["side"] == {
        "type": ["string", "null"],
        "enum": ["left", "right", None],
    }
    assert not any(word in json.dumps(SIGHTING.schema) for word in ("$ref", "anyOf", "prefixItems"))
    assert SIGHTING.schema["required"] == ["version", "side", "point"]


@pytest.mark.parametrize("read", [SIGHTING.read, SIGHTING.decode])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("null", '"up"', "sighting.side"),
        ("0.5,", "", "sighting.point.position_m"),
        ("0.5", "NaN", "not a finite number"),
        ('"version":1', '"version":2', 'needs "version": 1'),
    ],
)
def test_a_fault_is_named(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(WIRE.replace(old, new))
