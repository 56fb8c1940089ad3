"""Whether a control loop has answered the last joint state, so that the clock may take its next tick.

A command has no stamp. So the clock takes one tick for each, and physics sends one joint state for each tick.
A slow loop may begin with old states still in its queue, and would then stay that far behind for ever. So
the first tick waits until the loop has fallen quiet, which means that it has answered the newest.
"""

from collections.abc import Iterable

from robolab_ros.models.dual_arms import Side

PATIENCE_S = 3.0
"""After this long in real time with no command, the commands have stopped."""
# A loop on a timer never falls quiet, and has no queue to empty.
_QUIET_S, _LONGEST_START_S = 0.3, 1.5


class Answers:
    """Times are in real seconds."""

    def __init__(self) -> None:
        self._answered: set[Side] = set()
        self._asked_s = self._heard_s = 0.0
        self._start_s: float | None = None

    def ask(self, now_s: float) -> None:
        """A tick has been given out."""
        self._answered, self._asked_s, self._start_s = set(), now_s, None

    def hear(self, side: Side, is_first: bool, now_s: float) -> None:
        self._answered.add(side)
        self._heard_s, self._start_s = now_s, now_s if is_first else self._start_s

    def are_in(self, sides: Iterable[Side], now_s: float) -> bool:
        if self._start_s is not None and now_s < min(
            self._heard_s + _QUIET_S, self._start_s + _LONGEST_START_S
        ):
            return False
        return self._answered.issuperset(sides)

    def have_stopped(self, now_s: float) -> bool:
        return now_s - max(self._asked_s, self._start_s or 0.0) > PATIENCE_S
