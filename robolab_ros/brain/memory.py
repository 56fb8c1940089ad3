"""Movements that measurably succeeded, kept in one JSON file that several processes may share."""

import json
import os
import re
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict

from robolab_ros.brain.skills import Plan
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.paths import data_dir

VERSION = 1
MAX_MOVEMENTS = 200
_RECALLED = 3
_DELETIONS_KEPT = 20
_LOCK_WAIT_S = 10.0


class Movement(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    command: str
    planner: str
    stored_at: str
    plan: Plan
    summary: str = ""

    @property
    def done(self) -> str:
        """What a replay does, which a command such as "put it back" does not say."""
        return self.summary or self.plan.movement_plan.replace("_", " ") or self.command


class _MemoryFile(BaseModel):
    version: int
    movements: list[Movement]


def memory_path(scene: str) -> Path:
    return data_dir() / f"{scene}_memory.json"


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.casefold()))


def jaccard(one: str, other: str) -> float:
    """The share of two commands' words that both have."""
    ours, theirs = _words(one), _words(other)
    return len(ours & theirs) / len(ours | theirs) if ours | theirs else 0.0


def _deed(movement: Movement) -> object:
    return movement.command, [step.model_dump(mode="json") for step in movement.plan.steps]


class Memory:
    """The movements that succeeded, kept in a file.

    Each call reads the file afresh, under a lock, so another demo's changes are never lost.
    """

    def __init__(self, path: Path | None = None) -> None:
        """A file holds the plans of one scene. With no `path` it is the crate arm's."""
        self.path = path or memory_path("arm")
        self.notice = ""
        """Set when a damaged file has been put aside."""
        self._deleted: deque[tuple[int, Movement]] = deque(maxlen=_DELETIONS_KEPT)

    def movements(self) -> list[Movement]:
        """Newest first."""
        if not os.path.lexists(self.path):
            return []
        with self._locked():
            return self._read()

    def similar(self, command: str) -> tuple[Movement, ...]:
        scored = [(jaccard(command, movement.command), movement) for movement in self.movements()]
        scored.sort(key=lambda pair: -pair[0])
        return tuple(movement for score, movement in scored[:_RECALLED] if score > 0)

    def get(self, movement_id: str) -> Movement:
        for movement in self.movements():
            if movement.id == movement_id:
                return movement
        raise RefusedError(f"no movement has the id {movement_id[:40]!r}")

    def add(self, command: str, planner: str, plan: Plan, summary: str = "") -> None:
        """Store a movement, in place of an earlier one with the same command and steps."""
        stored_at = datetime.now(UTC).isoformat(timespec="seconds")
        new = Movement(
            id=uuid.uuid4().hex[:8],
            command=command,
            planner=planner,
            stored_at=stored_at,
            plan=plan,
            summary=summary,
        )
        with self._locked():
            kept = [old for old in self._read() if _deed(old) != _deed(new)]
            self._write([new, *kept][:MAX_MOVEMENTS])

    def delete(self, movement_id: str) -> None:
        movement = self.get(movement_id)
        with self._locked():
            if movement in (movements := self._read()):
                self._write([each for each in movements if each != movement])
                self._deleted.appendleft((movements.index(movement), movement))

    def deleted(self) -> list[Movement]:
        """What this process has deleted and can restore, the latest first."""
        return [movement for _, movement in self._deleted]

    def restore(self, movement_id: str) -> None:
        """Put a deleted movement back in its place in the list."""
        if not (found := next((pair for pair in self._deleted if pair[1].id == movement_id), None)):
            raise RefusedError(f"no deleted movement has the id {movement_id[:40]!r}")
        with self._locked():
            movements = self._read()
            movements.insert(*found)
            self._write(sorted(movements, key=lambda movement: movement.stored_at, reverse=True))
        self._deleted.remove(found)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=_LOCK_WAIT_S):
                yield
        except Timeout:
            raise InputError(f"the memory file {self.path} is locked by another process") from None
        except OSError as error:
            raise InputError(f"the memory file {self.path} cannot be used: {error.strerror}") from None

    def _read(self) -> list[Movement]:
        try:
            # Given bytes, json sees through a byte-order mark and UTF-16.
            document = json.loads(self.path.read_bytes())
            version = document.get("version") if isinstance(document, dict) else None
            if isinstance(version, int) and version > VERSION:
                raise InputError(f"the memory file {self.path} has version {version}, from a newer robolab")
            return _MemoryFile.model_validate(document).movements
        except FileNotFoundError:
            return []
        except (ValueError, RecursionError):
            names = (self.path.with_suffix(f".damaged-{number}.json") for number in count(1))
            aside = self.path.rename(next(name for name in names if not name.exists()))
            self.notice = f"the memory file was damaged, and has been set aside as {aside}"
            return []

    def _write(self, movements: list[Movement]) -> None:
        # The old file stays whole until the rename, whenever this process is killed.
        partial = self.path.with_suffix(".partial")
        with partial.open("w", encoding="utf-8") as file:
            file.write(_MemoryFile(version=VERSION, movements=movements).model_dump_json())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.path)
