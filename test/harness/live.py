"""A demo started as a user starts it, with a probe on its graph."""

import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from harness.probe import Probe
from harness.waiting import TIMEOUT_S
from robolab_ros.graph import common
from robolab_ros.graph.network import SPARE_DOMAINS, claim_domain

ROBOLAB = (sys.executable, "-m", "robolab_ros")


def free_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]


def is_alive(process):
    """False for a zombie too: an orphan that has exited stays one until init gets round to it."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Live(Probe):
    """A spare domain and port, the processes started on them, and a Probe. Use it in a `with`."""

    def __init__(self, env=None):
        self.domain, self._reservation = claim_domain(random.sample(SPARE_DOMAINS, 60), reserve_only=True)
        self.port = free_port()
        self._folder = tempfile.TemporaryDirectory(prefix="robolab-")
        self.folder = Path(self._folder.name)
        self.env = {
            **os.environ,
            "ROS_DOMAIN_ID": str(self.domain),
            "ROBOLAB_DATA_DIR": str(self.folder / "data"),
            "PYTHONPATH": os.pathsep.join(
                filter(None, [str(Path(__file__).parents[1]), os.getenv("PYTHONPATH")])
            ),
            **(env or {}),
        }
        self.process, self._processes = None, []
        self._log = self.folder / "output.txt"
        self._log.touch()
        super().__init__(self.domain, self._assert_running)
        self.watch(common.HEALTH)
        self.watch(common.REFUSALS)

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        self.process = None
        for process in self._processes:
            self.stop(process)
        output = self.output
        print(output[-6000:])
        self._reservation.close()
        self._folder.cleanup()
        self.close()
        assert kind or "Traceback" not in output, output[output.find("Traceback") :][:4000]

    @property
    def output(self):
        """All that the processes have printed so far."""
        return self._log.read_text(errors="replace")

    def spawn(self, *command, cwd=None):
        """Start any command on this domain. It is stopped on the way out."""
        with self._log.open("ab") as log:
            process = subprocess.Popen(
                [str(word) for word in command], env=self.env, stdout=log, stderr=log, cwd=cwd or self.folder
            )
        self._processes.append(process)
        return process

    def start(self, demo, *options, wait=True, robolab=ROBOLAB):
        """Run `robolab DEMO OPTIONS...` and, unless told not to, wait until every node is up."""
        self.process = self.spawn(*robolab, demo, "--no-browser", "--port", self.port, *options)
        if wait:
            self.wait_ready()
        return self

    def wait_ready(self):
        health = self.wait_for(common.HEALTH, lambda health: health["ready"], len(self.watch(common.HEALTH)))
        self.meet()
        return health

    def wait_exit(self, timeout_s=2 * TIMEOUT_S):
        """The exit status of a demo that ends by itself."""
        return self.process.wait(timeout_s)

    def stop(self, process=None, number=signal.SIGINT):
        """Press Ctrl-C, and return the exit status."""
        process = process or self.process
        process.send_signal(number)
        with suppress(subprocess.TimeoutExpired):
            return process.wait(30)
        process.kill()
        return process.wait()

    def health_of(self, name, matches=lambda node: True):
        """The node's entry in `health`, once it matches."""

        def entry(health):
            return next((node for node in health["nodes"] if node["name"] == name and matches(node)), None)

        return entry(self.wait_for(common.HEALTH, entry))

    def pid(self, name):
        """The process of a node that this graph started."""

        def find():
            for parent in self._processes:
                with suppress(psutil.Error):
                    for child in psutil.Process(parent.pid).children(recursive=True):
                        with suppress(psutil.Error):
                            words = child.cmdline()
                            if "node" in words and words[words.index("node") + 2 :][:1] == [name]:
                                return child.pid
            return None

        return self.until(find, f"the process of {name}")

    def kill(self, name, number=signal.SIGKILL):
        """Signal a node, and return its pid."""
        os.kill(pid := self.pid(name), number)
        return pid

    def wait_rejoined(self, name, old_pid):
        """Wait until a killed node is back in a new process, and the whole graph is ready."""
        self.wait_all_rejoined({name: old_pid})

    def wait_all_rejoined(self, old_pids):
        def rejoined(health):
            return health["ready"] and not any(node["pid"] in old_pids.values() for node in health["nodes"])

        self.wait_for(common.HEALTH, rejoined)
        self.meet()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def _assert_running(self):
        status = self.process and self.process.poll()
        assert not status, f"the demo exited with status {status}:\n{self.output[-4000:]}"
