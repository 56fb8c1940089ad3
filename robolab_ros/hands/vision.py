"""OpenCV and MediaPipe, which are an extra, imported quietly and only when needed."""

import importlib
import importlib.util
import os
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.errors import MissingDependencyError
from robolab_ros.portaudio import sounddevice_optional

Picture = NDArray[np.uint8]
"""Rows × columns × blue, green and red, as the camera sees it."""

MAX_PHOTO_PIXELS = 110_000_000


def _load(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except (ImportError, OSError) as error:
        raise missing_vision(error) from error


def missing_vision(error: Exception) -> MissingDependencyError:
    if isinstance(error, ModuleNotFoundError):
        fix = 'run `pip install ".[vision]"` in the checkout'
    else:
        fix = "run `sudo apt install libegl1 libgles2 libgl1 libglib2.0-0`"
    return MissingDependencyError(f"hand tracking is not installed ({error}): {fix}")


@cache
def opencv() -> Any:
    # Failures are reported in the project's own words, once.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # For the few formats whose size Pillow cannot tell beforehand.
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MAX_PHOTO_PIXELS))
    cv2 = _load("cv2")
    cv2.setNumThreads(1)
    return cv2


@cache
def mediapipe() -> Any:
    opencv()
    # It imports sounddevice, which hands have no use for.
    with sounddevice_optional():
        return _load("mediapipe")


@cache
def pillow(heif: bool = False) -> Any:
    """PIL's Image module. With `heif`, it opens the HEIC photos that phones take."""
    if heif:
        _load("pi_heif").register_heif_opener()
    return _load("PIL.Image")


def require_vision() -> None:
    """Raises MissingDependencyError, without the second that importing MediaPipe takes."""
    if importlib.util.find_spec("mediapipe") is None:
        mediapipe()
