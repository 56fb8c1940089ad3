"""Starts a demo's nodes, starts again those that crash, and leaves none behind.

Most of a node's start, and of its memory, goes on imports that all the nodes have in common. So the
supervisor makes those once, and each node is a fork of it.
"""

import ctypes
import functools
import gc
import importlib
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from multiprocessing.process import BaseProcess
from pathlib import Path

from robolab_ros.errors import RobolabError
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.hangs import CHECK_S, HangWatch
from robolab_ros.graph.processes import (
    EXIT_DEADLINE_S,
    FAILED_STATUSES,
    FINAL_STATUSES,
    RESTART_DELAY_S,
    Crashes,
    can_fork,
    to_parameter,
)
from robolab_ros.graph.specs import Value
from robolab_ros.imports import load_object
from robolab_ros.nodes.process import run_node

_POLL_S = 0.1
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Asked once, for the grader's many graphs: importing rclpy adds two threads of LTTng's, which no fork needs.
_could_fork = functools.cache(can_fork)


@dataclass
class _Child:
    reference: str
    name: str
    parameters: Mapping[str, Value]
    shares_imports: bool
    ros_arguments: Sequence[str]
    crashes: Crashes = field(default_factory=Crashes)
    process: BaseProcess | None = None
    start_at_s: float = 0.0

    def tend(self, environment: Mapping[str, str]) -> int | None:
        """The demo's exit status, if this node has ended it."""
        if self.process is None:
            if time.monotonic() >= self.start_at_s:
                added = {**environment, **self.crashes.environment()}
                self.process = multiprocessing.get_context("fork").Process(target=self._become, args=(added,))
                self.process.start()
            return None
        if (status := self.process.exitcode) is None or status in FINAL_STATUSES:
            return status
        _kill_group(self.process)
        cause = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        if not self.crashes.may_restart(time.monotonic()):
            raise RobolabError(f"{self.name} {cause}, and has crashed too often to be started again")
        print(f"{self.name} {cause}; starting it again", file=sys.stderr, flush=True)
        self.process, self.start_at_s = None, time.monotonic() + RESTART_DELAY_S
        return None

    def _become(self, environment: Mapping[str, str]) -> None:
        # In a session of its own, a node hears of Ctrl-C once, from us.
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.environ.update(environment)
        words, ros_arguments = ["node", self.reference, self.name], ["--ros-args", *self.ros_arguments]
        for key, value in self.parameters.items():
            ros_arguments += ["-p", f"{key}:={json.dumps(to_parameter(value), ensure_ascii=False)}"]
        if not self.shares_imports:
            # -P keeps the working folder off the path, where a stray `launch` or `yaml.py` would be imported.
            os.execv(sys.executable, [sys.executable, "-P", "-m", "robolab_ros", *words, *ros_arguments])
        _set_command_line(["robolab", *words])
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        run_node(load_demo(self.reference), self.name, ros_arguments)


def supervise(
    reference: str,
    nodes: Mapping[str, Mapping[str, Value]],
    chores: Sequence[Callable[[], bool]] = (),
    ros_arguments: Sequence[str] = (),
) -> int:
    """Run until a node ends the demo or a signal comes. Returns the exit status.

    Each of the `chores` is called now and then, until it returns True. Every node gets `ros_arguments`.
    """
    interrupted = threading.Event()
    for number in _SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: interrupted.set())
    if shares_imports := _could_fork():
        _import_nodes(load_demo(reference), nodes)
    children = [
        _Child(reference, name, values, shares_imports, ros_arguments) for name, values in nodes.items()
    ]
    with closing(HangWatch(os.environ)) as hangs:
        try:
            status = _run(children, chores, hangs, interrupted)
        finally:
            last_statuses = _stop([child.process for child in children if child.process])
    # A node finds out only as it closes whether its file is whole.
    return status or next((each for each in last_statuses if each in FAILED_STATUSES), 0)


def _import_nodes(demo: Demo, names: Collection[str]) -> None:
    plugins = {
        "physics_sim": demo.world,
        "motor_controller": demo.controller,
        "diagnostics": demo.diagnostics,
    }
    parts = [part for name in names for part in (demo.node(name), plugins.get(name)) if part]
    for module in (part.implementation.partition(":")[0] for part in parts):
        # Other people's modules may do anything as they are imported.
        if module.startswith("robolab_ros."):
            importlib.import_module(module)
    if demo.warm_up and "motor_controller" in names:
        load_object(demo.warm_up)()
    gc.collect()
    # The collector writes to each object that it visits, and a page that is written is no longer shared.
    gc.freeze()


def _set_command_line(words: Sequence[str]) -> None:
    """So that `ps` and `top` tell the nodes apart. Linux shows whatever is where the arguments once were."""
    start, end = map(int, Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[45:47])
    line = b"\0".join(map(os.fsencode, words))[: end - start - 1]
    ctypes.memmove(start, line.ljust(end - start, b"\0"), end - start)


def _run(
    children: list[_Child],
    chores: Sequence[Callable[[], bool]],
    hangs: HangWatch,
    interrupted: threading.Event,
) -> int:
    check_s = 0.0
    while not interrupted.is_set():
        for child in children:
            if (status := child.tend(hangs.environment)) is not None:
                return status
        chores = [chore for chore in chores if not chore()]
        if time.monotonic() >= check_s:
            check_s = time.monotonic() + CHECK_S
            pids = {child.name: child.process.pid or 0 for child in children if child.process}
            for news in hangs.check(pids):
                print(news, file=sys.stderr, flush=True)
        time.sleep(_POLL_S)
    return 0


def _stop(processes: list[BaseProcess]) -> list[int]:
    deadline_s = time.monotonic() + EXIT_DEADLINE_S + _POLL_S
    for process in processes:
        if process.pid and process.is_alive():
            process.terminate()
            os.kill(process.pid, signal.SIGCONT)
    for process in processes:
        process.join(max(0.0, deadline_s - time.monotonic()))
        _kill_group(process)
        process.join()
    return [process.exitcode or 0 for process in processes]


def _kill_group(process: BaseProcess) -> None:
    """End the node, if it is still there, and any worker that it left."""
    assert process.pid
    process.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
