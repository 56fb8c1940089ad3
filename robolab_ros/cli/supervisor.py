"""Starts a demo's nodes, starts again those that crash, and leaves none behind."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field

from robolab_ros.errors import RobolabError
from robolab_ros.graph.hangs import CHECK_S, HangWatch
from robolab_ros.graph.processes import (
    EXIT_DEADLINE_S,
    FAILED_STATUSES,
    FINAL_STATUSES,
    RESTART_DELAY_S,
    Crashes,
    to_parameter,
)
from robolab_ros.graph.specs import Value

_POLL_S = 0.1


@dataclass
class _Child:
    name: str
    command: list[str]
    crashes: Crashes = field(default_factory=Crashes)
    process: subprocess.Popen[bytes] | None = None
    start_at_s: float = 0.0


def supervise(demo: str, nodes: Mapping[str, Mapping[str, Value]], environment: Mapping[str, str]) -> int:
    """Run until a node ends the demo or a signal comes. Returns the exit status."""
    children = [_Child(name, _command(demo, name, parameters)) for name, parameters in nodes.items()]
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: interrupted.set())
    with closing(HangWatch(environment)) as hangs:
        try:
            status = _run(children, {**environment, **hangs.environment}, hangs, interrupted)
        finally:
            last_statuses = _stop([child.process for child in children if child.process])
    # A node finds out only as it closes whether its file is whole.
    return status or next((each for each in last_statuses if each in FAILED_STATUSES), 0)


def _run(
    children: list[_Child], environment: Mapping[str, str], hangs: HangWatch, interrupted: threading.Event
) -> int:
    check_s = 0.0
    while not interrupted.is_set():
        for child in children:
            if (status := _tend(child, environment)) is not None:
                return status
        if time.monotonic() >= check_s:
            check_s = time.monotonic() + CHECK_S
            for news in hangs.check({child.name: child.process.pid for child in children if child.process}):
                print(news, file=sys.stderr, flush=True)
        time.sleep(_POLL_S)
    return 0


def _command(demo: str, name: str, parameters: Mapping[str, Value]) -> list[str]:
    # -P keeps the working folder off the path, where a stray `launch` or `yaml.py` would be imported.
    command = [sys.executable, "-P", "-m", "robolab_ros", "node", demo, name, "--ros-args"]
    for key, value in parameters.items():
        command += ["-p", f"{key}:={json.dumps(to_parameter(value), ensure_ascii=False)}"]
    return command


def _tend(child: _Child, environment: Mapping[str, str]) -> int | None:
    if child.process is None:
        if time.monotonic() >= child.start_at_s:
            # In a session of its own, a node hears of Ctrl-C once, from us, and not in mid-import.
            child.process = subprocess.Popen(
                child.command,
                env={**environment, **child.crashes.environment()},
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
        return None
    if (status := child.process.poll()) is None or status in FINAL_STATUSES:
        return status
    _kill_group(child.process)
    cause = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    if not child.crashes.may_restart(time.monotonic()):
        raise RobolabError(f"{child.name} {cause}, and has crashed too often to be started again")
    print(f"{child.name} {cause}; starting it again", file=sys.stderr, flush=True)
    child.process, child.start_at_s = None, time.monotonic() + RESTART_DELAY_S
    return None


def _stop(processes: list[subprocess.Popen[bytes]]) -> list[int]:
    deadline_s = time.monotonic() + EXIT_DEADLINE_S + _POLL_S
    for process in processes:
        process.terminate()
        process.send_signal(signal.SIGCONT)
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0.0, deadline_s - time.monotonic()))
        _kill_group(process)
    return [process.wait() for process in processes]


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    """End the node, if it is still there, and any worker that it left."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
