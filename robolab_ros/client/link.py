"""The client's connection to the graph."""

import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

import rclpy
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from robolab_ros.errors import InputError, RefusedError, RobolabError
from robolab_ros.graph import common
from robolab_ros.graph.ros_types import interface_class, qos_profile
from robolab_ros.graph.specs import EVENTS, Service, Topic, Value
from robolab_ros.motion.goals import GoalStatus, new_goal_id
from robolab_ros.records import Record

_RESEND_S = 3.0
_GLANCE_S = 0.05
# After a restart, those who answer for a dead node need a moment to do so.
_LAST_WORDS_S = 5.0
_CONTROLLER = "motor_controller"

_R = TypeVar("_R", bound=Record)


class Handle(Generic[_R]):
    """A goal or a command that has been sent."""

    def __init__(self, link: "GraphLink", goal_id: str, node: str, cancel: Callable[[], object]) -> None:
        self.id = goal_id
        self._link, self._node, self._cancel, self._pid = link, node, cancel, link.pid_of(node)
        self._heard: _R | None = None

    @property
    def done(self) -> bool:
        """Whether the result has come. It does not wait."""
        return self._link.spin_until(self._is_over, _GLANCE_S)

    def result(self, timeout_s: float | None = None) -> _R:
        """Wait for the result, whose `state` says how it ended.

        Raises RobolabError after `timeout_s`, if the demo falls silent, or if a restart has lost the goal.
        """
        deadline_s = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
        while (result := self._poll()) is None:
            if time.monotonic() > deadline_s:
                raise RobolabError(f"waited {timeout_s:g} s for the result of {self.id}")
        return result

    def _poll(self) -> _R | None:
        if self.done:
            return self._heard
        self._link.check_alive()
        is_restarted = self._pid and self._link.pid_of(self._node) not in (0, self._pid)
        if is_restarted and not self._link.spin_until(self._is_over, _LAST_WORDS_S):
            raise RobolabError(f"{self._node} was restarted, and {self.id} was lost")
        return None

    def cancel(self) -> None:
        """Give it up, if it is still running. Its result will say so."""
        if not self.done:
            self._cancel()

    def _is_over(self) -> bool:
        return self._heard is not None and getattr(self._heard, "done", True)


class GraphLink:
    """A ROS context of its own, spun only while a call waits, so that it disturbs no other node.

    An input with the QoS `EVENTS` carries results, by id. Of any other, only the newest message is kept.
    """

    def __init__(
        self,
        domain: int | None,
        namespace: str,
        timeout_s: float,
        demo: str,
        inputs: Sequence[Topic],
        outputs: Sequence[Topic],
    ) -> None:
        self.newest: dict[Topic, Any] = {}
        self.timeout_s = timeout_s
        self._handles: dict[str, Handle[Any]] = {}
        self._unclaimed: deque[GoalStatus] = deque(maxlen=100)
        self._heard_s = time.monotonic()
        self._context = rclpy.Context()
        rclpy.init(
            args=[], context=self._context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
        )
        name = f"robolab_client_{uuid.uuid4().hex[:8]}"
        self._node = rclpy.create_node(
            name, context=self._context, namespace=namespace, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        needed = (common.JOINT_STATES, common.CONTROLLER_STATE)
        self._inputs = {}
        for topic in (common.GOALS, common.HEALTH, *needed, *inputs):
            profile = qos_profile(topic.qos)
            profile.depth = profile.depth if topic.qos == EVENTS else 1
            self._inputs[topic] = self._node.create_subscription(
                interface_class(topic.type), topic.name, partial(self._keep, topic), profile
            )
        self._outputs = {
            topic: self._node.create_publisher(
                interface_class(topic.type), topic.name, qos_profile(topic.qos, True)
            )
            for topic in (common.JOINT_TRAJECTORY, common.CANCEL_GOAL, *outputs)
        }
        try:
            # The first of its own inputs tells this demo from the others.
            self.wait(
                lambda: all(topic in self.newest for topic in (*needed, *inputs[:1])),
                f"{demo} on ROS domain {self._context.get_domain_id()}",
            )
        except BaseException:
            self.close()
            raise

    def wait(self, condition: Callable[[], object], what: str) -> None:
        if not self.spin_until(condition, self.timeout_s):
            raise RobolabError(f"waited {self.timeout_s:g} s for {what}")

    def fresh(self, topic: Topic, count: int = 2) -> Any:
        """The message that comes `count` after the present one. The first may be from before this call."""
        self.wait(lambda: topic in self.newest, f"a message on {topic.name}")
        for _ in range(count):
            self._next(topic)
        return self.newest[topic]

    def drain(self) -> None:
        """Take in the messages that came between two calls."""
        for _ in range(2 * len(self._inputs)):
            heard_s = self._heard_s
            self._executor.spin_once(timeout_sec=0)
            if heard_s == self._heard_s:
                break

    def publish(self, topic: Topic, message: Any) -> None:
        publisher = self._outputs[topic]
        self.wait(publisher.get_subscription_count, f"a node that listens to {topic.name}")
        publisher.publish(String(data=topic.document.encode(message)) if topic.document else message)

    def send_goal(self, topic: Topic, message: Callable[[str], Any]) -> Handle[GoalStatus]:
        """`message` makes the goal from its id. It is sent anew if it is lost, as in a restart."""
        deadline_s = time.monotonic() + self.timeout_s
        while time.monotonic() < deadline_s:
            self.fresh(common.JOINT_STATES)
            self.wait(lambda: self.newest[common.CONTROLLER_STATE].ready, f"{_CONTROLLER} to be ready")
            handle = self.expect_goal(new_goal_id("client"))
            self.publish(topic, message(handle.id))
            self.spin_until(partial(getattr, handle, "_heard"), _RESEND_S)
            if handle._heard and handle._heard.code != "not_ready":
                return handle
        raise RobolabError(f"{_CONTROLLER} did not answer in {self.timeout_s:g} s")

    def expect_goal(self, goal_id: str) -> Handle[GoalStatus]:
        """A goal that a service has begun may have been heard of before its id was known."""
        cancel = partial(self.publish, common.CANCEL_GOAL, String(data=goal_id))
        handle = self._handles[goal_id] = Handle[GoalStatus](self, goal_id, _CONTROLLER, cancel)
        handle._heard = next((each for each in reversed(self._unclaimed) if each.id == goal_id), None)
        return handle

    def send_command(self, topic: Topic, message: Callable[[str], Any], node: str) -> Handle[Any]:
        """For a node that gives each command one result, and gives a command up when the robot is stopped."""
        self.wait(self._outputs[topic].get_subscription_count, node)
        results = [each for kind, each in self._inputs.items() if kind.qos == EVENTS]
        self.wait(lambda: all(each.get_publisher_count() for each in results), node)
        # Nothing was read between calls, so what is known of the node may be old.
        self.fresh(common.JOINT_STATES)
        handle = Handle[Any](self, new_goal_id("client"), node, partial(self.call, common.STOP))
        self.publish(topic, message(handle.id))
        self._handles[handle.id] = handle
        return handle

    def call(self, service: Service) -> str:
        kind = interface_class(service.type)
        reply = self._ask(kind, service.name, kind.Request())
        if not reply.success:
            raise RefusedError(reply.message)
        return str(reply.message)

    def set_parameter(self, node: str, name: str, value: Value) -> None:
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        (result,) = self._ask(SetParameters, f"{node}/set_parameters", request).results
        if not result.successful:
            raise RefusedError(result.reason)

    def parameters(self, node: str, names: Sequence[str]) -> list[Any]:
        reply = self._ask(GetParameters, f"{node}/get_parameters", GetParameters.Request(names=names))
        return [parameter_value_to_python(value) for value in reply.values]

    def _ask(self, kind: Any, name: str, request: Any) -> Any:
        client = self._node.create_client(kind, name)
        try:
            self.wait(client.service_is_ready, f"the service {name}")
            future = client.call_async(request)
            self.wait(future.done, f"an answer from {name}")
        finally:
            self._node.destroy_client(client)
        return future.result()

    def pid_of(self, node: str) -> int:
        """0 unless it is known to be up."""
        health = self.newest.get(common.HEALTH)
        return (
            next((each.pid for each in health.nodes if each.name == node and each.state == "up"), 0)
            if health
            else 0
        )

    def check_alive(self) -> None:
        if time.monotonic() - self._heard_s > self.timeout_s:
            self._next(common.JOINT_STATES)

    def close(self) -> None:
        if self._context.ok():
            self._executor.shutdown()
            self._node.destroy_node()
            self._context.shutdown()

    def _next(self, topic: Topic) -> None:
        last = self.newest[topic]
        self.wait(lambda: self.newest[topic] is not last, f"a message on {topic.name}")

    def _keep(self, topic: Topic, message: Any) -> None:
        self._heard_s = time.monotonic()
        with suppress(InputError):
            message = topic.document.read(message.data) if topic.document else message
            if topic.qos != EVENTS:
                self.newest[topic] = message
            elif handle := self._handles.get(message.id):
                handle._heard = message
                if handle._is_over():
                    del self._handles[message.id]
            elif topic is common.GOALS:
                self._unclaimed.append(message)

    def spin_until(self, condition: Callable[[], object], seconds: float) -> bool:
        deadline_s = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline_s:
                return False
            self._executor.spin_once(timeout_sec=_GLANCE_S)
        return True
