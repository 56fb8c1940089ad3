"""A running table demo in LeRobot's names and units. The lab converts them, so none is known here."""

import json
import logging
import math
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from robolab_link.bridge import PATIENCE_S, BridgeClient, LabError

Values = dict[str, float]

_DESCRIPTION, _REQUESTS, _REPLIES = "lerobot/description", "lerobot/requests", "lerobot/replies"
_EPISODE = "episode/status"
_REPEAT_S, _LONG_WAIT_S = 0.25, 3.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Axis:
    is_gripper: bool
    lower: float
    upper: float


@dataclass(frozen=True)
class Reply:
    """The fields of `lerobot/replies` that are read here."""

    count: int
    refusal: str
    session: str
    time_s: float
    holds_clock: bool
    state: Values
    commanded: Values


class Lab:
    """Raises LabError."""

    def __init__(self, url: str, use_degrees: bool = True) -> None:
        self.bridge = bridge = BridgeClient(url)
        self._client, self._units = uuid.uuid4().hex[:12], "degrees" if use_degrees else "normalized"
        self._request: dict[str, Any] = {"count": 0}
        self._heard: tuple[float, Reply | None] = -math.inf, None
        try:
            bridge.require(lambda: bridge.offers("joint_states"), "list of topics")
            if not bridge.offers(_DESCRIPTION):
                raise LabError(f"the lab at {bridge.address} is older than this plug-in: update it")
            bridge.watch(_DESCRIPTION)
            description = bridge.require(
                lambda: bridge.documents.get(_DESCRIPTION), "description of its robot"
            )
        except LabError:
            bridge.close()
            raise
        self._robot = description[self._units]
        self.robot_type: str = self._robot["robot_type"]
        self.cameras: list[str] = description["cameras"]
        self.axes = {
            motor["name"]: Axis(motor["is_gripper"], motor["lower"], motor["upper"])
            for motor in self._robot["motors"]
        }
        bridge.watch(_REPLIES, self._on_reply)

    def close(self) -> None:
        if self._request.get("step_s") is not None:
            self.bridge.wait(self._answer, _REPEAT_S)
            self.send({}, None)
        self.bridge.close()

    def newest(self, max_age_s: float) -> Reply | None:
        heard_s, reply = self._heard
        return reply if self._is_same_robot() and time.monotonic() - heard_s <= max_age_s else None

    def send(self, action: Mapping[str, float], step_s: float | None) -> None:
        """With `step_s` the lab's clock runs that far and waits. With None, it runs freely."""
        self._request = {"count": self._request["count"] + 1, "action": action, "step_s": step_s}
        self._publish()

    def finish(self) -> Reply:
        """Wait until the last request has run to its end, for as long as the lab is alive."""
        since_s, has_warned = time.monotonic(), False
        while not (reply := self.bridge.wait(self._answer, _REPEAT_S)):
            if time.monotonic() - max(since_s, self._heard[0]) > PATIENCE_S:
                raise self.bridge.silence(f"word of its {self.robot_type}")
            if not has_warned and (has_warned := time.monotonic() - since_s > _LONG_WAIT_S):
                _log.warning("Waiting for the lab, which is paused, restarting or out of reach.")
            self._publish()
        if reply.refusal:
            raise LabError(f"the lab refused: {reply.refusal}")
        return reply

    def lay_out(self, seed: int, task: str = "") -> None:
        """With a task, or in a running episode, a new episode begins, with the arm at home."""
        bridge = self.bridge
        bridge.watch(_EPISODE)
        status = bridge.require(lambda: bridge.documents.get(_EPISODE), "list of tasks")
        if task and task not in status["tasks"]:
            tasks = ", ".join(status["tasks"])
            raise LabError(f"the lab has {tasks}, and no task {task!r}: start the demo with that --task")
        self.send({}, None)
        old_session = self.finish().session
        if task:
            if status["running"]:
                bridge.call("episode/drop")
            bridge.publish("episode/task", {"data": task}, "std_msgs/msg/String")
            bridge.require(lambda: bridge.documents.get(_EPISODE, {}).get("task") == task, f"sign of {task}")
        bridge.set_parameter("physics_sim.seed", seed)
        if task:
            bridge.call("episode/start")
        # An action would be lost if it came before the controller had joined the new world.
        while (task or status["running"]) and self.finish().session == old_session:
            self.send({}, None)

    def _is_same_robot(self) -> bool:
        """Another demo may have been started on the same port."""
        return bool(self.bridge.documents.get(_DESCRIPTION, {}).get(self._units) == self._robot)

    def _publish(self) -> None:
        if self._is_same_robot():
            sender = {"version": 1, "client": self._client, "units": self._units}
            self.bridge.publish(_REQUESTS, sender | self._request)

    def _answer(self) -> Reply | None:
        reply = self._heard[1]
        return reply if reply and reply.count == self._request["count"] else None

    def _on_reply(self, payload: bytes) -> None:
        if (fields := json.loads(payload))["client"] == self._client:
            self._heard = time.monotonic(), Reply(**{name: fields[name] for name in Reply.__annotations__})
