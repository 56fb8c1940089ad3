"""Publishes the hands that a camera, a page, a video, an image topic or a recording shows."""

import threading
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Empty

from robolab_ros.errors import MissingDependencyError
from robolab_ros.graph import inputs
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.hand_messages import HAND_FRAME_ID, hands_to_message, picture_from_message
from robolab_ros.graph.inputs import HandTrackerStatus
from robolab_ros.graph.messages import to_seconds, to_stamp
from robolab_ros.graph.viewing import BRIDGE
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.pictures import preview_jpeg
from robolab_ros.hands.recording import is_recording, read_captions, read_recording
from robolab_ros.hands.tracker import Tracker
from robolab_ros.hands.vision import Picture, opencv, require_vision
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.browser import BrowserDevice
from robolab_ros.nodes.images import subscribe_images
from robolab_ros.nodes.playback import playback_clock, when_heard
from robolab_ros.paths import fixtures_dir
from robolab_ros.text import printable

_STATUS_S = 0.25
_PREVIEW_S = 0.06
_LONGEST_CUE_S = 60.0


class HandTracker(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "hand_tracker")
        self._hands_out, self._preview_out = (
            self.publisher(inputs.HANDS),
            self.publisher(inputs.HAND_PREVIEW),
        )
        self._status_out = self.publisher(inputs.HAND_STATUS)
        self._previewed_s = 0.0
        self._reported: HandTrackerStatus | None = None
        self._cue_out, self._scene_set = self.publisher(inputs.CUE), threading.Event()
        self._lacking = False
        self._demo_file: Path = fixtures_dir() / "hands" / self.parameters[inputs.DEMO_RECORDING]
        self._tracker = Tracker(self.parameters[inputs.HAND_MODEL], self._emit, playback_clock(self))
        self._browser = BrowserDevice(
            self,
            inputs.BROWSER_CAMERA,
            page_of=lambda message: message.header.frame_id,
            taken=self._on_browser,
            deliver=self._on_browser_image,
            released=self._tracker.give_back,
        )
        try:
            self._open(self.parameters[inputs.CAMERA], self.parameters[inputs.LOOP])
        except MissingDependencyError as error:
            self._tracker.say("unavailable", str(error))
        self.serve(inputs.PLAY_DEMO, self._play_demo)
        self.serve(inputs.STOP_DEMO, self._tracker.stop_recording)
        self.serve(inputs.TRACKER_TIME, lambda: f"{time.time():.6f}")
        self.subscribe(inputs.BROWSER_CAMERA.turn_off, lambda _: self._tracker.turn_camera_off())
        self.subscribe(inputs.CUE_READY, lambda _: self._scene_set.set())
        self.every(_STATUS_S, self._report)

    def close(self) -> None:
        self._tracker.close()

    def _open(self, camera: str, loop: bool) -> None:
        if camera == "none":
            return
        path = self._demo_file if camera == "demo" else inputs.camera_file(camera)
        if path and is_recording(path):
            self._open_recording(path, loop)
            return
        require_vision()
        if camera.startswith("topic:"):
            self._listen(camera.removeprefix("topic:"))
        elif path and path.is_file():
            when_heard(self, self._hands_out, lambda: self._tracker.play_video(path, loop))
        else:
            self._tracker.watch_camera(int(camera) if camera.isdecimal() else str(path or camera))

    def _open_recording(self, path: Path, loop: bool) -> None:
        frames, captions = read_recording(path), read_captions(path)
        has_page = BRIDGE.name in self.expected_nodes
        patience_s = self.parameters[inputs.PAGE_WAIT] if has_page else 0.0
        # A demo that has only just started is as the recording expects.
        fresh, begun = not self.restarts, False

        def cue(stop: threading.Event) -> None:
            nonlocal fresh
            if not fresh:
                self._set_scene(stop)
            fresh = False

        def check() -> None:
            nonlocal patience_s, begun
            watched, patience_s = self._is_watched(), patience_s - _STATUS_S
            if watched or (patience_s < 0 and not begun):
                begun = True
                self._tracker.say("off", "the hand recording has ended")
                self._tracker.play_recording(frames, loop, captions, cue)
                # The tour starts again for a page that comes late. A user's own recording does not.
                if watched or not has_page or path != self._demo_file:
                    timer.cancel()

        timer = self.every(_STATUS_S, check)
        timer.cancel()
        self._tracker.say("off", "the hand recording is waiting for the page" if patience_s else "starting")
        when_heard(self, self._hands_out, timer.reset)

    def _is_watched(self) -> bool:
        """The bridge takes a topic only while a viewer wants it."""
        listeners = self.get_subscriptions_info_by_topic(self.resolve_topic_name(inputs.HANDS.name))
        return any(listener.node_name == BRIDGE.name for listener in listeners)

    def _play_demo(self) -> None:
        path = self._demo_file
        self._tracker.play_recording(read_recording(path), False, read_captions(path), self._set_scene)

    def _set_scene(self, stop: threading.Event) -> None:
        """On the recording's own thread. Where no node sets scenes, there is nothing to wait for."""
        self._scene_set.clear()
        self._cue_out.publish(Empty())
        until_s, answers = time.monotonic() + _LONGEST_CUE_S, self.resolve_topic_name(inputs.CUE_READY.name)
        while self.count_publishers(answers) and time.monotonic() < until_s and not stop.is_set():
            if self._scene_set.wait(_STATUS_S):
                return

    def _on_browser(self) -> None:
        try:
            require_vision()
            opencv()
            self._lacking = False
            self._tracker.borrow("loading", "waiting for the browser's pictures")
        except MissingDependencyError as error:
            self._lacking = True
            self._tracker.borrow("unavailable", str(error))
        self._tracker.stop_recording()

    def _on_browser_image(self, message: CompressedImage, shared: bool) -> None:
        if not self._lacking:
            stamp_s = to_seconds(message.header.stamp) or time.time()
            self._tracker.offer_borrowed(picture_from_message(message), stamp_s, shown=shared)

    def _listen(self, name: str) -> None:
        self._tracker.say("no_camera", f"waiting for images on {name}")
        subscribe_images(self, name, self._on_image)

    def _on_image(self, message: Image | CompressedImage) -> None:
        self._tracker.offer(picture_from_message(message), to_seconds(message.header.stamp) or time.time())

    def _emit(self, frame: HandFrame, picture: Picture | None, lent: bool) -> None:
        self._hands_out.publish(hands_to_message(frame))
        if (
            picture is not None
            and self._preview_out.listeners
            and time.monotonic() > self._previewed_s + _PREVIEW_S
        ):
            self._previewed_s = time.monotonic()
            preview = CompressedImage(format="jpeg", data=preview_jpeg(picture, frame))
            preview.header.stamp, preview.header.frame_id = to_stamp(frame.stamp_s), HAND_FRAME_ID
            shared = lent or self.parameters[inputs.SHARE_PICTURE]
            self._preview_out.confide(preview, preview if shared else None)

    def _report(self) -> None:
        now, before = self._tracker.status, self._reported
        texts: dict[str, Any] = {"message": printable(now.message), "caption": printable(now.caption)}
        status = HandTrackerStatus(
            **asdict(now) | texts,
            holder=self._browser.holder,
            shared=self.parameters[inputs.SHARE_PICTURE],
            own_device=self._tracker.has_camera_open,
        )
        if status == before:
            return
        if status.state != "off" and not (before and before.message == status.message):
            self.get_logger().info(status.message)
        self._reported = status
        self._status_out.publish(status)
        # The demos work without a camera, so its absence is news and not a fault.
        self.set_status(
            "ok", status.message, frames_per_s=status.frames_per_s, inference_ms=status.inference_ms
        )
