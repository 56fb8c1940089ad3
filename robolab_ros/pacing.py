"""Playing something recorded at the speed it happened."""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

_T = TypeVar("_T")


def paced(items: Iterable[tuple[float, _T]], stop: threading.Event) -> Iterator[tuple[float, _T]]:
    """Each item when its time from the start has come, with that time on the wall clock."""
    start_s, wall_s = time.monotonic(), time.time()
    for time_s, item in items:
        if stop.wait(min(max(0, start_s + time_s - time.monotonic()), threading.TIMEOUT_MAX)):
            return
        yield wall_s + time_s, item
