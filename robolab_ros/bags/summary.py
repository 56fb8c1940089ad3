"""What happened in a recording of any demo."""

from collections import deque

import numpy as np

from robolab_ros.bags.contents import contents
from robolab_ros.bags.joints import joint_series, travel
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.report import BagEvent, BagSummary, NodeOutage, ObjectAtEnd
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.specs import STRING

_KEPT_EVENTS = 200
_LONGEST_EVENT_CHARS = 2000
_MARKER_ADD = 0


def summarize(bag: Bag, demo: Demo | None, with_motion: bool) -> BagSummary:
    """Faults, commands and answers, and the objects at the end. `with_motion` adds each joint's travel."""
    spoken = [
        topic for topic in (demo.topics if demo else ()) if topic.type == STRING and not topic.qos.droppable
    ]
    topics = [common.HEALTH, common.PHYSICS_STATE, common.REFUSALS, *spoken]
    events: deque[BagEvent] = deque(maxlen=_KEPT_EVENTS)
    outages: list[NodeOutage] = []
    down: set[str] = set()
    restarts: dict[str, int] = {}
    overloaded: list[bool] = []
    for topic, at_s, message in contents(bag, topics):
        if topic is common.PHYSICS_STATE:
            overloaded.append(common.PhysicsState.model_validate(message).overloaded)
        elif topic is common.HEALTH:
            nodes = common.Health.model_validate(message).nodes
            was_down, down = down, {node.name for node in nodes if node.state == "down"}
            outages += [NodeOutage(at_s=round(at_s, 2), node=name) for name in sorted(down - was_down)]
            restarts |= {node.name: node.restarts for node in nodes if node.restarts}
        elif len(str(content := message if topic.document else message.data)) <= _LONGEST_EVENT_CHARS:
            events.append(BagEvent(at_s=round(at_s, 3), topic=topic.name, content=content))
    joints = joint_series(bag, common.JOINT_STATES) if with_motion else ()
    return BagSummary(
        outages=outages,
        restarts=restarts,
        overloaded_share=round(float(np.mean(overloaded)), 3) if overloaded else None,
        events=list(events),
        joints={name: travel(series) for name, series in joints},
        objects=_objects(bag),
    )


def _objects(bag: Bag) -> list[ObjectAtEnd]:
    last_ns = bag.times_ns[bag.name_of(common.SCENE)][-1] if bag.has(common.SCENE) else bag.end_ns
    return [
        ObjectAtEnd(
            name=marker.ns,
            position=[round(float(np.nan_to_num(getattr(marker.pose.position, axis))), 4) for axis in "xyz"],
        )
        for _, _, scene in list(contents(bag, [common.SCENE], last_ns))[-1:]
        for marker in scene.markers
        if marker.action == _MARKER_ADD
    ]
