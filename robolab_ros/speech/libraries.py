"""The speech libraries, which are an extra, imported only when needed and with their telemetry off."""

import importlib
import importlib.util
import os
from typing import Any

from robolab_ros.errors import MissingDependencyError
from robolab_ros.portaudio import sounddevice


def speech_library(name: str) -> Any:
    # Each reads its switch once, when it is first imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    if name == "sounddevice":
        return sounddevice()
    try:
        return importlib.import_module(name)
    except (ImportError, OSError) as error:
        raise MissingDependencyError(
            f'speech recognition is not installed ({error}): run `pip install ".[voice]"` in the checkout'
        ) from error


def require_speech() -> None:
    """Raises MissingDependencyError, without the second that importing faster-whisper takes."""
    if importlib.util.find_spec("faster_whisper") is None:
        speech_library("faster_whisper")
