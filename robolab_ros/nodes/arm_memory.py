"""The brain's memory on the graph: listing and deleting. Another demo may change the file at any time."""

from contextlib import suppress

from robolab_ros.brain.brain import Brain
from robolab_ros.errors import InputError
from robolab_ros.graph import arm_topics as arm
from robolab_ros.nodes.base import LabNode

_CHECK_PERIOD_S = 1.0


class MemoryTopics:
    def __init__(self, node: LabNode, brain: Brain) -> None:
        self._brain, self._listing_out = brain, node.publisher(arm.MEMORY)
        self._listed: object = None
        node.subscribe(arm.DELETE_MEMORY, lambda message: self._delete(message.data))
        node.every(_CHECK_PERIOD_S, self.refresh)
        self.refresh()

    def refresh(self) -> None:
        memory, written = self._brain.memory, None
        with suppress(OSError):
            status = memory.path.stat()
            written = status.st_ino, status.st_mtime_ns, status.st_size
        if (state := (written, memory.notice, self._brain.memory_fault)) == self._listed:
            return
        self._listed = state
        try:
            movements = [movement.model_dump(exclude={"plan"}) for movement in memory.movements()]
            notice = self._brain.memory_fault or memory.notice
        except InputError as error:
            movements, notice = [], str(error)
        self._listing_out.publish({"notice": notice, "movements": movements})

    def _delete(self, movement_id: str) -> None:
        self._brain.memory.delete(movement_id)
        self.refresh()
