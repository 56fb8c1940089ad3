"""The life of one node's process: start, spin, and a prompt exit on a signal or when orphaned."""

import ctypes
import gc
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from robolab_ros.errors import InputError, RobolabError
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.hangs import PULSE_S, Pulse
from robolab_ros.graph.network import picture_variables
from robolab_ros.graph.processes import CRASHED, EXIT_DEADLINE_S, LAUNCHER_VARIABLE, to_parameter
from robolab_ros.imports import load_object
from robolab_ros.text import printable

if TYPE_CHECKING:
    from robolab_ros.nodes.base import LabNode

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SEE_PICTURES = ("hand_tracker", "bridge", "recorder")
_ORPHAN_CHECK_S = 0.25
_PR_SET_PDEATHSIG = 1


def run_node(demo: Demo, name: str, ros_arguments: Sequence[str] = ()) -> NoReturn:
    """Make a node, spin it until it finishes or is told to go, and end the process."""
    if name in _SEE_PICTURES:
        os.environ.update(picture_variables(os.environ))
    watchdog, pulse = _Watchdog(), Pulse()
    try:
        status = _spin(demo, name, ros_arguments, watchdog, pulse)
    except RobolabError as error:
        print(f"{name}: {error}", file=sys.stderr)
        status = error.exit_status
    except Exception:
        traceback.print_exc()
        status = CRASHED
    _exit(status)


def _spin(demo: Demo, name: str, ros_arguments: Sequence[str], watchdog: "_Watchdog", pulse: Pulse) -> int:
    # Imported only now that a signal can no longer cause a traceback.
    import rclpy
    from rclpy.exceptions import ParameterException
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    try:
        words = ["robolab", *map(_carried, ros_arguments)]
        rclpy.init(args=words, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {str(error).partition(', at ')[0]}") from None
    try:
        node = watchdog.node = load_object(demo.node(name).implementation)(demo)
    except ParameterException as error:
        raise InputError(str(error)) from None
    # What the node has loaded stays, and a search of it for garbage would hold up a callback.
    gc.freeze()
    node.long_job = pulse.long_job
    node.answer_roll_call()
    executor, done = SingleThreadedExecutor(), threading.Event()
    executor.add_node(node)
    heart = threading.Thread(target=node.beat, args=(done,), daemon=True)
    heart.start()
    try:
        while node.exit_status is None:
            pulse.beat()
            executor.spin_once(PULSE_S)
    finally:
        done.set()
        try:
            with pulse.long_job():
                node.close()
        finally:
            heart.join()
            # Leaving the graph properly spares the other nodes a 20 s wait for this one's lease to run out.
            node.destroy_node()
    return int(node.exit_status)


def _carried(argument: str) -> str:
    name, mark, value = argument.partition(":=")
    return f"{name}{mark}{value if printable(value, lines=True) == value else to_parameter(value)}"


class _Watchdog:
    """Python runs signal handlers only between bytecodes, so a thread hears them through a socket."""

    def __init__(self) -> None:
        self.node: LabNode | None = None
        self._reader, self._writer = socket.socketpair()
        self._reader.settimeout(_ORPHAN_CHECK_S)
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno())
        for number in _SIGNALS:
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: None)
        self._launcher = int(os.environ.pop(LAUNCHER_VARIABLE, 0))
        if self._launcher:
            when_orphaned(signal.SIGCONT)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        if self._launcher:
            _end_when_orphaned()
        number = self._wait()
        status = 0 if number == signal.SIGINT else 128 + number
        if self.node is not None:
            self.node.finish(status)
            time.sleep(EXIT_DEADLINE_S)
        _exit(status)

    def _wait(self) -> int:
        # The two differ when a launch prefix, such as a debugger, stands between.
        launcher, parent = self._launcher, os.getppid()
        while not launcher or (os.getppid() == parent and _exists(launcher)):
            with suppress(TimeoutError):
                if (number := self._reader.recv(1)[0]) in _SIGNALS:
                    return number
        return signal.SIGHUP


def when_orphaned(number: int) -> None:
    """Have Linux send this signal when the parent dies. Each thread may ask for one."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(number), 0, 0, 0)


def _end_when_orphaned() -> None:
    """For native code that hangs while it holds Python's lock, so that no thread of ours can run."""
    # As a handler, C's `alarm` takes SIGQUIT's number, 3, as its seconds: time enough for a clean exit.
    libc = ctypes.CDLL(None)
    libc.signal(int(signal.SIGQUIT), libc.alarm)
    when_orphaned(signal.SIGQUIT)


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _exit(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    # A library's worker thread must not be able to hold the process open.
    os._exit(status)
