"""Each source of hands and speech on the live graph, with the real MediaPipe and Whisper."""

import os
import threading
from contextlib import suppress

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import Image

from harness.drawn_hands import drawn
from harness.live import ROBOLAB, Live
from harness.sandbox import LiveRig
from harness.voices import speak
from robolab_ros.graph.demos.sandbox import STATE
from robolab_ros.graph.hand_messages import hands_from_message
from robolab_ros.graph.inputs import (
    HAND_PREVIEW,
    HAND_STATUS,
    HANDS,
    PLAY_DEMO,
    STOP_DEMO,
    VOICE_STATUS,
)
from robolab_ros.graph.messages import to_seconds, to_stamp
from robolab_ros.graph.specs import NEWEST, Topic
from robolab_ros.hands.model import hand_model
from robolab_ros.hands.pictures import decode_picture
from robolab_ros.hands.recording import write_recording
from robolab_ros.hands.synthetic import HandPose
from robolab_ros.sandbox.mime import Mime
from robolab_ros.speech.model import speech_model

IMAGES = Topic("camera/image_raw", "sensor_msgs/msg/Image", "", NEWEST)


@pytest.fixture(scope="module", autouse=True)
def _fetched():
    hand_model()


def test_the_real_video_moves_the_pointer(live, shared):
    live.watch(HANDS), live.watch(HAND_PREVIEW.private), live.watch(STATE)
    live.start("sandbox", "--camera", shared / "hands/open_hand.mp4", "--loop", "--without", "bridge,voice")
    live.until(lambda: len(live.watch(HANDS)) > 60, "two seconds of hands")
    frames = [hands_from_message(message) for message in live.watch(HANDS)[:]]
    assert np.mean([[hand.side for hand in frame.hands] == ["right"] for frame in frames]) > 0.9
    aims = np.array(
        [state["pointer"]["screen"] for state in live.watch(STATE)[:] if state["pointer"]["screen"]]
    )
    assert np.ptp(aims, axis=0).max() > 0.05 and {state["mode"] for state in live.watch(STATE)[:]} == {"idle"}
    assert decode_picture(bytes(live.wait_for(HAND_PREVIEW.private).data)).shape == (180, 320, 3)


def test_an_image_topic_keeps_its_stamps_and_a_spoken_command_lands_at_the_pointer(live, tmp_path):
    speech_model()
    sound = speak("create a green cylinder", "en-us", tmp_path / "said.wav")
    live.watch(HANDS)
    live.start("sandbox", "--camera", f"topic:{IMAGES.name}", "--without", "bridge,voice")
    rgb = drawn(HandPose(wrist_m=(-0.5, -0.12, -0.16), curl=1))[..., ::-1]
    stamps_s = []

    def pointing():
        stamps_s.append(1000 + len(stamps_s) / 32)
        message = Image(height=480, width=640, step=1920, encoding="rgb8", data=rgb.tobytes())
        message.header.stamp = to_stamp(stamps_s[-1])
        live.publish(IMAGES, message)
        return live.wait_for(STATE)["gesture"] == "point"

    live.until(pointing, "the drawn hand to point")
    assert to_seconds(live.wait_for(HANDS, since=0).header.stamp) in stamps_s
    assert "unknown encoding" in live.refusal(IMAGES, Image(encoding="32FC1"))
    live.wait_for(HAND_STATUS, lambda status: "stopped" in status["message"])
    pointer_m = live.wait_for(STATE, lambda state: state["pointer"]["screen"] is None)["pointer"][
        "position_m"
    ]

    live.spawn(*ROBOLAB, "node", "sandbox", "voice", "--ros-args", "-p", f"microphone:={sound}")
    (item,) = live.until(LiveRig(live).objects, "an object", timeout_s=300)
    assert (item.color, item.shape) == ("green", "cylinder") and pointer_m[1] < -2
    assert item.position_m[:2] == pytest.approx(pointer_m[:2], abs=0.05)
    live.wait_for(VOICE_STATUS, lambda status: "cylinder" in status["heard"])


def test_an_unplugged_camera_is_reported_and_picked_up_again(live, tmp_path):
    """The camera is a pipe of JPEG frames, which OpenCV opens as it would a device."""
    os.mkfifo(camera := tmp_path / "camera.mjpeg")
    jpeg = bytes(cv2.imencode(".jpg", drawn(HandPose(curl=1)))[1])
    live.start("sandbox", "--camera", camera, "--without", "bridge,voice")

    def stream(unplugged):
        with suppress(BrokenPipeError), camera.open("wb") as pipe:
            while not unplugged.wait(1 / 30):
                pipe.write(jpeg)

    for _ in range(2):
        threading.Thread(target=stream, args=(unplugged := threading.Event(),), daemon=True).start()
        try:
            live.wait_for(STATE, lambda state: state["gesture"] == "point")
        finally:
            unplugged.set()
        live.wait_for(HAND_STATUS, lambda status: status["state"] == "no_camera")
        live.wait_for(STATE, lambda state: state["pointer"]["screen"] is None)


def test_without_the_extras_it_starts_says_what_to_install_and_plays_the_recording(live, tmp_path):
    hidden = "import sys; sys.modules.update(cv2=None, mediapipe=None, faster_whisper=None, av=None)"
    (tmp_path / "sitecustomize.py").write_text(hidden)
    live.env["PYTHONPATH"] += f"{os.pathsep}{tmp_path}"
    live.start("sandbox", "--without", "bridge")
    live.wait_for(HAND_STATUS, lambda status: 'pip install ".[vision]"' in status["message"])
    live.wait_for(VOICE_STATUS, lambda status: 'pip install ".[voice]"' in status["message"])
    assert live.call(PLAY_DEMO).success
    live.wait_for(STATE, lambda state: state["objects"] > 0)
    assert live.call(STOP_DEMO).success
    live.wait_for(HAND_STATUS, lambda status: status["state"] == "unavailable")


def test_a_recording_of_hands_replayed_from_a_bag_does_the_same(tmp_path):
    mime = Mime().show((0.35, 0.1)).close().open().move(0.6, (0.32, 0.48)).wait(1.2).close()
    write_recording(tmp_path / "hands.jsonl", mime.move(0.6, (0.7, 0.4)).wait(1).open().frames)

    def outcome(*options, then):
        with Live() as live:
            rig = LiveRig(live)
            live.start("sandbox", *options)
            then(live)
            live.wait_for(STATE, lambda state: state["objects"] and state["pointer"]["screen"] is None)
            live.let_pass(1.5)
            return [(item.name, *item.position_m) for item in rig.objects()]

    def feed(live):
        assert live.spawn(*ROBOLAB, "replay", tmp_path / "bag", "--inputs").wait(180) == 0

    played = "--camera", tmp_path / "hands.jsonl", "--record", tmp_path / "bag", "--without", "bridge,voice"
    (first,) = outcome(*played, then=id)
    assert first[2] < -3 and first[3] == pytest.approx(0.5, abs=0.01)
    assert outcome("--without", "bridge,voice,hand_tracker", then=feed) == [pytest.approx(first, abs=0.5)]
