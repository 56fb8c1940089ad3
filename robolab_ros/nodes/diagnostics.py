"""Gathers every node's heartbeat into `health` and `/diagnostics`, and hosts a demo's own measurements."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from robolab_ros.graph import common
from robolab_ros.graph.demo import DURATION, Demo
from robolab_ros.graph.heartbeats import HEARTBEAT_S, note_heartbeat, status_message
from robolab_ros.graph.roster import Roster
from robolab_ros.imports import load_object
from robolab_ros.nodes.base import LabNode


class DiagnosticsPlugin:
    """A demo's measurements. Its constructor wires the demo's own topics on `node`."""

    def __init__(self, node: "Diagnostics") -> None:
        self.node = node

    def statuses(self) -> list[DiagnosticStatus]:
        """What to add to `/diagnostics`, twice a second. Make each with `status_message`."""
        return []

    def close(self) -> None:
        """The last chance to publish or write a report."""


class Diagnostics(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "diagnostics")
        self._roster = Roster(self.expected_nodes or [node.name for node in demo.all_nodes if not node.when])
        self._was_ready = False
        self._ready_wall_s: float | None = None
        self._health_out, self._array_out = self.publisher(common.HEALTH), self.publisher(common.DIAGNOSTICS)
        plugin = load_object(demo.diagnostics.implementation) if demo.diagnostics else DiagnosticsPlugin
        self.plugin: DiagnosticsPlugin = plugin(self)
        self.subscribe(common.HEARTBEATS, self._on_heartbeat)
        self.every(HEARTBEAT_S, self._tick)

    def close(self) -> None:
        self.plugin.close()

    def _on_heartbeat(self, status: DiagnosticStatus) -> None:
        note_heartbeat(self._roster, self.demo, status)
        if not self._was_ready and (health := self._health()).ready:
            self._publish(health)

    def _tick(self) -> None:
        self._roster.timeout_s = self.parameters[common.NODE_TIMEOUT]
        self._publish(health := self._health())
        array = DiagnosticArray(status=[*map(self._status_of, health.nodes), *self.plugin.statuses()])
        array.header.stamp = self.get_clock().now().to_msg()
        self._array_out.publish(array)
        self._roster.pass_time(HEARTBEAT_S)
        if self._ready_wall_s and 0 < self.parameters[DURATION] <= time.monotonic() - self._ready_wall_s:
            self.finish()

    def _health(self) -> common.Health:
        nodes = self._roster.health()
        return common.Health(
            demo=self.demo.name, ready=all(node.state == "up" for node in nodes), nodes=nodes
        )

    def _publish(self, health: common.Health) -> None:
        self._health_out.publish(health)
        self._was_ready = health.ready
        if health.ready and self._ready_wall_s is None:
            self._ready_wall_s = time.monotonic()
            self.get_logger().info(f"all {len(health.nodes)} nodes are up")

    def _status_of(self, health: common.NodeHealth) -> DiagnosticStatus:
        status = status_message(health.name, health.level, health.message, self._roster.values(health.name))
        status.hardware_id = self.demo.name
        return status
