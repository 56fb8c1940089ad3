"""Pictures as phones and cameras make them, and the limits on what a small file may unpack to."""

import gzip
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image as Pillow
from sensor_msgs.msg import CompressedImage, Image

from harness.drawn_hands import SIZE, drawn
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.graph.hand_messages import picture_from_message
from robolab_ros.hands import pictures, recording
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.pictures import read_photo, video_pictures
from robolab_ros.hands.recording import Caption, read_captions, read_recording, write_recording
from robolab_ros.hands.synthetic import HandPose

POINTING = drawn(HandPose("right", (-0.5, -0.15, -0.08), curl=1))
# POINTING, saved by libheif as a phone would: on its side, in tiles of 256 pixels, with a note to turn it.
TILED = Path(__file__).with_name("pointing_tiled.heic")
HEADER = '{"format": "robolab_ros/hands", "version": 1}\n'


def assert_alike(picture, expected):
    assert picture.shape == expected.shape and np.abs(picture.astype(int) - expected).mean() < 4


def test_a_tiled_heic_is_read_whole_and_upright_and_a_cut_one_is_refused(tmp_path):
    assert_alike(read_photo(TILED), POINTING)
    for kept in (40, 900, -900):
        (path := tmp_path / "cut.heic").write_bytes(TILED.read_bytes()[:kept])
        with pytest.raises(InputError, match="damaged"):
            read_photo(path)


@pytest.mark.parametrize("name", ["turned.jpg", "turned.avif", "turned.webp", "caf\udce9 %d.png"])
def test_a_photo_is_upright_whatever_its_format_and_name(tmp_path, name):
    (exif := Pillow.Exif())[274] = 6
    Pillow.fromarray(np.rot90(POINTING)[..., ::-1]).save(tmp_path / name, exif=exif)
    assert_alike(read_photo(tmp_path / name), POINTING)


def test_a_portrait_video_is_upright_where_opencv_would_leave_it_on_its_side(tmp_path, monkeypatch):
    writer = cv2.VideoWriter(str(path := tmp_path / "a.mp4"), cv2.VideoWriter_fourcc(*"mp4v"), 30, SIZE[::-1])
    writer.write(np.ascontiguousarray(np.rot90(POINTING)))
    writer.release()
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, 0, 2**16, 0, -(2**16), 0)
    (path := tmp_path / "caf\udce9.mp4").write_bytes(data)
    real = cv2.VideoCapture

    def as_in_4_11(*arguments):
        (capture := real(*arguments)).set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
        return capture

    monkeypatch.setattr(cv2, "VideoCapture", as_in_4_11)
    assert_alike(next(video_pictures(path))[1], POINTING)
    for limit, value, complaint in (("MAX_VIDEO_S", 0.01, "hours"), ("MAX_FRAME_PIXELS", 9999, "480 pixels")):
        monkeypatch.setattr(pictures, limit, value)
        with pytest.raises(InputError, match=complaint):
            next(video_pictures(path))


def header_only_png(side):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    size = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + size + chunk(b"IDAT", zlib.compress(b"\0")) + chunk(b"IEND", b"")


@pytest.mark.parametrize("side", [11_000, 20_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, monkeypatch, side):
    monkeypatch.setattr(cv2, "imdecode", pytest.fail)
    monkeypatch.setattr(cv2, "VideoCapture", pytest.fail)
    (png := tmp_path / "huge.png").write_bytes(header_only_png(side))
    with pytest.raises(InputError, match=r"huge\.png is .*past the limit of 110 megapixels"):
        read_photo(png)
    with pytest.raises(RefusedError, match="36 megapixels"):
        picture_from_message(CompressedImage(data=header_only_png(side)))
    Pillow.new("P", (1, 1)).save(gif := tmp_path / "huge.gif")
    gif.write_bytes(b"GIF89a" + struct.pack("<HH", side, side) + gif.read_bytes()[10:])
    with pytest.raises(InputError, match="36 megapixels"):
        next(video_pictures(gif))


def test_the_other_encodings_of_cameras_and_of_cv_bridge():
    orange, gray = np.full((8, 6, 3), (20, 120, 240), np.uint8), np.full((8, 6, 3), 120, np.uint8)
    y, u, v = cv2.cvtColor(orange, cv2.COLOR_BGR2YUV_I420).ravel()[[0, 48, 60]]
    cases = {
        "8UC3": (orange, orange),
        "8UC1": (gray[..., 0], gray),
        "8UC4": (np.dstack([orange, gray[..., 0]]), orange),
        "mono16": (gray[..., 0].astype("<u2") * 256 + 7, gray),
        "rgb16": ((orange[..., ::-1].astype(int) * 256).astype(">u2"), orange),
        "bayer_rggb8": (np.tile(np.uint8([[240, 120], [120, 20]]), (4, 3)), orange),
        "bayer_gbrg8": (np.tile(np.uint8([[120, 20], [240, 120]]), (4, 3)), orange),
        "nv21": (np.vstack([np.full((8, 6), y), np.tile([v, u], (4, 3))]), orange),
    }
    for encoding, (values, expected) in cases.items():
        message = Image(height=8, width=6, step=values[0].nbytes, encoding=encoding, data=values.tobytes())
        message.is_bigendian = int(values.dtype.byteorder == ">")
        assert np.abs(picture_from_message(message).astype(int) - expected).max() <= 2, encoding


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("\n" * 600_000, "500,000 lines"),
        ("[" + "0," * 10**6, "characters a line"),
        ('"side"' * 10**6, "hands"),
    ],
    ids=["lines", "line", "hands"],
)
def test_a_small_recording_that_unpacks_to_too_much_is_refused_unparsed(
    tmp_path, monkeypatch, body, complaint
):
    monkeypatch.setattr(recording, "_frame", pytest.fail)
    (path := tmp_path / "small.jsonl.gz").write_bytes(gzip.compress((HEADER + body).encode()))
    with pytest.raises(InputError, match=f"past the limit.*{complaint}"):
        read_recording(path)


def test_captions_travel_with_a_recording(tmp_path):
    write_recording(path := tmp_path / "a.jsonl", [HandFrame(5.0)], [Caption(0.5, "Pinch é")])
    assert read_captions(path) == [(0.5, "Pinch é")] and len(read_recording(path)) == 1


def test_where_portaudio_cannot_start_hands_work_and_sound_says_why(tmp_path):
    (tmp_path / "sounddevice.py").write_text(
        "class PortAudioError(Exception): ...\nraise PortAudioError('no server')"
    )
    script = """
from robolab_ros.errors import RobolabError
from robolab_ros.hands.vision import mediapipe
from robolab_ros.piano.sound.speaker import Speaker
from robolab_ros.speech.audio import microphone_sound
mediapipe().tasks.vision.HandLandmarker
for use in (Speaker, lambda: next(microphone_sound())):
    try:
        use()
    except RobolabError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.count("the sound system does not start (no server)") == 2, done.stderr
