"""Pictures from files and cameras, and the preview that shows what was found in them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from robolab_ros.errors import InputError
from robolab_ros.hands.landmarks import BONES, HandFrame
from robolab_ros.hands.vision import Picture, opencv

MAX_PHOTO_BYTES = 100 * 2**20

_PREVIEW_WIDTH_PX = 320
_BGR = {"left": (255, 150, 60), "right": (40, 150, 255)}
_USUAL_RATE_HZ = 30.0
# FFmpeg will render a text file as a film of a terminal.
_NOT_VIDEO = (b"ansi", b"bint")


def decode_picture(data: bytes) -> Picture | None:
    """Upright, whatever way the camera was held. None if it is in no picture format."""
    cv2 = opencv()
    try:
        picture: Picture | None = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:
        return None
    return picture


def read_photo(path: Path) -> Picture | None:
    """None for a file that is not a photo, and so may be a video."""
    try:
        with path.open("rb") as file:
            if not opencv().haveImageReader(str(path)) or file.peek(4).startswith(b"GIF8"):
                return None
            data = file.read(MAX_PHOTO_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_PHOTO_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_PHOTO_BYTES // 2**20} MB for a photo")
    if (picture := decode_picture(data)) is None:
        raise InputError(f"{path} is a damaged picture")
    return picture


def _pictures(capture: Any) -> Iterator[Picture]:
    try:
        while (result := capture.read())[0]:
            yield result[1]
    finally:
        capture.release()


def video_pictures(path: Path) -> Iterator[tuple[float, Picture]]:
    """Each frame with its time from the start."""
    cv2 = opencv()
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    rate_hz, count = capture.get(cv2.CAP_PROP_FPS), 0
    rate_hz = rate_hz if 1 <= rate_hz <= 1000 else _USUAL_RATE_HZ
    if (int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little") not in _NOT_VIDEO:
        for count, picture in enumerate(_pictures(capture), 1):
            yield (count - 1) / rate_hz, picture
    if not count:
        raise InputError(f"{path} is neither a photo nor a video that OpenCV can read")


def camera_pictures(device: int | str) -> Iterator[Picture]:
    """Until the camera is unplugged; nothing at all if it is not there."""
    cv2 = opencv()
    capture = cv2.VideoCapture(device)
    if capture.isOpened() and capture.getBackendName() != "FFMPEG":
        for setting, value in (("FRAME_WIDTH", 640), ("FRAME_HEIGHT", 480), ("FPS", _USUAL_RATE_HZ)):
            capture.set(getattr(cv2, f"CAP_PROP_{setting}"), value)
    return _pictures(capture)


def preview_jpeg(picture: Picture, frame: HandFrame) -> bytes:
    """Small and mirrored, with each hand's skeleton: blue for the left and orange for the right."""
    cv2 = opencv()
    size = _PREVIEW_WIDTH_PX, max(1, round(_PREVIEW_WIDTH_PX * picture.shape[0] / picture.shape[1]))
    small = cv2.flip(cv2.resize(picture, size), 1)
    for hand in frame.hands:
        pixels = (hand.image[:, :2] * size).round().astype(np.int32)
        cv2.polylines(small, list(pixels[np.array(BONES)]), False, _BGR[hand.side], 2, cv2.LINE_AA)
        for pixel in pixels.tolist():
            cv2.circle(small, pixel, 2, (255, 255, 255), -1, cv2.LINE_AA)
    return bytes(cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 70))[1])
