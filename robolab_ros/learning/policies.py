"""Policies by name: a user's callable, or a LeRobot checkpoint that runs in LeRobot's own environment."""

import base64
import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robolab_ros.errors import InputError, RobolabError
from robolab_ros.learning import policy_server
from robolab_ros.learning.checkpoint import Checkpoint
from robolab_ros.models.cell import Cell
from robolab_ros.paths import user_path
from robolab_ros.tasks.features import STATE, Observation, numbers
from robolab_ros.tasks.motors import Motors, Units, motors_of

POLICY_TIMEOUT_S = 30.0
# Loading may take this many times as long as an action.
_LOADING = 5
_CLOSING_S = 2.0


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


def load_policy(
    name: str,
    lerobot_python: str = "",
    instruction: str = "",
    timeout_s: float = POLICY_TIMEOUT_S,
    cell: Cell | None = None,
    units: Units | None = None,
) -> Policy:
    """`MODULE:NAME`, `FILE.py:NAME`, or the folder of a LeRobot checkpoint or training run.

    NAME is a callable, or a class of callables. `lerobot_python` has LeRobot installed. Raises InputError.
    The result takes and gives Gymnasium's units. It converts them for the robot `cell` to the policy's own
    `units`, which a checkpoint tells by itself. The policy runs in a process of its own until `close`. If it
    fails, ends, or takes over `timeout_s` for an action, the call raises RobolabError.
    """
    checkpoint, motors = Checkpoint.find(name), None
    if not checkpoint and ":" not in name:
        raise InputError(
            f"there is no policy {name!r}: give MODULE:NAME, FILE.py:NAME or a checkpoint's folder"
        )
    if cell:
        motors = checkpoint.motors(cell, units) if checkpoint else units and motors_of(cell, units)
    elif units not in (None, "radians") or (checkpoint and not checkpoint.is_in_radians):
        raise InputError(f"{name} is not in radians, so load_policy needs its robot: give `cell`")
    if checkpoint:
        # A sourced ROS would put packages for another Python first.
        theirs = {"PYTHONPATH": "", "OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")}
        given = user_path(lerobot_python or sys.executable)
        python = str(given.absolute() if given.is_file() else given)
        process = _Process(python, theirs, "checkpoint", str(checkpoint.folder), instruction, timeout_s)
    else:
        ours = {"PYTHONPATH": os.pathsep.join(sys.path)}
        process = _Process(sys.executable, ours, "callable", name, instruction, timeout_s)
    return Policy(_Adapted(process, checkpoint, motors))


class _Adapted(Policy):
    """Gives a policy the inputs that it knows, in its own units."""

    def __init__(self, process: "_Process", checkpoint: Checkpoint | None, motors: Motors | None) -> None:
        super().__init__(process)
        self._checkpoint, self._motors = checkpoint, motors

    def __call__(self, observation: Observation) -> ArrayLike:
        motors, seen = self._motors, dict(observation)
        if self._checkpoint:
            seen = self._checkpoint.inputs(observation)
        if not motors or motors.units == "radians":
            return self._act(seen)
        if STATE in seen:
            seen[STATE] = motors.to_lerobot(seen[STATE])
        return motors.from_lerobot(numbers(self._act(seen), motors.names))


class _Process:
    """The lab's end of `policy_server`."""

    def __init__(
        self, python: str, variables: dict[str, str], kind: str, name: str, instruction: str, timeout_s: float
    ) -> None:
        self._name, (self._channel, far_end) = name, socket.socketpair()
        self._answers = self._channel.makefile("rb")
        words = [str(os.getpid()), str(far_end.fileno()), kind, name, instruction]
        try:
            with far_end:
                self._server = subprocess.Popen(
                    [python, "-P", "-u", policy_server.__file__, *words],
                    pass_fds=[far_end.fileno()],
                    env=os.environ | variables,
                )
        except OSError as error:
            raise InputError(f"cannot run {python}: {error.strerror}") from None
        try:
            self._channel.settimeout(_LOADING * timeout_s)
            self._answer()
        except RobolabError as error:
            self.close()
            hint = " (--lerobot-python names the Python that has LeRobot)" * (kind == "checkpoint")
            raise InputError(f"{error}{hint}") from None
        self._channel.settimeout(timeout_s)

    def __call__(self, observation: Observation) -> ArrayLike:
        arrays = {key: np.asarray(values) for key, values in observation.items()}
        action: ArrayLike = self._ask(
            {
                key: (values.dtype.name, values.shape, base64.b64encode(values.tobytes()).decode())
                for key, values in arrays.items()
            }
        )
        return action

    def reset(self) -> None:
        self._ask(None)

    def close(self) -> None:
        self._answers.close()
        self._channel.close()
        with suppress(subprocess.TimeoutExpired):
            self._server.wait(_CLOSING_S)
        self._server.kill()
        self._server.wait()

    def _ask(self, request: object) -> Any:
        # If it has ended, the missing answer says so.
        with suppress(OSError):
            self._channel.sendall(json.dumps(request).encode() + b"\n")
        return self._answer()

    def _answer(self) -> Any:
        try:
            reply = json.loads(self._answers.readline())
        except TimeoutError:
            self._server.kill()
            reply = {"error": f"it gave no answer in {self._channel.gettimeout():g} s"}
        except (OSError, ValueError):
            self.close()
            reply = {"error": f"its process ended with status {self._server.returncode}"}
        if "error" in reply:
            raise RobolabError(f"the policy {self._name} failed: {reply['error']}")
        return reply["answer"]
