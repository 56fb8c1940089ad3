"""Cameras and microphones on one live, recorded graph, with the real MediaPipe and Whisper.

The tests run in order, and the last reads the bag. The page's own tests use a real browser.
"""

import base64
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String

import robolab_ros
from harness.drawn_hands import drawn
from harness.live import Live
from harness.viewer import Viewer
from harness.voices import speak
from robolab_ros.graph.demos.sandbox import ANSWERS, STATE
from robolab_ros.graph.inputs import (
    BROWSER_CAMERA,
    BROWSER_MICROPHONE,
    HAND_STATUS,
    HANDS,
    TRANSCRIPT,
    VOICE_STATUS,
)
from robolab_ros.graph.messages import to_stamp
from robolab_ros.graph.sound_messages import sound_message
from robolab_ros.graph.specs import NEWEST, Topic
from robolab_ros.hands.model import hand_model
from robolab_ros.hands.pictures import decode_picture
from robolab_ros.hands.synthetic import HandPose
from robolab_ros.speech.audio import RATE_HZ, file_sound
from robolab_ros.speech.model import speech_model

IMAGES = Topic("camera/image_raw", "sensor_msgs/msg/Image", "", NEWEST)
PICTURE = drawn(HandPose(curl=1))
JPEG = bytes(cv2.imencode(".jpg", PICTURE)[1])
# A picture's stamp tells which it is.
OWN, OWN_SHARED, LENT, LENT_SHARED, RIVAL = 100, 200, 300, 400, 500


@pytest.fixture(scope="module")
def graph():
    hand_model(), speech_model()
    with Live() as live:
        said = speak("my sister lives in London", "en-us", live.folder / "said.wav")
        live.watch(HANDS)
        options = "--camera", f"topic:{IMAGES.name}", "--microphone", said, "--record", live.folder / "bag"
        yield live.start("sandbox", *options)


@pytest.fixture(scope="module")
def page(graph):
    with Viewer(graph.port) as viewer:
        yield viewer


@pytest.fixture(scope="module")
def seen(graph):
    """All that a visitor gets, by topic."""
    graph.publish(IMAGES, Image(), listeners=0)
    with Viewer(graph.port, "/live") as visitor:
        graph.until(lambda: {"/rosout", f"/{IMAGES.name}"} <= visitor.channels.keys(), "the other topics")
        assert not [name for name in visitor.channels if "/_" in name]
        lend(visitor, "visitor", RIVAL)
        assert "read-only" in visitor.errors()[0]
        yield {
            "parameters": visitor.parameters(),
            **{name: visitor.subscribe(name) for name in [*visitor.channels]},
        }


def film(graph, second, send, until):
    """A camera sends pictures until they have had their effect."""

    def next_picture():
        send(second)
        graph.let_pass(0.1)
        return until() and [
            each for each in graph.watch(HANDS)[:] if each.header.stamp.sec == second and each.height
        ]

    graph.until(next_picture, f"the pictures of second {second}")


def publish_image(graph):
    def send(second):
        image = Image(height=480, width=640, step=1920, encoding="rgb8", data=PICTURE[..., ::-1].tobytes())
        image.header.stamp = to_stamp(second + time.time() % 1)
        graph.publish(IMAGES, image)

    return send


def lend(viewer, name, second, topic=BROWSER_CAMERA.private):
    header = {"frame_id": name, "stamp": {"sec": second}}
    viewer.publish(f"/{topic.name}", topic.type, {"header": header, "data": base64.b64encode(JPEG).decode()})


def seconds(pictures):
    return {int.from_bytes(data[4:8], "little") for data in pictures} - {0}


def test_the_machines_own_picture_reaches_only_its_user_until_it_is_shared(graph, page, seen):
    mine = page.subscribe("/hands/preview")
    film(graph, OWN, publish_image(graph), lambda: mine and graph.wait_for(STATE)["gesture"] == "point")
    assert decode_picture(mine[0][mine[0].index(b"\xff\xd8") :]).shape == (240, 320, 3)
    assert "unknown encoding" in graph.refusal(IMAGES, Image(encoding="32FC1"))
    graph.wait_for(HAND_STATUS, lambda status: "stopped" in status["message"])
    assert not seen["/hands/preview"] and not seen[f"/{IMAGES.name}"]

    assert page.set("/hand_tracker.share_picture", True)
    film(graph, OWN_SHARED, publish_image(graph), lambda: seen["/hands/preview"] and seen[f"/{IMAGES.name}"])
    assert page.set("/hand_tracker.share_picture", False) is False


def test_one_page_holds_the_camera_and_its_picture_stays_private_until_it_is_shared(graph, page, seen):
    film(graph, LENT, lambda second: lend(page, "first", second), lambda: True)
    rival = CompressedImage(data=JPEG)
    rival.header.frame_id, rival.header.stamp.sec = "second", RIVAL

    def both(second):
        lend(page, "first", second, BROWSER_CAMERA.shared)
        if LENT_SHARED in seconds(seen["/browser/camera"]):
            graph.publish(BROWSER_CAMERA.private, rival)

    film(
        graph,
        LENT_SHARED,
        both,
        lambda: len(seen["/browser/camera"]) > 3 and LENT_SHARED in seconds(seen["/hands/preview"]),
    )
    assert RIVAL not in [each.header.stamp.sec for each in graph.watch(HANDS)[:]]
    assert seconds(seen["/hands/preview"] + seen["/browser/camera"]) == {OWN_SHARED, LENT_SHARED}


def test_only_its_speaker_learns_of_speech_that_is_no_command(graph, page, seen):
    mine = page.subscribe("/sandbox/answers")
    assert "London" in graph.until(mine.copy, "the answer to the sound file")[0]["text"]
    graph.publish(TRANSCRIPT, String(data="he moved to London"))
    said = np.concatenate(
        [*file_sound(speak("create a green cylinder", "en-us", graph.folder / "command.wav"))]
    )
    for block in np.array_split(np.pad(said, RATE_HZ), 8):
        graph.publish(BROWSER_MICROPHONE.private, sound_message(block, RATE_HZ, "first"))
    assert "green" in graph.wait_for(ANSWERS, lambda answer: answer["ok"])["message"]
    graph.wait_for(VOICE_STATUS, lambda status: "cylinder" in status["heard"])
    graph.until(lambda: seen["/sandbox/answers"], "the command's answer")
    assert "London" not in repr(seen) and "cylinder" in seen["/sandbox/answers"][0]["text"]


def test_a_visitor_gets_no_path_and_a_silent_page_gives_up_its_device(graph, seen):
    graph.wait_for(HAND_STATUS, lambda status: not status["holder"] and "quiet" in status["message"])
    assert b"hand_tracker.py" in b"".join(seen["/rosout"])
    assert not [path for path in (graph.folder, Path(robolab_ros.__file__).parent) if str(path) in repr(seen)]


def test_the_bag_holds_only_what_was_shared(graph):
    assert graph.stop() == 0
    with AnyReader([graph.folder / "bag"]) as bag:
        kept = [(each.topic, each.msgtype, bytes(data)) for each, _, data in bag.messages()]
    media = [data for _, kind, data in kept if kind.endswith(("Image", "UInt8MultiArray"))]
    assert seconds(media) == {OWN_SHARED, LENT_SHARED}
    assert not [topic for topic, _, data in kept if b"London" in data]
    assert "/voice/transcript" in [topic for topic, _, data in kept if b"cylinder" in data]
