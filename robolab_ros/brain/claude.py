"""A model as the planner: Claude, or any other behind the Messages API. The key goes to the SDK and
nowhere else."""

import json
import os
import threading
from concurrent.futures import Future, wait
from typing import Any

import anthropic
from anthropic.types import Message, MessageParam, ToolParam, ToolResultBlockParam

from robolab_ros.brain.documents import TokenUsage
from robolab_ros.brain.offline import is_question
from robolab_ros.brain.planner import Answer, PlannerUnavailableError, Request, TryOut
from robolab_ros.brain.prompt import system_prompt, user_message
from robolab_ros.brain.skills import Speed
from robolab_ros.brain.tool import TOOL_NAME, input_schema, plan_from
from robolab_ros.errors import InputError, RefusedError

MAX_ATTEMPTS = 3
# Thinking counts against this too.
_MAX_TOKENS = 16_000
_POLL_S = 0.05
# A small local model that has lost its way writes on until it is stopped.
_MAX_TOKENS_ELSEWHERE = 4000
_TOO_LARGE = ("grammar is too large", "too complex", "too many optional parameters", "with union types")
_REDACTED, _SECRET_PART = "[the key]", 8
_NO_TOOLS = (
    "A model plans by calling a tool, and words alone move nothing. If it never calls one, choose a model "
    "that can (llama.cpp needs --jinja), or use the offline planner"
)
_UNUSABLE = {
    "max_tokens": "{}'s answer was cut off at its token limit",
    "refusal": "{} refused the request",
    "model_context_window_exceeded": "{}'s answer was cut off: the conversation is too long for the model",
}
_STATUSES = {
    401: "the API key was not accepted; check ANTHROPIC_API_KEY, or use the offline planner",
    402: "the account has a billing problem",
    403: "the API key is not allowed to do this",
    404: "the model was not found; check the `model` option",
    429: "the rate limit has been reached; try again shortly",
    529: "the service is overloaded; try again shortly",
}
_STATUSES_ELSEWHERE = {
    401: "it wants a key; put that in ROBOLAB_ENDPOINT_KEY",
    404: "it has no such model, or does not speak the Messages API; check `model` and `endpoint`",
}


class ClaudePlanner:
    def __init__(self, key: str, model: str, timeout_s: float, endpoint: str = "") -> None:
        """An `endpoint` gets `key`, which may then be empty, and nothing from the environment."""
        self._key, self.label, self._timeout_s, self._endpoint = key, model, timeout_s, endpoint
        self._name = model if endpoint else "Claude"
        # The HTTP library would quote a key that cannot go in a header.
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("the API key holds a character that no key has; copy it again")
        # The SDK adds these to every request, and they may hold a gateway's credentials.
        lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
        custom = dict(line.split(":", 1) for line in lines if ":" in line)
        self._secrets = [key, os.environ.get("ANTHROPIC_AUTH_TOKEN", ""), *map(str.strip, custom.values())]
        self._headers: dict[str, Any] = {}
        self._strict = True
        if endpoint:
            self._headers = {name.strip(): anthropic.omit for name in custom}
            self._headers["Authorization"] = f"Bearer {key}" if key else anthropic.omit
        # Given a key, even a dummy, the SDK looks for no other.
        self._client = anthropic.Anthropic(
            api_key=key or "none", base_url=endpoint or None, timeout=timeout_s, max_retries=1
        )

    def plan(self, request: Request, try_out: TryOut) -> Answer | None:
        messages: list[MessageParam] = [{"role": "user", "content": user_message(request)}]
        reason, asks = "", is_question(request)
        for _ in range(MAX_ATTEMPTS):
            answer = self._answer(messages, request)
            if answer.stop_reason == "schema_enforcement_failed":
                # The API's advice is to send the same request again. The broken answer is left out of it.
                reason = "the answer did not fit the tool's schema"
                continue
            if not (calls := [block for block in answer.content if block.type == "tool_use"]):
                return self._in_words(answer, asks is not False)
            try:
                if [call.name for call in calls] != [TOOL_NAME]:
                    raise RefusedError(f"the answer must be exactly one call of {TOOL_NAME}")
                plan = plan_from(
                    json.loads(self._redacted(json.dumps(calls[0].input))), request.embodiment.skills
                )
                if all(isinstance(step, Speed) for step in plan.steps):
                    break
                if asks:
                    raise RefusedError("that was a question, and is to be answered in words")
                try_out(plan)
                return None
            except RefusedError as error:
                reason = str(error)
            results = [
                ToolResultBlockParam(
                    type="tool_result", tool_use_id=call.id, is_error=True, content=f"Nothing moved: {reason}"
                )
                for call in calls
            ]
            # The API wants its thinking blocks back as they came.
            messages += [answer.to_param(), {"role": "user", "content": results}]
        else:
            raise self._refusal(f"none of {self._name}'s {MAX_ATTEMPTS} plans worked; in the last, {reason}")
        if asks and plan.movement_plan.strip():
            return Answer(self._safe(plan.movement_plan))
        raise self._refusal(f"{self._name} declined: {plan.movement_plan}")

    def _in_words(self, answer: Message, was_asked: bool) -> Answer:
        """Words answer a question. After a command they are a refusal, or a question back, whatever they
        claim."""
        texts = (block.text for block in answer.content if block.type == "text")
        if not (said := self._redacted(" ".join(texts)).strip()):
            raise self._refusal(f"{self._name}'s answer was empty")
        if was_asked:
            return Answer(self._safe(said))
        if said.endswith("?") and len(said) < 300:
            raise self._refusal(f"{self._name} asks: {said}")
        advice = f". {_NO_TOOLS}" if self._endpoint else ""
        raise self._refusal(f'{self._name} made no plan, and said "{said[:300]}"{advice}')

    def _answer(self, messages: list[MessageParam], request: Request) -> Message:
        """Ask on a thread that can be left behind, so that a stop does not wait for the network."""
        pending: Future[Message] = Future()
        system, tool = (
            system_prompt(request.embodiment),
            ToolParam(
                name=TOOL_NAME,
                description="Rehearse a movement of the arm and, if it works, carry it out.",
                input_schema=input_schema(request.embodiment.skills),
            ),
        )

        def ask() -> None:
            try:
                pending.set_result(self._create(messages, system, tool))
            except Exception as error:
                pending.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        request.usage += TokenUsage(requests=1)
        while not wait([pending], _POLL_S).done:
            request.checkpoint()
        answer = pending.result()
        request.usage += TokenUsage(
            input_tokens=answer.usage.input_tokens or 0,
            output_tokens=answer.usage.output_tokens or 0,
            cache_read_tokens=answer.usage.cache_read_input_tokens or 0,
            cache_write_tokens=answer.usage.cache_creation_input_tokens or 0,
        )
        if answer.stop_reason in _UNUSABLE:
            explanation = answer.stop_details and answer.stop_details.explanation
            reason = _UNUSABLE[answer.stop_reason].format(self._name) + (
                f": {explanation}" if explanation else ""
            )
            called = any(block.type == "tool_use" for block in answer.content)
            raise self._refusal(reason + f". {_NO_TOOLS}" * (bool(self._endpoint) and not called))
        return answer

    def _create(self, messages: list[MessageParam], system: str, tool: ToolParam) -> Message:
        server = f"the server at {self._endpoint}" if self._endpoint else "Claude's API"
        try:
            answer = self._client.messages.create(
                model=self.label,
                max_tokens=_MAX_TOKENS_ELSEWHERE if self._endpoint else _MAX_TOKENS,
                # A breakpoint on the system prompt caches the tool too, which comes before it.
                system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
                tools=[{**tool, "strict": True} if self._strict else tool],
                # The newest models reject a forced choice of tool.
                tool_choice={"type": "auto", "disable_parallel_tool_use": True},
                messages=messages,
                extra_headers=self._headers,
            )
        except anthropic.APITimeoutError:
            raise self._unavailable(
                f"{self._name} timed out: no answer within {self._timeout_s:g} s, twice"
            ) from None
        except anthropic.APIConnectionError:
            raise self._unavailable(
                f"{server} could not be reached; check the network, or use the offline planner"
            ) from None
        except anthropic.APIStatusError as error:
            if (
                self._strict
                and error.status_code == 400
                and any(each in error.message for each in _TOO_LARGE)
            ):
                # The call is validated here in any case.
                self._strict = False
                return self._create(messages, system, tool)
            known = _STATUSES_ELSEWHERE if self._endpoint else _STATUSES
            cause = known.get(error.status_code) or self._redacted(error.message)
            advice = f". {_NO_TOOLS}" if self._endpoint and "tool" in cause else ""
            raise self._unavailable(f"{server} answered {error.status_code}: {cause[:400]}{advice}") from None
        except (anthropic.AnthropicError, ValueError):
            answer = None
        # The SDK hands on whatever a proxy or a captive portal sent.
        if not (isinstance(answer, Message) and isinstance(answer.content, list) and answer.usage):
            raise self._unavailable(f"the answer from {server} was not a message")
        return answer

    def _unavailable(self, reason: str) -> PlannerUnavailableError:
        return PlannerUnavailableError(*self._refusal(reason).args)

    def _refusal(self, reason: str) -> RefusedError:
        return RefusedError(self._safe(reason))

    def _safe(self, text: str) -> str:
        text = self._redacted(text)
        return (text.replace(self._key, _REDACTED) if self._key else text)[:1000]

    def _redacted(self, text: str) -> str:
        """All that a server says comes through here before it is cut, quoted or stored. The server may have
        cut a key itself, so a part of one counts too."""
        parts = {
            secret[start : start + _SECRET_PART]
            for secret in self._secrets
            for start in range(len(secret) - _SECRET_PART + 1)
        }
        hidden = {
            at
            for start in range(len(text))
            if text[start : start + _SECRET_PART] in parts
            for at in range(start, start + _SECRET_PART)
        }
        return "".join(
            _REDACTED * (at - 1 not in hidden) if at in hidden else character
            for at, character in enumerate(text)
        )
