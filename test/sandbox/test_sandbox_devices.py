"""What a page's camera and microphone reach, and what they do not. The page's tests use a real browser."""

import base64
import time
from pathlib import Path

import cv2
import numpy as np
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String

import robolab_ros
from harness.drawn_hands import drawn
from harness.viewer import Viewer
from harness.voices import speak
from robolab_ros.graph.demos.sandbox import STATE
from robolab_ros.graph.inputs import (
    BROWSER_CAMERA,
    BROWSER_MICROPHONE,
    HAND_STATUS,
    HANDS,
    PLAY_DEMO,
    STOP_DEMO,
    TRANSCRIPT,
    VOICE_STATUS,
)
from robolab_ros.graph.messages import to_seconds
from robolab_ros.graph.sound_messages import sound_message
from robolab_ros.hands.model import hand_model
from robolab_ros.hands.synthetic import HandPose
from robolab_ros.speech.model import speech_model

JPEG = bytes(cv2.imencode(".jpg", drawn(HandPose(curl=1)))[1])


def send_picture(viewer, page, second, topic=BROWSER_CAMERA.private):
    header = {"frame_id": page, "stamp": {"sec": second}}
    viewer.publish(f"/{topic.name}", topic.type, {"header": header, "data": base64.b64encode(JPEG).decode()})


def test_the_tour_waits_for_a_page_and_a_camera_stays_private_until_shared(live, tmp_path):
    hand_model()
    hands = live.watch(HANDS)
    live.start(
        "sandbox",
        "--camera",
        "demo",
        "--page-wait",
        1000,
        "--microphone",
        "none",
        "--record",
        tmp_path / "bag",
    )
    live.let_pass(1)
    assert "waiting for the page" in live.wait_for(HAND_STATUS)["message"] and not hands

    with Viewer(live.port) as page, Viewer(live.port, "/live") as visitor:
        page.subscribe("/hands")
        live.wait_for(HAND_STATUS, lambda status: "tile" in status["caption"])
        live.wait_for(STATE, lambda state: state["objects"] == 1)
        assert live.call(PLAY_DEMO).success
        live.wait_for(STATE, lambda state: (state["objects"], state["undo"]) == (0, "clear all"))
        assert live.call(STOP_DEMO).success

        seen = [visitor.subscribe(name) for name in ("/hands/preview", "/browser/camera")]
        send_picture(visitor, "visitor", 1)
        assert "read-only" in visitor.errors()[0]

        def stream(second, topic=BROWSER_CAMERA.private):
            """From two pages, until the first one's picture has been tracked."""

            def tracked():
                rival = CompressedImage(data=JPEG)
                rival.header.frame_id, rival.header.stamp.sec = "second", 7
                send_picture(page, "first", second, topic)
                live.let_pass(0.2)
                if live.wait_for(HAND_STATUS)["holder"] == "first":
                    live.publish(BROWSER_CAMERA.private, rival)
                return [each for each in hands[:] if each.header.stamp.sec == second and each.height]

            live.until(tracked, "the page's picture to be tracked")

        stream(100), stream(101)
        live.publish(BROWSER_MICROPHONE.private, sound_message(np.zeros(480), 48_000, "first"))
        live.wait_for(VOICE_STATUS, lambda status: status["holder"] == "first")
        assert 7 not in [to_seconds(each.header.stamp) for each in hands[:]]
        assert not any(seen) and not [name for name in visitor.channels if "_browser" in name]

        stream(200, BROWSER_CAMERA.shared)
        live.until(lambda: all(seen), "the shared picture")
        live.wait_for(HAND_STATUS, lambda status: not status["holder"] and "quiet" in status["message"])
    live.stop()

    with AnyReader([tmp_path / "bag"]) as bag:
        media = [each for each in bag.connections if each.msgtype.endswith(("Image", "UInt8MultiArray"))]
        kept = [(each.topic, bag.deserialize(data, each.msgtype)) for each, _, data in bag.messages(media)]
    assert {(topic, message.header.stamp.sec) for topic, message in kept} == {
        ("/browser/camera", 200),
        ("/hands/preview", 200),
    }


def test_the_machines_own_camera_and_microphone_reach_only_their_user(live, tmp_path):
    hand_model(), speech_model()
    speak("my sister lives in London", "en-us", tmp_path / "said.wav")
    (tmp_path / "camera.mjpeg").write_bytes(JPEG * 30)
    own = "--camera", tmp_path / "camera.mjpeg", "--loop", "--microphone", tmp_path / "said.wav"
    live.start("sandbox", *own, "--record", tmp_path / "bag")
    with Viewer(live.port) as page, Viewer(live.port, "/live") as visitor:
        live.until(lambda: "/rosout" in visitor.channels, "the log to be offered")
        seen = {name: visitor.subscribe(name) for name in list(visitor.channels)}
        mine = page.subscribe("/hands/preview"), page.subscribe("/sandbox/answers")
        live.until(lambda: all(mine) and seen["/hands"] and seen["/rosout"], "the user's picture and words")
        assert "London" in mine[1][0]["text"]
        for words in ("he moved to London", "make a red cube"):
            live.publish(TRANSCRIPT, String(data=words))
        live.until(lambda: seen["/sandbox/answers"], "the command's answer")
        everything = repr([seen, visitor.parameters()])
        assert not seen["/hands/preview"] and "London" not in everything and "red cube" in everything
        assert str(tmp_path) not in everything and str(Path(robolab_ros.__file__).parent) not in everything
        shared_s = time.time()
        assert page.set("/hand_tracker.share_picture", True)
        live.until(lambda: seen["/hands/preview"], "the shared picture")
    live.stop()

    with AnyReader([tmp_path / "bag"]) as bag:
        kept = [(each.topic, at_ns / 1e9, data) for each, at_ns, data in bag.messages()]
    assert min(at_s for topic, at_s, _ in kept if topic == "/hands/preview") > shared_s
    assert not [topic for topic, _, data in kept if b"London" in data]
    assert "/voice/transcript" in [topic for topic, _, data in kept if b"red cube" in data]
