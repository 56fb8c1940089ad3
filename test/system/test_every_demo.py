"""Each demo's live graph: it is what the reference says, and it survives every kind of fault.

The tests of a demo share one graph, and the last of them ends it.
"""

import signal
from array import array

import numpy as np
import pytest
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rclpy.qos import DurabilityPolicy
from std_msgs.msg import String

from harness.dashboards import check_dashboards
from harness.demos import SWIVELS, assert_works, flags, no_devices, swivel
from harness.live import Live, is_alive
from harness.waiting import wait_until
from robolab_ros.graph import common
from robolab_ros.graph.demos import demo_names, load_demo
from robolab_ros.graph.ros_types import interface_class
from robolab_ros.graph.specs import is_hidden

ROS_TOPICS = {"/rosout", "/parameter_events"}
ROS_SERVICES = ("rcl_interfaces/", "type_description_interfaces/")
ROS_PARAMETERS = {"use_sim_time", "start_type_description_service"}
ENDINGS = {"arm": signal.SIGTERM, "teleop": signal.SIGKILL}


@pytest.fixture(scope="module", params=demo_names())
def demo(request):
    return load_demo(request.param)


@pytest.fixture(scope="module")
def graph(demo):
    with Live() as live:
        yield live.start(demo.name, *flags(no_devices(demo.name)))


def nodes_of(demo):
    return [node for node in demo.all_nodes if not node.when or node.when in no_devices(demo.name)]


def endpoints(graph, query, name):
    """A topic's publishers or subscribers, other than the probe."""
    return [info for info in query(name) if info.node_name != graph.node.get_name()]


def full(name):
    return "/" + name.lstrip("/")


def eventually_equal(find, expected):
    """The probe discovers a graph piece by piece."""
    try:
        wait_until(lambda: find() == expected)
    finally:
        assert find() == expected


def test_the_topics_and_services_are_those_of_the_reference(graph, demo):
    node = graph.node

    listed = {full(topic.name): [topic.type] for topic in demo.all_topics}

    def topics():
        return {
            name: types
            for name, types in node.get_topic_names_and_types()
            if name not in ROS_TOPICS
            and not (is_hidden(name) and name not in listed)
            and any(
                endpoints(graph, query, name)
                for query in (node.get_publishers_info_by_topic, node.get_subscriptions_info_by_topic)
            )
        }

    def services():
        found = node.get_service_names_and_types()
        return {name: types for name, types in found if not types[0].startswith(ROS_SERVICES)}

    eventually_equal(topics, listed)
    eventually_equal(services, {full(service.name): [service.type] for service in demo.all_services})
    for topic in demo.all_topics:
        for publisher in endpoints(graph, node.get_publishers_info_by_topic, full(topic.name)):
            assert (publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL) == topic.qos.latched


def test_the_parameters_are_those_of_the_reference_and_refuse_bad_values(graph, demo):
    for node in nodes_of(demo):
        listed = graph.request(ListParameters, f"{node.name}/list_parameters").result.names
        names = [parameter.name for parameter in node.parameters]
        assert set(listed) - ROS_PARAMETERS == set(names)
        described = graph.request(DescribeParameters, f"{node.name}/describe_parameters", names=names)
        assert [each.description for each in described.descriptors] == [
            p.description for p in node.parameters
        ]
        for parameter in node.parameters:
            bad = [1.5 if isinstance(parameter.default, bool | str) else "text"]
            bad += [type(parameter.default)(parameter.range[1] + 1)] if parameter.range else []
            for value in bad:
                result = graph.set_parameter(node.name, parameter, value)
                assert not result.successful and parameter.name in result.reason


def test_the_dashboards_name_only_what_is_on_the_graph(graph, demo):
    check_dashboards(graph, demo)


def test_with_its_own_nodes_killed_the_robot_stops_and_they_are_named_and_rejoin(graph, demo):
    names = [node.name for node in nodes_of(demo) if node in demo.nodes or node.name == "motor_controller"]
    if demo.name in SWIVELS:
        column, start_rad = swivel(graph, demo.name, -0.5, 25.0)
        graph.wait_for(common.JOINT_STATES, lambda state: state.position[column] < start_rad - 0.005)
    # Held, the supervisor starts none of them again.
    graph.process.send_signal(signal.SIGSTOP)
    try:
        pids = {name: graph.kill(name) for name in names}
        for name in names:
            graph.health_of(name, lambda node: node["message"] == f"{node['name']} is down")
        if demo.controller:
            graph.wait_for(common.PHYSICS_STATE, lambda state: not state["controller"])
            graph.wait_for(common.JOINT_STATES, lambda state: np.abs(state.velocity).max() < 0.005)
        if demo.name in SWIVELS:
            assert graph.joints().positions[column] > start_rad - 0.4
    finally:
        graph.process.send_signal(signal.SIGCONT)
    graph.wait_all_rejoined(pids)
    assert_works(graph, demo.name)


def test_its_own_nodes_rejoin_the_shared_ones_when_those_are_killed(graph, demo):
    graph.wait_all_rejoined({name: graph.kill(name) for name in ("physics_sim", "diagnostics", "bridge")})
    assert_works(graph, demo.name)


def not_a_number(message):
    """The message with NaN in every float, and an item in every list of numbers or messages."""
    for name, kind in message.get_fields_and_field_types().items():
        value = getattr(message, name)
        if isinstance(value, float):
            setattr(message, name, float("nan"))
        elif isinstance(value, array):
            value.append(float("nan") if value.typecode in "fd" else 127)
        elif isinstance(value, list) and "/" in kind:
            item_type = kind.removeprefix("sequence<").rstrip(">").replace("/", "/msg/")
            value.append(not_a_number(interface_class(item_type)()))
        elif hasattr(value, "get_fields_and_field_types"):
            not_a_number(value)
    return message


def is_cut_short_refused(graph, topic):
    """Sent again at each try, since on a latched topic a node's own message may take its place."""
    graph.publish(topic, b"\0\1\0\0")
    refusals = graph.watch(common.REFUSALS)
    return any(each["input"] == topic.name and "not a valid" in each["reason"] for each in refusals)


def test_malformed_messages_are_refused_and_every_node_lives_on(graph, demo):
    pids = {node["name"]: node["pid"] for node in graph.wait_ready()["nodes"]}
    inputs = [topic for topic in demo.all_topics if topic in (*demo.inputs, *demo.writable)]
    for topic in inputs:
        graph.unwatch(topic)
        empty = interface_class(topic.type)
        graph.publish(topic, not_a_number(empty()))
        graph.publish(topic, empty())
        if topic.document:
            graph.publish(topic, String(data='{"version": 1}'))
            graph.publish(topic, String(data='{"version": 99}'))
        graph.until(lambda topic=topic: is_cut_short_refused(graph, topic), f"a refusal on {topic.name}")
    assert_works(graph, demo.name)
    assert {node["name"]: node["pid"] for node in graph.wait_ready()["nodes"]} == pids
    assert not [each for each in graph.watch(common.REFUSALS) if "internal error" in each["reason"]]


def test_a_signal_ends_every_process_quietly(graph, demo):
    children, number = graph.children(), ENDINGS.get(demo.name, signal.SIGINT)
    assert len(children) >= len(nodes_of(demo))
    assert graph.stop(number=number) == (-number if number == signal.SIGKILL else 0)
    wait_until(lambda: not any(map(is_alive, children)), "every node to exit")
    assert "Traceback" not in graph.output
