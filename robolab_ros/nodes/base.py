"""What every node has: declared parameters, guarded inputs, a heartbeat and a clean exit."""

import os
import queue
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from std_msgs.msg import String

from robolab_ros.errors import RobolabError
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.echo import command_names, echo_bytes, echo_topic
from robolab_ros.graph.heartbeats import HEARTBEAT_S, status_message
from robolab_ros.graph.processes import RESTARTS_VARIABLE
from robolab_ros.graph.ros_types import decode_message, interface_class, qos_profile
from robolab_ros.graph.roster import LISTENERS, MET, ROLL_CALL, roll_name
from robolab_ros.graph.specs import SET_BOOL, Service, Topic
from robolab_ros.graph.taps import Tap
from robolab_ros.nodes.log import guard_log
from robolab_ros.nodes.parameters import Parameters
from robolab_ros.nodes.qos_watch import QosWatch
from robolab_ros.records import Record
from robolab_ros.text import printable

# While nodes are finding each other, news is sent at once.
_YOUTH_S, _GLANCE_S = 15.0, 0.05

_R = TypeVar("_R", bound=Record)


class Publisher:
    """Publishes messages, their serialised bytes or, on a document topic, its model. Safe from any thread."""

    def __init__(self, node: Node, topic: Topic) -> None:
        self._document = topic.document
        # Each default event handler would add to the cost of every wake-up of the node.
        self._publisher = node.create_publisher(
            interface_class(topic.type),
            topic.name,
            qos_profile(topic.qos, publishing=True),
            event_callbacks=PublisherEventCallbacks(use_default_callbacks=False),
        )
        self._private = Publisher(node, topic.private) if topic.personal else None

    @property
    def listeners(self) -> int:
        return int(self._publisher.get_subscription_count()) + self.private_listeners

    @property
    def private_listeners(self) -> int:
        """On a personal topic: the user's own viewers, which no recorder is."""
        return self._private.listeners if self._private else 0

    @property
    def topic_name(self) -> str:
        """In full, after any remapping."""
        return str(self._publisher.topic_name)

    def publish(self, message: Any) -> None:
        if self._private:
            self._private.publish(message)
        self._send(message)

    def confide(self, message: Any, public: Any = None) -> None:
        """On a personal topic: only the user gets `message`. Everyone else gets `public`, if there is one."""
        assert self._private, f"{self.topic_name} is not personal"
        self._private.publish(message)
        if public is not None:
            self._send(public)

    def _send(self, message: Any) -> None:
        if self._document and isinstance(message, Record | Mapping):
            message = String(data=self._document.encode(message))
        self._publisher.publish(message)


class LabNode(Node):  # type: ignore[misc]
    """A node with declared parameters, guarded inputs and a heartbeat.

    Callbacks run one at a time on the main thread. One that raises RobolabError refuses its input.
    """

    def __init__(self, demo: Demo, name: str) -> None:
        super().__init__(name)
        self.demo = demo
        guard_log(self.get_logger())
        self.restarts = int(os.environ.get(RESTARTS_VARIABLE, 0))
        """How often this node has been started again since the demo began."""
        self.parameters = Parameters(self, demo.node(name).parameters)
        if not self.restarts:
            spec = demo.node(name)
            demo.check_files({each.name: self.parameters[each] for each in spec.parameters}, [spec])
        self.exit_status: int | None = None
        self.long_job: Callable[[], AbstractContextManager[None]] = nullcontext
        """`with node.long_job():` around work that keeps the main thread for many seconds, and is no hang."""
        self.role = name
        """Its name in the demo, however ROS has been told to call it."""
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._commands = command_names(demo)
        self._qos_watch = QosWatch(self)
        self._outputs: dict[Topic, Publisher] = {}
        self._posted: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._wake = self.create_guard_condition(self._run_posted)
        self._heartbeats = self.publisher(common.HEARTBEATS if demo.name else common.DIAGNOSTICS)
        self._refusals = self.publisher(common.REFUSALS)
        self._status: tuple[common.Level, str, Mapping[str, object]] = ("ok", "running", {})
        self._roll_call: Tap | None = None
        self._met: set[str] = set()
        self._counted = [
            self.resolve_topic_name(each.name) for each in demo.all_topics if each is not common.HEARTBEATS
        ]

    @property
    def expected_nodes(self) -> list[str]:
        """Those that were started with this one. The node needs the parameter EXPECTED_NODES."""
        return [name for name in self.parameters[common.EXPECTED_NODES].split(",") if name]

    def publisher(self, topic: Topic) -> Publisher:
        """The node's one publisher of `topic`. Ask for it in the constructor, so that discovery is done."""
        if topic not in self._outputs:
            self._outputs[topic] = Publisher(self, topic)
        return self._outputs[topic]

    def subscribe(self, topic: Topic, callback: Callable[[Any], object], raw: bool = False) -> Any:
        """Call back with each message: a checked dict on a document topic, or the CDR bytes if `raw`."""
        kind = interface_class(topic.type)
        echo = self.publisher(echo_topic(self, topic.name)) if topic.name in self._commands else None

        def deliver(data: bytes, info: Mapping[str, Any]) -> None:
            if echo:
                echo.publish(echo_bytes(data, info["source_timestamp"] or 0))
            try:
                callback(data if raw else _decode(topic, data))
            except Exception as error:
                self.refuse(topic.name, _reason(error))

        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        profile = qos_profile(topic.qos)
        self._qos_watch.add(topic.name, profile)
        return self.create_subscription(kind, topic.name, deliver, profile, raw=True, event_callbacks=events)

    def receive(self, topic: Topic[_R], callback: Callable[[_R], object]) -> Any:
        """Call back with each document on `topic`, as its model."""
        document = topic.document
        assert document is not None, f"{topic.name} carries no document"
        plain: Topic = replace(topic, document=None)
        return self.subscribe(plain, lambda message: callback(document.read(message.data)))

    def serve(self, service: Service, callback: Callable[..., str | None]) -> None:
        """Answer a Trigger with `callback()`, or a SetBool with `callback(on)`. It returns the message."""

        def answer(request: Any, response: Any) -> Any:
            try:
                arguments = [request.data] if service.type == SET_BOOL else []
                response.success, response.message = True, callback(*arguments) or ""
            except Exception as error:
                response.success, response.message = False, _reason(error)
            return response

        self.create_service(interface_class(service.type), service.name, answer)

    def every(self, period_s: float, callback: Callable[[], object]) -> Any:
        """A timer in real time, under `use_sim_time` too."""
        return self.create_timer(period_s, callback, clock=self._steady_clock)

    def post(self, callback: Callable[[], object]) -> None:
        """Run `callback` on the main thread: how a worker thread hands back its result."""
        self._posted.put(callback)
        self._wake.trigger()

    def refuse(self, source: str, reason: str) -> None:
        """Say on `refusals` and in the log why an input was not acted on."""
        self._refusals.publish(common.Refusal(node=self.role, input=source, reason=reason))
        self.get_logger().warning(f"refused {source}: {reason}", throttle_duration_sec=0.2)

    def set_status(self, level: common.Level, message: str, **values: object) -> None:
        """What `health` and `/diagnostics` say of this node from now on."""
        if level != "ok" and level != self._status[0]:
            self.get_logger().warning(message)
        self._status = level, message, values

    def finish(self, exit_status: int = 0) -> None:
        """End the whole demo: 0 done, 1 failed, 2 bad input. Safe from any thread."""
        self.exit_status = exit_status
        self._wake.trigger()

    def close(self) -> None:
        """Override to release things on the way out. Publishing still works; there are about 2 s."""

    def answer_roll_call(self) -> None:
        """Once the constructor has made every publisher and subscription. `graph/roster.py` says why."""
        if self.demo.name:
            self._roll_call = Tap(self, ROLL_CALL)
            self.publisher(ROLL_CALL).publish(String(data=roll_name(self.role, os.getpid())))

    def beat(self, until: threading.Event) -> None:
        """Send heartbeats. On a thread of its own, so that a long callback does not look like a death."""
        grown_s, due_s, said = time.monotonic() + _YOUTH_S, 0.0, None
        while not until.is_set():
            is_young = (now_s := time.monotonic()) < grown_s
            news = self._status[:2], (discovered := self._discovered(is_young))
            if news != said or now_s >= due_s:
                said, due_s = news, now_s + HEARTBEAT_S
                self._send_status(discovered)
            for source, reason in self._qos_watch.news():
                self.refuse(source, reason)
            until.wait(_GLANCE_S if is_young else HEARTBEAT_S)
            # Fast DDS loses a trigger that comes just as the executor wakes for something else.
            if self.exit_status is not None or not self._posted.empty():
                self._wake.trigger()

    def _discovered(self, with_listeners: bool) -> dict[str, object]:
        if not self._roll_call:
            return {}
        self._met |= {message.data for message in self._roll_call.messages()}
        found: dict[str, object] = {MET: " ".join(sorted(self._met))}
        if with_listeners:
            found[LISTENERS] = sum(map(self.handle.get_count_subscribers, self._counted))
        return found

    def _send_status(self, discovered: Mapping[str, object]) -> None:
        level, message, values = self._status
        identity = {"pid": os.getpid(), "restarts": self.restarts}
        status = status_message(self.role, level, message, {**values, **identity, **discovered})
        if self.demo.name:
            self._heartbeats.publish(status)
        else:
            # No `diagnostics` node answers for a node that runs alone, so it reports as any ROS node would.
            status.name, array = self.get_name(), DiagnosticArray()
            array.header.stamp, array.status = self.get_clock().now().to_msg(), [status]
            self._heartbeats.publish(array)

    def _run_posted(self) -> None:
        while not self._posted.empty():
            self._posted.get()()


def _decode(topic: Topic, data: bytes) -> Any:
    message = decode_message(data, topic.type)
    return topic.document.decode(message.data) if topic.document else message


def _reason(error: Exception) -> str:
    if isinstance(error, RobolabError):
        return printable(str(error), lines=True)
    # Anything else is our own fault. The node lives on, and the traceback is there to be reported.
    traceback.print_exception(error)
    return f"internal error: {error!r}"
