"""A node of the test's own, which watches and drives a live graph."""

import threading
import uuid
from contextlib import suppress

import psutil
import rclpy
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from harness.waiting import TIMEOUT_S, wait_until
from robolab_ros.graph import common
from robolab_ros.graph.messages import read_joint_state, to_seconds
from robolab_ros.graph.ros_types import interface_class, qos_profile
from robolab_ros.graph.roster import ROLL_CALL, roll_name
from robolab_ros.graph.taps import Tap


def _runs(pid):
    with suppress(psutil.Error):
        return pid and psutil.Process(pid).status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
    return False


class Probe:
    """Documents arrive as dicts, checked against their schemas. Other messages arrive as they are."""

    def __init__(self, domain, check_alive=lambda: None):
        self._check_alive = check_alive
        self._context = rclpy.Context()
        rclpy.init(
            args=[], context=self._context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
        )
        name = f"probe_{uuid.uuid4().hex[:8]}"
        self.node = rclpy.create_node(name, context=self._context, start_parameter_services=False)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._received, self._subscriptions, self._publishers, self._clients = {}, {}, {}, {}
        self._faults = []
        self._open, self._closing = True, self.node.create_guard_condition(lambda: None)
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def close(self):
        self._open = False
        self._closing.trigger()
        self._thread.join()
        for node in self._executor.get_nodes():
            node.destroy_node()
        self._context.try_shutdown()
        assert not self._faults, self._faults[0]

    def add_node(self, name):
        """Another node on this graph, spun with the probe."""
        self._executor.add_node(node := rclpy.create_node(name, context=self._context))
        return node

    def until(self, condition, what="the condition", timeout_s=TIMEOUT_S):
        """The first true value of `condition()`. Fails at once if the demo has died."""

        def checked():
            assert not self._faults, self._faults[0]
            if not (value := condition()):
                self._check_alive()
            return value

        return wait_until(checked, what, timeout_s)

    def watch(self, topic):
        """The growing list of all that has come on `topic` since it was first watched."""
        if topic not in self._received:
            received = self._received[topic] = []

            def keep(message):
                received.append(topic.document.decode(message.data) if topic.document else message)

            self._subscriptions[topic] = self.node.create_subscription(
                interface_class(topic.type), topic.name, keep, qos_profile(topic.qos)
            )
            self.meet()
        return self._received[topic]

    def meet(self):
        """Wait until each node that is running has found all that this process subscribes to, and been found.

        This is the one wait for discovery; `graph/roster.py` says why it is enough. The probe's own methods
        call it. Call it yourself after making a subscription or a client on `node`.
        """
        if not self._running():
            return
        tap, met = Tap(self.node, ROLL_CALL), set()

        def all_met():
            met.update(message.data for message in tap.messages())
            return met >= self._running()

        try:
            self.until(all_met, "the nodes to find the probe")
        finally:
            tap.close()

    def _running(self):
        nodes = [node for health in self._received.get(common.HEALTH, [])[-1:] for node in health["nodes"]]
        return {roll_name(node["name"], node["pid"]) for node in nodes if _runs(node["pid"])}

    def unwatch(self, topic):
        if self._received.pop(topic, None) is not None:
            self.node.destroy_subscription(self._subscriptions.pop(topic))

    def wait_for(self, topic, matches=lambda message: True, since=None, timeout_s=TIMEOUT_S):
        """The first message that matches, from index `since` of `watch(topic)` on.

        With no `since`, that is the current value of a latched topic, and the next message of any other.
        For an event, take `since = len(probe.watch(topic))` before causing it.
        """
        received = self.watch(topic)
        index = max(0, len(received) - topic.qos.latched) if since is None else since

        def found():
            nonlocal index
            while index < len(received):
                index += 1
                if matches(received[index - 1]):
                    return [received[index - 1]]
            return None

        try:
            return self.until(found, f"a matching message on {topic.name}", timeout_s)[0]
        except AssertionError as error:
            raise AssertionError(f"{error}; the last was {str(received[-1:])[:2000]}") from None

    def publish(self, topic, message, listeners=1):
        """Publish a message, CDR bytes or a document's dict, once that many subscribers are matched."""
        if topic not in self._publishers:
            profile = qos_profile(topic.qos, publishing=True)
            self._publishers[topic] = self.node.create_publisher(
                interface_class(topic.type), topic.name, profile
            )
        publisher = self._publishers[topic]
        # Watching a topic makes the probe one of its subscribers.
        needed = listeners + (topic in self._received)
        self.until(lambda: publisher.get_subscription_count() >= needed, f"a subscriber to {topic.name}")
        publisher.publish(
            String(data=topic.document.encode(message)) if isinstance(message, dict) else message
        )

    def refusal(self, topic, message):
        """Publish something bad, and return the reason for which it was refused."""
        since = len(self.watch(common.REFUSALS))
        self.publish(topic, message)
        return self.wait_for(common.REFUSALS, lambda refusal: refusal["input"] == topic.name, since)["reason"]

    def call(self, service, **fields):
        """The response to a Service: `call(STOP)`, or `call(SOME_SET_BOOL, data=True)`."""
        return self.request(interface_class(service.type), service.name, **fields)

    def request(self, kind, name, **fields):
        if is_new := name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        client = self._clients[name]
        self.until(client.service_is_ready, f"the service {name}")
        if is_new:
            self.meet()
        future = client.call_async(kind.Request(**fields))
        self.until(future.done, f"an answer from {name}")
        return future.result()

    def set_parameter(self, node, name, value):
        """The result, with `.successful` and `.reason`. `name` may be the Parameter itself."""
        change = Parameter(getattr(name, "name", name), value=value).to_parameter_msg()
        return self.request(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0]

    def get_parameter(self, node, name):
        answer = self.request(GetParameters, f"{node}/get_parameters", names=[getattr(name, "name", name)])
        return parameter_value_to_python(answer.values[0])

    def joints(self):
        """The next measured JointSample."""
        return read_joint_state(self.wait_for(common.JOINT_STATES))

    def now_s(self):
        return to_seconds(self.wait_for(common.CLOCK).clock)

    def let_pass(self, simulated_s):
        until_s = self.now_s() + simulated_s
        self.wait_for(common.CLOCK, lambda message: to_seconds(message.clock) >= until_s)

    def _spin(self):
        while self._open:
            try:
                self._executor.spin_once(timeout_sec=1.0)
            except rclpy.exceptions.InvalidHandle:
                continue
            except Exception as error:
                self._faults.append(f"the probe could not read a message: {error!r}")
