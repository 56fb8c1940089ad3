"""The one import of sounddevice, which starts PortAudio and so can fail in more ways than an import."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from robolab_ros.errors import MissingDependencyError, RobolabError


def sounddevice() -> Any:
    """Raises MissingDependencyError without PortAudio, and RobolabError if it does not start."""
    try:
        return importlib.import_module("sounddevice")
    except (ImportError, OSError) as error:
        raise MissingDependencyError(
            "PortAudio is not installed (sudo apt-get install libportaudio2)"
        ) from error
    except Exception as error:  # PortAudioError, whose class is in the module that failed.
        raise RobolabError(f"the sound system does not start ({error})") from error


@contextmanager
def sounddevice_optional() -> Iterator[None]:
    """For importing a library that does without sounddevice only if it fails with ImportError."""
    try:
        sounddevice()
    except RobolabError:
        sys.modules["sounddevice"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if sys.modules.get("sounddevice") is None:
            sys.modules.pop("sounddevice", None)
