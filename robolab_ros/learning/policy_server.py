"""Runs a policy in a process of its own, so that one which exits, crashes or hangs is found out.

A checkpoint runs under LeRobot's Python, where nothing of the lab's can be imported. A socket carries one
JSON value a line. The first answer says that the policy has loaded. Then `null` starts an episode,
and an observation, with each array as base64, is answered by an action. A failure is answered by its cause.
"""

import base64
import json
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import numpy as np


def end_with(parent: int) -> None:
    """End this process soon after the one that started it, even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class _Checkpoint:
    def __init__(self, folder: str, instruction: str) -> None:
        import torch
        from lerobot.configs.policies import PreTrainedConfig
        from lerobot.policies.factory import get_policy_class, make_pre_post_processors
        from lerobot.utils.import_utils import register_third_party_plugins

        register_third_party_plugins()
        config = PreTrainedConfig.from_pretrained(folder)
        if hasattr(config, "pretrained_backbone_weights"):
            # The checkpoint has its own, so there is no need to download the ones that it started from.
            config.pretrained_backbone_weights = None
        self._torch, self._instruction = torch, instruction
        self._policy = get_policy_class(config.type).from_pretrained(folder, config=config)
        device = {"device_processor": {"device": str(config.device)}}
        self._before, self._after = make_pre_post_processors(config, folder, preprocessor_overrides=device)

    def __call__(self, observation: dict[str, Any]) -> Any:
        batch: dict[str, Any] = {"task": self._instruction}
        for key, array in observation.items():
            values = self._torch.tensor(array)
            batch[key] = (values.permute(2, 0, 1) / 255 if values.ndim == 3 else values)[None]
        with self._torch.inference_mode():
            return self._after(self._policy.select_action(self._before(batch)))[0]

    def reset(self) -> None:
        # A policy that samples then gives the same episode twice.
        self._torch.manual_seed(0)
        self._policy.reset()


def _load_callable(name: str) -> Any:
    from robolab_ros.imports import load_users_object

    found = load_users_object(name)
    found = found() if isinstance(found, type) else found
    if not callable(found):
        raise TypeError("it is not a callable from an observation to an action")
    return found


def _serve(channel: socket.socket, kind: str, name: str, instruction: str) -> None:
    def send(**message: object) -> None:
        text = json.dumps(
            message, default=lambda each: each.tolist() if hasattr(each, "tolist") else repr(each)
        )
        channel.sendall(text.encode() + b"\n")

    try:
        policy = _Checkpoint(name, instruction) if kind == "checkpoint" else _load_callable(name)
        send(answer=None)
    except BaseException as error:
        send(error=_cause(error))
        return
    for request in map(json.loads, channel.makefile()):
        try:
            if request is None:
                getattr(policy, "reset", lambda: None)()
                send(answer=None)
            else:
                send(answer=policy({key: _array(*each) for key, each in request.items()}))
        except BaseException as error:
            send(error=_cause(error))
    getattr(policy, "close", lambda: None)()


def _array(kind: str, shape: list[int], data: str) -> Any:
    return np.frombuffer(base64.b64decode(data), kind).reshape(shape).copy()


def _cause(error: BaseException) -> str:
    error = error.__cause__ or error
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r})"
    return f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    end_with(int(sys.argv[1]))
    with suppress(KeyboardInterrupt, ConnectionError):
        _serve(socket.socket(fileno=int(sys.argv[2])), *sys.argv[3:])
