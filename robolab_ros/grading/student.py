"""A student's command as a process: its last output, how it ended, and an end to all that it started."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import psutil

from robolab_ros.nodes.process import when_orphaned
from robolab_ros.text import printable

_KEPT_BYTES, _KEPT_LINES = 4000, 20
_GRACE_S = 1.0
_PR_SET_CHILD_SUBREAPER = 36


class StudentProcess:
    """Raises OSError if the command cannot be started."""

    def __init__(self, command: Sequence[str]) -> None:
        if sys.platform == "linux":
            # What it starts and leaves then becomes our child, and so can be found.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        # It would keep the ROS wheels of another venv from setting themselves up.
        environment.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            start_new_session=True,
            preexec_fn=partial(when_orphaned, signal.SIGKILL),
        )
        assert self._process.stdout
        self._pipe, self._tail = self._process.stdout, b""
        os.set_blocking(self._pipe.fileno(), False)

    def poll(self) -> int | None:
        """Its exit status, once it has one. Call it often, or a talkative process waits for its pipe."""
        status = self._process.poll()
        with suppress(BlockingIOError):
            self._tail = (self._tail + os.read(self._pipe.fileno(), 1 << 20))[-_KEPT_BYTES:]
        return status

    @property
    def output(self) -> str:
        lines = self._tail.decode(errors="replace").splitlines()[-_KEPT_LINES:]
        return printable("\n".join(lines), lines=True)

    def stop(self) -> None:
        """Call once the graph has gone: this ends every process that is left below this one."""
        self.poll()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_S)
        while left := psutil.Process().children(recursive=True):
            for process in left:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(left, _GRACE_S)
        self._process.poll()
        self._pipe.close()
