"""The planner's inner loops, which are the C files in `native/`. Python's lock is free while they run."""

import ctypes
import hashlib
import os
import platform
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.errors import MissingDependencyError
from robolab_ros.outputs import replacing
from robolab_ros.paths import cache_dir

_SOURCES = Path(__file__).with_name("native")
_COMMAND = ("cc", "-shared", "-fPIC", "-O3", "-fno-math-errno", "-fno-trapping-math")


def call(name: str, *arguments: NDArray[Any] | int | float) -> None:
    """An array goes as a pointer to its first item, an int as an int64_t and a float as a double."""
    if getattr(library(), name)(*map(_to_c, arguments)):
        raise MemoryError("there is not enough memory to plan this piece")


def _to_c(value: NDArray[Any] | int | float) -> object:
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous and (value.dtype.names or value.itemsize == 8)
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_double(value) if isinstance(value, float) else ctypes.c_int64(value)


@cache
def library() -> ctypes.CDLL:
    """Compiled once for each version of the sources, and kept beside them as Python keeps its bytecode."""
    sources = sorted(_SOURCES.glob("*.[ch]"))
    digest = hashlib.sha256(b"".join([repr(_COMMAND).encode(), *map(Path.read_bytes, sources)])).hexdigest()
    path = _SOURCES / "__pycache__" / f"planner-{platform.machine()}-{digest[:16]}.so"
    if not path.exists() and not os.access(_SOURCES, os.W_OK):
        path = cache_dir() / path.name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            try:
                subprocess.run([*_COMMAND, *_SOURCES.glob("*.c"), "-lm", "-o", draft], check=True)
            except (OSError, subprocess.CalledProcessError) as error:
                raise MissingDependencyError(
                    "the piano's planner needs a C compiler, once: run `sudo apt install gcc libc6-dev`"
                ) from error
    return ctypes.CDLL(str(path))
