"""Policies by name: a user's callable, or a LeRobot checkpoint that runs in LeRobot's own environment."""

import base64
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from robolab_ros.errors import InputError, RobolabError
from robolab_ros.imports import load_users_object
from robolab_ros.paths import user_path
from robolab_ros.tasks.features import Observation


class Policy:
    """A callable from an observation to an action. If it has `reset`, that is called before each episode."""

    def __init__(self, act: Callable[[Observation], ArrayLike]) -> None:
        self._act = act

    def __call__(self, observation: Observation) -> ArrayLike:
        return self._act(observation)

    def reset(self) -> None:
        getattr(self._act, "reset", lambda: None)()

    def close(self) -> None:
        getattr(self._act, "close", lambda: None)()


def load_policy(name: str, lerobot_python: str = "", instruction: str = "") -> Policy:
    """`MODULE:NAME`, `FILE.py:NAME`, or the folder of a LeRobot checkpoint or training run.

    NAME is a callable, or a class of callables. `lerobot_python` has LeRobot installed. Raises InputError.
    """
    if (folder := user_path(name)).is_dir():
        for inner in ("", "pretrained_model", "checkpoints/last/pretrained_model"):
            if (folder / inner / "config.json").is_file():
                return Policy(_Checkpoint(folder / inner, lerobot_python or sys.executable, instruction))
        raise InputError(f"{name} holds no LeRobot checkpoint")
    if ":" not in name:
        raise InputError(
            f"there is no policy {name!r}: give MODULE:NAME, FILE.py:NAME or a checkpoint's folder"
        )
    found = load_users_object(name)
    try:
        found = found() if isinstance(found, type) else found
    except Exception as error:
        raise InputError(f"cannot make {name}: {type(error).__name__}: {error}") from error
    if not callable(found):
        raise InputError(f"{name} is not a callable from an observation to an action")
    return Policy(found)


class _Checkpoint:
    def __init__(self, folder: Path, python: str, instruction: str) -> None:
        self._folder, self._instruction = folder, instruction
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        # A sourced ROS would put packages for another Python first.
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        command: list[Path | str] = [
            user_path(python),
            "-P",
            Path(__file__).with_name("lerobot_server.py"),
            folder,
        ]
        pipe, self._hint = subprocess.PIPE, " (--lerobot-python names the Python that has LeRobot)"
        try:
            self._server = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=self._log, env={"OMP_NUM_THREADS": "1"} | environment
            )
        except OSError as error:
            self._log.close()
            raise InputError(f"cannot run {python}: {error.strerror}") from None
        self._inputs: dict[str, list[int]] = self._answer(InputError)
        self._hint = ""

    def __call__(self, observation: Observation) -> ArrayLike:
        request: dict[str, Any] = {"task": self._instruction}
        for key, shape in self._inputs.items():
            if key not in observation:
                raise InputError(f"the checkpoint needs {key}; a camera is chosen with --cameras")
            if (values := observation[key]).ndim == 1 and [len(values)] != shape:
                raise InputError(
                    f"the checkpoint's {key} is {shape[0]} numbers, not {len(values)}: "
                    "it was trained for another robot or task"
                )
            request[key] = values.dtype.name, values.shape, base64.b64encode(values.tobytes()).decode()
        self._send(request)
        action: list[float] = self._answer(RobolabError)
        return action

    def reset(self) -> None:
        self._send(None)

    def close(self) -> None:
        self._server.kill()
        self._server.communicate()
        self._log.close()

    def _send(self, request: object) -> None:
        assert self._server.stdin
        # If it has ended, the next answer says why.
        with suppress(BrokenPipeError):
            self._server.stdin.write(json.dumps(request).encode() + b"\n")
            self._server.stdin.flush()

    def _answer(self, failure: type[RobolabError]) -> Any:
        assert self._server.stdout
        with suppress(ValueError):
            return json.loads(self._server.stdout.readline())
        self._log.seek(0)
        cause = self._log.read().strip().rpartition("\n")[2] or "its process ended"
        raise failure(f"cannot run {self._folder}: {cause}{self._hint}")
