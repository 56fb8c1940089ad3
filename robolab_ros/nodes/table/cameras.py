"""Publishes the simulated cameras. It draws in a process of its own, so physics never waits for a picture."""

import os
from array import array
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos.teleop import chosen_table
from robolab_ros.graph.learning_topics import CAMERAS, camera_names
from robolab_ros.graph.messages import read_joint_state, to_stamp
from robolab_ros.graph.scene import scene_from_bytes
from robolab_ros.graph.specs import NEWEST, Qos, Topic
from robolab_ros.graph.taps import Tap
from robolab_ros.models.scene import SceneObject
from robolab_ros.nodes.base import LabNode
from robolab_ros.physics.cameras import Cameras, intrinsics, optical_frame
from robolab_ros.tasks import FPS

_TOPICS = {"image_raw": "Image", "depth": "Image", "camera_info": "CameraInfo"}


class SimulatedCameras(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "cameras")
        cell, spec, _ = chosen_table(lambda option: self.parameters[option])
        self._cameras, self._objects = Cameras(cell, spec), tuple[SceneObject, ...]()
        self._out = {
            name: [
                self.publisher(
                    Topic(f"cameras/{name}/{end}", f"sensor_msgs/msg/{kind}", "", Qos(2, droppable=True))
                )
                for end, kind in _TOPICS.items()
            ]
            for name in camera_names(self.parameters[CAMERAS])
        }
        self._time_s, self._repeats = -1.0, 0
        self._joints, self._scene = Tap(self, common.JOINT_STATES, NEWEST), Tap(self, common.SCENE)
        # Where cores are short, the pictures slow down and the arms do not.
        os.nice(10)
        self.every(1 / FPS, self._publish)

    def close(self) -> None:
        self._cameras.close()

    def _publish(self) -> None:
        for taken in self._scene.take():
            self._objects = scene_from_bytes(taken.data)
        heard = [name for name, (color, depth, _) in self._out.items() if color.listeners or depth.listeners]
        self.set_status("ok", f"drawing {', '.join(heard)}" if heard else "nobody listens")
        for joints in map(read_joint_state, self._joints.messages()):
            self._repeats = self._repeats + 1 if joints.time_s == self._time_s else 0
            self._time_s = joints.time_s
            # While the clock stands, once a second is enough for a new listener.
            if self._repeats % FPS:
                continue
            for name, (color_out, depth_out, info_out) in self._out.items():
                camera = self._cameras.spec(name)
                info = CameraInfo(
                    width=camera.width, height=camera.height, distortion_model="plumb_bob", d=[0.0] * 5
                )
                info.header.stamp, info.header.frame_id = to_stamp(joints.time_s), optical_frame(name)
                matrix = intrinsics(camera)
                info.k, info.r, info.p = matrix.ravel(), np.eye(3).ravel(), (matrix @ np.eye(3, 4)).ravel()
                if name in heard:
                    picture = self._cameras.render(name, joints, self._objects)
                    color_out.publish(_image(info, "rgb8", picture.rgb))
                    depth_out.publish(_image(info, "32FC1", picture.depth_m))
                info_out.publish(info)


def _image(info: CameraInfo, encoding: str, pixels: Any) -> Image:
    image = Image(header=info.header, height=info.height, width=info.width, encoding=encoding)
    image.step, image.data = pixels[0].nbytes, array("B", pixels.tobytes())
    return image
