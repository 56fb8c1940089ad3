"""A node's status as a message, and a `Roster` that is kept from those messages."""

from collections.abc import Mapping
from contextlib import suppress

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.node import Node

from robolab_ros.errors import InputError
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.roster import Roster
from robolab_ros.graph.taps import Tap
from robolab_ros.text import printable

HEARTBEAT_S = 0.5

_LEVELS: dict[common.Level, bytes] = {
    "ok": DiagnosticStatus.OK,
    "warning": DiagnosticStatus.WARN,
    "error": DiagnosticStatus.ERROR,
}
_LEVEL_NAMES = {code: name for name, code in _LEVELS.items()}


def status_message(
    name: str, level: common.Level, message: str, values: Mapping[str, object]
) -> DiagnosticStatus:
    pairs = [KeyValue(key=key, value=printable(str(value))) for key, value in values.items()]
    return DiagnosticStatus(name=name, level=_LEVELS[level], message=printable(message), values=pairs)


def note_heartbeat(roster: Roster, demo: Demo, status: DiagnosticStatus) -> None:
    """Raises InputError."""
    values = {pair.key: pair.value for pair in status.values}
    roster.note(demo.node(status.name).name, _LEVEL_NAMES.get(status.level, "error"), status.message, values)


class HeartbeatTap:
    """Keeps a roster for a node that has a timer anyway, at the cost of no wake-ups."""

    def __init__(self, node: Node, demo: Demo, roster: Roster) -> None:
        self._tap, self._demo, self._roster = Tap(node, common.HEARTBEATS), demo, roster

    def read(self, elapsed_s: float) -> Roster:
        self._roster.pass_time(elapsed_s)
        for status in self._tap.messages():
            with suppress(InputError):
                note_heartbeat(self._roster, self._demo, status)
        return self._roster

    def close(self) -> None:
        self._tap.close()
