"""What a ROS user takes for granted."""

import os
import sys
import time
import urllib.request
from pathlib import Path

import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from harness.live import Live
from harness.viewer import Viewer
from robolab_ros.bags.contents import contents
from robolab_ros.bags.reader import Bag
from robolab_ros.errors import InputError
from robolab_ros.graph import common
from robolab_ros.graph.alone import ALONE_NAMES
from robolab_ros.graph.network import picture_variables
from robolab_ros.graph.processes import from_parameter, to_parameter
from robolab_ros.graph.specs import Parameter
from robolab_ros.nodes.parameters import _first_value

URDF = """<robot name="r"><link name="a"/><link name="b"/>
<joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint></robot>"""


def test_a_recorded_and_watched_demo_on_simulated_time_and_then_its_replay(live):
    folder = live.folder / os.fsdecode(b"caf\xe9 \x1b[2J")
    live.start("harness.watched_slider:DEMO", "--use-sim-time", "--record", folder)
    assert live.get_parameter("physics_sim", "use_sim_time") is True
    assert f"export ROS_DOMAIN_ID={live.domain}" in live.output
    with Viewer(live.port) as viewer:
        seen = viewer.subscribe("/joint_trajectory")
        live.until(lambda: live.node.count_subscribers("/_echo/joint_trajectory") == 2)

        def only_the_controller_subscribes():
            """`ros2 topic pub --once` sends to the first subscriber that it finds."""
            subscribers = live.node.get_subscriptions_info_by_topic("/joint_trajectory")
            return [each.node_name for each in subscribers] == ["motor_controller"]

        def the_echo_arrives():
            """Two nodes can take seconds to meet after the probe has met both."""
            count, was_alone = len(seen), only_the_controller_subscribes()
            live.publish(common.JOINT_TRAJECTORY, JointTrajectory(joint_names=["early"]))
            live.let_pass(0.5)
            return len(seen) > count and was_alone and only_the_controller_subscribes()

        live.until(the_echo_arrives, "the watchers to hear the controller's echo, and nothing directly")
        live.publish(common.JOINT_TRAJECTORY, JointTrajectory(joint_names=["slide"]))
        live.until(lambda: b"slide" in seen[-1], "the goal at the viewer")

    live.node.create_publisher(JointTrajectory, "joint_trajectory", qos_profile_sensor_data)
    refusal = live.wait_for(common.REFUSALS, lambda each: "incompatible QoS" in each["reason"], since=0)
    assert refusal["input"] == "joint_trajectory" and "`reliable`" in refusal["reason"]
    assert live.stop() == 0 and "\x1b[2J" not in live.output
    bag = Bag(folder)
    recorded = [goal.joint_names for _, _, goal in contents(bag, [common.JOINT_TRAJECTORY])]
    assert [names for names in recorded if names != ["early"]] == [["slide"]]
    assert not any("_echo" in name for name in bag.topics)

    live.process = live.spawn(
        sys.executable, "-m", "robolab_ros", "replay", folder, "--paused", "--no-browser", "--port", live.port
    )
    live.until(lambda: live.output.count("The page is at") == 2)
    with Viewer(live.port) as viewer:
        shown = [viewer.subscribe(name) for name in ("/robot_description", "/joint_states", "/replay/status")]
        live.until(lambda: all(shown))
        assert shown[2][-1]["paused"] and shown[2][-1]["position_s"] == 0
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert direct.open(f"http://127.0.0.1:{live.port}/live/?a=1").url.endswith("/live?a=1")


def test_the_nodes_run_alone_in_a_graph_that_is_no_demo(repository):
    parameters = ["camera:=97", "microphone:=none", "mute:=true", "use_sim_time:=true"]
    with Live(env={"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}) as live:
        words = [word for each in (*parameters, f'port:="{live.port}"') for word in ("-p", each)]
        nodes = [live.spawn(repository / "resource/run" / name, "--ros-args", *words) for name in ALONE_NAMES]
        joints = live.node.create_publisher(JointState, "joint_states", qos_profile_sensor_data)
        live.node.create_timer(0.05, lambda: joints.publish(JointState(name=["j"], position=[0.5])))
        live.publish(common.ROBOT_DESCRIPTION, String(data=URDF), listeners=0)
        reports = live.watch(common.DIAGNOSTICS)
        live.until(lambda: {each.status[0].name for each in reports} == set(ALONE_NAMES), "all five")
        with Viewer(live.port) as viewer:
            shown = [viewer.subscribe(name) for name in ("/robot_description", "/joint_states", "/tf")]
            live.until(lambda: all(shown) and viewer.times_ns)
            assert viewer.info["metadata"]["demo"] == "" and "/physics/state" not in viewer.channels
            assert viewer.times_ns[-1] / 1e9 == pytest.approx(time.time(), abs=60)
        (folder,) = live.folder.glob("rosbag2_*")
        wanted = {"/joint_states", "/robot_description", "/tf", "/hands/status"}
        live.until(lambda: all(name in (folder / "metadata.yaml").read_text() for name in wanted))
        assert [live.stop(node) for node in nodes] == [0] * len(nodes)
        assert wanted <= Bag(folder).topics.keys()


@pytest.mark.parametrize(
    ("default", "given", "value"),
    [("0", 1, "1"), ("", [1, 2], "1,2"), (8765, "9000", 9000), (1.0, 2, 2.0), (False, "True", True)],
)
def test_a_parameter_is_read_as_it_was_meant(default, given, value):
    assert repr(_first_value(Parameter("p", default, ""), given)) == repr(value)


@pytest.mark.parametrize(("given", "is_path"), [(False, False), (1.10, False), (7, True)])
def test_a_parameter_whose_spelling_is_lost_is_refused(given, is_path):
    with pytest.raises(InputError, match="put it in quotes"):
        _first_value(Parameter("p", "", "", is_path=is_path), given)


@pytest.mark.parametrize("name", ["a b%20é.mid", "caf\udce9%41", "a\nb\x7f\x85", "percent-encoded:%41"])
def test_any_file_name_survives_a_ros_parameter(name):
    assert (carried := to_parameter(name)).isprintable() and from_parameter(carried) == name


def test_room_for_pictures_is_made_only_where_the_user_has_not_set_dds_up():
    assert "sockets_size" in picture_variables({})["FASTDDS_BUILTIN_TRANSPORTS"]
    for name in ("FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_DEFAULT_PROFILES_FILE", "RMW_IMPLEMENTATION"):
        assert picture_variables({name: "mine"}) == {}
