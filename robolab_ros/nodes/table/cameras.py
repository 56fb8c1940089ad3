"""Publishes the simulated cameras. It draws in a process of its own, so physics never waits for a picture."""

import math
import os
import time
from array import array
from collections import deque
from functools import cached_property
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from robolab_ros.errors import RobolabError
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos.teleop import chosen_table
from robolab_ros.graph.learning_topics import (
    CAMERA_FPS,
    CAMERA_LABELS,
    CAMERA_PREVIEW,
    CAMERAS,
    CameraLabels,
    camera_names,
)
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
_PREVIEW_S = 0.05


class SimulatedCameras(LabNode):
    """Frames go by the simulation's clock, so a program that steps that clock gets one for each step.

    Only the cameras that were asked for have topics of their own, since a bag of every topic would have to
    hold them. With none, there is a preview for the page, and nothing is loaded until a page shows it.
    """

    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "cameras")
        self._objects = tuple[SceneObject, ...]()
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
        self._preview_out, self._previews = self.publisher(CAMERA_PREVIEW), 0
        self._frame, self._drawn_s = -1, 0.0
        self._due = deque[JointSample](maxlen=2)
        self._taps = self._listen() if self._out else None
        self._seed, self._varied = 0, -1
        self.receive(SCENE_STATUS, self._on_layout)
        # Where cores are short, the pictures slow down and the arms do not.
        os.nice(10)
        self._timer = self.every(_IDLE_S, self._poll if self._out else self._preview)

    def close(self) -> None:
        if "_cameras" in vars(self):
            self._cameras.close()

    @cached_property
    def _cameras(self) -> Cameras:
        cell, spec, _ = chosen_table(lambda option: self.parameters[option])
        return Cameras(cell, with_views(cell, spec, views_of(self.parameters[CAMERAS])))

    def _listen(self) -> tuple[Tap, Tap]:
        return Tap(self, common.JOINT_STATES, Qos(16, reliable=False, droppable=True)), Tap(
            self, common.SCENE
        )

    def _on_layout(self, status: SceneStatus) -> None:
        self._seed = status.seed or 0

    def _look(self) -> list[JointSample]:
        """Catch up with the world. Returns the joints that have come since the last look."""
        self._taps = joints, scene = self._taps or self._listen()
        if self._varied != self._seed:
            self._varied = self._seed
            # The cameras stay where /tf says that they are.
            self._cameras.vary(self._seed, keep_cameras=True)
        samples = list(map(read_joint_state, joints.messages()))
        for taken in list(scene.take())[-1:]:
            self._objects = scene_from_bytes(taken.data)
        return samples

    def _preview(self) -> None:
        is_shown = self._preview_out.private_listeners
        self._timer.timer_period_ns = 1e9 * (_PREVIEW_S if is_shown else 5 * _IDLE_S)
        if not is_shown:
            for tap in self._taps or ():
                tap.close()
            self._taps = None
            self.set_status("ok", "nobody listens")
            return
        try:
            for joints in self._look()[-1:]:
                names, self._previews = list(self._cameras.specs), self._previews + 1
                name = names[self._previews % len(names)]
                header = Header(stamp=to_stamp(joints.time_s), frame_id=name)
                rgb = self._cameras.render(name, joints, self._objects).rgb
                self._preview_out.confide(_image(header, "rgb8", rgb))
                self.set_status("ok", "drawing the preview")
        except RobolabError as error:
            # Such as a system with no EGL, on which all else works.
            self.set_status("warning", str(error))
            self._timer.cancel()

    def _poll(self) -> None:
        heard = [name for name, (_, *images) in self._out.items() if any(out.listeners for out in images)]
        self.set_status("ok", f"drawing {', '.join(heard)}" if heard else "nobody listens")
        self._timer.timer_period_ns = 1e9 * (_BUSY_S if heard else _IDLE_S)
        for joints in self._look():
            frame = math.floor(joints.time_s * self.parameters[CAMERA_FPS] + 1e-6)
            if frame != self._frame or time.monotonic() - self._drawn_s > _REPEAT_S:
                self._frame, self._drawn_s = frame, time.monotonic()
                self._due.append(joints)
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
                    out.publish(_image(info.header, encoding, pixels))
        info_out.publish(info)


def _image(header: Header, encoding: str, pixels: Any) -> Image:
    image = Image(header=header, height=pixels.shape[0], width=pixels.shape[1], encoding=encoding)
    image.step, image.data = pixels[0].nbytes, array("B", pixels.tobytes())
    return image
