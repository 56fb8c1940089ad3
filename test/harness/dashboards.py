"""Holds a demo's Foxglove layout and RViz config against what a viewer of its live graph is offered."""

import json
import re
from xml.etree import ElementTree

import yaml
from rosbags.interfaces import Nodetype
from rosbags.typesys import get_types_from_msg

from harness.viewer import Viewer
from robolab_ros.graph import common
from robolab_ros.paths import config_dir

_PATH_KEYS = ("value", "path", "topicPath", "topic", "topicName", "topicToRender", "imageTopic")
_STEP = re.compile(r"\.(\w+)|\[[^\]]*\]|\{(\w+)[^}]*\}")
_DISPLAYED = {
    "RobotModel": "std_msgs/msg/String",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
    "Pose": "geometry_msgs/msg/PoseStamped",
    "PoseArray": "geometry_msgs/msg/PoseArray",
    "PointStamped": "geometry_msgs/msg/PointStamped",
    "Image": "sensor_msgs/msg/Image",
}


def check_dashboards(graph, demo):
    """`graph` runs the demo with its bridge."""
    check_layout(graph, demo, json.loads((config_dir() / f"{demo.name}.foxglove.json").read_bytes()))
    check_rviz(graph, yaml.safe_load((config_dir() / f"{demo.name}.rviz").read_bytes()))


def check_layout(graph, demo, layout):
    panels = layout["configById"]
    placed = [
        value for key, value in _entries({"layout": layout["layout"]}) if key in ("first", "second", "layout")
    ]
    assert sorted(name for name in placed if isinstance(name, str)) == sorted(panels)
    writable = {"/" + each.name for each in demo.writable}
    with Viewer(graph.port) as viewer:
        channels, services, paths = viewer.channels, viewer.services, []
    for key, value in _entries(panels):
        if key == "topics":
            paths += value
        elif key in _PATH_KEYS and isinstance(value, str) and value.startswith("/"):
            paths.append(value)
        elif key == "followTf":
            assert value in _frames(graph), f"there is no frame {value}"
        elif key == "serviceName":
            assert value in services, f"the bridge offers no service {value}"
        elif key == "topicName":
            raise AssertionError(f"{value!r} is not a full topic name")
        if key == "topicName":
            assert value in writable, f"{value} is not writable"
    assert paths
    for path in paths:
        topic, rest = re.fullmatch(r"([\w/]+)(.*?)(?:\.@\w+)?", path).groups()
        assert topic in channels, f"there is no topic {topic}"
        if topic not in ("/tf", "/bridge/status"):
            _await_topic(graph, topic)
        _follow(_shape(channels[topic]), rest, path)


def check_rviz(graph, config):
    manager = config["Visualization Manager"]
    assert manager["Global Options"]["Fixed Frame"] in _frames(graph)
    shown = [
        (display["Class"].partition("/")[2], display[key]["Value"])
        for display in manager["Displays"]
        for key in ("Topic", "Description Topic")
        if key in display
    ]
    assert shown
    for kind, topic in shown:
        assert _await_topic(graph, "/" + topic.lstrip("/")) == _DISPLAYED[kind], f"{kind} cannot show {topic}"


def _entries(value):
    """Every key and value, at any depth."""
    if isinstance(value, dict):
        yield from value.items()
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _entries(inner)


def _frames(graph):
    robot = ElementTree.fromstring(graph.wait_for(common.ROBOT_DESCRIPTION).data)
    return {link.get("name") for link in robot.findall("link")}


def _await_topic(graph, topic):
    """Its type, once a node of the demo publishes or subscribes to it."""

    def ends():
        infos = graph.node.get_publishers_info_by_topic(topic) + graph.node.get_subscriptions_info_by_topic(
            topic
        )
        return [info for info in infos if info.node_name not in ("bridge", graph.node.get_name())]

    return graph.until(ends, f"{topic} on the graph")[0].topic_type


def _shape(channel):
    """A message as a dict of its fields, an array as a list of one item, and anything else as None."""
    if channel["encoding"] == "json":

        def of_json(schema):
            if "properties" in schema:
                return {name: of_json(field) for name, field in schema["properties"].items()}
            return [of_json(schema["items"])] if "items" in schema else None

        return of_json(json.loads(channel["schema"]))
    types = get_types_from_msg(channel["schema"], channel["schemaName"])

    def of_ros(kind, detail):
        if kind == Nodetype.NAME:
            return {name: of_ros(*field) for name, field in types[detail][1]}
        return None if kind == Nodetype.BASE else [of_ros(*detail[0])]

    return of_ros(Nodetype.NAME, channel["schemaName"])


def _follow(shape, steps, path):
    assert not _STEP.sub("", steps), f"{path} is not a message path"
    for step in _STEP.finditer(steps):
        if name := step[1] or step[2]:
            assert isinstance(shape, dict) and name in shape, f"{path}: there is no field {name}"
            shape = shape[name] if step[1] else shape
        else:
            assert isinstance(shape, list), f"{path}: {step[0]} is applied to what is no array"
            shape = shape[0]
