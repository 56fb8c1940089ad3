"""Publishes a recording's inputs into a live demo, each at its own time on the simulation clock."""

import struct
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from robolab_ros.bags.reader import Bag
from robolab_ros.errors import RefusedError
from robolab_ros.graph import cdr, common, replaying
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.ros_types import interface_class
from robolab_ros.graph.specs import NEWEST, Topic
from robolab_ros.graph.taps import Tap
from robolab_ros.nodes.base import LabNode

_TICK_S = 0.005
_FIND_S = 30.0
_STRAGGLERS_S = 10.0
_LEAD_IN_NS = 1_000_000_000
# A goal that says when it applies is sent this much sooner than it was, so that it cannot be late.
_EARLY_NS = 300_000_000
# No simulation runs for 30 years: a later stamp is on the wall clock.
_WALL_NS = 10**18


class Feeder(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, replaying.FEEDER.name)
        self._bag = Bag(Path(self.parameters[replaying.BAG]))
        self._topics = {self._bag.name_of(topic): topic for topic in demo.inputs if self._bag.has(topic)}
        for topic in self._topics.values():
            self.publisher(topic)
        self._clock_tap = Tap(self, common.CLOCK, NEWEST)
        self._live_ns = -1
        self._steps = self._feed()
        self.every(_TICK_S, self._tick)

    def beat(self, until: threading.Event) -> None:
        """A guest on the demo's graph is not one of the nodes that it keeps watch on."""

    def close(self) -> None:
        self._bag.close()

    def _tick(self) -> None:
        for taken in self._clock_tap.take():
            self._live_ns = cdr.clock_ns(taken.data)
        next(self._steps, None)

    def _feed(self) -> Iterator[None]:
        """Yields whenever it has to wait."""
        yield from self._find_demo()
        shift_ns, wall_shift_ns = None, time.time_ns() + _LEAD_IN_NS - self._bag.start_ns
        count = due_ns = 0
        for recorded_ns, topic, data in self._timed():
            shift_ns = self._live_ns + _LEAD_IN_NS - recorded_ns if shift_ns is None else shift_ns
            due_ns, stamp_ns = recorded_ns + shift_ns, _stamp_ns(topic, data)
            if stamp_ns:
                stamp = divmod(stamp_ns + (wall_shift_ns if stamp_ns > _WALL_NS else shift_ns), 10**9)
                data = data[:4] + struct.pack("<iI" if data[1] else ">iI", *stamp) + data[12:]
            while self._live_ns < due_ns - (
                _EARLY_NS if stamp_ns and topic is common.JOINT_TRAJECTORY else 0
            ):
                yield
            if topic is not common.CLOCK:
                self.publisher(topic).publish(data)
                count += 1
        print(f"Replayed {count} messages on {', '.join(self._topics)}", flush=True)
        self.finish()

    def _find_demo(self) -> Iterator[None]:
        give_up_s = time.monotonic() + _FIND_S
        while self._live_ns < 0 or len(self._unheard()) == len(self._topics):
            if time.monotonic() > give_up_s:
                raise RefusedError(
                    f"no {self.demo.name} demo is listening for {', '.join(self._topics)}: "
                    "start it first, and give its ROS domain with --domain"
                )
            yield
        give_up_s = time.monotonic() + _STRAGGLERS_S
        while self._unheard() and time.monotonic() < give_up_s:
            yield
        for name in self._unheard():
            self.get_logger().warning(f"no node listens to {name}")

    def _unheard(self) -> list[str]:
        return [name for name, topic in self._topics.items() if not self.publisher(topic).listeners]

    def _timed(self) -> Iterator[tuple[int, Topic, bytes]]:
        """Each input with the simulation's time when it was recorded; first and last, just the clock."""
        clock, clocked = self._bag.name_of(common.CLOCK), self._bag.has(common.CLOCK)
        first = next(self._bag.messages({clock}), None) if clocked else None
        now_ns = cdr.clock_ns(first.data) if first else 0
        yield now_ns, common.CLOCK, b""
        for message in self._bag.messages({*self._topics, clock}):
            if not clocked:
                now_ns = message.received_ns - self._bag.start_ns
            if message.topic == clock:
                now_ns = max(now_ns, cdr.clock_ns(message.data))
            else:
                yield now_ns, self._topics[message.topic], message.data
        yield now_ns + _EARLY_NS, common.CLOCK, b""


def _stamp_ns(topic: Topic, data: bytes) -> int:
    first_field = next(iter(interface_class(topic.type).get_fields_and_field_types().values()), "")
    return cdr.clock_ns(data) if first_field == "std_msgs/Header" else 0
