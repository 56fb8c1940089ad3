"""The `bridge` node. Its server runs on a thread of its own, beside the node's executor."""

import asyncio
import os
import secrets
import socket
import threading
from functools import partial

from robolab_ros.bridge.access import VISITOR_PATH, Gate, listen
from robolab_ros.bridge.meshes import Meshes
from robolab_ros.bridge.relay import Relay
from robolab_ros.bridge.ros_controls import RosControls
from robolab_ros.bridge.server import Server
from robolab_ros.errors import InputError
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.replaying import Replay
from robolab_ros.graph.viewing import ORIGINS, PORT, SHARE, TOKEN_VARIABLE
from robolab_ros.nodes.base import LabNode
from robolab_ros.paths import page_dir

_MIN_TOKEN_CHARS = 12


class Bridge(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "bridge")
        port, token = self.parameters[PORT], _token() if self.parameters[SHARE] else None
        self._gate = Gate(token, self.parameters[ORIGINS].replace(",", " ").split())
        self._listener = listen(port, share=token is not None)
        self._controls = RosControls(self)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        # Printed, not logged: /rosout would show the token to every visitor.
        print(_welcome(port, token), flush=True)

    def close(self) -> None:
        self.exit_status = self.exit_status or 0
        self._thread.join(1.5)

    def _run(self) -> None:
        try:
            asyncio.run(self._serve())
        except Exception as error:
            # On the main thread it ends the process, which is then started again.
            if self.exit_status is None:
                self.post(partial(_raise, error))

    async def _serve(self) -> None:
        metadata = {
            "demo": self.demo.name,
            "mode": "replay" if isinstance(self.demo, Replay) else "live",
            "namespace": self.get_namespace().rstrip("/"),
            # Its presence tells Foxglove to publish as ROS 2.
            "ROS_DISTRO": os.environ.get("ROS_DISTRO", "rolling"),
        }
        server = Server(self._listener, self._gate, page_dir(), self._controls, metadata)
        server.fetch_asset = Meshes(self).fetch
        relay = Relay(self, server, self._controls)
        await relay.advertise()
        async with server:
            await relay.run()


def _raise(error: Exception) -> None:
    raise error


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(16)
    if len(token) < _MIN_TOKEN_CHARS or not (
        token.isascii() and token.replace("-", "").replace("_", "").isalnum()
    ):
        raise InputError(
            f"{TOKEN_VARIABLE} needs at least {_MIN_TOKEN_CHARS} characters: letters, digits, - and _"
        )
    return token


def _welcome(port: int, token: str | None) -> str:
    if token is None:
        return f"The page is at http://localhost:{port}/ and Foxglove connects to ws://localhost:{port}"
    place = f"{socket.gethostname()}:{port}"
    return (
        f"Visitors watch at http://{place}{VISITOR_PATH} (this machine's IP address works too)\n"
        f"Control: http://localhost:{port}/#token={token} and, for Foxglove, ws://{place}/?token={token}"
    )
