"""Counts what gets through from ROS's own tools: one-shot goals, and raw camera frames.

`goals` needs the `ros2` command, and so does `--launch`. The senders and `ros2 launch` have DDS's default
settings, as in a user's terminal, so run this in a network namespace to keep it off the network.
"""

import argparse
import os
import sys
import time
from array import array
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from harness.live import Live
from harness.viewer import Viewer
from robolab_ros.bags.contents import contents
from robolab_ros.bags.reader import Bag
from robolab_ros.graph import common
from robolab_ros.graph.inputs import HANDS
from robolab_ros.graph.network import loopback_variables

DEFAULT_DDS = ["env", *(word for name in loopback_variables() for word in ("-u", name))]


def start(live, launch, demo, **options):
    if not launch:
        return live.start(demo, *(f"--{name}={value}" for name, value in options.items()))
    words = [f"{name}:={value}" for name, value in {**options, "port": live.port}.items()]
    live.process = live.spawn(*DEFAULT_DDS, "ros2", "launch", "robolab_ros", f"{demo}.launch.py", *words)
    return live.wait_ready()


def goals(live, arguments):
    start(live, arguments.launch, "arm", record=live.folder / "bag")
    statuses = live.watch(common.GOALS)
    with Viewer(live.port) as viewer:
        seen = viewer.subscribe("/joint_trajectory")
        for number in range(arguments.count):
            point = f"{{positions: [{number % 2 / 10}], time_from_start: {{sec: 1}}}}"
            goal = f"{{header: {{frame_id: once{number}}}, joint_names: [base], points: [{point}]}}"
            command = [
                "ros2",
                "topic",
                "pub",
                "--once",
                "/joint_trajectory",
                common.JOINT_TRAJECTORY.type,
                goal,
            ]
            live.spawn(*DEFAULT_DDS, *command).wait(60)
        live.let_pass(1.0)
    live.stop()
    taken = {status["id"] for status in statuses if status["state"] == "accepted"}
    recorded = list(contents(Bag(live.folder / "bag"), [common.JOINT_TRAJECTORY]))
    return f"of {arguments.count} goals: controller {len(taken)}, bag {len(recorded)}, viewer {len(seen)}"


def frames(live, arguments):
    start(live, arguments.launch, "teleop", camera="topic:image", only="hand_tracker,diagnostics")
    hands, results = live.watch(HANDS), []
    for reliability in ("reliable", "best_effort"):
        before, began_s = len(hands), time.time()
        live.spawn(*DEFAULT_DDS, sys.executable, __file__, reliability, "--count", arguments.count).wait(300)
        counted = [each for each in hands[before:] if each.header.stamp.sec >= began_s + 1000]
        results.append(f"{reliability} {len(counted)}")
    return f"of {arguments.count} frames, tracked: {', '.join(results)}"


def send_frames(reliability, count):
    """10 a second, which the tracker can keep up with. Those that warm it up are stamped 2,000 s earlier."""
    import rclpy
    from rclpy.qos import QoSProfile, ReliabilityPolicy
    from sensor_msgs.msg import Image

    rclpy.init()
    profile = QoSProfile(depth=5, reliability=ReliabilityPolicy[reliability.upper()])
    publisher = (node := rclpy.create_node("camera")).create_publisher(Image, "image", profile)
    image = Image(height=480, width=640, encoding="rgb8", step=1920, data=array("B", os.urandom(921_600)))
    for number in range(-60, count):
        image.header.stamp = node.get_clock().now().to_msg()
        image.header.stamp.sec += 2000 * (number >= 0)
        publisher.publish(image)
        time.sleep(0.1)
    time.sleep(1)
    node.destroy_node()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("goals", "frames", "reliable", "best_effort"))
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--launch", action="store_true", help="Start the demo with `ros2 launch`.")
    arguments = parser.parse_args()
    if arguments.what in ("goals", "frames"):
        with Live() as live:
            result = {"goals": goals, "frames": frames}[arguments.what](live, arguments)
        print(result)
    else:
        send_frames(arguments.what, arguments.count)
