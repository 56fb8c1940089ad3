"""From a command to a rehearsed motion, and from the measured motion to a verdict and a memory."""

import os
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.embodiment import Crates
from robolab_ros.brain.crates.judge import Verdict
from robolab_ros.brain.documents import ArmPlan
from robolab_ros.brain.embodiment import Embodiment, Execution
from robolab_ros.brain.language.literal import literal_claims
from robolab_ros.brain.language.planner import OfflinePlanner
from robolab_ros.brain.memory import Memory, Movement
from robolab_ros.brain.plan import Plan, crates_named
from robolab_ros.brain.planner import AmbiguousError, Answer, PastCommand, Planner, Request, Usage
from robolab_ros.brain.tool import _plan_of
from robolab_ros.errors import CancelledError, InputError, RefusedError, RobolabError
from robolab_ros.models.arm import GRIP_FORCE_N

MAX_COMMAND_CHARACTERS = 500
_TURNS_KEPT = 6


def choose_planner(
    choice: str, model: str, timeout_s: float, endpoint: str = "", send_key: bool = False
) -> Planner:
    """The planner called `claude`, `offline` or `auto`.

    `auto` is the model at `endpoint` if one is given, else Claude where ANTHROPIC_API_KEY is set, and else
    the offline planner. An endpoint gets the key in ROBOLAB_ENDPOINT_KEY, and ANTHROPIC_API_KEY only with
    `send_key`.
    """
    key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
    if choice == "offline" or (choice == "auto" and not key and not endpoint):
        return OfflinePlanner()
    if not key and (send_key or not endpoint):
        raise InputError("the claude planner needs ANTHROPIC_API_KEY; set it, or use the offline planner")
    from robolab_ros.brain.claude import ClaudePlanner

    if endpoint and not send_key:
        key = os.environ.get("ROBOLAB_ENDPOINT_KEY", "").strip()
    return ClaudePlanner(key, model, timeout_s, _base_url(endpoint))


def _base_url(endpoint: str) -> str:
    """The SDK adds /v1/messages itself."""
    try:
        parts = urlsplit(endpoint)
        is_url = (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and endpoint.isprintable()
        )
    except ValueError:
        is_url = False
    if endpoint and not is_url:
        raise InputError("the endpoint must be a URL, such as http://127.0.0.1:8080")
    if endpoint and (parts.username or parts.query):
        raise InputError("the endpoint's URL is shown and recorded, so put its key in ROBOLAB_ENDPOINT_KEY")
    return endpoint.rstrip("/").removesuffix("/messages").removesuffix("/v1")


@dataclass(frozen=True)
class Skills:
    """A command that needs no planner: the embodiment's skills, as JSON values."""

    steps: Sequence[object]
    title: str = ""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A motion that has passed its rehearsal."""

    text: str
    planner: str
    plan: Plan
    sequence: Any
    """A `MotionSequence` for the crate arm."""
    embodiment: Embodiment[Any] = field(default_factory=Crates)

    @cached_property
    def execution(self) -> Execution[Any]:
        return self.embodiment.begin(self.sequence)

    def document(self) -> ArmPlan:
        return ArmPlan(
            text=self.text,
            planner=self.planner,
            **self.plan.model_dump(exclude={"steps"}),
            duration_s=round(self.sequence.duration_s, 3),
            keyframes=[self.embodiment.keyframe(each) for each in self.sequence.milestones],
        )

    def summary(self) -> dict[str, object]:
        """The document as plain values."""
        return self.document().model_dump()


class Brain:
    """It moves nothing itself: its caller runs the execution of what `prepare` returns, and then calls
    `conclude`."""

    def __init__(
        self,
        planner: Planner,
        memory: Memory,
        grip_force_n: float = GRIP_FORCE_N,
        layout: int | None = None,
        embodiment: Embodiment[Any] | None = None,
    ) -> None:
        """With no `embodiment` it has the crate arm, with that grip, and crates that began in that layout."""
        self.planner = planner
        self.memory = memory
        self.usage = Usage()
        """What the latest command has cost."""
        self.memory_fault = ""
        if embodiment is None:
            embodiment = Crates(grip_force_n, layout)
            # Built now, or the first command would wait for it.
            assert embodiment.scratch
        self.embodiment = embodiment
        memory.plan_type = embodiment.plan_type
        self._turns: deque[PastCommand] = deque(maxlen=_TURNS_KEPT)
        self._origins: dict[str, Floats] = {}
        self._began: Mapping[str, Floats] = {}

    def prepare(
        self,
        command: str | Movement | Skills,
        world: Any,
        progress: Callable[[str], None] = lambda phase: None,
        planner: Planner | None = None,
    ) -> Prepared:
        """As `consider`, for what must be a motion: a question is refused, with its answer."""
        if isinstance(result := self.consider(command, world, progress, planner), Answer):
            raise RefusedError(f"that is a question: {result.text}")
        return result

    def consider(
        self,
        command: str | Movement | Skills,
        world: Any,
        progress: Callable[[str], None] = lambda phase: None,
        planner: Planner | None = None,
    ) -> Prepared | Answer:
        """Answer a question, plan and rehearse a command, or rehearse stored or given skills. Raises
        RobolabError.

        `progress` is called often with `planning` or `rehearsing`, and may raise CancelledError. `planner`
        plans this command in place of the brain's own.
        """
        self.usage, planner, embodiment = Usage(), planner or self.planner, self.embodiment
        passed: list[tuple[Plan, Any]] = []
        request: Request[Any] | None = None
        self._began = self._began or embodiment.beginnings(world)

        def try_out(plan: Plan, composed: Any = None) -> None:
            progress("rehearsing")
            asked = literal_claims(request) if request and not composed else []
            try:
                passed.append(
                    (plan, embodiment.rehearsed(world, plan, asked, composed, lambda: progress("rehearsing")))
                )
            except RefusedError:
                progress("planning")
                raise

        if isinstance(command, Movement):
            try_out(command.plan)
            return Prepared(command.command, "memory", *passed[-1], embodiment)
        if isinstance(command, Skills):
            try_out(plan := _plan_of(command.steps, embodiment.plan_type))
            return Prepared(
                (command.title or plan.movement_plan)[:MAX_COMMAND_CHARACTERS],
                "skills",
                *passed[-1],
                embodiment,
            )
        if len(command) > MAX_COMMAND_CHARACTERS:
            raise RefusedError(f"a command may have at most {MAX_COMMAND_CHARACTERS} characters")
        # A shell hands on bytes that are not UTF-8 as lone surrogates, which no JSON writer takes.
        if not (text := " ".join(command.encode(errors="replace").decode().split())):
            raise RefusedError("the command is empty")
        progress("planning")
        request = Request(
            text,
            world,
            tuple(self._turns),
            dict(self._origins),
            self._recalled(text),
            self.usage,
            lambda: progress("planning"),
            self._began,
            embodiment,
            lambda: progress("rehearsing"),
        )
        try:
            answer = planner.plan(request, try_out)
        except CancelledError:
            raise
        except RobolabError as error:
            unclear = error.unclear if isinstance(error, AmbiguousError) else None
            self._remember(PastCommand(text, False, f"refused, and nothing moved: {error}", unclear=unclear))
            raise
        if isinstance(answer, Answer):
            self._remember(PastCommand(text, True, answer.text, answer.about))
            return answer
        return Prepared(next(iter(request.meant), text), planner.label, *passed[-1], embodiment)

    def conclude(self, prepared: Prepared, trace: Sequence[Any], interruption: str = "") -> Verdict:
        """Judge what was measured of the last motion. `interruption` says why it was cut short, if it was."""
        execution = prepared.execution
        if interruption:
            execution.note(trace)
        elif not prepared.embodiment.replans:
            execution.advance(trace, lambda: None)
        verdict = Verdict(False, interruption) if interruption or not execution.verdict else execution.verdict
        self._origins |= execution.moved_from
        named = crates_named(prepared.plan.steps)
        self._turns.append(
            PastCommand(
                prepared.text, verdict.ok, verdict.message, named, prepared.plan, execution.moved_from
            )
        )
        if verdict.ok and prepared.sequence.milestones and prepared.planner != "memory":
            try:
                self.memory.add(prepared.text, prepared.planner, prepared.plan)
                self.memory_fault = ""
            except InputError as error:
                self.memory_fault = str(error)
        return verdict

    def forget_turns(self) -> None:
        """After a reset, "it" and "back" have nothing to refer to."""
        self._turns.clear()
        self._origins.clear()
        self._began = {}

    def close(self) -> None:
        self.embodiment.close()

    def _remember(self, turn: PastCommand) -> None:
        """However many questions follow a motion, "undo" and "what did you move?" still find it."""
        moved = [index for index, each in enumerate(self._turns) if each.plan]
        if len(self._turns) == _TURNS_KEPT and moved == [0]:
            del self._turns[1]
        self._turns.append(turn)

    def _recalled(self, text: str) -> tuple[Movement, ...]:
        # The arm works without its memory.
        try:
            return self.memory.similar(text)
        except InputError as error:
            self.memory_fault = str(error)
            return ()
