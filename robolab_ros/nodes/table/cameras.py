"""Publishes the simulated cameras. It draws in a process of its own, so physics never waits for a picture."""

import math
import os
import time
from array import array
from collections import deque
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos.teleop import chosen_table
from robolab_ros.graph.learning_topics import CAMERA_FPS, CAMERA_LABELS, CAMERAS, CameraLabels, camera_names
from robolab_ros.graph.messages import read_joint_state, to_stamp
from robolab_ros.graph.pose_messages import pose_message
from robolab_ros.graph.scene import scene_from_bytes
from robolab_ros.graph.specs import Qos, Topic
from robolab_ros.graph.taps import Tap
from robolab_ros.graph.world_topics import SCENE_STATUS, SceneStatus
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.nodes.base import LabNode
from robolab_ros.physics.cameras import Cameras, intrinsics, optical_frame
from robolab_ros.tasks.views import views_of, with_views

_TOPICS = {"camera_info": "CameraInfo", "image_raw": "Image", "depth": "Image", "segmentation": "Image"}
_FRAMES = Qos(2, droppable=True)
_BUSY_S, _IDLE_S = 0.005, 0.1
# While the clock stands, this often is enough for a new listener.
_REPEAT_S = 1.0


class SimulatedCameras(LabNode):
    """Frames go by the simulation's clock, so a program that steps that clock gets one for each step."""

    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "cameras")
        cell, spec, _ = chosen_table(lambda option: self.parameters[option])
        spec = with_views(cell, spec, views_of(self.parameters[CAMERAS]))
        self._cameras, self._objects = Cameras(cell, spec), tuple[SceneObject, ...]()
        self._out = {
            name: [
                self.publisher(Topic(f"cameras/{name}/{end}", f"sensor_msgs/msg/{kind}", "", _FRAMES))
                for end, kind in _TOPICS.items()
            ]
            for name in camera_names(self.parameters[CAMERAS])
        }
        self._poses_out = {
            name: self.publisher(Topic(f"cameras/{name}/pose", "geometry_msgs/msg/PoseStamped", "", _FRAMES))
            for name in self._out
        }
        self._labels_out, self._labels = self.publisher(CAMERA_LABELS), tuple[str, ...]()
        self._joints = Tap(self, common.JOINT_STATES, Qos(16, reliable=False, droppable=True))
        self._scene = Tap(self, common.SCENE)
        self.receive(SCENE_STATUS, self._on_layout)
        self._frame, self._drawn_s = -1, 0.0
        self._due = deque[JointSample](maxlen=2)
        # Where cores are short, the pictures slow down and the arms do not.
        os.nice(10)
        self._timer = self.every(_IDLE_S, self._poll)

    def close(self) -> None:
        self._cameras.close()

    def _on_layout(self, status: SceneStatus) -> None:
        """The cameras stay where /tf says that they are."""
        self._cameras.vary(status.seed or 0, keep_cameras=True)

    def _poll(self) -> None:
        heard = [name for name, (_, *images) in self._out.items() if any(out.listeners for out in images)]
        self.set_status("ok", f"drawing {', '.join(heard)}" if heard else "nobody listens")
        self._timer.timer_period_ns = 1e9 * (_BUSY_S if heard else _IDLE_S)
        for joints in map(read_joint_state, self._joints.messages()):
            frame = math.floor(joints.time_s * self.parameters[CAMERA_FPS] + 1e-6)
            if frame != self._frame or time.monotonic() - self._drawn_s > _REPEAT_S:
                self._frame, self._drawn_s = frame, time.monotonic()
                self._due.append(joints)
        for taken in self._scene.take():
            self._objects = scene_from_bytes(taken.data)
        if self._due:
            joints = self._due.popleft()
            for name in self._out:
                self._publish(name, joints, name in heard)

    def _publish(self, name: str, joints: JointSample, is_heard: bool) -> None:
        camera, (info_out, color_out, depth_out, segments_out) = self._cameras.spec(name), self._out[name]
        info = CameraInfo(width=camera.width, height=camera.height, distortion_model="plumb_bob", d=[0.0] * 5)
        info.header.stamp, info.header.frame_id = to_stamp(joints.time_s), optical_frame(name)
        matrix = intrinsics(camera)
        info.k, info.r, info.p = matrix.ravel(), np.eye(3).ravel(), (matrix @ np.eye(3, 4)).ravel()
        if (pose_out := self._poses_out[name]).listeners:
            pose_out.publish(pose_message(self._cameras.pose(name, joints), joints.time_s))
        if is_heard:
            picture = self._cameras.render(name, joints, self._objects, bool(segments_out.listeners))
            if picture.labels != self._labels:
                self._labels = picture.labels
                self._labels_out.publish(CameraLabels(names=list(picture.labels)))
            for out, encoding, pixels in (
                (color_out, "rgb8", picture.rgb),
                (depth_out, "32FC1", picture.depth_m),
                (segments_out, "mono16", picture.segmentation),
            ):
                if out.listeners and pixels is not None:
                    out.publish(_image(info, encoding, pixels))
        info_out.publish(info)


def _image(info: CameraInfo, encoding: str, pixels: Any) -> Image:
    image = Image(header=info.header, height=info.height, width=info.width, encoding=encoding)
    image.step, image.data = pixels[0].nbytes, array("B", pixels.tobytes())
    return image
