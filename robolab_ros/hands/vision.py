"""OpenCV and MediaPipe, which are an extra, imported quietly and only when needed."""

import importlib
import importlib.util
import os
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.errors import MissingDependencyError

Picture = NDArray[np.uint8]
"""Rows × columns × blue, green and red, as the camera sees it."""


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
    cv2 = _load("cv2")
    cv2.setNumThreads(1)
    return cv2


@cache
def mediapipe() -> Any:
    opencv()
    return _load("mediapipe")


def require_vision() -> None:
    """Raises MissingDependencyError, without the second that importing MediaPipe takes."""
    if importlib.util.find_spec("mediapipe") is None:
        mediapipe()
