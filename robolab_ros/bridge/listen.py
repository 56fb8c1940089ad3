"""The bridge's listening socket."""

import errno
import socket

from robolab_ros.errors import InputError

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
