"""Loops that Numba compiles to machine code, once for each version of their source.

Mark a function that Python calls with `@compiled`, and the functions that it calls with `@jitable`.
Numba itself is loaded by the first call, which takes about half a second, so a node that must answer at once
makes that call as it starts. `python -m robolab_ros.compiled` compiles everything ahead of time.

The machine code is kept in `__pycache__`, or in the user's cache where the package is read-only.
"""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

import numpy as np

from robolab_ros.errors import MissingDependencyError
from robolab_ros.imports import load_object

WARM_UPS = (
    "robolab_ros.piano.planner:warm_up",
    "robolab_ros.teleop.controller:warm_up",
    "robolab_ros.robots.loading:warm_up",
    "robolab_ros.physics.decomposition:warm_up",
    "robolab_ros.manipulation.lowering:warm_up",
    "robolab_ros.manipulation.grasps:warm_up",
    "robolab_ros.envs:warm_up",
)
"""Functions of no arguments, as `module:name`, which between them call every compiled function."""

P = ParamSpec("P")
R = TypeVar("R")

# With NumPy's error model a division needs no check for zero, so a loop that divides can be vectorised.
_OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True}
_jitable: dict[Callable[..., Any], Any] = {}
_unregistered: list[Callable[..., Any]] = []


def jitable(function: Callable[P, R]) -> Callable[P, R]:
    """Lets compiled code call `function`. Called from Python, it is still plain Python."""
    _jitable[function] = _OPTIONS
    _unregistered.append(function)
    return function


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """`jitable`, for a function in an inner loop that makes no array and returns none.

    It then need not count references to the arrays that it is given, which can take longer than its work.
    """
    _jitable[jitable(function)] = {**_OPTIONS, "forceinline": True, "_nrt": False}
    return function


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Runs `function` as machine code, without Python's lock. Other compiled code may call it too."""
    dispatcher = functools.cache(lambda: _dispatcher(function))

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        result: R = dispatcher()(*args, **kwargs)
        return result

    return jitable(call)


def _dispatcher(function: Callable[..., Any]) -> Any:
    import numba
    from filelock import FileLock
    from numba.core import event
    from numba.core.compiler_lock import global_compiler_lock

    # Numba names a cache file after its function, and by itself sees no change outside the function's file.
    digest = hashlib.sha256(b"".join(_ingredients(sys.modules[function.__module__], set())))
    function.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:12]}"
    dispatcher = numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    load_or_compile = dispatcher.compile

    class Announcer(event.Listener):
        def on_start(self, _event: object) -> None:
            _announce(function.__module__.rpartition(".")[0] or function.__module__)

        def on_end(self, _event: object) -> None:
            pass

    def in_turn(signature: object) -> Any:
        """Of several processes that start at once, one compiles and the others load its work."""
        with global_compiler_lock, FileLock(Path(dispatcher.stats.cache_path, "compiling.lock")):
            while _unregistered:
                _register(_unregistered.pop())
            with event.install_listener("numba:compile", Announcer()):
                return load_or_compile(signature)

    dispatcher.compile = in_turn
    return dispatcher


def _register(function: Callable[..., Any]) -> None:
    from numba.extending import overload

    source = inspect.unwrap(function)
    overload(function, jit_options=_jitable[function], strict=False)(lambda *_types, **_named: source)


@functools.cache
def _announce(package: str) -> None:
    print(f"Compiling the loops of {package}. This is done once, and takes some seconds.", file=sys.stderr)


def _ingredients(value: object, seen: set[ModuleType]) -> Iterator[bytes]:
    """What machine code can take from a module: its source, its constants, and those of what it calls."""
    if isinstance(value, int | float | np.generic | np.ndarray):
        yield np.asarray(value).tobytes()
    elif isinstance(value, tuple):
        for item in value:
            yield from _ingredients(item, seen)
    elif inspect.isfunction(value) and value in _jitable:
        yield from _ingredients(sys.modules[value.__module__], seen)
    elif inspect.isclass(value) and issubclass(value, tuple):
        yield repr(getattr(value, "_fields", ())).encode()
    elif inspect.ismodule(value) and _is_new_and_ours(value, seen):
        seen.add(value)
        yield Path(inspect.getfile(value)).read_bytes()
        for member in list(vars(value).values()):
            yield from _ingredients(member, seen)


def _is_new_and_ours(module: ModuleType, seen: set[ModuleType]) -> bool:
    packages = {one.__name__.partition(".")[0] for one in (module, *seen)}
    return module not in seen and len(packages) == 1


if __name__ == "__main__":
    for reference in WARM_UPS:
        # What needs an extra that is not installed cannot be called either.
        with suppress(MissingDependencyError):
            load_object(reference)()
