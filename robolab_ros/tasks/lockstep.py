"""The arms as LeRobot's plug-in sees and drives them: in its units, and a frame at a time. No ROS.

A client that asks for steps holds the clock, which then waits at the end of each. So a frame is always as
long in simulated time, however slow the client, the cameras or the simulation are.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from robolab_ros.errors import RefusedError
from robolab_ros.models.cell import Cell
from robolab_ros.motion.executive import Executive
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.records import Record
from robolab_ros.tasks.motors import Motors, motors_of

LEASE_S = 5.0
"""A client that is silent for this long is forgotten, and the clock runs on."""
_UNPACED_FRAME_S = 1 / 30
_MAX_CLIENTS = 8
_SLACK_S = 1e-6


class LeRobotDescription(Record):
    degrees: Motors
    normalized: Motors
    """As with LeRobot's `use_degrees=False`."""
    cameras: list[str]


class LeRobotRequest(Record):
    client: str = Field(min_length=1, max_length=64)
    count: int
    """A request that repeats the last count only keeps its client from being forgotten."""
    units: Literal["degrees", "normalized"] = "degrees"
    action: dict[str, float] = Field(default_factory=dict)
    """Where these motors are to be at the end of the step."""
    step_s: float | None = Field(default=None, ge=0, le=1)
    """How much further the clock may run. With none, it runs freely."""


class LeRobotReply(Record):
    client: str
    count: int
    """Of the last request that has run to its end."""
    refusal: str
    session: str
    """New after each reset of the arms."""
    time_s: float
    holds_clock: bool
    state: dict[str, float]
    commanded: dict[str, float]
    """The setpoints, which are within the limits and have passed the collision guard."""


@dataclass
class _Client:
    request: LeRobotRequest
    heard_s: float
    finished: int = -1
    refusal: str = ""


class Lockstep:
    """Times called `wall_s` are in real time."""

    def __init__(self, cell: Cell, cameras: list[str]) -> None:
        self.description = LeRobotDescription(
            degrees=motors_of(cell), normalized=motors_of(cell, "normalized"), cameras=cameras
        )
        self._clients: dict[str, _Client] = {}
        self.release()

    def release(self) -> None:
        self._holder = ""
        self.limit_s: float | None = None
        """The clock stops at the controller's first tick from this time on."""

    def take(self, request: LeRobotRequest, goals: Executive, wall_s: float) -> None:
        """Raises RefusedError. A request that comes too early is passed over, and its client repeats it."""
        if request.client not in self._clients and len(self._clients) >= _MAX_CLIENTS:
            raise RefusedError(f"{_MAX_CLIENTS} clients are the limit")
        if client := self._clients.get(request.client):
            client.heard_s = wall_s
            is_stepping = self._holder == request.client and client.finished != client.request.count
            if is_stepping or request.count == client.request.count:
                return
        if not goals.ready:
            return
        client = self._clients[request.client] = _Client(request, wall_s)
        try:
            self._run(request, goals)
        except RefusedError as error:
            client.refusal = str(error)

    def replies(
        self, goals: Executive, measure: Callable[[], JointSample], wall_s: float
    ) -> Iterator[LeRobotReply]:
        """One for each client. Call it whenever the joints have been measured."""
        self._clients = {
            name: each for name, each in self._clients.items() if wall_s - each.heard_s < LEASE_S
        }
        if self._holder not in self._clients:
            self.release()
        for name, client in self._clients.items():
            sample, motors = measure(), self._motors(client.request)
            if name != self._holder or sample.time_s >= goals.committed_s - _SLACK_S:
                client.finished = client.request.count
            yield LeRobotReply(
                client=name,
                count=client.finished,
                refusal=client.refusal,
                session=goals.session,
                time_s=sample.time_s,
                holds_clock=name == self._holder,
                state=_values(motors, sample.joint_names, sample.positions.tolist()),
                commanded=_values(
                    motors, sample.joint_names, goals.guard.state(sample.joint_names)[0].tolist()
                ),
            )

    def _run(self, request: LeRobotRequest, goals: Executive) -> None:
        step_s, end_s = request.step_s, goals.committed_s + _UNPACED_FRAME_S
        if self._holder not in ("", request.client):
            if request.action or step_s is not None:
                raise RefusedError("another LeRobot command is stepping this lab")
            return
        if step_s is not None:
            if (start_s := self.limit_s) is None:
                # The cameras draw at whole multiples of a frame.
                start_s = (
                    math.ceil(goals.committed_s / step_s) * step_s if step_s > 1e-3 else goals.committed_s
                )
            end_s = start_s + step_s
        if request.action:
            goals.steer(_goal(self._motors(request), request.action, end_s))
        self._holder, self.limit_s = ("", None) if step_s is None else (request.client, end_s)

    def _motors(self, request: LeRobotRequest) -> Motors:
        return self.description.degrees if request.units == "degrees" else self.description.normalized


def _values(motors: Motors, names: tuple[str, ...], positions: list[float]) -> dict[str, float]:
    values = {}
    for motor in motors.motors:
        joint, (zero, per_unit) = next(iter(motor.joints.items()))
        values[motor.name] = (positions[names.index(joint)] - zero) / per_unit
    return values


def _goal(motors: Motors, action: dict[str, float], end_s: float) -> Trajectory:
    if unknown := action.keys() - set(motors.names):
        raise RefusedError(f"the robot has no {min(unknown)[:60]!r}; it has {', '.join(motors.names)}")
    positions = {
        joint: zero + per_unit * min(max(action[motor.name], motor.lower), motor.upper)
        for motor in motors.motors
        if motor.name in action
        for joint, (zero, per_unit) in motor.joints.items()
    }
    return Trajectory(tuple(positions), np.array([end_s]), np.array([[*positions.values()]]))
