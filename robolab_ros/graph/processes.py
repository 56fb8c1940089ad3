"""What a launcher and a node's process agree on.

A node that exits with 0 (done, or Ctrl-C), 1 (failed) or 2 (bad input) ends the demo with that status.
Any other end is a crash, and the node is started again.
"""

import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

import psutil

from robolab_ros.graph.specs import Value
from robolab_ros.text import printable

RESTARTS_VARIABLE = "ROBOLAB_RESTARTS"
LAUNCHER_VARIABLE = "ROBOLAB_LAUNCHER_PID"

FAILED_STATUSES = (1, 2)
FINAL_STATUSES = (0, *FAILED_STATUSES)
CRASHED = 70
RESTART_DELAY_S = 1.0
EXIT_DEADLINE_S = 2.5

_ENCODED = "percent-encoded:"
_MAX_CRASHES = 5
_CRASH_WINDOW_S = 30.0


def to_parameter(value: Value) -> Value:
    """A ROS parameter holds only UTF-8 that YAML can carry, and a file's name may be any bytes."""
    if isinstance(value, str) and (printable(value) != value or value.startswith(_ENCODED)):
        return _ENCODED + quote(value, errors="surrogateescape")
    return value


def from_parameter(text: str) -> str:
    return (
        unquote(text.removeprefix(_ENCODED), errors="surrogateescape") if text.startswith(_ENCODED) else text
    )


@dataclass
class Crashes:
    """One node's crashes."""

    times_s: list[float] = field(default_factory=list)

    def may_restart(self, now_s: float) -> bool:
        """Count a crash. False once they come so fast that starting again is of no use."""
        self.times_s.append(now_s)
        return sum(now_s - time_s < _CRASH_WINDOW_S for time_s in self.times_s) < _MAX_CRASHES

    def environment(self) -> dict[str, str]:
        """The variables to add for the node's next start."""
        return {
            RESTARTS_VARIABLE: str(len(self.times_s)),
            LAUNCHER_VARIABLE: str(os.getpid()),
            "PYTHONUNBUFFERED": "1",
        }


def can_fork() -> bool:
    """A fork has only one thread, and would wait for ever on any other."""
    return sys.platform == "linux" and psutil.Process().num_threads() == 1


def leaving_no_threads(work: Callable[[], None]) -> None:
    """For work that starts threads for good, as OpenGL does. Nodes could then no longer be forked."""
    if not can_fork():
        work()
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        pool.submit(work).result()
