"""YAML, XML and DAE as people write them, and files that nest or expand without end."""

import pytest

from robolab_ros.errors import InputError
from robolab_ros.markup import check_xml, read_xml, read_yaml
from robolab_ros.models import mesh_store
from robolab_ros.models.world_file import load_world

BALL = "shape: sphere, radius_m: 0.02"


def world(folder, text):
    (path := folder / "world.yaml").write_text(f"version: 1\n{text}\n")
    return load_world(path)


@pytest.mark.parametrize(
    "text",
    [
        "objects:\n  a: &ball {BALL, color: red, position_m: [0, 0]}\n  b: {<<: *ball, position_m: [0, 1]}",
        "x-ball: &ball {BALL, color: red}\nobjects:\n  b:\n    position_m: [0, 1]\n    <<: *ball",
        "kinds: {a: &a {BALL, color: red}, b: &b {color: blue}}\nobjects: {b: {<<: [*a, *b], position_m: [0, 1]}}",  # noqa: E501
        "a: &a {BALL}\nb: &b {<<: *a, color: red}\nidle: &c 1\nobjects: {b: {<<: *b, position_m: [0, 1]}}",
        "a: &y 5\nb: &y 1\nobjects: {b: {BALL, color: red, position_m: [0, *y]}}",
    ],
)
def test_anchors_read_as_if_written_out(tmp_path, text):
    plain = world(tmp_path, f"objects: {{b: {{{BALL}, color: red, position_m: [0, 1]}}}}")
    assert world(tmp_path, text.replace("BALL", BALL)).objects["b"] == plain.objects["b"]


def test_a_misspelt_heading_is_not_taken_for_a_template(tmp_path):
    with pytest.raises(InputError, match="did you mean 'objects'"):
        world(tmp_path, f"objcts:\n  a: &a {{{BALL}, position_m: [0, 0]}}\n  b: *a")


@pytest.mark.parametrize(
    "keys",
    [
        "position_m: [-0.15, 0,1]",
        "position_m: [-0,15, 0,1]",
        "position_m: [0,1,0,2]",
        "position_m: [0,1; 0,2]",
        "position_m: [0,1 0,2]",
        "position_m: [-0,1,0]",
        "position_m: [0,05,0]",
        "position_m: [[0,1, 0,2], 0]",
        "position_m: [0, 0], rpy_deg: [0, 0, 22,5]",
        "position_m: [0, 0], color: [0,5, 1, 1]",
        "position_m: [0, 0], mass_kg: 1,5",
        "mass_kg: 1,5, friction: 0,5, position_m: [0, 0]",
        "position_m: [0, 0], mass_kg: '1,5'",
    ],
)
def test_a_decimal_comma_is_named(tmp_path, keys):
    with pytest.raises(InputError, match=r"line 3: .* decimal comma"):
        world(tmp_path, f"objects:\n  it: {{{BALL}, {keys}}}")


def test_commas_with_no_spaces_still_part_numbers(tmp_path):
    keys = "position_m: [0,0,1], rpy_deg: [0, 0,90], color: [1,0.5, 0,0.5]"
    it = world(tmp_path, f"objects:\n  it: {{{BALL}, {keys}}}").objects["it"]
    assert (it.position_m, it.rpy_deg, it.color) == ((0, 0, 1), (0, 0, 90), (1, 0.5, 0, 0.5))


def test_a_camera_whose_height_is_from_the_table_is_refused(tmp_path):
    with pytest.raises(InputError, match="z is measured from the floor"):
        world(tmp_path, "cameras: {top: {position_m: [0, 0, 0.5], look_at_m: [0, 0, 0]}}")


def doubling(line, first, count=40):
    return "\n".join([first, *(line.format(n=n + 1, last=n) for n in range(count))])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (doubling("a{n}: &a{n} [*a{last}, *a{last}]", "a0: &a0 x"), "limit of 100,000 values"),
        (doubling("a{n}: &a{n} {{<<: [*a{last}, *a{last}]}}", "a0: &a0 {x: 1}"), "limit of 100,000 values"),
        (doubling("a{n}: &a{n} [*a{last}]", "a0: &a0 x", 200), "more than 100 deep"),
        ("a: " + "[" * 5000, "more than 100 deep"),
        ("a: &a [*a]", "inside itself"),
        ("a: {<<: 3}", "takes an anchor"),
    ],
    ids=["aliases", "merges", "deep by aliases", "deep", "circle", "merge of a number"],
)
def test_yaml_past_a_limit_is_refused(text, reason):
    with pytest.raises(InputError, match=f"mine, line .*{reason}"):
        read_yaml(text, "mine")


@pytest.mark.parametrize("read", [read_xml, check_xml])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("<a>" * 5000, "more than 100 deep"),
        ('<!DOCTYPE a [<!ENTITY x "x"><!ENTITY y "&x;&x;">]><a>&y;</a>', "entities"),
        (f'<!DOCTYPE a [<!ENTITY x "{"x" * 2000}">]><a>{"&x;" * 2000}</a>', "entities"),
        ("<a><b></a>", "not valid XML"),
    ],
    ids=["deep", "nested entities", "repeated entity", "damaged"],
)
def test_xml_past_a_limit_is_refused(read, text, reason):
    with pytest.raises(InputError, match=f"mine .*{reason}"):
        read(text, "mine")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_xml_reads_the_same_however_it_was_saved(encoding):
    text = (
        '\n<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE a [<!ENTITY r "2">]><a r="&r;"><x:b>é</x:b></a>'
    )
    root = read_xml(text.encode(encoding), "mine")
    assert (root.get("r"), root[0].tag, root[0].text) == ("2", "x:b", "é")


@pytest.mark.parametrize("first", ["", '<instance_node url="#n0"/>'], ids=["doubling", "circle"])
def test_a_dae_that_repeats_its_parts_without_end_is_refused(tmp_path, first):
    line = '<node id="n{n}"><instance_node url="#n{last}"/><instance_node url="#n{last}"/></node>'
    nodes = doubling(line, f'<node id="n0">{first}</node>', 1 if first else 30)
    (path := tmp_path / "parts.dae").write_text(f"<COLLADA><library_nodes>{nodes}</library_nodes></COLLADA>")
    with pytest.raises(InputError, match="expands past the limit"):
        mesh_store.share_file(path)
