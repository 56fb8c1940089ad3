"""What reaches a recording and a visitor, and what only the user sees.

The node that has a picture or a sentence picks its topic, so no tool downstream can pass on what the user
did not share: hidden topics reach no bag and no visitor. `Screen` covers what other programs publish.
"""

import json
import os
import posixpath
import re
from collections import deque
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from robolab_ros.brain.documents import ArmPlan, ArmResult, ArmStatus
from robolab_ros.errors import InputError
from robolab_ros.graph import cdr, inputs
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.specs import Topic
from robolab_ros.imports import load_object

_UNSAID = "(speech)"
_NO_COMMAND = "what was heard was not carried out"
# Far more than the brain's queue and history hold.
_REMEMBERED = 256
# The brain cuts a long sentence short, so sentences are told apart by their start.
_START_CHARS = 200


class Screen:
    """Judges each message on its way to a bag or a visitor."""

    def __init__(self, demo: Demo, camera: str, namespace: str = "/") -> None:
        """`camera` is the demo's option of that name."""
        self._grammar = demo.grammar
        # A camera's driver offers the same picture as NAME, NAME/compressed and so on.
        kind, _, name = camera.removesuffix("/compressed").partition(":")
        self._camera = posixpath.join(namespace, name, "") if kind == "topic" else ""
        self._picture_is_shared = False

    def note_status(self, data: bytes) -> None:
        """Takes each message of `hands/status`."""
        assert inputs.HAND_STATUS.document
        with suppress(InputError):
            self._picture_is_shared = inputs.HAND_STATUS.document.read(cdr.string_text(data)).shared

    def passes(self, name: str, topic: Topic, data: bytes) -> bool:
        """`name` is the topic's full name, and `data` the message in CDR."""
        if self._camera and f"{name}/".startswith(self._camera):
            return self._picture_is_shared
        if f"/{inputs.TRANSCRIPT.name}/" in f"{name}/":
            return self._is_command(cdr.string_text(data))
        if topic.quotes_speech:
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                return self._is_command(json.loads(cdr.string_text(data))["text"])
            return False
        return True

    def _is_command(self, text: str) -> bool:
        """With no grammar, only the brain can tell, and its results say what it did."""
        return bool(self._grammar and load_object(self._grammar).meaning(text))


class Overheard:
    """The sentences that the brain has heard. Each stays private until it has turned out to be a command."""

    def __init__(self) -> None:
        self._texts: deque[str] = deque(maxlen=_REMEMBERED)

    def add(self, text: str) -> None:
        self._texts.append(text[:_START_CHARS])

    def note(self, document: ArmStatus | ArmPlan | ArmResult) -> None:
        """A sentence is a command once it has a plan. A model answers anything, so its answer is no proof."""
        understood = isinstance(document, ArmResult) and document.ok and not document.usage.requests
        if understood or isinstance(document, ArmPlan):
            self._texts = deque(
                (each for each in self._texts if each != document.text[:_START_CHARS]), _REMEMBERED
            )

    def public(self, document: ArmStatus | ArmResult) -> ArmStatus | ArmResult:
        if isinstance(document, ArmResult):
            hidden = {"text": _UNSAID, "message": _NO_COMMAND, "choices": None}
            return document.model_copy(update=hidden) if self._holds(document.text) else document
        return document.model_copy(
            update={
                "text": self._shown(document.text),
                "queued": [self._shown(text) for text in document.queued],
                "pending": [
                    each.model_copy(update={"text": self._shown(each.text)}) for each in document.pending
                ],
                "last": document.last and self.public(document.last),
                "history": [self.public(result) for result in document.history],
            }
        )

    def _shown(self, text: str) -> str:
        return _UNSAID if self._holds(text) else text

    def _holds(self, text: str) -> bool:
        return text[:_START_CHARS] in self._texts


def may_name_path(data: bytes) -> bool:
    """A quick look at a message's bytes, which spares most of them `without_paths`."""
    return bool(_top_folders().search(data))


def without_paths(value: Any) -> Any:
    """JSON values, with `…` for every folder of this machine that a text names."""
    if isinstance(value, dict):
        return {key: without_paths(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_paths(item) for item in value]
    if not isinstance(value, str):
        return value
    kept = ""
    while start := re.search(r"(?<![\w.~/-])(?:file://)?(?=/[^/])", value):
        end = _end_of_folder(value, start.end())
        kept += value[: start.start()] + "…" + value[end : end + 1] if end else value[: start.end() + 1]
        value = value[(end or start.end()) + 1 :]
    return kept + value


def _end_of_folder(text: str, start: int) -> int:
    """Where the longest folder that exists ends, or 0. Only the disk knows whether a space is part of it."""
    end = 0
    for stop in re.compile(r"(?<=[^/])(?:[^\w-]|$)").finditer(text, start + 1, start + 4096):
        if os.path.isdir(text[start : stop.start()]):  # noqa: PTH112 (Path.is_dir raises for a long name)
            end = stop.start()
        elif stop[0] == "/":
            break
    return end


@cache
def _top_folders() -> re.Pattern[bytes]:
    return re.compile(
        b"/(?:%s)/" % b"|".join(re.escape(os.fsencode(each.name)) for each in Path("/").iterdir())
    )
