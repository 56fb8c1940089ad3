"""The arm's part of `diagnostics`: answers the commands that `brain_planner` had when it died."""

from robolab_ros.brain.documents import ArmStatus, owed_results
from robolab_ros.graph import arm_topics as arm
from robolab_ros.nodes.diagnostics import Diagnostics, DiagnosticsPlugin


class BrainWatchdog(DiagnosticsPlugin):
    def __init__(self, node: Diagnostics) -> None:
        super().__init__(node)
        self._last: ArmStatus | None = None
        self._results_out = node.publisher(arm.RESULT)
        node.receive(arm.STATUS, self._on_status)

    def _on_status(self, status: ArmStatus) -> None:
        for result in owed_results(self._last, status):
            self._results_out.publish(result)
        self._last = status
