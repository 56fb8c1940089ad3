"""Carries the graph's topics to the server, taking only those that someone watches."""

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import suppress

from rclpy.serialization import serialize_message

from robolab_ros.bridge import decoding
from robolab_ros.bridge.access import Access
from robolab_ros.bridge.ros_controls import RosControls
from robolab_ros.bridge.schemas import viewer_definition, viewer_schema
from robolab_ros.bridge.server import Channel, Server
from robolab_ros.errors import MissingDependencyError, RefusedError
from robolab_ros.graph import cdr, common
from robolab_ros.graph.definitions import service_definitions
from robolab_ros.graph.documents import Document
from robolab_ros.graph.echo import CommandTap, observe
from robolab_ros.graph.heartbeats import HeartbeatTap
from robolab_ros.graph.inputs import HAND_STATUS
from robolab_ros.graph.privacy import Screen, may_name_path, without_paths
from robolab_ros.graph.ros_types import interface_class
from robolab_ros.graph.roster import Roster
from robolab_ros.graph.specs import NEWEST, Topic, is_hidden
from robolab_ros.graph.taps import (
    PARAMETER_EVENTS,
    Tap,
    TransformFeed,
    demo_topics,
    has_robot_transforms,
    published_topics,
)
from robolab_ros.graph.transforms import TF_TOPIC, TF_TYPE, tf_definition
from robolab_ros.graph.viewing import BRIDGE_STATUS, BridgeStatus
from robolab_ros.nodes.base import LabNode

STATUS_TOPIC = "/bridge/status"

_POLL_S = 0.006
_IDLE_POLL_S = 0.25
_TIME_S = 1 / 40
_HOUSEKEEPING_S = 0.1
_SURVEY_S = 1.0
_START_S = 30.0


class _TransformTaps:
    def __init__(self, node: LabNode) -> None:
        self._description = Tap(node, common.ROBOT_DESCRIPTION)
        self._joints = Tap(node, common.JOINT_STATES, NEWEST)
        # In anyone else's graph, a topic of that name may hold markers in any frame.
        self._scene = Tap(node, common.SCENE, NEWEST) if node.demo.name else None
        self._feed = TransformFeed()

    def take(self, now_s: float, clock_ns: int) -> bytes | None:
        for taken in self._description.take():
            self._feed.describe(taken.data)
        for taken in self._scene.take() if self._scene else ():
            self._feed.scene = taken.data
        for taken in self._joints.take():
            return self._feed.at_joints(taken.data, now_s)
        return self._feed.at_clock(clock_ns, now_s)

    def close(self) -> None:
        for tap in filter(None, (self._description, self._joints, self._scene)):
            tap.close()


class _TopicFeed:
    """One topic as those in control see it, and as visitors do."""

    def __init__(self, node: LabNode, name: str, topic: Topic, tap: Tap | CommandTap) -> None:
        self._name, self._topic, self._tap = name, topic, tap
        self._private = Tap(node, topic.private) if topic.personal else None
        self._payload = cdr.string_bytes if topic.document else bytes

    def take(self, screen: Screen, has_visitors: bool) -> Iterator[tuple[Access, bytes]]:
        # The search for paths reads every byte of a picture. What is latched is kept for a later visitor.
        is_wanted = (has_visitors or self._topic.qos.latched) and self._name != PARAMETER_EVENTS.name
        for taken in self._private.take() if self._private else ():
            yield Access.CONTROL, self._payload(taken.data)
        for taken in self._tap.take():
            payload = self._payload(taken.data)
            # A node of the user's own may publish a personal topic, and no twin.
            if not (self._private and self._private.has_publisher):
                yield Access.CONTROL, payload
            if is_wanted and screen.passes(self._name, self._topic, taken.data):
                with suppress(RefusedError, ValueError, RecursionError):
                    yield Access.READ_ONLY, self._pathless(payload) if may_name_path(payload) else payload

    def close(self) -> None:
        for tap in filter(None, (self._tap, self._private)):
            tap.close()

    def _pathless(self, payload: bytes) -> bytes:
        if self._topic.document:
            return json.dumps(without_paths(json.loads(payload))).encode()
        kind = interface_class(self._topic.type)
        fields = without_paths(decoding.cdr_fields(kind, payload))
        return bytes(serialize_message(decoding.from_fields(kind, fields)))


class Relay:
    def __init__(self, node: LabNode, server: Server, controls: RosControls) -> None:
        self._node, self._server, self._controls = node, server, controls
        self._own = demo_topics(
            node, tuple(each for each in node.demo.all_topics if not is_hidden(each.name))
        )
        self._others: dict[str, Topic] = {}
        self._taps: dict[str, _TopicFeed] = {}
        self._screen = Screen(node.demo, node.parameters[common.CAMERA], node.get_namespace())
        self._hand_status = Tap(node, HAND_STATUS) if HAND_STATUS in node.demo.all_topics else None
        self._transforms: _TransformTaps | None = None
        self._clock: Tap | None = None
        self._clock_ns = self._announced_ns = 0
        self._heartbeats = HeartbeatTap(node, node.demo, Roster(node.expected_nodes, _START_S))
        self._parameter_events = Tap(node, PARAMETER_EVENTS)
        self._starting = sorted(node.expected_nodes)
        self._computing_tf, self._on_wall_clock = True, False
        self._status = ""
        self._due_s = dict.fromkeys(("time", "housekeeping", "survey"), 0.0)
        self._refresh: asyncio.Task[None] | None = None

    async def advertise(self) -> None:
        """The demo's own topics are always on offer, so a node's restart does not disturb a viewer."""
        for name, topic in self._own.items():
            await self._server.advertise(_channel(name, topic))
        await self._server.advertise(Channel(TF_TOPIC, "cdr", TF_TYPE, tf_definition(), True, 1))
        await self._server.advertise(_document_channel(STATUS_TOPIC, BRIDGE_STATUS, True, 1))
        for name, service in self._controls.services.items():
            await self._server.offer_service(name, service.type, *service_definitions(service.type))
        self._report()

    async def run(self) -> None:
        server = self._server
        while self._node.exit_status is None:
            now_s = time.monotonic()
            if server.changed.is_set():
                server.changed.clear()
                self._follow_viewers()
            self._carry(now_s)
            if self._is_due("housekeeping", _HOUSEKEEPING_S, now_s):
                await self._keep_house(_HOUSEKEEPING_S if server.count() else _IDLE_POLL_S)
            if self._is_due("survey", _SURVEY_S, now_s):
                self._release()
                await self._survey()
            if server.count():
                await asyncio.sleep(_POLL_S)
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(server.changed.wait(), _IDLE_POLL_S)

    def _is_due(self, job: str, period_s: float, now_s: float) -> bool:
        if due := now_s >= self._due_s[job]:
            self._due_s[job] = max(self._due_s[job] + period_s, now_s + period_s / 2)
        return due

    def _carry(self, now_s: float) -> None:
        server = self._server
        for taken in self._clock.take() if self._clock else ():
            self._clock_ns = cdr.clock_ns(taken.data)
            server.set_time(self._clock_ns)
        if self._on_wall_clock:
            self._clock_ns = time.time_ns()
            server.set_time(self._clock_ns)
        if self._clock_ns != self._announced_ns and self._is_due("time", _TIME_S, now_s):
            self._announced_ns = self._clock_ns
            server.announce_time()
        for taken in self._hand_status.take() if self._hand_status else ():
            self._screen.note_status(taken.data)
        has_visitors = server.count(Access.READ_ONLY) > 0
        for name, feed in self._taps.items():
            for access, payload in feed.take(self._screen, has_visitors):
                server.forward(name, payload, access)
        if (
            self._transforms
            and self._computing_tf
            and (message := self._transforms.take(now_s, self._clock_ns))
        ):
            server.forward(TF_TOPIC, message)

    def _follow_viewers(self) -> None:
        topics, watched = {**self._others, **self._own}, self._server.watched()
        for name in (watched & topics.keys()) - self._taps.keys():
            tap = observe(self._node, self._node.demo, topics[name], topics[name].qos, self._all_are_up)
            self._taps[name] = _TopicFeed(self._node, name, topics[name], tap)
        if TF_TOPIC in watched:
            self._transforms = self._transforms or _TransformTaps(self._node)
        if self._server.count():
            self._clock = self._clock or Tap(self._node, common.CLOCK, NEWEST)
        self._report()

    def _all_are_up(self) -> bool:
        return not (self._starting or self._controls.down)

    def _release(self) -> None:
        """Only now and then: each change of subscriptions costs every node of the graph some work."""
        watched = self._server.watched()
        for name in self._taps.keys() - watched:
            self._taps.pop(name).close()
            self._server.unlatch(name)
        if self._transforms and TF_TOPIC not in watched:
            self._transforms.close()
            self._transforms = None
            self._server.unlatch(TF_TOPIC)
        if self._clock and not self._server.count():
            self._clock.close()
            self._clock = None

    async def _survey(self) -> None:
        """Offer the topics of nodes that are not the demo's, for as long as they are published."""
        self._computing_tf = not has_robot_transforms(self._node)
        self._on_wall_clock = not (self._node.demo.name or self._node.count_publishers(common.CLOCK.name))
        found = published_topics(self._node, {*self._own, STATUS_TOPIC})
        for name in [name for name, topic in self._others.items() if found.get(name) != topic]:
            del self._others[name]
            if name in self._taps:
                self._taps.pop(name).close()
            if name != TF_TOPIC:
                await self._server.withdraw(name)
        for name in found.keys() - self._others.keys():
            with suppress(MissingDependencyError):
                channel = _channel(name, found[name])
                # Other nodes' transforms join the computed ones, on the channel that is already there.
                if name != TF_TOPIC:
                    await self._server.advertise(channel)
                self._others[name] = found[name]
                self._server.changed.set()

    async def _keep_house(self, elapsed_s: float) -> None:
        nodes = self._heartbeats.read(elapsed_s).health() if self._node.demo.name else []
        self._starting = sorted(node.name for node in nodes if node.state == "starting")
        down = {node.name for node in nodes if node.state == "down"}
        rejoined, self._controls.down = self._controls.down - down, down
        if rejoined:
            self._refresh = asyncio.create_task(self._refresh_parameters())
        self._report()
        events = self._parameter_events.messages()
        if changes := [change for event in events for change in self._controls.changes(event)]:
            self._server.announce_parameters(changes)

    async def _refresh_parameters(self) -> None:
        """A restarted node is back at its defaults, and said so before anyone could hear it."""
        self._server.announce_parameters(await self._controls.get_parameters([]))

    def _report(self) -> None:
        fields = BridgeStatus(
            demo=self._node.demo.name,
            starting=self._starting,
            down=sorted(self._controls.down),
            viewers=self._server.count(),
        )
        if (status := BRIDGE_STATUS.encode(fields)) != self._status:
            self._status = status
            self._server.forward(STATUS_TOPIC, status.encode())


def _channel(name: str, topic: Topic) -> Channel:
    latch_depth = topic.qos.depth if topic.qos.latched else 0
    if topic.document:
        return _document_channel(name, topic.document, topic.qos.droppable, latch_depth)
    return Channel(name, "cdr", topic.type, viewer_definition(topic.type), topic.qos.droppable, latch_depth)


def _document_channel(name: str, document: Document, is_state: bool, latch_depth: int) -> Channel:
    schema = json.dumps(viewer_schema(document.schema))
    return Channel(name, "json", document.schema["title"], schema, is_state, latch_depth)
