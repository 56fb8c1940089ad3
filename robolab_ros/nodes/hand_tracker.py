"""Publishes the hands that a camera, a video, an image topic or a recording shows."""

import time
from dataclasses import asdict
from pathlib import Path

from rclpy.exceptions import InvalidTopicNameException
from sensor_msgs.msg import CompressedImage, Image

from robolab_ros.errors import InputError, MissingDependencyError
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos import _inputs
from robolab_ros.graph.hand_messages import HAND_FRAME_ID, hands_to_message, picture_from_message
from robolab_ros.graph.messages import to_seconds, to_stamp
from robolab_ros.graph.specs import NEWEST, Topic
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.pictures import preview_jpeg
from robolab_ros.hands.recording import is_recording, read_recording
from robolab_ros.hands.tracker import Tracker, TrackerStatus
from robolab_ros.hands.vision import Picture, require_vision
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.cue import when_heard
from robolab_ros.paths import fixtures_dir

_STATUS_S = 0.25
_PREVIEW_S = 0.06


class HandTracker(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "hand_tracker")
        self._hands_out, self._preview_out = (
            self.publisher(_inputs.HANDS),
            self.publisher(_inputs.HAND_PREVIEW),
        )
        self._status_out = self.publisher(_inputs.HAND_STATUS)
        self._previewed_s = 0.0
        self._reported: TrackerStatus | None = None
        self._demo_file: Path = fixtures_dir() / "hands" / self.parameters[_inputs.DEMO_RECORDING]
        self._tracker = Tracker(self.parameters[_inputs.HAND_MODEL], self._emit)
        try:
            self._open(self.parameters[_inputs.CAMERA], self.parameters[_inputs.LOOP])
        except MissingDependencyError as error:
            self._tracker.say("unavailable", str(error))
        self.serve(_inputs.PLAY_DEMO, lambda: self._tracker.play_recording(read_recording(self._demo_file)))
        self.serve(_inputs.STOP_DEMO, self._tracker.stop_recording)
        self.every(_STATUS_S, self._report)

    def close(self) -> None:
        self._tracker.close()

    def _open(self, camera: str, loop: bool) -> None:
        if camera == "none":
            return
        path = self._demo_file if camera == "demo" else _inputs.camera_file(camera)
        if path and is_recording(path):
            frames = read_recording(path)
            when_heard(self, self._hands_out, lambda: self._tracker.play_recording(frames, loop))
            return
        require_vision()
        if camera.startswith("topic:"):
            self._listen(camera.removeprefix("topic:"))
        elif path and path.is_file():
            when_heard(self, self._hands_out, lambda: self._tracker.play_video(path, loop))
        else:
            self._tracker.watch_camera(int(camera) if camera.isdecimal() else str(path or camera))

    def _listen(self, name: str) -> None:
        kind = "CompressedImage" if name.endswith("compressed") else "Image"
        self._tracker.say("no_camera", f"waiting for images on {name}")
        try:
            self.subscribe(Topic(name, f"sensor_msgs/msg/{kind}", "", NEWEST), self._on_image)
        except (InvalidTopicNameException, ValueError) as error:
            raise InputError(f"camera: {error}") from None

    def _on_image(self, message: Image | CompressedImage) -> None:
        self._tracker.offer(picture_from_message(message), to_seconds(message.header.stamp) or time.time())

    def _emit(self, frame: HandFrame, picture: Picture | None) -> None:
        self._hands_out.publish(hands_to_message(frame))
        if (
            picture is not None
            and self._preview_out.listeners
            and time.monotonic() > self._previewed_s + _PREVIEW_S
        ):
            self._previewed_s = time.monotonic()
            preview = CompressedImage(format="jpeg", data=preview_jpeg(picture, frame))
            preview.header.stamp, preview.header.frame_id = to_stamp(frame.stamp_s), HAND_FRAME_ID
            self._preview_out.publish(preview)

    def _report(self) -> None:
        status, before = self._tracker.status, self._reported
        if status == before:
            return
        if status.state != "off" and not (before and before.message == status.message):
            self.get_logger().info(status.message)
        self._reported = status
        self._status_out.publish(asdict(status))
        # The demos work without a camera, so its absence is news and not a fault.
        self.set_status(
            "ok", status.message, frames_per_s=status.frames_per_s, inference_ms=status.inference_ms
        )
