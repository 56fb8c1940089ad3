"""One episode, as the grader sees it: when to start the student's command, when it is over, and why."""

import signal
import time
from collections.abc import Sequence
from pathlib import Path

from robolab_ros.errors import RobolabError
from robolab_ros.grading.report import SeedResult
from robolab_ros.grading.student import StudentProcess
from robolab_ros.graph.grading import Progress
from robolab_ros.text import printable

_START_S = 120.0
# A node may end as soon as it has sent its last goal, and what it lets go of must come to rest.
_SETTLING_S = 2.0
# The clock waits for a node that sends commands, so a slow one also has a limit in real time.
_SLOWEST = 10


class OverError(Exception):
    """Ends the graph."""


class GradedAttempt:
    def __init__(self, command: Sequence[str], progress_path: Path, limit_s: float) -> None:
        self._command, self._path, self._limit_s = command, progress_path, limit_s
        self._student: StudentProcess | None = None
        self._since_wall_s = time.monotonic()
        self._exited_s: float | None = None
        self._began_s, self._fault = 0.0, ""

    def tend(self) -> bool:
        """A chore for the supervisor, which is never done. Raises OverError."""
        waited_s = time.monotonic() - self._since_wall_s
        if not self._path.exists():
            if waited_s > _START_S:
                raise RobolabError(f"the simulation did not start in {_START_S:.0f} s")
        elif self._student is None:
            self._start()
        elif (fault := self._ending(self._progress(), self._student.poll(), waited_s)) is not None:
            self._fault = fault
            raise OverError
        return False

    def close(self) -> None:
        if self._student:
            self._student.stop()

    def result(self, seed: int) -> SeedResult:
        """Once the graph has gone, and physics has said its last."""
        progress = self._progress()
        grade = progress.grade
        success = grade.success and not self._fault
        idle = "" if progress.has_moved else "the robot never moved"
        causes = () if success else (self._fault, progress.refusal, idle or grade.reason)
        graded = SeedResult(**dict(grade), seed=seed, output=self._student.output if self._student else "")
        return graded.model_copy(
            update={"success": success, "reason": printable("; ".join(filter(None, causes)))}
        )

    def _start(self) -> None:
        try:
            self._student, self._since_wall_s = StudentProcess(self._command), time.monotonic()
        except OSError as error:
            self._fault = f"{self._command[0]} could not be started: {error.strerror}"
            raise OverError from None
        self._began_s = self._progress().time_s

    def _progress(self) -> Progress:
        return Progress.model_validate_json(self._path.read_bytes())

    def _ending(self, progress: Progress, status: int | None, waited_s: float) -> str | None:
        """None while it goes on. Then the node's fault, or "" if the world alone decides."""
        if progress.is_over:
            return ""
        if status:
            how = f"was killed: {signal.strsignal(-status)}" if status < 0 else f"exited with status {status}"
            return f"the node {how}"
        if status == 0:
            self._exited_s = self._exited_s or progress.time_s
            if min(progress.still_s, progress.time_s - self._exited_s) >= _SETTLING_S:
                return ""
        if progress.time_s - self._began_s > self._limit_s:
            return f"the time limit of {self._limit_s:g} s has passed"
        if waited_s > (most_s := _SLOWEST * self._limit_s):
            return f"the node was too slow: {most_s:g} s of real time have passed"
        return None
