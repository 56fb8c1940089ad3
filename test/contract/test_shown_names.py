"""A program that follows a release's user docs keeps working. `shown.yaml` lists what those docs showed."""

import argparse
import importlib
import inspect
import operator
import re
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

from robolab_ros.cli.main import load_command
from robolab_ros.graph.demos import demo_names, load_demo

SHOWN = {
    path.parent.name: yaml.safe_load(path.read_text("utf-8"))
    for path in sorted(Path(__file__).parent.glob("releases/*/shown.yaml"))
}


@pytest.fixture(params=SHOWN)
def shown(request):
    return SHOWN[request.param]


def lost_from(module, entry):
    """An entry is a name, then the arguments that it takes, in brackets, and then its members."""
    name, arguments, members = re.fullmatch(r"([\w.]+)(?:\((.*)\))?(.*)", entry).groups("")
    try:
        found = operator.attrgetter(name)(module)
    except AttributeError:
        return [name]
    lost = [f"{name}.{each}" for each in members.split() if not hasattr(found, each)]
    taken = inspect.signature(found).parameters if arguments else {}
    return lost + [f"{name}({each})" for each in re.findall(r"\w+", arguments) if each not in taken]


def lost_words(shown, offered):
    return [
        f"{key}: {word}" for key, words in shown.items() for word in words.split() if word not in offered[key]
    ]


def test_each_python_name_is_there_with_its_arguments_and_members(shown):
    lost = [
        f"{module}.{name}"
        for module, entries in shown["python"].items()
        for imported in [importlib.import_module(module)]
        for entry in entries
        for name in lost_from(imported, entry)
    ]
    assert lost == []


def test_a_lost_name_argument_or_member_would_be_noticed():
    assert lost_from(argparse, "Parser") == ["Parser"]
    assert lost_from(argparse, "ArgumentParser(prog, colour) error fly") == [
        "ArgumentParser.fly",
        "ArgumentParser(colour)",
    ]


def test_each_command_takes_its_flags(shown):
    offered = {}
    for name in shown["flags"]:
        load_command(name).add_arguments(parser := argparse.ArgumentParser())
        offered[name] = re.findall(r"--[\w-]+", parser.format_usage())
    assert lost_words(shown["flags"], offered) == []


@pytest.mark.parametrize("kind", ["topics", "services", "parameters", "documents"])
def test_the_graph_has_its_names(shown, kind):
    offered = defaultdict(set)
    for demo in map(load_demo, demo_names()):
        for each in {"topics": demo.all_topics, "services": demo.all_services}.get(kind, ()):
            offered[each.type].add(each.name)
        for node in demo.all_nodes if kind == "parameters" else ():
            offered[node.name].update(each.name for each in node.parameters)
        for topic in demo.all_topics if kind == "documents" else ():
            offered[topic.name].update(topic.document.schema["properties"] if topic.document else ())
    assert lost_words(shown[kind], offered) == []
