"""What one client may cost the bridge."""

MAX_MESSAGE_BYTES = 8 * 1024 * 1024
MAX_REQUEST_BYTES = 64 * 1024
"""For the protocol's own JSON requests, which are all that a visitor may send."""
MAX_BACKLOG_BYTES = 4 * 1024 * 1024
MAX_CLIENTS = 64
"""Visitors and controllers are counted apart, so a crowd cannot lock the presenter out."""
MAX_ITEMS = 512
"""Entries in one request, and also one client's advertised channels or watched parameters."""
MAX_PENDING_CALLS = 16
MESSAGES_PER_S = 200.0
BYTES_PER_S = float(MAX_MESSAGE_BYTES)
BURST_S = 2.0


class Allowance:
    """A token bucket that refills at `per_s`. Refused spending still counts, so a flood runs into debt."""

    def __init__(self, per_s: float, now_s: float) -> None:
        self._per_s = per_s
        self._full = self._left = per_s * BURST_S
        self._then_s = now_s

    def spend(self, amount: float, now_s: float) -> bool:
        self._left = min(self._full, self._left + (now_s - self._then_s) * self._per_s) - amount
        self._then_s = now_s
        return self._left >= 0

    @property
    def flooded(self) -> bool:
        return self._left < -self._full
