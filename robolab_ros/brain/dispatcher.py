"""The live brain's state machine, with no ROS: it takes commands in turn, and answers each exactly once.

waiting ─► planning ⇄ rehearsing ⇄ moving ─► succeeded | refused | failed | cancelled

A task of several motions goes back from each to the execution, which judges it and plans the next.
"""

import traceback
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

from pydantic import ValidationError

from robolab_ros.brain.brain import MAX_COMMAND_CHARACTERS, Brain, Prepared, Skills
from robolab_ros.brain.conversation import AmbiguousError
from robolab_ros.brain.documents import (
    ArmCommand,
    ArmPlan,
    ArmResult,
    ArmStatus,
    CommandState,
    ResultState,
    TokenUsage,
)
from robolab_ros.brain.execution import LONGEST_WAIT_S, WATCH_AFTER_S, Verdict, is_still
from robolab_ros.brain.memory import Movement
from robolab_ros.brain.offline import OfflinePlanner, ends_in_stop, is_never_mind, is_stop
from robolab_ros.brain.planner import Answer, Planner, PlannerUnavailableError
from robolab_ros.brain.skills import first_fault
from robolab_ros.errors import CancelledError, RobolabError
from robolab_ros.manipulation.relations import Relations
from robolab_ros.motion.goals import GoalCode, GoalStatus, new_goal_id
from robolab_ros.motion.trajectory import Trajectory

_T = TypeVar("_T")
Ending = tuple[ResultState, str]

MAX_QUEUED = 8
# Enough for a full queue that is ended at once.
_RESULTS_KEPT = 12
# The controller answers within a tick, so this much simulated silence means that the goal was lost.
_ANSWER_WITHIN_S = 10.0

_STOPPED: Ending = "cancelled", "stopped"
_REPLACED: Ending = "cancelled", "interrupted: another goal took over the arm"
_RESET: Ending = "cancelled", "interrupted: the simulation was reset"
_CONTROLLER_LOST: Ending = "failed", "interrupted: motor_controller stopped answering, or was restarted"
_INTERRUPTIONS: dict[GoalCode, Ending] = {
    "stopped": _STOPPED,
    "cancelled": _STOPPED,
    "replaced": _REPLACED,
    "world_changed": _RESET,
    "controller_restarted": _CONTROLLER_LOST,
}
_NO_PLAN = dict.fromkeys(("text", "planner", "movement_plan", "educational_note", "success_criteria"), "")


class Port(Protocol):
    """All that the dispatcher does to the outside."""

    def send_goal(self, goal_id: str, motion: Trajectory | None) -> None:
        """Start a motion now or, with None, stop the arm."""

    def cancel_goal(self, goal_id: str) -> None:
        """Brake that motion alone. Unlike a stop, this is no order to anyone else."""

    def announce(self, document: ArmStatus | ArmPlan | ArmResult) -> None: ...

    def in_background(self, work: Callable[[], _T], then: Callable[[Future[_T]], object]) -> None:
        """One worker does all `work` in order, so the brain needs no lock. `then` runs on the main thread."""

    def post(self, callback: Callable[[], object]) -> None:
        """Run `callback` on the main thread."""


@dataclass(eq=False)
class Job:
    id: str
    text: str
    stored: Movement | Skills | None = None
    planner: Planner | None = None
    state: CommandState = "waiting"
    since_s: float | None = None
    """When it began to wait for rest, and later when its goal was sent."""
    ending: Ending | None = None
    """Set if it is cut short."""
    prepared: Prepared | None = None
    goal_id: str = ""
    goal: GoalStatus | None = None
    settling_s: float | None = None
    """Since when that motion has been over, or was given up because the world had changed."""
    usage: TokenUsage = field(default_factory=TokenUsage)
    progress: float = 0.0
    choices: list[str] | None = None


class Dispatcher:
    """Call every method on the main thread."""

    def __init__(self, brain: Brain, port: Port) -> None:
        self._brain, self._port = brain, port
        self._session = uuid.uuid4().hex[:12]
        self._queue: deque[Job] = deque()
        self._unanswered: list[Job] = []
        """The queue, and the jobs that have left it and wait for the worker."""
        self._history: deque[ArmResult] = deque(maxlen=_RESULTS_KEPT)
        self._usage, self._planner_fault = TokenUsage(), ""
        self._world = self._controller = ""
        self._own_goals: deque[str] = deque(maxlen=1000)
        self._other_goals: set[str] = set()
        self._seen: Relations | None = None
        self._now_s = 0.0

    def take(self, line: str, spoken: bool = False) -> None:
        """Plain words, or an ArmCommand as JSON. A stop does not wait its turn."""
        try:
            is_json = not spoken and line.lstrip().startswith("{")
            command = ArmCommand.model_validate_json(line) if is_json else ArmCommand(text=line)
        except ValidationError as error:
            reason = f'a command in JSON is {{"id": "...", "text": "..."}}; at {first_fault(error)}'
            self._answer(self._opened("", line), "refused", reason)
            return
        job = self._opened(command.id, command.text)
        job.planner = OfflinePlanner() if command.offline else None
        if command.skills is not None:
            job.stored = Skills(command.skills, command.text)
            job.text = job.text or ", ".join(str(skill.get("skill")) for skill in command.skills)
            self._enqueue(job)
        elif is_stop(job.text) or (self._queue and is_never_mind(job.text)):
            self._brain.drop_question()
            self._stop(_STOPPED)
            self._answer(job, "succeeded", "the arm was told to stop")
        elif spoken and ends_in_stop(job.text):
            self._stop(_STOPPED)
            self._answer(job, "cancelled", "stopped, and what was said before the stop was not done")
        else:
            self._enqueue(job)

    def replay(self, movement: Movement) -> None:
        job = self._opened("", movement.command)
        job.stored = movement
        self._enqueue(job)

    def use(self, planner: Planner) -> None:
        self._brain.planner, self._planner_fault = planner, ""
        self.announce_status()

    def on_sessions(self, world: str, controller: str) -> None:
        """The simulation's session, and that of the controller which it follows: empty if there is none."""
        if world != self._world:
            was, self._world, self._seen = self._world, world, None
            if was:
                self._start_afresh()
            self.announce_status()
        if controller != self._controller:
            self._controller = controller
            self._other_goals.clear()
            if self._under_way():
                self._interrupt(_CONTROLLER_LOST)

    def on_goal(self, goal: GoalStatus) -> None:
        job = self._under_way()
        if job and goal.id == job.goal_id:
            job.goal = goal
            if goal.code == "cancelled" and job.settling_s is not None:
                return
            if goal.code in _INTERRUPTIONS:
                self._interrupt(_INTERRUPTIONS[goal.code])
            elif goal.state == "aborted" and goal.code != "not_reached":
                job.ending = "failed", f"motor_controller gave up the motion: {goal.reason}"
                self._conclude(self._queue.popleft())
        elif goal.done:
            self._other_goals.discard(goal.id)
        elif goal.id not in self._own_goals:
            self._other_goals.add(goal.id)
            if goal.state == "accepted" and (job or goal.kind == "stop"):
                self._interrupt(_STOPPED if goal.kind == "stop" else _REPLACED)

    def look(self, world: Relations, now_s: float, objects_s: float) -> None:
        """The measured world, about ten times a simulated second. Its objects were seen at `objects_s`."""
        earlier, self._seen, self._now_s = self._seen, world, now_s
        if not (earlier and self._queue and self._controller):
            return
        job = self._queue[0]
        if job.state == "waiting" and not self._other_goals:
            job.since_s = now_s if job.since_s is None else job.since_s
            if is_still(earlier, world) or now_s > job.since_s + LONGEST_WAIT_S:
                job.state, job.planner = "planning", job.planner or self._brain.planner
                self.announce_status()
                self._port.in_background(
                    lambda: self._prepare(job, world), lambda done: self._on_prepared(job, done)
                )
        elif job.state == "moving":
            self._watch(job, world, min(now_s, objects_s))

    def forget(self) -> None:
        """The objects have been set out anew, in a simulation that goes on."""
        if (job := self._under_way()) and job.state == "moving":
            self._port.cancel_goal(job.goal_id)
        self._seen = None
        self._start_afresh()
        self.announce_status()

    def close(self) -> None:
        """Stop a motion that nobody will be watching, and answer at once."""
        if any(job.goal_id for job in self._queue):
            self._send(None)
        self._queue.clear()
        for job in list(self._unanswered):
            job.ending = job.ending or ("failed", "interrupted: brain_planner was shut down")
            self._answer(job, *job.ending)

    def announce_status(self) -> None:
        job, *queued = self._queue or [Job("", "", state="idle")]
        if job.prepared and job.state == "moving":
            goal = job.goal
            share = (self._now_s - goal.start_s) / max(goal.end_s - goal.start_s, 1e-6) if goal else 0.0
            job.progress = job.prepared.execution.progress(min(1.0, max(0.0, share)))
        status = ArmStatus(
            state=job.state,
            text=job.text[:MAX_COMMAND_CHARACTERS],
            progress=round(job.progress, 3),
            queued=[each.text[:MAX_COMMAND_CHARACTERS] for each in queued],
            planner=self._brain.planner.label,
            last=self._history[-1] if self._history else None,
            usage=self._usage,
            pending=[
                ArmCommand(id=each.id, text=each.text[:MAX_COMMAND_CHARACTERS]) for each in self._unanswered
            ],
            history=list(self._history),
            planner_fault=self._planner_fault,
            session=self._session,
            world=self._world,
        )
        self._port.announce(status)

    def _start_afresh(self) -> None:
        self._history.clear()
        self._interrupt(_RESET)
        self._port.in_background(self._brain.forget_turns, Future.result)
        self._port.announce(ArmPlan.model_validate({**_NO_PLAN, "duration_s": 0, "keyframes": []}))

    def _opened(self, command_id: str, text: str) -> Job:
        self._unanswered.append(job := Job(command_id or new_goal_id("command"), text))
        return job

    def _enqueue(self, job: Job) -> None:
        if len(self._queue) > MAX_QUEUED:
            self._answer(job, "refused", f"{MAX_QUEUED} commands are waiting already")
        else:
            self._queue.append(job)
            self.announce_status()

    def _under_way(self) -> Job | None:
        return self._queue[0] if self._queue and self._queue[0].state != "waiting" else None

    def _send(self, motion: Trajectory | None) -> str:
        self._own_goals.append(goal_id := new_goal_id("brain"))
        self._port.send_goal(goal_id, motion)
        return goal_id

    def _progress(self, job: Job, phase: str) -> None:
        """On the worker."""
        if job.ending:
            raise CancelledError(job.ending[1])
        done, total = self._brain.rehearsed
        progress = job.progress if job.prepared else done / max(total, 1)
        if (phase, progress) != (job.state, job.progress):
            job.state, job.progress = "planning" if phase == "planning" else "rehearsing", progress
            self._port.post(self.announce_status)

    def _prepare(self, job: Job, world: Relations) -> Prepared | Answer:
        try:
            return self._brain.consider(
                job.stored or job.text, world, partial(self._progress, job), job.planner
            )
        finally:
            job.usage = self._brain.usage

    def _on_prepared(self, job: Job, done: Future[Prepared | Answer]) -> None:
        self._usage += job.usage
        error = done.exception()
        if job.usage.requests and job.planner is self._brain.planner:
            self._planner_fault = str(error) if isinstance(error, PlannerUnavailableError) else ""
        if job.ending:
            self._answer(job, *job.ending)
        elif error:
            job.choices = list(error.names) if isinstance(error, AmbiguousError) else None
            self._answer(self._queue.popleft(), "refused", _reason(error))
        elif isinstance(result := done.result(), Answer):
            self._answer(self._queue.popleft(), "succeeded", result.text)
        else:
            job.prepared = result
            self._move(job)
            self._port.announce(result.document().model_copy(update={"id": job.id}))
            self.announce_status()

    def _move(self, job: Job) -> None:
        assert job.prepared
        if motion := job.prepared.execution.motion:
            job.state, job.since_s, job.goal, job.settling_s = "moving", self._now_s, None, None
            job.goal_id = self._send(motion)
        else:
            self._conclude(self._queue.popleft())

    def _watch(self, job: Job, world: Relations, measured_s: float) -> None:
        assert job.prepared
        goal, execution = job.goal, job.prepared.execution
        execution.see(world)
        if goal is None and self._now_s > (job.since_s or 0.0) + _ANSWER_WITHIN_S:
            self._stop(("failed", "motor_controller did not take the motion"))
        elif goal and job.settling_s is None:
            if goal.done and measured_s >= goal.end_s + WATCH_AFTER_S:
                job.settling_s = goal.end_s
            elif not goal.done and execution.is_upset():
                job.settling_s = self._now_s
                self._port.cancel_goal(job.goal_id)
        if job.ending or job.settling_s is None:
            self.announce_status()
        elif execution.has_settled(self._now_s - job.settling_s):
            job.state, checkpoint = "rehearsing", partial(self._progress, job, "rehearsing")
            self._port.in_background(lambda: execution.advance(checkpoint), partial(self._on_advanced, job))

    def _on_advanced(self, job: Job, done: Future[None]) -> None:
        if job.ending:
            return
        if error := done.exception():
            job.ending = "failed", _reason(error)
            self._conclude(self._queue.popleft())
        else:
            self._move(job)

    def _stop(self, ending: Ending) -> None:
        self._send(None)
        self._interrupt(ending)

    def _interrupt(self, ending: Ending) -> None:
        """End the present command and those that wait: they were meant for a world that has changed."""
        jobs, self._queue = self._queue, deque()
        for job in jobs:
            job.ending = ending
            if job.prepared:
                self._conclude(job)
            elif job.state == "waiting":
                self._answer(job, *ending)

    def _conclude(self, job: Job) -> None:
        prepared, ending = job.prepared, job.ending
        assert prepared

        def answer(done: Future[Verdict]) -> None:
            error = done.exception()
            verdict = Verdict(False, _reason(error)) if error else done.result()
            state, message = ending or ("succeeded" if verdict.ok else "failed", verdict.message)
            self._answer(job, state, message, verdict)

        self._port.in_background(lambda: self._brain.conclude(prepared, ending[1] if ending else ""), answer)

    def _answer(self, job: Job, state: ResultState, message: str, verdict: Verdict | None = None) -> None:
        if job not in self._unanswered:
            return
        self._unanswered.remove(job)
        label = "skills" if isinstance(job.stored, Skills) else (job.planner or self._brain.planner).label
        result = ArmResult(
            id=job.id,
            state=state,
            text=job.text[:MAX_COMMAND_CHARACTERS],
            ok=state == "succeeded",
            message=message,
            planner=job.prepared.planner if job.prepared else label,
            moved=bool(job.prepared and job.prepared.moves),
            usage=job.usage,
            choices=job.choices,
            measured=verdict.measured if verdict else None,
            notes=verdict.notes if verdict else None,
        )
        self._history.append(result)
        self.announce_status()
        self._port.announce(result)


def _reason(error: BaseException) -> str:
    if isinstance(error, RobolabError):
        return str(error)
    traceback.print_exception(error)
    return f"internal error: {error!r}"
