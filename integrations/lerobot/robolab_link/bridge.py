"""A client of the table demo's bridge, in the Foxglove WebSocket protocol. It mends a lost link by itself."""

import itertools
import json
import os
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

TOKEN_VARIABLE = "ROBOLAB_TOKEN"
PATIENCE_S = 20.0
"""Long enough for a node to be restarted."""

_RETRY_S = 0.5
_MESSAGE = struct.Struct("<BIQ")
_PUBLISH = struct.Struct("<BI")
_SERVICE = struct.Struct("<BIII")

_T = TypeVar("_T")


class LabError(ConnectionError):
    """The lab cannot do what is asked. The message says why."""


class BridgeClient:
    """Names are relative to the demo's namespace. Raises LabError if there is no table demo to control."""

    def __init__(self, url: str) -> None:
        self.address, self._url = _addresses(url)
        self.session = ""
        """The bridge's own, or empty while the link is down."""
        self.documents: dict[str, Any] = {}
        """The newest on each topic that is watched."""
        self.fault = ""
        """Why the link last failed, or what the bridge last refused."""
        self._listeners: dict[str, Callable[[bytes], None]] = {}
        self._answers: dict[str, Any] = {}
        self._ids, self._news, self._closed = itertools.count(1), threading.Condition(), threading.Event()
        self._socket: ClientConnection | None = None
        self._forget()
        threading.Thread(target=self._stay_connected, daemon=True).start()
        self.wait(lambda: self.session or self.fault, PATIENCE_S)
        if not self.session:
            self.close()
            raise LabError(self.fault or f"{self.address} does not answer as a bridge does")

    def close(self) -> None:
        self._closed.set()
        if socket := self._socket:
            socket.close()

    def wait(self, find: Callable[[], _T], timeout_s: float) -> _T:
        """What `find` gives, as soon as that is something or the time is up."""
        with self._news:
            return self._news.wait_for(find, timeout_s)

    def require(self, find: Callable[[], _T | None], what: str) -> _T:
        if not (found := self.wait(find, PATIENCE_S)):
            raise self.silence(what)
        return found

    def silence(self, what: str) -> LabError:
        cause = f": {self.fault}" if self.fault else ""
        return LabError(f"the lab at {self.address} gave no {what} in {PATIENCE_S:g} s{cause}")

    def offers(self, topic: str) -> bool:
        return self._prefix + topic in self._channels

    def watch(self, topic: str, listener: Callable[[bytes], None] | None = None) -> None:
        """Keep the topic's newest document, or call `listener` with each message, on another thread."""

        def keep(payload: bytes) -> None:
            self.documents[topic] = json.loads(payload)

        with self._news:
            self._listeners[topic] = listener or keep
            self._subscribe()

    def publish(self, topic: str, fields: dict[str, Any], schema_name: str = "json") -> None:
        """It is lost while the link is down, since it must not move the robot later."""
        with self._news:
            if topic not in self._advertised:
                self._advertised[topic] = number = next(self._ids)
                channel = {"topic": self._prefix + topic, "encoding": "json", "schemaName": schema_name}
                self._request("advertise", channels=[channel | {"id": number}])
            self._send(_PUBLISH.pack(1, self._advertised[topic]) + json.dumps(fields).encode())

    def call(self, service: str) -> None:
        """A Trigger."""
        service_id = self.require(lambda: self._services.get(self._prefix + service), service)["id"]
        self._send(_SERVICE.pack(2, service_id, number := next(self._ids), 4) + b"json{}")
        self._check(str(number), service)

    def set_parameter(self, name: str, value: object) -> None:
        change, number = {"name": self._prefix + name, "value": value}, str(next(self._ids))
        self._request("setParameters", parameters=[change], id=number)
        self._check(number, name)

    def _check(self, number: str, subject: str) -> None:
        answer = self.require(lambda: self._answers.pop(number, None), f"answer for {subject}")
        if not answer.get("success"):
            raise LabError(f"the lab refused {subject}: {answer['message']}")

    def _request(self, operation: str, **fields: object) -> None:
        self._send(json.dumps({"op": operation, **fields}))

    def _send(self, frame: str | bytes) -> None:
        if self.session and (socket := self._socket):
            with suppress(WebSocketException):
                socket.send(frame)

    def _forget(self) -> None:
        self.session, self.documents, self._prefix = "", {}, "/"
        self._channels: dict[str, int] = {}
        self._services: dict[str, Any] = {}
        self._subscribed: dict[int, str] = {}
        self._advertised: dict[str, int] = {}

    def _stay_connected(self) -> None:
        while not self._closed.is_set():
            try:
                self._listen()
                fault = "the link was closed"
            except LabError as error:
                fault = str(error)
            except InvalidStatus as error:
                reason = bytes(error.response.body).decode(errors="replace").strip()
                fault = f"{self.address} turned the connection down: {reason!r:.200}"
            except (OSError, ValueError, LookupError, WebSocketException) as error:
                fault = (
                    f"no demo answers at {self.address} ({error}). Start one: robolab teleop --robot so101"
                )
            with self._news:
                self._forget()
                self.fault = fault
                self._news.notify_all()
            self._closed.wait(_RETRY_S)

    def _listen(self) -> None:
        protocols = [Subprotocol("foxglove.websocket.v1")]
        with connect(
            self._url, subprotocols=protocols, max_size=None, compression=None, proxy=None, close_timeout=1
        ) as self._socket:
            for frame in self._socket:
                if self._closed.is_set():
                    return
                with self._news:
                    if isinstance(frame, str):
                        self._on_text(json.loads(frame))
                    else:
                        self._on_binary(frame)
                    self._news.notify_all()

    def _on_binary(self, frame: bytes) -> None:
        if frame[0] == 1 and (topic := self._subscribed.get(_MESSAGE.unpack_from(frame)[1])):
            self._listeners[topic](frame[_MESSAGE.size :])
        elif frame[0] == 3:
            _, _, number, length = _SERVICE.unpack_from(frame)
            self._answers[str(number)] = json.loads(frame[_SERVICE.size + length :])

    def _on_text(self, message: dict[str, Any]) -> None:
        match message:
            case {"op": "serverInfo"}:
                self._check_demo(metadata := message.get("metadata", {}))
                self._advertised.clear()
                self.session, self.fault, self._prefix = message["sessionId"], "", f"{metadata['namespace']}/"
            case {"op": "advertise", "channels": channels}:
                self._channels |= {channel["topic"]: channel["id"] for channel in channels}
                self._subscribe()
            case {"op": "advertiseServices", "services": services}:
                self._services |= {service["name"]: service for service in services}
            case {"op": "serviceCallFailure", "callId": number} | {"op": "status", "id": number}:
                self._answers[str(number)] = message
            case {"op": "parameterValues", "id": number}:
                self._answers.setdefault(number, {"success": True})
            case {"op": "status", "message": reason}:
                self.fault = reason

    def _subscribe(self) -> None:
        for topic in self._listeners:
            number = self._channels.get(self._prefix + topic)
            if number is not None and number not in self._subscribed:
                self._subscribed[number] = topic
                self._request("subscribe", subscriptions=[{"id": number, "channelId": number}])

    def _check_demo(self, metadata: dict[str, str]) -> None:
        if metadata.get("demo") != "teleop" or metadata.get("mode") != "live":
            found = f"the {metadata['demo']} demo" if metadata.get("demo") else "no demo of the lab"
            found = "a recording" if metadata.get("mode") == "replay" else found
            raise LabError(f"{self.address} serves {found}, and LeRobot needs: robolab teleop --robot so101")
        if metadata["access"] != "control":
            raise LabError(
                f"the lab at {self.address} only lets this client watch. "
                f"Control of a shared lab needs its token: set {TOKEN_VARIABLE}"
            )


def _addresses(url: str) -> tuple[str, str]:
    """One to show, with no token, and one to connect to. The page's own address serves too."""
    try:
        parts = urlsplit(url if "://" in url else f"ws://{url}")
        scheme = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}[parts.scheme]
    except (KeyError, ValueError):
        raise LabError("the lab's url should look like ws://localhost:8765") from None
    token = os.environ.get(TOKEN_VARIABLE)
    query = parts.query or parts.fragment or (urlencode({"token": token}) if token else "")
    place = f"{scheme}://{parts.netloc}"
    return place, f"{place}{parts.path or '/'}?{query}".removesuffix("?")
