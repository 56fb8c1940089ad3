"""From a command to a rehearsed motion, and from the measured motion to a verdict and a memory."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from robolab_ros.brain.conversation import Conversation, PastCommand
from robolab_ros.brain.documents import ArmPlan, ArmPose, PlanKeyframe, TokenUsage
from robolab_ros.brain.embodiment import Embodiment
from robolab_ros.brain.execution import Execution, Verdict
from robolab_ros.brain.memory import Memory, Movement
from robolab_ros.brain.offline import OfflinePlanner, is_never_mind, literal_claims
from robolab_ros.brain.planner import Answer, Planner, Request
from robolab_ros.brain.sentences import sentence
from robolab_ros.brain.sequence import MotionSequence
from robolab_ros.brain.skills import Plan, objects_named, steps_from
from robolab_ros.errors import CancelledError, InputError, RefusedError, RobolabError
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.segments import Milestone

MAX_COMMAND_CHARACTERS = 500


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
    return ClaudePlanner(key, model, timeout_s, base_url(endpoint))


def base_url(endpoint: str) -> str:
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


class Prepared:
    """A task that has passed its rehearsal."""

    def __init__(self, text: str, planner: str, plan: Plan, sequence: MotionSequence[Any]) -> None:
        self.text, self.planner, self.plan, self.sequence = text, planner, plan, sequence
        self.execution = Execution(sequence)
        self.moves = bool(sequence.milestones)

    def said(self, message: str) -> str:
        return sentence(message, self.sequence.start.bodies) if message else ""

    def document(self) -> ArmPlan:
        return ArmPlan(
            text=self.text,
            planner=self.planner,
            movement_plan=self.said(self.plan.movement_plan),
            educational_note=self.plan.educational_note,
            success_criteria=self.said(self.plan.success_criteria),
            duration_s=round(self.sequence.duration_s, 3),
            keyframes=[self._keyframe(each) for each in self.sequence.milestones],
        )

    def _keyframe(self, milestone: Milestone) -> PlanKeyframe:
        names = self.sequence.segments[0][1].trajectory.joint_names
        angles = dict(zip(names, milestone.pose.round(4).tolist(), strict=True))
        field = "joints" if angles.keys() == ArmPose.model_fields.keys() else "positions"
        return PlanKeyframe.model_validate(
            {"time_s": round(milestone.time_s, 3), "label": milestone.label, field: angles}
        )


class Brain:
    """It moves nothing itself: its caller runs the execution of what `consider` returns, and then calls
    `conclude`."""

    def __init__(self, planner: Planner, memory: Memory, embodiment: Embodiment[Any]) -> None:
        self.planner, self.memory, self.embodiment = planner, memory, embodiment
        self.memory_fault = ""
        self.rehearsed = 0, 0
        """How many of the latest command's goals have been rehearsed, and how many it has so far."""
        self._request = Request("put it on the table", embodiment.start(), embodiment)
        self._conversation: Conversation | None = None
        # The first command would wait for the grammar and the schema to be compiled.
        literal_claims(self._request)
        steps_from([], embodiment.skills)

    @property
    def usage(self) -> TokenUsage:
        """What the latest command has cost."""
        return self._request.usage

    def consider(
        self,
        command: str | Movement | Skills,
        world: Relations,
        progress: Callable[[str], None] = lambda phase: None,
        planner: Planner | None = None,
    ) -> Prepared | Answer:
        """Answer a question, plan and rehearse a command, or rehearse stored or given skills. Raises
        RobolabError.

        `progress` is called often with `planning` or `rehearsing`, and may raise CancelledError. `planner`
        plans this command in place of the brain's own.
        """
        try:
            found = self._considered(command, world, progress, planner)
        except RobolabError as error:
            if not isinstance(error, CancelledError):
                error.args = (sentence(str(error), world.bodies),)
            raise
        return replace(found, text=sentence(found.text, world.bodies)) if isinstance(found, Answer) else found

    def _considered(
        self,
        command: str | Movement | Skills,
        world: Relations,
        progress: Callable[[str], None],
        planner: Planner | None,
    ) -> Prepared | Answer:
        def rehearsing(done: int, total: int) -> None:
            self.rehearsed = done, total
            progress("rehearsing")

        self.rehearsed = 0, 0
        self._request = request = Request(
            "",
            world,
            self.embodiment,
            self.conversation,
            checkpoint=lambda: progress("planning"),
            rehearsing=rehearsing,
        )
        if isinstance(command, Movement):
            return self._prepared(command.command, "memory", command.plan)
        if isinstance(command, Skills):
            plan = _plan_of(command, self.embodiment)
            return self._prepared(
                (command.title or plan.movement_plan)[:MAX_COMMAND_CHARACTERS], "skills", plan
            )
        if len(command) > MAX_COMMAND_CHARACTERS:
            raise RefusedError(f"a command may have at most {MAX_COMMAND_CHARACTERS} characters")
        # A shell hands on bytes that are not UTF-8 as lone surrogates, which no JSON writer takes.
        if not (text := " ".join(command.encode(errors="replace").decode().split())):
            raise RefusedError("the command is empty")
        if is_never_mind(text):
            self.drop_question()
            self.conversation.add(PastCommand(text, True, "nothing more will be done"))
            return Answer("all right, nothing more will be done")
        request.checkpoint()
        request.text, request.similar = text, self._recalled(text)
        return self._planned(planner or self.planner)

    @property
    def conversation(self) -> Conversation:
        if self._conversation is None:
            start = self.embodiment.start()
            self._conversation = Conversation(dict.fromkeys(start.bodies, start))
        return self._conversation

    def conclude(self, prepared: Prepared, interruption: str = "") -> Verdict:
        """`interruption` says why the task was cut short, if it was."""
        execution, about = prepared.execution, objects_named(prepared.plan.steps)
        said, judged = prepared.said, None if interruption else execution.verdict
        verdict = Verdict(
            bool(judged and judged.ok),
            said(judged.message) if judged else interruption,
            execution.measured,
            [*map(said, execution.notes)],
        )
        self.conversation.add(
            PastCommand(prepared.text, verdict.ok, verdict.message, about, True, execution.moved_from)
        )
        if verdict.ok and prepared.moves and prepared.planner != "memory":
            try:
                self.memory.add(prepared.text, prepared.planner, prepared.plan, said(execution.summary))
                self.memory_fault = ""
            except InputError as error:
                self.memory_fault = str(error)
        return verdict

    def drop_question(self) -> None:
        """Any thread may call this."""
        if conversation := self._conversation:
            conversation.unclear = None

    def forget_turns(self) -> None:
        """After a reset, "it" and "back" have nothing to refer to."""
        self._conversation = None

    def close(self) -> None:
        self.embodiment.close()

    def _planned(self, planner: Planner) -> Prepared | Answer:
        request, text, passed = self._request, self._request.text, []

        def try_out(plan: Plan, rehearsed: MotionSequence[Any] | None = None) -> None:
            passed.append(self._prepared(request.text, planner.label, plan, rehearsed))

        try:
            answer = planner.plan(request, try_out)
        except CancelledError:
            raise
        except RobolabError as error:
            self.conversation.add(PastCommand(text, False, f"refused, and nothing moved: {error}"))
            raise
        if answer:
            self.conversation.add(PastCommand(text, True, answer.text, answer.about))
        return answer or passed[-1]

    def _prepared(
        self, text: str, planner: str, plan: Plan, sequence: MotionSequence[Any] | None = None
    ) -> Prepared:
        plan = plan.checked(self.embodiment.skills)
        if sequence is None:
            sequence = self._request.sequence()
            for step in plan.steps:
                sequence = sequence.applied(step)
            sequence = sequence.claiming(*literal_claims(self._request))
        return Prepared(text, planner, plan, sequence)

    def _recalled(self, text: str) -> tuple[Movement, ...]:
        # The arm works without its memory.
        try:
            return self.memory.similar(text)
        except InputError as error:
            self.memory_fault = str(error)
            return ()


def _plan_of(skills: Skills, embodiment: Embodiment[Any]) -> Plan:
    if not (steps := steps_from(skills.steps, embodiment.skills)):
        raise RefusedError("the list of skills is empty")
    fields = (step.model_dump(mode="json", exclude={"keyframes"}, exclude_none=True) for step in steps)
    said = ", then ".join(" ".join(map(str, each.values())) for each in fields)
    return Plan(movement_plan=said.replace("'", ""), steps=steps)
