"""Telling a node that hangs from one that is slow.

A node's main loop sends its launcher a pulse. Without one, the launcher counts only the time in which the
node could have sent it: time spent waiting for a processor or the disk is never held against it.
"""

import faulthandler
import os
import signal
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from robolab_ros.errors import InputError

if TYPE_CHECKING:
    from psutil import Process

PULSE_S = 1.0
CHECK_S = 0.5
LIMIT_VARIABLE = "ROBOLAB_HANG_S"
"""How long a node may be stuck or stopped. 0 lets it be, as a debugger needs."""

_PORT_VARIABLE = "ROBOLAB_PULSE_PORT"
_LIMIT_S = 10.0
# Work may still come to an end, so it is given longer than a wait.
_WORK_WEIGHT = 2 / 3
_OVERDUE_CHECKS = 3
_RESTING, _STOPPED, _HELD_UP, _WORKING = "resting", "stopped", "held up", "working"


class Pulse:
    """The node's side. With no launcher it does nothing."""

    def __init__(self) -> None:
        self._port = int(os.environ.pop(_PORT_VARIABLE, 0))
        self._due_s, self._long_jobs = 0.0, 0
        if self._port:
            self._socket = socket.socket(type=socket.SOCK_DGRAM)
            self._socket.bind(("127.0.0.1", 0))
            faulthandler.register(signal.SIGUSR1, 2, all_threads=False)

    def beat(self) -> None:
        if time.monotonic() >= self._due_s:
            self._send()

    @contextmanager
    def long_job(self) -> Iterator[None]:
        self._long_jobs += 1
        self._send()
        try:
            yield
        finally:
            self._long_jobs -= 1
            self._send()

    def _send(self) -> None:
        self._due_s = time.monotonic() + PULSE_S / 2
        if self._port:
            with suppress(OSError):
                self._socket.sendto(b"%d %d" % (os.getpid(), self._long_jobs), ("127.0.0.1", self._port))


@dataclass
class Stall:
    """One process's time since its last pulse."""

    excused: bool = True
    """While it starts, and during a long job, only being stopped counts."""
    checks: int = 0
    stuck_s: float = 0.0
    cpu_s: float | None = None

    def count(self, activity: str, cpu_s: float) -> None:
        """Add one of the launcher's checks, so that a stall of the launcher itself adds nothing."""
        used_s, self.cpu_s = min(CHECK_S, cpu_s - (cpu_s if self.cpu_s is None else self.cpu_s)), cpu_s
        if activity == _STOPPED or (activity == _RESTING and not self.excused):
            self.stuck_s += CHECK_S
        elif self.excused:
            self.stuck_s = 0.0
        elif activity == _WORKING:
            self.stuck_s += _WORK_WEIGHT * used_s


class HangWatch:
    """The launcher's side: give each node `environment`, and call `check` every CHECK_S."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        try:
            self._limit_s = float(environment.get(LIMIT_VARIABLE) or _LIMIT_S)
        except ValueError:
            raise InputError(f"{LIMIT_VARIABLE} must be a number of seconds, or 0") from None
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.environment = {_PORT_VARIABLE: str(self._socket.getsockname()[1])}
        self._silences: dict[int, Stall] = {}
        self._doomed: set[int] = set()

    def close(self) -> None:
        self._socket.close()

    def check(self, pids: Mapping[str, int]) -> list[str]:
        """Kill the running nodes that hang, and say so. The launcher then treats them as crashed."""
        # Every node imports this module, and only the launcher needs psutil.
        import psutil

        self._silences = {pid: self._silences.get(pid) or Stall() for pid in pids.values()}
        doomed, self._doomed = self._doomed, set()
        self._take_pulses()
        news = []
        for name, pid in pids.items() if self._limit_s > 0 else ():
            silence = self._silences[pid]
            silence.checks += 1
            with suppress(psutil.Error, ProcessLookupError):
                if pid in doomed:
                    os.kill(pid, signal.SIGKILL)
                elif silence.checks > _OVERDUE_CHECKS:
                    process = psutil.Process(pid)
                    silence.count(activity := _activity(process), sum(process.cpu_times()[:2]))
                    if silence.stuck_s >= self._limit_s:
                        news.append(f"{name} {'is stopped' if activity == _STOPPED else 'hangs'}; ending it")
                        self._doomed.add(pid)
                        # It prints where it is stuck, and has until the next check to do so.
                        os.kill(pid, signal.SIGUSR1)
        return news

    def _take_pulses(self) -> None:
        with suppress(BlockingIOError):
            while True:
                with suppress(ValueError):
                    pid, long_jobs = map(int, self._socket.recv(64).split())
                    if pid in self._silences:
                        self._silences[pid] = Stall(excused=long_jobs > 0)


def _activity(process: "Process") -> str:
    import psutil

    status = process.status()
    if status == psutil.STATUS_STOPPED:
        return _STOPPED
    if status in (psutil.STATUS_TRACING_STOP, psutil.STATUS_DISK_SLEEP):
        return _HELD_UP
    # A main thread that sleeps may be waiting for Python's lock, which a starved worker holds.
    statuses: set[str] = {status}
    for thread in process.threads():
        with suppress(psutil.Error):
            statuses.add(psutil.Process(thread.id).status())
    return _WORKING if statuses & {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP} else _RESTING
