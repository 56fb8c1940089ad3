"""The labs' node with a Station in place of the graph, so that their logic and their tasks run in seconds."""

import importlib
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String

from robolab_ros.graph.pose_messages import pose_message
from robolab_ros.graph.scene import scene_to_bytes
from robolab_ros.motion import Compliance, Pose, Trajectory
from robolab_ros.physics.cameras import intrinsics
from robolab_ros.robots import load_robot
from robolab_ros.tasks import Referee, load_task
from robolab_ros.teleop.station import Station
from robolab_ros.teleop.status import ArmsDescription

LABS = Path(__file__).resolve().parents[2] / "labs"
PARTS = {
    "Kinematics": "kinematics",
    "Control": "control",
    "Camera": "camera",
    "Planning": "planning",
    "Wipe": "contact",
    "Peg": "contact",
    "Imitation": "imitation",
}
"""The lab of each task."""


def task_option(name):
    return f"{LABS / PARTS[name]}_task.py:{name}"


class _OverError(Exception):
    pass


class _OfflineNode:
    def __init__(self, station, task):
        self.station, self.referee, self.has_commanded = station, Referee(task), False
        self.brief = {key: np.ravel(each).tolist() for key, each in task.brief(station.snapshot()).items()}
        self.arm = ArmsDescription.of_cell(station.cell).right.model_dump(mode="json")
        station.world.keeps_trace, station.watch = bool(task.bounds), self._watch
        self._watch()

    def _watch(self):
        seen = self.referee.seen
        if not seen or self.station.world.time_s > seen[-1].time_s + 0.099:
            self.referee.see(self.station.snapshot())
        if self.referee.is_over:
            raise _OverError

    def receive(self, kind, topic, qos=None):
        world = self.station.world
        if kind is PoseStamped:
            return pose_message(self.station.pose("right"), world.time_s)
        if kind is String:
            return String(data=world.cell.urdf)
        return deserialize_message(scene_to_bytes(world.objects(), world.time_s), kind)

    def receive_once(self, kinds):
        name = next(iter(kinds)).split("/")[1]
        picture, camera = self.station.picture(name), self.station.cameras.spec(name)
        size = {"width": camera.width, "height": camera.height}
        images = [Image(data=each.tobytes(), **size) for each in (picture.rgb, picture.depth_m)]
        return [*images, CameraInfo(k=intrinsics(camera).ravel()), pose_message(picture.pose, 0.0)]

    def joints(self):
        if not self.has_commanded:
            self.station.wait(0.01)
        sample = self.station.world.joint_sample().of(tuple(self.arm["joints"]))
        return sample.time_s, sample.positions, sample.velocities

    def follow(self, rows, times_s, joints=()):
        self.station.follow(
            Trajectory(tuple(joints or self.arm["joints"]), np.array(times_s), np.array(rows))
        )

    def aim(self, position_m, orientation=(1, 0, 0, 0)):
        self.station.controller.set_pose("right", Pose(tuple(position_m), tuple(orientation)))

    def move_to(self, position_m, orientation=(1, 0, 0, 0)):
        self.station.move_to("right", Pose(tuple(position_m), tuple(orientation)))

    def grip(self, opening):
        self.station.grip("right", opening)

    def apply_efforts(self, efforts):
        self.has_commanded = True
        self.station.apply_efforts("right", efforts)

    def set_compliance(self, stiffness_n_m, force_limit_n):
        self.station.set_compliance("right", Compliance(stiffness_n_m, force_limit_n))


def grade_offline(name, version, seed, engine="pybullet"):
    """`version` is "starter" or "solution". The imitation lab finds its demonstrations in `sys.argv`."""
    if str(LABS) not in sys.path:
        sys.path.append(str(LABS))
    kind = load_task(task_option(name))
    task = kind(load_robot(kind.robot))
    with Station(task.cell, world=task.spec, seed=seed, engine=engine) as station:
        node = _OfflineNode(station, task)
        with suppress(_OverError):
            importlib.import_module(f"{PARTS[name]}_{version}").main(node)
            station.wait(2)
        return node.referee.grade()
