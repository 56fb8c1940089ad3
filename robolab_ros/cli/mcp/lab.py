"""What the tools act on, and the simulation that serves them when no demo is running."""

import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from robolab_ros.brain.documents import ResultState
from robolab_ros.brain.embodiment import Embodiment
from robolab_ros.brain.memory import Memory, memory_path
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.session import Session
from robolab_ros.errors import CancelledError
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.cameras import Cameras

POLL_S = 0.05


@dataclass(frozen=True)
class Outcome:
    state: ResultState
    moved: bool
    message: str
    measured: Sequence[Mapping[str, Any]] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Underway:
    phase: str
    share: float


class Lab(Protocol):
    """One thread makes all the calls, and none takes long, so that a stop is never kept waiting."""

    embodiment: Embodiment[Any]
    source: str

    def measure(self) -> tuple[JointSample, Sequence[SceneObject]]: ...

    @property
    def cameras(self) -> Cameras: ...

    def start(self, skills: list[dict[str, Any]]) -> None: ...

    def poll(self) -> Outcome | Underway:
        """Of the last skills that were started. It waits for about POLL_S."""

    def stop(self) -> None: ...

    def reset(self) -> None: ...

    def close(self) -> None: ...


class OwnSimulation:
    """Its time runs only during a motion, at `time_scale` times real time, or with 0 as fast as it can."""

    source = "a simulation of its own, which nobody is watching"

    def __init__(self, embodiment: Embodiment[Any], time_scale: float) -> None:
        self.embodiment, self._time_scale = embodiment, time_scale
        self._session = Session(
            OfflinePlanner(), Memory(memory_path(embodiment.scene)), embodiment=embodiment
        )
        self._worker, self._running = ThreadPoolExecutor(1), Future[Outcome]()
        self._running.set_result(Outcome("succeeded", False, ""))
        self._stopping, self._underway = threading.Event(), Underway("waiting", 0.0)
        # The engine's settings are the process's, so the worker holds this except while it reports.
        self._engine = threading.Lock()
        self._clocks_s = 0.0, 0.0

    @cached_property
    def cameras(self) -> Cameras:
        return self.embodiment.cameras()

    def measure(self) -> tuple[JointSample, Sequence[SceneObject]]:
        with self._engine:
            rig = self._session.rig
            return rig.simulation.joint_sample(), list(rig.world().objects.values())

    def start(self, skills: list[dict[str, Any]]) -> None:
        self._stopping.clear()
        self._underway = Underway("rehearsing", 0.0)
        self._running = self._worker.submit(self._run, skills)

    def poll(self) -> Outcome | Underway:
        try:
            return self._running.result(POLL_S)
        except TimeoutError:
            return self._underway

    def stop(self) -> None:
        self._stopping.set()
        self._running.exception()

    def reset(self) -> None:
        self.stop()
        self._session.reset()

    def close(self) -> None:
        self.stop()
        self._worker.shutdown()
        self._session.close()

    def _run(self, skills: list[dict[str, Any]]) -> Outcome:
        with self._engine:
            done = self._session.run_skills(skills, self._report)
        moved = bool(done.details["moved"])
        ending: ResultState = "cancelled" if self._stopping.is_set() else "failed" if moved else "refused"
        fields: Any = {key: done.details[key] for key in ("measured", "notes") if key in done.details}
        return Outcome("succeeded" if done.ok else ending, moved, done.message, **fields)

    def _report(self, phase: str, share: float) -> None:
        now_s, simulated_s = time.monotonic(), self._session.rig.simulation.time_s
        if phase != "moving" or self._underway.phase != "moving":
            self._clocks_s = now_s, simulated_s
        done, total = self._session.brain.rehearsed
        self._underway = Underway(phase, share if phase == "moving" else done / max(total, 1))
        due_s = self._clocks_s[0] + (simulated_s - self._clocks_s[1]) / (self._time_scale or float("inf"))
        self._engine.release()
        is_stopped = self._stopping.wait(max(due_s - now_s, 1e-4))
        self._engine.acquire()
        if is_stopped:
            raise CancelledError("stopped")
