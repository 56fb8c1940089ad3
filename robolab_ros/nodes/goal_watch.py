"""Reads `goals` in batches, which costs no wake-ups, so that a dead controller's goals still get a result."""

from collections.abc import Iterator
from contextlib import suppress

from robolab_ros.errors import InputError
from robolab_ros.graph import common
from robolab_ros.graph.taps import Tap
from robolab_ros.motion.goals import GoalLedger, GoalStatus
from robolab_ros.nodes.base import LabNode


class GoalWatch:
    def __init__(self, node: LabNode) -> None:
        self._tap, self._ledger = Tap(node, common.GOALS), GoalLedger()
        self._results_out = node.publisher(common.GOALS)

    def read(self) -> None:
        """For `physics_sim`, now and then, so that the subscription's queue never fills."""
        for status in self._statuses():
            self._ledger.note(status)

    def abandon(self, living_session: str, time_s: float) -> None:
        self.read()
        for result in self._ledger.abandon(living_session, time_s):
            self._results_out.publish(result)

    def results(self) -> set[tuple[str, str, float]]:
        """For `motor_controller`: the session, id and start of the goals that were aborted in its place."""
        aborted = (status for status in self._statuses() if status.code == "controller_restarted")
        return {(status.session, status.id, status.start_s) for status in aborted}

    def _statuses(self) -> Iterator[GoalStatus]:
        assert common.GOALS.document
        for message in self._tap.messages():
            with suppress(InputError):
                yield common.GOALS.document.read(message.data)
