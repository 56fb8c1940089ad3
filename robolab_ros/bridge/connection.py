"""One client's socket: the checks on its handshake, and sending that never waits for it."""

import asyncio
import time
import warnings
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any

from websockets.datastructures import Headers
from websockets.frames import CloseCode, Opcode
from websockets.typing import Subprotocol

from robolab_ros.bridge import limits, site
from robolab_ros.bridge.access import Access, Gate
from robolab_ros.errors import RefusedError

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    # foxglove-websocket is built on this API.
    from websockets.legacy.server import WebSocketServerProtocol

_DOWNLOAD_S = 60.0
_LARGE_POLL_S = 0.01
_SUBPROTOCOLS = [Subprotocol("foxglove.websocket.v1"), Subprotocol("foxglove.sdk.v1")]


Frame = bytes | str

# Python's own cost for an entry, so that a backlog of tiny frames is bounded too.
_ENTRY_BYTES = 200


class Outbox:
    """A queue in which newer state replaces older state, and an event is never dropped."""

    def __init__(self) -> None:
        self._frames: OrderedDict[Hashable, tuple[Frame, int]] = OrderedDict()
        self.event_bytes = 0
        """State needs no count: there is at most one frame for each key."""

    def __len__(self) -> int:
        return len(self._frames)

    def __contains__(self, state_key: Hashable) -> bool:
        return state_key in self._frames

    def put(self, frame: Frame, state_key: Hashable | None = None) -> None:
        if state_key is None:
            cost = len(frame) + _ENTRY_BYTES
            self._frames[object()] = frame, cost
            self.event_bytes += cost
        else:
            # It keeps its place in the line, or a busy topic would never reach the front.
            self._frames[state_key] = frame, 0

    def pop(self) -> Frame:
        _, (frame, cost) = self._frames.popitem(last=False)
        self.event_bytes -= cost
        return frame


class Connection(WebSocketServerProtocol):
    def __init__(
        self, *args: Any, gate: Gate, page: Path, count: Callable[[Access], int], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._gate, self._page, self._count = gate, page, count
        self._outbox = Outbox()
        self._congested = False
        self._messages = limits.Allowance(limits.MESSAGES_PER_S, time.monotonic())
        self._bytes = limits.Allowance(limits.BYTES_PER_S, time.monotonic())
        self.access = Access.READ_ONLY
        self.pending_calls: set[asyncio.Task[None]] = set()
        self.pending_fetches: set[asyncio.Task[None]] = set()
        self.fetching = asyncio.Lock()

    async def process_request(self, path: str, request_headers: Headers) -> site.Response | None:
        hosts, origins = request_headers.get_all("Host"), request_headers.get_all("Origin")
        try:
            if len(hosts) != 1 or len(origins) > 1:
                raise RefusedError("a request needs one Host header and at most one Origin")
            if "websocket" not in ",".join(request_headers.get_all("Upgrade")).lower():
                self._gate.check_host(hosts[0])
                # A response's unsent part is dropped when this runs out, and a phone can be slow.
                self.close_timeout = _DOWNLOAD_S
                return site.respond(self._page, path)
            self.access = self._gate.admit(path, hosts[0], origins[0] if origins else None)
        except RefusedError as error:
            return site.plain(HTTPStatus.FORBIDDEN, f"Refused: {error}.")
        if self._count(self.access) >= limits.MAX_CLIENTS:
            return site.plain(HTTPStatus.SERVICE_UNAVAILABLE, f"{limits.MAX_CLIENTS} viewers is the limit.")
        if self.access is Access.READ_ONLY:
            self.max_size = limits.MAX_REQUEST_BYTES
        return None

    def process_subprotocol(
        self, headers: Headers, available_subprotocols: Sequence[Subprotocol] | None
    ) -> Subprotocol | None:
        return super().process_subprotocol(headers, _SUBPROTOCOLS)

    def charge(self, size_bytes: int) -> None:
        """Count a message from the client, and refuse it if it is past the rate limits."""
        now_s = time.monotonic()
        if self._messages.spend(1, now_s) & self._bytes.spend(size_bytes, now_s):
            return
        reason = f"too fast: the limit is {limits.MESSAGES_PER_S:.0f} messages and "
        reason += f"{limits.BYTES_PER_S / 2**20:.0f} MiB a second"
        if self.open and (self._messages.flooded or self._bytes.flooded):
            self.fail_connection(CloseCode.POLICY_VIOLATION, reason)
        raise RefusedError(reason)

    def post(self, frame: Frame, state_key: Hashable | None = None) -> None:
        """Send now if the socket has room. If not, keep it, in place of older state with the same key."""
        if not self.open:
            return
        if not self._congested:
            self._write(frame)
            return
        self._outbox.put(frame, state_key)
        if self._outbox.event_bytes > limits.MAX_BACKLOG_BYTES:
            # Skipping an event could leave a note stuck unseen. A client that is cut off knows it.
            self._outbox = Outbox()
            self.fail_connection(CloseCode.TRY_AGAIN_LATER, "too far behind; connect again")

    async def post_large(self, frame: bytes) -> None:
        """One at a time, so that a frame past the backlog's limit gets through and none pile up."""
        while self.open and "large" in self._outbox:
            await asyncio.sleep(_LARGE_POLL_S)
        self.post(frame, "large")

    async def send(self, message: Any) -> None:
        self.post(message)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._congested = True

    def resume_writing(self) -> None:
        super().resume_writing()
        self._congested = False
        while self._outbox and self.open and not self._congested:
            self._write(self._outbox.pop())

    def _write(self, frame: Frame) -> None:
        if self.transport.is_closing():
            return
        if isinstance(frame, str):
            self.write_frame_sync(True, Opcode.TEXT, frame.encode())
        else:
            self.write_frame_sync(True, Opcode.BINARY, frame)
