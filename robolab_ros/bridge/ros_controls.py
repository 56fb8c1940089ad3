"""The topics, services and parameters that the demo lists as writable, and no others."""

import asyncio
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter as RosParameter
from rclpy.parameter import parameter_value_to_python
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from robolab_ros.bridge import decoding
from robolab_ros.bridge.requests import parse_json
from robolab_ros.bridge.server import ParameterValue
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.graph.privacy import without_paths
from robolab_ros.graph.ros_types import interface_class
from robolab_ros.graph.specs import Service, Topic
from robolab_ros.graph.taps import demo_topics
from robolab_ros.nodes.base import LabNode

_ANSWER_S = 5.0
_DISCOVERY_S = 2.0
_FRESH_S = 0.5


class RosControls:
    """Everything is created at the start, so that no command is lost to discovery."""

    def __init__(self, node: LabNode) -> None:
        self._node, demo = node, node.demo
        self._topics = demo_topics(node, tuple(each for each in demo.writable if isinstance(each, Topic)))
        for topic in self._topics.values():
            node.publisher(topic)
        self.services = {
            node.resolve_service_name(each.name): each for each in demo.writable if isinstance(each, Service)
        }
        self._clients = {
            name: node.create_client(interface_class(service.type), service.name)
            for name, service in self.services.items()
        }
        prefix = node.get_namespace().rstrip("/")
        self._writable = {f"{prefix}/{owner}.{spec.name}": spec for owner, spec in demo.writable_parameters}
        self._readable = {
            f"{prefix}/{owner.name}": [spec.name for spec in owner.parameters if not spec.is_path]
            for owner in demo.all_nodes
            if demo.name and any(not spec.read_only for spec in owner.parameters)
        }
        self._fixed_texts = {
            f"{prefix}/{owner.name}.{spec.name}"
            for owner in demo.all_nodes
            for spec in owner.parameters
            if spec.read_only and isinstance(spec.default, str) and not spec.choices
        }
        self._getters = {
            owner: node.create_client(GetParameters, f"{owner}/get_parameters") for owner in self._readable
        }
        owners = {name.rpartition(".")[0] for name in self._writable}
        self._setters = {
            owner: node.create_client(SetParameters, f"{owner}/set_parameters") for owner in owners
        }
        self._answers: dict[str, tuple[float, asyncio.Task[list[ParameterValue]]]] = {}
        self.down: set[str] = set()
        """Nodes, by their short names, that need not be waited for."""

    def check_publisher(self, topic: str, encoding: str, schema_name: str) -> None:
        if topic not in self._topics:
            raise RefusedError(f"{topic} is not writable; the writable topics are: {_listed(self._topics)}")
        spec = self._topics[topic]
        _check_encoding(encoding)
        if not _is_typed(spec, schema_name) and not (spec.document and encoding == "json"):
            raise RefusedError(f"{topic} takes {spec.type}, not {schema_name}")

    def publish(self, topic: str, encoding: str, schema_name: str, payload: bytes) -> None:
        self.check_publisher(topic, encoding, schema_name)
        spec = self._topics[topic]
        try:
            if _is_typed(spec, schema_name):
                message = _decode(interface_class(spec.type), encoding, payload)
            else:
                message = String(data=decoding.checked_text(payload.decode(errors="surrogateescape"), "it"))
            if spec.document:
                spec.document.decode(message.data, check_schema=False)
        except (InputError, RefusedError) as error:
            raise RefusedError(f"not published on {topic}: {error}") from None
        publisher = self._node.publisher(spec)
        # ROS would drop it without a word. Keeping it for later would move the robot when no one expects it.
        if not publisher.listeners:
            raise RefusedError(f"not published on {topic}: no node is listening yet")
        publisher.publish(message)

    async def call(self, service: str, encoding: str, payload: bytes) -> bytes:
        _check_encoding(encoding)
        client = self._clients[service]
        request = _decode(client.srv_type.Request, encoding, payload or b"{}")
        response = await _ask(client, request, f"the service {service}")
        data = bytes(serialize_message(response))
        if encoding == "json":
            return json.dumps(decoding.cdr_fields(type(response), data), default=list).encode()
        return data

    async def get_parameters(self, names: Sequence[str]) -> list[ParameterValue]:
        asked = {name.rpartition(".")[0] for name in names} or self._readable.keys()
        owners = [owner for owner in self._readable if owner in asked]
        now_s = time.monotonic()
        # A crowd of visitors must not keep physics busy with their questions, so they share an answer.
        for owner in owners:
            if owner not in self._answers or self._answers[owner][0] < now_s:
                self._answers[owner] = now_s + _FRESH_S, asyncio.create_task(self._get(owner))
        answers = await asyncio.gather(*(asyncio.shield(self._answers[owner][1]) for owner in owners))
        return [each for answer in answers for each in answer if not names or each["name"] in names]

    def for_visitors(self, parameters: list[ParameterValue]) -> list[ParameterValue]:
        """Text that was given at the start may name the presenter's files, devices and servers."""
        return [without_paths(each) for each in parameters if each["name"] not in self._fixed_texts]

    async def set_parameter(self, name: str, value: object) -> None:
        if name not in self._writable:
            raise RefusedError(
                f"{name} is not writable; the writable parameters are: {_listed(self._writable)}"
            )
        spec, owner = self._writable[name], name.rpartition(".")[0]
        try:
            checked = spec.check(decoding.checked_text(value, spec.name) if isinstance(value, str) else value)
            change = RosParameter(spec.name, value=checked).to_parameter_msg()
        except InputError as error:
            raise RefusedError(str(error)) from None
        except OverflowError:
            raise RefusedError(f"{spec.name} cannot be that large") from None
        if isinstance(checked, int) and abs(checked) >= 2**63:
            raise RefusedError(f"{spec.name} cannot be that large")
        response = await _ask(self._setters[owner], SetParameters.Request(parameters=[change]), owner)
        self._answers.pop(owner, None)
        if not response.results[0].successful:
            raise RefusedError(response.results[0].reason)

    def changes(self, event: Any) -> Iterator[ParameterValue]:
        """The readable parameters in a ParameterEvent."""
        self._answers.pop(event.node, None)
        for change in (*event.new_parameters, *event.changed_parameters):
            if change.name in self._readable.get(event.node, ()):
                yield from _parameter(event.node, change.name, change.value)

    async def _get(self, owner: str) -> list[ParameterValue]:
        if owner.rpartition("/")[2] not in self.down:
            names = self._readable[owner]
            with suppress(RefusedError):
                response = await _ask(self._getters[owner], GetParameters.Request(names=names), owner)
                pairs = zip(names, response.values, strict=False)
                return [parameter for name, value in pairs for parameter in _parameter(owner, name, value)]
        self._answers.pop(owner, None)
        return []


async def _ask(client: Any, request: Any, whom: str) -> Any:
    loop = asyncio.get_running_loop()
    give_up_s = loop.time() + _DISCOVERY_S
    while not client.service_is_ready():
        if loop.time() > give_up_s:
            raise RefusedError(f"{whom} is not running")
        await asyncio.sleep(0.05)
    answered = asyncio.Event()
    future = client.call_async(request)
    future.add_done_callback(lambda _: loop.call_soon_threadsafe(answered.set))
    try:
        await asyncio.wait_for(answered.wait(), _ANSWER_S)
    except TimeoutError:
        client.remove_pending_request(future)
        raise RefusedError(f"{whom} did not answer within {_ANSWER_S:g} s") from None
    return future.result()


def _parameter(owner: str, name: str, message: Any) -> Iterator[ParameterValue]:
    value = parameter_value_to_python(message)
    if isinstance(value, bool | int | float | str):
        yield {
            "name": f"{owner}.{name}",
            "value": value,
            **({"type": "float64"} if type(value) is float else {}),
        }


def _is_typed(topic: Topic, schema_name: str) -> bool:
    return schema_name in (topic.type, topic.type.replace("/msg/", "/"))


def _check_encoding(encoding: str) -> None:
    if encoding not in ("cdr", "json"):
        raise RefusedError(f"the encoding must be cdr or json, not {encoding!r}")


def _decode(message_class: Any, encoding: str, payload: bytes) -> Any:
    fields = decoding.cdr_fields(message_class, payload) if encoding == "cdr" else parse_json(payload)
    return decoding.from_fields(message_class, fields)


def _listed(names: dict[str, Any]) -> str:
    return ", ".join(names) or "none"
