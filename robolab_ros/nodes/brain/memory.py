"""The brain's memory on the graph: listing, deleting and restoring.

Another demo may change the file at any time.
"""

from contextlib import suppress

from robolab_ros.brain.brain import Brain
from robolab_ros.brain.documents import ArmMemory, StoredMovement
from robolab_ros.brain.memory import Movement
from robolab_ros.errors import InputError
from robolab_ros.graph import arm_topics as arm
from robolab_ros.nodes.base import LabNode

_CHECK_PERIOD_S = 1.0


class MemoryTopics:
    def __init__(self, node: LabNode, brain: Brain) -> None:
        self._brain, self._listing_out = brain, node.publisher(arm.MEMORY)
        self._listed: object = None
        node.subscribe(arm.DELETE_MEMORY, lambda message: self._delete(message.data))
        node.subscribe(arm.RESTORE_MEMORY, lambda message: self._restore(message.data))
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
            movements = _listed(memory.movements())
            notice = self._brain.memory_fault or memory.notice
        except InputError as error:
            movements, notice = [], str(error)
        self._listing_out.publish(
            ArmMemory(notice=notice, movements=movements, deleted=_listed(memory.deleted()))
        )

    def _delete(self, movement_id: str) -> None:
        self._brain.memory.delete(movement_id)
        self.refresh()

    def _restore(self, movement_id: str) -> None:
        self._brain.memory.restore(movement_id)
        self.refresh()


def _listed(movements: list[Movement]) -> list[StoredMovement]:
    return [StoredMovement.model_validate(movement, from_attributes=True) for movement in movements]
