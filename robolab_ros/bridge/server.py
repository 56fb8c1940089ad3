"""foxglove-websocket's server, with what it lacks: permissions, latching, limits and per-client queues.

This is the only module that imports that library.
"""

import asyncio
import json
import logging
import socket
import struct
import uuid
import warnings
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from robolab_ros.bridge import limits, requests
from robolab_ros.bridge.access import Access, Gate
from robolab_ros.bridge.connection import Connection
from robolab_ros.errors import RefusedError

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from foxglove_websocket.server import FoxgloveServer  # type: ignore[import-untyped]

_MESSAGE = struct.Struct("<BIQ")
_TIME = struct.Struct("<BQ")
_REPLY = struct.Struct("<BIII")
_ASSET = struct.Struct("<BIBI")
_ERROR = 2
_VISITOR_CAPABILITIES = ["time", "parameters", "parametersSubscribe", "assets"]
_CAPABILITIES = [*_VISITOR_CAPABILITIES, "clientPublish", "services"]
_READ_ONLY = "this view is read-only: control needs the token if the bridge is shared, and a listed origin"
# Every 3D panel of Foxglove and Lichtblick advertises these as it opens, so only a message on one is refused.
_CLICK_TOPICS = ("/clicked_point", "/initialpose", "/move_base_simple/goal")

# The library reports each connection at info level, and websockets each broken handshake as an error.
_QUIET = logging.Logger("robolab_ros.bridge.sockets", logging.CRITICAL)


ParameterValue = dict[str, Any]
"""As the protocol sends it: `name`, `value` and, for a float, `type`."""


class Controls(Protocol):
    """What the server needs from the graph behind it.

    Each method raises RefusedError, with the reason, for what is not listed or not well formed.
    """

    def check_publisher(self, topic: str, encoding: str, schema_name: str) -> None: ...

    def publish(self, topic: str, encoding: str, schema_name: str, payload: bytes) -> None: ...

    async def call(self, service: str, encoding: str, payload: bytes) -> bytes: ...

    async def get_parameters(self, names: Sequence[str]) -> list[ParameterValue]:
        """No names means all of them. Unknown names are left out."""

    def for_visitors(self, parameters: list[ParameterValue]) -> list[ParameterValue]: ...

    async def set_parameter(self, name: str, value: object) -> None: ...


@dataclass(frozen=True)
class Channel:
    topic: str
    encoding: str
    schema_name: str
    schema: str
    is_state: bool = False
    """Whether a newer message makes an older one worthless."""
    latch_depth: int = 0
    """How many of the latest messages a late joiner is given."""


@dataclass
class _Advertised:
    channel: Channel
    id: int
    latched: dict[Access, deque[bytes]]


class Server(FoxgloveServer):  # type: ignore[misc]
    """Make it inside a running event loop, and call it from that loop only."""

    def __init__(
        self, listener: socket.socket, gate: Gate, page: Path, controls: Controls, metadata: Mapping[str, str]
    ) -> None:
        super().__init__(
            None,
            None,
            "robolab_ros",
            capabilities=_CAPABILITIES,
            metadata={**metadata, "maxMessageBytes": str(limits.MAX_MESSAGE_BYTES)},
            session_id=uuid.uuid4().hex,
            logger=logging.Logger("robolab_ros.bridge", logging.WARNING),
            server_kwargs={
                "sock": listener,
                "create_protocol": partial(Connection, gate=gate, page=page, count=self.count),
                "compression": None,
                "max_size": limits.MAX_MESSAGE_BYTES,
                "max_queue": 4,
                "write_limit": 16 * 1024,
                "close_timeout": 0.25,
                # A browser tab that is busy or asleep keeps its place until its backlog is full.
                "ping_timeout": None,
                "server_header": None,
                "logger": _QUIET,
            },
        )
        self._controls = controls
        self.fetch_asset: Callable[[str], Awaitable[bytes]] = _no_asset
        """Gives the file for a URI that a client asks for, or raises RefusedError."""
        self._topics: dict[str, _Advertised] = {}
        self._time_ns = 0
        self.changed = asyncio.Event()
        """Set when a client comes, goes or changes its subscriptions."""

    def count(self, access: Access | None = None) -> int:
        return sum(access in (None, client.connection.access) for client in self._clients)

    def watched(self) -> set[str]:
        """The topics that at least one client subscribes to."""
        return {topic for topic, advertised in self._topics.items() if self._any_subscribed(advertised.id)}

    async def advertise(self, channel: Channel) -> None:
        channel_id = await self.add_channel(
            {
                "topic": channel.topic,
                "encoding": channel.encoding,
                "schemaName": channel.schema_name,
                "schema": channel.schema,
                "schemaEncoding": "ros2msg" if channel.encoding == "cdr" else "jsonschema",
            }
        )
        latched = {access: deque[bytes](maxlen=channel.latch_depth) for access in Access}
        self._topics[channel.topic] = _Advertised(channel, channel_id, latched)

    async def withdraw(self, topic: str) -> None:
        await self.remove_channel(self._topics.pop(topic).id)

    async def offer_service(self, name: str, type_name: str, request: str, response: str) -> None:
        service: dict[str, Any] = {"name": name, "type": type_name}
        for part, schema in (("request", request), ("response", response)):
            schema_name = f"{type_name}_{part.title()}"
            service[part] = {
                "encoding": "cdr",
                "schemaName": schema_name,
                "schemaEncoding": "ros2msg",
                "schema": schema,
            }
        await self.add_service(service)

    def forward(self, topic: str, payload: bytes, only: Access | None = None) -> None:
        """Hand a message to every subscriber, or to those with one access, without waiting for any."""
        advertised = self._topics[topic]
        for access in [only] if only else Access:
            advertised.latched[access].append(payload)
        for client in self._clients:
            if only in (None, client.connection.access):
                self._deliver(client, advertised, payload)

    def unlatch(self, topic: str) -> None:
        """Forget what is latched, for a topic that is no longer being followed."""
        for latched in self._topics[topic].latched.values():
            latched.clear()

    def announce_parameters(self, parameters: list[ParameterValue]) -> None:
        for client in self._clients:
            if watched := [each for each in parameters if each["name"] in client.subscribed_params]:
                self._post_parameters(client.connection, watched, None)

    def set_time(self, time_ns: int) -> None:
        self._time_ns = max(time_ns, 0)

    def announce_time(self) -> None:
        for client in self._clients:
            client.connection.post(_TIME.pack(2, self._time_ns), "time")

    def _deliver(self, client: Any, advertised: _Advertised, payload: bytes) -> None:
        subscription_id = client.subscriptions_by_channel.get(advertised.id)
        if subscription_id is not None:
            key = advertised.channel.topic if advertised.channel.is_state else None
            client.connection.post(_MESSAGE.pack(1, subscription_id, self._time_ns) + payload, key)

    async def _handle_connection(self, connection: Connection, path: str = "") -> None:
        try:
            await super()._handle_connection(connection, path)
        finally:
            self.changed.set()

    async def _send_server_info(self, connection: Connection) -> None:
        _post(
            connection,
            op="serverInfo",
            name=self.name,
            capabilities=_CAPABILITIES if connection.access is Access.CONTROL else _VISITOR_CAPABILITIES,
            supportedEncodings=["cdr", "json"],
            metadata={**self.metadata, "access": connection.access.value},
            sessionId=self.session_id,
        )
        if self._time_ns:
            connection.post(_TIME.pack(2, self._time_ns), "time")
        self.changed.set()

    async def _handle_raw_client_message(self, client: Any, raw_message: str | bytes) -> None:
        try:
            client.connection.charge(len(raw_message))
            if isinstance(raw_message, str):
                await self._request(client, requests.parse_text(raw_message))
            elif isinstance(message := requests.parse_binary(raw_message), requests.Call):
                self._later(client, self._call(client.connection, message))
            else:
                self._publish(client, message)
        except RefusedError as error:
            _refuse(client.connection, str(error))

    async def _request(self, client: Any, request: dict[str, Any]) -> None:
        match request["op"]:
            case "subscribe" | "unsubscribe":
                await self._subscribe(client, request)
            case "advertise":
                for channel in request["channels"]:
                    try:
                        self._accept_publisher(client, channel)
                    except RefusedError as error:
                        _refuse(client.connection, str(error))
            case "unadvertise":
                for channel_id in request["channelIds"]:
                    client.remove_client_channel(channel_id)
            case "fetchAsset":
                self._queue_fetch(client.connection, request["uri"], request["requestId"])
            case "getParameters":
                self._later(client, self._answer(client.connection, request["parameterNames"], request))
            case "setParameters":
                await self._set_parameters(client.connection, request)
            case "subscribeParameterUpdates":
                if len(client.subscribed_params | set(request["parameterNames"])) > limits.MAX_ITEMS:
                    raise RefusedError(f"a client may watch at most {limits.MAX_ITEMS} parameters")
                client.subscribed_params.update(request["parameterNames"])
            case "unsubscribeParameterUpdates":
                client.subscribed_params.difference_update(request["parameterNames"])

    async def _subscribe(self, client: Any, request: dict[str, Any]) -> None:
        before = client.subscriptions_by_channel
        await self._handle_client_text_message(client, request)
        for advertised in self._topics.values():
            if advertised.id not in before:
                for payload in advertised.latched[client.connection.access]:
                    self._deliver(client, advertised, payload)
        self.changed.set()

    def _accept_publisher(self, client: Any, channel: dict[str, Any]) -> None:
        _require_control(client.connection)
        if channel["topic"] not in _CLICK_TOPICS:
            self._controls.check_publisher(channel["topic"], channel["encoding"], channel["schemaName"])
        if len(client.advertisements_by_channel) >= limits.MAX_ITEMS:
            raise RefusedError(f"a client may advertise at most {limits.MAX_ITEMS} channels")
        kept = {key: channel[key] for key in ("id", "topic", "encoding", "schemaName")}
        if not client.add_client_channel(kept):
            raise RefusedError(f"channel {channel['id']} is already advertised")

    def _publish(self, client: Any, message: requests.Publish) -> None:
        _require_control(client.connection)
        channel = client.advertisements_by_channel.get(message.channel_id)
        if channel is None:
            raise RefusedError(f"channel {message.channel_id} is not advertised")
        self._controls.publish(channel["topic"], channel["encoding"], channel["schemaName"], message.payload)

    def _later(self, client: Any, work: Coroutine[None, None, None]) -> None:
        """Wait for a node's answer without holding up the client's next message."""
        pending = client.connection.pending_calls
        if len(pending) >= limits.MAX_PENDING_CALLS:
            work.close()
            raise RefusedError(f"{limits.MAX_PENDING_CALLS} calls are still waiting for an answer")
        task = asyncio.create_task(work)
        pending.add(task)
        task.add_done_callback(pending.discard)

    def _queue_fetch(self, connection: Connection, uri: str, request_id: int) -> None:
        """A viewer asks for all of a robot's meshes at once, and is sent one after the other."""
        if len(connection.pending_fetches) >= limits.MAX_ITEMS:
            raise RefusedError(f"{limits.MAX_ITEMS} meshes are still waiting to be sent")
        task = asyncio.create_task(self._fetch(connection, uri, request_id))
        connection.pending_fetches.add(task)
        task.add_done_callback(connection.pending_fetches.discard)

    async def _fetch(self, connection: Connection, uri: str, request_id: int) -> None:
        async with connection.fetching:
            if connection.open:
                try:
                    frame = _ASSET.pack(4, request_id, 0, 0) + await self.fetch_asset(uri)
                except RefusedError as error:
                    reason = str(error).encode()
                    frame = _ASSET.pack(4, request_id, 1, len(reason)) + reason
                await connection.post_large(frame)

    async def _call(self, connection: Connection, call: requests.Call) -> None:
        try:
            _require_control(connection)
            if call.service_id not in self._services:
                raise RefusedError(f"there is no service {call.service_id}")
            name = self._services[call.service_id]["name"]
            reply = await self._controls.call(name, call.encoding, call.payload)
        except RefusedError as error:
            ids = {"serviceId": call.service_id, "callId": call.call_id}
            _post(connection, op="serviceCallFailure", message=str(error), **ids)
        else:
            encoding = call.encoding.encode()
            connection.post(_REPLY.pack(3, call.service_id, call.call_id, len(encoding)) + encoding + reply)

    async def _answer(self, connection: Connection, names: list[str], request: dict[str, Any]) -> None:
        parameters = await self._controls.get_parameters(names)
        self._post_parameters(connection, parameters, request.get("id"))

    def _post_parameters(
        self, connection: Connection, parameters: list[ParameterValue], id_: str | None
    ) -> None:
        if connection.access is not Access.CONTROL:
            parameters = self._controls.for_visitors(parameters)
        _post(connection, op="parameterValues", parameters=parameters, id=id_)

    async def _set_parameters(self, connection: Connection, request: dict[str, Any]) -> None:
        for parameter in request["parameters"]:
            try:
                _require_control(connection)
                await self._controls.set_parameter(parameter["name"], parameter.get("value"))
            except RefusedError as error:
                _refuse(connection, str(error), request.get("id"))
        names = [parameter["name"] for parameter in request["parameters"]]
        if request.get("id") is not None:
            values: list[ParameterValue] = await self._controls.get_parameters(names) if names else []
            self._post_parameters(connection, values, request["id"])


async def _no_asset(uri: str) -> bytes:
    raise RefusedError("this bridge serves no meshes")


def _require_control(connection: Connection) -> None:
    if connection.access is not Access.CONTROL:
        raise RefusedError(_READ_ONLY)


def _refuse(connection: Connection, reason: str, request_id: str | None = None) -> None:
    _post(connection, op="status", level=_ERROR, message=reason, id=request_id)


def _post(connection: Connection, **fields: object) -> None:
    connection.post(json.dumps({key: value for key, value in fields.items() if value is not None}))
