"""Where the bridge listens, who may connect, and who may also move the robot."""

import errno
import hmac
import ipaddress
import socket
from collections.abc import Iterable
from enum import Enum
from urllib.parse import SplitResult, parse_qs, urlsplit

from robolab_ros.errors import InputError, RefusedError

VISITOR_PATH = "/live"

_LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
# The desktop apps load from disk and say "file://". A web page can make itself "null", but never that.
_VIEWER_ORIGINS = frozenset(
    {
        "https://app.foxglove.dev",
        "https://studio.foxglove.dev",
        "https://lichtblick-suite.github.io",
        "file://",
    }
)


class Access(Enum):
    CONTROL = "control"
    READ_ONLY = "read-only"


class Gate:
    """Judges a request by its Host, Origin and token. A `token` means that the bridge is shared."""

    def __init__(self, token: str | None = None, origins: Iterable[str] = ()) -> None:
        self._token = token
        self._origins = {_origin(text) for text in origins}
        self._hosts = set(_LOOPBACK_NAMES)
        if token is not None:
            name = socket.gethostname().lower()
            self._hosts |= {name, f"{name.split('.')[0]}.local"}
            self._hosts |= {_split(origin).hostname or name for origin in self._origins}

    def check_host(self, host: str) -> None:
        """A foreign site can point its own name at this machine, and its pages then count as ours."""
        name = _split(f"//{host}").hostname or ""
        if name not in self._hosts and not (self._token is not None and _is_address(name)):
            raise RefusedError("this bridge does not answer to that host name")

    def admit(self, target: str, host: str, origin: str | None) -> Access:
        """What a WebSocket request for `target` (path and query) may do."""
        self.check_host(host)
        trusted = origin is None or self._trusts(origin.lower(), host.lower())
        if not trusted and _split(origin or "").hostname not in _LOOPBACK_NAMES:
            raise RefusedError("pages from that origin may not connect; list it in the origins option")
        url = _split(target)
        if not trusted or url.path.rstrip("/") == VISITOR_PATH:
            return Access.READ_ONLY
        if self._token is None:
            return Access.CONTROL
        offered = parse_qs(url.query).get("token", [""])[0]
        matches = hmac.compare_digest(offered.encode(errors="replace"), self._token.encode(errors="replace"))
        return Access.CONTROL if matches else Access.READ_ONLY

    def _trusts(self, origin: str, host: str) -> bool:
        return origin in (f"http://{host}", f"https://{host}", *_VIEWER_ORIGINS, *self._origins)


def _split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        raise RefusedError("the request holds a malformed address") from None


def _origin(text: str) -> str:
    origin = text.strip().lower().removesuffix("/")
    scheme, _, place = origin.partition("://")
    if scheme not in ("http", "https") or not place or any(mark in place for mark in "/*?# "):
        raise InputError(f"origin {text!r} should look like http://localhost:8080")
    return origin


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


# What the kernel holds for a client cannot be replaced by newer state, so it is given little.
_SEND_BUFFER_BYTES = 128 * 1024


def listen(port: int, share: bool) -> socket.socket:
    """Listen on loopback, or with `share` on every interface."""
    if not 0 <= port <= 65535:
        raise InputError(f"port {port} is not between 0 and 65535")
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
    # Connections inherit this. Without it, a small frame waits up to 40 ms for the last one's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind(("0.0.0.0" if share else "127.0.0.1", port))
        listener.listen()
    except OSError as error:
        listener.close()
        cause = error.strerror
        if error.errno == errno.EADDRINUSE:
            cause = "it is already in use, perhaps by another demo"
        raise InputError(
            f"cannot listen on port {port}: {cause}. Choose another with --port N (port:=N under ros2 launch)"
        ) from None
    return listener


def check_port(port: int, share: bool) -> None:
    """Raise the error that the bridge would meet on this port, before any node is started."""
    listen(port, share).close()
