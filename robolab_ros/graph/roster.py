"""Which of a demo's nodes are up, judged from their heartbeats.

A node that runs may not yet be heard by another: DDS can take seconds to match two of them. So the last
things that a node makes are a publisher and a subscription of `ROLL_CALL`, on which it gives its name. DDS
announces a node's publishers, and its subscriptions, in the order in which they were made. So once A has
B's name, all that B publishes reaches A. Each heartbeat lists the names that its node has `met`.

A listener that is no part of the demo says nothing. Each heartbeat therefore counts the `listeners` that its
node knows of, and at the start all must agree.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from robolab_ros.errors import InputError
from robolab_ros.graph import common
from robolab_ros.graph.specs import STRING, Qos, Topic

ROLL_CALL = Topic("_roll_call", STRING, "", Qos(100, latched=True))
MET, LISTENERS = "met", "listeners"

# A node can be back before its silence is noticed, and must be named all the same.
_RESTART_NOTICE_S = 5.0
# A listener on another machine may be within the reach of only some nodes.
_AGREEMENT_S = 8.0


def roll_name(name: str, pid: int) -> str:
    return f"{name}:{pid}"


@dataclass
class _Entry:
    name: str
    level: common.Level = "ok"
    message: str = ""
    values: Mapping[str, str] = field(default_factory=dict)
    pid: int = 0
    restarts: int = 0
    is_connected: bool = False
    silent_s: float = 0.0
    age_s: float = 0.0

    def has_met(self, other: "_Entry") -> bool:
        """A node of the user's own may send heartbeats, and take no part in the roll call."""
        takes_part = MET in self.values and MET in other.values
        return not takes_part or roll_name(other.name, other.pid) in self.values[MET].split()


class Roster:
    """Its owner counts the time in its own ticks, so that a stall of its own is not held against a node."""

    def __init__(self, names: Iterable[str], start_s: float = math.inf) -> None:
        """A node that has sent no heartbeat is down after `start_s`."""
        self._entries = {name: _Entry(name) for name in names}
        self._start_s, self.timeout_s = start_s, float(common.NODE_TIMEOUT.default)

    def note(self, name: str, level: common.Level, message: str, values: Mapping[str, str]) -> None:
        """A heartbeat. Raises InputError."""
        try:
            pid, restarts = int(values["pid"]), int(values["restarts"])
        except (KeyError, ValueError):
            raise InputError("a heartbeat needs whole numbers for `pid` and `restarts`") from None
        entry = self._entries.setdefault(name, _Entry(name))
        if pid != entry.pid:
            restarts = max(restarts, entry.restarts + bool(entry.pid))
            entry = self._entries[name] = _Entry(name, pid=pid, restarts=restarts)
        entry.level, entry.message, entry.values, entry.silent_s = level, message, values, 0.0
        self._connect()

    def pass_time(self, elapsed_s: float) -> None:
        for entry in self._entries.values():
            entry.silent_s += elapsed_s
            entry.age_s += elapsed_s

    @property
    def is_connected(self) -> bool:
        """Whether every node hears every other, but for those that are down."""
        return all(entry.is_connected or self._is_down(entry) for entry in self._entries.values())

    def health(self) -> list[common.NodeHealth]:
        return [self._health(entry) for entry in self._entries.values()]

    def values(self, name: str) -> dict[str, str]:
        """The node's own figures."""
        return {key: text for key, text in self._entries[name].values.items() if key not in (MET, LISTENERS)}

    def _is_down(self, entry: _Entry) -> bool:
        return entry.silent_s > (self.timeout_s if entry.pid else self._start_s)

    def _connect(self) -> None:
        living = [entry for entry in self._entries.values() if entry.pid and not self._is_down(entry)]
        agree = len({entry.values[LISTENERS] for entry in living if LISTENERS in entry.values}) < 2
        # The others go on counting what a dead process listened to, which the new one never saw.
        agree = agree or any(entry.restarts for entry in living)
        for entry in (each for each in living if not each.is_connected):
            may_go_on = agree or entry.age_s > _AGREEMENT_S
            others = (other for other in living if other is not entry)
            entry.is_connected = may_go_on and all(
                entry.has_met(other) and other.has_met(entry) for other in others
            )

    def _health(self, entry: _Entry) -> common.NodeHealth:
        state: Literal["starting", "up", "down"]
        name, level, message = entry.name, entry.level, entry.message
        if self._is_down(entry):
            state, level, message = "down", "error", f"{name} is down"
        elif not entry.pid:
            state, level, message = "starting", "warning", f"{name} has not started yet"
        else:
            state = "up" if entry.is_connected and "waiting" not in entry.values else "starting"
            if level == "ok" and entry.restarts and entry.age_s < _RESTART_NOTICE_S:
                level, message = "warning", f"{name} went down and was started again"
        return common.NodeHealth(
            name=name, state=state, level=level, message=message, pid=entry.pid, restarts=entry.restarts
        )
