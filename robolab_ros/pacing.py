"""Playing something recorded at the speed it happened."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

# The clock may run faster than real time.
_GLANCE_S = 0.008

_T = TypeVar("_T")


def paced(
    items: Iterable[tuple[float, _T]], stop: threading.Event, clock: Callable[[], float] = time.monotonic
) -> Iterator[tuple[float, _T]]:
    """Each item when its time has come on `clock`, with that time added to the wall clock's at the start."""
    start_s, wall_s = clock(), time.time()
    for time_s, item in items:
        while (left_s := start_s + time_s - clock()) > 0 and not stop.is_set():
            stop.wait(min(left_s, _GLANCE_S))
        if stop.is_set():
            return
        yield wall_s + time_s, item
