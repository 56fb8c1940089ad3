"""The client's connection to the graph."""

import math
import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.messages import to_seconds
from robolab_ros.graph.ros_types import interface_class, qos_profile
from robolab_ros.graph.specs import Service, Topic

_RESEND_S = 0.5


class Link:
    """A ROS context of its own, spun only while a call waits, so that it disturbs no other node."""

    def __init__(self, domain: int | None, namespace: str, timeout_s: float) -> None:
        self.newest: dict[Topic, Any] = {}
        self._timeout_s = timeout_s
        self._context = rclpy.Context()
        rclpy.init(
            args=[], context=self._context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
        )
        name = f"arms_client_{uuid.uuid4().hex[:8]}"
        self._node = rclpy.create_node(
            name, context=self._context, namespace=namespace, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        inputs = (
            *topics.POSE.values(),
            *topics.GRIPPER.values(),
            topics.ARMS,
            common.SCENE,
            common.JOINT_STATES,
        )
        for topic in inputs:
            newest_only = qos_profile(topic.qos)
            newest_only.depth = 1
            self._node.create_subscription(
                interface_class(topic.type), topic.name, partial(self._keep, topic), newest_only
            )
        self._outputs = {
            topic: self._node.create_publisher(
                interface_class(topic.type), topic.name, qos_profile(topic.qos, True)
            )
            for topic in (
                *topics.TARGET_POSE.values(),
                *topics.TARGET_GRIPPER.values(),
                common.JOINT_TRAJECTORY,
            )
        }
        try:
            self.wait(
                lambda: (
                    len(self.newest) == len(inputs)
                    and all(out.get_subscription_count() for out in self._outputs.values())
                ),
                f"`robolab teleop` on ROS domain {self._context.get_domain_id()}",
            )
        except BaseException:
            self.close()
            raise

    def wait(self, condition: Callable[[], object], what: str) -> None:
        if not self._spin_until(condition, self._timeout_s):
            raise RobolabError(f"waited {self._timeout_s:g} s for {what}")

    def fresh(self, topic: Topic) -> Any:
        """A message sent after this call. The first to come may have been waiting since before it."""
        for _ in range(2):
            self._next(topic)
        return self.newest[topic]

    def let_pass(self, simulated_s: float) -> None:
        start_s = now_s = to_seconds(self.fresh(common.JOINT_STATES).header.stamp)
        while start_s <= now_s < start_s + simulated_s:
            now_s = self._clock_after(now_s)

    def publish(self, topic: Topic, message: Any, confirm: bool = False) -> None:
        self._outputs[topic].publish(message)
        if confirm:
            self._outputs[topic].wait_for_all_acked(rclpy.duration.Duration(seconds=self._timeout_s))

    def command(self, send: Callable[[], None], is_taken: Callable[[], bool]) -> None:
        """Send until the controller shows that it has the command, which may be lost while it restarts."""
        self.fresh(common.JOINT_STATES)
        for _ in range(math.ceil(self._timeout_s / _RESEND_S)):
            send()
            if self._spin_until(is_taken, _RESEND_S):
                return
        raise RobolabError("motor_controller did not take the command; is a hand driving this arm?")

    def call(self, service: Service) -> None:
        kind = interface_class(service.type)
        client = self._node.create_client(kind, service.name)
        try:
            self.wait(client.service_is_ready, f"the service {service.name}")
            future = client.call_async(kind.Request())
            self.wait(future.done, f"an answer from {service.name}")
        finally:
            self._node.destroy_client(client)
        if not future.result().success:
            raise RefusedError(future.result().message)

    def close(self) -> None:
        if self._context.ok():
            self._executor.shutdown()
            self._node.destroy_node()
            self._context.shutdown()

    def _clock_after(self, time_s: float) -> float:
        def now_s() -> float:
            return to_seconds(self.newest[common.JOINT_STATES].header.stamp)

        self.wait(lambda: now_s() != time_s, "the simulation's clock to move")
        return now_s()

    def _next(self, topic: Topic) -> None:
        last = self.newest[topic]
        self.wait(lambda: self.newest[topic] is not last, f"a message on {topic.name}")

    def _keep(self, topic: Topic, message: Any) -> None:
        self.newest[topic] = (
            topic.document.decode(message.data, check_schema=False) if topic.document else message
        )

    def _spin_until(self, condition: Callable[[], object], seconds: float) -> bool:
        deadline_s = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline_s:
                return False
            self._executor.spin_once(timeout_sec=0.05)
        return True
