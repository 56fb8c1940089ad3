import gzip

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sensor_msgs.msg import CompressedImage, Image

from robolab_ros.errors import InputError, RefusedError
from robolab_ros.graph.hand_messages import hands_from_message, hands_to_message, picture_from_message
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.recording import read_recording, write_recording
from robolab_ros.hands.synthetic import HandPose, synthetic_hand

HANDS = (synthetic_hand(HandPose("left", pinch=1)), synthetic_hand(HandPose("right", curl=1)))
FRAMES = [HandFrame(0.0, HANDS), HandFrame(0.25), HandFrame(0.5, HANDS[1:])]


def assert_same(frames):
    for frame, original in zip(frames, FRAMES, strict=True):
        assert frame.stamp_s == original.stamp_s
        for hand, same in zip(frame.hands, original.hands, strict=True):
            assert hand.side == same.side
            assert np.allclose([hand.points, hand.metric_m], [same.points, same.metric_m], atol=2e-5)


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    write_recording(path := tmp_path_factory.mktemp("hands") / "hands.jsonl.gz", FRAMES)
    return gzip.decompress(path.read_bytes()).decode()


def test_hands_survive_their_message():
    assert_same([hands_from_message(hands_to_message(frame)) for frame in FRAMES])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recording_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (path := tmp_path / "mains é.jsonl").write_bytes(text.replace("\n", "\r\n\r\n").encode(encoding))
    assert_same(read_recording(path))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"version":1', '"version":2', "has version 2"),
        ("robolab_ros/hands", "other", "not a hand recording"),
        ('"time_s":0.25', '"time_s":0', "line 3: time_s"),
        ('"time_s":0.25', '"t":0.25', "line 3: 'time_s' is missing"),
        ('"left"', '"right"', "line 2: a frame holds at most one"),
        ("[[0.5,", "[[NaN,", "line 2: a landmark is NaN"),
    ],
)
def test_a_bad_recording_is_refused_with_the_line(tmp_path, text, old, new, complaint):
    (path := tmp_path / "hands.jsonl").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=complaint):
        read_recording(path)


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, 4000), st.integers(0, 60), st.text('[]{}",:0-9.etrunl\n', max_size=5))
def test_a_damaged_recording_is_read_or_refused(tmp_path_factory, text, at, cut, junk):
    (path := tmp_path_factory.getbasetemp() / "damaged.jsonl").write_text(text[:at] + junk + text[at + cut :])
    try:
        assert all(np.isfinite(hand.image).all() for frame in read_recording(path) for hand in frame.hands)
    except InputError as error:
        assert path.name in str(error)


def test_images_of_each_usual_encoding_become_the_same_picture():
    orange = np.full((8, 6, 3), (20, 120, 240), np.uint8)
    conversions = {"bgr8": None, "rgb8": "BGR2RGB", "rgba8": "BGR2RGBA", "yuv422_yuy2": "BGR2YUV_YUY2"}
    messages = [CompressedImage(data=bytes(cv2.imencode(".png", orange)[1]))]
    for encoding, name in conversions.items():
        rows = (cv2.cvtColor(orange, getattr(cv2, f"COLOR_{name}")) if name else orange).reshape(8, -1)
        padded = np.pad(rows, ((0, 0), (0, 4)))
        messages.append(
            Image(height=8, width=6, step=padded.shape[1], encoding=encoding, data=padded.tobytes())
        )
    for message in messages:
        assert np.abs(picture_from_message(message).astype(int) - orange).max() <= 2
    for bad in (
        CompressedImage(),
        Image(encoding="rgb8"),
        Image(height=9, width=9, step=27, encoding="rgb8"),
    ):
        with pytest.raises(RefusedError):
            picture_from_message(bad)
